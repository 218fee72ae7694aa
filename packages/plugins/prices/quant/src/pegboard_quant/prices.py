"""Candles from other plugins. Every `ctx.call` is here, so the rest is plain arithmetic."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from pegboard import Candle, Context, InvalidArguments, NotFound

USES = ["exchange_candles", "stocks_history"]
MOST_CANDLES = 1000

Market = Literal["stocks", "kraken", "coinbase", "binance"]
Interval = Literal["1h", "4h", "1d", "1w"]
# Calendar days that hold one stock candle, with room for weekends and holidays.
CALENDAR_DAYS = {"1d": 1.48, "1w": 7}


class Asset(BaseModel):
    symbol: str = Field(description='A stock\'s ticker, such as "AAPL", or a pair: "BTC/USD".')
    market: Market = Field(description='"stocks", or the exchange for a coin.')


class Basis(Asset):
    """What the figures were worked out from."""

    name: str | None
    currency: str | None
    interval: Interval


# `ctx.call` returns JSON. These models state the part of each reply that is relied on, and turn
# its text back into decimals and times, with no import from the other plugin.
class ExchangeReply(BaseModel):
    pair: str
    currency: str
    candles: list[Candle]


class StocksReply(BaseModel):
    symbol: str
    name: str | None
    kind: str | None
    currency: str | None
    candles: list[Candle]


@dataclass(frozen=True)
class Series:
    """Finished candles, oldest first."""

    basis: Basis
    candles: list[Candle]
    trading_days_a_year: int

    @property
    def closes(self) -> list[Decimal]:
        return [candle.close for candle in self.candles]


async def load(
    ctx: Context, asset: Asset, interval: Interval, count: int, *, dividends: bool
) -> Series:
    """The last `count` finished candles, or as many as there are.

    The other plugin's errors pass through untouched: they already name the cause and the remedy.
    """
    reply: ExchangeReply | StocksReply
    if asset.market == "stocks":
        reply = await from_stocks(ctx, asset, interval, count, dividends)
        symbol, name, always_open = reply.symbol, reply.name, reply.kind == "CRYPTOCURRENCY"
    else:
        reply = await from_exchange(ctx, asset, interval, count)
        symbol, name, always_open = reply.pair, None, True

    # A candle that is still forming would make the same question give different answers.
    candles = [candle for candle in reply.candles if candle.finished][-count:]
    if not candles:
        raise NotFound(f"{symbol} has no finished candle yet. Try a shorter interval.")
    if any(min(candle.open, candle.close) <= 0 for candle in candles):
        raise InvalidArguments(f"{symbol} fell to zero or below. Choose a period without that.")
    basis = Basis(
        symbol=symbol, market=asset.market, name=name, currency=reply.currency, interval=interval
    )
    return Series(basis, candles, trading_days_a_year=365 if always_open else 252)


async def from_exchange(
    ctx: Context, asset: Asset, interval: Interval, count: int
) -> ExchangeReply:
    reply = await ctx.call(
        "exchange_candles",
        pair=asset.symbol,
        exchange=asset.market,
        interval=interval,
        limit=min(count + 1, MOST_CANDLES),  # one more, for the unfinished candle
    )
    return ExchangeReply.model_validate(reply)


async def from_stocks(
    ctx: Context, asset: Asset, interval: Interval, count: int, dividends: bool
) -> StocksReply:
    if interval not in CALENDAR_DAYS:
        raise InvalidArguments(f"Stocks have no {interval} candles. Use 1d or 1w.")
    days = round(min(count, MOST_CANDLES) * CALENDAR_DAYS[interval]) + 14
    reply = await ctx.call(
        "stocks_history",
        symbol=asset.symbol,
        start=f"{days}d",
        interval=interval,
        dividends=dividends,
    )
    return StocksReply.model_validate(reply)
