import asyncio
import datetime as dt
import zipfile

import duckdb
import psutil
import pytest
from python_calamine import CalamineWorkbook

from pegboard import InvalidArguments, OutputTooLarge, PermissionDenied, Timeout

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"


@pytest.fixture
def expenses(tools):
    (tools.root / "expenses.csv").write_text(
        "date,category,amount\n"
        "2026-09-01,Rent,950.00\n2026-09-03,Food,12.10\n2026-09-14,Food,49.25\n"
    )
    return "expenses.csv"


def test_describe(tools, expenses):
    data = tools.ok("sheets_describe", path="expenses.csv")
    assert (data["row_count"], data["notes"]) == (3, [])
    assert [tuple(column.values())[:5] for column in data["columns"]] == [
        ("date", "DATE", 0, "2026-09-01", "2026-09-14"),
        ("category", "VARCHAR", 0, "Food", "Rent"),
        ("amount", "DECIMAL(38,2)", 0, "12.1", "950"),
    ]
    assert data["columns"][1]["examples"] == ["Rent", "Food"]


def test_query(tools, expenses):
    sql = "SELECT category, sum(amount) AS total FROM data GROUP BY 1 ORDER BY 2 DESC"
    assert tools.ok("sheets_query", path="expenses.csv", sql=sql)["rows"] == [
        {"category": "Rent", "total": "950"},
        {"category": "Food", "total": "61.35"},
    ]


def test_paging(tools, expenses):
    query = {"path": expenses, "sql": "SELECT day(date) AS day FROM data;", "limit": 2}
    first = tools.ok("sheets_query", **query)
    rest = tools.ok("sheets_query", **query, cursor=first["next_cursor"])
    assert [row["day"] for row in first["rows"] + rest["rows"]] == [1, 3, 14]
    assert rest["next_cursor"] is None


def test_an_option_settles_an_ambiguous_file(tools):
    (tools.root / "a.csv").write_text("item;price\ntea;1.234\n")
    query = {"path": "a.csv", "sql": "SELECT price FROM data"}
    tools.fails("sheets_query", InvalidArguments, "options.decimal", **query)
    data = tools.ok("sheets_query", **query, options={"decimal": "comma"})
    assert data["rows"] == [{"price": 1234}]


def test_parquet_whose_name_looks_like_a_glob(tools):
    for name, value in [("a[1].parquet", "1.10"), ("a1.parquet", "2.20")]:
        duckdb.connect().sql(f"SELECT {value} AS price").write_parquet(str(tools.root / name))
    data = tools.ok("sheets_query", path="a[1].parquet", sql="FROM data")
    assert data["rows"] == [{"price": "1.1"}]


def test_only_granted_files_are_read(tools):
    (tools.root.parent / "a.csv").write_text("a\n1\n")
    tools.fails("sheets_describe", PermissionDenied, "outside", path="../a.csv")


def test_a_slow_query_is_stopped(tools, expenses):
    tools.configure(max_seconds=0.5)
    tools.fails("sheets_query", Timeout, "0.5 s", path=expenses, sql=ENDLESS)


@pytest.mark.parametrize(
    "sql", ["SELECT list(range) FROM range(100000000)", "SELECT md5(repeat('x', 900000000))"]
)
def test_a_greedy_query_is_stopped(tools, expenses, sql):
    tools.configure(max_megabytes=200)
    tools.fails("sheets_query", OutputTooLarge, "200 MB", path=expenses, sql=sql)


def test_cancelling_ends_the_query(tools, expenses):
    def workers():
        commands = {child: child.as_dict(["cmdline"]) for child in psutil.Process().children()}
        return [child for child in commands if "pegboard_sheets.worker" in str(commands[child])]

    async def cancel_midway():
        arguments = {"path": expenses, "sql": ENDLESS}
        call = asyncio.ensure_future(tools.board.call("sheets_query", arguments))
        while not call.done() and not any(worker.cpu_times().user > 1 for worker in workers()):
            await asyncio.sleep(0.02)
        [worker] = workers()
        call.cancel()
        await asyncio.wait([call])
        return worker

    assert not psutil.wait_procs([tools.run(cancel_midway())], timeout=10)[1]


def saved_cells(file):
    return (
        CalamineWorkbook.from_path(file).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def test_write(tools):
    rows = [["Rent", "950.00"], ["Food", "61.35"]]
    data = tools.ok("sheets_write", path="totals.xlsx", columns=["category", "total"], rows=rows)
    assert data == {"path": "totals.xlsx", "rows": 2, "escaped_cells": 0}
    assert saved_cells(tools.root / "totals.xlsx")[1:] == [["Rent", 950], ["Food", 61.35]]


def test_text_stays_text_in_a_workbook(tools):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "12345678901234567890", "2026-02-30"]
    rows = [[value] for value in [*texts, "2026-09-03", True, 2**60]]
    tools.ok("sheets_write", path="a.xlsx", columns=["=B1"], rows=rows)

    cells = [cell for [cell] in saved_cells(tools.root / "a.xlsx")]
    assert cells == ["=B1", *texts, dt.date(2026, 9, 3), True, str(2**60)]
    with zipfile.ZipFile(tools.root / "a.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")


def test_text_stays_text_in_csv_and_reads_back(tools):
    rows = [["=1+1", "-2.5"], ["@ada", None], ['é, "x"\ny', 3]]
    assert (
        tools.ok("sheets_write", path="a.csv", columns=["a", "b"], rows=rows)["escaped_cells"] == 2
    )
    assert (
        (tools.root / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfa,b\r\n'=1+1,-2.5\r\n'@ada,")
    )
    read = tools.ok("sheets_query", path="a.csv", sql="SELECT a FROM data")["rows"]
    assert [row["a"] for row in read] == [row[0] for row in rows]


@pytest.mark.parametrize(
    ("path", "row", "says"),
    [
        ("expenses.csv", ["x"], "overwrite"),
        ("a.csv", ["x", "y"], "Row 1 has 2 values"),
        ("a.xls", ["x"], ".xlsx"),
        ("a.xlsx", ["x" * 40_000], "32767"),
    ],
)
def test_a_refused_write_changes_nothing(tools, expenses, path, row, says):
    tools.fails("sheets_write", InvalidArguments, says, path=path, columns=["a"], rows=[row])
    [file] = tools.root.iterdir()
    assert file.read_text().startswith("date,")
