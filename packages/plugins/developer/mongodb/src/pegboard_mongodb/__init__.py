"""MongoDB collections. pymongo is slow to import, so each tool loads `server` when called."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, SecretStr

from pegboard import Context, Cursor, Env, Limit, Page, Plugin, Table, cursor_number, map_all


class Config(BaseModel):
    url: Annotated[SecretStr, Env("MONGODB_URI")] = Field(
        description="The connection string, such as mongodb://USER:PASSWORD@HOST/NAME."
    )
    timeout: float = Field(20, ge=0.1, le=100, description="Seconds allowed for a query.")


plugin = Plugin(
    "mongodb",
    title="MongoDB",
    category="developer",
    icon="🍃",
    keywords=["mongo", "database", "nosql", "atlas", "documents"],
    evidence="real server",
    config=Config,
    sockets=True,
    private=True,
    instructions="Look at a few documents with mongodb_find to learn the fields, then count and "
    'sum with mongodb_aggregate. Write special values as Extended JSON: {"$oid": "..."}, '
    '{"$date": "2027-03-31T00:00:00Z"}, {"$numberDecimal": "0.10"}, {"$numberLong": "..."}.',
)

TIMEOUT = 120
Document = dict[str, Any]
DatabaseName = Annotated[
    str | None, Field(description="By default the one in the connection string, or the only one.")
]
CollectionName = Annotated[str, Field(description="A name that mongodb_collections lists.")]
FieldNames = Annotated[list[str], Field(max_length=30)]


class Collection(BaseModel):
    name: str
    kind: str
    estimated_documents: int | None


class Collections(Page[Collection]):
    database: str


class Inserted(BaseModel):
    collection: str
    ids: list[Any]


@plugin.tool(
    title="List collections",
    effect="read",
    keywords=["tables", "what is in", "explore", "overview", "size"],
    examples=[{"database": "shop"}],
    view=Table("items"),
)
async def mongodb_collections(
    ctx: Context[Config], database: DatabaseName = None, limit: Limit = 50, cursor: Cursor = None
) -> Collections:
    """The collections in a MongoDB database, and about how many documents each holds."""
    from pegboard_mongodb import server

    async with server.connect(ctx.config.url.get_secret_value(), database) as opened:
        kinds = await server.collections(opened)
        page = Page.of(sorted(kinds), limit, cursor)

        async def describe(name: str) -> Collection:
            stored = kinds[name] == "collection"  # counting a view would run its whole pipeline
            count = await opened[name].estimated_document_count() if stored else None
            return Collection(name=name, kind=kinds[name], estimated_documents=count)

        return Collections(
            database=opened.name,
            items=await map_all(describe, page.items),
            next_cursor=page.next_cursor,
            total=page.total,
        )


@plugin.tool(
    title="Find documents",
    effect="read",
    keywords=["query", "look up", "records", "latest", "sample"],
    examples=[{"collection": "orders", "filter": {"customer": "ada"}, "sort": ["-placed"]}],
    timeout=TIMEOUT,
    view=Table("items"),
)
async def mongodb_find(
    ctx: Context[Config],
    collection: CollectionName,
    filter: Document | None = None,
    fields: FieldNames | None = None,
    sort: FieldNames | None = None,
    database: DatabaseName = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Document]:
    """Find the documents in a MongoDB collection that match a filter.

    Args:
        filter: A query in Extended JSON, such as {"total": {"$gt": 10}}. Everything by default.
        fields: The fields to return, besides _id. All of them by default.
        sort: Fields to order by, each with a leading "-" for highest first.
    """
    stages: list[Document] = [{"$match": filter or {}}]
    if sort:
        order = {name.removeprefix("-"): -1 if name.startswith("-") else 1 for name in sort}
        order.setdefault("_id", 1)  # or ties could fall differently on each page
        stages.append({"$sort": order})
    if fields:
        stages.append({"$project": dict.fromkeys(fields, 1)})
    return await mongodb_aggregate(ctx, collection, stages, database, limit, cursor)


@plugin.tool(
    title="Aggregate documents",
    effect="read",
    keywords=["how many", "total", "average", "report", "statistics", "distinct"],
    examples=[
        {
            "collection": "orders",
            "pipeline": [{"$group": {"_id": "$customer", "spent": {"$sum": "$total"}}}],
        }
    ],
    timeout=TIMEOUT,
    view=Table("items"),
)
async def mongodb_aggregate(
    ctx: Context[Config],
    collection: CollectionName,
    pipeline: Annotated[list[Document], Field(max_length=50)],
    database: DatabaseName = None,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Page[Document]:
    """Count, group, sum or join the documents in a MongoDB collection. It cannot change anything.

    Args:
        pipeline: Stages in Extended JSON, without $out, $merge or JavaScript. End with a $sort
            if you will ask for further pages.
    """
    from pegboard_mongodb import server

    offset, config = cursor_number(cursor), ctx.config
    async with server.connect(config.url.get_secret_value(), database) as opened:
        return await server.aggregate(opened, collection, pipeline, offset, limit, config.timeout)


@plugin.tool(
    title="Insert documents",
    effect="write",
    optional=True,
    keywords=["save", "store", "create", "records"],
    examples=[{"collection": "orders", "documents": [{"_id": 3, "customer": "bob"}]}],
)
async def mongodb_insert(
    ctx: Context[Config],
    collection: CollectionName,
    documents: Annotated[list[Document], Field(min_length=1, max_length=100)],
    database: DatabaseName = None,
    create: bool = False,
) -> Inserted:
    """Add new documents to a MongoDB collection.

    Args:
        documents: The documents, in Extended JSON. They are inserted in order.
        create: Make the collection if it does not exist.
    """
    from pegboard_mongodb import server

    async with server.connect(ctx.config.url.get_secret_value(), database) as opened:
        name = collection if create else await server.find_collection(opened, collection)
        return Inserted(collection=name, ids=await server.insert(opened, name, documents))
