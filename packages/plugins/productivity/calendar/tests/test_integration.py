from uuid import uuid4

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound
from pegboard_calendar.caldav import CalDav

pytestmark = pytest.mark.integration

PASSWORD = "correct-horse-battery"
SPRING = {"start": "2027-03-20", "end": "2027-04-10"}
KEPT = [
    "DESCRIPTION:Slides are in C:\\\\Notes",
    "ATTENDEE;PARTSTAT=ACCEPTED:mailto:bob@example.org",
    "CATEGORIES:Work",
    "X-ROOM-CODE:17",
    "TRIGGER:-PT10M",
]
STANDUP = """UID:standup
DTSTAMP:20270101T000000Z
SUMMARY:Standup
LOCATION:Room 1
DTSTART;TZID=Europe/Berlin:20270322T090000
DURATION:PT30M
RRULE:FREQ=WEEKLY;COUNT=3
{}
{}
{}
{}
BEGIN:VALARM
ACTION:DISPLAY
DESCRIPTION:Soon
{}
END:VALARM""".format(*KEPT)
MOVED = """UID:standup
DTSTAMP:20270101T000000Z
SUMMARY:Late standup
LOCATION:Room 1
RECURRENCE-ID;TZID=Europe/Berlin:20270329T090000
DTSTART;TZID=Europe/Berlin:20270330T110000
DURATION:PT30M"""


@pytest.fixture(scope="module")
def url(servers):
    port, folder = servers.free_port(), servers.folder()
    (folder / "users").write_text(f"ada:{PASSWORD}\n")
    command = ["radicale", "--config", "", "--server-hosts", f"127.0.0.1:{port}"]
    command += ["--auth-type", "htpasswd", "--auth-htpasswd-filename", folder / "users"]
    command += ["--auth-htpasswd-encryption", "plain", "--auth-delay", "0"]
    servers.start([*command, "--storage-filesystem-folder", folder / "store"], port)
    return f"http://127.0.0.1:{port}/"


@pytest.fixture(autouse=True)
def other(tools, url):
    """Another program that uses the same, new calendar."""
    tools.configure(caldav_url=url, username="ada", password=PASSWORD, timezone="Europe/Berlin")
    tools.use_loopback()
    address = f"{url}ada/{uuid4()}/"
    with httpx.Client(base_url=address, auth=("ada", PASSWORD), trust_env=False) as client:
        client.request("MKCALENDAR", "").raise_for_status()
        yield client
        client.delete("")


def put(other, *events):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:test\n{body}END:VCALENDAR\n"
    other.put("stand%20up.ics", content=text).raise_for_status()


def listed(tools, **more):
    return tools.ok("calendar_events", **SPRING | more)["items"]


def target(event):
    return {"event": event["id"], "version": event["version"]}


def test_calendars_are_found_from_the_root_or_their_own_address(tools, other):
    [calendar] = tools.ok("calendar_calendars")["items"]
    assert (calendar["id"], calendar["writable"]) == (other.base_url.path.split("/")[2], True)
    tools.configure(caldav_url=str(other.base_url))
    assert tools.ok("calendar_calendars")["items"] == [calendar]
    assert listed(tools) == []


def test_a_wrong_password(tools):
    tools.configure(password="not-the-password")
    tools.fails("calendar_calendars", NotConfigured, "pegboard login calendar")


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Denver"])
def test_an_all_day_event_on_4_may_is_on_4_may(tools, other, zone):
    made = tools.ok("calendar_create", title="Day off", start="2027-05-04")
    assert "DTEND;VALUE=DATE:20270505" in other.get(made["id"]).text

    days = ["2027-05-03", "2027-05-04", "2027-05-05"]
    assert [listed(tools, start=day, end=day, timezone=zone) for day in days] == [[], [made], []]
    assert (made["start"], made["end"]) == ("2027-05-04", "2027-05-04")


def test_a_weekly_event_keeps_its_hour_when_the_clocks_change(tools):
    rule = "FREQ=WEEKLY;COUNT=2"
    made = tools.ok("calendar_create", title="Standup", start="2027-03-22T09:00", repeat=rule)
    assert listed(tools)[0] == made
    assert [row["start"] for row in listed(tools)] == [
        "2027-03-22T09:00:00+01:00",
        "2027-03-29T09:00:00+02:00",
    ]
    assert [row["start"][11:16] for row in listed(tools, timezone="Tokyo")] == ["17:00", "16:00"]


def test_the_second_pass_through_a_repeated_hour(tools):
    made = tools.ok("calendar_create", title="Night", start="2027-10-31T02:30+01:00")
    assert (made["start"], made["end"]) == (
        "2027-10-31T02:30:00+01:00",
        "2027-10-31T03:30:00+01:00",
    )


def test_exceptions_to_a_series_are_read(tools, other):
    put(other, f"EXDATE;TZID=Europe/Berlin:20270405T090000\n{STANDUP}", MOVED)
    assert [(row["title"], row["start"]) for row in listed(tools)] == [
        ("Standup", "2027-03-22T09:00:00+01:00"),
        ("Late standup", "2027-03-30T11:00:00+02:00"),
    ]
    free = tools.ok("calendar_free", start="2027-03-29", end="2027-03-30")["items"]
    assert [slot["minutes"] for slot in free] == [480, 120, 330]


def test_one_date_is_moved_twice_and_another_deleted(tools, other):
    put(other, STANDUP)
    moved = tools.ok("calendar_update", **target(listed(tools)[1]), start="2027-03-30T10:00")
    tools.ok("calendar_update", **target(moved), start="2027-03-31T10:00")
    tools.ok("calendar_delete", **target(listed(tools)[2]))

    assert [row["end"] for row in listed(tools)] == [
        "2027-03-22T09:30:00+01:00",
        "2027-03-31T10:30:00+02:00",
    ]
    stored = other.get("stand%20up.ics").text
    assert [stored.count(line) for line in KEPT] == [2] * len(KEPT)

    tools.ok("calendar_delete", **target(listed(tools)[1]))
    assert len(listed(tools)) == 1
    tools.ok("calendar_delete", **target(listed(tools)[0]), series=True)
    assert other.get("stand%20up.ics").status_code == 404


def test_one_day_of_an_all_day_series(tools):
    tools.ok("calendar_create", title="Bins", start="2027-03-22", repeat="FREQ=WEEKLY;COUNT=3")
    tools.ok("calendar_update", **target(listed(tools)[0]), start="2027-03-23")
    tools.ok("calendar_delete", **target(listed(tools)[1]))
    assert [row["start"] for row in listed(tools)] == ["2027-03-23", "2027-04-05"]


def test_changing_a_series_keeps_what_an_exception_changed(tools, other):
    put(other, STANDUP, MOVED)
    tools.ok("calendar_update", **target(listed(tools)[0]), title="Sync", location="", series=True)
    assert [(row["title"], row["location"]) for row in listed(tools)] == [
        ("Sync", None),
        ("Late standup", None),
        ("Sync", None),
    ]


def test_an_update_keeps_the_fields_it_did_not_touch(tools, other):
    put(other, STANDUP.replace("RRULE:FREQ=WEEKLY;COUNT=3\n", ""))
    [before] = listed(tools)
    title = "Łódź; 東京, C:\\New 🌧\nEND:VEVENT"

    after = tools.ok("calendar_update", **target(before), title=title)

    assert after == before | {"title": title, "version": after["version"]}
    stored = other.get("stand%20up.ics").text
    assert [line for line in KEPT if line not in stored] == []


@pytest.mark.parametrize(
    ("tool", "change"),
    [("calendar_update", {"title": "Mine"}), ("calendar_delete", {"series": True})],
)
@pytest.mark.parametrize("when", ["before the call", "during the call"])
def test_someone_elses_change_is_not_overwritten(tools, other, monkeypatch, tool, change, when):
    put(other, STANDUP)
    event, write = listed(tools)[0], CalDav.write

    def interfere():
        put(other, STANDUP.replace("Standup", "Theirs"))

    if when == "before the call":
        interfere()
    else:
        monkeypatch.setattr(CalDav, "write", lambda *arguments: interfere() or write(*arguments))

    tools.fails(tool, InvalidArguments, "has changed", **target(event), **change)
    assert [row["title"] for row in listed(tools)] == ["Theirs"] * 3


@pytest.mark.parametrize(
    "id", ["", "..", "gone.ics", "stand up.ics", "stand up.ics/20270323T080000Z"]
)
def test_an_id_that_names_no_event_deletes_nothing(tools, other, id):
    put(other, STANDUP)
    tools.fails("calendar_delete", NotFound, event=id, version=listed(tools)[0]["version"])
    assert len(listed(tools)) == 3
