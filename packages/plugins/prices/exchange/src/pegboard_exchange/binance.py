"""Binance's public spot market data."""

import datetime as dt
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from pegboard import (
    Candle,
    Context,
    PermissionDenied,
    UpstreamError,
    from_unix,
    percent_change,
    utc_now,
)
from pegboard_exchange.models import SECONDS, Config, Interval, Pair, Trading

DEFAULT_QUOTE = "USDT"
INTERVALS: Collection[str] = tuple(SECONDS)
INVALID_SYMBOL = -1121


async def ticker(ctx: Context[Config], pair: Pair) -> Trading:
    row = await fetch(ctx, "ticker/24hr", pair)
    return Trading(
        price=row["lastPrice"],
        bid=Decimal(row["bidPrice"]) or None,
        ask=Decimal(row["askPrice"]) or None,
        change_percent=percent_change(Decimal(row["openPrice"]), Decimal(row["lastPrice"])),
        change_since="24 hours ago",
        low_24h=row["lowPrice"],
        high_24h=row["highPrice"],
        volume_24h=row["volume"],
        as_of=from_unix(row["closeTime"] / 1000),
    )


async def candles(
    ctx: Context[Config], pair: Pair, interval: Interval, limit: int, last: dt.datetime | None
) -> list[Candle]:
    asked_at, end = utc_now(), int(last.timestamp() * 1000) if last else None
    rows = await fetch(ctx, "klines", pair, interval=interval, limit=limit, endTime=end)
    return [
        Candle(
            time=from_unix(opens / 1000),
            open=open_,
            high=high,
            low=low,
            close=close,
            volume=volume,
            finished=from_unix(closes / 1000) < asked_at,
        )
        for opens, open_, high, low, close, volume, closes, *_ in rows
    ]


async def order_book(ctx: Context[Config], pair: Pair, depth: int) -> Any:
    return await fetch(ctx, "depth", pair, limit=depth)


async def fetch(ctx: Context[Config], resource: str, pair: Pair, **params: Any) -> Any:
    reply = await ctx.http.get(
        f"{ctx.config.binance_url.rstrip('/')}/api/v3/{resource}",
        params={"symbol": pair.base + pair.quote, **params},
        accept=(400, 451),
    )
    if reply.status_code == 451:
        raise PermissionDenied('Binance does not serve this location. Use exchange="kraken".')
    body = reply.json()
    if isinstance(body, dict) and "code" in body:
        if body["code"] == INVALID_SYMBOL:
            raise pair.not_listed("Binance")
        raise UpstreamError(f"Binance answered: {body['msg']} Check the arguments.")
    return body
