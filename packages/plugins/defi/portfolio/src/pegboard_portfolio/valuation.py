"""Pricing holdings, and adding up those that have a price worth trusting."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal, localcontext
from typing import Any

from pegboard import EXACT, Context, ToolError, map_each, utc_now
from pegboard_portfolio.config import Config
from pegboard_portfolio.holdings import read_wallets
from pegboard_portfolio.models import Gap, Holding

# A chain's own coin has no address, so it goes by a fixed id.
COINS = {
    **dict.fromkeys(("ethereum", "base", "arbitrum", "optimism"), "ethereum"),
    "polygon": "polygon-ecosystem-token",
    "bsc": "binancecoin",
    "avalanche": "avalanche-2",
    "solana": "solana",
    "bitcoin": "bitcoin",
}
PRICES_PER_CALL = 50
OLDEST_PRICE = timedelta(hours=6)
LEAST_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Appraisal:
    time: datetime
    holdings: list[Holding]
    gaps: list[Gap]
    total: Decimal | None


async def appraise(ctx: Context[Config]) -> Appraisal:
    holdings, gaps = await read_wallets(ctx)
    prices = await fetch_prices(ctx, sorted({price_key(holding) for holding in holdings}))
    now = utc_now()
    with localcontext(EXACT):
        for holding in holdings:
            price = prices[price_key(holding)]
            if reason := objection(price, now):
                where = holding.model_dump(include={"wallet", "chain", "token"})
                gaps.append(Gap(**where, reason=reason))
            else:
                holding.symbol = holding.symbol or price["symbol"]
                holding.price_usd = Decimal(price["price_usd"])
                holding.value_usd = round(holding.amount * holding.price_usd, 2)
        values = [holding.value_usd for holding in holdings if holding.value_usd is not None]
        # Empty wallets are worth zero. Wallets that could not be valued are not.
        total = sum(values, Decimal(0)) if values or not gaps else None
    holdings.sort(key=lambda holding: (holding.value_usd is None, -(holding.value_usd or 0)))
    return Appraisal(now, holdings, gaps, total)


def price_key(holding: Holding) -> str:
    """Never the symbol: anyone can send a wallet a million of a token called USDC."""
    if holding.token:
        return f"{holding.chain}:{holding.token}"
    return f"coingecko:{COINS[holding.chain]}"


async def fetch_prices(ctx: Context[Config], keys: list[str]) -> dict[str, Any]:
    """For each key, its row from `defillama_prices`, the error that it met, or None."""
    batches = [keys[at : at + PRICES_PER_CALL] for at in range(0, len(keys), PRICES_PER_CALL)]
    answers = await map_each(lambda batch: ctx.call("defillama_prices", tokens=batch), batches)
    prices: dict[str, Any] = dict.fromkeys(keys)
    for batch, answer in zip(batches, answers, strict=True):
        if isinstance(answer, ToolError):
            prices |= dict.fromkeys(batch, answer)
        else:
            prices |= {row["token"]: row for row in answer["prices"]}
    return prices


def objection(price: dict[str, Any] | ToolError | None, now: datetime) -> str | None:
    """Why this price cannot be used, if it cannot."""
    if isinstance(price, ToolError):
        return f"defillama_prices failed: {price.message}"
    if price is None or Decimal(price["price_usd"]) <= 0:
        return "It has no price. If it is unwanted, add it to `ignore` in the config."
    if now - datetime.fromisoformat(price["as_of"]) > OLDEST_PRICE:
        return f"Its latest price is from {price['as_of']}."
    if price["confidence"] is not None and price["confidence"] < LEAST_CONFIDENCE:
        return "Its market is too thin for its price to be trusted."
    return None
