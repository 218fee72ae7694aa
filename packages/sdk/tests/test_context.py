import asyncio
import os
import sys

import pytest

from pegboard import Context, NotFound, PermissionDenied, Plugin

ADDRESS = "0x00000000000000000000000000000000000000Aa"


def plugin_with(tool, effect="read", **options):
    plugin = Plugin("demo", **options)
    plugin.tool(name="demo_it", effect=effect)(tool)
    return plugin


async def keep(ctx: Context, key: str, size: int) -> list[str]:
    await ctx.storage.set(key, "x" * size)
    return await ctx.storage.keys()


def test_the_storage_quota(tools_for):
    tools = tools_for(plugin_with(keep, storage="1KB"))
    assert tools.ok("demo_it", key="a", size=600) == ["a"]
    tools.fails("demo_it", PermissionDenied, "quota of 1KB", key="b", size=600)
    assert tools.ok("demo_it", key="a", size=900) == ["a"]
    tools_for(plugin_with(keep)).fails("demo_it", PermissionDenied, "storage=", key="a", size=1)


async def wallets(ctx: Context) -> dict:
    ctx.log.warning("looking at %s", ctx.wallets["main"].lower())
    return ctx.wallets


@pytest.mark.parametrize(
    ("declared", "granted_to", "says"),
    [(False, "demo", "wallet=True"), (True, "other", "[grants.demo]"), (True, "demo", ADDRESS)],
)
def test_the_wallet_grant(tools_for, caplog, declared, granted_to, says):
    tools = tools_for(plugin_with(wallets, wallet=declared))
    tools.config["wallets"] = {"main": ADDRESS, "cold": "0xcold"}
    tools.config["grants"] = {granted_to: {"wallets": ["main"]}}

    content = tools.call("demo_it").content

    assert says in content
    assert (ADDRESS in content) == (says == ADDRESS)
    assert "cold" not in content
    assert ADDRESS.lower() not in caplog.text.lower()


async def relay(ctx: Context, tool: str):
    return await ctx.call(
        tool, {"text": "x"} if tool == "notes_add" else {"tool": tool} if tool == "demo_it" else {}
    )


@pytest.mark.parametrize(
    ("effect", "uses", "tool", "says"),
    [
        ("read", ["notes_count"], "notes_count", "0"),
        ("read", [], "notes_count", 'uses=["notes_count"]'),
        ("read", ["notes_*"], "notes_add", "A read tool cannot call notes_add"),
        ("write", ["notes_*"], "notes_add", "notes_add needs the user's approval"),
        ("read", ["demo_it"], "demo_it", "nest over 8"),
    ],
)
def test_calling_other_tools(make_board, run, notes, effect, uses, tool, says):
    plugin = plugin_with(relay, effect, uses=uses)
    board = make_board(plugin, notes, config={"tools": {"demo_it": "allow"}})
    assert says in run(board.call("demo_it", {"tool": tool})).content
    assert notes.written == []


def test_remember_runs_once_for_concurrent_calls_and_keeps_no_error(tools_for):
    made = []

    async def make():
        await asyncio.sleep(0.01)
        made.append(1)
        if len(made) == 1:
            raise NotFound("not yet")
        return len(made)

    async def tool(ctx: Context) -> int:
        return await ctx.remember("x", make, seconds=60)

    tools = tools_for(plugin_with(tool))
    tools.fails("demo_it", NotFound)
    assert [result.data for result in tools.call_together([("demo_it", {})] * 5)] == [2] * 5


def test_progress_reaches_the_caller(make_board, run):
    async def tool(ctx: Context) -> None:
        await ctx.progress(1, 2, "half")

    seen = []
    run(make_board(plugin_with(tool)).call("demo_it", progress=lambda *step: seen.append(step)))
    assert seen == [(1, 2, "half")]


async def python(ctx: Context, code: str, seconds: float = 20):
    return await ctx.run([sys.executable, "-c", code], stdin=b"in", timeout=seconds)


def test_programs_get_no_secrets_and_bounded_output(tools_for, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "secret")
    tools = tools_for(plugin_with(python, processes=True))
    code = "import os; print(input(), os.environ.get('SOME_TOKEN'), end='')"
    assert tools.ok("demo_it", code=code)["stdout"] == "in None"
    flood = tools.ok("demo_it", code="print('x' * 3_000_000)")
    assert (len(flood["stdout"]), flood["truncated"]) == (1_000_000, True)
    tools_for(plugin_with(python)).fails("demo_it", PermissionDenied, "processes=True", code="")


@pytest.mark.skipif(os.name == "nt", reason="uses fork and flock")
def test_a_timeout_ends_the_whole_process_tree(tools_for, tmp_path):
    import fcntl

    lock = tmp_path / "lock"
    code = (
        f"import fcntl, os, time; fcntl.flock(f := open({str(lock)!r}, 'w'), fcntl.LOCK_EX);"
        "print('locked', flush=True); os.fork(); time.sleep(60)"
    )
    done = tools_for(plugin_with(python, processes=True)).ok("demo_it", code=code, seconds=1.5)
    assert (done["exit_code"], done["stdout"]) == (None, "locked\n")
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # raises while any of them lives
