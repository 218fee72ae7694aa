"""What the tools return, and how Spotify's objects become it."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Page


class Item(BaseModel):
    """A track, album, artist, playlist, show or episode."""

    id: str | None = Field(description="None for a file on the user's own device.")
    kind: str
    name: str
    by: list[str] = Field(description="Its artists, its show or its owner.")
    album: str | None
    released: str | None = Field(description="A year, a month or a day.")
    duration_seconds: int | None
    url: str | None


class Artist(BaseModel):
    id: str
    name: str
    genres: list[str] | None
    followers: int | None
    url: str
    albums: Page[Item]
    other_matches: list[Item]


class Playback(BaseModel):
    playing: bool
    item: Item | None = Field(None, description="None when idle, or during an advert.")
    position_seconds: int | None = None
    device: str | None = None
    as_of: datetime


class Playlist(BaseModel):
    playlist: Item
    tracks: Page[Item]
    other_matches: list[Item]


def to_item(row: dict[str, Any]) -> Item:
    album = row.get("album", {})
    return Item(
        id=row["id"],
        kind=row["type"],
        name=row["name"],
        by=makers(row),
        album=album.get("name"),
        released=(album or row).get("release_date"),
        duration_seconds=seconds(row.get("duration_ms")),
        url=row["external_urls"].get("spotify"),
    )


def makers(row: dict[str, Any]) -> list[str]:
    if "show" in row:
        return [row["show"]["name"]]
    if "owner" in row:
        return [row["owner"].get("display_name") or row["owner"]["id"]]
    return [artist["name"] for artist in row.get("artists", [])]


def to_page(listing: dict[str, Any], rows: list[Any] | None = None) -> Page[Item]:
    """What has been withdrawn comes as null, and still takes up its place in the listing."""
    end = listing["offset"] + listing["limit"]
    return Page(
        items=[to_item(row) for row in (listing["items"] if rows is None else rows) if row],
        next_cursor=str(end) if listing["next"] else None,
        total=listing["total"],
    )


def seconds(milliseconds: int | None) -> int | None:
    return None if milliseconds is None else milliseconds // 1000
