"""Market analysis, built on the exchange and stocks plugins, and sums for loans and savings."""

import math
import statistics
from decimal import Decimal
from itertools import combinations
from typing import Annotated, Literal

from pydantic import Field

from pegboard import (
    Card,
    Context,
    InvalidArguments,
    LineChart,
    NotFound,
    Plugin,
    Table,
    map_all,
    thinned,
)
from pegboard_quant.backtest import between_levels, simulate, tradable, while_above
from pegboard_quant.indicators import atr, bollinger, ema, macd, max_drawdown_percent, rsi, sma
from pegboard_quant.interest import Loan, Savings, amortize, grow
from pegboard_quant.models import Backtest, Correlations, Indicators, Volatility, Worth
from pegboard_quant.prices import USES, Asset, Interval, Market, load
from pegboard_quant.risk import FEWEST_RETURNS, correlate, log_returns

plugin = Plugin(
    "quant",
    title="Market analysis",
    category="prices",
    icon="🧮",
    keywords=["technical analysis", "trading strategy", "risk", "investing", "finance"],
    evidence="local",
    uses=USES,
    instructions='For a coin choose an exchange as the market, such as "kraken": on "stocks", BTC '
    "is a fund. Report a backtest beside buy-and-hold, with its dates and fees, and never as a "
    "forecast.",
)

Money = Annotated[Decimal, Field(ge=0, le=10**12)]
Period = Annotated[int, Field(ge=1, le=250)]
Level = Annotated[float, Field(ge=0, le=100)]

# Smoothed indicators remember where they began. After this many candles it no longer shows.
WARM_UP = 250
MOST_POINTS = 50
MOST_TRADES = 20
TIMES_A_YEAR = {"yearly": 1, "quarterly": 4, "monthly": 12, "daily": 365}


@plugin.tool(
    title="Technical indicators",
    keywords=["overbought", "oversold", "200 day", "golden cross", "momentum", "sma", "ema"],
    examples=[{"symbol": "BTC/USD", "market": "kraken"}],
    view=Card("symbol"),
)
async def quant_indicators(
    ctx: Context, symbol: str, market: Market, interval: Interval = "1d"
) -> Indicators:
    """The latest RSI, MACD, moving averages, Bollinger bands and ATR of a coin or stock.

    Args:
        symbol: A stock's ticker, such as "AAPL", or a pair, such as "BTC/USD".
        market: "stocks", or the exchange for a coin.
        interval: The length of each candle. Stocks have 1d and 1w.
    """
    # Without dividends, so that the levels are the ones on a price chart.
    series = await load(
        ctx, Asset(symbol=symbol, market=market), interval, WARM_UP, dividends=False
    )
    closes = series.closes
    line, signal = macd(closes)
    lower, upper = bollinger(closes) or (None, None)
    return Indicators(
        **dict(series.basis),
        last_candle=series.candles[-1].time,
        candles=len(closes),
        close=closes[-1],
        rsi_14=rsi(closes)[-1],
        sma_20=sma(closes, 20)[-1],
        sma_50=sma(closes, 50)[-1],
        sma_200=sma(closes, 200)[-1],
        ema_20=ema(closes, 20)[-1],
        macd=line[-1],
        macd_signal=signal[-1],
        bollinger_lower=lower,
        bollinger_upper=upper,
        atr_14=atr(series.candles)[-1],
    )


@plugin.tool(
    title="Backtest a strategy",
    keywords=["simulate", "would have made", "crossover", "beat the market", "profitable"],
    examples=[{"symbol": "BTC/USD", "market": "kraken", "strategy": "sma_cross", "candles": 365}],
    view=LineChart("curve", x="time", y=["strategy", "buy_and_hold"]),
)
async def quant_backtest(
    ctx: Context,
    symbol: str,
    market: Market,
    strategy: Literal["sma_cross", "rsi", "macd"] = "sma_cross",
    interval: Interval = "1d",
    candles: Annotated[int, Field(ge=2, le=750)] = 365,
    fee_percent: Annotated[Decimal, Field(ge=0, le=10)] = Decimal("0.25"),
    capital: Annotated[Money, Field(ge=100)] = Decimal(10_000),
    fast: Period = 20,
    slow: Period = 50,
    buy_below: Level = 30,
    sell_above: Level = 70,
) -> Backtest:
    """Test how a trading rule would have done on past prices, after fees, beside buy-and-hold.

    Args:
        symbol: A stock's ticker, such as "AAPL", or a pair, such as "BTC/USD".
        market: "stocks", or the exchange for a coin.
        strategy: Hold while a fast average is above a slow one, from a low RSI until a high one,
            or while MACD is above its signal line.
        interval: The length of each candle. Stocks have 1d and 1w.
        candles: How many of the latest to trade. A year is 365 days for coins, 252 for stocks.
        fee_percent: The cost of each purchase and each sale.
        capital: The money to start with, in the asset's currency.
        fast: For sma_cross, the candles in the fast average.
        slow: For sma_cross, the candles in the slow average.
        buy_below: For rsi, the level under which to buy.
        sell_above: For rsi, the level over which to sell.
    """
    if fast >= slow or buy_below >= sell_above:
        raise InvalidArguments("fast must be less than slow, and buy_below less than sell_above.")
    asset = Asset(symbol=symbol, market=market)
    series = await load(ctx, asset, interval, candles + WARM_UP, dividends=True)

    if strategy == "sma_cross":
        rule = f"Hold while the {fast}-candle average is above the {slow}-candle average."
        signals = while_above(sma(series.closes, fast), sma(series.closes, slow))
    elif strategy == "rsi":
        rule = f"Hold from when RSI(14) is under {buy_below:g} until it is over {sell_above:g}."
        signals = between_levels(rsi(series.closes), buy_below, sell_above)
    else:
        rule = "Hold while MACD(12, 26) is above its 9-candle signal line."
        signals = while_above(*macd(series.closes))
    if not (steps := tradable(series.candles, signals)[-candles:]):
        raise NotFound(
            f"{series.basis.symbol} has {len(series.candles)} finished candles, too few for this "
            "rule. Try a shorter interval."
        )

    # The benchmark starts at the same open and pays the same fee.
    times = [candle.time for candle, _ in steps]
    traded = simulate(steps, capital, fee_percent / 100)
    held = simulate([(candle, True) for candle, _ in steps], capital, fee_percent / 100)
    curve = [
        Worth(time=time, strategy=round(ours, 2), buy_and_hold=round(theirs, 2))
        for time, ours, theirs in zip(times, traded.values, held.values, strict=True)
    ]
    return Backtest(
        **dict(series.basis),
        rule=rule,
        assumptions=f"Starts with {capital:f}, trades all of it at the open after each signal, and "
        f"pays {fee_percent:f}% a trade, with no slippage or tax. Stock prices are adjusted for "
        "dividends. What is still held at the end is valued at the last close.",
        first_candle=times[0],
        last_candle=times[-1],
        candles=len(steps),
        strategy=traded.performance(),
        buy_and_hold=held.performance(),
        latest_trades=traded.trades[-MOST_TRADES:],
        curve=thinned(curve, MOST_POINTS),
    )


@plugin.tool(
    title="Volatility",
    keywords=["risky", "volatile", "drawdown", "standard deviation", "worst day"],
    examples=[{"symbol": "AAPL", "market": "stocks", "days": 90}],
    view=Card("symbol"),
)
async def quant_volatility(
    ctx: Context,
    symbol: str,
    market: Market,
    days: Annotated[int, Field(ge=FEWEST_RETURNS, le=999)] = 90,
) -> Volatility:
    """How much the price of a coin or stock swings, and its deepest fall from a peak.

    Args:
        symbol: A stock's ticker, such as "AAPL", or a pair, such as "BTC/USD".
        market: "stocks", or the exchange for a coin.
        days: How many trading days to measure.
    """
    series = await load(ctx, Asset(symbol=symbol, market=market), "1d", days + 1, dividends=True)
    returns = log_returns(series.closes)
    if len(returns) < FEWEST_RETURNS:
        raise NotFound(f"{series.basis.symbol} has too few days to measure. Try another market.")
    daily = 100 * statistics.stdev(returns)
    return Volatility(
        **dict(series.basis),
        first_day=series.candles[0].time.date(),
        last_day=series.candles[-1].time.date(),
        returns=len(returns),
        daily_percent=round(daily, 2),
        yearly_percent=round(daily * math.sqrt(series.trading_days_a_year), 2),
        trading_days_a_year=series.trading_days_a_year,
        max_drawdown_percent=max_drawdown_percent(series.closes),
        worst_day_percent=round(100 * math.expm1(min(returns)), 2),
        best_day_percent=round(100 * math.expm1(max(returns)), 2),
    )


@plugin.tool(
    title="Correlation",
    keywords=["diversify", "hedge", "correlated", "track each other", "bitcoin and stocks"],
    examples=[
        {
            "assets": [
                {"symbol": "BTC/USD", "market": "kraken"},
                {"symbol": "SPY", "market": "stocks"},
            ]
        }
    ],
    view=Table("pairs"),
)
async def quant_correlation(
    ctx: Context,
    assets: Annotated[list[Asset], Field(min_length=2, max_length=8)],
    days: Annotated[int, Field(ge=10, le=999)] = 90,
) -> Correlations:
    """How closely coins and stocks move together, by their daily returns.

    Each is in its own currency. Different closing hours make markets seem less alike.

    Args:
        assets: What to compare. Every pair of them is measured.
        days: How many calendar days to look back.
    """
    loaded = await map_all(lambda asset: load(ctx, asset, "1d", days + 7, dividends=True), assets)
    return Correlations(
        assets=[series.basis for series in loaded],
        pairs=[correlate(first, second, days) for first, second in combinations(loaded, 2)],
    )


@plugin.tool(
    title="Loan payments",
    keywords=[
        "mortgage",
        "car loan",
        "amortization",
        "borrow",
        "pay off early",
        "repayment",
        "afford a house",
        "debt",
        "calculator",
    ],
    examples=[{"principal": 20000, "rate_percent": 6, "months": 48}],
    view=Table("years"),
)
def quant_loan(
    principal: Annotated[Money, Field(ge=1)],
    rate_percent: Annotated[Decimal, Field(ge=0, le=1000, decimal_places=6)],
    months: Annotated[int, Field(ge=1, le=600)],
    extra_monthly: Money = Decimal(),
) -> Loan:
    """The monthly payment and total interest of a fixed-rate loan, with its balance each year.

    Args:
        principal: The amount borrowed.
        rate_percent: The nominal yearly rate, of which a twelfth is charged each month.
        months: The term. Thirty years is 360.
        extra_monthly: An overpayment each month, which shortens the loan.
    """
    return amortize(principal, rate_percent / 100, months, extra_monthly)


@plugin.tool(
    title="Compound growth",
    keywords=[
        "retirement",
        "future value",
        "invest every month",
        "nest egg",
        "apy",
        "pension",
        "calculator",
    ],
    examples=[{"initial": 10000, "rate_percent": 5, "years": 10, "monthly_deposit": 200}],
    view=LineChart("years", x="year", y=["balance", "paid_in"]),
)
def quant_compound(
    initial: Money,
    rate_percent: Annotated[Decimal, Field(gt=-100, le=100)],
    years: Annotated[int, Field(ge=1, le=100)],
    monthly_deposit: Money = Decimal(),
    compounding: Literal["yearly", "quarterly", "monthly", "daily"] = "yearly",
) -> Savings:
    """What savings grow to with compound interest and regular deposits.

    Args:
        initial: The amount at the start.
        rate_percent: The yearly rate.
        years: How long it grows.
        monthly_deposit: Added at the end of each month.
        compounding: How often interest is added. Keep "yearly" for an APY or a yearly return.
    """
    return grow(initial, monthly_deposit, rate_percent / 100, years, TIMES_A_YEAR[compounding])
