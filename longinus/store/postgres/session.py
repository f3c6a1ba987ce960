"""The connections to a save: the one that writes it, and any that read it."""

from __future__ import annotations

import itertools
import logging
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from longinus.model import LonginusError
from longinus.settings import seconds_from_environment
from longinus.store.database import Database, Rows
from longinus.store.location import PostgresUrl, in_use, resume_command
from longinus.store.postgres import dialect
from longinus.store.postgres.connect import Connection, Unreachable, connect, failure, psycopg, translated_errors

T = TypeVar("T")

_PATIENCE = "LONGINUS_DATABASE_PATIENCE"
# It refuses a second coordinator. It lasts as long as the session, so a pooler in between must be in session mode.
_LOCK = "SELECT pg_try_advisory_lock(1280198483, hashtext(current_schema()))"
_LOCK_SECONDS = 1.0  # the server takes a moment to notice that a killed hunt is gone
# A table grows faster than the planner learns of it, and no plan may scan one for a few of its rows.
_WRITER = "SET enable_seqscan = off; SET enable_mergejoin = off; SET idle_in_transaction_session_timeout = 0"

log = logging.getLogger("longinus")


class _ServerRows:
    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        self._source, self._rows = rows, map(dialect.loaded, rows)

    def __iter__(self) -> Iterator[Any]:
        return self._rows

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchall(self) -> list[Any]:
        return list(self._rows)

    def close(self) -> None:
        if isinstance(self._source, Generator):
            self._source.close()


class _Postgres(Database):
    def __init__(self, server: PostgresUrl, connection: Connection) -> None:
        super().__init__(server)
        self._server, self._connection = server, connection
        self._schema: str = connection.execute("SELECT quote_ident(current_schema())").fetchall()[0][0]
        if not self._schema:
            raise LonginusError(f"{server} has no schema that this user may write. Add ?schema=NAME.")

    def put(self, table: str, *row: object) -> None:
        self.execute(dialect.writing(table, replace=True), row)

    def add(self, table: str, *row: object) -> bool:
        return bool(self.execute(dialect.writing(table, replace=False), row).fetchone())

    def create_temporary(self, statement: str) -> None:
        for each in dialect.defining(statement):
            self.execute(each.replace("TABLE", "TEMP TABLE", 1))


class Writer(_Postgres):
    """It outlives a restart of the server, by sending its transaction again.

    Each save leaves a new `stamp`. After a break it tells whether that save arrived, or another hunt wrote.
    """

    def __init__(self, server: PostgresUrl, connection: Connection) -> None:
        super().__init__(server, connection)
        self._patience = seconds_from_environment(_PATIENCE, 60)
        self._writes: list[tuple[str, list[list[Any]]]] = []  # since the last save
        self._guard = threading.RLock()
        self._astray = False  # the connection's transaction is not that of `_writes`
        self._saving: str | None = None
        self._sound, self._closed = True, False
        if not self._lock(_LOCK_SECONDS):
            raise in_use(server)
        self._stamp = self._saved_stamp()
        connection.execute("BEGIN")

    def _lock(self, seconds: float) -> bool:
        self._connection.execute(_WRITER)
        self._connection.prepare_threshold = None
        deadline = time.monotonic() + seconds
        while not (locked := self._connection.execute(_LOCK).fetchone() == (True,)) and time.monotonic() < deadline:
            time.sleep(0.05)
        return locked

    def _saved_stamp(self) -> str | None:
        with suppress(psycopg.errors.UndefinedTable):
            return str(self._connection.execute("SELECT stamp FROM longinus").fetchall()[0][0])
        return None

    @property
    def sound(self) -> bool:
        return self._sound and not self._closed

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        sql, values = dialect.translated(sql, self._schema), dialect.stored(parameters)

        def send() -> list[tuple[Any, ...]]:
            cursor = self._connection.execute(sql, values)
            if not sql.startswith("SELECT"):
                self._writes.append((sql, [values]))
            return cursor.fetchall() if cursor.rownumber is not None else []

        return _ServerRows(self._surely(send))

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        sql, values = dialect.translated(sql, self._schema), list(map(dialect.stored, rows))

        def send() -> None:
            self._connection.cursor().executemany(sql, values)
            self._writes.append((sql, values))

        self._surely(send)

    def save(self) -> None:
        def commit() -> None:
            self._saving = uuid.uuid4().hex
            self._connection.execute("UPDATE longinus SET stamp = $1", (self._saving,))
            self._connection.execute("COMMIT")
            self._writes, self._stamp = [], self._saving
            self._connection.execute("BEGIN")

        self._surely(commit)

    @contextmanager
    def whole_or_nothing(self) -> Iterator[None]:
        kept = self.written
        try:
            yield
        except BaseException:
            self.undo(kept)
            raise

    @property
    def written(self) -> int:
        """How many statements the open transaction has."""
        return len(self._writes)

    def undo(self, kept: int) -> None:
        with self._guard:
            self._astray |= len(self._writes) > kept
            del self._writes[kept:]

    def _surely(self, send: Callable[[], T]) -> T:
        with self._guard:
            broke_at = None
            while self._sound and not self._closed:
                try:
                    if self._astray:
                        self._start_over()
                    self._astray = True  # until it has ended: Ctrl-C may come at any point
                    result = send()
                    self._astray = False
                    return result
                except (psycopg.Error, Unreachable) as error:
                    self._sound = False
                    if isinstance(error, psycopg.Error) and not self._connection.closed:
                        raise failure(self._server, error) from None
                    broke_at = broke_at or self._note_break()
                    self._wait(broke_at)
                    self._sound = True
            self._connection.close()
            raise LonginusError(f"The connection to {self._server} is lost. `longinus resume` goes on from its save.")

    def _note_break(self) -> float:
        log.warning("Lost the connection to %s. Trying again for %g s.", self._server, self._patience)
        return time.monotonic()

    def _wait(self, broke_at: float) -> None:
        if time.monotonic() - broke_at >= self._patience:
            raise LonginusError(
                f"{self._server} has not answered for {self._patience:g} s. It holds the hunt up to its last save: "
                f"start the server, then `{resume_command(self._server)}`. "
                f"{_PATIENCE}=SECONDS waits longer."
            )
        time.sleep(0.25)

    def _start_over(self) -> None:
        self._sound = False
        self._connection.close()
        self._connection = connect(self._server)
        if not self._lock(self._patience):  # our own last session may hold it still
            raise in_use(self._server)
        stamp = self._saved_stamp()
        if stamp and stamp == self._saving != self._stamp:
            self._writes, self._stamp = [], stamp
        elif stamp != self._stamp:
            raise LonginusError(f"{self._server} changed while its connection was lost. Go on by `longinus resume`.")
        self._connection.execute("BEGIN")
        for sql, rows in self._writes:
            self._connection.cursor().executemany(sql, rows)
        self._sound = True

    def close(self) -> None:
        """A thread that is waiting for the server is not waited for. It closes the connection if it ever goes on."""
        self._closed = True
        if self._guard.acquire(timeout=_LOCK_SECONDS):
            self._connection.close()
            self._guard.release()


class ReadOnlySession(_Postgres):
    """It writes only temporary tables."""

    def __init__(self, server: PostgresUrl, connection: Connection) -> None:
        super().__init__(server, connection)
        self._cursors = itertools.count()
        connection.prepare_threshold = None  # a prepared statement would not see the table that shadows its own
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        with translated_errors(self._server):
            cursor = self._connection.execute(dialect.translated(sql, self._schema), dialect.stored(parameters))
            return _ServerRows(cursor.fetchall() if cursor.rownumber is not None else ())

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        def rows() -> Iterator[Sequence[Any]]:
            name = f"rows_{next(self._cursors)}"
            with translated_errors(self._server), psycopg.RawServerCursor(self._connection, name) as cursor:
                yield from cursor.execute(dialect.translated(sql, self._schema), dialect.stored(parameters))

        return _ServerRows(rows())

    def whole_or_nothing(self) -> AbstractContextManager[None]:
        return nullcontext()

    @property
    def sound(self) -> bool:
        return not self._connection.closed

    def save(self) -> None:
        raise AssertionError("A save that is opened for reading does not change.")

    def close(self) -> None:
        self._connection.close()
