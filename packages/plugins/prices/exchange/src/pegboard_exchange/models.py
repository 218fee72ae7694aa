"""What the tools return, and what every exchange provides."""

import datetime as dt
import re
from collections.abc import Collection
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel, Field

from pegboard import Amount, Candle, Context, InvalidArguments, NotFound

Interval = Literal["1m", "5m", "15m", "1h", "4h", "6h", "1d", "1w"]
SECONDS: dict[Interval, int] = {
    "1m": 60,
    "5m": 300,
    "15m": 900,
    "1h": 3600,
    "4h": 4 * 3600,
    "6h": 6 * 3600,
    "1d": 86400,
    "1w": 7 * 86400,
}


class Config(BaseModel):
    binance_url: str = Field("https://api.binance.com", description="The address of Binance's API.")


class Pair(NamedTuple):
    base: str
    quote: str

    def __str__(self) -> str:
        return f"{self.base}/{self.quote}"

    @classmethod
    def parse(cls, text: str, default_quote: str) -> "Pair":
        name = text.strip().upper()
        # Run together, few endings are safe to split off: WBTC and PYUSD are coins.
        found = re.fullmatch(r"([A-Z0-9]{3,}?)(FDUSD|USD[TC]?|EUR)", name) or re.fullmatch(
            r"([A-Z0-9]+)(?: ?[/_ -] ?([A-Z0-9]+))?", name
        )
        if not found:
            raise InvalidArguments(f'{text!r} is not a pair. Write it like "BTC/USD".')
        return cls(found[1], found[2] or default_quote)

    def not_listed(self, exchange: str) -> NotFound:
        return NotFound(
            f'{exchange} does not list {self}. Use tickers, as in "ETH/BTC", or try another '
            "quote currency or exchange."
        )


class Market(BaseModel):
    exchange: str
    pair: str
    currency: str = Field(description="What prices are in. Sizes and volumes are in the coin.")


class Trading(BaseModel):
    price: Amount
    bid: Amount | None
    ask: Amount | None
    change_percent: float | None
    change_since: Literal["24 hours ago", "00:00 UTC"]
    low_24h: Amount
    high_24h: Amount
    volume_24h: Amount
    as_of: dt.datetime


class Ticker(Trading, Market):
    pass


class Candles(Market):
    interval: Interval
    candles: list[Candle]


class Level(BaseModel):
    price: Amount
    size: Amount


class OrderBook(Market):
    spread: Amount | None
    bids: list[Level] = Field(description="Offers to buy, the highest first.")
    asks: list[Level] = Field(description="Offers to sell, the lowest first.")
    as_of: dt.datetime


class Exchange(Protocol):
    """Each exchange's module has this shape."""

    DEFAULT_QUOTE: str
    INTERVALS: Collection[str]

    async def ticker(self, ctx: Context[Config], pair: Pair) -> Trading: ...

    async def candles(
        self,
        ctx: Context[Config],
        pair: Pair,
        interval: Interval,
        limit: int,
        last: dt.datetime | None,
    ) -> list[Candle]:
        """In any order, and perhaps more than asked for. `last` is the latest opening time."""

    async def order_book(self, ctx: Context[Config], pair: Pair, depth: int) -> Any:
        """Has "bids" and "asks", whose rows start with a price and a size."""
