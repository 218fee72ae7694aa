"""Pages and databases in the user's Notion workspace."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

from pegboard import (
    Bearer,
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    Page,
    Plugin,
    Table,
    in_thread,
    page_text,
)
from pegboard_notion.blocks import Json, runs, to_batches
from pegboard_notion.properties import Given, read_all, title_of, write_all
from pegboard_notion.service import HEADERS, append, ask, find, search

plugin = Plugin(
    "notion",
    title="Notion",
    category="productivity",
    icon="📓",
    keywords=["notes", "wiki", "docs", "workspace"],
    evidence="recorded replies",
    base_url="https://api.notion.com/v1",
    auth=Bearer(env="NOTION_TOKEN", help="https://www.notion.so/profile/integrations"),
    pace="3/second",
    private=True,
    instructions="Name a page or database by its address, id or title. Call notion_query without "
    "a filter to learn a database's columns before you filter it or add a row with "
    "notion_create_page.",
)

Name = Annotated[str, Field(min_length=1, max_length=2000, description="Its address, id or title.")]
Text = Annotated[str, Field(max_length=100_000, description="What to write.")]
Markdown = Annotated[
    bool, Field(description="Read the text as Markdown. Turn it off to keep every character.")
]


class Item(BaseModel):
    id: str
    kind: Literal["page", "database"]
    title: str
    edited: datetime
    url: str

    @classmethod
    def of(cls, row: Json, **more: Any) -> Self:
        return cls(
            id=row["id"],
            kind="page" if row["object"] == "page" else "database",
            title=title_of(row),
            edited=row["last_edited_time"],
            url=row["url"],
            **more,
        )


class Row(Item):
    properties: dict[str, Any]


class Document(Row):
    markdown: str
    next_cursor: str | None
    in_trash: bool
    incomplete: bool = Field(description="Notion left out blocks; the page's url has them all.")
    other_matches: list[Item]


class Column(BaseModel):
    name: str
    type: str
    options: list[str] | None

    @classmethod
    def of(cls, name: str, column: Json) -> Self:
        options = column[column["type"]].get("options")
        names = options and [option["name"] for option in options[:50]]
        return cls(name=name, type=column["type"], options=names)


class Rows(Page[Row]):
    database: Item
    columns: list[Column]
    incomplete: bool = Field(description="Notion's limit on results was met; narrow the filter.")
    other_matches: list[Item]


class Written(BaseModel):
    id: str
    title: str
    url: str
    blocks: int


@plugin.tool(
    title="Search Notion",
    keywords=["where is", "look up", "document", "meeting notes", "recent"],
    examples=[{"query": "roadmap"}],
    view=Table("items", ["title", "kind", "edited"]),
)
async def notion_search(
    ctx: Context,
    query: str = "",
    kind: Literal["page", "database"] | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Item]:
    """Find pages and databases in the user's Notion by their titles.

    Args:
        query: Words in the title. Without them, what was edited last comes first.
        kind: Only this kind.
    """
    found = await search(
        ctx,
        query,
        "data_source" if kind == "database" else kind,
        sort=None if query else {"timestamp": "last_edited_time", "direction": "descending"},
        page_size=limit,
        start_cursor=cursor,
    )
    return Page(items=[Item.of(row) for row in found["results"]], next_cursor=found["next_cursor"])


@plugin.tool(
    title="Read a Notion page",
    keywords=["open", "summarise", "document", "contents", "what does it say"],
    examples=[{"page": "Roadmap"}],
    view=Card("title", ["markdown"]),
)
async def notion_page(ctx: Context, page: Name, cursor: Cursor = None) -> Document:
    """Read a Notion page: its text as Markdown, and its properties."""
    choice = await find(ctx, page, "page")
    content = (await ctx.http.get(f"/pages/{choice.best['id']}/markdown", headers=HEADERS)).json()
    text, following = page_text(content["markdown"], cursor)
    return Document.of(
        choice.best,
        properties=read_all(choice.best, 4000),
        markdown=text,
        next_cursor=following,
        in_trash=choice.best["in_trash"],
        incomplete=content["truncated"] or bool(content["unknown_block_ids"]),
        other_matches=[Item.of(row) for row in choice.rivals],
    )


@plugin.tool(
    title="Query a Notion database",
    keywords=["tasks", "to-do list", "tracker", "board", "table", "due", "status"],
    examples=[
        {"database": "Tasks", "filter": {"property": "Status", "status": {"equals": "Doing"}}}
    ],
    view=Table("items", ["title", "properties"]),
)
async def notion_query(
    ctx: Context,
    database: Name,
    filter: Json | None = None,
    sort: Annotated[list[str], Field(max_length=10)] | None = None,
    limit: Annotated[Limit, Field(le=50)] = 10,
    cursor: Cursor = None,
) -> Rows:
    """List the rows of a Notion database, filtered and sorted, along with its columns.

    Args:
        filter: A filter in Notion's form, such as {"property": "Due", "date": {"before":
            "2027-05-04"}}. Combine several with {"and": [...]} or {"or": [...]}.
        sort: Columns to order by, each with a leading "-" for highest first.
    """
    choice = await find(ctx, database, "data_source")
    sorts = [
        {
            "property": name.removeprefix("-"),
            "direction": "descending" if name.startswith("-") else "ascending",
        }
        for name in sort or ()
    ]
    found = await ask(
        ctx,
        f"/data_sources/{choice.best['id']}/query",
        filter=filter or None,
        sorts=sorts or None,
        page_size=limit,
        start_cursor=cursor,
    )
    return Rows(
        items=[
            # A wiki also lists the databases inside it, which have columns instead of values.
            Row.of(row, properties=read_all(row, 300) if row["object"] == "page" else {})
            for row in found["results"]
        ],
        next_cursor=found["next_cursor"],
        database=Item.of(choice.best),
        columns=[Column.of(*column) for column in choice.best["properties"].items()],
        incomplete=found.get("request_status", {}).get("type") == "incomplete",
        other_matches=[Item.of(row) for row in choice.rivals],
    )


@plugin.tool(
    title="Create a Notion page",
    effect="write",
    keywords=["save", "write up", "new task", "entry", "draft", "document"],
    examples=[{"parent": "Tasks", "title": "Write the guide", "properties": {"Status": "Doing"}}],
    timeout=120,
)
async def notion_create_page(
    ctx: Context,
    parent: Name,
    title: Annotated[str, Field(min_length=1, max_length=2000)],
    text: Text = "",
    properties: dict[str, Given] | None = None,
    markdown: Markdown = True,
) -> Written:
    """Create a page in Notion under another page, or add a row to a database.

    Args:
        parent: The page or database to put it in: its address, id or exact title.
        title: The new page's title.
        properties: For a row, values by column name. Write a date as "2027-05-04", a period as
            "2027-05-04/2027-05-07", and a relation as page ids.
    """
    place = (await find(ctx, parent, None, exact=True)).best
    if properties and place["object"] == "page":
        raise InvalidArguments(f"{title_of(place)} is a page, and only a row has properties.")
    first, *rest = await in_thread(to_batches, text, markdown) or [[]]
    values = write_all(properties or {}, place["properties"])
    body = {
        "parent": {f"{place['object']}_id": place["id"]},
        # "title" is the id of the title property, whatever its name.
        "properties": values | {"title": {"title": runs(title)}},
        "children": first,
    }
    page = (await ctx.http.post("/pages", json=body, headers=HEADERS)).json()
    blocks = await append(ctx, page, rest, written=len(first))
    return Written(id=page["id"], title=title, url=page["url"], blocks=blocks)


@plugin.tool(
    title="Add to a Notion page",
    effect="write",
    keywords=["jot down", "log", "journal", "note", "to-do", "save"],
    examples=[{"page": "Roadmap", "text": "- [ ] Write the guide"}],
    timeout=120,
)
async def notion_append(ctx: Context, page: Name, text: Text, markdown: Markdown = True) -> Written:
    """Add text to the end of a Notion page.

    Args:
        page: The page's address, id or exact title.
    """
    if not text.strip():
        raise InvalidArguments("The text is empty. Give something to add.")
    found = (await find(ctx, page, "page", exact=True)).best
    blocks = await append(ctx, found, await in_thread(to_batches, text, markdown))
    return Written(id=found["id"], title=title_of(found), url=found["url"], blocks=blocks)
