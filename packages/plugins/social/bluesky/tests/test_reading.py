import json

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, UpstreamError

SEARCH = "https://bsky.social/xrpc/app.bsky.feed.searchPosts"
ADA = {
    "did": "did:plc:ada",
    "handle": "ada.example.org",
    "displayName": "Ada",
    "description": "Birds and engines.",
    "followersCount": 120,
    "followsCount": 80,
    "postsCount": 431,
    "createdAt": "2024-02-06T10:00:00.000Z",
}


def view(key, text, minute=30, **record):
    return {
        "uri": f"at://did:plc:ada/app.bsky.feed.post/{key}",
        "author": ADA,
        "record": {"text": text, **record},
        "indexedAt": f"2026-05-02T06:{minute}:00.000Z",
        "likeCount": 9,
    }


def test_profile(tools):
    tools.http.get("/app.bsky.actor.getProfile", params={"actor": ADA["handle"]}).respond(json=ADA)
    data = tools.ok("bluesky_profile", account="ada.example.org")
    assert (data["name"], data["followers"], data["did"]) == ("Ada", 120, "did:plc:ada")


@pytest.mark.parametrize("account", ["@ada", "https://bsky.app/profile/ada.bsky.social"])
def test_an_unknown_account(tools, account):
    tools.http.get("/app.bsky.actor.getProfile", params={"actor": "ada.bsky.social"}).respond(
        400, json={"error": "InvalidRequest", "message": "Profile not found"}
    )
    tools.fails("bluesky_profile", NotFound, "Profile not found", account=account)


def test_feed(tools):
    facets = [{"features": [{"uri": "https://example.org/swifts"}, {"tag": "birds"}]}]
    own = view("3kswifts", "Swifts! example.org/sw... #birds", facets=facets)
    card = view("3kmap", "A map") | {"embed": {"external": {"uri": "https://example.org/map"}}}
    card["author"] = {"handle": "grace.example.org"}
    route = tools.http.get("/app.bsky.feed.getAuthorFeed").respond(
        json={"feed": [{"post": own}, {"post": card, "reason": {"by": ADA}}], "cursor": "older"}
    )

    data = tools.ok("bluesky_feed", account="ada.example.org", limit=2)
    route.respond(json={"feed": []})
    rest = tools.ok("bluesky_feed", account="ada.example.org", cursor=data["next_cursor"])

    first, second = data["items"]
    assert first["url"] == "https://bsky.app/profile/did:plc:ada/post/3kswifts"
    assert (first["links"], first["replies"]) == (["https://example.org/swifts"], None)
    assert (second["links"], second["reposted_by"]) == (["https://example.org/map"], ADA["handle"])
    params = route.calls.last.request.url.params
    assert (params["cursor"], params["filter"]) == ("older", "posts_no_replies")
    assert (rest["items"], rest["next_cursor"]) == ([], None)


def test_thread(tools):
    gone = {"uri": "at://did:plc:ada/app.bsky.feed.post/gone", "notFound": True}
    thread = {
        "post": view("3kswifts", "Swifts!"),
        "parent": {"post": view("3kask", "Any news?", 10), "parent": gone},
        "replies": [
            {"post": view("3klate", "Here too.", 50)},
            gone,
            {"post": view("3kwhere", "Where?", 40), "replies": [{"post": view("3k", "Here.", 55)}]},
        ],
    }
    tools.http.get("/app.bsky.actor.getProfile").respond(json=ADA)
    tools.http.get("/app.bsky.feed.getPostThread", params={"uri": thread["post"]["uri"]}).respond(
        json={"thread": thread}
    )

    data = tools.ok("bluesky_thread", post="https://bsky.app/profile/ada.example.org/post/3kswifts")
    last = tools.ok("bluesky_thread", post=thread["post"]["uri"], cursor="2")

    texts = [post["text"] for post in (*data["earlier"], data["post"], *data["items"])]
    assert texts == ["Any news?", "Swifts!", "Where?", "Here.", "Here too."]
    assert last["items"] == data["items"][2:]


def test_a_post_that_cannot_be_read(tools):
    tools.http.get("/app.bsky.feed.getPostThread").respond(json={"thread": {"blocked": True}})
    tools.fails("bluesky_thread", NotFound, "blocked", post=view("3k", "")["uri"])
    tools.fails("bluesky_thread", InvalidArguments, post="3kswifts")


def test_searches_share_one_session(tools, login):
    route = tools.http.get(SEARCH).respond(json={"posts": [view("3k", "Swifts!")], "cursor": "2"})

    data = tools.ok("bluesky_search", query="swifts", limit=2)
    tools.ok("bluesky_search", query="swifts", author="@ada", since="2026-05-01", cursor="2")

    assert (data["items"][0]["text"], data["next_cursor"]) == ("Swifts!", "2")
    [call] = login.calls
    assert json.loads(call.request.content)["identifier"] == "ada.example.org"
    assert route.calls.last.request.headers["authorization"] == "Bearer fake-session-token"
    assert dict(route.calls.last.request.url.params) == {
        "q": "swifts",
        "sort": "latest",
        "author": "ada.bsky.social",
        "since": "2026-05-01T00:00:00+00:00",
        "limit": "10",
        "cursor": "2",
    }


def test_an_expired_session_is_replaced_once(tools, login):
    expired = httpx.Response(400, json={"error": "ExpiredToken", "message": "Token has expired"})
    found = httpx.Response(200, json={"posts": []})
    tools.http.get(SEARCH).mock(side_effect=[expired, found, expired, expired])

    assert tools.ok("bluesky_search", query="swifts")["items"] == []
    assert login.call_count == 2
    tools.fails("bluesky_search", NotConfigured, query="swifts")


def test_the_session_is_neither_shown_nor_stored(tools, login, pegboard_home):
    tools.http.get(SEARCH).respond(400, json={"message": "Bad query from fake-session-token"})
    for _ in range(2):
        error = tools.fails("bluesky_search", UpstreamError, "Bad query", query="swifts")
        assert "fake-session-token" not in error.message

    assert tools.manifest.permissions.storage is None
    files = [path for path in pegboard_home.rglob("*") if path.is_file()]
    assert not any(b"fake-session-token" in path.read_bytes() for path in files)


def test_a_wrong_or_missing_password(tools, login):
    login.respond(401, json={"message": "Invalid identifier or password"})
    tools.fails("bluesky_search", NotConfigured, "Invalid identifier", query="swifts")
    tools.configure(app_password=None)
    tools.fails("bluesky_search", NotConfigured, "pegboard login bluesky", query="swifts")


def test_a_server_without_a_scheme_gets_no_password(tools, login):
    tools.configure(pds_url="pds.example.org")
    tools.fails("bluesky_search", NotConfigured, "pds_url", query="swifts")
