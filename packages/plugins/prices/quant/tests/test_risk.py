from zoneinfo import ZoneInfo

import numpy as np
import pytest

from pegboard import NotFound

ASSETS = [{"symbol": "BTC/USD", "market": "kraken"}, {"symbol": "SPY", "market": "stocks"}]


@pytest.mark.parametrize(("market", "days_a_year"), [("stocks", 252), ("kraken", 365)])
def test_volatility_is_scaled_by_the_markets_own_year(tools, markets, market, days_a_year):
    closes = [float(candle.close) for candle in markets.list_random_walk("AAPL", 120)]

    data = tools.ok("quant_volatility", symbol="AAPL", market=market, days=90)

    daily = 100 * np.diff(np.log(closes[-91:])).std(ddof=1)
    assert data["returns"] == 90
    assert data["yearly_percent"] == pytest.approx(daily * days_a_year**0.5, abs=0.005)


def test_the_deepest_fall_and_the_extreme_days(tools, markets):
    markets.list("AAPL", [50, 100, 80, 60, 120, 110])
    data = tools.ok("quant_volatility", symbol="AAPL", market="stocks")
    assert data["max_drawdown_percent"] == 40
    assert (data["worst_day_percent"], data["best_day_percent"]) == (-25, 100)
    assert markets.calls == [("AAPL", "149d", "1d", True)]


def test_too_short_a_history(tools, markets):
    markets.list("AAPL", [50, 51])
    tools.fails("quant_volatility", NotFound, "too few", symbol="AAPL", market="stocks")


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_correlation_aligns_by_date(tools, markets, zone):
    """The stock is the coin without weekends and a holiday, so by date they are the same."""
    coin = markets.list_random_walk("BTC/USD", 42)
    days = [day for day in range(42) if day % 7 < 5 and day != 14]
    markets.list("SPY", [float(coin[day].close) for day in days], days=days, zone=ZoneInfo(zone))

    assert tools.ok("quant_correlation", assets=ASSETS)["pairs"] == [
        {
            "first": "BTC/USD",
            "second": "SPY",
            "correlation": 1.0,
            "returns": 28,
            "last_day": "2025-02-14",
        }
    ]


def test_correlation_is_of_returns_within_the_period(tools, markets):
    both = [
        markets.list_random_walk(asset["symbol"], 60, seed) for seed, asset in enumerate(ASSETS)
    ]
    closes = np.array([[float(candle.close) for candle in candles[-31:]] for candles in both])

    (pair,) = tools.ok("quant_correlation", assets=ASSETS, days=30)["pairs"]

    assert pair["correlation"] == pytest.approx(
        np.corrcoef(np.diff(np.log(closes)))[0, 1], abs=5e-4
    )


@pytest.mark.parametrize(("closes", "days"), [([1] * 30, None), ([1, 2, 4], [100, 101, 102])])
def test_a_flat_price_or_no_shared_days_give_no_figure(tools, markets, closes, days):
    markets.list_random_walk("BTC/USD", 30)
    markets.list("SPY", closes, days=days)
    assert tools.ok("quant_correlation", assets=ASSETS)["pairs"][0]["correlation"] is None
