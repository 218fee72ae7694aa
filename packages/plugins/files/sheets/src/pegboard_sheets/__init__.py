"""Questions about CSV, Excel and Parquet files, answered by DuckDB."""

import json
import sys
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    OutputTooLarge,
    Plugin,
    PluginError,
    Table,
    ToolError,
    cursor_number,
    in_thread,
)
from pegboard_sheets.models import Answer, Description, Job, Options, Saved, Sheet, Value
from pegboard_sheets.writing import is_formula, text_bytes, workbook_bytes

TIMEOUT = 310
DELIMITERS = {".csv": ",", ".tsv": "\t"}
EXCEL_CELL_CHARACTERS = 32_767


class Config(BaseModel):
    max_seconds: float = Field(
        60,
        gt=0,
        le=TIMEOUT - 10,
        description="The time allowed for reading a file and querying it.",
    )
    max_megabytes: int = Field(default=1000, ge=200, description="The memory allowed for the same.")


plugin = Plugin(
    "sheets",
    title="Spreadsheets",
    category="files",
    icon="📊",
    keywords=["spreadsheet", "csv", "excel", "xlsx", "parquet", "table", "data"],
    evidence="local",
    config=Config,
    files="write",
    processes=True,
    private=True,
    instructions="Call sheets_describe first, then let sheets_query do the arithmetic on the table "
    "`data`. Pass on what the notes say was left out. If a column is ambiguous and nothing that "
    "you know settles it, ask the user.",
)


@plugin.tool(
    title="Describe a spreadsheet",
    effect="read",
    keywords=["headers", "schema", "preview", "how many rows", "tabs", "what is in"],
    examples=[{"path": "expenses.csv"}],
    timeout=TIMEOUT,
    view=Table("columns"),
)
async def sheets_describe(
    ctx: Context[Config], path: str, sheet: Sheet = None, options: Options | None = None
) -> Description:
    """See a spreadsheet's columns, with their types, ranges and some values.

    Args:
        path: A CSV, TSV, Excel, OpenDocument or Parquet file.
        options: How to read it, if a note or an error asks.
    """
    return Description.model_validate(await run_job(ctx, path, sheet, options))


@plugin.tool(
    title="Query a spreadsheet",
    effect="read",
    keywords=[
        "total",
        "average",
        "add up",
        "how much did I spend",
        "group by",
        "pivot",
        "analyse",
        "analyze",
        "bank statement",
        "duplicates",
    ],
    examples=[
        {
            "path": "expenses.csv",
            "sql": "SELECT category, sum(amount) AS total FROM data GROUP BY 1 ORDER BY 2 DESC",
        }
    ],
    timeout=TIMEOUT,
    view=Table("rows"),
)
async def sheets_query(
    ctx: Context[Config],
    path: str,
    sql: Annotated[str, Field(min_length=1, max_length=20_000)],
    sheet: Sheet = None,
    options: Options | None = None,
    limit: Annotated[int, Field(ge=1, le=1000)] = 50,
    cursor: Cursor = None,
) -> Answer:
    """Sum, count, filter or sort the rows of a spreadsheet with SQL. The file is not changed.

    Args:
        path: A CSV, TSV, Excel, OpenDocument or Parquet file.
        sql: One SELECT in DuckDB's dialect, on the table `data`. Put column names in "quotes".
        options: How to read the file, if a note or an error asks.
        limit: The most rows to return.
    """
    query = {"sql": sql, "offset": cursor_number(cursor), "limit": limit}
    return Answer.model_validate(await run_job(ctx, path, sheet, options, **query))


@plugin.tool(
    title="Save a spreadsheet",
    effect="destructive",
    keywords=["export", "create", "make a workbook", "report", "write rows"],
    examples=[
        {
            "path": "totals.xlsx",
            "columns": ["category", "total"],
            "rows": [["Rent", "950.00"], ["Food", "61.35"]],
        }
    ],
    suggest_allow={"overwrite": [False]},
    view=Card("path"),
)
async def sheets_write(
    ctx: Context[Config],
    path: str,
    columns: Annotated[list[str], Field(min_length=1, max_length=1000)],
    rows: Annotated[
        list[Annotated[list[Value], Field(max_length=1000)]], Field(max_length=100_000)
    ],
    overwrite: bool = False,
) -> Saved:
    """Save a table as a new Excel or CSV file. No cell becomes a formula.

    Args:
        path: A name that ends in .xlsx, .csv or .tsv.
        columns: The headings.
        rows: One list of values for each row. In Excel, "12.50" and "2026-09-03" become a number
            and a date, and "007" stays text.
        overwrite: Replace the whole file if it exists, with any other sheets in it.
    """
    table: list[list[Value]] = [list(columns), *rows]
    for number, row in enumerate(rows, 1):
        if len(row) != len(columns):
            raise InvalidArguments(
                f"Row {number} has {len(row)} values, not {len(columns)}. Fill gaps with null."
            )
    suffix, escaped = PurePath(path).suffix.lower(), 0
    if suffix in DELIMITERS:
        data = await in_thread(text_bytes, table, DELIMITERS[suffix])
        escaped = sum(is_formula(value) for row in table for value in row)
    elif suffix != ".xlsx":
        raise InvalidArguments(f"{path} must end in .xlsx, .csv or .tsv. Rename it.")
    elif any(len(str(value)) > EXCEL_CELL_CHARACTERS for row in table for value in row):
        raise InvalidArguments(f"Excel holds {EXCEL_CELL_CHARACTERS} characters a cell. Use .csv.")
    else:
        data = await in_thread(workbook_bytes, table)
    saved = await ctx.files.write(path, data, overwrite=overwrite)
    return Saved(path=saved.path, rows=len(rows), escaped_cells=escaped)


async def run_job(
    ctx: Context[Config], path: str, sheet: str | None, options: Options | None, **query: Any
) -> Any:
    async with ctx.files.local(path) as file:
        job = Job(
            file=str(file),
            sheet=sheet,
            options=options or Options(),
            seconds=ctx.config.max_seconds,
            megabytes=ctx.config.max_megabytes,
            **query,
        )
        # -P keeps modules in the working folder from standing in for real ones.
        command = [sys.executable, "-P", "-m", "pegboard_sheets.worker"]
        done = await ctx.run(command, stdin=job.model_dump_json().encode())
    if done.truncated:
        raise OutputTooLarge("One row of the answer is over 1 MB. Select fewer columns.")
    if done.exit_code != 0:
        ctx.log.error("The worker failed: %s", done.stderr)
        raise PluginError(f"Reading {path} crashed. Check the file, or try a simpler query.")
    outcome = json.loads(done.stdout)
    if "error" in outcome:
        raise ToolError.from_json(outcome["error"])
    return outcome["result"]
