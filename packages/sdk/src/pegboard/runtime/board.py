"""`Board`: the tools on offer, and the way to call them."""

from __future__ import annotations

import asyncio
import copy
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pegboard.core.errors import (
    ConfigError,
    NotConfigured,
    PermissionDenied,
    PluginError,
    ToolError,
    UnknownTool,
)
from pegboard.core.manifest import Json, ToolSpec
from pegboard.core.result import Result
from pegboard.core.text import did_you_mean, shorten
from pegboard.core.threads import BackgroundLoop
from pegboard.runtime.account import Account, Entry
from pegboard.runtime.approvals import Approvals, Approver
from pegboard.runtime.caller import Caller
from pegboard.runtime.config import Config, ConfigSource
from pegboard.runtime.library import Source
from pegboard.runtime.pipeline import Call, Progress
from pegboard.runtime.shared import Shared

if TYPE_CHECKING:
    import httpx

    from pegboard.authoring.plugin import Plugin
    from pegboard.runtime.search import Index

Folders = Iterable[str | os.PathLike[str]]
_USERS_KEPT = 1024


class Board:
    """A set of tools under one configuration.

    Args:
        plugins: Ids, account names or `Plugin` objects. Without a list, every plugin.
        config: A TOML file, or a dict of the same shape. Without one, the user's own file.
        roots: Folders to grant, beside those in the config.
        approve: Gets each `Approval` and returns a bool; plain or async. Without it, a call that
            must ask fails with `ApprovalRequired`.
        transport: Any async httpx transport, to use instead of the network.
    """

    def __init__(
        self,
        plugins: Iterable[str | Plugin] | None = None,
        *,
        config: ConfigSource = None,
        roots: Folders = (),
        approve: Approver | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        settings = Config.load(config)
        self.caller = Caller(Shared(settings, transport), "", settings, _folders(roots))
        self._approver = approve
        self._offered: set[str] | None = None if plugins is None else set()
        self._only: Sequence[str] | None = None
        self._read_only = False
        self._is_view = False
        self._index: Index | None = None
        self._background = BackgroundLoop(self.caller.shared.aclose)
        self._user = lru_cache(_USERS_KEPT)(self._make_user)
        if plugins is None:
            self.caller.open_all()
        for plugin in [plugins] if isinstance(plugins, str) else plugins or ():
            self.use(plugin)

    def use(self, plugin: str | Plugin, project: Json | None = None) -> Self:
        """Offer one more plugin. An object takes the place of an installed plugin of its id."""
        if isinstance(plugin, str):
            name = plugin
            configured = name in self.caller.config.plugins  # which spares a search of the disk
            if not configured and name not in (known := self.caller.account_names()):
                hint = did_you_mean(name, known) or " `pegboard list` shows them."
                raise ConfigError(f"There is no plugin called {name!r}.{hint}")
        else:
            from pegboard.authoring.describe import describe

            name = plugin.id
            self.caller.shared.library.add(Source(describe(plugin, project), plugin=plugin))
            self.caller.close(name)
            self._user.cache_clear()
        self.caller.open(name)
        self._index = None
        if self._offered is not None:
            self._offered.add(name)
        return self

    @property
    def tools(self) -> list[ToolSpec]:
        """The tools to show a model: configured, switched on and not denied."""
        self.caller.policy.refresh(now=True)
        return [entry.spec for entry in self.entries if not self.caller.obstacle(entry)]

    @property
    def entries(self) -> list[Entry]:
        """Every tool of this board, the hidden ones too."""
        return [entry for entry in self.caller.entries.values() if self._includes(entry)]

    @property
    def accounts(self) -> list[Account]:
        return [account for name, account in self.caller.accounts.items() if self._offers(name)]

    @property
    def problems(self) -> dict[str, str]:
        """For each plugin that is broken or not set up, what it needs."""
        unready = {account.name: account.problem for account in self.accounts if account.problem}
        return {n: why for n, why in self.caller.problems.items() if self._offers(n)} | unready

    @property
    def approvals(self) -> Approvals:
        """The calls that wait for an answer."""
        return self.caller.approvals

    def search(self, query: str, limit: int = 5, *, unready: bool = False) -> list[ToolSpec]:
        """The tools that best fit a request in everyday words, best first.

        With `unready`, tools that only lack a key or setting are found too.
        """
        from pegboard.runtime.search import Index

        caller = self.caller
        if not self._index:
            self._index = Index([(entry.spec, entry.account.manifest) for entry in self.entries])
        caller.policy.refresh(now=True)
        matches = (caller.entries[name] for name in self._index.search(query))
        passable = NotConfigured if unready else ()
        found = (
            entry.spec
            for entry in matches
            if not (obstacle := caller.obstacle(entry)) or isinstance(obstacle, passable)
        )
        return list(islice(found, max(limit, 0)))

    async def call(
        self,
        tool: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        approve: Approver | None = None,
        progress: Progress | None = None,
        whole: bool = False,
    ) -> Result:
        """Call a tool. This never raises, except on cancellation.

        Args:
            tool: Its name.
            arguments: As a model or a program gives them.
            approve: Who answers for this call, instead of the board's callback.
            progress: Gets `(done, total, message)`; plain or async.
            whole: For a program that wants only `data`: nothing is cut, and no size is refused.
        """
        call = Call(self.caller, tool, approve or self._approver, progress)
        return await call.run(self.find, {} if arguments is None else arguments, whole=whole)

    def call_sync(
        self, tool: str, arguments: Mapping[str, Any] | None = None, **options: Any
    ) -> Result:
        """`call`, for code with no event loop."""
        return self._background.run(self.call(tool, arguments, **options))

    def would_ask(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """Whether the rules want approval for this call. False if it would fail before that."""
        try:
            entry = self.find(tool)
            checked = entry.account.source.checkers(entry.declared)[0].arguments(arguments)
        except ToolError:
            return False
        self.caller.policy.refresh(now=True)
        return not self.caller.obstacle(entry) and self.caller.policy.must_ask(entry.spec, checked)

    def find(self, name: str) -> Entry:
        """One of `entries`, or the error that a call of that name would give."""
        entry = self.caller.entries.get(name)
        if entry and self._includes(entry):
            return entry
        if entry and self._read_only and entry.spec.effect != "read":
            raise PermissionDenied(f"{name} writes, and only reads are offered. Use a read tool.")
        for plugin, problem in self.caller.problems.items():
            if name.startswith(f"{plugin}_") and self._offers(plugin):
                raise PluginError(problem)
        hint = did_you_mean(name, (entry.spec.name for entry in self.entries))
        raise UnknownTool(
            f"There is no tool {shorten(name, 80)}.{hint or ' List the tools first.'}"
        )

    def for_user(
        self,
        id: str,
        *,
        config: Mapping[str, Any] | None = None,
        roots: Folders = (),
        unguarded: Iterable[str] = (),
    ) -> Board:
        """The same tools for one end user of an application, on the shared pool.

        Keys, storage, caches, limits, approvals and audit lines are the user's own. Secrets are
        plain values, never the operator's, and a host that the user sets must be public.

        Args:
            id: The user's stable id in the application.
            config: Their `plugins`, `tools`, `wallets` and `grants`.
            roots: Folders to grant to them. They get none of the operator's.
            unguarded: Plugins with `sockets` or `processes` to offer all the same, with settings
                that the application has checked.
        """
        if not id:
            raise ConfigError("A user's id cannot be empty. Pass their id in your application.")
        if refused := (config or {}).keys() - {"plugins", "tools", "wallets", "grants"}:
            raise ConfigError(f"An end user's config cannot set {min(refused)!r}. Remove it.")
        text = json.dumps(config or {}, sort_keys=True, default=str)
        return self._view(self._user(str(id), text, tuple(_folders(roots)), frozenset(unguarded)))

    def _make_user(
        self, id: str, config: str, folders: tuple[str, ...], unguarded: frozenset[str]
    ) -> Caller:
        operator, settings = self.caller.operator or self.caller, Config.load(json.loads(config))
        return Caller(
            operator.shared, id, settings, folders, operator=operator, unguarded=unguarded
        )

    def for_token(self, name: str) -> Board:
        """The operator's tools and keys, with limits, storage and approvals of its own."""
        own = self.caller
        return self._view(Caller(own.shared, f"token:{name}", own.config, own.folders))

    def limited(self, *, tools: Sequence[str] | None = None, read_only: bool = False) -> Board:
        """This board with only the tools that match these globs, or only those that read."""
        view = self._view(self.caller)
        view._read_only = self._read_only or read_only
        if tools is not None:
            names = (entry.spec.name for entry in self.entries)
            view._only = [name for name in names if any(fnmatchcase(name, g) for g in tools)]
        return view

    def _view(self, caller: Caller) -> Board:
        view = copy.copy(self)
        view.caller, view._is_view, view._index = caller, True, None
        if self._offered is None:
            caller.open_all()
        else:
            theirs = caller.config.plugins.items() if caller.is_end_user else ()
            further = {name for name, given in theirs if given.get("plugin") in self._offered}
            view._offered = self._offered | further
            for name in sorted(view._offered):
                caller.open(name)
        return view

    def _offers(self, account: str) -> bool:
        return self._offered is None or account in self._offered

    def _includes(self, entry: Entry) -> bool:
        return (
            (self._offered is None or entry.account.name in self._offered)
            and (self._only is None or entry.spec.name in self._only)
            and not (self._read_only and entry.spec.effect != "read")
        )

    async def start(self) -> None:
        """Load the plugins that ask for it, and those whose factories decide what is offered."""

        async def load(account: Account) -> None:
            try:
                await account.load()
            except ToolError as error:
                account.problem = self.caller.redactor.error(error).message

        eager = [
            account
            for account in self.accounts
            if account.manifest.on_startup or any(spec.factory for spec in account.manifest.tools)
        ]
        await asyncio.gather(*(load(a) for a in eager if not a.problem and not a.loaded))

    async def aclose(self) -> None:
        """Close connections and stop workers. A board made from another leaves them to it."""
        if not self._is_view:
            await self.caller.shared.aclose()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def __enter__(self) -> Self:
        self._background.run(self.start())
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._is_view:
            self._background.close()


def _folders(roots: Folders) -> list[str]:
    given = [roots] if isinstance(roots, str | os.PathLike) else roots
    folders = [Path(root).expanduser().absolute() for root in given]
    if missing := next((folder for folder in folders if not folder.is_dir()), None):
        raise ConfigError(f"{missing} is not a folder, so it cannot be granted. Check the path.")
    return list(map(str, folders))
