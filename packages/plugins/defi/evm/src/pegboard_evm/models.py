"""What the tools return."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pegboard import Amount, utc_now


class Reading(BaseModel):
    chain: str
    as_of: datetime = Field(default_factory=utc_now)


class Balance(Reading):
    address: str
    balance: Amount
    symbol: str
    wei: str


class Token(Reading):
    address: str
    name: str | None
    symbol: str | None
    decimals: int
    total_supply: Amount | None


class TokenBalance(BaseModel):
    token: str
    symbol: str | None = None
    balance: Amount | None = None
    error: str | None = Field(default=None, description="Why the balance is unknown.")


class TokenBalances(Reading):
    address: str
    balances: list[TokenBalance]


class Movement(BaseModel):
    sender: str
    recipient: str | None
    token: str | None = Field(description="Its contract; null for the chain's own coin.")
    symbol: str | None
    amount: Amount | None = Field(description="Null if the token's decimals are unknown.")
    base_units: str


class Transfer(Movement):
    time: datetime
    transaction: str
    failed: bool = Field(description="If so, nothing moved.")


class Transaction(BaseModel):
    chain: str
    hash: str
    status: Literal["pending", "succeeded", "failed", "unknown"]
    sender: str
    recipient: str | None
    value: Amount = Field(description="Moved only if the transaction succeeded.")
    symbol: str = Field(description="The coin that value and fee are in.")
    fee: Amount | None = None
    block: int | None = None
    time: datetime | None = None
    created_contract: str | None = None
    likely_reason: str | None = Field(
        default=None, description="Why it fails when tried on the state before its block."
    )
    token_transfer_count: int | None = None
    token_transfers: list[Movement] = Field(default=[], description="The first 20, ERC-20 only.")


class GasPrice(BaseModel):
    speed: str
    tip_gwei: Amount
    total_gwei: Amount
    transfer_cost: Amount = Field(description="For 21,000 gas. A rollup adds a fee for data.")


class Gas(Reading):
    symbol: str
    base_fee_gwei: Amount
    prices: list[GasPrice]


class Contract(Reading):
    address: str
    kind: Literal["contract", "wallet", "delegated wallet"]
    code_bytes: int
    runs_code_of: str | None = Field(
        default=None, description="A proxy's or delegation's target. Not every proxy is detected."
    )
    verified: bool | None = None
    name: str | None = None
    compiler: str | None = None
    functions: list[str] | None = Field(default=None, description="The first 60 that can write.")
    note: str | None = None
