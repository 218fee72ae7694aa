"""How much prices swing, and whether they swing together."""

import datetime as dt
import math
import statistics
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from pydantic import BaseModel, Field

from pegboard_quant.prices import Series

FEWEST_RETURNS = 5


class Pairing(BaseModel):
    first: str
    second: str
    correlation: float | None = Field(
        description="From -1 to 1. None if they share too few days, or one never moved."
    )
    returns: int = Field(description="How many returns, between days on which both traded.")
    last_day: dt.date | None


def log_returns(closes: Sequence[Decimal]) -> list[float]:
    return [math.log(after / before) for before, after in pairwise(closes)]


def correlate(first: Series, second: Series, days: int) -> Pairing:
    # A candle's time carries its exchange's offset, so its date is the local trading day.
    ours, theirs = ({c.time.date(): c.close for c in series.candles} for series in (first, second))
    # Dates are matched before returns are taken, so both sides of a weekend span Friday to Monday.
    shared = sorted(ours.keys() & theirs.keys())
    dates = [date for date in shared if (shared[-1] - date).days <= days]
    xs, ys = (log_returns([closes[date] for date in dates]) for closes in (ours, theirs))
    measurable = len(xs) >= FEWEST_RETURNS and len(set(xs)) > 1 and len(set(ys)) > 1
    return Pairing(
        first=first.basis.symbol,
        second=second.basis.symbol,
        correlation=round(statistics.correlation(xs, ys), 3) if measurable else None,
        returns=len(xs),
        last_day=max(dates, default=None),
    )
