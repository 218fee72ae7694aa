import asyncio
import json
import sys

import hypothesis
import pytest

from pegboard import Board, Plugin

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def run():
    """Runs coroutines on one event loop for the whole test."""
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def make_board(run):
    boards = []

    def make(*plugins, config=None, **options):
        boards.append(Board(plugins, config=config or {}, **options))
        return boards[-1]

    yield make
    for board in boards:
        run(board.aclose())


@pytest.fixture
def notes():
    """A plugin with a read and a write, and the list of what the write did."""
    plugin, written = Plugin("notes"), []

    @plugin.tool
    async def notes_count() -> int:
        return len(written)

    @plugin.tool(effect="write")
    async def notes_add(text: str, book: str = "diary") -> str:
        written.append(text)
        return "added"

    plugin.written = written
    return plugin


@pytest.fixture
def audit_lines(pegboard_home):
    def read():
        return list(map(json.loads, (pegboard_home / "audit.jsonl").read_bytes().splitlines()))

    return read


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package on the path as pip would, with the manifest of the given code."""
    from pegboard.authoring.describe import describe

    site, packages = tmp_path / "site", []

    def put(id, code, manifest_code=None):
        package, info = site / f"made_{id}", site / f"made_{id}-1.dist-info"
        package.mkdir(parents=True)
        info.mkdir()
        (info / "METADATA").write_text(f"Name: made-{id}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[pegboard.plugins]\n{id} = made_{id}:plugin\n")
        header = "from pegboard import Context, Plugin\n"
        (package / "__init__.py").write_text(header + code)
        exec(header + (manifest_code or code), names := {})
        (package / "pegboard.json").write_text(describe(names["plugin"]).dumps())
        monkeypatch.syspath_prepend(site)
        packages.append(package.name)
        return package

    yield put
    for name in packages:
        sys.modules.pop(name, None)
