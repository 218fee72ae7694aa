import httpx
import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

GEOCODING = "https://geocoding-api.open-meteo.com/v1/search"
ARCHIVE = "https://archive-api.open-meteo.com/v1/archive"
AIR = "https://air-quality-api.open-meteo.com/v1/air-quality"
MARINE = "https://marine-api.open-meteo.com/v1/marine"
COUNTRIES = {"US": "United States", "GB": "United Kingdom", "CA": "Canada"}


def town(name, state, country, latitude, longitude, timezone, kind="PPL"):
    return {
        "name": name,
        "latitude": latitude,
        "longitude": longitude,
        "feature_code": kind,
        "country_code": country,
        "timezone": timezone,
        "country": COUNTRIES[country],
        "admin1": state,
    }


TOWNS = [
    town("Portland", "Oregon", "US", 45.52, -122.68, "America/Los_Angeles"),
    town("Portland", "Maine", "US", 43.66, -70.26, "America/New_York"),
    town("London", "Ontario", "CA", 42.98, -81.23, "America/Toronto"),
    town("London", "England", "GB", 51.51, -0.13, "Europe/London"),
    town("Ontario", "Ontario", "CA", 49.25, -84.5, "America/Toronto", "ADM1"),
    town("Ontario", "Oregon", "US", 44.03, -116.96, "America/Boise"),
    town("Ontario", "California", "US", 34.06, -117.65, "America/Los_Angeles"),
]


def search(request):
    found = [row for row in TOWNS if row["name"] == request.url.params["name"]]
    return httpx.Response(200, json={"results": found} if found else {"generationtime_ms": 0.5})


@pytest.fixture(autouse=True)
def geocoder(tools):
    return tools.http.get(GEOCODING).mock(side_effect=search)


def reply(timezone="Europe/London", offset=3600, **blocks):
    return {"timezone": timezone, "utc_offset_seconds": offset, **blocks}


def sent(route):
    return dict(route.calls.last.request.url.params)


NOW = reply(
    "America/New_York",
    -14400,
    current={
        "time": "2026-09-03T14:15",
        "interval": 900,
        "weather_code": 2,
        "temperature_2m": 21.4,
        "apparent_temperature": 20.9,
        "relative_humidity_2m": 58,
        "precipitation": 0.0,
        "wind_speed_10m": 14.2,
        "wind_gusts_10m": 27.0,
        "wind_direction_10m": 190,
    },
)
DAYS = {
    "time": ["2026-07-01", "2026-07-02"],
    "weather_code": [61, None],
    "temperature_2m_max": [19.5, None],
    "temperature_2m_min": [12.1, None],
    "precipitation_sum": [4.2, None],
    "wind_speed_10m_max": [22.0, None],
}


def test_current(tools):
    route = tools.http.get("/v1/forecast").respond(json=NOW)

    data = tools.ok("weather_current", location="Portland, Maine")

    assert "temperature_unit" not in sent(route)
    assert data == {
        "place": {
            "name": "Portland, Maine, United States",
            "latitude": 43.66,
            "longitude": -70.26,
            "country_code": "US",
            "timezone": "America/New_York",
        },
        "other_matches": [],
        "timezone": "America/New_York",
        "units": {"temperature": "°C", "wind": "km/h", "precipitation": "mm"},
        "as_of": "2026-09-03T14:15:00-04:00",
        "conditions": "partly cloudy",
        "temperature": 21.4,
        "feels_like": 20.9,
        "humidity_percent": 58,
        "precipitation": 0,
        "wind_speed": 14.2,
        "wind_gusts": 27,
        "wind_from_degrees": 190,
    }


@pytest.mark.parametrize(
    ("location", "name", "latitude", "rivals"),
    [
        ("Portland, Maine", "Portland, Maine, United States", "43.66", []),
        ("Portland, ME, U.S.A.", "Portland, Maine, United States", "43.66", []),
        ("Portland Maine", "Portland, Maine, United States", "43.66", []),
        (
            "Portland",
            "Portland, Oregon, United States",
            "45.52",
            ["Portland, Maine, United States"],
        ),
        ("London, UK", "London, England, United Kingdom", "51.51", []),
        ("London, ON", "London, Ontario, Canada", "42.98", []),
        (
            "Ontario, CA",
            "Ontario, California, United States",
            "34.06",
            ["Ontario, Ontario, Canada"],
        ),
    ],
)
def test_the_place_is_chosen_and_named(tools, geocoder, location, name, latitude, rivals):
    route = tools.http.get("/v1/forecast").respond(json=NOW)

    data = tools.ok("weather_current", location=location)

    assert sent(geocoder)["name"] == name.partition(",")[0]
    assert (data["place"]["name"], data["other_matches"]) == (name, rivals)
    assert sent(route)["latitude"] == latitude


def test_coordinates_need_no_geocoding(tools, geocoder):
    route = tools.http.get("/v1/forecast").respond(json=NOW)

    data = tools.ok("weather_current", location="48.85, 2.35")

    assert (sent(route)["latitude"], sent(route)["longitude"]) == ("48.85", "2.35")
    assert data["place"]["name"] == "48.85, 2.35"
    assert not geocoder.called


@pytest.mark.parametrize(
    ("location", "error", "says"),
    [
        ("Portland, France", NotFound, "Portland, Oregon"),
        ("Nowhere at all", NotFound, "No place matches"),
        (" , ", NotFound, "No place matches"),
        ("120.5, 30", InvalidArguments, "latitude"),
    ],
)
def test_a_wrong_place_is_not_swapped_for_another(tools, location, error, says):
    tools.fails("weather_current", error, says, location=location)


def test_places(tools):
    places = tools.ok("weather_places", name="Portland")["places"]
    assert [(place["latitude"], place["timezone"]) for place in places] == [
        (45.52, "America/Los_Angeles"),
        (43.66, "America/New_York"),
    ]


def test_imperial_units(tools):
    route = tools.http.get("/v1/forecast").respond(json=NOW)

    data = tools.ok("weather_current", location="0, 0", units="Imperial")

    assert (sent(route)["temperature_unit"], sent(route)["wind_speed_unit"]) == (
        "fahrenheit",
        "mph",
    )
    assert data["units"] == {"temperature": "°F", "wind": "mph", "precipitation": "inch"}


def test_forecast_keeps_local_time_when_the_clocks_change(tools):
    daily = {
        "time": ["2026-10-24", "2026-10-25", "2026-10-26"],
        "weather_code": [3, 61, 1],
        "temperature_2m_max": [14.2, 12.8, 13.5],
        "temperature_2m_min": [8.1, 7.4, 5.9],
        "precipitation_sum": [0, 5.3, 0],
        "wind_speed_10m_max": [16.0, 28.4, 12.2],
        "precipitation_probability_max": [10, 85, 5],
        "uv_index_max": [1.9, 1.1, 2.0],
        "sunrise": ["2026-10-24T07:40", "2026-10-25T07:42", "2026-10-26T07:44"],
        "sunset": ["2026-10-24T17:49", "2026-10-25T17:47", "2026-10-26T17:45"],
    }
    route = tools.http.get("/v1/forecast").respond(json=reply(daily=daily))

    days = tools.ok("weather_forecast", location="London, UK", days=3)["days"]

    assert sent(route)["forecast_days"] == "3"
    assert set(sent(route)["daily"].split(",")) == daily.keys() - {"time"}
    assert [(day["high"], day["conditions"], day["sunrise"]) for day in days[:2]] == [
        (14.2, "overcast", "2026-10-24T07:40:00+01:00"),
        (12.8, "light rain", "2026-10-25T06:42:00Z"),
    ]


def test_hourly(tools):
    hourly = {
        "time": ["2026-09-03T14:00", "2026-09-03T15:00", "2026-09-03T16:00"],
        "weather_code": [2, 80, 3],
        "temperature_2m": [22.0, 20.4, 20.9],
        "precipitation": [0, 0.6, 0.1],
        "precipitation_probability": [15, 70, 35],
        "wind_speed_10m": [9.4, 15.1, 12.0],
    }
    route = tools.http.get("/v1/forecast").respond(json=reply("Europe/Paris", 7200, hourly=hourly))

    hours = tools.ok("weather_hourly", location="48.85, 2.35", hours=3)["hours"]

    assert sent(route)["forecast_hours"] == "3"
    assert hours[1] == {
        "time": "2026-09-03T15:00:00+02:00",
        "conditions": "light showers",
        "temperature": 20.4,
        "precipitation": 0.6,
        "precipitation_chance_percent": 70,
        "wind_speed": 15.1,
    }


def test_history_leaves_gaps_unknown(tools):
    route = tools.http.get(ARCHIVE).respond(json=reply(daily=DAYS))

    data = tools.ok("weather_history", location="London, UK", start="2026-07-01", end="2026-07-02")

    assert (sent(route)["start_date"], sent(route)["end_date"]) == ("2026-07-01", "2026-07-02")
    assert [(day["high"], day["conditions"]) for day in data["days"]] == [
        (19.5, "light rain"),
        (None, None),
    ]
    assert data["next_start"] is None


def test_a_long_history_comes_in_parts(tools):
    route = tools.http.get(ARCHIVE).respond(json=reply(daily=DAYS))
    data = tools.ok("weather_history", location="0, 0", start="2026-07-01", end="2026-12-01")
    assert (sent(route)["end_date"], data["next_start"]) == ("2026-08-31", "2026-09-01")


def test_history_in_the_wrong_order(tools):
    period = {"start": "2026-07-02", "end": "2026-07-01"}
    tools.fails("weather_history", InvalidArguments, "Swap", location="0, 0", **period)


def test_the_services_reason_is_kept(tools):
    tools.http.get(ARCHIVE).respond(400, json={"error": True, "reason": "Date is out of range"})
    tools.fails("weather_history", UpstreamError, "of range", location="0, 0", start="1900-01-01")


def air(index):
    readings = {"us_aqi": index, "european_aqi": 31, "pm2_5": 11.2, "pm10": 17.8, "ozone": 64.0}
    return reply(current={"time": "2026-07-01T14:00", **readings, "grass_pollen": 22.5})


@pytest.mark.parametrize(
    ("index", "rating"), [(50, "good"), (51, "moderate"), (301, "hazardous"), (None, None)]
)
def test_air_quality(tools, index, rating):
    route = tools.http.get(AIR).respond(json=air(index))

    data = tools.ok("weather_air_quality", location="London, UK")

    assert "us_aqi" in sent(route)["current"]
    assert (data["rating"], data["pm2_5"], data["grass_pollen"]) == (rating, 11.2, 22.5)


def sea(heights):
    daily = {
        "time": ["2026-09-03", "2026-09-04"],
        "wave_height_max": heights,
        "wave_period_max": [7.2, 8.5],
        "wave_direction_dominant": [150, 135],
        "swell_wave_height_max": [0.6, 1.1],
        "swell_wave_period_max": [8.0, 9.4],
    }
    current = {"time": "2026-09-03T14:15", "sea_surface_temperature": 17.3}
    return reply("America/New_York", -14400, current=current, daily=daily)


def test_marine(tools):
    route = tools.http.get(MARINE).respond(json=sea([0.8, 1.4]))

    data = tools.ok("weather_marine", location="Portland, Maine", days=2)

    assert (data["water_temperature"], data["days"][1]["wave_height"]) == (17.3, 1.4)
    assert tools.ok("weather_marine", location="0, 0", units="imperial")["units"]["height"] == "ft"
    assert sent(route)["length_unit"] == "imperial"


def test_inland_has_no_sea(tools):
    tools.http.get(MARINE).respond(json=sea([None, None]))
    tools.fails("weather_marine", NotFound, "coast", location="Ontario, Oregon")


def test_every_service_follows_base_url(tools):
    own = "http://weather.example.org:8080"
    tools.configure(base_url=own)
    replies = {
        "search": {"results": TOWNS[:1]},
        "forecast": NOW,
        "archive": reply(daily=DAYS),
        "air-quality": air(20),
        "marine": sea([1, 1]),
    }
    routes = [tools.http.get(f"{own}/v1/{path}").respond(json=r) for path, r in replies.items()]

    for tool in ("weather_current", "weather_air_quality", "weather_marine"):
        tools.ok(tool, location="Portland")
    tools.ok("weather_history", location="Portland", start="2026-07-01")

    assert [route.call_count for route in routes] == [1] * 5


def test_a_services_own_setting_wins(tools, geocoder):
    own = "http://weather.example.org"
    tools.configure(
        base_url=own,
        geocoding_url="https://geocoding-api.open-meteo.com",
        marine_url="http://sea.example.org/",
    )
    marine = tools.http.get("http://sea.example.org/v1/marine").respond(json=sea([1, 1]))

    tools.ok("weather_marine", location="Portland")

    assert (geocoder.call_count, marine.call_count) == (1, 1)


def test_the_agent_the_skill_and_the_chart_are_declared(tools):
    [agent], [skill] = tools.manifest.agents, tools.manifest.skills
    forecast = next(tool for tool in tools.manifest.tools if tool.name == "weather_forecast")
    assert (agent.name, skill.name) == ("trip-planner", "trip-planning")
    assert forecast.view == {"kind": "line", "rows": "days", "x": "date", "y": ["high", "low"]}
