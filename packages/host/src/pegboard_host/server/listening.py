"""Listening for HTTP in one process or several, until a signal."""

import asyncio
import multiprocessing
import os
import secrets
import signal
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any, NoReturn

import uvicorn
from sse_starlette.sse import AppStatus

from pegboard import ConfigError
from pegboard_host.server.app import App
from pegboard_host.server.hosting import Offer, run_and_exit
from pegboard_host.server.http import Address, HttpApp, named_tokens

_SECONDS_TO_DRAIN = 30


def run_http(offer: Offer, where: str, *, auth: bool, names: list[str], workers: int) -> None:
    address, board = Address.parse(where), offer.make_board()
    if not auth and not address.is_loopback:
        raise ConfigError("--no-auth works only on loopback. Drop it, and give clients a token.")
    if workers > 1 and not hasattr(os, "fork"):
        raise ConfigError("--workers needs Linux or macOS. Run several servers instead.")
    App(board, offer.expose, offer.agent)  # so that a wrong name is reported before anything starts
    tokens = named_tokens(board) if auth else None
    if tokens is not None and (token := os.environ.get("PEGBOARD_TOKEN", "").strip()):
        tokens[""] = token
    elif tokens == {}:
        tokens[""] = secrets.token_urlsafe(32)
        print(f"Token: {tokens['']}\n(Set PEGBOARD_TOKEN to choose one.)", file=sys.stderr)

    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    listener = socket.create_server((address.host, address.port), family=family, backlog=2048)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{address.name}:{listener.getsockname()[1]}/mcp"
    print(f"Serving {url}", file=sys.stderr, flush=True)
    # Where the next request may reach another process, nothing can be kept in a session.
    stateless = workers > 1 or board.caller.config.store is not None

    async def serve() -> None:
        async with offer.opened() as app:
            http = HttpApp(app, address, tokens, public_names=names, stateless=stateless)
            async with http.sessions.run():
                await _serve_until_signal(http, listener)

    def worker() -> NoReturn:
        run_and_exit(serve(), _fastest_loop)

    if workers == 1:
        worker()
    _supervise(worker, workers)


def _fastest_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


async def _serve_until_signal(app: HttpApp, listener: socket.socket) -> None:
    """On a signal, take no new requests and let those under way finish."""
    AppStatus.enable_automatic_graceful_drain = False  # it would cut off the calls under way
    options: dict[str, Any] = {"lifespan": "off", "ws": "none", "proxy_headers": False}
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            timeout_graceful_shutdown=_SECONDS_TO_DRAIN,
            **options,
        )
    )
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again once it has stopped
        signal.signal(number, lambda *_: None)
    serving = asyncio.ensure_future(server.serve([listener]))
    supervisor = multiprocessing.parent_process()
    while not serving.done():
        await asyncio.wait([serving], timeout=0.2)
        if supervisor and supervisor.pid != os.getppid():  # it was killed
            server.should_exit = True
        if server.should_exit and not app.calls_under_way:
            AppStatus.should_exit = True  # ends the idle event streams
    serving.result()


def _supervise(worker: Callable[[], NoReturn], count: int) -> None:
    """Keep `count` workers running until a signal, then pass it on and wait for them."""
    stopping: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: stopping.append(number))
    context = multiprocessing.get_context("fork")
    running: list[multiprocessing.process.BaseProcess] = []
    while not stopping:
        running = [process for process in running if process.is_alive()]
        while len(running) < count:
            running.append(context.Process(target=worker))
            running[-1].start()
        if wait([process.sentinel for process in running], timeout=0.2):
            time.sleep(0.5)  # a worker that cannot start must not be restarted in a tight loop
    for process in running:
        process.terminate()
    for process in running:
        process.join()
