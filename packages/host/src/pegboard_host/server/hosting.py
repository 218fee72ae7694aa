"""What a server offers, and running it on stdio."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from pegboard import Board
from pegboard_host.server.app import App, Expose

if TYPE_CHECKING:
    from pegboard_host.server.descriptors import Descriptors


@dataclass(frozen=True)
class Offer:
    """What a server offers. It is made anew in each worker process."""

    make_board: Callable[[], Board]
    expose: Expose
    read_only: bool
    agent: str | None

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[App]:
        async with self.make_board() as board:
            app = App(board.limited(read_only=self.read_only), self.expose, self.agent)
            gc.freeze()  # all that start-up made stays, so the collector need never visit it
            gc.set_threshold(10_000)
            gc.enable()
            try:
                yield app
            finally:
                await app.aclose()


def run_stdio(offer: Offer, descriptors: Descriptors) -> NoReturn:
    from pegboard_host.server.stdio import serve_stdio

    async def serve() -> None:
        async with offer.opened() as app:
            serving = asyncio.ensure_future(serve_stdio(app.server, descriptors))
            with suppress(NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
            with suppress(asyncio.CancelledError):
                await serving

    run_and_exit(serve(), asyncio.new_event_loop)


def run_and_exit(work: Coroutine[Any, Any, None], make_loop: Callable[[], Any]) -> NoReturn:
    """A plugin's thread that is still busy must not keep a finished server alive."""
    with suppress(KeyboardInterrupt):
        asyncio.Runner(loop_factory=make_loop).run(work)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
