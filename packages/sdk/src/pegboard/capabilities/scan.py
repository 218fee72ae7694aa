"""Finding files by name and by content."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pegboard.capabilities.processes import run_program
from pegboard.capabilities.roots import Roots
from pegboard.core.errors import InvalidArguments
from pegboard.core.text import text_encoding
from pegboard.core.threads import in_thread

if TYPE_CHECKING:
    import regex

T = TypeVar("T")
MAX_SEARCHED_BYTES = 100_000_000
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")
_SECONDS_PER_MATCH = 5
_SHOWN_CHARACTERS = 300


@dataclass(frozen=True)
class Match:
    path: str
    line: int
    text: str


@dataclass
class Matches:
    """`more` is set when the limit was reached. `skipped` files were unreadable or over 100 MB."""

    matches: list[Match] = field(default_factory=list)
    more: bool = False
    skipped: list[str] = field(default_factory=list)


async def find_files(roots: Roots, start: Path, glob: str, limit: int) -> list[str]:
    wanted = _glob_filter(glob, start)
    return await _stoppable(
        lambda stop: list(itertools.islice(filter(wanted, _walk(roots, str(start), stop)), limit))
    )


async def search_files(
    roots: Roots, start: Path, pattern: str, glob: str, ignore_case: bool, limit: int
) -> Matches:
    import regex  # unlike `re`, it can be given a time limit

    pattern = unicodedata.normalize("NFC", pattern)
    try:
        compiled = regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE * ignore_case))
    except regex.error as error:
        raise InvalidArguments(
            f"The pattern is not a regular expression ({error}). Put \\ before ( [ * and the like."
        ) from None
    wanted = _glob_filter(glob, start)
    shortlist = await _shortlist(roots, start, pattern, ignore_case)

    def work(stop: threading.Event) -> Matches:
        found = Matches()
        paths = _walk(roots, str(start), stop) if shortlist is None else shortlist
        for path in filter(wanted, paths):
            if stop.is_set():
                break
            try:
                for number, line in _matching_lines(_read_text(path), compiled):
                    if len(found.matches) == limit:
                        found.more = True
                        return found
                    found.matches.append(Match(roots.show(path), number, line))
            except TimeoutError:
                raise InvalidArguments("The pattern is too slow to match. Simplify it.") from None
            except OSError:
                found.skipped.append(roots.show(path))
        return found

    return await _stoppable(work)


async def _stoppable(work: Callable[[threading.Event], T]) -> T:
    stop = threading.Event()
    try:
        return await in_thread(work, stop)
    finally:
        stop.set()


def _walk(roots: Roots, path: str, stop: threading.Event) -> Iterator[str]:
    """Regular files, depth first and by name."""
    if os.path.isfile(path):
        yield path
        return
    try:
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        if stop.is_set() or roots.is_protected(entry.path):
            continue
        if entry.is_file(follow_symlinks=False):
            yield entry.path
        elif entry.is_dir(follow_symlinks=False) and not _is_skipped(entry.name):
            yield from _walk(roots, entry.path, stop)


def _is_skipped(folder: str) -> bool:
    return folder.startswith(".") or folder in _SKIPPED_FOLDERS


def _glob_filter(glob: str, start: Path) -> Callable[[str], bool]:
    if glob == "*":
        return lambda path: True
    from wcmatch import glob as globs

    flags = globs.GLOBSTAR | globs.BRACE | globs.DOTGLOB | globs.IGNORECASE | globs.MATCHBASE
    matcher = globs.compile(unicodedata.normalize("NFC", glob.removeprefix("./")), flags=flags)
    skip = len(os.path.join(start if start.is_dir() else start.parent, ""))
    return lambda path: matcher.match(unicodedata.normalize("NFC", path[skip:]))


async def _shortlist(
    roots: Roots, start: Path, pattern: str, ignore_case: bool
) -> Iterable[str] | None:
    """The files worth opening, if ripgrep is there to tell quickly. It never decides a match."""
    program = shutil.which("rg")
    if not program or not start.is_dir() or not pattern.isascii():
        return None
    command = [program, "--no-config", "--no-ignore", "--hidden", "--crlf", "-l", "--null"]
    command += [f"--glob=!{name}/" for name in (".*", *_SKIPPED_FOLDERS)]
    command += ["--ignore-case" if ignore_case else "--case-sensitive", "-e", pattern]
    if re.search(r"\.|\\[a-zA-Z]|\[\^", pattern):  # these may stand for a byte that is not UTF-8
        command += ["-e", f"(?-u:{pattern})"]
    done = await run_program([*command, "."], cwd=str(start), max_bytes=50_000_000)
    if done.exit_code not in (0, 1) or done.truncated or "\ufffd" in done.stdout:
        return None  # syntax that it lacks, or a file that it could not read or name
    names = sorted(name[2:].split(os.sep) for name in done.stdout.split("\0") if name)
    return (
        os.path.join(start, *parts)
        for parts in names
        if not any(
            map(roots.is_protected, itertools.accumulate(parts, os.path.join, initial=str(start)))
        )
    )


def _read_text(path: str) -> str:
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_SEARCHED_BYTES:
            raise OSError("too large")
        data = file.read()
    encoding = text_encoding(data)
    text = data.decode(encoding, "replace") if encoding else ""
    # macOS writes é as two characters, and a person types it as one.
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")


def _matching_lines(text: str, pattern: regex.Pattern[str]) -> Iterator[tuple[int, str]]:
    number, counted, position = 1, 0, 0
    while position < len(text):
        match = pattern.search(text, position, timeout=_SECONDS_PER_MATCH, concurrent=True)
        if not match:
            return
        start = text.rfind("\n", 0, match.start()) + 1
        end = text.find("\n", match.start())
        end = len(text) if end < 0 else end
        position = end + 1
        if match.end() > end:  # a match lies within one line
            match = pattern.search(text, start, end, timeout=_SECONDS_PER_MATCH, concurrent=True)
        if match and start < len(text):
            number += text.count("\n", counted, start)
            counted = start
            yield number, _around(text, start, end, match.start())


def _around(text: str, start: int, end: int, at: int) -> str:
    """The line or, if it is long, the part of it near the match."""
    if end - start <= _SHOWN_CHARACTERS:
        return text[start:end]
    left = max(start, at - _SHOWN_CHARACTERS // 3)
    right = min(end, left + _SHOWN_CHARACTERS)
    return "…" * (left > start) + text[left:right] + "…" * (right < end)
