"""Crossref, the registry of most journals' DOIs."""

from typing import Any

from pegboard import Context, NotFound, html_to_text
from pegboard_papers.models import Config, Paper, Search

HOST = "api.crossref.org"
# Without a selection, each work brings its whole list of references.
FIELDS = "DOI,title,author,issued,container-title,is-referenced-by-count,abstract,link"


async def search(ctx: Context[Config], wanted: Search) -> tuple[list[Paper], int]:
    """One page of papers, and how many there are."""
    params = {
        "query.bibliographic": wanted.query,
        "query.author": wanted.author,
        "filter": wanted.since and f"from-pub-date:{wanted.since}",
        "select": FIELDS,
        "offset": wanted.offset,
        "rows": wanted.limit,
        "mailto": ctx.config.contact,
    }
    found = (await ctx.http.get(f"https://{HOST}/works", params=params)).json()["message"]
    return [to_paper(work) for work in found["items"]], found["total-results"]


async def paper(ctx: Context[Config], doi: str) -> Paper:
    reply = await ctx.http.get(
        f"https://{HOST}/works/{{doi}}",
        path={"doi": doi},
        params={"mailto": ctx.config.contact},
        accept=(404,),
    )
    if reply.status_code == 404:
        raise NotFound(
            f"Crossref has no record of {doi}. Check it. Data sets and some theses are "
            f"registered elsewhere: try web_fetch on https://doi.org/{doi}."
        )
    return to_paper(reply.json()["message"])


def to_paper(work: Any) -> Paper:
    """Publishers may leave out anything but the DOI."""
    authors = [author_name(author) for author in work.get("author", ())]
    date_parts = work["issued"]["date-parts"][0] if "issued" in work else ()
    pdfs = (link["URL"] for link in work.get("link", ()) if "pdf" in link["content-type"])
    # An abstract is JATS, whose blocks an HTML parser would run together.
    abstract = work.get("abstract", "").replace("jats:title", "h2").replace("jats:", "")
    return Paper(
        id=work["DOI"],
        title=first_text(work.get("title")),
        authors=authors,
        author_count=len(authors) or None,
        published="-".join(f"{part:02}" for part in date_parts if part) or None,
        venue=first_text(work.get("container-title")),
        doi=work["DOI"],
        citations=work.get("is-referenced-by-count"),
        abstract=html_to_text(abstract) or None,
        url=f"https://doi.org/{work['DOI']}",
        pdf_url=next(pdfs, None),
    )


def author_name(author: Any) -> str:
    """A person has a given and a family name; an organisation has one name."""
    return " ".join(author[part] for part in ("given", "family", "name") if part in author)


def first_text(values: list[str] | None) -> str | None:
    return html_to_text(values[0]) if values else None
