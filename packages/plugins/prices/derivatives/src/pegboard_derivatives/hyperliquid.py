"""Hyperliquid's perpetual futures."""

import datetime as dt
from decimal import Decimal

from pegboard import Context, utc_now
from pegboard_derivatives.models import Contract

FUNDING_HOURS = 1


async def fetch_contracts(ctx: Context) -> tuple[list[Contract], dict[str, Decimal]]:
    """The live contracts, and the open interest of each by its name."""
    reply = await ctx.http.post("/info", json={"type": "metaAndAssetCtxs"}, read_only=True)
    now = utc_now()
    meta, states = reply.json()
    contracts, sizes = [], {}
    # The lists are joined by position, so nothing may be dropped before they are paired.
    for market, state in zip(meta["universe"], states, strict=True):
        if market.get("isDelisted"):
            continue
        name = market["name"]
        contracts.append(
            Contract(
                name=name,
                coin=name.removeprefix("k"),
                coins_per_contract=1000 if name.startswith("k") else 1,
                mark_price=state["markPx"],
                funding_rate=state["funding"],
                next_funding=now.replace(minute=0, second=0) + dt.timedelta(hours=FUNDING_HOURS),
                as_of=now,
            )
        )
        sizes[name] = round(Decimal(state["openInterest"]), 8)  # summed as floats by the service
    return contracts, sizes
