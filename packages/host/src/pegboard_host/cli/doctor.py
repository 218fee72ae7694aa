"""`doctor`."""

import asyncio
import gc
from dataclasses import asdict
from pathlib import Path

from pegboard import Board, ConfigError
from pegboard_host.cli.options import AsJson, ConfigFile, FromFolder, Roots, open_board
from pegboard_host.cli.output import print_json, print_table
from pegboard_host.diagnosis import Finding, diagnose


def doctor(
    *plugins: str,
    live: bool = False,
    as_json: AsJson = False,
    root: Roots = (),
    config: ConfigFile = None,
    source: FromFolder = None,
) -> int:
    """Load each plugin and say why any tool is missing.

    It fails on a broken plugin, and on a named one that is not set up.

    Args:
        plugins: The plugins, or tools of theirs. All by default.
        live: Also run each read tool's example against its real service.
    """
    gc.enable()
    names, findings = _accounts_for(plugins, config, source)
    if names or not findings:
        board = open_board(names, config=config, roots=root, source=source)
        findings += asyncio.run(_diagnose(board, live))
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        print_table(("Name", "Status", ""), ((f.name, f.status, f.detail) for f in findings))
    unready = bool(plugins) and any(finding.status == "not configured" for finding in findings)
    return int(unready or any(finding.is_failure for finding in findings))


def _accounts_for(
    words: tuple[str, ...], config: Path | None, source: Path | None
) -> tuple[list[str], list[Finding]]:
    board, names, absent = open_board(config=config, source=source), [], []
    for word in words:
        entry = board.caller.entries.get(word)
        try:
            board.use(name := entry.account.name if entry else word)
            names.append(name)
        except ConfigError as error:
            absent.append(Finding(word, "not installed", str(error)))
    return names, absent


async def _diagnose(board: Board, live: bool) -> list[Finding]:
    try:
        return await diagnose(board, live=live)
    finally:
        await board.aclose()
