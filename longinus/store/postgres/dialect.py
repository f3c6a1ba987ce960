"""From the SQL and the values that SQLite takes to those that PostgreSQL does."""

from __future__ import annotations

import itertools
import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import Enum
from functools import cache, lru_cache
from typing import Any, NamedTuple

from longinus.store.database import statements, storable

_TYPES = {"INTEGER": "BIGINT", "REAL": "DOUBLE PRECISION", "BLOB": "BYTEA", "TEXT": 'TEXT COLLATE "C"'}
FILES = ("schema.sql", "sites.sql", "matches.sql", "facts.sql", "earlier.sql", "items.sql")
# PostgreSQL's text cannot hold NUL. It is kept as its symbol, and the symbol itself behind a non-character.
_NUL, _ESCAPE = "\u2400", "\ufdd0"
_STORED = re.compile(f"{_ESCAPE}(.)|{_NUL}")
_ESCAPED_NUL = re.compile(r"(\\\\)|\\u0000")  # in JSON, where it is not the end of an escaped backslash


class _Table(NamedTuple):
    columns: list[str]
    key: list[str]
    definition: list[str]


@cache
def _tables() -> dict[str, _Table]:
    """The schema is written once, for SQLite, which is asked what it says."""
    with closing(sqlite3.connect(":memory:")) as model:
        for statement in (each for name in FILES for each in statements(name)):
            model.execute(statement)
        names = [name for (name,) in model.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: _table(model, name) for name in names}


def _table(model: sqlite3.Connection, name: str) -> _Table:
    columns = model.execute(
        'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)', (name,)
    ).fetchall()
    key = [column[0] for column in sorted(columns, key=lambda column: column[4]) if column[4]]
    parts = [
        f"{column} {_TYPES[kind]}" + " NOT NULL" * required + f" DEFAULT {default}" * (default is not None)
        for column, kind, required, default, _ in columns
    ]
    unique = "SELECT c.name FROM pragma_index_list(?) i, pragma_index_info(i.name) c WHERE i.origin = 'u'"
    looked_up = [column for (column,) in model.execute(unique, (name,))]
    # A B-tree refuses a key over 2.7 KB, which a URL may be. A hash index takes any, and we are the only writer.
    if any(kind == "TEXT" and in_key for _, kind, _, _, in_key in columns):
        looked_up.append(key[0])
    else:
        parts.append(f"PRIMARY KEY ({', '.join(key)})")
    hashes = [f"CREATE INDEX {name}_by_{column} ON {name} USING hash ({column})" for column in looked_up]
    return _Table([column[0] for column in columns], key, [f"CREATE TABLE {name} ({', '.join(parts)})", *hashes])


def table_names() -> list[str]:
    return list(_tables())


def columns_and_key(table: str) -> tuple[list[str], list[str]]:
    return _tables()[table][:2]


def definitions() -> Iterator[str]:
    for name in (*FILES, "pages.sql"):
        for statement in statements(name):
            yield from defining(statement)


def defining(statement: str) -> list[str]:
    """One of the schema's statements, as PostgreSQL takes it."""
    if table := re.match(r"CREATE TABLE (?:IF NOT EXISTS )?(\w+)", statement):
        return _tables()[table[1]].definition
    if statement.startswith("ALTER TABLE"):
        return [re.sub("|".join(_TYPES), lambda kind: _TYPES[kind[0]], statement)]
    return [statement]


@cache
def writing(table: str, replace: bool) -> str:
    """Writes a whole row, and says whether it was new."""
    columns, key, _ = _tables()[table]
    values = {column: f"${place}" for place, column in enumerate(columns, 1)}
    row, same_key = ", ".join(values.values()), " AND ".join(f"{column} = {values[column]}" for column in key)
    changed = f"UPDATE {table} SET ({', '.join(columns)}) = ROW({row}) WHERE {same_key} RETURNING 1"
    old = changed if replace else f"SELECT 1 FROM {table} WHERE {same_key}"
    return f"WITH old AS ({old}) INSERT INTO {table} SELECT {row} WHERE NOT EXISTS (SELECT 1 FROM old) RETURNING 1"


def deleting_all(table: str) -> str:
    """Deletes the rows whose keys are in its one parameter, from `as_json`."""
    same = " AND ".join(f"{table}.{column} = keys.{column}" for column in _tables()[table].key)
    return f"DELETE FROM {table} USING json_populate_recordset(NULL::{table}, $1) AS keys WHERE {same}"


def inserting_all(table: str) -> str:
    """Writes the rows in its one parameter, from `as_json`."""
    return f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1)"


def as_json(rows: Sequence[dict[str, Any]]) -> str:
    """NUL is left as it is, for `stored` to replace."""
    text = json.dumps(rows, ensure_ascii=False, check_circular=False, default=lambda blob: "\\x" + blob.hex())
    return _ESCAPED_NUL.sub(lambda found: found[1] or "\0", text) if "\\u0000" in text else text


@lru_cache(512)
def translated(sql: str, schema: str) -> str:
    places = itertools.count(1)
    sql = re.sub(r"\?", lambda _: f"${next(places)}", sql)
    sql = re.sub(r"datetime\((.*?), 'unixepoch'\)", r"to_timestamp(\1)", sql)
    return re.sub(r"\b(main|temp)\.", lambda name: f"{schema}." if name[1] == "main" else "pg_temp.", sql)


def stored(values: Sequence[Any]) -> list[Any]:
    return [_stored(value) for value in values]


def _stored(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str):
        return storable(value).replace(_ESCAPE, _ESCAPE * 2).replace(_NUL, _ESCAPE + _NUL).replace("\0", _NUL)
    return int(value) if isinstance(value, bool) else value


def loaded(row: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(
        _STORED.sub(lambda found: found[1] or "\0", value)
        if isinstance(value, str) and (_NUL in value or _ESCAPE in value)
        else value
        for value in row
    )
