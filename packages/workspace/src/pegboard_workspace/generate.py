"""Every file that is derived from another."""

import re
import subprocess
import sys
from pathlib import Path

from pegboard.authoring.project import Project
from pegboard.core.manifest import CATEGORIES
from pegboard_host.building import stale_files
from pegboard_host.scaffold.workspace import plugin_folders, register_plugins, registered

COMMAND = "uv run nox -s generate"


def stale(root: Path) -> dict[Path, str]:
    """Each derived file that is out of date, with what it should hold."""
    projects = [Project.at(folder) for folder in plugin_folders(root)]
    wanted = {
        root / "pyproject.toml": registered(root),
        root / "README.md": _with_plugin_table(root, projects),
        root / ".ci/pins.txt": _pins(root),
    }
    found = {
        path: text
        for path, text in wanted.items()
        if not path.exists() or path.read_text("utf-8") != text
    }
    return found | {
        path: text for project in projects for path, text in stale_files(project).items()
    }


def _with_plugin_table(root: Path, projects: list[Project]) -> str:
    links: dict[str, list[str]] = {category: [] for category in CATEGORIES}
    for project in projects:
        plugin, place = project.load(), project.folder.relative_to(root.absolute()).as_posix()
        links.setdefault(plugin.category, []).append(f"[{plugin.id}]({place})")
    rows = [f"| {category} | {', '.join(names)} |" for category, names in links.items() if names]
    table = "\n".join(["| Category | Plugins |", "| --- | --- |", *rows])
    between = r"(?s)(?<=<!-- generated: plugins -->\n).*(?=<!-- end -->)"
    return re.sub(between, f"{table}\n", (root / "README.md").read_text("utf-8"))


def _pins(root: Path) -> str:
    """`uv.lock` without the addresses in it."""
    everything = ["--all-packages", "--all-extras", "--all-groups"]
    bare = ["--no-emit-workspace", "--no-hashes", "--no-header", "--no-annotate"]
    return subprocess.check_output(["uv", "export", "-q", *everything, *bare], cwd=root, text=True)


if __name__ == "__main__":
    register_plugins(Path())
    for path, text in {} if "--root-only" in sys.argv else stale(Path()).items():
        path.write_text(text, "utf-8", newline="\n")
        print("Wrote", path.absolute().relative_to(Path.cwd()))
