"""The tables behind a new question to a saved hunt.

The answer goes into temporary tables that shadow the saved ones on this connection alone. So whatever reads a hunt's
results from it describes the new question, and the save does not change.
"""

from __future__ import annotations

import json
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from longinus.model import Content, Gap, Match, Page
from longinus.store.database import Database, statements
from longinus.store.matches import add_hit, asides_from, sections_from
from longinus.store.results import pages

# A page that a resumed hunt is trying again is queued, and has its text still.
_PAGES = "main.texts t CROSS JOIN main.urls u WHERE u.id = t.url_id AND u.state IN ('read', 'partial', 'queued')"
_AT_A_TIME = 100


def begin(database: Database) -> None:
    database.execute("DROP TABLE IF EXISTS temp.urls")
    for statement in (*statements("schema.sql"), *statements("matches.sql")):
        if (table := statement.split()[2]) in ("hits", "hit_passages", "near_misses"):
            database.execute(f"DROP TABLE IF EXISTS temp.{table}")
            database.create_temporary(statement)


def texts(database: Database) -> Generator[tuple[int, str, Content], None, None]:
    """The id and URL of each page, and what it says, less its links."""
    its = "(SELECT list FROM sections WHERE url_id = t.url_id), (SELECT lists FROM asides WHERE url_id = t.url_id)"
    columns = f"t.url_id, u.url, coalesce(u.title, ''), t.text, {its}"
    # A few at a time, since a hunt that gains keywords writes meanwhile, and its connection to a server cannot stream.
    sql, url_id = f"SELECT {columns} FROM {_PAGES} AND t.url_id > ? ORDER BY t.url_id LIMIT {_AT_A_TIME}", -1
    while rows := database.execute(sql, (url_id,)).fetchall():
        for url_id, url, title, text, *saved in rows:
            sections, asides = (json.loads(each) if each else () for each in saved)
            yield url_id, url, Content(title, text, sections=sections_from(sections), asides=asides_from(asides))


def lacks_asides(database: Database) -> bool:
    """Whether it has pages that were read before format 4."""
    return database.format < 4 or bool(database.one(f"SELECT 1 FROM {_PAGES} AND u.rule IS NULL LIMIT 1"))


def lacks_html(database: Database) -> bool:
    return bool(database.one(f"SELECT 1 FROM {_PAGES} AND u.format = 'html' AND t.html IS NULL LIMIT 1"))


def lacks_data(database: Database) -> bool:
    return "data" not in database.get("settings", {}).get("look_in", ())


def html(database: Database, url_id: int) -> str:
    return str(database.one("SELECT html FROM texts WHERE url_id = ?", url_id) or "")


def markup(database: Database, url_id: int) -> Any:
    """A page's URL, HTML, other pieces and links, as the tables have them."""
    links = "SELECT targets FROM links WHERE url_id = u.id"
    sql = f"SELECT u.url, t.html, t.pieces, ({links}) FROM texts t JOIN main.urls u ON u.id = t.url_id WHERE u.id = ?"
    return database.execute(sql, (url_id,)).fetchone()


def has_hit(database: Database, url_id: int, match: Match) -> bool:
    return bool(database.one("SELECT 1 FROM hits WHERE url_id = ? AND keyword = ?", url_id, match.keyword))


def add_hits(database: Database, url_id: int, matches: Sequence[Match], room: int) -> Page:
    """As many as there is `room` for count as delivered. Gives their page."""
    for place, match in enumerate(matches):
        add_hit(database, url_id, match, delivered=place < room)
    (page,) = pages(database, "u.id = ?", url_id)
    return page


def hold_back(database: Database, url: str, keyword: int) -> None:
    """For a hit that is past --max-hits."""
    sql = "UPDATE hits SET delivered = 0 WHERE url_id = (SELECT id FROM urls WHERE url = ?) AND keyword = ?"
    database.execute(sql, (url, keyword))


def add_to_hunt(database: Database, url_id: int, matches: Sequence[Match], gap: Gap | None) -> None:
    """For a keyword that the hunt itself has gained. This alone writes the saved tables."""
    for match in matches:
        add_hit(database, url_id, match, delivered=0)
    if matches:
        database.execute("UPDATE links SET has_hit = 1 WHERE url_id = ?", (url_id,))
    if gap:
        database.execute(
            "UPDATE urls SET state = 'partial', reason = ?, detail = ?, evidence = ? WHERE id = ? AND state = 'read'",
            (gap.reason.value, gap.detail, gap.detail, url_id),
        )


def note_unsearched(database: Database, searched_up_to: int, gaps: Mapping[int, Gap]) -> None:
    rest = f"SELECT t.url_id FROM {_PAGES} AND t.url_id > ?"
    if not gaps and database.one(f"{rest} LIMIT 1", searched_up_to) is None:
        return
    database.execute("CREATE TEMP TABLE urls AS SELECT * FROM main.urls")
    database.execute("CREATE UNIQUE INDEX urls_by_key ON urls (id)")
    change = "UPDATE temp.urls SET state = ?, reason = ?, detail = ? WHERE"
    database.execute(f"{change} id IN ({rest})", ("queued", None, None, searched_up_to))
    for url_id, gap in gaps.items():
        database.execute(f"{change} id = ?", ("partial", gap.reason.value, gap.detail, url_id))
