"""`run`: a script that calls tools, with no model."""

import asyncio
import gc
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pegboard import Approval, ConfigError, Result, text_encoding
from pegboard_host.cli.call import ask_at_terminal
from pegboard_host.cli.options import (
    AsJson,
    ConfigFile,
    FromFolder,
    Roots,
    open_board,
    with_current_folder,
)
from pegboard_host.cli.output import print_json, say, tell
from pegboard_host.scripts.running import Limits, Scripts


def run(
    script: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    allow: Sequence[str] = (),
    timeout: float = Limits.seconds,
    max_calls: int = Limits.calls,
    as_json: AsJson = False,
    root: Roots = (),
    config: ConfigFile = None,
    source: FromFolder = None,
) -> int:
    """Run Python in which each tool is an async function. It has no files or network of its own.

    Args:
        script: The file, or "-" for standard input.
        allow: Approve this tool's calls, for this run. May be a glob, and may be repeated.
        timeout: Seconds allowed in all.
        max_calls: Tool calls allowed in all.
    """
    try:
        data = sys.stdin.buffer.read() if str(script) == "-" else script.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {script}: {error.strerror}. Check the path.") from None
    code = data.decode(text_encoding(data) or "utf-8", "replace")
    board = open_board(config=config, roots=with_current_folder(root), source=source)

    def approve(approval: Approval) -> bool | None:
        return any(fnmatchcase(approval.tool, glob) for glob in allow) or ask_at_terminal(approval)

    async def work() -> Result:
        scripts, limits = Scripts(), Limits(timeout, max_calls)
        try:
            return await scripts.run(board, code, approve=approve, limits=limits, whole=True)
        finally:
            await scripts.aclose()
            await board.aclose()

    gc.enable()
    result = asyncio.run(work())
    if as_json:
        print_json(result.to_json())
    elif result.content:
        (say if result.success else tell)(result.content)
    return 0 if result.success else 1
