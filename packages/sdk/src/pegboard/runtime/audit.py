"""The audit log: a JSON line for each call, and for a write one more before it starts."""

from __future__ import annotations

import io
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pegboard.core.manifest import Json
from pegboard.core.text import shorten
from pegboard.core.threads import in_thread

MAX_FILE_BYTES = 10_000_000  # for each of the current file and the one before it
_LONGEST_VALUE = 1_000
_MOST_ITEMS = 50


class AuditLog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "audit.jsonl"
        self._older = folder / "audit.1.jsonl"
        self._file: io.FileIO | None = None
        self._until_measured = 0  # bytes
        self._second = 0
        self._timestamp = ""

    def now(self) -> str:
        if (second := int(time.time())) != self._second:  # formatting is slow beside a fast call
            self._timestamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
            self._second = second
        return self._timestamp

    def append(self, line: bytes) -> io.FileIO:
        """Add a line in one write, so that those of several processes never interleave."""
        file = self._file or self._open()
        try:
            if file.write(line + b"\n") <= len(line):
                raise OSError("the disk is full")
        except OSError:
            self._file = None  # opening it again ends the torn line
            raise
        self._until_measured -= len(line)
        if self._until_measured < 0:  # asking for the size each time would slow a fast call
            self._until_measured = MAX_FILE_BYTES // 1000
            if file.tell() > MAX_FILE_BYTES:
                self._rotate(file)
        return file

    async def append_durably(self, line: bytes) -> None:
        if self._file and not self._is_current(self._file):  # rotated or deleted by another
            self._file = None
        file = self.append(line)  # if this rotates the log, only this name keeps the file open
        await in_thread(_sync, os.dup(file.fileno()))

    def _open(self) -> io.FileIO:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = io.FileIO(self.path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600))
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if file.read(1) != b"\n":
                file.write(b"\n")
        self._file = file
        return file

    def _is_current(self, file: io.FileIO) -> bool:
        try:
            return os.path.samestat(os.fstat(file.fileno()), self.path.stat())
        except FileNotFoundError:
            return False

    def _rotate(self, file: io.FileIO) -> None:
        self._file = None
        if self._is_current(file):
            with suppress(OSError):  # Windows refuses while another process has it open
                self.path.replace(self._older)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def calls(self) -> list[Json]:
        """Each call's last line, oldest first. A write that never ended stays "started"."""
        return list({line["id"]: line for line in self._lines()}.values())

    def _lines(self) -> Iterator[Json]:
        for path in (self._older, self.path):
            for line in path.read_bytes().splitlines() if path.exists() else ():
                with suppress(ValueError):  # torn by a crash or a full disk
                    yield json.loads(line)


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def abridged(value: Any) -> Any:
    """Arguments, short enough that one call cannot push the others out of the log."""
    if isinstance(value, str):
        return shorten(value, _LONGEST_VALUE)
    if isinstance(value, dict):
        fields = list(value.items())[:_MOST_ITEMS]
        return {shorten(name, _LONGEST_VALUE): abridged(item) for name, item in fields}
    if isinstance(value, list):
        more = [f"… {len(value) - _MOST_ITEMS} more"] if len(value) > _MOST_ITEMS else []
        return [abridged(item) for item in value[:_MOST_ITEMS]] + more
    return value
