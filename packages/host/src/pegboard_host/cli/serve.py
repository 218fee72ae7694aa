"""`serve`: the MCP server."""

import logging
from collections.abc import Sequence
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from pegboard import Board, ConfigError
from pegboard_host.cli.options import ConfigFile, FromFolder, Roots, open_board
from pegboard_host.cli.output import tell
from pegboard_host.server.descriptors import Descriptors


def serve(
    *plugins: str,
    http: str | None = None,
    expose: Literal["auto", "all", "search"] = "auto",
    read_only: bool = False,
    agent: str | None = None,
    no_auth: bool = False,
    public_name: Sequence[str] = (),
    workers: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 1,
    root: Roots = (),
    config: ConfigFile = None,
    source: FromFolder = None,
) -> None:
    """Offer the tools to an MCP client, on standard input and output or over HTTP.

    Args:
        plugins: The plugins to offer. Every ready one by default.
        http: Listen on PORT or HOST:PORT. The host is 127.0.0.1 by default.
        expose: List "all" tools, or offer a few that "search" them. "auto" lists up to 30.
        read_only: Offer only the tools that change nothing.
        agent: Offer only this agent's tools, with its instructions.
        no_auth: Over HTTP on loopback, ask for no token.
        public_name: A name by which clients or a load balancer reach this server.
        workers: How many processes serve HTTP.
    """
    if not http and (no_auth or public_name or workers > 1):
        raise ConfigError("--no-auth, --public-name and --workers go with --http PORT.")
    descriptors = None if http else Descriptors()  # before any plugin's code could print
    logging.basicConfig(format="pegboard: %(message)s")

    def make_board() -> Board:
        board = open_board(plugins, config=config, roots=root, source=source)
        for problem in (board.problems if plugins else board.caller.problems).values():
            tell(f"pegboard: {problem}")
        return board

    from pegboard_host.server.hosting import Offer, run_stdio

    offer = Offer(make_board, expose, read_only, agent)
    if descriptors:
        run_stdio(offer, descriptors)
    from pegboard_host.server.listening import run_http

    run_http(offer, http or "", auth=not no_auth, names=list(public_name), workers=workers)
