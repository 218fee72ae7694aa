SEARCH = "general/openlibrary/search.json"


def test_search(tools, recordings):
    tools.http.get("/search.json").mock(return_value=recordings.response(SEARCH))

    data = tools.ok("books_search", query="dune", limit=3)

    assert (data["total"], data["next_cursor"]) == (259, "3")
    assert [(book["title"], book["first_published"]) for book in data["items"][:2]] == [
        ("Dune", 1965),
        ("Children of Dune", 1976),
    ]


def test_book(tools, recordings):
    tools.http.get("/search.json").mock(return_value=recordings.response(SEARCH))

    data = tools.ok("books_book", book="dune")

    assert (data["id"], data["pages"], data["rating"]) == ("OL893414W", 605, None)
    assert (data["authors"][0], data["languages"][0]) == ("Frank Herbert", "eng")
    assert data["cover_url"].endswith("/11481354-L.jpg")
