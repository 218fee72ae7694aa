"""Tools for Anthropic's Messages API."""

from typing import Any

from pegboard.adapters.calls import as_dict, call_all
from pegboard.adapters.schemas import portable
from pegboard.core.manifest import Json
from pegboard.core.result import Result
from pegboard.runtime.board import Board


def tools(board: Board) -> list[Any]:
    """The `tools` of `messages.create`."""
    return [
        {"name": s.name, "description": s.description, "input_schema": portable(s.input_schema)}
        for s in board.tools
    ]


async def dispatch(board: Board, message: Any) -> list[Any]:
    """Run a message's tool uses, and return the user message that answers them, if any."""
    calls = [block for block in as_dict(message)["content"] if block["type"] == "tool_use"]
    results = await call_all(board, [(call["name"], call["input"]) for call in calls])
    blocks = [_block(call["id"], result) for call, result in zip(calls, results, strict=True)]
    return [{"role": "user", "content": blocks}] if blocks else []


def _block(id: str, result: Result) -> Json:
    content: list[Json] = [{"type": "text", "text": result.content or "(empty)"}]
    for media in result.media:
        if media.mime_type.startswith("image/"):
            source = {"type": "base64", "media_type": media.mime_type, "data": media.base64}
            content.append({"type": "image", "source": source})
    failed = not result.success
    return {"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed}
