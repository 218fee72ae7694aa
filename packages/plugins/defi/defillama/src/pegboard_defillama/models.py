"""What the tools return."""

from datetime import date, datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from pegboard import Amount, Page

T = TypeVar("T")


class Ranking(Page[T], Generic[T]):
    """Part of a ranked list. Pass next_cursor back as cursor for more."""

    as_of: datetime = Field(description="When the list was fetched.")


class ProtocolRow(BaseModel):
    name: str
    slug: str | None
    category: str | None
    tvl_usd: Amount | None = Field(description="On the chain asked for, or else on all.")
    change_1d_percent: float | None
    change_7d_percent: float | None


class Chain(BaseModel):
    name: str
    tvl_usd: Amount | None


class Hack(BaseModel):
    date: date
    technique: str | None
    lost_usd: Amount | None


class Protocol(BaseModel):
    name: str
    slug: str
    description: str | None
    url: str | None
    tvl_usd: Amount | None
    as_of: datetime | None
    change_7d_percent: float | None
    change_30d_percent: float | None
    staking_usd: Amount | None = Field(description="Not part of tvl_usd.")
    borrowed_usd: Amount | None = Field(description="Not part of tvl_usd.")
    largest_chains: list[Chain]
    chain_count: int
    hacks: list[Hack] | None = Field(description="The latest that DefiLlama knows of.")
    other_matches: list[str] = Field(description="Protocols that the name could also have meant.")


class Yield(BaseModel):
    id: str
    project: str
    chain: str
    symbol: str
    terms: str | None = Field(description="Such as a lock-up or a fee tier.")
    tvl_usd: Amount | None
    apy_percent: float | None
    base_apy_percent: float | None
    reward_apy_percent: float | None = Field(description="Paid in incentive tokens.")
    mean_30d_apy_percent: float | None
    impermanent_loss: bool | None
    outlier: bool | None


class Stablecoin(BaseModel):
    name: str
    symbol: str
    backing: str | None
    yield_bearing: bool = Field(description="It earns interest, so its price may be meant to rise.")
    market_cap_usd: Amount | None
    change_7d_percent: float | None = Field(description="Of the number of coins.")
    price_usd: Amount | None
    off_peg_percent: float | None = Field(description="None if it bears yield and is above $1.")


class Flow(BaseModel):
    name: str
    category: str | None
    usd_24h: Amount | None
    usd_7d: Amount | None
    usd_30d: Amount | None


class Flows(Ranking[Flow]):
    """Protocols by their last day. Pass next_cursor back as cursor for more."""

    market_usd_24h: Amount | None = Field(description="DefiLlama's total, whatever the query.")


class Price(BaseModel):
    token: str
    symbol: str
    price_usd: Amount
    confidence: float | None = Field(description="From 0 to 1. Thin markets score low.")
    as_of: datetime


class Prices(BaseModel):
    prices: list[Price]
    unpriced: list[str] = Field(description="Their price is unknown, which is not zero.")
