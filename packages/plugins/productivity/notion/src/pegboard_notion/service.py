"""Notion's API, and finding what a person means by an address, an id or a title."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pegboard import (
    Choice,
    Context,
    InvalidArguments,
    NotFound,
    ToolError,
    best_match,
    only_match,
    without_none,
)
from pegboard_notion.blocks import Json
from pegboard_notion.properties import title_of

HEADERS = {"Notion-Version": "2025-09-03"}
SHARING = "Notion shows only what was shared with this connection, under Connections in its menu."
_ID = re.compile(r"(?:^|[/-])([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})/?$", re.IGNORECASE)


async def ask(ctx: Context, url: str, **body: Any) -> Json:
    """A search or a query, which Notion takes as a POST."""
    reply = await ctx.http.post(url, json=without_none(body), headers=HEADERS, read_only=True)
    found: Json = reply.json()
    # Of what the connection may not read, only the id is sent.
    return found | {"results": [item for item in found["results"] if "url" in item]}


async def search(ctx: Context, query: str, kind: str | None, **more: Any) -> Json:
    only = {"property": "object", "value": kind} if kind else None
    return await ask(ctx, "/search", query=query or None, filter=only, **more)


async def find(ctx: Context, name: str, kind: str | None, *, exact: bool = False) -> Choice[Json]:
    """A page or a data source, or either if `kind` is None. A write needs `exact`."""
    what = {"page": "page", "data_source": "database", None: "page or database"}[kind]
    if id := id_in(name):
        found = await fetch(ctx, f"/pages/{id}") if kind != "data_source" else None
        if not found and kind != "page":
            found = await data_source(ctx, id)
        if not found:
            raise NotFound(f"No {what} has the id {id}. {SHARING}")
        return Choice(found, [])

    reply = await search(ctx, name, kind, page_size=100)
    if not (results := reply["results"]):
        raise NotFound(f"No {what} is called {name!r}. {SHARING}")
    if not exact:
        return best_match(name, results, names_of, what=what, ranked=True)
    if reply["has_more"]:
        raise InvalidArguments(f"Too many titles are like {name!r} to be sure. Give its address.")
    return Choice(only_match(name, results, names_of, what=what), [])


def names_of(item: Json) -> tuple[str, str]:
    return title_of(item), item["id"]


def id_in(name: str) -> str | None:
    """In an address, `p` is a page that is open over a database, and `v` is only a view."""
    name = name.strip()
    if "://" in name:
        address = urlsplit(name)
        name = parse_qs(address.query).get("p", [address.path])[0]
    found = _ID.search(name)
    return found[1] if found else None


async def fetch(ctx: Context, url: str) -> Json | None:
    """The id of another kind of object is a 400 or a 404."""
    reply = await ctx.http.get(url, headers=HEADERS, accept=(400, 404))
    return reply.json() if reply.is_success else None


async def data_source(ctx: Context, id: str) -> Json | None:
    """A database's address holds its own id, but its rows belong to a data source inside it."""
    if found := await fetch(ctx, f"/data_sources/{id}"):
        return found
    if not (database := await fetch(ctx, f"/databases/{id}")) or not database["data_sources"]:
        return None
    if len(sources := database["data_sources"]) > 1:
        listed = ", ".join(f"{source['name']} ({source['id']})" for source in sources)
        raise InvalidArguments(f"That database has several data sources: {listed}. Give one's id.")
    return await fetch(ctx, f"/data_sources/{sources[0]['id']}")


async def append(ctx: Context, page: Json, groups: list[list[Json]], written: int = 0) -> int:
    """Add each group in order, and count the blocks. A failure says how far it came."""
    total = written + sum(map(len, groups))
    for group in groups:
        try:
            await ctx.http.patch(
                f"/blocks/{page['id']}/children", json={"children": group}, headers=HEADERS
            )
        except ToolError as error:
            if written:
                error.message = (
                    f"The first {written} of {total} blocks are on {page['url']}. Read it, and "
                    f"append only the rest. The next part failed: {error.message}"
                )
            raise
        written += len(group)
    return written
