"""Tools that ask Jupiter what tokens are worth."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from pegboard import (
    EXACT,
    Card,
    Context,
    InvalidArguments,
    Table,
    exact_json,
    from_base_units,
    rounded,
)
from pegboard_solana.definition import Text, plugin
from pegboard_solana.models import Price, Prices, Quote
from pegboard_solana.services import Config, extensions_of, fetch_mint, mint_of

SCALING_EXTENSIONS = {"scaledUiAmountConfig", "interestBearingConfig"}


@plugin.tool(
    title="Token prices",
    keywords=["worth", "memecoin", "value", "trading at"],
    examples=[{"tokens": ["SOL"]}],
    cache=10,
    view=Table("prices"),
)
async def solana_price(
    ctx: Context[Config], tokens: Annotated[list[Text], Field(min_length=1, max_length=50)]
) -> Prices:
    """What Solana tokens cost in US dollars, and their change over a day.

    Args:
        tokens: Mint addresses, "SOL" or "USDC".
    """
    mints = list(dict.fromkeys(map(mint_of, tokens)))
    found = exact_json(await ctx.http.get("/price/v3", params={"ids": ",".join(mints)}))
    # Jupiter leaves out a mint that it cannot price, without saying so.
    rows = {mint: row for mint, row in found.items() if row and row["usdPrice"] is not None}
    return Prices(
        prices=[
            Price(
                mint=mint,
                price_usd=row["usdPrice"],
                change_24h_percent=rounded(row["priceChange24h"], 4),
                liquidity_usd=round(row["liquidity"]),
            )
            for mint in mints
            if (row := rows.get(mint))
        ],
        unpriced=[mint for mint in mints if mint not in rows],
    )


@plugin.tool(
    title="Swap quote",
    keywords=["exchange", "convert", "sell", "buy", "slippage", "price impact"],
    examples=[{"amount": 2, "source": "SOL", "target": "USDC"}],
    view=Card("expected"),
)
async def solana_quote(
    ctx: Context[Config],
    amount: Annotated[Decimal, Field(gt=0, lt=10**20)],
    source: Text,
    target: Text,
) -> Quote:
    """How much a swap of one Solana token for another would give now. It makes no swap.

    Args:
        amount: How much to pay, in whole tokens such as 1.5.
        source: The token to pay with: a mint address, "SOL" or "USDC".
        target: The token to get.
    """
    source, target = mint_of(source), mint_of(target)
    places, target_places = await decimals_of(ctx, source), await decimals_of(ctx, target)
    units = amount.scaleb(places, EXACT)
    if units != int(units) or not 0 < units < 2**64:
        raise InvalidArguments(
            f"That token has {places} decimal places, and cannot hold {amount}. Correct the amount."
        )
    # With no `taker`, Jupiter gives a quote and builds no transaction.
    params = {"inputMint": source, "outputMint": target, "amount": int(units)}
    order = exact_json(await ctx.http.get("/swap/v2/order", params=params))
    return Quote(
        source=source,
        target=target,
        amount=from_base_units(order["inAmount"], places),
        expected=from_base_units(order["outAmount"], target_places),
        price_impact_percent=rounded(order.get("priceImpact"), 4),
        venues=list(dict.fromkeys(step["swapInfo"]["label"] for step in order["routePlan"])),
    )


async def decimals_of(ctx: Context[Config], mint: str) -> int:
    info = await ctx.remember(f"mint {mint}", lambda: fetch_mint(ctx, mint), seconds=3600)
    if SCALING_EXTENSIONS.intersection(extensions_of(info)):
        raise InvalidArguments(
            f"The issuer of {mint} scales its amounts, so a quote would not match what a wallet "
            "shows. Get one on jup.ag."
        )
    return int(info["decimals"])
