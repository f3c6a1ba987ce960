"""The database of a hunt that is saved in PostgreSQL.

A page takes a dozen statements, and as many round trips would cap a cluster. But the hunt is its save's only writer,
and readers see only whole saves. So it works on a copy in a temporary SQLite file, where triggers note the rows that
change, and each save sends those to the server in a few statements.

The pages' texts are too large to copy, and a hunt seldom reads them. They wait here only until they are sent, and a
statement that names their table runs on the server.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from operator import length_hint
from typing import Any

from longinus.store import sqlite
from longinus.store.database import Database, Rows, explained
from longinus.store.postgres import dialect

_TEXTS = "texts"
_NAMES_TEXTS = re.compile(rf"\b{_TEXTS}\b")
_BATCH, _BATCH_CHARACTERS = 2000, 2**22  # rows in one statement, and about how much text


class WorkingCopy(Database):
    def __init__(self, server: Database, saved: Database | None = None) -> None:
        """`server` writes the save. `saved` reads it, unless it is empty."""
        super().__init__(server.location)
        self._server, self._local = server, sqlite.empty()
        try:
            with explained(self.location):
                for name in dialect.FILES:
                    self._local.define(name)
                for table in dialect.table_names():
                    self._follow(table, saved if table != _TEXTS else None)
        except BaseException:
            self._local.close()
            raise

    def _follow(self, table: str, saved: Database | None) -> None:
        """Copies a table, and from then on notes the key of each row that changes."""
        columns, key = dialect.columns_and_key(table)
        if saved:
            names, places = ", ".join(columns), ", ".join("?" * len(columns))
            with closing(saved.stream(f"SELECT {names} FROM {table}")) as rows:
                self._local.execute_many(f"INSERT INTO {table} ({names}) VALUES ({places})", rows)
        self._local.execute(f"CREATE TABLE changed_{table} AS SELECT {', '.join(key)} FROM {table} WHERE false")
        old, new = (f"({', '.join(f'{row}.{column}' for column in key)})" for row in ("OLD", "NEW"))
        for event, keys in (("INSERT", new), ("UPDATE", f"{old}, {new}"), ("DELETE", old)):
            note = f"INSERT INTO changed_{table} VALUES {keys}"
            self._local.execute(f"CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN {note}; END")

    def _send(self) -> None:
        """What Ctrl-C cuts short is sent again, which does no harm."""
        for table in dialect.table_names():
            if not self._local.one(f"SELECT 1 FROM changed_{table} LIMIT 1"):
                continue
            columns, key = dialect.columns_and_key(table)
            changed = f"SELECT DISTINCT * FROM changed_{table}"
            for keys in self._batches(key, changed):
                self._server.execute(dialect.deleting_all(table), (keys,))
            same = " AND ".join(f"{table}.{column} = keys.{column}" for column in key)
            for rows in self._batches(columns, f"SELECT {table}.* FROM ({changed}) keys CROSS JOIN {table} ON {same}"):
                self._server.execute(dialect.inserting_all(table), (rows,))
            with self._local.whole_or_nothing():
                if table == _TEXTS:
                    self._local.execute(f"DELETE FROM {table}")
                self._local.execute(f"DELETE FROM changed_{table}")

    def _batches(self, columns: Sequence[str], sql: str) -> Iterator[str]:
        with closing(self._local.execute(sql)) as rows:
            batch, size = [], 0
            for row in rows:
                batch.append(dict(zip(columns, row, strict=True)))
                size += sum(map(length_hint, row))
                if len(batch) >= _BATCH or size >= _BATCH_CHARACTERS:
                    yield dialect.as_json(batch)
                    batch, size = [], 0
            if batch:
                yield dialect.as_json(batch)

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        if _TEXTS in sql and _NAMES_TEXTS.search(sql):
            self._send()
            return self._server.execute(sql, parameters)
        return self._local.execute(sql, parameters)

    def peek(self, sql: str, *parameters: object) -> Any:
        return self._local.peek(sql, *parameters)

    def put(self, table: str, *row: object) -> None:
        self._local.put(table, *row)

    def add(self, table: str, *row: object) -> bool:
        return self._local.add(table, *row)

    def create_temporary(self, statement: str) -> None:
        self._local.create_temporary(statement)

    @contextmanager
    def whole_or_nothing(self) -> Iterator[None]:
        with self._server.whole_or_nothing(), self._local.whole_or_nothing():
            yield

    @property
    def sound(self) -> bool:
        return self._server.sound and self._local.sound

    def save(self) -> None:
        self._send()
        self._server.save()
        self._local.save()

    def close(self) -> None:
        with closing(self._local):
            self._server.close()
