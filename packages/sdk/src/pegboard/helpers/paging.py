"""Lists and texts that go on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field

from pegboard.core.errors import InvalidArguments

T = TypeVar("T")

Cursor = Annotated[str | None, Field(description="The next_cursor of the previous page.")]
Limit = Annotated[int, Field(ge=1, le=100, description="The most items to return.")]


class Page(BaseModel, Generic[T]):
    """Part of a list. Pass next_cursor back as cursor for more."""

    items: list[T]
    next_cursor: str | None = None
    total: int | None = None

    @classmethod
    def of(cls, everything: Sequence[T], limit: int, cursor: str | None, **fields: Any) -> Self:
        """One page of a list that is held whole. `fields` are those that a subclass adds."""
        start = cursor_number(cursor)
        return cls.at(start, everything[start : start + limit], len(everything), **fields)

    @classmethod
    def at(cls, offset: int, items: Sequence[T], total: int, **fields: Any) -> Self:
        """The items that a service gave from `offset` on, of the `total` that it has."""
        end = offset + len(items)
        more = items and end < total
        return cls(items=list(items), next_cursor=str(end) if more else None, total=total, **fields)


def bad_cursor() -> InvalidArguments:
    """The error for a cursor that the tool did not give out."""
    return InvalidArguments("That cursor is not one of ours. Pass next_cursor as it came.")


def thinned(series: Sequence[T], most: int) -> list[T]:
    """At most this many points, evenly picked, with the first and the last. For a chart."""
    if len(series) <= most:
        return list(series)
    return [series[n * (len(series) - 1) // (most - 1)] for n in range(most)]


def cursor_number(cursor: str | None, first: int = 0) -> int:
    """Read a cursor that holds an offset or a page number."""
    if not cursor:
        return first
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 16):
        raise bad_cursor()
    return int(cursor)


def page_text(text: str, cursor: str | None, size: int = 12_000) -> tuple[str, str | None]:
    """One stretch of a long text, ending at a break, and the cursor of the next."""
    start = cursor_number(cursor)
    if start > len(text):
        raise InvalidArguments("The cursor is past the end. Start again without it.")
    if len(text) - start <= size:
        return text[start:], None
    end = start + break_point(text[start : start + size])
    return text[start:end], str(end)


def break_point(text: str) -> int:
    """The best place to end `text`: after a paragraph, a line or a word in its second half."""
    for gap in ("\n\n", "\n", " "):
        if (place := text.rfind(gap, len(text) // 2)) > 0:
            return place + len(gap)
    return len(text)
