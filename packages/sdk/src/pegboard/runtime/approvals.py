"""Approvals as stored records, so that an answer can come later and from another process."""

from __future__ import annotations

import hashlib
import inspect
import json
import logging
import os
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass

from pegboard.core.errors import NotFound
from pegboard.core.manifest import Json
from pegboard.core.store import Store

PENDING_SECONDS = 24 * 3600
GRANTED_SECONDS = 5 * 60


@dataclass(frozen=True)
class Approval:
    """A call that waits for a person.

    Attributes:
        id: What `approve` and `deny` take.
        caller: The end user or token that made the call; "" for the operator.
        tool: The tool's name.
        arguments: The exact arguments, with any secret masked.
        effect: The tool's effect.
        reason: Why it asks, if not just because of its effect or a rule.
        fingerprint: Binds the approval to the caller, tool and arguments.
    """

    id: str
    caller: str
    tool: str
    arguments: Json
    effect: str
    reason: str
    fingerprint: str

    @property
    def question(self) -> str:
        """The request in words. JSON keeps the arguments from passing for anything else."""
        shown = json.dumps(self.arguments, indent=2, ensure_ascii=False)
        shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in shown)
        return f"{self.reason} Allow {self.tool} with these arguments?\n{shown}".lstrip()


# True allows the call and False refuses it. None leaves the request waiting.
Approver = Callable[[Approval], bool | Awaitable[bool | None] | None]


async def answer_of(approver: Approver | None, approval: Approval) -> bool | None:
    try:
        answer = approver(approval) if approver else None
        answer = await answer if inspect.isawaitable(answer) else answer
    except Exception:
        logging.getLogger("pegboard").exception("The approval callback failed")
        return None
    return None if answer is None else answer is True  # the text "no" must not count as a yes


def fingerprint(caller: str, tool: str, arguments: Json, subject: str = "") -> str:
    canonical = json.dumps([caller, tool, arguments, subject], sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()


class Approvals:
    """The requests that wait for an answer. The operator sees all; an end user only their own."""

    def __init__(self, store: Callable[[], Store], caller: str) -> None:
        self._store = store
        self._caller = caller

    async def pending(self) -> list[Approval]:
        """The requests that have no answer yet. Each waits for a day."""
        records = map(_parse, (await self._store().items("pending")).values())
        return [record for record in records if self._caller in ("", record.caller)]

    async def get(self, id: str) -> Approval:
        """One waiting request, or `NotFound`."""
        text = await self._store().get("pending", id)
        if not text or self._caller not in ("", _parse(text).caller):
            raise _gone(id)
        return _parse(text)

    async def approve(self, id: str) -> Approval:
        """Let that exact call run once, within five minutes."""
        approval = await self.deny(id)
        await self.grant(approval.fingerprint)
        return approval

    async def deny(self, id: str) -> Approval:
        """Drop a request without allowing it."""
        approval = await self.get(id)
        if not await self._store().take("pending", id):  # someone else answered just now
            raise _gone(id)
        return approval

    async def request(
        self, tool: str, arguments: Json, effect: str, reason: str, fingerprint: str
    ) -> Approval:
        """The waiting record of this call, made now unless the call was tried before."""
        store = self._store()
        id = await store.get("asked", fingerprint)
        if not (id and await store.get("pending", id)):
            id = os.urandom(5).hex()
        approval = Approval(id, self._caller, tool, arguments, effect, reason, fingerprint)
        await store.put("pending", id, json.dumps(asdict(approval)), seconds=PENDING_SECONDS)
        await store.put("asked", fingerprint, id, seconds=PENDING_SECONDS)
        return approval

    async def settle(self, approval: Approval) -> None:
        """Close a record that was answered on the spot, leaving nothing to use a second time."""
        await self._store().take("pending", approval.id)
        await self.use(approval.fingerprint)

    async def grant(self, fingerprint: str) -> None:
        await self._store().put("granted", fingerprint, "1", seconds=GRANTED_SECONDS)

    async def use(self, fingerprint: str) -> bool:
        return await self._store().take("granted", fingerprint) is not None


def _parse(text: str) -> Approval:
    return Approval(**json.loads(text))


def _gone(id: str) -> NotFound:
    return NotFound(
        f"No request {id} is waiting: it was answered, or it expired. Make the call again."
    )
