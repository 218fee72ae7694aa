"""Books and authors from Open Library."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Cursor,
    Limit,
    NotFound,
    Page,
    Plugin,
    Table,
    cursor_number,
    fold,
    shorten,
)

SITE = "https://openlibrary.org"

plugin = Plugin(
    "books",
    title="Books",
    category="media",
    icon="📚",
    keywords=["open library", "novel", "reading", "literature", "isbn"],
    evidence="recorded replies",
    base_url=SITE,
    pace="1/second",
    instructions="A result is a work, which stands for all of its editions. When a title or name "
    "is ambiguous, check other_matches and ask again by id.",
)

# Unless fields are named, a search leaves out ratings and page counts.
FIELDS = "key,title,author_name,first_publish_year,number_of_pages_median,ratings_average"
DETAIL_FIELDS = f"{FIELDS},ratings_count,edition_count,description,subject,language,cover_i"
SORTS = {"relevance": None, "rating": "rating", "newest": "new", "oldest": "old"}

Text = Annotated[str, Field(pattern=r"\S", max_length=300)]


class Book(BaseModel):
    id: str
    title: str
    authors: list[str]
    first_published: int | None
    pages: int | None = Field(description="The median of its editions.")
    rating: float | None = Field(description="Readers' average, from 1 to 5.")
    url: str


class BookDetails(Book):
    description: str | None
    rating_count: int | None
    editions: int | None
    subjects: list[str]
    languages: list[str] = Field(description="MARC codes, such as eng and ger.")
    cover_url: str | None
    other_matches: list[Book]


class Namesake(BaseModel):
    id: str
    name: str
    born: str | None


class Author(Namesake):
    died: str | None
    biography: str | None
    url: str
    books: Page[Book] = Field(description="Those with the most editions come first.")
    other_matches: list[Namesake]


@plugin.tool(
    title="Search books",
    keywords=["novel", "what to read", "reading list", "genre", "library", "recommend"],
    examples=[{"query": "left hand of darkness", "limit": 3}],
    cache=3600,
    view=Table("items", ["title", "authors", "first_published", "rating"]),
)
async def books_search(
    ctx: Context,
    query: Text,
    sort: Literal["relevance", "rating", "newest", "oldest"] = "relevance",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Book]:
    """Find books by title, author or subject.

    Args:
        query: Words from the title, the author's name or the subject.
        sort: What comes first.
    """
    return await fetch_books(ctx, limit, cursor, q=plain_words(query), sort=SORTS[sort])


@plugin.tool(
    title="About a book",
    keywords=["isbn", "who wrote", "how many pages", "plot", "summary", "published", "cover"],
    examples=[{"book": "The Left Hand of Darkness"}],
    cache=3600,
    view=Card("title", ["authors", "first_published", "pages", "rating", "description"]),
)
async def books_book(ctx: Context, book: Text) -> BookDetails:
    """What a book is about, with its author, year, length and readers' rating.

    Args:
        book: A title, perhaps with its author; an ISBN; or an Open Library id or link.
    """
    params = {"q": book_query(book), "fields": DETAIL_FIELDS, "limit": 4}
    rows = (await ctx.http.get("/search.json", params=params)).json()["docs"]
    if not rows:
        raise NotFound(f"Open Library has no book for {book!r}. Try fewer words in books_search.")
    row, cover = rows[0], rows[0].get("cover_i")
    return BookDetails(
        **dict(to_book(row)),
        description=prose(row.get("description")),
        rating_count=row.get("ratings_count"),
        editions=row.get("edition_count"),
        subjects=row.get("subject", [])[:15],
        languages=row.get("language", [])[:30],
        cover_url=f"https://covers.openlibrary.org/b/id/{cover}-L.jpg" if cover else None,
        other_matches=[to_book(other) for other in rows[1:]],
    )


@plugin.tool(
    title="About an author",
    keywords=["writer", "novelist", "bibliography", "what else did they write", "biography"],
    examples=[{"author": "Ursula K. Le Guin", "limit": 3}],
    cache=3600,
    view=Table("books.items", ["title", "first_published", "rating"]),
)
async def books_author(
    ctx: Context, author: Text, limit: Limit = 10, cursor: Cursor = None
) -> Author:
    """Who an author is, and the books that they wrote.

    Args:
        author: A name, or an Open Library id or link.
    """
    key, rivals = await find_author(ctx, author)
    record = (await ctx.http.get("/authors/{key}.json", path={"key": key}, cache=3600)).json()
    return Author(
        id=key,
        name=record["name"],
        born=record.get("birth_date"),
        died=record.get("death_date"),
        biography=prose(record.get("bio")),
        url=f"{SITE}/authors/{key}",
        books=await fetch_books(ctx, limit, cursor, author_key=key, sort="editions"),
        other_matches=rivals,
    )


async def find_author(ctx: Context, name: str) -> tuple[str, list[Namesake]]:
    if found := re.search(r"\bOL\d+A\b", name):
        return found[0], []
    # Famous names have many near-empty duplicates, so the fullest record is the one meant.
    params = {"q": plain_words(name), "sort": "work_count desc", "limit": 4}
    rows = (await ctx.http.get("/search/authors.json", params=params, cache=3600)).json()["docs"]
    if not rows:
        raise NotFound(f"Open Library has no author called {name!r}. Check the spelling.")
    # An exact name still wins if it has a body of work: John Green is not John Richard Green.
    enough = rows[0]["work_count"] / 10
    rows.sort(key=lambda row: fold(row["name"]) != fold(name) or row["work_count"] < enough)
    best, *rivals = (
        Namesake(id=row["key"], name=row["name"], born=row.get("birth_date")) for row in rows
    )
    return best.id, rivals


async def fetch_books(ctx: Context, limit: int, cursor: str | None, **search: Any) -> Page[Book]:
    offset = cursor_number(cursor)
    params = {**search, "fields": FIELDS, "limit": limit, "offset": offset}
    reply = (await ctx.http.get("/search.json", params=params)).json()
    return Page.at(offset, [to_book(row) for row in reply["docs"]], reply["numFound"])


def book_query(book: str) -> str:
    if work := re.search(r"\bOL\d+W\b", book):
        return f"key:/works/{work[0]}"
    if edition := re.search(r"\bOL\d+M\b", book):
        return f"edition_key:{edition[0]}"
    compact = re.sub(r"[\s:-]", "", book).upper()
    if isbn := re.fullmatch(r"(?:ISBN)?([0-9]{13}|[0-9]{9}[0-9X])", compact):
        return f"isbn:{isbn[1]}"
    return plain_words(book)


def plain_words(text: str) -> str:
    """Text with no Lucene syntax: "Subject: Murder" and "NOT a Drill" are titles.

    The service escapes / ? and ~ itself.
    """
    return re.sub(r'[\\:"()\[\]{}^*!+&|]|(?<!\w)-', r"\\\g<0>", text.strip().lower())


def to_book(row: dict[str, Any]) -> Book:
    """A search leaves out whatever the catalogue does not know."""
    rating = row.get("ratings_average")
    return Book(
        id=row["key"].removeprefix("/works/"),
        title=row["title"],
        authors=row.get("author_name", [])[:5],
        first_published=row.get("first_publish_year"),
        pages=row.get("number_of_pages_median"),
        rating=round(rating, 2) if rating else None,
        url=SITE + row["key"],
    )


def prose(value: str | dict[str, str] | None) -> str | None:
    """Long text is stored either bare or as {"type": "/type/text", "value": ...}."""
    text = value["value"] if isinstance(value, dict) else value
    return shorten(text, 2000) if text else None
