"""Public videos and channels from the YouTube Data API."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal
from urllib.parse import unquote

import httpx
from pydantic import BaseModel, Field, TypeAdapter

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    NotConfigured,
    NotFound,
    Page,
    Plugin,
    QueryKey,
    RateLimitExceeded,
    Table,
    best_match,
    parse_moment,
    shorten,
)


def check_response(response: httpx.Response) -> None:
    """Google answers a spent quota with 403, and a wrong key with 400."""
    if response.status_code == 403 and "quotaExceeded" in response.text:
        raise RateLimitExceeded(
            "The key's YouTube quota for today is used up. It renews at midnight Pacific time."
        )
    if response.status_code == 400 and "API_KEY_INVALID" in response.text:
        raise NotConfigured("Google does not accept the API key. Run `pegboard login youtube`.")


plugin = Plugin(
    "youtube",
    title="YouTube",
    category="media",
    icon="📺",
    keywords=["video", "clip", "channel", "youtuber", "watch"],
    evidence="vendor spec",
    base_url="https://youtube.googleapis.com/youtube/v3",
    auth=QueryKey(
        "key", env="YOUTUBE_API_KEY", help="https://console.cloud.google.com/apis/credentials"
    ),
    check_response=check_response,
    instructions="Searches use up a small daily quota, so use a link or an @handle when you have "
    "one. These tools cannot watch a video or read its transcript.",
)

LARGEST_PAGE = 50
ORDERS = {"relevance": "relevance", "newest": "date", "views": "viewCount", "rating": "rating"}
VIDEO_ID = r"(?:^|[?&]v=|youtu\.be/|/(?:shorts|live|embed)/)([A-Za-z0-9_-]{11})(?:$|[?&#/])"
CHANNEL_FILTERS = {
    "id": r"(?:^|/channel/)(UC[A-Za-z0-9_-]{22})(?:$|[?#/])",
    "forHandle": r"(?:^|youtube\.com/)(@[^/?#\s]+)",
    "forUsername": r"youtube\.com/user/([^/?#\s]+)",
}
DURATION = TypeAdapter(timedelta)
COLUMNS = ["title", "channel", "published", "views"]

Text = Annotated[str, Field(pattern=r"\S", max_length=500)]


class Video(BaseModel):
    id: str
    title: str
    channel: str
    channel_id: str
    published: datetime
    duration_seconds: int | None
    live: Literal["live", "upcoming"] | None
    views: int | None
    url: str


class VideoDetails(Video):
    likes: int | None
    comments: int | None
    description: str
    tags: list[str]


class Channel(BaseModel):
    id: str
    title: str
    handle: str | None
    subscribers: int | None = Field(description="Rounded by YouTube. None if hidden.")
    url: str


class ChannelDetails(Channel):
    description: str
    created: datetime
    views: int | None
    uploads: Page[Video]
    other_matches: list[Channel]


@plugin.tool(
    title="Search YouTube",
    keywords=["tutorial", "how to", "trailer", "clip", "watch", "talk", "review"],
    examples=[{"query": "how to fix a bike puncture", "limit": 3}],
    cache=3600,
    view=Table("items", COLUMNS),
)
async def youtube_search(
    ctx: Context,
    query: Text,
    sort: Literal["relevance", "newest", "views", "rating"] = "relevance",
    since: str | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Video]:
    """Find YouTube videos, with their lengths and view counts.

    Args:
        query: What to look for.
        sort: What comes first.
        since: Only videos published after a date, or within a span such as "7d".
    """
    params = {
        "part": "id",
        "type": "video",
        "q": query,
        "order": ORDERS[sort],
        "publishedAfter": parse_moment(since).isoformat() if since else None,
        "maxResults": min(limit, LARGEST_PAGE),
        "pageToken": cursor,
    }
    reply = (await ctx.http.get("/search", params=params)).json()
    # Channels sometimes turn up among the videos.
    ids = [row["id"]["videoId"] for row in reply["items"] if "videoId" in row["id"]]
    videos = [to_video(row) for row in await fetch_by_id(ctx, "/videos", ids)]
    return Page(items=videos, next_cursor=reply.get("nextPageToken"))


@plugin.tool(
    title="About a video",
    keywords=["how long", "how many views", "who uploaded", "shorts", "youtu.be link"],
    examples=[{"video": "https://www.youtube.com/watch?v=jNQXAC9IVRw"}],
    cache=600,
    view=Card("title", ["channel", "published", "views", "likes", "description"]),
)
async def youtube_video(ctx: Context, video: Text) -> VideoDetails:
    """A YouTube video's title, description, length, views and likes.

    Args:
        video: Its link or id.
    """
    if not (found := re.search(VIDEO_ID, video.strip())):
        raise InvalidArguments(f"{video!r} is not a video's link or id. Use youtube_search.")
    if not (rows := await fetch_by_id(ctx, "/videos", [found[1]])):
        raise NotFound(f"YouTube has no public video {found[1]}. Check the link.")
    snippet, counts = rows[0]["snippet"], rows[0]["statistics"]
    return VideoDetails(
        **dict(to_video(rows[0])),
        likes=counts.get("likeCount"),
        comments=counts.get("commentCount"),
        description=snippet["description"],
        tags=snippet.get("tags", [])[:20],
    )


@plugin.tool(
    title="About a channel",
    keywords=["youtuber", "creator", "new videos", "followers", "posted recently"],
    examples=[{"channel": "@jawed", "limit": 3}],
    cache=600,
    view=Table("uploads.items", COLUMNS),
)
async def youtube_channel(
    ctx: Context, channel: Text, limit: Limit = 10, cursor: Cursor = None
) -> ChannelDetails:
    """A YouTube channel's subscribers, total views and latest uploads.

    Args:
        channel: An @handle, a link, an id or a name.
    """
    if not (rows := await find_channels(ctx, channel.strip())):
        raise NotFound(f"YouTube has no channel {channel!r}. Check it, or try the channel's name.")
    row = rows[0]
    playlist = row["contentDetails"]["relatedPlaylists"]["uploads"]
    uploads = await fetch_uploads(ctx, playlist, limit, cursor)
    return ChannelDetails(
        **dict(to_channel(row)),
        description=shorten(row["snippet"]["description"], 1000),
        created=row["snippet"]["publishedAt"],
        views=row["statistics"].get("viewCount"),
        uploads=uploads,
        other_matches=[to_channel(other) for other in rows[1:]],
    )


async def find_channels(ctx: Context, name: str) -> list[dict[str, Any]]:
    for field, pattern in CHANNEL_FILTERS.items():
        if found := re.search(pattern, unquote(name)):
            return await fetch(ctx, "/channels", **{field: found[1]})
    # The API cannot look up an old custom address, so its name is searched for.
    name = re.sub(r".*youtube\.com/c/([^/?#]+).*", r"\1", unquote(name))
    params = {"part": "id", "type": "channel", "q": name, "maxResults": 4}
    rows = (await ctx.http.get("/search", params=params, cache=86400)).json()["items"]
    rows = await fetch_by_id(ctx, "/channels", [row["id"]["channelId"] for row in rows])
    if not rows:
        return []
    choice = best_match(
        name, rows, lambda row: [row["snippet"]["title"]], what="channel", ranked=True
    )
    return [choice.best, *choice.rivals]


async def fetch_uploads(ctx: Context, playlist: str, limit: int, cursor: str | None) -> Page[Video]:
    params = {
        "part": "contentDetails",
        "playlistId": playlist,
        "maxResults": min(limit, LARGEST_PAGE),
        "pageToken": cursor,
    }
    response = await ctx.http.get("/playlistItems", params=params, accept=(404,))
    if response.status_code == 404:  # the playlist does not exist until the first upload
        return Page(items=[], total=0)
    reply = response.json()
    ids = [row["contentDetails"]["videoId"] for row in reply["items"]]
    return Page(
        items=[to_video(row) for row in await fetch_by_id(ctx, "/videos", ids)],
        next_cursor=reply.get("nextPageToken"),
        total=reply["pageInfo"]["totalResults"],
    )


async def fetch_by_id(ctx: Context, path: str, ids: list[str]) -> list[dict[str, Any]]:
    """In the order asked for, less any that are private or deleted."""
    rows = await fetch(ctx, path, id=",".join(ids)) if ids else []
    return sorted(rows, key=lambda row: ids.index(row["id"]))


async def fetch(ctx: Context, path: str, **filters: str) -> list[dict[str, Any]]:
    params = {"part": "snippet,contentDetails,statistics", **filters}
    reply = (await ctx.http.get(path, params=params)).json()
    # With no match, `items` may be left out.
    return list(reply["items"]) if reply["pageInfo"]["totalResults"] else []


def to_video(row: dict[str, Any]) -> Video:
    snippet, duration = row["snippet"], row["contentDetails"].get("duration")
    state = snippet["liveBroadcastContent"]
    # A broadcast that has not ended has no duration, or "P0D".
    length = duration and DURATION.validate_python(duration)
    return Video(
        id=row["id"],
        title=snippet["title"],
        channel=snippet["channelTitle"],
        channel_id=snippet["channelId"],
        published=snippet["publishedAt"],
        duration_seconds=int(length.total_seconds()) if length else None,
        live=state if state in ("live", "upcoming") else None,
        views=row["statistics"].get("viewCount"),
        url=f"https://www.youtube.com/watch?v={row['id']}",
    )


def to_channel(row: dict[str, Any]) -> Channel:
    counts = row["statistics"]
    return Channel(
        id=row["id"],
        title=row["snippet"]["title"],
        handle=row["snippet"].get("customUrl"),
        subscribers=None if counts.get("hiddenSubscriberCount") else counts["subscriberCount"],
        url=f"https://www.youtube.com/channel/{row['id']}",
    )
