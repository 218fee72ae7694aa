"""Research papers from Crossref and arXiv."""

import re
from typing import Annotated, Literal
from urllib.parse import unquote

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Page,
    Plugin,
    Table,
    cursor_number,
    parse_moment,
    shorten,
)
from pegboard_papers import arxiv, crossref
from pegboard_papers.models import Config, Paper, Search

plugin = Plugin(
    "papers",
    title="Research papers",
    category="research",
    icon="🎓",
    keywords=["arxiv", "crossref", "science", "academic", "scholar", "journal"],
    evidence="recorded replies",
    config=Config,
    network=[arxiv.HOST, crossref.HOST],
    pace={arxiv.HOST: "1/3 seconds", crossref.HOST: "1/second"},
    instructions="Search arXiv for computing, physics and mathematics, and Crossref for other "
    "fields. arXiv papers may not be peer reviewed. Cite only what a result shows, with its link.",
)

# An id alone, or after "arXiv:", an arxiv.org address or arXiv's own DOI, which Crossref lacks.
ARXIV_ID = re.compile(
    r"(?:^|arxiv[:.] ?|arxiv\.org/(?:abs|pdf|html)/)"
    r"((?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf|/)?$",
    re.IGNORECASE,
)
DOI = re.compile(r"\b10\.\d{4,9}/\S+")


@plugin.tool(
    title="Search papers",
    keywords=[
        "studies",
        "literature",
        "preprints",
        "publications",
        "evidence",
        "sources to cite",
        "literature review",
        "peer reviewed",
        "meta-analysis",
    ],
    examples=[{"query": "sleep and memory consolidation", "limit": 1}],
    cache=3600,
    view=Table("items", ["title", "published", "venue", "citations", "id"]),
)
async def papers_search(
    ctx: Context[Config],
    query: Annotated[str, Field(min_length=1, max_length=500)],
    source: Literal["crossref", "arxiv"] = "crossref",
    author: str | None = None,
    since: str | None = None,
    limit: Annotated[int, Field(ge=1, le=40)] = 5,
    cursor: Cursor = None,
) -> Page[Paper]:
    """Find scientific papers on a subject or by their title, the best matches first.

    Args:
        query: A few keywords, or a title. On arXiv every word or "quoted phrase" must appear.
        source: Crossref has published work in every field; arXiv has preprints.
        author: An author's name.
        since: The earliest day, or a span back from now such as "6 months".
        limit: The most papers to return.
    """
    first_day = parse_moment(since).date() if since else None
    wanted = Search(query, author, first_day, cursor_number(cursor), limit)
    search = arxiv.search if source == "arxiv" else crossref.search
    papers, total = await search(ctx, wanted)
    abridged = [abridge(paper, authors=3, abstract=300) for paper in papers]
    return Page.at(wanted.offset, abridged, total)


@plugin.tool(
    title="Look up a paper",
    keywords=["citation", "reference", "bibliography", "who wrote", "cited by", "pdf link"],
    examples=[{"paper": "arXiv:2401.01234"}],
    cache=3600,
    view=Card("title"),
)
async def papers_paper(ctx: Context[Config], paper: Annotated[str, Field(max_length=500)]) -> Paper:
    """One paper's abstract, authors, journal and links, from its DOI or arXiv id.

    Args:
        paper: A DOI, an arXiv id, or an address that holds one.
    """
    name = paper.strip()
    if "://" in name:
        name = unquote(re.split("[?#]", name)[0])
    if arxiv_id := ARXIV_ID.search(name):
        found = await arxiv.paper(ctx, arxiv_id[1])
    elif doi := DOI.search(name):
        found = await crossref.paper(ctx, doi[0].rstrip(".,"))
    else:
        raise InvalidArguments(f"{paper!r} holds no DOI or arXiv id. Find one with papers_search.")
    return abridge(found, authors=50, abstract=10_000)


def abridge(paper: Paper, *, authors: int, abstract: int) -> Paper:
    """Some papers have thousands of authors."""
    short = paper.abstract and shorten(paper.abstract, abstract)
    return paper.model_copy(update={"authors": paper.authors[:authors], "abstract": short})
