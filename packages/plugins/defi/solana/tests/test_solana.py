import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, RateLimitExceeded, UpstreamError
from pegboard.testing import FAKE_KEY

WALLET, NFT, STOCK = "Ada" + "1" * 41, "Art" + "1" * 41, "Stock" + "1" * 39
SOL = "So11111111111111111111111111111111111111112"
USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
CLASSIC = {"programId": "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"}
TOKEN_2022 = {"programId": "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"}
LABELS = [{"id": USDC, "name": "USD Coin", "symbol": "USDC", "isVerified": True}]


def parsed(kind, **info):
    data = {"program": "spl-token", "parsed": {"type": kind, "info": info}}
    return {"data": data, "executable": False, "lamports": 2039280, "owner": CLASSIC["programId"]}


def held(mint, units, decimals, shown):
    amount = {"amount": units, "decimals": decimals, "uiAmount": None, "uiAmountString": shown}
    return {"account": parsed("account", mint=mint, owner=WALLET, tokenAmount=amount)}


def mint_is(node, mint, decimals, **more):
    info = {"supply": "5000000001", "mintAuthority": WALLET, "freezeAuthority": None, **more}
    node("getAccountInfo", {"value": parsed("mint", decimals=decimals, **info)}, mint)


@pytest.fixture
def wallet(node):
    classic = [
        held(NFT, "1", 0, "1"),
        held(USDC, "1500000", 6, "1.5"),
        held(USDC, "250001", 6, "0.250001"),
        held(SOL, "0", 9, "0"),
    ]
    node("getBalance", {"value": 21949231980027307}, WALLET)
    node("getTokenAccountsByOwner", {"value": classic}, WALLET, CLASSIC)
    scaled = {"value": [held(STOCK, "100", 2, "4")]}
    return node("getTokenAccountsByOwner", scaled, WALLET, TOKEN_2022)


def test_wallet_joins_both_programs_and_every_account_of_a_mint(tools, wallet):
    tools.http.get("/tokens/v2/search", params={"query": f"{USDC},{STOCK},{NFT}"}).respond(
        json=LABELS
    )

    data = tools.ok("solana_wallet", address=WALLET)

    assert data["sol"] == "21949231.980027307"
    assert [(item["symbol"], item["amount"], item["rescaled"]) for item in data["items"]] == [
        ("USDC", "1.750001", False),
        (None, "4", True),
        (None, "1", False),
    ]


def test_wallet_pages_and_outlives_jupiter(tools, wallet):
    first = tools.ok("solana_wallet", address=WALLET, names=False, limit=2)
    tools.http.get("/tokens/v2/search").respond(503)
    rest = tools.ok("solana_wallet", address=WALLET, cursor=first["next_cursor"])
    assert [item["mint"] for item in first["items"] + rest["items"]] == [USDC, STOCK, NFT]


@pytest.mark.parametrize(("code", "error"), [(429, RateLimitExceeded), (-32010, UpstreamError)])
def test_one_program_failing_is_not_a_shorter_list(tools, wallet, code, error):
    wallet.respond(json={"error": {"code": code, "message": "refused here"}})
    tools.fails("solana_wallet", error, "refused here", address=WALLET)


def test_the_users_node_stays_secret(tools, node):
    url = "https://rpc.example.org/?api-key=a-key-that-is-long-and-secret"
    tools.configure(node=url)
    node("getGenesisHash", "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d", url=url)
    refusal = httpx.Response(200, json={"error": {"code": -32000, "message": f"no credit: {url}"}})
    node("getEpochInfo", refusal, url=url)
    error = tools.fails("solana_network", UpstreamError, "no credit")
    assert "long-and-secret" not in str(error.to_json())


def test_a_test_networks_node_is_refused(tools, node):
    tools.configure(node="https://devnet.example.org")
    node("getGenesisHash", "Dev" + "1" * 41, url="https://devnet.example.org")
    tools.fails("solana_wallet", NotConfigured, "mainnet", address=WALLET)


def test_account(tools, node):
    plain = {"data": ["", "base64"], "executable": False, "lamports": 5 * 10**8, "owner": "1" * 32}
    node("getAccountInfo", {"value": plain}, WALLET)
    node("getAccountInfo", {"value": held(USDC, "1", 6, "0.000001")["account"]}, NFT)
    node("getAccountInfo", {"value": None}, STOCK)

    wallet, holder = (tools.ok("solana_account", address=item) for item in (WALLET, NFT))

    assert (wallet["kind"], wallet["sol"]) == ("wallet", "0.5")
    assert (holder["kind"], holder["mint"], holder["wallet"]) == ("spl-token account", USDC, WALLET)
    tools.fails("solana_account", NotFound, "unfunded", address=STOCK)
    tools.fails("solana_token", InvalidArguments, "not a token's mint", token=WALLET)


def test_token(tools, node):
    mint_is(node, USDC, 6)
    tools.http.get("/tokens/v2/search", params={"query": USDC}).respond(json=LABELS)
    data = tools.ok("solana_token", token="USDC")
    assert (data["name"], data["supply"], data["verified"]) == ("USD Coin", "5000.000001", True)
    assert (data["mint_authority"], data["freeze_authority"]) == (WALLET, None)


def test_transactions_page_by_signature(tools, node):
    def row(digit, **more):
        fields = {"slot": 300, "blockTime": 1767225600, "err": None, "memo": None}
        return {"signature": digit * 88, **fields, **more}

    rows = [row("2"), row("3", err={"InstructionError": [0, "InvalidArgument"]}), row("4")]
    node("getSignaturesForAddress", rows, WALLET, {"limit": 3})
    older = [row("4", blockTime=None)]
    node("getSignaturesForAddress", older, WALLET, {"limit": 11, "before": "3" * 88})

    first = tools.ok("solana_transactions", address=WALLET, limit=2)
    rest = tools.ok("solana_transactions", address=WALLET, cursor=first["next_cursor"])

    assert [item["succeeded"] for item in first["items"]] == [True, False]
    assert (rest["items"][0]["time"], rest["next_cursor"]) == (None, None)


def test_network(tools, node):
    epoch = {"absoluteSlot": 388908000, "epoch": 900, "slotIndex": 108000, "slotsInEpoch": 432000}
    sample = {"samplePeriodSecs": 60, "numTransactions": 240000, "numNonVoteTransactions": 60000}
    node("getEpochInfo", epoch)
    node("getRecentPerformanceSamples", [sample] * 5, 5)

    data = tools.ok("solana_network")

    assert (data["transactions_per_second"], data["non_vote_per_second"]) == (4000, 1000)
    assert data["epoch_percent_done"] == 25


def test_priority_fees(tools, node):
    rows = [{"slot": n, "prioritizationFee": n * 100} for n in range(20, 0, -1)]
    node("getRecentPrioritizationFees", rows, [])
    node("getRecentPrioritizationFees", [], [USDC])

    data = tools.ok("solana_priority_fees")

    assert (data["median"], data["p75"], data["p95"]) == (1000, 1500, 1900)
    tools.fails("solana_priority_fees", UpstreamError, "no recent fees", accounts=[USDC])


def test_price_names_the_mints_left_out(tools):
    tools.configure(token=FAKE_KEY)
    row = {"usdPrice": 108.25, "priceChange24h": -3.25, "liquidity": 888000000.4}
    route = tools.http.get("/price/v3").respond(json={SOL: row})

    assert tools.ok("solana_price", tokens=["SOL"])["prices"][0]["price_usd"] == "108.25"
    assert tools.ok("solana_price", tokens=["sol", NFT])["unpriced"] == [NFT]
    request = route.calls.last.request
    assert (request.url.params["ids"], request.headers["x-api-key"]) == (f"{SOL},{NFT}", FAKE_KEY)


def test_an_error_with_http_200_is_not_an_unpriced_token(tools):
    tools.http.get("/price/v3").respond(json={"error": "busy"})
    tools.fails("solana_price", UpstreamError, tokens=["SOL"])


def test_no_token_is_chosen_by_ticker(tools):
    tools.fails("solana_price", InvalidArguments, "mint address", tokens=["BONK"])
    tools.fails("solana_quote", InvalidArguments, "mint", amount=1, source="SOL", target="ETH")


def test_quote_converts_base_units_and_names_no_wallet(tools, node):
    mint_is(node, SOL, 9)
    mint_is(node, USDC, 6)
    order = {
        "inAmount": "2000000000",
        "outAmount": "216400001",
        "priceImpact": -0.12,
        "priceImpactPct": "-0.0012",
        "routePlan": [{"swapInfo": {"label": "Whirlpool"}}] * 2,
    }
    route = tools.http.get("/swap/v2/order").respond(json=order)

    data = tools.ok("solana_quote", amount=2, source="SOL", target="USDC")

    asked = {"inputMint": SOL, "outputMint": USDC, "amount": "2000000000"}
    assert dict(route.calls.last.request.url.params) == asked
    assert (data["expected"], data["price_impact_percent"]) == ("216.400001", -0.12)
    assert data["venues"] == ["Whirlpool"]


@pytest.mark.parametrize(
    ("amount", "target", "says"),
    [("0.0000001", "SOL", "6 decimal"), (10**15, "SOL", "cannot hold"), (1, STOCK, "scales")],
)
def test_quotes_that_would_mislead(tools, node, amount, target, says):
    mint_is(node, SOL, 9)
    mint_is(node, USDC, 6)
    mint_is(node, STOCK, 8, extensions=[{"extension": "scaledUiAmountConfig"}])
    tools.fails("solana_quote", InvalidArguments, says, amount=amount, source="USDC", target=target)


def test_the_supply_of_sol_is_not_zero(tools, node):
    mint_is(node, SOL, 9, supply="0")
    tools.http.get("/tokens/v2/search").respond(json=[])
    assert tools.ok("solana_token", token="SOL")["supply"] is None


def test_a_tiny_second_account_does_not_hide_a_rescaled_amount(tools, wallet):
    accounts = [held(STOCK, "10000", 2, "105"), held(STOCK, "1", 2, "0.01")]
    wallet.respond(json={"result": {"value": accounts}})
    stock = tools.ok("solana_wallet", address=WALLET, names=False)["items"][1]
    assert (stock["amount"], stock["rescaled"]) == ("105.01", True)
