"""Tools for OpenAI's Chat Completions and Responses APIs, in strict mode."""

from typing import Any

from pegboard.adapters.calls import as_dict, call_all
from pegboard.adapters.schemas import for_openai
from pegboard.core.manifest import Json, ToolSpec
from pegboard.runtime.board import Board


def _function(spec: ToolSpec) -> Json:
    schema, strict = for_openai(spec.input_schema)
    return {
        "name": spec.name,
        "description": spec.description,
        "parameters": schema,
        "strict": strict,
    }


def chat_tools(board: Board) -> list[Any]:
    """The `tools` of `chat.completions.create`."""
    return [{"type": "function", "function": _function(spec)} for spec in board.tools]


async def dispatch_chat(board: Board, message: Any) -> list[Any]:
    """Run an assistant message's tool calls, and return the messages that answer them."""
    calls = [call for call in as_dict(message).get("tool_calls") or () if "function" in call]
    asked = [(call["function"]["name"], call["function"]["arguments"]) for call in calls]
    return [
        {"role": "tool", "tool_call_id": call["id"], "content": result.content}
        for call, result in zip(calls, await call_all(board, asked), strict=True)
    ]


def response_tools(board: Board) -> list[Any]:
    """The `tools` of `responses.create`."""
    return [{"type": "function", **_function(spec)} for spec in board.tools]


async def dispatch_response(board: Board, response: Any) -> list[Any]:
    """Run a response's function calls, and return the input items that answer them."""
    calls = [item for item in as_dict(response)["output"] if item["type"] == "function_call"]
    results = await call_all(board, [(call["name"], call["arguments"]) for call in calls])
    return [
        {"type": "function_call_output", "call_id": call["call_id"], "output": result.content}
        for call, result in zip(calls, results, strict=True)
    ]
