"""A job's places as a to-do list, in a SQLite file beside its save: what its user has ticked, and what has changed."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from longinus.model import LonginusError, State
from longinus.store.database import Database
from longinus.store.sqlite import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS ticks (id TEXT PRIMARY KEY, tick TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS earlier (id TEXT PRIMARY KEY, words TEXT, shown TEXT, urls TEXT, tick TEXT);
CREATE TABLE IF NOT EXISTS places (number INTEGER PRIMARY KEY, id TEXT, words TEXT, shown TEXT, urls TEXT, fate TEXT);
CREATE INDEX IF NOT EXISTS places_by_id ON places (id);
CREATE VIEW IF NOT EXISTS listed AS SELECT p.*, t.tick,
    CASE WHEN fate = 'there' THEN coalesce(t.tick, 'open') WHEN t.tick = 'done' THEN 'gone' ELSE fate END AS status,
    CASE WHEN fate != 'there' OR NOT EXISTS (SELECT 1 FROM meta WHERE key = 'compared') THEN NULL
        WHEN e.id IS NULL THEN 'new' WHEN e.tick = 'done' THEN 'ticked' END AS news
    FROM places p LEFT JOIN ticks t ON t.id = p.id LEFT JOIN earlier e ON e.id = p.id;
"""
_MOST_REDIRECTS = 20

Tick = Literal["open", "done", "kept"]
Status = Literal["open", "done", "kept", "gone", "unchecked"]
News = Literal["new", "ticked"]  # since the run before. The second was ticked then, and is still there.
Fate = Literal["there", "gone", "unchecked"]  # what the hunt itself knows of a place


class Place(NamedTuple):
    id: str  # the same in every run
    words: str  # all that a filter looks at
    shown: dict[str, Any]
    urls: list[str]  # that show it. The first is the page to mend.


@contextmanager
def open_checklist(path: Path) -> Iterator[Checklist]:
    """All that is done with it is one transaction."""
    try:
        with closing(connect(path, _SCHEMA, isolation_level="DEFERRED")) as connection, connection:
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
        """Copies all that was not gone, so that the comparison outlives the earlier job."""
        rows = before._execute("SELECT id, words, shown, urls, tick FROM listed WHERE status != 'gone' ORDER BY number")
        self._connection.executemany("INSERT OR IGNORE INTO earlier VALUES (?, ?, ?, ?, ?)", rows)
        self._execute("INSERT OR IGNORE INTO ticks SELECT id, tick FROM earlier WHERE tick = 'kept'")
        self.set("compared", True)

    def clear(self) -> None:
        """The ticks stay."""
        self._execute("DELETE FROM places")

    def add(self, places: Iterable[tuple[Place, Fate]]) -> None:
        rows = ((id, words, json.dumps(shown), json.dumps(urls), fate) for (id, words, shown, urls), fate in places)
        self._connection.executemany("INSERT INTO places VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def not_found_again(self) -> Iterator[Place]:
        sql = "SELECT id, words, shown, urls FROM earlier WHERE id NOT IN (SELECT id FROM places) ORDER BY rowid"
        return (Place(id, words, json.loads(shown), json.loads(urls)) for id, words, shown, urls in self._execute(sql))

    def tick(self, place_id: str, tick: Tick) -> bool:
        """Whether there is such a place."""
        sql = "INSERT OR REPLACE INTO ticks SELECT id, ? FROM places WHERE id = ?"
        return self._execute(sql, (tick, place_id)).rowcount > 0

    def tick_of(self, place_id: str) -> Tick:
        tick: Tick = (self._execute("SELECT tick FROM ticks WHERE id = ?", (place_id,)).fetchone() or ("open",))[0]
        return tick

    def ticks(self) -> dict[str, Tick]:
        """By id, of the places that are not open."""
        return dict(self._execute("SELECT id, tick FROM ticks WHERE tick != 'open'"))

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
            f"SELECT shown, number, id, status, fate, news, coalesce(tick, 'open') {where} ORDER BY 2 LIMIT ?",
            (*given, most),
        )
        names = ("number", "id", "status", "fate", "news", "tick")
        rows = [json.loads(shown) | dict(zip(names, rest, strict=True)) for shown, *rest in found]
        return rows, self._execute(f"SELECT count(*) {where}", given).fetchone()[0]

    def statuses(self) -> dict[str, str]:
        """By id, the tick or else the news of each place that is there and has either."""
        sql = "SELECT id, coalesce(nullif(status, 'open'), news) AS said FROM listed WHERE fate = 'there'"
        return dict(self._execute(f"{sql} AND said IS NOT NULL"))


def was_seen_whole(database: Database, url: str) -> bool:
    """Whether a hunt knows all that this address shows: it read the page that it leads to, or there is none."""
    for _ in range(_MOST_REDIRECTS):
        state, url = database.execute("SELECT state, redirect_to FROM urls WHERE url = ?", (url,)).fetchone() or (
            "",
            "",
        )
        if state != State.REDIRECT:
            break
    return state in (State.READ, State.MISSING)
