"""Start-up, memory and calls per second over stdio, with bare JSON-RPC as the client."""

import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

from pegboard_workspace.bench.contenders import Setup
from pegboard_workspace.bench.workload import ARGUMENTS

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class _Client:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._count = 0

    def send(self, method: str, params: Any) -> None:
        self._count += 1
        id = {} if method.startswith("notifications/") else {"id": self._count}
        message = {"jsonrpc": "2.0", **id, "method": method, "params": params}
        self._requests.write(json.dumps(message).encode() + b"\n")
        self._requests.flush()

    def result(self) -> Any:
        reply = json.loads(self._replies.readline())
        if "result" not in reply or reply["result"].get("isError"):
            raise RuntimeError(f"A failing call must not be timed: {reply}")
        return reply["result"]

    def rate(self, in_flight: int, seconds: float) -> float:
        call = {"name": "bench_1", "arguments": ARGUMENTS}
        started, sent, answered = time.perf_counter(), 0, 0
        while (going := time.perf_counter() - started < seconds) or answered < sent:
            if going and sent - answered < in_flight:
                self.send("tools/call", call)
                sent += 1
            else:
                self.result()
                answered += 1
        return answered / (time.perf_counter() - started)


def measure(setup: Setup, contender: str, *, calls: bool) -> dict[str, float]:
    started = time.perf_counter()
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(setup.command(contender), env=setup.env, **pipes) as process:
        try:
            client = _Client(process)
            client.send("initialize", HELLO)
            client.result()
            client.send("notifications/initialized", {})
            client.send("tools/list", {})
            listed = len(client.result()["tools"])
            figures = {"start": time.perf_counter() - started, "memory": _megabytes(process.pid)}
            if listed != setup.tools:
                raise RuntimeError(f"{contender} listed {listed} of {setup.tools} tools")
            if calls:
                client.rate(1, 0.5)  # loads the plugin, and warms up
                figures |= {"serial": client.rate(1, 1), "pipelined": client.rate(32, 1)}
                figures["memory after"] = _megabytes(process.pid)
            return figures
        finally:
            process.kill()


def _megabytes(pid: int) -> float:
    [kilobytes] = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) / 1024
