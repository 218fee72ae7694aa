"""Hacker News, through Algolia's index of it."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from pegboard import (
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    Page,
    Plugin,
    Table,
    cursor_number,
    html_to_text,
    parse_moment,
    shorten,
)

plugin = Plugin(
    "hackernews",
    title="Hacker News",
    category="social",
    icon="🟧",
    keywords=["hn", "y combinator", "tech news", "startups", "programming"],
    evidence="recorded replies",
    base_url="https://hn.algolia.com/api/v1",
    pace="10000/hour",
    instructions="Find a story with top or search, then pass its id to thread for the "
    "discussion. Comments are strangers' opinions, so attribute them.",
)

TAGS = {"stories": "story", "comments": "comment", "ask": "ask_hn", "show": "show_hn"}
STORIES = Table("items", ["title", "points", "comments", "url"])


class Item(BaseModel):
    """A story, or a comment with the title and link of its story."""

    id: str
    title: str | None
    url: str | None
    author: str | None
    time: dt.datetime
    points: int | None
    comments: int | None
    text: str | None
    discussion_url: str


class Comment(BaseModel):
    id: str
    depth: int = Field(description="0 answers the subject; 1 answers the last 0 above; and so on.")
    author: str | None
    time: dt.datetime
    text: str | None = Field(description="None if it was deleted.")


class Thread(Page[Comment]):
    subject: Item


@plugin.tool(
    title="Top stories",
    keywords=["trending", "popular", "headlines", "what's hot", "best of the week"],
    examples=[{"limit": 2}],
    cache=120,
    view=STORIES,
)
async def hackernews_top(
    ctx: Context, since: str | None = None, limit: Limit = 15, cursor: Cursor = None
) -> Page[Item]:
    """The stories on the Hacker News front page now, or the most upvoted of a period.

    Args:
        since: The period's start, or a span back from now such as "7d". The front page by default.
    """
    filters = {"tags": "story" if since else "front_page", "numericFilters": newer_than(since)}
    return await find_items(ctx, "/search", filters, limit, cursor)


@plugin.tool(
    title="Search Hacker News",
    keywords=["opinions", "discussed", "what developers think", "ask hn", "show hn", "launch"],
    examples=[{"query": "sqlite", "limit": 2}],
    cache=120,
    view=STORIES,
)
async def hackernews_search(
    ctx: Context,
    query: Annotated[str, Field(max_length=500)],
    kind: Literal["stories", "comments", "ask", "show"] = "stories",
    sort: Literal["relevance", "newest"] = "relevance",
    since: str | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Item]:
    """Find Hacker News stories or comments about a subject or a link.

    Args:
        query: Words, or an address.
        kind: What to search. "ask" and "show" are Ask HN and Show HN stories.
        sort: The order.
        since: The earliest time, or a span back from now such as "1y".
    """
    path = "/search_by_date" if sort == "newest" else "/search"
    filters = {"query": query, "tags": TAGS[kind], "numericFilters": newer_than(since)}
    return await find_items(ctx, path, filters, limit, cursor)


@plugin.tool(
    title="Read a thread",
    keywords=["discussion", "replies", "reactions", "what people said", "summarize"],
    examples=[{"item": "https://news.ycombinator.com/item?id=41000001"}],
    view=Table("items", ["depth", "author", "text"]),
)
async def hackernews_thread(
    ctx: Context, item: str, limit: Limit = 20, cursor: Cursor = None
) -> Thread:
    """Read a Hacker News story and its comments, each followed by its answers.

    Args:
        item: The id or address of a story or a comment.
        limit: The most comments to return.
    """
    found = re.search(r"(?:^|ycombinator\.com/item\?id=)([0-9]+)(?:$|[&#])", item.strip())
    if not found:
        raise InvalidArguments(f"{item!r} is not an item's id or address. Use hackernews_search.")
    row = (await ctx.http.get("/items/{id}", path={"id": found[1]}, cache=120)).json()
    page = Page.of(list(rows_below(row)), limit, cursor)
    subject = Item(
        id=str(row["id"]),
        title=row.get("title"),
        url=row.get("url"),
        author=row.get("author"),
        time=row["created_at"],
        points=row.get("points"),
        comments=page.total,
        text=html_to_text(row.get("text")) or None,
        discussion_url=discussion_url(row["id"]),
    )
    # A thread can hold thousands of comments, so only this page's HTML is parsed.
    comments = [to_comment(answer, depth) for answer, depth in page.items]
    return Thread(items=comments, next_cursor=page.next_cursor, total=page.total, subject=subject)


async def find_items(
    ctx: Context, path: str, filters: dict[str, Any], limit: int, cursor: str | None
) -> Page[Item]:
    # The cursor counts items, not pages, so that the limit may change between calls.
    page, seen = divmod(cursor_number(cursor), limit)
    params = {**filters, "page": page, "hitsPerPage": limit}
    found = (await ctx.http.get(path, params=params)).json()
    return Page(
        items=[to_item(hit) for hit in found["hits"][seen:]],
        next_cursor=str((page + 1) * limit) if page + 1 < found["nbPages"] else None,
        total=found["nbHits"],
    )


def to_item(hit: Any) -> Item:
    """Stories and comments each lack the other's fields."""
    text = html_to_text(hit.get("comment_text") or hit.get("story_text"))
    return Item(
        id=hit["objectID"],
        title=hit.get("title") or hit.get("story_title"),
        url=hit.get("url") or hit.get("story_url"),
        author=hit["author"],
        time=hit["created_at"],
        points=hit.get("points"),
        comments=hit.get("num_comments"),
        text=shorten(text, 400) or None,
        discussion_url=discussion_url(hit["objectID"]),
    )


def rows_below(parent: Any, depth: int = 0) -> Iterator[tuple[Any, int]]:
    for row in parent["children"]:
        yield row, depth
        yield from rows_below(row, depth + 1)


def to_comment(row: Any, depth: int) -> Comment:
    return Comment(
        id=str(row["id"]),
        depth=depth,
        author=row.get("author"),
        time=row["created_at"],
        text=html_to_text(row.get("text")) or None,
    )


def newer_than(since: str | None) -> str | None:
    return f"created_at_i>={int(parse_moment(since).timestamp())}" if since else None


def discussion_url(item_id: str | int) -> str:
    return f"https://news.ycombinator.com/item?id={item_id}"
