"""Which site each hit speaks for. One in a document on another site may be a stranger's, and speaks for none."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from longinus import urls
from longinus.model import Strategy
from longinus.settings import Settings
from longinus.store.database import Database

_MARKS = "marks_offsite"  # in the table `meta`


class SiteHits(NamedTuple):
    """By scope and keyword."""

    own: Counter[tuple[int, int]]
    offsite: Counter[tuple[int, int]]


def note_settings(database: Database, settings: Settings) -> None:
    reads_other_sites = settings.strategy in (Strategy.SHALLOW_LINKS, Strategy.FOLLOW_ALL_LINKS)
    database.set(_MARKS, settings.offsite_documents is None and not reads_other_sites)


def is_offsite(database: Database) -> str:
    """SQL on the table `urls u`: whether it was read only for being a linked document."""
    if not database.get(_MARKS):
        return "(1 = 0)"
    embedded = "SELECT 1 FROM arrivals e WHERE e.url_id = u.id AND e.embedded = 1"
    return f"(u.inside = 0 AND coalesce(u.format, 'html') != 'html' AND NOT EXISTS ({embedded}))"


def url_is_offsite(database: Database, url_id: int) -> bool:
    return bool(database.one(f"SELECT 1 FROM urls u WHERE id = ? AND {is_offsite(database)}", url_id))


def offsite_urls(database: Database) -> set[str]:
    """Of those with a hit."""
    sql = f"SELECT url FROM urls u WHERE id IN (SELECT url_id FROM hits) AND {is_offsite(database)}"
    return {url for (url,) in database.execute(sql)}


def counts(database: Database) -> SiteHits:
    """A file that pages load goes with those pages. A document of one listed site is offsite for the others."""
    reached = "FROM hits h JOIN arrivals a ON a.url_id = h.url_id WHERE picked = 1"
    loaded = "FROM hits h JOIN loaded l ON l.url_id = h.url_id JOIN arrivals a ON a.url_id = l.page_id WHERE picked = 1"
    each = "SELECT scope_id, keyword, h.url_id"
    rows = database.execute(
        f"SELECT scope_id, keyword, count(*) FROM ({each} {reached} UNION {each} {loaded}) AS found GROUP BY 1, 2"
    )
    every = Counter({(scope, keyword): count for scope, keyword, count in rows})
    documents = (
        "SELECT a.scope_id, h.keyword, u.url, u.inside, s.site FROM hits h JOIN urls u ON u.id = h.url_id "
        "JOIN arrivals a ON a.url_id = u.id JOIN scopes s ON s.id = a.scope_id "
        "WHERE picked = 1 AND embedded = 0 AND u.format != 'html'"
    )
    offsite = Counter(
        (scope, keyword)
        for scope, keyword, url, inside, site in (database.execute(documents) if database.get(_MARKS) else ())
        if not (inside and f".{urls.split(url).site}".endswith(f".{site}"))
    )
    return SiteHits(every - offsite, offsite)
