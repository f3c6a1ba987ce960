"""The SQLite file of a hunt. Between saves everything is one transaction, so that a crash falls back to the last."""

from __future__ import annotations

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from longinus.model import LonginusError

FORMAT = 1
_APPLICATION = 0x4C4E4753
_CHECKED_WHOLE_UP_TO = 200 * 2**20  # bytes. In a larger file, damage is found when it is met.


class Database:
    """Used by the coordinator's thread alone, but for `peek`."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None, lock: _Lock | None = None) -> None:
        self.path, self._connection, self._lock = path, connection, lock
        self._peeking = threading.Lock()
        self.execute, self.execute_many = connection.execute, connection.executemany

    @classmethod
    def temporary(cls) -> Database:
        """SQLite keeps it in a file without a name, so memory does not grow and nothing is left behind."""
        database = cls(_connect(""), None)
        database._start(_schema())
        return database

    @classmethod
    def create(cls, path: Path, fill: Callable[[Database], None]) -> Database:
        """The file appears only once `fill` has made it a hunt that can be resumed."""
        lock, draft = _Lock(path), Path(f"{path}-new")
        try:
            with explained(path):
                refuse_existing(path)
                # SQLite would replay the log of an earlier file of this name into the new one.
                for leftover in (draft, f"{draft}-journal", f"{path}-wal", f"{path}-shm", f"{path}-journal"):
                    Path(leftover).unlink(missing_ok=True)
                with closing(_connect(str(draft))) as connection:
                    database = cls(connection, path)
                    database._start(_schema())
                    fill(database)
                    connection.execute("COMMIT")
                os.replace(draft, path)
                return cls._writable(path, lock)
        except BaseException:
            draft.unlink(missing_ok=True)
            lock.release()
            raise

    @classmethod
    def resume(cls, path: Path) -> Database:
        cls.read(path).close()
        lock = _Lock(path)
        try:
            with explained(path):
                database = cls._writable(path, lock)
                if path.stat().st_size < _CHECKED_WHOLE_UP_TO and database.one("PRAGMA quick_check(1)") != "ok":
                    database._connection.close()
                    raise damaged(path, "its pages do not fit together")
                return database
        except BaseException:
            lock.release()
            raise

    @classmethod
    def read(cls, path: Path) -> Database:
        """One moment of a save, even while a hunt is writing it."""
        if not path.is_file():
            raise LonginusError(f"There is no saved hunt at {path}. Check the path.")
        with explained(path):
            # Not read-only: such a connection leaves its side files behind, and cannot recover from a crash.
            database = cls(_connect(f"{path.absolute().as_uri()}?mode=rw", uri=True), path)
            try:
                database.execute("BEGIN")
                version = database.one("PRAGMA user_version")
                if database.one("PRAGMA application_id") != _APPLICATION:
                    raise damaged(path, "it is not a file that Longinus wrote")
                if version > FORMAT:
                    raise LonginusError(f"{path} was saved by a newer Longinus (format {version}). Upgrade to open it.")
            except BaseException:
                database.close()
                raise
        return database

    @classmethod
    def _writable(cls, path: Path, lock: _Lock) -> Database:
        database = cls(_connect(str(path)), path, lock)
        database._start("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        return database

    def _start(self, script: str) -> None:
        self._connection.executescript(f"PRAGMA cache_size = -32000; {script}")
        self.execute("BEGIN")

    def one(self, sql: str, *parameters: object) -> Any:
        """The first value of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row and row[0]

    def peek(self, sql: str, *parameters: object) -> Any:
        """As `one`, from any thread."""
        with self._peeking:
            return self.one(sql, *parameters)

    def get(self, key: str, default: Any = None) -> Any:
        value = self.one("SELECT value FROM meta WHERE key = ?", key)
        try:
            return default if value is None else json.loads(value)
        except (ValueError, TypeError):
            raise damaged(self.path, f"its {key} cannot be read") from None

    def set(self, key: str, value: object) -> None:
        upsert = "INSERT INTO meta VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self.execute(upsert, (key, json.dumps(value)))

    @contextmanager
    def whole_or_nothing(self) -> Iterator[None]:
        """Ctrl-C or a filter can raise at any point, and the save that follows must not hold half a page."""
        self.execute("SAVEPOINT page")
        try:
            yield
        except BaseException:
            with suppress(sqlite3.Error):  # after a full disk, SQLite has rolled back already
                self.execute("ROLLBACK TO page")
            raise
        finally:
            with suppress(sqlite3.Error):
                self.execute("RELEASE page")

    @property
    def sound(self) -> bool:
        """False once SQLite has dropped the open transaction, after which what we remember is ahead of the file."""
        return self._connection.in_transaction

    def save(self) -> None:
        with self._peeking:
            self.execute("COMMIT")
            if self.path:
                # So that the one file is whole even if its log is lost, as when it alone is copied.
                self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            self.execute("BEGIN")

    def close(self) -> None:
        """Drops what was not saved."""
        with self._peeking:
            with suppress(sqlite3.Error):
                self._connection.rollback()
                if self._lock:
                    # A file in this mode can be read from a folder that cannot be written.
                    self._connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
            self._connection.close()
        if self._lock:
            self._lock.release()


class _Lock:
    """SQLite's own locking, on a file beside the save: it works on every system, and ends with the process."""

    def __init__(self, save: Path) -> None:
        self._path = Path(f"{save.resolve()}-lock")
        with explained(save):
            self._connection = sqlite3.connect(self._path, 0, isolation_level=None, check_same_thread=False)
            try:
                self._connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
            except sqlite3.Error:
                self._connection.close()
                raise

    def release(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._connection.close()


def _connect(name: str, uri: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(name, 10, isolation_level=None, check_same_thread=False, uri=uri)


def _schema() -> str:
    tables = (files("longinus.store") / "schema.sql").read_text("utf-8")
    return f"BEGIN; PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT}; {tables} COMMIT;"


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise LonginusError(f"{path} exists already. Go on with it by `longinus resume {path}`, or pick another name.")


def damaged(path: Path | None, why: str) -> LonginusError:
    return LonginusError(f"{path} is damaged or is no saved hunt: {why}. Restore it from a copy, or hunt anew.")


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turns SQLite's errors into ones that say what to do."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        why = str(error)
        if "locked" in why:
            raise LonginusError(f"{path} is in use by another hunt. Wait for it to end, or stop it.") from None
        if not path:
            raise LonginusError(f"The hunt's temporary file failed: {why}. Free some space, or set TMPDIR.") from None
        if "full" in why or "I/O" in why:
            advice = f"It holds the hunt up to its last save: free some disk space, then `longinus resume {path}`"
            advice = advice if path.exists() else "Free some disk space"
            raise LonginusError(f"Could not write {path}: {why}. {advice}.") from None
        if "unable to open" in why or "readonly" in why:
            raise LonginusError(f"Cannot write {path}. Check that its folder exists and may be written.") from None
        raise damaged(path, why) from None
