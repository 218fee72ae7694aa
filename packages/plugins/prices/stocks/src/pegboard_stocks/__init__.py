"""Shares, funds and indices from Yahoo Finance, with Finnhub to fall back on."""

import datetime as dt
import re
from functools import partial
from typing import Annotated

from pydantic import Field

from pegboard import (
    CandleChart,
    Context,
    InvalidArguments,
    NotFound,
    PermissionDenied,
    Plugin,
    QueryKey,
    RateLimitExceeded,
    Table,
    ToolError,
    UpstreamError,
    exact_json,
    from_unix,
    map_each,
    percent_change,
    time_range,
)
from pegboard_stocks.models import History, Listing, Quote, Quotes
from pegboard_stocks.periods import Interval, combine, period_start
from pegboard_stocks.yahoo import fetch_chart, find_listing, search

FINNHUB = "https://finnhub.io/api/v1"
DAY = dt.timedelta(days=1)
MOST_CANDLES = 1500

plugin = Plugin(
    "stocks",
    title="Stocks",
    category="prices",
    icon="📈",
    keywords=["shares", "equities", "stock market", "etf", "index", "ticker", "yahoo finance"],
    evidence="recorded replies",
    base_url="https://query1.finance.yahoo.com",
    auth=QueryKey(
        "token",
        url=FINNHUB,
        env="FINNHUB_API_KEY",
        help="https://finnhub.io/register",
        optional=True,
    ),
    network=["finnhub.io"],
    instructions="Use Yahoo's tickers: AAPL, BRK-B, VOD.L, SAP.DE, ^GSPC. Quotes may be delayed, "
    "so give the name, currency and time with the answer. For coins use crypto_price: here BTC "
    "and ETH are the tickers of funds.",
)

Name = Annotated[str, Field(min_length=1, max_length=100)]


@plugin.tool(
    title="Stock quotes",
    keywords=[
        "share price",
        "trading at",
        "up or down today",
        "s&p 500",
        "nasdaq",
        "dow",
        "gold",
        "oil price",
        "silver",
        "ftse 100",
        "dax",
        "tesla",
        "nvidia",
    ],
    examples=[{"symbols": ["AAPL", "VOD.L"]}],
    cache=30,
    view=Table("quotes", ["symbol", "name", "price", "currency", "change_percent", "as_of"]),
)
async def stocks_quote(
    ctx: Context, symbols: Annotated[list[Name], Field(min_length=1, max_length=20)]
) -> Quotes:
    """The latest price of stocks, funds or indices, and their change on the day.

    Args:
        symbols: Tickers in capitals, such as "AAPL" or "VOD.L", or names, such as "Apple".
    """
    answers = await map_each(partial(fetch_quote, ctx), symbols, at_once=4)
    quotes = [answer for answer in answers if isinstance(answer, Quote)]
    errors = {s: a for s, a in zip(symbols, answers, strict=True) if isinstance(a, ToolError)}
    if not quotes:
        raise errors[symbols[0]]
    return Quotes(quotes=quotes, failed={name: error.message for name, error in errors.items()})


@plugin.tool(
    title="Stock price history",
    keywords=[
        "chart",
        "performance",
        "past year",
        "closing price",
        "candles",
        "ohlc",
        "return",
        "year to date",
        "ytd",
    ],
    examples=[{"symbol": "AAPL", "start": "2026-09-01", "end": "2026-09-03"}],
    cache=60,
    view=CandleChart("candles"),
)
async def stocks_history(
    ctx: Context,
    symbol: Name,
    start: str = "30d",
    end: str | None = None,
    interval: Interval = "1d",
    dividends: bool = False,
) -> History:
    """How the price of a stock, fund or index moved, by day, week or month, oldest first.

    Args:
        symbol: A ticker in capitals, such as "AAPL" or "VOD.L", or a name.
        start: The first day, or a span back from now such as "30d" or "5y".
        end: The last day. Today by default.
        interval: The length of each candle. Choose weeks or months for long periods.
        dividends: Lower earlier prices by the dividends paid since, to show the total return.
    """
    begin, stop = time_range(start, end)
    first = period_start(begin.date(), interval)
    found = await find_listing(ctx, symbol)
    # A day to spare at each end, since the exchange's time zone is not known yet.
    chart = await fetch_chart(
        ctx,
        found.best.symbol,
        period1=int((dt.datetime.combine(first, dt.time(), dt.UTC) - DAY).timestamp()),
        period2=int((stop + DAY).timestamp()),
    )
    if not chart.is_daily:
        raise UpstreamError("Yahoo Finance sent no daily prices. Ask for a shorter period.")
    today = dt.datetime.now(chart.zone).date()
    last = (stop - dt.timedelta(seconds=1)).date() if end else dt.date.max - DAY
    days = chart.days(dividends=dividends)
    wanted = [candle for day, candle in days.items() if candle and first <= day <= last]
    candles = combine(wanted, interval, cut_off=min(today, last + DAY))
    if not candles:
        raise NotFound(f"{chart.listing.symbol} has no prices for those days. Try a longer period.")
    if len(candles) > MOST_CANDLES:
        raise InvalidArguments(f"That is over {MOST_CANDLES} candles. Choose a longer interval.")
    # From the days, since a week's or a month's first close would leave that period out.
    closes = [day.close for day in wanted if day.time.date() >= begin.date()]
    return History(
        **dict(chart.listing),
        currency=chart.currency,
        timezone=chart.zone.key,
        interval=interval,
        includes_dividends=dividends,
        change_percent=percent_change(closes[0], closes[-1]) if closes[1:] else None,
        candles=candles,
        other_matches=found.rivals,
    )


@plugin.tool(
    title="Find a ticker",
    keywords=["symbol", "look up", "listed", "which exchange", "etf"],
    examples=[{"query": "Vodafone"}],
    view=Table(),
)
async def stocks_search(
    ctx: Context, query: Name, limit: Annotated[int, Field(ge=1, le=20)] = 8
) -> list[Listing]:
    """Find the ticker of a company, fund or index by its name.

    Args:
        query: The name, or part of it.
        limit: The most listings to return.
    """
    return await search(ctx, query, limit)


async def fetch_quote(ctx: Context, name: str) -> Quote:
    try:
        found = await find_listing(ctx, name)
        quote = (await fetch_chart(ctx, found.best.symbol, range="1mo")).quote()
    except (RateLimitExceeded, PermissionDenied, UpstreamError) as error:
        # Finnhub names no currency, so only tickers that are plainly American can go to it.
        if not re.fullmatch(r"[A-Z]{1,5}", name):
            raise
        if not ctx.has_key():
            error.message += " Or add a Finnhub key as a fallback: run `pegboard login stocks`."
            raise
        return await fetch_finnhub_quote(ctx, name)
    return quote.model_copy(update={"other_matches": found.rivals})


async def fetch_finnhub_quote(ctx: Context, symbol: str) -> Quote:
    row = exact_json(await ctx.http.get(f"{FINNHUB}/quote", params={"symbol": symbol}))
    if not row["c"]:  # an unknown symbol is a success full of zeros
        raise NotFound(f"Yahoo Finance failed, and Finnhub does not know {symbol}. Check it.")
    return Quote(
        symbol=symbol,
        price=row["c"],
        currency="USD",
        previous_close=row["pc"] or None,
        change_percent=percent_change(row["pc"], row["c"]),
        day_low=row["l"] or None,
        day_high=row["h"] or None,
        as_of=from_unix(row["t"]),
        source="Finnhub",
    )
