"""Exchange rates from Frankfurter, which blends the reference rates of central banks."""

import datetime as dt
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    EXACT,
    Amount,
    Card,
    Context,
    InvalidArguments,
    LineChart,
    NotFound,
    Plugin,
    Table,
    json_list,
    only_match,
    percent_change,
    time_range,
    utc_now,
)

plugin = Plugin(
    "fx",
    title="Exchange rates",
    category="prices",
    icon="💱",
    keywords=["currency", "money", "forex", "dollars", "euros", "pounds", "yen"],
    evidence="recorded replies",
    base_url="https://api.frankfurter.dev/v2",
    instructions="Use these for ordinary currencies, not coins. Rates are daily reference rates, "
    "not what a bank or card would charge, so give the date with the answer.",
)

# What people mostly mean, though other currencies share the word or the sign.
EVERYDAY_NAMES = {
    **dict.fromkeys(("$", "dollar", "dollars", "us dollar", "us dollars"), "USD"),
    **dict.fromkeys(("€", "euro", "euros"), "EUR"),
    **dict.fromkeys(("£", "pound", "pounds", "sterling"), "GBP"),
    "yen": "JPY",
    "yuan": "CNY",
    "rmb": "CNY",
    "won": "KRW",
}


class Rate(BaseModel):
    """One unit of the base currency buys `rate` of `currency`."""

    currency: str
    rate: Amount
    date: dt.date


class Conversion(BaseModel):
    amount: Amount
    source: str
    target: str
    converted: Amount
    rate: Amount
    date: dt.date = Field(description="The day of the rate, which may be before the one asked.")


class Rates(BaseModel):
    base: str
    rates: list[Rate]
    unavailable: list[str] = Field(description="Currencies asked for that have no rate.")


class Point(BaseModel):
    date: dt.date
    rate: Amount


class History(BaseModel):
    source: str
    target: str
    interval: str
    change_percent: float | None = Field(description="From the first point to the last.")
    points: list[Point]


@plugin.tool(
    title="Convert money",
    keywords=[
        "how much",
        "worth",
        "exchange",
        "currency converter",
        "travel money",
        "rupees",
        "pesos",
        "francs",
        "quid",
    ],
    examples=[{"amount": 100, "source": "EUR", "target": "USD"}],
    cache=600,
    view=Card("converted"),
)
async def fx_convert(
    ctx: Context,
    amount: Annotated[Decimal, Field(gt=-(10**30), lt=10**30)],
    source: str,
    target: str,
    date: dt.date | None = None,
) -> Conversion:
    """Convert an amount of money to another currency, at the latest rate or a past day's.

    Args:
        amount: How much, with a point for decimals.
        source: The currency that it is in: a code such as "EUR", or a name.
        target: The currency wanted.
        date: A past day. The latest rate by default.
    """
    source, target = await currency_code(ctx, source), await currency_code(ctx, target)
    rate = (await fetch_rates(ctx, source, [target], date=past(date)))[0]
    return Conversion(
        amount=amount,
        source=source,
        target=target,
        converted=round_money(EXACT.multiply(amount, rate.rate)),
        rate=rate.rate,
        date=rate.date,
    )


@plugin.tool(
    title="Exchange rates",
    keywords=["today", "forex table", "foreign exchange", "what a dollar buys", "central bank"],
    examples=[{"base": "EUR", "currencies": ["USD", "GBP"]}],
    cache=600,
    view=Table("rates"),
)
async def fx_rates(
    ctx: Context,
    base: str = "USD",
    currencies: Annotated[list[str], Field(max_length=50)] | None = None,
    date: dt.date | None = None,
) -> Rates:
    """What one unit of a currency buys in other currencies.

    Args:
        base: The currency to price: a code such as "EUR", or a name.
        currencies: The currencies to price it in. All of them by default.
        date: A past day. The latest rates by default.
    """
    base = await currency_code(ctx, base)
    wanted = [await currency_code(ctx, name) for name in currencies or ()]
    rates = await fetch_rates(ctx, base, wanted, date=past(date))
    found = {rate.currency for rate in rates}
    return Rates(base=base, rates=rates, unavailable=[code for code in wanted if code not in found])


@plugin.tool(
    title="Exchange rate history",
    keywords=[
        "trend",
        "stronger",
        "weaker",
        "chart",
        "weakened",
        "strengthened",
        "fell against",
        "depreciation",
        "this year",
    ],
    examples=[{"source": "EUR", "target": "USD", "start": "2026-09-01", "end": "2026-09-03"}],
    cache=600,
    view=LineChart("points", x="date", y=["rate"]),
)
async def fx_history(
    ctx: Context, source: str, target: str, start: str = "30d", end: str | None = None
) -> History:
    """How an exchange rate moved over a period. Long periods come weekly or monthly.

    Args:
        source: The currency to price: a code such as "EUR", or a name.
        target: The currency to price it in.
        start: The first day, or a span back from now such as "30d" or "5y".
        end: The last day. Today by default.
    """
    source, target = await currency_code(ctx, source), await currency_code(ctx, target)
    first, stop = time_range(start, end)
    days = (stop - first).days
    group = None if days <= 370 else "week" if days <= 7 * 370 else "month"
    period = {"from": first.date(), "to": (stop - dt.timedelta(seconds=1)).date(), "group": group}
    rates = sorted(await fetch_rates(ctx, source, [target], **period), key=lambda rate: rate.date)
    return History(
        source=source,
        target=target,
        interval=group or "day",
        change_percent=percent_change(rates[0].rate, rates[-1].rate) if len(rates) > 1 else None,
        points=[Point(date=rate.date, rate=rate.rate) for rate in rates],
    )


async def fetch_rates(ctx: Context, base: str, quotes: list[str], **when: Any) -> list[Rate]:
    params = {"base": base, "quotes": ",".join(quotes) or None, **when}
    # An unknown code is a 404, a 422 or an empty list, depending on where it stands.
    reply = await ctx.http.get("/rates", params=params, accept=(404, 422))
    rates = [
        Rate(currency=row["quote"], rate=row["rate"], date=row["date"])
        for row in (json_list(reply) if reply.is_success else ())
        if not quotes or row["quote"] in quotes
    ]
    if not rates:
        raise NotFound(
            f"Frankfurter has no rate from {base} to {', '.join(quotes) or 'anything'} for that "
            "time. Check the codes and dates. For a coin, use crypto_price."
        )
    return rates


async def currency_code(ctx: Context, name: str) -> str:
    name = name.strip()
    if code := EVERYDAY_NAMES.get(name.lower()):
        return code
    if len(name) == 3 and name.isascii() and name.isalpha():
        return name.upper()
    known = json_list(await ctx.http.get("/currencies", cache=86400))
    found = only_match(
        name,
        known,
        lambda row: (row["iso_code"], row["name"], f"{row['name']}s", row.get("symbol")),
        what="currency",
    )
    return str(found["iso_code"])


def past(date: dt.date | None) -> dt.date | None:
    """Asked for a later day, the service would answer with today's rate."""
    if date and date > utc_now().date() + dt.timedelta(days=1):
        raise InvalidArguments(f"{date} is in the future. Leave out the date for the latest rate.")
    return date


def round_money(amount: Decimal) -> Decimal:
    """To cents or, for an amount under one, to four significant digits."""
    places = 2 if abs(amount) >= 1 else min(3 - amount.adjusted(), 30)
    return amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, EXACT)
