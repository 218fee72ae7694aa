"""Calling a plugin's tools through the real pipeline, with respx for a network."""

from __future__ import annotations

import asyncio
import ipaddress
import shutil
from collections.abc import Callable, Coroutine, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pegboard.core.errors import ToolError
from pegboard.core.manifest import Json, Manifest
from pegboard.core.result import Result

if TYPE_CHECKING:
    import httpx
    import respx

    from pegboard.authoring.plugin import Plugin
    from pegboard.runtime.board import Board
    from pegboard.runtime.library import Source
    from pegboard.runtime.pipeline import Progress

FAKE_KEY = "fake-key-for-tests"
T = TypeVar("T")


@dataclass(frozen=True)
class Case:
    """One row for `Tools.check`: a call, and the data or the error that it should give."""

    tool: str
    arguments: Json = field(default_factory=dict)
    data: Any = ...
    error: type[ToolError] | None = None
    says: str = ""


class Tools:
    """One plugin on a board of its own. Writes are approved, and optional tools are on.

    Attributes:
        http: A respx router. A bare path is below the plugin's `base_url`. A request that
            matches no route fails the test.
        root: An empty granted folder.
        trash: Where deleted files go.
        config: The board's config. Change it before the first call.
        exchanges: The mocked requests of the latest `call`, each with its reply.
        observers: Functions that get the name, arguments and result of each successful `call`.
        waits: The seconds that retries would have slept.
    """

    def __init__(self, source: Source, folder: Path) -> None:
        self._source = source
        self.manifest: Manifest = source.manifest
        self.root, self.trash = folder / "root", folder / "trash"
        self.root.mkdir()
        self.trash.mkdir()
        self.waits: list[float] = []
        self.config: Json = {
            "tools": {spec.name: "ask" for spec in self.manifest.tools if spec.optional},
            "plugins": {self.manifest.id: {}},
        }
        self.observers: list[Callable[[str, Json, Result], None]] = []
        self.exchanges: list[tuple[httpx.Request, httpx.Response]] = []
        self._others: list[Plugin] = []
        self._board: Board | None = None
        self._router: respx.Router | None = None
        self._loopback = False
        self._paced = False
        self._runner = asyncio.Runner()
        self._unmocked: list[str] = []
        self.configure(
            **{auth.setting: FAKE_KEY for auth in self.manifest.auth if not auth.optional}
        )

    def configure(self, **settings: Any) -> None:
        """Change the plugin's settings. `None` removes one."""
        merged = self.config["plugins"][self.manifest.id] | settings
        self.config["plugins"][self.manifest.id] = {
            n: v for n, v in merged.items() if v is not None
        }
        self._reset()

    def use(self, plugin: Plugin) -> None:
        """Add a plugin for `ctx.call` to reach, in place of any installed one of its id."""
        self._others.append(plugin)
        self._reset()

    def use_loopback(self) -> None:
        """Send real requests, to this machine only, instead of to `http`."""
        self._loopback = True
        self._reset()

    def use_pacing(self) -> None:
        """Really wait for the plugin's `pace` and between retries."""
        self._paced = True
        self._reset()

    @property
    def http(self) -> respx.Router:
        if not self._router:
            import respx

            settings = self.config["plugins"][self.manifest.id]
            base = settings.get("base_url") or self.manifest.base_url or ""
            if all(name in settings for name in _placeholders(base)):
                base = base.format_map(settings)
            for auth in self.manifest.auth:
                if auth.kind == "path" and not auth.url:
                    base += auth.template.format(settings.get(auth.setting, FAKE_KEY))
            usable = base.startswith("http") and "{" not in base
            self._router = respx.Router(base_url=base if usable else None, assert_all_called=False)
        return self._router

    @property
    def board(self) -> Board:
        if not self._board:
            import httpx

            from pegboard.runtime.board import Board

            board = Board(
                [],
                config=self.config,
                roots=[self.root],
                approve=lambda approval: True,
                transport=httpx.MockTransport(self._answer),
            )
            shared = board.caller.shared
            shared.library.add(self._source)
            shared.trash = self._move_to_trash
            if not self._paced:
                shared.paced, shared.sleep = False, self._skip_wait
            board.use(self.manifest.id)
            for plugin in self._others:
                board.use(plugin)
            self._board = board
        return self._board

    def call(self, tool: str, /, **arguments: Any) -> Result:
        """Call a tool and return its `Result`."""
        __tracebackhide__ = True
        self.exchanges = []
        result = self.run(self.board.call(tool, arguments))
        for observe in self.observers if result.success else ():
            observe(tool, arguments, result)
        return result

    def ok(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool, insist that it succeeds, and return its data."""
        __tracebackhide__ = True
        result = self.call(tool, **arguments)
        assert result.success, f"{tool} failed: {result.content}"
        return result.data

    def fails(
        self, tool: str, error: type[ToolError], says: str = "", /, **arguments: Any
    ) -> ToolError:
        """Call a tool, and insist on this type of error with `says` in its message."""
        __tracebackhide__ = True
        result = self.call(tool, **arguments)
        assert isinstance(result.error, error), f"expected {error.__name__}: {result.content}"
        assert says in result.error.message, f"expected {says!r} in: {result.error.message}"
        return result.error

    def check(self, cases: Iterable[Case]) -> None:
        """Run a table of cases, and report every one that differs."""
        __tracebackhide__ = True
        failures = []
        for case in cases:
            result = self.call(case.tool, **case.arguments)
            right_end = isinstance(result.error, case.error) if case.error else result.success
            if not (right_end and case.says in result.content and case.data in (..., result.data)):
                failures.append(f"{case}\n    gave {result.content}")
        assert not failures, "\n".join(failures)

    def call_together(self, calls: Iterable[tuple[str, Mapping[str, Any]]]) -> list[Result]:
        """Make several calls at the same time."""

        async def together() -> list[Result]:
            return await asyncio.gather(*(self.board.call(*call) for call in calls))

        return self.run(together())

    def login(self, progress: Progress | None = None) -> Result:
        """Run the plugin's `after_login` step. `progress` gets what the person is told."""
        from pegboard.runtime.login import run_login_step

        return self.run(run_login_step(self.board.caller.accounts[self.manifest.id], progress))

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the board's event loop."""
        __tracebackhide__ = True
        result = self._runner.run(work)
        unmocked, self._unmocked = self._unmocked, []
        assert not unmocked, f"No route in tools.http matches {', '.join(unmocked)}"
        return result

    def close(self) -> None:
        self._reset()
        self._runner.close()

    def _reset(self) -> None:
        if self._board:
            self._runner.run(self._board.aclose())
            self._board = None

    async def _answer(self, request: httpx.Request) -> httpx.Response:
        import httpx
        from respx.models import AllMockedAssertionError

        if self._loopback and _is_loopback(request.url.host):
            return await self.board.caller.shared.pool.handle_async_request(request)
        try:
            self.exchanges.append((request, response := await self.http.async_handler(request)))
            return response
        except AllMockedAssertionError:
            self._unmocked.append(f"{request.method} {request.url}")
            return httpx.Response(501)

    async def _skip_wait(self, seconds: float) -> None:
        self.waits.append(seconds)

    def _move_to_trash(self, path: Path) -> None:
        shutil.move(path, self.trash / path.name)


def _placeholders(template: str) -> list[str]:
    return [part.partition("}")[0] for part in template.split("{")[1:]]


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
