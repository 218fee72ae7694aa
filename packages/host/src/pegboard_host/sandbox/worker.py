"""Inside the sandbox: the plugin, with a `ctx` that asks the host for everything."""

from __future__ import annotations

import asyncio
import gc
import json
import logging
import os
import tempfile
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
from pydantic_core import to_json

from pegboard.core.errors import PermissionDenied
from pegboard.core.manifest import Json, Manifest
from pegboard.runtime.in_process import LoadedPlugin, import_checked
from pegboard.runtime.runner import Setup
from pegboard_host.sandbox.channel import Channel
from pegboard_host.sandbox.methods import signature_of

if TYPE_CHECKING:
    import httpx

    from pegboard.capabilities.http import SendOptions
    from pegboard.capabilities.processes import Finished

_LENT_AT_ONCE = 16_000_000
_current: ContextVar[_RemoteBroker | None] = ContextVar("current", default=None)


def serve(source: int, sink: int, *, confined: bool) -> NoReturn:
    loop, output = asyncio.new_event_loop(), open(sink, "wb")  # noqa: SIM115

    def write(data: bytes) -> None:
        output.write(data)
        output.flush()

    channel = _Worker(write, confined).channel

    def read() -> None:
        while data := os.read(source, 1 << 20):
            loop.call_soon_threadsafe(channel.feed, data)
        os._exit(0)  # the host is gone

    threading.Thread(target=read, daemon=True).start()
    logging.getLogger("pegboard").addHandler(_ToHost())
    logging.getLogger("pegboard").setLevel(logging.INFO)
    loop.run_forever()
    os._exit(1)


class _Worker:
    def __init__(self, write: Callable[[bytes], None], confined: bool) -> None:
        self.channel = Channel(write, self._handle)
        self._confined = confined

    async def _handle(self, method: str, arguments: list[Any]) -> Any:
        return await getattr(self, f"_{method}")(*arguments)

    async def _load(self, target: str, manifest: str, setup: str | None) -> list[str]:
        plugin = import_checked(target, Manifest.from_json(json.loads(manifest)))
        if setup is None:
            return []
        self._plugin = LoadedPlugin(plugin, Setup(**json.loads(setup)), sandboxed=self._confined)
        gc.enable()
        return sorted(self._plugin.withdrawn)

    async def _run(self, id: str, tool: str, arguments: str, wallets: Json | str) -> Any:
        broker: Any = _RemoteBroker(self.channel, id, wallets)
        _current.set(broker)
        output = await self._plugin.run(broker, tool, json.loads(arguments))
        return output.json, output.text, output.media


class _RemoteBroker:
    def __init__(self, channel: Channel, id: str, wallets: Json | str) -> None:
        self.id = id
        self.channel = channel
        self.files = _RemoteFiles(self, "files")
        self.storage = _Remote(self, "storage")
        self._wallets = wallets

    async def ask(self, method: str, *arguments: Any) -> Any:
        return await self.channel.ask(method, self.id, *arguments)

    def wallets(self) -> Json:
        if isinstance(self._wallets, str):
            raise PermissionDenied(self._wallets)
        return dict(self._wallets)

    def hide(self, secret: str) -> None:
        self.channel.tell("hide", self.id, secret)

    async def progress(self, done: float, total: float | None, message: str | None) -> None:
        await self.ask("progress", done, total, message)

    async def call(self, tool: str, arguments: Json) -> Any:
        return json.loads(await self.ask("call", tool, to_json(arguments)))

    async def run(self, *arguments: Any) -> Finished:
        from pegboard.capabilities.processes import Finished

        return msgspec.convert(await self.ask("run", *arguments), Finished)

    async def send(self, request: httpx.Request, options: SendOptions) -> httpx.Response:
        import httpx

        parts = (request.method, str(request.url), request.headers.raw, request.content)
        status, headers, body, url = await self.ask("send", *parts, options)
        asked = httpx.Request(request.method, url)
        return httpx.Response(status, headers=headers, content=body, request=asked)


class _Remote:
    """Stands in for `ctx.files` or `ctx.storage`, going by the real class's signatures."""

    def __init__(self, broker: _RemoteBroker, capability: str) -> None:
        self._broker = broker
        self._capability = capability

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        signature = signature_of(self._capability, name)

        async def method(*values: Any, **named: Any) -> Any:
            arguments = signature.pack(signature.bind(*values, **named))
            answer = await self._broker.ask("use", self._capability, name, arguments)
            return signature.unpack({"return": answer})["return"]

        return method


class _RemoteFiles(_Remote):
    @asynccontextmanager
    async def local(self, path: str) -> AsyncIterator[Path]:
        """The roots are never mounted here, so lend a copy."""
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(path).name or "file")
            with copy.open("wb") as file:
                while part := await self.read(path, offset=file.tell(), length=_LENT_AT_ONCE):
                    file.write(part)
            yield copy


class _ToHost(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if broker := _current.get():
            broker.channel.tell("log", broker.id, record.levelno, self.format(record)[:4000])
