"""Calendars and events, whichever service holds them."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import Any, Protocol, Self, runtime_checkable
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, field_serializer

from pegboard import InvalidArguments, shorten
from pegboard_calendar.times import DAY, Span, instant, moved_span


class Calendar(BaseModel):
    id: str
    name: str
    service: str
    writable: bool
    own: bool = Field(default=True, description="False for one that is shared with the user.")


class Event(BaseModel):
    id: str
    version: str = Field(description="Needed to change or delete it.")
    calendar: str
    title: str | None
    start: datetime | date
    end: datetime | date = Field(description="For an all-day event, its last day.")
    location: str | None
    description: str | None
    repeats: bool
    busy: bool

    @classmethod
    def of(cls, span: Span, zone: ZoneInfo, *, etag: str, **more: Any) -> Self:
        start, end = span
        timed = isinstance(start, datetime)
        return cls(
            start=instant(start, zone) if timed else start,
            end=instant(end, zone) if timed else max(end - DAY, start),
            version=version_of(etag),
            **more,
        )

    @field_serializer("description")
    def shortened(self, description: str | None) -> str | None:
        """Only on the way out, so that a search reads all of it."""
        return description and shorten(description, 1000)

    def seconds(self, zone: ZoneInfo) -> tuple[float, float]:
        """Its start and end as Unix times, which also compare rightly in a repeated hour."""
        end = self.end + (timedelta() if isinstance(self.end, datetime) else DAY)
        return instant(self.start, zone).timestamp(), instant(end, zone).timestamp()


@dataclass(frozen=True)
class Target:
    """The event that a write is for, as it was read."""

    id: str
    version: str
    series: bool

    def require_unchanged(self, etag: str) -> None:
        if version_of(etag) != self.version:
            raise changed_meanwhile()


@dataclass(frozen=True)
class Changes:
    """`texts` are keyed summary, location and description, and a blank one is removed."""

    texts: dict[str, str]
    start: date | None
    end: date | None

    def span(self, old: Span, zone: ZoneInfo) -> Span | None:
        """The new span, or None if the event stays where it is."""
        return moved_span(old, self.start, self.end, zone) if self.start or self.end else None


class Store(Protocol):
    """One calendar."""

    calendar: Calendar

    async def events(self, start: datetime, end: datetime) -> list[Event]: ...


@runtime_checkable
class WritableStore(Store, Protocol):
    async def create(self, texts: dict[str, str], span: Span, rule: str | None) -> Event: ...
    async def update(self, target: Target, changes: Changes) -> Event: ...
    async def delete(self, target: Target) -> Event: ...


def version_of(etag: str) -> str:
    """An ETag can be long and holds quotes, which a model would have to copy exactly."""
    return sha256(etag.encode()).hexdigest()[:8]


def changed_meanwhile() -> InvalidArguments:
    return InvalidArguments(
        "The event or its series has changed since that version, so it was left as it is. Read it "
        "again with calendar_events, and check that the change is still wanted."
    )
