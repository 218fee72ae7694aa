"""Access tokens: fetched, kept, and refreshed once however many callers need one."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import httpx
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_token_request

from pegboard import NotConfigured, UpstreamError, explanation, in_thread
from pegboard.capabilities.gateway import USER_AGENT
from pegboard.runtime.secrets import OAuthAccount

if TYPE_CHECKING:
    from pegboard_host.credentials import KeyringCredentials

_REQUEST_SECONDS = 20
_LOCK_SECONDS = 45
_MAX_REPLY_BYTES = 1_000_000


@dataclass(frozen=True)
class Tokens:
    access_token: str = field(repr=False)
    refresh_token: str | None = field(repr=False)
    renew_at: float | None

    def usable(self, rejected: str | None) -> bool:
        return self.access_token != rejected and time.time() < (self.renew_at or float("inf"))

    def dumps(self) -> str:
        return json.dumps(asdict(self))


class TokenSource:
    def __init__(self, account: OAuthAccount, credentials: KeyringCredentials) -> None:
        self._account = account
        self._credentials = credentials
        self._tokens: Tokens | None = None
        self._unsaved = False
        self._renewal: asyncio.Future[Tokens] | None = None

    async def current(self, rejected: str | None) -> str:
        if self._tokens and self._tokens.usable(rejected):
            return self._tokens.access_token
        if not self._renewal or self._renewal.done():
            self._renewal = asyncio.ensure_future(self._renew(rejected))
        # Shielded: were it cancelled halfway, a rotated refresh token would be lost.
        return (await asyncio.shield(self._renewal)).access_token

    async def _renew(self, rejected: str | None) -> Tokens:
        account = self._account
        if not account.flow["authorize_url"]:
            scope = account.flow["scopes"] or None
            self._tokens = await request_tokens(account, "client_credentials", scope=scope)
            return self._tokens
        async with self._only_process():
            # Read under the lock, since another process may have refreshed them just now.
            tokens = self._tokens if self._tokens and self._unsaved else await self._stored()
            if not tokens.usable(rejected):
                if not tokens.refresh_token:
                    raise _signed_out(account, "has expired")
                tokens = await request_tokens(
                    account, "refresh_token", refresh_token=tokens.refresh_token
                )
                self._unsaved = True
            self._tokens = tokens
            if self._unsaved:
                await in_thread(self._credentials.save, account.tokens or {}, tokens.dumps())
                self._unsaved = False
        return tokens

    async def _stored(self) -> Tokens:
        try:
            text = await in_thread(self._credentials.resolve, self._account.tokens or {})
            tokens = Tokens(**json.loads(text))
        except (ValueError, TypeError):
            raise _signed_out(self._account, "cannot be read") from None
        for secret in filter(None, (tokens.access_token, tokens.refresh_token)):
            self._account.hide(secret)
        return tokens

    @asynccontextmanager
    async def _only_process(self) -> AsyncIterator[None]:
        store, name = self._account.store, json.dumps(self._account.tokens, sort_keys=True)
        while not await store.put("refreshing", name, "1", seconds=_LOCK_SECONDS, replace=False):
            await asyncio.sleep(0.03)
        try:
            yield
        finally:
            await store.take("refreshing", name)


async def request_tokens(account: OAuthAccount, grant: str, **fields: Any) -> Tokens:
    """One request to the token endpoint. It is never repeated, since a grant may be single-use."""
    style = "client_secret_post" if account.flow["secret_in_body"] else "client_secret_basic"
    client = ClientAuth(
        account.client_id, account.client_secret, style if account.client_secret else "none"
    )
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Accept": "application/json",
        "User-Agent": USER_AGENT,
    }
    url, signed, body = client.prepare(
        "POST", account.flow["token_url"], headers, prepare_token_request(grant, **fields)
    )
    reply = await _send(account, httpx.Request("POST", url, headers=signed, content=body))
    said = f"HTTP {reply.status_code}: {explanation(reply)}"
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        answer = reply.json()
        if reply.is_success and "error" not in answer:
            lifetime = float(answer.get("expires_in") or 0)
            tokens = Tokens(
                str(answer["access_token"]),
                answer.get("refresh_token") or fields.get("refresh_token"),
                time.time() + lifetime - min(60, lifetime / 10) if lifetime else None,
            )
            for secret in filter(None, (tokens.access_token, tokens.refresh_token)):
                account.hide(secret)
            return tokens
        if reply.is_success:
            raise _signed_out(account, f"was refused ({answer['error']})")
    if reply.status_code in (400, 401, 403):
        raise _signed_out(account, f"was refused ({said})")
    detail = "no token" if reply.is_success else said  # a damaged success may still hold one
    raise UpstreamError(f"The sign-in service of {account.name} sent {detail}. Try again later.")


async def _send(account: OAuthAccount, request: httpx.Request) -> httpx.Response:
    body = b""
    try:
        async with asyncio.timeout(_REQUEST_SECONDS):
            reply = await account.send(request)
            assert isinstance(reply.stream, httpx.AsyncByteStream)
            try:
                async for chunk in reply.stream:
                    if len(body := body + chunk) > _MAX_REPLY_BYTES:
                        break
            finally:
                await reply.stream.aclose()
    except (httpx.TransportError, TimeoutError) as error:
        raise UpstreamError(
            f"Could not reach {request.url.host} to sign in ({type(error).__name__}). Try again."
        ) from None
    return httpx.Response(reply.status_code, content=body)


def _signed_out(account: OAuthAccount, what: str) -> NotConfigured:
    return NotConfigured(
        f"The login of {account.name} {what}. Run `pegboard login {account.name}`."
    )
