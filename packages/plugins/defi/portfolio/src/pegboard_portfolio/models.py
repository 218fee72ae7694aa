"""What the tools return and store. None of it has a field for a wallet's address."""

from datetime import datetime

from pydantic import BaseModel, Field

from pegboard import Amount


class Holding(BaseModel):
    wallet: str
    chain: str
    token: str | None = Field(default=None, description="Null for the chain's own coin.")
    symbol: str | None
    amount: Amount
    price_usd: Amount | None = None
    value_usd: Amount | None = None


class Gap(BaseModel):
    """Something that the total leaves out."""

    wallet: str
    chain: str
    token: str | None = None
    reason: str


class Valuation(BaseModel):
    summary: str
    total_usd: Amount | None = Field(description="Null if nothing could be valued.")
    partial: bool = Field(description="Something is left out, so the real total may be higher.")
    as_of: datetime
    coverage: str
    holding_count: int | None = Field(description="Null if none was found, but some may be unread.")
    holdings: list[Holding] = Field(description="The most valuable first.")
    next_cursor: str | None
    gap_count: int
    gaps: list[Gap] = Field(description="The first ten, unread balances before unpriced ones.")


class Snapshot(BaseModel):
    time: datetime
    total_usd: Amount
    partial: bool
    gap_count: int
    wallets: list[str]
    scope: str = Field(description="The same for snapshots that counted the same things.")


class Saved(Snapshot):
    gaps: list[Gap] = Field(description="The first ten. They are not kept with the snapshot.")


class Point(BaseModel):
    """Partial totals are a series of their own, so that an outage is not drawn as a loss."""

    time: datetime
    partial: bool
    total_usd: Amount | None
    partial_total_usd: Amount | None


class History(BaseModel):
    summary: str
    change_percent: float | None = Field(description="It includes deposits and withdrawals.")
    snapshot_count: int
    partial_count: int
    points: list[Point] = Field(description="Oldest first. At most 60, evenly picked.")


class Forgotten(BaseModel):
    deleted: int
