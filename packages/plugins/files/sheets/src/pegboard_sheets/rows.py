"""The rows of a text file or a workbook, as numbered lists of strings."""

import csv
import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import TextIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from pegboard import InvalidArguments, NotFound, fold, text_encoding
from pegboard_sheets.models import Options

Row = tuple[int, list[str]]
DELIMITERS = "\t;|,"  # a comma comes last, because it also stands in numbers and prose
BLANKS = " \t\xa0\x1a"
UTF_8 = ("ascii", "utf-8", "utf-8-sig")
MAX_CELL_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class PlainText:
    """A file whose cells DuckDB reads just as the csv module does."""

    file: Path
    delimiter: str
    lines: int


@dataclass
class Source:
    """`rows` has no blank ones. Their numbers are the file's own, so a gap shows where one was."""

    rows: Iterator[Row]
    notes: list[str]
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    plain: PlainText | None = None


def open_text(file: Path, options: Options) -> Source:
    data = file.read_bytes()
    encoding = options.encoding or text_encoding(data)
    if not encoding:
        raise InvalidArguments("The file is not CSV, a workbook or Parquet. Name one that is.")
    notes = []
    if not options.encoding and not encoding.lower().startswith(("ascii", "utf")):
        notes.append(f"Read as {encoding}. If letters look wrong, set options.encoding.")

    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with _opened(file, encoding) as text:
        head = list(islice(text, 200))
    hint = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's own
    delimiter = options.delimiter or (hint[1] if hint else _likeliest_delimiter(head))
    source = Source(_text_rows(file, encoding, delimiter, first=2 if hint else 1), notes)
    if encoding.lower() in UTF_8 and delimiter in DELIMITERS and not _read_two_ways(data):
        source.plain = PlainText(file, delimiter, data.rstrip(b"\r\n").count(b"\n") + 1)
    return source


def _read_two_ways(data: bytes) -> bool:
    """Readers of CSV disagree on a space beside a quotation mark, and on mixed line ends."""
    mixed = b"\r" in data and not data.count(b"\r") == data.count(b"\r\n") == data.count(b"\n")
    return mixed or b' "' in data or b'" ' in data


@contextmanager
def _opened(file: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with file.open(encoding=encoding, newline="") as text:
            yield text
    except (UnicodeError, LookupError):
        raise InvalidArguments(
            f"The file cannot be read as {encoding}. Set options.encoding to the right one."
        ) from None


def _text_rows(file: Path, encoding: str, delimiter: str, first: int) -> Iterator[Row]:
    number = first
    with _opened(file, encoding) as text:
        lines = islice(text, first - 1, None)
        # Without `strict`, an unclosed quote would swallow the rows after it.
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if "".join(cells).strip(BLANKS):
                    yield number, cells
                number = first + reader.line_num
        except csv.Error as error:
            raise InvalidArguments(
                f"Row {number} has a quotation mark out of place ({error}). Correct the file, or "
                "set options.delimiter."
            ) from None


def _likeliest_delimiter(lines: list[str]) -> str:
    """The one that gives most rows the same width. `csv.Sniffer` is thrown by a title."""

    def agreement(delimiter: str) -> int:
        widths = []
        with suppress(csv.Error):  # the sample may end within a quoted cell
            for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
                widths += [len(cells)] if cells else []
        split = Counter(width for width in widths if width > 1)
        return max(split.values(), default=0) if split.total() * 4 > len(widths) else 0

    best = max(DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def open_workbook(file: Path, wanted: str | None) -> Source:
    try:
        with file.open("rb") as stream:  # by content, since the name may be wrong
            book = CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        if wanted:
            choices = [name for name in names if fold(name) == fold(wanted)]
            choices.sort(key=lambda name: name != wanted)
        else:
            shown = SheetVisibleEnum.Visible
            choices = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        sheet = _first_table(
            book.get_sheet_by_name(name, load_merged_cells=False) for name in choices
        )
    except CalamineError as error:
        raise InvalidArguments(
            f"The workbook is locked with a password, or damaged ({error}). Ask the user to save "
            "a plain copy."
        ) from None
    if not sheet:
        which = f"called {wanted!r} " if wanted else ""
        raise NotFound(f"No sheet {which}holds data. Set sheet to one of: {', '.join(names)}.")

    def rows() -> Iterator[Row]:
        values: Sequence[Sequence[object]] = sheet.to_python(
            skip_empty_area=False, preserve_errors=True
        )
        for number, row in enumerate(values, 1):
            if "".join(cells := [_as_text(value) for value in row]).strip():
                yield number, cells

    others = ", ".join(name for name in names if name != sheet.name)
    notes = [f"Read the sheet {sheet.name}. Set sheet for another: {others}."]
    return Source(rows(), notes if others and not wanted else [], sheet.name, names)


def _first_table(sheets: Iterator[CalamineSheet]) -> CalamineSheet | None:
    """A sheet with one column is often a cover note, so a wider one is preferred."""
    narrow = None
    for sheet in sheets:
        if sheet.width > 1:
            return sheet
        if sheet.height:
            narrow = narrow or sheet
    return narrow


def _as_text(value: object) -> str:
    if isinstance(value, float):
        # Excel keeps 15 digits. Those after them are the noise of binary fractions.
        text = format(Decimal(f"{value:.15g}"), "f")
        return text + "0" if text[-4:-3] == "." else text  # 1.2340 cannot be taken for 1,234
    if isinstance(value, dt.datetime):
        return value.isoformat(" ")
    return value.value if isinstance(value, CellError) else str(value)
