"""A save in one SQLite file."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from longinus.model import LonginusError
from longinus.store.database import FORMAT, Database, check_format, damaged, explained, statements, storable
from longinus.store.location import taken
from longinus.store.migrations import migrate, stand_in
from longinus.store.side_files import check_side_files, database_beside

_APPLICATION = 0x4C4E4753
_CACHE = "PRAGMA cache_size = -32000;"
_READING_CACHE = "PRAGMA cache_size = -4000;"  # a reader mostly scans, for which a cache does nothing
_LOG_HEADER, _FRAME_HEADER = 32, 24  # bytes, in a write-ahead log. A frame starts with the number of its page.
_CHECKED_WHOLE_UP_TO = 200 * 2**20  # bytes. In a larger file, damage is found when it is met.


def temporary() -> Database:
    """For a hunt that is not saved."""
    database = empty()
    _make_tables(database)
    return database


def empty() -> Database:
    """SQLite keeps it in a file without a name, so memory does not grow and nothing is left behind."""
    return _Sqlite(connect("", f"{_CACHE} PRAGMA journal_mode = MEMORY;"), None)  # no crash is recovered from


def create(path: Path, fill: Callable[[Database], None]) -> Database:
    if other := database_beside(path):
        raise LonginusError(f"The save {other} needs the name {path} while it is in use. Pick another name.")
    check_side_files(path)
    lock, draft = _Lock(path), path.with_name(f".{path.name}.longinus-draft")
    try:
        with explained(path):
            if os.path.lexists(path):
                raise taken(path)
            # SQLite would replay the log of an earlier file of this name into the new one.
            for leftover in (draft, f"{draft}-journal", f"{path}-wal", f"{path}-shm", f"{path}-journal"):
                Path(leftover).unlink(missing_ok=True)
            _make_private(draft, path)
            with closing(connect(draft)) as connection:
                database = _Sqlite(connection, path)
                _make_tables(database)
                fill(database)
                connection.execute("COMMIT")
            os.replace(draft, path)
            return _writable(path, lock)
    except BaseException:
        draft.unlink(missing_ok=True)
        lock.release()
        raise


def _make_private(file: Path, save: Path) -> None:
    """A save holds pages and cookies, so it is for its owner alone. SQLite gives its side files the same mode."""
    try:
        file.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        pass
    except OSError as error:
        advice = "Check that its folder exists, has room and may be written"
        raise LonginusError(f"Cannot write {save}: {error.strerror}. {advice}.") from None


def resume(path: Path) -> Database:
    _checked(path).close()
    lock, database = _Lock(path), None
    try:
        with explained(path):
            database = _writable(path, lock)
            if path.stat().st_size < _CHECKED_WHOLE_UP_TO and database.one("PRAGMA quick_check(1)") != "ok":
                raise damaged(path, "its pages do not fit together")
            if (version := database.one("PRAGMA user_version")) < FORMAT:
                migrate(database, version, database.execute)
                database.execute(f"PRAGMA user_version = {FORMAT}")
                database.save()
            return database
    except BaseException:
        database.close() if database else lock.release()
        raise


def read(path: Path) -> Database:
    database = _checked(path)
    try:
        with explained(path):
            stand_in(database, database.one("PRAGMA user_version"))
    except BaseException:
        database.close()
        raise
    return database


def _checked(path: Path) -> Database:
    if not path.is_file():
        raise LonginusError(f"There is no saved hunt at {path}. Check the path.")
    check_side_files(path)
    with explained(path):
        # Not read-only: such a connection leaves its side files behind, and cannot recover from a crash.
        database = _Sqlite(connect(f"{path.absolute().as_uri()}?mode=rw", _READING_CACHE, uri=True), path)
        try:
            version = database.one("PRAGMA user_version")
            if database.one("PRAGMA application_id") != _APPLICATION or version < 1:
                raise damaged(path, "it is not a file that Longinus wrote")
            check_format(path, version)
            if _is_cut_short(path, database.one("PRAGMA page_size"), database.one("PRAGMA page_count")):
                raise damaged(path, "its end is missing")
        except BaseException:
            database.close()
            raise
    return database


def _is_cut_short(path: Path, page_size: int, pages: int) -> bool:
    """SQLite itself reads the missing part of a last page as zeros. Pages that wait in its log are not missing."""
    if path.stat().st_size >= pages * page_size:
        return False
    logged = set()
    with suppress(FileNotFoundError), open(f"{path.resolve()}-wal", "rb") as log:
        log.seek(_LOG_HEADER)
        while frame := log.read(_FRAME_HEADER + page_size):
            logged.add(int.from_bytes(frame[:4], "big"))
    # The size is asked again, since a hunt that is running may have moved its log into the file.
    return not logged.issuperset(range(path.stat().st_size // page_size + 1, pages + 1))


def _writable(path: Path, lock: _Lock) -> _Sqlite:
    return _Sqlite(connect(path, f"{_CACHE} PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"), path, lock)


def _make_tables(database: Database) -> None:
    database.execute(f"PRAGMA application_id = {_APPLICATION}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for name in ("schema.sql", "sites.sql", "matches.sql", "facts.sql", "earlier.sql", "pages.sql"):
        database.define(name)


class _Sqlite(Database):
    def __init__(self, connection: sqlite3.Connection, path: Path | None, lock: _Lock | None = None) -> None:
        super().__init__(path)
        self._connection, self._lock = connection, lock
        self._peeking = threading.Lock()
        self.execute("BEGIN")

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def peek(self, sql: str, *parameters: object) -> Any:
        with self._peeking:
            return self.one(sql, *parameters)

    def put(self, table: str, *row: object) -> None:
        self.execute(f"INSERT OR REPLACE INTO {table} VALUES (?{', ?' * (len(row) - 1)})", row)

    def add(self, table: str, *row: object) -> bool:
        sql = f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * (len(row) - 1)})"
        return self.execute(sql, row).rowcount > 0

    def define(self, name: str) -> None:
        for statement in statements(name):
            self.execute(statement)

    def create_temporary(self, statement: str) -> None:
        self.execute(statement.replace("TABLE", "TEMP TABLE", 1))

    @contextmanager
    def whole_or_nothing(self) -> Iterator[None]:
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
        with suppress(sqlite3.ProgrammingError):  # it is closed
            return self._connection.in_transaction
        return False

    def save(self) -> None:
        with self._peeking:
            self.execute("COMMIT")
            if self.location:
                # So that the one file is whole even if its log is lost, as when it alone is copied.
                self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            self.execute("BEGIN")

    def close(self) -> None:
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
        _make_private(self._path, save)
        with explained(save):
            self._connection = connect(self._path, "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;", seconds=0)

    def release(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._connection.close()


class _AnyTextConnection(sqlite3.Connection):
    """It takes any text."""

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        try:
            return super().execute(sql, parameters)
        except UnicodeEncodeError:
            if isinstance(parameters, dict):
                return super().execute(sql, {name: _storable(value) for name, value in parameters.items()})
            return super().execute(sql, list(map(_storable, parameters)))


def _storable(value: object) -> Any:
    return storable(value) if isinstance(value, str) else value


def connect(name: str | Path, opening: str = _CACHE, seconds: float = 10, **options: Any) -> sqlite3.Connection:
    """Runs the script `opening`. A lock is waited for up to `seconds`."""
    options = {"isolation_level": None, "factory": _AnyTextConnection} | options
    connection: sqlite3.Connection = sqlite3.connect(name, timeout=seconds, check_same_thread=False, **options)
    try:
        connection.executescript(opening)
    except sqlite3.Error:
        connection.close()
        raise
    return connection
