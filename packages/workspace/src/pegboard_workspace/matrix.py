"""Which packages a change can affect. It needs only the standard library, so CI runs it first.

Usage: matrix.py [BASE]    prints a JSON list of package names; all of them without a base
"""

import json
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_ONLY_THE_WORKSPACE_READS = ("docs/", "registry/", "README.md", "CONTRIBUTING.md")


@dataclass(frozen=True)
class Package:
    name: str
    folder: str
    needs: frozenset[str]
    tests_need: frozenset[str]


def packages(root: Path) -> list[Package]:
    found = []
    for path in sorted(
        [*root.glob("packages/*/pyproject.toml"), *root.glob("packages/plugins/*/*/pyproject.toml")]
    ):
        settings = tomllib.loads(path.read_text("utf-8"))
        found.append(
            Package(
                name=settings["project"]["name"],
                folder=path.parent.relative_to(root).as_posix(),
                needs=_names(settings["project"].get("dependencies", ())),
                tests_need=_names(settings.get("dependency-groups", {}).get("dev", ())),
            )
        )
    return found


def _names(requirements: Iterable[str]) -> frozenset[str]:
    return frozenset(re.split(r"[^\w.-]", requirement)[0] for requirement in requirements)


def affected(everything: list[Package], changed: Iterable[str]) -> list[str]:
    hit = set()
    for path in changed:
        owner = next((item for item in everything if path.startswith(f"{item.folder}/")), None)
        if not owner and not path.startswith(_ONLY_THE_WORKSPACE_READS):
            return [item.name for item in everything]  # a shared file, or a deleted package
        hit |= {"pegboard-workspace", *([owner.name] if owner else [])}  # it tests the whole
    while more := {item.name for item in everything if item.needs & hit} - hit:
        hit |= more
    return [item.name for item in everything if item.name in hit or item.tests_need & hit]


def changed_since(base: str) -> list[str]:
    command = ["git", "diff", "--name-only", "--no-renames", "-z", f"{base}...HEAD"]
    return list(filter(None, subprocess.check_output(command, text=True).split("\0")))


if __name__ == "__main__":
    base = "".join(sys.argv[1:2])
    print(
        json.dumps(affected(packages(Path()), changed_since(base) if base else ["pyproject.toml"]))
    )
