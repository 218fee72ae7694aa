"""Tools for the OpenAI Agents SDK. An approval is one of the run's `interruptions`."""

from typing import Any

from agents import FunctionTool, RunContextWrapper
from agents.tool_context import ToolContext

from pegboard.adapters.calls import answering_once, call_one
from pegboard.adapters.schemas import for_openai
from pegboard.core.manifest import Json, ToolSpec
from pegboard.runtime.board import Board


def tools(board: Board) -> list[Any]:
    """The `tools` of an `Agent`."""
    return [_tool(board, spec) for spec in board.tools]


def _tool(board: Board, spec: ToolSpec) -> FunctionTool:
    async def needs_approval(ctx: RunContextWrapper[Any], arguments: Json, call_id: str) -> bool:
        return board.would_ask(spec.name, arguments)

    async def invoke(ctx: ToolContext[Any], arguments: str) -> str:
        approved = ctx.is_tool_approved(spec.name, ctx.tool_call_id)
        approve = answering_once(spec.name, True) if approved else None
        return (await call_one(board, spec.name, arguments, approve)).content

    schema, strict = for_openai(spec.input_schema)
    return FunctionTool(
        spec.name,
        spec.description,
        schema,
        invoke,
        strict_json_schema=strict,
        needs_approval=needs_approval,
    )
