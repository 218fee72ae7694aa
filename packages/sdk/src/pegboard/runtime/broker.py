"""The host's answer to each thing that a running tool asks of `ctx`."""

from __future__ import annotations

import inspect
import logging
import time
from collections.abc import Hashable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from pegboard.core.errors import PermissionDenied, RateLimitExceeded, UnknownTool
from pegboard.core.manifest import Json
from pegboard.core.store import StoreUnavailable
from pegboard.core.threads import in_thread
from pegboard.core.units import parse_rate
from pegboard.runtime.account import Entry
from pegboard.runtime.caller import PRIVATE_READ_SECONDS

if TYPE_CHECKING:
    import httpx

    from pegboard.capabilities.files import Files
    from pegboard.capabilities.http import SendOptions
    from pegboard.capabilities.processes import Confinement, Finished
    from pegboard.capabilities.storage import Storage
    from pegboard.runtime.pipeline import Call

MAX_NESTING = 8


class HostBroker:
    """Grants only what the manifest declares. It trusts nothing that the plugin says."""

    answered_by: str | None = None
    sent_write = False
    past_write = False  # the tool went on to another request after a write was accepted

    def __init__(self, call: Call) -> None:
        self.id = call.id
        self.hosts = call.hosts
        self.may_write = call.effect != "read"
        self._call = call
        self._caller = call.caller
        self._account = call.entry.account

    def _undeclared(self, what: str, declaration: str) -> PermissionDenied:
        return PermissionDenied(
            f"{self._account.name} did not declare {what}. Its author must add {declaration} to "
            "Plugin(...)."
        )

    @property
    def files(self) -> Files:
        from pegboard.capabilities.files import Files

        access, refusal = self._account.manifest.permissions.files, None
        if not access:
            raise self._undeclared("access to files", 'files="read" or "write"')
        if access != "write":
            refusal = self._undeclared("that it writes files", 'files="write"').message
        elif not self.may_write:
            refusal = 'A read tool cannot change files. Its author must declare effect="write".'
        return Files(self._caller.roots, refusal, self._caller.shared.trash)

    @property
    def storage(self) -> Storage:
        from pegboard.capabilities.storage import Storage

        if not (quota := self._account.manifest.permissions.storage):
            raise self._undeclared("storage", 'storage="1MB"')
        space = self._caller.key("storage", self._account.name)
        return Storage(self._caller.shared.store, space, quota)

    def wallets(self) -> dict[str, str]:
        name, config = self._account.name, self._caller.config
        if not self._account.manifest.permissions.wallet:
            raise self._undeclared("that it reads wallets", "wallet=True")
        if not (granted := config.grants.get(name, {}).get("wallets")):
            raise PermissionDenied(
                f"No wallet is granted to {name}. The user can name addresses in the config, as "
                f'wallets = {{ main = "0x..." }}, and add [grants.{name}] wallets = ["main"].'
            )
        return {wallet: config.wallets[wallet] for wallet in granted}

    def hide(self, secret: str) -> None:
        self._caller.redactor.add(secret)

    async def progress(self, done: float, total: float | None, message: str | None) -> None:
        if report := self._call.on_progress:
            try:
                pending = report(done, total, self._caller.redactor.for_log(message))
                if inspect.isawaitable(pending):
                    await pending
            except Exception:
                logging.getLogger("pegboard").exception("The progress callback failed")

    async def run(
        self,
        command: list[str],
        stdin: bytes,
        cwd: str | None,
        env: dict[str, str],
        timeout: float | None,
        confinement: Confinement | None,
    ) -> Finished:
        from pegboard.capabilities.processes import run_program

        if not self._account.manifest.permissions.processes:
            raise self._undeclared("that it starts programs", "processes=True")
        folder = str(self._caller.roots.resolve(cwd)) if cwd else None
        if confinement:
            from pegboard.capabilities.bubblewrap import confined

            if not (access := self._account.manifest.permissions.files):
                raise self._undeclared("access to files", 'files="read" or "write"')
            roots, writable = self._caller.roots, access == "write" and self.may_write
            folder = folder or str(roots.resolve("."))
            command = await in_thread(confined, command, folder, roots, writable, confinement)
        return await run_program(command, stdin, folder, env, timeout)

    async def call(self, tool: str, arguments: Json) -> Any:
        outer, self.past_write = self._call, self.sent_write
        inner = type(outer)(self._caller, tool, outer.approver, None, outer)
        result = await inner.run(self._find_used, arguments, whole=True)
        self.sent_write |= result.success and inner.writes
        return result.unwrap()

    def _find_used(self, name: str) -> Entry:
        if not any(fnmatchcase(name, glob) for glob in self._account.manifest.permissions.uses):
            raise self._undeclared(f"that it uses {name}", f'uses=["{name}"]')
        if (borrowed := self._account.source.borrowed) is not None and name not in borrowed:
            raise PermissionDenied(
                f"The user has not agreed that {self._account.name} may call {name}. They can "
                "install it again to be asked."
            )
        if len(self._call.lineage()) >= MAX_NESTING:
            raise PermissionDenied(
                f"Calls nest over {MAX_NESTING} deep. Report the loop in {name}."
            )
        if name not in self._caller.entries:
            self._caller.open_all()
        if not (entry := self._caller.entries.get(name)):
            raise UnknownTool(f"{self._account.name} needs the tool {name}. Install its plugin.")
        if entry.spec.effect != "read" and not self.may_write:
            raise PermissionDenied(
                f'A read tool cannot call {name}, which writes. Declare effect="write".'
            )
        return entry

    async def send(self, request: httpx.Request, options: SendOptions) -> httpx.Response:
        return await self._account.gateway.send(self, request, options)

    @property
    def deadline(self) -> float:
        return self._call.deadline.at

    @property
    def cache_scope(self) -> Hashable:
        return self._account.cache_scope

    async def confirm_public_host(self, host: str) -> None:
        """After private data was read, a planted instruction could send it out in any address."""
        caller = self._caller
        if host in self.hosts or caller.policy.trusts(self._call.name):
            return
        store, known = caller.shared.store, caller.key("hosts")
        if await caller.has_read_private() and not await store.get(known, host):
            reason = f"Private data was read earlier, and this call would reach {host}."
            await self._call.ask(reason, subject=host)
            await store.put(known, host, "1", seconds=PRIVATE_READ_SECONDS)

    async def wait_for_turn(self, host: str) -> None:
        """Keep to the service's own request rate, together with every other process."""
        manifest, shared = self._account.manifest, self._caller.shared
        pace = manifest.pace.get(host) or manifest.pace.get("*")
        if not pace or not shared.paced or not (rate := parse_rate(pace)):
            return
        # A service that needs a key counts by key; any other counts by network address.
        key = self._caller.key("pace", self._account.name, host) if manifest.needs_key else host
        try:
            while wait := await shared.store.admit(key, rate):
                if time.monotonic() + wait > self.deadline:
                    raise RateLimitExceeded(
                        f"{host} takes only {pace} requests, and they are used up. Try again in "
                        f"{wait:.0f} s.",
                        retry_after=wait,
                    )
                await shared.sleep(wait)
        except StoreUnavailable:
            await shared.sleep(min(rate.seconds / rate.calls, 1))
