"""What the adapters share: running the calls of one turn."""

import asyncio
import itertools
import json
from collections.abc import Sequence
from typing import Any

from pegboard.core.errors import InvalidArguments
from pegboard.core.manifest import Json
from pegboard.core.result import Result
from pegboard.runtime.approvals import Approval, Approver
from pegboard.runtime.board import Board


def as_dict(value: Any) -> Json:
    """A vendor SDK's object, or the same thing as plain JSON."""
    plain: Json = value if isinstance(value, dict) else value.model_dump(exclude_none=True)
    return plain


def parse_arguments(arguments: str | Json | None) -> Any:
    try:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except (ValueError, RecursionError) as error:
        raise InvalidArguments(f"The arguments are not JSON ({error}). Send them again.") from None


async def call_one(
    board: Board, name: str, arguments: str | Json | None, approve: Approver | None = None
) -> Result:
    try:
        return await board.call(name, parse_arguments(arguments), approve=approve)
    except InvalidArguments as error:
        return Result.failure(error)


async def call_all(board: Board, calls: Sequence[tuple[str, str | Json | None]]) -> list[Result]:
    """Reads that stand together run together. Writes run alone, in the model's order."""

    def reads(call: tuple[str, Any]) -> bool:
        entry = board.caller.entries.get(call[0])
        return not entry or entry.spec.effect == "read"

    results: list[Result] = []
    for together, group in itertools.groupby(calls, reads):
        if together:
            results += await asyncio.gather(*(call_one(board, *call) for call in group))
        else:
            results += [await call_one(board, *call) for call in group]
    return results


def can_pause(result: Result) -> bool:
    """Whether the call waits for approval, and making it again would repeat nothing."""
    return bool(result.error and result.error.approval_id and result.error.details["resumable"])


def answering_once(tool: str, answer: bool) -> Approver:
    """A person's answer covers the one question that they saw, and no later one."""
    answers = [answer]

    def approve(approval: Approval) -> bool | None:
        return answers.pop() if answers and approval.tool == tool else None

    return approve
