import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, RateLimitExceeded
from pegboard.testing import FAKE_KEY

REPO = "PyGithub/PyGithub"


@pytest.fixture
def replay(tools, recordings):
    tools.configure(token=FAKE_KEY)

    def route(path, name):
        reply = recordings.response(f"general/github/{name}.json")
        tools.http.route(path=path.replace("~", f"/repos/{REPO}")).mock(return_value=reply)

    return route


@pytest.mark.parametrize(
    ("name", "stars", "parent"), [("repo", 7476, None), ("repo_2026", 0, REPO)]
)
def test_repo(tools, replay, name, stars, parent):
    replay("~", name)
    replay("~/releases/latest", "release_latest")
    data = tools.ok("github_repo", repo=REPO)
    assert (data["stars"], data["fork_of"], data["latest_release"]["tag"]) == (
        stars,
        parent,
        "v1.0",
    )


def test_issue_with_comments(tools, replay):
    replay("~/issues/28", "issue")
    replay("~/issues/28/comments", "issue_comments")
    data = tools.ok("github_issue", repo=REPO, number=28)
    assert (data["state"], data["assignees"], data["labels"][0]) == ("closed", ["user1"], "bug")
    assert data["comments"]["items"][0]["id"] == "3291867079"


def test_issue_without_comments(tools, replay):
    replay("~/issues/24", "issue_2026")
    data = tools.ok("github_issue", repo=REPO, number=24)
    assert (data["title"], data["comments"]["items"]) == ("Issue dependencies test", [])


@pytest.mark.parametrize(
    ("name", "numbers"),
    [("issues_list", [3379, 3373, 3372]), ("issues_list_closed", [3364, 3337, 3336, 3335, 28])],
)
def test_issues(tools, replay, name, numbers):
    replay("~/issues", name)
    assert [row["number"] for row in tools.ok("github_issues", repo=REPO)["items"]] == numbers


def test_pull(tools, replay):
    replay("~/pulls/3370", "pull")
    tools.http.get(url__regex="/(files|reviews)").respond(json=[])
    data = tools.ok("github_pull", repo=REPO, number=3370)
    assert (data["state"], data["additions"], data["files"]["total"]) == ("merged", 7, 4)


def test_runs(tools, replay):
    replay("~/actions/runs", "workflow_runs")
    [run] = tools.ok("github_runs", repo=REPO)["items"]
    assert (run["id"], run["branch"], run["conclusion"]) == ("3770390952", "patch-1", "success")


def test_search(tools, replay):
    replay("/search/repositories", "search_repos_old")
    data = tools.ok("github_search", query="github")
    assert (data["items"][0]["name"], data["total"]) == ("user1/legit", 2723)
    assert data["next_cursor"] == "page=2"


def test_empty_search(tools, replay):
    replay("/search/repositories", "search_repos_empty")
    data = tools.ok("github_search", query="doesnotexist")
    assert (data["items"], data["total"]) == ([], 0)


def test_writes(tools, replay):
    replay("~/issues", "create_issue_old")
    replay("~/issues/28/comments", "create_comment_old")
    assert tools.ok("github_create_issue", repo=REPO, title="A")["number"] == 30
    assert tools.ok("github_comment", repo=REPO, number=28, body="A")["id"] == "5808311"


@pytest.mark.parametrize(
    ("name", "error", "says"),
    [
        ("error_401_old", NotConfigured, "Bad credentials"),
        ("error_403_rate_limit", RateLimitExceeded, "60 s"),
        ("error_404", NotFound, "Branch not found"),
        ("error_422", InvalidArguments, "Invalid new_owner"),
    ],
)
def test_errors(tools, replay, name, error, says):
    replay("/search/code", name)
    tools.fails("github_search", error, says, query="a", kind="code")
