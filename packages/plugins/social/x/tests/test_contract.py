import pytest

from pegboard.testing import FAKE_KEY


@pytest.fixture
def replay(tools, recordings):
    tools.configure(token=FAKE_KEY)

    def route(path, name):
        tools.http.route(path=path).mock(return_value=recordings.response(f"general/x/{name}.json"))

    return route


def test_own_profile(tools, replay):
    replay("/users/me", "users_me")
    data = tools.ok("x_profile")
    assert (data["username"], data["followers"]) == ("TweepyDev", None)


def test_timeline(tools, replay):
    replay("/users/by/username/Twitter", "user_by_username")
    replay("/users/783214/tweets", "user_posts")
    data = tools.ok("x_timeline", username="Twitter")
    assert [post["id"] for post in data["items"]] == ["1577730467436138524", "1565318587736285184"]
    assert data["items"][0]["text"].startswith("whoa, it works")
    assert data["next_cursor"] == "7140dibdnow9c7btw4232poeq0wapgnwgwqwvuwn3peex"


def test_post(tools, replay):
    replay("/tweets", "create_post")
    assert tools.ok("x_post", text="Test Tweet")["posts"][0]["id"] == "1456012973835788293"
