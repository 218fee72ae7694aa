"""A tool that makes one HTTP request, called by a hundred clients over MCP HTTP."""

import asyncio
import itertools
import json
import multiprocessing
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvloop

from pegboard_workspace.bench.contenders import Setup

CALLERS = 100
SERVICE_SECONDS = 0.02
_TOKEN = "a-token-for-the-benchmark"
_ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class _Service(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        if data.endswith(b"\r\n\r\n"):
            asyncio.get_running_loop().call_later(SERVICE_SECONDS, self._answer)

    def _answer(self) -> None:
        if not self._transport.is_closing():
            self._transport.write(b'HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\n{"value":1.5}')


def _run_service(listener: socket.socket) -> None:
    async def serve() -> None:
        loop = asyncio.get_running_loop()
        await (await loop.create_server(_Service, sock=listener, backlog=1024)).serve_forever()

    uvloop.run(serve())


@contextmanager
def slow_service() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.get_context("fork").Process(target=_run_service, args=[listener])
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()


def measure(setup: Setup, contender: str, service: str) -> dict[str, float]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    more = ["--http", str(port)] if contender == "pegboard" else [str(port), service]
    env = setup.env | {"PEGBOARD_TOKEN": _TOKEN}
    command = setup.command(contender) + more
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            uvloop.run(_load(port, 1.5))  # loads the plugin, and warms up
            return uvloop.run(_load(port, 3))
        finally:
            process.kill()


async def _load(port: int, seconds: float) -> dict[str, float]:
    latencies: list[float] = []
    numbers, started = itertools.count(), time.perf_counter()

    async def caller() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (sent := time.perf_counter()) - started < seconds:
            writer.write(_request(port, next(numbers)))
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            if b'"value":1.5' not in (body := await reader.readexactly(length)):
                raise RuntimeError(f"A failing call must not be timed: {body!r}")
            latencies.append(time.perf_counter() - sent)
        writer.close()

    await asyncio.gather(*(caller() for _ in range(CALLERS)))
    rate = len(latencies) / (time.perf_counter() - started)
    return {"rate": rate, "p99": statistics.quantiles(latencies, n=100)[98] * 1000}


def _request(port: int, number: int) -> bytes:
    """Each call has other arguments, so that none can share another's request."""
    params = {"name": "bench_fetch", "arguments": {"name": f"n{number}"}, "_meta": _ENVELOPE}
    body = json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params})
    return (
        f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {_TOKEN}\r\n"
        "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: bench_fetch\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
