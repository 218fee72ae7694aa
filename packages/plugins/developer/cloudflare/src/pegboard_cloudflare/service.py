"""Cloudflare's zones and records."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, Field

from pegboard import (
    Context,
    InvalidArguments,
    NotFound,
    Page,
    UpstreamError,
    cursor_number,
    explanation,
    shorten,
)

if TYPE_CHECKING:
    import httpx

Model = TypeVar("Model", bound=BaseModel)


class Zone(BaseModel):
    id: str
    name: str
    status: str
    paused: bool
    name_servers: list[str] | None = None


class Record(BaseModel):
    id: str
    name: str
    type: str
    content: str
    ttl: int = Field(description="In seconds; 1 is automatic.")
    proxied: bool | None = None
    priority: int | None = None
    comment: str | None = None

    def holds(self, content: str) -> bool:
        if self.type == "TXT":  # Cloudflare shows some texts in quotes
            return self.content.strip('"') == content.strip('"')
        return self.content.lower().rstrip(".") == content.lower().rstrip(".")


def check_response(reply: httpx.Response) -> None:
    if reply.is_success and not reply.json()["success"]:
        raise UpstreamError(f"Cloudflare says: {explanation(reply)} Check the arguments.")


async def get_page(
    ctx: Context, url: str, model: type[Model], cursor: str | None = None, **params: Any
) -> Page[Model]:
    page = cursor_number(cursor, first=1)
    found = (await ctx.http.get(url, params={**params, "page": page, "per_page": 50})).json()
    return Page(
        items=[model.model_validate(row) for row in found["result"]],
        next_cursor=str(page + 1) if page < found["result_info"]["total_pages"] else None,
        total=found["result_info"]["total_count"],
    )


async def find_zone(ctx: Context, zone: str) -> Zone:
    name = zone.strip().lower().split("://")[-1].partition("/")[0].rstrip(".")
    if re.fullmatch("[0-9a-f]{32}", name):
        return Zone.model_validate((await ctx.http.get(f"/zones/{name}")).json()["result"])
    page = await get_page(ctx, "/zones", Zone, name=name)
    found = [item for item in page.items if item.name == name]
    if not found:
        raise NotFound(f"This token reaches no zone called {name!r}. cloudflare_zones lists them.")
    if len(found) > 1:
        ids = ", ".join(f"{item.id} ({item.status})" for item in found)
        raise InvalidArguments(f"Several accounts hold {name}: {ids}. Give the id.")
    return found[0]


def full_name(name: str, zone: Zone) -> str:
    name = name.strip().lower()
    if name == "@":
        return zone.name
    if f".{name}".rstrip(".").endswith(f".{zone.name}"):
        return name.rstrip(".")
    if not name or name.endswith("."):
        raise InvalidArguments(f'{name!r} is not a name in {zone.name}. For the domain, write "@".')
    return f"{name}.{zone.name}"


async def records_named(ctx: Context, zone: Zone, name: str, kind: str) -> list[Record]:
    records: list[Record] = []
    cursor = None
    while True:
        url = f"/zones/{zone.id}/dns_records"
        page = await get_page(ctx, url, Record, cursor, name=name, type=kind)
        records += page.items
        if not (cursor := page.next_cursor):
            return records


def only_record(records: list[Record], which: str | None) -> Record:
    """The one record that has this id or content or, with neither given, the only one there is."""
    found = [item for item in records if which is None or item.id == which or item.holds(which)]
    if not found:
        raise NotFound(f"There is no such record. With that name and type: {listed(records)}.")
    if len(found) > 1:
        raise InvalidArguments(f"That could be several records: {listed(found)}. Give one's id.")
    return found[0]


def listed(records: list[Record]) -> str:
    return "; ".join(f"{shorten(r.content, 80)} (id {r.id})" for r in records[:20]) or "none"
