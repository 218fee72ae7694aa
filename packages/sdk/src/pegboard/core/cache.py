"""A bounded cache in which concurrent callers share one computation."""

from __future__ import annotations

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(slots=True)
class _Flight(Generic[T]):
    task: asyncio.Future[T]
    waiters: int = 0


class Cache(Generic[T]):
    """Keeps values for a while, dropping the least recently used past `capacity`."""

    def __init__(self, capacity: int, weigh: Callable[[T], int] = lambda value: 1) -> None:
        self._capacity = capacity
        self._weigh = weigh
        self._weight = 0
        self._kept: OrderedDict[Hashable, tuple[float, T]] = OrderedDict()
        self._flights: dict[tuple[Hashable, Any], _Flight[T]] = {}

    async def get(
        self,
        key: Hashable,
        make: Callable[[], Awaitable[T]],
        seconds: float,
        keep_if: Callable[[T], bool] = lambda value: True,
    ) -> T:
        """Return the kept value, join whoever is making it, or make it. Errors are not kept."""
        if kept := self._kept.get(key):
            if seconds and time.monotonic() < kept[0]:
                self._kept.move_to_end(key)
                return kept[1]
            self.forget(key)

        async def make_and_keep() -> T:
            try:
                value = await make()
            finally:
                self._land(flight_key, flight)
            if seconds and keep_if(value):
                self._keep(key, value, seconds)
            return value

        flight_key = (key, asyncio.get_running_loop())
        if flight_key not in self._flights:
            self._flights[flight_key] = _Flight(asyncio.ensure_future(make_and_keep()))
        flight = self._flights[flight_key]
        flight.waiters += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if not flight.waiters and not flight.task.done():  # everyone was cancelled
                self._land(flight_key, flight)
                flight.task.cancel()

    def forget(self, key: Hashable) -> None:
        if kept := self._kept.pop(key, None):
            self._weight -= self._weigh(kept[1])

    def _land(self, key: tuple[Hashable, Any], flight: _Flight[T]) -> None:
        if self._flights.get(key) is flight:
            del self._flights[key]

    def _keep(self, key: Hashable, value: T, seconds: float) -> None:
        self.forget(key)
        self._kept[key] = (time.monotonic() + seconds, value)
        self._weight += self._weigh(value)
        while self._weight > self._capacity:
            self.forget(next(iter(self._kept)))
