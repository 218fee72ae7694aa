import httpx
import pytest

from pegboard import InvalidArguments, NotFound, RateLimitExceeded, UpstreamError
from pegboard.testing import FAKE_KEY

FEAR_GREED = "https://api.alternative.me/fng/"


def coin(id, symbol, name, rank, price, **more):
    return {
        "id": id,
        "symbol": symbol,
        "name": name,
        "market_cap_rank": rank,
        "current_price": price,
        "price_change_percentage_24h": -1.2345,
        "market_cap": 0,
        "total_volume": 25_000,
        "last_updated": "2026-09-03T12:00:00.000Z",
    } | more


BITCOIN = coin("bitcoin", "btc", "Bitcoin", 1, 80000, market_cap=16 * 10**11, total_volume=3e10)
ETHER = coin("ethereum", "eth", "Ethereum", 2, 2500.5, market_cap=3 * 10**11, total_volume=15e9)


def serve(tools, largest=(BITCOIN, ETHER), others=()):
    """Answers as the service does, with the obscure coins listed first."""

    def answer(request):
        for parameter, field in (("symbols", "symbol"), ("ids", "id")):
            if parameter in request.url.params:
                wanted = request.url.params[parameter].split(",")
                rows = [row for row in (*others, *largest) if row[field] in wanted]
                return httpx.Response(200, json=rows)
        return httpx.Response(200, json=list(largest))

    return tools.http.get("/coins/markets").mock(side_effect=answer)


def test_price(tools):
    route = serve(tools)

    data = tools.ok("crypto_price", coins=["BTC", "ethereum"], currency="usd")

    common = {"vs_currency": "usd", "per_page": "250", "include_rehypothecated": "true"}
    assert [dict(call.request.url.params) for call in route.calls] == [
        common,
        common | {"symbols": "btc", "include_tokens": "all"},
    ]
    assert (data["currency"], data["unknown"], data["prices"][1]["price"]) == ("USD", [], "2500.5")
    assert data["prices"][0] == {
        "asked": "BTC",
        "id": "bitcoin",
        "symbol": "BTC",
        "name": "Bitcoin",
        "rank": 1,
        "price": "80000",
        "change_24h_percent": -1.23,
        "market_cap": "1600000000000",
        "volume_24h": "30000000000",
        "as_of": "2026-09-03T12:00:00Z",
        "other_matches": [],
    }


@pytest.mark.parametrize("obscure_rank", [4000, None])
@pytest.mark.parametrize("among_largest", [True, False])
def test_a_shared_ticker_means_the_higher_ranked_coin(tools, obscure_rank, among_largest):
    obscure = coin("unicorn", "uni", "Unicorn", obscure_rank, 0.01)
    known = coin("uniswap", "uni", "Uniswap", 30 if among_largest else 300, 7)
    serve(tools, *([[known], [obscure]] if among_largest else [[], [obscure, known]]))

    (price,) = tools.ok("crypto_price", coins=["$UNI"])["prices"]

    assert (price["id"], price["price"]) == ("uniswap", "7")
    assert price["other_matches"] == [
        {"id": "unicorn", "symbol": "UNI", "name": "Unicorn", "rank": obscure_rank}
    ]
    assert tools.ok("crypto_price", coins=["unicorn"])["prices"][0]["price"] == "0.01"


def test_a_coin_that_takes_a_famous_name_as_its_ticker_does_not_win(tools):
    route = serve(tools, others=[coin("joke", "bitcoin", "Joke", 900, 0.05)])
    assert tools.ok("crypto_price", coins=["Bitcoin"])["prices"][0]["id"] == "bitcoin"
    assert route.call_count == 1


def test_a_wrapped_coin_with_no_ordinary_rank_beats_its_imitator(tools):
    wrapped = coin(
        "wrapped", "wbtc", "Wrapped", None, 79990, market_cap_rank_with_rehypothecated=14
    )
    serve(tools, [wrapped], [coin("copy", "wbtc", "Copy", 3000, 2)])
    assert tools.ok("crypto_price", coins=["WBTC"])["prices"][0]["id"] == "wrapped"


def test_fifty_coins_take_three_requests_and_the_unknown_are_named(tools):
    route = serve(tools, others=[coin("small-fry", "fry", "Small Fry", 700, 1)])
    unknown = [f"nothing{number}" for number in range(48)]

    data = tools.ok("crypto_price", coins=["btc", "Small Fry", *unknown])

    assert [price["id"] for price in data["prices"]] == ["bitcoin", "small-fry"]
    assert (data["unknown"], route.call_count) == (unknown, 3)


@pytest.mark.parametrize("name", ["bitco", " ", "btc,eth"])
def test_an_unknown_coin_is_not_matched_to_a_similar_one(tools, name):
    serve(tools)
    tools.fails("crypto_price", NotFound, "Unknown coin", coins=[name])


def test_missing_figures_are_none_and_tiny_prices_are_written_out(tools):
    dead = coin("dead", "ded", "Dead", None, None, price_change_percentage_24h=None)
    serve(tools, [dead, coin("tiny", "tny", "Tiny", 9, 1.234e-9)])

    dead, tiny = tools.ok("crypto_price", coins=["dead", "tiny"], currency="EUR")["prices"]

    assert (dead["price"], dead["market_cap"], dead["change_24h_percent"]) == (None, None, None)
    assert tiny["price"] == "0.000000001234"


def test_the_rate_limit_is_explained(tools):
    body = {"status": {"error_code": 429, "error_message": "Too many calls"}}
    tools.http.get("/coins/markets").respond(429, json=body)
    tools.fails("crypto_price", RateLimitExceeded, "Too many calls", coins=["btc"])


def test_search_puts_the_largest_first(tools):
    found = [coin("unicorn", "UNI", "Unicorn", None, 0), coin("uniswap", "UNI", "Uniswap", 30, 0)]
    tools.http.get("/search", params={"query": "uni"}).respond(json={"coins": found})
    tools.http.get("/search").respond(json={"coins": []})

    data = tools.ok("crypto_search", query="uni")

    assert [item["id"] for item in data["items"]] == ["uniswap", "unicorn"]
    assert tools.ok("crypto_search", query="zzz")["items"] == []


def test_top_is_paged_from_one_request(tools):
    route = serve(tools, [BITCOIN, ETHER, coin("tether", "usdt", "Tether", 3, 1)])

    first = tools.ok("crypto_top", limit=2)
    second = tools.ok("crypto_top", limit=2, cursor=first["next_cursor"])

    assert [item["rank"] for item in first["items"] + second["items"]] == [1, 2, 3]
    assert (first["currency"], second["next_cursor"], route.call_count) == ("USD", None, 1)


def test_trending_reads_a_market_value_that_is_text(tools):
    figures = {"price": 7.1, "price_change_percentage_24h": {"usd": 9.876}}
    figures["market_cap"] = "$4,260,000,000"
    item = coin("uniswap", "UNI", "Uniswap", 30, 0, data=figures)
    tools.http.get("/search/trending").respond(json={"coins": [{"item": item}]})

    (found,) = tools.ok("crypto_trending")

    assert (found["price_usd"], found["market_cap_usd"]) == ("7.1", "4260000000")
    assert found["change_24h_percent"] == 9.88


def chart(tools, prices, days):
    serve(tools)
    rows = [[1788220800000 + day * 86_400_000, price] for day, price in enumerate(prices)]
    params = {"vs_currency": "usd", "days": days}
    tools.http.get("/coins/bitcoin/market_chart", params=params).respond(json={"prices": rows})


def test_history_is_drawn_as_a_line(tools):
    chart(tools, [80000, 78123.456789012, None, 84000], days=3)

    data = tools.ok("crypto_history", coin="bitcoin", days=3)

    assert [point["price"] for point in data["points"]] == ["80000", "78123.457", "84000"]
    assert data["lowest"] == {"time": "2026-09-02T00:00:00Z", "price": "78123.457"}
    assert data["change_percent"] == 5.0
    view = next(tool.view for tool in tools.manifest.tools if tool.name == "crypto_history")
    assert view == {"kind": "line", "rows": "points", "x": "time", "y": ["price"]}


def test_a_thinned_history_keeps_its_ends_and_extremes(tools):
    chart(tools, [10, 99, *[20] * 363, 30], days=365)
    data = tools.ok("crypto_history", coin="btc", days=365)
    prices = [point["price"] for point in data["points"]]
    assert (len(prices), prices[0], prices[-1], data["highest"]["price"]) == (100, "10", "30", "99")


def test_an_empty_history(tools):
    chart(tools, [], days=30)
    tools.fails("crypto_history", NotFound, "no prices", coin="btc")


def test_market(tools):
    totals = {
        "total_market_cap": {"usd": 2800000000000.4},
        "total_volume": {"usd": 95000000000.6},
        "market_cap_percentage": {"btc": 57.142, "eth": 10.714},
        "market_cap_change_percentage_24h_usd": -1.608,
        "updated_at": 1788436800,
    }
    tools.http.get("/global").respond(json={"data": totals})

    data = tools.ok("crypto_market", currency="usd")

    assert (data["market_cap"], data["bitcoin_share_percent"]) == ("2800000000000", 57.14)
    assert tools.ok("crypto_market", currency="USD") == data
    tools.fails("crypto_market", InvalidArguments, "XYZ", currency="xyz")


def test_fear_and_greed_is_oldest_first_and_the_key_stays_with_coingecko(tools):
    tools.configure(token=FAKE_KEY)
    rows = [
        {"value": "71", "value_classification": "Greed", "timestamp": "1788307200"},
        {"value": "40", "value_classification": "Fear", "timestamp": "1788220800"},
    ]
    index = tools.http.get(FEAR_GREED, params={"limit": 2})
    index.respond(json={"data": rows, "metadata": {"error": None}})
    markets = serve(tools)

    data = tools.ok("crypto_fear_greed", days=2)
    tools.ok("crypto_top")

    assert [reading["value"] for reading in data["readings"]] == [40, 71]
    assert data["latest"] == {"date": "2026-09-02", "value": 71, "mood": "Greed"}
    assert "x-cg-demo-api-key" not in index.calls.last.request.headers
    assert markets.calls.last.request.headers["x-cg-demo-api-key"] == FAKE_KEY


@pytest.mark.parametrize(("error", "says"), [("Bad limit", "Bad limit"), (None, "no readings")])
def test_a_failure_of_the_index_sent_as_a_success(tools, error, says):
    tools.http.get(FEAR_GREED).respond(json={"data": [], "metadata": {"error": error}})
    tools.fails("crypto_fear_greed", UpstreamError, says)


def test_a_damaged_list_of_the_largest_does_not_let_an_imitator_win(tools):
    joke = coin("joke", "bitcoin", "Joke", 900, 0.05)
    tools.http.get("/coins/markets", params={"symbols": "bitcoin"}).respond(json=[joke])
    tools.http.get("/coins/markets").respond(json={})
    tools.fails("crypto_price", UpstreamError, coins=["Bitcoin"])
    tools.fails("crypto_top", UpstreamError)
