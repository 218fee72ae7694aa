"""What the tools take and return, and what passes to and from the worker process."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Value = str | bool | int | float | None

Sheet = Annotated[str | None, Field(description="A workbook's sheet. The first table by default.")]


class Options(BaseModel):
    """How to read the file. Give only what a note or an error asks for."""

    decimal: Literal["point", "comma"] | None = Field(default=None, description="The decimal mark.")
    date_order: Literal["day_first", "month_first"] | None = None
    header_row: int | None = Field(
        default=None, ge=0, le=10**9, description="From 1; 0 for no header."
    )
    last_row: int | None = Field(default=None, ge=1, le=10**9, description="The last row to read.")
    delimiter: str | None = Field(default=None, pattern=r'^[^"\r\n]$')
    encoding: str | None = Field(default=None, max_length=30, description='Such as "cp1250".')


class Column(BaseModel):
    name: str
    type: str
    empty: int = Field(description="How many rows have no value.")
    min: Value
    max: Value
    examples: list[Value]


class Description(BaseModel):
    sheet: str | None
    sheets: list[str]
    row_count: int
    columns: list[Column]
    notes: list[str] = Field(description="What was left out or assumed in reading the file.")


class Answer(BaseModel):
    columns: list[str]
    rows: list[dict[str, Value]] = Field(description="Exact decimals and dates are strings.")
    next_cursor: str | None
    notes: list[str] = Field(description="What was left out or assumed in reading the file.")


class Saved(BaseModel):
    path: str
    rows: int
    escaped_cells: int = Field(description="CSV cells given a leading ' so as not to be formulas.")


class Job(BaseModel):
    """A query or, with no `sql`, a description."""

    file: str
    sheet: str | None
    options: Options
    sql: str | None = None
    offset: int = 0
    limit: int = 0
    seconds: float
    megabytes: int
