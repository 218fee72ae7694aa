import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

GRID = {
    "gridId": "GYX",
    "gridX": 76,
    "gridY": 59,
    "forecast": "https://api.weather.gov/gridpoints/GYX/76,59/forecast",
    "timeZone": "America/New_York",
}


@pytest.fixture(autouse=True)
def point(tools):
    fields = ("admin1", "country", "country_code", "latitude", "longitude")
    towns = [
        ("Victoria", "Australia", "AU", -38.34, 141.6),
        ("Maine", "United States", "US", 43.65737, -70.2589),
    ]
    tools.http.get("https://geocoding-api.open-meteo.com/v1/search").respond(
        json={"results": [dict(zip(fields, town, strict=True), name="Portland") for town in towns]}
    )
    return tools.http.get("/points/43.6574,-70.2589").respond(json={"properties": GRID})


def alerts(*kinds):
    shared = {
        "urgency": "Expected",
        "certainty": "Likely",
        "areaDesc": "Coastal Cumberland",
        "onset": "2026-12-05T18:00:00-05:00",
        "ends": None,
        "expires": "2026-12-06T06:00:00-05:00",
        "description": "Heavy snow, 8 to 12 inches in all.",
        "instruction": "Put off travel if you can.",
    }
    rows = [
        {"id": f"urn:oid:{number}", "event": event, "headline": event, "severity": severity}
        for number, (event, severity) in enumerate(kinds)
    ]
    features = [{"properties": shared | row} for row in rows]
    return {"features": features, "updated": "2026-12-05T15:00:00+00:00"}


def period(name, hour, temperature, chance, detail):
    return {
        "name": name,
        "startTime": f"2026-12-05T{hour}:00:00-05:00",
        "temperature": temperature,
        "temperatureUnit": "F",
        "probabilityOfPrecipitation": {"unitCode": "wmoUnit:percent", "value": chance},
        "windSpeed": "10 to 15 mph",
        "windDirection": "NE",
        "shortForecast": "Cloudy",
        "detailedForecast": detail,
    }


def forecast(*periods):
    return {"properties": {"updateTime": "2026-12-05T14:00:00+00:00", "periods": periods}}


def test_alerts(tools):
    route = tools.http.get("/alerts/active").respond(
        json=alerts(("Winter Storm Warning", "Severe"))
    )

    data = tools.ok("nws_alerts", location="Portland, Maine")

    request = route.calls.last.request
    assert dict(request.url.params) == {"status": "actual", "point": "43.6574,-70.2589"}
    assert request.headers["user-agent"].startswith("Pegboard/")
    assert (data["place"], data["total"]) == ("Portland, Maine, United States", 1)
    [alert] = data["items"]
    assert (alert["event"], alert["ends"]) == ("Winter Storm Warning", None)
    assert alert["instruction"] == "Put off travel if you can."


def test_a_states_alerts_are_paged_with_the_worst_first(tools):
    tools.http.get("/alerts/active", params={"area": "TX"}).respond(
        json=alerts(("Air Quality", "Unknown"), ("Frost", "Minor"), ("Tornado", "Extreme"))
    )
    first = tools.ok("nws_alerts", state="tx", limit=2)
    rest = tools.ok("nws_alerts", state="tx", cursor=first["next_cursor"])
    events = [alert["event"] for alert in first["items"] + rest["items"]]
    assert (events, rest["next_cursor"]) == (["Tornado", "Frost", "Air Quality"], None)


def test_a_us_place_is_preferred_and_the_other_is_named(tools):
    tools.http.get("/alerts/active").respond(json=alerts())
    data = tools.ok("nws_alerts", location="Portland")
    assert (data["items"], data["other_matches"]) == ([], ["Portland, Victoria, Australia"])


@pytest.mark.parametrize("location", ["Portland, Australia", "48.85, 2.35"])
def test_abroad_is_not_an_all_clear(tools, location):
    tools.http.get("/points/48.85,2.35").respond(404, json={"title": "Data Unavailable"})
    tools.fails("nws_alerts", NotFound, "does not cover", location=location)


def test_an_outage_is_not_an_all_clear(tools):
    tools.http.get("/alerts/active").respond(500, json={"detail": "An unexpected problem"})
    tools.fails("nws_alerts", UpstreamError, "unexpected problem", state="ME")


@pytest.mark.parametrize("arguments", [{}, {"location": "Austin", "state": "TX"}])
def test_alerts_need_exactly_one_area(tools, arguments):
    tools.fails("nws_alerts", InvalidArguments, "either", **arguments)


def test_forecast(tools):
    tools.http.get("/gridpoints/GYX/76,59/forecast").respond(
        json=forecast(
            period("Today", "09", 31, None, "Cloudy, with a high near 31."),
            period("Tonight", "18", 24, 90, "Snow, with a low around 24."),
            period("Sunday", "23", 29, 40, "Snow showers."),
        )
    )

    data = tools.ok("nws_forecast", location="Portland, Maine", periods=2)

    assert [row["precipitation_chance_percent"] for row in data["periods"]] == [None, 90]
    assert data["periods"][1] == {
        "name": "Tonight",
        "start": "2026-12-05T18:00:00-05:00",
        "temperature_f": 24,
        "precipitation_chance_percent": 90,
        "wind": "NE 10 to 15 mph",
        "forecast": "Snow, with a low around 24.",
    }


def test_hourly_forecast(tools):
    route = tools.http.get("/gridpoints/GYX/76,59/forecast/hourly")
    route.respond(json=forecast(period("", "09", 28, 5, "")))
    [hour] = tools.ok("nws_forecast", location="Portland, Maine", hourly=True)["periods"]
    assert (hour["name"], hour["forecast"]) == (None, "Cloudy")


def test_a_point_without_a_forecast(tools, point):
    point.respond(json={"properties": dict.fromkeys(GRID)})
    tools.fails("nws_forecast", NotFound, "no forecast", location="Portland, Maine")
