import datetime as dt

import pytest

from pegboard import InvalidArguments

BERLIN = "Europe/Berlin"


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(dt.datetime(2026, 9, 3, 22, 30, tzinfo=dt.UTC).timestamp(), tick=False)


def test_now(tools):
    assert tools.ok("time_now", zone="Asia/Tokyo") == {
        "time": "2026-09-04T07:30:00+09:00",
        "weekday": "Friday",
        "zone": "Asia/Tokyo",
        "abbreviation": "JST",
        "iso_week": 36,
        "unix": 1788474600,
    }


def test_it_reaches_nothing(tools):
    assert (tools.manifest.base_url, tools.manifest.permissions.network) == (None, [])


@pytest.mark.parametrize(("machine", "zone"), [("CEST", "UTC"), (None, "UTC"), (BERLIN, BERLIN)])
def test_the_machines_zone_is_a_real_one_and_is_stated(tools, monkeypatch, machine, zone):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: machine)
    assert tools.ok("time_now")["zone"] == zone


@pytest.mark.parametrize(
    ("name", "zone", "time"),
    [
        ("new york", "America/New_York", "2026-09-03T18:30:00-04:00"),
        ("EST", "America/New_York", "2026-09-03T18:30:00-04:00"),
        ("CEST", BERLIN, "2026-09-04T00:30:00+02:00"),
        ("UTC+5:30", "UTC+05:30", "2026-09-04T04:00:00+05:30"),
        ("GMT-3", "UTC-03:00", "2026-09-03T19:30:00-03:00"),
    ],
)
def test_zones_as_people_name_them(tools, name, zone, time):
    data = tools.ok("time_now", zone=name)
    assert (data["zone"], data["time"]) == (zone, time)


@pytest.mark.parametrize(("name", "says"), [("IST", "Asia/Kolkata"), ("Europe/Berln", BERLIN)])
def test_a_doubtful_zone_is_not_guessed(tools, name, says):
    tools.fails("time_now", InvalidArguments, says, zone=name)


def test_convert_while_only_one_side_has_summer_time(tools):
    zones = {"source_zone": "America/New_York", "target_zone": BERLIN}
    data = tools.ok("time_convert", time="2027-03-15 09:00", **zones)
    assert (data["target"]["time"], data["repeated"]) == ("2027-03-15T14:00:00+01:00", None)


@pytest.mark.parametrize(
    ("time", "utc"),
    [
        ("3pm", "2026-09-04T06:00"),  # it is already the 4th in Tokyo
        ("12am", "2026-09-03T15:00"),
        ("tomorrow at 12:15 PM", "2026-09-05T03:15"),
        ("2027-01-01", "2026-12-31T15:00"),
        ("2027-01-01T10:00-05:00", "2027-01-01T15:00"),
        ("now", "2026-09-03T22:30"),
    ],
)
def test_times_as_people_write_them(tools, time, utc):
    data = tools.ok("time_convert", time=time, source_zone="Tokyo", target_zone="UTC")
    assert data["target"]["time"] == f"{utc}:00+00:00"


@pytest.mark.parametrize("time", ["25:00", "13pm", "2027-02-30 10:00", "soon", "3", "0001-01-01"])
def test_what_is_not_a_time(tools, time):
    tools.fails("time_convert", InvalidArguments, time=time, source_zone="Tokyo", target_zone="UTC")


@pytest.mark.parametrize("time", ["2027-03-28 02:30", "2027-03-28T02:30:00", "2027-03-28 2:30am"])
def test_a_skipped_time(tools, time):
    zones = {"source_zone": BERLIN, "target_zone": "UTC"}
    tools.fails("time_convert", InvalidArguments, "That time does not exist", time=time, **zones)


@pytest.mark.parametrize("time", ["2027-10-31 02:30", "2027-10-31T02:30"])
def test_a_repeated_time_gives_both_instants(tools, time):
    data = tools.ok("time_convert", time=time, source_zone=BERLIN, target_zone="UTC")
    assert [
        (p["source"]["abbreviation"], p["target"]["time"]) for p in (data, data["repeated"])
    ] == [
        ("CEST", "2027-10-31T00:30:00+00:00"),
        ("CET", "2027-10-31T01:30:00+00:00"),
    ]


def test_arithmetic_asks_which_repeated_time_is_meant(tools):
    says = "2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00"
    tools.fails("time_shift", InvalidArguments, says, time="2027-10-31 02:30", zone=BERLIN)


@pytest.mark.parametrize(
    ("time", "by", "result"),
    [
        ("2027-01-31 09:00", {"months": 1}, "2027-02-28T09:00:00+01:00"),
        ("2027-03-27 12:00", {"days": 1}, "2027-03-28T12:00:00+02:00"),
        ("2027-03-27 12:00", {"hours": 24}, "2027-03-28T13:00:00+02:00"),
        ("2027-10-31T02:30+01:00", {"minutes": 10}, "2027-10-31T02:40:00+01:00"),
        ("2028-02-29", {"years": -1, "weeks": -1}, "2027-02-21T00:00:00+01:00"),
    ],
)
def test_shift(tools, time, by, result):
    data = tools.ok("time_shift", time=time, zone=BERLIN, **by)
    assert (data["result"]["time"], data["note"]) == (result, None)


@pytest.mark.parametrize(
    ("time", "result", "says"),
    [
        ("2027-03-27 02:30", "2027-03-28T03:30:00+02:00", "does not exist"),
        ("2027-10-30 02:30", "2027-10-31T02:30:00+02:00", "happens twice"),
    ],
)
def test_a_shift_onto_a_clock_change_says_so(tools, time, result, says):
    data = tools.ok("time_shift", time=time, days=1, zone=BERLIN)
    assert data["result"]["time"] == result
    assert says in data["note"]


def test_a_shift_off_the_calendar(tools):
    tools.fails("time_shift", InvalidArguments, "9999", years=9000, zone="UTC")


def test_between_counts_the_hour_that_the_clocks_skip(tools):
    data = tools.ok("time_between", start="2027-01-04", end="2027-03-31", zone=BERLIN)
    assert (data["calendar_days"], data["working_days"], data["whole_months"]) == (86, 62, 2)
    assert data["hours"] == 86 * 24 - 1


@pytest.mark.parametrize(("born", "age"), [("1990-09-03", 36), ("1990-09-04", 35)])
def test_an_age(tools, born, age):
    assert tools.ok("time_between", start=born, zone="UTC")["whole_years"] == age


def test_backwards_is_negative(tools):
    data = tools.ok("time_between", start="2027-01-11", end="2027-01-08", zone="UTC")
    assert (data["calendar_days"], data["working_days"], data["whole_years"]) == (-3, -1, 0)
