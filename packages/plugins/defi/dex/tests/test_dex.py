import pytest

from pegboard import InvalidArguments, NotFound, RateLimitExceeded, UpstreamError

GECKO = "https://api.geckoterminal.com/api/v2/networks"
BONK = "DezXAZ8z7PnrnRJjz3wXBoRgixCa6xjnB7YaB1pPB263"
SOL = "So11111111111111111111111111111111111111112"
POOL = "5zpyutJu9ee6jFymDGoK7F6S5Kczqtc9FomP3ueKuyA9"
COPY = "Copy" + "1" * 40
IN_POOL = {"pool": POOL, "token": BONK, "chain": "solana"}


def pair(token=BONK, liquidity=300_000, volume=900_000, **more):
    return {
        "chainId": "solana",
        "dexId": "orca",
        "pairAddress": POOL,
        "baseToken": {"address": token, "name": "Bonk", "symbol": "BONK"},
        "quoteToken": {"address": SOL, "name": "Wrapped SOL", "symbol": "SOL"},
        "priceNative": "0.00000002500",
        "priceUsd": "0.000003000",
        "priceChange": {"h24": -1.5},
        "volume": {"h24": volume},
        "pairCreatedAt": 1672531200000,
        **({"liquidity": {"usd": liquidity}} if liquidity else {}),
        **more,
    }


def gecko_pool(network, address, token, name, reserve="250000.4"):
    return {
        "id": f"{network}_{address}",
        "attributes": {
            "address": address,
            "name": name,
            "base_token_price_usd": "0.000003",
            "price_change_percentage": {"h24": "12.5"},
            "reserve_in_usd": reserve,
            "volume_usd": {"h24": "80000.2"},
            "pool_created_at": "2026-09-01T10:00:00Z",
        },
        "relationships": {
            "base_token": {"data": {"id": f"{network}_{token}"}},
            "dex": {"data": {"id": "orca" if network == "solana" else "quickswap"}},
        },
    }


def test_search_lists_each_token_once_and_prices_none(tools):
    pairs = [pair(COPY, 10**9, 2_000_000), pair(), pair(volume=100_000)]
    tools.http.get("/latest/dex/search", params={"q": "BONK"}).respond(json={"pairs": pairs})

    real, copy = tools.ok("dex_search", query="BONK")["items"]

    assert real == {
        "chain": "solana",
        "address": BONK,
        "symbol": "BONK",
        "name": "Bonk",
        "pools": 2,
        "volume_24h_usd": "1000000",
        "warning": None,
    }
    assert "fake" in copy["warning"]
    assert tools.ok("dex_search", query="BONK", chain="base")["items"] == []


@pytest.mark.parametrize("pairs", [[], None])
def test_a_search_that_finds_nothing(tools, pairs):
    tools.http.get("/latest/dex/search").respond(json={"pairs": pairs})
    assert tools.ok("dex_search", query="nothing")["total"] == 0


@pytest.mark.parametrize("tool", ["dex_pools", "dex_candles", "dex_large_trades"])
def test_a_ticker_is_refused_before_any_request(tools, tool):
    pool = {} if tool == "dex_pools" else {"pool": POOL}
    tools.fails(tool, InvalidArguments, "not an address", token="ETH", chain="ethereum", **pool)


def test_pools_of_this_token_on_this_chain(tools):
    pairs = [pair(liquidity=None), pair(), pair(chainId="fork"), pair(BONK.lower())]
    tools.http.get(f"/token-pairs/v1/solana/{BONK}").respond(json=pairs)

    busiest, unmeasured = tools.ok("dex_pools", token=BONK, chain="solana")["items"]

    assert busiest == {
        "chain": "solana",
        "dex": "orca",
        "pool": POOL,
        "pair": "BONK / SOL",
        "token": BONK,
        "price_usd": "0.000003",
        "change_24h_percent": -1.5,
        "liquidity_usd": "300000",
        "volume_24h_usd": "900000",
        "created": "2023-01-01T00:00:00Z",
        "warning": None,
    }
    assert unmeasured["liquidity_usd"] is None
    assert "unknown" in unmeasured["warning"]


def test_a_quote_token_does_not_get_the_base_tokens_price(tools):
    tools.http.get(f"/token-pairs/v1/solana/{SOL}").respond(json=[pair()])
    pool = tools.ok("dex_pools", token=SOL, chain="SOL")["items"][0]
    assert (pool["price_usd"], pool["change_24h_percent"]) == ("120", None)


@pytest.mark.parametrize("damaged", [{"error": "busy"}, {}])
def test_no_pool_and_a_damaged_reply(tools, damaged):
    tools.http.get(f"/token-pairs/v1/base/{BONK}").respond(json=[])
    tools.http.get(f"/token-pairs/v1/solana/{BONK}").respond(json=damaged)
    tools.fails("dex_pools", NotFound, "no pool", token=BONK, chain="base")
    tools.fails("dex_pools", UpstreamError, token=BONK, chain="solana")


def test_trending(tools):
    rows = [gecko_pool("solana", POOL, BONK, "BONK / SOL")]
    tools.http.get(f"{GECKO}/solana/trending_pools?page=1").respond(json={"data": rows})

    data = tools.ok("dex_trending", chain="solana")

    pool = data["items"][0]
    assert (pool["token"], pool["price_usd"], pool["liquidity_usd"]) == (BONK, "0.000003", "250000")
    assert data["next_cursor"] is None


def test_pages_skip_and_repeat_nothing(tools):
    rows = [gecko_pool("solana", f"pool{n}", COPY, "COPY / SOL") for n in range(23)]
    tools.http.get(f"{GECKO}/trending_pools?page=1").respond(json={"data": rows[:20]})
    tools.http.get(f"{GECKO}/trending_pools?page=2").respond(json={"data": rows[20:]})

    seen, cursor = [], "0"
    while cursor:
        data = tools.ok("dex_trending", limit=15, cursor=cursor)
        seen += [pool["pool"] for pool in data["items"]]
        cursor = data["next_cursor"]

    assert seen == [f"pool{n}" for n in range(23)]


def test_a_new_pool_on_a_network_with_an_underscore(tools):
    token = "0x" + "b2" * 20
    rows = [gecko_pool("polygon_pos", "0x" + "a1" * 20, token, "NEW / WPOL", reserve="0.0")]
    tools.http.get(f"{GECKO}/polygon_pos/new_pools").respond(json={"data": rows})

    pool = tools.ok("dex_new_pools", chain="polygon")["items"][0]

    assert (pool["chain"], pool["token"], pool["liquidity_usd"]) == ("polygon", token, None)


@pytest.mark.parametrize(("status", "error"), [(404, NotFound), (429, RateLimitExceeded)])
def test_geckoterminals_errors(tools, status, error):
    body = {"errors": [{"status": str(status), "title": "Refused"}]}
    tools.http.get(f"{GECKO}/nowhere/new_pools").respond(status, json=body)
    tools.fails("dex_new_pools", error, "Refused", chain="nowhere")


def ohlcv(*rows):
    meta = {"base": {"address": BONK}, "quote": {"address": SOL}}
    return {"data": {"attributes": {"ohlcv_list": rows}}, "meta": meta}


def test_candles_are_oldest_first_and_for_the_token_named(tools):
    route = tools.http.get(f"{GECKO}/solana/pools/{POOL}/ohlcv/hour").respond(
        json=ohlcv(
            [1767229200, 3.1e-6, 3.3e-6, 3.0e-6, 3.2e-6, 900],
            [1767225600, 3.0e-6, 3.2e-6, 2.9e-6, 3.1e-6, 700.5],
        )
    )

    candles = tools.ok("dex_candles", **IN_POOL)["candles"]

    asked = {"aggregate": "1", "limit": "24", "currency": "usd", "token": BONK}
    assert dict(route.calls.last.request.url.params) == asked
    assert candles[0] == {
        "time": "2026-01-01T00:00:00Z",
        "open": "0.000003",
        "high": "0.0000032",
        "low": "0.0000029",
        "close": "0.0000031",
        "volume": "700.5",
        "finished": True,
    }
    tools.fails("dex_candles", InvalidArguments, SOL, **IN_POOL | {"token": COPY})


def test_a_candle_that_has_not_closed(tools):
    route = tools.http.get(f"{GECKO}/solana/pools/{POOL}/ohlcv/minute", params={"aggregate": 15})
    route.respond(json=ohlcv([32503680000, 1, 1, 1, 1, 0]))
    assert not tools.ok("dex_candles", **IN_POOL, interval="15m")["candles"][0]["finished"]


def test_a_trades_side_is_for_the_token_named(tools):
    def trade(value, paid, got):
        attributes = {
            "block_timestamp": "2026-09-01T10:00:00Z",
            "kind": "buy",
            "volume_in_usd": value,
            "from_token_address": paid[1],
            "from_token_amount": paid[0],
            "to_token_address": got[1],
            "to_token_amount": got[0],
            "tx_from_address": "Ada" + "1" * 41,
            "tx_hash": "5" * 88,
        }
        return {"attributes": attributes}

    rows = [
        trade("6000.004", ("50", SOL), ("2000000000", BONK)),
        trade("12000", ("4000000000", BONK), ("100", SOL)),
    ]
    url = f"{GECKO}/solana/pools/{POOL}/trades?trade_volume_in_usd_greater_than=5000"
    tools.http.get(url).respond(json={"data": rows})

    trades = tools.ok("dex_large_trades", **IN_POOL, min_usd=5000)["items"]

    assert [(t["side"], t["value_usd"], t["amount"]) for t in trades] == [
        ("sell", "12000", "4000000000"),
        ("buy", "6000", "2000000000"),
    ]
    tools.fails("dex_large_trades", InvalidArguments, **IN_POOL | {"token": COPY}, min_usd=5000)
