import time

import httpx
import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

GATE = "Brandenburg Gate, Berlin"
ROUTERS = "https://routing.openstreetmap.de"
ENDS = {"origin": "52.5163, 13.3777", "destination": "52.5186, 13.3762"}


def place(name, latitude=52.5163, longitude=13.3777, kind="monument", tags=None):
    return {
        "lat": str(latitude),
        "lon": str(longitude),
        "type": kind,
        "name": name,
        "display_name": f"{name}, Mitte, Berlin, 10117, Germany",
        "address": {"city": "Berlin", "postcode": "10117", "country_code": "de"},
        "extratags": tags,
    }


def step(kind, way=None, road="", distance=0, **maneuver):
    turn = {"modifier": way} if way else {}
    return {"name": road, "distance": distance, "maneuver": {"type": kind, **turn, **maneuver}}


WALK = [
    step("depart", "left", "Pariser Platz", 60.2, bearing_after=268),
    step("turn", "right", "Ebertstraße", 270.4),
    step("arrive", road="Ebertstraße"),
]


def route(steps=WALK, gap=4.2):
    found = {"distance": 330.6, "duration": 264, "legs": [{"steps": steps}]}
    return {"code": "Ok", "routes": [found], "waypoints": [{"distance": 1.5}, {"distance": gap}]}


@pytest.fixture
def gate(tools):
    return tools.http.get("/search", params={"q": GATE}).respond(json=[place("Brandenburg Gate")])


def test_geocode(tools, gate):
    data = tools.ok("maps_geocode", query=GATE)

    request = gate.calls.last.request
    assert (request.url.params["format"], request.url.params["limit"]) == ("jsonv2", "5")
    assert request.headers["user-agent"].startswith("Pegboard/")
    [found] = data["places"]
    assert (found["latitude"], found["longitude"], found["country_code"]) == (
        52.5163,
        13.3777,
        "DE",
    )
    assert "OpenStreetMap" in data["attribution"]


def test_no_match_and_brackets_stay_text(tools):
    tools.http.get("/search", params={"q": "amenity=pub"}).respond(json=[])
    tools.fails("maps_geocode", NotFound, "no place", query="[amenity=pub]")


def test_reverse(tools):
    tools.http.get("/reverse", params={"lat": "52.5163", "lon": "13.3777"}).respond(
        json=place("Brandenburg Gate")
    )
    data = tools.ok("maps_reverse", latitude=52.5163, longitude=13.3777)
    assert (data["name"], data["postcode"]) == ("Brandenburg Gate", "10117")


def test_reverse_at_sea(tools):
    tools.http.get("/reverse").respond(json={"error": "Unable to geocode"})
    tools.fails("maps_reverse", NotFound, "at sea", latitude=0, longitude=-30)


def test_nearby_is_sorted_and_kept_to_the_circle(tools, gate):
    search = tools.http.get("/search", params={"q": "pharmacy", "bounded": "1"}).respond(
        json=[
            place("Park Pharmacy", 52.5213, kind="pharmacy"),
            place("Corner Pharmacy", 52.525, 13.392, kind="pharmacy"),
            place("Gate Pharmacy", 52.5173, kind="pharmacy", tags={"opening_hours": "24/7"}),
        ]
    )

    data = tools.ok("maps_nearby", what="pharmacy", location=GATE)

    assert search.calls.last.request.url.params["viewbox"] == "13.36292,52.50731,13.39248,52.52529"
    assert [(row["name"], row["distance_m"], row["opening_hours"]) for row in data["items"]] == [
        ("Gate Pharmacy", 111, "24/7"),
        ("Park Pharmacy", 556, None),
    ]
    assert data["note"] is None


def test_a_crowded_area_is_paged_and_flagged(tools):
    tools.http.get("/search").respond(json=[place(str(n), 52.5163 + n / 1e4) for n in range(40)])
    arguments = {"what": "cafe", "location": ENDS["origin"]}

    first = tools.ok("maps_nearby", **arguments)
    second = tools.ok("maps_nearby", **arguments, cursor=first["next_cursor"])

    assert (first["items"][-1]["name"], second["items"][0]["name"]) == ("9", "10")
    assert "smaller radius" in first["note"]


def test_nothing_nearby_even_at_the_pole(tools):
    search = tools.http.get("/search").respond(json=[])
    assert tools.ok("maps_nearby", what="cafe", location="90, 0")["items"] == []
    assert search.calls.last.request.url.params["viewbox"].startswith("-180.00000,89.99")


@pytest.mark.parametrize(
    ("mode", "router"), [("walking", "foot"), ("cycling", "bike"), ("driving", "car")]
)
def test_each_mode_has_its_own_router(tools, gate, mode, router):
    ends = "13.377700,52.516300;13.376200,52.518600"  # longitude first
    url = f"{ROUTERS}/routed-{router}/route/v1/driving/{ends}"
    tools.http.get(url, params={"steps": "true", "overview": "false"}).respond(json=route())

    data = tools.ok("maps_route", origin=GATE, destination="52.5186, 13.3762", mode=mode)

    assert (data["distance_km"], data["duration_minutes"], data["note"]) == (0.33, 4.4, None)
    assert data["steps"] == [
        {"instruction": "Head west on Pariser Platz", "distance_m": 60},
        {"instruction": "Turn right onto Ebertstraße", "distance_m": 270},
        {"instruction": "Arrive", "distance_m": 0},
    ]


@pytest.fixture
def router(tools):
    tools.configure(car_url="http://router.example.org:5000/")
    return tools.http.route(host="router.example.org", port=5000)


def test_manoeuvres_in_words(tools, router):
    steps = [
        step("roundabout", "right", "Ring", exit=2),
        step("on ramp", "slight right") | {"ref": "A 100"},
        step("continue", "uturn"),
        step("not yet invented", "straight"),
        step("merge", road="A 10"),
    ]
    router.respond(json=route(steps))
    assert [row["instruction"] for row in tools.ok("maps_route", **ENDS)["steps"]] == [
        "At the roundabout, take exit 2 onto Ring",
        "Take the ramp slight right onto A 100",
        "Make a U-turn",
        "Go straight",
        "Continue onto A 10",
    ]


def test_a_long_route_is_paged(tools, router):
    router.respond(json=route([step("turn", "left", distance=n) for n in range(42)]))
    cursor = tools.ok("maps_route", **ENDS)["next_cursor"]
    rest = tools.ok("maps_route", **ENDS, cursor=cursor)
    assert ([row["distance_m"] for row in rest["steps"]], rest["next_cursor"]) == ([40, 41], None)


def test_a_route_names_rivals_and_says_when_it_stops_short(tools, router):
    tools.http.get("/search").respond(json=[place("Island"), place("Island Hotel")])
    router.respond(json=route(gap=12_300))

    data = tools.ok("maps_route", origin="0, 0", destination="Island")

    assert data["destination"]["other_matches"] == ["Island Hotel, Mitte, Berlin, 10117, Germany"]
    assert "12.3 km" in data["note"]


@pytest.mark.parametrize(
    ("code", "error", "says"),
    [("NoRoute", NotFound, "no driving route"), ("TooBig", UpstreamError, "Not possible")],
)
def test_the_routers_errors(tools, router, code, error, says):
    router.respond(400, json={"code": code, "message": "Not possible"})
    tools.fails("maps_route", error, says, **ENDS)


def test_coordinates_off_the_map(tools):
    tools.fails("maps_route", InvalidArguments, "latitude", origin="139.7, 35.7", destination="0,0")


@pytest.mark.parametrize("base_url", [None, "http://nominatim.example.org:8080"])
def test_nominatim_gets_one_request_a_second(tools, base_url):
    arrivals = []

    def answer(request):
        arrivals.append(time.monotonic())
        found = place("Brandenburg Gate")
        return httpx.Response(200, json=[found] if request.url.path == "/search" else found)

    tools.configure(base_url=base_url)
    tools.use_pacing()
    tools.http.get(path__regex="search|reverse").mock(side_effect=answer)

    results = tools.call_together(
        [
            ("maps_geocode", {"query": "Berlin"}),
            ("maps_reverse", {"latitude": 52.5, "longitude": 13.4}),
            ("maps_nearby", {"what": "cafe", "location": "52.5, 13.4"}),
        ]
    )

    assert all(result.success for result in results)
    first, second, third = arrivals
    # A request is counted just before it is sent, so a slow send shortens the gap a little.
    assert min(second - first, third - second) >= 0.9


def test_an_object_is_not_an_empty_list(tools):
    tools.http.get("/search").respond(json={})
    tools.fails("maps_nearby", UpstreamError, what="cafe", location="52.5, 13.4")
