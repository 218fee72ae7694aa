"""Answering Chromium's requests through `ctx.http`, so that the host's rules hold for all.

Playwright's own routing sees only the first hop of a redirect. The DevTools Fetch domain, turned
on for the whole browser, pauses every hop of every page, frame, popup and worker.
"""

import asyncio
import base64
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from pegboard import Context, OutcomeUnknown, PermissionDenied, ToolError, shorten

if TYPE_CHECKING:
    import httpx
    from playwright.async_api import CDPSession

READING_METHODS = ("GET", "HEAD", "OPTIONS")
MAX_REQUESTS = 500
MAX_BLOCKED_SHOWN = 10
QUIET_SECONDS = 0.5
LONGEST_SETTLING = 8


class Blocked(BaseModel):
    url: str
    reason: str


class Relay:
    """The requests of one visit.

    Attributes:
        blocked: The first few requests that got no answer.
        navigation_error: Why the latest page or frame that failed did so.
    """

    def __init__(self, ctx: Context, session: "CDPSession", *, may_send: bool) -> None:
        self._ctx = ctx
        self._session = session
        self._may_send = may_send
        self._count = 0
        self._pending: dict[asyncio.Task[None], str] = {}  # with each request's method
        self._unknown_outcome: OutcomeUnknown | None = None
        self.blocked: list[Blocked] = []
        self.navigation_error: ToolError | None = None

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._take)
        await self._session.send("Fetch.enable")

    def stop(self) -> None:
        self._session.remove_listener("Fetch.requestPaused", self._take)
        for task in self._pending:
            task.cancel()

    async def settle(self) -> None:
        """Wait for a lull. A page that never rests gets a few seconds, and its writes their due."""
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_SETTLING):
                seen = None
                while self._pending or seen != self._count:
                    seen = self._count
                    await asyncio.sleep(QUIET_SECONDS)
        if writes := [task for task, verb in self._pending.items() if verb not in READING_METHODS]:
            await asyncio.wait(writes)
        if self._unknown_outcome:
            raise self._unknown_outcome

    def _take(self, event: Any) -> None:
        task = asyncio.create_task(self._answer(event))
        self._pending[task] = event["request"]["method"]
        task.add_done_callback(self._pending.pop)

    async def _answer(self, event: Any) -> None:
        from playwright.async_api import Error

        try:
            command, outcome = "Fetch.fulfillRequest", as_fulfilment(await self._fetch(event))
        except ToolError as error:
            self._note(event, error)
            command, outcome = "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        with suppress(Error):  # the page may have stopped waiting
            await self._session.send(command, {"requestId": event["requestId"], **outcome})

    async def _fetch(self, event: Any) -> "httpx.Response":
        request = event["request"]
        self._count += 1
        if self._count > MAX_REQUESTS:
            raise PermissionDenied(f"The page made over {MAX_REQUESTS} requests.")
        if event["resourceType"] == "Media":
            raise PermissionDenied("Audio and video are not loaded.")
        if request["method"] not in READING_METHODS and not self._may_send:
            raise PermissionDenied(f"Only browser_act lets a page send {request['method']}.")
        return await self._ctx.http.request(
            request["method"],
            request["url"],
            headers=request["headers"],
            content=body_of(request),
            accept=range(600),
            follow_redirects=False,  # Chromium follows them, to keep cookies and origins right
        )

    def _note(self, event: Any, error: ToolError) -> None:
        if len(self.blocked) < MAX_BLOCKED_SHOWN:
            url = shorten(event["request"]["url"], 200)
            self.blocked.append(Blocked(url=url, reason=error.message))
        if event["resourceType"] == "Document":
            self.navigation_error = error
        if isinstance(error, OutcomeUnknown):
            self._unknown_outcome = error


def body_of(request: Any) -> bytes:
    pieces = request.get("postDataEntries", ())
    if request.get("hasPostData") and not (pieces and all("bytes" in piece for piece in pieces)):
        raise PermissionDenied("Files and streams cannot be uploaded.")
    return b"".join(base64.b64decode(piece["bytes"]) for piece in pieces)


def as_fulfilment(reply: "httpx.Response") -> dict[str, Any]:
    headers = [{"name": name, "value": value} for name, value in reply.headers.multi_items()]
    return {
        "responseCode": reply.status_code,
        "responsePhrase": reply.reason_phrase or "Unknown",  # Chromium insists on one
        "responseHeaders": headers,
        "body": base64.b64encode(reply.content).decode(),
    }
