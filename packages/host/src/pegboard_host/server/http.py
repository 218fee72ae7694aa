"""MCP over Streamable HTTP, behind bearer tokens."""

from __future__ import annotations

import hashlib
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from pegboard import Board, ConfigError, ToolError
from pegboard_host.server.app import BOARD_IN_SCOPE, App

MAX_BODY_BYTES = 8_000_000
SHORTEST_TOKEN = 16
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        host, _, port = text.rpartition(":")
        if not (port.isascii() and port.isdigit() and int(port) < 65536):
            raise ConfigError(f"--http takes PORT or HOST:PORT, such as 8765; not {text!r}.")
        return cls(host.strip("[]") or "127.0.0.1", int(port))

    @property
    def is_loopback(self) -> bool:
        try:
            return self.host == "localhost" or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def name(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host


def named_tokens(board: Board) -> dict[str, str]:
    """The secret of each caller under `[callers]`."""
    caller, tokens = board.caller, {}
    for name, value in caller.config.callers.items():
        try:
            tokens[name] = (
                value if isinstance(value, str) else caller.shared.credentials.resolve(value)
            )
        except ToolError as error:
            raise ConfigError(f"callers.{name}: {error.message}") from None
        if len(tokens[name]) < SHORTEST_TOKEN:
            raise ConfigError(
                f"callers.{name} needs a token of {SHORTEST_TOKEN} characters or more."
            )
    if len(set(tokens.values())) < len(tokens):
        raise ConfigError("Two callers have the same token. Give each its own.")
    return tokens


class HttpApp:
    """The ASGI application: `/mcp`, and `/health` for a load balancer.

    `tokens` maps callers to their secrets, with "" for the operator. None lets anyone in.
    """

    def __init__(
        self,
        app: App,
        address: Address,
        tokens: dict[str, str] | None,
        *,
        public_names: Sequence[str] = (),
        stateless: bool = False,
    ) -> None:
        names = [*_LOOPBACK_NAMES, address.name, *public_names]
        hosts = [host for name in names for host in (name, f"{name}:*")]
        self.sessions = StreamableHTTPSessionManager(
            app.server,
            stateless=stateless,
            max_request_body_size=MAX_BODY_BYTES,
            security_settings=TransportSecuritySettings(
                allowed_hosts=hosts,
                allowed_origins=[
                    f"{kind}://{host}" for kind in ("http", "https") for host in hosts
                ],
            ),
        )
        self.calls_under_way = 0
        self._board = app.board
        self._open = tokens is None
        self._callers: dict[bytes, tuple[Board, AuthenticatedUser]] = {}
        for name, token in (tokens or {}).items():
            # The SDK ties each session to this user, so one token cannot join another's.
            user = AuthenticatedUser(AccessToken(token="", client_id=f"token:{name}", scopes=[]))
            board = app.board.for_token(name) if name else app.board
            self._callers[_digest(token.encode())] = board, user
        for board, _ in self._callers.values():
            for token in (tokens or {}).values():
                board.caller.redactor.add(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].rstrip("/")
        if path == "/health":
            await JSONResponse({"status": "ok"})(scope, receive, send)
        elif path != "/mcp":
            await JSONResponse({"error": "The MCP endpoint is /mcp."}, 404)(scope, receive, send)
        elif self._admit(scope):
            is_call = scope["method"] == "POST"
            self.calls_under_way += is_call
            try:
                await self.sessions.handle_request(scope, receive, send)
            finally:
                self.calls_under_way -= is_call
        else:
            error = {"error": "Send the server's token as `Authorization: Bearer TOKEN`."}
            await JSONResponse(error, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _admit(self, scope: Scope) -> bool:
        if self._open:
            scope[BOARD_IN_SCOPE] = self._board
            return True
        scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not (found := self._callers.get(_digest(token.strip()))):
            return False
        scope[BOARD_IN_SCOPE], scope["user"] = found
        return True


def _digest(token: bytes) -> bytes:
    """Tokens are looked up by hash, so the time that a look-up takes gives none away."""
    return hashlib.sha256(token).digest()
