"""A save in one schema of a PostgreSQL database."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any

from longinus.model import LonginusError
from longinus.store.database import FORMAT, Database, Rows, check_format
from longinus.store.location import PostgresUrl, taken
from longinus.store.migrations import migrate
from longinus.store.postgres import dialect
from longinus.store.postgres.connect import Connection, NoDatabase, connect, failure, psycopg
from longinus.store.postgres.session import Session

_NAMES = "SELECT relname FROM pg_class WHERE relnamespace = to_regnamespace(quote_ident(current_schema()))"


def holds_a_hunt(server: PostgresUrl) -> bool:
    try:
        with closing(connect(server)) as connection, _explained(server):
            return "longinus" in _names(connection)
    except NoDatabase:
        return False


def create(server: PostgresUrl, fill: Callable[[Database], None]) -> Database:
    with _opening(server, create=True) as connection:
        database = _Writer(server, connection)
        _check_room(server, connection)
        database.execute("CREATE TABLE longinus (format INTEGER NOT NULL, stamp TEXT NOT NULL)")
        database.execute("INSERT INTO longinus VALUES (?, '')", (FORMAT,))
        for statement in dialect.definitions():
            database.execute(statement)
        fill(database)
        database.save()
        return database


def resume(server: PostgresUrl) -> Database:
    with _opening(server) as connection:
        _check_hunt(server, connection)
        database = _Writer(server, connection)
        if (version := database.one("SELECT format FROM longinus")) < FORMAT:
            migrate(database, version, lambda statement: list(map(database.execute, dialect.defining(statement))))
            database.execute("UPDATE longinus SET format = ?", (FORMAT,))
            database.save()
        return database


def read(server: PostgresUrl) -> Database:
    with _opening(server) as connection:
        _check_hunt(server, connection)
        return _Reader(server, connection)


@contextmanager
def _explained(server: PostgresUrl) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise failure(server, error) from None


@contextmanager
def _opening(server: PostgresUrl, create: bool = False) -> Iterator[Connection]:
    connection = connect(server, create)
    try:
        with _explained(server):
            yield connection
    except BaseException:
        connection.close()
        raise


def _names(connection: Connection) -> set[str]:
    return {name for (name,) in connection.execute(_NAMES)}


def _check_room(server: PostgresUrl, connection: Connection) -> None:
    names = _names(connection)
    if "longinus" in names:
        raise taken(server)
    if clashes := sorted(names & {*dialect.table_names(), "pages"}):
        raise LonginusError(f"{server} has a table {clashes[0]} already. Name another database, or add ?schema=NAME.")
    if (encoding := connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
        raise LonginusError(f"{server} is in {encoding}, which cannot hold every page. Name a database in UTF8.")


def _check_hunt(server: PostgresUrl, connection: Connection) -> None:
    if "longinus" not in _names(connection):
        raise LonginusError(f"There is no saved hunt at {server}. Check the database and the schema.")
    check_format(server, connection.execute("SELECT format FROM longinus").fetchall()[0][0])


class _Rows:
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
        self._server = server
        self._schema: str = connection.execute("SELECT quote_ident(current_schema())").fetchall()[0][0]
        if not self._schema:
            raise LonginusError(f"{server} has no schema that this user may write. Add ?schema=NAME.")

    def peek(self, sql: str, *parameters: object) -> Any:
        return self.one(sql, *parameters)

    def put(self, table: str, *row: object) -> None:
        self.execute(dialect.writing(table, replace=True), row)

    def add(self, table: str, *row: object) -> bool:
        return bool(self.execute(dialect.writing(table, replace=False), row).fetchone())

    def define(self, name: str) -> None:
        """All the tables were made with the save."""


class _Writer(_Postgres):
    def __init__(self, server: PostgresUrl, connection: Connection) -> None:
        super().__init__(server, connection)
        self._session = Session(server, connection)

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        return _Rows(self._session.run(dialect.translated(sql, self._schema), dialect.stored(parameters)))

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._session.run_many(dialect.translated(sql, self._schema), list(map(dialect.stored, rows)))

    def whole_or_nothing(self) -> AbstractContextManager[None]:
        return self._session.whole_or_nothing()

    @property
    def sound(self) -> bool:
        return self._session.sound

    def save(self) -> None:
        self._session.save()

    def close(self) -> None:
        self._session.close()


class _Reader(_Postgres):
    """It writes only temporary tables."""

    def __init__(self, server: PostgresUrl, connection: Connection) -> None:
        super().__init__(server, connection)
        self._connection, self._cursors = connection, itertools.count()
        connection.prepare_threshold = None  # a prepared statement would not see the table that shadows its own
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        with _explained(self._server):
            cursor = self._connection.execute(dialect.translated(sql, self._schema), dialect.stored(parameters))
            return _Rows(cursor.fetchall() if cursor.rownumber is not None else ())

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        def rows() -> Iterator[Sequence[Any]]:
            name = f"rows_{next(self._cursors)}"
            with _explained(self._server), psycopg.RawServerCursor(self._connection, name) as cursor:
                yield from cursor.execute(dialect.translated(sql, self._schema), dialect.stored(parameters))

        return _Rows(rows())

    def whole_or_nothing(self) -> AbstractContextManager[None]:
        return nullcontext()

    @property
    def sound(self) -> bool:
        return not self._connection.closed

    def save(self) -> None:
        raise AssertionError("A save that is opened for reading does not change.")

    def close(self) -> None:
        self._connection.close()
