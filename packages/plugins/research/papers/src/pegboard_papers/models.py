"""What both sources share."""

import datetime as dt
from dataclasses import dataclass

from pydantic import BaseModel, Field


class Config(BaseModel):
    contact: str | None = Field(
        default=None, description="Your e-mail address, for Crossref's polite pool."
    )


@dataclass(frozen=True)
class Search:
    query: str
    author: str | None
    since: dt.date | None
    offset: int
    limit: int


class Paper(BaseModel):
    id: str = Field(description="A DOI or an arXiv id.")
    title: str | None
    authors: list[str] = Field(description="The first few; author_count has them all.")
    author_count: int | None
    published: str | None = Field(description="A date, or only its year and month, or its year.")
    venue: str | None
    doi: str | None
    citations: int | None
    abstract: str | None
    url: str
    pdf_url: str | None
