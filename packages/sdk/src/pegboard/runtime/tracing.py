"""An OpenTelemetry span for each call. It holds no arguments, results or messages."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import TYPE_CHECKING

from pegboard.core.errors import ToolError
from pegboard.core.result import Result

if TYPE_CHECKING:
    from pegboard.runtime.pipeline import Call


async def in_span(call: Call, steps: Awaitable[Result]) -> Result:
    from opentelemetry import trace

    tracer = trace.get_tracer("pegboard")
    with tracer.start_as_current_span(
        "execute_tool", record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            return await steps
        except ToolError as error:
            span.set_attribute("error.type", error.type)
            span.set_status(trace.StatusCode.ERROR)
            raise
        finally:
            name = call.name if call.effect else "unknown"  # a made-up name could hold anything
            span.update_name(f"execute_tool {name}")
            span.set_attributes(
                {
                    "gen_ai.operation.name": "execute_tool",
                    "gen_ai.tool.name": name,
                    "gen_ai.tool.call.id": call.id,
                    "pegboard.effect": call.effect or "",
                    "pegboard.decision": call.decision,
                }
            )
