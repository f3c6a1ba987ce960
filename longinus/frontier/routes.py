"""The depth rule. Each scope's best arrival at each page is kept, and a page's links are replayed when it improves,
so the pages that a hunt visits do not depend on the order in which it meets them."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from longinus import urls
from longinus.frontier.order import Order
from longinus.frontier.queue import UNLIMITED, Queue, Route, Verdict
from longinus.gate import Gate
from longinus.model import Gap, Link, Reason, Sign, State
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.web.cookies import same_registration

LINK, NOFOLLOW, EMBEDDED, REDIRECT = "l", "n", "e", "r"
ACTS, SIGNS_OUT, POSTS = "a", "o", "p"
_SHOWN = {ACTS: Reason.ACTION, SIGNS_OUT: Reason.LOGOUT, POSTS: Reason.ACTION}
MOST_VARIANTS = 10_000
_REMEMBERED = 100_000
# Of several routes' refusals, the first of these stands.
_NEAREST_FIRST = (Reason.TRAP, Reason.ACTION, Reason.LOGOUT, Reason.NOFOLLOW, Reason.DEPTH, Reason.SCOPE)


class Arrival(NamedTuple):
    scope_id: int
    left: int
    hops: int
    embedded: bool = False
    picked: bool = True  # False until the scope spends one of its --max-pages-per-seed on it


class Referrer(NamedTuple):
    """A page whose links are to be offered, with one arrival at it."""

    url_id: int
    url: str
    route: Route
    arrival: Arrival
    targets: list[str]
    has_hit: bool


class _Known(NamedTuple):
    id: int
    state: str
    reason: Reason
    admitted: bool
    inside: bool
    held: bool


class Routes:
    def __init__(self, database: Database, queue: Queue, gate: Gate, order: Order, settings: Settings) -> None:
        self._database, self._queue, self._gate, self._order, self._settings = database, queue, gate, order, settings
        self._offered: dict[tuple[str, int], Arrival] = {}  # most links are in every page's menu: they need no SQL
        self._work: deque[Referrer] = deque()
        self.links: Mapping[str, Link] = {}  # of the visit in hand
        self.counts_variants = True

    def target(self, link: Link) -> str:
        """A link as the table `links` has it: a letter for its kind, and its URL."""
        if link.embedded:
            return EMBEDDED + link.url
        if link.sign is Sign.POSTS:
            return POSTS + link.url
        if reason := self._gate.harm.by_label(link.label) or (link.sign is Sign.ACTS and Reason.ACTION):
            return (SIGNS_OUT if reason == Reason.LOGOUT else ACTS) + link.url
        return (NOFOLLOW if link.nofollow and self._settings.nofollow else LINK) + link.url

    def arrivals(self, url_id: int) -> list[Arrival]:
        sql = "SELECT scope_id, links_left, hops, embedded, picked FROM arrivals WHERE url_id = ?"
        return list(map(Arrival._make, self._database.execute(sql, (url_id,)).fetchall()))

    def spread(self, *referrers: Referrer) -> None:
        self._work.extend(referrers)
        while self._work:
            self._offer_links(self._work.popleft())

    def arrive(self, url: str, arrival: Arrival, route: Route) -> None:
        """An arrival that comes by no link: a seed's, or that of a page in a list."""
        self._offer(url, arrival, route)
        self.spread()

    def _offer_links(self, page: Referrer) -> None:
        scope_id, left, hops, _, picked = page.arrival
        if not picked:
            return
        inside = self._gate.inside(page.url, self._queue.scopes[scope_id])
        bonus, depth = self._settings.bonus, self._settings.depth
        if left != UNLIMITED:
            if page.has_hit and inside:
                left = max(left, min(left + bonus, (left if depth is None else depth) + bonus))
            left -= 1
        linked = Arrival(scope_id, left, hops + 1, False, not self._settings.max_pages_per_seed)
        for target in page.targets:
            kind, url = target[0], target[1:]
            if kind == REDIRECT:
                self._offer(url, page.arrival, page.route)
            elif kind == EMBEDDED:
                self._offer(url, linked._replace(embedded=True), page)
            elif inside:
                self._offer(url, linked, page, kind)

    def _offer(self, url: str, arrival: Arrival, came: Route | Referrer, kind: str = LINK) -> None:
        danger = self._gate.acts(url, _SHOWN[kind]) if kind in _SHOWN else None
        earlier = self._offered.get((url, arrival.scope_id))
        if earlier and not danger and not _improves(arrival, earlier):
            return
        if len(self._offered) > _REMEMBERED:
            self._offered.clear()
        if kind not in (NOFOLLOW, POSTS):
            self._offered[url, arrival.scope_id] = arrival

        route = came if isinstance(came, Route) else _onward(came, url)
        scope = self._queue.scopes[arrival.scope_id]
        off_route = self._gate.on_route(url, scope, arrival.left, arrival.hops, arrival.embedded)
        off_route = off_route or (Gap(Reason.NOFOLLOW, "") if kind == NOFOLLOW else None)
        if kind == POSTS:  # a plain link may lead to a page at the same address. Any other sign counts for good.
            off_route, danger = off_route or danger, None
        danger = None if off_route and off_route.reason == Reason.SCOPE else danger
        verdict = Verdict(
            danger or off_route, bool(danger) or not off_route, self._gate.inside(url, scope), not arrival.picked
        )
        sql = "SELECT id, state, reason, admitted, inside, held FROM urls WHERE url = ?"
        if known := self._database.execute(sql, (url,)).fetchone():
            self._reconsider(url, _Known(*known), arrival, route, verdict)
            return
        verdict = verdict if verdict.refusal else verdict._replace(refusal=self._refusal(url))
        label = self.links[url].label if url in self.links else ""
        url_id = self._queue.add(url, route, self._order.rank(url, label, route), verdict)
        if not verdict.refusal or verdict.admitted:
            self._keep(url_id, arrival)

    def _reconsider(self, url: str, known: _Known, arrival: Arrival, route: Route, verdict: Verdict) -> None:
        if verdict.inside and not known.inside:
            self._database.execute("UPDATE urls SET inside = 1 WHERE id = ?", (known.id,))
        if verdict.refusal and verdict.admitted:
            is_seed = self._database.one("SELECT 1 FROM seeds WHERE url_id = ?", known.id)
            if not is_seed and (known.state == State.QUEUED or not known.admitted):
                self._queue.reopen(known.id, url, route, verdict)
        elif verdict.refusal:
            if not known.admitted and _NEAREST_FIRST.index(verdict.refusal.reason) < _NEAREST_FIRST.index(known.reason):
                self._queue.reopen(known.id, url, route, verdict)
        elif best := self._improved(known.id, arrival):
            self._keep(known.id, best)
            if not known.admitted:
                self._queue.reopen(known.id, url, route, verdict._replace(refusal=self._refusal(url)))
            elif known.state != State.QUEUED:
                self._replay(known.id, url, best)
            elif known.held and best.picked:
                self._queue.release(known.id, url)

    def _improved(self, url_id: int, arrival: Arrival) -> Arrival | None:
        """The best of this arrival and the scope's earlier one, unless that is no better than before."""
        sql = "SELECT scope_id, links_left, hops, embedded, picked FROM arrivals WHERE url_id = ? AND scope_id = ?"
        if not (row := self._database.execute(sql, (url_id, arrival.scope_id)).fetchone()):
            return arrival
        earlier = Arrival(*row)
        if not _improves(arrival, earlier):
            return None
        best = max(arrival.left, earlier.left), min(arrival.hops, earlier.hops)
        return Arrival(arrival.scope_id, *best, arrival.embedded or earlier.embedded, arrival.picked or earlier.picked)

    def _keep(self, url_id: int, arrival: Arrival) -> None:
        self._database.put("arrivals", url_id, *arrival)

    def _replay(self, url_id: int, url: str, arrival: Arrival) -> None:
        sql = (
            "SELECT targets, has_hit, hops, depth, parent_id, seed_id FROM links JOIN urls ON id = url_id WHERE id = ?"
        )
        for targets, has_hit, *route in self._database.execute(sql, (url_id,)).fetchall():
            self._work.append(Referrer(url_id, url, Route(*route), arrival, targets.split("\n"), has_hit))

    def _refusal(self, url: str) -> Gap | None:
        if refusal := self._gate.on_url(url):
            return refusal
        parts = urls.split(url)
        if not (parts.query and self.counts_variants):
            return None
        path = parts.site + parts.path
        count = (self._database.one("SELECT count FROM variants WHERE path = ?", path) or 0) + 1
        self._database.put("variants", path, count)
        if count > MOST_VARIANTS:
            return Gap(Reason.TRAP, f"its path has more than {MOST_VARIANTS:,} variants of its query")
        return None


def _onward(page: Referrer, url: str) -> Route:
    leaves = not same_registration(urls.split(page.url).host, urls.split(url).host)
    return Route(page.route.hops + 1, page.route.depth + (100 if leaves else 1), page.url_id, page.route.seed_id)


def _improves(arrival: Arrival, earlier: Arrival) -> bool:
    return (
        arrival.left > earlier.left
        or arrival.hops < earlier.hops
        or arrival.embedded > earlier.embedded
        or arrival.picked > earlier.picked
    )
