import sys
from typing import Annotated

import httpx
import pytest
from pydantic import BaseModel, SecretStr

from pegboard import Bearer, Board, ConfigError, Context, Env, Plugin

KEY = "the-operators-own-key"


class Settings(BaseModel):
    size: int = 1
    password: Annotated[SecretStr | None, Env("CHAT_PASSWORD")] = None


@pytest.fixture
def sent():
    return []


@pytest.fixture
def chat(make_board, sent):
    plugin = Plugin(
        "chat",
        config=Settings,
        base_url="https://chat.example",
        auth=Bearer(env="CHAT_TOKEN", help="https://chat.example/keys"),
        storage="1KB",
    )

    @plugin.tool(cache=60)
    async def chat_whoami(ctx: Context[Settings]) -> str:
        return (await ctx.http.get("/me", cache=60)).text

    @plugin.tool
    async def chat_visits(ctx: Context[Settings]) -> int:
        await ctx.storage.set("n", count := await ctx.storage.get("n", 0) + ctx.config.size)
        return count

    def answer(request):
        sent.append(request.headers["authorization"].removeprefix("Bearer "))
        return httpx.Response(200, text=f"{request.url.host} #{len(sent)}")

    def make(*others, **accounts):
        transport = httpx.MockTransport(answer)
        return make_board(plugin, *others, config={"plugins": accounts}, transport=transport)

    return make


def test_a_plugin_without_its_key_is_not_offered(chat, run):
    board = chat()
    error = run(board.call("chat_whoami")).error
    assert (board.tools, error.type) == ([], "NotConfigured")
    for remedy in ("pegboard login chat", "CHAT_TOKEN", "https://chat.example/keys"):
        assert remedy in error.message


@pytest.mark.parametrize("kind", ["usual", "literal", "env", "file", "command"])
def test_each_source_of_a_secret(chat, run, sent, monkeypatch, tmp_path, kind):
    monkeypatch.setenv("CHAT_TOKEN" if kind == "usual" else "OTHER", KEY)
    (tmp_path / "key").write_text(f"\ufeff{KEY}\r\n", encoding="utf-8")
    settings = {
        "usual": {},
        "literal": {"token": KEY},
        "env": {"token": {"env": "OTHER"}},
        "file": {"token": {"file": str(tmp_path / "key")}},
        "command": {"token": {"command": [sys.executable, "-c", f"print({KEY!r})"]}},
    }
    assert run(chat(chat=settings[kind]).call("chat_whoami")).success
    assert sent == [KEY]


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"token": KEY, "sise": 2}, "Did you mean size?"),
        ({"token": KEY, "size": "many"}, "size"),
        ({"token": {"env": "UNSET_VARIABLE"}}, "UNSET_VARIABLE"),
        ({"token": {"file": "/no/such/file"}}, "Cannot read"),
        ({"token": {"command": ["no-such-program"]}}, "no-such-program"),
        ({"token": "two\nlines"}, "line break"),
        ({"token": KEY, "base_url": "https://"}, "not valid"),
    ],
)
def test_bad_settings_are_explained(chat, run, settings, says):
    error = run(chat(chat=settings).call("chat_whoami")).error
    assert error.type == "NotConfigured"
    assert says in error.message


def test_a_second_account_shares_nothing(chat, run, sent, monkeypatch):
    monkeypatch.setenv("CHAT_TOKEN", KEY)
    home = {"plugin": "chat", "token": "home-key", "size": 5}
    board = chat("chat_home", "chat_bare", chat_home=home, chat_bare={"plugin": "chat"})
    for tool in ("chat_whoami", "chat_home_whoami") * 2:
        run(board.call(tool))

    assert sent == [KEY, "home-key"]
    assert [run(board.call(f"{name}_visits")).data for name in ("chat", "chat_home")] == [1, 5]
    assert run(board.call("chat_bare_whoami")).error.type == "NotConfigured"


def user(board, id, **settings):
    return board.for_user(id, config={"plugins": {"chat": settings}})


def test_one_users_key_cache_and_storage_never_reach_another(chat, run, sent, audit_lines):
    board = chat(chat={"token": KEY})
    callers = [board, user(board, "ada", token="same"), user(board, "bo", token="same")]

    answers = [run(caller.call("chat_whoami")).data[-2:] for caller in callers]

    assert (answers, sent) == (["#1", "#2", "#3"], [KEY, "same", "same"])
    assert run(user(board, "ada", token="same").call("chat_whoami")).data.endswith("#2")
    assert [run(caller.call("chat_visits")).data for caller in callers] == [1, 1, 1]
    assert [line["caller"] for line in audit_lines()[:3]] == ["", "ada", "bo"]


def test_an_end_user_gets_nothing_of_the_operators(chat, run, sent, monkeypatch, tmp_path):
    monkeypatch.setenv("CHAT_TOKEN", KEY)
    board, marker = chat(chat={"token": KEY}), tmp_path / "ran"
    command = [sys.executable, "-c", f"open({str(marker)!r}, 'w')"]
    for settings in ({}, {"token": {"env": "CHAT_TOKEN"}}, {"token": {"command": command}}):
        assert run(user(board, "ada", **settings).call("chat_whoami")).error.type == "NotConfigured"
    assert (sent, marker.exists()) == ([], False)
    with pytest.raises(ConfigError, match="roots"):
        board.for_user("ada", config={"roots": ["/"]})


def test_an_end_users_host_must_be_public_though_the_operators_need_not(chat, run):
    board = chat(chat={"base_url": "http://127.0.0.1:1"})
    assert run(user(board, "ada", token="k").call("chat_whoami")).data == "127.0.0.1 #1"
    own = user(board, "bo", token="k", base_url="http://127.0.0.1:1")
    assert run(own.call("chat_whoami")).error.type == "PermissionDenied"


def test_an_end_user_cannot_lift_a_denial_or_answer_for_another(make_board, run, notes):
    board = make_board(notes, config={"tools": {"notes_count": "deny"}})
    ada = board.for_user("ada", config={"tools": {"notes_count": "allow"}})
    assert run(ada.call("notes_count")).error.type == "PermissionDenied"
    waiting = run(ada.call("notes_add", {"text": "x"})).error.approval_id
    assert run(board.for_user("bo").approvals.pending()) == []
    with pytest.raises(Exception, match="No request"):
        run(board.for_user("bo").approvals.approve(waiting))


def test_sockets_are_kept_from_end_users_unless_the_application_says_so(make_board):
    plugin = Plugin("db", sockets=True)
    plugin.tool(name="db_ping", effect="read")(lambda: "pong")
    board = make_board(plugin)
    assert board.for_user("ada").tools == []
    assert len(board.for_user("ada", unguarded=["db"]).tools) == 1


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("root = []", "Did you mean roots"),
        ('roots = "~/notes"', r"roots = \["),
        ('tools.files_edit = "yes"', "tools.files_edit"),
        ("tools.files_edit = { allow = {} }", "tools.files_edit"),
        ('rate_limits.x = "fast"', "rate_limits.x"),
        ('grants.portfolio.wallets = ["main"]', "Add that to `wallets`"),
        ("[tools", "not valid TOML"),
    ],
)
def test_a_bad_config_file_is_explained(pegboard_home, text, says):
    (pegboard_home / "config.toml").write_text(text)
    with pytest.raises(ConfigError, match=says):
        Board([])


def test_a_file_from_notepad_reads_like_a_clean_one(pegboard_home):
    (pegboard_home / "config.toml").write_bytes(b'\xef\xbb\xbfroots = ["notes"]\r\n')
    assert Board([]).caller.folders == [str(pegboard_home / "notes")]


def test_a_file_in_the_current_folder_is_ignored(tmp_path, monkeypatch):
    for name in ("config.toml", "pegboard.toml"):
        (tmp_path / name).write_text('roots = ["/"]')
    monkeypatch.chdir(tmp_path)
    assert Board([]).caller.folders == []
