"""Running one script, once, and reporting what it did."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import pydantic_monty as monty
from pydantic_core import to_json

from pegboard import (
    Approval,
    Board,
    InvalidArguments,
    OutputTooLarge,
    RateLimitExceeded,
    Result,
    Timeout,
    ToolError,
    ToolSpec,
    shorten,
)
from pegboard.adapters.calls import can_pause
from pegboard.core.manifest import Json
from pegboard.core.result import Output
from pegboard.runtime.approvals import Approver, answer_of
from pegboard.runtime.bounds import bounded
from pegboard.runtime.deadline import Deadline
from pegboard_host.scripts.errors import PRELUDE, carry, without_carrier
from pegboard_host.scripts.stubs import positional_names, stubs_for

MAX_CODE_CHARACTERS = 100_000
_MAX_PRINTED_BYTES = 2_000_000


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    calls: int = 100
    memory_bytes: int = 200_000_000


class Scripts:
    """A pool of interpreters, started on first use."""

    def __init__(self) -> None:
        self._stack = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._pool: monty.AsyncMonty | None = None

    async def run(
        self,
        board: Board,
        code: str,
        *,
        approve: Approver | None = None,
        limits: Limits = Limits(),
        whole: bool = False,
    ) -> Result:
        """The content is what the script printed, then its last expression, which is the data."""
        async with self._starting:
            if not self._pool:
                self._pool = await self._stack.enter_async_context(
                    monty.AsyncMonty(max_processes=8)
                )
        return await _Run(board, approve, limits).to_result(self._pool, code, whole)

    async def aclose(self) -> None:
        await self._stack.aclose()


class _Run:
    def __init__(self, board: Board, approve: Approver | None, limits: Limits) -> None:
        self._board = board
        self._approve = approve
        self._limits = limits
        self._deadline = Deadline(limits.seconds)
        self._printed = monty.CollectString(_MAX_PRINTED_BYTES)
        self._calls: list[tuple[ToolSpec, Json, asyncio.Task[Result]]] = []
        self._asking: set[asyncio.Task[Any] | None] = set()
        self._over = False

    async def to_result(self, pool: monty.AsyncMonty, code: str, whole: bool) -> Result:
        try:
            try:
                value = await self._deadline.run(self._interpret(pool, code))
            finally:
                await self._settle()
            return self._success(value, whole)
        except (ToolError, monty.MontyError, TimeoutError) as error:
            return self._failure(error)

    async def _interpret(self, pool: monty.AsyncMonty, code: str) -> Any:
        if len(code) > MAX_CODE_CHARACTERS:
            raise InvalidArguments(
                f"The script is over {MAX_CODE_CHARACTERS:,} characters. Cut it."
            )
        words = set(re.findall(r"\w+", code))
        specs = [entry.spec for entry in self._board.entries if entry.spec.name in words]
        session = pool.checkout(
            type_check=True,
            type_check_stubs=stubs_for(specs),
            type_check_format="concise",
            limits={
                "max_memory": self._limits.memory_bytes,
                "max_feed_duration_secs": self._limits.seconds,
                "max_suspensions": 1000 + 10 * self._limits.calls,
            },
        )
        options: Json = {
            "external_lookup": {spec.name: self._function(spec) for spec in specs},
            "print_callback": self._printed,
        }
        async with session as interpreter:
            await interpreter.feed_run(PRELUDE, skip_type_check=True)
            try:
                return await interpreter.feed_run(code, **options)
            except monty.MontyTypingError as error:
                # Nothing has run yet. Monty allows a top-level `return`, and models write them.
                faults = error.display().strip().splitlines()
                if not all("`return` statement outside" in fault for fault in faults):
                    raise
            return await interpreter.feed_run(code, skip_type_check=True, **options)

    def _function(self, spec: ToolSpec) -> Callable[..., Awaitable[Any]]:
        async def call(*values: Any, **arguments: Any) -> Any:
            arguments = dict(zip(positional_names(spec), values, strict=False)) | arguments
            if self._over or len(self._calls) >= self._limits.calls:
                message = f"A script may make {self._limits.calls} calls. Split the work."
                raise carry(RateLimitExceeded(message))
            task = asyncio.ensure_future(
                self._board.call(spec.name, arguments, approve=self._ask, whole=True)
            )
            self._calls.append((spec, arguments, task))
            result = await asyncio.shield(task)
            if result.error:
                raise carry(result.error)
            return result.data

        return call

    async def _ask(self, approval: Approval) -> bool | None:
        if self._over:
            return False
        self._asking.add(asyncio.current_task())
        try:
            with self._deadline.paused():
                return await answer_of(self._approve, approval)
        finally:
            self._asking.discard(asyncio.current_task())

    async def _settle(self) -> None:
        """Stop what is still reading or asking. A write under way ends, so its fate is known."""
        self._over = True
        for spec, _, task in self._calls:
            if spec.effect == "read" or task in self._asking:
                task.cancel()
        if self._calls:
            await asyncio.wait([task for _, _, task in self._calls])

    def _success(self, value: Any, whole: bool) -> Result:
        try:
            raw = to_json(value, inf_nan_mode="null", serialize_unknown=True).decode()
        except ValueError as error:
            raise InvalidArguments(f"The script's value is not JSON ({error}).") from None
        data = json.loads(raw)
        last = "" if value is None else data if isinstance(data, str) else raw
        text = (self._printed.output + last).rstrip("\n")
        # A script that handled its errors may still have left a write undone.
        if any(spec.effect != "read" and not _succeeded(task) for spec, _, task in self._calls):
            text = f"{text}\n{self._writes()}".lstrip()
        output = self._board.caller.redactor.output(Output(data, raw, text))
        return Result(True, output.text or "", output.data) if whole else bounded(output, None)

    def _failure(self, error: Exception) -> Result:
        cause = self._cause(error)
        printed = self._printed.output.rstrip()
        parts = [
            shorten(cause.message, 8_000),
            printed and f"It printed:\n{shorten(printed, 8_000)}",
        ]
        cause.message = "\n".join(filter(None, [*parts, self._writes()]))
        writes = (task for spec, _, task in self._calls if spec.effect != "read")
        untouched = all(map(_only_asked, writes))  # then running it again repeats no write
        resumable = untouched and cause.details.get("resumable", False)
        cause.details = cause.details | {"resumable": resumable}
        return Result.failure(self._board.caller.redactor.error(cause))

    def _cause(self, error: Exception) -> ToolError:
        if isinstance(error, ToolError):
            return error
        if isinstance(error, TimeoutError):
            return Timeout(
                f"The script was stopped after {self._limits.seconds:g} s. Do less in it."
            )
        if isinstance(error, monty.MontyTypingError | monty.MontySyntaxError):
            return InvalidArguments(
                f"The script did not run. Correct it:\n{error.display().strip()}"
            )
        if not isinstance(error, monty.MontyRuntimeError):
            return OutputTooLarge(f"The interpreter stopped ({error}). Use less time and memory.")
        text = f"The script stopped.\n{without_carrier(error.display())}"
        for _, _, task in self._calls:
            failed = None if task.cancelled() else task.result().error
            if failed and text.endswith(f"{failed.type}: {failed.message}"):
                return ToolError.from_json(failed.to_json() | {"message": text})
        return InvalidArguments(text)

    def _writes(self) -> str:
        lines = [
            f"- {spec.name} {shorten(to_json(arguments, serialize_unknown=True).decode(), 150)}: "
            f"{_fate(task)}"
            for spec, arguments, task in self._calls
            if spec.effect != "read"
        ]
        if not lines:
            return "Nothing was written." if self._calls else ""
        return "\n".join(["Writes so far. Do not repeat those that are done:", *lines])


def _succeeded(task: asyncio.Task[Result]) -> bool:
    return not task.cancelled() and task.result().success


def _only_asked(task: asyncio.Task[Result]) -> bool:
    return not task.cancelled() and can_pause(task.result())


def _fate(task: asyncio.Task[Result]) -> str:
    if task.cancelled():
        return "not run"
    error = task.result().error
    return f"{error.type} {error.approval_id or ''}".strip() if error else "done"
