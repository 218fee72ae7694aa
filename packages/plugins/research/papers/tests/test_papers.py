import pytest

from pegboard import InvalidArguments, NotFound, UpstreamError

ARXIV = "https://export.arxiv.org/api/query"
WORKS = "https://api.crossref.org/works"
ENTRY = """<entry><id>http://arxiv.org/abs/2401.01234v2</id>
<title>Sorting with
  few comparisons</title><summary>We sort n &lt; 64 items with fewer comparisons.</summary>
<published>2024-01-02T18:00:00Z</published><arxiv:doi>10.5555/sort</arxiv:doi>
<author><name>Ada Example</name></author></entry>"""


def feed(entries="", total=0):
    return f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"
    xmlns:os="http://a9.com/-/spec/opensearch/1.1/">
    <os:totalResults>{total}</os:totalResults>{entries}</feed>"""


def works(*items, total):
    return {"message": {"total-results": total, "items": items}}


def test_crossref_search(tools):
    tools.configure(contact="ada@example.org")
    work = {
        "DOI": "10.5555/sleep",
        "title": ["Sleep and memory in <i>Drosophila</i>"],
        "author": [{"given": "Ada", "family": "Example"}, {"name": "The Sleep Consortium"}],
        "issued": {"date-parts": [[2024, 3]]},
        "container-title": ["Brains &amp; Behaviour"],
        "is-referenced-by-count": 12,
        "abstract": "<jats:title>Aim</jats:title><jats:p>Rested flies recall more.</jats:p>",
    }
    route = tools.http.get(WORKS).respond(json=works(work, total=40))

    data = tools.ok("papers_search", query="sleep and memory consolidation", limit=1)

    params = route.calls.last.request.url.params
    assert params["query.bibliographic"] == "sleep and memory consolidation"
    assert (params["rows"], params["mailto"], data["next_cursor"]) == ("1", "ada@example.org", "1")
    assert data["items"] == [
        {
            "id": "10.5555/sleep",
            "title": "Sleep and memory in Drosophila",
            "authors": ["Ada Example", "The Sleep Consortium"],
            "author_count": 2,
            "published": "2024-03",
            "venue": "Brains & Behaviour",
            "doi": "10.5555/sleep",
            "citations": 12,
            "abstract": "Aim\n\nRested flies recall more.",
            "url": "https://doi.org/10.5555/sleep",
            "pdf_url": None,
        }
    ]


def test_a_bare_record_on_the_last_page(tools):
    params = {"offset": 5, "query.author": "Example", "filter": "from-pub-date:2024-01-01"}
    bare = {"DOI": "10.5555/bare", "title": [], "issued": {"date-parts": [[None]]}}
    tools.http.get(WORKS, params=params).respond(json=works(bare, total=6))

    data = tools.ok("papers_search", query="a", author="Example", since="2024-01-01", cursor="5")

    [paper] = data["items"]
    assert {paper[name] for name in ("title", "published", "citations", "author_count")} == {None}
    assert data["next_cursor"] is None


def test_words_never_act_as_arxiv_operators(tools):
    route = tools.http.get(ARXIV).respond(text=feed())
    query = '"graph nets" OR (ti:x)'

    data = tools.ok("papers_search", query=query, source="arxiv", author="Ada", since="2024-01-02")

    assert route.calls.last.request.url.params["search_query"] == (
        'all:"graph nets" AND all:"OR" AND all:"ti x" AND au:"Ada" '
        "AND submittedDate:[202401020000 TO 299912312359]"
    )
    assert data == {"items": [], "next_cursor": None, "total": 0}


@pytest.mark.parametrize(
    ("name", "arxiv_id"),
    [
        ("arXiv:2401.01234", "2401.01234"),
        ("https://arxiv.org/pdf/2401.01234v2.pdf#page=3", "2401.01234v2"),
        ("https://doi.org/10.48550/arXiv.2401.01234", "2401.01234"),
        ("hep-th/9901001", "hep-th/9901001"),
    ],
)
def test_an_arxiv_paper(tools, name, arxiv_id):
    tools.http.get(ARXIV, params={"id_list": arxiv_id}).respond(text=feed(ENTRY, 1))
    paper = tools.ok("papers_paper", paper=name)
    assert (paper["title"], paper["doi"]) == ("Sorting with few comparisons", "10.5555/sort")
    assert paper["abstract"] == "We sort n < 64 items with fewer comparisons."


def test_a_doi_that_looks_like_an_arxiv_id_and_has_many_authors(tools):
    work = {"DOI": "10.5555/2024.01234", "author": [{"family": "Example"}] * 3000}
    route = tools.http.get(url__startswith=WORKS).respond(json={"message": work})

    paper = tools.ok("papers_paper", paper="https://doi.org/10.5555%2F2024.01234")

    assert route.calls.last.request.url.raw_path == b"/works/10.5555%2F2024.01234"
    assert (len(paper["authors"]), paper["author_count"]) == (50, 3000)


@pytest.mark.parametrize(
    ("body", "error"), [(feed(), NotFound), ("<html/>", UpstreamError), ("Busy", UpstreamError)]
)
def test_an_unknown_id_differs_from_a_damaged_reply(tools, body, error):
    tools.http.get(ARXIV).respond(text=body)
    tools.fails("papers_paper", error, paper="2401.99999")


def test_a_title_is_not_an_id(tools):
    tools.fails("papers_paper", InvalidArguments, "papers_search", paper="On sorting")


def test_a_power_does_not_run_into_its_base(tools):
    abstract = "<jats:p>We counted 10<jats:sup>5</jats:sup> cells.</jats:p>"
    work = {"DOI": "10.5555/cells", "title": ["One in 10<sup>6</sup>"], "abstract": abstract}
    tools.http.get(url__startswith=WORKS).respond(json={"message": work})
    paper = tools.ok("papers_paper", paper="10.5555/cells")
    assert (paper["title"], paper["abstract"]) == ("One in 10^6", "We counted 10^5 cells.")
