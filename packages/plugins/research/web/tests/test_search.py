import json

import pytest

from pegboard import NotConfigured, UpstreamError
from pegboard.testing import FAKE_KEY

BRAVE = "https://api.search.brave.com/res/v1/web/search"
SEARXNG = "https://search.example.org"


def test_brave(tools):
    tools.configure(brave_key=FAKE_KEY)
    rows = [
        {
            "title": "Sourdough basics",
            "url": "https://example.org/sourdough",
            "description": "Feed a <strong>starter</strong> flour &amp; water once a day.",
        },
        {"title": "Starter troubles", "url": "https://example.com/starter"},
    ]
    route = tools.http.get(BRAVE).respond(json={"query": {}, "web": {"results": rows}})

    data = tools.ok("web_search", query="how to feed a sourdough starter", limit=2)

    request = route.calls.last.request
    assert dict(request.url.params) == {"q": "how to feed a sourdough starter", "count": "2"}
    assert request.headers["x-subscription-token"] == FAKE_KEY
    assert [hit["snippet"] for hit in data["results"]] == [
        "Feed a starter flour & water once a day.",
        None,
    ]


def test_brave_leaves_out_web_when_nothing_matches(tools):
    tools.configure(brave_key=FAKE_KEY)
    tools.http.get(BRAVE, params={"freshness": "pw"}).respond(json={"query": {"original": "zzq"}})
    assert tools.ok("web_search", query="zzq", period="week") == {"engine": "Brave", "results": []}


def test_a_damaged_reply_is_not_an_empty_one(tools):
    tools.configure(brave_key=FAKE_KEY)
    tools.http.get(BRAVE).respond(json={})
    tools.fails("web_search", UpstreamError, query="rye")


def test_tavily(tools):
    tools.configure(tavily_key=FAKE_KEY)
    route = tools.http.post("https://api.tavily.com/search").respond(
        json={"results": [{"title": "Rye", "url": "https://example.org/", "content": "a" * 900}]}
    )

    data = tools.ok("web_search", query="rye", period="day")

    request = route.calls.last.request
    assert json.loads(request.content) == {"query": "rye", "max_results": 8, "time_range": "day"}
    assert request.headers["authorization"] == f"Bearer {FAKE_KEY}"
    assert data["results"][0]["snippet"] == "a" * 399 + "…"


def test_searxng(tools):
    tools.configure(searxng_url=f"{SEARXNG}/")
    rows = [{"title": name, "url": f"https://example.org/{name}", "content": ""} for name in "ab"]
    tools.http.get(f"{SEARXNG}/search", params={"q": "rye", "format": "json"}).respond(
        json={"results": rows, "unresponsive_engines": [["bing", "timeout"]]}
    )
    assert tools.ok("web_search", query="rye", limit=1) == {
        "engine": "SearXNG",
        "results": [{"title": "a", "url": "https://example.org/a", "snippet": None}],
    }


@pytest.mark.parametrize(
    ("status", "error", "says"),
    [(403, NotConfigured, "search.formats"), (200, UpstreamError, "bing: CAPTCHA")],
)
def test_searxng_failures(tools, status, error, says):
    tools.configure(searxng_url=SEARXNG)
    body = {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}
    tools.http.get(f"{SEARXNG}/search").respond(status, json=body)
    tools.fails("web_search", error, says, query="rye")


def test_search_needs_an_engine(tools):
    tools.fails("web_search", NotConfigured, "pegboard login web", query="rye")
