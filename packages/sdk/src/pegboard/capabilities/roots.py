"""Which paths a plugin may touch."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterable
from pathlib import Path

from pegboard.core.errors import InvalidArguments, PermissionDenied

_CREDENTIAL_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".git-credentials", ".npmrc"),
    *(".pypirc", ".pgpass", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"),
    *(".password-store", "id_rsa", "id_dsa", "id_ecdsa*", "id_ed25519*"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.kdbx", "*.keystore"),
)
_CREDENTIAL = re.compile("|".join(map(fnmatch.translate, _CREDENTIAL_NAMES)), re.IGNORECASE)
_HARMLESS = re.compile(r"\.env\.(example|sample|template)|.*\.pub", re.IGNORECASE)


def is_credential(name: str) -> bool:
    name = _as_opened(name)
    return bool(_CREDENTIAL.match(name)) and not _HARMLESS.fullmatch(name)


def _as_opened(name: str) -> str:
    """Windows opens `.env.` and `.env::$DATA` as `.env`."""
    return name.partition(":")[0].rstrip(". ") if os.name == "nt" else name


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Roots:
    """The granted folders, less Pegboard's own files and anything that holds credentials."""

    def __init__(self, folders: Iterable[str | Path], own: Iterable[Path] = ()) -> None:
        self.folders = list(dict.fromkeys(_real(os.path.expanduser(item)) for item in folders))
        self.own = [_real(path) for path in own]
        # Folded, because macOS and Windows open a name in any case.
        self._own = {str(path).casefold() for path in self.own}

    def resolve(self, path: str, *, changing: bool = False, follow: bool = True) -> Path:
        """The real place that `path` names, if the plugin may go there.

        With `follow` off, a link in last place is itself the result.
        """
        if not self.folders:
            raise PermissionDenied(
                "No folder is granted. Pass --root DIR, or list folders under `roots` in the "
                "config."
            )
        if "\0" in path or len(path) > 4096:
            raise InvalidArguments("That is not a path. Give one such as notes/todo.md.")
        given = self._anchor(Path(os.path.expanduser(path)), changing)
        keep_last = not follow and given.name not in ("", "..")
        real = _real(given.parent) / given.name if keep_last else _real(given)

        if not any(real.is_relative_to(root) for root in self.folders):
            granted = ", ".join(map(str, self.folders))
            raise PermissionDenied(
                f"{path} is outside the granted folders ({granted}). Use a path inside them, or "
                "ask the user to grant its folder with --root."
            )
        if is_credential(given.name) or any(map(self.is_protected, (real, *real.parents))):
            raise PermissionDenied(
                f"{path} holds credentials or Pegboard's own settings, which no tool may reach. "
                "Ask the user to open it."
            )
        if changing and any(_as_opened(part).lower() == ".git" for part in real.parts):
            raise PermissionDenied(f"Nothing is written under .git. Use git to change {path}.")
        return real

    def _anchor(self, path: Path, changing: bool) -> Path:
        """A relative path belongs to the first root that has it, or that has its folder."""
        if path.is_absolute():
            return path
        places = [root / path for root in self.folders]
        existing = [place for place in places if os.path.lexists(place)]
        if changing and len(set(map(_real, existing))) > 1:
            raise InvalidArguments(
                f"{path} is in several granted folders. Give the whole path: "
                f"{' or '.join(map(str, existing))}."
            )
        return (existing or [place for place in places if place.parent.is_dir()] or places)[0]

    def is_protected(self, path: str | Path) -> bool:
        """Whether this one entry is out of reach. Its parents are not looked at."""
        return is_credential(os.path.basename(path)) or str(path).casefold() in self._own

    def protected_inside(self, folder: Path, also: str = "") -> list[Path]:
        """Every entry under `folder` that is out of reach, or is called `also`."""
        found = []
        for parent, folders, files in os.walk(folder):
            names = folders + files
            hidden = {n for n in names if n == also or self.is_protected(os.path.join(parent, n))}
            found += [Path(parent, name) for name in sorted(hidden)]
            folders[:] = [name for name in folders if name not in hidden]
        return found

    def show(self, path: str | Path) -> str:
        """A short name that `resolve` takes back to the same place."""
        text, first = str(path), str(self.folders[0])
        if text == first:
            return "."
        prefix = os.path.join(first, "")
        if text.startswith(prefix) and not text.startswith("~", len(prefix)):
            return text.removeprefix(prefix).replace(os.sep, "/")
        return text
