"""A call's time limit."""

from __future__ import annotations

import asyncio
import time
import types
from collections.abc import Coroutine, Generator, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class Deadline:
    """Like `asyncio.timeout`, but it can be paused while a person is being asked."""

    __slots__ = ("_pauses", "_timer", "at")

    def __init__(self, seconds: float) -> None:
        self.at = time.monotonic() + seconds
        self._timer: asyncio.Timeout | None = None
        self._pauses = 0

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        # Setting a timer costs more than a quick tool does, so wait until the work first waits.
        try:
            awaited = work.send(None)
        except StopIteration as finished:
            result: T = finished.value
            return result
        try:
            async with asyncio.timeout(self._remaining()) as self._timer:
                return await _resume(work, awaited)
        finally:
            self._timer = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        started = time.monotonic()
        self._pauses += 1
        self._reschedule()
        try:
            yield
        finally:
            self._pauses -= 1
            self.at += time.monotonic() - started
            self._reschedule()

    def _remaining(self) -> float | None:
        return None if self._pauses else self.at - time.monotonic()

    def _reschedule(self) -> None:
        if self._timer and not self._timer.expired():
            left = self._remaining()
            self._timer.reschedule(left and asyncio.get_running_loop().time() + left)


@types.coroutine
def _resume(work: Coroutine[Any, Any, T], awaited: Any) -> Generator[Any, Any, T]:
    """Go on with a coroutine that has already yielded `awaited`."""
    while True:
        try:
            try:
                yield awaited
            except BaseException as error:
                awaited = work.throw(error)
            else:
                awaited = work.send(None)
        except StopIteration as finished:
            result: T = finished.value
            return result
