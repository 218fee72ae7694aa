"""`ctx.files`: the granted folders."""

from __future__ import annotations

import builtins
import errno
import itertools
import os
import stat
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from pegboard.capabilities.roots import Roots
from pegboard.capabilities.scan import Matches, find_files, search_files
from pegboard.core.disk import move_whole, write_atomically
from pegboard.core.errors import InvalidArguments, NotFound, OutputTooLarge, PermissionDenied
from pegboard.core.text import did_you_mean
from pegboard.core.threads import in_thread

MAX_READ_BYTES = 100_000_000
T = TypeVar("T")


@dataclass(frozen=True)
class FileInfo:
    """One entry of a folder. `path` can be passed back to any method."""

    path: str
    kind: Literal["file", "folder", "link", "other"]
    size: int
    modified: datetime


def _to_system_trash(path: Path) -> None:
    from send2trash import send2trash

    send2trash(path)


class Files:
    """The granted folders. A relative path belongs to the first of them that has it."""

    def __init__(
        self, roots: Roots, refusal: str | None, trash: Callable[[Path], None] | None = None
    ) -> None:
        self._roots = roots
        self._refusal = refusal  # why this call may not write
        self._trash = trash or _to_system_trash

    async def roots(self) -> builtins.list[str]:
        """The granted folders, as absolute paths."""
        return [str(folder) for folder in self._roots.folders]

    async def stat(self, path: str) -> FileInfo | None:
        """What is at `path`, or None."""
        real = self._roots.resolve(path)
        with _plain_errors(path):
            return self._info(real) if os.path.lexists(real) else None

    async def read(self, path: str, *, offset: int = 0, length: int | None = None) -> bytes:
        """A file's bytes, or `length` of them from `offset`. At most 100 MB at once."""
        real = self._existing_file(path)

        def work() -> bytes:
            with open(real, "rb", opener=_open_without_following) as file:
                left = max(os.fstat(file.fileno()).st_size - offset, 0)
                wanted = left if length is None else min(max(length, 0), left)
                if wanted > MAX_READ_BYTES:
                    raise OutputTooLarge(
                        f"{path} is over {MAX_READ_BYTES // 10**6} MB. Search it, or split it."
                    )
                file.seek(offset)
                return file.read(wanted)

        return await _on_disk(path, work)

    @asynccontextmanager
    async def local(self, path: str) -> AsyncIterator[Path]:
        """Lend one checked file, for reading, to a library that needs a real path."""
        yield self._existing_file(path)

    async def list(self, path: str = ".") -> builtins.list[FileInfo]:
        """A folder's entries, by name."""
        real = self._existing(path)

        def work() -> builtins.list[FileInfo]:
            entries = sorted(real.iterdir(), key=lambda entry: entry.name)
            return [self._info(item) for item in entries if not self._roots.is_protected(item)]

        return await _on_disk(path, work)

    async def find(
        self, glob: str, path: str = ".", *, limit: int = 1000
    ) -> builtins.list[FileInfo]:
        """Files below `path` whose name, or whose path if `glob` has a slash, matches.

        Links, hidden folders, `node_modules` and `__pycache__` are passed over.
        """
        found = await find_files(self._roots, self._existing(path), glob, limit)
        return await _on_disk(path, lambda: [self._info(Path(item)) for item in found])

    async def search(
        self,
        pattern: str,
        path: str = ".",
        *,
        glob: str = "*",
        ignore_case: bool = False,
        limit: int = 100,
    ) -> Matches:
        """Lines that match a regular expression, in the text files that `find` would give."""
        start = self._existing(path)
        return await search_files(self._roots, start, pattern, glob, ignore_case, limit)

    async def write(self, path: str, data: bytes, *, overwrite: bool = False) -> FileInfo:
        """Write a whole file atomically, making its folders."""
        real = self._writable(path)
        if os.path.lexists(real):
            self._existing_file(path)
            if not real.stat().st_mode & 0o222:
                raise PermissionDenied(f"{path} is read-only. Ask the user to make it writable.")
        await _on_disk(path, lambda: write_atomically(real, data, overwrite=overwrite))
        return self._info(real)

    async def check_writable(self, path: str) -> None:
        """Raise what writing a new file there would, before work that costs money is done."""
        folder = next(parent for parent in self._writable(path).parents if os.path.lexists(parent))
        with _plain_errors(path):
            if not folder.is_dir():
                raise NotADirectoryError
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EACCES, "its folder is read-only")

    async def write_new(self, path: str, data: bytes) -> FileInfo:
        """Write to `path` or, if that is taken, to `name-2.ext`, `name-3.ext` and so on."""
        stem, suffix = os.path.splitext(self._writable(path))
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))

        def work() -> Path:
            while True:
                if not os.path.lexists(name := next(names) + suffix):
                    real = self._writable(name)
                    try:
                        write_atomically(real, data, overwrite=False)
                    except FileExistsError:
                        if not os.path.lexists(real):  # a file is in the way of its folder
                            raise
                    else:
                        return real

        return self._info(await _on_disk(path, work))

    async def move(self, source: str, destination: str, *, overwrite: bool = False) -> FileInfo:
        """Move or rename a file or folder. `destination` is its whole new path."""
        old, new = await self._removable(source), self._writable(destination, follow=False)
        if new.is_relative_to(old):
            raise InvalidArguments(f"{source} cannot move onto or into itself. Pick another path.")
        if new.is_dir():
            raise InvalidArguments(
                f"{destination} is a folder. Give the whole new path, such as "
                f"{self._roots.show(new / old.name)}."
            )

        def work() -> None:
            new.parent.mkdir(parents=True, exist_ok=True)
            move_whole(old, new, overwrite=overwrite)

        await _on_disk(destination, work)
        return self._info(new)

    async def delete(self, path: str) -> None:
        """Move a file or folder to the system's trash."""
        real = await self._removable(path)
        await _on_disk(path, lambda: self._trash(real))

    def _writable(self, path: str, *, follow: bool = True) -> Path:
        if self._refusal:
            raise PermissionDenied(self._refusal)
        return self._roots.resolve(path, changing=True, follow=follow)

    async def _removable(self, path: str) -> Path:
        real = _must_exist(path, self._writable(path, follow=False))
        if any(root.is_relative_to(real) for root in self._roots.folders):
            raise PermissionDenied(f"{path} is a granted folder. Name something inside it.")
        # Moving a folder would carry its protected files out from under their protection.
        carried = [] if real.is_symlink() else await in_thread(self._roots.protected_inside, real)
        if carried:
            raise PermissionDenied(f"{path} holds credential files. Ask the user to move it.")
        return real

    def _existing(self, path: str) -> Path:
        return _must_exist(path, self._roots.resolve(path))

    def _existing_file(self, path: str) -> Path:
        real = self._existing(path)
        if not real.is_file():
            kind = "a folder" if real.is_dir() else "not a regular file"
            raise InvalidArguments(f"{path} is {kind}. Name a file.")
        return real

    def _info(self, path: Path) -> FileInfo:
        status = path.lstat()
        return FileInfo(
            self._roots.show(path),
            _KINDS.get(stat.S_IFMT(status.st_mode), "other"),
            status.st_size,
            datetime.fromtimestamp(int(status.st_mtime), UTC),
        )


_KINDS: dict[int, Literal["file", "folder", "link"]] = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "folder",
    stat.S_IFLNK: "link",
}


def _must_exist(path: str, real: Path) -> Path:
    if os.path.lexists(real):
        return real
    siblings = os.listdir(real.parent)[:2000] if os.path.isdir(real.parent) else []
    hint = did_you_mean(real.name, (name for name in siblings if not name.startswith(".")))
    raise NotFound(f"{path} does not exist.{hint or ' List its folder to see what does.'}")


def _open_without_following(name: str, flags: int) -> int:
    """The path was resolved already, so a link here was put in place since."""
    return os.open(name, flags | getattr(os, "O_NOFOLLOW", 0))


async def _on_disk(path: str, work: Callable[[], T]) -> T:
    with _plain_errors(path):
        return await in_thread(work)


@contextmanager
def _plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InvalidArguments(
            f"{path} already exists, and was left as it is. Pick another name, or set overwrite."
        ) from None
    except FileNotFoundError:
        raise NotFound(f"{path} changed while it was in use. Try again.") from None
    except NotADirectoryError:
        raise InvalidArguments(f"{path} is a file where a folder is needed. Check it.") from None
    except OSError as error:
        raise PermissionDenied(
            f"The system refused {path}: {error.strerror or error}. Nothing was changed. Ask the "
            "user to check the disk and its permissions."
        ) from None
