import json
import subprocess
import sys
import tomllib

import pytest

EDIT = ("call", "files_edit", "path=a.txt", "old=one", "new=two")


@pytest.fixture
def note(pegboard):
    (path := pegboard.folder / "a.txt").write_text("one")
    return path


def test_list_inspect_and_search(pegboard):
    manifests = {manifest["id"]: manifest for manifest in pegboard.json("list")}
    assert (manifests["time"]["problem"], manifests["time"]["format"]) == (None, 1)
    assert "TELEGRAM_BOT_TOKEN" in manifests["telegram"]["problem"]
    assert "files_edit\tdestructive\task\t" in pegboard("list", "files").stdout
    assert "Connects to api.telegram.org" in pegboard("inspect", "telegram").stdout
    assert pegboard.json("inspect", "time_now")["effect"] == "read"
    found = pegboard.json("search", "do I need an umbrella tomorrow")
    assert "weather_forecast" in [tool["name"] for tool in found]


@pytest.mark.parametrize(
    "words", [["list"], ["search", "rain"], ["inspect", "weather"], ["--help"]]
)
def test_browsing_imports_no_plugin(pegboard, words):
    code = f"import sys; from pegboard_host.cli import run; run({words}); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], encoding="utf-8", errors="replace"
    )
    modules = set(loaded.splitlines()[-1].split())
    assert {name.split(".")[0] for name in modules if "pegboard_" in name} == {"pegboard_host"}
    assert not modules & {"pydantic", "httpx", "mcp"}


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["lsit"], 2, "list"),
        (["list", "wether"], 2, "Did you mean weather"),
        (["call", "time_now", "UTC"], 2, "name=value"),
        (["call", "time_now", "--args", "{"], 2, "not JSON"),
        (["call", "time_now", "--root", "missing"], 2, "not a folder"),
        (["--config", "missing.toml", "list"], 2, "Cannot read"),
        (["allow", "files"], 2, '"files_*"'),
        (["serve", "--http", "0.0.0.0:0", "--no-auth"], 2, "only on loopback"),
        (["serve", "--agent", "nobody"], 2, "no agent"),
        (["call", "time_nwo"], 1, "Did you mean time_now"),
        (["call", "time_now", "zoen=UTC"], 1, "Did you mean zone"),
        (["approve", "nothing"], 1, "No request"),
    ],
)
def test_mistakes_are_explained(pegboard, words, status, says):
    assert says in pegboard(*words, status=status).stderr


def test_call_grants_the_current_folder_but_not_home(pegboard, note):
    assert pegboard("call", "files_search", "pattern=one").stdout == "a.txt:1: one\n"
    pegboard.folder = pegboard.user
    assert "No folder is granted" in pegboard("call", "files_list", status=1).stderr


def test_approving_one_call_from_the_shell(pegboard, note):
    id = pegboard.json(*EDIT, status=1)["error"]["approval_id"]
    assert note.read_text() == "one"
    assert [request["id"] for request in pegboard.json("approve")] == [id]

    assert '"new": "two"' in pegboard("approve", id).stdout
    pegboard(*EDIT)

    assert note.read_text() == "two"
    assert pegboard.json(*EDIT, status=1)["error"]["type"] == "ApprovalRequired"
    assert [line["decision"] for line in pegboard.json("log")] == ["asked", "approved", "asked"]


def test_allow_and_deny_keep_the_rest_of_the_config(pegboard, note):
    config = pegboard.home / "config.toml"
    config.write_bytes(b'# mine\r\nwallets = { main = "0x1" }  # too\r\n')
    pegboard("allow", "files_edit", "path=a.txt", "replace_all=false")
    pegboard(*EDIT)
    pegboard("deny", "files_e*")
    pegboard("deny", "files_edit")

    assert "denied" in pegboard(*EDIT, "--yes", status=1).stderr
    assert config.read_bytes().startswith(b'# mine\r\nwallets = { main = "0x1" }  # too\r\n')
    assert tomllib.loads(config.read_text())["tools"] == {"files_edit": "deny", "files_e*": "deny"}


def test_text_survives_a_non_utf8_locale(pegboard):
    pegboard.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    pegboard("call", "files_write", "path=a.txt", "content=Łódź 東京 🌧", "--yes")
    assert (
        pegboard("call", "files_read", "--args", "-", stdin=json.dumps({"path": "a.txt"})).stdout
        == "Łódź 東京 🌧\n"
    )


def test_doctor_says_why_each_tool_is_missing(pegboard):
    pegboard.configure(tools={"time_now": "deny"}, plugins={"absent": {}})
    found = pegboard.json("doctor", "time", "telegram", "absent", "nosuch", status=1)
    assert {item["name"]: item["status"] for item in found} == {
        "nosuch": "not installed",
        "absent": "not installed",
        "time": "ready",
        "time_now": "denied",
        "telegram": "not configured",
    }


def test_doctor_and_inspect_notice_stale_and_broken_code(pegboard):
    code = """
        plugin = Plugin("demo")
        @plugin.tool(optional=True)
        def demo_hello(name: str) -> str: ...
    """
    source = pegboard.project("demo", code) / "src"
    (info := source / "demo-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: demo\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pegboard.plugins]\ndemo = pegboard_demo:plugin\n")
    pegboard.env["PYTHONPATH"] = str(source)
    assert [item["status"] for item in pegboard.json("doctor", "demo")] == ["ready", "optional"]
    assert "matches its manifest" in pegboard("inspect", "demo", "--runtime").stdout

    pegboard.project("demo", code.replace("name: str", "other: int"), build=False)
    assert pegboard.json("doctor", "demo", status=1)[0]["status"] == "stale"
    assert "other parameters" in pegboard("inspect", "demo", "--runtime", status=1).stdout
    pegboard.project("demo", "import no_such_library", build=False)
    assert pegboard.json("doctor", "demo", status=1)[0]["status"] == "fails to import"


@pytest.mark.parametrize(("reply", "verdict"), [({"price": 1}, "works"), ({"cost": 1}, "drift")])
def test_doctor_live_reports_drift_and_never_writes(pegboard, servers, reply, verdict):
    import httpx

    seen = []
    url = servers.http(lambda r: seen.append(r.method) or httpx.Response(200, json=reply))
    code = f"""
        plugin = Plugin("shop", base_url="{url}")
        @plugin.tool(examples=[{{}}])
        async def shop_price(ctx) -> int:
            return (await ctx.http.get("/")).json()["price"]
        @plugin.tool(examples=[{{}}], effect="write")
        async def shop_buy(ctx) -> None:
            await ctx.http.post("/")
    """
    pegboard.configure(tools={"*": "allow"})
    folder = pegboard.project("shop", code, build=False)
    found = pegboard.json("doctor", "--live", "--from", folder, status=int(verdict == "drift"))
    assert (found[-1]["name"], found[-1]["status"], seen) == ("shop_price", verdict, ["GET"])


def test_views_in_the_terminal():
    from pegboard import LineChart, Table
    from pegboard_host.cli.output import printable
    from pegboard_host.views.terminal import grids

    data = {
        "unit": "°C",
        "days": [{"d": "Mon", "t": "1"}, {"d": "Tue", "t": None}, {"d": "Wed", "t": "10"}],
    }
    facts, (_, [line]) = grids(LineChart("days", x="d", y=["t"]), data)
    assert (facts[1], line) == ([["unit", "°C"]], ["t", "▁ █", "1", "10", "10"])
    assert grids(Table("days"), data)[1] == (
        ["d", "t"],
        [["Mon", "1"], ["Tue", "–"], ["Wed", "10"]],
    )
    assert "\x1b" not in printable("\x1b[2J")
