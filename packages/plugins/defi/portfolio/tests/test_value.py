import pytest

FAKE = "0x" + "f4" * 20
MINT = "Mint" + "1" * 40


def test_every_wallet_is_valued(tools, world):
    data = tools.ok("portfolio_value")

    assert (data["total_usd"], data["partial"], data["gaps"]) == ("10250", False, [])
    assert data["summary"] == "Total: $10,250.00."
    assert [(row["wallet"], row["symbol"], row["value_usd"]) for row in data["holdings"]] == [
        ("cold", "BTC", "6000"),
        ("main", "ETH", "3000"),
        ("phone", "SOL", "1000"),
        ("main", "USDC", "250"),
    ]


def test_a_page_has_the_whole_total(tools, world):
    first = tools.ok("portfolio_value", limit=3)
    rest = tools.ok("portfolio_value", cursor=first["next_cursor"])
    assert (first["total_usd"], [row["symbol"] for row in rest["holdings"]]) == ("10250", ["USDC"])


def test_each_chains_coin_has_its_own_price(tools, world):
    tools.configure(chains=None)
    world.prices |= {
        f"coingecko:{coin}": {"price": price, "symbol": "?"}
        for coin, price in {
            "polygon-ecosystem-token": 2,
            "binancecoin": 6,
            "avalanche-2": 4,
        }.items()
    }

    data = tools.ok("portfolio_value")

    coins = {row["chain"]: row["value_usd"] for row in data["holdings"] if not row["token"]}
    assert coins == {
        **dict.fromkeys(("ethereum", "base", "arbitrum", "optimism"), "3000"),
        "polygon": "3",
        "bsc": "9",
        "avalanche": "6",
        "solana": "1000",
        "bitcoin": "6000",
    }


def test_a_token_is_priced_by_address_and_not_by_its_ticker(tools, world):
    tools.configure(tokens={"ethereum": [FAKE]})
    world.erc20[FAKE] = 10**12

    data = tools.ok("portfolio_value")

    imitation = data["holdings"][-1]
    assert (imitation["symbol"], imitation["amount"]) == ("USDC", "1000000")
    assert (imitation["value_usd"], data["gaps"][0]["token"]) == (None, FAKE)
    assert (data["total_usd"], data["partial"]) == ("10250", True)
    assert data["summary"].startswith("Partial total: at least $10,250.00.")


@pytest.mark.parametrize(
    ("doubt", "says"),
    [
        ({"timestamp": 1600000000}, "2020"),
        ({"confidence": 0.5}, "thin"),
        ({"price": 0}, "no price"),
    ],
)
def test_a_doubtful_price_is_left_out(tools, world, doubt, says):
    world.prices["coingecko:solana"] |= doubt
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], data["partial"]) == ("9250", True)
    assert says in data["gaps"][0]["reason"]


@pytest.mark.parametrize(
    ("down", "total", "wallet"),
    [
        ("mempool.space", "4250", "cold"),
        ("solana.com", "9250", "phone"),
        ("eth_getBalance", "7250", "main"),
        ("eth_call", "10000", "main"),
    ],
)
def test_an_unreachable_holding_makes_the_total_partial(tools, world, down, total, wallet):
    world.down = {down}
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], data["partial"]) == (total, True)
    assert [gap["wallet"] for gap in data["gaps"]] == [wallet]


def test_a_listed_token_that_does_not_answer(tools, world):
    tools.configure(tokens={"ethereum": [FAKE]})
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], [gap["token"] for gap in data["gaps"]]) == ("10250", [FAKE])


def test_without_prices_the_total_is_unknown_and_not_zero(tools, world):
    world.down = {"llama.fi"}
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], data["partial"], data["holding_count"]) == (None, True, 4)


def test_empty_wallets_are_worth_zero(tools, world):
    world.wei = world.lamports = world.satoshis = 0
    world.erc20 = dict.fromkeys(world.erc20, 0)
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], data["partial"], data["holdings"]) == ("0", False, [])


def test_an_ignored_token_leaves_the_total_complete(tools, world):
    tools.configure(tokens={"ethereum": [FAKE]}, ignore=[MINT, "0x" + "F4" * 20])
    world.spl[MINT] = "2"
    assert tools.ok("portfolio_value")["partial"] is False


def test_a_rescaled_amount_is_not_multiplied_by_a_price(tools, world):
    world.spl[MINT] = "20"
    world.prices[f"solana:{MINT}"] = {"price": 50, "symbol": "STOCK"}
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], data["partial"]) == ("10250", True)


@pytest.mark.parametrize(
    ("count", "total", "partial"), [(130, "10510", False), (501, "11250", True)]
)
def test_a_wallet_with_many_tokens(tools, world, count, total, partial):
    world.spl = {f"Mint{number}".ljust(44, "z"): "2" for number in range(count)}
    world.prices |= {f"solana:{mint}": {"price": 1, "symbol": "ONE"} for mint in world.spl}

    result = tools.call("portfolio_value")

    assert (result.data["total_usd"], result.data["partial"]) == (total, partial)
    assert len(result.content) < 4_000


def test_an_address_with_two_names_counts_once_and_a_strange_one_is_a_gap(tools, world):
    world.wallets |= {"again": world.wallets["main"].lower(), "other": "cosmos1ada"}
    tools.config["grants"]["portfolio"]["wallets"] = list(world.wallets)
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], [gap["wallet"] for gap in data["gaps"]]) == ("10250", ["other"])


def test_a_solana_address_that_starts_like_a_bitcoin_one(tools, world):
    world.wallets["phone"] = "BC1" + "a" * 41
    data = tools.ok("portfolio_value")
    assert (data["total_usd"], data["partial"]) == ("10250", False)


def test_a_wallet_that_cannot_be_read_is_not_said_to_hold_nothing(tools, world):
    tools.config["grants"]["portfolio"]["wallets"] = ["cold"]
    world.down = {"mempool"}
    assert tools.ok("portfolio_value")["holding_count"] is None
