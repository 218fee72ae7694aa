"""Zones and clock times as people write them."""

import datetime as dt
import re

from pegboard import InvalidArguments, find_zone, instants, parse_moment

# People say "EST" all year round, so each stands for a region and not for a fixed offset.
_REGIONS = {
    **dict.fromkeys(("ET", "EST", "EDT", "EASTERN"), "America/New_York"),
    **dict.fromkeys(("CT", "CDT", "CENTRAL"), "America/Chicago"),
    **dict.fromkeys(("MT", "MST", "MDT", "MOUNTAIN"), "America/Denver"),
    **dict.fromkeys(("PT", "PST", "PDT", "PACIFIC"), "America/Los_Angeles"),
    **dict.fromkeys(("CET", "CEST"), "Europe/Berlin"),
    **dict.fromkeys(("EET", "EEST"), "Europe/Athens"),
    **dict.fromkeys(("AEST", "AEDT"), "Australia/Sydney"),
    "JST": "Asia/Tokyo",
    "KST": "Asia/Seoul",
}
_AMBIGUOUS = {
    "CST": "America/Chicago or Asia/Shanghai",
    "IST": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "BST": "Europe/London or Asia/Dhaka",
}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(0?[0-9]|1[0-4])(?::?([0-5][0-9]))?")
_ISO_WITHOUT_OFFSET = re.compile(r"[0-9-]{8,10}[t ][0-9:.]+")
_DAY_AND_CLOCK = re.compile(
    r"(?:(?P<day>today|tomorrow|yesterday|[0-9]{4}-[0-9]{2}-[0-9]{2}),? (?:at )?)?"
    r"(?P<hour>[0-9]{1,2})(?=:| ?[ap]m)(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?)?"
    r" ?(?P<half>[ap]m)?"
)


def read_zone(name: str | None) -> dt.tzinfo:
    """A zone by name, city, abbreviation or offset. None is this machine's."""
    key = (name or "").strip().upper()
    if key in _AMBIGUOUS:
        raise InvalidArguments(f"{key} names more than one zone. Use {_AMBIGUOUS[key]}.")
    if found := _OFFSET.fullmatch(key):
        offset = dt.timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return dt.timezone(-offset if found[1] == "-" else offset)
    return find_zone(_REGIONS.get(key, name))


def read_instants(text: str, zone: dt.tzinfo) -> list[dt.datetime]:
    """The instant that `text` names in `zone`, or both if the clocks show it twice."""
    words = text.strip().lower()
    if found := _DAY_AND_CLOCK.fullmatch(words):
        day = parse_moment(found["day"] or "today", zone).date()
        return on_the_clock(dt.datetime.combine(day, _clock(found)), zone)
    if _ISO_WITHOUT_OFFSET.fullmatch(words):
        return on_the_clock(parse_moment(text).replace(tzinfo=None), zone)
    return [parse_moment(text, zone).astimezone(dt.UTC).astimezone(zone)]


def read_instant(text: str, zone: dt.tzinfo) -> dt.datetime:
    """Like `read_instants`, where only one will do."""
    first, *repeated = read_instants(text, zone)
    if repeated:
        raise InvalidArguments(
            f"That time happens twice in {zone}, because the clocks go back. Give "
            f"{first.isoformat()} or {repeated[0].isoformat()}."
        )
    return first


def on_the_clock(wall: dt.datetime, zone: dt.tzinfo) -> list[dt.datetime]:
    """When clocks in `zone` show `wall`."""
    if found := instants(wall, zone):
        return found
    later = wall.replace(tzinfo=zone).astimezone(dt.UTC).astimezone(zone)
    raise InvalidArguments(
        f"That time does not exist: the clocks in {zone} skip {wall:%H:%M} on {wall.date()}. "
        f"Choose another, such as {later:%Y-%m-%d %H:%M}."
    )


def _clock(found: re.Match[str]) -> dt.time:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if hour > (12 if found["half"] else 23) or minute > 59 or second > 59:
        raise InvalidArguments(f'{found[0]!r} is not a time of day. Write "15:30" or "3:30pm".')
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    return dt.time(hour, minute, second)
