"""What the tools return."""

import datetime as dt

from pydantic import BaseModel, Field

from pegboard import Amount, Page


class Coin(BaseModel):
    id: str
    symbol: str
    name: str
    rank: int | None = Field(description="By market value; 1 is the largest.")


class Quote(Coin):
    price: Amount | None
    change_24h_percent: float | None
    market_cap: Amount | None
    volume_24h: Amount | None
    as_of: dt.datetime | None


class Price(Quote):
    asked: str
    other_matches: list[Coin] = Field(
        description="Lower ranked coins with the same ticker or name."
    )


class Prices(BaseModel):
    currency: str
    prices: list[Price]
    unknown: list[str] = Field(description="What was asked for and matches no coin.")


class Ranking(Page[Quote]):
    currency: str


class TrendingCoin(Coin):
    price_usd: Amount | None
    change_24h_percent: float | None
    market_cap_usd: Amount | None


class Point(BaseModel):
    time: dt.datetime
    price: Amount


class History(BaseModel):
    coin: Coin
    other_matches: list[Coin] = Field(
        description="Lower ranked coins with the same ticker or name."
    )
    currency: str
    change_percent: float | None = Field(description="From the first point to the last.")
    lowest: Point = Field(description="Of the service's samples. Trades between may be lower.")
    highest: Point = Field(description="Of the service's samples. Trades between may be higher.")
    points: list[Point]


class Market(BaseModel):
    currency: str
    market_cap: Amount
    volume_24h: Amount
    market_cap_change_24h_percent: float = Field(description="Always measured in US dollars.")
    bitcoin_share_percent: float
    ether_share_percent: float
    as_of: dt.datetime


class Reading(BaseModel):
    date: dt.date
    value: int = Field(description="From 0 (extreme fear) to 100 (extreme greed).")
    mood: str


class FearAndGreed(BaseModel):
    latest: Reading
    readings: list[Reading]
    source: str = "alternative.me"
