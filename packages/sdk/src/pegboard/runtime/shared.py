"""What every caller of one board shares: the store, the pool, caches and runners."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegboard.core.cache import Cache
from pegboard.core.disk import state_dir
from pegboard.core.result import Output
from pegboard.core.store import Store, StoreUnavailable
from pegboard.runtime.audit import AuditLog
from pegboard.runtime.config import Config
from pegboard.runtime.library import Library, Source
from pegboard.runtime.runner import Loaded, Runner
from pegboard.runtime.secrets import Credentials, References

if TYPE_CHECKING:
    import httpx

    from pegboard.capabilities.gateway import Received

SEAMS_GROUP = "pegboard.seams"
_CACHE_BYTES = 50_000_000


class Shared:
    """Each part is made on first use, so a call pays only for what it needs."""

    def __init__(self, config: Config, transport: httpx.AsyncBaseTransport | None) -> None:
        self.state = state_dir()
        self.library = Library(self.state)
        self.audit = AuditLog(self.state)
        self.loading: Cache[Loaded] = Cache(0)
        self.results: Cache[Output] = Cache(_CACHE_BYTES, _output_weight)
        self.replies: Cache[Received] = Cache(_CACHE_BYTES, lambda got: len(got.body) + 2_000)
        # The test kit replaces these three.
        self.sleep: Callable[[float], Awaitable[None]] = asyncio.sleep
        self.paced = True
        self.trash: Callable[[Path], None] | None = None
        self._config = config
        self._transport = transport
        self._runners: dict[bool, Runner] = {}

    @cached_property
    def _seams(self) -> EntryPoints:
        return entry_points(group=SEAMS_GROUP)

    def has_seam(self, name: str) -> bool:
        return name in self._seams.names

    @cached_property
    def credentials(self) -> Credentials:
        make = self._seams["credentials"].load() if self.has_seam("credentials") else References
        credentials: Credentials = make()
        return credentials

    @cached_property
    def store(self) -> Store:
        if not (address := self._config.store):
            from pegboard.runtime.sqlite_store import SqliteStore

            return SqliteStore(self.state)
        if not self.has_seam("redis"):
            raise StoreUnavailable("A Redis store needs pegboard-host. Install it.")
        url = address if isinstance(address, str) else self.credentials.resolve(address)
        store: Store = self._seams["redis"].load()(url)
        return store

    def runner_for(self, source: Source) -> Runner:
        installed = source.environment is not None
        if installed not in self._runners:
            self._runners[installed] = (
                self._seams["sandbox"].load()() if installed else _in_process()
            )
        return self._runners[installed]

    @cached_property
    def pool(self) -> httpx.AsyncBaseTransport:
        from pegboard.capabilities.pool import Pool

        return Pool()

    async def transmit(
        self, request: httpx.Request, rules: dict[str, Any] | None = None
    ) -> httpx.Response:
        if rules:
            request.extensions = {**request.extensions, **rules}
        if not self._transport:
            return await self.pool.handle_async_request(request)
        import httpx

        from pegboard.capabilities.hosts import require_public_lookup

        # Someone else's transport will not show us the address that it dials.
        dials = not isinstance(self._transport, httpx.MockTransport)
        if dials and request.extensions.get("public_only"):
            await require_public_lookup(request.url.host)
        return await self._transport.handle_async_request(request)

    async def aclose(self) -> None:
        """Close what was opened here. A transport that was passed in stays open."""
        while self._runners:
            await self._runners.popitem()[1].aclose()
        for name in ("pool", "store"):
            if name in self.__dict__:
                await self.__dict__[name].aclose()
        self.audit.close()


def _in_process() -> Runner:
    # It imports pydantic, which a host whose plugins are all in workers does without.
    from pegboard.runtime.in_process import InProcess

    return InProcess()


def _output_weight(output: Output) -> int:
    media = sum(len(item.data) for item in output.media)
    return len(output.json) + len(output.text or "") + media + 500
