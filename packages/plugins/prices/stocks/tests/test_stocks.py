from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pegboard import Candle, InvalidArguments, NotFound, RateLimitExceeded, UpstreamError
from pegboard.testing import FAKE_KEY

FINNHUB = "https://finnhub.io/api/v1/quote"
SEPTEMBER = {"start": "2026-09-01", "end": "2026-09-03"}
MISSING = {"chart": {"result": None, "error": {"code": "Not Found", "description": "No data"}}}


def serve(tools, symbol, bars, zone="America/New_York", adjusted=None, **meta):
    """`bars` pairs a local time with a close. The last day is the current session."""
    times = [datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone)) for time, _ in bars]
    closes = [close for _, close in bars]
    opening = times[-1].replace(hour=9, minute=0)
    session = {"start": opening.timestamp(), "end": (opening + timedelta(hours=7)).timestamp()}
    columns = {
        field: [close and close + offset for close in closes]
        for field, offset in (("open", -1), ("high", 2), ("low", -2), ("close", 0))
    }
    result = {
        "meta": {
            "symbol": symbol,
            "currency": "USD",
            "longName": "Apple Inc.",
            "fullExchangeName": "NasdaqGS",
            "instrumentType": "EQUITY",
            "exchangeTimezoneName": zone,
            "dataGranularity": "1d",
            "regularMarketPrice": closes[-1],
            "regularMarketTime": times[-1].timestamp(),
            "chartPreviousClose": 123,
            "currentTradingPeriod": {"regular": session},
        }
        | meta,
        "timestamp": [time.timestamp() for time in times],
        "indicators": {
            "quote": [columns | {"volume": [1000] * len(bars)}],
            "adjclose": [{"adjclose": adjusted or closes}],
        },
    }
    body = {"chart": {"result": [result], "error": None}}
    return tools.http.get(f"/v8/finance/chart/{symbol}").respond(json=body)


def days(*closes, first="2026-09-01T09:30"):
    start = datetime.fromisoformat(first)
    return [((start + timedelta(n)).isoformat(), close) for n, close in enumerate(closes)]


def serve_london(tools, *closes, currency="GBp"):
    meta = {"longName": "Vodafone Group", "fullExchangeName": "LSE", "regularMarketDayHigh": 252}
    return serve(tools, "VOD.L", days(*closes), "Europe/London", currency=currency, **meta)


def test_the_change_is_against_the_previous_close_and_pence_become_pounds(tools):
    route = serve(tools, "AAPL", days(190, 200.00001220703125, 205))
    serve_london(tools, 230, 240, 250)

    apple, london = tools.ok("stocks_quote", symbols=["AAPL", "VOD.L"])["quotes"]

    assert dict(route.calls.last.request.url.params) == {"interval": "1d", "range": "1mo"}
    assert (apple["price"], apple["previous_close"], apple["change_percent"]) == ("205", "200", 2.5)
    assert apple["as_of"] == "2026-09-03T09:30:00-04:00"
    assert (london["price"], london["currency"]) == ("2.5", "GBP")
    assert (london["previous_close"], london["day_high"]) == ("2.4", "2.52")


@pytest.mark.parametrize(
    ("stated", "currency", "close", "high"),
    [("GBp", "GBP", "2.5", "2.52"), ("GBP", "GBP", "250", "252"), ("USD", "USD", "250", "252")],
)
def test_the_currency_field_decides_and_not_the_suffix(tools, stated, currency, close, high):
    serve_london(tools, 240, 250, currency=stated)

    (quote,) = tools.ok("stocks_quote", symbols=["VOD.L"])["quotes"]
    history = tools.ok("stocks_history", symbol="VOD.L", **SEPTEMBER)

    last = history["candles"][-1]
    assert (quote["currency"], quote["price"]) == (history["currency"], last["close"])
    assert (quote["currency"], last["close"], last["high"]) == (currency, close, high)
    assert last["volume"] == "1000"


def test_pence_mixed_with_pounds_are_refused(tools):
    serve_london(tools, 240, 2.45, 250)
    tools.fails("stocks_quote", UpstreamError, "mix GBP with GBp", symbols=["VOD.L"])


@pytest.mark.parametrize(
    ("bars", "previous"),
    [
        ([*days(190, 200, 204), ("2026-09-03T15:00", 205)], "200"),
        (days(190, 200, None), "200"),
        (days(190, None, 205), None),
        (days(190, 205, None), None),
        (days(205), None),
    ],
    ids=["today twice", "no bar yet", "gap yesterday", "stamped a day late", "first day"],
)
def test_the_previous_close_is_yesterdays_or_unknown(tools, bars, previous):
    serve(tools, "AAPL", bars, regularMarketPrice=205)
    assert tools.ok("stocks_quote", symbols=["AAPL"])["quotes"][0]["previous_close"] == previous


def test_a_name_is_searched_for_and_its_rivals_are_listed(tools):
    rows = [
        {"symbol": "VOD.L", "longname": "Vodafone Group", "exchDisp": "LSE", "quoteType": "EQUITY"},
        {"name": "A private company"},
        {"symbol": "VOD", "shortname": "Vodafone ADR", "exchDisp": "NASDAQ", "quoteType": "EQUITY"},
    ]
    tools.http.get("/v1/finance/search", params={"q": "Vodafone"}).respond(json={"quotes": rows})
    serve_london(tools, 240, 250)

    listings = tools.ok("stocks_search", query="Vodafone")
    (quote,) = tools.ok("stocks_quote", symbols=["Vodafone"])["quotes"]

    assert [listing["symbol"] for listing in listings] == ["VOD.L", "VOD"]
    assert (quote["symbol"], quote["other_matches"]) == ("VOD.L", listings[1:])


def test_an_unknown_name(tools):
    tools.http.get("/v1/finance/search").respond(json={"quotes": []})
    assert tools.ok("stocks_search", query="Nothing Ltd") == []
    tools.fails("stocks_quote", NotFound, "Nothing Ltd", symbols=["Nothing Ltd"])


@pytest.mark.parametrize("status", [200, 404])
def test_an_unknown_ticker_does_not_spoil_the_rest(tools, status):
    serve(tools, "AAPL", days(200, 205))
    tools.http.get("/v8/finance/chart/AAPPL").respond(status, json=MISSING)

    data = tools.ok("stocks_quote", symbols=["AAPPL", "AAPL"])

    assert (len(data["quotes"]), list(data["failed"])) == (1, ["AAPPL"])
    tools.fails("stocks_history", NotFound, "No data", symbol="AAPPL")


def test_finnhub_stands_in_for_american_tickers(tools):
    yahoo = tools.http.get(path__startswith="/v8/").respond(429, text="Too Many Requests")
    row = {"c": 205, "pc": 200, "h": 206.5, "l": 199, "t": 1788465600}
    finnhub = tools.http.get(FINNHUB, params={"symbol": "AAPL"}).respond(json=row)
    tools.http.get(FINNHUB).respond(json=dict.fromkeys(row, 0))
    tools.fails("stocks_quote", RateLimitExceeded, "pegboard login stocks", symbols=["AAPL"])
    tools.configure(token=FAKE_KEY)

    (quote,) = tools.ok("stocks_quote", symbols=["AAPL"])["quotes"]

    assert (quote["price"], quote["change_percent"], quote["source"]) == ("205", 2.5, "Finnhub")
    assert finnhub.calls.last.request.url.params["token"] == FAKE_KEY
    assert "token" not in yahoo.calls.last.request.url.params
    tools.fails("stocks_quote", NotFound, "ZZZZ", symbols=["ZZZZ"])
    tools.fails("stocks_quote", RateLimitExceeded, symbols=["VOD.L"])


def test_history(tools):
    route = serve(tools, "AAPL", days(150, 200, 204, 210, 300, first="2026-08-31T09:30"))

    data = tools.ok("stocks_history", symbol="AAPL", **SEPTEMBER)

    params = route.calls.last.request.url.params
    assert (params["period1"], params["period2"]) == ("1788134400", "1788566400")
    assert [candle["close"] for candle in data["candles"]] == ["200", "204", "210"]
    assert data["change_percent"] == 5.0
    assert Candle(**data["candles"][0]) == Candle(
        time="2026-09-01T00:00:00-04:00", open=199, high=202, low=198, close=200, volume=1000
    )
    view = next(tool.view for tool in tools.manifest.tools if tool.name == "stocks_history")
    assert (view["kind"], view["rows"]) == ("candles", "candles")


def test_gaps_are_skipped_and_an_open_session_is_unfinished(tools):
    serve(tools, "AAPL", days(200, None, 0, 210, first="2099-09-01T09:30"))
    candles = tools.ok("stocks_history", symbol="AAPL")["candles"]
    assert [(c["close"], c["finished"]) for c in candles] == [("200", True), ("210", False)]


def test_a_day_is_the_exchanges_own(tools):
    serve(tools, "AIR.NZ", days(10, 11, first="2026-09-01T10:00"), "Pacific/Auckland")
    candles = tools.ok("stocks_history", symbol="AIR.NZ", **SEPTEMBER)["candles"]
    assert [candle["time"][:10] for candle in candles] == ["2026-09-01", "2026-09-02"]


def test_weeks_are_whole_or_marked(tools):
    serve(tools, "AAPL", days(100, 120, 90, 105, 110, None, None, 130, first="2026-08-31T09:30"))

    data = tools.ok(
        "stocks_history", symbol="AAPL", start="2026-09-02", end="2026-09-08", interval="1w"
    )

    whole, partial = (Candle(**candle) for candle in data["candles"])
    assert whole == Candle(
        time="2026-08-31T00:00:00-04:00", open=99, high=122, low=88, close=110, volume=5000
    )
    assert (partial.close, partial.finished) == (130, False)


def test_dividends_scale_the_whole_candle(tools):
    serve(tools, "AAPL", days(200, 200), adjusted=[100, 200])
    first = tools.ok("stocks_history", symbol="AAPL", dividends=True, **SEPTEMBER)["candles"][0]
    assert (first["open"], first["high"], first["close"]) == ("99.5", "101", "100")


@pytest.mark.parametrize("period", [{"start": "0001-01-01"}, {"end": "9999-12-30"}])
def test_dates_at_the_ends_of_the_calendar(tools, period):
    tools.fails("stocks_history", InvalidArguments, "not a time", symbol="AAPL", **period)


def test_a_period_with_no_trading(tools):
    serve(tools, "AAPL", days(200))
    tools.fails("stocks_history", NotFound, symbol="AAPL", start="2026-09-05", end="2026-09-06")


@pytest.mark.parametrize("interval", ["1d", "1w", "1mo"])
def test_the_change_does_not_depend_on_the_interval(tools, interval):
    serve(tools, "AAPL", days(50, 100, 150, 180, 200, None, None, 220, first="2026-08-31T09:30"))
    period = {"start": "2026-09-01", "end": "2026-09-07", "interval": interval}
    assert tools.ok("stocks_history", symbol="AAPL", **period)["change_percent"] == 120
