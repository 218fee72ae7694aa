"""What the tools return."""

from typing import Literal

from pydantic import BaseModel, Field

from pegboard import Amount

Source = Literal["world_bank", "fred"]


class About(BaseModel):
    source: Source
    id: str
    title: str
    units: str | None = Field(default=None, description="The World Bank's are in the title.")
    frequency: str | None = None
    seasonal_adjustment: str | None = None
    last_observation: str | None = Field(default=None, description="Long ago if discontinued.")


class Point(BaseModel):
    period: str = Field(description="A year, or the date of the day, week, month or quarter.")
    value: Amount


class Series(About):
    country: str | None = None
    other_matches: list[str] = Field(
        default=[], description="Other countries that the name could mean."
    )
    updated: str | None
    points: list[Point]
    next_cursor: str | None = Field(default=None, description="Leads to earlier points.")
