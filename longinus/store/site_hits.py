"""Which site each hit speaks for. One in a document on another site may be a stranger's, and speaks for none."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from longinus import urls
from longinus.model import Strategy
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.store.shares import WHOLE_HOST

_MARKS, MOST_HITS = "marks_offsite", "most_hits"  # in the table `meta`


class SiteHit(NamedTuple):
    """A hit, as one scope has reached it."""

    scope_id: int
    page_id: int  # for a file that pages load, that of one such page
    url_id: int
    url: str
    keyword: int
    hops: int
    is_inside: bool  # any seed's scope
    is_a_linked_document: bool  # and the hunt marks those of other sites

    def is_offsite_for(self, site: str, folder: str) -> bool:
        """A document of one listed site is offsite for the others."""
        return self.is_a_linked_document and not (self.is_inside and _lies_in(self.url, site, folder))


def note_settings(database: Database, settings: Settings) -> None:
    reads_other_sites = settings.strategy in (Strategy.SHALLOW_LINKS, Strategy.FOLLOW_ALL_LINKS)
    database.set(_MARKS, settings.offsite_documents is None and not reads_other_sites)
    database.set(MOST_HITS, settings.max_hits_per_seed)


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


def reached(database: Database, scope_id: int | None = None) -> Iterator[SiteHit]:
    """Once for each scope that has reached it, or only for this one. A file that pages load goes with those pages."""
    is_linked = "embedded = 0 AND coalesce(u.format, 'html') != 'html'" if database.get(_MARKS) else "1 = 0"
    columns = "scope_id, a.url_id, u.id, u.url, h.keyword, a.hops, u.inside"
    hits, picked = "FROM hits h JOIN urls u ON u.id = h.url_id", "WHERE picked = 1"
    picked += f" AND scope_id = {scope_id:d}" if scope_id else ""
    rows = database.execute(
        f"SELECT {columns}, {is_linked} {hits} JOIN arrivals a ON a.url_id = u.id {picked} UNION ALL "
        f"SELECT {columns}, 1 = 0 {hits} JOIN loaded l ON l.url_id = u.id "
        f"JOIN arrivals a ON a.url_id = l.page_id {picked}"
    )
    return map(SiteHit._make, rows.fetchall())


def quote(database: Database, hit: SiteHit) -> str | None:
    snippets = database.one("SELECT snippets FROM hits WHERE url_id = ? AND keyword = ?", hit.url_id, hit.keyword)
    return next(iter(json.loads(snippets)), None)


def lacking(hits: Iterable[SiteHit], keywords: int, enough: int) -> set[int]:
    """The keywords that have too few of these hits."""
    counts = Counter(keyword for keyword, _ in {(hit.keyword, hit.url_id) for hit in hits})
    return {keyword for keyword in range(keywords) if counts[keyword] < enough}


def in_folder(database: Database, scope_id: int, folder: str) -> Iterator[SiteHit]:
    """Those that surely speak for a seed of this scope that answers for this folder."""
    site, reach = database.execute("SELECT site, folder FROM scopes WHERE id = ?", (scope_id,)).fetchone()
    for hit in reached(database, scope_id):
        if (folder in (reach, WHOLE_HOST) or _lies_in(hit.url, site, folder)) and not hit.is_offsite_for(site, folder):
            yield hit


def _lies_in(url: str, site: str, folder: str) -> bool:
    return f".{urls.split(url).site}".endswith(f".{site}") and urls.lies_in(url, folder)
