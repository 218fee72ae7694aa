"""Calendars on a CalDAV server (RFC 4791)."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from pegboard import Context, NotConfigured, in_thread
from pegboard_calendar.ical import File, new_file, no_such_event, serialize
from pegboard_calendar.models import Calendar, Changes, Event, Target, changed_meanwhile
from pegboard_calendar.times import Span

NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMES.items())
PROPERTIES = f"""<d:propfind {XMLNS}><d:prop>
    <d:resourcetype/><d:displayname/><d:current-user-principal/><d:current-user-privilege-set/>
    <c:calendar-home-set/><c:supported-calendar-component-set/>
</d:prop></d:propfind>"""
CONTENTS = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
WRITING = {"{DAV:}all", "{DAV:}write", "{DAV:}write-content"}


@dataclass(frozen=True)
class Resource:
    """One entry of a multi-status reply."""

    url: str
    element: ElementTree.Element

    @property
    def name(self) -> str:
        return unquote(self.url.rstrip("/").rpartition("/")[2])

    def find(self, path: str) -> list[ElementTree.Element]:
        return self.element.findall(f"d:propstat/d:prop/{path}", NAMES)

    def text(self, path: str) -> str:
        return next((found.text for found in self.find(path) if found.text), "")

    def holds_events(self) -> bool:
        kinds = [kind.get("name") for kind in self.find("c:supported-calendar-component-set/*")]
        return bool(self.find("d:resourcetype/c:calendar")) and (not kinds or "VEVENT" in kinds)


class CalDav:
    def __init__(self, ctx: Context, collection: Resource, zone: ZoneInfo) -> None:
        self.ctx, self.url, self.zone = ctx, collection.url.rstrip("/") + "/", zone
        rights = {right.tag for right in collection.find("d:current-user-privilege-set/*/*")}
        self.calendar = Calendar(
            id=collection.name,
            name=collection.text("d:displayname") or collection.name,
            service="caldav",
            writable=not rights or bool(rights & WRITING),
        )

    async def events(self, start: datetime, end: datetime) -> list[Event]:
        first, last = (f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}" for moment in (start, end))
        body = f"""<c:calendar-query {XMLNS}>{CONTENTS}<c:filter>
            <c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
                <c:time-range start="{first}" end="{last}"/>
            </c:comp-filter></c:comp-filter>
        </c:filter></c:calendar-query>"""
        found = await ask(self.ctx, "REPORT", self.url, body, depth=1)
        return await in_thread(
            lambda: [event for file in self.files(found) for event in file.events(start, end)]
        )

    async def create(self, texts: dict[str, str], span: Span, rule: str | None) -> Event:
        name, root = new_file(texts, span, rule)
        await self.save(name, root, {"If-None-Match": "*"})
        file = await self.load(name)
        return file.describe(file.master())

    async def update(self, target: Target, changes: Changes) -> Event:
        file, key = await self.open(target)
        file.update(key, target.series, changes)
        await self.save(file.name, file.root, {"If-Match": file.etag})
        file = await self.load(file.name)  # for the new ETag, which a server need not send
        return file.describe(file.find(key))

    async def delete(self, target: Target) -> Event:
        file, key = await self.open(target)
        event = file.find(key)
        if file.repeating and not target.series:
            file.leave_out(event)
            if file.root.events:
                await self.save(file.name, file.root, {"If-Match": file.etag})
                return file.describe(event)
        await self.write("DELETE", file.name, {"If-Match": file.etag})
        return file.describe(event)

    async def open(self, target: Target) -> tuple[File, str]:
        name, _, key = target.id.partition("/")
        file = await self.load(name)
        target.require_unchanged(file.etag)
        return file, key

    async def load(self, name: str) -> File:
        # Not a GET: a proxy that compresses the reply also alters its ETag header.
        href = escape(urlsplit(self.address(name)).path)
        body = (
            f"<c:calendar-multiget {XMLNS}>{CONTENTS}<d:href>{href}</d:href></c:calendar-multiget>"
        )
        files = self.files(await ask(self.ctx, "REPORT", self.url, body, depth=1))
        if not files:
            raise no_such_event()
        return files[0]

    def files(self, found: list[Resource]) -> list[File]:
        return [
            File(data.encode(), item.name, item.text("d:getetag"), self.calendar.name, self.zone)
            for item in found
            if (data := item.text("c:calendar-data"))
        ]

    async def save(self, name: str, root: Any, condition: dict[str, str]) -> None:
        headers = {"Content-Type": "text/calendar; charset=utf-8", **condition}
        await self.write("PUT", name, headers, await in_thread(serialize, root))

    async def write(
        self, method: str, name: str, headers: dict[str, str], data: bytes = b""
    ) -> None:
        reply = await self.ctx.http.request(
            method, self.address(name), headers=headers, content=data, accept=(412,)
        )
        if not reply.is_success:
            raise changed_meanwhile()

    def address(self, name: str) -> str:
        if name in ("", ".", ".."):  # those would name the whole calendar
            raise no_such_event()
        return self.url + quote(name, safe="@")


async def discover(ctx: Context, url: str) -> list[Resource]:
    """The calendar at `url` or else, by way of the principal, all of the user's."""
    found = (await ask(ctx, "PROPFIND", url, PROPERTIES, depth=0))[0]
    if found.holds_events():
        return [found]
    principal = linked(found, "d:current-user-principal")
    home = linked(
        (await ask(ctx, "PROPFIND", principal, PROPERTIES, depth=0))[0], "c:calendar-home-set"
    )
    listed = await ask(ctx, "PROPFIND", home, PROPERTIES, depth=1)
    return [resource for resource in listed if resource.holds_events()]


def linked(resource: Resource, name: str) -> str:
    if not (href := resource.text(f"{name}/d:href")):
        raise NotConfigured(
            "The server at caldav_url did not say where the calendars are. Check that it is the "
            "CalDAV address, and that username and password are set."
        )
    url = urljoin(resource.url, href.strip())
    if urlsplit(url).hostname != urlsplit(resource.url).hostname:
        raise NotConfigured(
            f"The calendars are on another host, which is not sent the password. If you trust it, "
            f"set caldav_url to {url}."
        )
    return url


async def ask(ctx: Context, method: str, url: str, body: str, *, depth: int) -> list[Resource]:
    headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
    reply = await ctx.http.request(method, url, headers=headers, content=body, read_only=True)
    if reply.status_code != 207:
        raise NotConfigured(
            f"{reply.url.host} did not answer as a CalDAV server. Check caldav_url."
        )
    return [
        Resource(urljoin(str(reply.url), item.findtext("d:href", "", NAMES).strip()), item)
        for item in ElementTree.fromstring(reply.content).findall("d:response", NAMES)
    ]
