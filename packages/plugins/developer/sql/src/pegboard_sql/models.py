"""What the tools return, and what each kind of database provides."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from pydantic import BaseModel, Field

from pegboard import Timeout, only_match, shorten

Value = bool | int | float | str | None
LONGEST_VALUE = 2_000
PAGE_CHARACTERS = 30_000


class Relation(BaseModel):
    name: str
    kind: str
    estimated_rows: int | None = None


class Column(BaseModel):
    name: str
    type: str
    nullable: bool
    default: str | None


class Description(BaseModel):
    name: str
    columns: list[Column]
    definitions: list[str] = Field(description="Its keys, constraints and indexes, as SQL.")


class Rows(BaseModel):
    columns: list[str]
    rows: list[dict[str, Value]] = Field(
        description="Decimals and very large integers are text. A value that was cut ends in …."
    )
    next_cursor: str | None = None


class Executed(BaseModel):
    rows_changed: int | None


class Database(Protocol):
    """One call's use of a database. Every method blocks, and `stop` comes from another thread."""

    def tables(self) -> list[Relation]: ...
    def describe(self, table: str) -> Description: ...
    def query(self, sql: str, parameters: list[Value], offset: int, limit: int) -> Rows: ...
    def execute(self, sql: str, parameters: list[Value]) -> int: ...
    def stop(self) -> None: ...


def collect(names: list[str], rows: Iterable[Sequence[Any]], offset: int, limit: int) -> Rows:
    """Take rows until the page is full, and leave the rest unread."""
    page, size = Rows(columns=distinct(names), rows=[]), 0
    for values in rows:
        row = dict(zip(page.columns, map(plain, values), strict=True))
        size += len(json.dumps(row, ensure_ascii=False))
        if len(page.rows) == limit or (page.rows and size > PAGE_CHARACTERS):
            page.next_cursor = str(offset + len(page.rows))
            break
        page.rows.append(row)
    return page


def distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and neither may hide the other."""
    unique: list[str] = []
    for name in names:
        label, number = name, 1
        while label in unique:
            number += 1
            label = f"{name}_{number}"
        unique.append(label)
    return unique


def plain(value: Value | bytes) -> Value:
    """A value as JSON can carry it. Many readers of JSON round an integer past 2**53."""
    if isinstance(value, bytes):
        value = "\\x" + value[:LONGEST_VALUE].hex()
    if isinstance(value, str):
        return shorten(value, LONGEST_VALUE)
    if isinstance(value, int) and abs(value) > 2**53:
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def find_table(name: str, tables: list[Relation]) -> str:
    known = [table.name for table in tables]
    if name in known:
        return name
    return only_match(
        name, known, lambda full: (full, full.rpartition(".")[2].strip('"')), what="table"
    )


def too_slow(seconds: float) -> Timeout:
    return Timeout(
        f"The statement was stopped after {seconds:g} s, and changed nothing. Narrow it, or raise "
        "the timeout setting."
    )
