"""A job's places as a to-do list, in a SQLite file beside its save: what its user has ticked, and what has changed."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import starmap
from pathlib import Path
from typing import Any, Literal, NamedTuple

from longinus.model import LonginusError
from longinus.store.sqlite import connect

# `urls` and `wordings` are JSON: the pages that show a place, and what each of them says.
_TABLES = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS ticks (id TEXT PRIMARY KEY, tick TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS earlier (id TEXT PRIMARY KEY, words TEXT, shown TEXT, urls TEXT, tick TEXT);
"""
# The places of an older server's file are made again, from the job's save and its earlier ones.
_TO_VERSION_1 = """
BEGIN;
ALTER TABLE earlier ADD COLUMN wordings TEXT;
DROP VIEW IF EXISTS listed;
DROP TABLE IF EXISTS places;
DELETE FROM meta WHERE key IN ('lines', 'rests until');
CREATE TABLE places (
    number INTEGER PRIMARY KEY, id TEXT, words TEXT, shown TEXT, urls TEXT, wordings TEXT,
    fate TEXT, news TEXT, earlier_tick TEXT
);
CREATE INDEX places_by_id ON places (id);
CREATE VIEW listed AS SELECT p.*, t.tick AS own_tick, coalesce(t.tick, nullif(earlier_tick, 'done'), 'open') AS tick,
    CASE WHEN fate = 'there' THEN coalesce(t.tick, nullif(earlier_tick, 'done'), 'open')
        WHEN t.tick = 'done' THEN 'gone' ELSE fate END AS status
    FROM places p LEFT JOIN ticks t ON t.id = p.id;
PRAGMA user_version = 1;
COMMIT;
"""

Tick = Literal["open", "done", "kept"]
Status = Literal["open", "done", "kept", "gone", "unchecked"]
# Since the run before. The second was ticked then, and is still there. The last is on pages that it had not read.
News = Literal["new", "ticked", "first_seen"]
Fate = Literal["there", "gone", "unchecked"]  # what the hunt itself knows of a place


class Place(NamedTuple):
    """A passage, on those of its pages that share a fate and a tick."""

    id: str
    shown: dict[str, Any]
    wordings: dict[str, str]  # by URL, what each page says. The first is the page to mend.
    fate: Fate = "there"
    news: News | None = None
    earlier_tick: Tick = "open"


@contextmanager
def open_checklist(path: Path) -> Iterator[Checklist]:
    """All that is done with it is one transaction."""
    try:
        with closing(connect(path, _TABLES, isolation_level="DEFERRED")) as connection, connection:
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                connection.executescript(_TO_VERSION_1)
            yield Checklist(connection)
    except sqlite3.DatabaseError as error:
        raise LonginusError(f"The server cannot keep this job's list of places: {error}. Check its disk.") from None


class Checklist:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._execute = connection, connection.execute

    def get(self, key: str) -> Any:
        return json.loads((self._execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone() or ("null",))[0])

    def set(self, key: str, value: object) -> None:
        self._execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def inherit(self, before: Checklist) -> None:
        """Copies all that was not gone, with its last tick, so that the comparison outlives the earlier job."""
        columns = "id, shown, urls, wordings, coalesce(own_tick, earlier_tick)"
        rows = before._execute(f"SELECT {columns} FROM listed WHERE fate != 'gone' ORDER BY number")
        self._connection.executemany(
            "INSERT OR IGNORE INTO earlier (id, shown, urls, wordings, tick) VALUES (?, ?, ?, ?, ?)", rows
        )
        self.set("compared", True)

    def earlier(self) -> Iterator[Place]:
        for place_id, *saved, tick in self._execute(
            "SELECT id, shown, urls, wordings, tick FROM earlier ORDER BY rowid"
        ):
            yield Place(place_id, *_loaded(*saved), earlier_tick=tick or "open")

    def fill(self, places: Iterable[tuple[Place, str]]) -> None:
        """Each comes with all the words that a filter looks at. The ticks stay."""
        self._execute("DELETE FROM places")
        self._connection.executemany(
            "INSERT INTO places VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", starmap(_saved, places)
        )

    def places(self) -> Iterator[tuple[Place, Status]]:
        rows = self._execute(
            "SELECT id, shown, urls, wordings, fate, news, earlier_tick, status FROM listed ORDER BY number"
        )
        for place_id, *saved, fate, news, earlier_tick, status in rows:
            yield Place(place_id, *_loaded(*saved), fate, news, earlier_tick), status

    def tick(self, place_id: str, tick: Tick) -> bool:
        """Whether there is such a place."""
        sql = "INSERT OR REPLACE INTO ticks SELECT id, ? FROM places WHERE id = ?"
        return self._execute(sql, (tick, place_id)).rowcount > 0

    def tick_of(self, place_id: str) -> Tick:
        tick: Tick = (self._execute("SELECT tick FROM listed WHERE id = ?", (place_id,)).fetchone() or ("open",))[0]
        return tick

    def ticks(self) -> dict[str, Tick]:
        """By id, of the places that are not open."""
        return dict(self._execute("SELECT id, tick FROM listed WHERE tick != 'open'"))

    def counts(self) -> dict[str, int]:
        """For each status and each kind of news that a place has."""
        counts = dict(self._execute("SELECT status, count(*) FROM listed GROUP BY 1"))
        return counts | dict(self._execute("SELECT news, count(*) FROM listed WHERE news IS NOT NULL GROUP BY 1"))

    def rows(
        self, show: Status | News | None, words: list[str], after: int, most: int, on: Collection[str] | None = None
    ) -> tuple[list[dict[str, Any]], int]:
        """The first rows with all these `words` that follow the `number` `after`, and how many such rows there are.

        With `on`, only those that one of these addresses shows.
        """
        where = "FROM listed WHERE number > ? AND coalesce(?, status) IN (status, news)"
        where += " AND instr(words, ?)" * len(words)
        given = [after, show, *words]
        if on is not None:
            where += " AND EXISTS (SELECT 1 FROM json_each(urls) WHERE value IN (SELECT value FROM json_each(?)))"
            given.append(json.dumps(list(on)))
        found = self._execute(
            f"SELECT shown, number, id, status, fate, news, tick {where} ORDER BY 2 LIMIT ?",
            (*given, most),
        )
        names = ("number", "id", "status", "fate", "news", "tick")
        rows = [json.loads(shown) | dict(zip(names, rest, strict=True)) for shown, *rest in found]
        return rows, self._execute(f"SELECT count(*) {where}", given).fetchone()[0]


def _saved(place: Place, words: str) -> tuple[Any, ...]:
    """Most pages say just what their place shows."""
    text = "".join(place.shown["pieces"])
    wordings = {url: wording for url, wording in place.wordings.items() if wording != text}
    return place.id, words, *map(json.dumps, (place.shown, list(place.wordings), wordings)), *place[3:]


def _loaded(shown: str, urls: str, wordings: str | None) -> tuple[dict[str, Any], dict[str, str]]:
    fields = json.loads(shown)
    return fields, dict.fromkeys(json.loads(urls), "".join(fields["pieces"])) | json.loads(wordings or "{}")
