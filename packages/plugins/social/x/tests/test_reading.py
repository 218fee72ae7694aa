import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, UpstreamError

SEARCH = "/tweets/search/recent"
ADA = {
    "id": "7",
    "username": "ada",
    "name": "Ada",
    "description": "Birds and engines.",
    "created_at": "2012-04-01T10:00:00.000Z",
    "protected": False,
    "public_metrics": {"followers_count": 120, "following_count": 80, "post_count": 431},
}
POST = {
    "id": "1900000000000000001",
    "author_id": "7",
    "created_at": "2026-05-02T06:30:00.000Z",
    "text": "Swifts &amp; swallows are back.",
    "public_metrics": {
        "reply_count": 1,
        "repost_count": 4,
        "like_count": 9,
        "impression_count": 800,
    },
}


@pytest.fixture(autouse=True)
def app_key(tools):
    tools.configure(bearer_token="fake-app-key")


def posts(*rows, **meta):
    return {"data": rows, "includes": {"users": [ADA]}, "meta": {"result_count": len(rows), **meta}}


def test_search(tools):
    route = tools.http.get(SEARCH).respond(json=posts(POST, next_token="b26v"))

    data = tools.ok("x_search", query="swifts lang:en -is:retweet")

    request = route.calls.last.request
    assert request.url.params["query"] == "swifts lang:en -is:retweet"
    assert (request.headers["authorization"], data["next_cursor"]) == (
        "Bearer fake-app-key",
        "b26v",
    )
    assert data["items"] == [
        {
            "id": "1900000000000000001",
            "url": "https://x.com/i/status/1900000000000000001",
            "author": "ada",
            "time": "2026-05-02T06:30:00Z",
            "text": "Swifts & swallows are back.",
            "replies": 1,
            "reposts": 4,
            "likes": 9,
            "views": 800,
        }
    ]


def test_an_empty_page_has_no_data(tools):
    tools.http.get(SEARCH, params={"next_token": "b26v"}).respond(
        json={"meta": {"result_count": 0}}
    )
    assert tools.ok("x_search", query="swifts", cursor="b26v")["items"] == []


def test_profile(tools):
    tools.http.get("/users/by/username/ada").respond(json={"data": ADA})
    data = tools.ok("x_profile", username="@ada")
    assert (data["followers"], data["posts"], data["location"]) == (120, 431, None)
    assert tools.ok("x_profile", username="https://twitter.com/ada?lang=en") == data
    tools.fails("x_profile", InvalidArguments, username="Ada Example")


def test_a_timeline_gives_a_long_posts_whole_text(tools):
    tools.http.get("/users/by/username/ada").respond(json={"data": ADA})
    long = POST | {
        "text": "Swifts sleep on the…",
        "note_post": {"text": "Swifts sleep on the wing."},
    }
    tools.http.get("/users/7/tweets", params={"max_results": 5}).respond(json=posts(long))
    [post] = tools.ok("x_timeline", username="@ada", limit=5)["items"]
    assert post["text"] == "Swifts sleep on the wing."


@pytest.mark.parametrize(
    ("problem", "error"),
    [("resource-not-found", NotFound), ("resource-unavailable", UpstreamError)],
)
def test_errors_that_come_with_200(tools, problem, error):
    errors = [{"type": f"https://api.x.com/2/problems/{problem}", "detail": "No user [ada]."}]
    tools.http.get("/users/by/username/ada").respond(json={"errors": errors})
    tools.fails("x_profile", error, "No user [ada]", username="ada")


def test_either_key_reads(tools):
    route = tools.http.get(SEARCH).respond(json=posts(POST))
    tools.configure(bearer_token=None)
    tools.fails("x_search", NotConfigured, "bearer_token or token", query="swifts")

    tools.configure(token="fake-user-token")
    tools.ok("x_search", query="swifts")

    assert route.calls.last.request.headers["authorization"] == "Bearer fake-user-token"
