"""The seam for running a plugin's code."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from pegboard.core.manifest import Json
from pegboard.core.result import Output

if TYPE_CHECKING:
    from pegboard.capabilities.context import Broker
    from pegboard.runtime.library import Source


@dataclass(frozen=True)
class Setup:
    """What a plugin is told of its account. The keys in `auth` are named, not given."""

    account: str
    config: Json = field(repr=False)
    base_url: str | None
    keys: list[str]


class Loaded(Protocol):
    @property
    def withdrawn(self) -> Collection[str]:
        """The tools whose factory returned None."""

    async def run(self, broker: Broker, tool: str, arguments: Json) -> Output:
        """Run one tool. Raises only `ToolError`, and cancellation."""


class Runner(Protocol):
    async def check(self, source: Source) -> None:
        """Import a plugin, raising `PluginError` if it fails or differs from its manifest."""

    async def load(self, source: Source, setup: Setup) -> Loaded: ...

    async def aclose(self) -> None: ...
