"""`ctx.http`: the plugin's side of a request."""

from __future__ import annotations

import re
import time
from collections.abc import Container, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, TypedDict, Unpack
from urllib.parse import quote

import httpx
from pydantic_core import to_json

from pegboard.core.errors import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    PermissionDenied,
    RateLimitExceeded,
    ToolError,
    UpstreamError,
)
from pegboard.core.text import shorten

if TYPE_CHECKING:
    from pegboard.capabilities.context import Broker, Instance

_EXPLAINING_FIELDS = (
    *("error_description", "error_message", "description", "message", "detail", "reason"),
    *("msg", "error", "errors", "title", "status", "response"),
)


class RequestOptions(TypedDict, total=False):
    """What every method of `ctx.http` accepts.

    Attributes:
        path: Values for `{names}` in the URL, each escaped. A list is several segments.
        params: The query. `None` values are dropped.
        headers: Further headers. `None` values are dropped.
        json: A JSON body. Dates, decimals and models are converted.
        data: A form body. `None` values are dropped.
        files: A multipart body, as in httpx.
        content: A raw body.
        read_only: This POST changes nothing (JSON-RPC, GraphQL), so a read tool may send it.
        accept: Failing statuses to return instead of raising.
        auth: Which key to send, by its setting's name; False for none.
        cache: Seconds for which an identical read may reuse this reply.
        max_bytes: The largest reply to take, unpacked. 20 MB by default; 200 MB at most.
        follow_redirects: On by default.
    """

    path: Mapping[str, Any]
    params: Mapping[str, Any]
    headers: Mapping[str, str | None]
    json: Any
    data: Mapping[str, Any]
    files: Any
    content: bytes | str
    read_only: bool
    accept: Container[int]
    auth: str | bool
    cache: float
    max_bytes: int
    follow_redirects: bool


@dataclass(frozen=True, slots=True)
class SendOptions:
    """The options that the host acts on."""

    read_only: bool = False
    auth: str | bool = True
    cache: float = 0
    max_bytes: int = 20_000_000
    follow_redirects: bool = True


class Http:
    """HTTP to the declared hosts. A URL without a scheme is joined to `base_url`.

    A failing status is raised as a typed error that keeps the service's explanation.
    """

    def __init__(self, broker: Broker, instance: Instance) -> None:
        self._broker = broker
        self._instance = instance

    @property
    def base_url(self) -> str:
        """The service's address, as the user may have changed it."""
        return self._instance.base_url or ""

    async def get(self, url: str, **options: Unpack[RequestOptions]) -> httpx.Response:
        return await self.request("GET", url, **options)

    async def post(self, url: str, **options: Unpack[RequestOptions]) -> httpx.Response:
        return await self.request("POST", url, **options)

    async def put(self, url: str, **options: Unpack[RequestOptions]) -> httpx.Response:
        return await self.request("PUT", url, **options)

    async def patch(self, url: str, **options: Unpack[RequestOptions]) -> httpx.Response:
        return await self.request("PATCH", url, **options)

    async def delete(self, url: str, **options: Unpack[RequestOptions]) -> httpx.Response:
        return await self.request("DELETE", url, **options)

    async def request(
        self, method: str, url: str, **options: Unpack[RequestOptions]
    ) -> httpx.Response:
        """Send a request with any method."""
        if unknown := options.keys() - RequestOptions.__optional_keys__:
            raise TypeError(f"ctx.http has no option {min(unknown)!r}")
        given: dict[str, Any] = dict(options)
        sending = SendOptions(**{name: given[name] for name in given.keys() & _SEND_OPTIONS})
        response = await self._broker.send(self.build(method, url, **options), sending)
        if response.status_code in options.get("accept", ()):
            return response
        if check := self._instance.plugin.check_response:
            check(response)
        if response.status_code >= 400 or (response.is_redirect and sending.follow_redirects):
            raise self._failure(response, keyed=bool(sending.auth and self._instance.plugin.auth))
        return response

    def build(self, method: str, url: str, **options: Unpack[RequestOptions]) -> httpx.Request:
        """The request that `request` would send, without its key. For signing it."""
        if "path" in options:
            url = url.format_map({name: _escape(name, v) for name, v in options["path"].items()})
        if not re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*://", url):
            url = f"{self.base_url}/{url.lstrip('/')}" if url else self.base_url
        headers, content = without_none(options.get("headers", {})), options.get("content")
        if any(re.search(r"[\r\n\0]", name + value) for name, value in headers.items()):
            raise InvalidArguments("A header cannot hold a line break. Remove it.")
        if "json" in options:
            content = to_json(options["json"])
        try:
            address = with_valid_host(httpx.URL(url))
            if params := without_none(options.get("params", {})):
                address = address.copy_merge_params(params)
        except (httpx.InvalidURL, UnicodeError) as error:
            raise InvalidArguments(f"That is not a valid address ({error}). Check it.") from None
        request = httpx.Request(
            method,
            address,
            headers=httpx.Headers(headers, encoding="utf-8"),
            content=content,
            data=without_none(options.get("data", {})),
            files=options.get("files"),
        )
        if "json" in options:
            request.headers.setdefault("Content-Type", "application/json")
        request.read()
        return request

    def _failure(self, response: httpx.Response, *, keyed: bool) -> ToolError:
        status, instance = response.status_code, self._instance
        said = f"{instance.plugin.title} ({response.url.host}) answered HTTP {status}"
        said += f": {reason}." if (reason := explanation(response).rstrip(".")) else "."
        details = {"status": status}
        if status == 401 and keyed:
            remedy = (
                f"The key is missing, wrong or expired: run `pegboard login {instance.account}`."
            )
            return NotConfigured(f"{said} {remedy}", details=details)
        if status in (401, 403, 451):
            remedy = "Check that this account may do that, from this network."
            return PermissionDenied(f"{said} {remedy}", details=details)
        if status in (404, 410):
            return NotFound(f"{said} Check the name or id.", details=details)
        if status == 429:
            wait = retry_after(response.headers)
            remedy = f"Try again in {wait:.0f} s." if wait else "Wait a while, then try again."
            return RateLimitExceeded(f"{said} {remedy}", retry_after=wait, details=details)
        remedy = "Try again later." if status >= 500 else "Check the arguments."
        return UpstreamError(f"{said} {remedy}", details=details)


_SEND_OPTIONS = set(SendOptions.__slots__)


def without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    """A copy without the `None` values, for a JSON body in which null differs from absent."""
    return {name: value for name, value in values.items() if value is not None}


def with_valid_host(url: httpx.URL) -> httpx.URL:
    """Raise `UnicodeError` now for a name that httpx or the resolver would trip over later."""
    if url.host:
        url.raw_host.decode().encode("idna")
    return url


def _escape(name: str, value: Any) -> str:
    segments = [str(part) for part in (value if isinstance(value, list | tuple) else [value])]
    if any(segment in ("", ".", "..") for segment in segments):
        raise InvalidArguments(f"{value!r} is not a usable {name}. Give a real name or id.")
    return "/".join(quote(segment, safe="") for segment in segments)


def retry_after(headers: httpx.Headers) -> float | None:
    """The wait that a Retry-After header asks for, in seconds."""
    text = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        return float(text)
    try:
        return max(parsedate_to_datetime(text).timestamp() - time.time(), 0)
    except ValueError:
        return None


def explanation(response: httpx.Response) -> str:
    """What the service said went wrong, briefly."""
    try:
        text = _find_message(response.json()) or response.text
    except (ValueError, RecursionError):
        text = response.text[:20_000]
        if text.lstrip().startswith("<"):
            found = re.search(r"<(?:title|message)>([^<]*)", text, re.IGNORECASE)
            text = found[1] if found else ""
    words = text.split(maxsplit=300)[:300]
    # Whole words only: half of a key that the service repeated could not be masked.
    short = shorten(" ".join(words), 400)
    return short.rpartition(" ")[0] + "…" if short.endswith("…") else short


def _find_message(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(_find_message, value[:3])))
    if isinstance(value, dict):
        return next(filter(None, (_find_message(value.get(f)) for f in _EXPLAINING_FIELDS)), "")
    return value if isinstance(value, str) else ""
