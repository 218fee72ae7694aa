"""A few tools that stand in for hundreds: search, describe, call and run code."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache
from typing import Any

from pegboard import Board, InvalidArguments, PermissionDenied, Result, ToolSpec
from pegboard.core.manifest import Effect, Json
from pegboard.runtime.arguments import Checker
from pegboard.runtime.bounds import bounded_text
from pegboard_host import wording


def _spec(
    name: str, title: str, description: str, effect: Effect = "read", /, **fields: Json
) -> ToolSpec:
    required = [field for field, schema in fields.items() if "default" not in schema]
    schema: Json = {"type": "object", "properties": fields, "required": required}
    view = {"kind": "any"} if name == "show_tool" else None
    schema["additionalProperties"] = False
    return ToolSpec(name, description, schema, effect=effect, title=title, view=view)


_NAME = {"type": "string", "description": "The tool's name, from search_tools."}
_ARGUMENTS = {
    "type": "object",
    "description": "Its arguments.",
    "additionalProperties": True,
    "default": {},
}
SPECS = {
    spec.name: spec
    for spec in [
        _spec(
            "search_tools",
            "Search tools",
            "Find tools for a task. Returns each one's signature and what it returns.",
            query={"type": "string", "description": "The task, in a few everyday words."},
            limit={"type": "integer", "minimum": 1, "maximum": 20, "default": 5},
        ),
        _spec(
            "describe_tool",
            "Describe a tool",
            "A tool's full description, parameter notes and an example.",
            name=_NAME,
        ),
        _spec(
            "call_read_tool",
            "Call a tool that reads",
            "Call a tool that changes nothing.",
            name=_NAME,
            arguments=_ARGUMENTS,
        ),
        _spec(
            "show_tool",
            "Draw a tool's result",
            "Like call_read_tool, and also draws the result for the user. For tools marked [view].",
            name=_NAME,
            arguments=_ARGUMENTS,
        ),
        _spec(
            "call_write_tool",
            "Call a tool that writes",
            "Call a tool marked [write] or [destructive]. The user may be asked first.",
            "destructive",
            name=_NAME,
            arguments=_ARGUMENTS,
        ),
        _spec(
            "run_code",
            "Run code that calls tools",
            "Run Python that calls several tools and returns only what you need. Each tool is an "
            "async function that takes keywords and returns dicts and lists: "
            '`(await time_now(zone="UTC"))["time"]`. Use `asyncio.gather(*calls)` to run them '
            "together. A failure raises ToolError, or a kind of it such as NotFound. You get what "
            "is printed and the last expression. There are no files or network; json, re, math, "
            "datetime, decimal, statistics and collections can be imported. It is type-checked "
            "first, so check for None. Limits: 60 s and 100 calls.",
            "destructive",
            code={"type": "string", "description": "The script."},
        ),
    ]
}
CALLERS = ("call_read_tool", "show_tool", "call_write_tool")


def specs_for(tools: list[ToolSpec]) -> list[ToolSpec]:
    writes = any(spec.effect != "read" for spec in tools)
    left_out = {"call_write_tool": not writes, "show_tool": not any(spec.view for spec in tools)}
    return [
        spec if writes else replace(spec, effect="read")
        for spec in SPECS.values()
        if not left_out.get(spec.name)
    ]


@cache
def _checker(name: str) -> Checker:
    return Checker(SPECS[name].input_schema)


def checked_arguments(name: str, arguments: Any) -> Json:
    fields = SPECS[name].input_schema["properties"]
    defaults = {field: schema["default"] for field, schema in fields.items() if "default" in schema}
    return defaults | _checker(name).arguments(arguments)


def require_right_caller(board: Board, caller: str, name: str) -> None:
    """A client that lets reads through unasked must not be handed a write that way."""
    entry = board.caller.entries.get(name)
    if entry and entry.spec.effect != "read" and caller != "call_write_tool":
        raise PermissionDenied(f"{name} writes, so it was not run. Use call_write_tool.")


def search(board: Board, query: str, limit: int) -> Result:
    if not (found := board.search(query, limit, unready=True)):
        names = ", ".join(account.name for account in board.accounts)
        raise InvalidArguments(f"No tool matches. Try other words, or a plugin's name: {names}.")
    return bounded_text("\n\n".join(outline(board, spec) for spec in found))


def outline(board: Board, spec: ToolSpec) -> str:
    marks = f" [{spec.effect}]" * (spec.effect != "read") + " [view]" * bool(spec.view)
    problem = board.find(spec.name).account.problem
    setup = f"\n  Not set up: {problem}" if problem else ""
    return f"{wording.signature(spec)}{marks}\n  {spec.summary}{setup}"


def describe(board: Board, name: str) -> Result:
    entry = board.find(name)
    spec, obstacle = entry.spec, board.caller.obstacle(entry)
    notes = [f"{n}: {note}" for n, _, _, note in wording.parameters(spec.input_schema) if note]
    parts = [
        f"{wording.signature(spec)} [{spec.effect}]",
        spec.description,
        "\n".join(notes),
        "\n".join(wording.field_notes(spec.output_schema or {})),
        *(f"Example: {json.dumps(example, ensure_ascii=False)}" for example in spec.examples[:1]),
        entry.account.manifest.instructions,
        obstacle.message if obstacle else "",
    ]
    return bounded_text("\n\n".join(filter(None, parts)))
