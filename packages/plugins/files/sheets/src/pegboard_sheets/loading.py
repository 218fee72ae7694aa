"""Copying a table's rows into DuckDB, as the text table `cells` (line, c0, c1...)."""

import glob
import secrets
from collections.abc import Iterator
from itertools import islice

import duckdb

from pegboard_sheets.rows import PlainText, Row

BATCH_CELLS = 100_000
# Spaces around a value, and the two ways to keep Excel from reading it: ="007" and '=A1.
# The first case only saves time: "(" sorts after every space, and after the apostrophe.
CLEANED = r"""CASE
    WHEN cell >= '(' AND NOT (cell ^@ '=' OR suffix(cell, ' ') OR suffix(cell, chr(9))) THEN cell
    ELSE nullif(CASE
        WHEN cell ^@ '="' THEN regexp_replace(cell, '^="([^"]*)"$', '\1')
        WHEN cell ^@ '''' THEN regexp_replace(cell, '^''([=+@\t\r-]|0[0-9]+$)', '\1')
        WHEN contains(cell, chr(9)) THEN trim(cell, ' ' || chr(9))
        ELSE trim(cell) END, '') END"""


def create_cells(db: duckdb.DuckDBPyConnection, fields: list[str]) -> None:
    db.execute(f"CREATE MACRO cleaned(cell) AS {CLEANED}")
    db.execute(f"CREATE TABLE cells (line INTEGER, {' VARCHAR, '.join(fields)} VARCHAR)")


def copy_rows(db: duckdb.DuckDBPyConnection, fields: list[str], rows: Iterator[Row]) -> None:
    values = ", ".join(f"cleaned(r[{index + 2}])" for index in range(len(fields)))
    # One string, split again, is the quickest way in that needs neither a file nor a data frame
    # library. No cell can hold the marks, since they are random.
    row_mark, cell_mark = (f"\x1f{secrets.token_hex(4)}" for _ in range(2))
    joined = (f"{number}{cell_mark}{cell_mark.join(cells)}" for number, cells in rows)
    while batch := row_mark.join(islice(joined, BATCH_CELLS // len(fields))):
        db.execute(
            f"INSERT INTO cells SELECT r[1], {values} "
            "FROM (SELECT string_split(unnest(string_split(?, ?)), ?) AS r)",
            [batch, row_mark, cell_mark],
        )


def copy_file(
    db: duckdb.DuckDBPyConnection, fields: list[str], text: PlainText, first: int
) -> bool:
    """Have DuckDB read the lines from `first` on, which is several times quicker.

    It cannot say which line a row came from, or what it passed over. So unless each line is one
    whole row, nothing is copied and the answer is False.
    """
    with text.file.open("rb") as lines:
        if any(line.count(b'"') % 2 for line in islice(lines, first - 1)):
            return False  # DuckDB would skip a cell of several lines as one line
    try:
        [(count,)] = db.execute(
            "INSERT INTO cells SELECT row_number() OVER () + $skip, cleaned(COLUMNS(*)) "
            "FROM read_csv($file, columns = $columns, delim = $delimiter, skip = $skip, "
            """quote = '"', escape = '"', header = false, auto_detect = false, """
            "strict_mode = true, compression = 'none', hive_partitioning = false)",
            {
                "file": glob.escape(str(text.file)),
                "columns": dict.fromkeys(fields, "VARCHAR"),
                "delimiter": text.delimiter,
                "skip": first - 1,
            },
        ).fetchall()
    except (duckdb.InvalidInputException, duckdb.IOException):
        return False
    whole: bool = count == text.lines - first + 1
    if not whole:
        db.execute("DELETE FROM cells")
    return whole
