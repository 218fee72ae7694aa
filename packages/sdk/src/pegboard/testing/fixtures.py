"""The kit's pytest plugin. Pytest loads it for every project, so it imports little until used."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pegboard.testing.kit import Tools
from pegboard.testing.recordings import Recordings
from pegboard.testing.servers import Servers

if TYPE_CHECKING:
    from pegboard.authoring.plugin import Plugin
    from pegboard.core.manifest import Json
    from pegboard.core.result import Result
    from pegboard.runtime.library import Source


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--pegboard-examples",
        metavar="DIR",
        help="save each tool's successful calls there, for the catalogue",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "integration: needs a real server or browser installed")


@pytest.fixture
def pegboard_home(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Path:
    """An empty `PEGBOARD_HOME`, so that the user's own config and state are not touched."""
    home = tmp_path_factory.mktemp("pegboard-home")
    monkeypatch.setenv("PEGBOARD_HOME", str(home))
    return home


@pytest.fixture
def tools_for(
    pegboard_home: Path,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
    caplog: pytest.LogCaptureFixture,
) -> Iterator[Callable[[Plugin | Source], Tools]]:
    """Makes a `Tools` for any `Plugin` object."""
    from pegboard.authoring.describe import describe
    from pegboard.runtime.library import Source
    from pegboard.runtime.settings import settings_of

    made: list[Tools] = []

    def make(plugin: Plugin | Source) -> Tools:
        source = plugin if isinstance(plugin, Source) else Source(describe(plugin), plugin=plugin)
        for setting in settings_of(source.manifest).values():
            if setting.env:  # the developer's real key must not find its way into a test
                monkeypatch.delenv(setting.env, raising=False)
        made.append(Tools(source, tmp_path_factory.mktemp("tools").resolve()))
        return made[-1]

    caplog.set_level(logging.INFO, "pegboard")  # shows a crashed tool's traceback
    yield make
    for tools in made:
        tools.close()


@pytest.fixture
def tools(request: pytest.FixtureRequest, tools_for: Callable[[Source], Tools]) -> Tools:
    """The plugin of the project that the test file is in, with a fake key and a respx router."""
    projects = (folder for folder in request.path.parents if (folder / "pyproject.toml").exists())
    made = tools_for(_source_at(next(projects, request.path.parent)))
    folder = request.config.getoption("--pegboard-examples")
    if folder and "recordings" not in request.fixturenames:  # those belong to other people
        made.observers.append(partial(_save_example, Path(folder), made.root))
    return made


@cache
def _source_at(folder: Path) -> Source:
    """Described from the code, so that an author need not rebuild the manifest to test."""
    from pegboard.authoring.project import Project
    from pegboard.runtime.library import Source

    project = Project.at(folder)
    return Source(project.describe(), plugin=project.load())


def _save_example(folder: Path, root: Path, tool: str, arguments: Json, result: Result) -> None:
    line = json.dumps({"arguments": arguments, "data": result.data}, default=str)
    if len(line) < 20_000:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{tool}.jsonl").open("a") as file:
            file.write(line.replace(json.dumps(str(root))[1:-1], "~/notes") + "\n")


@pytest.fixture
def recordings() -> Recordings:
    """The recorded replies in `PEGBOARD_RECORDINGS`. The test is skipped if that is not set."""
    if not (folder := os.environ.get("PEGBOARD_RECORDINGS")):
        pytest.skip("PEGBOARD_RECORDINGS is not set")
    return Recordings(Path(folder))


@pytest.fixture(scope="module")
def servers() -> Iterator[Servers]:
    """Starts servers on loopback, and stops them after the module's last test."""
    started = Servers()
    yield started
    started.close()
