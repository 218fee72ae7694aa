"""`call`: one tool, from the shell."""

import asyncio
import gc
import json
import os
import sys
from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from pegboard import Approval, Board, ConfigError, Result
from pegboard.core.manifest import Json
from pegboard_host.cli.options import (
    AsJson,
    ConfigFile,
    FromFolder,
    Roots,
    open_board,
    with_current_folder,
)
from pegboard_host.cli.output import (
    can_ask,
    confirm,
    for_people,
    print_json,
    print_table,
    say,
    tell,
)
from pegboard_host.views.terminal import grids


def call(
    tool: str,
    /,
    *values: str,
    args: str | None = None,
    yes: Annotated[bool, Parameter(alias="-y")] = False,
    as_json: AsJson = False,
    root: Roots = (),
    config: ConfigFile = None,
    source: FromFolder = None,
) -> int:
    """Call a tool. The current folder is granted, unless it is your home folder or above.

    Args:
        tool: The tool's name.
        values: Arguments, each as name=value. Repeat a name to give a list.
        args: Arguments as a JSON object, or "-" to read that from standard input.
        yes: Approve this call without being asked.
    """
    pairs = {name: v[0] if len(v) == 1 else v for name, v in split_pairs(values).items()}
    arguments = _from_json(args) | pairs
    board = open_board(config=config, roots=with_current_folder(root), source=source)

    async def run() -> Result:
        try:
            approve = (lambda approval: True) if yes else ask_at_terminal
            return await board.call(tool, arguments, approve=approve, progress=show_progress)
        finally:
            await board.aclose()

    gc.set_threshold(200_000)
    gc.enable()
    result = asyncio.run(run())
    if as_json:
        print_json(result.to_json())
    elif not result.success:
        tell(result.content)
    else:
        _show(board, tool, result)
    return 0 if result.success else 1


def ask_at_terminal(approval: Approval) -> bool | None:
    return confirm(approval.question) if can_ask() else None


def show_progress(done: float, total: float | None, message: str | None) -> None:
    if sys.stderr.isatty():
        tell(f"{f'{done / total:4.0%} ' if total else ''}{message or ''}")


def _show(board: Board, tool: str, result: Result) -> None:
    if not for_people():
        print(result.content)
    elif (view := board.find(tool).spec.view) and (drawn := grids(view, result.data)):
        for headings, rows in drawn:
            print_table(headings, rows)
            say()
    elif isinstance(result.data, dict | list) and result.content.startswith(("{", "[")):
        print_json(result.data)
    else:
        say(result.content)


def _from_json(text: str | None) -> Json:
    try:
        arguments = json.loads(sys.stdin.buffer.read() if text == "-" else _as_typed(text or "{}"))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"--args is not JSON ({error}). Check its quotes.") from None
    if not isinstance(arguments, dict):
        raise ConfigError("""--args must be an object, such as '{"name": "value"}'.""")
    return arguments


def split_pairs(pairs: Sequence[str]) -> dict[str, list[str]]:
    """Every value is text here; the pipeline converts it by the tool's schema."""
    values: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = _as_typed(pair).partition("=")
        if not equals:
            raise ConfigError(f"{pair!r} is not name=value. Quote a value that has spaces.")
        values.setdefault(name, []).append(value)
    return values


def _as_typed(word: str) -> str:
    """Under an ASCII locale, Python hands over UTF-8 arguments undecoded."""
    ascii_locale = sys.getfilesystemencoding() == "ascii"
    return os.fsencode(word).decode(errors="replace") if ascii_locale else word
