import json
import logging
import time

import httpx
import pytest

import pegboard_telegram
from pegboard import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    PermissionDenied,
    RateLimitExceeded,
    Timeout,
    UpstreamError,
)
from pegboard.testing import FAKE_KEY

ADA = {"id": 1001, "type": "private", "first_name": "Ada", "username": "ada"}
STRANGER = {"id": 2002, "type": "private", "first_name": "Eve"}
NEWS = {"id": -1003003, "type": "channel", "title": "Example news", "username": "example_news"}


def message(number=7, chat=ADA, **fields):
    return {"message_id": number, "chat": chat, "date": 1788436800, **fields}


def ok(result):
    return httpx.Response(200, json={"ok": True, "result": result})


def refusal(status, description, **hints):
    body = {"ok": False, "error_code": status, "description": description}
    return httpx.Response(status, json=body | ({"parameters": hints} if hints else {}))


def updates(*messages):
    return ok([{"update_id": 500 + n, "message": row} for n, row in enumerate(messages)])


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


@pytest.fixture
def send(tools):
    tools.configure(chat_id="1001")
    return tools.http.post("/sendMessage").mock(return_value=ok(message()))


def test_send_goes_to_the_user(tools, send):
    data = tools.ok("telegram_send", text="The backup finished at 03:12.")

    assert send.calls.last.request.url.path == f"/bot{FAKE_KEY}/sendMessage"
    assert bodies(send) == [{"chat_id": "1001", "text": "The backup finished at 03:12."}]
    assert data == {
        "chat": {"id": "1001", "type": "private", "name": "Ada", "username": "ada"},
        "message_ids": ["7"],
        "time": "2026-09-03T12:00:00Z",
    }


def test_only_me_needs_the_setting(tools, send):
    tools.configure(chat_id=None)
    tools.fails("telegram_send", NotConfigured, "pegboard login telegram", text="Hi")
    tools.fails("telegram_send", InvalidArguments, "not a chat", text="Hi", chat="Ada")
    tools.ok("telegram_send", text="Hi", chat="-1003003")
    tools.ok("telegram_send", text="Hi", chat="@example_news")
    assert [body["chat_id"] for body in bodies(send)] == ["-1003003", "@example_news"]


def test_me_can_come_from_the_environment_or_be_a_number(tools, send, monkeypatch):
    monkeypatch.setenv("TELEGRAM_CHAT_ID", "42")
    for setting in (None, 43):
        tools.configure(chat_id=setting)
        tools.ok("telegram_send", text="Hi")
    assert [body["chat_id"] for body in bodies(send)] == ["42", "43"]


def test_a_silent_reply(tools, send):
    tools.ok("telegram_send", text="Yes", reply_to="5", silent=True)
    assert bodies(send)[0]["reply_parameters"] == {"message_id": 5}
    assert bodies(send)[0]["disable_notification"] is True


def test_markup_stays_text(tools, send):
    text = "**Ana** <ana@example.org> says 2 < 3 & more <!channel> https://example.org/@ana"
    tools.ok("telegram_send", text=text)
    assert bodies(send) == [{"chat_id": "1001", "text": text}]


def test_nobody_is_pinged_unless_asked(tools, send):
    tools.ok("telegram_send", text="🌧 @everyone")
    tools.ok("telegram_send", text="🌧 @everyone", ping=True)
    muted, pinging = bodies(send)
    assert muted == pinging | {"entities": [{"type": "code", "offset": 3, "length": 9}]}
    assert pinging == {"chat_id": "1001", "text": "🌧 @everyone"}


def test_a_long_code_block_goes_in_parts_that_are_valid_alone(tools, send):
    lines = [f"print({number:04}, '🌧🌧🌧')" for number in range(480)]
    send.side_effect = [ok(message(number)) for number in (1, 2, 3)]

    data = tools.ok("telegram_send", text="\n".join(["```python", *lines, "```"]))

    parts = [body["text"] for body in bodies(send)]
    assert data["message_ids"] == ["1", "2", "3"]
    assert all(len(part.encode("utf-16-le")) <= 2 * 4096 for part in parts)
    assert all(part.startswith("```python\n") and part.endswith("\n```") for part in parts)
    assert [line for part in parts for line in part.splitlines()[1:-1]] == lines


def test_a_failure_says_which_parts_were_sent(tools, send):
    send.side_effect = [ok(message()), refusal(429, "Too Many Requests", retry_after=12)]
    error = tools.fails("telegram_send", RateLimitExceeded, "Part 2 of 3", text="word " * 1800)
    assert (error.details["parts_sent"], error.retry_after, send.call_count) == (1, 12, 2)


def test_a_send_that_times_out_is_not_repeated(tools, send):
    send.side_effect = httpx.ReadTimeout("stalled")
    tools.fails("telegram_send", OutcomeUnknown, text="Hi")
    assert send.call_count == 1


@pytest.mark.parametrize(
    ("reply", "error", "says"),
    [
        (refusal(400, "Bad Request: chat not found"), NotFound, "/start"),
        (
            refusal(400, "Bad Request: upgraded", migrate_to_chat_id=-1009),
            InvalidArguments,
            "-1009",
        ),
        (refusal(403, "Forbidden: bot was blocked by the user"), PermissionDenied, "blocked"),
        (refusal(404, "Not Found"), NotConfigured, "token"),
        (httpx.Response(413, html="<title>Too Large</title>"), UpstreamError, "Too Large"),
    ],
)
def test_refusals_are_explained(tools, send, reply, error, says):
    send.return_value = reply
    tools.fails("telegram_send", error, says, text="Hi")


def test_the_token_is_in_no_result_or_log(tools, servers, caplog, pegboard_home):
    token, paths = "123456:made-up_TOKEN-for-this-test", []

    def answer(request):
        paths.append(request.url.path)
        return [ok(message()), refusal(401, f"Unauthorized: {paths[0]}"), None][len(paths) - 1]

    tools.configure(token=token, chat_id="1001", base_url=servers.http(answer))
    tools.use_loopback()
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "pegboard")

    results = [tools.call("telegram_send", text="Hi") for _ in range(3)]

    assert paths == [f"/bot{token}/sendMessage"] * 3
    assert [type(result.error) for result in results[1:]] == [NotConfigured, OutcomeUnknown]
    kept = b"".join(path.read_bytes() for path in pegboard_home.rglob("*") if path.is_file())
    assert "made-up_TOKEN" not in f"{results} {caplog.text} {kept}"


def test_send_file(tools):
    tools.configure(chat_id="1001")
    (tools.root / "report.csv").write_bytes(b"month,sales\n9,120\n")
    route = tools.http.post("/sendDocument").mock(return_value=ok(message(8)))

    data = tools.ok("telegram_send_file", path="report.csv", caption="Sales for September")

    form = route.calls.last.request.content
    assert data["message_ids"] == ["8"]
    assert b'name="chat_id"\r\n\r\n1001\r\n' in form
    assert b'name="caption"\r\n\r\nSales for September\r\n' in form
    assert b'name="document"; filename="report.csv"' in form
    assert b"month,sales\n9,120\n" in form

    tools.ok("telegram_send_file", path="report.csv", caption="@everyone")
    assert b'[{"type": "code", "offset": 0, "length": 9}]' in route.calls.last.request.content


@pytest.mark.parametrize(("size", "says"), [(0, "empty"), (50_000_001, "over 50 MB")])
def test_files_that_telegram_would_refuse(tools, size, says):
    with (tools.root / "a.bin").open("wb") as file:
        file.truncate(size)
    tools.fails("telegram_send_file", InvalidArguments, says, path="a.bin", chat="1001")


def test_updates_are_read_without_consuming_them(tools):
    photo = message(2, photo=[{"file_id": "a"}], caption="Look", reply_to_message=message(1))
    rows = [
        {"update_id": 500, "message": photo | {"from": ADA}},
        {"update_id": 501, "my_chat_member": {"chat": NEWS}},
        {"update_id": 502, "channel_post": message(3, NEWS, sender_chat=NEWS, text="Out now")},
    ]
    route = tools.http.get("/getUpdates").mock(return_value=ok(rows))

    data = tools.ok("telegram_updates", limit=10)

    assert not route.calls.last.request.url.params
    assert [(m["sender"], m["text"], m["attachment"], m["reply_to"]) for m in data["items"]] == [
        ("Example news", "Out now", None, None),
        ("Ada", "Look", "photo", "1"),
    ]
    assert (data["next_cursor"], data["newer_may_exist"]) == (None, False)


def test_a_new_message_does_not_shift_the_pages(tools):
    route = tools.http.get("/getUpdates")
    route.side_effect = [updates(*map(message, range(count))) for count in (3, 100)]

    first = tools.ok("telegram_updates", limit=2)
    second = tools.ok("telegram_updates", limit=2, cursor=first["next_cursor"])

    assert [row["id"] for row in first["items"] + second["items"]] == ["2", "1", "0"]
    assert (second["next_cursor"], second["newer_may_exist"]) == (None, True)
    assert not route.calls.last.request.url.params


def test_no_updates_and_a_webhook(tools):
    tools.http.get("/getUpdates").side_effect = [ok([]), refusal(409, "webhook is active")]
    assert tools.ok("telegram_updates")["items"] == []
    tools.fails("telegram_updates", UpstreamError, "Another program")


def test_chat(tools):
    about = {"description": "Release notes", "pinned_message": message(text="Welcome")}
    route = tools.http.get("/getChat", params={"chat_id": "@example_news"})
    route.mock(return_value=ok(NEWS | about))

    assert tools.ok("telegram_chat", chat="@example_news") == {
        "id": "-1003003",
        "type": "channel",
        "name": "Example news",
        "username": "example_news",
        "description": "Release notes",
        "pinned_text": "Welcome",
    }


@pytest.fixture
def told():
    """What the login step says to the person."""
    return []


@pytest.fixture
def login(tools, told, monkeypatch):
    monkeypatch.setattr(pegboard_telegram, "POLL_SECONDS", 0)
    tools.http.get("/getMe").mock(return_value=ok({"id": 9, "username": "example_bot"}))
    return lambda: tools.login(lambda done, total, message: told.append(message))


def test_login_waits_for_whoever_opens_the_link(tools, login, told):
    def answer(request, route):
        guess = message(1, STRANGER, text="/start 0000")
        if route.call_count < 2:
            return updates(*[guess] * route.call_count)
        start = "/start " + told[0].partition("https://t.me/example_bot?start=")[2].split()[0]
        return updates(guess, message(2, NEWS, text=start), message(3, ADA, text=start))

    route = tools.http.get("/getUpdates").mock(side_effect=answer)

    assert login().data == {"chat_id": "1001"}
    assert "Ada (@ada)" in told[1]
    assert not any(call.request.url.params for call in route.calls)


def minutes_ago(minutes, chat):
    return message(chat=chat, date=int(time.time()) - 60 * minutes, text="/start")


def test_login_takes_the_only_person_if_they_wrote_just_now(tools, login, told):
    pending = updates(minutes_ago(90, ADA), minutes_ago(1, ADA), minutes_ago(0, NEWS))
    tools.http.get("/getUpdates").mock(return_value=pending)
    assert login().data == {"chat_id": "1001"}
    assert "Ada (@ada). If that is not you" in told[0]


@pytest.mark.parametrize(
    "senders", [[(3, STRANGER)], [(90, ADA), (0, STRANGER)], [(0, STRANGER), (0, ADA)]]
)
def test_login_needs_the_link_for_an_old_message_or_several_people(tools, login, told, senders):
    pending = updates(*(minutes_ago(*sender) for sender in senders))
    tools.http.get("/getUpdates").mock(return_value=pending)
    assert isinstance(login().error, Timeout)
    assert "?start=" in told[0]


def test_login_says_when_waiting_updates_would_hide_the_start(tools, login):
    tools.http.get("/getUpdates").mock(return_value=updates(*[minutes_ago(0, STRANGER)] * 100))
    assert "100 updates waiting" in login().error.message


def test_login_keeps_a_chosen_chat(tools, login):
    tools.configure(chat_id="77")
    assert login().data == {"chat_id": "77"}
