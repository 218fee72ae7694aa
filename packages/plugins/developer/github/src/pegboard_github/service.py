"""GitHub's REST API: its addresses, paging and errors."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from pydantic import Field

from pegboard import (
    Context,
    InvalidArguments,
    NotConfigured,
    NotFound,
    RateLimitExceeded,
    bad_cursor,
    explanation,
    json_list,
)

if TYPE_CHECKING:
    import httpx

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
PAGING = {"page", "per_page", "after"}

RepoName = Annotated[
    str, Field(max_length=2000, description='"owner/name", or an address on GitHub.')
]
Number = Annotated[
    Annotated[int, Field(ge=1, lt=2**31)] | None,
    Field(description="Its number. Leave it out if repo is its address or ends in #number."),
]

_ADDRESS = re.compile(
    r"(?:(?:https?://|git@)(?P<host>[^/:]+)(?::[0-9]+)?[/:]|(?:www\.)?github\.com/)?"
    r"(?P<owner>[\w-]+)/(?P<name>[\w.-]+?)(?:\.git)?"
    r"(?:#(?P<number>[0-9]{1,10})|(?P<rest>/[^?#]*)?(?:[?#].*)?)",
    re.ASCII,
)


@dataclass(frozen=True)
class Address:
    """A repository, and the parts of an address that follow its name."""

    owner: str
    name: str
    rest: list[str]

    @property
    def api(self) -> str:
        return f"/repos/{self.owner}/{self.name}"

    def number(self, given: int | None) -> int:
        """The number of an issue or pull request, from the argument or from the address."""
        found = re.match(r"(?:issues|pull)/([0-9]{1,10})(?:/|$)", "/".join(self.rest))
        numbers = {number for number in (given, found and int(found[1])) if number}
        if len(numbers) != 1:
            raise InvalidArguments("Give one number: as `number`, or in the address.")
        return numbers.pop()


def locate(ctx: Context, repo: str) -> Address:
    found = _ADDRESS.fullmatch(repo.strip())
    if not found or found["name"] in (".", ".."):
        raise InvalidArguments(
            f'{repo!r} is not a repository. Write "owner/name", or find it with github_search.'
        )
    site = (urlsplit(ctx.http.base_url).hostname or "").removeprefix("api.")
    if (found["host"] or site).lower().removeprefix("www.") != site:
        raise InvalidArguments(f"That address is not on {site}. Give one that is.")
    rest = f"issues/{found['number']}" if found["number"] else found["rest"] or ""
    return Address(found["owner"], found["name"], [unquote(p) for p in rest.split("/") if p])


async def get(ctx: Context, url: str, **params: Any) -> Any:
    return (await ctx.http.get(url, params=params, headers=HEADERS)).json()


async def get_rows(
    ctx: Context, url: str, limit: int, cursor: str | None, **params: Any
) -> tuple[list[Any], str | None]:
    """`get_page`, where the reply is a bare list."""
    reply, following = await get_page(ctx, url, limit, cursor, **params)
    return json_list(reply), following


async def get_page(
    ctx: Context, url: str, limit: int, cursor: str | None, **params: Any
) -> tuple[httpx.Response, str | None]:
    """One page and the next cursor, which keeps the page size so that no item is skipped."""
    place = dict(parse_qsl(cursor or ""))
    if cursor and not (place and place.keys() <= PAGING):
        raise bad_cursor()
    reply = await ctx.http.get(url, params={**params, "per_page": limit, **place}, headers=HEADERS)
    following = parse_qsl(urlsplit(reply.links.get("next", {}).get("url", "")).query)
    return reply, urlencode([pair for pair in following if pair[0] in PAGING]) or None


async def post(ctx: Context, url: str, body: dict[str, Any]) -> Any:
    require_token(ctx, "Writing")
    return (await ctx.http.post(url, json=body, headers=HEADERS)).json()


def require_token(ctx: Context, what: str) -> None:
    if not ctx.has_key():
        raise NotConfigured(
            f"{what} needs a GitHub token. Run `pegboard login github`, or set GITHUB_TOKEN."
        )


def check_response(reply: httpx.Response) -> None:
    status, headers = reply.status_code, reply.headers
    spent = headers.get("x-ratelimit-remaining") == "0"
    if status in (403, 429) and (spent or "retry-after" in headers):
        asked = headers.get("retry-after")
        wait = max(int(asked) if asked else int(headers["x-ratelimit-reset"]) - time.time(), 1)
        raise RateLimitExceeded(
            f"GitHub says: {explanation(reply)} Try again in {wait:.0f} s.", retry_after=wait
        )
    if status == 404:
        raise NotFound(
            f"GitHub says: {explanation(reply)}. Check the names. A private repository looks "
            "missing without a token that may read it."
        )
    if status == 422:
        # The message is often a bare "Validation Failed", with the cause in `errors`.
        causes = "".join(f"; {_cause(error)}" for error in reply.json().get("errors", ()))
        raise InvalidArguments(f"GitHub says: {explanation(reply)}{causes}. Correct the arguments.")


def _cause(error: str | dict[str, str]) -> str:
    if isinstance(error, str):
        return error
    return error.get("message") or f"{error.get('field')} is {error['code']}"
