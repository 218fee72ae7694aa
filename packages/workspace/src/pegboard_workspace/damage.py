"""A pytest plugin that makes each tool's first good call again, with things gone wrong.

The plugins' own tests supply realistic settings, arguments and replies. The call is repeated with
each reply damaged in turn, and with arguments generated from the tool's schema.

Run it with `pytest -p pegboard_workspace.damage packages/plugins`.
"""

from __future__ import annotations

import asyncio
import copy
import json
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
import hypothesis
import pytest
from hypothesis_jsonschema import from_schema

from pegboard import Result
from pegboard.core.manifest import Json
from pegboard.testing import FAKE_KEY, Tools

GARBAGE = (b"", b"null", b"{}", b"<html><title>Sign in to the network</title>", b'{"cut": [1, ')
# These show whatever a site sent. And an empty body is how ntfy says that there is nothing.
FAIR_ANSWERS = {"web_fetch": GARBAGE, "feeds_discover": GARBAGE, "ntfy_poll": (b"",)}
_MOST_FIELDS = 30
_MOST_BYTES = 150_000  # a test of paging or of size would take minutes to repeat
_SECONDS = 20
_tried: set[str] = set()


@dataclass(frozen=True)
class GoodCall:
    tool: str
    arguments: Json
    data: Any
    config: Json
    exchanges: list[tuple[httpx.Request, httpx.Response]]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Function) -> Generator[None]:
    tools: Any = item.funcargs.get("tools")
    calls: dict[str, GoodCall] = {}

    def keep(tool: str, arguments: Json, result: Result) -> None:
        size = sum(len(reply.content) + 10_000 for _, reply in tools.exchanges)
        if size < _MOST_BYTES and tool not in _tried and tool not in calls:
            config = copy.deepcopy(tools.config)
            calls[tool] = GoodCall(tool, arguments, result.data, config, [*tools.exchanges])

    if tools and "recordings" not in item.fixturenames:
        tools.observers.append(keep)
    yield
    _tried.update(calls)
    faults = [fault for call in calls.values() for fault in _faults(tools, call)]
    if faults:
        pytest.fail("\n".join(list(dict.fromkeys(faults))[:12]), pytrace=False)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    if _tried:
        terminalreporter.write_line(f"Damaged the calls of {len(_tried)} tools.")


def _faults(tools: Tools, call: GoodCall) -> Iterator[str]:
    tools.config = call.config | {"rate_limits": {"*": "none"}}
    tools.configure()
    for place, (request, reply) in enumerate(call.exchanges):
        where = f"{call.tool}, when {request.method} {request.url.path}"
        for body in GARBAGE if _is_structured(reply) else ():
            result = _repeat(tools, call, call.arguments, {place: body})
            fair = body in FAIR_ANSWERS.get(call.tool, ()) or _only_lost(call.data, result.data)
            if fault := _fault(result) or ("a success" if result.success and not fair else None):
                yield f"{where} sends {body!r}: {fault}: {result.content[:300]}"
        for path, value, body in _without_each_field(reply.content):
            result = _repeat(tools, call, call.arguments, {place: body})
            zeroed = result.success and _is_number(value) and _has_new_zero(call.data, result.data)
            if fault := _fault(result) or ("unknown became zero" if zeroed else None):
                yield f"{where} lacks {path}: {fault}: {result.content[:300]}"
    for arguments in _generated(tools.board.find(call.tool).spec.input_schema, call.arguments):
        if fault := _fault(result := _repeat(tools, call, arguments, {})):
            yield f"{call.tool}, with {arguments!r:.300}: {fault}: {result.content[:300]}"


def _fault(result: Result) -> str | None:
    if result.error and result.error.type in ("PluginError", "InvalidOutput", "Timeout"):
        return "a crash or a hang"
    if "Traceback" in result.content or (result.error and len(result.error.message) < 20):
        return "a useless message"
    return "a leaked key" if FAKE_KEY in result.content else None


def _repeat(tools: Tools, call: GoodCall, arguments: Json, bodies: dict[int, bytes]) -> Result:
    unused = list(range(len(call.exchanges)))

    def answer(request: httpx.Request) -> httpx.Response:
        def likeness(place: int) -> tuple[bool, ...]:
            other = call.exchanges[place][0]
            same_path = (other.method, other.url.path) == (request.method, request.url.path)
            return (
                same_path,
                other.url == request.url,
                other.content == request.content,
                place in unused,
            )

        if not call.exchanges:
            return httpx.Response(404)
        place = max(range(len(call.exchanges)), key=likeness)
        with suppress(ValueError):
            unused.remove(place)
        reply = call.exchanges[place][1]
        headers = {
            k: v
            for k, v in reply.headers.items()
            if k not in ("content-length", "content-encoding")
        }
        return httpx.Response(
            reply.status_code, headers=headers, content=bodies.get(place, reply.content)
        )

    tools.http.clear()
    tools.http.route(host__regex=".*").mock(side_effect=answer)
    for account in tools.board.caller.accounts.values():  # so that nothing is cached
        account.unload()
        account.cache_scope = object()
    try:
        return tools.run(asyncio.wait_for(tools.board.call(call.tool, arguments), _SECONDS))
    except TimeoutError:
        pytest.fail(f"{call.tool} hangs with {arguments!r:.300} and {bodies!r:.300}", pytrace=False)


def _generated(schema: Json, good: Json) -> list[Json]:
    """Whole sets of arguments, and the good ones with one changed, which get further."""
    found: list[Json] = []

    @hypothesis.settings(
        max_examples=12,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(from_schema(schema))
    def collect(arguments: Any) -> None:
        found.append(arguments)

    collect()
    return found[:4] + [good | {name: value} for made in found for name, value in made.items()][:24]


def _is_structured(reply: httpx.Response) -> bool:
    return reply.is_success and reply.content.lstrip().startswith((b"{", b"[", b"<?xml", b"<feed"))


def _without_each_field(body: bytes) -> list[tuple[str, Any, bytes]]:
    try:
        whole = json.loads(body)
    except ValueError:
        return []
    damaged = []
    for path, holder, key in list(_fields(whole, "")):
        value = holder.pop(key)
        damaged.append((path, value, json.dumps(whole).encode()))
        holder[key] = value
    return damaged[:: len(damaged) // _MOST_FIELDS + 1]


def _fields(value: Any, path: str) -> Iterator[tuple[str, Json, str]]:
    if isinstance(value, list) and value:
        yield from _fields(value[0], f"{path}[0]")
    for key in value if isinstance(value, dict) else ():
        yield f"{path}.{key}", value, key
        yield from _fields(value[key], f"{path}.{key}")


def _is_number(value: Any) -> bool:
    try:
        return not isinstance(value, bool) and float(value) != 0
    except (TypeError, ValueError):
        return False


def _has_new_zero(before: Any, after: Any) -> bool:
    if isinstance(before, dict) and isinstance(after, dict):
        return any(_has_new_zero(before.get(key), value) for key, value in after.items())
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return any(map(_has_new_zero, before, after))
    return _is_number(before) and after in (0, "0") and after is not False


def _only_lost(before: Any, after: Any) -> bool:
    """Whether what is missing is marked: as None, or by a list or text that has grown to say so."""
    if after is None or before == after:
        return True
    if not (isinstance(before, dict) and isinstance(after, dict)):
        lists = isinstance(before, list) and isinstance(after, list) and len(before) == len(after)
        return lists and all(map(_only_lost, before, after))
    says_so = any(
        isinstance(value, list | str) and len(value) > len(before.get(key) or "")
        for key, value in after.items()
    )
    volatile = ("as_of", "time", "checked_at")
    return says_so or all(
        key in volatile or _only_lost(before.get(key), v) for key, v in after.items()
    )
