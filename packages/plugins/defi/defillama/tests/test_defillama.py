import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

DAY = 86_400
START = 1_788_220_800  # 2026-09-01
USDC = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"


def listed(name, category, tvl, **by_chain):
    return {
        "name": name,
        "slug": name.lower().replace(" ", "-"),
        "symbol": name[:4].upper(),
        "category": category,
        "tvl": tvl,
        "chains": list(by_chain),
        "chainTvls": by_chain,
        "change_1d": 1.234,
        "change_7d": None,
    }


PROTOCOLS = [
    listed("Unmeasured", "Lending", None),
    listed("Big Exchange", "CEX", 9e10, Ethereum=9e10),
    listed("Morpho Blue", "Lending", 6e9, Ethereum=4e9, Binance=2e9),
    listed("Aave V3", "Lending", 18000000000.4, Ethereum=17e9, Binance=1e9),
    listed("Morpho Optimizer", "Yield", 1e6, Ethereum=1e6),
]


def detail(name, *tvls, **more):
    series = [{"date": START + day * DAY, "totalLiquidityUSD": tvl} for day, tvl in tvls]
    return {"name": name, "tvl": series, **more}


def pool(project, symbol, apy, tvl=5e7, **more):
    return {
        "pool": f"{project}-{symbol}".lower(),
        "chain": "Base",
        "project": project,
        "symbol": symbol,
        "tvlUsd": tvl,
        "apy": apy,
        "apyBase": apy,
        "apyReward": None,
        "apyMean30d": 4.118,
        "ilRisk": "yes" if "-" in symbol else "no",
        "stablecoin": "WETH" not in symbol,
        "outlier": False,
        **more,
    }


def column(data, field):
    return [item[field] for item in data["items"]]


def test_protocols_are_ranked_and_paged_with_unknown_last(tools):
    route = tools.http.get("/protocols").respond(json=PROTOCOLS)

    first = tools.ok("defillama_protocols", category="Lending", limit=2)
    rest = tools.ok("defillama_protocols", category="lending", cursor=first["next_cursor"])

    assert first["items"][0] == {
        "name": "Aave V3",
        "slug": "aave-v3",
        "category": "Lending",
        "tvl_usd": "18000000000",
        "change_1d_percent": 1.23,
        "change_7d_percent": None,
    }
    assert (column(rest, "tvl_usd"), rest["next_cursor"], route.call_count) == ([None], None, 1)


def test_a_centralised_exchange_is_not_the_largest_defi_protocol(tools):
    tools.http.get("/protocols").respond(json=PROTOCOLS)
    assert "Big Exchange" not in column(tools.ok("defillama_protocols"), "name")
    assert column(tools.ok("defillama_protocols", category="CEX"), "name") == ["Big Exchange"]


def test_a_chain_ranks_by_what_is_held_there(tools):
    tools.http.get("/protocols").respond(json=PROTOCOLS)
    data = tools.ok("defillama_protocols", chain="BSC")
    assert column(data, "tvl_usd") == ["2000000000", "1000000000"]
    assert column(data, "change_1d_percent") == [None, None]


def test_a_misspelt_filter_is_not_an_empty_answer(tools):
    tools.http.get("/protocols").respond(json=PROTOCOLS)
    tools.fails("defillama_protocols", NotFound, "Ethereum", chain="Etherium")


def test_protocol_keeps_buckets_apart_from_chains(tools):
    by_chain = {"Base": 2e9, "Ethereum": 2e10, "Base-borrowed": 9e9, "borrowed": 9e9}
    body = detail("Aave", (0, 25e9), (23, 20e9), (30, 22e9), currentChainTvls=by_chain)
    tools.http.get("/protocol/aave").respond(json=body)

    data = tools.ok("defillama_protocol", name="Aave")

    assert (data["tvl_usd"], data["as_of"]) == ("22000000000", "2026-10-01T00:00:00Z")
    assert (data["change_7d_percent"], data["change_30d_percent"]) == (10.0, -12.0)
    assert [chain["name"] for chain in data["largest_chains"]] == ["Ethereum", "Base"]
    assert (data["borrowed_usd"], data["staking_usd"], data["hacks"]) == ("9000000000", None, None)


def test_a_protocol_with_no_series_has_no_tvl(tools):
    tools.http.get("/protocol/unmeasured").respond(json=detail("Unmeasured"))
    assert tools.ok("defillama_protocol", name="unmeasured")["tvl_usd"] is None


def test_a_name_that_is_no_slug_gives_the_largest_match_and_its_rivals(tools):
    tools.http.get("/protocol/morpho-blue").respond(json=detail("Morpho Blue", (0, 6e9)))
    tools.http.get(path__startswith="/protocol/").respond(400, text="Protocol not found")
    tools.http.get("/protocols").respond(json=PROTOCOLS)

    data = tools.ok("defillama_protocol", name="MORP")

    assert (data["slug"], data["other_matches"]) == ("morpho-blue", ["Morpho Optimizer"])
    tools.fails("defillama_protocol", NotFound, "nothing", name="nothing")


@pytest.mark.parametrize(
    ("status", "text"), [(200, '{"message": "busy"}'), (200, '{"name": "Aa'), (502, "Bad gateway")]
)
def test_a_bad_reply_is_an_error_and_is_not_kept(tools, status, text):
    route = tools.http.get("/protocol/aave").respond(status, text=text)
    tools.fails("defillama_protocol", UpstreamError, name="aave")

    route.respond(json=detail("Aave", (0, 5)))
    assert tools.ok("defillama_protocol", name="aave")["tvl_usd"] == "5"


def test_chains(tools):
    sizes = {"OP Mainnet": 3e8, "Ethereum": 65998652431.7, "Solana": 9e9}
    tools.http.get("/v2/chains").respond(json=[{"name": n, "tvl": t} for n, t in sizes.items()])

    assert column(tools.ok("defillama_chains", limit=2), "tvl_usd") == ["65998652432", "9000000000"]
    assert column(tools.ok("defillama_chains", name="optimism"), "name") == ["OP Mainnet"]


def test_yields(tools):
    pools = [
        pool("aave-v3", "USDC", 4.5),
        pool("aerodrome", "WETH-USDC", 21.0),
        pool("aavegotchi", "SUSDC", 9.0),
        pool("tiny", "USDC", 900.0, tvl=2e4),
        pool("spike", "USDC", 5000.0, outlier=True),
        pool("unrated", "USDC", None),
        pool("elsewhere", "USDC", 6.0, chain="Solana"),
    ]
    tools.http.get("https://yields.llama.fi/pools").respond(json={"data": pools})

    def projects(**filters):
        return column(tools.ok("defillama_yields", **filters), "project")

    data = tools.ok("defillama_yields", token="USDC", chain="Base")
    assert column(data, "apy_percent") == [21.0, 4.5]
    assert column(data, "impermanent_loss") == [True, False]
    assert projects(project="Aave") == ["aave-v3"]
    assert projects(stablecoins_only=True, limit=1) == ["aavegotchi"]
    assert projects(outliers=True, min_tvl_usd=0, limit=2) == ["spike", "tiny"]
    assert projects(token="DOGE") == []


def test_stablecoins_never_mix_currencies_or_assume_the_peg(tools):
    def coin(name, symbol, supply, **more):
        return {"name": name, "symbol": symbol, "circulating": supply, **more}

    last_week = {"peggedUSD": 16e10}
    coins = [
        coin("Yen Coin", "JPYC", {"peggedJPY": 9e12}, price=0.0065),
        coin("New Dollar", "NUSD", {"peggedUSD": 5e6}, price=None, circulatingPrevWeek=0),
        coin("Tether", "USDT", {"peggedUSD": 18e10}, price="0.998", circulatingPrevWeek=last_week),
    ]
    url = "https://stablecoins.llama.fi/stablecoins?includePrices=true"
    tools.http.get(url).respond(json={"peggedAssets": coins})

    data = tools.ok("defillama_stablecoins", limit=2)

    assert (column(data, "symbol"), data["total"]) == (["USDT", "NUSD"], 2)
    assert column(data, "off_peg_percent") == [-0.2, None]
    assert column(data, "change_7d_percent") == [12.5, None]
    assert column(tools.ok("defillama_stablecoins", name="nusd"), "name") == ["New Dollar"]


OVERVIEW = {
    "total24h": 4100000,
    "protocols": [
        {"name": "Dormant", "total24h": None},
        {"name": "Orca", "category": "Dexs", "total24h": 1.5e6, "total7d": 9e6, "total30d": 4e7},
        {"name": "Raydium", "category": "Dexs", "total24h": 2.6e6, "total7d": 2e7},
    ],
}


def test_fees_and_revenue_are_separate_requests(tools):
    route = tools.http.get("/overview/fees").respond(json=OVERVIEW)

    data = tools.ok("defillama_fees", measure="revenue", limit=2)
    assert column(tools.ok("defillama_fees", name="orca"), "usd_30d") == ["40000000"]

    assert (column(data, "usd_24h"), data["market_usd_24h"]) == (["2600000", "1500000"], "4100000")
    asked = [call.request.url.params["dataType"] for call in route.calls]
    assert asked == ["dailyRevenue", "dailyFees"]


def test_dex_volume_asks_for_no_charts(tools):
    route = tools.http.get("/overview/dexs/Solana").respond(json=OVERVIEW)
    data = tools.ok("defillama_dex_volume", chain="Solana", limit=2)
    assert column(data, "name") == ["Raydium", "Orca"]
    assert dict(route.calls.last.request.url.params) == {
        "excludeTotalDataChart": "true",
        "excludeTotalDataChartBreakdown": "true",
    }


def test_prices(tools):
    coin = {"price": 0.999812, "symbol": "USDC", "timestamp": START, "confidence": 0.99}
    url = f"https://coins.llama.fi/prices/current/ethereum:{USDC.lower()}"
    tools.http.get(url).respond(json={"coins": {f"ethereum:{USDC.lower()}": coin}})

    assert tools.ok("defillama_prices", tokens=[f"ethereum:{USDC}"])["prices"] == [
        {
            "token": f"ethereum:{USDC}",
            "symbol": "USDC",
            "price_usd": "0.999812",
            "confidence": 0.99,
            "as_of": "2026-09-01T00:00:00Z",
        }
    ]


def test_tokens_left_out_are_named(tools):
    url = "https://coins.llama.fi/prices/current/avax:0xab,solana:MiNt"
    tools.http.get(url).respond(json={"coins": {}})
    tokens = ["Avalanche:0xAB", "solana:MiNt"]
    assert tools.ok("defillama_prices", tokens=tokens) == {"prices": [], "unpriced": tokens}


@pytest.mark.parametrize("token", ["ETH", "base:0x1,base:0x2", "base:a/b"])
def test_a_ticker_is_not_priced(tools, token):
    tools.fails("defillama_prices", InvalidArguments, "chain:address", tokens=[token])


@pytest.mark.parametrize(("price", "off_peg"), [(1.12, None), (0.9, -10)])
def test_interest_in_a_stablecoins_price_is_not_a_lost_peg(tools, price, off_peg):
    coin = {"name": "Yield Dollar", "symbol": "YUSD", "circulating": {"peggedUSD": 56e7}}
    body = {"peggedAssets": [coin | {"price": price, "yieldBearing": True}]}
    tools.http.get("https://stablecoins.llama.fi/stablecoins").respond(json=body)

    (row,) = tools.ok("defillama_stablecoins")["items"]

    assert (row["market_cap_usd"], row["off_peg_percent"]) == ("560000000", off_peg)
