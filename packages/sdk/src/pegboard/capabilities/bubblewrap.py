"""A command line that shows a program the system's files and the granted folders, and no more."""

import os
import shutil
from pathlib import Path

from pegboard.capabilities.processes import Confinement
from pegboard.capabilities.roots import Roots
from pegboard.core.errors import NotConfigured, ToolError

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
    *("/etc/localtime", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf"),
)
_FOR_THE_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs", "/etc/pki/tls/certs")
_SCRATCH_BYTES = 500_000_000


def confined(
    command: list[str], cwd: str, roots: Roots, writable: bool, confinement: Confinement
) -> list[str]:
    if not (program := shutil.which("bwrap")):
        raise NotConfigured("This runs only under bubblewrap, on Linux. Install bubblewrap.")
    line = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    line += ["--share-net"] * confinement.network
    line += ["--dev", "/dev", "--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp"]
    # Read-only, since root could otherwise change the kernel's settings there.
    line += ["--proc", "/proc", "--remount-ro", "/proc"]
    for path in (*_SYSTEM, *_FOR_THE_NETWORK * confinement.network, *confinement.also_read):
        line += ["--ro-bind-try", path, path]
    for place, options in sorted(_mounts(roots, "--bind" if writable else "--ro-bind").items()):
        line += [*options, str(place)]
    variables = ["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp"]
    return [*line, *variables, "--chdir", cwd, "--", *command]


def _mounts(roots: Roots, bind: str) -> dict[Path, list[str]]:
    mounts: dict[Path, list[str]] = {}
    covers: dict[Path, list[str]] = {}
    for root in filter(lambda folder: _may_enter(roots, folder), roots.folders):
        mounts[root] = [bind, str(root)]
        for path in roots.own:  # were it missing, the program could write one of its own there
            if path.is_relative_to(root) and not any(p in roots.own for p in path.parents):
                _make_if_missing(path)
        for path in roots.protected_inside(root, also=".git"):
            if not path.is_symlink():
                covers[path] = _cover(path)
            # A mount cannot be renamed, so this keeps a covered file where it is known to be.
            if path in roots.own:
                above = (parent for parent in path.parents if parent.is_relative_to(root))
                mounts |= {parent: [bind, str(parent)] for parent in above}
    return mounts | covers


def _may_enter(roots: Roots, folder: Path) -> bool:
    try:
        return roots.resolve(str(folder)).is_dir()
    except ToolError:
        return False


def _cover(path: Path) -> list[str]:
    if path.name == ".git":
        return ["--ro-bind", str(path)]
    if path.is_dir():
        return ["--tmpfs", str(path), "--remount-ro"]
    return ["--ro-bind", os.devnull]


def _make_if_missing(path: Path) -> None:
    if not os.path.lexists(path):
        (path.parent if path.suffix else path).mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
