import random
from datetime import UTC, datetime, timedelta

import pytest

from pegboard import Candle, NotFound, Plugin

MONDAY = datetime(2025, 1, 6, tzinfo=UTC)


class Markets:
    """Stands in for the exchange and stocks plugins, with the candles that a test lists."""

    def __init__(self):
        self.candles = {}
        self.calls = []

    def list(self, symbol, closes, opens=None, days=None, zone=UTC):
        opens = opens or [closes[0], *closes[:-1]]
        self.candles[symbol] = [
            Candle(
                time=(MONDAY + timedelta(day)).replace(tzinfo=zone),
                open=open_,
                high=round(max(open_, close) * 1.01, 2),
                low=round(min(open_, close) * 0.99, 2),
                close=close,
                volume=1,
            )
            for day, open_, close in zip(days or range(len(closes)), opens, closes, strict=True)
        ]
        return self.candles[symbol]

    def list_random_walk(self, symbol, count, seed=1):
        """Each open gaps a little from the close before it."""
        dice, closes = random.Random(seed), [80000.0]
        for _ in range(count):
            closes.append(round(closes[-1] * dice.lognormvariate(0, 0.02), 2))
        opens = [round(close * dice.lognormvariate(0, 0.01), 2) for close in closes[:-1]]
        return self.list(symbol, closes[1:], opens)

    def find(self, symbol):
        if symbol not in self.candles:
            raise NotFound(f"Nothing is listed as {symbol!r}. Check the symbol.")
        return self.candles[symbol]

    def plugins(self):
        exchange, stocks = Plugin("exchange"), Plugin("stocks")

        @exchange.tool
        def exchange_candles(pair: str, exchange: str, interval: str, limit: int) -> dict:
            """The listed candles."""
            self.calls.append((pair, exchange, interval, limit))
            return {"pair": pair, "currency": "USD", "candles": self.find(pair)[-limit:]}

        @stocks.tool
        def stocks_history(symbol: str, start: str, interval: str, dividends: bool) -> dict:
            """The listed candles."""
            self.calls.append((symbol, start, interval, dividends))
            listing = {"symbol": symbol, "name": None, "kind": "EQUITY", "currency": "USD"}
            return listing | {"candles": self.find(symbol)}

        return exchange, stocks


@pytest.fixture
def markets(tools):
    markets = Markets()
    for plugin in markets.plugins():
        tools.use(plugin)
    return markets
