"""Tables as the bytes of a file in which no cell is a formula."""

import csv
import datetime as dt
import io
import re
from contextlib import suppress

from pegboard_sheets.models import Value

NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
EXCEL_DIGITS = 15


def is_formula(value: Value) -> bool:
    """Whether a spreadsheet would run this, on finding it in a CSV file."""
    if not isinstance(value, str) or NUMBER.fullmatch(value):
        return False
    return value.startswith(("\t", "\r")) or value.lstrip().startswith(("=", "+", "-", "@"))


def text_bytes(table: list[list[Value]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [f"'{value}" if is_formula(value) else value for value in row] for row in table
    )
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for Windows-1252


def workbook_bytes(table: list[list[Value]]) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped]

    saved = io.BytesIO()
    with xlsxwriter.Workbook(
        saved, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        sheet = book.add_worksheet()
        for row, values in enumerate(table):
            for column, value in enumerate(values):
                cell = _typed(value) if row else value
                # The general `write` would look for formulas and links in a string.
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return saved.getvalue()


def _typed(value: Value) -> Value | dt.date:
    """Amounts and days arrive as strings. They become values if Excel can hold them exactly."""
    text = str(value)
    if not isinstance(value, float) and NUMBER.fullmatch(text):
        return float(text) if sum(map(str.isdigit, text)) <= EXCEL_DIGITS else text
    if re.fullmatch(r"(19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}", text):
        with suppress(ValueError):
            return dt.date.fromisoformat(text)
    return value
