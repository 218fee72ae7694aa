"""Changing files one call at a time, and several files together or not at all."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from pegboard import Context, OutcomeUnknown, ToolError

# One lock for all files, since a file has many names. An asyncio lock would serve only one of
# the event loops in a process.
_changing = threading.Lock()


@dataclass
class Change:
    path: str
    before: bytes | None  # None for a new file
    after: bytes


@asynccontextmanager
async def turn_to_write() -> AsyncIterator[None]:
    while not _changing.acquire(blocking=False):
        await asyncio.sleep(0.002)
    try:
        yield
    finally:
        _changing.release()


async def save_all(ctx: Context, changes: list[Change]) -> None:
    """Save every change or none. A cancelled call finishes that before it gives up its turn."""
    saving = asyncio.ensure_future(_save_or_undo(ctx, changes))
    try:
        await asyncio.shield(saving)
    finally:
        await asyncio.wait([saving])


async def _save_or_undo(ctx: Context, changes: list[Change]) -> None:
    # New files go last, because undoing one leaves it in the trash.
    ordered = sorted(changes, key=lambda change: change.before is None)
    for done, change in enumerate(ordered):
        try:
            await ctx.files.write(change.path, change.after, overwrite=change.before is not None)
        except ToolError as error:
            await _undo(ctx, ordered[:done], error)
            raise


async def _undo(ctx: Context, saved: list[Change], cause: ToolError) -> None:
    stuck = []
    for change in saved:
        try:
            if change.before is None:
                await ctx.files.delete(change.path)
            else:
                await ctx.files.write(change.path, change.before, overwrite=True)
        except ToolError:
            stuck.append(change.path)
    if stuck:
        raise OutcomeUnknown(
            f"The patch stopped partway, and its changes to {', '.join(stuck)} could not be "
            f"undone. Read them before trying again. The cause: {cause.message}"
        )
