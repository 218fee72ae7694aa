"""From whatever the user named to one wheel with a known hash."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import parse_qs, urlsplit, urlunsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from pegboard import ConfigError, PermissionDenied, UpstreamError
from pegboard.core.manifest import Json
from pegboard_host.installing import registry
from pegboard_host.installing.uv import pin, run_uv

_NOT_SOURCE = (".git", ".venv", "dist", "__pycache__", ".*_cache", "node_modules")


@dataclass(frozen=True)
class Fetched:
    origin: str  # where it is from, the same from one version to the next
    pinned: str  # a requirement line with its hashes
    index: str | None = None
    listed: Json | None = None  # the manifest that the registry has for it
    published: bool = False  # then one version must always be the same file

    @property
    def hashes(self) -> list[str]:
        return re.findall(r"--hash=sha256:(\w+)", self.pinned)


def fetch(source: str, work: Path, *, index: str | None, hub: str | None, trust: bool) -> Fetched:
    path = Path(source).expanduser()
    if source.startswith("hub:"):
        entry = registry.look_up(source.removeprefix("hub:"), hub)
        return Fetched(source, entry.pinned, index or entry.index, entry.manifest, True)
    if re.match(r"git\+|git@|ssh://|https?://|file://", source):
        origin, folder = _clone(source, work)
        return Fetched(origin, pinned_file(build_wheel(folder, work, trust=trust)), index)
    if path.is_dir():
        return Fetched(
            str(path.resolve()), pinned_file(build_wheel(path, work, trust=trust)), index
        )
    if path.is_file():
        return Fetched(str(path.resolve().parent), pinned_file(path), index)
    try:
        requirement = Requirement(source)
    except InvalidRequirement:
        requirement = None
    if not requirement or requirement.url or source.endswith(".whl"):
        raise ConfigError(
            f"{source} is not a folder, wheel, git URL, package name or hub:owner/id. Check it."
        )
    origin = f"{canonicalize_name(requirement.name)} from {_without_login(index or 'your index')}"
    return Fetched(origin, pin([source], work, index, alone=True), index, published=True)


def pinned_file(wheel: Path) -> str:
    try:
        name = parse_wheel_filename(wheel.name)[0]
    except InvalidWheelFilename:
        raise ConfigError(f"{wheel} is not a wheel. Name a .whl file, or a folder.") from None
    return f"{name} @ {wheel.resolve().as_uri()} --hash=sha256:{sha256_of(wheel)}"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _without_login(address: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", address)


def _clone(source: str, work: Path) -> tuple[str, Path]:
    address, _, fragment = source.removeprefix("git+").partition("#")
    revision, inner = "HEAD", parse_qs(fragment).get("subdirectory", [""])[0]
    if "://" in address and "@" in (parts := urlsplit(address)).path:
        path, _, revision = parts.path.rpartition("@")
        address = urlunsplit(parts._replace(path=path))
    clone = work / "clone"
    git = ["git", "-C", str(clone), "-c", "core.symlinks=false", "-c", "protocol.ext.allow=never"]
    clone.mkdir()
    fetching = ["fetch", "-q", "--depth=1", "--", address, revision]
    for step in (["init", "-q"], fetching, ["checkout", "-q", "FETCH_HEAD"]):
        done = subprocess.run([*git, *step], capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise UpstreamError(f"git could not fetch it: {_without_login(done.stderr.strip())}")
    if _leaves(inner):
        raise ConfigError("subdirectory= must name a folder inside the repository.")
    return _without_login(address) + f"#{inner}" * bool(inner), clone / inner


def build_wheel(folder: Path, work: Path, *, trust: bool) -> Path:
    if not trust:
        if reason := _why_building_is_unsafe(folder):
            raise PermissionDenied(
                f"Building this plugin is not safe: {reason}. Ask its author for a wheel or, if "
                "you trust them, pass --trust."
            )
        # In a copy, so that no interpreter or setting in or above its folder is picked up.
        ignored = shutil.ignore_patterns(*_NOT_SOURCE)
        folder = shutil.copytree(folder, work / "source", symlinks=True, ignore=ignored)
    options = [
        "--wheel",
        "--no-sources",
        "--python",
        sys.executable,
        "--out-dir",
        str(work / "out"),
    ]
    options += [] if trust else ["--no-config"]
    run_uv("build the plugin", "build", folder.absolute(), *options, cwd=work)
    return next((work / "out").glob("*.whl"))


def _why_building_is_unsafe(folder: Path) -> str | None:
    """uv's own backend only copies files, so it is safe as long as they are the project's."""
    try:
        settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))
        system = settings.get("build-system", {})
        needs = [Requirement(text) for text in system.get("requires", ())]
    except (OSError, ValueError, TypeError) as error:
        return f"its pyproject.toml cannot be read ({error})"
    only_uv = [(canonicalize_name(need.name), need.url) for need in needs] == [("uv-build", None)]
    if system.get("build-backend") != "uv_build" or "backend-path" in system or not only_uv:
        return "its build backend would run code of its choosing"
    project, layout = settings.get("project", {}), settings.get("tool", {}).get("uv", {})
    named = [project.get(key) for key in ("readme", "license", "license-files")]
    if any(map(_leaves, _texts([*named, layout.get("build-backend")]))):
        return "it packs files from outside its folder"
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NOT_SOURCE]
        if link := next((n for n in folders + files if Path(parent, n).is_symlink()), None):
            return f"{link} is a link, which could pack one of your own files"
    return None


def _texts(value: Any) -> list[str]:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for item in items for text in _texts(item)]


def _leaves(path: str) -> bool:
    parsed = PureWindowsPath(path)  # which understands both kinds of slash
    return bool(parsed.anchor) or ".." in parsed.parts
