import pytest

from pegboard import NotFound, UpstreamError


@pytest.fixture
def replay(tools, recordings):
    def route(name):
        host = "export.arxiv.org" if name.startswith("arxiv") else "api.crossref.org"
        tools.http.get(host=host).mock(return_value=recordings.response(f"general/{name}"))

    return route


@pytest.mark.parametrize(
    ("name", "cursor", "first", "next_cursor"),
    [("search", None, "2202.12139v1", "10"), ("search_page2", "10", "2403.16981v2", "20")],
)
def test_arxiv_search(tools, replay, name, cursor, first, next_cursor):
    replay(f"arxiv/{name}.xml")
    data = tools.ok("papers_search", query="testing", source="arxiv", limit=10, cursor=cursor)
    assert (data["items"][0]["id"], data["next_cursor"], data["total"]) == (
        first,
        next_cursor,
        214881,
    )


@pytest.mark.parametrize(
    ("name", "paper", "expected"),
    [
        (
            "arxiv/by_id.xml",
            "1605.08386",
            {"title": "Heat-bath random walks with Markov bases", "published": "2016-05-26"},
        ),
        (
            "arxiv/by_id_old_style.xml",
            "astro-ph/0601001",
            {"id": "astro-ph/0601001v1", "venue": "ActaAstron.56:1-50,2006"},
        ),
        (
            "crossref/work_a.json",
            "10.1016/j.xgen.2025.100814",
            {"venue": "Cell Genomics", "published": "2025-04", "author_count": 6, "citations": 2},
        ),
        (
            "crossref/work_b.json",
            "10.1007/s40278-023-41815-2",
            {
                "author_count": None,
                "pdf_url": "https://link.springer.com/content/pdf/10.1007/s40278-023-41815-2.pdf",
            },
        ),
    ],
)
def test_paper(tools, replay, name, paper, expected):
    replay(name)
    data = tools.ok("papers_paper", paper=paper)
    assert {field: data[field] for field in expected} == expected


def test_crossref_search(tools, replay):
    replay("crossref/search_title.json")
    [paper] = tools.ok("papers_search", query="native oxide layers", limit=1)["items"]
    assert (paper["id"], paper["published"]) == ("10.1063/1.4938384", "2015-12-21")
    assert paper["abstract"].startswith("Metal-oxide layers")


def test_crossref_search_with_few_fields(tools, replay):
    replay("crossref/search_select.json")
    data = tools.ok("papers_search", query="language models", limit=1)
    assert (data["items"][0]["id"], data["total"]) == ("10.3390/app15126636", 4386)


def test_errors(tools, replay):
    replay("arxiv/error_bad_id.xml")
    replay("crossref/error_404.txt")
    tools.fails("papers_paper", UpstreamError, "incorrect id format", paper="0000.0000")
    tools.fails("papers_paper", NotFound, "no record", paper="10.5555/none")
