"""The default transport: httpx's interface on aiohttp's connection pool.

httpx's own pool slows sharply with a hundred requests in flight, and does not show the address
that it dials.
"""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cached_property
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
import yarl

from pegboard.capabilities.hosts import require_public, require_public_lookup

_CONNECT_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)


class Pool(httpx.AsyncBaseTransport):
    """Honours the request extensions `public_only` and `write`."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[asyncio.AbstractEventLoop, bool, bool], aiohttp.ClientSession]
        self._sessions = {}
        # aiohttp can read these itself, but then it also sends passwords from ~/.netrc.
        self._proxies = getproxies()

    @cached_property
    def _tls(self) -> SSLContext:
        return httpx.create_ssl_context()  # honours SSL_CERT_FILE and SSL_CERT_DIR

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        public_only = request.extensions.get("public_only", False)
        proxy = self._proxy_for(request.url)
        if proxy and public_only:
            await require_public_lookup(request.url.host)
        session = self._session(public_only and not proxy, request.extensions.get("write", True))
        with _as_httpx_errors():
            reply = await session.request(
                request.method,
                yarl.URL(str(request.url), encoded=True),
                headers=request.headers.multi_items(),
                data=request.content or None,
                allow_redirects=False,
                proxy=proxy,
                ssl=self._tls if request.url.scheme == "https" else True,
            )
        return httpx.Response(reply.status, headers=reply.raw_headers, stream=_Body(reply))

    def _proxy_for(self, url: httpx.URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or proxy_bypass(url.netloc.decode()):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _session(self, public_only: bool, write: bool) -> aiohttp.ClientSession:
        key = (asyncio.get_running_loop(), public_only, write)
        if key not in self._sessions:
            connector = aiohttp.TCPConnector(
                limit=0,
                limit_per_host=200,
                # A write gets a new connection: when a reused one drops, nobody can tell
                # whether the service saw the request.
                force_close=write,
                socket_factory=_public_socket if public_only else None,
            )
            self._sessions[key] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=["Content-Type"],
                timeout=_CONNECT_TIMEOUT,
                middlewares=[_never_resend] if write else [],
                max_field_size=65536,
            )
        return self._sessions[key]

    async def aclose(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


def _public_socket(info: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = info
    require_public(str(address[0]))
    return socket.socket(family, kind, protocol)


async def _never_resend(
    request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp sends a PUT or DELETE again after one of its own errors, but not after httpx's."""
    with _as_httpx_errors():
        return await handler(request)


class _Body(httpx.AsyncByteStream):
    def __init__(self, reply: aiohttp.ClientResponse) -> None:
        self._reply = reply

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            async for chunk in self._reply.content.iter_any():
                yield chunk

    async def aclose(self) -> None:
        self._reply.release()


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    """`ConnectError` is a promise that nothing was sent."""
    try:
        yield
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise httpx.ConnectError(str(error)) from None
    except aiohttp.ClientHttpProxyError as error:
        raise httpx.ConnectError(f"the proxy answered {error.status}") from None
    except aiohttp.InvalidURL:
        raise httpx.ConnectError("the address is not valid") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
        raise httpx.ReadError(type(error).__name__) from None  # its text may hold the URL
