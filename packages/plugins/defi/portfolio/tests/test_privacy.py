import logging

import pytest

from pegboard import Context, PermissionDenied, Plugin


def addresses_in(text, world):
    return [
        name
        for name, address in world.wallets.items()
        if address.lower().removeprefix("0x") in text.lower()
    ]


@pytest.mark.parametrize("tool", ["portfolio_value", "portfolio_snapshot"])
@pytest.mark.parametrize("grants", [{}, {"tokensafety": {"wallets": ["main"]}}])
def test_without_a_grant_no_address_is_seen_or_sent(tools, world, tool, grants):
    tools.config["grants"] = grants
    error = tools.fails(tool, PermissionDenied, "[grants.portfolio]")
    assert (world.requests, addresses_in(error.message, world)) == ([], [])


def test_only_granted_wallets_are_read_and_the_price_service_sees_none(tools, world):
    tools.config["grants"]["portfolio"]["wallets"] = ["cold"]

    assert tools.ok("portfolio_value")["total_usd"] == "6000"

    assert [addresses_in(request, world) for request in world.requests] == [["cold"], []]


@pytest.mark.parametrize("declares", [True, False])
def test_the_grant_does_not_pass_to_a_plugin_that_portfolio_calls(tools, world, declares):
    prices = Plugin("defillama", wallet=declares)
    seen = []

    @prices.tool
    async def defillama_prices(ctx: Context, tokens: list[str]) -> None:
        """Asks for the wallets."""
        seen.append(tokens)
        seen.append(ctx.wallets)

    tools.use(prices)

    assert "wallet" in tools.ok("portfolio_value")["gaps"][0]["reason"]
    assert (len(seen), addresses_in(str(seen), world)) == (1, [])


@pytest.mark.parametrize("down", [set(), {"publicnode"}, {"eth_call", "mempool", "solana.com"}])
def test_no_address_is_in_a_result_a_log_or_a_file(tools, world, down, caplog, pegboard_home):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "pegboard")
    world.down = down  # a failing service repeats the request, address and all

    results = [tools.ok(f"portfolio_{name}") for name in ("value", "snapshot", "history")]

    files = [path.read_bytes() for path in pegboard_home.rglob("*") if path.is_file()]
    on_disk = b"\n".join(files).decode("latin-1")
    assert addresses_in(" ".join(world.requests), world) == ["main", "phone", "cold"]
    assert '"tool":"bitcoin_address"' in on_disk, "the audit log is among the files"
    assert "snapshot/" in on_disk, "so is the storage"
    for text in (str(results), caplog.text, on_disk):
        assert addresses_in(text, world) == []


def test_a_called_plugin_that_logs_an_address_is_masked(tools, world, caplog):
    caplog.set_level(logging.DEBUG, "pegboard")
    careless = Plugin("bitcoin")

    @careless.tool
    async def bitcoin_address(ctx: Context, address: str) -> None:
        """Logs the address, then crashes with it."""
        ctx.log.debug("reading %s", address)
        raise RuntimeError(address)

    tools.use(careless)

    data = tools.ok("portfolio_value")

    assert "reading [secret hidden]" in caplog.text
    assert addresses_in(caplog.text + str(data), world) == []
