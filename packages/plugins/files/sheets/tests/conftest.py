import pytest

from pegboard_sheets.database import Database
from pegboard_sheets.models import Job, Options


@pytest.fixture
def ask(tmp_path):
    """Queries a file as the worker does, without the half second that starting one takes."""

    def query(content, sql="FROM data", sheet=None, **options):
        file = tmp_path / "table"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        job = Job(file=str(file), sheet=sheet, options=Options(**options), seconds=9, megabytes=500)
        return Database(job).query(sql, 0, 100)

    return query
