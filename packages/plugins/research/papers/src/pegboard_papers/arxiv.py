"""arXiv, which answers in Atom."""

import re
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from pegboard import Context, InvalidArguments, NotFound, UpstreamError
from pegboard_papers.models import Paper, Search

HOST = "export.arxiv.org"
NAMESPACES = {
    "": "http://www.w3.org/2005/Atom",
    "arxiv": "http://arxiv.org/schemas/atom",
    "search": "http://a9.com/-/spec/opensearch/1.1/",
}


async def search(ctx: Context, wanted: Search) -> tuple[list[Paper], int]:
    """One page of papers, and how many there are."""
    terms = field_terms("all", wanted.query) + field_terms("au", wanted.author or "")
    if not terms:
        raise InvalidArguments("The query has no words. Give a subject or a title.")
    if wanted.since:
        terms.append(f"submittedDate:[{wanted.since:%Y%m%d}0000 TO 299912312359]")
    feed = await ask(
        ctx, search_query=" AND ".join(terms), start=wanted.offset, max_results=wanted.limit
    )
    papers = [to_paper(entry) for entry in feed.findall("entry", NAMESPACES)]
    return papers, int(text_of(feed, "search:totalResults"))


async def paper(ctx: Context, arxiv_id: str) -> Paper:
    entry = (await ask(ctx, id_list=arxiv_id)).find("entry", NAMESPACES)
    if entry is None:
        raise NotFound(f"arXiv has no paper {arxiv_id}. Check the id, or use papers_search.")
    return to_paper(entry)


def field_terms(field: str, text: str) -> list[str]:
    """A term for each word or quoted phrase, so that nothing in `text` acts as an operator."""
    pieces = (re.findall(r"\w+", piece) for piece in re.findall(r'"[^"]+"|\S+', text))
    return [f'{field}:"{" ".join(words)}"' for words in pieces if words]


async def ask(ctx: Context, **params: Any) -> Element:
    reply = await ctx.http.get(f"https://{HOST}/api/query", params=params, accept=(400,))
    feed = fromstring(reply.content)
    if reply.status_code == 400:  # the reason is dressed as a paper
        reason = text_of(feed, "entry/summary")
        raise UpstreamError(f"arXiv refused the request: {reason}. Check the arguments.")
    if feed.find("search:totalResults", NAMESPACES) is None:
        raise UpstreamError("arXiv answered with something other than results. Try again later.")
    return feed


def to_paper(entry: Element) -> Paper:
    arxiv_id = text_of(entry, "id").split("/abs/")[1]
    authors = [text_of(author, "name") for author in entry.findall("author", NAMESPACES)]
    return Paper(
        id=arxiv_id,
        title=text_of(entry, "title") or None,
        authors=authors,
        author_count=len(authors),
        published=text_of(entry, "published")[:10] or None,
        venue=text_of(entry, "arxiv:journal_ref") or None,
        doi=text_of(entry, "arxiv:doi") or None,
        citations=None,
        abstract=text_of(entry, "summary") or None,
        url=f"https://arxiv.org/abs/{arxiv_id}",
        pdf_url=f"https://arxiv.org/pdf/{arxiv_id}",
    )


def text_of(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "", NAMESPACES).split())
