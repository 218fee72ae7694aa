import duckdb
import pytest

from pegboard import InvalidArguments

TABLE = "item,price\ntea,0.10\nmilk,0.20\n"


@pytest.fixture(params=["csv", "parquet"])
def table(request, tmp_path_factory):
    if request.param == "csv":
        return TABLE.encode()
    file = tmp_path_factory.mktemp("source") / "a.parquet"
    duckdb.connect().sql("SELECT 'tea' AS item").write_parquet(str(file))
    return file.read_bytes()


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM cells",
        "SELECT 1; DROP VIEW data",
        "WITH gone AS (DELETE FROM cells RETURNING *) FROM gone",
        "COPY data TO '{folder}/table'",
        "EXPLAIN ANALYZE COPY data TO '{folder}/new.csv'",
        "ATTACH '{folder}/new.db'",
        "INSTALL '{folder}/other.csv'",
        "LOAD json",
        "SET enable_external_access = true",
        "FROM '{folder}/other.csv'",
        "FROM read_text('{folder}/other.csv')",
        "SELECT (SELECT count(*) FROM glob('{folder}/*'))",
        "DESCRIBE '{folder}/other.csv'",
        "FROM query('FROM data')",
        "FROM enable_logging(storage = 'file', storage_path = '{folder}/logs')",
    ],
)
def test_a_query_can_only_read_its_table(ask, table, tmp_path, sql):
    (tmp_path / "other.csv").write_text("a\nprivate\n")

    with pytest.raises(InvalidArguments, match=r"Only one SELECT|disabled by configuration"):
        ask(table, sql.format(folder=tmp_path))

    assert {file.name for file in tmp_path.iterdir()} == {"table", "other.csv"}
    assert (tmp_path / "table").read_bytes() == table


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT sum(price) FROM data -- all of it", "0.3"),
        ("SELECT 9007199254740993", "9007199254740993"),
        ("SELECT 'nan'::DOUBLE", "nan"),
        ("SELECT INTERVAL 1 MONTH", "1 month"),
        ("SELECT [1.50, 2.00]", "[1.50, 2.00]"),
        ("SELECT repeat('x', 5000)", "x" * 1999 + "…"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT 2 FROM n) SELECT max(i) FROM n", 2),
        ("PIVOT data ON item IN ('tea') USING sum(price)", "0.1"),
    ],
)
def test_values_come_out_exactly(ask, sql, value):
    assert list(ask(TABLE, sql).rows[0].values()) == [value]


def test_columns_of_one_name_are_both_kept(ask):
    assert ask(TABLE, "SELECT 1 AS a, 2 AS a").rows == [{"a": 1, "a_2": 2}]


def test_a_page_of_wide_rows_ends_early_and_says_where(ask):
    answer = ask(TABLE, "SELECT repeat('x', 1000) AS a FROM range(100)")
    assert (len(answer.rows), answer.next_cursor) == (24, "24")


def test_a_mistake_is_answered_with_the_columns(ask):
    with pytest.raises(InvalidArguments, match=r'has "item" VARCHAR, "price" DECIMAL'):
        ask(TABLE, "SELECT cost FROM data")
    with pytest.raises(InvalidArguments, match=r"(?s)convert string 'tea'.*has \"item\""):
        ask(TABLE, "SELECT item::INT FROM data")
    with pytest.raises(InvalidArguments, match="Correct the SQL"):
        ask(TABLE, "SELECT FROM WHERE")
