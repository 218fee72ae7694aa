import pytest

from pegboard import NotConfigured, NotFound, UpstreamError


@pytest.fixture
def replay(tools, recordings):
    def route(path, name):
        reply = recordings.response(f"general/mastodon/{name}.json")
        tools.http.route(path=path).mock(return_value=reply)

    return route


def test_home_timeline(tools, replay):
    replay("/v1/timelines/home", "timeline_home")
    data = tools.ok("mastodon_timeline", limit=20)
    assert (len(data["items"]), data["next_cursor"]) == (13, "117020574694606796")
    assert data["items"][1]["text"] == "you can't say that on television"
    assert data["items"][2]["text"].startswith("@mastodonpy_test ")


def test_hashtag_timeline(tools, replay):
    replay("/v1/timelines/tag/hoot", "timeline_tag")
    [post] = tools.ok("mastodon_timeline", timeline="#hoot")["items"]
    assert (post["text"], post["author"]) == ("#hoot (hashtag toot)", "mastodonpy_test_2")


def test_search(tools, replay):
    replay("/v2/search", "search")
    accounts = tools.ok("mastodon_search", query="mastodonpy_test", kind="accounts")["accounts"]
    assert [(item["bio"], item["posts"]) for item in accounts] == [("I walk funny", 22), (None, 55)]


def test_own_profile(tools, replay):
    replay("/v1/accounts/verify_credentials", "verify_credentials")
    data = tools.ok("mastodon_profile")
    assert (data["handle"], data["joined"]) == ("mastodonpy_test", "2026-08-01")


def test_post(tools, replay):
    replay("/v2/instance", "instance_v2")
    replay("/v1/statuses", "status_create")
    [post] = tools.ok("mastodon_post", text="#hoot (hashtag toot)")["posts"]
    assert (post["id"], post["visibility"]) == ("117020593741189701", "public")


def test_errors(tools, replay):
    replay("/v2/instance", "instance_v2")
    replay("/v1/statuses", "error_422")
    replay("/v1/statuses/0", "error_404")
    replay("/v1/timelines/home", "error_401")
    tools.fails("mastodon_post", UpstreamError, "バリデーションに失敗しました", text="Hello")
    tools.fails("mastodon_post", NotFound, text="Hello", reply_to="0")
    tools.fails("mastodon_timeline", NotConfigured, "pegboard login mastodon")
