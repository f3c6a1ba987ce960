"""The results that a sink has not yet taken. A sink is named by a digest of its URL, and a result is a line of JSON."""

from __future__ import annotations

from longinus.store.database import Database, Rows


def take_over(database: Database, sinks: list[str]) -> int:
    """A sink that is new in this run gets what waited for one that is gone, as when an address is mended.

    Gives how many results still wait for one that is gone.
    """
    new = [sink for sink in sinks if sink not in database.get("sinks", [])]
    gone = f"FROM outbox WHERE sink NOT IN ({','.join('?' * len(sinks))})"
    if new:
        for (line,) in database.execute(f"SELECT line {gone} ORDER BY id", sinks).fetchall():
            for sink in new:
                add(database, sink, line)
        database.execute(f"DELETE {gone}", sinks)
    database.set("sinks", sinks)
    return int(database.one(f"SELECT count(*) {gone}", *sinks))


def add(database: Database, sink: str, line: str) -> None:
    database.put("outbox", database.next_id("outbox"), sink, line)


def count(database: Database, sink: str) -> int:
    return int(database.one("SELECT count(*) FROM outbox WHERE sink = ?", sink))


def oldest(database: Database, sink: str, most: int) -> Rows:
    """The number and the line of each."""
    return database.execute("SELECT id, line FROM outbox WHERE sink = ? ORDER BY id LIMIT ?", (sink, most))


def remove(database: Database, number: int) -> None:
    database.execute("DELETE FROM outbox WHERE id = ?", (number,))
