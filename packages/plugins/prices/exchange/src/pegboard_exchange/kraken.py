"""Kraken's public market data."""

import datetime as dt
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from pegboard import (
    Candle,
    Context,
    RateLimitExceeded,
    UpstreamError,
    from_unix,
    percent_change,
    utc_now,
)
from pegboard_exchange.models import SECONDS, Config, Interval, Pair, Trading

DEFAULT_QUOTE = "USD"
INTERVALS: Collection[str] = ("1m", "5m", "15m", "1h", "4h", "1d", "1w")
# Kraken's LUNA is the coin that the others call LUNC.
OWN_NAMES = {"BTC": "XBT", "DOGE": "XDG", "LUNA": "LUNA2", "LUNC": "LUNA", "USTC": "UST"}


async def ticker(ctx: Context[Config], pair: Pair) -> Trading:
    row, _ = await fetch(ctx, "Ticker", pair)
    # Low, high and volume are each [today, the last 24 hours], but the open is only today's.
    return Trading(
        price=row["c"][0],
        bid=Decimal(row["b"][0]) or None,
        ask=Decimal(row["a"][0]) or None,
        change_percent=percent_change(Decimal(row["o"]), Decimal(row["c"][0])),
        change_since="00:00 UTC",
        low_24h=row["l"][1],
        high_24h=row["h"][1],
        volume_24h=row["v"][1],
        as_of=utc_now(),
    )


async def candles(
    ctx: Context[Config], pair: Pair, interval: Interval, limit: int, last: dt.datetime | None
) -> list[Candle]:
    rows, last_finished = await fetch(ctx, "OHLC", pair, interval=SECONDS[interval] // 60)
    return [
        Candle(
            time=from_unix(time),
            open=open_,
            high=high,
            low=low,
            close=close,
            volume=volume,
            finished=time <= last_finished,
        )
        for time, open_, high, low, close, _average, volume, _trades in rows
    ]


async def order_book(ctx: Context[Config], pair: Pair, depth: int) -> Any:
    book, _ = await fetch(ctx, "Depth", pair, count=depth)
    return book


async def fetch(ctx: Context[Config], method: str, pair: Pair, **params: int) -> tuple[Any, Any]:
    """The pair's data, and the `last` that stands beside candles."""
    name = "".join(OWN_NAMES.get(asset, asset) for asset in pair)
    reply = (await ctx.http.get(f"/{method}", params={"pair": name, **params})).json()
    if error := "; ".join(reply["error"]):  # sent with HTTP 200
        if "asset pair" in error:
            raise pair.not_listed("Kraken")
        if "Too many requests" in error or "Rate limit" in error:
            raise RateLimitExceeded(f"Kraken answered {error}. Wait a while, then try again.")
        raise UpstreamError(f"Kraken answered {error}. Try again later, or another exchange.")
    last = reply["result"].pop("last", None)
    # The key need not be the name asked for: XBTEUR comes back as XXBTZEUR.
    (data,) = reply["result"].values()
    return data, last
