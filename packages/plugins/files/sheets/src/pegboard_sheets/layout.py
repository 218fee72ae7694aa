"""Finding the table among a file's rows, and loading it as text."""

import json
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, pairwise, takewhile

from duckdb import DuckDBPyConnection

from pegboard import InvalidArguments, shorten
from pegboard_sheets.models import Options
from pegboard_sheets.rows import Row, Source

SAMPLE_ROWS = 60
BATCH_CELLS = 100_000
MAX_COLUMNS = 1000
MAX_FOOTER_ROWS = 10
FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?[0-9][0-9.,:/'’\s-]*[$€£¥%)]?")
UNIT = re.compile(r"[-$€£¥%]|[(\[].{1,12}[)\]]|EUR|USD|GBP")
YEAR = re.compile(r"(19|20)[0-9]{2}([-/][0-9]{2})?")
TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|(gesamt)?summe|gesamt|totale|totaal|итого):?", re.IGNORECASE
)
# Spaces around a value, and the two ways to keep Excel from reading it: ="007" and '=A1.
CLEANED = r"""nullif(CASE
    WHEN starts_with(cell, '="') THEN regexp_replace(cell, '^="([^"]*)"$', '\1')
    WHEN starts_with(cell, '''') THEN regexp_replace(cell, '^''([=+@\t\r-]|0[0-9]+$)', '\1')
    WHEN contains(cell, chr(9)) THEN trim(cell, ' ' || chr(9))
    ELSE trim(cell) END, '')"""


def load_cells(db: DuckDBPyConnection, source: Source, options: Options) -> dict[str, str]:
    """Fill the table `cells` (line, c0, c1...). Returns each column's name by its field."""
    rows = source.rows
    if last_row := options.last_row:
        rows = takewhile(lambda row: row[0] <= last_row, rows)
    header, body = _split_off_header(rows, options.header_row, source.notes)
    if len(header) > MAX_COLUMNS:
        raise InvalidArguments(f"The table has over {MAX_COLUMNS} columns. Split the file.")

    fields = [f"c{index}" for index in range(len(header))]
    db.execute(f"CREATE MACRO cleaned(cell) AS {CLEANED}")
    db.execute(f"CREATE TABLE cells (line INTEGER, {' VARCHAR, '.join(fields)} VARCHAR)")
    values = ", ".join(f"cleaned(r[{index + 2}])" for index in range(len(fields)))
    short: list[int] = []
    checked = _checked(body, header, short, source.notes)
    while batch := list(islice(checked, BATCH_CELLS // len(fields))):
        # JSON is by far the quickest way in that needs neither a file nor a data frame library.
        db.execute(
            f"INSERT INTO cells SELECT r[1], {values} "
            """FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS r)""",
            [json.dumps(batch)],
        )
    if not options.last_row and (footer := _drop_footer(db, source.notes)):
        short = [number for number in short if number < footer]
    if short:
        source.notes.append(f"Cells missing from the end of a row are NULL: {_listed(short)}.")

    counts = db.execute("SELECT count(COLUMNS('^c')) FROM cells").fetchall()[0]
    used = {
        field: " ".join(name.split()) or f"column{index + 1}"
        for index, (field, name) in enumerate(zip(fields, header, strict=True))
        if name.strip() or counts[index]
    }
    return dict(zip(used, distinct_names(list(used.values())), strict=True))


def distinct_names(names: list[str]) -> list[str]:
    """The names, with repeats numbered. SQL does not tell capitals apart."""
    taken: dict[str, str] = {}
    for name in names:
        free, number = name, 1
        while free.lower() in taken:
            number += 1
            free = f"{name}_{number}"
        taken[free.lower()] = free
    return list(taken.values())


def _split_off_header(
    rows: Iterator[Row], stated: int | None, notes: list[str]
) -> tuple[list[str], Iterator[Row]]:
    sample = list(islice(dropwhile(lambda row: row[0] < (stated or 0), rows), SAMPLE_ROWS))
    if not sample or (stated and sample[0][0] != stated):
        raise InvalidArguments(
            f"Row {stated} is empty. Correct options.header_row."
            if stated
            else "The file is empty."
        )
    if stated == 0:
        return [""] * max(len(cells) for _, cells in sample), chain(sample, rows)
    index = 0 if stated else _header_index(sample)
    number, header = sample[index]
    if not stated and _has_figures(header):
        raise InvalidArguments(
            f"Row {number} ({_quoted(header)}) may be the header or data. Set options.header_row "
            f"to {number} if it is the header, to 0 if there is none, or to the header's row. "
            "If the row is split wrongly, set options.delimiter."
        )
    if index:
        notes.append(
            f"The header is row {number}. Left out {index} above it, from "
            f"{_quoted(sample[0][1])}. If that is wrong, set options.header_row."
        )
    body = sample[index + 1 :]
    if not stated and len(body) > 1 and _holds_units(body[0][1], body[1][1]):
        units_number, units = body.pop(0)
        notes.append(
            f"Left out row {units_number} as units: {_quoted(units)}. To keep it, set "
            f"options.header_row to {number}."
        )
    return header, chain(body, rows)


def _holds_units(cells: list[str], below: list[str]) -> bool:
    pairs = [(a.strip(), b.strip()) for a, b in zip(cells, below, strict=False) if a.strip()]
    return bool(pairs) and all(UNIT.fullmatch(a) and FIGURE.fullmatch(b) for a, b in pairs)


def _header_index(sample: list[Row]) -> int:
    """The first row that is about as wide as the table, unless a wider one starts a new block."""
    widths = [len(_filled(cells)) for _, cells in sample]
    if widths[0] == max(widths) - 1 == len(sample[0][1]) - 1 and not sample[0][1][0]:
        return 0  # only the corner is blank, as above a column of row labels
    first = next(index for index, width in enumerate(widths) if width * 2 > max(widths))
    for index in range(first + 1, len(sample)):
        number, cells = sample[index]
        after_gap = number > sample[index - 1][0] + 1
        if after_gap and widths[index] > max(widths[:index]) and not _has_figures(cells):
            return index
    return first


def _checked(
    rows: Iterator[Row], header: list[str], short: list[int], notes: list[str]
) -> Iterator[list[object]]:
    """Each row as its number and cells. Those with too few cells are listed in `short`."""
    width = len(header)
    repeated = []
    for number, cells in rows:
        if len(cells) > width and _filled(cells[width:]):
            raise InvalidArguments(
                f"Row {number} ({_quoted(cells)}) has {len(cells)} cells, but the header has "
                f"{width}. Put quotes around a value that holds the delimiter, or set "
                "options.delimiter, header_row or last_row."
            )
        if cells == header and width > 1:
            repeated.append(number)
            continue
        if len(cells) < width:
            short.append(number)
        yield [number, *cells]
    if repeated:
        notes.append(f"Left out the header where it is repeated: {_listed(repeated)}.")


def _drop_footer(db: DuckDBPyConnection, notes: list[str]) -> int | None:
    """Leave out a total, and closing remarks that stand apart. Returns the row where they begin."""
    last = db.execute(f"FROM cells ORDER BY line DESC LIMIT {MAX_FOOTER_ROWS}").fetchall()
    tail: list[Row] = [(line, [cell or "" for cell in cells]) for line, *cells in last]
    double_spaced = all(row[0] > above[0] + 1 for row, above in pairwise(tail))
    count = 0
    for index, (number, cells) in enumerate(tail[:-1]):
        label, *others = _filled(cells) or [""]
        above_number, above = tail[index + 1]
        if others and TOTAL.fullmatch(label) and all(map(FIGURE.fullmatch, others)):
            count = index + 1
        elif others or FIGURE.fullmatch(label):
            break
        elif number > above_number + 1 and len(_filled(above)) > 1 and not double_spaced:
            count = index + 1
    if not count:
        return None
    first, cells = tail[count - 1]
    db.execute("DELETE FROM cells WHERE line >= ?", [first])
    notes.append(
        f"Left out {_listed([number for number, _ in reversed(tail[:count])])} as a total or "
        f"footer, from {_quoted(cells)}. To keep it, set options.last_row to {tail[0][0]}."
    )
    return first


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _has_figures(cells: list[str]) -> bool:
    return any(FIGURE.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in _filled(cells))


def _quoted(cells: list[str]) -> str:
    return repr(shorten(" | ".join(_filled(cells)), 80))


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 5} more" if len(numbers) > 5 else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"
