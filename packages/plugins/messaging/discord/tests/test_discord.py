import json

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, OutcomeUnknown, RateLimitExceeded
from pegboard.testing import FAKE_KEY

RELEASES, GENERAL, FIRST = "1300000000000000001", "1300000000000000002", "1400000000000000001"
ADA = {"id": "1200000000000000001", "username": "ada", "global_name": "Ada"}
HOOK = "/webhooks/1500000000000000001/made-up_hook-token"


def message(content="Version 2.4 is out.", id=FIRST, **fields):
    return {
        "id": id,
        "type": 0,
        "channel_id": RELEASES,
        "author": ADA,
        "content": content,
        "timestamp": "2026-09-03T12:00:00.000000+00:00",
        "mentions": [],
        "attachments": [],
        "embeds": [],
        **fields,
    }


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


@pytest.fixture(autouse=True)
def two_servers(tools):
    tools.configure(token=FAKE_KEY)
    guilds = [{"id": "1", "name": "Makers"}, {"id": "2", "name": "Chess club"}]
    tools.http.get("/users/@me/guilds").respond(json=guilds)
    tools.http.get("/guilds/1/channels").respond(
        json=[
            {"id": RELEASES, "type": 5, "name": "releases", "position": 2, "topic": "What ships"},
            {"id": GENERAL, "type": 0, "name": "general", "position": 1},
            {"id": "1300000000000000003", "type": 4, "name": "Releases", "position": 0},
        ]
    )
    tools.http.get("/guilds/2/channels").respond(
        json=[{"id": "1300000000000000004", "type": 0, "name": "general", "position": 0}]
    )


@pytest.fixture
def post(tools):
    return tools.http.post(f"/channels/{RELEASES}/messages").respond(json=message())


def test_channels_leave_out_categories(tools):
    assert tools.ok("discord_channels", server="Makers")["items"] == [
        {"id": GENERAL, "name": "general", "server": "Makers", "topic": None},
        {"id": RELEASES, "name": "releases", "server": "Makers", "topic": "What ships"},
    ]
    headers = tools.http.calls.last.request.headers
    assert headers["authorization"] == f"Bot {FAKE_KEY}"
    assert headers["user-agent"].startswith("DiscordBot (")
    assert tools.ok("discord_channels", cursor="2")["items"][0]["server"] == "Chess club"
    assert tools.ok("discord_channels", server="Nowhere")["items"] == []


def test_history(tools):
    row = message(
        f"Thanks <@{ADA['id']}>",
        author={"id": "1200000000000000002", "username": "sam", "global_name": None},
        type=19,
        mentions=[ADA],
        attachments=[{"filename": "notes.pdf"}],
        embeds=[{"title": "Build 88", "fields": [{"name": "Result", "value": "passed"}]}],
        reactions=[{"emoji": {"id": None, "name": "🎉"}, "count": 3}],
        message_reference={"message_id": "1400000000000000000"},
    )
    tools.http.get(f"/channels/{RELEASES}/messages", params={"limit": 10}).respond(json=[row])

    data = tools.ok("discord_history", channel="#releases", limit=10)

    assert (data["channel"], data["next_cursor"], data["warning"]) == (
        "Makers/releases",
        None,
        None,
    )
    assert data["items"] == [
        {
            "id": FIRST,
            "time": "2026-09-03T12:00:00Z",
            "author": "sam",
            "author_id": "1200000000000000002",
            "forwarded": False,
            "text": "Thanks @Ada",
            "embeds": ["Build 88\nResult: passed"],
            "files": ["notes.pdf"],
            "reactions": {"🎉": 3},
            "reply_to": "1400000000000000000",
        }
    ]


def test_a_forward_has_the_originals_text_and_is_not_a_reply(tools):
    row = message(
        "",
        message_reference={"type": 1, "message_id": "1400000000000000000"},
        message_snapshots=[{"message": message("Doors open at 7.")}],
    )
    tools.http.get(f"/channels/{RELEASES}/messages").respond(json=[row])
    [item] = tools.ok("discord_history", channel=RELEASES)["items"]
    assert (item["text"], item["forwarded"], item["reply_to"]) == ("Doors open at 7.", True, None)


def test_history_pages_back_and_names_rival_channels(tools):
    tools.http.get(f"/channels/{GENERAL}/messages", params={"before": FIRST}).respond(json=[])
    tools.http.get(f"/channels/{GENERAL}/messages").respond(json=[message()])

    first = tools.ok("discord_history", channel="general", limit=1)
    second = tools.ok("discord_history", channel="general", limit=1, cursor=first["next_cursor"])

    assert (first["channel"], first["other_matches"]) == ("Makers/general", ["Chess club/general"])
    assert (second["items"], second["next_cursor"]) == ([], None)


@pytest.mark.parametrize(("kind", "warned"), [(0, True), (7, False)])
def test_withheld_text_is_not_taken_for_silence(tools, kind, warned):
    tools.http.get(f"/channels/{RELEASES}/messages").respond(json=[message("", type=kind)])
    data = tools.ok("discord_history", channel=f"https://discord.com/channels/1/{RELEASES}/{FIRST}")
    assert ("Message Content" in (data["warning"] or "")) is warned


def test_send(tools, post):
    data = tools.ok("discord_send", channel="#releases", text="Version 2.4 is out.")
    assert bodies(post)[0]["content"] == "Version 2.4 is out."
    assert data == {"channel_id": RELEASES, "message_ids": [FIRST], "time": "2026-09-03T12:00:00Z"}


def test_a_send_never_guesses_its_channel(tools, post):
    tools.fails(
        "discord_send", InvalidArguments, "Chess club/general", channel="general", text="Hi"
    )
    tools.fails("discord_send", NotFound, "releases", channel="release", text="Hi")
    tools.fails("discord_send", InvalidArguments, "Give a channel", text="Hi")
    tools.ok("discord_send", channel="makers/releases", text="Hi", reply_to=FIRST)
    assert [body["message_reference"] for body in bodies(post)] == [{"message_id": FIRST}]


def test_text_is_intact_and_pings_only_when_asked(tools, post):
    text = "**Ana** <ana@example.org> says 2 < 3 & more @everyone <!channel>"
    tools.ok("discord_send", channel=RELEASES, text=text)
    tools.ok("discord_send", channel=RELEASES, text=text, ping=True)

    quiet, loud = bodies(post)
    assert quiet == {"content": text, "allowed_mentions": {"parse": [], "replied_user": False}}
    assert loud["allowed_mentions"]["parse"] == ["users", "roles", "everyone"]


def test_a_long_code_block_goes_in_parts_that_are_valid_alone(tools, post):
    lines = [f"print({number:04})" for number in range(750)]

    tools.ok("discord_send", channel=RELEASES, text="\n".join(["```py", *lines, "```"]))

    parts = [body["content"] for body in bodies(post)]
    assert all(
        len(part) <= 2000 and part[:6] == "```py\n" and part[-4:] == "\n```" for part in parts
    )
    assert [line for part in parts for line in part.splitlines()[1:-1]] == lines


def test_a_failure_says_which_parts_were_sent(tools, post):
    limited = httpx.Response(429, headers={"retry-after": "3"}, json={"message": "Slow down."})
    post.side_effect = [httpx.Response(200, json=message()), limited]
    arguments = {"channel": RELEASES, "text": "word " * 1000}
    error = tools.fails("discord_send", RateLimitExceeded, "Part 2 of 3", **arguments)
    assert (error.details["parts_sent"], error.retry_after, post.call_count) == (1, 3, 2)


def test_a_send_that_times_out_is_not_repeated(tools, post):
    post.side_effect = httpx.ReadTimeout("stalled")
    tools.fails("discord_send", OutcomeUnknown, channel=RELEASES, text="Hi")
    assert post.call_count == 1


@pytest.mark.parametrize("thread", ["", "thread_id=7&"])
def test_a_webhook_waits_for_its_message_and_gets_no_bot_token(tools, thread):
    tools.configure(webhook_url=f"https://discord.com/api{HOOK}?{thread}".rstrip("?&"))
    route = tools.http.post(HOOK).respond(json=message())

    assert tools.ok("discord_send", text="@everyone")["message_ids"] == [FIRST]

    request = route.calls.last.request
    assert request.url.query.decode() == f"{thread}wait=true"
    assert "authorization" not in request.headers
    assert bodies(route)[0]["allowed_mentions"]["parse"] == []


def test_a_webhooks_token_stays_out_of_errors(tools):
    tools.configure(token=None, webhook_url=f"https://discord.com/api{HOOK}")
    tools.http.post(HOOK).respond(404, json={"message": f"Unknown Webhook {HOOK}", "code": 10015})
    error = tools.fails("discord_send", NotFound, "Unknown Webhook", text="Hi")
    assert "hook-token" not in error.message


def test_missing_settings_are_named(tools):
    tools.configure(token=None)
    tools.fails("discord_channels", NotConfigured, "token or webhook_url")
    tools.configure(webhook_url="https://discord.com/channels/1/2")
    tools.fails("discord_channels", NotConfigured, "needs a bot")
    tools.fails("discord_send", NotConfigured, "not a Discord webhook", text="Hi")


def test_react(tools):
    route = tools.http.put().respond(204)

    data = tools.ok("discord_react", channel="#releases", message_id=FIRST, emoji="🎉")

    path = f"/api/v10/channels/{RELEASES}/messages/{FIRST}/reactions/%F0%9F%8E%89/@me"
    assert route.calls.last.request.url.raw_path.decode() == path
    assert data == {"channel_id": RELEASES, "message_id": FIRST, "emoji": "🎉"}
