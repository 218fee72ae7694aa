import json

import pytest

from pegboard import InvalidArguments

BONK = "DezXAZ8z7PnrnRJjz3wXBoRgixCa6xjnB7YaB1pPB263"
USDT = "0xdAC17F958D2ee523a2206206994597C13D831ec7"
IN_POOL = {"pool": "0x" + "06" * 20, "token": USDT, "chain": "ethereum"}


@pytest.fixture
def replay(tools, recordings):
    def call(name, tool, **arguments):
        host = "api.dexscreener.com" if name.startswith("dex") else "api.geckoterminal.com"
        tools.http.get(host=host).mock(return_value=recordings.response(f"crypto/{name}.json"))
        return tools.ok(tool, **arguments)

    return call


def test_eighteen_tokens_called_eth_yield_no_price(tools, replay):
    data = replay("dexscreener/search_eth", "dex_search", query="ETH", limit=100)

    assert len({token["address"] for token in data["items"]}) == 18
    assert not any("price" in field for token in data["items"] for field in token)
    assert "568744" not in json.dumps(data)
    unwarned = [token["chain"] for token in data["items"] if not token["warning"]]
    assert unwarned == ["bsc", "ethereum", "starknet"]
    tools.fails("dex_pools", InvalidArguments, "not an address", token="ETH", chain="solana")


def test_imitations_of_sol_rank_below_the_traded_one(replay):
    data = replay("dexscreener/search_sol", "dex_search", query="SOL")
    assert (data["total"], data["items"][0]["chain"], data["next_cursor"]) == (18, "base", "10")


def test_a_recorded_pair(replay):
    data = replay("dexscreener/tokens_v1_solana_bonk", "dex_pools", token=BONK, chain="solana")
    pool = data["items"][0]
    assert (pool["price_usd"], pool["liquidity_usd"]) == ("0.000002977", "285255")


@pytest.mark.parametrize(
    ("name", "chain", "pair", "price"),
    [
        ("new_pools_all_networks", "bsc", "TCC / WBNB", "0.00000372609042851775"),
        ("new_pools_by_network", "ethereum", "GMEcoin / WETH", "0.0000000488858167583119"),
    ],
)
def test_new_pools(replay, name, chain, pair, price):
    pools = replay(f"geckoterminal/{name}", "dex_new_pools", limit=20)["items"]
    assert (pools[0]["chain"], pools[0]["pair"], pools[0]["price_usd"]) == (chain, pair, price)
    assert (len(pools), pools[0]["liquidity_usd"]) == (20, None)


def test_candles(replay):
    data = replay("geckoterminal/ohlcv", "dex_candles", **IN_POOL, interval="15m", limit=100)
    last = data["candles"][-1]
    assert (len(data["candles"]), last["time"]) == (100, "2023-07-13T20:30:00Z")
    assert (last["open"], last["high"]) == ("1.00176903067631", "1.00346106470275")


def test_the_specs_examples(replay):
    network = "geckoterminal/example_onchain_networks_network"
    pool = replay(f"{network}_trending_pools", "dex_trending", chain="ethereum")["items"][0]
    candles = replay(f"{network}_pools_pool_address_ohlcv_timeframe", "dex_candles", **IN_POOL)
    trades = replay(f"{network}_pools_pool_address_trades", "dex_large_trades", **IN_POOL)

    assert (pool["pair"], pool["change_24h_percent"]) == ("ASTEROID / WETH", -20.721)
    assert candles["candles"][-1]["close"] == "1.00027690571219"
    sides = [(trade["side"], trade["amount"]) for trade in trades["items"]]
    assert sides == [("buy", "211.331589"), ("sell", "192.459164")]
