"""The depth rule. Each scope's best arrival at each page is kept, and a page's links are replayed when it improves,
so the pages that a hunt visits do not depend on the order in which it meets them."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from longinus import urls
from longinus.frontier.queue import UNLIMITED, Queue, Route
from longinus.gate import Gate
from longinus.model import Gap, Reason, State
from longinus.settings import Settings
from longinus.store.database import Database

LINK, EMBEDDED, REDIRECT = "ler"
MOST_VARIANTS = 10_000
_REMEMBERED = 100_000
_NEAREST_FIRST = (Reason.TRAP, Reason.DEPTH, Reason.SCOPE)  # of several routes' refusals, the first of these stands


class Arrival(NamedTuple):
    scope_id: int
    left: int
    hops: int
    embedded: bool


class Departure(NamedTuple):
    """A page whose links are to be offered, with one arrival at it."""

    url_id: int
    url: str
    route: Route
    arrival: Arrival
    targets: list[str]
    has_hit: bool


class Routes:
    def __init__(self, database: Database, queue: Queue, gate: Gate, settings: Settings) -> None:
        self._database, self._queue, self._gate, self._settings = database, queue, gate, settings
        self._offered: dict[tuple[str, int], Arrival] = {}  # most links are in every page's menu: they need no SQL
        self._work: deque[Departure] = deque()
        self.labels: Mapping[str, str] = {}  # of the links of the visit in hand

    def arrivals(self, url_id: int) -> list[Arrival]:
        sql = "SELECT scope_id, links_left, hops, embedded FROM arrivals WHERE url_id = ?"
        return list(map(Arrival._make, self._database.execute(sql, (url_id,)).fetchall()))

    def spread(self, *departures: Departure) -> None:
        self._work.extend(departures)
        while self._work:
            self._depart(self._work.popleft())

    def _depart(self, page: Departure) -> None:
        scope_id, left, hops, _ = page.arrival
        inside = self._gate.inside(page.url, self._queue.scopes[scope_id])
        bonus, depth = self._settings.bonus, self._settings.depth
        if left != UNLIMITED:
            if page.has_hit and inside:
                left = max(left, min(left + bonus, (left if depth is None else depth) + bonus))
            left -= 1
        onward = Route(page.route.hops + 1, page.url_id, page.route.seed_id)
        linked = Arrival(scope_id, left, hops + 1, False)
        for target in page.targets:
            kind, url = target[0], target[1:]
            if kind == REDIRECT:
                self.offer(url, page.arrival, page.route)
            elif kind == EMBEDDED:
                self.offer(url, linked._replace(embedded=True), onward)
            elif inside:
                self.offer(url, linked, onward, self.labels.get(url, ""))

    def offer(self, url: str, arrival: Arrival, route: Route, label: str = "") -> None:
        danger = self._gate.danger(url, label)
        earlier = self._offered.get((url, arrival.scope_id))
        if earlier and not danger and not _improves(arrival, earlier):
            return
        if len(self._offered) > _REMEMBERED:
            self._offered.clear()
        self._offered[url, arrival.scope_id] = arrival

        scope = self._queue.scopes[arrival.scope_id]
        off_route = self._gate.on_route(url, scope, *arrival[1:])
        inside = self._gate.inside(url, scope)
        row = self._database.execute(
            "SELECT id, state, reason, admitted, inside FROM urls WHERE url = ?", (url,)
        ).fetchone()
        # A label is not kept for a replay, so what it shows must count at once.
        danger = danger if not off_route or off_route.reason != Reason.SCOPE else None
        admitted = bool(danger) or not off_route
        if row is None:
            refusal = danger or off_route or self._refusal(url)
            url_id = self._queue.add(url, route, arrival.hops, refusal, admitted, inside)
            if not refusal:
                self._database.execute("INSERT INTO arrivals VALUES (?, ?, ?, ?, ?)", (url_id, *arrival))
            return
        url_id, state, reason, was_admitted, was_inside = row
        if inside and not was_inside:
            self._database.execute("UPDATE urls SET inside = 1 WHERE id = ?", (url_id,))
        if danger and route.hops and (state == State.QUEUED or not was_admitted):
            if not self._database.one("SELECT 1 FROM seeds WHERE url_id = ?", url_id):
                self._queue.reopen(url_id, url, danger, route)
        elif off_route:
            if not was_admitted and _NEAREST_FIRST.index(off_route.reason) < _NEAREST_FIRST.index(reason):
                self._queue.reopen(url_id, url, off_route, route, admitted=False)
        elif best := self._arrive(url_id, arrival):
            if not was_admitted:
                self._queue.reopen(url_id, url, self._refusal(url), route)
            elif state != State.QUEUED:
                self._replay(url_id, url, best)

    def _arrive(self, url_id: int, arrival: Arrival) -> Arrival | None:
        """The best arrival for the scope, if this one has improved it."""
        earlier = next((each for each in self.arrivals(url_id) if each.scope_id == arrival.scope_id), None)
        if earlier:
            if not _improves(arrival, earlier):
                return None
            best = max(arrival.left, earlier.left), min(arrival.hops, earlier.hops)
            arrival = Arrival(arrival.scope_id, *best, arrival.embedded or earlier.embedded)
        self._database.execute(
            "INSERT INTO arrivals VALUES (?, ?, ?, ?, ?) ON CONFLICT (url_id, scope_id) DO UPDATE "
            "SET links_left = excluded.links_left, hops = excluded.hops, embedded = excluded.embedded",
            (url_id, *arrival),
        )
        return arrival

    def _replay(self, url_id: int, url: str, arrival: Arrival) -> None:
        sql = "SELECT targets, has_hit, hops, parent_id, seed_id FROM links JOIN urls ON id = url_id WHERE url_id = ?"
        for targets, has_hit, *route in self._database.execute(sql, (url_id,)).fetchall():
            self._work.append(Departure(url_id, url, Route(*route), arrival, targets.split("\n"), has_hit))

    def _refusal(self, url: str) -> Gap | None:
        if refusal := self._gate.on_url(url):
            return refusal
        parts = urls.split(url)
        if not parts.query:
            return None
        path = parts.site + parts.path
        self._database.execute(
            "INSERT INTO variants VALUES (?, 1) ON CONFLICT (path) DO UPDATE SET count = variants.count + 1", (path,)
        )
        if self._database.one("SELECT count FROM variants WHERE path = ?", path) > MOST_VARIANTS:
            return Gap(Reason.TRAP, f"its path has more than {MOST_VARIANTS:,} variants of its query")
        return None


def _improves(arrival: Arrival, earlier: Arrival) -> bool:
    return arrival.left > earlier.left or arrival.hops < earlier.hops or arrival.embedded > earlier.embedded
