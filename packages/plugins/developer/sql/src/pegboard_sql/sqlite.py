"""SQLite files."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from pegboard import (
    InvalidArguments,
    OutputTooLarge,
    PermissionDenied,
    ToolError,
    UpstreamError,
)
from pegboard_sql.models import (
    Column,
    Description,
    Relation,
    Rows,
    Value,
    collect,
    find_table,
    too_slow,
)

MAX_VALUE_BYTES = 10_000_000
MAX_ROW_BYTES = 100_000_000
# The steps of SQLite's programs that can each come to hold a long value.
HOLDING_STEPS = {"Column", "VColumn", "Function", "PureFunc", "Concat", "AggStep", "Copy"}
LOADING_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
DESCRIBING_PRAGMAS = {
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_list", "index_info", "index_xinfo"),
    "data_version",  # full-text tables ask for it
}


class SQLite:
    def __init__(self, path: Path, timeout: float) -> None:
        self.path = path
        self.timeout = timeout
        self.deadline = time.monotonic() + timeout
        self.value_bytes = MAX_VALUE_BYTES

    def tables(self) -> list[Relation]:
        with self.connect() as connection:
            rows = connection.execute(
                "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') "
                "AND name NOT GLOB 'sqlite_*' ORDER BY name"
            )
            return [Relation(name=name, kind=kind) for name, kind in rows]

    def describe(self, table: str) -> Description:
        table = find_table(table, self.tables())
        with self.connect() as connection:
            columns = connection.execute(
                'SELECT name, type, "notnull", dflt_value FROM pragma_table_xinfo(?)', [table]
            )
            definitions = connection.execute(
                "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL", [table]
            )
            return Description(
                name=table,
                columns=[
                    Column(name=name, type=kind, nullable=not required, default=default)
                    for name, kind, required, default in columns
                ],
                definitions=[sql for (sql,) in definitions],
            )

    def query(self, sql: str, parameters: list[Value], offset: int, limit: int) -> Rows:
        with self.connect() as connection:
            self.value_bytes = value_limit(connection, sql, parameters)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, self.value_bytes)
            cursor = connection.execute(sql, parameters)
            if not cursor.description:
                raise InvalidArguments("That statement is not a query. Write a SELECT.")
            names = [column[0] for column in cursor.description]
            return collect(names, islice(cursor, offset, None), offset, limit)

    def execute(self, sql: str, parameters: list[Value]) -> int:
        with self.connect(write=True) as connection:
            connection.execute("BEGIN")
            # With RETURNING, the statement ends only when its rows have been read.
            for _ in connection.execute(sql, parameters):
                pass
            connection.commit()
            return connection.total_changes

    def stop(self) -> None:
        self.deadline = 0

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.as_uri()}?mode={'rw' if write else 'ro'}"
        try:
            with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as connection:
                connection.text_factory = lambda text: text.decode(errors="replace")
                # query_only also covers temporary tables, which mode=ro does not.
                connection.execute(
                    "PRAGMA foreign_keys = ON" if write else "PRAGMA query_only = ON"
                )
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
                connection.set_authorizer(authorize)
                connection.set_progress_handler(lambda: time.monotonic() > self.deadline, 1000)
                yield connection
        except (sqlite3.Error, OverflowError) as error:
            raise self.failure(error) from None

    def failure(self, error: Exception) -> ToolError:
        said = f"SQLite says: {str(error).rstrip('.')}."
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:  # less its extended part
            case sqlite3.SQLITE_INTERRUPT:
                return too_slow(self.timeout)
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_AUTH:
                return PermissionDenied(
                    f"{said} Only sql_execute changes data, and no tool reaches other files or "
                    "SQLite's settings."
                )
            case sqlite3.SQLITE_TOOBIG:
                return OutputTooLarge(
                    f"{said} Leave out the values over {round(self.value_bytes / 1e6, 2):g} MB. "
                    "With fewer columns, each may have up to 10 MB."
                )
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return UpstreamError(f"{said} Another program is writing; try again.")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                return InvalidArguments(f"{said} Check that {self.path.name} is a SQLite file.")
        return InvalidArguments(f"{said} Correct the statement; sql_describe shows the columns.")


def value_limit(connection: sqlite3.Connection, sql: str, parameters: list[Value]) -> int:
    """One value's share of a row. SQLite's only limit on their sum binds the whole process."""
    if re.match(r"\s*explain\b", sql, re.IGNORECASE):
        return MAX_VALUE_BYTES
    steps = connection.execute(f"EXPLAIN {sql}", parameters).fetchall()
    held = sum(step in HOLDING_STEPS for _, step, *_ in steps)
    widths = [width for _, step, _, width, *_ in steps if step == "ResultRow"]
    return min(MAX_VALUE_BYTES, MAX_ROW_BYTES // max([1, held, *widths]))


def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    """Keep a statement inside its own file. VACUUM, with or without INTO, needs to attach."""
    refused = (
        action == sqlite3.SQLITE_ATTACH
        or (action == sqlite3.SQLITE_PRAGMA and str(first).lower() not in DESCRIBING_PRAGMAS)
        or (action == sqlite3.SQLITE_FUNCTION and second in LOADING_FUNCTIONS)
    )
    return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK
