"""A save in one schema of a PostgreSQL database.

This file creates, resumes and reads one. `connect.py` reaches the server, `session.py` writes and reads there, and
`dialect.py` translates the tables and the statements, which are written once, for SQLite. A hunt itself works on a
copy, which `working_copy.py` keeps in step with the server.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from longinus.model import LonginusError
from longinus.store.database import FORMAT, Database, check_format
from longinus.store.location import PostgresUrl, taken
from longinus.store.migrations import migrate, stand_in
from longinus.store.postgres import dialect
from longinus.store.postgres.connect import Connection, NoDatabase, connect, translated_errors
from longinus.store.postgres.session import ReadOnlySession, Writer
from longinus.store.postgres.working_copy import WorkingCopy

_NAMES = "SELECT relname FROM pg_class WHERE relnamespace = to_regnamespace(quote_ident(current_schema()))"


def holds_a_hunt(server: PostgresUrl) -> bool:
    try:
        with closing(connect(server)) as connection, translated_errors(server):
            return "longinus" in _names(connection)
    except NoDatabase:
        return False


def create(server: PostgresUrl, fill: Callable[[Database], None]) -> Database:
    with _opening(server, create=True) as connection:
        database = Writer(server, connection)
        _check_room(server, connection)
        database.execute("CREATE TABLE longinus (format INTEGER NOT NULL, stamp TEXT NOT NULL)")
        database.execute("INSERT INTO longinus VALUES (?, '')", (FORMAT,))
        for statement in dialect.definitions():
            database.execute(statement)
        copy = WorkingCopy(database)
        try:
            fill(copy)
            copy.save()
        except BaseException:
            copy.close()
            raise
        return copy


def resume(server: PostgresUrl) -> Database:
    with _opening(server) as connection:
        _check_hunt(server, connection)
        database = Writer(server, connection)
        if (version := database.one("SELECT format FROM longinus")) < FORMAT:
            migrate(database, version, lambda statement: list(map(database.execute, dialect.defining(statement))))
            database.execute("UPDATE longinus SET format = ?", (FORMAT,))
            database.save()
        with closing(read(server)) as saved:
            return WorkingCopy(database, saved)


def read(server: PostgresUrl) -> Database:
    with _opening(server) as connection:
        _check_hunt(server, connection)
        database = ReadOnlySession(server, connection)
        stand_in(database, database.one("SELECT format FROM longinus"))
        return database


@contextmanager
def _opening(server: PostgresUrl, create: bool = False) -> Iterator[Connection]:
    connection = connect(server, create)
    try:
        with translated_errors(server):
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
