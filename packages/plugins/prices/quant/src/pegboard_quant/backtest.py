"""Trading a rule over past candles."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from pegboard import Amount, Candle, percent_change
from pegboard_quant.indicators import Line, max_drawdown_percent

# After each close: True to hold the asset, False to hold cash, None while the rule cannot say.
Signals = list[bool | None]


class Trade(BaseModel):
    time: dt.datetime
    side: Literal["buy", "sell"]
    price: Amount
    fee: Amount


class Performance(BaseModel):
    final_value: Amount
    return_percent: float | None
    max_drawdown_percent: float
    trades: int
    fees: Amount


@dataclass(frozen=True)
class Run:
    capital: Decimal
    trades: list[Trade]
    values: list[Decimal]  # at each close

    def performance(self) -> Performance:
        return Performance(
            final_value=round(self.values[-1], 2),
            return_percent=percent_change(self.capital, self.values[-1]),
            max_drawdown_percent=max_drawdown_percent([self.capital, *self.values]),
            trades=len(self.trades),
            fees=sum((trade.fee for trade in self.trades), Decimal()),
        )


def while_above(line: Line, other: Line) -> Signals:
    return [None if a is None or b is None else a > b for a, b in zip(line, other, strict=True)]


def between_levels(line: Line, buy_below: float, sell_above: float) -> Signals:
    """Hold from a fall under one level until a rise over the other."""
    signals: Signals = []
    holding = None
    for value in line:
        if value is not None:
            holding = value <= sell_above if holding else value < buy_below
        signals.append(holding)
    return signals


def tradable(candles: Sequence[Candle], signals: Signals) -> list[tuple[Candle, bool]]:
    """Each candle with the signal of the one before, which is all that is known at its open."""
    return [
        (candle, signal)
        for candle, signal in zip(candles[1:], signals[:-1], strict=True)
        if signal is not None
    ]


def simulate(steps: Sequence[tuple[Candle, bool]], capital: Decimal, fee_rate: Decimal) -> Run:
    """Move everything into or out of the asset at each open, as the step says."""
    cash, units = capital, Decimal()
    trades, values = [], []
    for candle, hold in steps:
        if hold != bool(units):
            worth = cash + units * candle.open
            fee = worth * fee_rate
            if hold:
                cash, units = Decimal(), (worth - fee) / candle.open
            else:
                cash, units = worth - fee, Decimal()
            side: Literal["buy", "sell"] = "buy" if hold else "sell"
            trades.append(Trade(time=candle.time, side=side, price=candle.open, fee=round(fee, 2)))
        values.append(cash + units * candle.close)
    return Run(capital, trades, values)
