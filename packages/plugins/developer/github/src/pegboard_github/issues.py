"""Tools for issues and pull requests."""

import re
from typing import Annotated, Literal

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    Page,
    Table,
    shorten,
    without_none,
)
from pegboard_github.definition import plugin
from pegboard_github.models import (
    LONGEST_BODY,
    PAGE_TEXT,
    Change,
    Comment,
    Issue,
    IssueDetails,
    Posted,
    PullDetails,
    Row,
)
from pegboard_github.service import Number, RepoName, get, get_rows, locate, post

State = Annotated[Literal["open", "closed", "all"], Field(description="Which ones to list.")]
Names = Annotated[list[str], Field(max_length=10)]
Body = Annotated[str, Field(max_length=65_536, description="The text, in Markdown.")]
Ping = Annotated[bool, Field(description="Allow @mentions, which notify those people.")]

LISTING = Table("items", ["number", "title", "state", "author", "updated"])
CODE = re.compile(
    r"^ {0,3}(`{3,10}|~{3,10}).*?^ {0,3}\1|(`{1,3})[^`\n]+\2", re.MULTILINE | re.DOTALL
)
MENTION = re.compile(r"(?<![A-Za-z0-9/])@[A-Za-z0-9][A-Za-z0-9/-]*")


@plugin.tool(
    title="List issues",
    keywords=["bugs", "tickets", "backlog", "feature requests", "triage"],
    examples=[{"repo": "example/widgets", "labels": ["bug"]}],
    view=LISTING,
)
async def github_issues(
    ctx: Context,
    repo: RepoName,
    state: State = "open",
    labels: Names | None = None,
    assignee: str | None = None,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Page[Issue]:
    """A repository's issues, newest first.

    Pull requests are left out, so a page can be short or empty and still have a next_cursor.

    Args:
        labels: Only issues that have all of these labels.
        assignee: Only issues assigned to this login, or "none".
    """
    rows, following = await get_rows(
        ctx,
        f"{locate(ctx, repo).api}/issues",
        limit,
        cursor,
        state=state,
        labels=",".join(labels) if labels else None,
        assignee=assignee and assignee.removeprefix("@"),
    )
    issues = [Issue.of(row) for row in rows if "pull_request" not in row]
    return Page(items=issues, next_cursor=following)


@plugin.tool(
    title="Read an issue",
    keywords=["bug report", "ticket", "discussion", "thread", "replies"],
    examples=[{"repo": "example/widgets", "number": 7}],
    view=Card("title", ["state", "author", "body"]),
)
async def github_issue(
    ctx: Context, repo: RepoName, number: Number = None, limit: Limit = 10, cursor: Cursor = None
) -> IssueDetails:
    """Read an issue and its comments, oldest first, or the conversation on a pull request.

    Args:
        limit: The most comments to return. Long ones are cut less when it is smaller.
    """
    address = locate(ctx, repo)
    url = f"{address.api}/issues/{address.number(number)}"
    row = await get(ctx, url)
    rows, following = (
        await get_rows(ctx, f"{url}/comments", limit, cursor) if row["comments"] else ([], None)
    )
    comments = [Comment.of(comment, PAGE_TEXT // len(rows)) for comment in rows]
    return IssueDetails.of(
        row,
        assignees=[user["login"] for user in row["assignees"]],
        body=opening_text(row, cursor),
        comments=Page[Comment](items=comments, next_cursor=following, total=row["comments"]),
    )


@plugin.tool(
    title="List pull requests",
    keywords=["PRs", "merge requests", "waiting for review", "contributions"],
    examples=[{"repo": "example/widgets"}],
    view=LISTING,
)
async def github_pulls(
    ctx: Context, repo: RepoName, state: State = "open", limit: Limit = 20, cursor: Cursor = None
) -> Page[Issue]:
    """A repository's pull requests, newest first."""
    url = f"{locate(ctx, repo).api}/pulls"
    rows, following = await get_rows(ctx, url, limit, cursor, state=state)
    return Page(items=[Issue.of(row) for row in rows], next_cursor=following)


@plugin.tool(
    title="Read a pull request",
    keywords=["PR", "code review", "approved", "merged", "conflicts"],
    examples=[{"repo": "https://github.com/example/widgets/pull/8", "diff": True}],
    view=Table("files.items", ["path", "status", "additions", "deletions"]),
)
async def github_pull(
    ctx: Context,
    repo: RepoName,
    number: Number = None,
    diff: bool = False,
    limit: Annotated[Limit, Field(le=50)] = 20,
    cursor: Cursor = None,
) -> PullDetails:
    """What a pull request changes, and what its reviewers decided. github_issue has its comments.

    Args:
        diff: Include each file's patch. Long ones are cut less when limit is smaller.
        limit: The most files to return.
    """
    address = locate(ctx, repo)
    url = f"{address.api}/pulls/{address.number(number)}"
    row = await get(ctx, url)
    files, following = await get_rows(ctx, f"{url}/files", limit, cursor)
    return PullDetails.of(
        row,
        body=opening_text(row, cursor),
        base=row["base"]["ref"],
        head=row["head"]["label"],
        mergeable=row["mergeable"],
        additions=row["additions"],
        deletions=row["deletions"],
        reviews=await verdicts(ctx, url),
        files=Page[Change](
            items=Change.listed(files, diff), next_cursor=following, total=row["changed_files"]
        ),
    )


@plugin.tool(
    title="Open an issue",
    effect="write",
    keywords=["file a bug", "report", "ticket", "feature request", "create"],
    examples=[{"repo": "example/widgets", "title": "Crash on start", "body": "Since v1.0."}],
)
async def github_create_issue(
    ctx: Context,
    repo: RepoName,
    title: Annotated[str, Field(min_length=1, max_length=256)],
    body: Body = "",
    labels: Names | None = None,
    assignees: Names | None = None,
    ping: Ping = False,
) -> Issue:
    """Open a new issue in a repository, as the user.

    Args:
        title: One line that sums it up.
        labels: Labels to put on it.
        assignees: Logins to assign it to.
    """
    if not ping:
        refuse_mentions(f"{title}\n\n{body}")
    fields = without_none({"title": title, "body": body, "labels": labels, "assignees": assignees})
    return Issue.of(await post(ctx, f"{locate(ctx, repo).api}/issues", fields))


@plugin.tool(
    title="Comment on GitHub",
    effect="write",
    keywords=["reply", "respond", "answer", "feedback", "PR"],
    examples=[{"repo": "example/widgets", "number": 7, "body": "Fixed in #8."}],
)
async def github_comment(
    ctx: Context,
    repo: RepoName,
    body: Annotated[Body, Field(min_length=1)],
    number: Number = None,
    ping: Ping = False,
) -> Posted:
    """Add a comment to an issue or a pull request, as the user."""
    if not ping:
        refuse_mentions(body)
    address = locate(ctx, repo)
    row = await post(ctx, f"{address.api}/issues/{address.number(number)}/comments", {"body": body})
    return Posted(id=str(row["id"]), url=row.get("html_url") or row["url"])


def opening_text(row: Row, cursor: str | None) -> str | None:
    return shorten(row["body"], LONGEST_BODY) if row["body"] and not cursor else None


async def verdicts(ctx: Context, url: str) -> dict[str, str]:
    """A later remark does not undo an approval or a request for changes."""
    latest, cursor = {}, None
    while True:
        rows, cursor = await get_rows(ctx, f"{url}/reviews", 100, cursor)
        for row in rows:
            if row["user"] and row["state"] not in ("COMMENTED", "PENDING"):
                latest[row["user"]["login"]] = row["state"].lower()
        if not cursor:
            return latest


def refuse_mentions(text: str) -> None:
    """GitHub has no way to post a mention quietly, and escaping one would change the text."""
    if found := MENTION.search(CODE.sub(" ", text)):
        raise InvalidArguments(
            f"The text would notify {found[0]}, so it was not posted. Set ping if that is "
            "meant, or put the name in backticks."
        )
