import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

WORK = {
    "key": "/works/OL59800W",
    "title": "The Left Hand of Darkness",
    "author_name": ["Ursula K. Le Guin"],
    "first_publish_year": 1969,
    "number_of_pages_median": 304,
    "ratings_average": 4.2727275,
}
BARE = {"key": "/works/OL7W", "title": "A Study Guide"}


def found(*rows, total=None):
    return {"numFound": total or len(rows), "docs": list(rows)}


def writer(key, name, works):
    return {"key": key, "name": name, "work_count": works}


def test_search(tools):
    route = tools.http.get("/search.json").respond(json=found(WORK))

    data = tools.ok("books_search", query="left hand of darkness", limit=3)

    params = route.calls.last.request.url.params
    assert (params["q"], params["limit"], params["offset"]) == ("left hand of darkness", "3", "0")
    assert set(params["fields"].split(",")) == set(WORK)
    assert data["next_cursor"] is None
    assert data["items"] == [
        {
            "id": "OL59800W",
            "title": "The Left Hand of Darkness",
            "authors": ["Ursula K. Le Guin"],
            "first_published": 1969,
            "pages": 304,
            "rating": 4.27,
            "url": "https://openlibrary.org/works/OL59800W",
        }
    ]


def test_paging_and_unknown_fields(tools):
    tools.http.get("/search.json", params={"offset": 2, "sort": "new"}).respond(
        json=found(WORK, BARE, total=9)
    )
    data = tools.ok("books_search", query="darkness", sort="newest", limit=2, cursor="2")
    assert (data["next_cursor"], data["total"]) == ("4", 9)
    assert (data["items"][1]["rating"], data["items"][1]["pages"]) == (None, None)


def test_nothing_found(tools):
    tools.http.get(path__startswith="/search").respond(json=found())
    assert tools.ok("books_search", query="zzzz") == {"items": [], "next_cursor": None, "total": 0}
    tools.fails("books_book", NotFound, "books_search", book="zzzz")
    tools.fails("books_author", NotFound, "spelling", author="zzzz")


def test_a_blank_query_is_refused(tools):
    tools.fails("books_search", InvalidArguments, "query", query=" ")


def test_the_services_explanation_is_kept(tools):
    tools.http.get("/search.json").respond(422, json={"detail": [{"msg": "Query too short"}]})
    tools.fails("books_search", UpstreamError, "Query too short", query="it")


def test_book(tools):
    details = {"description": "An envoy visits a winter world.", "cover_i": 42, "edition_count": 91}
    route = tools.http.get("/search.json").respond(json=found(WORK | details, BARE))

    data = tools.ok("books_book", book="The Left Hand of Darkness")

    assert "description" in route.calls.last.request.url.params["fields"]
    assert (data["description"], data["editions"]) == ("An envoy visits a winter world.", 91)
    assert data["cover_url"] == "https://covers.openlibrary.org/b/id/42-L.jpg"
    assert [book["id"] for book in data["other_matches"]] == ["OL7W"]


@pytest.mark.parametrize(
    ("book", "query"),
    [
        ("ISBN 978-0-441-47812-5", "isbn:9780441478125"),
        ("080442957x", "isbn:080442957X"),
        ("https://openlibrary.org/works/OL59800W/Title", "key:/works/OL59800W"),
        ("OL123M", "edition_key:OL123M"),
        ("1984", "1984"),
        ("Subject: NOT Catch-22 -again", r"subject\: not catch-22 \-again"),
    ],
)
def test_ways_to_name_a_book(tools, book, query):
    route = tools.http.get("/search.json").respond(json=found(WORK))
    tools.ok("books_book", book=book)
    assert route.calls.last.request.url.params["q"] == query


@pytest.mark.parametrize("bio", ["A novelist.", {"type": "/type/text", "value": "A novelist."}])
def test_author(tools, bio):
    name = "Ursula K. Le Guin"
    tools.http.get("/search/authors.json", params={"sort": "work_count desc"}).respond(
        json=found(writer("OL31353A", name, 250), writer("OL9A", "Ursula Le Guin", 2))
    )
    tools.http.get("/authors/OL31353A.json").respond(
        json={"name": name, "birth_date": "21 October 1929", "bio": bio}
    )
    tools.http.get("/search.json", params={"author_key": "OL31353A"}).respond(json=found(WORK))

    data = tools.ok("books_author", author=name, limit=3)

    assert (data["biography"], data["born"]) == ("A novelist.", "21 October 1929")
    assert data["books"]["items"][0]["id"] == "OL59800W"
    assert data["other_matches"] == [{"id": "OL9A", "name": "Ursula Le Guin", "born": None}]


@pytest.mark.parametrize(("works", "chosen"), [(60, "OL2A"), (2, "OL1A")])
def test_an_exact_name_wins_unless_its_record_is_nearly_empty(tools, works, chosen):
    rows = writer("OL1A", "John Richard Green", 200), writer("OL2A", "John Green", works)
    tools.http.get("/search/authors.json").respond(json=found(*rows))
    tools.http.get(f"/authors/{chosen}.json").respond(json={"name": "Green"})
    tools.http.get("/search.json").respond(json=found())
    assert tools.ok("books_author", author="john green")["id"] == chosen


def test_an_unknown_author_id(tools):
    tools.http.get("/authors/OL1A.json").respond(404, json={"error": "notfound"})
    tools.fails("books_author", NotFound, author="https://openlibrary.org/authors/OL1A/Name")
