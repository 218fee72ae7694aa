import pytest

from pegboard import (
    Candle,
    InvalidArguments,
    NotFound,
    PermissionDenied,
    RateLimitExceeded,
    UpstreamError,
    utc_now,
)

COINBASE = "https://api.exchange.coinbase.com/products/BTC-USD"
BINANCE = "https://api.binance.com/api/v3"
DAY = 86400
SEPTEMBER_1 = 1788220800
FAR_AHEAD = 4070908800
TICKER = {
    "a": ["80010.0", "1", "1.0"],
    "b": ["79990.0", "2", "2.0"],
    "c": ["80000.0", "0.01"],
    "v": ["100.5", "1500.25"],
    "l": ["79000.0", "77000.0"],
    "h": ["80500.0", "81000.0"],
    "o": "79200.0",
}


def kraken(tools, method, data, **beside):
    body = {"error": [], "result": {**beside, "XXBTZUSD": data}}
    return tools.http.get(f"/{method}").respond(json=body)


def serve_candles(tools, exchange, times):
    """The same candles in each exchange's own order of rows and columns."""
    open_, high, low, close, volume = "79000", "81000", "78000", "80000", "1500.5"
    if exchange == "kraken":
        rows = [[time, open_, high, low, close, "79500", volume, 9] for time in times]
        return kraken(tools, "OHLC", rows, last=max((t for t in times if t < FAR_AHEAD), default=0))
    if exchange == "coinbase":
        rows = [[time, *map(float, (low, high, open_, close, volume))] for time in reversed(times)]
        return tools.http.get(f"{COINBASE}/candles").respond(json=rows)
    rows = [[t * 1000, open_, high, low, close, volume, (t + DAY) * 1000 - 1, "1"] for t in times]
    return tools.http.get(f"{BINANCE}/klines").respond(json=rows)


def test_krakens_ticker_says_that_its_change_is_todays(tools):
    route = kraken(tools, "Ticker", TICKER)

    data = tools.ok("exchange_ticker", pair="BTC/USD")

    assert dict(route.calls.last.request.url.params) == {"pair": "XBTUSD"}
    del data["as_of"]
    assert data == {
        "exchange": "kraken",
        "pair": "BTC/USD",
        "currency": "USD",
        "price": "80000",
        "bid": "79990",
        "ask": "80010",
        "change_percent": 1.01,
        "change_since": "00:00 UTC",
        "low_24h": "77000",
        "high_24h": "81000",
        "volume_24h": "1500.25",
    }


@pytest.mark.parametrize(
    ("written", "pair", "sent"),
    [
        ("btc", "BTC/USD", "XBTUSD"),
        ("eth-btc", "ETH/BTC", "ETHXBT"),
        ("BTCUSDT", "BTC/USDT", "XBTUSDT"),
        ("doge / eur", "DOGE/EUR", "XDGEUR"),
        ("PYUSD", "PYUSD/USD", "PYUSDUSD"),
        ("BTCFDUSD", "BTC/FDUSD", "XBTFDUSD"),
        ("WBTC", "WBTC/USD", "WBTCUSD"),
        ("LUNA", "LUNA/USD", "LUNA2USD"),
    ],
)
def test_pairs_as_people_write_them(tools, written, pair, sent):
    route = kraken(tools, "Ticker", TICKER)
    assert tools.ok("exchange_ticker", pair=written)["pair"] == pair
    assert route.calls.last.request.url.params["pair"] == sent


@pytest.mark.parametrize("pair", ["", "BTC,ETH", "../accounts"])
def test_what_is_not_a_pair(tools, pair):
    tools.fails("exchange_ticker", InvalidArguments, "not a pair", pair=pair, exchange="coinbase")


def test_a_price_of_zero_is_not_a_price(tools):
    kraken(tools, "Ticker", TICKER | {"c": ["0.0", "0"]})
    tools.fails("exchange_ticker", NotFound, "not trading", pair="BTC")


def test_only_the_latest_candles_are_kept(tools):
    serve_candles(tools, "kraken", [SEPTEMBER_1 + n * DAY for n in range(5)])
    candles = tools.ok("exchange_candles", pair="BTC/USD", interval="1d", limit=3)["candles"]
    assert [candle["time"][8:10] for candle in candles] == ["03", "04", "05"]
    view = next(tool.view for tool in tools.manifest.tools if tool.name == "exchange_candles")
    assert (view["kind"], view["rows"]) == ("candles", "candles")


@pytest.mark.parametrize(
    ("exchange", "params"),
    [
        ("kraken", {"pair": "XBTUSD", "interval": "1440"}),
        ("coinbase", {"granularity": "86400"}),
        ("binance", {"symbol": "BTCUSDT", "interval": "1d", "limit": "30"}),
    ],
)
def test_candles_are_alike_on_every_exchange(tools, exchange, params):
    route = serve_candles(tools, exchange, [SEPTEMBER_1, SEPTEMBER_1 + DAY, FAR_AHEAD])

    data = tools.ok("exchange_candles", pair="BTC", exchange=exchange)

    assert dict(route.calls.last.request.url.params) == params
    prices = {"open": 79000, "high": 81000, "low": 78000, "close": 80000, "volume": "1500.5"}
    assert [Candle(**candle) for candle in data["candles"]] == [
        Candle(time="2026-09-01T00:00Z", **prices),
        Candle(time="2026-09-02T00:00Z", **prices),
        Candle(time="2099-01-01T00:00Z", **prices, finished=False),
    ]


@pytest.mark.parametrize(
    ("exchange", "params"),
    [
        ("kraken", {}),
        ("coinbase", {"start": "2026-08-31T23:59:59+00:00", "end": "2026-09-02T23:59:59+00:00"}),
        ("binance", {"endTime": "1788393599000"}),
    ],
)
def test_going_back_neither_skips_nor_repeats(tools, exchange, params):
    route = serve_candles(tools, exchange, [SEPTEMBER_1 + n * DAY for n in range(4)])
    arguments = {"pair": "BTC", "limit": 2, "exchange": exchange}

    later = tools.ok("exchange_candles", **arguments)["candles"]
    earlier = tools.ok("exchange_candles", before=later[0]["time"], **arguments)["candles"]

    assert [candle["time"][8:10] for candle in earlier + later] == ["01", "02", "03", "04"]
    assert params.items() <= dict(route.calls.last.request.url.params).items()


def test_no_candles_and_no_such_interval(tools):
    serve_candles(tools, "coinbase", [])
    arguments = {"pair": "BTC", "exchange": "coinbase"}
    tools.fails("exchange_candles", NotFound, "no 1d candles", **arguments)
    tools.fails("exchange_candles", InvalidArguments, "6h", interval="4h", **arguments)
    tools.fails(
        "exchange_candles", InvalidArguments, "not a time", before="0001-01-01", **arguments
    )


def test_order_book(tools):
    bids = [["79990.1", "0.5", 1], ["79980", "2", 1], ["79970", "9", 1]]
    book = {"bids": bids, "asks": [["79990.3", "0.25", 1], ["80000", "1", 1]]}
    route = kraken(tools, "Depth", book)
    tools.http.get(f"{COINBASE}/book", params={"level": 2}).respond(json=book)

    data = tools.ok("exchange_order_book", pair="BTC/USD", depth=2)
    other = tools.ok("exchange_order_book", pair="BTC/USD", depth=2, exchange="coinbase")

    assert route.calls.last.request.url.params["count"] == "2"
    assert data["bids"] == [{"price": "79990.1", "size": "0.5"}, {"price": "79980", "size": "2"}]
    assert (data["spread"], other["bids"]) == ("0.2", data["bids"])


def test_an_empty_book_has_no_spread(tools):
    tools.configure(binance_url="https://api.binance.us")
    tools.http.get("https://api.binance.us/api/v3/depth").respond(json={"bids": [], "asks": []})
    assert tools.ok("exchange_order_book", pair="BTC", exchange="binance")["spread"] is None


@pytest.mark.parametrize(
    ("exchange", "status", "body", "error", "says"),
    [
        ("kraken", 200, {"error": ["EQuery:Unknown asset pair"]}, NotFound, "BTC/USD"),
        ("kraken", 200, {"error": ["EGeneral:Too many requests"]}, RateLimitExceeded, "Wait"),
        ("kraken", 200, {"error": ["EService:Unavailable"]}, UpstreamError, "Unavailable"),
        ("kraken", 200, {"error": [], "result": {}}, UpstreamError, ""),
        ("coinbase", 404, {"message": "NotFound"}, NotFound, "BTC/USD"),
        ("binance", 400, {"code": -1121, "msg": "Invalid symbol."}, NotFound, "BTC/USDT"),
        ("binance", 200, {"code": -1100, "msg": "Bad value."}, UpstreamError, "Bad value"),
        ("binance", 451, {"code": 0, "msg": "Restricted."}, PermissionDenied, "kraken"),
    ],
)
def test_each_exchanges_errors(tools, exchange, status, body, error, says):
    for url in ("/Ticker", f"{COINBASE}/ticker", f"{BINANCE}/ticker/24hr"):
        tools.http.get(url).respond(status, json=body)
    tools.fails("exchange_ticker", error, says, pair="BTC", exchange=exchange)


def test_a_time_in_the_future_means_the_latest_candles(tools):
    route = serve_candles(tools, "coinbase", [SEPTEMBER_1 - 365 * DAY])
    tools.ok("exchange_candles", pair="BTC", exchange="coinbase", before="2999-01-01")
    assert route.calls.last.request.url.params["end"] <= utc_now().isoformat()
