import pytest

from pegboard import NotConfigured, NotFound, UpstreamError
from pegboard.testing import FAKE_KEY

PLAYERS = "https://api.steampowered.com/ISteamUserStats/GetNumberOfCurrentPlayers/v1/"
TWITCH = "https://api.twitch.tv/helix"
PLATFORMS = {"windows": True, "mac": False, "linux": True}
PRICE = {"currency": "USD", "initial": 999, "final": 199}
PORTAL_2 = {"type": "app", "id": 620, "name": "Portal 2", "platforms": PLATFORMS}
HITS = [
    PORTAL_2 | {"id": 323180, "name": "Portal 2 Soundtrack", "metascore": ""},
    PORTAL_2 | {"price": PRICE, "metascore": "95"},
    PORTAL_2 | {"type": "sub", "id": 7932, "name": "Portal Bundle"},
]
DETAILS = {
    "steam_appid": 620,
    "name": "Portal 2",
    "is_free": False,
    "short_description": "Puzzles &amp; portals.",
    "platforms": PLATFORMS,
    "release_date": {"coming_soon": False, "date": "Apr 18, 2011"},
}
STREAM = {
    "user_login": "ada",
    "user_name": "Ada",
    "game_name": "Portal 2",
    "title": "Co-op speedrun",
    "viewer_count": 412,
    "language": "en",
    "started_at": "2026-09-03T18:00:00Z",
}


@pytest.fixture
def search(tools):
    return tools.http.get("/storesearch/").respond(json={"total": 3, "items": HITS})


@pytest.fixture
def twitch(tools):
    tools.configure(twitch=FAKE_KEY, twitch_client_id="app-id")
    return tools


def test_search(tools, search):
    soundtrack, game = tools.ok("games_search", query="portal")["games"]

    sent = dict(search.calls.last.request.url.params)
    assert sent == {"term": "portal", "cc": "US", "l": "english"}
    assert (soundtrack["price"], soundtrack["metascore"]) == (None, None)
    assert game == {
        "id": "620",
        "name": "Portal 2",
        "price": {"amount": "1.99", "regular": "9.99", "currency": "USD"},
        "platforms": ["windows", "linux"],
        "metascore": 95,
        "url": "https://store.steampowered.com/app/620",
    }


def test_nothing_found(tools):
    tools.http.get("/storesearch/").respond(json={"total": 0, "items": []})
    assert tools.ok("games_search", query="zzzz")["games"] == []
    tools.fails("games_game", NotFound, "zzzz", game="zzzz")


def test_game(tools, search):
    more = {"price_overview": PRICE, "genres": [{"id": "1", "description": "Action"}]}
    tools.http.get("/appdetails", params={"appids": 620}).respond(
        json={"620": {"success": True, "data": DETAILS | more}}
    )

    data = tools.ok("games_game", game="Portal 2")

    assert (data["description"], data["genres"]) == ("Puzzles & portals.", ["Action"])
    assert [game["name"] for game in data["other_matches"]] == ["Portal 2 Soundtrack"]


def test_yen_also_come_in_hundredths(tools):
    price = {"price_overview": {"currency": "JPY", "initial": 120000, "final": 120000}}
    tools.http.get("/appdetails", params={"appids": 620, "cc": "JP"}).respond(
        json={"620": {"success": True, "data": DETAILS | price}}
    )
    link = "https://store.steampowered.com/app/620/Portal_2/"
    assert tools.ok("games_game", game=link, country="jp")["price"]["amount"] == "1200"


def test_an_unknown_app(tools):
    tools.http.get("/appdetails").respond(json={"1": {"success": False}})
    tools.http.get(PLAYERS).respond(404, json={"response": {"result": 42}})
    tools.fails("games_game", NotFound, "no app 1", game="1")
    tools.fails("games_players", NotFound, "app 1", game="1")


def test_players_are_counted_without_the_twitch_token(twitch, search):
    route = twitch.http.get(PLAYERS, params={"appid": 620}).respond(
        json={"response": {"player_count": 1834, "result": 1}}
    )
    data = twitch.ok("games_players", game="Portal 2")
    assert (data["name"], data["players"]) == ("Portal 2", 1834)
    assert "Authorization" not in route.calls.last.request.headers


def test_a_missing_count_is_not_zero(tools):
    tools.http.get(PLAYERS).respond(json={"response": {"result": 42}})
    tools.fails("games_players", UpstreamError, game="620")


def test_twitch_is_optional_and_uses_client_credentials(tools):
    [auth] = tools.manifest.auth
    assert (auth.kind, auth.oauth["authorize_url"]) == ("oauth", None)
    tools.fails("games_streams", NotConfigured, "twitch_client_id")


def test_streams(twitch):
    twitch.http.get(f"{TWITCH}/search/categories", params={"query": "Portal 2"}).respond(
        json={"data": [{"id": "7", "name": "Portal 2: VR"}, {"id": "19731", "name": "Portal 2"}]}
    )
    route = twitch.http.get(f"{TWITCH}/streams").respond(
        json={"data": [STREAM], "pagination": {"cursor": "eyJi"}}
    )

    data = twitch.ok("games_streams", game="Portal 2", limit=3)

    request = route.calls.last.request
    assert dict(request.url.params) == {"game_id": "19731", "first": "3"}
    assert request.headers["Client-Id"] == "app-id"
    assert request.headers["Authorization"] == f"Bearer {FAKE_KEY}"
    assert (data["next_cursor"], data["other_matches"]) == ("eyJi", ["Portal 2: VR"])
    assert (data["items"][0]["viewers"], data["items"][0]["channel"]) == (412, "Ada")


@pytest.mark.parametrize("channel", ["@Ada", "https://www.twitch.tv/ada/videos?x=1"])
def test_an_offline_channel(twitch, channel):
    twitch.http.get(f"{TWITCH}/streams", params={"user_login": "ada", "after": "eyJi"}).respond(
        json={"data": [], "pagination": {}}
    )
    data = twitch.ok("games_streams", channel=channel, cursor="eyJi")
    assert (data["items"], data["next_cursor"]) == ([], None)


def test_an_unknown_category_does_not_list_every_stream(twitch):
    twitch.http.get(f"{TWITCH}/search/categories").respond(json={"data": []})
    twitch.fails("games_streams", NotFound, "zzzz", game="zzzz")
