from datetime import UTC, datetime, timedelta

import pytest

from pegboard import UpstreamError
from pegboard_portfolio import valuation

SEPTEMBER = {"start": "2026-09-01", "end": "2026-09-30"}


@pytest.fixture
def snapshot_at(tools, world, monkeypatch):
    """Takes a snapshot so many hours into September 2026."""

    def take(hours):
        moment = datetime(2026, 9, 1, tzinfo=UTC) + timedelta(hours=hours)
        monkeypatch.setattr(valuation, "utc_now", lambda: moment)
        return tools.ok("portfolio_snapshot")

    for price in world.prices.values():
        price["timestamp"] = datetime(2026, 10, 2, tzinfo=UTC).timestamp()
    return take


def test_an_outage_is_marked_and_not_drawn_as_a_loss(tools, world, snapshot_at):
    snapshot_at(0)
    world.down = {"mempool.space"}
    during = snapshot_at(24)
    world.down, world.lamports = set(), 20_250_000_000
    snapshot_at(48)
    snapshot_at(30 * 24)

    data = tools.ok("portfolio_history", **SEPTEMBER)

    assert (during["total_usd"], during["partial"], during["gap_count"]) == ("4250", True, 1)
    assert [(p["partial"], p["total_usd"], p["partial_total_usd"]) for p in data["points"]] == [
        (False, "10250", None),
        (True, None, "4250"),
        (False, "11275", None),
    ]
    assert data["summary"] == "From $10,250.00 to $11,275.00. Partial totals: 1 of 3."
    assert data["change_percent"] == 10


def test_an_unpriced_holding_at_one_end_leaves_the_change_unknown(tools, world, snapshot_at):
    snapshot_at(0)
    world.spl["Mint" + "1" * 40] = "2"
    assert snapshot_at(24)["partial"]
    data = tools.ok("portfolio_history", **SEPTEMBER)
    assert (data["change_percent"], data["points"][1]["partial"]) == (None, True)


def test_granting_fewer_wallets_is_not_a_loss(tools, snapshot_at):
    snapshot_at(0)
    tools.config["grants"]["portfolio"]["wallets"] = ["main"]
    tools.configure()  # a new board, so the first snapshot is read from disk
    snapshot_at(24)

    data = tools.ok("portfolio_history", **SEPTEMBER)

    assert (data["snapshot_count"], data["change_percent"]) == (2, None)
    assert "wallets or settings" in data["summary"]


def test_snapshots_taken_together_are_all_kept_and_show_at_once(tools, world):
    tools.call_together([("portfolio_snapshot", {})] * 3)
    assert tools.ok("portfolio_history")["snapshot_count"] == 3


def test_nothing_is_saved_when_nothing_can_be_valued(tools, world):
    world.down = {"llama.fi"}
    tools.fails("portfolio_snapshot", UpstreamError, "nothing was saved")
    data = tools.ok("portfolio_history")
    assert (data["points"], "portfolio_snapshot" in data["summary"]) == ([], True)


def test_a_long_history_keeps_its_ends(tools, snapshot_at):
    tools.config["grants"]["portfolio"]["wallets"] = ["cold"]
    tools.config["rate_limits"] = dict.fromkeys(
        ("portfolio_snapshot", "bitcoin_address", "defillama_prices"), "100/minute"
    )
    for hour in range(73):
        snapshot_at(hour)

    times = [point["time"] for point in tools.ok("portfolio_history", **SEPTEMBER)["points"]]

    assert len(set(times)) == 60
    assert (times[0], times[-1]) == ("2026-09-01T00:00:00Z", "2026-09-04T00:00:00Z")


def test_forget(tools, snapshot_at):
    snapshot_at(23)
    snapshot_at(24)
    assert tools.ok("portfolio_forget", before="2026-09-02") == {"deleted": 1}
    assert tools.ok("portfolio_history", **SEPTEMBER)["points"][0]["time"] == "2026-09-02T00:00:00Z"


def test_history_is_drawn_as_two_lines(tools):
    view = next(tool.view for tool in tools.manifest.tools if tool.name == "portfolio_history")
    assert (view["kind"], view["y"]) == ("line", ["total_usd", "partial_total_usd"])


def test_a_partial_snapshot_says_what_it_left_out(tools, world):
    world.down = {"mempool"}
    data = tools.ok("portfolio_snapshot")
    assert (data["total_usd"], [gap["wallet"] for gap in data["gaps"]]) == ("4250", ["cold"])
