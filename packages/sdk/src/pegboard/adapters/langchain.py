"""Tools for LangChain. In a graph with a checkpointer, an approval is an `interrupt`."""

from dataclasses import asdict
from typing import Any

from langchain_core.tools import BaseTool, ToolException
from langgraph.config import get_config
from langgraph.types import interrupt
from pydantic import SkipValidation

from pegboard.adapters.calls import answering_once, can_pause
from pegboard.adapters.schemas import portable
from pegboard.core.manifest import Json
from pegboard.core.result import Result
from pegboard.runtime.approvals import Approval
from pegboard.runtime.board import Board


def tools(board: Board) -> list[BaseTool]:
    """Resume an interrupt with `Command(resume=True)` to approve, or with "no" to decline."""
    return [
        _BoardTool(
            name=spec.name,
            description=spec.description,
            args_schema=portable(spec.input_schema),
            board=board,
        )
        for spec in board.tools
    ]


class _BoardTool(BaseTool):
    """Not a `StructuredTool`, which would swallow an argument called `config`."""

    board: SkipValidation[Board]
    handle_tool_error: Any = True
    response_format: Any = "content_and_artifact"

    def _run(self, /, **arguments: Any) -> tuple[str, Any]:
        asked: list[Approval] = []
        result = self.board.call_sync(self.name, arguments, approve=self._recorder(asked))
        if asked and can_pause(result):
            result = self.board.call_sync(self.name, arguments, approve=self._pause(asked))
        return _outcome(result)

    async def _arun(self, /, **arguments: Any) -> tuple[str, Any]:
        asked: list[Approval] = []
        result = await self.board.call(self.name, arguments, approve=self._recorder(asked))
        if asked and can_pause(result):
            result = await self.board.call(self.name, arguments, approve=self._pause(asked))
        return _outcome(result)

    def _recorder(self, asked: list[Approval]) -> Any:
        """Where the graph cannot pause, the board's own callback answers."""
        return asked.append if get_config().get("configurable", {}).get("thread_id") else None

    def _pause(self, asked: list[Approval]) -> Any:
        approval = asked.pop()
        request: Json = asdict(approval) | {"question": approval.question}
        return answering_once(self.name, interrupt(request) is True)


def _outcome(result: Result) -> tuple[str, Any]:
    if not result.success:
        raise ToolException(result.content)
    return result.content, result.data
