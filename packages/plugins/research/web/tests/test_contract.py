import pytest

from pegboard.testing import FAKE_KEY


@pytest.mark.parametrize(
    ("name", "count", "second"),
    [
        ("basic_search", 5, "https://ai.pydantic.dev/"),
        ("factory_with_bound_params", 2, "https://arxiv.org/abs/2203.14263"),
    ],
)
def test_tavily(tools, recordings, name, count, second):
    tools.configure(tavily_key=FAKE_KEY)
    reply = recordings.response(f"general/tavily/{name}.json")
    tools.http.post("https://api.tavily.com/search").mock(return_value=reply)

    results = tools.ok("web_search", query="anything")["results"]

    assert (len(results), results[1]["url"]) == (count, second)
    assert all(hit["title"] and hit["snippet"] for hit in results)
