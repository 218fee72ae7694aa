import pytest

from pegboard import Candle, NotFound

COINBASE = "https://api.exchange.coinbase.com/products/BTC-USD"
BINANCE = "https://api.binance.com/api/v3"
FOLDERS = {"kraken": "kraken", "coinbase": "coinbase-exchange", "binance": "binance-spot"}


@pytest.fixture
def replay(tools, recordings):
    def mock(exchange, url, name):
        reply = recordings.response(f"crypto/{FOLDERS[exchange]}/{name}.json")
        tools.http.get(url).mock(return_value=reply)

    return mock


@pytest.mark.parametrize(
    ("exchange", "name", "expected"),
    [
        ("kraken", "ticker_xbtusdt", ("105899.4", "104711", "163.28908096", -0.12)),
        ("kraken", "ticker_old", ("560.87711", "560", "600.91850325", -1.43)),
        ("binance", "ticker_24hr_1", ("0.041034", "0.040074", "410969.512", -1.76)),
        ("binance", "ticker_24hr_2", ("0.2705", "0.2641", "1343961239.7", -3.14)),
        ("binance", "ticker_24hr_3", ("6705.82", "6680.1", "57857.494857", -2.43)),
    ],
)
def test_ticker(tools, replay, exchange, name, expected):
    replay(exchange, "/Ticker" if exchange == "kraken" else f"{BINANCE}/ticker/24hr", name)
    data = tools.ok("exchange_ticker", pair="BTC", exchange=exchange)
    assert (data["price"], data["low_24h"], data["volume_24h"], data["change_percent"]) == expected


def test_a_row_of_binances_list_of_all_tickers(tools, recordings):
    row = recordings.json("crypto/binance-spot/ticker_24hr_4.json")[0]
    tools.http.get(f"{BINANCE}/ticker/24hr", params={"symbol": "ETHBTC"}).respond(json=row)
    data = tools.ok("exchange_ticker", pair="ETH/BTC", exchange="binance")
    assert (data["price"], data["currency"], data["change_percent"]) == ("0.03606", "BTC", -1.5)


def test_coinbases_ticker(tools, replay):
    replay("coinbase", f"{COINBASE}/ticker", "ticker")
    replay("coinbase", f"{COINBASE}/stats", "stats_old")
    data = tools.ok("exchange_ticker", pair="BTC", exchange="coinbase")
    assert (data["price"], data["bid"], data["high_24h"]) == ("73367.8", "73360.34", "255.47")


@pytest.mark.parametrize(
    ("exchange", "name", "count", "last"),
    [
        ("kraken", "ohlc_xbtusdt", 721, ("105899.4", "105899.4", "0", False)),
        ("kraken", "ohlc_old", 720, ("3531.999", "3534.099", "0.36437516", False)),
        ("coinbase", "candles_2018", 10, ("10106.01", "10120.21", "2.85107455", True)),
        ("coinbase", "candles_2024", 1, ("73243.33", "73370.65", "1.56794406", True)),
        ("binance", "klines_1", 24, ("6624.74", "6625.84", "50.705591", True)),
        ("binance", "klines_2", 60, ("9021.32", "9016.01", "16.888516", True)),
        ("binance", "klines_3", 1, ("8871.92", "8887.62", "47.66737", True)),
    ],
)
def test_candles(tools, replay, exchange, name, count, last):
    urls = {"kraken": "/OHLC", "coinbase": f"{COINBASE}/candles", "binance": f"{BINANCE}/klines"}
    replay(exchange, urls[exchange], name)

    data = tools.ok("exchange_candles", pair="BTC", interval="1m", limit=1000, exchange=exchange)

    rows = data["candles"]
    assert tuple(rows[-1][field] for field in ("open", "close", "volume", "finished")) == last
    candles = [Candle(**row) for row in rows]
    assert [c.time for c in candles] == sorted({c.time for c in candles})
    assert all(c.low <= min(c.open, c.close) <= max(c.open, c.close) <= c.high for c in candles)
    assert (len(candles), all(c.finished for c in candles[:-1])) == (count, True)


@pytest.mark.parametrize(
    ("exchange", "name", "bid", "spread"),
    [
        ("kraken", "order_book_xbtusdt", {"price": "105944.2", "size": "0.002"}, "0.1"),
        ("kraken", "depth_old", {"price": "526.26", "size": "0.5"}, "4.49513"),
        ("binance", "depth_1", {"price": "32085.65", "size": "0.000005"}, "0.01"),
    ],
)
def test_order_book(tools, replay, exchange, name, bid, spread):
    replay(exchange, "/Depth" if exchange == "kraken" else f"{BINANCE}/depth", name)
    data = tools.ok("exchange_order_book", pair="BTC", exchange=exchange)
    assert (data["bids"][0], data["spread"]) == (bid, spread)


def test_binances_error_sent_as_a_success(tools, recordings):
    reply = recordings.response("crypto/binance-futures/error_ticker_24hr_1.json")
    tools.http.get(f"{BINANCE}/ticker/24hr").mock(return_value=reply)
    tools.fails("exchange_ticker", NotFound, "does not list", pair="NOPE", exchange="binance")
