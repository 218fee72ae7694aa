"""Tools for repositories and their code."""

import base64
import re
from typing import Annotated, Literal

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    OutputTooLarge,
    Page,
    Table,
    cursor_number,
    in_thread,
    page_text,
    text_encoding,
)
from pegboard_github.definition import plugin
from pegboard_github.models import (
    Change,
    CodeMatch,
    Commit,
    Comparison,
    Contents,
    Entry,
    Issue,
    Matches,
    Release,
    Repo,
    RepoDetails,
    Run,
)
from pegboard_github.service import HEADERS, RepoName, get, get_page, locate, require_token


@plugin.tool(
    title="About a repository",
    keywords=["project", "library", "version", "maintained", "popular", "license"],
    examples=[{"repo": "example/widgets"}],
    view=Card("name"),
)
async def github_repo(ctx: Context, repo: RepoName) -> RepoDetails:
    """What a repository is: its description, stars, licence, last activity and latest release."""
    api = locate(ctx, repo).api
    row = await get(ctx, api)
    reply = await ctx.http.get(f"{api}/releases/latest", headers=HEADERS, accept=(404,))
    release = reply.json() if reply.is_success else None
    return RepoDetails.of(
        row,
        forks=row["forks_count"],
        open_issues_and_pulls=row["open_issues_count"],
        default_branch=row["default_branch"],
        license=row["license"] and row["license"]["name"],
        topics=row["topics"],
        private=row["private"],
        archived=row["archived"],
        fork_of=row["parent"]["full_name"] if "parent" in row else None,
        latest_release=release
        and Release(
            tag=release["tag_name"], published=release["published_at"], url=release["html_url"]
        ),
    )


@plugin.tool(
    title="Search GitHub",
    keywords=["library", "project", "known bug", "error message", "assigned to me", "usage"],
    examples=[{"query": "widgets language:python", "sort": "stars"}],
    view=Table("items"),
)
async def github_search(
    ctx: Context,
    query: Annotated[str, Field(min_length=1, max_length=1000)],
    kind: Literal["repos", "issues", "pulls", "code"] = "repos",
    sort: Literal["stars", "comments", "created", "updated"] | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Matches:
    """Find repositories, issues, pull requests or code anywhere on GitHub.

    Args:
        query: Words, and qualifiers such as "repo:owner/name", "is:open" or "assignee:@me".
        kind: What to look for. Code needs a token.
        sort: Highest or newest first: stars for repos, comments or created for issues and pulls,
            updated for all three. The best match by default.
    """
    if kind == "code":
        require_token(ctx, "Searching code")
    # GitHub refuses a query that could match both issues and pull requests.
    says_which = re.search(r"\b(is|type):(issue|pr|pull-request)\b", query)
    if kind in ("issues", "pulls") and not says_which:
        query += " is:issue" if kind == "issues" else " is:pull-request"
    index = {"repos": "repositories", "pulls": "issues"}.get(kind, kind)
    reply, following = await get_page(ctx, f"/search/{index}", limit, cursor, q=query, sort=sort)
    found = reply.json()
    return Matches(
        items=[
            CodeMatch(repo=row["repository"]["full_name"], path=row["path"], url=row["html_url"])
            if kind == "code"
            else (Repo if kind == "repos" else Issue).of(row)
            for row in found["items"]
        ],
        next_cursor=following,
        total=found["total_count"],
        incomplete=found.get("incomplete_results", False),
    )


@plugin.tool(
    title="Read a file on GitHub",
    keywords=["readme", "source", "browse", "directory", "contents", "changelog"],
    examples=[{"repo": "example/widgets", "path": "README.md"}],
)
async def github_file(
    ctx: Context, repo: RepoName, path: str = "", ref: str | None = None, cursor: Cursor = None
) -> Contents:
    """Read a text file in a repository, or list one of its folders.

    Args:
        path: The file or folder. By default the one that the address names, or the top folder.
        ref: A branch, tag or commit. The default branch by default.
    """
    address = locate(ctx, repo)
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if len(address.rest) > 1 and address.rest[0] in ("blob", "tree"):
        # Only `ref` can tell where a branch name with slashes ends.
        ref = ref or address.rest[1]
        named = ref.split("/")
        taken = len(named) if address.rest[1 : len(named) + 1] == named else 1
        parts = parts or address.rest[taken + 1 :]
    path = "/".join(parts)
    reply = await ctx.http.get(
        f"{address.api}/contents" + "/{path}" * bool(parts),
        path={"path": parts},
        params={"ref": ref},
        headers=HEADERS,
    )
    found = reply.json()
    if isinstance(found, list):
        entries = [Entry(path=row["path"], type=row["type"], bytes=row["size"]) for row in found]
        page = Page.of(entries, 100, cursor)
        return Contents(path=path, entries=page.items, next_cursor=page.next_cursor)
    if found["type"] != "file":
        target = found.get("target") or found["submodule_git_url"]
        raise InvalidArguments(f"{path} is a {found['type']} to {target}. Read that instead.")
    if found["encoding"] != "base64":
        raise OutputTooLarge(f"{path} is over 1 MB. Open {found['html_url']} instead.")
    data = base64.b64decode(found["content"])
    if not (encoding := await in_thread(text_encoding, data)):
        raise InvalidArguments(f"{path} is not text. Open {found['html_url']} instead.")
    text, following = page_text(data.decode(encoding, "replace"), cursor)
    return Contents(path=path, text=text, next_cursor=following)


@plugin.tool(
    title="Compare two versions",
    keywords=["what changed", "release notes", "difference", "since", "history", "behind"],
    examples=[{"repo": "example/widgets", "base": "v1.0", "head": "main"}],
    view=Table("commits", ["subject", "author", "date"]),
)
async def github_compare(
    ctx: Context,
    repo: RepoName,
    base: str,
    head: str,
    diff: bool = False,
    limit: Annotated[Limit, Field(le=50)] = 20,
    cursor: Cursor = None,
) -> Comparison:
    """The commits and changed files between two branches, tags or commits.

    Args:
        base: The older side.
        head: The newer side. For a fork's branch, write "owner:branch".
        diff: Include each file's patch. Long ones are cut less when limit is smaller.
        limit: The most commits, and the most files, to return.
    """
    reply = await ctx.http.get(
        f"{locate(ctx, repo).api}/compare/{{span}}",
        path={"span": f"{base}...{head}"},
        headers=HEADERS,
        # GitHub's own paging covers only commits, and sends the files with the first page alone.
        params={"per_page": 1000},
    )
    row, start = reply.json(), cursor_number(cursor)
    stop = start + limit
    return Comparison(
        status=row["status"],
        ahead_by=row["ahead_by"],
        behind_by=row["behind_by"],
        commits=[Commit.of(commit) for commit in row["commits"][start:stop]],
        files=Change.listed(row["files"][start:stop], diff),
        next_cursor=str(stop) if row["commits"][stop:] or row["files"][stop:] else None,
        url=row["html_url"],
    )


@plugin.tool(
    title="CI runs",
    keywords=["build", "tests", "pipeline", "green", "red", "broken", "deploy", "checks"],
    examples=[{"repo": "example/widgets", "branch": "main"}],
    view=Table("items", ["workflow", "title", "branch", "conclusion", "created"]),
)
async def github_runs(
    ctx: Context,
    repo: RepoName,
    branch: str | None = None,
    status: Literal["queued", "in_progress", "success", "failure", "cancelled"] | None = None,
    limit: Annotated[Limit, Field(le=50)] = 10,
    cursor: Cursor = None,
) -> Page[Run]:
    """Whether a repository's GitHub Actions workflows passed or failed, newest run first.

    Args:
        branch: Only runs for this branch.
        status: Only runs in this state.
    """
    url = f"{locate(ctx, repo).api}/actions/runs"
    reply, following = await get_page(ctx, url, limit, cursor, branch=branch, status=status)
    found = reply.json()
    runs = [Run.of(row) for row in found["workflow_runs"]]
    return Page(items=runs, next_cursor=following, total=found["total_count"])
