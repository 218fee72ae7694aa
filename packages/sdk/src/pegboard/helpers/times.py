"""Zones, moments and spans as people write them."""

import calendar
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from pegboard.core.errors import InvalidArguments
from pegboard.core.text import did_you_mean

_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), "seconds"),
    **dict.fromkeys(("m", "min", "minute"), "minutes"),
    **dict.fromkeys(("h", "hr", "hour"), "hours"),
    **dict.fromkeys(("d", "day"), "days"),
    **dict.fromkeys(("w", "wk", "week"), "weeks"),
    **dict.fromkeys(("mo", "month"), "months"),
    **dict.fromkeys(("y", "yr", "year"), "years"),
}
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def local_zone() -> ZoneInfo:
    """This machine's IANA zone; UTC if it has only an abbreviation such as CEST, or none."""
    import tzlocal

    try:
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError, OSError):
        return ZoneInfo("UTC")


def find_zone(name: str | None) -> ZoneInfo:
    """A zone by its IANA name or its city, in any case. None or "local" is this machine's."""
    key = (name or "local").strip().lower().replace(" ", "_")
    if key == "local":
        return local_zone()
    if key not in _zones():
        raise InvalidArguments(
            f"{name!r} is not a time zone.{did_you_mean(name or '', set(_zones().values()))} "
            "Use an IANA name, such as Europe/Berlin or America/New_York."
        )
    return ZoneInfo(_zones()[key])


@cache
def _zones() -> dict[str, str]:
    # Bare abbreviations are left out: EST has no summer time, which is rarely what is meant.
    names = sorted(name for name in available_timezones() if "/" in name or name in ("UTC", "GMT"))
    places = (name for name in reversed(names) if not name.startswith("Etc/"))
    cities = {name.rpartition("/")[2].lower(): name for name in places}
    return cities | {name.lower(): name for name in names}


def instants(wall: datetime, zone: tzinfo) -> list[datetime]:
    """When clocks in `zone` show this naive time: once, never (skipped) or twice (repeated)."""
    first, second = (wall.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.astimezone(UTC).astimezone(zone).replace(tzinfo=None) != wall:
        return []
    return [first] if first.utcoffset() == second.utcoffset() else [first, second]


def add_months(moment: datetime, months: int) -> datetime:
    """The same day of another month, or that month's last day."""
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return moment.replace(year=year, month=month + 1, day=min(moment.day, last))


def parse_moment(text: str, zone: tzinfo = UTC, *, end_of_day: bool = False) -> datetime:
    """Read an ISO date or time, "4 Jan 2027", "now", "yesterday", "3 weeks ago" or "in 2 days".

    A bare span such as "7d" lies in the past. A date is its first instant or, with `end_of_day`,
    the first instant of the next day.
    """
    try:
        moment = _read_moment(text.strip().lower(), zone, end_of_day)
    except (ValueError, OverflowError):
        moment = None
    if not moment or not 1000 <= moment.year < 9000:  # further out, date arithmetic overflows
        raise InvalidArguments(
            f'{text!r} is not a time. Write 2027-03-31, 2027-03-31T14:00, "yesterday" or "7d".'
        )
    return moment


def _read_moment(words: str, zone: tzinfo, end_of_day: bool) -> datetime:
    now = datetime.now(zone).replace(microsecond=0)
    if words == "now":
        return now
    span = re.fullmatch(r"(in |\+|-|last |past )?([0-9]{1,6}) ?([a-z]+?)s?( ago)?", words)
    if span and (unit := _UNITS.get(span[3])):
        count = int(span[2]) * (1 if span[1] in ("in ", "+") else -1)
        if unit in ("months", "years"):
            return add_months(now, count * (12 if unit == "years" else 1))
        start = now if unit in ("days", "weeks") else now.astimezone(UTC)  # clocks may change
        return (start + timedelta(**{unit: count})).astimezone(zone)
    if words in _NAMED_DAYS:
        day = now.date() + timedelta(_NAMED_DAYS[words])
    elif written := _written_day(words):
        day = written
    elif len(words) <= 10:
        day = date.fromisoformat(words)
    else:
        moment = datetime.fromisoformat(words.upper())
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return datetime(day.year, day.month, day.day, tzinfo=zone) + timedelta(end_of_day)


def _written_day(words: str) -> date | None:
    """Only forms that cannot be read in two ways, which 01/04/2027 can."""
    plain = " ".join(re.sub(r"(?<=[0-9])(st|nd|rd|th)\b|,", " ", words).split())
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y/%m/%d"):
        with suppress(ValueError):
            return datetime.strptime(plain, form).replace(tzinfo=UTC).date()
    return None


def time_range(start: str, end: str | None = None, zone: tzinfo = UTC) -> tuple[datetime, datetime]:
    """From `start` up to `end`, which is now by default. An end date includes that whole day."""
    first, last = parse_moment(start, zone), parse_moment(end or "now", zone, end_of_day=True)
    if first >= last:
        raise InvalidArguments(f"The start ({start}) must come before the end ({end or 'now'}).")
    return first, last


def from_unix(seconds: float | str) -> datetime:
    """A Unix time in UTC, to the second. Divide milliseconds by 1,000 first."""
    return datetime.fromtimestamp(int(float(seconds)), UTC)


def utc_now() -> datetime:
    """The present in UTC, to the second, for an as-of time."""
    return datetime.now(UTC).replace(microsecond=0)
