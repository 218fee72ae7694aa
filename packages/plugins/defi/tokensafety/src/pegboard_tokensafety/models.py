"""What the tools return."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pegboard import Amount, Page, utc_now


class Findings(BaseModel):
    """The verdict is unknown when nothing was found but some check had no answer."""

    verdict: Literal["risks found", "unknown", "nothing found"]
    risks: list[str]
    unknown: list[str] = Field(description="Risks that could not be checked. They may be present.")
    ruled_out: list[str] = Field(description="Risks that were checked for and not found.")
    as_of: datetime = Field(default_factory=utc_now)


class TokenReport(Findings):
    """The verdict is unknown when nothing was found but some check had no answer."""

    address: str
    chain: str
    name: str | None = None
    symbol: str | None = None
    buy_tax_percent: float | None = None
    sell_tax_percent: float | None = None
    creator: str | None = None
    owner: str | None = None
    on_trust_list: bool | None = Field(
        default=None, description="GoPlus knows it as a major token."
    )
    rugcheck_score: int | None = Field(
        default=None, description="Solana: 0 to 100, higher is riskier."
    )
    liquidity_locked_percent: float | None = Field(default=None, description="Solana only.")
    failures: list[str] = Field(default=[], description="Sources that did not answer.")


class Holder(BaseModel):
    address: str
    amount: Amount
    percent: float
    label: str | None
    is_contract: bool | None = None
    locked: bool | None = Field(default=None, description="Locked or burnt.")
    insider: bool | None = None


class Holders(BaseModel):
    holder_count: int | None
    listed_percent: float = Field(description="The share of these holders, pools included.")
    holders: list[Holder]
    as_of: datetime = Field(default_factory=utc_now)


class Approval(BaseModel):
    token: str
    symbol: str | None
    spender: str
    spender_name: str | None
    allowance: str = Field(description='As GoPlus gives it: an amount, or "Unlimited".')
    approved: datetime | None
    risks: list[str]
    unknown: list[str]


class Approvals(Page[Approval]):
    """Approvals, the riskiest first. Pass next_cursor back as cursor for more."""

    wallet: str
    chain: str
    as_of: datetime = Field(default_factory=utc_now)
