"""What the tools return, and how each is read from GitHub's replies."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from pegboard import Page, shorten

Row = dict[str, Any]
LONGEST_BODY = 10_000
# Shared by the comments or patches of a page, so a smaller page shows more of each.
PAGE_TEXT = 20_000


def login(user: Row | None) -> str | None:
    """A deleted account is null."""
    return user["login"] if user else None


class Repo(BaseModel):
    name: str
    description: str | None
    language: str | None
    stars: int
    pushed: datetime | None
    url: str

    @classmethod
    def of(cls, row: Row, **more: Any) -> Self:
        return cls(
            name=row["full_name"],
            description=row["description"],
            language=row["language"],
            stars=row["stargazers_count"],
            pushed=row["pushed_at"],
            url=row["html_url"],
            **more,
        )


class Release(BaseModel):
    tag: str
    published: datetime | None
    url: str


class RepoDetails(Repo):
    forks: int
    open_issues_and_pulls: int
    default_branch: str
    license: str | None
    topics: list[str]
    private: bool
    archived: bool
    fork_of: str | None
    latest_release: Release | None


class Issue(BaseModel):
    """An issue or a pull request."""

    number: int
    title: str
    state: str = Field(description="open, closed or, for a pull request, draft or merged.")
    author: str | None
    labels: list[str]
    created: datetime
    updated: datetime
    url: str

    @classmethod
    def of(cls, row: Row, **more: Any) -> Self:
        state = "draft" if row.get("draft") and row["state"] == "open" else row["state"]
        return cls(
            number=row["number"],
            title=row["title"],
            state="merged" if row.get("pull_request", row).get("merged_at") else state,
            author=login(row["user"]),
            labels=[label["name"] for label in row["labels"]],
            created=row["created_at"],
            updated=row["updated_at"],
            url=row["html_url"],
            **more,
        )


class Comment(BaseModel):
    id: str
    author: str | None
    created: datetime
    body: str

    @classmethod
    def of(cls, row: Row, room: int) -> Self:
        return cls(
            id=str(row["id"]),
            author=login(row["user"]),
            created=row["created_at"],
            body=shorten(row["body"], room),
        )


class IssueDetails(Issue):
    assignees: list[str]
    body: str | None = Field(description="On the first page only.")
    comments: Page[Comment]


class Change(BaseModel):
    path: str
    status: str
    additions: int
    deletions: int
    patch: str | None = Field(description="With diff, unless the file is binary or very large.")

    @classmethod
    def listed(cls, rows: list[Row], diff: bool) -> list[Self]:
        return [
            cls(
                path=row["filename"],
                status=row["status"],
                additions=row["additions"],
                deletions=row["deletions"],
                patch=shorten(row["patch"], PAGE_TEXT // len(rows))
                if diff and "patch" in row
                else None,
            )
            for row in rows
        ]


class PullDetails(Issue):
    body: str | None = Field(description="On the first page only.")
    base: str
    head: str
    mergeable: bool | None = Field(description="Unknown until GitHub has worked it out.")
    additions: int
    deletions: int
    reviews: dict[str, str] = Field(description="Each reviewer's latest verdict.")
    files: Page[Change]


class CodeMatch(BaseModel):
    repo: str
    path: str
    url: str


class Matches(Page[Repo | Issue | CodeMatch]):
    incomplete: bool = Field(description="GitHub ran out of time, so there may be more.")


class Entry(BaseModel):
    path: str
    type: str
    bytes: int


class Contents(BaseModel):
    """A file has text, and a folder has entries."""

    path: str
    text: str | None = None
    entries: list[Entry] | None = None
    next_cursor: str | None


class Commit(BaseModel):
    sha: str
    subject: str
    author: str
    date: datetime

    @classmethod
    def of(cls, row: Row) -> Self:
        commit = row["commit"]
        return cls(
            sha=row["sha"],
            subject=shorten(commit["message"].partition("\n")[0], 200),
            author=commit["author"]["name"],
            date=commit["author"]["date"],
        )


class Comparison(BaseModel):
    status: str = Field(description="How head stands to base.")
    ahead_by: int
    behind_by: int
    commits: list[Commit] = Field(description="Oldest first.")
    files: list[Change]
    next_cursor: str | None
    url: str


class Run(BaseModel):
    id: str
    workflow: str | None
    title: str
    branch: str | None
    event: str
    status: str | None
    conclusion: str | None = Field(description="Unknown until the run is completed.")
    created: datetime
    url: str

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(
            id=str(row["id"]),
            workflow=row["name"],
            title=row["display_title"],
            branch=row["head_branch"],
            event=row["event"],
            status=row["status"],
            conclusion=row["conclusion"],
            created=row["created_at"],
            url=row["html_url"],
        )


class Posted(BaseModel):
    id: str
    url: str
