"""What the market tools return."""

import datetime as dt
import decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from pegboard import Amount
from pegboard_quant.backtest import Performance, Trade
from pegboard_quant.prices import Basis
from pegboard_quant.risk import Pairing

# Significant digits, not decimal places, since a coin may cost a billionth of a dollar.
Figure = Annotated[Amount, AfterValidator(decimal.Context(prec=7).create_decimal)]


class Indicators(Basis):
    """An indicator is null if there are too few candles for it."""

    last_candle: dt.datetime = Field(description="When the latest finished candle opened.")
    candles: int
    close: Amount
    rsi_14: Figure | None
    sma_20: Figure | None
    sma_50: Figure | None
    sma_200: Figure | None
    ema_20: Figure | None
    macd: Figure | None
    macd_signal: Figure | None
    bollinger_lower: Figure | None
    bollinger_upper: Figure | None
    atr_14: Figure | None


class Worth(BaseModel):
    time: dt.datetime
    strategy: Amount
    buy_and_hold: Amount


class Backtest(Basis):
    rule: str
    assumptions: str
    first_candle: dt.datetime
    last_candle: dt.datetime
    candles: int = Field(description="How many were traded. Fewer than asked if history is short.")
    strategy: Performance
    buy_and_hold: Performance
    latest_trades: list[Trade]
    curve: list[Worth]


class Volatility(Basis):
    first_day: dt.date
    last_day: dt.date
    returns: int
    daily_percent: float = Field(description="The standard deviation of daily log returns.")
    yearly_percent: float
    trading_days_a_year: int
    max_drawdown_percent: float = Field(description="The deepest fall from a peak, by closes.")
    worst_day_percent: float
    best_day_percent: float


class Correlations(BaseModel):
    assets: list[Basis]
    pairs: list[Pairing]
