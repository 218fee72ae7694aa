"""The default store: one SQLite file, shared by every Pegboard process on the machine."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pegboard.core.store import StoreUnavailable
from pegboard.core.units import Rate

_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (
    space TEXT, key TEXT, size INTEGER, expires REAL, value TEXT, PRIMARY KEY (space, key)
);
CREATE INDEX IF NOT EXISTS entries_by_expiry ON entries (expires) WHERE expires IS NOT NULL;
CREATE TABLE IF NOT EXISTS events (
    key TEXT, number INTEGER, time REAL, expires REAL, PRIMARY KEY (key, number)
) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""
_LIVE = "space = ? AND (expires IS NULL OR expires > ?)"
_SECONDS_BETWEEN_SWEEPS = 60


class SqliteStore:
    """Each operation takes microseconds, so they run on the event loop."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "state.db"
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._next_sweep = 0.0

    async def get(self, space: str, key: str) -> str | None:
        with self._transaction("DEFERRED") as db:
            return _get(db, space, key)

    async def put(
        self,
        space: str,
        key: str,
        value: str,
        *,
        seconds: float | None = None,
        quota: int | None = None,
        replace: bool = True,
    ) -> bool:
        size = len(key.encode()) + len(value.encode())
        with self._transaction() as db:
            if not replace and _get(db, space, key) is not None:
                return False
            if quota is not None:
                query = f"SELECT total(size) FROM entries WHERE {_LIVE} AND key != ?"
                if db.execute(query, (space, time.time(), key)).fetchone()[0] + size > quota:
                    return False
            expires = None if seconds is None else time.time() + seconds
            row = (space, key, size, expires, value)
            db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", row)
            return True

    async def take(self, space: str, key: str) -> str | None:
        with self._transaction() as db:
            value = _get(db, space, key)
            db.execute("DELETE FROM entries WHERE space = ? AND key = ?", (space, key))
            return value

    async def items(self, space: str) -> dict[str, str]:
        with self._transaction("DEFERRED") as db:
            query = f"SELECT key, value FROM entries WHERE {_LIVE}"
            return dict(db.execute(query, (space, time.time())))

    async def admit(self, key: str, rate: Rate) -> float:
        with self._transaction() as db:
            now = time.time()
            query = "SELECT coalesce(max(number), 0) + 1 FROM events WHERE key = ?"
            [number] = db.execute(query, (key,)).fetchone()
            # The window is full while the event `calls` places back is still inside it.
            back = (key, number - rate.calls)
            row = db.execute(
                "SELECT time FROM events WHERE key = ? AND number = ?", back
            ).fetchone()
            if row and now - rate.seconds < row[0] <= now + 1:  # later: the clock was put back
                return float(row[0] + rate.seconds - now)
            db.execute("DELETE FROM events WHERE key = ? AND number <= ?", back)
            event = (key, number, now, now + rate.seconds)
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", event)
            return 0

    async def aclose(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _transaction(self, mode: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection or self._connect() as db:
                db.execute(f"BEGIN {mode}")
                if mode == "IMMEDIATE" and time.monotonic() > self._next_sweep:
                    self._next_sweep = time.monotonic() + _SECONDS_BETWEEN_SWEEPS
                    db.execute("DELETE FROM entries WHERE expires < ?", (time.time(),))
                    db.execute("DELETE FROM events WHERE expires < ?", (time.time(),))
                yield db
        except (sqlite3.Error, OSError) as error:
            raise StoreUnavailable(
                f"Pegboard cannot use {self._path} ({error}). Check the disk and the folder's "
                "permissions, or set PEGBOARD_HOME to a folder that it can write."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():  # closing an open database's file would drop its locks
            self._path.touch(mode=0o600)
        db = sqlite3.connect(self._path, timeout=10, isolation_level=None, check_same_thread=False)
        for attempts_left in range(100, -1, -1):
            try:
                db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:  # this one does not wait for a lock
                if error.sqlite_errorname != "SQLITE_BUSY" or not attempts_left:
                    raise
                time.sleep(0.02)
        db.execute("PRAGMA synchronous = NORMAL")
        if db.execute("PRAGMA user_version").fetchone()[0] == 0:
            db.executescript(_SCHEMA)
        self._connection = db
        return db


def _get(db: sqlite3.Connection, space: str, key: str) -> str | None:
    query = f"SELECT value FROM entries WHERE {_LIVE} AND key = ?"
    row = db.execute(query, (space, time.time(), key)).fetchone()
    return str(row[0]) if row else None
