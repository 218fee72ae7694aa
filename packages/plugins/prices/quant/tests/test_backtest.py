from decimal import Decimal

import pytest

from pegboard import InvalidArguments, NotFound
from pegboard_quant.backtest import between_levels

BITCOIN = {"symbol": "BTC/USD", "market": "kraken"}
# Hold after a close that is higher than the one before.
MOMENTUM = {**BITCOIN, "fast": 1, "slow": 2, "capital": 1000}
CLOSES = [100, 90, 110, 150, 120, 80]
OPENS = [100, 100, 80, 125, 150, 100]


def test_a_backtest_worked_out_on_paper(tools, markets):
    markets.list("BTC/USD", CLOSES, OPENS)

    data = tools.ok("quant_backtest", fee_percent=1, **MOMENTUM)

    # The rise to 110 buys at the next open, 125: 990 / 125 = 7.92 coins. The fall to 120 sells
    # them at the next open, 100, for 792 less 7.92.
    assert data["latest_trades"] == [
        {"time": "2025-01-09T00:00:00Z", "side": "buy", "price": "125", "fee": "10"},
        {"time": "2025-01-11T00:00:00Z", "side": "sell", "price": "100", "fee": "7.92"},
    ]
    assert data["strategy"] == {
        "final_value": "784.08",
        "return_percent": -21.59,
        "max_drawdown_percent": 34.0,
        "trades": 2,
        "fees": "17.92",
    }
    # Buy-and-hold takes the first open that the rule could have: 990 / 80 = 12.375 coins.
    assert (data["buy_and_hold"]["final_value"], data["buy_and_hold"]["fees"]) == ("990", "10")
    assert [(point["strategy"], point["buy_and_hold"]) for point in data["curve"]] == [
        ("1000", "1361.25"),
        ("1188", "1856.25"),
        ("950.4", "1485"),
        ("784.08", "990"),
    ]


def test_a_year_is_charged_fees_by_default_and_drawn_beside_buy_and_hold(tools, markets):
    markets.list_random_walk("BTC/USD", 700)
    arguments = {**BITCOIN, "strategy": "sma_cross", "candles": 365}

    data = tools.ok("quant_backtest", **arguments)
    free = tools.ok("quant_backtest", fee_percent=0, **arguments)["strategy"]

    kept = float(data["strategy"]["final_value"]) / float(free["final_value"])
    assert free["trades"] > 2
    assert kept == pytest.approx(0.9975 ** free["trades"], rel=1e-5)
    assert (data["candles"], len(data["curve"])) == (365, 50)
    assert data["curve"][-1]["buy_and_hold"] == data["buy_and_hold"]["final_value"]
    view = next(tool.view for tool in tools.manifest.tools if tool.name == "quant_backtest")
    assert view == {"kind": "line", "rows": "curve", "x": "time", "y": ["strategy", "buy_and_hold"]}


def test_the_unfinished_candle_is_neither_traded_nor_valued(tools, markets):
    markets.list("BTC/USD", CLOSES, OPENS)[-1].finished = False
    data = tools.ok("quant_backtest", fee_percent=1, **MOMENTUM)
    assert (data["strategy"]["trades"], data["strategy"]["final_value"]) == (1, "950.4")


@pytest.mark.parametrize("strategy", ["sma_cross", "rsi", "macd"])
@pytest.mark.parametrize("factor", ["0.5", "2"])
def test_changing_a_later_candle_never_changes_an_earlier_trade(tools, markets, strategy, factor):
    candles = markets.list_random_walk("BTC/USD", 90, seed=4)
    rule = {"strategy": strategy, "fast": 3, "slow": 10, "buy_below": 45, "sell_above": 55}

    def trades():
        data = tools.ok("quant_backtest", **BITCOIN, **rule)
        assert data["strategy"]["trades"] == len(data["latest_trades"])
        return data["latest_trades"]

    original, later_trades_changed = trades(), False
    for candle in candles[35:]:
        close, candle.close = candle.close, candle.close * Decimal(factor)
        changed = trades()
        candle.close = close

        # A trade at this candle's own open is earlier than its close, so it must stand too.
        time = candle.model_dump(mode="json")["time"]
        assert [t for t in changed if t["time"] <= time] == [
            t for t in original if t["time"] <= time
        ]
        later_trades_changed |= changed != original
    assert len(original) > 1
    assert later_trades_changed


def test_the_rsi_rule_holds_from_one_level_to_the_other():
    signals = between_levels([None, 50, 29, 50, 70, 71, 50, 30], buy_below=30, sell_above=70)
    assert signals == [None, False, True, True, True, False, False, False]


def test_rules_that_cannot_be_tested(tools, markets):
    markets.list_random_walk("BTC/USD", 50)
    tools.fails("quant_backtest", NotFound, "too few", **BITCOIN)
    tools.fails("quant_backtest", InvalidArguments, "less than slow", fast=50, slow=20, **BITCOIN)
