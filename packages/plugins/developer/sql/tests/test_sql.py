import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from pegboard import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutputTooLarge,
    PermissionDenied,
    Timeout,
    ToolError,
)
from pegboard_sql.functions import refuse_calls
from pegboard_sql.sqlite import SQLite

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture
def shop(tools):
    path = tools.root / "shop.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            CREATE TABLE orders (
                id INTEGER PRIMARY KEY, customer TEXT NOT NULL, cents INT DEFAULT 0
            );
            CREATE INDEX by_customer ON orders (customer);
            CREATE VIEW large AS SELECT * FROM orders WHERE cents > 1000;
            INSERT INTO orders VALUES (1, 'ada', 1250), (2, 'ada', 800), (3, 'bob', 4000);
        """)
    return path


@pytest.fixture
def query(tools, shop):
    return lambda sql, **more: tools.ok("sql_query", database="shop.db", sql=sql, **more)


def test_tables(tools, shop):
    data = tools.ok("sql_tables", database="shop.db")
    assert data["dialect"] == "SQLite"
    assert [(row["name"], row["kind"]) for row in data["items"]] == [
        ("large", "view"),
        ("orders", "table"),
    ]


def test_describe(tools, shop):
    data = tools.ok("sql_describe", database="shop.db", table="orders")
    assert data["columns"][1:] == [
        {"name": "customer", "type": "TEXT", "nullable": False, "default": None},
        {"name": "cents", "type": "INT", "nullable": True, "default": "0"},
    ]
    assert data["definitions"][1] == "CREATE INDEX by_customer ON orders (customer)"
    tools.fails("sql_describe", NotFound, "orders", database="shop.db", table="ordres")


def test_query(query):
    data = query("SELECT customer, count(*) AS orders FROM orders GROUP BY 1")
    assert data["rows"] == [{"customer": "ada", "orders": 2}, {"customer": "bob", "orders": 1}]


def test_a_parameter_stays_a_value(query):
    data = query("SELECT id FROM orders WHERE customer = ?", parameters=["x' OR 1=1 --"])
    assert data == {"columns": ["id"], "rows": [], "next_cursor": None}


def test_values_are_exact_and_no_column_hides_another(query):
    data = query("SELECT ? AS a, x'00ff' AS a, 9e999 AS a, NULL AS b", parameters=[2**63 - 1])
    assert data["rows"] == [{"a": "9223372036854775807", "a_2": "\\x00ff", "a_3": "inf", "b": None}]


def test_json_and_full_text_tables_can_be_read(shop, query):
    with closing(sqlite3.connect(shop)) as connection:
        connection.executescript(
            "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red fox')"
        )
    data = query("SELECT body, value FROM notes('fox'), json_each('[7]')")
    assert data["rows"] == [{"body": "red fox", "value": 7}]


@pytest.mark.parametrize("padding", [1, 50_000])
def test_an_endless_result_is_paged_without_gaps(query, padding):
    sql = f"{COUNTING} SELECT i, zeroblob({padding}) FROM n"
    first = query(sql)
    second = query(sql, cursor=first["next_cursor"])
    numbers = [row["i"] for row in first["rows"] + second["rows"]]
    assert numbers == list(range(1, 101 if padding == 1 else 29))


def test_a_huge_value_is_not_built(tools, shop):
    tools.fails("sql_query", OutputTooLarge, database="shop.db", sql="SELECT randomblob(9e8)")


@pytest.mark.parametrize(
    ("sql", "says"),
    [
        ("DELETE FROM orders", "readonly"),
        ("SELECT 1; DELETE FROM orders", "one statement"),
        ("WITH x AS (SELECT 1) UPDATE orders SET cents = 0 RETURNING id", "readonly"),
        ("DROP TABLE orders", "readonly"),
        ("CREATE TEMP TABLE copy AS SELECT * FROM orders", "readonly"),
        ("PRAGMA query_only = OFF", "not authorized"),
        ("PRAGMA journal_mode = WAL", "not authorized"),
        ("PRAGMA user_version = 7", "not authorized"),
        ("PRAGMA temp_store_directory = '{outside}'", "not authorized"),
        ("VACUUM", "authorization denied"),
        ("VACUUM INTO '{outside}/copy.db'", "authorization denied"),
        ("ATTACH '{outside}/other.db' AS other", "not authorized"),
        ("ATTACH '{outside}/' || 'other.db' AS other", "not authorized"),
        ("SELECT LOAD_EXTENSION('{outside}/extension')", "not authorized"),
        ("BEGIN", "not a query"),
    ],
)
def test_a_query_changes_nothing(tools, shop, tmp_path, sql, says):
    before = shop.read_bytes()
    tools.fails("sql_query", ToolError, says, database="shop.db", sql=sql.format(outside=tmp_path))
    assert shop.read_bytes() == before
    assert [*tools.root.iterdir(), *tmp_path.iterdir()] == [shop]


def test_a_file_outside_the_roots_must_be_named_in_the_config(tools, shop, tmp_path):
    outside = shop.rename(tmp_path / "shop?mode=rw#.db")
    (tools.root / "link.db").symlink_to(outside)
    for path in (str(outside), "link.db"):
        tools.fails("sql_tables", PermissionDenied, "outside", database=path)

    tools.configure(sqlite={"shop": str(outside)})
    assert tools.ok("sql_tables")["total"] == 2


def test_what_is_not_a_database(tools):
    (tools.root / "notes.txt").write_text("These are only some notes.")
    tools.fails("sql_tables", InvalidArguments, "not a database", database="notes.txt")
    tools.fails("sql_tables", NotFound, "[plugins.sql]", database="missing.db")


@pytest.mark.parametrize("name", [None, "postgresql://ada@127.0.0.1/shop", "dbname=shop"])
def test_a_connection_string_is_never_taken_from_a_call(tools, name):
    tools.fails("sql_tables", InvalidArguments, "belong in the config", database=name)


def test_a_broken_connection_string_is_not_repeated(tools):
    tools.configure(postgres={"shop": "hunter2 and more"})
    assert "hunter2" not in tools.fails("sql_tables", NotConfigured).message


def test_a_runaway_query_is_stopped(tools, shop):
    tools.configure(timeout=0.1)
    sql = f"{COUNTING} SELECT count(*) FROM n"
    tools.fails("sql_query", Timeout, "0.1 s", database="shop.db", sql=sql)


def test_cancelling_stops_the_query(tools, shop, monkeypatch):
    tools.configure(timeout=100)
    started, ended, original = threading.Event(), threading.Event(), SQLite.query

    def watched(*arguments):
        started.set()
        try:
            return original(*arguments)
        finally:
            ended.set()

    async def cancel():
        arguments = {"database": "shop.db", "sql": f"{COUNTING} SELECT count(*) FROM n"}
        call = asyncio.ensure_future(tools.board.call("sql_query", arguments))
        await asyncio.to_thread(started.wait, 30)
        call.cancel()
        await asyncio.wait([call])

    monkeypatch.setattr(SQLite, "query", watched)
    tools.run(cancel())
    assert ended.wait(30)


def test_execute(tools, shop, query):
    change = {"sql": "DELETE FROM orders WHERE id = ?", "parameters": [2]}
    tools.fails(
        "sql_execute", PermissionDenied, "named in the config", database="shop.db", **change
    )
    tools.configure(sqlite={"shop": str(shop)})

    assert tools.ok("sql_execute", database="shop", **change) == {"rows_changed": 1}
    partly = "INSERT OR FAIL INTO orders VALUES (4, 'cy', 0), (1, 'cy', 0)"
    tools.fails("sql_execute", InvalidArguments, "UNIQUE", sql=partly)
    tools.fails("sql_execute", PermissionDenied, sql="ATTACH ':memory:' AS other")

    assert query("SELECT id FROM orders ORDER BY id")["rows"] == [{"id": 1}, {"id": 3}]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT schedule('a')",
        'SELECT cron . "schedule"\n(1)',
        "SELECT SCHEDULE/* /* nested */ */('a')",
        "SELECT ('a'::text).schedule",
        "SELECT ('a'::text). -- gap\nschedule",
        r'SELECT U&"\0073chedule"(1)',
    ],
)
def test_every_way_to_call_a_postgres_function_is_seen(sql):
    with pytest.raises(PermissionDenied):
        refuse_calls(sql, lambda _: [("schedule", True, None)])


def test_a_column_may_share_a_functions_name():
    sql = "SELECT schedule, reschedule(1), random() FROM jobs"
    suspects = [("schedule", True, None), ("random", True, None)]
    assert refuse_calls(sql, lambda _: suspects) is None


def test_the_values_of_a_row_share_one_limit(tools, query):
    value = "zeroblob(9000000 + id)"
    assert len(query(f"SELECT {value}, {value} FROM orders")["rows"]) == 3
    wide = f"SELECT {', '.join([value] * 50)} FROM orders LIMIT 1"
    for sql in (wide, f"SELECT max({', '.join([value] * 50)}) IS NULL FROM orders"):
        tools.fails("sql_query", OutputTooLarge, "fewer columns", database="shop.db", sql=sql)


def test_a_plan_can_be_asked_for(query):
    assert "orders" in query("EXPLAIN QUERY PLAN SELECT * FROM orders")["rows"][0]["detail"]
