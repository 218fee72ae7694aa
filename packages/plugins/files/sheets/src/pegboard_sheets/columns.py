"""Giving text columns their types. A type must fit every row, so no value is ever lost to it."""

import re
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from pegboard import shorten
from pegboard_sheets.models import Options

SAMPLE_VALUES = 200
MAX_DIGITS = 38
# These stand for "no value" among numbers and dates. Among words they may be real: NA is Namibia.
MISSING = r"(?i)n/?a|n\.a\.|null|none|nan|\\N|[-–—?.]|#(N/A|[A-Z/0]+[!?])"
UNIT = r"[$€£¥₹%]|USD|EUR|GBP|CHF|JPY|CAD|AUD"
SPACES = r" \x{a0}\x{202f}\x{2009}"
TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
NAMED_DAYS = ("%d/%b/%y", "%d/%b/%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
DOTTED_DAYS = ("%d.%m.%y", "%d.%m.%Y", "%Y.%m.%d")  # nobody puts the month first with dots
PLAIN_NUMBER = r"-?\d+(\.\d+)?"
IP_ADDRESS = r"([01]?\d?\d|2[0-4]\d|25[0-5])(\.([01]\d\d|2[0-4]\d|25[0-5])){3}"
ISO_DAY = r"\d{4}-\d\d-\d\d"
ISO_TIME = r"[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"


@dataclass(frozen=True)
class Reading:
    """One way to read a value: SQL that tells whether `{v}` fits, and SQL that converts it."""

    kind: str
    fits: str
    value: str
    choice: str | None = None  # its name in the options, if it has a rival


@dataclass
class TypedColumn:
    name: str
    sql: str
    doubt: str | None = None  # why it cannot be used until an option is set


def _matches(pattern: str) -> str:
    return f"regexp_full_match({{v}}, '{pattern}')"


def _number(choice: str, mark: str, group: str) -> Reading:
    # No leading zero, which makes it a code, and no plus before a long one: that is a telephone.
    lakhs = r"|(,\d\d)+,\d{3}" if group == "," else ""
    grouped = rf"[1-9]\d{{0,2}}(([{group}{SPACES}''’]\d{{3}})+{lakhs})"
    digits = rf"((0|[1-9]\d*|{grouped})([{mark}]\d+)?|[{mark}]\d+)"
    unit = rf"([{SPACES}]?({UNIT})[{SPACES}]?)?"
    amount = rf"{unit}[-−+]?{digits}{unit}|[-−+]{unit}{digits}|{unit}{digits}-{unit}"
    bracketed = rf"{unit}\({unit}{digits}{unit}\)"
    return Reading(
        "number",
        _matches(f"{amount}|{bracketed}") + " AND NOT " + _matches("[+][0-9 ]{8,}"),
        "CASE WHEN regexp_matches({v}, '[-−(]') THEN '-' ELSE '' END || "
        f"replace(regexp_replace({{v}}, '[^0-9{mark}]', '', 'g'), ',', '.')",
        choice,
    )


def _day(choice: str, order: str) -> Reading:
    days = (f"{order}/%y", f"{order}/%Y", "%Y/%m/%d", *DOTTED_DAYS, *NAMED_DAYS)
    formats = [day + time for time in TIMES for day in days]
    value = f"try_strptime(replace(replace({{v}}, '-', '/'), ',', ''), {formats})"
    version = _matches(r"\d\.\d+\.\d\d?|\d+\.\d\.\d\d?|\d\d?[./-]\d+[./-]\d")
    # Trying every format is slow, so words are turned away first.
    fits = rf"CASE WHEN regexp_matches({{v}}, '\d\D+\d') THEN year({value}) >= 1000 END"
    return Reading("date", f"{fits} AND NOT {version}", value, choice)


def _cast(kind: str, pattern: str, type: str) -> Reading:
    value = f"try_cast({{v}} AS {type})"
    return Reading(kind, f"{_matches(pattern)} AND {value} IS NOT NULL", value)


# In order of preference. The readings within a group are rivals.
READINGS = (
    [_cast("whole number", r"-?(0|[1-9]\d*)", "BIGINT")],
    [_number("point", ".", ","), _number("comma", ",", ".")],
    [_cast("float", r"-?((0|[1-9]\d*)(\.\d+)?([eE][-+]\d+)?|\d\.\d+[eE]\d+)", "DOUBLE")],
    [_cast("truth value", "(?i)true|false", "BOOLEAN")],
    [_cast("ISO date", ISO_DAY, "DATE")],
    [_cast("ISO time", f"{ISO_DAY}({ISO_TIME})?", "TIMESTAMP")],
    [_cast("ISO time", rf"{ISO_DAY}{ISO_TIME} ?(Z|UTC|[-+]\d\d(:?\d\d)?)", "TIMESTAMPTZ")],
    [_day("day_first", "%d/%m"), _day("month_first", "%m/%d")],
)
OPTION_FOR = {"number": "decimal", "date": "date_order"}


class TextColumn:
    """One column of the table `cells`, and the readings that fit all of it."""

    def __init__(self, db: DuckDBPyConnection, field: str, name: str) -> None:
        self.db, self.field, self.name = db, field, name
        # No mark is long or starts with a digit, which is quicker to see than a match.
        is_mark = (
            f"CASE WHEN {field} BETWEEN '0' AND ':' OR strlen({field}) > 4 AND NOT {field} ^@ '#' "
            f"THEN false ELSE regexp_full_match({field}, '{MISSING}') END"
        )
        self.missing = self.first(is_mark, field)
        self.value = f"CASE WHEN NOT {is_mark} THEN {field} END" if self.missing else field
        self.readings: list[Reading] = []
        if self.first("true"):
            fitting = ([r for r in group if not self.misfit(r)] for group in READINGS)
            self.readings = next(filter(None, fitting), [])
        self.code = (
            self.code_like() if self.readings and self.readings[0].kind == "number" else None
        )
        if self.code:
            self.readings = []
        self.ambiguous = None
        if len(self.readings) > 1:
            one, other = (reading.value for reading in self.readings)
            self.ambiguous = self.first(f"({one}) <> ({other})")

    def first(self, condition: str, value: str | None = None) -> str | None:
        """The first value for which `condition` holds, and its row, in words."""
        value = value or self.value
        found = self.db.execute(
            f"SELECT line, {value} FROM cells WHERE {value} IS NOT NULL "
            f"AND ({condition.replace('{v}', value)}) LIMIT 1"
        ).fetchall()
        return f"{shorten(found[0][1], 40)!r} in row {found[0][0]}" if found else None

    def misfit(self, reading: Reading) -> str | None:
        return self.first(f"({reading.fits}) IS NOT TRUE")

    def code_like(self) -> str | None:
        """A value in groups, if the column could as well hold codes or IP addresses as numbers."""
        if self.first("NOT " + _matches(r"\d+( \d{3})*|\d{1,3}(\.\d{3}){2,}")):
            return None  # a sign, a unit or a fraction shows that they are numbers
        digits = "length(translate({v}, ' .', ''))"
        fewest, most, spaced, addresses = self.measure(
            f"min({digits}), max({digits}), bool_or(contains({{v}}, ' ')), "
            f"bool_and({_matches(IP_ADDRESS)})"
        )
        if spaced:  # amounts differ in size, and some are small
            return self.first("contains({v}, ' ')") if fewest == most or fewest > 6 else None
        alike = addresses or (fewest == most and most % 3 == 0)
        return self.first("contains({v}, '.')") if alike else None

    def measure(self, aggregates: str, sample: bool = False) -> tuple[Any, ...]:
        values = f"SELECT {self.value} AS v FROM cells WHERE v IS NOT NULL"
        limit = f"LIMIT {SAMPLE_VALUES}" if sample else ""
        query = f"SELECT {aggregates.replace('{v}', 'v')} FROM ({values} {limit})"
        return tuple(self.db.execute(query).fetchall()[0])


def type_columns(
    db: DuckDBPyConnection, names: dict[str, str], options: Options, notes: list[str], text: bool
) -> list[TypedColumn]:
    """In a `text` file one program wrote every column, so a clear one can settle another."""
    columns = [TextColumn(db, field, name) for field, name in names.items()]
    clear = {c.readings[0]: c.name for c in columns if text and len(c.readings) == 1}
    typed = []
    for column in columns:
        readings = column.readings
        if column.ambiguous:
            option = OPTION_FOR[readings[0].kind]
            if stated := getattr(options, option):
                readings = [reading for reading in readings if reading.choice == stated]
            elif len(shown := [reading for reading in readings if reading in clear]) == 1:
                readings = shown
                notes.append(
                    f"{column.name} is read with options.{option}={shown[0].choice}, as "
                    f"{clear[shown[0]]} must be."
                )
            else:
                doubt = (
                    f"{column.name} is ambiguous: {column.ambiguous} can be read in two ways. Set "
                    f'options.{option} to "{readings[0].choice}" or "{readings[1].choice}".'
                )
                notes.append(doubt)
                typed.append(TypedColumn(column.name, column.field, doubt))
                continue
        if column.code:
            notes.append(
                f"{column.name} stays text, because {column.code} may be a code or an address. "
                r"If it holds numbers, use regexp_replace(it, '\D', '', 'g')::HUGEINT."
            )
        elif not readings:
            _explain_text(column, notes)
        sql = _convert(column, readings[0], notes) if readings else None
        if sql and column.missing:
            notes.append(f"In {column.name}, marks such as {column.missing} are NULL.")
        typed.append(TypedColumn(column.name, (sql or column.field).replace("{v}", column.value)))
    return typed


def _convert(column: TextColumn, reading: Reading, notes: list[str]) -> str | None:
    """SQL for the column's values, or None if it must stay text after all."""
    if reading.kind == "date":
        return reading.value if column.first("contains({v}, ':')") else f"{reading.value}::DATE"
    if reading.kind == "float":
        return _exact_if_possible(column) or reading.value
    if reading.kind == "whole number" and _may_be_day_numbers(column):
        notes.append(
            f"{column.name} may hold Excel's day numbers. If so, its dates are "
            "DATE '1899-12-30' + the number::INT."
        )
    if reading.kind != "number":
        return reading.value
    plain = reading.choice == "point" and not column.first("NOT " + _matches(PLAIN_NUMBER))
    value = "{v}" if plain else reading.value
    unit = "''" if plain else f"regexp_extract({{v}}, '{UNIT}')"
    whole, places, units = column.measure(
        f"max(strpos({value} || '.', '.') - 1), "
        f"max(strlen(rtrim(split_part({value}, '.', 2), '0'))), list(DISTINCT {unit})"
    )
    signs = sorted(filter(None, units))
    if len(signs) > 1 or ("%" in units and "" in units):
        notes.append(f"{column.name} stays text, because it mixes units: {' '.join(signs)}.")
        return None
    if whole + places > MAX_DIGITS:
        notes.append(f"{column.name} stays text, because it needs over {MAX_DIGITS} digits.")
        return None
    if signs:
        notes.append(f"{column.name} is in {signs[0]}.")
    elif not plain and not places and (spaced := column.first("contains({v}, ' ')")):
        notes.append(f"In {column.name}, values such as {spaced} are read as one number.")
    return f"({value})::{_exact_type(whole, places)}"


def _exact_type(whole: int, places: int) -> str:
    """Decimals are as wide as can be, which leaves room for their sums and products."""
    return "BIGINT" if not places and whole <= 18 else f"DECIMAL({MAX_DIGITS}, {places})"


def _exact_if_possible(column: TextColumn) -> str | None:
    """1.95E+03 may well be money."""
    exponent = "coalesce(try_cast(split_part(upper({v}), 'E', 2) AS DOUBLE), 0)"
    whole, places = column.measure(
        f"max(length(regexp_extract({{v}}, '[0-9]+')) + greatest({exponent}, 0)), "
        f"greatest(max(length(regexp_extract({{v}}, '[.]([0-9]*[1-9])', 1)) - {exponent}), 0)"
    )
    fits = whole + places <= MAX_DIGITS // 2  # or the product of two would overflow
    return f"({{v}})::{_exact_type(int(whole), int(places))}" if fits else None


def _may_be_day_numbers(column: TextColumn) -> bool:
    named_so = re.search(r"(?i)(?<![a-z])(date|day|datum|fecha)(?![a-z])", column.name)
    return bool(named_so) and not column.first("{v}::BIGINT NOT BETWEEN 20000 AND 60000")


def _explain_text(column: TextColumn, notes: list[str]) -> None:
    """Where most values have a type, name one that stands in its way."""
    readings = [reading for group in READINGS for reading in group if reading.choice]
    shares = column.measure(", ".join(f"avg((({r.fits}) IS TRUE)::INT)" for r in readings), True)
    share, best = max(zip(shares, readings, strict=True), key=lambda pair: pair[0] or 0)
    if share and share >= 0.5 and not column.first(_matches(r"0\d+")):  # codes need no note
        notes.append(
            f"{column.name} stays text, because {column.misfit(best)} is not a {best.kind} like "
            "the others. Use try_cast to pass over such values."
        )
