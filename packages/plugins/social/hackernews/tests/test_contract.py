import pytest


@pytest.mark.parametrize(
    ("number", "first", "title"),
    [(1, "18463371", "Waymo CEO"), (2, "18463369", "Germany plans")],
)
def test_newest_comments(tools, recordings, number, first, title):
    reply = recordings.response(f"general/hackernews/search_by_date_{number}_old.json")
    tools.http.get("/search_by_date").mock(return_value=reply)

    data = tools.ok("hackernews_search", query="", kind="comments", sort="newest", limit=2)

    item = data["items"][0]
    assert (item["id"], item["points"], data["next_cursor"]) == (first, None, "2")
    assert item["title"].startswith(title)
    assert item["text"].endswith("\n\nIt's HTML.")
