import asyncio
import tracemalloc

import psycopg
import pytest

from pegboard import InvalidArguments, PermissionDenied, Timeout, ToolError, UpstreamError

pytestmark = pytest.mark.integration

SCHEMA = """
    CREATE EXTENSION dblink;
    CREATE EXTENSION tablefunc;
    CREATE TABLE orders (id serial PRIMARY KEY, customer text NOT NULL, total numeric(30, 2));
    INSERT INTO orders (customer, total) VALUES ('ada', 12345678901234567890.10), ('bob', 8);
    CREATE SCHEMA hr;
    CREATE TABLE hr."Staff" (name text);
    ALTER TABLE hr."Staff" ENABLE ROW LEVEL SECURITY;
    CREATE TABLE notes (body text UNIQUE);
    CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING id';
    CREATE FUNCTION run(code text) RETURNS text STABLE LANGUAGE plpgsql
        AS 'DECLARE answer text; BEGIN EXECUTE code INTO answer; RETURN answer; END';
    CREATE FUNCTION relay(code text) RETURNS text STABLE RETURN run(code);
    CREATE FUNCTION as_xml(code text) RETURNS xml STABLE LANGUAGE sql
        AS $$SELECT query_to_xml(code, true, true, '')$$;
    CREATE FUNCTION triangle(n int) RETURNS int STABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN CASE WHEN n > 0 THEN n + triangle(n - 1) ELSE 0 END; END';
    CREATE VIEW wiping AS SELECT wipe() AS id;
    CREATE VIEW counting AS SELECT nextval('orders_id_seq') AS id;
    CREATE VIEW reading AS SELECT pg_read_file('PG_VERSION') AS body;
    SELECT lo_from_bytea(7001, 'large');
    CREATE ROLE app LOGIN;
    GRANT ALL ON orders, orders_id_seq, wiping, counting, reading TO app;
"""
STATE = """
    SELECT (SELECT array_agg(orders ORDER BY id)::text FROM orders),
        (SELECT last_value FROM orders_id_seq),
        (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_largeobject_metadata)
"""
SLEEPING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"


@pytest.fixture(scope="module")
def address(servers):
    data, port = servers.folder("nobody") / "data", servers.free_port()
    setup = ["initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale"]
    servers.run([*setup, "--no-sync"], user="nobody")
    command = ["postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
    servers.start(command, port, user="nobody")
    return f"postgresql://{{}}@127.0.0.1:{port}/postgres"


@pytest.fixture(scope="module")
def admin(address):
    async def connect():
        while True:  # the port opens before the server takes connections
            try:
                return psycopg.connect(address.format("postgres"), autocommit=True)
            except psycopg.OperationalError:
                await asyncio.sleep(0.05)

    with asyncio.run(asyncio.wait_for(connect(), 30)) as connection:
        connection.execute(SCHEMA)
        yield connection


@pytest.fixture(autouse=True)
def superuser(tools, address, admin):
    tools.configure(postgres={"shop": address.format("postgres")})


def test_tables_and_describe(tools):
    data = tools.ok("sql_tables")
    assert data["dialect"] == "PostgreSQL"
    assert {"orders", 'hr."Staff"'} < {row["name"] for row in data["items"]}
    assert tools.ok("sql_describe", table="staff")["name"] == 'hr."Staff"'

    orders = tools.ok("sql_describe", table="orders")
    assert [column["type"] for column in orders["columns"]] == ["integer", "text", "numeric(30,2)"]
    assert orders["definitions"] == ["PRIMARY KEY (id)"]


def test_values_are_exact(tools):
    sql = """
        SELECT id, total, 9007199254740993 AS big, 0 AS zero, 0.5::float8 AS half, false AS no,
            '{"n": 0.10000000000000000001}'::jsonb AS json, 'infinity'::date AS day,
            'Łódź 100%' AS id, '' AS blank, NULL AS nothing
        FROM orders WHERE customer = $1 AND id = $2;
    """
    assert tools.ok("sql_query", sql=sql, parameters=["ada", 1])["rows"] == [
        {
            "id": 1,
            "total": "12345678901234567890.10",
            "big": "9007199254740993",
            "zero": 0,
            "half": 0.5,
            "no": False,
            "json": '{"n": 0.10000000000000000001}',
            "day": "infinity",
            "id_2": "Łódź 100%",
            "blank": "",
            "nothing": None,
        }
    ]


@pytest.mark.parametrize("role", ["postgres", "app"])
@pytest.mark.parametrize(
    ("sql", "says"),
    [
        ("DELETE FROM orders", "syntax error"),
        ("SELECT 1; COMMIT; DELETE FROM orders", "multiple commands"),
        ("SELECT 1) AS a, (SELECT 2", "syntax error"),
        ("WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone", "data-modifying"),
        ("SELECT * INTO copy FROM orders", "INTO"),
        ("SELECT * FROM orders FOR UPDATE", "PostgreSQL says"),
        ("SET TRANSACTION READ WRITE", "syntax error"),
        ("DO 'BEGIN DELETE FROM orders; END'", "syntax error"),
        ("LOAD 'auto_explain'", "syntax error"),
        ("COPY orders TO '{folder}/copy'", "syntax error"),
        ("COPY orders TO PROGRAM 'touch {folder}/ran'", "syntax error"),
        ("SELECT set_config('transaction_read_only', 'off', true)", "set_config"),
        ("SELECT pg_catalog.SET_CONFIG/**/('role', 'none', true)", "set_config"),
        ("SELECT U&\"\\0073et_config\"('role', 'none', true)", "cannot be checked"),
        ("SELECT query_to_xml('SELECT set_' || 'config(1)', true, true, '')", "query_to_xml"),
        ("SELECT run('SELECT 1')", "function run"),
        ("SELECT relay('SELECT 1')", "function run"),
        ("SELECT as_xml('SELECT 1')", "query_to_xml"),
        ("SELECT * FROM ts_stat('SELECT 1')", "ts_stat"),
        ("SELECT * FROM crosstab('SELECT 1') AS (a text, b text)", "crosstab"),
        ("SELECT pg_read_file('PG_VERSION')", "pg_read_file"),
        ("SELECT ('PG_VERSION'::text).pg_read_file", "pg_read_file"),
        ("SELECT lo_export(7001, '{folder}/large')", "lo_export"),
        ("SELECT lo_import('PG_VERSION')", "lo_import"),
        ("SELECT dblink_exec('{admin}', 'DELETE FROM orders')", "dblink_exec"),
        ("SELECT * FROM dblink('{admin}', 'SELECT 1') AS (a int)", "dblink"),
        ("SELECT pg_terminate_backend(pg_backend_pid())", "pg_terminate_backend"),
        ("SELECT setval('orders_id_seq', 99)", "setval"),
        ("SELECT * FROM pg_hba_file_rules", "permission denied"),
        ("SELECT * FROM wiping", "PostgreSQL says"),
        ("SELECT * FROM counting", "PostgreSQL says"),
        ("SELECT * FROM reading", "permission denied"),
    ],
)
def test_a_query_changes_nothing(tools, servers, address, admin, role, sql, says):
    tools.configure(postgres={"shop": address.format(role)})
    folder, before = servers.folder("nobody"), admin.execute(STATE).fetchone()

    sql = sql.format(folder=folder, admin=address.format("postgres"))
    tools.fails("sql_query", ToolError, says, sql=sql)

    assert admin.execute(STATE).fetchone() == before
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT lo_export(7001, 'large')",
        "SELECT dblink_exec('{admin}', 'DELETE FROM orders')",
        "SELECT wipe()",
    ],
)
def test_the_server_itself_refuses_a_superuser(tools, address, monkeypatch, sql):
    monkeypatch.setattr("pegboard_sql.postgres.refuse_calls", lambda *_: None)
    sql = sql.format(admin=address.format("postgres"))
    tools.fails("sql_query", ToolError, "PostgreSQL says", sql=sql)


def test_a_function_that_only_computes_is_called(tools):
    assert tools.ok("sql_query", sql="SELECT triangle(3) AS n")["rows"] == [{"n": 6}]


def test_row_security_hides_nothing_unannounced(tools):
    tools.fails("sql_query", PermissionDenied, "row-level", sql='SELECT * FROM hr."Staff"')


def test_a_huge_result_is_paged(tools):
    sql = "SELECT generate_series(1, 100000000000) AS n -- far too many to load"
    first = tools.ok("sql_query", sql=sql, limit=60)
    second = tools.ok("sql_query", sql=sql, cursor=first["next_cursor"])
    assert [row["n"] for row in first["rows"] + second["rows"]] == list(range(1, 111))


def test_a_huge_value_is_cut_on_the_server(tools):
    tools.ok("sql_query", sql="SELECT 1")
    tracemalloc.start()
    data = tools.ok("sql_query", sql="SELECT repeat('x', 50000000) AS body")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data["rows"] == [{"body": "x" * 1999 + "…"}]
    assert peak < 5_000_000


def test_a_runaway_query_is_stopped_by_the_server(tools, admin):
    tools.configure(timeout=0.5)
    tools.fails("sql_query", Timeout, "0.5 s", sql="SELECT pg_sleep(600)")
    assert admin.execute(SLEEPING).fetchone() == (0,)


@pytest.mark.parametrize(
    ("tool", "sql"),
    [
        ("sql_query", "SELECT pg_sleep(600)"),
        ("sql_execute", "DELETE FROM orders WHERE pg_sleep(600) IS NOT NULL"),
    ],
)
def test_cancelling_stops_the_statement_on_the_server(tools, admin, tool, sql):
    tools.configure(timeout=100)
    before = admin.execute(STATE).fetchone()

    async def until_sleeping(count):
        while admin.execute(SLEEPING).fetchone() != (count,):
            await asyncio.sleep(0.02)

    async def cancel():
        call = asyncio.ensure_future(tools.board.call(tool, {"sql": sql}))
        await until_sleeping(1)
        call.cancel()
        await until_sleeping(0)

    tools.run(asyncio.wait_for(cancel(), 30))
    assert admin.execute(STATE).fetchone() == before


def test_execute_commits_one_statement(tools, admin):
    insert = {"sql": "INSERT INTO notes VALUES ($1)", "parameters": ["it's 100%"]}
    assert tools.ok("sql_execute", **insert) == {"rows_changed": 1}
    tools.fails("sql_execute", InvalidArguments, "duplicate key", **insert)
    tools.fails("sql_execute", InvalidArguments, "multiple", sql="DELETE FROM notes; SELECT 1")
    assert admin.execute("SELECT body FROM notes").fetchall() == [("it's 100%",)]


def test_a_refused_login_keeps_the_password_hidden(tools, address):
    tools.configure(postgres={"shop": address.format("stranger:hunter2")})
    assert "hunter2" not in tools.fails("sql_tables", UpstreamError, "stranger").message
