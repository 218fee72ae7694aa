"""Finding plugins. Only their manifests are read; none is imported."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pegboard.core.errors import PluginError
from pegboard.core.manifest import ENTRY_POINT_GROUP, FILE_NAME, Manifest, ToolSpec
from pegboard.runtime.arguments import Checker

if TYPE_CHECKING:
    from pegboard.authoring.plugin import Plugin

INSTALLED_FOLDER = "plugins"
RECORD_FORMAT = 1


@dataclass(eq=False)
class Source:
    """A plugin's manifest, and where its code is."""

    manifest: Manifest
    target: str = ""  # as in an entry point
    plugin: Plugin | None = None  # when it was handed over already imported
    environment: Path | None = None  # when `pegboard install` added it
    trusted: bool = False  # the user let that installed plugin run without the sandbox
    borrowed: list[str] | None = None  # the tools that its `uses` matched when the user agreed
    _checkers: dict[str, tuple[Checker, Checker | None]] = field(default_factory=dict)

    def checkers(self, spec: ToolSpec) -> tuple[Checker, Checker | None]:
        """A tool's compiled input and output schemas."""
        if spec.name not in self._checkers:
            try:
                output = Checker(spec.output_schema) if spec.output_schema else None
                self._checkers[spec.name] = Checker(spec.input_schema), output
            except ValueError as error:
                reason = str(error).splitlines()[0]
                raise PluginError(
                    f"{spec.name} has a broken schema ({reason}). Its author should run "
                    "`pegboard validate`."
                ) from None
        return self._checkers[spec.name]


class Library:
    """Every plugin on this machine, by id."""

    def __init__(self, state: Path) -> None:
        self._installed = state / INSTALLED_FOLDER
        self._sources: dict[str, Source] = {}

    @cached_property
    def _targets(self) -> dict[str, str | Path]:
        records = {path.stem: path for path in self._installed.glob("*.json")}
        packages = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
        return dict(sorted((records | packages).items()))

    def ids(self) -> list[str]:
        return list(dict.fromkeys([*self._sources, *self._targets]))

    def add(self, source: Source) -> None:
        self._sources[source.manifest.id] = source

    def get(self, id: str) -> Source | None:
        """The plugin, or None if there is none. Raises `PluginError` if it is broken."""
        if id not in self._sources and (target := self._targets.get(id)):
            try:
                source = _read_record(target) if isinstance(target, Path) else _read_package(target)
                if source.manifest.id != id:
                    raise ValueError(f"its manifest is that of {source.manifest.id}")
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                raise PluginError(
                    f"The plugin {id} cannot be used: {error}. Reinstall it or, as its author, "
                    "run `pegboard build`."
                ) from None
            self._sources[id] = source
        return self._sources.get(id)


def _read_package(target: str) -> Source:
    package = target.partition(":")[0].partition(".")[0]
    spec = find_spec(package)  # of a top-level name, which imports nothing
    if not spec or not spec.submodule_search_locations:
        raise ValueError(f"there is no package {package}")
    return Source(Manifest.read(Path(spec.submodule_search_locations[0], FILE_NAME)), target)


def _read_record(path: Path) -> Source:
    """An installed plugin. Its manifest is the copy that the user agreed to."""
    record = json.loads(path.read_bytes())
    if record["format"] != RECORD_FORMAT:
        raise ValueError("a later Pegboard installed it")
    return Source(
        Manifest.from_json(record["manifest"]),
        record["target"],
        environment=path.parent / record["environment"],
        trusted=record["trusted"],
        borrowed=record["borrowed"],
    )
