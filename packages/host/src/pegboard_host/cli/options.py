"""The options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pegboard import Board
from pegboard.runtime.approvals import Approver

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
ConfigFile = Annotated[Path | None, Parameter(help="A config file, instead of your own.")]
Roots = Annotated[
    Sequence[Path], Parameter(help="Grant a folder. May be repeated.", show_default=False)
]
FromFolder = Annotated[
    Path | None, Parameter(name="--from", help="Load a plugin from its project folder.")
]


def open_board(
    plugins: Sequence[str] = (),
    *,
    config: Path | None = None,
    roots: Sequence[Path] = (),
    source: Path | None = None,
    approve: Approver | None = None,
) -> Board:
    """The named plugins, or the one in `source`, or else all of them."""
    board = Board([] if plugins or source else None, config=config, roots=roots, approve=approve)
    if source:
        from pegboard.authoring.project import Project

        project = Project.at(source)
        board.use(project.load(), project.metadata)
    for plugin in plugins:
        board.use(plugin)
    return board


def with_current_folder(roots: Sequence[Path]) -> list[Path]:
    """Grant the folder that a person is working in, unless that is all of their files."""
    here = Path.cwd().resolve()
    return [*roots] if Path.home().resolve().is_relative_to(here) else [*roots, here]
