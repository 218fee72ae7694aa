"""Tools for what tokens cost and yield."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from pegboard import (
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    Table,
    exact_json,
    fold,
    from_unix,
    percent_change,
    rounded,
    whole,
)
from pegboard_defillama import service
from pegboard_defillama.definition import Name, plugin
from pegboard_defillama.figures import (
    largest_first,
    slug_of,
    spellings,
)
from pegboard_defillama.models import (
    Price,
    Prices,
    Ranking,
    Stablecoin,
    Yield,
)


@plugin.tool(
    title="Best yields",
    keywords=["apy", "apr", "earn", "farming", "staking rewards", "savings", "passive income"],
    examples=[{"token": "USDC", "chain": "Base"}],
    timeout=60,
    view=Table("items", ["project", "chain", "symbol", "apy_percent", "tvl_usd"]),
)
async def defillama_yields(
    ctx: Context,
    token: Name | None = None,
    chain: Name | None = None,
    project: Name | None = None,
    stablecoins_only: bool = False,
    min_tvl_usd: Annotated[int, Field(ge=0, le=10**12)] = 10_000_000,
    outliers: bool = False,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Ranking[Yield]:
    """The DeFi pools that pay the most interest on a deposit.

    Args:
        token: A ticker that the pool must list, such as "USDC".
        chain: Such as "Ethereum".
        project: Such as "Aave", which covers all its versions.
        stablecoins_only: Only pools made wholly of stablecoins.
        min_tvl_usd: Leave out smaller pools, whose rates swing widely.
        outliers: Include pools whose rate DefiLlama marks as abnormal.
    """
    listed, as_of = await service.fetch(ctx, "https://yields.llama.fi/pools", service.PoolList)
    rows = [row for row in listed.data if row.tvl_usd >= min_tvl_usd and row.apy is not None]
    if chain:
        chains = spellings(chain, (row.chain for row in listed.data), "chain")
        rows = [row for row in rows if row.chain in chains]
    if token:
        rows = [row for row in rows if fold(token) in fold(row.symbol).split("-")]
    if project:
        rows = [row for row in rows if f"{row.project}-".startswith(f"{slug_of(project)}-")]
    if stablecoins_only:
        rows = [row for row in rows if row.stablecoin]
    ranked = [
        Yield(
            id=row.pool,
            project=row.project,
            chain=row.chain,
            symbol=row.symbol,
            terms=row.pool_meta,
            tvl_usd=whole(row.tvl_usd),
            apy_percent=rounded(row.apy),
            base_apy_percent=rounded(row.apy_base),
            reward_apy_percent=rounded(row.apy_reward),
            mean_30d_apy_percent=rounded(row.apy_mean),
            impermanent_loss=None if row.il_risk is None else row.il_risk != "no",
            outlier=row.outlier,
        )
        for row in largest_first(rows, lambda row: row.apy)
        if outliers or not row.outlier
    ]
    return Ranking.of(ranked, limit, cursor, as_of=as_of)


@plugin.tool(
    title="Stablecoins",
    keywords=["depeg", "tether", "usdt", "usdc", "supply", "market cap"],
    examples=[{"limit": 2}],
    view=Table("items"),
)
async def defillama_stablecoins(
    ctx: Context, name: Name | None = None, limit: Limit = 15, cursor: Cursor = None
) -> Ranking[Stablecoin]:
    """The largest US dollar stablecoins, and whether each is holding its peg.

    Args:
        name: Only those with this in their name or ticker.
    """
    url = "https://stablecoins.llama.fi/stablecoins"
    params = {"includePrices": "true"}
    listed, as_of = await service.fetch(ctx, url, service.PeggedList, params=params)
    coins = [
        Stablecoin(
            name=row.name,
            symbol=row.symbol,
            backing=row.peg_mechanism,
            yield_bearing=row.yield_bearing,
            market_cap_usd=whole(row.circulating.dollars),
            change_7d_percent=percent_change(row.week_ago, row.circulating.dollars),
            price_usd=row.price,
            off_peg_percent=off_peg_percent(row),
        )
        for row in listed.pegged_assets
        if row.circulating.dollars and fold(name or "") in fold(f"{row.name} {row.symbol}")
    ]
    ranked = largest_first(coins, lambda coin: coin.market_cap_usd)
    return Ranking.of(ranked, limit, cursor, as_of=as_of)


@plugin.tool(
    title="Token prices by address",
    keywords=["erc-20", "mint", "worth", "lp token", "quote"],
    examples=[{"tokens": ["ethereum:0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"]}],
    cache=30,
    view=Table("prices"),
)
async def defillama_prices(
    ctx: Context, tokens: Annotated[list[Name], Field(min_length=1, max_length=50)]
) -> Prices:
    """What tokens cost in US dollars, each named by its chain and contract address.

    Args:
        tokens: Each is "chain:address", or "coingecko:id" for a coin such as "coingecko:bitcoin".
    """
    keys = {token: price_key(token) for token in tokens}
    reply = await ctx.http.get(f"https://coins.llama.fi/prices/current/{','.join(keys.values())}")
    coins = {price_key(key): coin for key, coin in exact_json(reply)["coins"].items()}
    return Prices(
        prices=[
            Price(
                token=token,
                symbol=coin["symbol"],
                price_usd=coin["price"],
                confidence=coin.get("confidence"),
                as_of=from_unix(coin["timestamp"]),
            )
            for token, key in keys.items()
            if (coin := coins.get(key))
        ],
        unpriced=[token for token, key in keys.items() if key not in coins],
    )


def off_peg_percent(coin: service.PeggedAsset) -> float | None:
    """Interest that has built up in a coin's price is no loss of its peg."""
    if coin.yield_bearing and coin.price and coin.price > 1:
        return None
    return percent_change(Decimal(1), coin.price)


def price_key(token: str) -> str:
    if not (found := re.fullmatch(r"([\w-]+):([\w-]+)", token.strip(), re.ASCII)):
        raise InvalidArguments(
            f'{token!r} names no one token. Write "chain:address", such as "base:0x...". For a '
            "ticker, use crypto_price."
        )
    chain, address = found[1].lower(), found[2]
    chain = "avax" if chain == "avalanche" else chain
    return f"{chain}:{address.lower() if address.startswith('0x') else address}"
