"""A plugin's project folder, as its author has it."""

from __future__ import annotations

import importlib
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pegboard.authoring.describe import describe
from pegboard.authoring.plugin import Plugin
from pegboard.core.errors import DefinitionError
from pegboard.core.manifest import ENTRY_POINT_GROUP, FILE_NAME, Json, Manifest


@dataclass(frozen=True)
class Project:
    folder: Path
    metadata: Json  # the [project] table

    @classmethod
    def at(cls, folder: Path) -> Project:
        path = folder.absolute() / "pyproject.toml"
        try:
            return cls(path.parent, tomllib.loads(path.read_text("utf-8-sig"))["project"])
        except FileNotFoundError:
            raise DefinitionError(
                f"{folder} has no pyproject.toml. Name a plugin's folder, or make one with "
                "`pegboard new`."
            ) from None
        except (ValueError, KeyError) as error:
            raise DefinitionError(f"{path} needs a valid [project] table: {error}") from None

    @property
    def entry_points(self) -> dict[str, str]:
        return dict(self.metadata.get("entry-points", {}).get(ENTRY_POINT_GROUP, {}))

    @property
    def package(self) -> Path:
        """The import package: the one that the entry point names, or the only one in `src`."""
        named = [target.split(":")[0].split(".")[0] for target in self.entry_points.values()]
        places = [parent / name for name in named for parent in (self.folder / "src", self.folder)]
        places += [path.parent for path in sorted(self.folder.glob("src/*/__init__.py"))]
        for place in places:
            if (place / "__init__.py").is_file():
                return place
        raise DefinitionError(
            f"{self.folder} holds no plugin. Put its code in src/pegboard_<id>/__init__.py."
        )

    @property
    def target(self) -> str:
        """Where the `Plugin` object is, written as an entry point."""
        name = self.package.name
        declared = (t for t in self.entry_points.values() if t.split(":")[0].split(".")[0] == name)
        return next(declared, f"{name}:plugin")

    @property
    def manifest_path(self) -> Path:
        return self.package / FILE_NAME

    def load(self) -> Plugin:
        if (source := str(self.package.parent)) not in sys.path:
            sys.path.insert(0, source)
        try:
            return import_plugin(self.target)
        except DefinitionError:
            raise
        except Exception as error:
            message = f"{self.target} fails to import: {type(error).__name__}: {error}"
            raise DefinitionError(message) from error

    def describe(self) -> Manifest:
        return describe(self.load(), self.metadata)


def import_plugin(target: str) -> Plugin:
    module, _, attribute = target.partition(":")
    plugin = getattr(importlib.import_module(module), attribute or "plugin", None)
    if not isinstance(plugin, Plugin):
        raise DefinitionError(f"{target} is not a Plugin. Define `plugin = Plugin(...)` there.")
    return plugin
