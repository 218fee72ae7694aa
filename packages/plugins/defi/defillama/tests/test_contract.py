def replay(tools, recordings, slug):
    reply = recordings.response(f"crypto/defillama/protocol_{slug}.json")
    tools.http.get(f"/protocol/{slug}").mock(return_value=reply)
    return tools.ok("defillama_protocol", name=slug)


def test_staking_is_not_a_chain_and_not_in_the_total(tools, recordings):
    data = replay(tools, recordings, "raydium")

    assert (data["tvl_usd"], data["staking_usd"]) == ("864644156", "27794168")
    assert data["largest_chains"] == [{"name": "Solana", "tvl_usd": "864644156"}]
    assert [hack["lost_usd"] for hack in data["hacks"]] == ["1340000", "4400000"]


def test_a_parent_protocol_with_a_short_series(tools, recordings):
    data = replay(tools, recordings, "uniswap")

    assert (data["tvl_usd"], data["change_7d_percent"]) == ("3181471699", None)
    assert data["largest_chains"][1] == {"name": "Base", "tvl_usd": "428795094"}
    assert (len(data["largest_chains"]), data["chain_count"]) == (10, 48)


def test_the_specs_examples(tools, recordings):
    def first(tool, url, example):
        reply = recordings.response(f"crypto/defillama/example_{example}.json")
        tools.http.get(url).mock(return_value=reply)
        return tools.ok(tool)["items"][0]

    assert first("defillama_protocols", "/protocols", "protocols")["tvl_usd"] == "5200000000"
    assert first("defillama_chains", "/v2/chains", "v2_chains")["tvl_usd"] == "65998652431"
    assert first("defillama_fees", "/overview/fees", "overview_fees")["usd_24h"] == "5000000"
    volume = first("defillama_dex_volume", "/overview/dexs", "overview_dexs")
    assert volume["usd_7d"] == "10000000000"
    pool = first("defillama_yields", "https://yields.llama.fi/pools", "pools")
    assert (pool["apy_percent"], pool["mean_30d_apy_percent"]) == (2.84, 2.74)
    coin = first("defillama_stablecoins", "https://stablecoins.llama.fi/stablecoins", "stablecoins")
    assert (coin["market_cap_usd"], coin["off_peg_percent"]) == ("159510682148", 0.1)


def test_the_specs_price_is_exact(tools, recordings):
    reply = recordings.response("crypto/defillama/example_prices_current_coins.json")
    tools.http.get(host="coins.llama.fi").mock(return_value=reply)
    token = "ethereum:0xdf574c24545e5ffecb9a659c229253d4111d87e1"
    price = tools.ok("defillama_prices", tokens=[token])["prices"][0]
    assert price["price_usd"] == "0.022053735051098835"
