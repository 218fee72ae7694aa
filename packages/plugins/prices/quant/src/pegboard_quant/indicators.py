"""Indicators as their authors defined them.

A line has one value for each candle, made from that candle and earlier ones only. It is None
until there are enough of them.
"""

import statistics
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, pairwise

from pegboard import Candle

Line = list[Decimal | None]


def sma(values: Sequence[Decimal], period: int) -> Line:
    """The simple moving average."""
    return [
        sum(values[end - period : end], Decimal()) / period if end >= period else None
        for end in range(1, len(values) + 1)
    ]


def ema(values: Sequence[Decimal], period: int) -> Line:
    """The exponential moving average."""
    return smooth(values, period, weight=Decimal(2) / (period + 1))


def rsi(closes: Sequence[Decimal], period: int = 14) -> Line:
    """Wilder's relative strength index: the share of recent movement that was upward."""
    moves = [after - before for before, after in pairwise(closes)]
    gains = wilder([max(move, Decimal()) for move in moves], period)
    totals = wilder([abs(move) for move in moves], period)
    line = [
        100 * gain / total if gain is not None and total else None
        for gain, total in zip(gains, totals, strict=True)
    ]
    return pad(line, len(closes))


def macd(closes: Sequence[Decimal]) -> tuple[Line, Line]:
    """The 12-candle average less the 26-candle one, and its 9-candle signal line."""
    gaps = [
        fast - slow
        for fast, slow in zip(ema(closes, 12), ema(closes, 26), strict=True)
        if fast is not None and slow is not None
    ]
    return pad(gaps, len(closes)), pad(ema(gaps, 9), len(closes))


def atr(candles: Sequence[Candle], period: int = 14) -> Line:
    """Wilder's average true range, which counts a gap from the previous close."""
    ranges = [
        max(candle.high, before.close) - min(candle.low, before.close)
        for before, candle in pairwise(candles)
    ]
    return pad(wilder(ranges, period), len(candles))


def bollinger(closes: Sequence[Decimal], period: int = 20) -> tuple[Decimal, Decimal] | None:
    """The latest lower and upper band, two standard deviations from the average."""
    if len(closes) < period:
        return None
    middle, spread = statistics.mean(closes[-period:]), 2 * statistics.pstdev(closes[-period:])
    return middle - spread, middle + spread


def max_drawdown_percent(values: Sequence[Decimal]) -> float:
    """The deepest fall from a peak."""
    peaks = accumulate(values, max)
    falls = (1 - value / peak for value, peak in zip(values, peaks, strict=True))
    return round(float(100 * max(falls)), 2)


def wilder(values: Sequence[Decimal], period: int) -> Line:
    return smooth(values, period, weight=Decimal(1) / period)


def smooth(values: Sequence[Decimal], period: int, weight: Decimal) -> Line:
    """Starts at the mean of the first `period` values, then moves by `weight` towards each."""
    if len(values) < period:
        return pad([], len(values))
    first = statistics.mean(values[:period])
    line = accumulate(
        values[period:], lambda last, new: last + weight * (new - last), initial=first
    )
    return pad(list(line), len(values))


def pad(line: Sequence[Decimal | None], length: int) -> Line:
    return [*[None] * (length - len(line)), *line]
