"""What the tools return."""

from datetime import datetime

from pydantic import BaseModel, Field

from pegboard import Amount, Page, utc_now


class Reading(BaseModel):
    as_of: datetime = Field(default_factory=utc_now)


class Label(BaseModel):
    name: str | None = None
    symbol: str | None = None
    verified: bool | None = Field(default=None, description="By Jupiter.")


class Holding(Label):
    mint: str
    amount: Amount
    rescaled: bool = Field(description="The issuer scales the amount, for interest or a split.")


class Wallet(Page[Holding], Reading):
    """A wallet's SOL and tokens. Pass next_cursor back as cursor for more tokens."""

    address: str
    sol: Amount


class Account(Reading):
    address: str
    kind: str
    sol: Amount
    owner_program: str
    mint: str | None = Field(description="For a token account, the token that it holds.")
    wallet: str | None = Field(description="For a token account, whose it is.")


class Token(Label, Reading):
    mint: str
    decimals: int
    supply: Amount | None = Field(description="Before any scaling by the issuer. None for SOL.")
    mint_authority: str | None = Field(description="Who can create more. Null means nobody.")
    freeze_authority: str | None = Field(description="Who can freeze holders. Null means nobody.")
    extensions: list[str] = Field(description="Token-2022 features, such as a transfer fee.")


class Transaction(BaseModel):
    signature: str
    time: datetime | None
    slot: int
    succeeded: bool
    error: str | None
    memo: str | None = Field(description="Written by the sender, so untrusted.")


class Network(Reading):
    slot: int
    epoch: int
    epoch_percent_done: float
    transactions_per_second: int | None = Field(description="With validators' votes.")
    non_vote_per_second: int | None


class PriorityFees(Reading):
    """Percentiles of the lowest fee that got into each recent block."""

    unit: str = "micro-lamports per compute unit"
    blocks: int
    median: int
    p75: int
    p95: int


class Price(BaseModel):
    mint: str
    price_usd: Amount
    change_24h_percent: float | None
    liquidity_usd: Amount


class Prices(Reading):
    prices: list[Price]
    unpriced: list[str] = Field(description="Mints with no reliable price, which is not zero.")


class Quote(Reading):
    source: str
    target: str
    amount: Amount
    expected: Amount = Field(description="Of the target, before slippage and network fees.")
    price_impact_percent: float | None
    venues: list[str]
