"""The examples in the README and the manual."""

import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import httpx
import pytest

from pegboard.runtime.config import Config
from pegboard_host.cli import make_app

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
PEGBOARD = (sys.executable, "-m", "pegboard_host")


def blocks(page, language):
    """The title, if any, and the text of each fenced block."""
    pattern = rf'^```{language}(?: title="(.*?)")?\n(.*?)^```'
    return re.findall(pattern, (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (
        line.removeprefix("uv run ") for _, text in blocks(page, "sh") for line in text.splitlines()
    )
    return [shlex.split(line)[1:] for line in lines if line.startswith("pegboard ")]


def write_files(page, folder):
    for name, text in blocks(page, "python"):
        (folder / name).write_text(text, "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_configs_load_links_lead_somewhere_and_code_runs(
    page, sh, tmp_path, scripted_model
):
    for words in commands(page):
        make_app().parse_args(words, exit_on_error=False)
    for _, text in blocks(page, "toml"):
        Config.load(tomllib.loads(text))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
    model = {
        "OPENAI_BASE_URL": scripted_model(("time_now", {"zone": "Tokyo"})),
        "OPENAI_API_KEY": "unused",
    }
    for code in (text for title, text in blocks(page, "python") if not title):
        printed = sh(sys.executable, "-c", code, cwd=tmp_path, **model)
        assert "Asia/Tokyo" in printed or "Tokyo" not in code


def test_the_readmes_first_command(sh):
    assert "docs/limits.md" in sh(*PEGBOARD, *commands("README.md")[0], cwd=ROOT)


def test_getting_started(sh, tmp_path):
    said = [
        sh(*PEGBOARD, *words, cwd=tmp_path) for words in commands("docs/getting-started.md")[:-1]
    ]
    assert "weather_forecast" in said[1]
    assert "2027-05-04T16:00" in said[3]
    assert "files_write\tapproved\tok" in said[-1]


def test_the_script(sh, tmp_path):
    write_files("docs/scripts.md", tmp_path)
    times = json.loads(sh(*PEGBOARD, *commands("docs/scripts.md")[0], cwd=tmp_path))
    assert times["Tokyo"].endswith("+09:00")


def test_the_briefing_is_sent_though_a_source_fails(sh, servers, pegboard_home, tmp_path):
    sent = []

    def answer(request):
        if request.url.path == "/rates":
            return httpx.Response(200, json=[{"date": "2026-10-01", "quote": "USD", "rate": 1.25}])
        if request.url.path.endswith("/sendMessage"):
            sent.append(json.loads(request.content)["text"])
            message = {"message_id": 1, "date": 0, "chat": {"id": 1, "type": "private"}}
            return httpx.Response(200, json={"ok": True, "result": message})
        return httpx.Response(400, json={"error": True, "reason": "out of order"})

    url = servers.http(answer)
    config = "".join(
        f'[plugins.{name}]\nbase_url = "{url}"\n' for name in ("weather", "fx", "telegram")
    )
    (pegboard_home / "config.toml").write_text(f'{config}token = "1:test"\nchat_id = 1\n')

    sh(
        *PEGBOARD,
        "run",
        ROOT / "docs/examples/briefing.py",
        "--allow",
        "telegram_send",
        cwd=tmp_path,
    )

    [(greeting, weather, money)] = map(str.splitlines, sent)
    assert (greeting, money) == ("Good morning.", "1 EUR is 1.25 USD")
    assert weather.startswith("No weather today. UpstreamError")


def test_the_assistants_approval_is_answered_after_a_restart(servers, scripted_model, tmp_path):
    for user in ("ada", "bo"):
        (tmp_path / "users" / user / "notes").mkdir(parents=True)
        (tmp_path / "users" / user / "token").write_text(f"token-of-{user}")
    model = scripted_model(("files_write", {"path": "a.txt", "content": "hi"}))
    port, environment = servers.free_port(), {"OPENAI_BASE_URL": model, "OPENAI_API_KEY": "unused"}
    app = [
        "--app-dir",
        ROOT / "docs/examples",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "assistant:app",
    ]

    def start():
        return servers.start(
            [sys.executable, "-m", "uvicorn", *app], port, env=environment, cwd=tmp_path
        )

    def post(user, path, body):
        headers = {"Authorization": f"Bearer token-of-{user}"}
        return httpx.post(f"http://127.0.0.1:{port}{path}", json=body, headers=headers, timeout=60)

    first = start()
    questions = {
        user: post(user, "/chat", {"text": "Save it."}).json()["questions"]
        for user in ("ada", "bo")
    }
    assert "Allow files_write" in questions["ada"]["call0"]
    first.kill()
    first.wait()
    start()

    assert "a.txt" in post("ada", "/answers", {"call0": True}).json()["answer"]
    assert "denied" in post("bo", "/answers", {"call0": False}).json()["answer"]
    assert [post(user, "/answers", {"call0": True}).status_code for user in ("ada", "eve")] == [
        404,
        401,
    ]
    assert list(tmp_path.rglob("a.txt")) == [tmp_path / "users/ada/notes/a.txt"]


@pytest.mark.integration
def test_the_road_from_new_to_the_catalogue(clone, sh, servers, pegboard_home):
    page, folder = "docs/writing-a-plugin.md", clone / "packages/plugins/weather/tides"
    new, *later = commands(page)
    url = servers.http(
        lambda request: httpx.Response(200, json={"tides": [{"t": "07:00", "h": 1}]})
    )
    (pegboard_home / "config.toml").write_text(f'plugins.tides.base_url = "{url}"')

    def uv(*command, cwd=clone, **more):
        return sh("uv", "run", *command, cwd=cwd, UV_COMPILE_BYTECODE=0, **more)

    uv("pegboard", *new)
    assert "2 passed" in uv("pytest", cwd=folder)
    write_files(page, folder)
    write_files("docs/testing.md", folder)
    assert "3 passed" in uv("pytest", cwd=folder)
    assert "uv run nox -s generate" in uv("nox", "-s", "validate", status=1)
    said = [uv("pegboard", *words, cwd=folder, TIDES_TOKEN="a key") for words in later]
    assert said[1:] == ["Valid.\n", '[{"time":"07:00","height_m":1.0}]\n']

    uv("nox", "-s", "generate", "validate", "docs", PYTEST_ADDOPTS="-k tides")

    assert 'href="plugins/tides/"' in (clone / "site/index.html").read_text("utf-8")
    assert "06:12" in (clone / "site/plugins/tides/index.html").read_text("utf-8")
    (folder / "tests/test_tides.py").unlink()
    (folder / "tests/test_kit.py").unlink()
    assert "It has no tests" in uv("nox", "-s", "validate", status=1)
