"""The calendars that the user has set up, and choosing among them."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, SecretStr

from pegboard import (
    Context,
    Env,
    InvalidArguments,
    PermissionDenied,
    map_all,
    only_match,
    parse_moment,
    time_range,
)
from pegboard_calendar.google import Google, get_all
from pegboard_calendar.models import Event, Store, WritableStore
from pegboard_calendar.times import DAY


class Config(BaseModel):
    caldav_url: str | None = Field(
        None, description="A CalDAV server, or one calendar on it, with username and password."
    )
    username: str | None = Field(None, description="The user name for CalDAV.")
    ics_url: Annotated[SecretStr | None, Env("CALENDAR_ICS_URL")] = Field(
        None, description="A calendar's secret ICS address, to read only."
    )
    google_url: str = Field(
        "https://www.googleapis.com/calendar/v3", description="Google Calendar's API."
    )
    timezone: str | None = Field(None, description="The user's zone. This machine's by default.")


async def all_stores(ctx: Context[Config], zone: ZoneInfo) -> list[Store]:
    # Imported here because icalendar is slow to load.
    from pegboard_calendar.caldav import CalDav, discover
    from pegboard_calendar.feed import Feed

    config, url = ctx.config, ctx.config.caldav_url
    stores: list[Store] = []
    if url:
        found = await ctx.remember("caldav", lambda: discover(ctx, url), seconds=60)
        stores += [CalDav(ctx, collection, zone) for collection in found]
    if ctx.has_key("google"):
        api = config.google_url.rstrip("/")
        entries = await get_all(
            ctx, f"{api}/users/me/calendarList", {}, {"minAccessRole": "reader"}
        )
        stores += [Google(ctx, api, entry, zone) for entry in entries]
    if config.ics_url:
        stores.append(Feed(ctx, config.ics_url.get_secret_value(), zone))
    return stores


def named(name: str, stores: list[Store]) -> Store:
    return only_match(name, stores, lambda s: (s.calendar.name, s.calendar.id), what="calendar")


async def to_read(ctx: Context[Config], names: list[str] | None, zone: ZoneInfo) -> list[Store]:
    stores = await all_stores(ctx, zone)
    chosen = [named(name, stores) for name in names or ()]
    found = [store for store in stores if (store in chosen if names else store.calendar.own)]
    if not found:  # or the user would seem to be free at all times
        raise InvalidArguments("The user has no calendar of their own. See calendar_calendars.")
    return found


async def to_write(ctx: Context[Config], name: str | None, zone: ZoneInfo) -> WritableStore:
    stores = await all_stores(ctx, zone)
    writable = [
        store
        for store in ([named(name, stores)] if name else stores)
        if isinstance(store, WritableStore) and store.calendar.writable
    ]
    if not writable:
        raise PermissionDenied(
            f"{name or 'Every calendar'} is read-only. Use a CalDAV or Google calendar that the "
            "user may change."
        )
    if len(writable) > 1:
        names = ", ".join(store.calendar.name for store in writable)
        raise InvalidArguments(f"Say which calendar: {names}.")
    return writable[0]


def period(start: str, end: str | None, zone: ZoneInfo) -> tuple[datetime, datetime]:
    if not end:
        first = parse_moment(start, zone)
        return first, first + 7 * DAY
    first, last = time_range(start, end, zone)
    if last - first > 366 * DAY:
        raise InvalidArguments("That is over a year. Ask for a shorter period.")
    return first, last


async def events_in(
    stores: list[Store], start: datetime, end: datetime, zone: ZoneInfo
) -> list[Event]:
    # A service places all-day events by its own zone, so ask for more and choose here.
    found = await map_all(lambda store: store.events(start - 2 * DAY, end + 2 * DAY), stores)
    first, last = start.timestamp(), end.timestamp()

    def overlaps(event: Event) -> bool:
        begins, ends = event.seconds(zone)
        return begins < last and (ends > first or begins == first)

    events = [event for events in found for event in events if overlaps(event)]
    return sorted(events, key=lambda event: (event.seconds(zone), event.calendar, event.id))
