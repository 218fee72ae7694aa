"""Builds the wheels of everything that is released."""

import subprocess
import sys
from pathlib import Path


def build_wheels(root: Path, folder: Path) -> list[Path]:
    for old in folder.glob("pegboard*.whl"):
        old.unlink()
    subprocess.run(
        ["uv", "build", "-q", "--all-packages", "--wheel", "-o", folder], cwd=root, check=True
    )
    for private in folder.glob("pegboard_workspace-*"):
        private.unlink()
    return sorted(folder.glob("*.whl"))


if __name__ == "__main__":
    print(f"{len(build_wheels(Path(), Path(sys.argv[1]).absolute()))} wheels in {sys.argv[1]}")
