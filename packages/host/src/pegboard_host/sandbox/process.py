"""One worker process: starting it, watching it and ending it."""

from __future__ import annotations

import asyncio
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from pegboard.capabilities.processes import HARMLESS_VARIABLES
from pegboard.runtime.library import Source
from pegboard_host.sandbox.channel import MAX_MESSAGE_BYTES, Channel, Handler
from pegboard_host.sandbox.confine import SCRATCH_BYTES

_IDLE_SECONDS = 300
_MOST_SCRATCH_FILES = 5_000
_NEEDED = ("pegboard", "pegboard_host", "pydantic", "msgspec")


class WorkerProcess(asyncio.SubprocessProtocol):
    def __init__(self, source: Source, handle: Handler) -> None:
        self.channel = Channel(self._write, handle)
        self.calls = 0
        self.ended = False
        self.retiring = False
        self.gone = asyncio.get_running_loop().create_future()
        self._source = source
        self._transport: asyncio.SubprocessTransport | None = None
        self._scratch = tempfile.mkdtemp(prefix="pegboard-worker-")
        self._busy_at = time.monotonic()

    async def start(self) -> None:
        try:
            await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *_command(self._source),
                cwd=self._scratch,
                env=_environment(self._source, self._scratch),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            self.end(f"could not be started ({error.strerror})")
            self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        if self.ended:
            transport.close()
        self._watch()

    def _write(self, data: bytes) -> None:
        pipe = self._transport and self._transport.get_pipe_transport(0)
        if isinstance(pipe, asyncio.WriteTransport):
            pipe.write(data)
            if pipe.get_write_buffer_size() > 2 * MAX_MESSAGE_BYTES:
                self.end("asked for more than it read")

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        try:
            self.channel.feed(data)
        except Exception as error:  # whatever it was, this worker no longer speaks the protocol
            self.end(f"sent something that is not a message ({type(error).__name__})")

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.end("exited, crashed or ran out of memory")

    def connection_lost(self, exc: Exception | None) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        if not self.gone.done():
            self.gone.set_result(None)

    def end(self, what_happened: str) -> None:
        self.ended = True
        self.channel.close(
            f"The plugin {self._source.manifest.id} {what_happened}. The next call starts it "
            "afresh; if this goes on, report it to its author."
        )
        if self._transport:
            self._transport.close()  # kills it

    def _watch(self) -> None:
        if self.calls:
            self._busy_at = time.monotonic()
        if time.monotonic() - self._busy_at > _IDLE_SECONDS:
            self.end("was idle")
        elif not self._source.trusted and _overfull(self._scratch):
            self.end("wrote too much to its temporary folder")
        if not self.ended:
            asyncio.get_running_loop().call_later(0.5, self._watch)

    def note_call(self, change: int) -> None:
        self.calls += change
        self._busy_at = time.monotonic()
        if self.retiring and not self.calls:
            self.end("was stopped")


def _overfull(folder: str) -> bool:
    size = count = 0
    for parent, folders, files in os.walk(folder):
        if (count := count + len(folders) + len(files)) > _MOST_SCRATCH_FILES or len(parent) > 500:
            return True
        for name in files:
            with suppress(OSError):
                size += os.lstat(os.path.join(parent, name)).st_size
    return size > SCRATCH_BYTES


def _command(source: Source) -> list[str]:
    assert source.environment
    # The SDK and its libraries come from the host, never from an index.
    specs = (importlib.util.find_spec(name) for name in _NEEDED)
    host = list(dict.fromkeys(str(Path(s.origin).parents[1]) for s in specs if s and s.origin))
    python = [sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")]
    settings = {
        "confined": not source.trusted,
        "host_paths": host,
        "own_paths": [str(source.environment / name) for name in ("plugin", "libraries")],
        "readable": [*host, *python],
    }
    bootstrap = str(Path(__file__).with_name("bootstrap.py"))
    return [sys.executable, "-I", "-S", "-B", "-X", "utf8", bootstrap, json.dumps(settings)]


def _environment(source: Source, scratch: str) -> dict[str, str]:
    names = HARMLESS_VARIABLES if source.trusted else ("TZ", "LD_LIBRARY_PATH")
    inherited = {name: os.environ[name] for name in names if name in os.environ}
    # Each arena and each BLAS thread reserves address space, which is what is limited.
    frugal = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1", "PYDANTIC_DISABLE_PLUGINS": "1"}
    return {"HOME": scratch, "TMPDIR": scratch} | frugal | inherited
