"""What brings a save of each format to the next, in SQL that both databases take."""

from __future__ import annotations

import json
from collections.abc import Callable

from longinus.model import SNIPPETS
from longinus.rules.harm import guarded_by_token
from longinus.store import earlier, matches, outputs
from longinus.store.database import FORMAT, Database, statements
from longinus.store.earlier import Earlier


def migrate(database: Database, version: int, define: Callable[[str], object]) -> None:
    """From `version` to the current format. `define` runs a CREATE or an ALTER, as the schema's files spell it."""
    for step in (_to_2, _to_3, _to_4)[version - 1 : FORMAT - 1]:
        step(database, define)
    if version == 3:  # an older one got the table as it is now
        define("ALTER TABLE members RENAME COLUMN barren TO fruitless")


def stand_in(database: Database, version: int) -> None:
    """For a save that is only read, and so stays as it is: temporary tables for those that its format lacks."""
    database.format = version
    if version < 3:
        for statement in statements("matches.sql"):
            database.create_temporary(statement)
        matches.from_snippets(database)
    if version < 4:
        for statement in (*statements("facts.sql"), *statements("earlier.sql")):
            database.create_temporary(statement)
        if number := database.get("round"):
            earlier.write_passages(database, _told_sentences(database, number))


def _to_2(database: Database, define: Callable[[str], object]) -> None:
    for statement in (*statements("pages.sql"), "DROP INDEX IF EXISTS fresh_items"):
        define(statement)


def _to_3(database: Database, define: Callable[[str], object]) -> None:
    for column in ("address TEXT", "role TEXT", "signs INTEGER NOT NULL DEFAULT 0"):
        define(f"ALTER TABLE urls ADD COLUMN {column}")
    for statement in (*statements("sites.sql"), *statements("matches.sql")):
        define(statement)
    matches.from_snippets(database)
    # A sitemap that had failed can now be tried again, for the seed that led to it.
    database.execute("UPDATE urls SET role = 'sitemap' WHERE detail LIKE 'a sitemap%'")
    database.execute(
        "UPDATE urls SET again = 1 WHERE role = 'sitemap' AND reason IN ('network', 'timeout', 'http-error')"
    )
    database.execute(
        "INSERT INTO arrivals SELECT u.id, scope_id, links_left, 0, 0, 1 FROM urls u JOIN seeds s ON s.id = u.seed_id "
        "WHERE role = 'sitemap' AND scope_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM arrivals WHERE url_id = u.id)"
    )
    # These readings lack what a page shows of its links, so each page is fetched once more.
    database.execute("DELETE FROM watched")
    # A link that acts by its address is refused when its turn comes. One with a plain token needs its page.
    with_tokens = "SELECT url, targets FROM links JOIN urls ON id = url_id WHERE lower(targets) LIKE '%tok%=%'"
    for page, targets in database.execute(with_tokens).fetchall():
        acting = guarded_by_token([line[1:] for line in targets.split("\n") if line[:1] in "ln"], page)
        database.execute_many(
            "UPDATE urls SET state = 'excluded', reason = 'action', admitted = 1 "
            "WHERE url = ? AND (state = 'queued' OR reason IN ('depth', 'filter', 'scope')) AND hops > 0",
            ((url,) for url in acting),
        )


def _to_4(database: Database, define: Callable[[str], object]) -> None:
    for column in ("rule", "evidence", "flag"):
        define(f"ALTER TABLE urls ADD COLUMN {column} TEXT")
    for statement in (*statements("facts.sql"), *statements("earlier.sql")):
        define(statement)
    if number := database.get("round"):
        earlier.write(database, _told_sentences(database, number))
        database.execute("DELETE FROM meta WHERE key LIKE 'gone %'")
        database.execute("DELETE FROM untold WHERE kind = 'gone'")
    define("DROP TABLE passages")
    # These readings lack what today's rules ask of a page, so each is fetched once more.
    database.execute("DELETE FROM watched")


def _told_sentences(database: Database, number: int) -> Earlier:
    """An older watch kept each sentence that it had ever told, for as long as its page had the keyword."""
    keywords, before = [each[0] for each in database.get("keywords")], Earlier(came_to_an_end=number > 1)
    stored = "SELECT count(*) FROM hit_passages p WHERE p.url_id = h.url_id AND p.keyword = h.keyword"
    rows = database.execute(f"SELECT url, keyword, state, delivered, ({stored}) FROM hits h JOIN urls ON id = url_id")
    hits = {(url, keywords[keyword]): rest for url, keyword, *rest in rows.fetchall()}
    broken_off = outputs.were_broken_off(database)
    for url, keyword, sentence, first_seen in database.execute("SELECT * FROM passages").fetchall():
        state, delivered, count = hits.get((url, keyword), (None, 1, 0))
        is_told = delivered and not broken_off
        # The hit's own passages go into the next round. Before format 3 it had only the first few.
        is_replaced = state == "read" and count != SNIPPETS and (is_told or delivered == 2)
        if (is_told or first_seen != number) and not is_replaced:
            before.add(url, keyword, [sentence])
    untold = {line for (line,) in database.execute("SELECT line FROM untold WHERE kind = 'gone'").fetchall()}
    for (saved,) in database.execute("SELECT value FROM meta WHERE key LIKE 'gone %'").fetchall():
        lost, sentences = json.loads(saved)
        if broken_off or json.dumps(lost) in untold:
            before.add(lost["url"], lost["keyword"], (sentence for sentence, _ in sentences))
    return before
