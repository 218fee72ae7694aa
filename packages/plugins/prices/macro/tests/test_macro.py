import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound
from pegboard.testing import FAKE_KEY

FRED = "https://api.stlouisfed.org/fred"
INFLATION = {"id": "FP.CPI.TOTL.ZG", "value": "Inflation, consumer prices (annual %)"}
META = {"page": 1, "pages": 1, "lastupdated": "2026-07-01"}
PRICES = {
    "id": "CPIAUCSL",
    "title": "Consumer Price Index",
    "units": "Index 1982-1984=100",
    "frequency": "Monthly",
    "seasonal_adjustment": "Seasonally Adjusted",
    "observation_end": "2026-08-01",
    "last_updated": "2026-09-11 07:38:02-05",
}


@pytest.fixture(autouse=True)
def countries(tools):
    rows = [
        ("COD", "CD", "Congo, Dem. Rep."),
        ("COG", "CG", "Congo, Rep."),
        ("DEU", "DE", "Germany"),
        ("NGA", "NG", "Nigeria"),
        ("NER", "NE", "Niger"),
        ("UKR", "UA", "Ukraine"),
        ("GBR", "GB", "United Kingdom"),
        ("USA", "US", "United States"),
    ]
    listed = [{"id": id, "iso2Code": code, "name": name} for id, code, name in rows]
    tools.http.get("/country").respond(json=[META, listed])


def serve(tools, country="DEU"):
    values = {"2025": None, "2024": 2.3, "2023": 5.9, "2022": 6.9, "2021": 0}
    rows = [{"indicator": INFLATION, "date": year, "value": v} for year, v in values.items()]
    return tools.http.get(f"/country/{country}/indicator/FP.CPI.TOTL.ZG").respond(json=[META, rows])


def values(data):
    return {point["period"]: point["value"] for point in data["points"]}


def test_the_latest_known_years_come_oldest_first_and_page_back(tools):
    route = serve(tools)
    arguments = {"series": "inflation", "country": "Germany", "limit": 3}

    data = tools.ok("macro_series", **arguments)
    earlier = tools.ok("macro_series", cursor=data["next_cursor"], **arguments)

    assert dict(route.calls.last.request.url.params) == {"format": "json", "per_page": "20000"}
    assert list(values(data).items()) == [("2022", "6.9"), ("2023", "5.9"), ("2024", "2.3")]
    assert (data["title"], data["updated"]) == (INFLATION["value"], "2026-07-01")
    assert (values(earlier), earlier["next_cursor"]) == ({"2021": "0"}, None)


def test_a_range_of_years(tools):
    serve(tools)
    arguments = {"series": "FP.CPI.TOTL.ZG", "country": "de"}
    data = tools.ok("macro_series", start_year=2022, end_year=2022, **arguments)
    assert values(data) == {"2022": "6.9"}
    tools.fails("macro_series", NotFound, "no values", start_year=2025, **arguments)


@pytest.mark.parametrize(
    ("name", "code", "rivals"),
    [
        ("UK", "GBR", []),
        ("U.S.", "USA", []),
        ("U.S.A.", "USA", []),
        ("Niger", "NER", []),
        ("Congo", "COD", ["Congo, Rep."]),
    ],
)
def test_countries_as_people_name_them(tools, name, code, rivals):
    serve(tools, code)
    assert tools.ok("macro_series", series="inflation", country=name)["other_matches"] == rivals


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ([{"message": [{"id": "120", "key": "Invalid value", "value": "Not valid"}]}], "Not valid"),
        ([META, None], "no XX.YY for Germany"),
    ],
)
def test_the_world_banks_failures_sent_as_a_success(tools, body, says):
    tools.http.get("/country/DEU/indicator/XX.YY").respond(json=body)
    tools.fails("macro_series", NotFound, says, series="XX.YY", country="Germany")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"series": "gdp"}, "Name a country"),
        ({"series": "UNRATE", "country": "US"}, "not a World Bank id"),
        ({"series": "GDP", "country": "Japan", "source": "fred"}, "Leave out country"),
        ({"series": "gdp", "country": "US", "yearly_change": True}, "for FRED"),
    ],
)
def test_an_argument_is_never_silently_ignored(tools, arguments, says):
    tools.fails("macro_series", InvalidArguments, says, **arguments)


def test_search_puts_the_usual_series_first(tools):
    rows = [
        {"id": "NY.GDP.DEFL.KD.ZG", "name": "Inflation, GDP deflator (annual %)"},
        {"id": INFLATION["id"], "name": INFLATION["value"]},
        {"id": "SP.POP.TOTL", "name": "Population, total"},
    ]
    tools.http.get("/indicator", params={"source": 2}).respond(json=[META, rows])

    items = tools.ok("macro_search", query="inflation")["items"]

    assert [item["id"] for item in items] == ["FP.CPI.TOTL.ZG", "NY.GDP.DEFL.KD.ZG"]
    assert tools.ok("macro_search", query="unicorns")["items"] == []


def test_fred_needs_a_key(tools):
    tools.fails("macro_search", NotConfigured, "pegboard login macro", query="cpi", source="fred")


def test_a_yearly_change_has_its_own_units_and_skips_missing_values(tools):
    tools.configure(token=FAKE_KEY)
    tools.http.get(f"{FRED}/series").respond(json={"seriess": [PRICES]})
    rows = [{"date": "2026-07-01", "value": "."}, {"date": "2026-08-01", "value": "2.9"}]
    route = tools.http.get(f"{FRED}/series/observations").respond(json={"observations": rows})

    data = tools.ok("macro_series", series="cpiaucsl", source="fred", yearly_change=True)

    assert dict(route.calls.last.request.url.params) == {
        "file_type": "json",
        "series_id": "CPIAUCSL",
        "units": "pc1",
        "api_key": FAKE_KEY,
    }
    assert values(data) == {"2026-08-01": "2.9"}
    assert data["units"] == "Percent change from a year earlier"


def test_freds_search_is_paged(tools):
    tools.configure(token=FAKE_KEY)
    route = tools.http.get(f"{FRED}/series/search").respond(json={"count": 2, "seriess": [PRICES]})
    arguments = {"query": "cpi", "source": "fred", "limit": 1}

    first = tools.ok("macro_search", **arguments)
    second = tools.ok("macro_search", cursor=first["next_cursor"], **arguments)

    assert [call.request.url.params["offset"] for call in route.calls] == ["0", "1"]
    assert (first["items"][0]["units"], second["next_cursor"]) == (PRICES["units"], None)


@pytest.mark.parametrize(
    ("message", "error"),
    [("The series does not exist.", NotFound), ("api_key is not registered.", NotConfigured)],
)
def test_freds_errors(tools, message, error):
    tools.configure(token=FAKE_KEY)
    tools.http.get(f"{FRED}/series").respond(
        400, json={"error_code": 400, "error_message": message}
    )
    tools.fails("macro_series", error, "FRED", series="NOPE", source="fred")
