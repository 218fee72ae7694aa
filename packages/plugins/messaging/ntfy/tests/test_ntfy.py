import json

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, OutcomeUnknown, RateLimitExceeded


def event(id="a1B2c3D4e5F6", **fields):
    return {"id": id, "time": 1788436800, "event": "message", "topic": "ada-alerts", **fields}


def stream(*events):
    lines = (json.dumps(item, ensure_ascii=False) + "\n" for item in events)
    return httpx.Response(200, text="".join(lines))


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


@pytest.fixture(autouse=True)
def publish(tools):
    tools.configure(topic="ada-alerts")
    return tools.http.post("/").respond(json=event())


def test_send(tools, publish):
    text = "The backup finished at 03:12."

    data = tools.ok("ntfy_send", text=text, title="Backup", tags=["tada"])

    assert bodies(publish) == [
        {"topic": "ada-alerts", "message": text, "title": "Backup", "priority": 3, "tags": ["tada"]}
    ]
    assert data == {"topic": "me", "message_ids": ["a1B2c3D4e5F6"], "time": "2026-09-03T12:00:00Z"}


def test_only_me_needs_the_setting(tools, publish):
    tools.configure(topic=None, token="tk_made_up")
    tools.fails("ntfy_send", NotConfigured, "NTFY_TOPIC", text="Hi")
    tools.fails("ntfy_poll", InvalidArguments, "not a topic", topic="a,b")
    tools.ok("ntfy_send", text="Hi", topic="builds")
    assert [body["topic"] for body in bodies(publish)] == ["builds"]
    assert publish.calls.last.request.headers["authorization"] == "Bearer tk_made_up"


def test_text_and_title_stay_text(tools, publish):
    text = "**Ana** <ana@example.org> says 2 < 3 & more @everyone <!channel>"
    tools.ok("ntfy_send", text=text, title="Łódź\r\nEmail: eve@example.org")
    assert bodies(publish)[0]["message"] == text
    assert "email" not in publish.calls.last.request.headers


def test_long_text_is_split_by_bytes(tools, publish):
    text = "".join(f"東京 {number} 🌧\n" for number in range(900))
    tools.ok("ntfy_send", text=text)
    parts = [body["message"] for body in bodies(publish)]
    assert "".join(parts) == text
    assert all(len(part.encode()) < 4096 for part in parts)


def test_a_failure_says_which_parts_were_sent(tools, publish):
    refusal = {"code": 42908, "http": 429, "error": "limit reached: daily message quota reached"}
    publish.side_effect = [httpx.Response(200, json=event()), httpx.Response(429, json=refusal)]
    error = tools.fails("ntfy_send", RateLimitExceeded, "daily message quota", text="word " * 1800)
    assert (error.details["parts_sent"], error.details["parts"]) == (1, 3)


def test_a_send_that_times_out_is_not_repeated(tools, publish):
    publish.side_effect = httpx.ReadTimeout("stalled")
    tools.fails("ntfy_send", OutcomeUnknown, text="Hi")
    assert publish.call_count == 1


def test_poll(tools):
    full = event(title="Disk", message="92% full", priority=4, tags=["warning"])
    route = tools.http.get("/ada-alerts/json", params={"poll": 1})
    route.mock(return_value=stream(event("0", event="open"), full))

    assert tools.ok("ntfy_poll", since="2h")["items"] == [
        {
            "id": "a1B2c3D4e5F6",
            "time": "2026-09-03T12:00:00Z",
            "title": "Disk",
            "text": "92% full",
            "priority": "high",
            "tags": ["warning"],
            "link": None,
            "attachment": None,
        }
    ]


def test_an_empty_period(tools):
    tools.http.get("/ada-alerts/json", params={"since": 1788436800}).mock(return_value=stream())
    assert tools.ok("ntfy_poll", since="2026-09-03T12:00Z")["items"] == []


def test_a_new_message_does_not_shift_the_pages(tools):
    events = [event(id, message="one\u2028line") for id in "abcd"]
    tools.http.get("/ada-alerts/json").side_effect = [stream(*events[:3]), stream(*events)]

    first = tools.ok("ntfy_poll", limit=2)
    second = tools.ok("ntfy_poll", limit=2, cursor=first["next_cursor"])

    assert [item["id"] for item in first["items"] + second["items"]] == ["c", "b", "a"]
    assert second["next_cursor"] is None
