"""Reading Yahoo Finance's charts and search results."""

import datetime as dt
import decimal
import re
from decimal import Decimal
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from pegboard import (
    Candle,
    Choice,
    Context,
    NotFound,
    UpstreamError,
    exact_json,
    find_zone,
    from_unix,
    percent_change,
    utc_now,
)
from pegboard_stocks.models import Listing, Quote

# The case matters: GBp is pence and GBP is pounds.
MINOR_UNITS = {
    "GBp": ("GBP", 100),
    "ZAc": ("ZAR", 100),
    "ILA": ("ILS", 100),
    "USX": ("USD", 100),
    "KWF": ("KWD", 1000),
}
# Bars are 32-bit floats, so 269.7 arrives as 269.70001220703125.
SINGLE_PRECISION = decimal.Context(prec=7)
# Delayed feeds and closing auctions still move a bar after the bell.
SETTLING = dt.timedelta(minutes=30)
PRICES = ("open", "high", "low", "close")


async def search(ctx: Context, query: str, limit: int) -> list[Listing]:
    params = {"q": query, "quotesCount": limit, "newsCount": 0}
    reply = await ctx.http.get("/v1/finance/search", params=params, cache=3600)
    return [
        Listing(
            symbol=row["symbol"],
            name=row.get("longname") or row.get("shortname"),
            exchange=row.get("exchDisp"),
            kind=row.get("quoteType"),
        )
        for row in reply.json()["quotes"]
        if "symbol" in row  # private companies are listed too
    ][:limit]


async def find_listing(ctx: Context, name: str) -> Choice[Listing]:
    """A ticker stands as given, so that a mistyped one is never swapped for another company."""
    name = name.strip()
    if re.fullmatch(r"[A-Z0-9^.=&-]+", name):
        return Choice(Listing(symbol=name), [])
    if not (found := await search(ctx, name, 4)):
        raise NotFound(f"Yahoo Finance has nothing called {name!r}. Give its ticker.")
    return Choice(found[0], found[1:])


async def fetch_chart(ctx: Context, symbol: str, **period: str | int) -> "Chart":
    reply = await ctx.http.get(
        "/v8/finance/chart/{symbol}",
        path={"symbol": symbol},
        params={"interval": "1d", **period},
        accept=(400, 404),
    )
    body = exact_json(reply)["chart"]
    if error := body["error"]:
        raise NotFound(
            f"Yahoo Finance has no prices for {symbol}: {error['description']}. "
            "Check the dates, or find the ticker with stocks_search."
        )
    return Chart(body["result"][0])


class Chart:
    """One listing's prices, in the main unit of its currency."""

    def __init__(self, result: dict[str, Any]) -> None:
        meta = result["meta"]
        self.result, self.meta = result, meta
        self.zone: ZoneInfo = find_zone(meta["exchangeTimezoneName"])
        self.currency: str | None = meta["currency"]
        self.divisor = 1
        if self.currency in MINOR_UNITS:
            self.currency, self.divisor = MINOR_UNITS[self.currency]
        # For a long period Yahoo may send longer bars than were asked for.
        self.is_daily: bool = meta["dataGranularity"] == "1d"
        self.listing = Listing(
            symbol=meta["symbol"],
            name=meta.get("longName") or meta.get("shortName"),
            exchange=meta["fullExchangeName"],
            kind=meta["instrumentType"],
        )

    def quote(self) -> Quote:
        if (price := self._stated("regularMarketPrice")) is None:
            raise NotFound(f"{self.listing.symbol} has no price. It may be delisted.")
        as_of = self._local(self.meta["regularMarketTime"])
        previous_close = self._close_before(as_of.date(), price)
        return Quote(
            **dict(self.listing),
            price=price,
            currency=self.currency,
            previous_close=previous_close,
            change_percent=percent_change(previous_close, price),
            day_low=self._stated("regularMarketDayLow"),
            day_high=self._stated("regularMarketDayHigh"),
            year_low=self._stated("fiftyTwoWeekLow"),
            year_high=self._stated("fiftyTwoWeekHigh"),
            volume=self.meta.get("regularMarketVolume") or None,
            as_of=as_of,
            source="Yahoo Finance",
        )

    def days(self, *, dividends: bool = False) -> dict[dt.date, Candle | None]:
        """Each trading day's candle, oldest first; None where Yahoo has a gap."""
        # Today can come twice. The later row is the fresher, and replaces the other.
        days = {
            self._local(stamp).date(): self._candle(index, dividends)
            for index, stamp in enumerate(self.result.get("timestamp", ()))
        }
        closes = [candle.close for candle in days.values() if candle]
        if self.divisor > 1 and any(max(pair) > 50 * min(pair) > 0 for pair in pairwise(closes)):
            raise UpstreamError(
                f"Yahoo Finance's prices for {self.listing.symbol} seem to mix {self.currency} "
                f"with {self.meta['currency']}. Try another period or listing."
            )
        return days

    def _close_before(self, day: dt.date, price: Decimal) -> Decimal | None:
        """Not `chartPreviousClose`, which is the close before the whole chart."""
        days = self.days() if self.is_daily else {}
        earlier = [candle for date, candle in days.items() if date < day]
        if not earlier or not earlier[-1]:
            return None
        # A fund's price can be stamped the morning after, and would be compared with itself.
        if not days.get(day) and earlier[-1].close == price:
            return None
        return earlier[-1].close

    def _candle(self, index: int, dividends: bool) -> Candle | None:
        indicators = self.result["indicators"]
        bar = {field: column[index] for field, column in indicators["quote"][0].items()}
        close = indicators["adjclose"][0]["adjclose"][index] if dividends else bar["close"]
        if not close or not all(bar[field] for field in PRICES):  # a gap is null or zero
            return None
        scale = Decimal(close) / bar["close"] / self.divisor
        day = self._local(self.result["timestamp"][index]).date()
        return Candle(
            time=dt.datetime.combine(day, dt.time(), self.zone),
            **{field: SINGLE_PRECISION.multiply(bar[field], scale) for field in PRICES},
            volume=bar["volume"] or None,  # zero for funds and currencies, which report none
            finished=self._has_closed(day),
        )

    def _has_closed(self, day: dt.date) -> bool:
        session = self.meta["currentTradingPeriod"]["regular"]
        if day < self._local(session["start"]).date():
            return True
        closing = self._local(session["end"])
        return day <= closing.date() and utc_now() >= closing + SETTLING

    def _stated(self, field: str) -> Decimal | None:
        value = self.meta.get(field)
        return Decimal(value) / self.divisor if value else None

    def _local(self, stamp: int) -> dt.datetime:
        return from_unix(stamp).astimezone(self.zone)
