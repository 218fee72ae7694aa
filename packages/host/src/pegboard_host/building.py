"""Keeping a project's manifest and entry point in line with its code."""

from pathlib import Path

import tomlkit

from pegboard.authoring.project import Project
from pegboard.core.disk import write_atomically
from pegboard.core.manifest import ENTRY_POINT_GROUP


def stale_files(project: Project) -> dict[Path, str]:
    """Each derived file that is out of date, with what it should hold."""
    manifest, path = project.describe(), project.manifest_path
    stale = {}
    # Read as text, so that a checkout with Windows line ends is not stale.
    if not path.exists() or path.read_text("utf-8", "replace") != manifest.dumps():
        stale[path] = manifest.dumps()
    if project.entry_points != (wanted := {manifest.id: project.target}):
        pyproject = project.folder / "pyproject.toml"
        document = tomlkit.parse(pyproject.read_bytes().decode("utf-8-sig"))
        points = document.setdefault("project", {}).setdefault("entry-points", tomlkit.table(True))
        points[ENTRY_POINT_GROUP] = wanted
        stale[pyproject] = tomlkit.dumps(document)
    return stale


def build_project(project: Project) -> list[Path]:
    """Rewrite what is stale, and return those files."""
    stale = stale_files(project)
    for path, text in stale.items():
        write_atomically(path, text.encode())
    return list(stale)
