import pytest

from pegboard.testing import FAKE_KEY


@pytest.fixture
def replay(tools, recordings):
    tools.configure(token=FAKE_KEY)

    def mock(path, name):
        reply = recordings.response(f"general/fred/{name}.json")
        tools.http.get(f"https://api.stlouisfed.org/fred{path}").mock(return_value=reply)

    return mock


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("observations_gdp", 311, {"period": "1947-01-01", "value": "243.164"}),
        ("observations_gdp_initial_release", 132, {"period": "1991-10-01", "value": "5736.6"}),
    ],
)
def test_series(tools, replay, name, count, first):
    replay("/series", "series_gdp")
    replay("/series/observations", name)

    data = tools.ok("macro_series", series="GDP", source="fred", limit=500)

    assert (len(data["points"]), data["points"][0]) == (count, first)
    assert data["points"][-1] == {"period": "2024-07-01", "value": "29349.924"}
    assert (data["units"], data["updated"]) == ("Billions of Dollars", "2024-10-30")


def test_search(tools, replay):
    replay("/series/search", "series_search")
    data = tools.ok("macro_search", query="monetary service index", source="fred")
    first = data["items"][0]
    assert (data["total"], first["id"], first["last_observation"]) == (885, "MSIM2", "2013-12-01")
