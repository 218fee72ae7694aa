"""A toolset for Pydantic AI. An approval is a deferred tool request."""

from dataclasses import asdict
from typing import Any

from pydantic_ai import (
    ApprovalRequired,
    BinaryContent,
    FunctionToolset,
    RunContext,
    Tool,
    ToolFailed,
    ToolReturn,
)

from pegboard.adapters.calls import answering_once, can_pause
from pegboard.adapters.schemas import portable
from pegboard.core.manifest import ToolSpec
from pegboard.runtime.board import Board


def toolset(board: Board) -> FunctionToolset[Any]:
    """Add `DeferredToolRequests` to the agent's output types, or give the board `approve=`."""
    return FunctionToolset([_tool(board, spec) for spec in board.tools])


def _tool(board: Board, spec: ToolSpec) -> Tool[Any]:
    async def call(ctx: RunContext[Any], /, **arguments: Any) -> ToolReturn:
        approve = answering_once(spec.name, True) if ctx.tool_call_approved else None
        result = await board.call(spec.name, arguments, approve=approve)
        if result.error and can_pause(result):
            approval = await board.approvals.get(result.error.approval_id or "")
            raise ApprovalRequired(asdict(approval) | {"question": approval.question})
        if not result.success:
            raise ToolFailed(result.content)
        media = [BinaryContent(item.data, media_type=item.mime_type) for item in result.media]
        return ToolReturn(result.content, content=media or None, metadata=result.data)

    schema, writes = portable(spec.input_schema), spec.effect != "read"
    return Tool.from_schema(call, spec.name, spec.description, schema, True, sequential=writes)
