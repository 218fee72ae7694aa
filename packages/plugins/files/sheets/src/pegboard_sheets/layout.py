"""Finding the table among a file's rows, and loading it as text."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, pairwise, takewhile

from duckdb import DuckDBPyConnection

from pegboard import InvalidArguments, shorten
from pegboard_sheets.columns import MISSING
from pegboard_sheets.loading import copy_file, copy_rows, create_cells
from pegboard_sheets.models import Options
from pegboard_sheets.rows import BLANKS, Row, Source

SAMPLE_ROWS = 60
MAX_COLUMNS = 1000
MAX_TITLE_ROWS = 5
MAX_FOOTER_ROWS = 10
FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?[0-9][0-9.,:/'’\s-]*[$€£¥%)]?")
UNIT = re.compile(r"[-$€£¥%]|[(\[].{1,12}[)\]]|EUR|USD|GBP")
YEAR = re.compile(r"(19|20)[0-9]{2}([-/][0-9]{2})?")
TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|(gesamt)?summe|gesamt|totale|totaal|итого):?", re.IGNORECASE
)


def load_cells(db: DuckDBPyConnection, source: Source, options: Options) -> dict[str, str]:
    """Fill the table `cells` (line, c0, c1...). Returns each column's name by its field."""
    rows = source.rows
    if last_row := options.last_row:
        rows = takewhile(lambda row: row[0] <= last_row, rows)
    header, body = _split_off_header(rows, options.header_row, source.notes)
    if len(header) > MAX_COLUMNS:
        raise InvalidArguments(f"The table has over {MAX_COLUMNS} columns. Split the file.")

    fields = [f"c{index}" for index in range(len(header))]
    create_cells(db, fields)
    short: list[int] = []
    if first := next(body, None):
        plain = None if options.last_row else source.plain
        if not (plain and copy_file(db, fields, plain, first[0])):
            copy_rows(db, fields, _checked(chain([first], body), len(header), short))
    _drop_filler(db, fields, header, source.notes)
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
    if stated:
        index = 0
    elif _is_one_column(sample):
        index = _lone_header_index(sample, notes)
    else:
        index = _header_index(sample)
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


def _is_one_column(sample: list[Row]) -> bool:
    """A title may be split at a comma of its own."""
    return all(len(_filled(cells)) == 1 for _, cells in sample) or (
        len(sample) > 2 and all(len(cells) == 1 for _, cells in sample[1:])
    )


def _lone_header_index(sample: list[Row], notes: list[str]) -> int:
    """With one column, a title is as wide as the header. Two signs can tell them apart: the header
    follows a blank row, and it is the last row of words above figures. One alone proves nothing.
    """
    texts = [" ".join(_filled(cells)) for _, cells in sample]
    words = [
        index
        for index, text in enumerate(texts)
        if not (FIGURE.fullmatch(text) or UNIT.fullmatch(text) or re.fullmatch(MISSING, text))
        and not TOTAL.fullmatch(text)
    ]
    opening = next((i for i, index in enumerate(words) if i != index), len(words))
    has_figures = opening < len(sample) and len(words) - opening < (len(sample) - opening) / 2
    above_figures = max(opening - 1, 0) if has_figures else None
    gaps = [i for i in range(1, len(sample)) if sample[i][0] > sample[i - 1][0] + 1]
    after_gap = gaps[0] if 0 < len(gaps) < len(sample) - 1 and gaps[0] <= MAX_TITLE_ROWS else None

    if above_figures == 0 or (above_figures and above_figures in gaps[:MAX_TITLE_ROWS]):
        return above_figures
    number, cells = sample[0]
    if rival := above_figures or after_gap:
        raise InvalidArguments(
            f"Row {number} ({_quoted(cells)}) may be the header, or a title above row "
            f"{sample[rival][0]} ({_quoted(sample[rival][1])}). Set options.header_row to the "
            "header's row, or to 0 if there is none."
        )
    notes.append(
        f"Row {number} ({_quoted(cells)}) is taken for the header. If it is a title or a value, "
        "set options.header_row."
    )
    return 0


def _checked(rows: Iterator[Row], width: int, short: list[int]) -> Iterator[Row]:
    """The rows, if none has too many cells. Those with too few are listed in `short`."""
    for row in rows:
        number, cells = row
        if len(cells) < width:
            short.append(number)
        elif len(cells) > width and _filled(cells[width:]):
            raise InvalidArguments(
                f"Row {number} ({_quoted(cells)}) has {len(cells)} cells, but the header has "
                f"{width}. Put quotes around a value that holds the delimiter, or set "
                "options.delimiter, header_row or last_row."
            )
        yield row


def _drop_filler(
    db: DuckDBPyConnection, fields: list[str], header: list[str], notes: list[str]
) -> None:
    """Leave out blank rows, and the header where it comes again."""
    db.execute(
        "DELETE FROM cells WHERE CASE WHEN c0 BETWEEN '!' AND '~' THEN false "  # to save time
        f"ELSE trim(concat({', '.join(fields)}), ?) = '' END",
        [BLANKS],
    )
    if len(header) > 1:
        same = " AND ".join(
            f"{f} IS NOT DISTINCT FROM cleaned(${n})" for n, f in enumerate(fields, 1)
        )
        dropped = db.execute(f"DELETE FROM cells WHERE {same} RETURNING line", header).fetchall()
        if repeated := sorted(line for (line,) in dropped):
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
        is_total = others and TOTAL.fullmatch(label) and all(map(FIGURE.fullmatch, others))
        if is_total or (label == "```" and not others):  # the latter, if pasted from a chat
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
