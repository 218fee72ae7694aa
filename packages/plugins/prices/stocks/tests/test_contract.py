import pytest

from pegboard import UpstreamError


@pytest.fixture
def replay(tools, recordings):
    def mock(symbol):
        reply = recordings.response(f"general/yahoo-finance/chart_{symbol}.json")
        tools.http.get(f"/v8/finance/chart/{symbol}").mock(return_value=reply)

    return mock


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("AAPL", ("269.7", "USD", "269", 0.26)),
        ("MSFT", ("541.55", "USD", "542.07", -0.1)),
        ("GS2C.DE", ("19.948", "EUR", "20.08", -0.66)),
        ("VFINX", ("636.38", "USD", None, None)),
    ],
)
def test_quote(tools, replay, symbol, expected):
    replay(symbol)
    (quote,) = tools.ok("stocks_quote", symbols=[symbol])["quotes"]
    fields = ("price", "currency", "previous_close", "change_percent")
    assert tuple(quote[field] for field in fields) == expected


@pytest.mark.parametrize(
    ("symbol", "dividends", "count", "first", "last"),
    [
        ("AAPL", False, 127, "212.5", "269.7"),
        ("AAPL", True, 127, "211.9811", "269.7"),
        ("MSFT", False, 127, "395.26", "541.55"),
        ("GS2C.DE", False, 5, "19.738", "19.948"),
    ],
)
def test_history(tools, replay, symbol, dividends, count, first, last):
    replay(symbol)

    data = tools.ok("stocks_history", symbol=symbol, start="2025-04-01", dividends=dividends)

    candles = data["candles"]
    assert (len(candles), candles[0]["close"], candles[-1]["close"]) == (count, first, last)
    assert (candles[-1]["time"][:10], candles[-1]["finished"]) == ("2025-10-29", True)


def test_quarterly_bars_are_not_passed_off_as_days(tools, replay):
    replay("VFINX")
    tools.fails("stocks_history", UpstreamError, "no daily", symbol="VFINX", start="1985-01-01")


def test_search(tools, recordings):
    reply = recordings.response("general/yahoo-finance/search_apple.json")
    tools.http.get("/v1/finance/search").mock(return_value=reply)
    assert tools.ok("stocks_search", query="apple", limit=1) == [
        {"symbol": "AAPL", "name": "Apple Inc.", "exchange": "NASDAQ", "kind": "EQUITY"}
    ]
