"""Spotify's catalogue, and the signed-in person's listening."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    Limit,
    OAuth,
    Page,
    PermissionDenied,
    Plugin,
    Table,
    best_match,
    cursor_number,
    utc_now,
)
from pegboard_spotify.models import Artist, Item, Playback, Playlist, seconds, to_item, to_page

plugin = Plugin(
    "spotify",
    title="Spotify",
    category="media",
    icon="🎧",
    keywords=["music", "song", "band", "album", "podcast", "listening"],
    evidence="recorded replies",
    base_url="https://api.spotify.com/v1",
    auth=OAuth(
        authorize_url="https://accounts.spotify.com/authorize",
        token_url="https://accounts.spotify.com/api/token",
        scopes=[
            "user-read-playback-state",
            "user-top-read",
            "playlist-read-private",
            "playlist-read-collaborative",
        ],
        env="SPOTIFY",
        help="https://developer.spotify.com/dashboard",
    ),
    private=True,
    instructions="These tools only read: they cannot start, pause or queue music. Give the "
    "Spotify link of whatever you mention.",
)

# The most that Spotify gives at once, from the catalogue and from a person's own lists.
CATALOGUE_PAGE, LIBRARY_PAGE = 10, 50
PERIODS = {"month": "short_term", "half_year": "medium_term", "year": "long_term"}
COLUMNS = ["name", "by", "album", "released"]

Name = Annotated[str, Field(pattern=r"\S", max_length=250)]


@plugin.tool(
    title="Search Spotify",
    keywords=["who sings", "track", "band", "record", "music link"],
    examples=[{"query": "So What Miles Davis"}],
    cache=600,
    view=Table("items", COLUMNS),
)
async def spotify_search(
    ctx: Context,
    query: Name,
    kind: Literal["track", "album", "artist", "playlist", "show", "episode"] = "track",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Item]:
    """Find songs, albums, artists, playlists or podcasts on Spotify.

    Args:
        query: Words to look for. Filters such as "artist:Miles Davis year:1959" work too.
        kind: What to find. A show is a podcast.
    """
    params = {"q": query, "type": kind, **window(limit, cursor, CATALOGUE_PAGE)}
    return to_page((await ctx.http.get("/search", params=params)).json()[f"{kind}s"])


@plugin.tool(
    title="About an artist",
    keywords=["band", "singer", "discography", "latest release", "genre", "followers"],
    examples=[{"artist": "Miles Davis"}],
    cache=3600,
    view=Table("albums.items", ["name", "released"]),
)
async def spotify_artist(ctx: Context, artist: Name, cursor: Cursor = None) -> Artist:
    """A musician's profile, with their albums and singles.

    Args:
        artist: A name, or a Spotify link or id.
    """
    key, rivals = await find_artist(ctx, artist)
    row = (await ctx.http.get("/artists/{id}", path={"id": key})).json()
    params = {"include_groups": "album,single", **window(CATALOGUE_PAGE, cursor, CATALOGUE_PAGE)}
    albums = await ctx.http.get("/artists/{id}/albums", path={"id": key}, params=params)
    return Artist(
        id=row["id"],
        name=row["name"],
        genres=row.get("genres") or None,
        followers=row["followers"]["total"] if row.get("followers") else None,
        url=row["external_urls"]["spotify"],
        albums=to_page(albums.json()),
        other_matches=rivals,
    )


@plugin.tool(
    title="Now playing",
    keywords=["current song", "what is this song", "listening to", "paused", "speaker"],
    examples=[{}],
    view=Card("playing", ["item", "device"]),
)
async def spotify_playing(ctx: Context) -> Playback:
    """What the user is playing on Spotify right now, and on which device."""
    reply = await ctx.http.get("/me/player", params={"additional_types": "track,episode"})
    now = utc_now()
    if reply.status_code == 204:
        return Playback(playing=False, item=None, as_of=now)
    state = reply.json()
    return Playback(
        playing=state["is_playing"],
        item=to_item(state["item"]) if state["item"] else None,
        position_seconds=seconds(state["progress_ms"]),
        device=state["device"]["name"],
        as_of=now,
    )


@plugin.tool(
    title="My top music",
    keywords=["favourite", "favorite", "wrapped", "on repeat", "my taste", "listening habits"],
    examples=[{"kind": "tracks", "period": "month", "limit": 5}],
    cache=600,
    view=Table("items", COLUMNS),
)
async def spotify_top(
    ctx: Context,
    kind: Literal["tracks", "artists"] = "tracks",
    period: Literal["month", "half_year", "year"] = "half_year",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Item]:
    """The songs or artists that the user listens to most.

    Args:
        kind: Songs or artists.
        period: Roughly how far back to look.
    """
    params = {"time_range": PERIODS[period], **window(limit, cursor, LIBRARY_PAGE)}
    return to_page((await ctx.http.get(f"/me/top/{kind}", params=params)).json())


@plugin.tool(
    title="My playlists",
    keywords=["library", "mixes", "saved music", "collections"],
    examples=[{}],
    view=Table("items", ["name", "by"]),
)
async def spotify_playlists(ctx: Context, limit: Limit = 20, cursor: Cursor = None) -> Page[Item]:
    """The playlists that the user made or follows."""
    reply = await ctx.http.get("/me/playlists", params=window(limit, cursor, LIBRARY_PAGE))
    return to_page(reply.json())


@plugin.tool(
    title="Read a playlist",
    keywords=["tracklist", "mix", "what is on", "tracks", "my music"],
    examples=[{"playlist": "Sunday jazz"}],
    view=Table("tracks.items", COLUMNS),
)
async def spotify_playlist(
    ctx: Context, playlist: Name, limit: Limit = 20, cursor: Cursor = None
) -> Playlist:
    """The songs in a playlist that the user owns or collaborates on.

    Args:
        playlist: Its name, or a Spotify link or id.
    """
    found, rivals = await find_playlist(ctx, playlist)
    params = {"additional_types": "track,episode", **window(limit, cursor, LIBRARY_PAGE)}
    reply = await ctx.http.get(
        "/playlists/{id}/items", path={"id": found.id}, params=params, accept=(403,)
    )
    if reply.status_code == 403:
        raise PermissionDenied(
            f"Spotify lists the tracks of {found.name!r} only for its owner and collaborators. "
            "Ask the user to copy them to a playlist of their own."
        )
    listing = reply.json()
    tracks = to_page(listing, [entry["item"] for entry in listing["items"]])
    return Playlist(playlist=found, tracks=tracks, other_matches=rivals)


async def find_artist(ctx: Context, name: str) -> tuple[str | None, list[Item]]:
    if key := given_id(name, "artist"):
        return key, []
    artists = (await spotify_search(ctx, name, "artist", limit=4)).items
    choice = best_match(name, artists, lambda item: [item.name], what="artist", ranked=True)
    return choice.best.id, choice.rivals


async def find_playlist(ctx: Context, name: str) -> tuple[Item, list[Item]]:
    if key := given_id(name, "playlist"):
        params = {"fields": "id,type,name,owner,external_urls"}
        reply = await ctx.http.get("/playlists/{id}", path={"id": key}, params=params)
        return to_item(reply.json()), []
    page = await spotify_playlists(ctx, LIBRARY_PAGE)
    playlists = page.items
    while page.next_cursor:
        page = await spotify_playlists(ctx, LIBRARY_PAGE, page.next_cursor)
        playlists += page.items
    choice = best_match(name, playlists, lambda item: [item.name], what="playlist of the user's")
    return choice.best, choice.rivals


def given_id(text: str, kind: str) -> str | None:
    """The id in a link or URI, or a bare id: 128 bits in base 62, so it starts with 0 to 7."""
    found = re.search(rf"(?:^|\b{kind}[:/])([0-7][0-9A-Za-z]{{21}})(?:$|[?/#])", text.strip())
    return found[1] if found else None


def window(limit: int, cursor: str | None, most: int) -> dict[str, Any]:
    return {"limit": min(limit, most), "offset": cursor_number(cursor)}
