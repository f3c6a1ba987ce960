"""What each seed may read. A page that no seed has picked stays queued, and is held from being visited."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from longinus.evidence import Role
from longinus.frontier.queue import LinkKind, Outlink, Route
from longinus.frontier.routes import Arrival, Routes
from longinus.frontier.seeding import Seeding
from longinus.settings import Settings
from longinus.store import site_hits
from longinus.store.database import Database

_OF_SCOPE = "FROM arrivals a JOIN urls u ON u.id = a.url_id WHERE a.scope_id = ?"
_UNPICKED = (
    f"SELECT u.url, role, links_left, a.hops, embedded, u.hops, depth, parent_id, seed_id {_OF_SCOPE} AND picked = 0"
)


class Quota:
    """Under --max-pages-per-seed, a seed picks its next pages only when all that it picked before have ended, nearest
    first and then by URL, so it picks the same pages in every run.

    Under --max-hits-per-seed, a seed that has its hits gives up the pages that it has picked.
    """

    def __init__(self, database: Database, routes: Routes, seeding: Seeding, settings: Settings, keywords: int) -> None:
        self._database, self._routes, self._seeding, self._keywords = database, routes, seeding, keywords
        self._most_pages, self._most_hits = settings.max_pages_per_seed, settings.max_hits_per_seed
        self._lacking: dict[int, set[int]] = {}  # by scope, the keywords that have too few hits
        database.execute("CREATE INDEX IF NOT EXISTS picks ON arrivals (scope_id, picked, hops)")
        database.execute("CREATE INDEX IF NOT EXISTS seeds_by_scope ON seeds (scope_id)")

    def review(self, scope_ids: Iterable[int]) -> None:
        """A scope that has given up may want more: it has gained a seed, or the hunt a keyword or a higher limit."""
        for scope_id in scope_ids:
            self.pick([scope_id])
            if not self._most_pages and self._lacking[scope_id]:
                self._pick(scope_id, self._database.execute(_UNPICKED, (scope_id,)).fetchall())

    def pick(self, scope_ids: Iterable[int], found: Collection[int] | None = None) -> None:
        """After these scopes have gained pages. `found` are the keywords with hits in those, if that is known."""
        for scope_id in scope_ids:
            if self._has_its_hits(scope_id, found):
                self._give_up(scope_id)
                continue
            while self._most_pages and self._pick_round(scope_id, self._most_pages):
                pass

    def pages_left(self) -> int:
        """An estimate, since a page that two seeds lead to counts for each."""
        counts = self._database.execute(
            "SELECT sum(state = 'queued'), sum(picked AND state IN ('read', 'partial')) FROM arrivals "
            "JOIN urls ON id = url_id GROUP BY scope_id HAVING sum(picked AND state = 'queued') > 0"
        )
        most = self._most_pages
        linked = sum(min(queued, max(most - read, 0)) if most else queued for queued, read in counts)
        seeds = self._database.one("SELECT count(*) FROM seeds WHERE final_id IS NULL AND url_id IS NOT NULL")
        return int(linked + seeds)

    def _has_its_hits(self, scope_id: int, found: Collection[int] | None) -> bool:
        if not self._most_hits:
            return False
        if found is None or scope_id not in self._lacking or not self._lacking[scope_id].isdisjoint(found):
            folder = self._seeding.folder_of(scope_id)
            hits = site_hits.in_folder(self._database, scope_id, folder) if folder else ()
            self._lacking[scope_id] = site_hits.lacking(hits, self._keywords, self._most_hits)
        return not self._lacking[scope_id]

    def _give_up(self, scope_id: int) -> None:
        waiting = f"SELECT u.id, u.url {_OF_SCOPE} AND picked = 1 AND u.state = 'queued'"
        # A seed gets its own visit, whoever links to it.
        is_wanted = (
            "EXISTS (SELECT 1 FROM arrivals WHERE url_id = urls.id AND picked = 1) "
            "OR EXISTS (SELECT 1 FROM seeds WHERE url_id = urls.id)"
        )
        for url_id, url in self._database.execute(waiting, (scope_id,)).fetchall():
            self._routes.unpick(url_id, url, scope_id)
            self._database.execute(f"UPDATE urls SET held = 1 WHERE id = ? AND NOT ({is_wanted})", (url_id,))

    def _pick_round(self, scope_id: int, most: int) -> bool:
        execute = self._database.execute
        picked = dict(
            execute(f"SELECT u.state, count(*) {_OF_SCOPE} AND picked = 1 GROUP BY 1", (scope_id,)).fetchall()
        )
        left = most - picked.get("read", 0) - picked.get("partial", 0)
        if "queued" in picked or left <= 0:
            return False
        nearest = self._database.one("SELECT min(hops) FROM arrivals WHERE scope_id = ? AND picked = 0", scope_id)
        rows = execute(f"{_UNPICKED} AND a.hops = ? ORDER BY u.url LIMIT ?", (scope_id, nearest, left)).fetchall()
        self._pick(scope_id, rows)
        return bool(rows)

    def _pick(self, scope_id: int, rows: Iterable[Any]) -> None:
        for url, role, links_left, hops, embedded, *route in rows:
            kind = LinkKind.SITEMAP if role in (Role.SITEMAP, Role.USUAL_SITEMAP) else LinkKind.GIVEN
            self._routes.arrive(
                Outlink(kind, url, role=Role.DOCUMENT),  # a link has earned it a place, whatever its address shows
                Arrival(scope_id, links_left, hops, embedded),
                Route(*route),
            )
