"""Through the real exchange and stocks plugins, with only their HTTP mocked."""

from pegboard import NotFound

KRAKEN = "https://api.kraken.com/0/public/OHLC"
YAHOO = "https://query1.finance.yahoo.com/v8/finance/chart/VOD.L"
DAY = 86400


def test_it_has_no_network_of_its_own(tools):
    permissions = tools.manifest.permissions
    assert (tools.manifest.base_url, permissions.network) == (None, [])
    assert permissions.uses == ["exchange_candles", "stocks_history"]


def test_candles_come_through_the_exchange_plugin(tools):
    prices = [*map(str, range(101, 126)), "9999"]
    rows = [[1788220800 + n * DAY, *[price] * 5, "1", 1] for n, price in enumerate(prices)]
    result = {"XXBTZUSD": rows, "last": rows[-2][0]}
    route = tools.http.get(KRAKEN).respond(json={"error": [], "result": result})

    data = tools.ok("quant_indicators", symbol="btc", market="kraken")
    test = tools.ok("quant_backtest", symbol="btc", market="kraken", fast=2, slow=4, fee_percent=0)

    assert dict(route.calls.last.request.url.params) == {"pair": "XBTUSD", "interval": "1440"}
    assert (data["symbol"], data["close"], data["sma_20"]) == ("BTC/USD", "125", "115.5")
    assert test["strategy"]["final_value"] == "11904.76"  # from 105 to 125


def test_the_exchange_plugins_error_reaches_the_caller(tools):
    tools.http.get(KRAKEN).respond(json={"error": ["EQuery:Unknown asset pair"]})
    tools.fails(
        "quant_volatility", NotFound, "Kraken does not list", symbol="NOPE", market="kraken"
    )


def test_candles_come_through_the_stocks_plugin(tools):
    start = 4070934000  # in 2099, so that the days lie after any "90 days ago"
    closes = [250, 250, 240, 240, 240, 240, 9]
    times = [start + n * DAY for n in range(len(closes))]
    meta = {
        "symbol": "VOD.L",
        "currency": "GBp",
        "fullExchangeName": "LSE",
        "instrumentType": "EQUITY",
        "exchangeTimezoneName": "Europe/London",
        "dataGranularity": "1d",
        "currentTradingPeriod": {"regular": {"start": times[-1], "end": times[-1] + 30600}},
    }
    indicators = {
        "quote": [dict.fromkeys(("open", "high", "low", "close", "volume"), closes)],
        "adjclose": [{"adjclose": [240] * 6 + [9]}],
    }
    result = {"meta": meta, "timestamp": times, "indicators": indicators}
    tools.http.get(YAHOO).respond(json={"chart": {"result": [result], "error": None}})

    levels = tools.ok("quant_indicators", symbol="VOD.L", market="stocks")
    swings = tools.ok("quant_volatility", symbol="VOD.L", market="stocks")

    assert (levels["close"], levels["currency"]) == ("2.4", "GBP")
    assert swings["max_drawdown_percent"] == 0  # the one fall was a dividend
