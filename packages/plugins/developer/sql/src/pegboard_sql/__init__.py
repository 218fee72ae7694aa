"""SQLite and PostgreSQL databases."""

import asyncio
import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, SecretStr

from pegboard import (
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    NotFound,
    Page,
    PermissionDenied,
    Plugin,
    Table,
    cursor_number,
    in_thread,
)
from pegboard_sql.models import Database, Description, Executed, Relation, Rows, Value
from pegboard_sql.sqlite import SQLite

T = TypeVar("T")


class Config(BaseModel):
    postgres: dict[str, SecretStr] = Field({}, description="Connection strings, by name.")
    sqlite: dict[str, str] = Field({}, description="Paths of SQLite files, by name.")
    timeout: float = Field(20, ge=0.1, le=100, description="Seconds allowed for a statement.")


plugin = Plugin(
    "sql",
    title="SQL databases",
    category="developer",
    icon="🗄️",
    keywords=["database", "sqlite", "postgres", "postgresql", "db"],
    evidence="real server",
    config=Config,
    files="read",
    sockets=True,
    private=True,
    instructions="Call sql_tables and sql_describe before writing a query, and use the dialect "
    "that sql_tables names. Count, sum and filter in SQL instead of paging through rows.",
)

TIMEOUT = 120
Name = Annotated[
    str | None,
    Field(
        description="A name from the config, or the path of a SQLite file in a granted folder. "
        "Leave it out if the config names only one."
    ),
]
Statement = Annotated[str, Field(min_length=1, max_length=100_000, pattern=r"^[^\x00]*$")]
Parameters = Annotated[
    Annotated[list[Value], Field(max_length=500)] | None,
    Field(description="Values for the placeholders: ? in SQLite, $1 and $2 in PostgreSQL."),
]


class Tables(Page[Relation]):
    dialect: str


@plugin.tool(
    title="List tables",
    effect="read",
    keywords=["schema", "what is in", "explore", "overview"],
    examples=[{"database": "shop.db"}],
    timeout=TIMEOUT,
    view=Table("items"),
)
async def sql_tables(
    ctx: Context[Config], database: Name = None, limit: Limit = 100, cursor: Cursor = None
) -> Tables:
    """The tables and views in a SQLite or PostgreSQL database."""
    tables = await run(ctx, database, lambda opened: opened.tables())
    dialect = "PostgreSQL" if chosen(ctx.config, database) in ctx.config.postgres else "SQLite"
    return Tables.of(tables, limit, cursor, dialect=dialect)


@plugin.tool(
    title="Describe a table",
    effect="read",
    keywords=["schema", "fields", "structure", "foreign key", "primary key"],
    examples=[{"database": "shop.db", "table": "orders"}],
    timeout=TIMEOUT,
    view=Table("columns"),
)
async def sql_describe(ctx: Context[Config], table: str, database: Name = None) -> Description:
    """A database table's columns and their types, with its keys and indexes.

    Args:
        table: The table or view, as sql_tables names it.
    """
    return await run(ctx, database, lambda opened: opened.describe(table))


@plugin.tool(
    title="Query a database",
    effect="read",
    keywords=["how many", "count", "total", "report", "rows", "records", "join"],
    examples=[
        {"database": "shop.db", "sql": "SELECT customer, count(*) AS orders FROM orders GROUP BY 1"}
    ],
    timeout=TIMEOUT,
    view=Table("rows"),
)
async def sql_query(
    ctx: Context[Config],
    sql: Statement,
    database: Name = None,
    parameters: Parameters = None,
    limit: Annotated[int, Field(ge=1, le=1000)] = 50,
    cursor: Cursor = None,
) -> Rows:
    """Answer a question from a database with one SQL query. It cannot change anything.

    Args:
        sql: One SELECT. Give it an ORDER BY if you will ask for further pages.
        limit: The most rows to return.
    """
    offset = cursor_number(cursor)
    return await run(
        ctx, database, lambda opened: opened.query(sql, parameters or [], offset, limit)
    )


@plugin.tool(
    title="Change a database",
    effect="destructive",
    optional=True,
    keywords=["insert", "update", "delete", "create table", "alter", "migrate"],
    examples=[{"database": "shop", "sql": "DELETE FROM orders WHERE id = ?", "parameters": [2]}],
    timeout=TIMEOUT,
)
async def sql_execute(
    ctx: Context[Config], sql: Statement, database: Name = None, parameters: Parameters = None
) -> Executed:
    """Change a database's rows or tables with one SQL statement, and commit it.

    Args:
        sql: One statement. If it fails, nothing is changed.
        database: A name from the config. Leave it out if the config names only one.
    """
    if chosen(ctx.config, database) not in {*ctx.config.postgres, *ctx.config.sqlite}:
        raise PermissionDenied(
            "Only a database that is named in the config can be changed. Ask the user to add it "
            "to [plugins.sql]."
        )
    changed = await run(ctx, database, lambda opened: opened.execute(sql, parameters or []))
    return Executed(rows_changed=changed if changed >= 0 else None)


async def run(ctx: Context[Config], name: str | None, work: Callable[[Database], T]) -> T:
    """Do blocking work on a database, and stop it there if the call is cancelled."""
    async with AsyncExitStack() as lent:
        database = await open_database(ctx, chosen(ctx.config, name), lent)
        try:
            return await in_thread(work, database)
        except asyncio.CancelledError:
            await in_thread(database.stop)
            raise


async def open_database(ctx: Context[Config], name: str, lent: AsyncExitStack) -> Database:
    config = ctx.config
    if name in config.postgres:
        from pegboard_sql.postgres import Postgres

        return Postgres(config.postgres[name].get_secret_value(), config.timeout)
    if name in config.sqlite:
        return SQLite(Path(config.sqlite[name]).expanduser().resolve(), config.timeout)
    try:
        return SQLite(await lent.enter_async_context(ctx.files.local(name)), config.timeout)
    except (NotFound, PermissionDenied) as error:
        error.message += f" {choices(config)}"
        raise


def chosen(config: Config, name: str | None) -> str:
    known = [*config.postgres, *config.sqlite]
    if not name and len(known) == 1:
        return known[0]
    if not name or re.search(r"://|\b(host|dbname)=", name):
        raise InvalidArguments(
            "Give the name of a database, or the path of a SQLite file in a granted folder. "
            f"Connection strings belong in the config. {choices(config)}"
        )
    return name


def choices(config: Config) -> str:
    known = ", ".join([*config.postgres, *config.sqlite])
    return f"Databases named under [plugins.sql]: {known or 'none'}."
