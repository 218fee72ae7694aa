"""A board behind the SDK's `Server`: one handler for each method."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Literal

from pegboard import Board, Result, ToolError, ToolSpec
from pegboard.core.manifest import SDK_VERSION, Json
from pegboard_host.server import discovery, guidance
from pegboard_host.server.asking import Asker
from pegboard_host.server.sdk import MCPError, Server, ServerRequestContext, types
from pegboard_host.server.wire import tool_listing, tool_result

if TYPE_CHECKING:
    from pegboard_host.scripts.running import Scripts

Expose = Literal["auto", "all", "search"]
Request = ServerRequestContext[Any]
MOST_DIRECT_TOOLS = 30
BOARD_IN_SCOPE = "pegboard.board"
_CACHING = {"ttlMs": 0, "cacheScope": "private"}  # rules can change while the server runs


class App:
    def __init__(self, board: Board, expose: Expose = "auto", agent: str | None = None) -> None:
        preset = guidance.find_agent(board, agent) if agent else None
        self.board = board = board.limited(tools=preset.tools) if preset else board
        many = len(board.tools) > MOST_DIRECT_TOOLS
        self._searching = expose == "search" or (expose == "auto" and many)
        self._scripts: Scripts | None = None
        self.server = server = Server(
            "pegboard",
            title="Pegboard",
            version=SDK_VERSION,
            instructions=guidance.instructions(board, searching=self._searching, agent=preset),
            # Without this, each call over HTTP would list every tool to look for header names.
            get_tool_input_schema=lambda name: None,
        )
        if "opentelemetry.sdk.trace" not in sys.modules:
            server.middleware.clear()  # its only member makes a span that nobody would receive
        listing = types.PaginatedRequestParams
        server.add_request_handler("tools/list", listing, self._list_tools)
        server.add_request_handler("tools/call", types.CallToolRequestParams, self._call_tool)
        server.add_request_handler("prompts/list", listing, self._list_prompts)
        server.add_request_handler("prompts/get", types.GetPromptRequestParams, self._get_prompt)
        server.add_request_handler("resources/list", listing, self._list_resources)
        server.add_request_handler("resources/templates/list", listing, self._list_templates)
        server.add_request_handler("resources/read", types.ReadResourceRequestParams, self._read)

    async def aclose(self) -> None:
        if self._scripts:
            await self._scripts.aclose()

    def _board_for(self, ctx: Request) -> Board:
        """Over HTTP, each named token has a board of its own."""
        board: Board = ctx.request.scope[BOARD_IN_SCOPE] if ctx.request else self.board
        return board

    async def _list_tools(self, ctx: Request, params: object) -> Json:
        board = self._board_for(ctx)
        if self._searching:
            tools = [tool_listing(spec) for spec in discovery.specs_for(board.tools)]
        else:
            tools = [tool_listing(s, board.find(s.name).account.manifest) for s in board.tools]
        return _complete(tools=tools, **_CACHING)

    async def _call_tool(self, ctx: Request, params: types.CallToolRequestParams) -> Json:
        board, name, arguments = self._board_for(ctx), params.name, params.arguments or {}
        asker = Asker(ctx, params, board)
        if params.request_state is not None:
            await asker.check_state()
        direct = not (self._searching and name in discovery.SPECS)
        if not direct:
            try:
                given = discovery.checked_arguments(name, arguments)
                if name not in discovery.CALLERS:
                    result = await self._discover(board, name, given, asker)
                    # Only once, since a script's arguments may differ on every run.
                    question = None if params.request_state else await asker.question(result)
                    return question or _reply(result, None)
                discovery.require_right_caller(board, name, given["name"])
            except ToolError as error:
                return _reply(Result.failure(board.caller.redactor.error(error)), None)
            name, arguments = given["name"], given["arguments"]

        progress = ctx.session.report_progress if ctx.meta else None
        result = await board.call(name, arguments, approve=asker, progress=progress)
        if result.error and (question := await asker.question(result)):
            return question
        entry = board.caller.entries.get(name)
        return _reply(result, entry.spec if entry else None, structured=direct)

    async def _discover(self, board: Board, name: str, given: Json, asker: Asker) -> Result:
        if name == "search_tools":
            return discovery.search(board, **given)
        if name == "describe_tool":
            return discovery.describe(board, **given)
        if not self._scripts:
            from pegboard_host.scripts.running import Scripts

            self._scripts = Scripts()
        return await self._scripts.run(board, given["code"], approve=asker)

    async def _list_prompts(self, ctx: Request, params: object) -> Json:
        task = [{"name": "task", "description": "What you want done.", "required": False}]
        prompts = [
            {"name": name, "description": description, "arguments": task}
            for name, (description, _) in guidance.prompts(self.board).items()
        ]
        return _complete(prompts=prompts, **_CACHING)

    async def _get_prompt(self, ctx: Request, params: types.GetPromptRequestParams) -> Json:
        if not (prompt := guidance.prompts(self.board).get(params.name)):
            raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name}.")
        text = f"{prompt[1]}\n\n{(params.arguments or {}).get('task', '')}".strip()
        message = {"role": "user", "content": {"type": "text", "text": text}}
        return _complete(description=prompt[0], messages=[message])

    async def _list_resources(self, ctx: Request, params: object) -> Json:
        resources = [item.listing for item in guidance.resources(self.board).values()]
        return _complete(resources=resources, **_CACHING)

    async def _list_templates(self, ctx: Request, params: object) -> Json:
        return _complete(resourceTemplates=[], **_CACHING)

    async def _read(self, ctx: Request, params: types.ReadResourceRequestParams) -> Json:
        uri = str(params.uri)
        if not (resource := guidance.resources(self.board).get(uri)):
            raise MCPError(types.INVALID_PARAMS, f"There is no resource {uri}.", {"uri": uri})
        content = {"uri": uri, "mimeType": resource.listing["mimeType"], "text": resource.read()}
        return _complete(contents=[content], **_CACHING)


def _complete(**fields: Any) -> Json:
    """The SDK drops the fields that the client's revision does not have."""
    return {"resultType": "complete", **fields}


def _reply(result: Result, spec: ToolSpec | None, *, structured: bool = True) -> Json:
    return _complete(**tool_result(result, spec, structured=structured))
