"""Runs one job from standard input, in a process of its own.

DuckDB's memory limit does not count strings and lists in the making, and it cannot be interrupted
within one function call. Only ending the process stops every query.
"""

import json
import os
import sys
import threading
import time

import duckdb
import psutil

from pegboard import InvalidArguments, OutputTooLarge, Timeout, ToolError, shorten
from pegboard_sheets.database import Database
from pegboard_sheets.models import Job

_answering = threading.Lock()


def main() -> None:
    job = Job.model_validate_json(sys.stdin.buffer.read())
    threading.Thread(target=watch, args=[job], daemon=True).start()
    try:
        database = Database(job)
        result = database.query(job.sql, job.offset, job.limit) if job.sql else database.describe()
        finish({"result": result.model_dump(mode="json")})
    except ToolError as error:
        fail(error)
    except (duckdb.OutOfMemoryException, MemoryError):
        fail(out_of_memory(job))
    except (duckdb.Error, OSError) as error:
        said = shorten(str(error), 300)
        fail(InvalidArguments(f"The file cannot be read ({said}). Check that it is whole."))


def watch(job: Job) -> None:
    """Being in here, the limits hold even if the host is gone."""
    process, deadline = psutil.Process(), time.monotonic() + job.seconds
    while time.monotonic() < deadline:
        if process.memory_info().rss > job.megabytes * 10**6:
            fail(out_of_memory(job))
        time.sleep(0.02)
    fail(Timeout(f"Stopped after {job.seconds:g} s. Simplify the query, or use a smaller file."))


def out_of_memory(job: Job) -> ToolError:
    return OutputTooLarge(
        f"Stopped at the limit of {job.megabytes} MB of memory. Simplify the query, use a smaller "
        "file, or ask the user to raise the setting max_megabytes."
    )


def fail(error: ToolError) -> None:
    finish({"error": error.to_json()})


def finish(outcome: dict[str, object]) -> None:
    with _answering:
        sys.stdout.buffer.write(json.dumps(outcome, ensure_ascii=False).encode())
        sys.stdout.flush()
        os._exit(0)


if __name__ == "__main__":
    main()
