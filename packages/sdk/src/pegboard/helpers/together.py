"""Several requests at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from pegboard.core.errors import ToolError

T = TypeVar("T")
R = TypeVar("R")


async def map_all(
    work: Callable[[T], Awaitable[R]], items: Iterable[T], at_once: int = 8
) -> list[R]:
    """Run `work` on each item, in order of result. The first failure stops the rest."""
    turns = asyncio.Semaphore(at_once)

    async def one(item: T) -> R:
        async with turns:
            return await work(item)

    tasks = [asyncio.ensure_future(one(item)) for item in items]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def map_each(
    work: Callable[[T], Awaitable[R]], items: Iterable[T], at_once: int = 8
) -> list[R | ToolError]:
    """Like `map_all`, for partial answers: an item that fails has its `ToolError` in its place."""

    async def attempt(item: T) -> R | ToolError:
        try:
            return await work(item)
        except ToolError as error:
            return error

    return await map_all(attempt, items, at_once)
