"""Calendars on Google Calendar."""

from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from pegboard import Context, NotFound, html_to_text
from pegboard_calendar.models import Calendar, Changes, Event, Target, changed_meanwhile
from pegboard_calendar.times import Span, instant

Row = dict[str, Any]


class Google:
    def __init__(self, ctx: Context, api: str, entry: Row, zone: ZoneInfo) -> None:
        self.ctx, self.url, self.zone = ctx, f"{api}/calendars/{{calendar}}/events", zone
        self.calendar = Calendar(
            id=entry["id"],
            name=entry.get("summaryOverride") or entry["summary"],
            service="google",
            writable=entry["accessRole"].startswith(("owner", "writer")),
            own=entry["accessRole"] == "owner",
        )

    async def events(self, start: datetime, end: datetime) -> list[Event]:
        period = {"timeMin": start.isoformat(), "timeMax": end.isoformat()}
        params = {**period, "singleEvents": True, "maxResults": 2500}
        rows = await get_all(self.ctx, self.url, {"calendar": self.calendar.id}, params)
        return [self.describe(row) for row in rows if row.get("status") != "cancelled"]

    async def create(self, texts: dict[str, str], span: Span, rule: str | None) -> Event:
        body = texts | self.times(span) | ({"recurrence": [f"RRULE:{rule}"]} if rule else {})
        reply = await self.ctx.http.post(self.url, path={"calendar": self.calendar.id}, json=body)
        return self.describe(reply.json())

    async def update(self, target: Target, changes: Changes) -> Event:
        row = await self.open(target)
        span = changes.span(span_of(row), self.zone)
        body = changes.texts | (self.times(span) if span else {})
        return self.describe((await self.send("PATCH", row["id"], row["etag"], json=body)).json())

    async def delete(self, target: Target) -> Event:
        row = await self.open(target)
        await self.send("DELETE", row["id"], row["etag"])
        return self.describe(row)

    async def open(self, target: Target) -> Row:
        row: Row = (await self.send("GET", target.id)).json()
        # The id of a whole series must not stand in for one of its dates.
        if row.get("status") == "cancelled" or ("recurrence" in row and not target.series):
            raise NotFound("No single event has that id. Find it with calendar_events.")
        target.require_unchanged(row["etag"])
        if target.series and "recurringEventId" in row:
            row = (await self.send("GET", row["recurringEventId"])).json()
        return row

    async def send(self, method: str, event: str, etag: str | None = None, **options: Any) -> Any:
        reply = await self.ctx.http.request(
            method,
            f"{self.url}/{{event}}",
            path={"calendar": self.calendar.id, "event": event},
            headers={"If-Match": etag},
            accept=(412,),
            **options,
        )
        if not reply.is_success:
            raise changed_meanwhile()
        return reply

    def times(self, span: Span) -> Row:
        """A patch merges fields, so the form that is not used has to be cleared."""
        return {
            name: {"date": None, "dateTime": instant(moment, self.zone), "timeZone": self.zone.key}
            if isinstance(moment, datetime)
            else {"date": moment, "dateTime": None, "timeZone": None}
            for name, moment in zip(("start", "end"), span, strict=True)
        }

    def describe(self, row: Row) -> Event:
        declined = any(
            guest.get("self") and guest["responseStatus"] == "declined"
            for guest in row.get("attendees", ())
        )
        notes = row.get("description")  # text, or HTML if it was written in Google's editor
        return Event.of(
            span_of(row),
            self.zone,
            id=row["id"],
            etag=row["etag"],
            calendar=self.calendar.name,
            title=row.get("summary"),
            location=row.get("location"),
            description=html_to_text(notes) if notes and "</" in notes else notes,
            repeats="recurringEventId" in row or "recurrence" in row,
            busy=row.get("transparency") != "transparent" and not declined,
        )


async def get_all(ctx: Context, url: str, path: dict[str, str], params: Row) -> list[Row]:
    """A page can be short, or empty, and still be followed by another."""
    rows, token = [], None
    while True:
        page = (await ctx.http.get(url, path=path, params={**params, "pageToken": token})).json()
        rows += page["items"]
        if not (token := page.get("nextPageToken")):
            return rows


def span_of(row: Row) -> Span:
    start, end = (
        datetime.fromisoformat(side["dateTime"])
        if "dateTime" in side
        else date.fromisoformat(side["date"])
        for side in (row["start"], row["end"])
    )
    return start, end
