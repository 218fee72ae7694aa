"""The seam for state that outlives a call: plugin storage, approvals and limits."""

from typing import Protocol

from pegboard.core.errors import UpstreamError
from pegboard.core.units import Rate


class StoreUnavailable(UpstreamError):
    """The store cannot be reached. It is tried again on the next call."""


class Store(Protocol):
    """Text values in named spaces. Each operation is atomic across every host that shares it."""

    async def get(self, space: str, key: str) -> str | None: ...

    async def put(
        self,
        space: str,
        key: str,
        value: str,
        *,
        seconds: float | None = None,
        quota: int | None = None,
        replace: bool = True,
    ) -> bool:
        """Keep a value, for ever or for `seconds`.

        Returns False, changing nothing, if the space would outgrow `quota` bytes, or if the key
        exists and `replace` is off.
        """

    async def take(self, space: str, key: str) -> str | None:
        """Remove a value and return it. Of several takers, one gets it."""

    async def items(self, space: str) -> dict[str, str]: ...

    async def admit(self, key: str, rate: Rate) -> float:
        """Count one event in a sliding window and return 0, or return the seconds to wait."""

    async def aclose(self) -> None: ...
