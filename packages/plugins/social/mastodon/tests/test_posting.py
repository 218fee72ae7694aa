import json

import httpx
import pytest

from pegboard import InvalidArguments, OutcomeUnknown, UpstreamError

LONG = " ".join(f"word{number}" for number in range(170))


def created(number):
    url = f"https://social.example.org/@ada/{number}"
    return httpx.Response(200, json={"id": str(number), "url": url, "visibility": "public"})


@pytest.fixture
def statuses(tools):
    limits = {"max_characters": 500, "characters_reserved_per_url": 23}
    tools.http.get("/v2/instance").respond(json={"configuration": {"statuses": limits}})
    return tools.http.post("/v1/statuses").mock(side_effect=map(created, range(101, 131)))


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


def test_post(tools, statuses):
    text = "The first swifts are back over the river. #birds"
    data = tools.ok("mastodon_post", text=text)
    assert bodies(statuses) == [{"status": text}]
    assert data["posts"][0]["url"] == "https://social.example.org/@ada/101"


def test_long_text_is_an_ordered_thread(tools, statuses):
    data = tools.ok("mastodon_post", text=LONG, content_warning="w" * 40, visibility="unlisted")

    sent = bodies(statuses)
    assert "".join(body["status"] for body in sent) == LONG
    assert all(len(body["status"] + body["spoiler_text"]) <= 500 for body in sent)
    assert [body.get("in_reply_to_id") for body in sent] == [None, "101", "102"]
    assert {body["visibility"] for body in sent} == {"unlisted"}
    assert len({call.request.headers["idempotency-key"] for call in statuses.calls}) == 3
    assert [post["id"] for post in data["posts"]] == ["101", "102", "103"]


@pytest.mark.parametrize(
    ("text", "count"), [("https://example.org/" + "a" * 600, 1), ("http://a.io " * 30, 2)]
)
def test_every_link_counts_the_same(tools, statuses, text, count):
    assert len(tools.ok("mastodon_post", text=text)["posts"]) == count


@pytest.mark.parametrize(
    ("failure", "error"),
    [
        (httpx.Response(422, json={"error": "Validation failed"}), UpstreamError),
        (httpx.ReadTimeout("stalled"), OutcomeUnknown),
    ],
)
def test_a_failure_says_which_parts_were_sent(tools, statuses, failure, error):
    statuses.mock(side_effect=[created(101), failure])
    failed = tools.fails("mastodon_post", error, "Part 2 of 3", text=LONG)
    assert (failed.details["parts_sent"], statuses.call_count) == (1, 2)
    assert "reply to 101" in failed.message


def test_markup_arrives_intact(tools, statuses):
    text = "**Ana** <ana@example.org> says 2 < 3 & more <!channel> https://example.org/@ana"
    tools.ok("mastodon_post", text=text)
    assert bodies(statuses) == [{"status": text}]


def test_nobody_is_notified_unless_asked(tools, statuses):
    text = "@everyone, meet (@ada@example.org)"
    tools.ok("mastodon_post", text=text)
    tools.ok("mastodon_post", text=text, ping=True)
    quiet, loud = (body["status"] for body in bodies(statuses))
    assert (quiet, loud) == ("@\u2060everyone, meet (@\u2060ada@example.org)", text)


def test_a_reply_is_as_private_as_its_parent(tools, statuses):
    tools.http.get("/v1/statuses/55").respond(json={"visibility": "private"})
    tools.ok("mastodon_post", text="Yes", reply_to="55")
    assert bodies(statuses) == [{"status": "Yes", "visibility": "private", "in_reply_to_id": "55"}]


@pytest.mark.parametrize(("text", "ping"), [("@ada hello", False), (f"@ada {LONG}", True)])
def test_a_direct_post_that_would_not_arrive_is_refused(tools, statuses, text, ping):
    tools.fails("mastodon_post", InvalidArguments, text=text, visibility="direct", ping=ping)
    assert not statuses.called
