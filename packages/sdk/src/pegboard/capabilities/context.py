"""`Context`: a tool's only way to the outside."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol

from typing_extensions import TypeVar

from pegboard.core.cache import Cache
from pegboard.core.manifest import Json

if TYPE_CHECKING:
    import httpx

    from pegboard.authoring.plugin import Plugin
    from pegboard.capabilities.files import Files
    from pegboard.capabilities.http import Http, SendOptions
    from pegboard.capabilities.processes import Confinement, Finished
    from pegboard.capabilities.storage import Storage

Config = TypeVar("Config", default=Any)
T = TypeVar("T")


class Broker(Protocol):
    """The host's side of one call. Only JSON and bytes cross it, so it can be a process away."""

    id: str

    @property
    def files(self) -> Files: ...
    @property
    def storage(self) -> Storage: ...
    def wallets(self) -> dict[str, str]: ...
    def hide(self, secret: str) -> None: ...
    async def send(self, request: httpx.Request, options: SendOptions) -> httpx.Response: ...
    async def call(self, tool: str, arguments: Json) -> Any: ...
    async def progress(self, done: float, total: float | None, message: str | None) -> None: ...
    async def run(
        self,
        command: list[str],
        stdin: bytes,
        cwd: str | None,
        env: dict[str, str],
        timeout: float | None,
        confinement: Confinement | None,
    ) -> Finished: ...


@dataclass
class Instance:
    """A loaded plugin together with one account's settings."""

    plugin: Plugin
    account: str
    config: Any
    base_url: str | None
    keys: list[str]  # the settings that hold a credential
    memory: Cache[Any] = field(default_factory=lambda: Cache(256))


class Context(Generic[Config]):
    """Passed to an async tool whose first parameter is `ctx`.

    Write `Context[Config]` to type `ctx.config`.
    """

    def __init__(self, broker: Broker, instance: Instance) -> None:
        self._broker = broker
        self._instance = instance

    @property
    def config(self) -> Config:
        """The user's settings, as an instance of the plugin's config model."""
        config: Config = self._instance.config
        return config

    @property
    def call_id(self) -> str:
        """Unique to this call, and in its audit line. Good as an idempotency key."""
        return self._broker.id

    @cached_property
    def http(self) -> Http:
        """HTTP to the declared hosts."""
        from pegboard.capabilities.http import Http

        return Http(self._broker, self._instance)

    @property
    def files(self) -> Files:
        """The folders that the user granted. Needs `files=`."""
        return self._broker.files

    @property
    def storage(self) -> Storage:
        """Values that last between runs. Needs `storage=`."""
        return self._broker.storage

    @property
    def wallets(self) -> dict[str, str]:
        """The addresses that the user granted to this plugin, by name. Needs `wallet=True`."""
        return self._broker.wallets()

    @property
    def log(self) -> logging.Logger:
        """A logger for the plugin. Secrets are removed from its lines."""
        return logging.getLogger(f"pegboard.plugins.{self._instance.account}")

    def has_key(self, setting: str = "token") -> bool:
        """Whether the user gave an optional key."""
        return setting in self._instance.keys

    def hide(self, secret: str) -> None:
        """Keep a secret that the plugin obtained itself, such as a session, out of all output."""
        self._broker.hide(secret)

    async def remember(self, key: str, make: Callable[[], Awaitable[T]], *, seconds: float) -> T:
        """Keep what `make` returns in memory, for this account. Concurrent calls share one run."""
        value: T = await self._instance.memory.get(key, make, seconds)
        return value

    def forget(self, key: str) -> None:
        """Drop what `remember` kept."""
        self._instance.memory.forget(key)

    async def call(self, tool: str, arguments: Json | None = None, /, **more: Any) -> Any:
        """Call a tool named in `uses`. Returns its whole data, or raises its error."""
        return await self._broker.call(tool, {**(arguments or {}), **more})

    async def progress(
        self, done: float, total: float | None = None, message: str | None = None
    ) -> None:
        """Tell whoever is waiting how far the work has come."""
        await self._broker.progress(done, total, message)

    async def run(
        self,
        command: Sequence[str],
        *,
        stdin: bytes = b"",
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        confinement: Confinement | None = None,
    ) -> Finished:
        """Run a program, with no shell and none of the user's secrets. Needs `processes=True`.

        Its whole process tree ends at `timeout`, or when the call does. With `confinement` it
        sees only the system's programs and the granted folders.
        """
        variables = dict(env or {})
        return await self._broker.run(list(command), stdin, cwd, variables, timeout, confinement)
