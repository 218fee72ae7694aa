"""The host's side of the `Runner` seam: a worker for each account, started when it is needed."""

from __future__ import annotations

import asyncio
import json
from dataclasses import asdict
from typing import Any

from msgspec import ValidationError, convert
from pydantic_core import from_json, to_json

from pegboard import InvalidOutput, Media, PermissionDenied, PluginError, ToolError
from pegboard.capabilities.context import Broker
from pegboard.core.manifest import Json
from pegboard.core.result import Output
from pegboard.runtime.library import Source
from pegboard.runtime.runner import Setup
from pegboard_host.sandbox.process import WorkerProcess
from pegboard_host.sandbox.requests import CallRequests

SECONDS_TO_LOAD = 20
_MAX_RESULT_CHARACTERS = 30_000_000


class SandboxRunner:
    def __init__(self) -> None:
        self.workers: set[WorkerProcess] = set()

    async def check(self, source: Source) -> None:
        worker = await Sandboxed(self, source, None).worker()
        worker.end("was stopped")

    async def load(self, source: Source, setup: Setup) -> Sandboxed:
        plugin = Sandboxed(self, source, setup)
        await plugin.worker()
        return plugin

    async def aclose(self) -> None:
        for worker in self.workers:
            worker.end("was stopped")
        if self.workers:
            await asyncio.wait([worker.gone for worker in self.workers], timeout=5)


class Sandboxed:
    def __init__(self, runner: SandboxRunner, source: Source, setup: Setup | None) -> None:
        self.withdrawn: list[str] = []
        self._runner = runner
        self._source = source
        self._setup = setup
        self._worker: WorkerProcess | None = None
        self._starting = asyncio.Lock()
        self._calls: dict[str, CallRequests] = {}

    async def worker(self) -> WorkerProcess:
        async with self._starting:
            if not self._worker or self._worker.ended or self._worker.retiring:
                self._worker = await self._start()
            return self._worker

    async def _start(self) -> WorkerProcess:
        source, worker = self._source, WorkerProcess(self._source, self._handle)
        self._runner.workers.add(worker)
        worker.gone.add_done_callback(lambda _: self._runner.workers.discard(worker))
        try:
            async with asyncio.timeout(SECONDS_TO_LOAD):
                await worker.start()
                setup = json.dumps(asdict(self._setup)) if self._setup else None
                manifest = to_json(source.manifest).decode()
                withdrawn = await worker.channel.ask("load", source.target, manifest, setup)
            self.withdrawn = convert(withdrawn, list[str])
        except BaseException as error:
            worker.end("was stopped")
            if isinstance(error, TimeoutError | ValidationError) or (
                isinstance(error, ToolError) and error.type not in ("NotConfigured", "PluginError")
            ):
                message = f"{source.manifest.id} did not load in {SECONDS_TO_LOAD} s. Reinstall it."
                raise PluginError(message) from None
            if isinstance(error, ToolError):
                error.approval_id = None
            raise
        return worker

    async def _handle(self, method: str, arguments: list[Any]) -> Any:
        if not (requests := self._calls.get(arguments[0])):
            raise PermissionDenied("That call has ended, and its ctx with it.")
        return await requests.handle(method, arguments[1:])

    async def run(self, broker: Broker, tool: str, arguments: Json) -> Output:
        worker = await self.worker()
        requests = self._calls[broker.id] = CallRequests(broker, self._source.manifest.id)
        worker.note_call(+1)
        try:
            wallets = _wallets(broker)
            answer = await worker.channel.ask(
                "run", broker.id, tool, json.dumps(arguments), wallets
            )
        except asyncio.CancelledError:
            worker.retiring = True  # it may be stuck, so it ends once its other calls have
            raise
        except ToolError as error:
            raise requests.vouch_for(error) from None
        finally:
            del self._calls[broker.id]
            worker.note_call(-1)
        return _output(answer, tool)


def _wallets(broker: Broker) -> dict[str, str] | str:
    try:
        return broker.wallets()
    except PermissionDenied as refusal:
        return refusal.message


def _output(answer: Any, tool: str) -> Output:
    try:
        raw, text, media = convert(answer, tuple[str, str | None, list[Media]])
        if max(len(raw), len(text or "")) > _MAX_RESULT_CHARACTERS:
            raise ValueError("it is over 30 million characters")
        data = from_json(raw, allow_inf_nan=False)
    except (ValueError, ValidationError) as error:
        raise InvalidOutput(f"{tool} sent an unusable result ({error}). Tell its author.") from None
    # Written again here, so that the text that is masked and shown is what was checked.
    return Output(data, to_json(data).decode(), text, media)
