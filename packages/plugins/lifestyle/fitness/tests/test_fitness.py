from datetime import datetime

import httpx
import pytest

from pegboard import NotConfigured, NotFound, RateLimitExceeded, UpstreamError
from pegboard.testing import FAKE_KEY

STRAVA = "https://www.strava.com/api/v3"
BICEPS = {"id": 1, "name": "Biceps brachii", "name_en": "Biceps"}
HAMSTRINGS = {"id": 11, "name": "Biceps femoris", "name_en": "Hamstrings"}
BRACHIALIS = {"id": 13, "name": "Brachialis", "name_en": ""}
DUMBBELL = {"id": 3, "name": "Dumbbell"}
CURL = {
    "id": 92,
    "category": {"id": 8, "name": "Arms"},
    "muscles": [BICEPS],
    "muscles_secondary": [BRACHIALIS],
    "equipment": [DUMBBELL],
    "license": {"short_name": "CC-BY-SA 4"},
    "translations": [
        {"language": 1, "name": "Armbeuge", "description": "", "license_author": ""},
        {
            "language": 2,
            "name": "Dumbbell curl",
            "description": "<p>Keep your elbows still &amp; lift.</p>",
            "license_author": "ada",
        },
    ],
}


def listing(rows, more=None):
    return {"count": len(rows), "next": more, "previous": None, "results": rows}


def activity(number, day="2026-09-03", **changes):
    return {
        "id": number,
        "name": "Morning run",
        "sport_type": "Run",
        "start_date": f"{day}T12:15:00Z",
        "start_date_local": f"{day}T07:15:00Z",
        "utc_offset": -18000.0,
        "distance": 10000.0,
        "moving_time": 3050,
        "total_elevation_gain": 42.0,
    } | changes


@pytest.fixture
def signed_in(tools):
    tools.configure(strava=FAKE_KEY)


@pytest.mark.usefixtures("signed_in")
def test_exercises(tools):
    tools.http.get("/muscle/").respond(json=listing([HAMSTRINGS, BICEPS]))
    tools.http.get("/equipment/").respond(json=listing([DUMBBELL]))
    wanted = {"muscles": "1", "equipment": "3", "language__code": "en"}
    route = tools.http.get("/exerciseinfo/", params=wanted).respond(json=listing([CURL]))

    data = tools.ok("fitness_exercises", muscle="biceps", equipment="dumbbell")

    assert "authorization" not in route.calls.last.request.headers
    assert data["items"] == [
        {
            "id": "92",
            "name": "Dumbbell curl",
            "category": "Arms",
            "muscles": ["Biceps"],
            "secondary_muscles": ["Brachialis"],
            "equipment": ["Dumbbell"],
            "instructions": "Keep your elbows still & lift.",
            "licence": "CC-BY-SA 4",
            "author": "ada",
        }
    ]


def test_exercises_are_searched_and_paged_without_a_key(tools):
    for offset, page in enumerate([listing([CURL], "https://wger.de/more"), listing([])]):
        params = {"name__search": "curl", "offset": offset}
        tools.http.get("/exerciseinfo/", params=params).respond(json=page)

    cursor = tools.ok("fitness_exercises", query="curl", limit=1)["next_cursor"]
    last = tools.ok("fitness_exercises", query="curl", cursor=cursor)

    assert (last["items"], last["next_cursor"]) == ([], None)


def test_an_unknown_category_lists_the_known_ones(tools):
    tools.http.get("/exercisecategory/").respond(json=listing([{"id": 8, "name": "Arms"}]))
    tools.fails("fitness_exercises", NotFound, "Known: Arms", category="wings")


@pytest.mark.parametrize("tool", ["fitness_activities", "fitness_stats"])
def test_strava_needs_a_login(tools, tool):
    tools.fails(tool, NotConfigured, "pegboard login fitness")


@pytest.mark.usefixtures("signed_in")
def test_activities(tools):
    gym = activity(1, "2026-09-01", name="Gym", sport_type="WeightTraining", distance=0)
    route = tools.http.get(f"{STRAVA}/athlete/activities")
    route.respond(json=[activity(15000000002, average_heartrate=151.2), gym])

    run, gym = tools.ok("fitness_activities", limit=2)["items"]

    assert route.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"
    assert run == {
        "id": "15000000002",
        "name": "Morning run",
        "sport": "Run",
        "start": "2026-09-03T07:15:00-05:00",
        "distance_km": 10,
        "moving_minutes": 50.8,
        "climb_m": 42,
        "speed_kmh": 11.8,
        "pace_per_km": "5:05",
        "average_heart_rate": 151.2,
    }
    assert (gym["distance_km"], gym["pace_per_km"], gym["average_heart_rate"]) == (None,) * 3


@pytest.mark.usefixtures("signed_in")
def test_paging_survives_an_upload_and_a_shared_start(tools):
    days = ["09-20", "09-09", "09-08", "09-08", "09-07", "09-06", "08-01"]
    rows = [activity(number, f"2026-{day}") for number, day in enumerate(days)]

    def answer(request):
        before, size = (int(request.url.params[name]) for name in ("before", "per_page"))
        earlier = [r for r in rows if datetime.fromisoformat(r["start_date"]).timestamp() < before]
        return httpx.Response(200, json=earlier[:size])

    tools.http.get(f"{STRAVA}/athlete/activities").mock(side_effect=answer)
    period = {"start": "2026-09-01", "end": "2026-09-15"}

    first = tools.ok("fitness_activities", **period, limit=2)
    rows.insert(1, activity(99, "2026-09-10"))
    second = tools.ok("fitness_activities", **period, cursor=first["next_cursor"])

    assert [item["id"] for item in first["items"] + second["items"]] == list("12345")
    assert second["next_cursor"] is None


@pytest.mark.usefixtures("signed_in")
def test_an_object_is_not_an_empty_list(tools):
    tools.http.get(f"{STRAVA}/athlete/activities").respond(json={})
    tools.fails("fitness_activities", UpstreamError)


def test_the_key_follows_strava_to_its_new_address(tools):
    tools.configure(strava=FAKE_KEY, strava_url="https://api-v3.strava.com")
    route = tools.http.get("https://api-v3.strava.com/athlete/activities").respond(json=[])

    assert tools.ok("fitness_activities")["items"] == []
    assert route.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"


@pytest.mark.usefixtures("signed_in")
def test_stats(tools):
    def total(count):
        each = {"count": 1, "distance": 8250, "moving_time": 2700, "elevation_gain": 40.2}
        return {name: value * count for name, value in each.items()}

    stats = {
        f"{period}_{sport}_totals": total(count if sport == "run" else 0)
        for sport in ("run", "ride", "swim")
        for period, count in {"recent": 8, "ytd": 60, "all": 210}.items()
    }
    tools.http.get(f"{STRAVA}/athlete").respond(json={"id": 7})
    tools.http.get(f"{STRAVA}/athletes/7/stats").respond(json=stats)

    totals = tools.ok("fitness_stats")["totals"]

    assert len(totals) == 9
    assert totals[1] == {
        "sport": "run",
        "period": "this year",
        "activities": 60,
        "distance_km": 495,
        "moving_hours": 45,
        "climb_m": 2412,
    }


@pytest.mark.usefixtures("signed_in")
def test_stravas_explanation_is_kept(tools):
    fault = {"message": "Rate Limit Exceeded", "errors": [{"code": "exceeded"}]}
    tools.http.get(f"{STRAVA}/athlete").respond(429, json=fault)
    tools.fails("fitness_stats", RateLimitExceeded, "Rate Limit Exceeded")
