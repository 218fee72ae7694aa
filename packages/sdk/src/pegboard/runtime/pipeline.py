"""The one path that every call takes, whichever interface it came through."""

from __future__ import annotations

import json
import logging
import math
import os
import random
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any

from pydantic_core import to_json

from pegboard.core.errors import (
    ApprovalRequired,
    InvalidArguments,
    InvalidOutput,
    NotConfigured,
    OutcomeUnknown,
    PermissionDenied,
    PluginError,
    RateLimitExceeded,
    Timeout,
    ToolError,
    UpstreamError,
)
from pegboard.core.manifest import Json
from pegboard.core.result import Output, Result
from pegboard.core.store import StoreUnavailable
from pegboard.core.text import shorten
from pegboard.core.units import Rate
from pegboard.runtime.account import Entry
from pegboard.runtime.approvals import Approver, answer_of, fingerprint
from pegboard.runtime.arguments import Checker
from pegboard.runtime.audit import abridged
from pegboard.runtime.bounds import bounded
from pegboard.runtime.broker import HostBroker
from pegboard.runtime.caller import Caller
from pegboard.runtime.deadline import Deadline
from pegboard.runtime.redaction import MASK, compact_json
from pegboard.runtime.runner import Loaded
from pegboard.runtime.tracing import in_span

Progress = Callable[[float, float | None, str | None], Awaitable[None] | None]
log = logging.getLogger("pegboard")
_LONGEST_ERROR = 4_000
# Ids must be unique, not secret, so they need no system call. Nobody else can seed this.
_ids = random.Random()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_ids.seed)


class Call:
    """One call, from its raw arguments to its audit line."""

    entry: Entry
    deadline: Deadline

    def __init__(
        self,
        caller: Caller,
        name: str,
        approver: Approver | None,
        on_progress: Progress | None,
        parent: Call | None = None,
    ) -> None:
        self.id = _ids.randbytes(8).hex()
        self.caller = caller
        self.name = name
        self.approver = approver
        self.on_progress = on_progress
        self.parent = parent
        self.hosts: list[str] = []
        self.arguments: Json | None = None
        self.effect: str | None = None
        self.decision = "refused"
        self.began = False

    async def run(self, find: Callable[[str], Entry], given: Any, *, whole: bool) -> Result:
        """Never raises, except on cancellation. With `whole`, the result is not cut to size."""
        started, outcome = time.perf_counter(), "cancelled"
        try:
            steps = self._steps(find, given, whole)
            if "opentelemetry.sdk.trace" in sys.modules:  # only an application that traces has it
                steps = in_span(self, steps)
            result, outcome = await steps, "ok"
        except Exception as error:
            if not isinstance(error, ToolError):
                log.exception("Pegboard failed while calling %s", self.name)
                error = PluginError(f"Pegboard failed ({error!r}). Please report this.")
            masked = self.caller.redactor.error(error)
            masked.message = shorten(masked.message, _LONGEST_ERROR)
            result, outcome = Result.failure(masked), masked.type
        finally:
            try:
                self.caller.shared.audit.append(self._line(outcome, time.perf_counter() - started))
            except OSError as error:
                log.warning("Cannot write the audit log: %s", error)
        return result

    async def _steps(self, find: Callable[[str], Entry], given: Any, whole: bool) -> Result:
        caller = self.caller
        entry = self.entry = find(self.name)
        self.effect = entry.spec.effect
        writes = self.effect != "read"
        caller.policy.refresh(now=writes)
        if obstacle := caller.obstacle(entry):
            raise obstacle

        inputs, outputs = entry.account.source.checkers(entry.declared)
        arguments = self.arguments = inputs.arguments(given)
        if writes and MASK in compact_json(arguments):
            raise InvalidArguments(
                f"The arguments hold {MASK}, which stands for a secret, so nothing was written. "
                "Change only the text around it."
            )

        approval = None
        if caller.policy.must_ask(entry.spec, arguments):
            approval = await self.ask()
        else:
            self.decision = "allowed"
        if rate := caller.rate(entry):
            await self._count(rate, approval)

        output = await self._execute(arguments)
        if outputs and not outputs.fits(output.data):
            raise self._invalid_output(outputs, output)
        wants = entry.account.manifest.permissions
        if wants.private and (not writes or wants.processes):  # a program can print anything
            await caller.note_private_read()
        output = caller.redactor.output(output)
        if whole:
            return Result(True, output.text or output.json, output.data, output.media)
        return bounded(output, outputs.fits if outputs else None)

    async def ask(self, reason: str = "", subject: str = "") -> str:
        """Use up an approval of this exact call, asking for one first if there is none."""
        approvals, arguments = self.caller.approvals, self.arguments or {}
        mark = fingerprint(self.caller.id, self.name, arguments, subject)
        if not await approvals.use(mark):
            self.decision = "asked"
            shown = self.caller.redactor.for_approval(arguments)
            request = await approvals.request(
                self.name, shown, self.entry.spec.effect, reason, mark
            )
            with ExitStack() as waiting:
                for call in self.lineage():
                    if call.began:
                        waiting.enter_context(call.deadline.paused())
                answer = await answer_of(self.approver, request)
            if answer is None:
                raise ApprovalRequired(
                    f"{reason} {self.name} needs the user's approval. Ask them to run `pegboard "
                    f"approve {request.id}` (this one call, within five minutes) or `pegboard "
                    f"allow {self.name}` (always), then make the same call again.".lstrip(),
                    approval_id=request.id,
                    # Whether making the whole call again would repeat nothing.
                    details={"resumable": not self.parent and not (self.began and self.writes)},
                )
            await approvals.settle(request)
            if not answer:
                self.decision = "declined"
                raise PermissionDenied(f"The user declined {self.name}. Ask what they would like.")
        self.decision = "approved"
        return mark

    @property
    def writes(self) -> bool:
        return self.effect != "read"

    def lineage(self) -> list[Call]:
        return [self, *self.parent.lineage()] if self.parent else [self]

    async def _count(self, rate: Rate, approval: str | None) -> None:
        try:
            wait = await self.caller.shared.store.admit(self.caller.key("rate", self.name), rate)
        except StoreUnavailable:
            if self.writes:
                raise
            return  # an outage of the store should not stop reads
        if wait:
            if approval:  # it was not used after all
                await self.caller.approvals.grant(approval)
            self.decision = "limited"
            raise RateLimitExceeded(
                f"{self.name} allows {rate.calls} calls in {rate.seconds:g} s. Try again in "
                f"{math.ceil(wait)} s, or raise it under [rate_limits] in the config.",
                retry_after=wait,
            )

    async def _execute(self, arguments: Json) -> Output:
        entry, account = self.entry, self.entry.account
        spec, writes = entry.spec, self.effect != "read"
        loaded = account.loaded or await account.load()
        if writes:
            await self._record_intent()
        broker = HostBroker(self)
        self.deadline, self.began = Deadline(spec.timeout), True
        try:
            if spec.cache:
                return await self.deadline.run(self._cached(loaded, broker, arguments))
            return await self.deadline.run(loaded.run(broker, entry.declared.name, arguments))
        except TimeoutError:
            if writes:
                raise OutcomeUnknown(
                    f"{self.name} was stopped after {spec.timeout:g} s, and may or may not have "
                    "taken effect. Check before trying again."
                ) from None
            raise Timeout(
                f"{self.name} took over {spec.timeout:g} s. Try again, or ask for less."
            ) from None
        except PluginError as error:
            raise _blame(error, broker) from None
        except ToolError as error:
            if isinstance(error, NotConfigured):
                account.unload()
            if broker.past_write:  # the error is about a later step, and may advise trying again
                error.message += " An earlier step took effect, so check before repeating the call."
            raise
        finally:
            if writes:
                broker.may_write = False  # for any task that the tool left running
                account.cache_scope = object()

    async def _cached(self, loaded: Loaded, broker: HostBroker, arguments: Json) -> Output:
        async def run() -> Output:
            output = await loaded.run(broker, self.entry.declared.name, arguments)
            return Output(None, output.json, output.text, output.media)

        key = (self.entry.account.cache_scope, self.name, json.dumps(arguments, sort_keys=True))
        kept = await self.caller.shared.results.get(key, run, self.entry.spec.cache)
        return Output(json.loads(kept.json), kept.json, kept.text, kept.media)  # a private copy

    async def _record_intent(self) -> None:
        audit = self.caller.shared.audit
        try:
            await audit.append_durably(self._line("started", 0))
        except OSError as error:
            raise PermissionDenied(
                f"{self.name} was not run, because the audit log {audit.path} cannot be written "
                f"({error.strerror or error}). Free some disk space, or check its permissions."
            ) from None

    def _invalid_output(self, checker: Checker, output: Output) -> InvalidOutput:
        return InvalidOutput(
            f"{self.name} returned something that breaks its output schema. "
            f"{checker.problems(output.data)} Report this to the plugin's author."
        )

    def _line(self, outcome: str, seconds: float) -> bytes:
        caller, tool = self.caller, self.name
        if not self.effect:  # no tool has that name, so it could hold anything
            tool = ascii(caller.redactor.for_log(tool))[1:-1][:80]
        line: Json = {
            "time": caller.shared.audit.now(),
            "id": self.id,
            "caller": caller.id,
            "tool": tool,
            "effect": self.effect,
            "decision": self.decision,
            "outcome": outcome,
            "duration_ms": int(seconds * 1e5) / 100,
            "hosts": self.hosts and caller.redactor.for_log(self.hosts[:50]),
        }
        if self.parent:
            line["parent"] = self.parent.id
        if self.arguments is not None and self.effect != "read":
            line["arguments"] = abridged(caller.redactor.for_log(self.arguments))
        return to_json(line)


def _blame(error: PluginError, broker: HostBroker) -> ToolError:
    """A tool that trips over its data straight after a reply was most likely sent a bad one."""
    cause = error.details.get("cause")
    if cause and broker.sent_write:
        return OutcomeUnknown(
            f"{broker.answered_by} accepted the request, but the tool then failed ({cause}). "
            "Check what happened before trying again."
        )
    if broker.answered_by and error.details.get("unexpected_data"):
        return UpstreamError(
            f"{broker.answered_by} sent a reply that the tool could not read ({cause}). Try again "
            "later; if it goes on, the service has changed and the plugin needs an update."
        )
    return error
