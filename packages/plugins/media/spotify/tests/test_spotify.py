import pytest

from pegboard import NotConfigured, NotFound, PermissionDenied
from pegboard.testing import FAKE_KEY

ID = "0kbYTNQb4Pb1rPbbaF0pT4"


def thing(kind, name, key=ID, **more):
    link = {"spotify": f"https://open.spotify.com/{kind}/{key}"}
    return {"id": key, "type": kind, "name": name, "external_urls": link, **more}


def listing(*rows, offset=0, limit=10, total=None):
    total = total or len(rows)
    following = "https://api.spotify.com/v1/next" if offset + limit < total else None
    return {"items": rows, "offset": offset, "limit": limit, "total": total, "next": following}


ARTIST = thing("artist", "Miles Davis")
ALBUM = thing("album", "Kind of Blue", "1" * 22, artists=[ARTIST], release_date="1959-08-17")
TRACK = thing("track", "So What", "4" * 22, artists=[ARTIST], album=ALBUM, duration_ms=562_640)
PLAYLIST = thing("playlist", "Sunday jazz", owner={"id": "ada", "display_name": None})


def test_a_person_signs_in_for_reading_only(tools):
    [auth] = tools.manifest.auth
    assert auth.oauth["authorize_url"] == "https://accounts.spotify.com/authorize"
    assert all("-read" in scope for scope in auth.oauth["scopes"])


def test_search(tools):
    route = tools.http.get("/search").respond(json={"tracks": listing(TRACK)})

    data = tools.ok("spotify_search", query="So What Miles Davis")

    request = route.calls.last.request
    assert request.headers["Authorization"] == f"Bearer {FAKE_KEY}"
    assert (request.url.params["q"], request.url.params["type"]) == ("So What Miles Davis", "track")
    assert data["items"] == [
        {
            "id": TRACK["id"],
            "kind": "track",
            "name": "So What",
            "by": ["Miles Davis"],
            "album": "Kind of Blue",
            "released": "1959-08-17",
            "duration_seconds": 562,
            "url": TRACK["external_urls"]["spotify"],
        }
    ]


def test_search_pages_by_ten_and_steps_over_nulls(tools):
    tools.http.get("/search", params={"limit": 10, "offset": 10}).respond(
        json={"playlists": listing(*[None] * 9, PLAYLIST, offset=10, total=40)}
    )
    data = tools.ok("spotify_search", query="jazz", kind="playlist", limit=50, cursor="10")
    assert ([item["by"] for item in data["items"]], data["next_cursor"]) == ([["ada"]], "20")


def test_nothing_found(tools):
    tools.http.get("/search").respond(json={"artists": listing()})
    assert tools.ok("spotify_search", query="zzzz", kind="artist")["items"] == []
    tools.fails("spotify_artist", NotFound, "zzzz", artist="zzzz")


def test_artist_without_the_withdrawn_fields(tools):
    quintet = thing("artist", "Miles Davis Quintet", "7" * 22)
    tools.http.get("/search", params={"type": "artist"}).respond(
        json={"artists": listing(quintet, ARTIST)}
    )
    tools.http.get(f"/artists/{ID}").respond(json=ARTIST)
    tools.http.get(f"/artists/{ID}/albums", params={"limit": 10}).respond(json=listing(ALBUM))

    data = tools.ok("spotify_artist", artist="Miles Davis")

    assert (data["id"], data["followers"], data["genres"]) == (ID, None, None)
    assert data["albums"]["items"][0]["released"] == "1959-08-17"
    assert [item["name"] for item in data["other_matches"]] == ["Miles Davis Quintet"]


@pytest.mark.parametrize(
    ("item", "by"),
    [
        (TRACK, ["Miles Davis"]),
        (thing("episode", "Modes", show={"name": "Jazz hour"}), ["Jazz hour"]),
        (None, None),
    ],
)
def test_playing(tools, item, by):
    tools.http.get("/me/player", params={"additional_types": "track,episode"}).respond(
        json={"is_playing": True, "item": item, "progress_ms": 61_500, "device": {"name": "Hall"}}
    )
    data = tools.ok("spotify_playing")
    assert (data["playing"], data["position_seconds"], data["device"]) == (True, 61, "Hall")
    assert (data["item"] and data["item"]["by"]) == by


def test_nothing_is_playing(tools):
    tools.http.get("/me/player").respond(204)
    data = tools.ok("spotify_playing")
    assert (data["playing"], data["item"]) == (False, None)


def test_top(tools):
    params = {"time_range": "short_term", "limit": 5}
    tools.http.get("/me/top/tracks", params=params).respond(json=listing(TRACK, limit=5))
    data = tools.ok("spotify_top", kind="tracks", period="month", limit=5)
    assert [item["name"] for item in data["items"]] == ["So What"]


def test_playlists(tools):
    tools.http.get("/me/playlists", params={"limit": 20}).respond(json=listing(PLAYLIST))
    assert [item["name"] for item in tools.ok("spotify_playlists")["items"]] == ["Sunday jazz"]


def test_a_playlist_is_found_by_name_on_any_page(tools):
    older = PLAYLIST | {"id": "2" * 22, "name": "Sunday jazz, old"}
    local = TRACK | {"id": None, "name": "Rehearsal", "external_urls": {}, "is_local": True}
    for offset, row in ((0, older), (50, PLAYLIST)):
        tools.http.get("/me/playlists", params={"offset": offset}).respond(
            json=listing(row, offset=offset, limit=50, total=51)
        )
    tools.http.get(f"/playlists/{ID}/items").respond(
        json=listing({"item": TRACK}, {"item": None}, {"item": local})
    )

    data = tools.ok("spotify_playlist", playlist="Sunday jazz")

    assert [(track["name"], track["id"]) for track in data["tracks"]["items"]] == [
        ("So What", TRACK["id"]),
        ("Rehearsal", None),
    ]


@pytest.mark.parametrize(
    "name", [ID, f"spotify:playlist:{ID}", f"https://open.spotify.com/playlist/{ID}?si=abc"]
)
def test_someone_elses_playlist(tools, name):
    tools.http.get(f"/playlists/{ID}").respond(json=PLAYLIST)
    tools.http.get(f"/playlists/{ID}/items").respond(403, json={"error": {"message": "Forbidden"}})
    tools.fails("spotify_playlist", PermissionDenied, "owner and collaborators", playlist=name)


def test_a_rejected_token(tools):
    body = {"error": {"status": 401, "message": "The access token expired"}}
    tools.http.get("/me/player").respond(401, json=body)
    tools.fails("spotify_playing", NotConfigured, "access token expired")
