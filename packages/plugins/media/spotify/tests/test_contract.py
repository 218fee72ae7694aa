def test_track_search(tools, recordings):
    tools.http.get("/search").mock(return_value=recordings.response("general/spotify/search.json"))

    data = tools.ok("spotify_search", query="Never Gonna Give You Up", limit=5)

    first = data["items"][0]
    assert (len(data["items"]), data["total"], data["next_cursor"]) == (5, 16, "5")
    assert (first["id"], first["by"]) == ("4PTG3Z6ehGkBFwjybzWkR8", ["Rick Astley"])
    assert (first["album"], first["duration_seconds"]) == ("Whenever You Need Somebody", 213)


def test_artist(tools, recordings):
    path = "/artists/0TnOYISbd1XYRBk9myaseg"
    tools.http.get(path).mock(return_value=recordings.response("general/spotify/artist.json"))
    tools.http.get(f"{path}/albums").respond(
        json={"items": [], "offset": 0, "limit": 10, "total": 0, "next": None}
    )

    data = tools.ok("spotify_artist", artist="spotify:artist:0TnOYISbd1XYRBk9myaseg")

    assert (data["name"], data["followers"], data["genres"]) == ("Pitbull", 12425030, None)
