"""What the user's own wallets are worth, now and over time.

The plugin declares no network. Addresses come from the wallet grant, balances and prices from
other plugins' tools, and snapshots go to its own storage.
"""

from pegboard import (
    Card,
    Context,
    Cursor,
    Limit,
    LineChart,
    Page,
    Plugin,
    Table,
    UpstreamError,
    parse_moment,
    time_range,
)
from pegboard_portfolio import snapshots
from pegboard_portfolio.config import Config
from pegboard_portfolio.models import Forgotten, History, Saved, Snapshot, Valuation
from pegboard_portfolio.valuation import Appraisal, appraise

plugin = Plugin(
    "portfolio",
    title="Portfolio",
    category="defi",
    icon="💼",
    keywords=["crypto", "my wallets", "holdings", "net worth", "investments"],
    evidence="local",
    config=Config,
    wallet=True,
    private=True,
    storage="5MB",
    uses=[
        *("evm_balance", "evm_token_balance", "solana_wallet", "bitcoin_address"),
        "defillama_prices",
    ],
    instructions="When a total is partial, say so with the figure, and say what is left out. A "
    "change over time includes deposits and withdrawals, so it is not a return.",
)

MOST_GAPS = 10


@plugin.tool(
    title="Value my wallets",
    keywords=["balance", "how much do I have", "total", "assets", "my coins"],
    examples=[{}],
    timeout=120,
    view=Table("holdings", ["wallet", "chain", "symbol", "amount", "value_usd"]),
)
async def portfolio_value(
    ctx: Context[Config], limit: Limit = 15, cursor: Cursor = None
) -> Valuation:
    """What the user's own crypto wallets are worth now in US dollars, holding by holding."""
    found = await appraise(ctx)
    page = Page.of(found.holdings, limit, cursor)
    return Valuation(
        summary=summary_of(found),
        total_usd=found.total,
        partial=bool(found.gaps),
        as_of=found.time,
        coverage="Confirmed bitcoin, SOL and Solana tokens. On "
        f"{', '.join(ctx.config.chains)}: only the chain's coin, Circle's USDC and the tokens in "
        "the config. No staking, deposits in apps or NFTs.",
        holding_count=len(found.holdings) if found.holdings or not found.gaps else None,
        holdings=page.items,
        next_cursor=page.next_cursor,
        gap_count=len(found.gaps),
        gaps=found.gaps[:MOST_GAPS],
    )


@plugin.tool(
    title="Save a snapshot",
    keywords=["record", "track", "log", "remember", "daily"],
    examples=[{}],
    effect="write",
    suggest_allow=True,
    timeout=120,
    view=Card("total_usd"),
)
async def portfolio_snapshot(ctx: Context[Config]) -> Saved:
    """Save what the user's wallets are worth now, to compare later. A partial total is marked."""
    found, wallets = await appraise(ctx), sorted(ctx.wallets)
    if found.total is None:
        raise UpstreamError(
            f"Nothing could be valued, so nothing was saved. {found.gaps[0].reason}"
        )
    snapshot = Snapshot(
        time=found.time,
        total_usd=found.total,
        partial=bool(found.gaps),
        gap_count=len(found.gaps),
        wallets=wallets,
        scope=snapshots.scope_of(wallets, ctx.config),
    )
    await snapshots.save(ctx, snapshot)
    return Saved(**dict(snapshot), gaps=found.gaps[:MOST_GAPS])


@plugin.tool(
    title="Portfolio history",
    keywords=[
        "chart",
        "performance",
        "up or down",
        "gains",
        "losses",
        "trend",
        "how has it done",
        "doing",
    ],
    examples=[{"start": "2026-09-01", "end": "2026-09-30"}],
    view=LineChart("points", x="time", y=["total_usd", "partial_total_usd"]),
)
async def portfolio_history(
    ctx: Context[Config], start: str = "90d", end: str | None = None
) -> History:
    """How the value of the user's wallets has changed, from the snapshots that were saved.

    Args:
        start: The first day in UTC, or a span back from now such as "30d" or "1y".
        end: The last day. Today by default.
    """
    first, stop = time_range(start, end or "today")
    saved = (await snapshots.load(ctx)).values()
    return snapshots.history_of([snapshot for snapshot in saved if first <= snapshot.time < stop])


@plugin.tool(
    title="Delete old snapshots",
    keywords=["clear", "erase", "free space", "reset history"],
    examples=[{"before": "2026-09-02"}],
    effect="destructive",
    timeout=120,
)
async def portfolio_forget(ctx: Context[Config], before: str) -> Forgotten:
    """Delete saved snapshots of the wallets' value, for good.

    Args:
        before: Delete those older than this day in UTC, or a span back from now such as "1y".
            "tomorrow" deletes them all.
    """
    return Forgotten(deleted=await snapshots.delete_before(ctx, parse_moment(before)))


def summary_of(found: Appraisal) -> str:
    if found.total is None:
        return "The total is unknown, because nothing could be valued. See gaps."
    if found.gaps:
        return f"Partial total: at least ${found.total:,.2f}. See gaps for what is left out."
    return f"Total: ${found.total:,.2f}."
