import pytest

from pegboard import UpstreamError


@pytest.fixture
def replay(tools, recordings):
    def mock(path, name):
        reply = recordings.response(f"crypto/coingecko/{name}.json")
        tools.http.get(path).mock(return_value=reply)

    return mock


@pytest.mark.parametrize(
    ("name", "currency", "price", "change"),
    [
        ("markets_one", "usd", "49053", -4.38),
        ("markets_myr", "myr", "202369", -4.38),
        ("example_coins_markets", "usd", "77671", -0.95),
    ],
)
def test_markets(tools, replay, name, currency, price, change):
    replay("/coins/markets", name)

    (found,) = tools.ok("crypto_price", coins=["BTC"], currency=currency)["prices"]
    (top,) = tools.ok("crypto_top", currency=currency)["items"]

    assert (found["price"], found["change_24h_percent"], top["price"]) == (price, change, price)


@pytest.mark.parametrize(
    ("name", "first", "last", "change"),
    [
        ("market_chart_hourly", "62641.967", "49424.278", -21.1),
        ("market_chart_daily", "48607.875", "49078.83", 0.97),
        ("example_coins_id_market_chart", "77953.826", "78052.875", 0.13),
    ],
)
def test_history(tools, replay, name, first, last, change):
    replay("/coins/markets", "markets_one")
    replay("/coins/bitcoin/market_chart", name)

    data = tools.ok("crypto_history", coin="bitcoin")

    assert (data["points"][0]["price"], data["points"][-1]["price"]) == (first, last)
    assert data["change_percent"] == change


def test_errors(tools, replay):
    replay("/coins/markets", "error_422_coins_markets")
    tools.fails("crypto_top", UpstreamError, "Missing parameter vs_currency")

    replay("/coins/markets", "markets_one")
    replay("/coins/bitcoin/market_chart", "error_422_coins_bitcoin_market_chart")
    tools.fails("crypto_history", UpstreamError, "Missing parameter vs_currency", coin="bitcoin")


@pytest.mark.parametrize(
    ("name", "symbol", "market_cap"),
    [("trending", "MATIC", None), ("example_search_trending", "BONK", "521967819")],
)
def test_trending(tools, replay, name, symbol, market_cap):
    replay("/search/trending", name)
    first = tools.ok("crypto_trending")[0]
    assert (first["symbol"], first["market_cap_usd"]) == (symbol, market_cap)


@pytest.mark.parametrize(
    ("name", "market_cap", "share"),
    [("global", "2142953338977", 38.26), ("example_global", "2621040321355", 57.95)],
)
def test_market(tools, replay, name, market_cap, share):
    replay("/global", name)
    data = tools.ok("crypto_market")
    assert (data["market_cap"], data["bitcoin_share_percent"]) == (market_cap, share)


def test_search(tools, replay):
    replay("/search", "example_search")
    assert tools.ok("crypto_search", query="ethereum")["items"] == [
        {"id": "ethereum", "symbol": "ETH", "name": "Ethereum", "rank": 2}
    ]


def test_fear_and_greed(tools, recordings):
    reply = recordings.response("crypto/alternative-me/fng.json")
    tools.http.get("https://api.alternative.me/fng/").mock(return_value=reply)

    data = tools.ok("crypto_fear_greed", days=10)

    assert data["latest"] == {"date": "2026-09-24", "value": 71, "mood": "Greed"}
    assert data["readings"][0]["value"] == 69
