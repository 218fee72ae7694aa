"""Tools for the Gemini API, through `google-genai`."""

from typing import Any

from pegboard.adapters.calls import as_dict, call_all
from pegboard.adapters.schemas import for_gemini
from pegboard.runtime.board import Board


def tools(board: Board) -> list[Any]:
    """The `tools` of a `GenerateContentConfig`."""
    declarations = [
        {
            "name": spec.name,
            "description": spec.description,
            "parameters_json_schema": for_gemini(spec.input_schema),
        }
        for spec in board.tools
    ]
    return [{"function_declarations": declarations}]


async def dispatch(board: Board, content: Any) -> list[Any]:
    """Run the function calls in a candidate's content, and return the content that answers."""
    calls = [p["function_call"] for p in as_dict(content).get("parts", ()) if "function_call" in p]
    results = await call_all(board, [(call["name"], call.get("args")) for call in calls])
    parts = [
        {
            "function_response": {
                "id": call.get("id"),
                "name": call["name"],
                "response": {"output" if result.success else "error": result.content},
            }
        }
        for call, result in zip(calls, results, strict=True)
    ]
    return [{"role": "user", "parts": parts}] if parts else []
