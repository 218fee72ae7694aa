import pytest

from pegboard import NotFound

NYC, ANCHORAGE = "40.7128, -74.006", "61.2181, -149.9003"


@pytest.fixture
def replay(tools, recordings):
    def mock(name, url=None):
        name = f"general/nws/{name}.json"
        url = url or recordings.entry(name)["url"].partition("?")[0]
        tools.http.get(url).mock(return_value=recordings.response(name))

    return mock


@pytest.mark.parametrize(
    ("city", "location", "today"),
    [("nyc", NYC, (22, "W 18 mph")), ("anchorage", ANCHORAGE, (27, "0 mph"))],
)
def test_forecast(tools, replay, city, location, today):
    replay(f"points_{city}")
    replay(f"forecast_{city}")
    periods = tools.ok("nws_forecast", location=location)["periods"]
    assert (periods[0]["temperature_f"], periods[0]["wind"]) == today
    assert len(periods) == 14


def test_hourly_forecast(tools, replay):
    replay("points_nyc")
    replay("forecast_hourly_nyc")
    hour = tools.ok("nws_forecast", location=NYC, hourly=True)["periods"][0]
    assert (hour["start"], hour["forecast"]) == ("2026-01-20T13:00:00-05:00", "Sunny")


@pytest.mark.parametrize(("name", "location"), [("london", "51.5074, -0.1278"), ("ocean", "0, 0")])
def test_outside_the_united_states(tools, replay, name, location):
    replay(f"points_404_{name}")
    tools.fails("nws_alerts", NotFound, "does not cover", location=location)


def test_no_alerts(tools, replay):
    replay("points_nyc")
    replay("alerts_active_empty")
    data = tools.ok("nws_alerts", location=NYC)
    assert (data["items"], data["as_of"]) == ([], "2026-01-19T05:02:08Z")


def test_an_alert(tools, replay):
    replay("alerts_active_zone", "/alerts/active")
    [alert] = tools.ok("nws_alerts", state="OR")["items"]
    assert (alert["event"], alert["ends"]) == ("Flood Watch", "2019-12-22T10:00:00-08:00")
