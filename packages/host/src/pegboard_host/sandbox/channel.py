"""Requests in both directions between the host and a worker, as length-prefixed MessagePack."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from pegboard.core.errors import OutputTooLarge, PluginError, ToolError

MAX_MESSAGE_BYTES = 210_000_000
MOST_OPEN_REQUESTS = 1000
Handler = Callable[[str, list[Any]], Awaitable[Any]]


class Request(msgspec.Struct, tag=0, array_like=True):
    number: int  # 0 when no answer is wanted
    method: str
    arguments: list[Any]


class Answer(msgspec.Struct, tag=1, array_like=True):
    number: int
    value: Any


class Failure(msgspec.Struct, tag=2, array_like=True):
    number: int
    kind: str
    message: str
    retry_after: float | None
    approval_id: str | None
    details: str  # as JSON, so that it can hold nothing else


class Cancel(msgspec.Struct, tag=3, array_like=True):
    number: int


_DECODER: msgspec.msgpack.Decoder[Request | Answer | Failure | Cancel]
_DECODER = msgspec.msgpack.Decoder(Request | Answer | Failure | Cancel)


class Channel:
    """One end. `feed` takes bytes as they arrive, and raises `ValueError` on any that are wrong."""

    def __init__(self, write: Callable[[bytes], object], handle: Handler) -> None:
        self._write = write
        self._handle = handle
        self._buffer = bytearray()
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._answering: dict[asyncio.Future[None], int] = {}
        self._closed: str | None = None

    async def ask(self, method: str, *arguments: Any) -> Any:
        if self._closed:
            raise PluginError(self._closed)
        number = next(self._numbers)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self._send(Request(number, method, list(arguments)))
            return await answer
        except asyncio.CancelledError:
            self._send(Cancel(number))
            raise
        finally:
            del self._waiting[number]

    def tell(self, method: str, *arguments: Any) -> None:
        self._send(Request(0, method, list(arguments)))

    def feed(self, data: bytes) -> None:
        self._buffer += data
        while len(self._buffer) >= 4 and not self._closed:
            end = 4 + int.from_bytes(self._buffer[:4])
            if end > MAX_MESSAGE_BYTES:
                raise ValueError("a message is too large")
            if len(self._buffer) < end:
                return
            message = _DECODER.decode(self._buffer[4:end])
            del self._buffer[:end]
            self._receive(message)

    def close(self, reason: str) -> None:
        self._closed = self._closed or reason
        self._buffer.clear()
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(PluginError(self._closed))
        for task in self._answering:
            task.cancel()

    def _receive(self, message: Request | Answer | Failure | Cancel) -> None:
        if isinstance(message, Request):
            if len(self._answering) >= MOST_OPEN_REQUESTS:
                raise ValueError("too many requests at once")
            task: asyncio.Future[None] = asyncio.ensure_future(self._answer(message))
            self._answering[task] = message.number
            task.add_done_callback(self._answering.pop)
        elif isinstance(message, Cancel):
            for task, number in self._answering.items():
                if number == message.number:
                    task.cancel()
        elif (answer := self._waiting.get(message.number)) and not answer.done():
            if isinstance(message, Answer):
                answer.set_result(message.value)
            else:
                details = msgspec.json.decode(message.details, type=dict[str, Any])
                fields = msgspec.structs.asdict(message) | {
                    "type": message.kind,
                    "details": details,
                }
                answer.set_exception(ToolError.from_json(fields))

    async def _answer(self, request: Request) -> None:
        try:
            value = await self._handle(request.method, request.arguments)
            if request.number:
                self._send(Answer(request.number, value))
        except Exception as cause:
            unexpected = PluginError(f"{request.method} failed ({cause!r:.300}).")
            error = cause if isinstance(cause, ToolError) else unexpected
            details = msgspec.json.encode(error.details, enc_hook=repr).decode()
            fields = (error.type, error.message, error.retry_after, error.approval_id, details)
            if request.number:
                self._send(Failure(request.number, *fields))

    def _send(self, message: Request | Answer | Failure | Cancel) -> None:
        if self._closed:
            return
        body = msgspec.msgpack.encode(message)
        if len(body) + 4 > MAX_MESSAGE_BYTES:
            raise OutputTooLarge("That is too much to pass through the sandbox. Ask for less.")
        self._write(len(body).to_bytes(4) + body)
