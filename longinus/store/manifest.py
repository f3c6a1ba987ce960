"""An export's record of which files in its folder are its own, in a small SQLite file there."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from longinus.model import LonginusError
from longinus.store.database import sqlite_fault
from longinus.store.sqlite import connect

# With no journal there is no second file, and the lock is held from the first write to the end.
_OPENING = """
PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS files (folded TEXT PRIMARY KEY, path TEXT NOT NULL, owner TEXT NOT NULL);
COMMIT;
CREATE TEMP TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


class Manifest:
    """For one thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained():
            self._connection = connect(path, _OPENING, seconds=0)

    def holder(self, folded: str) -> Any:
        """The path and the owner of the file that has this name, if letter case is ignored."""
        return self._ask("SELECT path, owner FROM files WHERE folded = ?", folded)

    def add(self, folded: str, path: str, owner: str) -> None:
        self._ask("INSERT INTO files VALUES (?, ?, ?)", folded, path, owner)

    def note(self, key: str, value: str) -> None:
        """For this export only. On disk, since there may be millions."""
        self._ask("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, value)

    def noted(self, key: str) -> str | None:
        row = self._ask("SELECT value FROM notes WHERE key = ?", key)
        return row[0] if row else None

    def close(self) -> None:
        self._connection.close()

    def _ask(self, sql: str, *parameters: str) -> Any:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchone()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:  # else it would be taken for a fault of the save
            why = "another export is writing there" if sqlite_fault(error) == "BUSY" else error
            raise LonginusError(f"Cannot use {self._path}: {why}. Export to another folder.") from None
