"""Reading and searching PDFs, a page at a time."""

import datetime as dt
import re
from typing import Annotated

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    Media,
    Plugin,
    Reply,
    Table,
    cursor_number,
    page_text,
)
from pegboard_pdf.document import Heading, PageText, Pdf, open_pdf, parse_day

plugin = Plugin(
    "pdf",
    title="PDF",
    category="files",
    icon="📄",
    keywords=["document", "report", "manual", "contract", "invoice", "acrobat"],
    evidence="local",
    files="read",
    private=True,
    instructions="In a long PDF, find the pages with pdf_search or the outline in pdf_info, then "
    "read only those. Pages count from 1 and may differ from the printed numbers. Look at a "
    "scanned page or a figure with pdf_view.",
)

REPLY_CHARACTERS = 16_000
MAX_PAGES = 50
MAX_HEADINGS = 100
SAMPLED_PAGES = 5
EXCERPT_MARGIN = 100


class Info(BaseModel):
    path: str
    pages: int
    title: str | None
    author: str | None
    created: dt.date | None
    scanned: bool = Field(description="Its first pages hold pictures but no text.")
    outline: list[Heading]
    outline_complete: bool


class Reading(BaseModel):
    path: str
    page_count: int
    pages: list[PageText]
    next_cursor: str | None


class Hit(BaseModel):
    page: int
    count: int
    excerpt: str = Field(description="The first match on the page, with the text around it.")


class Hits(BaseModel):
    matches: list[Hit]
    scanned_pages: int = Field(description="Pages passed over because they are only pictures.")
    next_cursor: str | None


@plugin.tool(
    title="About a PDF",
    keywords=["how long", "who wrote", "chapters", "bookmarks", "metadata"],
    examples=[{"path": "lease.pdf"}],
    view=Card("path", ["title", "author", "pages", "created"]),
)
async def pdf_info(ctx: Context, path: str) -> Info:
    """A PDF's title, author, number of pages and table of contents.

    Args:
        path: The file.
    """
    async with open_pdf(ctx, path) as pdf:
        metadata, outline = await pdf.metadata(), await pdf.outline()
        sample = [await pdf.text(index + 1) for index in range(min(pdf.page_count, SAMPLED_PAGES))]
    return Info(
        path=path,
        pages=pdf.page_count,
        title=metadata.get("Title"),
        author=metadata.get("Author"),
        created=parse_day(metadata.get("CreationDate", "")),
        scanned=any(page.scanned for page in sample) and not any(page.text for page in sample),
        outline=outline[:MAX_HEADINGS],
        outline_complete=len(outline) <= MAX_HEADINGS,
    )


@plugin.tool(
    title="Read a PDF",
    keywords=["summarise", "extract", "what does it say", "open", "chapter"],
    examples=[{"path": "lease.pdf", "pages": "1-2"}],
)
async def pdf_read(
    ctx: Context,
    path: str,
    pages: Annotated[str, Field(max_length=200)] = "",
    cursor: Cursor = None,
) -> Reply[Reading]:
    """Read the text of a PDF, or of some of its pages. A long one comes in parts.

    Args:
        path: The file.
        pages: Which pages, such as "7", "2-5", "1,4,9" or "10-". All by default.
    """
    page, _, offset = (cursor or "").partition(":")
    async with open_pdf(ctx, path) as pdf:
        wanted = [number for number in page_numbers(pdf, pages) if number >= cursor_number(page)]
        if not wanted:
            raise InvalidArguments("The cursor is past the end. Start again without it.")
        read, next_cursor = await read_pages(pdf, wanted, offset)

    parts = [f"[Page {page.page} of {pdf.page_count}]\n{shown(page)}" for page in read]
    if next_cursor:
        parts.append(f'[For more, call again with the same pages and cursor="{next_cursor}".]')
    reading = Reading(path=path, page_count=pdf.page_count, pages=read, next_cursor=next_cursor)
    return Reply("\n\n".join(parts), reading)


@plugin.tool(
    title="Search a PDF",
    keywords=["which page", "mentions", "clause", "look up", "where does it say"],
    examples=[{"path": "lease.pdf", "query": "notice period"}],
    timeout=120,
    view=Table("matches"),
)
async def pdf_search(
    ctx: Context,
    path: str,
    query: Annotated[str, Field(pattern=r"\S", max_length=200)],
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Hits:
    """Find the pages of a PDF that hold a word or phrase.

    Args:
        path: The file.
        query: The words, in any case. They are found across line breaks too.
    """
    pattern = phrase_pattern(query)
    hits = Hits(matches=[], scanned_pages=0, next_cursor=None)
    async with open_pdf(ctx, path) as pdf:
        for number in range(max(cursor_number(cursor), 1), pdf.page_count + 1):
            page = await pdf.text(number)
            hits.scanned_pages += page.scanned
            if found := list(pattern.finditer(page.text)):
                if len(hits.matches) == limit:
                    hits.next_cursor = str(number)
                    break
                hits.matches.append(Hit(page=number, count=len(found), excerpt=excerpt(found[0])))
    if hits.scanned_pages == pdf.page_count:
        raise InvalidArguments(
            f"{path} is scanned, so it has no text to search. Look at its pages with pdf_view."
        )
    return hits


@plugin.tool(
    title="Look at a PDF page",
    keywords=["render", "image", "diagram", "signature", "filled-in form", "layout"],
    examples=[{"path": "lease.pdf", "page": 1}],
)
async def pdf_view(
    ctx: Context, path: str, page: Annotated[int, Field(ge=1, le=10**6)] = 1
) -> Media:
    """See one page of a PDF as a picture: a scan, a chart or a table.

    Args:
        path: The file.
        page: Which page.
    """
    async with open_pdf(ctx, path) as pdf:
        pdf.check_page(page)
        return Media(await pdf.picture(page), "image/jpeg")


def page_numbers(pdf: Pdf, pages: str) -> list[int]:
    """The pages named, in order. A range may run past the end."""
    numbers: set[int] = set()
    for part in (pages.strip() or "1-").split(","):
        found = re.fullmatch(r"([0-9]+)(?:[-–]([0-9]*))?", part.replace(" ", ""))
        if not found or (found[2] and int(found[2]) < int(found[1])):
            raise InvalidArguments(f'{part!r} is not a page or range. Write "7", "2-5" or "1,4,9".')
        pdf.check_page(first := int(found[1]))
        last = first if found[2] is None else int(found[2] or pdf.page_count)
        numbers.update(range(first, min(last, pdf.page_count) + 1))
    return sorted(numbers)


async def read_pages(
    pdf: Pdf, numbers: list[int], offset: str
) -> tuple[list[PageText], str | None]:
    """As many pages as fit, and the cursor of the rest. Only a page too long to fit is split."""
    read: list[PageText] = []
    room = REPLY_CHARACTERS
    for number in numbers:
        page = await pdf.text(number)
        if read and (len(page.text) > room or len(read) == MAX_PAGES):
            return read, str(number)
        page.text, rest = page_text(page.text, None if read else offset, REPLY_CHARACTERS)
        read.append(page)
        if rest:
            return read, f"{number}:{rest}"
        room -= len(page.text)
    return read, None


def shown(page: PageText) -> str:
    if page.scanned:
        return "[This page is scanned: a picture with no text. Look at it with pdf_view.]"
    return page.text or "[This page has no text.]"


def phrase_pattern(query: str) -> re.Pattern[str]:
    """Matches the words however they are spaced, hyphenated at a line's end or quoted."""
    alike = {"-": r"-\n?", **dict.fromkeys("'’", "['’]"), **dict.fromkeys('"“”', '["“”]')}
    words = (
        r"(?:-\n)?".join(alike.get(letter) or re.escape(letter) for letter in word)
        for word in query.split()
    )
    return re.compile(r"\s+".join(words), re.IGNORECASE)


def excerpt(match: re.Match[str]) -> str:
    start, stop = max(match.start() - EXCERPT_MARGIN, 0), match.end() + EXCERPT_MARGIN
    words = " ".join(match.string[start:stop].split())
    return "…" * (start > 0) + words + "…" * (stop < len(match.string))
