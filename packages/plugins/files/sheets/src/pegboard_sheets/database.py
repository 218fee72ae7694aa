"""One file as the view `data`, in a DuckDB that can reach nothing else."""

import glob
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from pegboard import InvalidArguments, shorten
from pegboard_sheets.columns import type_columns
from pegboard_sheets.layout import distinct_names, load_cells
from pegboard_sheets.models import Answer, Column, Description, Job, Value
from pegboard_sheets.rows import Source, open_text, open_workbook

REPLY_CHARACTERS = 25_000
CELL_CHARACTERS = 2000
MAX_NOTES = 30
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Other table functions read files, run further SQL or change the database.
HARMLESS_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
ONLY_SELECT = (
    "Only one SELECT is allowed, on the table `data`, and a PIVOT must list its values with IN. "
    "To save a table, use sheets_write."
)


class Database:
    def __init__(self, job: Job) -> None:
        self._doubts: dict[str, str] = {}
        self._db = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": f"{job.megabytes * 3 // 4}MB",
                "temp_directory": "",
                "threads": 1,  # rows then come in the same order on every page
            }
        )
        self._db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        self._source = self._load(Path(job.file), job)
        self._types = {row[0]: row[1] for row in self._db.execute("DESCRIBE data").fetchall()}
        self._db.execute("SET enable_external_access = false; SET lock_configuration = true")
        self._db.execute("BEGIN TRANSACTION READ ONLY")

    def _load(self, file: Path, job: Job) -> Source:
        with file.open("rb") as stream:
            signature = stream.read(4)
        if signature == b"PAR1":
            pattern = glob.escape(str(file))
            self._db.execute("SET allowed_paths = ?", [[str(file), pattern]])
            self._db.read_parquet(pattern, hive_partitioning=False).create_view("data")
            return Source(iter(()), [])
        text = signature not in WORKBOOK_SIGNATURES
        source = open_text(file, job.options) if text else open_workbook(file, job.sheet)
        names = load_cells(self._db, source, job.options)
        columns = type_columns(self._db, names, job.options, source.notes, text)
        self._doubts = {column.name.lower(): column.doubt for column in columns if column.doubt}
        fields = ", ".join(f"{column.sql} AS {quoted(column.name)}" for column in columns)
        # A view, so that a query converts only the columns that it uses.
        self._db.execute(f"CREATE VIEW data AS SELECT {fields} FROM cells")
        return source

    @property
    def _notes(self) -> list[str]:
        notes = self._source.notes
        more = [f"And {len(notes) - MAX_NOTES} more notes."] if len(notes) > MAX_NOTES else []
        return notes[:MAX_NOTES] + more

    def describe(self) -> Description:
        [(total,)] = self._db.execute("SELECT count(*) FROM data").fetchall()
        columns = []
        for name, kind in self._types.items():
            field = quoted(name)
            [(filled, least, most)] = self._fetch(
                self._db.sql(f"SELECT count({field}), min({field}), max({field}) FROM data"), 60
            )
            first = self._db.sql(f"SELECT {field} FROM data WHERE {field} IS NOT NULL LIMIT 50")
            examples = list(dict.fromkeys(value for (value,) in self._fetch(first, 60)))
            columns.append(
                Column(
                    name=name,
                    type=kind,
                    empty=total - filled,
                    min=least,
                    max=most,
                    examples=examples[:3],
                )
            )
        return Description(
            sheet=self._source.sheet,
            sheets=self._source.sheets,
            row_count=total,
            columns=columns,
            notes=self._notes,
        )

    def query(self, sql: str, offset: int, limit: int) -> Answer:
        self._check(sql)
        try:
            relation = self._db.sql(sql)
            found = self._fetch(relation.limit(limit + 1, offset), CELL_CHARACTERS)
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error as error:
            columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in self._types.items())
            said = shorten(str(error).partition("\nLINE ")[0].strip(), 600)
            context = " ".join([f"The table `data` has {shorten(columns, 1500)}.", *self._notes])
            raise InvalidArguments(f"{said}\n{context}") from None

        names = distinct_names(relation.columns)
        rows: list[dict[str, Value]] = []
        room = REPLY_CHARACTERS
        for values in found[:limit]:
            row = dict(zip(names, values, strict=True))
            room -= len(json.dumps(row, ensure_ascii=False))
            if rows and room < 0:
                break
            rows.append(row)
        next_cursor = str(offset + len(rows)) if len(found) > len(rows) else None
        return Answer(columns=names, rows=rows, next_cursor=next_cursor, notes=self._notes)

    def _check(self, sql: str) -> None:
        """Refuse all but a plain SELECT, and one whose answer would rest on a guess."""
        [(serialised,)] = self._db.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
        tree = json.loads(serialised)
        if tree["error"] and tree["error_type"] == "parser":
            raise InvalidArguments(f"{shorten(tree['error_message'], 400)}. Correct the SQL.")
        if tree["error"] or len(tree["statements"]) != 1:
            raise InvalidArguments(ONLY_SELECT)
        for node in _nodes(tree):
            kind = str(node.get("type"))
            if kind.endswith("_QUERY_NODE"):  # a DELETE or the like inside WITH
                raise InvalidArguments(ONLY_SELECT)
            if kind == "TABLE_FUNCTION":
                name = node["function"].get("function_name")
                if name not in HARMLESS_FUNCTIONS:
                    raise InvalidArguments(f"{name}() is not available. {ONLY_SELECT}")
            elif kind == "STAR" and self._doubts:
                raise InvalidArguments(" ".join(list(self._doubts.values())[:5]))
            elif kind == "COLUMN_REF" and (
                doubt := self._doubts.get(node["column_names"][-1].lower())
            ):
                raise InvalidArguments(doubt)

    def _fetch(self, relation: duckdb.DuckDBPyRelation, longest: int) -> list[list[Any]]:
        """Rows of JSON values. DuckDB writes out those that Python's types would round."""
        kinds = [str(kind) for kind in relation.types]
        texts = (f"left(#{index + 1}::VARCHAR, {longest + 1})" for index in range(len(kinds)))
        return [
            [_value(text, kind, longest) for text, kind in zip(row, kinds, strict=True)]
            for row in relation.project(", ".join(texts)).fetchall()
        ]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node


def _value(text: str | None, kind: str, longest: int) -> Value:
    if text is None:
        return None
    if kind == "BOOLEAN":
        return text == "true"
    if kind.endswith(("INT", "INTEGER")) and abs(int(text)) < 2**53:  # JSON readers round more
        return int(text)
    if kind in ("FLOAT", "DOUBLE") and math.isfinite(float(text)):
        return float(text)
    if kind.startswith("DECIMAL") and kind.endswith(")") and "." in text:
        return text.rstrip("0").rstrip(".")
    return shorten(text, longest)
