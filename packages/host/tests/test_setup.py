import json
import os
import sys
import tomllib

import httpx
import pytest

from pegboard_host.connecting import jsonc

TOKEN = "123456:the-token-of-a-test-bot"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="checks Linux's paths")


@pytest.fixture
def telegram(pegboard, servers, spawn):
    """A stand-in for the Bot API, where the person presses Start once `start_code` is set."""
    chat = {"id": 4242, "type": "private", "first_name": "Ada"}

    def answer(request):
        if not request.url.path.startswith(f"/bot{TOKEN}/"):
            return httpx.Response(401, json={"ok": False, "description": "Unauthorized"})
        message = {"message_id": 1, "date": 0, "chat": chat, "text": f"/start {state.get('code')}"}
        updates = [{"update_id": 1, "message": message}] if state else []
        results = {"getMe": {"username": "test_bot"}, "getUpdates": updates, "sendMessage": message}
        return httpx.Response(
            200, json={"ok": True, "result": results[request.url.path.split("/")[-1]]}
        )

    def set_up(*words):
        process, said = spawn(*words), ""
        process.stdin.write(f"{TOKEN}\n".encode())
        process.stdin.close()
        for line in map(bytes.decode, process.stderr):
            said += line
            if "?start=" in line:
                state["code"] = line.partition("?start=")[2].split()[0]
        assert process.wait() == 0, said
        return said

    state = {}
    pegboard.configure(plugins={"telegram": {"base_url": servers.http(answer)}})
    return set_up


@linux_only
def test_connect_sets_everything_up_in_one_command(pegboard, telegram):
    pegboard.use_keyring()
    (pegboard.folder / "Notes").mkdir()
    file = pegboard.user / ".config/Claude/claude_desktop_config.json"
    file.parent.mkdir(parents=True)
    others = {"theme": "dark", "mcpServers": {"other": {"command": "x", "env": {"KEY": "é"}}}}
    file.write_text(json.dumps(others, indent=4, ensure_ascii=False))

    said = telegram(
        "connect", "claude-desktop", "weather", "files", "telegram", "--root", "Notes", "-y"
    )

    written = json.loads(file.read_text())
    entry = written["mcpServers"].pop("pegboard")
    assert written == others
    assert os.path.isabs(entry["command"])
    assert entry["args"] == [
        "serve",
        "weather",
        "files",
        "telegram",
        "--root",
        str(pegboard.folder / "Notes"),
    ]
    assert "The server starts, and offers 20 tools" in said
    config = (pegboard.home / "config.toml").read_text()
    assert tomllib.loads(config)["tools"]["telegram_send"] == {"allow": {"chat": ["me"]}}
    assert TOKEN not in file.read_text() + config + said
    assert pegboard.json("call", "telegram_send", "text=hi")["data"]["chat"]["id"] == "4242"


def test_with_no_keyring_it_says_so_before_asking(pegboard):
    file = pegboard.folder / "client.json"
    for words in (["login", "telegram"], ["connect", "cursor", "telegram", "--to", file]):
        said = pegboard(*words, status=1).stderr
        assert said.startswith("pegboard: There is no keyring")
        assert "Set TELEGRAM_BOT_TOKEN" in said
        assert "token = { file = " in said
    assert not file.exists()


def test_a_key_only_in_the_shell_is_not_written_and_is_pointed_out(pegboard):
    pegboard.env |= {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_CHAT_ID": "1"}
    said = pegboard("connect", "cursor", "telegram").stderr
    assert "Started by the client, telegram will lack something" in said
    assert TOKEN not in (pegboard.user / ".cursor/mcp.json").read_text()


@linux_only
@pytest.mark.parametrize(
    ("client", "path", "section"),
    [
        ("claude-code", ".claude.json", "mcpServers"),
        ("vscode", ".config/Code/User/mcp.json", "servers"),
        ("gemini-cli", ".gemini/settings.json", "mcpServers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
    ],
)
def test_each_client_gets_its_own_shape(pegboard, client, path, section):
    parse = tomllib.loads if client == "codex" else json.loads
    printed = pegboard("connect", client, "time", "--print").stdout
    assert not list(pegboard.user.iterdir())
    pegboard("connect", client, "time")
    assert parse((pegboard.user / path).read_text()) == parse(printed)
    assert parse(printed)[section]["pegboard"]["args"] == ["serve", "time"]


def test_a_file_that_cannot_be_read_is_left_alone(pegboard):
    (file := pegboard.folder / "client.json").write_text('{"mcpServers": {')
    assert "left as it is" in pegboard("connect", "cursor", "time", "--to", file, status=2).stderr
    assert file.read_text() == '{"mcpServers": {'


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// only a comment\n",
        '{\r\n\t"a": "x // \\" }", // note\r\n}',
        '{"servers": {/* none */}, "list": [1, {"servers": 2},]}',
        '{"servers": {"other": [], "pegboard": {"old": [1]} /* mine */}}',
    ],
)
def test_comments_and_other_members_survive(text):
    changed = jsonc.with_value(text, ["servers", "pegboard"], {"new": 1})
    before = jsonc.loads(text)
    assert jsonc.loads(changed) == before | {
        "servers": before.get("servers", {}) | {"pegboard": {"new": 1}}
    }
    kept = iter(changed)
    assert all(character in kept for character in text.replace('{"old": [1]}', ""))
