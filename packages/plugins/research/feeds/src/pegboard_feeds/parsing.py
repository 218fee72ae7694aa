"""Feeds, and links to them, from replies that were already fetched."""

import calendar
import datetime as dt
import io
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from pydantic import BaseModel, Field

from pegboard import from_unix, html_to_text, shorten

if TYPE_CHECKING:
    import httpx

FEED_LINKS = ", ".join(
    f'link[rel~="alternate" i][type^="application/{kind}+xml" i][href]'
    for kind in ("rss", "atom", "rdf")
)


class Entry(BaseModel):
    title: str | None
    url: str | None
    author: str | None
    published: dt.datetime | None
    summary: str | None
    attachment: str | None = Field(description="An enclosed file, such as a podcast's audio.")


class FeedLink(BaseModel):
    title: str | None
    url: str


class Feed(FeedLink):
    entries: list[Entry]


def parse_feed(reply: "httpx.Response") -> Feed | None:
    """None if the reply is not a feed. Nearly every part of one is optional."""
    import feedparser  # type: ignore[import-untyped]

    url, content_type = str(reply.url), reply.headers.get("content-type", "application/xml")
    # A stream, because feedparser would try to open a string as a URL, and bytes as a file name.
    parsed = feedparser.parse(
        io.BytesIO(reply.content),
        response_headers={"content-location": url, "content-type": content_type},
    )
    if not parsed.get("version"):
        return None
    entries = [to_entry(entry) for entry in parsed.entries]
    return Feed(title=plain(parsed.feed.get("title_detail")), url=url, entries=entries)


def to_entry(entry: Any) -> Entry:
    times = (entry[name] for name in ("published_parsed", "updated_parsed") if name in entry)
    # Some site generators write the year 1 for an entry that has no date.
    when = next((time for time in times if time and time.tm_year > 1), None)
    bodies = [entry.get("summary_detail"), *entry.get("content", ())]
    summary = next(filter(None, map(plain, bodies)), None)
    return Entry(
        title=plain(entry.get("title_detail")),
        url=entry.get("link"),
        author=entry.get("author"),
        published=when and from_unix(calendar.timegm(when)),
        summary=summary and shorten(summary, 500),
        attachment=next((file.get("href") for file in entry.get("enclosures", ())), None),
    )


def plain(detail: Any) -> str | None:
    """A feed marks each text as plain or as HTML."""
    if not detail:
        return None
    text: str = detail["value"]
    return (html_to_text(text, links=False) if "html" in detail["type"] else text) or None


def advertised_feeds(reply: "httpx.Response") -> list[FeedLink]:
    """The feeds that a web page links to in its head."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(reply.text if reply.charset_encoding else reply.content, encoding=True)
    links = [node.attributes for node in page.css(FEED_LINKS)]
    titles = {urljoin(str(reply.url), link["href"]): link.get("title") for link in links}
    return [FeedLink(title=title, url=url) for url, title in titles.items()]
