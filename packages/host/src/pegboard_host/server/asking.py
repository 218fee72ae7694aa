"""Approval by elicitation, in both protocol revisions."""

from contextlib import suppress
from typing import Any

from pegboard import Approval, Board, NotFound, Result, ToolError
from pegboard.core.manifest import Json
from pegboard_host.server.sdk import (
    MODERN_PROTOCOL_VERSIONS,
    MCPError,
    ServerRequestContext,
    types,
)

_KEY = "approval"
_NO_FIELDS = {"type": "object", "properties": {}}
_MEANING = {"accept": True, "decline": False, "cancel": None}


class Asker:
    """Puts one call's approvals to the person behind the client, if the client can ask."""

    def __init__(
        self, ctx: ServerRequestContext[Any], params: types.CallToolRequestParams, board: Board
    ) -> None:
        self._ctx = ctx
        self._params = params
        self._board = board

    @property
    def _can_ask(self) -> bool:
        capabilities = self._ctx.session.client_capabilities
        offered = capabilities.elicitation if capabilities else None
        return offered is not None and (offered.form is not None or offered.url is None)

    @property
    def _by_retry(self) -> bool:
        return self._ctx.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def check_state(self) -> None:
        """The SDK does not protect `requestState`. Ours must name a request that is waiting."""
        try:
            await self._board.approvals.get(self._params.request_state or "")
        except ToolError as error:
            raise MCPError(types.INVALID_PARAMS, error.message) from None

    async def __call__(self, approval: Approval) -> bool | None:
        if self._by_retry:
            return await self._answer_in_retry(approval)
        if not (self._can_ask and self._ctx.session.can_send_request):
            return None
        try:
            answer = await self._ctx.session.elicit_form(
                approval.question, _NO_FIELDS, self._ctx.request_id
            )
        except MCPError:
            return None
        return _MEANING[answer.action]

    async def _answer_in_retry(self, approval: Approval) -> bool | None:
        """The state is only a record's id, and counts only for the very call that it was for."""
        answer = (self._params.input_responses or {}).get(_KEY)
        if not isinstance(answer, types.ElicitResult):
            return None
        with suppress(NotFound):
            asked = await self._board.approvals.get(self._params.request_state or "")
            if asked.fingerprint == approval.fingerprint:
                await self._board.approvals.deny(asked.id)  # so that it cannot be replayed
                return _MEANING[answer.action]
        return None

    async def question(self, result: Result) -> Json | None:
        """In 2026-07-28, the reply that has the client ask and then make the call again."""
        error = result.error
        if not (error and error.approval_id and error.details.get("resumable")):
            return None
        answer = (self._params.input_responses or {}).get(_KEY)
        dismissed = isinstance(answer, types.ElicitResult) and answer.action == "cancel"
        if dismissed or not (self._by_retry and self._can_ask):
            return None
        approval = await self._board.approvals.get(error.approval_id)
        form = {"mode": "form", "message": approval.question, "requestedSchema": _NO_FIELDS}
        return {
            "resultType": "input_required",
            "inputRequests": {_KEY: {"method": "elicitation/create", "params": form}},
            "requestState": approval.id,
        }
