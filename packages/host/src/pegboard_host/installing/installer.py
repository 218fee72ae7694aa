"""Installing and removing. One atomic write of the record is what makes either happen."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from pegboard import Board, Manifest, NotFound, PermissionDenied, did_you_mean
from pegboard.core.disk import write_atomically
from pegboard.core.manifest import Json
from pegboard.runtime.library import INSTALLED_FOLDER, RECORD_FORMAT
from pegboard_host.installing import consent
from pegboard_host.installing.candidate import Candidate
from pegboard_host.installing.fetching import fetch
from pegboard_host.installing.uv import unpack
from pegboard_host.sandbox.confine import is_available
from pegboard_host.validation.declaration import tool_owners

# Gets the manifest, where it is from, the rights to agree to, and whether this is an update.
Agree = Callable[[Manifest, str, list[str], bool], bool]


class Installer:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._folder = board.caller.shared.state / INSTALLED_FOLDER

    def install(
        self,
        source: str,
        agree: Agree,
        *,
        trust: bool = False,
        index: str | None = None,
        hub: str | None = None,
    ) -> Json:
        with self._alone(), tempfile.TemporaryDirectory() as scratch:
            work, environment = Path(scratch), self._folder / f"env-{os.urandom(6).hex()}"
            fetched = fetch(source, work, index=index, hub=hub, trust=trust)
            candidate = Candidate.unpack(fetched, environment, work)
            manifest, old = candidate.manifest, self._record(candidate.manifest.id)
            self._check_place(candidate, old)
            confined = _can_confine(manifest, trust)

            rights = consent.rights(manifest, self._board, confined=confined)
            same_source = old is not None and old["origin"] == fetched.origin
            if old and same_source:
                new = [right for right in rights if right not in old["rights"]]
            else:
                new = rights + consent.inherited(manifest, self._board)
            if (new or not same_source) and not agree(manifest, fetched.origin, new, same_source):
                raise PermissionDenied("Not agreed to, so nothing was changed.")

            libraries = candidate.pin_libraries(work)
            unpack(libraries, environment / "libraries", work, fetched.index)
            record = {
                "format": RECORD_FORMAT,
                "origin": fetched.origin,
                "distribution": candidate.distribution,
                "version": candidate.version,
                "sha256": fetched.hashes,
                "libraries": libraries,
                "environment": environment.name,
                "target": candidate.target,
                "trusted": not confined,
                "rights": rights,
                "borrowed": consent.borrowed_tools(manifest, self._board),
                "manifest": manifest.to_json(),
            }
            write_atomically(self._path(manifest.id), json.dumps(record, indent=1).encode())
            return record

    def uninstall(self, id: str) -> None:
        with self._alone():
            installed = [path.stem for path in self._folder.glob("*.json")]
            if id in installed:
                self._path(id).unlink()
            elif id in self._board.caller.shared.library.ids():
                raise PermissionDenied(
                    f"{id} came with Pegboard or from pip. Hide it with `pegboard deny '{id}_*'`."
                )
            else:
                raise NotFound(f"No plugin {id} is installed.{did_you_mean(id, installed)}")

    def _check_place(self, candidate: Candidate, old: Json | None) -> None:
        id, library = candidate.manifest.id, self._board.caller.shared.library
        accounts = self._board.caller.config.plugins
        if old and old["distribution"] != candidate.distribution:
            raise PermissionDenied(
                f"The id {id} belongs to {old['distribution']}, from {old['origin']}. To replace "
                f"it, run `pegboard uninstall {id}` first."
            )
        if (not old and id in library.ids()) or accounts.get(id, {}).get("plugin", id) != id:
            raise PermissionDenied(f"You already have a plugin or account {id}, so it was refused.")
        owners = tool_owners(library, but=id) | {
            name: entry.account.name
            for name, entry in self._board.caller.entries.items()
            if entry.account.manifest.id != id
        }
        if taken := next((s.name for s in candidate.manifest.tools if s.name in owners), None):
            raise PermissionDenied(
                f"{owners[taken]} already has a tool {taken}, so it was refused."
            )
        fetched = candidate.fetched
        again = old and (old["origin"], old["version"]) == (fetched.origin, candidate.version)
        if old and again and fetched.published and not {*old["sha256"]} & {*fetched.hashes}:
            raise PermissionDenied(
                f"Version {candidate.version} no longer matches its recorded hash, so it was "
                "refused. Ask its author what changed."
            )

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.json"

    def _record(self, id: str) -> Json | None:
        path = self._path(id)
        return json.loads(path.read_bytes()) if path.exists() else None

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """One change at a time. Afterwards, drop each environment that no record names."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(exist_ok=True)
        with FileLock(self._folder / ".lock"):
            try:
                yield
            finally:
                records = "".join(path.read_text("utf-8") for path in self._folder.glob("*.json"))
                for environment in self._folder.glob("env-*"):
                    if f'"{environment.name}"' not in records:
                        shutil.rmtree(environment, ignore_errors=True)


def _can_confine(manifest: Manifest, trust: bool) -> bool:
    wants = manifest.permissions
    if wants.sockets or wants.processes:
        reason = f"{manifest.id} asks for raw sockets or processes, which no sandbox can allow"
    elif not is_available():
        reason = "This system has no sandbox (it takes Linux with Landlock, and libseccomp)"
    else:
        return True
    if not trust:
        raise PermissionDenied(f"{reason}. To run it with all of your rights, pass --trust.")
    return False
