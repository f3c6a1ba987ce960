"""--max-pages-per-seed. A seed picks its next pages only when all that it picked before have ended, nearest first and
then by URL, so it picks the same pages in every run."""

from __future__ import annotations

from collections.abc import Iterable

from longinus.frontier.queue import LinkKind, Outlink, Route
from longinus.frontier.routes import Arrival, Routes
from longinus.store.database import Database

_OF_SCOPE = "FROM arrivals a JOIN urls u ON u.id = a.url_id WHERE a.scope_id = ?"


class Quota:
    def __init__(self, database: Database, routes: Routes, most: int) -> None:
        self._database, self._routes, self._most = database, routes, most
        database.execute("CREATE INDEX IF NOT EXISTS picks ON arrivals (scope_id, picked, hops)")

    def pick(self, scope_ids: Iterable[int]) -> None:
        for scope_id in scope_ids:
            while self._pick_round(scope_id):
                pass

    def _pick_round(self, scope_id: int) -> bool:
        execute = self._database.execute
        picked = dict(
            execute(f"SELECT u.state, count(*) {_OF_SCOPE} AND picked = 1 GROUP BY 1", (scope_id,)).fetchall()
        )
        left = self._most - picked.get("read", 0) - picked.get("partial", 0)
        if "queued" in picked or left <= 0:
            return False
        nearest = self._database.one("SELECT min(hops) FROM arrivals WHERE scope_id = ? AND picked = 0", scope_id)
        rows = execute(
            "SELECT u.url, coalesce(role, '') = 'sitemap', links_left, embedded, u.hops, depth, parent_id, seed_id "
            f"{_OF_SCOPE} AND picked = 0 AND a.hops = ? ORDER BY u.url LIMIT ?",
            (scope_id, nearest, left),
        ).fetchall()
        for url, is_sitemap, links_left, embedded, *route in rows:
            self._routes.arrive(
                Outlink(LinkKind.SITEMAP if is_sitemap else LinkKind.GIVEN, url),
                Arrival(scope_id, links_left, nearest, embedded),
                Route(*route),
            )
        return bool(rows)
