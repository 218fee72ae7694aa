import base64
import json

import pytest

from pegboard import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutputTooLarge,
    PermissionDenied,
    RateLimitExceeded,
    UpstreamError,
)
from pegboard.testing import FAKE_KEY

REPO = "example/widgets"
API = f"/repos/{REPO}"
SITE = f"https://github.com/{REPO}"
WHEN = "2026-09-03T10:00:00Z"
ADA = {"login": "ada"}
REPO_ROW = {
    "full_name": REPO,
    "description": "Small parts for big machines",
    "language": "Python",
    "stargazers_count": 420,
    "forks_count": 12,
    "open_issues_count": 3,
    "default_branch": "main",
    "license": None,
    "topics": ["widgets"],
    "private": False,
    "archived": False,
    "pushed_at": WHEN,
    "html_url": SITE,
}
CHANGE = {"filename": "app.py", "status": "modified", "additions": 1, "deletions": 1}
PATCH = "@@ -1 +1 @@\n-start(None)\n+start()"


def issue(number=7, **more):
    return {
        "number": number,
        "title": "Crash on start",
        "state": "open",
        "user": ADA,
        "labels": [{"name": "bug"}],
        "assignees": [],
        "comments": 0,
        "body": "Since v1.0.",
        "created_at": WHEN,
        "updated_at": WHEN,
        "html_url": f"{SITE}/issues/{number}",
    } | more


def file(data, **more):
    content = base64.encodebytes(data).decode()
    return {"type": "file", "encoding": "base64", "content": content, "html_url": SITE} | more


def query(route):
    return dict(route.calls.last.request.url.params)


@pytest.mark.parametrize(
    "name", [REPO, f"{SITE}/", f"github.com/{REPO}?tab=readme", f"git@github.com:{REPO}.git"]
)
def test_repo(tools, name):
    route = tools.http.get(API).respond(json=REPO_ROW)
    tools.http.get(f"{API}/releases/latest").respond(404, json={"message": "Not Found"})

    data = tools.ok("github_repo", repo=name)

    assert (data["stars"], data["license"], data["latest_release"]) == (420, None, None)
    assert route.calls.last.request.headers["x-github-api-version"] == "2022-11-28"
    assert "authorization" not in route.calls.last.request.headers


@pytest.mark.parametrize("name", ["widgets", "example/..", "https://gitlab.example/a/b", "a b/c"])
def test_what_is_not_a_repository_is_refused(tools, name):
    tools.fails("github_repo", InvalidArguments, repo=name)


def test_a_missing_repository_may_be_private(tools):
    tools.http.get(API).respond(404, json={"message": "Not Found"})
    tools.fails("github_repo", NotFound, "private", repo=REPO)


@pytest.mark.parametrize(("left", "error"), [("0", RateLimitExceeded), ("9", PermissionDenied)])
def test_a_403_is_a_rate_limit_only_when_the_quota_is_spent(tools, left, error):
    headers = {"x-ratelimit-remaining": left, "x-ratelimit-reset": "1"}
    tools.http.get(API).respond(403, json={"message": "No."}, headers=headers)
    tools.fails("github_repo", error, repo=REPO)


def test_search(tools):
    route = tools.http.get("/search/repositories").respond(
        json={"total_count": 1, "incomplete_results": False, "items": [REPO_ROW]}
    )
    data = tools.ok("github_search", query="widgets language:python", sort="stars")
    assert query(route) == {"q": "widgets language:python", "sort": "stars", "per_page": "10"}
    assert (data["items"][0]["name"], data["total"]) == (REPO, 1)


@pytest.mark.parametrize(
    ("words", "sent"), [("crash", "crash is:pull-request"), ("is:pr crash", "is:pr crash")]
)
def test_searching_pulls_says_so_in_the_query(tools, words, sent):
    row = issue(state="closed", pull_request={"merged_at": WHEN})
    tools.http.get("/search/issues", params={"q": sent}).respond(
        json={"total_count": 1, "incomplete_results": True, "items": [row]}
    )
    data = tools.ok("github_search", query=words, kind="pulls")
    assert (data["items"][0]["state"], data["incomplete"]) == ("merged", True)


def test_code_search_needs_a_token(tools):
    tools.fails("github_search", NotConfigured, "pegboard login github", query="x", kind="code")
    tools.configure(token=FAKE_KEY)
    row = {"repository": REPO_ROW, "path": "app.py", "html_url": SITE}
    tools.http.get("/search/code").respond(json={"total_count": 1, "items": [row]})
    data = tools.ok("github_search", query="x", kind="code")
    assert data["items"] == [{"repo": REPO, "path": "app.py", "url": SITE}]


def test_issues_leave_out_pulls_and_follow_the_link_header(tools):
    link = (
        '<https://api.github.com/repositories/1/issues?per_page=20&page=2&after=Y3%3D>; rel="next"'
    )
    route = tools.http.get(f"{API}/issues").respond(
        json=[issue(8, pull_request={}), issue()], headers={"link": link}
    )

    data = tools.ok("github_issues", repo=REPO, labels=["bug"])
    assert [row["number"] for row in data["items"]] == [7]
    assert query(route) == {"state": "open", "labels": "bug", "per_page": "20"}

    route.respond(json=[])
    rest = tools.ok("github_issues", repo=REPO, limit=5, cursor=data["next_cursor"])
    assert query(route) == {"state": "open", "per_page": "20", "page": "2", "after": "Y3="}
    assert (rest["items"], rest["next_cursor"]) == ([], None)
    tools.fails("github_issues", InvalidArguments, "cursor", repo=REPO, cursor="state=all")


def test_issue(tools):
    tools.http.get(f"{API}/issues/7").respond(json=issue(comments=1))
    tools.http.get(f"{API}/issues/7/comments").respond(
        json=[{"id": 91, "user": None, "created_at": WHEN, "body": "Same here."}]
    )
    data = tools.ok("github_issue", repo=REPO, number=7)
    assert data["comments"]["items"] == [
        {"id": "91", "author": None, "created": WHEN, "body": "Same here."}
    ]
    assert tools.ok("github_issue", repo=f"{REPO}#7") == data
    assert tools.ok("github_issue", repo=f"{SITE}/issues/7#issuecomment-91") == data


def test_pulls(tools):
    route = tools.http.get(f"{API}/pulls").respond(json=[issue(8, draft=True, merged_at=None)])
    assert tools.ok("github_pulls", repo=REPO)["items"][0]["state"] == "draft"
    assert query(route) == {"state": "open", "per_page": "20"}


def test_pull(tools):
    sides = {"base": {"ref": "main"}, "head": {"label": "ada:fix"}, "mergeable": None}
    tools.http.get(f"{API}/pulls/8").respond(
        json=issue(8, **sides, additions=1, deletions=1, changed_files=2)
    )
    tools.http.get(f"{API}/pulls/8/files").respond(
        json=[CHANGE | {"patch": PATCH}, CHANGE | {"filename": "logo.png"}]
    )
    states = ["CHANGES_REQUESTED", "APPROVED", "COMMENTED"]
    tools.http.get(f"{API}/pulls/8/reviews").respond(
        json=[{"user": {"login": "bob"}, "state": state} for state in states]
    )

    data = tools.ok("github_pull", repo=f"{SITE}/pull/8", diff=True)

    assert (data["reviews"], data["mergeable"]) == ({"bob": "approved"}, None)
    assert [change["patch"] for change in data["files"]["items"]] == [PATCH, None]


def test_file(tools):
    tools.http.get(f"{API}/contents/README.md").respond(json=file("# Widgets ⚙\n".encode()))
    assert tools.ok("github_file", repo=REPO, path="README.md")["text"] == "# Widgets ⚙\n"


@pytest.mark.parametrize(("ref", "given"), [("v1.0", None), ("fix/crash", "fix/crash")])
def test_a_long_file_is_read_whole_from_its_address(tools, ref, given):
    text = "line\n" * 3000
    route = tools.http.get(url__regex="/contents/").respond(json=file(text.encode()))
    arguments = {"repo": f"{SITE}/blob/{ref}/docs/a%20%231.md#L3", "ref": given}

    first = tools.ok("github_file", **arguments)
    second = tools.ok("github_file", **arguments, cursor=first["next_cursor"])

    assert first["text"] + second["text"] == text
    assert route.calls.last.request.url.path == f"{API}/contents/docs/a #1.md"
    assert query(route) == {"ref": ref}


def test_folder_and_empty_file(tools):
    tools.http.get(f"{API}/contents").respond(json=[{"path": "a", "type": "file", "size": 0}])
    tools.http.get(f"{API}/contents/a").respond(json=file(b""))
    assert tools.ok("github_file", repo=REPO)["entries"][0]["path"] == "a"
    assert tools.ok("github_file", repo=REPO, path="a")["text"] == ""


@pytest.mark.parametrize(
    ("row", "error", "says"),
    [
        (file(b"", encoding="none"), OutputTooLarge, "1 MB"),
        (file(b"\x89PNG\r\n\x1a\n" + bytes(range(32))), InvalidArguments, "not text"),
        ({"type": "symlink", "target": "../b"}, InvalidArguments, "../b"),
    ],
)
def test_what_cannot_be_read_as_text(tools, row, error, says):
    tools.http.get(f"{API}/contents/a").respond(json=row)
    tools.fails("github_file", error, says, repo=REPO, path="a")


def test_compare_pages_commits_and_files_together(tools):
    commit = {"message": "Fix the crash\n\nWhy.", "author": {"name": "ada", "date": WHEN}}
    tools.http.get(f"{API}/compare/v1.0...main").respond(
        json={
            "status": "ahead",
            "ahead_by": 1,
            "behind_by": 0,
            "commits": [{"sha": "5e1f" * 10, "commit": commit}],
            "files": [CHANGE | {"patch": PATCH}, CHANGE | {"filename": "README.md"}],
            "html_url": f"{SITE}/compare/v1.0...main",
        }
    )
    span = {"repo": REPO, "base": "v1.0", "head": "main"}

    data = tools.ok("github_compare", **span)
    assert (data["commits"][0]["subject"], data["files"][0]["patch"]) == ("Fix the crash", None)

    cursor = tools.ok("github_compare", **span, limit=1)["next_cursor"]
    rest = tools.ok("github_compare", **span, cursor=cursor)
    assert (rest["commits"], [change["path"] for change in rest["files"]]) == ([], ["README.md"])


def test_runs(tools):
    run = {
        "id": 3001,
        "name": "CI",
        "display_title": "Fix the crash",
        "head_branch": "main",
        "event": "push",
        "status": "in_progress",
        "conclusion": None,
        "created_at": WHEN,
        "html_url": f"{SITE}/actions/runs/3001",
    }
    tools.http.get(f"{API}/actions/runs", params={"branch": "main"}).respond(
        json={"total_count": 1, "workflow_runs": [run]}
    )
    [found] = tools.ok("github_runs", repo=REPO, branch="main")["items"]
    assert (found["id"], found["status"], found["conclusion"]) == ("3001", "in_progress", None)


def test_create_issue(tools):
    fields = {"title": "Crash on start", "body": "Since v1.0."}
    tools.fails("github_create_issue", NotConfigured, "GITHUB_TOKEN", repo=REPO, **fields)
    tools.configure(token=FAKE_KEY)
    route = tools.http.post(f"{API}/issues").respond(201, json=issue())

    assert tools.ok("github_create_issue", repo=REPO, **fields)["number"] == 7
    assert json.loads(route.calls.last.request.content) == fields
    assert route.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"

    errors = [{"field": "assignees", "code": "invalid"}]
    route.respond(422, json={"message": "Validation Failed", "errors": errors})
    tools.fails("github_create_issue", InvalidArguments, "assignees is", repo=REPO, **fields)


@pytest.mark.parametrize(
    "body",
    [
        "Fixed in #8.",
        "**Ana** <ana@example.org> says 2 < 3 & more\r\n  Łódź 東京 🌧 $1 \\n {x} ",
        "Use `@cache`:\n```python\n@cache\ndef f(): ...\n```",
    ],
)
def test_a_comment_arrives_intact(tools, body):
    tools.configure(token=FAKE_KEY)
    route = tools.http.post(f"{API}/issues/7/comments").respond(
        201, json={"id": 92, "html_url": f"{SITE}/issues/7#issuecomment-92"}
    )
    assert tools.ok("github_comment", repo=REPO, number=7, body=body)["id"] == "92"
    assert json.loads(route.calls.last.request.content) == {"body": body}


def test_nobody_is_notified_unless_the_call_asks(tools):
    tools.configure(token=FAKE_KEY)
    route = tools.http.post(f"{API}/issues/7/comments").respond(json={"id": 1, "html_url": SITE})
    arguments = {"repo": f"{REPO}#7", "body": "cc @example/everyone"}

    tools.fails("github_comment", InvalidArguments, "@example/everyone", **arguments)
    tools.ok("github_comment", **arguments, ping=True)

    assert [json.loads(call.request.content)["body"] for call in route.calls] == [arguments["body"]]


@pytest.mark.parametrize("target", [{"repo": REPO}, {"repo": f"{REPO}#7", "number": 8}])
def test_a_comment_never_guesses_its_issue(tools, target):
    tools.fails("github_comment", InvalidArguments, "one number", body="Hi", **target)


def test_is_private_is_not_taken_for_is_pr(tools):
    route = tools.http.get("/search/issues").respond(json={"items": [], "total_count": 0})
    tools.ok("github_search", query="crash is:private", kind="issues")
    assert query(route)["q"] == "crash is:private is:issue"


def test_an_object_is_not_an_empty_list(tools):
    tools.http.get(f"{API}/pulls").respond(json={})
    tools.fails("github_pulls", UpstreamError, "", repo=REPO)
