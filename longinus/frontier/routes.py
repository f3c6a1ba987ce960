"""The depth rule. Each scope's best arrival at each page is kept, and a page's links are replayed when it improves,
so the pages that a hunt visits do not depend on the order in which it meets them."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from longinus import urls
from longinus.evidence import Role
from longinus.frontier.order import LinkOrder
from longinus.frontier.queue import UNLIMITED, Admission, Entry, LinkKind, Outlink, Queue, Route, outlinks_in
from longinus.gate import Gate
from longinus.model import STAY_ON_THEIR_HOST, Reason, Ruling, State
from longinus.rules.links import MOST_NESTING, MOST_SITEMAPS, MOST_VARIANTS, trap
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Scope
from longinus.web.cookies import same_registration

_REMEMBERED = 100_000
_LONG_LIST = 100  # links
# Of several routes' refusals, the first of these stands. A file that a page only loads has none.
_NEAREST_FIRST = (Reason.TRAP, Reason.ACTION, Reason.LOGOUT, Reason.NOFOLLOW, Reason.DEPTH, Reason.SCOPE, None)
ACTING = (LinkKind.ACTS, LinkKind.SIGNS_OUT, LinkKind.POSTS)
# A plain link from elsewhere shows that an address is no repeat, and a sitemap that it is no view either.
_LIFTS = {
    LinkKind.LINK: (Reason.REPEAT,),
    LinkKind.EMBEDDED: (Reason.REPEAT,),
    LinkKind.LISTED: (Reason.REPEAT, Reason.VIEW),
}


class Arrival(NamedTuple):
    scope_id: int
    left: int
    hops: int
    embedded: bool = False
    picked: bool = True  # False while the scope's quota keeps it from this page


_shared_arrival = lru_cache(256)(Arrival)  # many URLs have equal ones


class Referrer(NamedTuple):
    """A page whose links are to be offered, with one arrival at it."""

    url_id: int
    url: str
    route: Route
    arrival: Arrival
    targets: list[Outlink]
    has_hit: bool


class _KnownUrl(NamedTuple):
    id: int
    state: str
    reason: Reason
    admitted: bool
    inside: bool
    held: bool


class _SortedLinks(NamedTuple):
    targets: list[Outlink]
    listed: dict[str, list[Outlink]]  # by each folder that they lie in
    others: list[Outlink]


class Routes:
    def __init__(self, database: Database, queue: Queue, gate: Gate, order: LinkOrder, settings: Settings) -> None:
        self._database, self._queue, self._gate, self._order, self._settings = database, queue, gate, order, settings
        self._offered: dict[tuple[str, int], Arrival] = {}  # most links are in every page's menu: they need no SQL
        self.settled: set[str] = set()  # some of the URLs of which `is_settled` is true
        self._work: deque[Referrer] = deque()
        self._sorted = _by_folder([])  # the last long list
        self._outlinks_in = lru_cache(16)(outlinks_in)  # seeds on one host replay the same sitemap
        self.counts_variants = True

    def arrivals(self, url_id: int) -> list[Arrival]:
        sql = "SELECT scope_id, links_left, hops, embedded, picked FROM arrivals WHERE url_id = ?"
        return list(map(Arrival._make, self._database.execute(sql, (url_id,)).fetchall()))

    def is_settled(self, url: str) -> bool:
        """Whether the URL is known, and no other link could change what becomes of it."""
        sql = "SELECT 1 FROM urls WHERE url = ? AND admitted = 1 AND coalesce(reason, '') != 'repeat'"
        if url not in self.settled and self._database.one(sql, url):
            self.settled.add(url)
        return url in self.settled

    def recall(self, linked: Iterable[str]) -> None:
        """Asks about all of a page's links at once, so that one that memory has had no room for costs little more."""
        self._make_room()
        if not (wanted := [url for url in linked if url not in self.settled]):
            return
        sql = (
            "SELECT url, scope_id, links_left, arrivals.hops, embedded, picked FROM json_each(?) "
            "CROSS JOIN urls ON url = value CROSS JOIN arrivals ON url_id = urls.id "
            "WHERE admitted = 1 AND state != 'excluded'"
        )
        for row in self._database.execute(sql, (json.dumps(wanted),)).fetchall():
            self.settled.add(row[0])
            self._offered[row[:2]] = _shared_arrival(*row[1:])

    def _make_room(self) -> None:
        if len(self._offered) + len(self.settled) > _REMEMBERED:
            self._offered.clear()
            self.settled.clear()

    def keep_links(self, page: Entry, targets: list[Outlink], has_hit: bool) -> list[Referrer]:
        """Stores a page's links, and gives what is to be `spread`."""
        self._database.put("links", page.id, "\n".join([each.line for each in targets]), has_hit)
        return [Referrer(page.id, page.url, page.route, each, targets, has_hit) for each in self.arrivals(page.id)]

    def spread(self, *referrers: Referrer) -> None:
        self._work.extend(referrers)
        while self._work:
            self._offer_links(self._work.popleft())

    def arrive(self, target: Outlink, arrival: Arrival, route: Route) -> None:
        """An arrival that comes by no link: a seed's, or that of a page in a list."""
        self._offer(target, arrival, route)
        self.spread()

    def unpick(self, url_id: int, url: str, scope_id: int) -> None:
        self._database.execute("UPDATE arrivals SET picked = 0 WHERE url_id = ? AND scope_id = ?", (url_id, scope_id))
        self._offered.pop((url, scope_id), None)

    def lift(self, url: str) -> None:
        """Queues a URL that was left out as a view or a repeat."""
        self._queue.requeue(url, self._too_many_variants(url))

    def _offer_links(self, page: Referrer) -> None:
        scope_id, left, hops, _, picked = page.arrival
        if not picked:
            return
        scope = self._queue.scopes[scope_id]
        inside = self._gate.in_scope(page.url, scope)
        bonus, depth, quota = self._settings.bonus, self._settings.depth, self._settings.max_pages_per_seed
        if left != UNLIMITED:
            if page.has_hit and inside:
                left = max(left, min(left + bonus, (left if depth is None else depth) + bonus))
            left -= 1
        linked = Arrival(scope_id, left, hops + 1, False, not quota)
        for target in self._worth_offering(page.targets, scope):
            if target.kind is LinkKind.LINK:
                earlier = self._offered.get((target.url, scope_id))
                if inside and (not earlier or _improves(linked, earlier)):
                    self._offer(target, linked, page)
            elif target.kind is LinkKind.REDIRECT:
                self._offer(target, page.arrival, page.route)
            elif target.kind is LinkKind.EMBEDDED:
                self._offer(target, linked._replace(embedded=True), page)
            elif target.kind is LinkKind.SITEMAP or (
                target.kind is LinkKind.LISTED and self._gate.in_scope(target.url, scope)
            ):
                self._offer_listed(target, page)
            elif inside and target.kind is not LinkKind.LISTED:
                self._offer(target, linked, page)

    def _worth_offering(self, targets: list[Outlink], scope: Scope) -> list[Outlink]:
        """Each of a platform's many seeds gets its sitemap, and must not have to look through all of that."""
        if len(targets) < _LONG_LIST or scope.folder == "/" or self._settings.strategy not in STAY_ON_THEIR_HOST:
            return targets
        if self._sorted.targets is not targets:
            self._sorted = _by_folder(targets)
        return [*self._sorted.listed.get(unquote(scope.folder), ()), *self._sorted.others]

    def _offer_listed(self, target: Outlink, sitemap: Referrer) -> None:
        """What a sitemap lists has its seed's whole depth, and its seed as its parent."""
        settings, nesting = self._settings, sitemap.route.hops + 1
        # A seed that may read only some pages picks those that its links lead to first, unless sitemaps were asked for.
        hops = min(100, settings.max_hops // 2) if settings.max_pages_per_seed and not settings.sitemaps else 1
        arrival = sitemap.arrival._replace(hops=hops, picked=not settings.max_pages_per_seed)
        hops = nesting if target.kind is LinkKind.SITEMAP else 1
        self._offer(target, arrival, sitemap.route._replace(hops=hops, depth=1))

    def _offer(self, target: Outlink, arrival: Arrival, came: Route | Referrer) -> None:
        kind, url = target.kind, target.url
        harm = self._gate.harm_refusal(url, target.ruling) if kind in ACTING else None
        earlier = self._offered.get((url, arrival.scope_id))
        if (
            earlier
            and not harm
            and kind not in (LinkKind.LISTED, LinkKind.DOCUMENT)
            and not _improves(arrival, earlier)
        ):
            return
        self._make_room()
        if kind in (LinkKind.LINK, LinkKind.EMBEDDED, LinkKind.VIEW, LinkKind.LISTED):
            self._offered[url, arrival.scope_id] = arrival

        route = came if isinstance(came, Route) else _onward(came, url)
        admission = self._admission(target, arrival, harm)
        if admission.admitted and kind is LinkKind.LINK:
            self.settled.add(url)
        sql = "SELECT id, state, reason, admitted, inside, held FROM urls WHERE url = ?"
        if known := self._database.execute(sql, (url,)).fetchone():
            self._reconsider(target, _KnownUrl(*known), arrival, route, admission)
            return
        admission = admission if admission.refusal else admission._replace(refusal=self._refusal(target, route))
        rank = self._order.rank(target, route) if admission.admitted else route.depth
        url_id = self._queue.add(url, route, rank, admission, target)
        if not admission.refusal or admission.admitted:
            self._database.put("arrivals", url_id, *arrival)

    def _admission(self, target: Outlink, arrival: Arrival, harm: Ruling | None) -> Admission:
        """What this one link to the URL allows."""
        if target.kind is LinkKind.SITEMAP:
            return Admission(held=not arrival.picked)
        scope = self._queue.scopes[arrival.scope_id]
        off_route = self._gate.route_refusal(
            target.url, scope, arrival.left, arrival.hops, arrival.embedded, target.role
        )
        off_route = off_route or (target.ruling if target.kind is LinkKind.NOFOLLOW else None)
        if target.kind is LinkKind.POSTS:  # any other sign of harm counts for good
            off_route, harm = off_route or harm, None
        harm = None if off_route and off_route.reason == Reason.SCOPE else harm
        inside = self._gate.in_scope(target.url, scope)
        return Admission(harm or off_route, bool(harm) or not off_route, inside, not arrival.picked)

    def _reconsider(
        self, target: Outlink, known: _KnownUrl, arrival: Arrival, route: Route, admission: Admission
    ) -> None:
        url = target.url
        if admission.inside and not known.inside:
            self._database.execute("UPDATE urls SET inside = 1 WHERE id = ?", (known.id,))
        if admission.refusal and admission.admitted:
            is_seed = self._database.one("SELECT 1 FROM seeds WHERE url_id = ?", known.id)
            waits = known.state == State.QUEUED or known.reason == Reason.REPEAT or not known.admitted
            if waits and not is_seed:
                self._queue.reopen(known.id, url, route, admission)
        elif admission.refusal:
            if not known.admitted and admission.refusal.reason in _NEAREST_FIRST[: _NEAREST_FIRST.index(known.reason)]:
                self._queue.reopen(known.id, url, route, admission)
        else:
            if known.reason in _LIFTS.get(target.kind, ()):
                self.lift(url)
            elif target.kind is LinkKind.LISTED and known.state == State.QUEUED:
                self._queue.vouch_for(known.id)
            self._arrive_again(target, known, arrival, route, admission)

    def _arrive_again(
        self, target: Outlink, known: _KnownUrl, arrival: Arrival, route: Route, admission: Admission
    ) -> None:
        if not (best := self._improved(known.id, arrival)):
            return
        self._database.put("arrivals", known.id, *best)
        if not known.admitted:
            self._queue.reopen(known.id, target.url, route, admission._replace(refusal=self._refusal(target, route)))
            self._database.execute("UPDATE urls SET rank = ? WHERE id = ?", (self._order.rank(target, route), known.id))
        elif known.held and best.picked:
            self._queue.release(known.id, target.url)
        self._replay(known.id, target.url, best)  # one that waits for another try has its links too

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

    def _replay(self, url_id: int, url: str, arrival: Arrival) -> None:
        stored = "SELECT targets, has_hit, format, hops, depth, parent_id, seed_id FROM links JOIN urls ON id = url_id"
        for lines, has_hit, format, *route in self._database.execute(f"{stored} WHERE id = ?", (url_id,)).fetchall():
            targets = self._outlinks_in(lines)
            # The page may have been read when the hunt had no depth, and so wanted the sitemap that its head names.
            if format == "html" and not self._settings.reads_sitemaps(limited=self._settings.depth is not None):
                targets = [each for each in targets if each.kind is not LinkKind.SITEMAP]
            self._work.append(Referrer(url_id, url, Route(*route), arrival, targets, has_hit))

    def _refusal(self, target: Outlink, route: Route) -> Ruling | None:
        """Of a URL whose route is in order."""
        if target.kind is LinkKind.SITEMAP:
            count = self._count(f"{route.seed_id} sitemaps") if target.role is not Role.USUAL_SITEMAP else 0
            if count > MOST_SITEMAPS or route.hops > MOST_NESTING:
                evidence = f"a sitemap: a seed's are read up to {MOST_SITEMAPS:,} files, and {MOST_NESTING} deep"
                return Ruling("sitemap-limits", State.UNREAD, Reason.TOO_LARGE, evidence)
            return self._gate.harm_refusal(target.url)
        left_out = None if target.kind in ACTING else target.ruling
        if left_out and self._gate.is_asked_for(target.url, left_out.reason):  # since its page was read
            left_out = None
        return self._gate.url_refusal(target.url, label=target.label) or left_out or self._too_many_variants(target.url)

    def _too_many_variants(self, url: str) -> Ruling | None:
        parts = urls.split(url)
        if parts.query and self.counts_variants and self._count(parts.site + parts.path) > MOST_VARIANTS:
            return trap("variants", f"its path has more than {MOST_VARIANTS:,} variants of its query")
        return None

    def _count(self, kind: str) -> int:
        count: int = (self._database.one("SELECT count FROM variants WHERE path = ?", kind) or 0) + 1
        self._database.put("variants", kind, count)
        return count


def _by_folder(targets: list[Outlink]) -> _SortedLinks:
    found = _SortedLinks(targets, {}, [each for each in targets if each.kind is not LinkKind.LISTED])
    for target in targets:
        for folder in urls.enclosing(target.url) if target.kind is LinkKind.LISTED else ():
            found.listed.setdefault(folder, []).append(target)
    return found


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
