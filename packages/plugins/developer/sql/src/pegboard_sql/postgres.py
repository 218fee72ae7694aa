"""PostgreSQL, through psycopg."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg import errors

from pegboard import (
    InvalidArguments,
    NotConfigured,
    OutcomeUnknown,
    PermissionDenied,
    ToolError,
    UpstreamError,
)
from pegboard_sql.functions import MENTIONED, refuse_calls
from pegboard_sql.models import (
    LONGEST_VALUE,
    Column,
    Description,
    Relation,
    Rows,
    Value,
    collect,
    find_table,
    too_slow,
)

Connection = psycopg.Connection[tuple[Any, ...]]

# Every other type stays as PostgreSQL writes it, so decimals are exact, in JSON and arrays too.
READERS: dict[str, Callable[[str], Value]] = {
    **dict.fromkeys(("int2", "int4", "int8"), int),
    **dict.fromkeys(("float4", "float8"), float),
    "bool": lambda text: text == "true",
}
# The new role would lose the user's own schema, and row security would hide rows unannounced.
LEAVE_SUPERUSER = """
    SELECT set_config('search_path',
        replace(current_setting('search_path'), '"$user"', quote_ident(current_user)), true);
    SET LOCAL row_security = off;
    SET LOCAL ROLE pg_read_all_data
"""
TABLES = """
    SELECT c.oid::regclass::text,
        CASE WHEN relkind IN ('v', 'm') THEN 'view' ELSE 'table' END,
        CASE WHEN reltuples >= 0 THEN reltuples::bigint END
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT relispartition
      AND nspname !~ '^(pg_|information_schema$)' AND has_schema_privilege(n.oid, 'USAGE')
    ORDER BY 1
"""
COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod), NOT attnotnull, pg_get_expr(adbin, adrelid)
    FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum
"""
DEFINITIONS = """
    SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = $1::regclass
    UNION SELECT pg_get_indexdef(indexrelid) FROM pg_index
    WHERE indrelid = $1::regclass AND NOT indisprimary
    ORDER BY 1
"""


class Postgres:
    def __init__(self, address: str, timeout: float) -> None:
        self.address = address
        self.timeout = timeout
        self.connection: Connection | None = None
        self.stopped = False

    def tables(self) -> list[Relation]:
        with self.connect() as connection:
            return [
                Relation(name=name, kind=kind, estimated_rows=rows)
                for name, kind, rows in connection.execute(TABLES)
            ]

    def describe(self, table: str) -> Description:
        table = find_table(table, self.tables())
        with self.connect() as connection:
            return Description(
                name=table,
                columns=[
                    Column(name=name, type=kind, nullable=nullable, default=default)
                    for name, kind, nullable, default in connection.execute(COLUMNS, [table])
                ],
                definitions=[sql for (sql,) in connection.execute(DEFINITIONS, [table])],
            )

    def query(self, sql: str, parameters: list[Value], offset: int, limit: int) -> Rows:
        sql = sql.rstrip("; \t\r\n")
        with self.connect() as connection:
            refuse_calls(sql, lambda text: connection.execute(MENTIONED, [text]))
            # The server takes only a lone SELECT that writes nothing as a cursor. This one is
            # never read: it proves that much, and names the columns.
            with psycopg.RawServerCursor(connection, "shape") as cursor:
                columns = cursor.execute(sql, parameters).description or []
            with psycopg.RawServerCursor(connection, "page") as cursor:
                cursor.execute(one_page(sql, len(columns), offset, limit + 1), parameters)
                readers = [READERS.get(column.type_display, str) for column in columns]
                names = [column.name for column in columns]
                return collect(names, self.fetch(cursor, readers), offset, limit)

    def fetch(
        self, cursor: psycopg.RawServerCursor[Any], readers: list[Callable[[str], Value]]
    ) -> Iterator[list[Value]]:
        while not self.stopped and (rows := cursor.fetchmany(25)):
            for row in rows:
                yield [text and read(text) for read, text in zip(readers, row, strict=True)]

    def execute(self, sql: str, parameters: list[Value]) -> int:
        with self.connect(write=True) as connection:
            # Asking for binary results picks the protocol in which the server takes one statement.
            changed = connection.execute(sql, parameters, binary=True).rowcount
            if not self.stopped:
                commit(connection)
            return changed

    def stop(self) -> None:
        self.stopped = True
        if self.connection:
            with suppress(psycopg.Error):  # statement_timeout still ends it
                self.connection.cancel_safe(timeout=5)

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[Connection]:
        """A new connection in a transaction, which closing it rolls back."""
        try:
            self.connection = psycopg.connect(
                self.address,
                cursor_factory=psycopg.RawCursor,
                connect_timeout=10,
                client_encoding="utf8",
                fallback_application_name="pegboard",
            )
        except psycopg.ProgrammingError:  # its message would quote part of the secret
            raise NotConfigured(
                "The connection string is not valid. Write postgresql://USER:PASSWORD@HOST/NAME."
            ) from None
        except psycopg.OperationalError as error:
            raise UpstreamError(
                f"Could not connect to PostgreSQL ({' '.join(str(error).split())}). Check the "
                "server and the connection string."
            ) from None
        with closing(self.connection) as connection:
            try:
                connection.read_only = not write
                connection.execute(f"SET LOCAL statement_timeout = {self.timeout * 1000:.0f}")
                if not write and connection.info.parameter_status("is_superuser") == "on":
                    connection.execute(LEAVE_SUPERUSER)
                yield connection
            except psycopg.Error as error:
                raise self.failure(error) from None

    def failure(self, error: psycopg.Error) -> ToolError:
        said = f"PostgreSQL says: {error.diag.message_primary or error}."
        if isinstance(error, errors.QueryCanceled):
            return too_slow(self.timeout)
        if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
            return PermissionDenied(f"{said} Keep to what this tool and its role may do.")
        if isinstance(error, psycopg.OperationalError):
            return UpstreamError(f"{said} Nothing was changed; try again.")
        advice = "Send one statement, which for sql_query is a SELECT; sql_describe shows columns."
        return InvalidArguments(f"{said} {error.diag.message_hint or advice}")


def one_page(sql: str, width: int, offset: int, limit: int) -> str:
    """Have the server cut rows and values, so that neither arrives whole if it is huge."""
    names = [f"c{number}" for number in range(width)]
    values = ", ".join(f"left({name}::text, {LONGEST_VALUE + 1})" for name in names)
    return f"SELECT {values} FROM ({sql}\n) AS q({', '.join(names)}) OFFSET {offset} LIMIT {limit}"


def commit(connection: Connection) -> None:
    try:
        connection.commit()
    except psycopg.Error:
        if not connection.broken:
            raise
        raise OutcomeUnknown(
            "The connection broke during the commit, so the change may or may not have been made. "
            "Check before trying again."
        ) from None
