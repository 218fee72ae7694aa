import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, PermissionDenied, RateLimitExceeded
from pegboard.testing import FAKE_KEY

VIDEO_ID, CHANNEL_ID = "aB3dE5fG7h0", "UC" + "a" * 22


def video(key=VIDEO_ID, duration="PT6M5S", state="none"):
    snippet = {
        "title": "Fix a puncture in five minutes",
        "description": "Levers, patch, pump.",
        "channelTitle": "Ada fixes bikes",
        "channelId": CHANNEL_ID,
        "publishedAt": "2026-05-04T09:00:00Z",
        "liveBroadcastContent": state,
    }
    counts = {"viewCount": "48210", "commentCount": "37"}
    details = {"duration": duration}
    return {"id": key, "snippet": snippet, "contentDetails": details, "statistics": counts}


def channel(key=CHANNEL_ID, hidden=False):
    return {
        "id": key,
        "snippet": {
            "title": "Ada fixes bikes",
            "description": "Repairs.",
            "customUrl": "@adafixesbikes",
            "publishedAt": "2019-01-05T10:00:00Z",
        },
        "statistics": {
            "viewCount": "910000",
            "subscriberCount": "0" if hidden else "12300",
            "hiddenSubscriberCount": hidden,
        },
        "contentDetails": {"relatedPlaylists": {"uploads": "UUa"}},
    }


def listing(*rows, **more):
    return {"items": rows, "pageInfo": {"totalResults": len(rows)}, **more}


def test_search(tools):
    route = tools.http.get("/search").respond(json=listing({"id": {"videoId": VIDEO_ID}}))
    tools.http.get("/videos", params={"id": VIDEO_ID}).respond(json=listing(video()))

    data = tools.ok("youtube_search", query="how to fix a bike puncture", limit=3)

    assert dict(route.calls.last.request.url.params) == {
        "part": "id",
        "type": "video",
        "q": "how to fix a bike puncture",
        "order": "relevance",
        "maxResults": "3",
        "key": FAKE_KEY,
    }
    [item] = data["items"]
    assert (item["duration_seconds"], item["views"], item["live"]) == (365, 48210, None)


def test_search_keeps_its_order_across_pages(tools):
    params = {"pageToken": "P2", "maxResults": 50, "publishedAfter": "2026-05-01T00:00:00+00:00"}
    hits = [{"id": {"videoId": key}} for key in ("b", "deleted", "a")]
    tools.http.get("/search", params=params).respond(json=listing(*hits, nextPageToken="P3"))
    tools.http.get("/videos").respond(json=listing(video("a", "P1DT2H"), video("b", "P0D", "live")))

    data = tools.ok("youtube_search", query="bikes", since="2026-05-01", limit=99, cursor="P2")

    assert data["next_cursor"] == "P3"
    assert [(item["id"], item["duration_seconds"], item["live"]) for item in data["items"]] == [
        ("b", None, "live"),
        ("a", 93600, None),
    ]


def test_the_first_video_and_its_channel(tools):
    key, owner = "jNQXAC9IVRw", "UC4QobU6STFB0P71PMvOGN5A"
    zoo, jawed = video(key, "PT19S"), channel(owner)
    zoo["snippet"] |= {
        "title": "Me at the zoo",
        "description": "Elephants.",
        "channelTitle": "jawed",
        "channelId": owner,
        "publishedAt": "2005-04-24T03:31:52Z",
    }
    jawed["snippet"] = {
        "title": "jawed",
        "description": "",
        "customUrl": "@jawed",
        "publishedAt": "2005-04-24T03:20:54Z",
    }
    tools.http.get("/videos", params={"id": key}).respond(json=listing(zoo))
    tools.http.get("/channels", params={"forHandle": "@jawed"}).respond(json=listing(jawed))
    tools.http.get("/playlistItems").respond(json=listing({"contentDetails": {"videoId": key}}))

    found = tools.ok("youtube_video", video=f"https://www.youtube.com/watch?v={key}")
    data = tools.ok("youtube_channel", channel="@jawed", limit=3)

    assert (found["duration_seconds"], found["channel_id"]) == (19, data["id"])
    assert [item["title"] for item in data["uploads"]["items"]] == ["Me at the zoo"]


@pytest.mark.parametrize("name", ["ada", "https://www.youtube.com/c/ada/videos"])
def test_the_channel_of_exactly_that_name_comes_first(tools, name):
    exact = channel("UC2")
    exact["snippet"]["title"] = "Ada"
    hits = [{"id": {"channelId": key}} for key in ("UC1", "UC2")]
    tools.http.get("/search", params={"q": "ada"}).respond(json=listing(*hits))
    tools.http.get("/channels").respond(json=listing(channel("UC1"), exact))
    tools.http.get("/playlistItems").respond(json=listing())
    assert tools.ok("youtube_channel", channel=name)["id"] == "UC2"


def test_nothing_found(tools):
    tools.http.get("/search").respond(json=listing())
    tools.http.get("/videos").respond(json=listing())
    tools.http.get("/channels").respond(json={"pageInfo": {"totalResults": 0}})

    assert tools.ok("youtube_search", query="zzzz")["items"] == []
    tools.fails("youtube_video", NotFound, VIDEO_ID, video=VIDEO_ID)
    tools.fails("youtube_channel", NotFound, "@nobody", channel="@nobody")


@pytest.mark.parametrize(
    "link",
    [
        f"https://www.youtube.com/watch?v={VIDEO_ID}",
        f"https://m.youtube.com/watch?list=PL1&v={VIDEO_ID}&t=4s",
        f"https://youtu.be/{VIDEO_ID}?si=x",
        f"youtube.com/shorts/{VIDEO_ID}",
    ],
)
def test_video(tools, link):
    tools.http.get("/videos", params={"id": VIDEO_ID}).respond(json=listing(video()))
    data = tools.ok("youtube_video", video=link)
    assert (data["likes"], data["comments"]) == (None, 37)
    assert data["description"] == "Levers, patch, pump."


def test_a_title_is_not_a_video_id(tools):
    tools.fails("youtube_video", InvalidArguments, "youtube_search", video="bike repair video")


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("@adafixesbikes", {"forHandle": "@adafixesbikes"}),
        ("https://www.youtube.com/@ad%C3%A1/videos", {"forHandle": "@adá"}),
        (f"https://www.youtube.com/channel/{CHANNEL_ID}", {"id": CHANNEL_ID}),
        ("youtube.com/user/ada", {"forUsername": "ada"}),
    ],
)
def test_channel(tools, name, params):
    tools.http.get("/channels", params=params).respond(json=listing(channel()))
    tools.http.get("/playlistItems", params={"playlistId": "UUa", "maxResults": 3}).respond(
        json=listing({"contentDetails": {"videoId": VIDEO_ID}})
    )
    tools.http.get("/videos").respond(json=listing(video()))

    data = tools.ok("youtube_channel", channel=name, limit=3)

    assert (data["subscribers"], data["uploads"]["items"][0]["id"]) == (12300, VIDEO_ID)


def test_a_channel_by_name_with_hidden_subscribers_and_no_uploads(tools):
    hits = [{"id": {"channelId": key}} for key in ("UC1", "UC2")]
    tools.http.get("/search", params={"type": "channel"}).respond(json=listing(*hits))
    tools.http.get("/channels").respond(json=listing(channel("UC2"), channel("UC1", hidden=True)))
    tools.http.get("/playlistItems").respond(404, json={"error": {"message": "Not found"}})

    data = tools.ok("youtube_channel", channel="Ada fixes bikes")

    assert (data["id"], data["subscribers"], data["uploads"]["items"]) == ("UC1", None, [])
    assert [other["id"] for other in data["other_matches"]] == ["UC2"]


@pytest.mark.parametrize(
    ("status", "reason", "error", "says"),
    [
        (403, {"errors": [{"reason": "quotaExceeded"}]}, RateLimitExceeded, "midnight"),
        (400, {"details": [{"reason": "API_KEY_INVALID"}]}, NotConfigured, "login youtube"),
        (403, {"errors": [{"reason": "accessNotConfigured"}]}, PermissionDenied, "Refused"),
    ],
)
def test_errors(tools, status, reason, error, says):
    tools.http.get("/search").respond(status, json={"error": {"message": "Refused", **reason}})
    tools.fails("youtube_search", error, says, query="bikes")
