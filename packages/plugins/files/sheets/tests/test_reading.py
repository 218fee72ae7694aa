import datetime as dt
import io

import pytest
import xlsxwriter

from pegboard import InvalidArguments, NotFound

CLEAN = "day,shop,code,amount\n2026-09-01,Café Müller,007,1950.5\n2026-09-14,Market,120,-3.4\n"
HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)
ROWS = [
    {"day": "2026-09-01", "shop": "Café Müller", "code": "007", "amount": "1950.5"},
    {"day": "2026-09-14", "shop": "Market", "code": "120", "amount": "-3.4"},
]
GERMAN = "day;shop;code;amount\n01.09.2026;Café Müller;007;1.950,50\n14.09.2026;Market;120;-3,40\n"


def workbook(**sheets):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return saved.getvalue()


def column(*values):
    return "id;v\n" + "".join(f"{index};{value}\n" for index, value in enumerate(values))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN, ""),
        (GERMAN, ""),
        ("sep=;\n" + GERMAN, ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN.replace("\n", ",\r\n"), ""),
        (CLEAN.replace(",", " | "), ""),
        (CLEAN.replace("007", '="007"'), ""),
        (CLEAN.encode("utf-8-sig"), ""),
        (CLEAN.replace(",", "\t").encode("utf-16"), ""),
        (f"\n{HEADER}\n{FIRST},,,\n  \n{SECOND}\n", ""),
        (GERMAN.encode("cp1252"), "options.encoding"),
        ("Spending, September\n" + GERMAN, "header is row 2"),
        ("Spending,,,\nAccount,12,Main\n\n" + CLEAN, "header is row 4"),
        (HEADER + ",,,(EUR)\n" + FIRST + SECOND, "row 2 as units"),
        (CLEAN + "```\n", "row 4 as a total or footer"),
        (HEADER + FIRST + HEADER + SECOND, "repeated: row 3"),
        (CLEAN + "Total,,,1947.1\n\nExported by ada\n", "rows 4, 6 as a total or footer"),
        (
            workbook(
                Spending=[
                    ["Spending"],
                    [],
                    [None, *ROWS[0]],
                    [None, dt.date(2026, 9, 1), "Café Müller", "007", 1950.5],
                    [None, dt.date(2026, 9, 14), "Market", 120, -3.3 - 0.1],
                ]
            ),
            "header is row 3",
        ),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_a_file_as_people_save_it_gives_the_clean_answer(ask, content, note):
    answer = ask(content)
    assert answer.rows == ROWS
    assert [note in said for said in answer.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    ("texts", "values", "note"),
    [
        (["$1,200.50", "($3.00)", "-$4", "5-"], ["1200.5", "-3", "-4", "-5"], "v is in $"),
        (["1\xa0200,50 €", "−3 €"], ["1200.5", "-3"], "v is in €"),
        (["1'200.50", "1,23,456", ".5"], ["1200.5", "123456", "0.5"], ""),
        (["0.125", "1.234"], ["0.125", "1.234"], ""),
        (["12345678901234567890.12"], ["12345678901234567890.12"], ""),
        (["1.5e-3", "1.95000E+03"], ["0.0015", "1950"], ""),
        (["6.02e+23", "2"], [6.02e23, 2.0], ""),
        (["1.0", "2.00"], [1, 2], ""),
        (["1", "N/A", "#DIV/0!", ""], [1, None, None, None], "'N/A' in row 3 are NULL"),
        (["NA", "DE"], ["NA", "DE"], ""),
        (["+4930123456", "+4930654321"], ["+4930123456", "+4930654321"], ""),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"], ""),
        (["TRUE", "false"], [True, False], ""),
        (["$1", "€2"], ["$1", "€2"], "mixes units"),
        (["1", "2", "three"], ["1", "2", "three"], "'three' in row 4 is not a number"),
        (["1/2/2024", "13/2/24"], ["2024-02-01", "2024-02-13"], ""),
        (["1/2/2024", "2/13/2024 1:05 PM"], ["2024-01-02 00:00:00", "2024-02-13 13:05:00"], ""),
        (["13/1/2024", "1/13/2024"], ["13/1/2024", "1/13/2024"], "is not a date"),
        (
            ["05-Jan-24", "March 3, 2024", "2024/4/1"],
            ["2024-01-05", "2024-03-03", "2024-04-01"],
            "",
        ),
        (["2024-01-05T23:00:00-02:00"], ["2024-01-06 01:00:00+00"], ""),
    ],
)
def test_values(ask, texts, values, note):
    answer = ask(column(*texts))
    assert [row["v"] for row in answer.rows] == values
    assert [note in said for said in answer.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    ("text", "option", "answers"),
    [
        ("1.234", "decimal", {"point": "1.234", "comma": 1234}),
        ("1,234", "decimal", {"point": 1234, "comma": "1.234"}),
        ("01/02/2024", "date_order", {"day_first": "2024-02-01", "month_first": "2024-01-02"}),
    ],
)
def test_an_ambiguous_column_is_not_guessed(ask, text, option, answers):
    for sql in ("FROM data", "SELECT max(data.V) FROM data"):
        with pytest.raises(InvalidArguments, match=f"'{text}' in row 2.*options.{option}"):
            ask(column(text), sql)
    assert ask(column(text), "SELECT count(*) AS n, max(id) AS m FROM data").rows[0]["n"] == 1
    for choice, value in answers.items():
        assert ask(column(text), **{option: choice}).rows[0]["v"] == value


def test_a_clear_column_settles_an_ambiguous_one(ask):
    answer = ask("price;units\n2,50;1.234\n")
    assert answer.rows == [{"price": "2.5", "units": 1234}]
    assert "as price must be" in answer.notes[0]


def test_day_numbers_are_pointed_out(ask):
    assert "day numbers" in ask("Order date,n\n46266,1\n").notes[0]
    sql = "SELECT DATE '1899-12-30' + day::INT AS day FROM data"
    assert ask("day,n\n46266,1\n", sql).rows == [{"day": "2026-09-01"}]


def test_a_sparse_last_row_is_not_a_footer(ask):
    for gap in ("\n", "\n\n"):
        assert len(ask(gap.join(["item,price", "tea,1", "milk,2", "salt,"])).rows) == 3


def test_a_late_value_decides_the_type_too(ask):
    assert (
        ask(column(*[1] * 30_000, "0.5"), "SELECT sum(v) AS v FROM data").rows[0]["v"] == "30000.5"
    )


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("a,b\nx,1\nsalt, pepper,2\n", "Row 3 .* has 3 cells"),
        ('a,b\nx,1\n"y,2\nz,3\n', "Row 3 has a quotation mark"),
        ("tea,1.5\nmilk,2\n", "options.header_row"),
        ("\n", "empty"),
        (bytes(range(256)), "not CSV"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_rows_are_never_dropped_to_make_a_file_fit(ask, content, says):
    with pytest.raises(InvalidArguments, match=says):
        ask(content)


def test_options_override_the_layout(ask):
    assert ask("tea,1\n", header_row=0).rows == [{"column1": "tea", "column2": 1}]
    assert ask("name,sales\nShell,1\nTotal,2\n", last_row=3).rows[1] == {
        "name": "Total",
        "sales": 2,
    }
    assert ask("name\nŁódź\n".encode("cp1250"), encoding="cp1250").rows == [{"name": "Łódź"}]


def test_odd_headers_and_short_rows(ask):
    answer = ask(',"a ""b""",x,X,{v}\n0,1,2,3,4\n1,2\n')
    assert answer.columns == ["column1", 'a "b"', "x", "X_2", "{v}"]
    assert (answer.rows[1]["x"], "row 3" in answer.notes[0]) == (None, True)


def test_sheets_of_a_workbook(ask):
    book = workbook(Cover=[["Read me"]], Prices=[["v", "w"], [1.234, 1]], Stock=[["v"], [7]])
    first = ask(book)
    assert (first.rows, "Stock" in first.notes[0]) == ([{"v": "1.234", "w": 1}], True)
    assert ask(book, sheet="stock").rows == [{"v": 7}]
    with pytest.raises(NotFound, match="Cover, Prices, Stock"):
        ask(book, sheet="Sales")


@pytest.mark.parametrize(
    "texts",
    [
        ["123 456 789", "987 654 321"],
        ["123 456 789", "12345678"],
        ["120 450", "310 220"],
        ["192.168.100.200", "10.100.200.123"],
        ["123.456.789"],
    ],
)
def test_codes_in_groups_of_three_stay_text(ask, texts):
    answer = ask(column(*texts))
    assert [row["v"] for row in answer.rows] == texts
    assert "may be a code" in answer.notes[0]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["950", "12 400", "1 250 000"], [950, 12_400, 1_250_000]),
        (["123 456 789,5"], ["123456789.5"]),
        (["1\u202f200", "2\u202f400"], [1200, 2400]),
        (["1.234.567", "2.345.678.901"], [1_234_567, 2_345_678_901]),
        (["192.16.10.100"], ["192.16.10.100"]),
    ],
)
def test_amounts_in_groups_of_three_are_numbers(ask, texts, values):
    assert [row["v"] for row in ask(column(*texts)).rows] == values


def test_an_address_does_not_settle_the_decimal_mark(ask):
    with pytest.raises(InvalidArguments, match="load is ambiguous"):
        ask("host;load\n192.168.100.200;1.234\n")


@pytest.mark.parametrize(
    ("content", "name", "note"),
    [
        ("amount\n12\n\n13\n", "amount", ""),
        ("amount\nN/A\n12\n13\n", "amount", "NULL"),
        ("Spending\n\namount\n12\n13\n", "amount", "header is row 3"),
        ("Spending, May\n\namount\n12\n13\n", "amount", "header is row 3"),
        ("Guests\nname\nada\n", "Guests", "If it is a title"),
    ],
)
def test_the_header_of_one_column(ask, content, name, note):
    answer = ask(content)
    assert answer.columns == [name]
    assert [note in said for said in answer.notes] == [True] * bool(note)


@pytest.mark.parametrize("content", ["Spending\namount\n12\n13\n", "Guests\n\nname\nada\nbob\n"])
def test_what_may_be_the_title_of_one_column_is_asked_about(ask, content):
    with pytest.raises(InvalidArguments, match=r"Row 1 .* or a title above row [23]"):
        ask(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])  # only the first can go to DuckDB whole
@pytest.mark.parametrize(
    ("above", "row"),
    [("", 4), ("\n", 5), ('"c\nd",3\n', 6), (",\n", 5), ("a,b\n", 5), ('  "c,d",3\n', 5)],
)
def test_both_ways_of_loading_count_rows_alike(ask, encoding, above, row):
    answer = ask(f"a,b\nx,1\ny,2\n{above}z,N/A\n".encode(encoding))
    assert answer.rows[-1] == {"a": "z", "b": None}
    assert {"a": None, "b": None} not in answer.rows
    assert f"'N/A' in row {row} " in answer.notes[-1]


def test_a_heading_of_two_lines_costs_no_row(ask):
    assert ask('"net\nprice",n\n1,2\n\n3,4\n', "SELECT n FROM data").rows == [{"n": 2}, {"n": 4}]
