from urllib.parse import parse_qsl

import httpx
import pytest

from pegboard import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    PermissionDenied,
    RateLimitExceeded,
    UpstreamError,
)
from pegboard.testing import FAKE_KEY

RELEASES, ADA, FIRST = "C0000000002", "U0000000001", "1788436800.000100"


def ok(cursor="", **fields):
    body = {"ok": True, **fields, "response_metadata": {"next_cursor": cursor}}
    return httpx.Response(200, json=body)


def refusal(code, **fields):
    return httpx.Response(200, json={"ok": False, "error": code, **fields})


def channel(id, name, purpose=""):
    flags = {"is_private": False, "is_member": True, "num_members": 12}
    return {"id": id, "name": name, "purpose": {"value": purpose}, **flags}


def person(id, name, real_name, **fields):
    profile = {"real_name": real_name, "display_name": "", "title": "Engineer"}
    return {"id": id, "name": name, "is_bot": False, "profile": profile, **fields}


def message(text, ts=FIRST, **fields):
    return {"type": "message", "user": ADA, "text": text, "ts": ts, **fields}


def forms(route):
    return [dict(parse_qsl(call.request.content.decode())) for call in route.calls]


@pytest.fixture(autouse=True)
def workspace(tools):
    """The channels come on three pages, of which the middle one is empty."""
    pages = {
        None: ok("b", channels=[channel("C0000000001", "general")]),
        "b": ok("c", channels=[]),
        "c": ok(channels=[channel(RELEASES, "releases", "What ships when")]),
    }
    tools.http.get("/conversations.list").side_effect = lambda request: pages[
        request.url.params.get("cursor")
    ]
    people = [
        person(ADA, "ada", "Ada", tz="Europe/London"),
        person("U0000000002", "sam.a", "Sam"),
        person("U0000000003", "sam.b", "Sam"),
        person("U0000000004", "ada.old", "Ada", deleted=True),
    ]
    tools.http.get("/users.list").mock(return_value=ok(members=people))
    tools.http.get("/users.info", params={"user": ADA}).mock(return_value=ok(user=people[0]))
    tools.http.get("/users.info").mock(return_value=refusal("user_not_found"))


@pytest.fixture
def post(tools):
    return tools.http.post("/chat.postMessage").mock(return_value=ok(channel=RELEASES, ts=FIRST))


def test_channels(tools):
    assert tools.ok("slack_channels", query="release")["items"] == [
        {
            "id": RELEASES,
            "name": "releases",
            "purpose": "What ships when",
            "private": False,
            "members": 12,
            "joined": True,
        }
    ]
    assert tools.http.calls.last.request.url.params["types"] == "public_channel,private_channel"
    assert tools.ok("slack_channels", query="nothing")["items"] == []


def test_channels_are_paged(tools):
    first = tools.ok("slack_channels", limit=1)
    second = tools.ok("slack_channels", limit=1, cursor=first["next_cursor"])
    assert [row["name"] for row in first["items"] + second["items"]] == ["general", "releases"]
    assert second["next_cursor"] is None


def test_users_leaves_out_those_who_left(tools):
    [ada] = tools.ok("slack_users", query="ada")["items"]
    assert (ada["id"], ada["title"], ada["timezone"]) == (ADA, "Engineer", "Europe/London")


def test_history(tools):
    extras = {"reactions": [{"name": "tada", "count": 3}], "files": [{"name": "notes.pdf"}]}
    rows = [message("Shipping 2.4 today", thread_ts=FIRST, reply_count=1, **extras)]
    route = tools.http.get("/conversations.history").mock(return_value=ok("more", messages=rows))

    data = tools.ok("slack_history", channel="#releases", limit=10)

    assert dict(route.calls.last.request.url.params) == {"channel": RELEASES, "limit": "10"}
    assert data["next_cursor"] == "more"
    assert data["items"] == [
        {
            "id": FIRST,
            "time": "2026-09-03T12:00:00Z",
            "author": "Ada",
            "author_id": ADA,
            "text": "Shipping 2.4 today",
            "thread": FIRST,
            "replies": 1,
            "reactions": {"tada": 3},
            "files": ["notes.pdf"],
        }
    ]


def test_the_end_of_a_period(tools):
    route = tools.http.get("/conversations.history").mock(return_value=ok(messages=[]))

    data = tools.ok("slack_history", channel=RELEASES, since="2020-01-01T00:00Z", cursor="more")

    params = route.calls.last.request.url.params
    assert (params["oldest"], params["cursor"], "latest" in params) == ("1577836800", "more", True)
    assert (data["items"], data["next_cursor"]) == ([], None)


@pytest.mark.parametrize(
    ("row", "text"),
    [
        (message(f"<@{ADA}> and <@U0000000009>"), "@Ada and @U0000000009"),
        (message("<!here> see <#C0000000001|general>"), "@here see #general"),
        (message("<https://example.org/?a=1&amp;b=2|doc>"), "doc (https://example.org/?a=1&b=2)"),
        (message("<mailto:ada@example.org|ada@example.org>"), "ada@example.org"),
        (message("2 &lt; 3 &amp;lt; &lt;!here&gt;"), "2 < 3 &lt; <!here>"),
        (message("", attachments=[{"fallback": "Build failed"}]), "Build failed"),
        (message("Nightly:", attachments=[{"text": "2 tests failed"}]), "Nightly:\n2 tests failed"),
    ],
)
def test_text_reads_as_it_looks_in_slack(tools, row, text):
    tools.http.get("/conversations.history").mock(return_value=ok(messages=[row]))
    assert tools.ok("slack_history", channel=RELEASES)["items"][0]["text"] == text


def test_a_threads_first_message_is_not_repeated(tools):
    start = message("Shipping 2.4 today", thread_ts=FIRST, reply_count=2)
    route = tools.http.get("/conversations.replies", params={"channel": RELEASES, "ts": FIRST})
    route.side_effect = [
        ok("more", messages=[start, message("Tests pass", "1788436900.000100", thread_ts=FIRST)]),
        ok(messages=[start, message("Done", "1788437000.000100", thread_ts=FIRST)]),
    ]

    first = tools.ok("slack_thread", channel="#releases", thread=FIRST)
    second = tools.ok("slack_thread", channel=RELEASES, thread=FIRST, cursor=first["next_cursor"])

    texts = [row["text"] for row in first["items"] + second["items"]]
    assert texts == ["Shipping 2.4 today", "Tests pass", "Done"]
    assert route.calls.last.request.url.params["cursor"] == "more"


def test_search_uses_the_user_token(tools):
    tools.fails("slack_search", NotConfigured, "user_token", query="rollback")
    tools.configure(user_token="fake-user-token")
    url = f"https://example.slack.com/archives/{RELEASES}/p1788436800000100"
    row = message("The rollback worked", channel=channel(RELEASES, "releases"), permalink=url)
    found = {"matches": [row], "total": 11, "paging": {"pages": 2}}
    route = tools.http.get("/search.messages").mock(return_value=ok(messages=found))

    data = tools.ok("slack_search", query="rollback in:#releases")

    request = route.calls.last.request
    assert request.headers["authorization"] == "Bearer fake-user-token"
    assert (request.url.params["query"], request.url.params["page"]) == (
        "rollback in:#releases",
        "1",
    )
    assert [(m["channel"], m["author"], m["url"]) for m in data["items"]] == [
        ("releases", "Ada", url)
    ]
    assert tools.ok("slack_search", query="a", cursor=data["next_cursor"])["next_cursor"] is None


def test_changing_the_search_limit_neither_skips_nor_repeats(tools):
    def answer(request):
        count, page = (int(request.url.params[name]) for name in ("count", "page"))
        place = {"channel": channel(RELEASES, "releases"), "permalink": "https://example.org"}
        rows = [message(text, **place) for text in "abcdef"][(page - 1) * count : page * count]
        return ok(messages={"matches": rows, "total": 6, "paging": {"pages": 6 // count}})

    tools.configure(user_token="fake-user-token")
    tools.http.get("/search.messages").side_effect = answer

    first = tools.ok("slack_search", query="a", limit=2)
    rest = tools.ok("slack_search", query="a", limit=6, cursor=first["next_cursor"])

    assert [row["text"] for row in first["items"] + rest["items"]] == list("abcdef")


def test_a_list_that_never_ends_is_given_up(tools):
    tools.http.get("/users.list").mock(return_value=ok("again", members=[]))
    tools.fails("slack_users", UpstreamError, "100 pages")


def test_send(tools, post):
    tools.configure(user_token="fake-user-token")

    data = tools.ok("slack_send", channel="#releases", text="Version 2.4 is out.")

    assert post.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"
    assert forms(post) == [
        {"channel": RELEASES, "text": "Version 2.4 is out.", "link_names": "false"}
    ]
    assert data == {"channel_id": RELEASES, "message_ids": [FIRST], "time": "2026-09-03T12:00:00Z"}


def test_a_send_never_guesses_its_target(tools, post):
    tools.fails("slack_send", NotFound, "releases", channel="#release", text="Hi")
    tools.fails("slack_send", InvalidArguments, "U0000000003", channel="@Sam", text="Hi")
    tools.ok("slack_send", channel="@ada", text="Hi", thread=FIRST)
    assert [(form["channel"], form["thread_ts"]) for form in forms(post)] == [(ADA, FIRST)]


def test_text_is_escaped_and_pings_only_when_asked(tools, post):
    text = f"**Ana** <ana@example.org> says 2 < 3 & more @everyone <!channel> <@{ADA}>"
    tools.ok("slack_send", channel=RELEASES, text=text)
    tools.ok("slack_send", channel=RELEASES, text=text, ping=True)

    start = "**Ana** &lt;ana@example.org&gt; says 2 &lt; 3 &amp; more @everyone"
    assert [(form["text"], form["link_names"]) for form in forms(post)] == [
        (f"{start} &lt;!channel&gt; &lt;@{ADA}&gt;", "false"),
        (f"{start} <!channel> <@{ADA}>", "true"),
    ]


def test_long_text_goes_in_parts_that_fit_once_escaped(tools, post):
    lines = [f"{number:04} < a & b" for number in range(600)]

    tools.ok("slack_send", channel=RELEASES, text="\n".join(["```", *lines, "```"]))

    parts = [form["text"] for form in forms(post)]
    assert all(len(part) <= 4000 and part[:4] == "```\n" and part[-4:] == "\n```" for part in parts)
    sent = [line for part in parts for line in part.splitlines()[1:-1]]
    assert sent == [f"{number:04} &lt; a &amp; b" for number in range(600)]


def test_a_failure_says_which_parts_were_sent(tools, post):
    post.side_effect = [ok(channel=RELEASES, ts=FIRST), refusal("ratelimited")]
    arguments = {"channel": RELEASES, "text": "word " * 1800}
    error = tools.fails("slack_send", RateLimitExceeded, "Part 2 of 3", **arguments)
    assert (error.details["parts_sent"], post.call_count) == (1, 2)


@pytest.mark.parametrize(
    ("reply", "error", "says"),
    [
        (refusal("is_archived"), UpstreamError, "is_archived"),
        (refusal("not_in_channel"), PermissionDenied, "/invite"),
        (refusal("missing_scope", needed="chat:write"), PermissionDenied, "chat:write"),
        (refusal("token_revoked"), NotConfigured, "pegboard login slack"),
        (refusal("fatal_error"), OutcomeUnknown, "fatal_error"),
        (httpx.ReadTimeout("stalled"), OutcomeUnknown, "sent once"),
    ],
)
def test_a_failed_send_gives_the_reason_and_is_not_repeated(tools, post, reply, error, says):
    post.side_effect = [reply]
    tools.fails("slack_send", error, says, channel=RELEASES, text="Hi")
    assert post.call_count == 1


def test_react(tools):
    route = tools.http.post("/reactions.add")
    route.side_effect = [ok(), refusal("already_reacted"), refusal("invalid_name")]
    target = {"channel": "#releases", "message_id": FIRST}

    data = tools.ok("slack_react", **target, emoji="tada")

    assert data == {"channel_id": RELEASES, "message_id": FIRST, "emoji": "tada"}
    assert tools.ok("slack_react", **target, emoji=":tada:") == data
    assert forms(route) == [{"channel": RELEASES, "timestamp": FIRST, "name": "tada"}] * 2
    tools.fails("slack_react", UpstreamError, "invalid_name", **target, emoji="nonsense")
