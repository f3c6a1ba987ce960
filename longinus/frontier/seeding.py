"""Puts seeds into the frontier, and gives each its scope once it is known where it leads."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from longinus import urls
from longinus.evidence import Role
from longinus.frontier import fragments
from longinus.frontier.queue import UNLIMITED, Admission, LinkKind, Outlink, Queue, Route
from longinus.frontier.routes import Arrival, Routes
from longinus.gate import FILTERED, Gate, scope_of
from longinus.model import Reason, Ruling, State
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.store.shares import KEEPS_TO_SHARES, Neighbours
from longinus.task import Origin, Scope, Seed, Visit

_SEEN = Ruling("seen", State.EXCLUDED, Reason.FILTER, "the save of Longinus 1.1 had seen it")

log = logging.getLogger("longinus")


class Seeding:
    def __init__(self, database: Database, queue: Queue, routes: Routes, gate: Gate, settings: Settings) -> None:
        self._database, self._queue, self._routes, self._gate, self._settings = database, queue, routes, gate, settings

    def plant(self, seeds: Iterable[Seed]) -> None:
        """What the user typed always passes. Their filter has a say in what a search engine found."""
        for seed in seeds:
            url = urls.canonical(seed.url)
            fragments.remember(self._database, seed.url)
            if seed.origin == Origin.SEARCH and self._gate.filters(url):
                self.leave_out([url], FILTERED)
            elif seed_id := self._add(seed._replace(url=url)):
                route = Route(0, 0, None, seed_id)
                if url_id := self._queue.id_of(url):
                    self._queue.reopen(url_id, url, route, Admission())
                url_id = url_id or self._queue.add(url, route, -UNLIMITED, Admission())
                self._database.execute("UPDATE seeds SET url_id = ? WHERE id = ?", (url_id, seed_id))

    def plant_list(self, seed: Seed, scope: Scope, pages: Iterable[str]) -> None:
        """A folder or an archive, whose `pages` are all read, linked or not."""
        if not (seed_id := self._add(seed._replace(url=urls.canonical(seed.url), origin=Origin.LISTED))):
            return
        scope_id = self._queue.scope_id(scope._replace(seed_id=seed_id))
        self._database.execute("UPDATE seeds SET scope_id = ? WHERE id = ?", (scope_id, seed_id))
        arrival = Arrival(scope_id, self._left(seed), 0, picked=not self._settings.max_pages_per_seed)
        for url in pages:
            self._routes.arrive(Outlink(LinkKind.GIVEN, url), arrival, Route(0, 0, None, seed_id))

    def replant(self, before: Settings, starts: Iterable[tuple[int, str, str | None]]) -> None:
        """Sets out from each seed again. `starts` has the scope, URL and role of what was reached by no link."""
        execute = self._database.execute
        was, now = (UNLIMITED if each.depth is None else each.depth for each in (before, self._settings))
        execute("UPDATE seeds SET links_left = ? WHERE links_left = ?", (now, was))
        by_scope = defaultdict(list)
        for scope_id, url, role in starts:
            kind = LinkKind.SITEMAP if role in (Role.SITEMAP, Role.USUAL_SITEMAP) else LinkKind.GIVEN
            by_scope[scope_id].append(Outlink(kind, url, role=Role(role) if kind is LinkKind.SITEMAP else None))
        listing = "SELECT id, scope_id, links_left FROM seeds WHERE url_id IS NULL AND scope_id IS NOT NULL"
        for seed_id, scope_id, left in execute(listing).fetchall():
            arrival = Arrival(scope_id, left, 0, picked=not self._settings.max_pages_per_seed)
            for page in by_scope[scope_id]:
                self._routes.arrive(page, arrival, Route(0, 0, None, seed_id))
        anchored = "SELECT url_id, u.url, scope_id FROM seeds s JOIN urls u ON u.id = final_id ORDER BY s.id"
        for url_id, final, scope_id in execute(anchored).fetchall():
            sitemaps = [each for each in by_scope[scope_id] if each.kind is LinkKind.SITEMAP]
            self.anchor(url_id, final, self._queue.scopes[scope_id].public_only, sitemaps)
        # Only a visit to a seed finds its sitemaps.
        if self._settings.reads_sitemaps(now != UNLIMITED) and not before.reads_sitemaps(was != UNLIMITED):
            execute("UPDATE urls SET again = 1 WHERE id IN (SELECT url_id FROM seeds WHERE links_left = ?)", (now,))

    def leave_out(self, pages: Iterable[str], ruling: Ruling = _SEEN) -> None:
        for url in pages:
            if not self._queue.id_of(url):
                self._queue.add(url, Route(0, 0, None, 1), 0, Admission(ruling))

    def _add(self, seed: Seed) -> int | None:
        """Its id, unless it is a seed already."""
        if self._database.one("SELECT 1 FROM seeds WHERE given = ?", seed.url):
            return None
        seed_id = self._database.next_id("seeds")
        self._database.execute(
            "INSERT INTO seeds (id, given, url, origin, links_left, tag) VALUES (?, ?, ?, ?, ?, ?)",
            (seed_id, seed.url, seed.url, seed.origin, self._left(seed), seed.tag),
        )
        return seed_id

    def _left(self, seed: Seed) -> int:
        return next(each for each in (seed.depth, self._settings.depth, UNLIMITED) if each is not None)

    def scope_id(self, seed_id: int) -> int:
        """Nought for a seed that has not been visited."""
        return int(self._database.one("SELECT scope_id FROM seeds WHERE id = ?", seed_id) or 0)

    def respell(self, visit: Visit) -> None:
        """A bare seed answered in another form, which takes the place of our guess."""
        guess, execute = visit.task.id, self._database.execute
        route = Route(0, 0, None, self._database.one("SELECT min(id) FROM seeds WHERE url_id = ?", guess))
        url_id = self._queue.id_of(visit.start) or self._queue.add(visit.start, route, 0, Admission())
        execute("UPDATE seeds SET url = ?, url_id = ? WHERE url_id = ?", (visit.start, url_id, guess))
        execute("DELETE FROM arrivals WHERE url_id = ? AND hops = 0", (guess,))
        execute("DELETE FROM urls WHERE id = ? AND NOT EXISTS (SELECT 1 FROM arrivals WHERE url_id = id)", (guess,))

    def anchor(self, url_id: int, final: str, public_only: bool, sitemaps: Iterable[Outlink] = ()) -> list[int]:
        """Gives the seeds at a URL the scope of where its redirects ended, and sets out from there."""
        settings, scope_ids = self._settings, []
        scope = scope_of(final, public_only, settings.strategy)
        # Seeds on one site share their work, unless each must answer for its own part of it.
        apart = settings.max_pages_per_seed or (settings.depth is not None and self._database.get("apart"))
        seeds = self._database.execute(
            "SELECT id, url, links_left FROM seeds WHERE url_id = ? ORDER BY id", (url_id,)
        ).fetchall()
        if self._database.get(KEEPS_TO_SHARES):
            scope = self._kept_to_share(scope, [seed_id for seed_id, _, _ in seeds], final)
        for seed_id, url, left in seeds:
            if urls.split(url).site != scope.site:
                log.warning("%s has moved to another site, so the hunt goes on at %s", url, final)
            scope_ids.append(scope_id := self._queue.scope_id(scope._replace(seed_id=seed_id if apart else 0)))
            self._routes.arrive(Outlink(LinkKind.GIVEN, final), Arrival(scope_id, left, 0), Route(0, 0, None, seed_id))
            final_id = self._queue.id_of(final)
            self._database.execute(
                "UPDATE seeds SET final_id = ?, scope_id = ? WHERE id = ?", (final_id, scope_id, seed_id)
            )
            for sitemap in sitemaps if settings.reads_sitemaps(limited=left != UNLIMITED) else ():
                self._routes.arrive(sitemap, Arrival(scope_id, left, 0), Route(0, 0, final_id, seed_id))
        return scope_ids

    def _kept_to_share(self, scope: Scope, seed_ids: list[int], final: str) -> Scope:
        for seed_id in seed_ids:
            self._neighbours.land(seed_id, final)
        reach = self._neighbours.share_at(final).reach
        is_narrower = len(reach.lstrip(":0123456789")) >= len(scope.folder)  # than that of --strategy folder
        return scope._replace(folder=reach) if is_narrower and urls.lies_in(final, reach) else scope

    def folder_of(self, scope_id: int) -> str | None:
        """What the seeds of a scope answer for, as far as is known by now. None if they do not agree."""
        sql = "SELECT coalesce(u.url, given) FROM seeds LEFT JOIN urls u ON u.id = final_id WHERE scope_id = ?"
        shares = (self._neighbours.share_at(url) for (url,) in self._database.execute(sql, (scope_id,)).fetchall())
        first = next(shares, None)
        return first.own if first and all(each.own == first.own for each in shares) else None

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._database)
