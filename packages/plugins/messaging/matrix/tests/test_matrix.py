import json

import httpx
import pytest

from pegboard import InvalidArguments, NotFound, OutcomeUnknown, PermissionDenied, RateLimitExceeded

RELEASES, DIRECT, OLD = "!a:example.org", "!b:example.org", "!c:example.org"
STATE = {
    (RELEASES, "m.room.name"): {"name": "Releases"},
    (RELEASES, "m.room.topic"): {"topic": "What ships when"},
    (RELEASES, "m.room.canonical_alias"): {"alias": "#releases:example.org"},
    (DIRECT, "m.room.encryption"): {"algorithm": "m.megolm.v1.aes-sha2"},
    (OLD, "m.room.name"): {"name": "Releases archive"},
}


def event(content, type="m.room.message"):
    sender = {"sender": "@sam:example.org", "origin_server_ts": 1788436800123}
    return {"event_id": "$first", "type": type, "content": content, **sender}


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


@pytest.fixture(autouse=True)
def homeserver(tools):
    def state(request, room, kind):
        missing = {"errcode": "M_NOT_FOUND", "error": "Event not found."}
        found = (room, kind) in STATE
        return httpx.Response(200 if found else 404, json=STATE.get((room, kind), missing))

    tools.configure(homeserver="https://matrix.example.org")
    tools.http.get("/joined_rooms").respond(json={"joined_rooms": [OLD, DIRECT, RELEASES]})
    tools.http.get("/account/whoami").respond(json={"user_id": "@ada:example.org"})
    members = {"@ada:example.org": {}, "@sam:example.org": {"display_name": "Releases"}}
    tools.http.get(f"/rooms/{DIRECT}/joined_members").respond(json={"joined": members})
    tools.http.get(path__regex=r"/rooms/(?P<room>.+)/state/(?P<kind>.+)").side_effect = state


@pytest.fixture
def send(tools):
    route = tools.http.put(path__startswith=f"/rooms/{RELEASES}/send/m.room.message/")
    return route.respond(json={"event_id": "$first"})


def test_rooms(tools):
    releases, direct, _ = tools.ok("matrix_rooms", limit=10)["items"]
    assert releases == {
        "id": RELEASES,
        "name": "Releases",
        "alias": "#releases:example.org",
        "topic": "What ships when",
        "encrypted": False,
    }
    assert (direct["name"], direct["topic"], direct["encrypted"]) == (
        "@sam:example.org",
        None,
        True,
    )


def test_an_odd_topic_does_not_spoil_the_list(tools, monkeypatch):
    monkeypatch.setitem(STATE, (RELEASES, "m.room.topic"), {"topic": 7})
    assert [room["topic"] for room in tools.ok("matrix_rooms")["items"]] == [None] * 3


def test_rooms_are_paged(tools):
    cursor = tools.ok("matrix_rooms", limit=2)["next_cursor"]
    assert [room["id"] for room in tools.ok("matrix_rooms", cursor=cursor)["items"]] == [OLD]


def test_history(tools):
    route = tools.http.get(f"/rooms/{RELEASES}/messages", params={"dir": "b", "limit": 10})
    route.respond(json={"chunk": [event({"msgtype": "m.text", "body": "Tests pass"})], "end": "t1"})

    data = tools.ok("matrix_history", room="Releases", limit=10)

    assert (data["room"], data["next_cursor"]) == ({"id": RELEASES, "name": "Releases"}, "t1")
    assert data["items"] == [
        {
            "id": "$first",
            "time": "2026-09-03T12:00:00Z",
            "sender": "@sam:example.org",
            "kind": "text",
            "text": "Tests pass",
            "edits": None,
        }
    ]


def test_the_last_page_of_a_loosely_named_room(tools):
    tools.http.get(f"/rooms/{RELEASES}/messages", params={"from": "t1"}).respond(json={"chunk": []})
    data = tools.ok("matrix_history", room="release", cursor="t1")
    assert (data["items"], data["next_cursor"]) == ([], None)
    assert data["other_matches"] == [{"id": OLD, "name": "Releases archive"}]


def test_odd_messages_do_not_spoil_the_page(tools):
    edit = {"rel_type": "m.replace", "event_id": "$earlier"}
    chunk = [
        event({"ciphertext": "AwgA"}, "m.room.encrypted"),
        event({}),
        event({"msgtype": "m.text", "body": ["not text"], "m.relates_to": 7}),
        event({"msgtype": "m.text", "body": "* Fixed", "m.relates_to": edit}),
    ]
    tools.http.get(f"/rooms/{RELEASES}/messages").respond(json={"chunk": chunk})

    items = tools.ok("matrix_history", room=RELEASES)["items"]

    assert [(item["kind"], item["text"], item["edits"]) for item in items] == [
        ("encrypted", None, None),
        ("deleted", None, None),
        ("unreadable", None, None),
        ("text", "* Fixed", "$earlier"),
    ]


def test_send(tools, send):
    data = tools.ok("matrix_send", room="Releases", text="Version 2.4 is out.")
    assert bodies(send) == [{"msgtype": "m.text", "body": "Version 2.4 is out.", "m.mentions": {}}]
    assert data == {"room_id": RELEASES, "message_ids": ["$first"]}


def test_a_send_never_guesses_its_room(tools, monkeypatch):
    tools.fails("matrix_send", NotFound, "Releases", room="release", text="Hi")
    monkeypatch.setitem(STATE, (OLD, "m.room.name"), {"name": "Releases"})
    tools.fails("matrix_send", InvalidArguments, OLD, room="Releases", text="Hi")


def test_nothing_is_sent_to_an_encrypted_room(tools):
    tools.fails("matrix_send", PermissionDenied, "encrypted", room="@sam:example.org", text="Hi")


def test_an_emptied_encryption_event_still_counts(tools, monkeypatch):
    monkeypatch.setitem(STATE, (RELEASES, "m.room.encryption"), {})
    tools.fails("matrix_send", PermissionDenied, "encrypted", room=RELEASES, text="Hi")


def test_a_reply_that_pings(tools, send):
    text = "Ask @sam:example.org, or @room:example.org."
    tools.ok("matrix_send", room=RELEASES, text=text, reply_to="$earlier", ping=True)
    [body] = bodies(send)
    assert body["m.mentions"] == {
        "user_ids": ["@room:example.org", "@sam:example.org"],
        "room": False,
    }
    assert body["m.relates_to"] == {"m.in_reply_to": {"event_id": "$earlier"}}


def test_a_failure_says_which_parts_were_sent(tools, send):
    limited = httpx.Response(
        429, json={"errcode": "M_LIMIT_EXCEEDED", "error": "Too Many Requests"}
    )
    send.side_effect = [httpx.Response(200, json={"event_id": "$first"}), limited]
    arguments = {"room": RELEASES, "text": "word " * 4000}
    error = tools.fails("matrix_send", RateLimitExceeded, "Part 2 of 3", **arguments)
    assert error.details["parts_sent"] == 1
    assert len({call.request.url for call in send.calls}) == 2


def test_a_send_that_times_out_is_not_repeated(tools, send):
    send.side_effect = httpx.ReadTimeout("stalled")
    tools.fails("matrix_send", OutcomeUnknown, room=RELEASES, text="Hi")
    assert send.call_count == 1
