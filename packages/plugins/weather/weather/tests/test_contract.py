import pytest

from pegboard import NotFound, UpstreamError


@pytest.fixture
def replay(tools, recordings):
    def mock(name):
        name = f"general/open-meteo/{name}.json"
        url = recordings.entry(name)["url"].partition("?")[0]
        tools.http.get(url).mock(return_value=recordings.response(name))

    return mock


@pytest.mark.parametrize(
    ("recording", "location", "name", "latitude"),
    [
        ("london", "London, UK", "London, England, United Kingdom", 51.50853),
        ("london", "London, CA", "London, Ontario, Canada", 42.98339),
        ("new_york", "New York, NY", "New York, New York, United States", 40.71427),
    ],
)
def test_places(tools, replay, recording, location, name, latitude):
    replay(f"geocoding_{recording}")
    [place] = tools.ok("weather_places", name=location)["places"]
    assert (place["name"], place["latitude"]) == (name, latitude)


@pytest.mark.parametrize("recording", ["", "london_comma_uk_", "new_york_comma_ny_"])
def test_no_match(tools, replay, recording):
    replay(f"geocoding_{recording}no_results")
    tools.fails("weather_places", NotFound, "No place", name="Xyz")


@pytest.mark.parametrize(
    ("recording", "temperature", "conditions", "as_of"),
    [
        ("anchorage", 52.2, "overcast", "2026-05-11T14:30:00-08:00"),
        ("uv", 21.7, "clear", "2026-01-20T14:15:00-05:00"),
        ("daily_b", 46.4, "partly cloudy", "2026-01-19T05:00:00Z"),
    ],
)
def test_current(tools, replay, recording, temperature, conditions, as_of):
    replay(f"forecast_current_{recording}")
    now = tools.ok("weather_current", location="0, 0", units="imperial")
    assert (now["temperature"], now["conditions"], now["as_of"]) == (temperature, conditions, as_of)


@pytest.mark.parametrize(
    ("recording", "first"),
    [("anchorage", (27.4, 19.6, "2026-01-20T09:46:00-09:00")), ("b", (51.9, 45.7, None))],
)
def test_forecast(tools, replay, recording, first):
    replay(f"forecast_daily_{recording}")
    days = tools.ok("weather_forecast", location="0, 0", units="imperial")["days"]
    assert (days[0]["high"], days[0]["low"], days[0]["sunrise"]) == first
    assert len(days) == 7


@pytest.mark.parametrize(
    ("recording", "second"),
    [("hourly_b", ("2026-01-19T01:00:00Z", 46.8)), ("2023", ("2023-10-25T01:00:00-03:00", 22.4))],
)
def test_hourly(tools, replay, recording, second):
    replay(f"forecast_{recording}")
    hours = tools.ok("weather_hourly", location="0, 0")["hours"]
    assert (hours[1]["time"], hours[1]["temperature"]) == second


def test_marine(tools, replay):
    replay("marine_hourly_2023")
    data = tools.ok("weather_marine", location="-33.75, 151.25", units="imperial")
    assert [day["wave_height"] for day in data["days"]] == [3.675, 3.806]


def test_replies_without_the_readings_asked_for_are_not_a_success(tools, replay):
    replay("archive_2023")
    replay("air_quality_hourly_2023")
    tools.fails("weather_history", UpstreamError, "daily", location="0, 0", start="2022-12-29")
    tools.fails("weather_air_quality", UpstreamError, "current", location="0, 0")
