"""Binance's perpetual futures that settle in USDT."""

import re
from decimal import Decimal

import httpx

from pegboard import Context, PermissionDenied, UpstreamError, from_unix, json_list
from pegboard_derivatives.models import Contract

USUAL_FUNDING_HOURS = 8
# Cheap coins trade in lots, as in 1000PEPEUSDT. 1INCH is a coin's own name.
SYMBOL = re.compile(r"(?P<lot>10{3,}|1M(?=BABYDOGE))?(?P<coin>\w+)USDT")


async def fetch_contracts(ctx: Context) -> list[Contract]:
    return [
        Contract(
            name=row["symbol"],
            coin=symbol["coin"],
            coins_per_contract=int((symbol["lot"] or "1").replace("M", "000000")),
            mark_price=row["markPrice"],
            funding_rate=row["lastFundingRate"],
            next_funding=from_unix(row["nextFundingTime"] / 1000),
            as_of=from_unix(row["time"] / 1000),
        )
        for row in json_list(await fetch(ctx, "/fapi/v1/premiumIndex"))
        # Dated and closed contracts have no next payment.
        if (symbol := SYMBOL.fullmatch(row["symbol"])) and row["nextFundingTime"]
    ]


async def fetch_funding_hours(ctx: Context) -> dict[str, int]:
    """Only contracts whose terms were changed from the usual are listed."""
    rows = json_list(await fetch(ctx, "/fapi/v1/fundingInfo"))
    return {row["symbol"]: row["fundingIntervalHours"] for row in rows}


async def fetch_open_interest(ctx: Context, contract: Contract) -> Decimal:
    reply = await fetch(ctx, "/fapi/v1/openInterest", symbol=contract.name)
    return Decimal(reply.json()["openInterest"])


async def fetch(ctx: Context, path: str, **params: str | int) -> httpx.Response:
    reply = await ctx.http.get(f"https://fapi.binance.com{path}", params=params, accept=(451,))
    if reply.status_code == 451:
        raise PermissionDenied(
            "Binance does not serve this location. For funding and open interest, use "
            'exchange="hyperliquid".'
        )
    body = reply.json()
    if isinstance(body, dict) and "code" in body:  # sent with HTTP 200
        raise UpstreamError(f"Binance futures answered: {body['msg']} Try again later.")
    return reply
