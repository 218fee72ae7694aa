"""Domain registrations, from the registries' RDAP servers."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Context, NotFound

BOOTSTRAP = "https://data.iana.org/rdap/dns.json"


class Registration(BaseModel):
    domain: str
    registrar: str | None
    registrant: str | None = Field(description="The owner, whom most registries withhold.")
    registered: datetime | None
    expires: datetime | None
    changed: datetime | None
    status: list[str] | None
    name_servers: list[str]
    dnssec: bool | None
    source: str


async def registration(ctx: Context, domain: str) -> Registration:
    server = await find_server(ctx, domain)
    reply = await ctx.http.get(
        f"{server.rstrip('/')}/domain/{{domain}}",
        path={"domain": domain},
        headers={"Accept": "application/rdap+json"},
        accept=(404,),
    )
    if not reply.is_success:
        raise NotFound(
            f"{reply.url.host} has no registration for {domain}. If that is a subdomain, give the "
            "domain above it. Otherwise it may be free or reserved; a registrar can say which."
        )
    found = reply.json()
    events = {event["eventAction"]: event["eventDate"] for event in found.get("events", ())}
    return Registration(
        domain=found["ldhName"].lower(),
        registrar=name_of(found, "registrar"),
        registrant=name_of(found, "registrant"),
        registered=events.get("registration"),
        expires=events.get("expiration"),
        changed=events.get("last changed") or events.get("last update"),
        status=found.get("status"),
        name_servers=[host["ldhName"].lower() for host in found.get("nameservers", ())],
        dnssec=found.get("secureDNS", {}).get("delegationSigned"),
        source=reply.url.host,
    )


async def find_server(ctx: Context, domain: str) -> str:
    services = (await ctx.http.get(BOOTSTRAP, cache=86400)).json()["services"]
    servers: dict[str, list[str]] = {end: urls for ends, urls in services for end in ends}
    ending = max((end for end in servers if domain.endswith(f".{end}")), key=len, default=None)
    if not ending:
        raise NotFound(
            f"IANA lists no RDAP server for .{domain.rpartition('.')[2]}, so nothing is known of "
            f"{domain}, which may well be registered. Try that registry's own website."
        )
    return max(servers[ending], key=lambda url: url.startswith("https:"))


def name_of(domain: dict[str, Any], role: str) -> str | None:
    """Contacts are jCards, which are lists of [name, parameters, type, value]."""
    for entity in domain.get("entities", ()):
        if role in entity.get("roles", ()) and "vcardArray" in entity:
            card = {field[0]: field[3] for field in entity["vcardArray"][1]}
            name = card.get("org") or card.get("fn")
            return ", ".join(name) if isinstance(name, list) else name or None
    return None
