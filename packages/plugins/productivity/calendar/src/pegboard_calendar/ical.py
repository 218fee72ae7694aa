"""iCalendar files: reading their occurrences, and editing them in place."""

from datetime import UTC, date, datetime
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from pegboard import InvalidArguments, NotFound, UpstreamError, shorten
from pegboard_calendar.models import Changes, Event
from pegboard_calendar.rules import is_excessive
from pegboard_calendar.times import DAY, Span

TEXTS = ("summary", "location", "description")


class Text(icalendar.vText):
    r"""icalendar would write the \N of C:\Notes as a line break."""

    def to_ical(self) -> bytes:
        return rb"\\".join(icalendar.vText(part).to_ical() for part in self.split("\\"))


class File:
    """On a CalDAV server a file is one event, or one series with its exceptions.

    An event's id is the file's name and, in a series, a slash and the start that the rule gave it.
    """

    def __init__(self, data: bytes, name: str, etag: str, calendar: str, zone: ZoneInfo) -> None:
        self.root: Any = icalendar.Calendar.from_ical(data)
        self.name, self.etag, self.calendar, self.zone = name, etag, calendar, zone
        self.repeating = {
            event.get("uid")
            for event in self.root.events
            if any(key in event for key in ("rrule", "rdate", "recurrence-id"))
        }

    def events(self, start: datetime, end: datetime) -> list[Event]:
        found = self.occurrences(start, end)
        return [self.describe(event) for event in found if event.get("status") != "CANCELLED"]

    def occurrences(self, start: date, end: date) -> list[Any]:
        for event in self.root.events:
            if any(is_excessive(rule, end.year - event.start.year + 1) for rule in event.rrules):
                title = shorten(str(event.get("summary", "An event")), 100)
                raise UpstreamError(  # left out, it would make the user seem free
                    f"{title!r} in {self.calendar} repeats too often to list. Ask the user to "
                    "change or delete it in their calendar app, or name other calendars."
                )
        return list(recurring_ical_events.of(self.root).between(start, end))

    def describe(self, event: Any) -> Event:
        repeats = event.get("uid") in self.repeating
        name = self.name or event.get("uid")
        return Event.of(
            (event.start, event.end),
            self.zone,
            id=f"{name}/{key_of(event)}" if repeats else str(name),
            etag=self.etag,
            calendar=self.calendar,
            title=event.get("summary"),
            location=event.get("location"),
            description=event.get("description"),
            repeats=repeats,
            busy=event.get("transp") != "TRANSPARENT",
        )

    def find(self, key: str) -> Any:
        """The event itself, an exception to the series, or a new copy of an occurrence."""
        if not self.repeating:
            if key:  # an edit to a copy would be lost
                raise no_such_event()
            return self.root.events[0]
        for event in self.root.events:
            if "recurrence-id" in event and key_of(event) == key:
                return event
        try:
            day = date.fromisoformat(key[:8])
        except ValueError:
            raise no_such_event() from None
        for event in self.occurrences(day - 2 * DAY, day + 2 * DAY):
            if key_of(event) == key:
                return event
        raise no_such_event()

    def update(self, key: str, series: bool, changes: Changes) -> None:
        event = self.find(key)
        if series and self.repeating:
            self.update_series(event, changes.texts)
            return
        if self.repeating:
            self.require_plain_series()
            if not any(event is known for known in self.root.events):
                self.root.add_component(event)
        edit(event, changes.texts, changes.span((event.start, event.end), self.zone))

    def update_series(self, named: Any, texts: dict[str, str]) -> None:
        """Other exceptions follow the series, except in a field where they already differ."""
        before = dict(self.master() or named)
        for event in self.root.events:
            shared = {
                name: text
                for name, text in texts.items()
                if event is named or event.get(name) == before.get(name.upper())
            }
            edit(event, shared, None)

    def leave_out(self, event: Any) -> None:
        self.require_plain_series()
        self.root.subcomponents = [part for part in self.root.subcomponents if part is not event]
        if master := self.master():
            master.add("exdate", event["recurrence-id"].dt)
            edit(master, {}, None)

    def master(self) -> Any:
        return next((event for event in self.root.events if "recurrence-id" not in event), None)

    def require_plain_series(self) -> None:
        marks = (event["recurrence-id"] for event in self.root.events if "recurrence-id" in event)
        if any("range" in mark.params for mark in marks):
            raise InvalidArguments(
                "In this series one change stands for all later dates, so a single date cannot be "
                "changed here. Ask the user to do it in their calendar app."
            )


def new_file(texts: dict[str, str], span: Span, rule: str | None) -> tuple[str, Any]:
    """A name and the contents for a new event."""
    uid, event = str(uuid4()), icalendar.Event()
    event.add("uid", uid)
    edit(event, texts, span)
    if rule:
        try:
            event.add("rrule", icalendar.vRecur.from_ical(rule))
        except ValueError as error:
            raise InvalidArguments(f"That is not a rule for repeating ({error}). Fix it.") from None
    root = icalendar.Calendar({"version": "2.0", "prodid": "-//Pegboard//Calendar//EN"})
    root.add_component(event)
    return f"{uid}.ics", root


def edit(event: Any, texts: dict[str, str], span: Span | None) -> None:
    for name, text in texts.items():
        event.pop(name, None)
        if text:
            event.add(name, text)
    if span:
        if "dtstart" in event:  # tells guests' calendars that this supersedes their copy
            event.sequence += 1
        for name in ("dtstart", "dtend", "duration"):
            event.pop(name, None)
        for name, moment in zip(("dtstart", "dtend"), span, strict=True):
            # A local time would mean the first pass through a repeated hour.
            if isinstance(moment, datetime) and moment.fold:
                moment = moment.astimezone(UTC)
            event.add(name, moment)
    event.DTSTAMP = event.LAST_MODIFIED = datetime.now(UTC)


def serialize(root: Any) -> bytes:
    for event in root.events:
        for name in TEXTS:
            if isinstance(text := event.get(name), icalendar.vText):
                event[name] = Text(text, params=text.params)
    root.add_missing_timezones()
    return bytes(root.to_ical())


def key_of(event: Any) -> str:
    """The start that the rule gave an occurrence, which stays the same when it is moved."""
    moment = event.get("recurrence-id", event["dtstart"]).dt
    if isinstance(moment, datetime) and moment.tzinfo:
        moment = moment.astimezone(UTC)
    return str(icalendar.vDDDTypes(moment).to_ical().decode())


def no_such_event() -> NotFound:
    return NotFound("The calendar has no event with that id. Find it with calendar_events.")
