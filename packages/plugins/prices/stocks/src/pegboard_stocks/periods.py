"""Weeks and months from days. Yahoo's own send the current day apart from its period."""

import datetime as dt
from decimal import Decimal
from itertools import groupby
from typing import Literal

from pegboard import Candle

Interval = Literal["1d", "1w", "1mo"]


def period_start(day: dt.date, interval: Interval) -> dt.date:
    if interval == "1mo":
        return day.replace(day=1)
    return day - dt.timedelta(day.weekday()) if interval == "1w" else day


def combine(days: list[Candle], interval: Interval, cut_off: dt.date) -> list[Candle]:
    """One candle for each period. The period that holds the day `cut_off` is unfinished."""
    if interval == "1d":
        return days
    candles = []
    for start, group in groupby(days, lambda day: period_start(day.time.date(), interval)):
        period = list(group)
        volumes = [day.volume for day in period if day.volume]
        candles.append(
            Candle(
                time=dt.datetime.combine(start, period[0].time.timetz()),
                open=period[0].open,
                high=max(day.high for day in period),
                low=min(day.low for day in period),
                close=period[-1].close,
                volume=sum(volumes, Decimal()) if volumes else None,
                finished=period[-1].finished and start < period_start(cut_off, interval),
            )
        )
    return candles
