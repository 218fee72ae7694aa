from pegboard import InvalidArguments, NotFound

TIME = "2026-03-02T09:00:00Z"
STORY = {
    "objectID": "41000001",
    "title": "How SQLite stores a row",
    "url": "https://example.org/rows",
    "author": "ada",
    "created_at": TIME,
    "points": 312,
    "num_comments": 3,
}
QUESTION = {
    "objectID": "41000002",
    "title": "Ask HN: SQLite in production?",
    "story_text": "It&#x27;s one server.<p>Is that enough?",
    "author": "grace",
    "created_at": TIME,
    "points": 95,
    "num_comments": 40,
}


def hits(*rows, pages=1):
    return {"hits": rows, "nbHits": len(rows) * pages, "nbPages": pages}


def comment(number, author, text, *children):
    return {"id": number, "author": author, "text": text, "created_at": TIME, "children": children}


def test_front_page(tools):
    route = tools.http.get("/search").respond(json=hits(STORY, QUESTION, pages=15))

    data = tools.ok("hackernews_top", limit=2)

    params = dict(route.calls.last.request.url.params)
    assert params == {"tags": "front_page", "page": "0", "hitsPerPage": "2"}
    assert data["next_cursor"] == "2"
    assert data["items"][0] == {
        "id": "41000001",
        "title": "How SQLite stores a row",
        "url": "https://example.org/rows",
        "author": "ada",
        "time": TIME,
        "points": 312,
        "comments": 3,
        "text": None,
        "discussion_url": "https://news.ycombinator.com/item?id=41000001",
    }


def test_an_empty_period(tools):
    params = {"tags": "story", "numericFilters": "created_at_i>=1767225600"}
    tools.http.get("/search", params=params).respond(json=hits(pages=0))
    data = tools.ok("hackernews_top", since="2026-01-01")
    assert data == {"items": [], "next_cursor": None, "total": 0}


def test_search(tools):
    params = {"query": "sqlite", "tags": "story"}
    tools.http.get("/search", params=params).respond(json=hits(STORY, QUESTION))
    question = tools.ok("hackernews_search", query="sqlite", limit=2)["items"][1]
    assert (question["url"], question["text"]) == (None, "It's one server.\n\nIs that enough?")


def test_changing_the_limit_neither_skips_nor_repeats(tools):
    params = {"tags": "ask_hn", "page": 1, "hitsPerPage": 2}
    tools.http.get("/search_by_date", params=params).respond(json=hits(STORY, QUESTION, pages=2))
    data = tools.ok("hackernews_search", query="", kind="ask", sort="newest", limit=2, cursor="3")
    assert ([item["id"] for item in data["items"]], data["next_cursor"]) == (["41000002"], None)


def test_thread(tools):
    answers = [
        comment(41000003, None, None, comment(41000005, "grace", "<p>Only if 2 &lt; 3.</p>")),
        comment(41000004, "linus", "A clear write-up."),
    ]
    story = {**STORY, "id": 41000001, "text": None, "children": answers}
    tools.http.get("/items/41000001").respond(json=story)

    data = tools.ok("hackernews_thread", item="https://news.ycombinator.com/item?id=41000001")
    last = tools.ok("hackernews_thread", item="41000001", cursor="2")

    assert (data["subject"]["title"], data["subject"]["comments"]) == (STORY["title"], 3)
    assert [(row["depth"], row["text"]) for row in data["items"]] == [
        (0, None),
        (1, "Only if 2 < 3."),
        (0, "A clear write-up."),
    ]
    assert last["items"] == data["items"][2:]


def test_an_unknown_item(tools):
    tools.http.get("/items/9").respond(404, json={"error": "Not Found", "status": 404})
    tools.fails("hackernews_thread", NotFound, item="9")
    tools.fails("hackernews_thread", InvalidArguments, "hackernews_search", item="10 sqlite tips")
