"""Perpetual futures on Hyperliquid and Binance."""

from decimal import Decimal
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from pegboard import (
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    LineChart,
    NotFound,
    Plugin,
    Table,
    from_unix,
    json_list,
    map_all,
)
from pegboard_derivatives import binance, hyperliquid
from pegboard_derivatives.models import Contract, Funding, Listed, LongShort, OpenInterest, Ratio

plugin = Plugin(
    "derivatives",
    title="Crypto derivatives",
    category="prices",
    icon="⚖️",
    keywords=["perps", "perpetual futures", "leverage", "hyperliquid", "binance"],
    evidence="recorded replies",
    base_url="https://api.hyperliquid.xyz",
    network=["fapi.binance.com"],
    instructions="Funding intervals differ between exchanges and contracts, so give the interval "
    "with a rate, and compare by yearly_percent. Each figure covers one exchange, not the market.",
)

Exchange = Literal["hyperliquid", "binance"]
Coins = Annotated[list[str], Field(max_length=20)]
Group = Literal["all_accounts", "top_accounts", "top_positions"]
RATIO_PATHS: dict[Group, str] = {
    "all_accounts": "/futures/data/globalLongShortAccountRatio",
    "top_accounts": "/futures/data/topLongShortAccountRatio",
    "top_positions": "/futures/data/topLongShortPositionRatio",
}


@plugin.tool(
    title="Funding rates",
    keywords=["perp", "carry", "cost to hold a long", "basis trade", "negative funding", "apr"],
    examples=[{"coins": ["BTC", "ETH"]}],
    cache=30,
    view=Table(
        "items", ["contract", "rate_percent", "interval_hours", "yearly_percent", "who_pays"]
    ),
)
async def derivatives_funding(
    ctx: Context,
    coins: Coins | None = None,
    exchange: Exchange = "hyperliquid",
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Listed[Funding]:
    """The current funding rates of perpetual futures: who pays whom, how much and how often.

    Args:
        coins: Tickers, such as "BTC". By default all, the most extreme rates first.
        exchange: Where they trade.
    """
    if exchange == "hyperliquid":
        contracts, _ = await hyperliquid.fetch_contracts(ctx)
        usual, hours = hyperliquid.FUNDING_HOURS, {}
    else:
        contracts = await binance.fetch_contracts(ctx)
        usual, hours = binance.USUAL_FUNDING_HOURS, await binance.fetch_funding_hours(ctx)
    chosen, unknown = choose(contracts, coins, exchange)
    rates = [Funding.of(contract, hours.get(contract.name, usual)) for contract in chosen]
    rates.sort(key=lambda rate: -abs(rate.yearly_percent))
    return Listed.of(rates, limit, cursor, exchange=exchange, unknown=unknown)


@plugin.tool(
    title="Open interest",
    keywords=["oi", "perp", "leverage", "outstanding contracts", "crowded"],
    examples=[{"coins": ["BTC"]}],
    cache=30,
    view=Table("items", ["contract", "coins", "value", "currency", "mark_price"]),
)
async def derivatives_open_interest(
    ctx: Context,
    coins: Coins | None = None,
    exchange: Exchange = "hyperliquid",
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Listed[OpenInterest]:
    """How much is held in open perpetual futures positions, in coins and in dollars.

    Args:
        coins: Tickers, such as "BTC". By default all, the largest first; Binance needs them named.
        exchange: Where they trade.
    """
    if exchange == "hyperliquid":
        contracts, sizes = await hyperliquid.fetch_contracts(ctx)
        chosen, unknown = choose(contracts, coins, exchange)
        rows = [OpenInterest.of(contract, sizes[contract.name], "USD") for contract in chosen]
    elif coins:
        chosen, unknown = choose(await binance.fetch_contracts(ctx), coins, exchange)
        found = await map_all(partial(binance.fetch_open_interest, ctx), chosen)
        rows = [OpenInterest.of(*pair, "USDT") for pair in zip(chosen, found, strict=True)]
    else:
        raise InvalidArguments("Binance gives open interest coin by coin. Name the coins.")
    rows.sort(key=lambda row: -row.value)
    return Listed.of(rows, limit, cursor, exchange=exchange, unknown=unknown)


@plugin.tool(
    title="Long/short ratio",
    keywords=["positioning", "sentiment", "bullish", "bearish", "whales", "top traders"],
    examples=[{"coin": "BTC", "interval": "1h", "limit": 2}],
    cache=60,
    view=LineChart("points", x="time", y=["long_percent", "short_percent"]),
)
async def derivatives_long_short(
    ctx: Context,
    coin: str,
    group: Group = "all_accounts",
    interval: Literal["5m", "1h", "4h", "1d"] = "1h",
    limit: Limit = 24,
) -> LongShort:
    """The share of Binance futures traders who are long or short a coin, over time.

    Args:
        coin: A ticker, such as "BTC".
        group: Count all accounts or the largest ones, or weigh the largest by position size.
        interval: The time between points.
    """
    chosen, _ = choose(await binance.fetch_contracts(ctx), [coin], "binance")
    # A contract that is sold in lots may be on another coin with the same ticker.
    symbol = min(chosen, key=lambda contract: contract.coins_per_contract).name
    reply = await binance.fetch(
        ctx, RATIO_PATHS[group], symbol=symbol, period=interval, limit=limit
    )
    rows = json_list(reply)
    if not rows:
        raise NotFound(f"Binance has no ratios for {symbol} yet. Try a shorter interval.")
    points = [
        Ratio(
            time=from_unix(row["timestamp"] / 1000),
            long_percent=float(Decimal(row["longAccount"]) * 100),
            short_percent=float(Decimal(row["shortAccount"]) * 100),
            ratio=row["longShortRatio"],
        )
        for row in rows
    ]
    return LongShort(contract=symbol, group=group, points=sorted(points, key=lambda p: p.time))


def choose(
    contracts: list[Contract], coins: list[str] | None, exchange: Exchange
) -> tuple[list[Contract], list[str]]:
    """The contracts on these coins, and the coins that have none."""
    if not coins:
        return contracts, []
    chosen = [contract for contract in contracts if any(map(contract.is_called, coins))]
    if not chosen:
        raise NotFound(
            f"{exchange.title()} has no live perpetual on {', '.join(coins)}. Use tickers, such "
            'as "BTC".'
        )
    return chosen, [coin for coin in coins if not any(c.is_called(coin) for c in chosen)]
