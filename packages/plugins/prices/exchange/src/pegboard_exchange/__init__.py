"""Spot market data from Kraken, Coinbase and Binance, in one shape."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import Field

from pegboard import (
    CandleChart,
    Card,
    Context,
    InvalidArguments,
    NotFound,
    Plugin,
    parse_moment,
    utc_now,
)
from pegboard_exchange import binance, coinbase, kraken
from pegboard_exchange.models import (
    Candles,
    Config,
    Exchange,
    Interval,
    Level,
    OrderBook,
    Pair,
    Ticker,
)

plugin = Plugin(
    "exchange",
    title="Crypto exchanges",
    category="prices",
    icon="🕯️",
    keywords=["kraken", "coinbase", "binance", "trading", "spot", "crypto"],
    evidence="recorded replies",
    config=Config,
    base_url="https://api.kraken.com/0/public",
    network=["api.exchange.coinbase.com", "{binance_url}"],
    pace={"api.kraken.com": "1/second", "api.exchange.coinbase.com": "10/second"},
    instructions="Use these for one exchange's own trading data; crypto_price is simpler for "
    "what a coin is worth. A candle with finished=false is still changing.",
)

ExchangeName = Literal["kraken", "coinbase", "binance"]
EXCHANGES: dict[ExchangeName, Exchange] = {
    "kraken": kraken,
    "coinbase": coinbase,
    "binance": binance,
}


@plugin.tool(
    title="Exchange ticker",
    keywords=["price on kraken", "price on binance", "coinbase", "last trade", "24h volume"],
    examples=[{"pair": "BTC/USD"}],
    view=Card("pair"),
)
async def exchange_ticker(
    ctx: Context[Config], pair: str, exchange: ExchangeName = "kraken"
) -> Ticker:
    """A coin's latest price on one exchange, with the bid, the ask and the day's range.

    Args:
        pair: Two tickers, such as "BTC/EUR". One alone is priced in USD, or USDT on Binance.
        exchange: Where it trades.
    """
    source = EXCHANGES[exchange]
    market = Pair.parse(pair, source.DEFAULT_QUOTE)
    trading = await source.ticker(ctx, market)
    if not trading.price:
        raise NotFound(f"{market} is not trading on {exchange.title()}. Try another exchange.")
    return Ticker(exchange=exchange, pair=str(market), currency=market.quote, **dict(trading))


@plugin.tool(
    title="Exchange candles",
    keywords=[
        "candlestick",
        "chart",
        "ohlcv",
        "klines",
        "bars",
        "hourly",
        "price action",
        "ohlc",
        "4h",
    ],
    examples=[{"pair": "BTC/USD", "interval": "1d", "limit": 3}],
    cache=15,
    view=CandleChart("candles"),
)
async def exchange_candles(
    ctx: Context[Config],
    pair: str,
    interval: Interval = "1d",
    limit: Annotated[int, Field(ge=1, le=1000)] = 30,
    before: str | None = None,
    exchange: ExchangeName = "kraken",
) -> Candles:
    """A coin's open, high, low, close and volume on one exchange over time, oldest first.

    Args:
        pair: Two tickers, such as "BTC/EUR". One alone is priced in USD, or USDT on Binance.
        interval: The length of each candle.
        limit: How many of the latest candles. Kraken gives 720 at most, and Coinbase 300.
        before: Only candles that open before this time. Pass the first one's time to go back.
        exchange: Where it trades.
    """
    source = EXCHANGES[exchange]
    market = Pair.parse(pair, source.DEFAULT_QUOTE)
    if interval not in source.INTERVALS:
        offered = ", ".join(source.INTERVALS)
        raise InvalidArguments(f"{exchange.title()} has no {interval} candles. Use {offered}.")
    # Never past the present, since Coinbase is asked for the period that leads up to it.
    last = min(parse_moment(before) - dt.timedelta(seconds=1), utc_now()) if before else None
    found = await source.candles(ctx, market, interval, limit, last)
    candles = [candle for candle in found if not last or candle.time <= last]
    if not candles:
        raise NotFound(
            f"{exchange.title()} has no {interval} candles for {market} then. Try a longer "
            "interval or another exchange."
        )
    return Candles(
        exchange=exchange,
        pair=str(market),
        currency=market.quote,
        interval=interval,
        candles=sorted(candles, key=lambda candle: candle.time)[-limit:],
    )


@plugin.tool(
    title="Order book",
    keywords=["depth", "bids", "asks", "spread", "liquidity", "sell wall", "buy wall"],
    examples=[{"pair": "BTC/USD", "depth": 2}],
)
async def exchange_order_book(
    ctx: Context[Config],
    pair: str,
    depth: Annotated[int, Field(ge=1, le=100)] = 10,
    exchange: ExchangeName = "kraken",
) -> OrderBook:
    """The best open offers to buy and sell a coin on one exchange.

    Args:
        pair: Two tickers, such as "BTC/EUR". One alone is priced in USD, or USDT on Binance.
        depth: How many prices to give on each side.
        exchange: Where it trades.
    """
    source = EXCHANGES[exchange]
    market = Pair.parse(pair, source.DEFAULT_QUOTE)
    book = await source.order_book(ctx, market, depth)
    bids, asks = to_levels(book["bids"][:depth]), to_levels(book["asks"][:depth])
    return OrderBook(
        exchange=exchange,
        pair=str(market),
        currency=market.quote,
        spread=asks[0].price - bids[0].price if bids and asks else None,
        bids=bids,
        asks=asks,
        as_of=utc_now(),
    )


def to_levels(rows: list[list[Any]]) -> list[Level]:
    return [Level(price=price, size=size) for price, size, *_ in rows]
