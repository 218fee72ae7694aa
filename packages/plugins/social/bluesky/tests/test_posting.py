import json

import httpx
import pytest

from pegboard import NotFound, OutcomeUnknown, UpstreamError

LONG = " ".join(f"word{number}" for number in range(100))


def reference(key):
    return {"uri": f"at://did:plc:ada/app.bsky.feed.post/{key}", "cid": f"cid-{key}"}


def created(key):
    return httpx.Response(200, json=reference(key) | {"validationStatus": "valid"})


@pytest.fixture
def create(tools, login):
    route = tools.http.post("https://bsky.social/xrpc/com.atproto.repo.createRecord")
    return route.mock(side_effect=map(created, range(1, 31)))


def records(route):
    return [json.loads(call.request.content)["record"] for call in route.calls]


def marked(record):
    """Each facet's own bytes of the text, with what it points to."""
    text = record["text"].encode()
    return {
        text[facet["index"]["byteStart"] : facet["index"]["byteEnd"]].decode(): [*feature.values()]
        for facet in record["facets"]
        for feature in facet["features"]
    }


def test_post(tools, create):
    data = tools.ok("bluesky_post", text="The first swifts are back over the river. #birds")

    body = json.loads(create.calls.last.request.content)
    assert (body["repo"], body["collection"]) == ("did:plc:ada", "app.bsky.feed.post")
    assert body["record"]["createdAt"].endswith("Z")
    assert marked(body["record"]) == {"#birds": ["app.bsky.richtext.facet#tag", "birds"]}
    assert data == {"urls": ["https://bsky.app/profile/did:plc:ada/post/1"]}


def test_links_are_marked_by_bytes(tools, create):
    links = ["https://example.org/Swift_(bird)", "https://example.org/a#b"]
    tools.ok("bluesky_post", text=f"Łódź 🌧 is #1: {links[0]}. (See {links[1]})")
    assert marked(records(create)[0]) == {
        link: ["app.bsky.richtext.facet#link", link] for link in links
    }


def test_long_text_is_an_ordered_thread(tools, create):
    data = tools.ok("bluesky_post", text=LONG)

    sent = records(create)
    assert "".join(record["text"] for record in sent) == LONG
    assert all(len(record["text"]) <= 300 for record in sent)
    assert [record.get("reply") for record in sent] == [
        None,
        {"root": reference(1), "parent": reference(1)},
        {"root": reference(1), "parent": reference(2)},
    ]
    assert [url[-1] for url in data["urls"]] == ["1", "2", "3"]


@pytest.mark.parametrize(("grapheme", "fitting"), [("e\u0301", 300), ("👩‍👩‍👧‍👦", 120)])
def test_both_graphemes_and_bytes_are_limited(tools, create, grapheme, fitting):
    tools.ok("bluesky_post", text=grapheme * (fitting + 1))
    assert [record["text"] for record in records(create)] == [grapheme * fitting, grapheme]


@pytest.mark.parametrize(
    ("failure", "error"),
    [
        (httpx.Response(400, json={"message": "Invalid record"}), UpstreamError),
        (httpx.ReadTimeout("stalled"), OutcomeUnknown),
    ],
)
def test_a_failure_says_which_parts_were_sent(tools, create, failure, error):
    create.mock(side_effect=[created(1), failure])
    failed = tools.fails("bluesky_post", error, "Part 2 of 3", text=LONG)
    assert (failed.details["parts_sent"], create.call_count) == (1, 2)
    assert "reply to https://bsky.app/profile/did:plc:ada/post/1" in failed.message


def test_markup_arrives_intact_and_nobody_is_notified(tools, create):
    text = "**Ana** <ana@example.org> says 2 < 3 & more @everyone <!channel> @grace.example.org"
    tools.ok("bluesky_post", text=text)
    assert [(record["text"], record["facets"]) for record in records(create)] == [(text, [])]


def test_a_mention_that_was_asked_for(tools, create):
    profile = tools.http.get("/app.bsky.actor.getProfile", params={"actor": "grace.example.org"})
    profile.respond(json={"did": "did:plc:grace"})
    tools.ok("bluesky_post", text="Thanks, @grace.example.org.", ping=True)
    assert marked(records(create)[0]) == {
        "@grace.example.org": ["app.bsky.richtext.facet#mention", "did:plc:grace"]
    }


def test_an_unknown_handle_stops_the_whole_thread(tools, create):
    tools.http.get("/app.bsky.actor.getProfile").respond(400, json={"message": "Profile not found"})
    text = f"{LONG} @nobody.example.org"
    tools.fails("bluesky_post", NotFound, "@nobody.example.org", text=text, ping=True)
    assert not create.called


def test_a_reply_keeps_the_threads_root(tools, create):
    parent = reference("parent") | {"record": {"reply": {"root": reference("root")}}}
    tools.http.get("/app.bsky.feed.getPostThread").respond(json={"thread": {"post": parent}})
    tools.ok("bluesky_post", text="Yes", reply_to=parent["uri"])
    assert records(create)[0]["reply"] == {"root": reference("root"), "parent": reference("parent")}
