"""What a worker may ask for during one call. Every value is checked before it is believed."""

from __future__ import annotations

import json
import logging
from typing import Any

from msgspec import convert
from pydantic_core import to_json

from pegboard import PluginError, ToolError
from pegboard.capabilities.context import Broker

_MOST_LOG_LINES = 200
_MOST_HIDDEN = 5
_SHORTEST_HIDDEN = 16  # hiding a common word would corrupt other plugins' results


class CallRequests:
    def __init__(self, broker: Broker, account: str) -> None:
        self._broker = broker
        self._log = logging.getLogger(f"pegboard.plugins.{account}")
        self._logged = self._hidden = 0
        self._approvals: dict[str, ToolError] = {}

    async def handle(self, method: str, arguments: list[Any]) -> Any:
        try:
            return await getattr(self, f"_on_{method}")(*arguments)
        except ToolError as error:
            if error.approval_id:
                self._approvals[error.approval_id] = error
            raise

    def vouch_for(self, error: ToolError) -> ToolError:
        """A worker must not have the user approve some other call under its own words."""
        if error.type != "ApprovalRequired" and not error.approval_id:
            return error
        forged = PluginError("The plugin made up a request for approval. Do not approve it.")
        return self._approvals.get(error.approval_id or "", forged)

    async def _on_use(self, capability: str, name: str, arguments: dict[str, Any]) -> Any:
        from pegboard_host.sandbox.methods import signature_of

        signature = signature_of(capability, name)
        method = getattr(getattr(self._broker, capability), name)
        return signature.pack({"return": await method(**signature.unpack(arguments))})["return"]

    async def _on_send(self, *arguments: Any) -> Any:
        import httpx

        from pegboard.capabilities.http import SendOptions

        shape = tuple[str, str, list[tuple[bytes, bytes]], bytes, SendOptions]
        method, url, headers, body, options = convert(arguments, shape)
        request = httpx.Request(method, url, headers=headers, content=body or None)
        reply = await self._broker.send(request, options)
        return reply.status_code, reply.headers.raw, reply.content, str(reply.url)

    async def _on_call(self, tool: str, arguments: bytes) -> bytes:
        given = convert(json.loads(arguments), dict[str, Any])
        return to_json(await self._broker.call(convert(tool, str), given))

    async def _on_run(self, *arguments: Any) -> Any:
        from pegboard.capabilities.processes import Confinement

        shape = tuple[
            list[str], bytes, str | None, dict[str, str], float | None, Confinement | None
        ]
        return await self._broker.run(*convert(arguments, shape))

    async def _on_progress(self, *arguments: Any) -> None:
        done, total, message = convert(arguments, tuple[float, float | None, str | None])
        await self._broker.progress(done, total, message and message[:1000])

    async def _on_hide(self, secret: str) -> None:
        self._hidden += 1
        if self._hidden <= _MOST_HIDDEN and _SHORTEST_HIDDEN <= len(convert(secret, str)) < 10_000:
            self._broker.hide(secret)

    async def _on_log(self, level: int, text: str) -> None:
        self._logged += 1
        if self._logged <= _MOST_LOG_LINES:
            self._log.log(min(convert(level, int), logging.ERROR), "%r", convert(text, str)[:4000])
