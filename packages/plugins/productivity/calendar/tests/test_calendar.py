import json

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, PermissionDenied, UpstreamError
from pegboard.testing import FAKE_KEY

GOOGLE = "https://www.googleapis.com/calendar/v3"
EVENTS = f"{GOOGLE}/calendars/ada%40example.org/events"
FEED = "https://feeds.example/private-0123456789abcdef01234567/basic.ics"
REVIEW = {"event": "review01", "version": "391552c0"}


def timed(start, end, id="review01", **more):
    return {
        "id": id,
        "etag": '"1"',
        "summary": "Design review",
        "start": {"dateTime": f"2027-05-03T{start}:00+02:00"},
        "end": {"dateTime": f"2027-05-03T{end}:00+02:00"},
    } | more


HOLIDAY = timed("", "", "holiday1", summary="Day off") | {
    "start": {"date": "2027-05-04"},
    "end": {"date": "2027-05-05"},
}


def sent(route):
    return json.loads(route.calls.last.request.content)


@pytest.fixture
def google(tools):
    tools.configure(google=FAKE_KEY, timezone="Europe/Berlin")
    entries = [
        {"id": "ada@example.org", "summary": "Ada", "accessRole": "owner"},
        {"id": "team#1@example.org", "summary": "Team", "accessRole": "reader"},
    ]
    return tools.http.get(f"{GOOGLE}/users/me/calendarList").respond(json={"items": entries})


@pytest.fixture
def review(tools, google):
    return tools.http.get(f"{EVENTS}/review01").respond(json=timed("10:00", "11:30"))


def test_with_nothing_set_up_each_way_is_named(tools):
    message = tools.fails("calendar_events", NotConfigured).message
    for words in ("caldav_url or google or ics_url", "pegboard login calendar", "password"):
        assert words in message


def test_calendars(tools, google):
    items = tools.ok("calendar_calendars")["items"]
    assert [(row["name"], row["writable"]) for row in items] == [("Ada", True), ("Team", False)]
    assert google.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"


def test_events(tools, google):
    tools.http.get(EVENTS, params={"pageToken": "more"}).respond(
        json={"items": [HOLIDAY, timed("10:00", "11:30")]}
    )
    first = tools.http.get(EVENTS).respond(json={"items": [], "nextPageToken": "more"})
    week = {"start": "2027-05-03", "end": "2027-05-07"}

    data = tools.ok("calendar_events", **week)

    assert first.calls.last.request.url.params["singleEvents"] == "true"
    assert [(row["start"], row["end"]) for row in data["items"]] == [
        ("2027-05-03T10:00:00+02:00", "2027-05-03T11:30:00+02:00"),
        ("2027-05-04", "2027-05-04"),
    ]
    assert data["items"][0]["version"] == REVIEW["version"]
    assert tools.ok("calendar_events", **week, limit=1, cursor="1")["items"] == data["items"][1:]
    assert tools.ok("calendar_events", **week, query="DAY OFF")["items"] == data["items"][1:]


@pytest.mark.parametrize("zone", ["Tokyo", "Denver"])
def test_an_all_day_event_keeps_its_day(tools, google, zone):
    tools.http.get(EVENTS).respond(json={"items": [HOLIDAY]})
    days = ["2027-05-03", "2027-05-04", "2027-05-05"]
    found = [
        tools.ok("calendar_events", start=day, end=day, timezone=zone)["items"] for day in days
    ]
    assert [[row["start"] for row in rows] for rows in found] == [[], ["2027-05-04"], []]


def test_free_time(tools, google):
    declined = [{"self": True, "responseStatus": "declined"}]
    rows = [
        timed("08:00", "09:30"),
        timed("10:00", "12:00"),
        timed("10:30", "11:00"),
        timed("13:00", "14:00", attendees=declined),
        timed("14:00", "15:00", transparency="transparent"),
        timed("16:00", "18:00"),
        HOLIDAY,
    ]
    tools.http.get(EVENTS).respond(json={"items": rows})

    data = tools.ok("calendar_free", start="2027-05-03", end="2027-05-03", minutes=60)
    assert data["items"] == [
        {"start": "2027-05-03T12:00:00+02:00", "end": "2027-05-03T16:00:00+02:00", "minutes": 240}
    ]
    week = tools.ok("calendar_free", start="2027-05-04")
    assert [slot["start"][8:10] for slot in week["items"]] == ["05", "06", "07", "10"]


def test_create(tools, google):
    times = {
        "start": {"dateTime": "2027-05-05T14:00:00+02:00", "timeZone": "Europe/Berlin"},
        "end": {"dateTime": "2027-05-05T15:00:00+02:00", "timeZone": "Europe/Berlin"},
    }
    texts = {"summary": "Dentist", "location": "Main Street 1"}
    route = tools.http.post(EVENTS).respond(json={"id": "new01", "etag": '"2"', **texts, **times})

    data = tools.ok(
        "calendar_create", title="Dentist", start="2027-05-05T14:00", location="Main Street 1"
    )

    assert sent(route) == texts | {side: {"date": None, **time} for side, time in times.items()}
    assert (data["id"], data["calendar"]) == ("new01", "Ada")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"start": "2027-03-28T02:30"}, "does not exist"),
        ({"start": "2027-10-31T02:30"}, "02:30:00+02:00 or 2027-10-31T02:30:00+01:00"),
        ({"start": "2027-05-04", "end": "2027-05-04T10:00"}, "both as days"),
        ({"start": "2027-05-04", "end": "2027-05-03"}, "after the start"),
        ({"start": "2027-05-04", "repeat": "FREQ=DAILY;INTERVAL=0"}, "repeat"),
        ({"start": "2027-05-04", "repeat": "FREQ=DAILY;BYMINUTE=1,2"}, "repeat"),
        ({"start": "2h"}, "not a time"),
        ({"start": "9999-12-31"}, "not a time"),
        ({"start": "2027-05-04", "repeat": "FREQ=DAILY\nATTENDEE:x"}, "repeat"),
    ],
)
def test_times_that_cannot_be_meant(tools, google, arguments, says):
    tools.fails("calendar_create", InvalidArguments, says, title="A", **arguments)


def test_a_write_never_guesses_its_calendar(tools, google):
    event = {"title": "A", "start": "2027-05-04"}
    tools.fails("calendar_create", PermissionDenied, "read-only", **event, calendar="team")
    google.respond(json={"items": [{"id": n, "summary": n, "accessRole": "owner"} for n in "ab"]})
    tools.fails("calendar_create", InvalidArguments, "a, b", **event)


def test_update_keeps_the_length_and_sends_only_the_times(tools, review):
    route = tools.http.patch(f"{EVENTS}/review01").respond(json=timed("15:00", "16:30", etag='"2"'))

    data = tools.ok("calendar_update", **REVIEW, start="2027-05-03T15:00")

    assert route.calls.last.request.headers["if-match"] == '"1"'
    assert {name: side["dateTime"] for name, side in sent(route).items()} == {
        "start": data["start"],
        "end": "2027-05-03T16:30:00+02:00",
    }


def test_someone_elses_change_is_not_overwritten(tools, review):
    route = tools.http.patch(f"{EVENTS}/review01").respond(412)
    tools.fails("calendar_update", InvalidArguments, "has changed", **REVIEW, title="Mine")
    review.respond(json=timed("10:00", "11:30", etag='"2"'))
    tools.fails("calendar_update", InvalidArguments, "has changed", **REVIEW, title="Mine")
    assert route.call_count == 1


def test_delete_one_date_or_the_series(tools, review):
    review.respond(json=timed("10:00", "11:30", recurringEventId="weekly01"))
    master = timed("10:00", "11:30", "weekly01", recurrence=["RRULE:FREQ=WEEKLY"])
    tools.http.get(f"{EVENTS}/weekly01").respond(json=master)
    route = tools.http.delete(url__startswith=EVENTS).respond(204)

    assert not tools.ok("calendar_delete", **REVIEW)["whole_series"]
    assert tools.ok("calendar_delete", **REVIEW, series=True)["whole_series"]
    tools.fails("calendar_delete", NotFound, **REVIEW | {"event": "weekly01"})

    assert [call.request.url.path[-8:] for call in route.calls] == ["review01", "weekly01"]


def test_googles_explanation_is_kept(tools, google):
    google.respond(403, json={"error": {"code": 403, "message": "Calendar API is disabled."}})
    tools.fails("calendar_calendars", PermissionDenied, "Calendar API is disabled")


def test_a_feed_is_read_only(tools):
    tools.configure(ics_url=FEED.replace("https", "webcal"), timezone="Denver")
    events = [
        "UID:a\nSUMMARY:Floating\nDTSTART:20270503T090000\nRRULE:FREQ=DAILY;COUNT=2",
        "UID:b\nSUMMARY:Called off\nSTATUS:CANCELLED\nDTSTART:20270503T090000Z",
        "UID:c\nSUMMARY:Trip\nDTSTART;VALUE=DATE:20270501\nDTEND;VALUE=DATE:20270505",
    ]
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    tools.http.get(FEED).respond(text=f"BEGIN:VCALENDAR\n{body}END:VCALENDAR\n")

    data = tools.ok("calendar_events", start="2027-05-03")

    assert [(row["title"], row["end"]) for row in data["items"]] == [
        ("Trip", "2027-05-04"),
        ("Floating", "2027-05-03T09:00:00-06:00"),
        ("Floating", "2027-05-04T09:00:00-06:00"),
    ]
    tools.fails("calendar_create", PermissionDenied, "read-only", title="A", start="2027-05-04")


def series(tools, start, rule):
    tools.configure(ics_url=FEED, timezone="UTC")
    event = f"BEGIN:VEVENT\nUID:a\nSUMMARY:Tick\nDTSTART:{start}T090000Z\nRRULE:{rule}\nEND:VEVENT"
    tools.http.get(FEED).respond(text=f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")


SIXTY = ",".join(map(str, range(60)))


@pytest.mark.parametrize(
    ("start", "rule"),
    [
        ("20270503", "FREQ=SECONDLY"),
        ("20270503", "FREQ=secondly"),
        ("20270503", f"FREQ=DAILY;BYMINUTE={SIXTY};BYSECOND={SIXTY}"),
        ("20270503", "FREQ=DAILY;INTERVAL=0"),
        ("20270503", "FREQ=HOURLY;BYSETPOS=2"),
        ("10000101", "FREQ=HOURLY"),
    ],
)
def test_a_series_that_is_too_much_to_expand_is_named(tools, start, rule):
    series(tools, start, rule)
    tools.fails("calendar_free", UpstreamError, "'Tick' in ICS feed", start="2027-05-03")


@pytest.mark.parametrize(
    ("start", "rule", "total"),
    [
        ("20270503", "FREQ=MINUTELY;COUNT=8", 8),
        ("20270509", "FREQ=MINUTELY;INTERVAL=30", 30),
        ("16040504", "FREQ=YEARLY", 1),
    ],
)
def test_a_frequent_or_old_series_is_listed(tools, start, rule, total):
    series(tools, start, rule)
    assert tools.ok("calendar_events", start="2027-05-03")["total"] == total


def test_a_search_reads_past_what_is_shown(tools, google):
    notes = "Agenda item. " * 100 + "Budget"
    tools.http.get(EVENTS).respond(json={"items": [timed("10:00", "11:00", description=notes)]})
    [event] = tools.ok("calendar_events", start="2027-05-03", query="budget")["items"]
    assert len(event["description"]) <= 1000


@pytest.mark.parametrize(("status", "error"), [(200, UpstreamError), (404, NotFound)])
def test_a_broken_feed_keeps_its_address_secret(tools, status, error):
    tools.configure(ics_url=FEED.replace("https", "webcal"))
    tools.http.get(FEED).respond(status, text=f"Nothing is at {FEED}")
    assert "private-0123" not in tools.fails("calendar_events", error).message


def test_the_password_does_not_follow_a_link_to_another_host(tools):
    tools.configure(caldav_url="https://dav.example/", username="ada", password=FAKE_KEY)
    body = """<multistatus xmlns="DAV:"><response><href>/</href><propstat><prop>
        <current-user-principal><href>https://other.example/ada/</href></current-user-principal>
    </prop></propstat></response></multistatus>"""
    tools.http.request("PROPFIND", "https://dav.example/").mock(httpx.Response(207, text=body))
    tools.fails("calendar_calendars", NotConfigured, "caldav_url to https://other.example/ada/")
