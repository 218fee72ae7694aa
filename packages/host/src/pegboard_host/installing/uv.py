"""uv, with wheels only, and with no settings from the folder of the plugin at hand."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from uv import find_uv_bin

from pegboard import UpstreamError


def run_uv(doing: str, *arguments: str | Path, cwd: Path) -> str:
    done = subprocess.run(
        [find_uv_bin(), "--color=never", *arguments],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise UpstreamError(f"Could not {doing}, so nothing was changed.\n{done.stderr.strip()}")
    return done.stdout


def _wheels_only(index: str | None) -> list[str]:
    options = ["--python", sys.executable, "--only-binary", ":all:", "--no-sources"]
    return options + (["--index", index] if index else [])


def pin(
    requirements: Sequence[str],
    work: Path,
    index: str | None,
    *,
    without: Iterable[str] = (),
    alone: bool = False,
) -> str:
    """Exact versions with their hashes, for the requirements and, unless `alone`, theirs."""
    (work / "wanted.txt").write_text("\n".join(requirements), "utf-8")
    (work / "excluded.txt").write_text("\n".join(without), "utf-8")
    options = ["--generate-hashes", "--no-header", "--no-annotate", "--excludes", "excluded.txt"]
    options += ["--no-deps"] * alone + _wheels_only(index)
    doing = f"find wheels for {', '.join(requirements)}"
    return run_uv(doing, "pip", "compile", "wanted.txt", *options, cwd=work)


def unpack(pinned: str, target: Path, work: Path, index: str | None) -> None:
    """Unpack exactly these wheels, checking each hash. None of their code runs."""
    target.mkdir(parents=True, exist_ok=True)
    if pinned.strip():
        (work / "pinned.txt").write_text(pinned, "utf-8")
        # Copies, since a file linked to uv's cache would be shared with other environments.
        options = ["--require-hashes", "--no-deps", "--compile-bytecode", "--link-mode=copy"]
        command = ["pip", "install", "-r", "pinned.txt", "--target", str(target), *options]
        run_uv("install the wheels", *command, *_wheels_only(index), cwd=work)
