"""Clocks, time zones and date arithmetic."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Self

from pydantic import BaseModel, Field

from pegboard import Card, InvalidArguments, Plugin, add_months, instants
from pegboard_time.reading import read_instant, read_instants, read_zone

plugin = Plugin(
    "time",
    title="Time",
    category="productivity",
    icon="🕰️",
    keywords=["clock", "date", "timezone", "daylight saving"],
    evidence="local",
    instructions="Call time_now rather than assuming today's date, and use these tools rather than "
    "working out zones or dates yourself. For a city that has no zone of its own name, give its "
    "IANA zone.",
)

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

Text = Annotated[str, Field(max_length=100)]
Count = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]


class Moment(BaseModel):
    time: str = Field(description="ISO 8601, with the offset from UTC.")
    weekday: str
    zone: str
    abbreviation: str | None

    @classmethod
    def of(cls, moment: dt.datetime) -> Self:
        return cls(
            time=moment.isoformat(timespec="seconds"),
            weekday=WEEKDAYS[moment.weekday()],
            zone=str(moment.tzinfo),
            abbreviation=moment.tzname(),
        )


class Now(Moment):
    iso_week: int
    unix: int


class Pair(BaseModel):
    source: Moment
    target: Moment


class Conversion(Pair):
    repeated: Pair | None = Field(
        description="The second instant, if the clocks go back and show this time twice."
    )


class Shift(BaseModel):
    start: Moment
    result: Moment
    note: str | None


class Span(BaseModel):
    """Each figure is negative if the end comes first."""

    start: Moment
    end: Moment
    calendar_days: int
    working_days: int = Field(description="Mondays to Fridays, not counting the later date.")
    whole_years: int
    whole_months: int = Field(description="In all, not those left over from the years.")
    hours: float = Field(description="The time that really passes, to two places.")
    seconds: int


@plugin.tool(
    title="Current time",
    keywords=[
        "what time is it",
        "today",
        "what day is it",
        "week number",
        "unix timestamp",
        "what year",
        "local time",
    ],
    examples=[{"zone": "Asia/Tokyo"}],
    view=Card("time"),
)
def time_now(zone: Text | None = None) -> Now:
    """The current date and time, here or anywhere in the world.

    Args:
        zone: An IANA zone or its city, such as "Asia/Tokyo". This machine's by default.
    """
    now = dt.datetime.now(read_zone(zone))
    return Now(**dict(Moment.of(now)), iso_week=now.isocalendar().week, unix=int(now.timestamp()))


@plugin.tool(
    title="Convert a time",
    keywords=["meeting", "my time", "their time", "time difference", "utc", "est", "pst"],
    examples=[
        {
            "time": "2027-03-15 09:00",
            "source_zone": "America/New_York",
            "target_zone": "Europe/Berlin",
        }
    ],
)
def time_convert(
    time: Text, source_zone: Text | None = None, target_zone: Text | None = None
) -> Conversion:
    """What a time in one time zone is in another, allowing for daylight saving.

    Args:
        time: Such as "2027-03-15 09:00", "3pm" (today) or "tomorrow 9:30am".
        source_zone: The zone that it is given in, such as "Asia/Tokyo". This machine's by default.
        target_zone: The zone wanted. This machine's by default.
    """
    target = read_zone(target_zone)
    with within_the_calendar():
        first, *repeated = (
            Pair(source=Moment.of(moment), target=Moment.of(moment.astimezone(target)))
            for moment in read_instants(time, read_zone(source_zone))
        )
    return Conversion(**dict(first), repeated=repeated[0] if repeated else None)


@plugin.tool(
    title="Add or subtract time",
    keywords=[
        "from now",
        "ago",
        "deadline",
        "due date",
        "day of the week",
        "plus",
        "minus",
        "days from today",
        "weekday",
        "what date will it be",
    ],
    examples=[{"time": "2027-01-31 09:00", "months": 1, "zone": "Europe/Berlin"}],
)
def time_shift(
    time: Text = "now",
    years: Count = 0,
    months: Count = 0,
    weeks: Count = 0,
    days: Count = 0,
    hours: Count = 0,
    minutes: Count = 0,
    zone: Text | None = None,
) -> Shift:
    """The date and time that comes a while after or before another. Negative numbers go back.

    Days and longer keep the time on the clock; hours and minutes are time that really passes.

    Args:
        time: Where to start, such as "2027-01-31" or "tomorrow 9am".
        years: Years to add.
        months: Months to add. A day that the month lacks becomes its last.
        weeks: Weeks to add.
        days: Days to add.
        hours: Hours to add.
        minutes: Minutes to add.
        zone: An IANA zone or its city. This machine's by default.
    """
    place, note = read_zone(zone), None
    with within_the_calendar():
        moved = start = read_instant(time, place)
        if years or months or weeks or days:
            moved = add_months(start, years * 12 + months) + dt.timedelta(days, weeks=weeks)
            note = clock_change_note(moved, place)
        end = moved.astimezone(dt.UTC) + dt.timedelta(hours=hours, minutes=minutes)
        return Shift(start=Moment.of(start), result=Moment.of(end.astimezone(place)), note=note)


@plugin.tool(
    title="Time between dates",
    keywords=[
        "how long until",
        "since",
        "countdown",
        "how old",
        "age",
        "duration",
        "business days",
        "how long ago",
        "days left",
    ],
    examples=[{"start": "2027-01-04", "end": "2027-03-31", "zone": "Europe/Berlin"}],
)
def time_between(start: Text, end: Text = "now", zone: Text | None = None) -> Span:
    """How many days, working days, months or hours lie between two dates or times.

    Args:
        start: Such as "2027-01-04", "2027-01-04 09:00", "today" or "now".
        end: In the same form. Add an offset, as in "2027-01-04T09:00+09:00", for another zone.
        zone: An IANA zone or its city. This machine's by default.
    """
    place = read_zone(zone)
    with within_the_calendar():
        first, last = read_instant(start, place), read_instant(end, place)
        # Subtracting two times of one zone would ignore a change of the clocks.
        seconds = round(last.timestamp() - first.timestamp())
    sign, earlier, later = (1, first, last) if seconds >= 0 else (-1, last, first)
    months = whole_months(earlier, later)
    return Span(
        start=Moment.of(first),
        end=Moment.of(last),
        calendar_days=(last.date() - first.date()).days,
        working_days=sign * working_days(earlier.date(), later.date()),
        whole_years=sign * (months // 12),
        whole_months=sign * months,
        hours=round(seconds / 3600, 2),
        seconds=seconds,
    )


@contextmanager
def within_the_calendar() -> Iterator[None]:
    try:
        yield
    except (OverflowError, ValueError):
        raise InvalidArguments("That falls outside the years 1 to 9999. Check it.") from None


def clock_change_note(moment: dt.datetime, zone: dt.tzinfo) -> str | None:
    found = instants(moment.replace(tzinfo=None), zone)
    if not found:
        return f"{moment:%H:%M} does not exist on {moment.date()}, so it moved on with the clocks."
    if len(found) > 1:
        return f"{moment:%H:%M} happens twice on {moment.date()}. The first was used."
    return None


def whole_months(earlier: dt.datetime, later: dt.datetime) -> int:
    months = (later.year - earlier.year) * 12 + later.month - earlier.month
    return months - (months > 0 and add_months(earlier, months) > later)


def working_days(earlier: dt.date, later: dt.date) -> int:
    weeks, rest = divmod((later - earlier).days, 7)
    return weeks * 5 + sum((earlier.weekday() + day) % 7 < 5 for day in range(rest))
