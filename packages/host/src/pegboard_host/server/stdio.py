"""MCP over standard input and output, without a thread hop for each message."""

from __future__ import annotations

import asyncio
import json
import os
import re
import stat
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from pegboard.runtime.arguments import MAX_ARGUMENT_BYTES
from pegboard_host.server.sdk import Server, SessionMessage, types

if TYPE_CHECKING:
    from pegboard_host.server.descriptors import Descriptors

MAX_LINE_BYTES = 2 * MAX_ARGUMENT_BYTES
_SECONDS_TO_FINISH = 3


async def serve_stdio(server: Server[Any], descriptors: Descriptors) -> None:
    channel = _Channel(descriptors)
    await channel.open()
    serving = asyncio.ensure_future(
        server.run(channel, channel, server.create_initialization_options())
    )
    while not (serving.done() or channel.hung_up or descriptors.client_died()):
        await asyncio.wait([serving], timeout=0.5)
    serving.cancel()
    with suppress(asyncio.CancelledError):
        await serving
    await channel.flush()


class _Channel(asyncio.Protocol):
    """Both of the SDK's streams, over lines of JSON."""

    def __init__(self, descriptors: Descriptors) -> None:
        self.hung_up = False
        self._descriptors = descriptors
        self._loop = asyncio.get_running_loop()
        self._output: asyncio.WriteTransport | None = None
        self._partial = bytearray()
        self._skipping = False
        self._lines: deque[bytes] = deque()
        self._wake: asyncio.Future[None] | None = None
        self._unanswered: set[int | str | None] = set()
        self._ends_at: float | None = None

    async def open(self) -> None:
        source, sink = self._descriptors.input, self._descriptors.output
        if _is_pollable(source):
            await self._loop.connect_read_pipe(lambda: self, open(source, "rb", 0))  # noqa: SIM115
        else:  # a file, a terminal, or anything on Windows
            threading.Thread(target=self._read_blocking, daemon=True).start()
        if _is_pollable(sink):
            pipe = open(sink, "wb", 0)  # noqa: SIM115
            self._output, _ = await self._loop.connect_write_pipe(lambda: _HangUp(self), pipe)

    def _read_blocking(self) -> None:
        with suppress(OSError):
            while data := os.read(self._descriptors.input, 1 << 16):
                self._loop.call_soon_threadsafe(self.data_received, data)
        self._loop.call_soon_threadsafe(self.connection_lost, None)

    def data_received(self, data: bytes) -> None:
        *whole, rest = data.split(b"\n")
        if whole:
            first = [] if self._skipping else [bytes(self._partial) + whole[0]]
            self._lines.extend(first + whole[1:])
            self._partial.clear()
            self._skipping = False
            self._notify()
        if not self._skipping:
            self._partial += rest
            if len(self._partial) > MAX_LINE_BYTES:
                limit = MAX_LINE_BYTES // 10**6
                self._refuse(self._partial[:200], f"The message is over {limit} MB. Send less.")
                self._partial.clear()
                self._skipping = True

    def connection_lost(self, exc: Exception | None) -> None:
        """Input has ended. What was already asked gets a moment to be answered."""
        self.data_received(b"\n")
        self._ends_at = self._loop.time() + _SECONDS_TO_FINISH
        self._loop.call_at(self._ends_at + 0.01, self._notify)

    def _notify(self) -> None:
        if self._wake and not self._wake.done():
            self._wake.set_result(None)

    async def receive(self) -> SessionMessage:
        while True:
            while self._lines:
                if (line := self._lines.popleft()).strip() and (message := self._parse(line)):
                    return SessionMessage(message)
            if self._ends_at and (not self._unanswered or self._loop.time() >= self._ends_at):
                raise StopAsyncIteration
            self._wake = self._loop.create_future()
            await self._wake

    def _parse(self, line: bytes) -> types.JSONRPCMessage | None:
        try:
            message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
        except ValueError:
            self._refuse(line, "That is not a JSON-RPC message in UTF-8, or it nests too deeply.")
            return None
        if type(message) is types.JSONRPCRequest:
            self._unanswered.add(message.id)
        elif type(message) is types.JSONRPCNotification and message.method.endswith("/cancelled"):
            with suppress(TypeError):  # an id that cannot be hashed
                self._unanswered.discard((message.params or {}).get("requestId"))
        return message

    def _refuse(self, line: bytes | bytearray, reason: str) -> None:
        error = {"code": types.INVALID_REQUEST, "message": reason}
        reply = {"jsonrpc": "2.0", "id": _id_in(bytes(line)), "error": error}
        self._write(json.dumps(reply).encode())

    async def send(self, item: SessionMessage, /) -> None:
        message = item.message
        self._write(
            message.__pydantic_serializer__.to_json(message, by_alias=True, exclude_unset=True)
        )
        if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
            self._unanswered.discard(message.id)
            if self._ends_at:
                self._notify()

    def _write(self, line: bytes) -> None:
        if self._output:
            self._output.write(line + b"\n")
            return
        try:
            with open(self._descriptors.output, "wb", closefd=False) as file:
                file.write(line + b"\n")
        except OSError:
            self.hung_up = True

    async def flush(self) -> None:
        give_up = self._loop.time() + _SECONDS_TO_FINISH
        while self._output and self._output.get_write_buffer_size() and self._loop.time() < give_up:
            await asyncio.sleep(0.01)

    __anext__ = receive

    def __aiter__(self) -> Self:
        return self

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        """The descriptors close with the process."""

    async def aclose(self) -> None:
        """The descriptors close with the process."""


class _HangUp(asyncio.BaseProtocol):
    def __init__(self, channel: _Channel) -> None:
        self._channel = channel

    def connection_lost(self, exc: Exception | None) -> None:
        self._channel.hung_up = True


def _is_pollable(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _id_in(line: bytes) -> int | str | None:
    """The id of a request that cannot be read, so that its sender is not left waiting."""
    found = re.search(rb'"id" *: *(-?[0-9]{1,18}\b|"[\w.:-]{1,100}")', line[:200] + line[-200:])
    return json.loads(found[1]) if found else None
