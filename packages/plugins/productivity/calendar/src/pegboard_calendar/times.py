"""Days and moments. A plain `date` is a whole day, wherever the reader is."""

from bisect import bisect
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pegboard import InvalidArguments, instants

DAY = timedelta(days=1)
HOUR = timedelta(hours=1)
# The end is exclusive, as the services have it.
Span = tuple[date, date]


def instant(moment: date, zone: ZoneInfo) -> datetime:
    """A day starts at the reader's midnight, and a time with no zone is on the reader's clock."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), zone)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def read_time(text: str, zone: ZoneInfo) -> date:
    """A day or an exact moment to write into an event."""
    text = text.strip().upper()
    if not "1000" <= text < "9000":  # also keeps later sums clear of the calendar's ends
        raise not_a_time(text)
    try:
        if len(text) <= 10:
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise not_a_time(text) from None
    if moment.tzinfo:
        return moment.astimezone(zone)
    found = instants(moment, zone)
    if not found:
        raise InvalidArguments(
            f"{text} does not exist in {zone}: the clocks skip it. Pick another."
        )
    if len(found) > 1:
        both = " or ".join(item.isoformat() for item in found)
        raise InvalidArguments(f"{text} comes twice in {zone}. Write {both}.")
    return found[0]


def not_a_time(text: str) -> InvalidArguments:
    return InvalidArguments(
        f"{text!r} is not a time. Write 2027-05-04T14:00, or 2027-05-04 for a whole day."
    )


def new_span(start: date, end: date | None, zone: ZoneInfo) -> Span:
    """From a start and an end as people give them: the last day counts, and the end is optional."""
    timed = isinstance(start, datetime)
    if not end:
        return start, later(start, HOUR if timed else DAY, zone)
    if isinstance(end, datetime) != timed:
        raise InvalidArguments("Give start and end both as days, or both with a time.")
    end = end if timed else end + DAY
    if utc(end, zone) <= utc(start, zone):
        raise InvalidArguments("The end must come after the start. Correct one of them.")
    return start, end


def moved_span(old: Span, start: date | None, end: date | None, zone: ZoneInfo) -> Span:
    """Without a new end, the event keeps its length."""
    start = start or old[0]
    timed = isinstance(start, datetime)
    if end or isinstance(old[0], datetime) != timed:
        return new_span(start, end, zone)
    length = utc(old[1], zone) - utc(old[0], zone) if timed else old[1] - old[0]
    return start, later(start, length, zone)


def later(moment: date, length: timedelta, zone: ZoneInfo) -> date:
    if isinstance(moment, datetime):  # in UTC, because the clocks may change meanwhile
        return (utc(moment, zone) + length).astimezone(zone)
    return moment + length


def utc(moment: date, zone: ZoneInfo) -> datetime:
    return instant(moment, zone).astimezone(UTC)


def gaps(
    start: float, end: float, busy: list[tuple[float, float]]
) -> Iterator[tuple[float, float]]:
    """The parts of a stretch of Unix time that nothing in `busy`, which is sorted, covers."""
    for begins, ends in busy:
        if begins < end and ends > max(start, begins):
            if begins > start:
                yield start, begins
            start = ends
    if start < end:
        yield start, end


def within(start: float, end: float, free: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The parts of `free`, which is sorted and never overlaps, between two Unix times."""
    first = bisect(free, start, key=lambda stretch: stretch[1])
    last = bisect(free, end, key=lambda stretch: stretch[0])
    return [(max(begins, start), min(ends, end)) for begins, ends in free[first:last]]
