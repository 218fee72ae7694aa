"""The connection to MongoDB, through pymongo."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import pymongo
from bson.errors import BSONError
from pymongo import errors
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.asynchronous.mongo_client import AsyncMongoClient

from pegboard import (
    InvalidArguments,
    NotConfigured,
    OutcomeUnknown,
    Page,
    PermissionDenied,
    Timeout,
    ToolError,
    UpstreamError,
    only_match,
)
from pegboard_mongodb.documents import require_reading, to_bson, to_json

Document = dict[str, Any]
Client = AsyncMongoClient[Document]
Database = AsyncDatabase[Document]

PAGE_CHARACTERS = 30_000
SYSTEM_DATABASES = ("admin", "config", "local")
UNAUTHORIZED, AUTHENTICATION_FAILED = 13, 18


@asynccontextmanager
async def connect(url: str, name: str | None) -> AsyncIterator[Database]:
    try:
        client: Client = pymongo.AsyncMongoClient(
            url, serverSelectionTimeoutMS=5000, datetime_conversion="DATETIME_AUTO"
        )
    except (errors.ConfigurationError, ValueError):  # its message may quote part of the secret
        raise NotConfigured(
            "The connection string is not valid. Write mongodb://USER:PASSWORD@HOST/NAME, with "
            "any special characters escaped, and run `pegboard login mongodb`."
        ) from None
    try:
        async with client:
            yield await choose_database(client, name)
    except (errors.PyMongoError, BSONError, OverflowError) as error:
        raise failure(error) from None


async def choose_database(client: Client, name: str | None) -> Database:
    if name and name.lower() in SYSTEM_DATABASES:
        raise PermissionDenied(f"{name} holds the server's own data. Name another database.")
    # A connection string often names admin, only as the place to log in.
    database = client[name] if name else client.get_default_database("admin")
    if database.name not in SYSTEM_DATABASES:
        return database
    known = [name for name in await client.list_database_names() if name not in SYSTEM_DATABASES]
    if len(known) != 1:
        raise InvalidArguments(
            f"Say which database. This server has: {', '.join(known) or 'none'}."
        )
    return client[known[0]]


async def collections(database: Database) -> dict[str, str]:
    """Each collection's kind, by name."""
    rows = await database.list_collections(nameOnly=True, authorizedCollections=True)
    return {row["name"]: row["type"] async for row in rows if not row["name"].startswith("system.")}


async def find_collection(database: Database, name: str) -> str:
    """MongoDB would take a misspelt name for an empty collection."""
    known = await collections(database)
    return name if name in known else only_match(name, known, lambda n: [n], what="collection")


async def aggregate(
    database: Database, name: str, stages: list[Document], offset: int, limit: int, seconds: float
) -> Page[Document]:
    require_reading(stages)
    # A writing stage must come last, so these two also make the server refuse one.
    stages = [*to_bson(stages), {"$skip": offset}, {"$limit": limit + 1}]
    collection = database[await find_collection(database, name)]
    page, size = Page[Document](items=[]), 0
    async with database.client.start_session() as session:
        try:
            async with await collection.aggregate(
                stages, session=session, maxTimeMS=int(seconds * 1000), batchSize=25
            ) as found:
                async for row in found:
                    document = to_json(row)
                    size += len(json.dumps(document, ensure_ascii=False))
                    if len(page.items) == limit or (page.items and size > PAGE_CHARACTERS):
                        page.next_cursor = str(offset + len(page.items))
                        break
                    page.items.append(document)
        except asyncio.CancelledError:
            with suppress(errors.PyMongoError), pymongo.timeout(5):  # maxTimeMS still ends it
                await database.client.admin.command("killSessions", [session.session_id])
            raise
    return page


async def insert(database: Database, name: str, documents: list[Document]) -> list[Any]:
    try:
        done = await database[name].insert_many(to_bson(documents))
    except errors.BulkWriteError as error:
        count, refusals = error.details["nInserted"], error.details["writeErrors"]
        if not refusals:
            raise unconfirmed() from None
        raise InvalidArguments(
            f"Document {count + 1} was refused: {refusals[0]['errmsg']}. The {count} before it "
            "were inserted; do not repeat them."
        ) from None
    except errors.ServerSelectionTimeoutError:
        raise
    except errors.ConnectionFailure:
        raise unconfirmed() from None
    return [to_json(key) for key in done.inserted_ids]


def unconfirmed() -> OutcomeUnknown:
    return OutcomeUnknown("MongoDB did not confirm the insert. Check before trying again.")


def failure(error: Exception) -> ToolError:
    if isinstance(error, errors.ExecutionTimeout):
        return Timeout("MongoDB stopped the query. Narrow it, or raise the timeout setting.")
    if isinstance(error, errors.ConnectionFailure | errors.ConfigurationError):
        return UpstreamError(
            f"Could not reach MongoDB ({str(error).partition(' (configured')[0]}). Check the "
            "server and the connection string."
        )
    if not isinstance(error, errors.OperationFailure):
        return InvalidArguments(f"MongoDB cannot take that: {error}. Correct the arguments.")
    said = f"MongoDB says: {str(error).partition(', full error')[0].rstrip('.')}."
    if error.code == AUTHENTICATION_FAILED:
        return NotConfigured(f"{said} Run `pegboard login mongodb`.")
    if error.code == UNAUTHORIZED:
        return PermissionDenied(f"{said} Check the user's roles.")
    return InvalidArguments(f"{said} Correct the arguments.")
