from itertools import pairwise

import pytest


@pytest.fixture(autouse=True)
def replay(tools, recordings):
    for name in ("company_tickers", "submissions_aapl", "submissions_small", "companyfacts_aapl"):
        file = f"general/sec-edgar/{name}.json"
        tools.http.get(recordings.entry(file)["url"]).mock(return_value=recordings.response(file))


def test_companies(tools):
    apple = tools.ok("sec_company", company="Apple")
    small = tools.ok("sec_company", company="1889983")

    assert (apple["cik"], apple["fiscal_year_end"]) == ("0000320193", "09-27")
    assert (small["tickers"], small["incorporated_in"]) == (["KVAC", "KVACU", "KVACW"], None)


def test_filings(tools):
    annual = tools.ok("sec_filings", company="AAPL", forms=["10-K"])["items"][0]
    small = tools.ok("sec_filings", company="1889983", limit=100)

    assert (annual["filed"], annual["period"]) == ("2024-11-01", "2024-09-28")
    assert annual["url"].endswith("/320193/000032019324000123/aapl-20240928.htm")
    assert (len(small["items"]), small["next_cursor"]) == (60, None)


@pytest.mark.parametrize(
    ("metric", "period", "end", "value"),
    [
        ("revenue", "annual", "2024-09-28", "391035000000"),
        ("revenue", "quarterly", "2024-06-29", "85777000000"),
        ("net income", "annual", "2024-09-28", "93736000000"),
        ("net income", "quarterly", "2024-06-29", "21448000000"),
        ("eps", "annual", "2024-09-28", "6.08"),
        ("assets", "annual", "2024-09-28", "364980000000"),
        ("shares", "quarterly", "2024-10-18", "15115823000"),
    ],
)
def test_the_latest_figure_and_no_overlap(tools, metric, period, end, value):
    items = tools.ok("sec_facts", company="AAPL", metric=metric, period=period, limit=100)["items"]
    assert (items[0]["end"], items[0]["value"]) == (end, value)
    assert all(old["end"] < (new["start"] or new["end"]) for new, old in pairwise(items))


@pytest.mark.parametrize(
    ("metric", "end", "value", "first"),
    [
        ("net_income", "2009-09-26", "8235000000", "5704000000"),
        ("eps", "2019-09-28", "2.97", "11.89"),
    ],
    ids=["a change of accounting", "a stock split"],
)
def test_restatements(tools, metric, end, value, first):
    items = tools.ok("sec_facts", company="AAPL", metric=metric, limit=100)["items"]
    (found,) = (item for item in items if item["end"] == end)
    assert (found["value"], found["first_reported"]) == (value, first)
