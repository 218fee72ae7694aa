import pytest

USDC = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"
SAFEMOON = "0x8076C74C5e3F5852037F31Ff0093Eeb8c8ADd8D3"
PUMP = "6iVQbtBvYCrxaCTy3C8TQsAn81KoATHspqRPpkoVpump"
TRUMP = "6p6xgHyF7AeE6TZkSmFsko444wqoP15icUSqi2jfGiPN"


@pytest.fixture
def replay(tools, recordings):
    def route(name, url=None):
        name = f"crypto/{name}.json"
        url = url or recordings.entry(name)["url"]
        tools.http.get(url).mock(return_value=recordings.response(name))

    return route


def test_usdc_has_no_mint_flag_which_is_not_a_no(tools, replay):
    replay("goplus/token_security_ethereum_usdc")

    data = tools.ok("tokensafety_token", address=USDC, chain="ethereum")
    holders = tools.ok("tokensafety_holders", address=USDC, chain="ethereum")

    assert {"more can be minted", "holders can be blacklisted"} < set(data["unknown"])
    assert (data["risks"], data["on_trust_list"]) == (["its code can be replaced (proxy)"], True)
    assert (holders["holder_count"], holders["holders"][0]["percent"]) == (9446571, 5.72)


def test_a_tax_of_one_is_all_of_the_trade(tools, replay):
    replay("goplus/token_security_bsc_safemoon")

    data = tools.ok("tokensafety_token", address=SAFEMOON, chain="bsc")
    burnt = tools.ok("tokensafety_holders", address=SAFEMOON, chain="bsc")["holders"][0]

    assert data["buy_tax_percent"] == 100
    assert "buy tax of 10% or more" in data["risks"]
    assert (burnt["amount"], burnt["locked"]) == ("439472087155488.537280602", True)


@pytest.mark.parametrize(
    ("summary", "score", "locked", "risk"),
    [
        ("low_liquidity", 54, 100, "RugCheck danger: Low Liquidity ($42.75)"),
        ("concentrated", 58, 0.03, "RugCheck danger: Single holder ownership (71.81%)"),
    ],
)
def test_rugcheck_finds_what_goplus_does_not(tools, replay, summary, score, locked, risk):
    replay("goplus/token_security_solana_pump")
    url = f"https://api.rugcheck.xyz/v1/tokens/{PUMP}/report/summary"
    replay(f"rugcheck/summary_{summary}", url)

    data = tools.ok("tokensafety_token", address=PUMP, chain="solana")

    assert (data["rugcheck_score"], data["liquidity_locked_percent"]) == (score, locked)
    assert (data["symbol"], data["unknown"], len(data["ruled_out"])) == ("LEGO", [], 12)
    assert risk in data["risks"]


def test_solana_holders_are_owners_not_token_accounts(tools, replay):
    replay("rugcheck/report_2025")

    data = tools.ok("tokensafety_holders", address=TRUMP, chain="solana")

    largest = data["holders"][0]
    assert largest["address"] == "2RH6rUTPBJ9rUDPpuV9b8z1YL56k1tYU6Uk5ZoaEFFSK"
    assert (largest["amount"], largest["percent"], data["holder_count"]) == ("800000005", 80, None)
