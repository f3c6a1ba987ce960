"""Reaches a PostgreSQL server, and says why it cannot."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote

from longinus.model import LonginusError, UsageError, how_to_install
from longinus.store.location import PostgresUrl

try:
    import psycopg as psycopg
    from psycopg import sql
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise LonginusError(f"PostgreSQL needs psycopg, which is not installed. {how_to_install('postgres')}") from None

Connection = psycopg.Connection[tuple[Any, ...]]

# With these, each side notices within a minute that the other's machine has gone, and the lock is freed.
_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_DEFAULTS["tcp_user_timeout"] = 60_000  # ms. No keepalive is sent while a statement is unacknowledged.
_SESSION = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; SET jit = off"


class Unreachable(LonginusError):
    """Another try may do better."""


class NoDatabase(LonginusError):
    pass


def connect(server: PostgresUrl, create: bool = False) -> Connection:
    """In autocommit, with the hunt's schema as the current one. With `create`, what is missing is made."""
    options, schema = _options(server)
    try:
        try:
            connection = _open(options)
        except psycopg.OperationalError as error:
            if isinstance(error, psycopg.errors.ConnectionTimeout) or not _lacks_database(server, options, create):
                raise
            if not create:
                raise NoDatabase(f"There is no saved hunt at {server}. Check the database's name.") from None
            connection = _open(options)
    except psycopg.OperationalError as error:
        advice = "Check that the server runs, and the user and password (which PGPASSWORD may hold)"
        raise Unreachable(f"Cannot connect to {server}: {said(error)}. {advice}.") from None
    except psycopg.Error as error:
        raise UsageError(f"Cannot use {server}: {said(error)}. Check the URL.") from None
    try:
        connection.execute(_SESSION)
        if schema:
            connection.execute(sql.SQL("SET search_path = {}").format(sql.Identifier(schema)))
            if create and connection.execute("SELECT current_schema()").fetchone() == (None,):
                connection.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(schema)))
    except psycopg.Error as error:
        connection.close()
        raise failure(server, error) from None
    return connection


def _options(server: PostgresUrl) -> tuple[dict[str, Any], str | None]:
    head, _, query = server.url.partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    schema = next((unquote(pair[7:]) for pair in pairs if pair.startswith("schema=")), None)
    try:
        given = conninfo_to_dict(f"{head}?" + "&".join(pair for pair in pairs if not pair.startswith("schema=")))
    except (psycopg.Error, ValueError):  # its words may hold the password
        raise UsageError(
            f"{server} is not a URL that PostgreSQL takes. Check its parameters, and write % in a password as %25."
        ) from None
    return _DEFAULTS | {"application_name": "longinus"} | given | {"client_encoding": "UTF8"}, schema


def _open(options: dict[str, Any]) -> Connection:
    return psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **options)


def _lacks_database(server: PostgresUrl, options: dict[str, Any], create: bool) -> bool:
    """Whether that is why a connection failed. The error itself has no code, and may be in any language."""
    if not (name := options.get("dbname")):
        return False
    with suppress(psycopg.OperationalError), _open(options | {"dbname": "postgres"}) as connection:
        if connection.execute("SELECT 1 FROM pg_database WHERE datname = $1", (name,)).fetchone():
            return False
        if create:
            making = sql.SQL("CREATE DATABASE {} ENCODING 'UTF8' TEMPLATE template0").format(sql.Identifier(name))
            try:
                connection.execute(making)
            except (psycopg.errors.DuplicateDatabase, psycopg.errors.UniqueViolation):
                pass
            except psycopg.Error as error:
                advice = f"Have it made, as by `createdb --encoding UTF8 --owner {connection.info.user} {name}`"
                raise LonginusError(f"Cannot create the database of {server}: {said(error)}. {advice}.") from None
        return True
    return False


def said(error: psycopg.Error) -> str:
    return (error.diag.message_primary or " ".join(str(error).split("\n")[0].split())).rstrip(".")


def failure(server: PostgresUrl, error: psycopg.Error) -> LonginusError:
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        advice = "Ask for that right, or name a database or ?schema=NAME of your own"
    else:
        advice = "It holds the hunt up to its last save: mend that, and run the command again, or `longinus resume`"
    return LonginusError(f"PostgreSQL at {server} failed: {said(error)}. {advice}.")


@contextmanager
def translated_errors(server: PostgresUrl) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise failure(server, error) from None
