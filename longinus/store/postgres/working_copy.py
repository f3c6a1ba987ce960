"""The database of a hunt that is saved in PostgreSQL.

A page takes a dozen statements, and as many round trips would cap a cluster. But the hunt is its save's only writer,
and readers see only whole saves. So it works on a copy in a temporary SQLite file, where triggers note the rows that
change, and each save sends those to the server in a few statements. A thread does that while the hunt goes on.

The pages' texts are too large to copy, and a hunt seldom reads them. They wait here only until they are sent, and a
statement that names their table runs on the server.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import cache
from operator import length_hint
from queue import SimpleQueue
from typing import Any

from longinus.store import sqlite
from longinus.store.database import Database, Rows, explained
from longinus.store.postgres import dialect
from longinus.store.postgres.session import Writer

_TEXTS = "texts"
_NAMES_TEXTS = re.compile(rf"\b{_TEXTS}\b")
_BATCH, _BATCH_CHARACTERS = 2000, 2**22  # rows in one statement, and about how much text

_Statement = tuple[str, str]  # SQL, and its rows as JSON


class WorkingCopy(Database):
    def __init__(self, server: Writer, saved: Database | None = None) -> None:
        """`server` writes the save. `saved` reads it, unless it is empty."""
        super().__init__(server.location)
        self._server, self._local = server, sqlite.empty()
        self._saves: SimpleQueue[tuple[list[_Statement], Future[None]] | None] = SimpleQueue()
        self._saving: Future[None] | None = None  # the last of them, until it is known to have arrived
        try:
            with explained(self.location):
                for name in dialect.FILES:
                    self._local.define(name)
                for table in dialect.table_names():
                    self._follow(table, saved if table != _TEXTS else None)
        except BaseException:
            self._local.close()
            raise
        threading.Thread(target=self._send_saves, name="longinus-save", daemon=True).start()

    def _follow(self, table: str, saved: Database | None) -> None:
        """Copies a table, and from then on notes the key of each row that changes."""
        columns, key = dialect.columns_and_key(table)
        if saved:
            names, places = ", ".join(columns), ", ".join("?" * len(columns))
            with closing(saved.stream(f"SELECT {names} FROM {table}")) as rows:
                self._local.execute_many(f"INSERT INTO {table} ({names}) VALUES ({places})", rows)
        self._local.execute(f"CREATE TABLE changed_{table} AS SELECT {', '.join(key)} FROM {table} WHERE false")
        old, new = (f"({', '.join(f'{row}.{column}' for column in key)})" for row in ("OLD", "NEW"))
        events = {"INSERT": new, "UPDATE": new, f"UPDATE OF {', '.join(key)}": old, "DELETE": old}
        for number, (event, noted) in enumerate(events.items()):
            note = f"INSERT INTO changed_{table} VALUES {noted}"
            self._local.execute(f"CREATE TRIGGER {table}_{number} AFTER {event} ON {table} BEGIN {note}; END")

    def _changes(self) -> tuple[list[str], list[_Statement]]:
        """The tables that have changed, and what does the same to the server's. To send it twice does no harm."""
        tables, statements = [table for (table,) in self._local.execute(_changed_tables())], []
        for table in tables:
            columns, key = dialect.columns_and_key(table)
            changed = f"SELECT DISTINCT * FROM changed_{table}"
            same = " AND ".join(f"{table}.{column} = keys.{column}" for column in key)
            rows = f"SELECT {table}.* FROM ({changed}) keys CROSS JOIN {table} ON {same}"
            statements += [(dialect.deleting_all(table), batch) for batch in self._batches(key, changed)]
            statements += [(dialect.inserting_all(table), batch) for batch in self._batches(columns, rows)]
        return tables, statements

    def _forget_changes(self, tables: list[str]) -> None:
        with self._local.whole_or_nothing():
            for table in tables:
                if table == _TEXTS:
                    self._local.execute(f"DELETE FROM {table}")
                self._local.execute(f"DELETE FROM changed_{table}")

    def _send(self, statements: list[_Statement]) -> None:
        for sql, batch in statements:
            self._server.execute(sql, (batch,))

    def _send_saves(self) -> None:
        while save := self._saves.get():
            statements, outcome = save
            try:
                self._send(statements)
                self._server.save()
            except BaseException as error:
                outcome.set_exception(error)
                return
            outcome.set_result(None)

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
            self.await_save()
            tables, statements = self._changes()
            self._send(statements)
            self._forget_changes(tables)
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
        # Nothing else reaches the server while a save is on its way, and after it the transaction is empty.
        kept = 0 if self._saving else self._server.written
        try:
            with self._local.whole_or_nothing():
                yield
        except BaseException:
            if not self._saving:
                self._server.undo(kept)
            raise

    @property
    def sound(self) -> bool:
        """A save that has failed on its way is left for the next one to tell."""
        return self._local.sound and (bool(self._saving) or self._server.sound)

    def save(self) -> None:
        self.start_save()
        self.await_save()

    def start_save(self) -> None:
        self.await_save()
        tables, statements = self._changes()
        self._saves.put((statements, outcome := Future[None]()))
        self._saving = outcome
        self._forget_changes(tables)
        self._local.save()

    def is_saving(self) -> bool:
        if (saving := self._saving) and saving.done():
            saving.result()
            self._saving = None
        return bool(self._saving)

    def await_save(self) -> None:
        while self.is_saving() and self._saving:
            wait([self._saving], 0.1)  # Ctrl-C cannot break off every wait that has no end

    def close(self) -> None:
        self._saves.put(None)
        with closing(self._local):
            self._server.close()


@cache
def _changed_tables() -> str:
    names = dialect.table_names()
    return " UNION ALL ".join(f"SELECT '{name}' WHERE EXISTS (SELECT 1 FROM changed_{name})" for name in names)
