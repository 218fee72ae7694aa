"""What the tools return."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from pegboard import Amount, Candle, Page


class Token(BaseModel):
    chain: str
    address: str
    symbol: str
    name: str
    pools: int
    volume_24h_usd: Amount | None
    warning: str | None


class Matches(Page[Token]):
    """Tokens that use a name. Pass next_cursor back as cursor for more."""

    note: str


class Pool(BaseModel):
    chain: str
    dex: str
    pool: str = Field(description="The pool's address.")
    pair: str
    token: str = Field(description="The address of the token that the price is for.")
    price_usd: Amount | None
    change_24h_percent: float | None
    liquidity_usd: Amount | None
    volume_24h_usd: Amount | None
    created: datetime | None
    warning: str | None


class Pools(Page[Pool]):
    """Part of a list of pools. Pass next_cursor back as cursor for more."""

    as_of: datetime


class Candles(BaseModel):
    token: str
    currency: str = "USD"
    interval: str
    candles: list[Candle] = Field(description="Oldest first. One without trades is left out.")


class Trade(BaseModel):
    time: datetime
    side: Literal["buy", "sell"]
    value_usd: Amount
    amount: Amount = Field(description="Of the token asked about.")
    trader: str
    transaction: str


def warning_for(liquidity: Decimal | None, volume: Decimal | None) -> str | None:
    if liquidity is None or volume is None:
        return "Liquidity or volume is unknown, so the price may mean nothing."
    if liquidity > volume * 100:
        return "Hardly traded for the liquidity that it claims: the price may be stale or fake."
    if liquidity < 10_000:
        return "Under $10,000 of liquidity: a small trade moves the price."
    return None
