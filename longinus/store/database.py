"""A hunt's database. Between saves everything is one transaction, so that a crash falls back to the last.

Its users write only SQL that SQLite and PostgreSQL both take. Flags are 0 and 1, and compared as such.
"""

from __future__ import annotations

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

from longinus.model import LonginusError
from longinus.store.place import Place, in_use

FORMAT = 3


class Rows(Protocol):
    def __iter__(self) -> Iterator[Any]: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...
    def close(self) -> None: ...


class Database(ABC):
    """Used by the coordinator's thread alone, but for `peek`."""

    def __init__(self, path: Place | None) -> None:
        self.path = path
        self._last_ids: dict[str, int] = {}

    @staticmethod
    def temporary() -> Database:
        from longinus.store import sqlite

        return sqlite.temporary()

    @staticmethod
    def create(place: Place, fill: Callable[[Database], None]) -> Database:
        """The save appears only once `fill` has made it a hunt that can be resumed."""
        database: Database = _engine(place).create(place, fill)
        return database

    @staticmethod
    def resume(place: Place) -> Database:
        """Under a lock, and brought up to the current format."""
        database: Database = _engine(place).resume(place)
        return database

    @staticmethod
    def read(place: Place) -> Database:
        """One moment of a save, even while a hunt is writing it."""
        database: Database = _engine(place).read(place)
        return database

    @abstractmethod
    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows: ...

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            self.execute(sql, row)

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        """As `execute`, for more rows than memory may hold."""
        return self.execute(sql, parameters)

    def one(self, sql: str, *parameters: object) -> Any:
        """The first value of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row and row[0]

    @abstractmethod
    def peek(self, sql: str, *parameters: object) -> Any:
        """As `one`, from any thread."""

    @abstractmethod
    def put(self, table: str, *row: object) -> None:
        """Writes a whole row, in place of any with its primary key."""

    @abstractmethod
    def add(self, table: str, *row: object) -> bool:
        """Writes a whole row, unless there is one with its primary key. True if it did."""

    def next_id(self, table: str, column: str = "id") -> int:
        """We number rows ourselves, so that a transaction that is sent again gives the same rows."""
        last = self._last_ids.get(table) or self.one(f"SELECT max({column}) FROM {table}") or 0
        self._last_ids[table] = last + 1
        return last + 1

    @abstractmethod
    def define(self, name: str) -> None:
        """Runs one of this folder's .sql files."""

    def get(self, key: str, default: Any = None) -> Any:
        value = self.one("SELECT value FROM meta WHERE key = ?", key)
        try:
            return default if value is None else json.loads(value)
        except (ValueError, TypeError):
            raise damaged(self.path, f"its {key} cannot be read") from None

    def set(self, key: str, value: object) -> None:
        self.put("meta", key, json.dumps(value))

    @abstractmethod
    def whole_or_nothing(self) -> AbstractContextManager[None]:
        """Ctrl-C or a filter can raise at any point, and the save that follows must not hold half a page."""

    @property
    @abstractmethod
    def sound(self) -> bool:
        """False once the open transaction is lost, after which what we remember is ahead of the save."""

    @abstractmethod
    def save(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Drops what was not saved."""


def _engine(place: Place) -> Any:
    if isinstance(place, Path):
        from longinus.store import sqlite

        return sqlite
    from longinus.store import postgres

    return postgres


def statements(name: str) -> list[str]:
    """Those of one of this folder's .sql files, without their comments."""
    lines = (files("longinus.store") / name).read_text("utf-8").splitlines()
    return [each.strip() for each in "\n".join(line.partition("--")[0] for line in lines).split(";") if each.strip()]


def check_format(place: Place, version: int) -> None:
    if version > FORMAT:
        raise LonginusError(f"{place} was saved by a newer Longinus (format {version}). Upgrade to open it.")


def damaged(path: Place | None, why: str) -> LonginusError:
    return LonginusError(f"{path} is damaged or is no saved hunt: {why}. Restore it from a copy, or hunt anew.")


@contextmanager
def explained(path: Place | None) -> Iterator[None]:
    """Turns SQLite's errors into ones that say what to do. PostgreSQL's are so already."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        why = str(error)
        if "locked" in why:
            raise in_use(path) from None
        if not path:
            raise LonginusError(f"The hunt's temporary file failed: {why}. Free some space, or set TMPDIR.") from None
        if "full" in why or "I/O" in why:
            advice = f"It holds the hunt up to its last save: free some disk space, then `longinus resume {path}`"
            advice = advice if path.exists() else "Free some disk space"
            raise LonginusError(f"Could not write {path}: {why}. {advice}.") from None
        if "unable to open" in why or "readonly" in why:
            raise LonginusError(f"Cannot write {path}. Check that its folder exists and may be written.") from None
        raise damaged(path, why) from None
