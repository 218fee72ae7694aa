"""What the tools return."""

import datetime as dt
from decimal import Decimal
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from pegboard import Amount, Page

T = TypeVar("T")
HOURS_A_YEAR = 365 * 24


class Contract(BaseModel):
    """A perpetual future, whichever exchange lists it."""

    name: str
    coin: str
    coins_per_contract: int
    mark_price: Decimal
    funding_rate: Decimal
    next_funding: dt.datetime
    as_of: dt.datetime

    def is_called(self, name: str) -> bool:
        return name.strip().upper() in (
            self.coin,
            self.name.upper(),
            self.name.removesuffix("USDT"),
        )


class Funding(BaseModel):
    contract: str
    rate_percent: Amount = Field(description="Of a position's value, for each interval.")
    interval_hours: int
    yearly_percent: float = Field(description="If the rate held for a year, not compounded.")
    who_pays: Literal["longs pay shorts", "shorts pay longs", "nobody"]
    next_payment: dt.datetime
    as_of: dt.datetime

    @classmethod
    def of(cls, contract: Contract, interval_hours: int) -> "Funding":
        percent = contract.funding_rate * 100
        return cls(
            contract=contract.name,
            rate_percent=percent,
            interval_hours=interval_hours,
            yearly_percent=round(float(percent * HOURS_A_YEAR / interval_hours), 2),
            who_pays=(
                "longs pay shorts" if percent > 0 else "shorts pay longs" if percent else "nobody"
            ),
            next_payment=contract.next_funding,
            as_of=contract.as_of,
        )


class OpenInterest(BaseModel):
    contract: str
    coin: str
    coins: Amount = Field(description="The size of all open positions, counting one side.")
    value: Amount = Field(description="Those coins at the mark price.")
    currency: str
    mark_price: Amount = Field(description="Of one contract.")
    coins_per_contract: int
    as_of: dt.datetime

    @classmethod
    def of(cls, contract: Contract, size: Decimal, currency: str) -> "OpenInterest":
        return cls(
            contract=contract.name,
            coin=contract.coin,
            coins=size * contract.coins_per_contract,
            value=round(size * contract.mark_price, 0),
            currency=currency,
            mark_price=contract.mark_price,
            coins_per_contract=contract.coins_per_contract,
            as_of=contract.as_of,
        )


class Listed(Page[T], Generic[T]):
    exchange: str
    unknown: list[str] = Field(description="Coins asked for that have no live contract there.")


class Ratio(BaseModel):
    time: dt.datetime
    long_percent: float
    short_percent: float
    ratio: float = Field(description="Longs for each short.")


class LongShort(BaseModel):
    exchange: str = "binance"
    contract: str
    group: str
    points: list[Ratio]
