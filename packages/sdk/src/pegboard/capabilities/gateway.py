"""The host's side of `ctx.http`: every guard between a plugin's request and the network."""

from __future__ import annotations

import random
import time
import zlib
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Protocol

import httpx

from pegboard.capabilities.hosts import HostRule, find_rule, require_public_name
from pegboard.capabilities.http import SendOptions, retry_after, with_valid_host
from pegboard.capabilities.keys import Key, choose_key, origin
from pegboard.core.cache import Cache
from pegboard.core.errors import (
    InvalidArguments,
    OutcomeUnknown,
    OutputTooLarge,
    PermissionDenied,
    Timeout,
    UpstreamError,
)
from pegboard.core.manifest import SDK_VERSION

USER_AGENT = f"Pegboard/{SDK_VERSION} (tool host for AI agents)"
MAX_REPLY_BYTES = 200_000_000
_MAX_REDIRECTS = 10
_ATTEMPTS = 3
_LONGEST_RETRY_WAIT = 10
_RETRIED = (429, 500, 502, 503, 504)
_MAY_HAVE_ACTED = (500, 502, 504)
_SEND_ELSEWHERE = (307, 308)
_SET_BY_THE_HOST = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
_SAFE_ACROSS_HOSTS = ("accept", "accept-language")


@dataclass(frozen=True, slots=True)
class Received:
    """A whole, unpacked reply. Its address holds no key."""

    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes
    url: httpx.URL


class Requester(Protocol):
    """The call on whose behalf requests go out."""

    hosts: list[str]
    answered_by: str | None
    sent_write: bool
    past_write: bool

    @property
    def deadline(self) -> float: ...
    @property
    def may_write(self) -> bool: ...
    @property
    def cache_scope(self) -> Hashable: ...
    async def confirm_public_host(self, host: str) -> None: ...
    async def wait_for_turn(self, host: str) -> None: ...


@dataclass(frozen=True)
class Gateway:
    """One account's way onto the network."""

    plugin: str
    rules: list[HostRule]
    keys: list[Key]
    transport: Callable[[httpx.Request], Awaitable[httpx.Response]]
    replies: Cache[Received]
    sleep: Callable[[float], Awaitable[None]]

    async def send(
        self, call: Requester, request: httpx.Request, options: SendOptions
    ) -> httpx.Response:
        write = request.method not in ("GET", "HEAD", "OPTIONS") and not options.read_only
        if write and not call.may_write:
            raise PermissionDenied(
                f'A read tool cannot send {request.method}. Declare effect="write", or pass '
                "read_only=True if the request changes nothing."
            )
        # Checked here as well as on each hop, because a cached reply makes no hop.
        await self._admit(call, request.url)

        if call.may_write and not options.cache:  # what a write depends on must be fresh
            got = await self._follow(call, request, options, write)
        else:
            got = await self.replies.get(
                (
                    *(call.cache_scope, request.method, str(request.url)),
                    *(tuple(request.headers.raw), request.content, options),
                    object() if write else None,
                ),
                lambda: self._follow(call, request, options, write),
                0 if write else options.cache,
                keep_if=lambda reply: reply.status == 200,
            )
        call.answered_by = got.url.host
        asked = request if got.url is request.url else httpx.Request(request.method, got.url)
        return httpx.Response(got.status, headers=got.headers, content=got.body, request=asked)

    async def _admit(self, call: Requester, url: httpx.URL) -> HostRule:
        call.past_write = call.sent_write
        scheme, host, port = origin(url)
        if scheme not in ("http", "https") or not host or not 0 < port < 65536:
            raise InvalidArguments("That is not a web address. Give one that starts with https://.")
        rule = find_rule(self.rules, host, port)
        if not rule:
            raise PermissionDenied(
                f"{self.plugin} may not reach {url.netloc.decode()}, which it did not declare. "
                "Its author must add the host to `network`."
            )
        if rule.public_only:
            require_public_name(host)
        if rule.pattern == "*":
            await call.confirm_public_host(host)
        if host not in call.hosts:
            call.hosts.append(host)
        return rule

    async def _follow(
        self, call: Requester, request: httpx.Request, options: SendOptions, write: bool
    ) -> Received:
        """Send the request, then each redirect that is allowed."""
        hop = _Hop(request.method, request.url, httpx.Headers(request.headers), request.content)
        for name in _SET_BY_THE_HOST:
            hop.headers.pop(name, None)
        hop.key = choose_key(self.keys, hop.url, options.auth)
        for _ in range(_MAX_REDIRECTS + 1):
            rule = await self._admit(call, hop.url)
            got = await self._attempt(call, hop, rule, options, write)
            location = httpx.Headers(got.headers).get("location") if got.status // 100 == 3 else ""
            if not location or not options.follow_redirects:
                return got
            hop.redirect(got.status, location)
            write = write and hop.method != "GET"
        raise UpstreamError(f"{request.url.host} redirects in a loop. Try another address.")

    async def _attempt(
        self, call: Requester, hop: _Hop, rule: HostRule, options: SendOptions, write: bool
    ) -> Received:
        """Send one hop. A read is retried; a write only if its token was refused."""
        host, rejected, attempt = hop.url.host, None, 0
        while True:
            attempt += 1
            hop.secret = await hop.key.fetch(rejected) if hop.key else ""
            outgoing = hop.build({"public_only": rule.public_only, "write": write})
            await call.wait_for_turn(host)
            wait = 0.3 * attempt**2 * random.uniform(0.7, 1.3)
            try:
                got = await self._exchange(outgoing, hop.url, options.max_bytes)
            except httpx.TransportError as error:
                if write or not _can_retry(call, attempt, wait):
                    raise _transport_failure(error, host, write) from None
            except (OutputTooLarge, UpstreamError) as error:
                raise (
                    _unknown_outcome(host, "sent an unreadable reply") if write else error
                ) from None
            else:
                if got.status == 401 and hop.key and hop.key.spec.oauth and not rejected:
                    rejected = hop.secret
                    continue
                if write and got.status in _MAY_HAVE_ACTED:
                    raise _unknown_outcome(host, f"answered HTTP {got.status}")
                call.sent_write |= write and got.status < 400 and got.status not in _SEND_ELSEWHERE
                if write or got.status not in _RETRIED:
                    return got
                wait = retry_after(httpx.Headers(got.headers)) or wait
                if not _can_retry(call, attempt, wait):
                    return got
            await self.sleep(wait)

    async def _exchange(self, request: httpx.Request, url: httpx.URL, max_bytes: int) -> Received:
        limit = min(max_bytes, MAX_REPLY_BYTES)
        too_large = OutputTooLarge(
            f"The reply from {url.host} is over {limit / 10**6:g} MB. Ask for less."
        )
        response = await self.transport(request)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        chunks, size = [], 0
        try:
            async for chunk in response.stream:
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise too_large
        finally:
            await response.stream.aclose()
        body = b"".join(chunks)
        for encoding in reversed(response.headers.get_list("content-encoding", split_commas=True)):
            if len(body := _unpack(body, encoding.lower(), limit + 1, url.host)) > limit:
                raise too_large
        stale = (b"content-encoding", b"content-length", b"transfer-encoding")
        headers = [pair for pair in response.headers.raw if pair[0].lower() not in stale]
        return Received(response.status_code, headers, body, url)


@dataclass
class _Hop:
    """A request as it changes from one redirect to the next."""

    method: str
    url: httpx.URL
    headers: httpx.Headers
    body: bytes
    key: Key | None = None
    secret: str = ""

    def build(self, extensions: dict[str, bool]) -> httpx.Request:
        headers = httpx.Headers(self.headers)
        headers.setdefault("User-Agent", USER_AGENT)
        headers.setdefault("Accept", "*/*")
        headers["Accept-Encoding"] = "gzip"
        url = self.key.attach(self.secret, self.url, headers) if self.key else self.url
        return httpx.Request(
            self.method, url, headers=headers, content=self.body or None, extensions=extensions
        )

    def redirect(self, status: int, location: str) -> None:
        try:
            target = with_valid_host(self.url.join(location))
        except (httpx.InvalidURL, UnicodeError):
            raise UpstreamError(f"{self.url.host} redirected to a broken address.") from None
        crossing = origin(target) != origin(self.url)
        if status == 303 and self.method != "HEAD":
            self.method, self.body = "GET", b""
            self.headers.pop("content-type", None)
        elif self.method not in ("GET", "HEAD") and (crossing or status not in _SEND_ELSEWHERE):
            raise UpstreamError(
                f"{self.url.host} redirected a {self.method} to {target.host}, and it was not "
                "sent there. If the service has moved, update the plugin's base_url."
            )
        self.url = self.key.detach(self.secret, target) if self.key else target
        if crossing:
            safe = {name: self.headers[name] for name in _SAFE_ACROSS_HOSTS if name in self.headers}
            self.headers, self.key = httpx.Headers(safe), None


def _can_retry(call: Requester, attempt: int, wait: float) -> bool:
    in_time = wait <= _LONGEST_RETRY_WAIT and time.monotonic() + wait < call.deadline
    return attempt < _ATTEMPTS and in_time


def _unpack(body: bytes, encoding: str, limit: int, host: str) -> bytes:
    """Decompress at most `limit` bytes, where httpx would unpack any amount at once."""
    if not body or encoding not in ("gzip", "x-gzip", "deflate", "br", "zstd"):
        return body
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # gzip or zlib, by the header
    try:
        unpacked = unpacker.decompress(body, limit)
    except zlib.error:
        unpacked = b""
    if not unpacker.eof and len(unpacked) < limit:
        raise UpstreamError(f"{host} sent {encoding} data that cannot be unpacked. Try again.")
    return unpacked


def _transport_failure(error: httpx.TransportError, host: str, write: bool) -> Exception:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout):
        return UpstreamError(
            f"Could not connect to {host} ({error}). Check the network and the address.",
            details={"unreachable": True},
        )
    if write:
        return _unknown_outcome(host, "did not answer")
    if isinstance(error, httpx.TimeoutException):
        return Timeout(f"{host} did not answer in time. Try again later.")
    return UpstreamError(f"The connection to {host} broke ({error}). Try again later.")


def _unknown_outcome(host: str, what: str) -> OutcomeUnknown:
    return OutcomeUnknown(
        f"The request was sent once, but {host} {what}, so it may or may not have taken effect. "
        "Check before trying again."
    )
