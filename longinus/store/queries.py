"""What a resumed hunt, a report, an export or a server asks about a hunt's seeds, pages and hits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from longinus.model import Hit, Page, State
from longinus.query.keywords import Keyword
from longinus.store import results
from longinus.store.database import Database
from longinus.task import Origin, Scope

_STORED = "FROM urls u JOIN texts t ON t.url_id = u.id WHERE u.state IN ('read', 'partial')"


class Depth(NamedTuple):
    """How many pages there are at one distance from their seeds."""

    hops: int
    with_hits: int
    without: int
    not_read: int


def typed_seeds(database: Database) -> list[str]:
    return [url for (url,) in database.execute("SELECT given FROM seeds WHERE origin != ?", (Origin.SEARCH,))]


def has_seeds(database: Database, given: set[str]) -> bool:
    """Whether these are the hunt's typed seeds. Those of an archive are among the ones that list its pages."""
    sql = "SELECT given FROM seeds WHERE origin IN (?, ?)"
    visited = {url for (url,) in database.execute(sql, (Origin.TYPED, Origin.BARE))}
    return visited <= given <= set(typed_seeds(database))


def is_interrupted(database: Database) -> bool:
    """Whether it has pages to read or hits to deliver."""
    is_queued = database.one("SELECT 1 FROM urls WHERE state = 'queued' AND held = 0 LIMIT 1")
    return bool(is_queued or database.one("SELECT 1 FROM hits WHERE delivered = 0 LIMIT 1"))


def seed_urls(database: Database, but: Origin | None = None) -> list[str]:
    rows = database.execute("SELECT url, origin FROM seeds ORDER BY id")
    return list(dict.fromkeys(url for url, origin in rows if origin != but))


def seed_scopes(database: Database) -> dict[str, Scope]:
    """Of the seeds that have found their place."""
    rows = database.execute("SELECT url, site, folder, guarded FROM seeds JOIN scopes s ON s.id = scope_id")
    return {url: Scope(site, folder, bool(guarded)) for url, site, folder, guarded in rows}


def seed_page(database: Database) -> Page | None:
    """The page at which a hunt of one page ended."""
    ends = ("u.state IN ('read', 'partial')", "u.id IN (SELECT final_id FROM seeds)", "u.state != 'redirect'")
    return next((page for where in ends for page in results.pages(database, where)), None)


def pages_in(database: Database, *states: State) -> Iterator[Page]:
    return results.pages(database, f"u.state IN ({', '.join('?' * len(states))})", *states)


def counted_pages(database: Database) -> Iterator[Page]:
    """All but sitemaps, and the files that pages only load."""
    return results.pages(database, "u.state != 'excluded' OR u.reason IS NOT NULL")


def last_visit_time(database: Database) -> Any:
    return database.one("SELECT max(ended_at) FROM urls")


def depths(database: Database) -> list[Depth]:
    rows = database.execute(
        "SELECT hops, count(*) FILTER (WHERE seen AND hit), count(*) FILTER (WHERE seen AND NOT hit), "
        "count(*) FILTER (WHERE NOT seen) FROM (SELECT hops, state IN ('read', 'partial') AS seen, "
        "EXISTS (SELECT 1 FROM hits WHERE url_id = id) AS hit "
        "FROM urls WHERE state IN ('read', 'partial', 'unread', 'queued')) AS counted GROUP BY hops ORDER BY hops"
    )
    return [Depth(*row) for row in rows]


def title_and_parent(database: Database, url: str) -> tuple[str | None, str | None]:
    sql = "SELECT u.title, parent.url FROM urls u LEFT JOIN urls parent ON parent.id = u.parent_id WHERE u.url = ?"
    return database.execute(sql, (url,)).fetchone() or (None, None)


def redirect_of(database: Database, url: str) -> Any:
    return database.one("SELECT redirect_to FROM urls WHERE url = ?", url)


def is_public_only(database: Database, url: str) -> bool:
    """Whether the hunt kept this page from private addresses."""
    sql = "SELECT min(guarded) FROM arrivals a JOIN scopes s ON s.id = scope_id JOIN urls u ON u.id = url_id"
    return bool(database.one(f"{sql} WHERE u.url = ?", url) != 0)


def has_hit(database: Database, url: str) -> bool:
    return bool(database.one("SELECT 1 FROM hits WHERE url_id = (SELECT id FROM urls WHERE url = ?)", url))


def count_hits(database: Database) -> int:
    return int(database.one("SELECT count(*) FROM hits"))


def hits(database: Database, keywords: Sequence[Keyword], most: int | None = None) -> Iterator[Hit]:
    """Without their pages' texts. With `most`, those that were not delivered are the first to be left out."""
    order = "1, 2" if most is None else f"delivered = 1 DESC, 1, 2 LIMIT {most}"
    return (hit for _, hit in results.hits(database, keywords, "true", with_text=False, order=order))


def keyed_hits(database: Database, keywords: Sequence[Keyword]) -> Iterator[tuple[tuple[int, int], Hit]]:
    """Without their pages' texts, each with the id of its URL and the place of its keyword."""
    return results.hits(database, keywords, "true", with_text=False)


def with_texts(database: Database, hits: Iterable[Hit]) -> Iterator[Hit]:
    stored = lru_cache(1)(lambda url: stored_text(database, url))  # the hits of one page share its text
    for hit in hits:
        text, html, _ = stored(hit.url)
        yield replace(hit, text=hit.text or text, _html=html, _marks=hit._marks)


def text_lengths(database: Database) -> tuple[int, float, dict[int, int]]:
    """How many texts there are, their mean length, and by its URL's id the length of each that has a hit."""
    count, mean = database.execute("SELECT count(*), avg(length(text)) FROM texts").fetchone()
    with_hits = database.execute("SELECT url_id, length(text) FROM texts WHERE url_id IN (SELECT url_id FROM hits)")
    return count, float(mean or 1), dict(with_hits.fetchall())


def count_stored(database: Database) -> int:
    """A page is stored if it was read, and the save has its text."""
    return int(database.one(f"SELECT count(*) {_STORED}"))


def is_stored(database: Database, url: str) -> bool:
    return bool(database.one(f"SELECT 1 {_STORED} AND u.url = ?", url))


def stored_titles(database: Database) -> Iterable[tuple[str, str | None]]:
    """By URL, so that the order does not depend on the timing of the hunt."""
    return database.stream(f"SELECT u.url, u.title {_STORED} ORDER BY u.url")


def stored_text(database: Database, url: str) -> tuple[str, str | None, str | None]:
    """A page's text, and under --keep-html its HTML and its other pieces as JSON."""
    sql = "SELECT text, html, pieces FROM texts WHERE url_id = (SELECT id FROM urls WHERE url = ?)"
    return database.execute(sql, (url,)).fetchone() or ("", None, None)
