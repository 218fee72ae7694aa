import pytest

from pegboard import UpstreamError

ADDRESS = "Ada" + "1" * 41
SOL = "So11111111111111111111111111111111111111112"
BONK = "DezXAZ8z7PnrnRJjz3wXBoRgixCa6xjnB7YaB1pPB263"
TOKEN_2022 = {"programId": "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"}


@pytest.fixture
def replay(node, recordings):
    return lambda method, name: node(method, recordings.response(f"crypto/solana-rpc/{name}.json"))


@pytest.mark.parametrize(
    ("name", "sol"),
    [
        ("mainnet_getBalance_2026", "515.335920971"),
        ("mainnet_getBalance_balance_coin", "1.366309311"),
        ("get_balance", "3.999645"),
    ],
)
def test_balances(tools, node, replay, name, sol):
    replay("getBalance", name)
    node("getTokenAccountsByOwner", {"value": []})
    data = tools.ok("solana_wallet", address=ADDRESS)
    assert (data["sol"], data["items"]) == (sol, [])


@pytest.mark.parametrize(
    ("name", "count", "amount"), [("balance_spl_token", 1, "75.071408"), ("many", 10, "133333.35")]
)
def test_tokens(tools, node, replay, name, count, amount):
    replay("getBalance", "get_balance")
    node("getTokenAccountsByOwner", {"value": []}, ADDRESS, TOKEN_2022)
    replay("getTokenAccountsByOwner", f"mainnet_getTokenAccountsByOwner_{name}")

    items = tools.ok("solana_wallet", address=ADDRESS, names=False)["items"]

    assert len(items) == count
    assert amount in [item["amount"] for item in items]
    assert not any(item["rescaled"] for item in items)


def test_unparsed_token_accounts_are_not_an_empty_wallet(tools, replay):
    replay("getBalance", "get_balance")
    replay("getTokenAccountsByOwner", "get_token_accounts_by_owner")
    tools.fails("solana_wallet", UpstreamError, address=ADDRESS)


def test_an_error_sent_as_http_200(tools, replay):
    replay("getBalance", "error_send_transaction")
    tools.fails("solana_wallet", UpstreamError, "Blockhash not found", address=ADDRESS)


@pytest.mark.parametrize(
    ("name", "sol"),
    [
        ("get_account_info", "21949231.980027307"),
        ("get_account_info_with_json_encoding", "20949230.98001935"),
    ],
)
def test_accounts(tools, replay, name, sol):
    replay("getAccountInfo", name)
    data = tools.ok("solana_account", address=ADDRESS)
    assert (data["kind"], data["sol"]) == ("wallet", sol)


@pytest.mark.parametrize(
    ("name", "supply", "delegate"),
    [("usdc", "3986659142.956864", False), ("pyusd", "148331253.437589", True)],
)
def test_mints(tools, replay, name, supply, delegate):
    replay("getAccountInfo", f"mainnet_getAccountInfo_{name}_mint")
    tools.http.get("/tokens/v2/search").respond(json=[])
    data = tools.ok("solana_token", token=ADDRESS)
    assert (data["supply"], "permanentDelegate" in data["extensions"]) == (supply, delegate)


def test_transactions(tools, replay):
    replay("getSignaturesForAddress", "get_signatures_for_address")
    items = tools.ok("solana_transactions", address=ADDRESS)["items"]
    assert (len(items), items[0]["time"], items[0]["slot"]) == (3, "2021-06-25T20:04:18Z", 83027168)


def test_network(tools, replay):
    replay("getEpochInfo", "get_epoch_info")
    replay("getRecentPerformanceSamples", "get_recent_performance_samples_with_optional_params")
    data = tools.ok("solana_network")
    assert (data["epoch"], data["epoch_percent_done"]) == (202, 27.4)
    assert (data["transactions_per_second"], data["non_vote_per_second"]) == (1296, None)


def test_prices(tools, recordings):
    reply = recordings.response("crypto/jupiter/price_v3_bonk_sol.json")
    tools.http.get("/price/v3").mock(return_value=reply)
    prices = [row["price_usd"] for row in tools.ok("solana_price", tokens=[BONK, SOL])["prices"]]
    assert prices == ["0.000002980660175420679", "108.24244619891185"]


def test_the_fields_that_a_v2_order_shares_with_a_v1_quote(tools, node, recordings):
    for mint, decimals in ((SOL, 9), (BONK, 5)):
        data = {"parsed": {"type": "mint", "info": {"decimals": decimals}}}
        node("getAccountInfo", {"value": {"data": data}}, mint)
    names = ["quote_sol_bonk", "error_quote_not_tradable"]
    replies = [recordings.response(f"crypto/jupiter/{name}.json") for name in names]
    tools.http.get("/swap/v2/order").mock(side_effect=replies)

    quote = tools.ok("solana_quote", amount="0.02", source=SOL, target=BONK)

    assert (quote["expected"], quote["venues"]) == ("726800", ["Whirlpool", "Scorch"])
    tools.fails("solana_quote", UpstreamError, "not tradable", amount=1, source=SOL, target=BONK)
