"""Lists that lie in a scratch database, for more results than memory should hold."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from itertools import count
from sqlite3 import Connection
from typing import Any, Generic, TypeVar

from longinus.store import sqlite
from longinus.store.database import explained

T = TypeVar("T")

_TABLES = """
PRAGMA cache_size = -4000;
PRAGMA journal_mode = OFF;
CREATE TABLE items (list INTEGER, key TEXT, item BLOB);
CREATE UNIQUE INDEX in_order ON items (list, key);
BEGIN;
"""


class Spool:
    """Its lists last until it is closed. Only this process can reach what it pickles."""

    def __init__(self) -> None:
        self._connection, self._numbers = sqlite.connect("", _TABLES), count()

    def new_list(self) -> SpooledList[Any]:
        return SpooledList(self._connection, next(self._numbers))

    def close(self) -> None:
        self._connection.close()


class SpooledList(Generic[T]):
    def __init__(self, connection: Connection, number: int) -> None:
        self._execute, self._number, self._length = connection.execute, number, 0

    def add(self, item: T, key: str | None = None) -> None:
        """Items come back in the order of their keys, or else as they came. Of two with one key, the first stays."""
        row = (self._number, f"{self._length:012}" if key is None else key, pickle.dumps(item))
        with explained(None):
            self._length += self._execute("INSERT OR IGNORE INTO items VALUES (?, ?, ?)", row).rowcount

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        with explained(None):
            for (item,) in self._execute("SELECT item FROM items WHERE list = ? ORDER BY key", (self._number,)):
                yield pickle.loads(item)
