"""`ctx.run`: programs with a bare environment, bounded output and no survivors."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

from pegboard.core.errors import NotConfigured

MAX_OUTPUT_BYTES = 1_000_000
HARMLESS_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "TMPDIR", "SYSTEMROOT", "TEMP", "PATHEXT")


@dataclass(frozen=True)
class Confinement:
    """Runs a program under bubblewrap, on Linux. `also_read` is for an interpreter's own files."""

    network: bool = False
    also_read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finished:
    """How a program ended. Each stream keeps its first megabyte."""

    exit_code: int | None  # None if it was stopped at the timeout
    stdout: str
    stderr: str
    truncated: bool


async def run_program(
    command: list[str],
    stdin: bytes = b"",
    cwd: str | None = None,
    env: dict[str, str] | None = None,
    timeout: float | None = None,
    max_bytes: int = MAX_OUTPUT_BYTES,
) -> Finished:
    inherited = {name: os.environ[name] for name in HARMLESS_VARIABLES if name in os.environ}
    try:
        transport, collector = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Collector(max_bytes),
            *command,
            cwd=cwd,
            env=inherited | (env or {}),
            start_new_session=True,
        )
    except OSError as error:
        raise NotConfigured(
            f"Could not start {command[0]}: {error.strerror}. Install it, or put it on PATH."
        ) from None
    try:
        pipe = transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        pipe.write(stdin)
        pipe.write_eof()
        await asyncio.wait([collector.exited], timeout=timeout)
        exit_code = transport.get_returncode()
    finally:
        _end_tree(transport.get_pid())  # also what it left running, which holds the pipes open
        await asyncio.wait([collector.closed], timeout=1)
        transport.close()
    stdout, stderr = (collector.kept[fd].decode(errors="replace") for fd in (1, 2))
    return Finished(exit_code, stdout, stderr, collector.truncated)


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.kept = {1: bytearray(), 2: bytearray()}
        self.truncated = False
        self.exited = asyncio.get_running_loop().create_future()
        self.closed = asyncio.get_running_loop().create_future()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        room = self.max_bytes - len(self.kept[fd])
        self.kept[fd] += data[:room]
        self.truncated |= len(data) > room

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)


def _end_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
