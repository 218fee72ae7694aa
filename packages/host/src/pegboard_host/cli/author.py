"""The commands for a plugin's author."""

import os
from pathlib import Path

from pegboard.authoring.project import Project
from pegboard_host.building import build_project, stale_files
from pegboard_host.cli.output import say, tell


def build(folder: Path = Path(), /, *, check: bool = False) -> int:
    """Write a plugin's manifest, and bring its entry point into line.

    Args:
        folder: The plugin's project folder.
        check: Write nothing, and fail if anything is stale.
    """
    project = Project.at(folder)
    changed = list(stale_files(project)) if check else build_project(project)
    for path in map(os.path.relpath, changed):
        if check:
            tell(f"{path} is stale. Run `pegboard build {folder}`.")
        else:
            say(f"Wrote {path}")
    if not changed:
        say("Up to date.")
    return int(check and bool(changed))
