"""The plugin's settings, and what its tools return."""

import datetime as dt
from typing import Annotated

from pydantic import BaseModel, Field

from pegboard import Amount, Env, Page


class Config(BaseModel):
    contact: Annotated[str, Env("SEC_CONTACT")] = Field(
        pattern=r"^[ -~]+@[!-~]+\.[ -~]+$",
        description="Your email address, which the SEC requires in each request's User-Agent.",
    )


class Filer(BaseModel):
    cik: str
    name: str


class Found(Filer):
    other_matches: list[Filer] = Field(
        description="Other companies that the name could have meant."
    )


class Company(Found):
    tickers: list[str]
    exchanges: list[str]
    industry: str | None
    incorporated_in: str | None
    fiscal_year_end: str | None = Field(description="Month and day, as MM-DD.")
    address: str | None
    former_names: list[str]


class Filing(BaseModel):
    form: str
    filed: dt.date
    period: dt.date | None
    description: str | None
    items: str | None = Field(description="An 8-K's topics, such as 2.02 for results.")
    url: str


class Filings(Page[Filing], Found):
    pass


class Fact(BaseModel):
    start: dt.date | None = Field(description="None for a balance on one day.")
    end: dt.date
    value: Amount
    first_reported: Amount | None = Field(description="The original value, if it was restated.")
    concept: str
    form: str
    filed: dt.date


class Facts(Page[Fact], Found):
    unit: str
    notes: list[str]
