"""Coinbase Exchange's public market data."""

import datetime as dt
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from pegboard import Candle, Context, exact_json, from_unix, percent_change, to_amount, utc_now
from pegboard_exchange.models import SECONDS, Config, Interval, Pair, Trading

DEFAULT_QUOTE = "USD"
INTERVALS: Collection[str] = ("1m", "5m", "15m", "1h", "6h", "1d")
MOST_CANDLES = 300


async def ticker(ctx: Context[Config], pair: Pair) -> Trading:
    latest, day = await fetch(ctx, "ticker", pair), await fetch(ctx, "stats", pair)
    return Trading(
        price=latest["price"],
        bid=to_amount(latest["bid"]) or None,
        ask=to_amount(latest["ask"]) or None,
        change_percent=percent_change(to_amount(day["open"]), Decimal(latest["price"])),
        change_since="24 hours ago",
        low_24h=day["low"],
        high_24h=day["high"],
        volume_24h=latest["volume"],
        as_of=latest["time"],
    )


async def candles(
    ctx: Context[Config], pair: Pair, interval: Interval, limit: int, last: dt.datetime | None
) -> list[Candle]:
    length, asked_at = dt.timedelta(seconds=SECONDS[interval]), utc_now()
    span = length * min(limit, MOST_CANDLES)
    period = {"start": (last - span).isoformat(), "end": last.isoformat()} if last else {}
    rows = await fetch(ctx, "candles", pair, granularity=SECONDS[interval], **period)
    return [
        Candle(
            time=from_unix(time),
            open=open_,
            high=high,
            low=low,
            close=close,
            volume=round(volume, 8),  # summed as floats by the service
            finished=from_unix(time) + length <= asked_at,
        )
        for time, low, high, open_, close, volume in rows
    ]


async def order_book(ctx: Context[Config], pair: Pair, depth: int) -> Any:
    return await fetch(ctx, "book", pair, level=2)


async def fetch(ctx: Context[Config], resource: str, pair: Pair, **params: Any) -> Any:
    url = f"https://api.exchange.coinbase.com/products/{pair.base}-{pair.quote}/{resource}"
    reply = await ctx.http.get(url, params=params, accept=(404,))
    if not reply.is_success:
        raise pair.not_listed("Coinbase")
    return exact_json(reply)
