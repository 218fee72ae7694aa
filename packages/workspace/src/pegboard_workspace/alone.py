"""Tests one package with only its own dependencies installed, so that an undeclared one shows."""

import os
import subprocess
import sys
from pathlib import Path

from pegboard import did_you_mean
from pegboard_workspace.matrix import packages


def main(name: str, *pytest_options: str) -> int:
    known = {item.name.removeprefix("pegboard-"): item for item in packages(Path())}
    if not (package := known.get(name.removeprefix("pegboard-").replace("_", "-"))):
        sys.exit(f"There is no package {name}.{did_you_mean(name, known)}")
    # The workspace's tests are of the whole.
    scope = (
        ["--all-packages"] if package.name == "pegboard-workspace" else ["--package", package.name]
    )
    place = f".nox/{package.name}"  # its own, so that two packages can be tested at once
    env = os.environ | {"UV_PROJECT_ENVIRONMENT": place, "VIRTUAL_ENV": place}
    python, runner = ["--python", sys.executable], ["--with", "pytest", "--with", "respx"]
    command = ["uv", "run", "-q", "--exact", "--all-extras", *scope, *python, *runner]
    return subprocess.call([*command, "pytest", "-q", package.folder, *pytest_options], env=env)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
