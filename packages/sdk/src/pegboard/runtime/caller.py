"""A caller: the operator, a named token or an end user, with their accounts and rules."""

from __future__ import annotations

import json
import time
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pegboard.core.disk import config_dir
from pegboard.core.errors import (
    NotConfigured,
    PermissionDenied,
    PluginError,
    ToolError,
    UnknownTool,
)
from pegboard.core.store import StoreUnavailable
from pegboard.core.units import Rate, parse_rate
from pegboard.runtime.account import Account, Entry
from pegboard.runtime.approvals import Approvals
from pegboard.runtime.config import Config
from pegboard.runtime.policy import Policy, most_specific
from pegboard.runtime.redaction import Redactor
from pegboard.runtime.shared import Shared

if TYPE_CHECKING:
    from pegboard.capabilities.roots import Roots

PRIVATE_READ_SECONDS = 12 * 3600
_OWN_NAMES = (
    *("config.toml", "plugins", "audit.jsonl", "audit.1.jsonl"),
    *("state.db", "state.db-wal", "state.db-shm"),
)


class _Everything:
    def __contains__(self, item: object) -> bool:
        return True


class Caller:
    def __init__(
        self,
        shared: Shared,
        id: str,
        config: Config,
        folders: Iterable[str],
        *,
        operator: Caller | None = None,
        unguarded: Container[str] = (),
    ) -> None:
        self.shared = shared
        self.id = id
        self.config = config
        self.folders = [*folders, *config.roots]
        self.operator = operator
        self.is_end_user = operator is not None
        self.unguarded = unguarded if operator else _Everything()
        self.policy: Policy = Policy(config, operator.policy if operator else None)
        self.approvals = Approvals(lambda: shared.store, id)
        self.redactor = Redactor()
        self.accounts: dict[str, Account] = {}
        self.entries: dict[str, Entry] = {}
        self.problems: dict[str, str] = {}  # plugins that are broken or absent, by name
        self._rates: dict[str, Rate | None] = {}
        self._read_private_at: float | None = None
        for address in config.wallets.values():
            self.redactor.add_private(address)

    def account_names(self) -> list[str]:
        return list(dict.fromkeys([*self.shared.library.ids(), *self.config.plugins]))

    def open(self, name: str) -> None:
        """Add an account's tools, or note why that cannot be done."""
        if name in self.accounts or name in self.problems:
            return
        given = dict(self.config.plugins.get(name, {}))
        id = str(given.pop("plugin", name))
        try:
            if not (source := self.shared.library.get(id)):
                raise PluginError(f"The plugin {id} is not installed. Install it, or fix the name.")
            account = Account(self, name, source, given)
            entries = [
                Entry(account, spec, account.outline(spec)) for spec in source.manifest.tools
            ]
            if taken := next((e.spec.name for e in entries if e.spec.name in self.entries), None):
                owner = self.entries[taken].account.name
                raise PluginError(f"{name} and {owner} both have a tool {taken}. Rename one.")
        except PluginError as error:
            self.problems[name] = error.message
        else:
            self.accounts[name] = account
            self.entries.update({entry.spec.name: entry for entry in entries})

    def open_all(self) -> None:
        for name in self.account_names():
            self.open(name)

    def close(self, name: str) -> None:
        self.problems.pop(name, None)
        account = self.accounts.pop(name, None)
        self.entries = {n: e for n, e in self.entries.items() if e.account is not account}
        self._rates.clear()

    def obstacle(self, entry: Entry) -> ToolError | None:
        """Why a tool is hidden from the model, if it is."""
        name, account = entry.spec.name, entry.account
        if self.policy.rule(name) == "deny":
            return PermissionDenied(
                f"The user denied {name}. Only they can change that, with `pegboard allow {name}`."
            )
        if entry.spec.optional and not self.policy.enables(name):
            return PermissionDenied(
                f"{name} is optional and switched off. The user can switch it on with "
                f"`pegboard allow {name} --ask`."
            )
        if account.problem:
            return NotConfigured(account.problem)
        if account.loaded and entry.declared.name in account.loaded.withdrawn:
            return UnknownTool(f"{name} is not available with these settings. Use another tool.")
        return None

    def rate(self, entry: Entry) -> Rate | None:
        name = entry.spec.name
        if name not in self._rates:
            configured = most_specific((self.operator or self).config.rate_limits, name)
            self._rates[name] = parse_rate(configured or entry.account.manifest.rate_limit)
        return self._rates[name]

    def key(self, *parts: str) -> str:
        """A name in the store that no other caller can produce."""
        return json.dumps([self.id, *parts])

    @cached_property
    def roots(self) -> Roots:
        from pegboard.capabilities.roots import Roots

        operator = self.operator or self
        operator.open_all()
        own = [operator.config.path or config_dir() / "config.toml"]
        for home in (config_dir(), self.shared.state):
            # When the user granted a folder inside it, protect Pegboard's files one by one.
            granted = [Path(folder) for folder in self.folders if home in Path(folder).parents]
            own += [home / name for name in _OWN_NAMES] if granted else [home]
        references = [r for item in operator.accounts.values() for r in item.settings.references()]
        references += [
            value
            for value in (operator.config.store, *operator.config.callers.values())
            if isinstance(value, dict)
        ]
        own += [Path(str(ref["file"])).expanduser() for ref in references if "file" in ref]
        return Roots(self.folders, own)

    async def note_private_read(self) -> None:
        """Remember it in the store too, since the next call may come to another process."""
        if self._read_private_at is None or time.monotonic() - self._read_private_at > 60:
            self._read_private_at = time.monotonic()
            with suppress(StoreUnavailable):  # then `has_read_private` fails as well
                await self.shared.store.put("private", self.id, "1", seconds=PRIVATE_READ_SECONDS)

    async def has_read_private(self) -> bool:
        here = self._read_private_at is not None
        return here or await self.shared.store.get("private", self.id) is not None
