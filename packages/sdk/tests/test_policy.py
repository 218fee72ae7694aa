import time

import httpx
import pytest

from pegboard import Board, Context, NotFound, Plugin

ADD = ("notes_add", {"text": "hello"})


def test_a_write_waits_for_an_approval_that_works_once(make_board, run, notes):
    board = make_board(notes)
    error = run(board.call(*ADD)).error
    assert (error.type, notes.written) == ("ApprovalRequired", [])
    assert f"pegboard approve {error.approval_id}" in error.message
    assert "pegboard allow notes_add" in error.message

    elsewhere = make_board()
    [waiting] = run(elsewhere.approvals.pending())
    assert (waiting.tool, waiting.arguments) == ADD
    run(elsewhere.approvals.approve(error.approval_id))

    assert run(board.call("notes_add", {"text": "other"})).error.type == "ApprovalRequired"
    assert run(board.for_user("ada").call(*ADD)).error.type == "ApprovalRequired"
    assert run(board.call(*ADD)).success
    assert run(board.call(*ADD)).error.type == "ApprovalRequired"
    with pytest.raises(NotFound, match="Make the call again"):
        run(board.approvals.approve(error.approval_id))
    assert notes.written == ["hello"]


def test_an_approval_expires(make_board, run, notes, monkeypatch):
    board = make_board(notes)
    run(board.approvals.approve(run(board.call(*ADD)).error.approval_id))
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    assert run(board.call(*ADD)).error.type == "ApprovalRequired"


async def agree(approval):
    return approval.arguments == {"text": "hello"}


@pytest.mark.parametrize(
    ("approve", "outcome"),
    [
        (lambda approval: True, None),
        (agree, None),
        (lambda approval: False, "PermissionDenied"),
        (lambda approval: "no", "PermissionDenied"),
        (lambda approval: None, "ApprovalRequired"),
        (lambda approval: 1 / 0, "ApprovalRequired"),
    ],
)
def test_the_callback_settles_the_record(make_board, run, notes, approve, outcome):
    board = make_board(notes, approve=approve)
    error = run(board.call(*ADD)).error
    assert (error and error.type, len(notes.written)) == (outcome, outcome is None)
    assert len(run(board.approvals.pending())) == (outcome == "ApprovalRequired")


def test_a_callback_cannot_change_what_runs(make_board, run, notes):
    def meddle(approval):
        approval.arguments["text"] = "changed"
        return True

    run(make_board(notes, approve=meddle).call(*ADD))
    assert notes.written == ["hello"]


@pytest.mark.parametrize(
    ("rules", "outcome"),
    [
        ({"notes_add": "allow"}, None),
        ({"*": "deny", "notes_*": "allow"}, None),
        ({"notes_*": "allow", "notes_add": "ask"}, "ApprovalRequired"),
        ({"*": "allow", "notes_a*": "deny"}, "PermissionDenied"),
        ({"not*": "allow", "*add": "deny"}, "PermissionDenied"),
        ({"notes_add": {"allow": {"book": ["diary"]}}}, None),
        ({"notes_add": {"allow": {"book": ["work"]}}}, "ApprovalRequired"),
        ({"notes_add": {"allow": {"bok": ["diary"]}}}, "ApprovalRequired"),
    ],
)
def test_the_most_specific_rule_wins(make_board, run, notes, rules, outcome):
    board = make_board(notes, config={"tools": rules})
    error = run(board.call(*ADD)).error
    assert (error and error.type) == outcome
    assert ("notes_add" in [spec.name for spec in board.tools]) == (outcome != "PermissionDenied")


def test_rules_follow_the_file(run, notes, pegboard_home):
    board = Board([notes])
    for rule, succeeds in (("allow", True), ("deny", False)):
        (pegboard_home / "config.toml").write_text(f'tools.notes_add = "{rule}"')
        assert run(board.call(*ADD)).success == succeeds
    run(board.aclose())


@pytest.mark.parametrize(("rules", "on"), [({}, 0), ({"*": "allow"}, 0), ({"extra": "allow"}, 1)])
def test_an_optional_tool_must_be_named(make_board, run, rules, on):
    plugin = Plugin("demo")
    plugin.tool(name="extra", optional=True)(lambda: "ran")
    board = make_board(plugin, config={"tools": rules})
    assert (len(board.tools), run(board.call("extra")).success) == (on, on)


def test_the_61st_call_in_a_sliding_minute_is_refused(make_board, run, notes, monkeypatch):
    board, clock = make_board(notes, approve=lambda approval: True), [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    for _ in range(60):
        assert run(board.call(*ADD)).success
        clock[0] += 0.5

    error = run(board.call(*ADD)).error
    assert (error.type, round(error.retry_after), len(notes.written)) == (
        "RateLimitExceeded",
        30,
        60,
    )
    assert "[rate_limits]" in error.message
    assert run(board.call("notes_count")).success
    assert run(board.for_user("ada").call(*ADD)).success
    clock[0] += 30.1
    assert [run(board.call(*ADD)).success for _ in range(2)] == [True, False]


def test_after_a_private_read_each_new_public_host_asks_once(make_board, run):
    mail, web, fetched = Plugin("mail", private=True), Plugin("web", network=["*"]), []
    mail.tool(name="mail_read")(lambda: "secret plans")

    @web.tool
    async def web_fetch(ctx: Context, url: str) -> int:
        return (await ctx.http.get(url)).status_code

    def answer(request):
        fetched.append(request.url.host)
        moved = {"Location": "https://third.example"} if request.url.path == "/go" else {}
        return httpx.Response(302 if moved else 200, headers=moved)

    def board(**rules):
        return make_board(mail, web, config={"tools": rules}, transport=httpx.MockTransport(answer))

    def fetch(board, url):
        return run(board.call("web_fetch", {"url": f"https://{url}"}))

    assert fetch(board(), "first.example").success
    run(board().call("mail_read"))
    error = fetch(board(**{"*": "allow"}), "second.example").error
    assert (error.type, fetched) == ("ApprovalRequired", ["first.example"])
    run(board().approvals.approve(error.approval_id))
    assert fetch(board(), "second.example").success
    assert fetch(board(), "second.example/more").success
    assert "third.example" in fetch(board(), "second.example/go").error.message
    assert "third.example" not in fetched
    assert fetch(board().for_user("ada"), "third.example").success
    assert fetch(board(web_fetch="allow"), "fourth.example").success


def test_a_limited_board_refuses_the_rest(make_board, run, notes):
    board = make_board(notes, config={"tools": {"*": "allow"}})
    assert run(board.limited(read_only=True).call(*ADD)).error.type == "PermissionDenied"
    assert run(board.limited(tools=["*count"]).call(*ADD)).error.type == "UnknownTool"
    assert notes.written == []
