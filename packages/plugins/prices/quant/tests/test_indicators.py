import numpy as np
import pytest
import talib

from pegboard import InvalidArguments, NotFound
from pegboard_quant import indicators

BITCOIN = {"symbol": "BTC/USD", "market": "kraken"}


def columns(candles):
    return (
        np.array([float(getattr(c, name)) for c in candles]) for name in ("high", "low", "close")
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_latest_values_match_ta_lib_on_a_longer_history(tools, markets, seed):
    high, low, close = columns(markets.list_random_walk("BTC/USD", 600, seed))

    data = tools.ok("quant_indicators", **BITCOIN)

    line, signal, _ = talib.MACD(close)
    upper, _, lower = talib.BBANDS(close, 20)
    expected = {
        "rsi_14": talib.RSI(close),
        "sma_20": talib.SMA(close, 20),
        "sma_50": talib.SMA(close, 50),
        "sma_200": talib.SMA(close, 200),
        "ema_20": talib.EMA(close, 20),
        "macd": line,
        "macd_signal": signal,
        "bollinger_lower": lower,
        "bollinger_upper": upper,
        "atr_14": talib.ATR(high, low, close),
    }
    assert {name: float(data[name]) for name in expected} == pytest.approx(
        {name: values[-1] for name, values in expected.items()}, rel=1e-6, abs=1e-3
    )
    assert markets.calls == [("BTC/USD", "kraken", "1d", 251)]


def test_whole_lines_match_ta_lib_from_their_first_value(markets):
    candles = markets.list_random_walk("BTC/USD", 120)
    closes = [candle.close for candle in candles]
    high, low, close = columns(candles)
    gap = talib.EMA(close, 12) - talib.EMA(close, 26)

    for ours, theirs in [
        (indicators.sma(closes, 20), talib.SMA(close, 20)),
        (indicators.ema(closes, 20), talib.EMA(close, 20)),
        (indicators.rsi(closes), talib.RSI(close)),
        (indicators.atr(candles), talib.ATR(high, low, close)),
        (indicators.macd(closes)[0], gap),
        (indicators.macd(closes)[1], talib.EMA(gap, 9)),
    ]:
        np.testing.assert_allclose(np.array(ours, dtype=float), theirs, rtol=1e-9)


def test_what_cannot_be_known_is_none(tools, markets):
    markets.list("BTC/USD", [100] * 30)
    data = tools.ok("quant_indicators", **BITCOIN)
    assert (data["sma_20"], data["macd"]) == ("100", "0")
    assert (data["sma_50"], data["macd_signal"], data["rsi_14"]) == (None, None, None)


def test_the_unfinished_candle_is_left_out(tools, markets):
    markets.list("BTC/USD", [*range(1, 21), 900])[-1].finished = False
    data = tools.ok("quant_indicators", **BITCOIN)
    assert (data["close"], data["sma_20"], data["rsi_14"]) == ("20", "10.5", "100")


def test_series_that_cannot_be_used(tools, markets):
    markets.list("BTC/USD", [100])[0].finished = False
    markets.list("CL=F", [20, -37, 10])
    oil = {"symbol": "CL=F", "market": "stocks"}

    tools.fails("quant_indicators", NotFound, "no finished candle", **BITCOIN)
    tools.fails("quant_indicators", InvalidArguments, "zero or below", **oil)
    tools.fails("quant_indicators", InvalidArguments, "1d or 1w", interval="1h", **oil)
