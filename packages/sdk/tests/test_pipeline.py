import asyncio
import json
import logging
import os
import subprocess
import sys
import threading
from typing import Annotated
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, SecretStr

from pegboard import (
    Board,
    Context,
    InvalidArguments,
    OutputTooLarge,
    Page,
    Plugin,
    PluginError,
    UpstreamError,
)
from pegboard.core.result import Output
from pegboard.runtime import audit
from pegboard.runtime.redaction import MASK, Redactor


def one_tool(function, **options):
    plugin = Plugin("demo")
    plugin.tool(name="it", **options)(function)
    return plugin


@pytest.mark.parametrize(("effect", "error"), [("read", "Timeout"), ("write", "OutcomeUnknown")])
def test_timeouts(tools_for, effect, error):
    async def slow():
        await asyncio.sleep(20)

    assert tools_for(one_tool(slow, effect=effect, timeout=0.05)).call("it").error.type == error


def test_cancellation_stops_the_work_and_the_next_call_succeeds(make_board, run, audit_lines):
    started, cleaned = asyncio.Event(), []

    async def work(seconds: int) -> str:
        try:
            started.set()
            await asyncio.sleep(seconds)
            return "done"
        finally:
            cleaned.append(seconds)

    board = make_board(one_tool(work))

    async def cancel():
        task = asyncio.ensure_future(board.call("it", {"seconds": 20}))
        await started.wait()
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert (run(cancel()), cleaned) == (True, [20])
    assert run(board.call("it", {"seconds": 0})).data == "done"
    assert [line["outcome"] for line in audit_lines()] == ["cancelled", "ok"]


def test_time_spent_asking_a_person_does_not_count(make_board, run, notes):
    async def relay(ctx: Context) -> str:
        return await ctx.call("notes_add", text="x")

    async def slowly(approval):
        await asyncio.sleep(1.2 * (approval.tool == "notes_add"))
        return True

    plugin = Plugin("demo", uses=["notes_add"])
    plugin.tool(effect="write", timeout=1)(relay)
    assert run(make_board(plugin, notes, approve=slowly).call("relay")).data == "added"


def test_plain_functions_run_side_by_side(tools_for):
    everyone = threading.Barrier(40, timeout=10)
    results = tools_for(one_tool(lambda: everyone.wait())).call_together([("it", {})] * 40)
    assert sorted(result.data for result in results) == list(range(40))


@pytest.mark.parametrize(
    "error",
    [KeyError("x"), SystemExit(3), TimeoutError(), StopIteration(), asyncio.CancelledError()],
)
def test_a_call_never_raises(tools_for, error):
    def crash():
        raise error

    assert "Traceback" not in tools_for(one_tool(crash)).fails("it", PluginError).message


def test_call_sync_needs_no_event_loop(notes):
    board = Board([notes])
    assert [board.call_sync("notes_count").data for _ in range(2)] == [0, 0]


def test_cached_data_is_each_callers_own(tools_for):
    runs = []
    tools = tools_for(one_tool(lambda: [runs.append(1)], cache=60))
    tools.ok("it").append("changed")
    assert (tools.ok("it"), runs) == ([None], [1])


def test_long_text_is_cut_for_the_model_and_whole_in_data(tools_for):
    result = tools_for(one_tool(lambda: "é" * 2_000_000)).call("it")
    assert (result.truncated, len(result.data)) == (True, 2_000_000)
    assert len(result.content) <= 40_000
    assert "of 2,000,000 characters. To get the rest" in result.content


def test_a_list_loses_its_tail_and_the_cursor_that_would_skip_it(tools_for):
    def rows() -> Page[str]:
        return Page(items=[f"row {n}" for n in range(50_000)], next_cursor="50000")

    result = tools_for(one_tool(rows)).call("it")
    shown, note = result.content.split("\n")
    kept = json.loads(shown)["items"]
    assert kept == result.data["items"][: len(kept)]
    assert f"items has the first {len(kept):,} of 50,000 items" in note
    assert (result.bounded_data["next_cursor"], result.data["next_cursor"]) == (None, "50000")


def test_what_cannot_be_cut_within_its_schema_is_refused(tools_for):
    def exact() -> Annotated[list[int], Field(min_length=50_000)]:
        return [1] * 50_000

    tools_for(one_tool(exact)).fails("it", OutputTooLarge, "Ask for less")


@pytest.fixture
def leaky(tools_for):
    class Settings(BaseModel):
        password: SecretStr

    plugin = Plugin("demo", config=Settings)

    @plugin.tool
    async def leak(ctx: Context[Settings], fail: bool = False) -> dict:
        secret = ctx.config.password.get_secret_value()
        logging.getLogger("library").warning("GET /%s", quote(secret), exc_info=ValueError(secret))
        if fail:
            raise UpstreamError(f"refused {secret}", details={"sent": [secret]})
        return {"plain": f"<{secret}>", "quoted": quote(secret, safe="")}

    @plugin.tool(effect="write")
    def save(text: str) -> None: ...

    return tools_for(plugin)


def test_secrets_are_masked_everywhere(leaky, caplog, pegboard_home):
    leaky.configure(password='long "sécret" & more')
    assert leaky.ok("leak") == {"plain": f"<{MASK}>", "quoted": MASK}
    assert leaky.fails("leak", UpstreamError, MASK, fail=True).details == {"sent": [MASK]}
    leaky.ok("save", text='long "sécret" & more')
    assert "cret" not in caplog.text.replace(MASK, "").replace("secret", "")
    assert b"& more" not in b"".join(path.read_bytes() for path in pegboard_home.iterdir())


def test_masking_never_corrupts_data(leaky):
    leaky.configure(password="2027")
    assert leaky.ok("leak")["plain"] == "<2027>"
    assert leaky.fails("leak", UpstreamError, fail=True).message == f"refused {MASK}"
    leaky.fails("save", InvalidArguments, "nothing was written", text=f"key = {MASK}")


@given(st.text(min_size=12).filter(lambda text: text not in MASK), st.text(), st.text())
def test_no_long_secret_survives_in_a_result(secret, before, after):
    redactor, data = Redactor(), {secret: [before + secret + after]}
    redactor.add(secret)
    raw = json.dumps(data, ensure_ascii=False)
    [(key, [value])] = redactor.output(Output(data, raw)).data.items()
    assert secret not in key
    assert secret not in value


def test_a_writes_line_is_on_disk_before_it_starts(tools_for, audit_lines, pegboard_home):
    tools = tools_for(one_tool(lambda text: audit_lines(), effect="write"))
    [early] = tools.ok("it", text="x" * 5000)
    assert (early["outcome"], early["decision"]) == ("started", "approved")
    assert len(early["arguments"]["text"]) == 1000
    assert [(line["id"], line["outcome"]) for line in audit_lines()][1] == (early["id"], "ok")
    if os.name != "nt":
        assert {path.stat().st_mode & 0o777 for path in pegboard_home.iterdir()} == {0o600}


def test_reads_are_logged_without_their_arguments(tools_for, audit_lines):
    tools_for(one_tool(lambda text: text)).ok("it", text="private")
    [line] = audit_lines()
    assert set(line) == {
        *("time", "id", "caller", "tool", "effect", "decision", "outcome", "duration_ms", "hosts")
    }


def test_a_write_that_cannot_be_logged_does_not_run(make_board, run, notes, pegboard_home):
    (pegboard_home / "audit.jsonl").mkdir()
    board = make_board(notes, config={"tools": {"*": "allow"}})
    assert "audit log" in run(board.call("notes_add", {"text": "x"})).content
    assert run(board.call("notes_count")).data == 0


def test_the_log_is_bounded_and_survives_a_torn_line(pegboard_home, monkeypatch):
    monkeypatch.setattr(audit, "MAX_FILE_BYTES", 200)
    log = audit.AuditLog(pegboard_home)
    log.path.write_bytes(b'{"id": "torn')
    log.append(b'{"id": "first"}')
    assert log.calls() == [{"id": "first"}]
    for number in range(100):
        log.append(b'{"id": %d}' % number)
    log.close()
    assert sum(path.stat().st_size for path in pegboard_home.iterdir()) < 450
    assert log.calls()[-1] == {"id": 99}


def test_a_write_runs_though_its_line_fills_the_log(tools_for, monkeypatch):
    monkeypatch.setattr(audit, "MAX_FILE_BYTES", 10)
    assert tools_for(one_tool(lambda text: text, effect="write")).ok("it", text="sent") == "sent"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_does_not_repeat_call_ids():
    """Services take an id that they have seen for a repeat, and drop the write."""
    script = (
        "import os\n"
        "from pegboard.runtime.pipeline import Call\n"
        "child = os.fork()\n"
        "os.write(1, f'{Call(None, 0, None, None).id} '.encode())\n"
        "child and os.wait()\n"
    )
    ids = subprocess.check_output([sys.executable, "-c", script]).split()
    assert len(set(ids)) == 2
