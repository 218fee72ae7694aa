"""What the tools return."""

import datetime as dt

from pydantic import BaseModel, Field

from pegboard import Amount, Candle


class Listing(BaseModel):
    symbol: str
    name: str | None = None
    exchange: str | None = None
    kind: str | None = Field(
        default=None, description="Such as EQUITY, ETF or INDEX, which is in points."
    )


class Quote(Listing):
    price: Amount
    currency: str | None
    previous_close: Amount | None
    change_percent: float | None = Field(description="Against the previous trading day's close.")
    day_low: Amount | None
    day_high: Amount | None
    year_low: Amount | None = None
    year_high: Amount | None = None
    volume: int | None = None
    as_of: dt.datetime
    source: str
    other_matches: list[Listing] = Field(
        default=[], description="Other listings that a name could have meant."
    )


class Quotes(BaseModel):
    quotes: list[Quote]
    failed: dict[str, str] = Field(description="The reason for each symbol that has no quote.")


class History(Listing):
    currency: str | None
    timezone: str = Field(description="The exchange's. A candle is dated by its local day.")
    interval: str
    includes_dividends: bool
    change_percent: float | None = Field(description="From the first day's close to the last's.")
    candles: list[Candle]
    other_matches: list[Listing] = Field(description="Other listings that a name could have meant.")
