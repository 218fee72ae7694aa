"""DNS records and the cache of the user's domains on Cloudflare."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from pegboard import Bearer, Context, Cursor, InvalidArguments, Page, Plugin, Table, without_none
from pegboard_cloudflare.service import (
    Record,
    Zone,
    check_response,
    find_zone,
    full_name,
    get_page,
    listed,
    only_record,
    records_named,
)

plugin = Plugin(
    "cloudflare",
    title="Cloudflare",
    category="developer",
    icon="☁️",
    keywords=["dns", "domain", "cdn", "website"],
    evidence="recorded replies",
    base_url="https://api.cloudflare.com/client/v4",
    auth=Bearer(env="CLOUDFLARE_API_TOKEN", help="https://dash.cloudflare.com/profile/api-tokens"),
    pace="240/minute",
    check_response=check_response,
    private=True,
    instructions="A wrong record can take a site or its mail offline, so read cloudflare_records "
    "before changing one, and tell the user what it was. Purge single addresses where you can.",
)

ZoneName = Annotated[str, Field(description='The domain, such as "example.org", or its zone id.')]
RecordName = Annotated[str, Field(description='"www", a full name, or "@" for the domain itself.')]
AnyType = Annotated[str, Field(pattern="^[A-Za-z]{1,10}$")]


class Change(BaseModel):
    before: Record | None = Field(description="None if the record is new.")
    after: Record | None = Field(description="None if the record was deleted.")


class Purged(BaseModel):
    zone: str
    everything: bool
    urls: list[str]


@plugin.tool(
    title="List domains",
    keywords=["my sites", "account", "active", "pending"],
    examples=[{}],
    view=Table("items", ["name", "status", "paused"]),
)
async def cloudflare_zones(ctx: Context, cursor: Cursor = None) -> Page[Zone]:
    """The user's domains on Cloudflare, with their status and name servers."""
    return await get_page(ctx, "/zones", Zone, cursor)


@plugin.tool(
    title="List DNS records",
    keywords=["subdomains", "points to", "origin", "orange cloud", "entries"],
    examples=[{"zone": "example.org", "name": "www"}],
    view=Table("items", ["name", "type", "content", "ttl", "proxied"]),
)
async def cloudflare_records(
    ctx: Context,
    zone: ZoneName,
    name: str | None = None,
    type: AnyType | None = None,
    cursor: Cursor = None,
) -> Page[Record]:
    """The DNS records that are set up for one of the user's domains on Cloudflare.

    Args:
        name: Only this name: "www", a full name, or "@" for the domain itself.
        type: Only this type, such as "A" or "TXT".
    """
    found = await find_zone(ctx, zone)
    return await get_page(
        ctx,
        f"/zones/{found.id}/dns_records",
        Record,
        cursor,
        name=full_name(name, found) if name else None,
        type=type and type.upper(),
    )


@plugin.tool(
    title="Set a DNS record",
    effect="destructive",
    keywords=["point", "subdomain", "new IP", "verify ownership", "update", "SPF"],
    examples=[{"zone": "example.org", "name": "www", "type": "A", "content": "192.0.2.20"}],
)
async def cloudflare_set_record(
    ctx: Context,
    zone: ZoneName,
    name: RecordName,
    type: Literal["A", "AAAA", "CNAME", "MX", "NS", "TXT"],
    content: Annotated[str, Field(min_length=1, max_length=4096)],
    ttl: Annotated[int, Field(ge=1, le=86400)] | None = None,
    proxied: bool | None = None,
    priority: Annotated[int, Field(ge=0, le=65535)] | None = None,
    replaces: str | None = None,
    add: bool = False,
) -> Change:
    """Create or change a DNS record of a domain on Cloudflare. Settings left out are kept.

    A name's only A, AAAA or CNAME record is replaced. Beside any other, set add or replaces.

    Args:
        type: The kind of record.
        content: The IP address, host name or text.
        ttl: Seconds for which it may be cached: 60 or more, or 1 for automatic.
        proxied: Send web traffic through Cloudflare.
        priority: For MX; the lowest is tried first.
        replaces: The id or the present content of the record to overwrite.
        add: Keep the records that have this name and type, and add one more.
    """
    if add and replaces:
        raise InvalidArguments("Set add or replaces, not both.")
    found = await find_zone(ctx, zone)
    name = full_name(name, found)
    existing = await records_named(ctx, found, name, type)
    if replaces or any(record.holds(content) for record in existing):
        before = only_record(existing, replaces or content)
    elif add or not existing:
        before = None
    elif len(existing) == 1 and type in ("A", "AAAA", "CNAME"):
        before = existing[0]
    else:  # or a verification token would overwrite the domain's SPF record
        raise InvalidArguments(
            f"{name} already has {type} records: {listed(existing)}. Set add to keep them, or "
            "name one in replaces."
        )
    if type == "MX" and not before and priority is None:
        raise InvalidArguments("A new MX record needs a priority, such as 10.")

    url = f"/zones/{found.id}/dns_records"
    body = {"name": name, "type": type, "content": content}
    settings = without_none({"ttl": ttl, "proxied": proxied, "priority": priority})
    if before:
        reply = await ctx.http.patch(
            f"{url}/{before.id}", json=body | {"ttl": before.ttl} | settings
        )
    else:
        reply = await ctx.http.post(url, json=body | {"ttl": 1} | settings)
    return Change(before=before, after=Record.model_validate(reply.json()["result"]))


@plugin.tool(
    title="Delete a DNS record",
    effect="destructive",
    keywords=["remove", "subdomain", "clean up", "entry"],
    examples=[{"zone": "example.org", "name": "www", "type": "A"}],
)
async def cloudflare_delete_record(
    ctx: Context, zone: ZoneName, name: RecordName, type: AnyType, record: str | None = None
) -> Change:
    """Delete one DNS record of a domain on Cloudflare.

    Args:
        type: The kind of record, such as "A" or "TXT".
        record: Its id or its content. Needed if several have this name and type.
    """
    found = await find_zone(ctx, zone)
    existing = await records_named(ctx, found, full_name(name, found), type.upper())
    before = only_record(existing, record)
    await ctx.http.delete(f"/zones/{found.id}/dns_records/{before.id}")
    return Change(before=before, after=None)


@plugin.tool(
    title="Purge the cache",
    effect="destructive",
    keywords=["clear", "flush", "stale", "old version", "invalidate", "refresh"],
    examples=[{"zone": "example.org", "urls": ["https://example.org/app.css"]}],
)
async def cloudflare_purge(
    ctx: Context,
    zone: ZoneName,
    urls: Annotated[list[str], Field(max_length=30)] | None = None,
    everything: bool = False,
) -> Purged:
    """Drop cached pages or files from Cloudflare, so that visitors get the current ones.

    Args:
        urls: Whole addresses, with https:// and without wildcards.
        everything: Drop the whole cache instead, which sends all traffic to the origin for a time.
    """
    if bool(urls) == everything:
        raise InvalidArguments("Give urls, or set everything, but not both.")
    found = await find_zone(ctx, zone)
    for url in urls or ():
        if "*" in url:  # purging by address does not expand it
            raise InvalidArguments(f"{url} has a wildcard. List each address, or set everything.")
        if not f".{urlsplit(url).hostname}".endswith(f".{found.name}"):
            raise InvalidArguments(f"{url} is not a whole address in {found.name}. Correct it.")
    body = {"purge_everything": True} if everything else {"files": urls}
    await ctx.http.post(f"/zones/{found.id}/purge_cache", json=body)
    return Purged(zone=found.name, everything=everything, urls=urls or [])
