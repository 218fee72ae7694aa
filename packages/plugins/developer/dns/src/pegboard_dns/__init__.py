"""DNS records over HTTPS, and domain registrations over RDAP."""

import base64
import ipaddress
from typing import Annotated, Literal

import dns.exception
import dns.flags
import dns.message
import dns.name
import dns.rcode
from dns.rdata import Rdata
from dns.rdtypes.txtbase import TXTBase
from pydantic import BaseModel, Field

from pegboard import Card, Context, InvalidArguments, Plugin, Table, UpstreamError, map_all
from pegboard_dns.rdap import Registration, registration

plugin = Plugin(
    "dns",
    title="DNS",
    category="developer",
    icon="📡",
    keywords=["domain", "hostname", "network"],
    evidence="recorded replies",
    base_url="https://cloudflare-dns.com/dns-query",
    network=["data.iana.org", "*"],
    instructions="Answers come from a public resolver's cache, so a change can take its ttl to "
    "show. SPF is a TXT record of the domain, and DMARC is one of _dmarc.DOMAIN.",
)

RecordType = Literal[
    "A", "AAAA", "CAA", "CNAME", "DNSKEY", "DS", "HTTPS", "MX", "NS", "SOA", "SRV", "TLSA", "TXT"
]
USUAL_TYPES: list[RecordType] = ["A", "AAAA", "MX", "NS", "TXT"]


class Record(BaseModel):
    name: str
    type: str
    value: str
    ttl_seconds: int


class Answer(BaseModel):
    name: str
    exists: bool = Field(description="False if the name, or what it is an alias of, is unknown.")
    dnssec_validated: bool
    records: list[Record]


class HostNames(BaseModel):
    address: str
    names: list[str]


@plugin.tool(
    title="Look up DNS records",
    keywords=["dig", "nslookup", "resolve", "propagated", "SPF", "DMARC", "points to"],
    examples=[{"name": "example.org", "types": ["A", "MX"]}],
    view=Table("records"),
)
async def dns_lookup(
    ctx: Context, name: str, types: Annotated[list[RecordType], Field(max_length=8)] | None = None
) -> Answer:
    """A domain's DNS records: its IP addresses, mail servers, name servers and more.

    Args:
        name: A domain or host name, or a web or mail address that holds one.
        types: The kinds of record. A, AAAA, MX, NS and TXT by default.
    """
    name = host_name(name)
    replies = await map_all(lambda kind: ask(ctx, name, kind), types or USUAL_TYPES)
    # An alias comes again with the answer for each type.
    records = {(r.name, r.type, r.value): r for reply in replies for r in records_of(reply)}
    return Answer(
        name=name,
        exists=any(reply.rcode() == dns.rcode.NOERROR for reply in replies),
        dnssec_validated=all(reply.flags & dns.flags.AD for reply in replies),
        records=list(records.values()),
    )


@plugin.tool(
    title="Reverse DNS",
    keywords=["PTR", "whose IP", "which server", "crawler", "log"],
    examples=[{"address": "192.0.2.10"}],
    cache=60,
)
async def dns_reverse(ctx: Context, address: str) -> HostNames:
    """The host names that an IP address goes by. Its owner chooses them, so they prove nothing.

    Args:
        address: An IPv4 or IPv6 address.
    """
    try:
        ip = ipaddress.ip_address(address.strip().strip("[]").partition("%")[0])
    except ValueError:
        raise InvalidArguments(
            f"{address!r} is not an IP address. For a name, use dns_lookup."
        ) from None
    records = records_of(await ask(ctx, ip.reverse_pointer, "PTR"))
    names = [record.value.removesuffix(".") for record in records if record.type == "PTR"]
    return HostNames(address=str(ip), names=names)


@plugin.tool(
    title="Domain registration",
    keywords=["whois", "who owns", "available", "taken", "how old", "renewal", "RDAP"],
    examples=[{"domain": "example.org"}],
    cache=3600,
    view=Card("domain"),
)
async def dns_whois(ctx: Context, domain: str) -> Registration:
    """When a domain was registered, when it expires, and with which registrar.

    Args:
        domain: A registered domain such as "example.org", or a web or mail address at it.
    """
    name = host_name(domain)
    if "." not in name:
        raise InvalidArguments(f"Give the domain with its ending, such as {name}.com.")
    return await registration(ctx, name.removeprefix("www.") if name.count(".") > 1 else name)


def host_name(text: str) -> str:
    """The host in a name or an address, as DNS spells it."""
    place = text.strip().split("://", 1)[-1].partition("/")[0].partition("?")[0]
    host = place.rpartition("@")[2].partition(":")[0].lower()
    try:
        name = dns.name.from_unicode(host, idna_codec=dns.name.IDNA_2008_Practical)
    except dns.exception.DNSException as error:
        raise InvalidArguments(f"{text!r} is not a domain name. {error}") from None
    if not host or " " in host or "[" in host or host.replace(".", "").isdigit():
        raise InvalidArguments(
            f"{text!r} is not a domain name. For an IP address, use dns_reverse."
        )
    return name.to_text(omit_final_dot=True)


async def ask(ctx: Context, name: str, kind: str) -> dns.message.Message:
    # The AD flag asks the resolver to say whether DNSSEC validated the answer.
    query = dns.message.make_query(name, kind, id=0, flags=dns.flags.RD | dns.flags.AD)
    response = await ctx.http.get(
        "",
        params={"dns": base64.urlsafe_b64encode(query.to_wire()).decode().rstrip("=")},
        headers={"Accept": "application/dns-message"},
    )
    try:
        reply = dns.message.from_wire(response.content)
    except dns.exception.DNSException:
        raise UpstreamError(
            f"{response.url.host} did not send a DNS message. Check base_url, or try again."
        ) from None
    if reply.rcode() not in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN):
        raise UpstreamError(
            f"The resolver answered {dns.rcode.to_text(reply.rcode())} for {name} {kind}. The "
            "domain's name servers or its DNSSEC may be broken; dns_whois shows how it is set up."
        )
    return reply


def records_of(reply: dns.message.Message) -> list[Record]:
    return [
        Record(
            name=group.name.to_text(omit_final_dot=True),
            type=group.rdtype.name,
            value=value_of(record),
            ttl_seconds=group.ttl,
        )
        for group in reply.answer
        for record in group
    ]


def value_of(record: Rdata) -> str:
    if isinstance(record, TXTBase):  # a long text travels in pieces of 255 bytes
        return b"".join(record.strings).decode(errors="backslashreplace")
    return record.to_text()
