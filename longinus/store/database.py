"""A hunt's database. Between saves everything is one transaction, so that a crash falls back to the last.

A running hunt always speaks to SQLite, since it works on a copy of a save in PostgreSQL. What reads a save, migrates
one or names the table `texts` must be SQL that both take. Flags are 0 and 1, and compared as such.
"""

from __future__ import annotations

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

from longinus.model import LonginusError
from longinus.store.location import Location, in_use, resume_command

FORMAT = 4

# Python 3.10 does not pass SQLite's result code on, only the fixed words that stand for it.
_FAULTS_BEFORE_3_11 = {
    "database is locked": "BUSY",
    "database or disk is full": "FULL",
    "disk I/O error": "IOERR",
    "unable to open database file": "CANTOPEN",
    "attempt to write a readonly database": "READONLY",
}


class Rows(Protocol):
    def __iter__(self) -> Iterator[Any]: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...
    def close(self) -> None: ...


class Database(ABC):
    """Used by the coordinator's thread alone, but for `peek`."""

    def __init__(self, location: Location | None) -> None:
        self.location = location  # None if the hunt is not saved
        self.format = FORMAT  # an older one, if it is only read
        self._last_ids: dict[str, int] = {}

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

    def peek(self, sql: str, *parameters: object) -> Any:
        """As `one`, from any thread."""
        return self.one(sql, *parameters)

    @abstractmethod
    def put(self, table: str, *row: object) -> None:
        """Writes a whole row, in place of any with its primary key."""

    @abstractmethod
    def add(self, table: str, *row: object) -> bool:
        """Writes a whole row, unless there is one with its primary key. True if it did."""

    def next_id(self, table: str, column: str = "id") -> int:
        """We number rows ourselves, so that a transaction that is sent again gives the same rows."""
        number = self._last_ids[table] = self.last_id(table, column) + 1
        return number

    def last_id(self, table: str, column: str = "id") -> int:
        return self._last_ids.get(table) or self.one(f"SELECT max({column}) FROM {table}") or 0

    def define(self, name: str) -> None:  # noqa: B027
        """Runs one of this folder's .sql files, unless all the tables were made with the save."""

    @abstractmethod
    def create_temporary(self, statement: str) -> None:
        """Makes one of the schema's tables for this connection alone, where it hides a saved one of its name."""

    def get(self, key: str, default: Any = None) -> Any:
        value = self.one("SELECT value FROM meta WHERE key = ?", key)
        try:
            return default if value is None else json.loads(value)
        except (ValueError, TypeError):
            raise damaged(self.location, f"its {key} cannot be read") from None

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

    def start_save(self) -> None:
        """As `save`, but it may return while the save is still on its way."""
        self.save()

    def is_saving(self) -> bool:
        """Whether one is on its way. If it has failed, this raises its error."""
        return False

    def await_save(self) -> None:  # noqa: B027
        """Until none is on its way."""

    @abstractmethod
    def close(self) -> None:
        """Drops what was not saved."""


def statements(name: str) -> list[str]:
    """Those of one of this folder's .sql files, without their comments."""
    lines = (files("longinus.store") / name).read_text("utf-8").splitlines()
    return [each.strip() for each in "\n".join(line.partition("--")[0] for line in lines).split(";") if each.strip()]


def storable(text: str) -> str:
    """Neither database takes half a character, which a script or a file's name can hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def check_format(location: Location, version: int) -> None:
    if version > FORMAT:
        raise LonginusError(f"{location} was saved by a newer Longinus (format {version}). Upgrade to open it.")


def damaged(location: Location | None, why: str) -> LonginusError:
    return LonginusError(f"{location} is damaged or is no saved hunt: {why}. Restore it from a copy, or hunt anew.")


def sqlite_fault(error: BaseException) -> str | None:
    """SQLite's own name for the kind of an error, such as BUSY."""
    if code := getattr(error, "sqlite_errorname", None):
        return str(code.split("_")[1])
    return _FAULTS_BEFORE_3_11.get(str(error))


@contextmanager
def explained(save: Location | None) -> Iterator[None]:
    """Turns SQLite's errors into ones that say what to do. PostgreSQL's are so already."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        fault = sqlite_fault(error)
        if fault == "BUSY":
            raise in_use(save) from None
        if not isinstance(save, Path):
            raise LonginusError(f"The hunt's temporary file failed: {error}. Free some space, or set TMPDIR.") from None
        if fault in ("FULL", "IOERR"):
            advice = f"It holds the hunt up to its last save: free some disk space, then `{resume_command(save)}`"
            advice = advice if save.exists() else "Free some disk space"
            raise LonginusError(f"Could not write {save}: {error}. {advice}.") from None
        if fault in ("CANTOPEN", "READONLY"):
            raise LonginusError(f"Cannot write {save}. Check that its folder exists and may be written.") from None
        raise damaged(save, str(error)) from None
