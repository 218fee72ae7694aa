"""RSS and Atom feeds from any public site."""

import datetime as dt
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from pegboard import (
    Context,
    Cursor,
    Limit,
    NotFound,
    Page,
    Plugin,
    Table,
    in_thread,
    map_each,
    parse_moment,
    with_scheme,
)
from pegboard_feeds.parsing import Entry, Feed, FeedLink, advertised_feeds, parse_feed

if TYPE_CHECKING:
    import httpx


class Config(BaseModel):
    allow_hosts: list[str] = Field(
        default=[], description="Your own intranet hosts that may be read, as host or host:port."
    )


plugin = Plugin(
    "feeds",
    title="Feeds",
    category="research",
    icon="📰",
    keywords=["rss", "atom", "news", "blog", "podcast"],
    evidence="docs only",
    config=Config,
    network=["*", "{allow_hosts}"],
    instructions="Use these for what a site published lately; a site's own address will do. "
    "Summaries are short, so fetch an entry's address for its whole text.",
)

USUAL_PATHS = ("/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml")
UNDATED = dt.datetime.min.replace(tzinfo=dt.UTC)


class Entries(Page[Entry]):
    feed: FeedLink
    other_feeds: list[FeedLink] = Field(description="The site's further feeds.")


class Discovery(BaseModel):
    feeds: list[FeedLink]


@plugin.tool(
    title="Read a feed",
    keywords=["headlines", "latest posts", "new episodes", "what's new", "newsletter", "updates"],
    examples=[{"url": "https://example.org/feed.xml", "limit": 2}],
    view=Table("items", ["published", "title", "url"]),
)
async def feeds_read(
    ctx: Context, url: str, since: str | None = None, limit: Limit = 10, cursor: Cursor = None
) -> Entries:
    """The latest entries of a news site, blog or podcast, newest first.

    Args:
        url: The address of an RSS or Atom feed, or of a site that has one.
        since: The earliest time, or a span back from now such as "2d". Undated entries are kept.
    """
    earliest = parse_moment(since) if since else UNDATED
    reply, links = await fetch(ctx, url), []
    feed = await in_thread(parse_feed, reply)
    if not feed and (links := await site_feeds(ctx, reply)):
        feed = await fetch_feed(ctx, links[0].url)
    if not feed:
        raise NotFound(f"No RSS or Atom feed was found at {url}. Read the page with web_fetch.")
    entries = [entry for entry in feed.entries if (entry.published or earliest) >= earliest]
    entries.sort(key=lambda entry: entry.published or UNDATED, reverse=True)
    return Entries.of(entries, limit, cursor, feed=link_to(feed), other_feeds=links[1:])


@plugin.tool(
    title="Find a site's feeds",
    keywords=["subscribe", "follow a blog", "feed url", "rss link", "news reader"],
    examples=[{"url": "example.org"}],
    view=Table("feeds"),
)
async def feeds_discover(ctx: Context, url: str) -> Discovery:
    """Find the addresses of the RSS and Atom feeds that a site offers.

    Args:
        url: The address of the site, or of one of its pages.
    """
    reply = await fetch(ctx, url)
    feed = await in_thread(parse_feed, reply)
    return Discovery(feeds=[link_to(feed)] if feed else await site_feeds(ctx, reply))


async def site_feeds(ctx: Context, page: "httpx.Response") -> list[FeedLink]:
    """The feeds that a page names or, if it names none, those in the usual places."""
    if links := await in_thread(advertised_feeds, page):
        return links[:20]
    guesses = [str(page.url.join(path)) for path in USUAL_PATHS]
    tried = await map_each(lambda url: fetch_feed(ctx, url), guesses, at_once=3)
    # Several paths often redirect to one feed.
    found = {feed.url: feed for feed in tried if isinstance(feed, Feed)}
    return [link_to(feed) for feed in found.values()]


async def fetch_feed(ctx: Context, url: str) -> Feed | None:
    return await in_thread(parse_feed, await fetch(ctx, url))


async def fetch(ctx: Context, url: str) -> "httpx.Response":
    url = url.strip().removeprefix("feed://")
    return await ctx.http.get(with_scheme(url), cache=300)


def link_to(feed: Feed) -> FeedLink:
    return FeedLink(title=feed.title, url=feed.url)
