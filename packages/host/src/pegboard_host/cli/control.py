"""`allow`, `deny`, `approve` and `log`."""

import asyncio
import json
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

from pegboard import Board, ConfigError, did_you_mean
from pegboard.core.disk import state_dir
from pegboard.runtime.arguments import repair
from pegboard.runtime.audit import AuditLog
from pegboard.runtime.policy import most_specific
from pegboard_host.cli.call import split_pairs
from pegboard_host.cli.options import AsJson, ConfigFile, FromFolder, open_board
from pegboard_host.cli.output import print_json, print_table, say, tell
from pegboard_host.editing import set_in_config


def allow(
    tool: str,
    /,
    *only: str,
    ask: bool = False,
    config: ConfigFile = None,
    source: FromFolder = None,
) -> None:
    """Let a tool run without asking. A running server takes this up at once.

    Args:
        tool: A tool's name, or a glob such as "files_*".
        only: Allow it only with these arguments, each as name=value.
        ask: Have it ask each time instead. This also switches an optional tool on.
    """
    board = open_board(config=config, source=source)
    rule: Any = "ask" if ask else "allow"
    if only and not ask:
        fields = board.find(tool).spec.input_schema.get("properties", {})
        conditions = split_pairs(only)
        if unknown := conditions.keys() - fields.keys():
            name = min(unknown)
            raise ConfigError(f"{tool} has no parameter {name}.{did_you_mean(name, fields)}")
        typed = {
            name: [repair(value, fields[name].get("items", fields[name])) for value in values]
            for name, values in conditions.items()
        }
        rule = {"allow": typed}
    _set_rule(board, tool, rule, config)


def deny(tool: str, /, *, config: ConfigFile = None, source: FromFolder = None) -> None:
    """Hide a tool and refuse its calls. A running server takes this up at once.

    Args:
        tool: A tool's name, or a glob such as "files_*".
    """
    _set_rule(open_board(config=config, source=source), tool, "deny", config)


def _set_rule(board: Board, glob: str, rule: Any, config: Path | None) -> None:
    names = board.caller.entries
    if not (matching := [name for name in names if fnmatchcase(name, glob)]):
        hint = did_you_mean(glob, names) or " `pegboard list PLUGIN` shows the names."
        hint = f' For all its tools, write "{glob}_*".' if glob in board.caller.accounts else hint
        raise ConfigError(f"No tool matches {glob}.{hint}")
    path = set_in_config(config, ["tools", glob], rule)
    say(f"{glob} = {json.dumps(rule)} in {path}")
    rules = board.caller.config.tools | {glob: rule}
    if others := [name for name in matching if most_specific(rules, name) != rule]:
        tell(f"A more specific rule still decides for {', '.join(others)}.")


def approve(
    id: str | None = None,
    /,
    *,
    refuse: bool = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Approve one waiting call, which must then be made again within five minutes.

    Args:
        id: The id in the ApprovalRequired error. Without it, the waiting calls are listed.
        refuse: Drop the request instead.
    """
    board = Board([], config=config)

    async def settle() -> Any:
        async with board:
            if not id:
                return await board.approvals.pending()
            return [await (board.approvals.deny if refuse else board.approvals.approve)(id)]

    found = asyncio.run(settle())
    if as_json:
        print_json([asdict(approval) for approval in found])
    elif id:
        arguments = json.dumps(found[0].arguments, ensure_ascii=False)
        say(f"{'Refused' if refuse else 'Approved once'}: {found[0].tool} {arguments}")
    elif found:
        rows = (
            (a.id, a.caller, a.tool, json.dumps(a.arguments, ensure_ascii=False)) for a in found
        )
        print_table(("Id", "Caller", "Tool", "Arguments"), rows)
    else:
        tell("No call is waiting.")


def log(
    tool: str = "*",
    /,
    *,
    limit: Annotated[int, Parameter(alias="-n", validator=validators.Number(gte=1))] = 50,
    writes: bool = False,
    as_json: AsJson = False,
    config: Annotated[ConfigFile, Parameter(show=False)] = None,
) -> None:
    """Show the latest calls, oldest first.

    Args:
        tool: Only this tool, or those that match a glob.
        limit: How many.
        writes: Only the calls that write.
    """
    calls = [
        line
        for line in AuditLog(state_dir()).calls()
        if fnmatchcase(line["tool"], tool) and not (writes and line["effect"] in ("read", None))
    ][-limit:]
    if as_json:
        print_json(calls)
        return
    rows = (
        (
            *(line["time"], line["caller"], line["tool"], line["decision"], line["outcome"]),
            f"{line['duration_ms']:.0f} ms",
            " ".join(line["hosts"]),
            json.dumps(line["arguments"], ensure_ascii=False) if "arguments" in line else "",
        )
        for line in calls
    )
    headings = ("Time", "Caller", "Tool", "Decision", "Outcome", "Took", "Hosts", "Arguments")
    print_table(headings, rows)
