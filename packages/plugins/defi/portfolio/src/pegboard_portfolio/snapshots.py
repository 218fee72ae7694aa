"""Snapshots in `ctx.storage`.

Each has a key of its own, so two processes that save at once cannot overwrite each other, as they
could with one list. Keys start with the time in UTC, so storage returns them in order.
"""

import hashlib
from datetime import datetime

from pegboard import Context, percent_change, thinned
from pegboard_portfolio.config import Config
from pegboard_portfolio.models import History, Point, Snapshot

PREFIX = "snapshot/"
MOST_POINTS = 60


async def save(ctx: Context[Config], snapshot: Snapshot) -> None:
    await ctx.storage.set(f"{PREFIX}{snapshot.time:%Y-%m-%dT%H:%M:%S}/{ctx.call_id}", snapshot)


async def load(ctx: Context[Config]) -> dict[str, Snapshot]:
    """Every snapshot by its key, oldest first."""
    stored = await ctx.storage.items(PREFIX)
    return {key: Snapshot.model_validate(value) for key, value in stored.items()}


async def delete_before(ctx: Context[Config], moment: datetime) -> int:
    old = [key for key, snapshot in (await load(ctx)).items() if snapshot.time < moment]
    for key in old:
        await ctx.storage.delete(key)
    return len(old)


def scope_of(wallets: list[str], config: Config) -> str:
    """Made from names, since even a hash of an address can be matched against a public chain."""
    return hashlib.sha256(f"{wallets} {config.model_dump_json()}".encode()).hexdigest()[:8]


def history_of(snapshots: list[Snapshot]) -> History:
    partial_count = sum(snapshot.partial for snapshot in snapshots)
    change, summary = compare_ends(snapshots)
    if partial_count:
        summary += f" Partial totals: {partial_count} of {len(snapshots)}."
    return History(
        summary=summary,
        change_percent=change,
        snapshot_count=len(snapshots),
        partial_count=partial_count,
        points=[
            Point(
                time=snapshot.time,
                partial=snapshot.partial,
                total_usd=None if snapshot.partial else snapshot.total_usd,
                partial_total_usd=snapshot.total_usd if snapshot.partial else None,
            )
            for snapshot in thinned(snapshots, MOST_POINTS)
        ],
    )


def compare_ends(snapshots: list[Snapshot]) -> tuple[float | None, str]:
    if len(snapshots) < 2:
        return None, "Too few snapshots in this period to compare. portfolio_snapshot saves one."
    first, last = snapshots[0], snapshots[-1]
    if first.partial or last.partial:
        return None, "The change is unknown, because the first or last total is partial."
    if first.scope != last.scope:
        return None, "The change is unknown, because the wallets or settings were changed."
    summary = f"From ${first.total_usd:,.2f} to ${last.total_usd:,.2f}."
    return percent_change(first.total_usd, last.total_usd), summary
