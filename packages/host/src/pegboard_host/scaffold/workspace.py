"""Pegboard's own repository, in which a new plugin joins the others."""

import tomllib
from pathlib import Path

import tomlkit

PLUGINS_FOLDER = "packages/plugins"


def workspace_above(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        path = candidate / "pyproject.toml"
        if path.is_file() and (candidate / PLUGINS_FOLDER).is_dir() and _name(path) == "pegboard":
            return candidate
    return None


def plugin_folders(workspace: Path) -> list[Path]:
    return sorted(path.parent for path in workspace.glob(f"{PLUGINS_FOLDER}/*/*/pyproject.toml"))


def registered(workspace: Path) -> str:
    """The root `pyproject.toml`, depending on exactly the plugins whose folders exist."""
    plugins = sorted(_name(folder / "pyproject.toml") for folder in plugin_folders(workspace))
    document = tomlkit.parse((workspace / "pyproject.toml").read_text("utf-8"))
    dependencies = tomlkit.array()
    dependencies.extend(["pegboard-sdk", "pegboard-host", *plugins])
    document.setdefault("project", {})["dependencies"] = dependencies.multiline(True)
    sources = document.setdefault("tool", {})["uv"]["sources"]
    sources.clear()
    for name in ("pegboard-sdk", "pegboard-host", "pegboard-workspace", *plugins):
        sources[name] = tomlkit.value("{ workspace = true }")
    return tomlkit.dumps(document)


def register_plugins(workspace: Path) -> None:
    (workspace / "pyproject.toml").write_text(registered(workspace), "utf-8", newline="\n")


def _name(pyproject: Path) -> str:
    return str(tomllib.loads(pyproject.read_text("utf-8-sig")).get("project", {}).get("name"))
