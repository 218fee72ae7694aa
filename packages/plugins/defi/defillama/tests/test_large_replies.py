import gzip
import json
import tracemalloc

import httpx
import pytest


@pytest.fixture(scope="module")
def large_protocol():
    """About 30 MB, nearly all of it daily balances of each token on each chain."""
    days = [1_600_000_000 + day * 86_400 for day in range(1_500)]
    series = [{"date": day, "totalLiquidityUSD": 1e9 + day} for day in days]
    balances = [{"date": day, "tokens": {f"T{n}": day / 7 for n in range(19)}} for day in days]
    chain = {"tvl": series, "tokens": balances, "tokensInUsd": balances}
    chains = {f"Chain {number}": chain for number in range(19)}
    current = dict.fromkeys(chains, 1e8)
    body = {"name": "Aave V3", "currentChainTvls": current, "chainTvls": chains, **chain}
    return json.dumps(body, separators=(",", ":")).encode()


def test_30_mb_replies_are_fetched_once_in_bounded_memory(tools, servers, large_protocol):
    packed, asked = httpx.ByteStream(gzip.compress(large_protocol, 1)), []

    def answer(request):
        asked.append(request.url.path)
        return httpx.Response(200, headers={"content-encoding": "gzip"}, stream=packed)

    # A real server, because respx would keep an unpacked copy of each reply.
    tools.configure(base_url=servers.http(answer))
    tools.use_loopback()
    tools.ok("defillama_protocol", name="first")  # so that imports are not measured

    tracemalloc.start()
    try:
        results = tools.call_together([("defillama_protocol", {"name": "Aave V3"})] * 10)
        for name in ("aave-v3", "second", "third", "fourth"):
            tools.ok("defillama_protocol", name=name)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert len(large_protocol) > 29_000_000
    assert asked.count("/protocol/aave-v3") == 1
    assert {result.data["tvl_usd"] for result in results} == {"2729513600"}
    assert len(results[0].content) < 2_000
    # Unpacking takes twice the size. Keeping the replies, or `json.loads`, would take over four.
    assert peak < 3.5 * len(large_protocol)


def test_a_long_list_is_cut_to_a_few_kilobytes(tools):
    row = {"chain": "Base", "project": "aave-v3", "symbol": "USDC", "tvlUsd": 2e7}
    pools = [{**row, "pool": str(number), "apy": number / 1000} for number in range(20_000)]
    tools.http.get("https://yields.llama.fi/pools").respond(json={"data": pools})

    result = tools.call("defillama_yields")

    assert (result.data["total"], result.data["items"][0]["id"]) == (20_000, "19999")
    assert len(result.content) < 4_000
