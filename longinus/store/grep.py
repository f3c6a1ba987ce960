"""The tables behind a new question to a saved hunt.

The answer goes into temporary tables that shadow the saved ones on this connection alone. So whatever reads a hunt's
results from it describes the new question, and the save does not change.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from longinus.model import Gap, Match
from longinus.store.database import Database, Rows

# A page that a resumed hunt is trying again is queued, and has its text still.
_PAGES = "main.texts t CROSS JOIN main.urls u WHERE u.id = t.url_id AND u.state IN ('read', 'partial', 'queued')"


def begin(database: Database) -> None:
    database.execute("DROP TABLE IF EXISTS temp.urls")
    database.execute("DROP TABLE IF EXISTS temp.hits")
    _shadow(database, "hits", "url_id, keyword", "false")


def texts(database: Database) -> Rows:
    """The id, title and text of each page."""
    return database.stream(f"SELECT t.url_id, coalesce(u.title, ''), t.text FROM {_PAGES} ORDER BY t.url_id")


def lacks_html(database: Database) -> bool:
    return bool(database.one(f"SELECT 1 FROM {_PAGES} AND u.format = 'html' AND t.html IS NULL LIMIT 1"))


def markup(database: Database, url_id: int) -> Any:
    """A page's URL, HTML, other pieces and links, as the tables have them."""
    links = "SELECT targets FROM links WHERE url_id = u.id"
    sql = f"SELECT u.url, t.html, t.pieces, ({links}) FROM texts t JOIN main.urls u ON u.id = t.url_id WHERE u.id = ?"
    return database.execute(sql, (url_id,)).fetchone()


def add_hits(database: Database, url_id: int, matches: Sequence[Match], room: int) -> Any:
    """As many as there is `room` for count as delivered. Gives their page's URL, hops, parent, seed and tag."""
    add = "INSERT INTO temp.hits VALUES (?, ?, ?, ?, ?, ?)"
    for place, (keyword, times, snippets, marks, _) in enumerate(matches):
        database.execute(add, (url_id, keyword, times, json.dumps(snippets), json.dumps(marks), place < room))
    route = "u.url, u.hops, (SELECT url FROM main.urls WHERE id = u.parent_id), s.url, s.tag"
    sql = f"SELECT {route} FROM main.urls u JOIN seeds s ON s.id = u.seed_id WHERE u.id = ?"
    return database.execute(sql, (url_id,)).fetchone()


def note_unsearched(database: Database, searched_up_to: int, gaps: Mapping[int, Gap]) -> None:
    rest = f"SELECT t.url_id FROM {_PAGES} AND t.url_id > ?"
    if not gaps and database.one(f"{rest} LIMIT 1", searched_up_to) is None:
        return
    _shadow(database, "urls", "id", "true")
    change = "UPDATE temp.urls SET state = ?, reason = ?, detail = ? WHERE"
    database.execute(f"{change} id IN ({rest})", ("queued", None, None, searched_up_to))
    for url_id, gap in gaps.items():
        database.execute(f"{change} id = ?", ("partial", gap.reason.value, gap.detail, url_id))


def _shadow(database: Database, table: str, key: str, where: str) -> None:
    database.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table} WHERE {where}")
    database.execute(f"CREATE UNIQUE INDEX {table}_by_key ON {table} ({key})")
