"""A saved hunt under other rules: every stored link that is not yet read is judged again.

Nothing here knows which rule has changed. What the old rules said of each unread URL is forgotten, and the hunt sets
out from its seeds once more, over the stored links and with no request. So the queue ends as a new hunt would have it.
"""

from __future__ import annotations

from collections import Counter

from longinus import urls
from longinus.evidence import Role
from longinus.frontier import retries
from longinus.frontier.queue import UNLIMITED, LinkKind, Outlink, Queue, Route, set_ruling
from longinus.frontier.routes import Arrival, Routes
from longinus.frontier.seeding import Seeding
from longinus.gate import FILTERED, Gate
from longinus.model import Reason, Ruling, State
from longinus.settings import OPTIONS, Settings
from longinus.store.database import Database
from longinus.task import Origin, Seed

# The links left to a page that was read under the old rules, until a route of the new ones improves on that.
_SPENT = -1_000_000
_REVISED = "revised"  # in the table `meta`. A save that lacks it was written under the rules of an older Longinus.
_SITEMAPS = (Role.SITEMAP, Role.USUAL_SITEMAP)
_ACTING = (Reason.ACTION, Reason.LOGOUT)
_CUT_OFF = Ruling("scope", State.EXCLUDED, Reason.SCOPE, "only pages outside the scope lead to it", "--strategy all")

# SQL on the table `urls`. A seed is no link, and nor is an address that the hunt was only told to leave out.
_STARTS = "EXISTS (SELECT 1 FROM arrivals a WHERE url_id = urls.id AND a.hops = 0)"
_LINKED = (
    "id NOT IN (SELECT url_id FROM seeds WHERE url_id IS NOT NULL) "
    "AND (ended_at IS NULL OR id NOT IN (SELECT final_id FROM seeds WHERE final_id IS NOT NULL)) "
    f"AND (hops > 0 OR parent_id IS NOT NULL OR admitted = 0 OR {_STARTS})"
)
_WAITING = "(state = 'queued' OR again = 1)"


def note_new(database: Database) -> None:
    database.set(_REVISED, True)


class Revision:
    def __init__(
        self, database: Database, queue: Queue, routes: Routes, seeding: Seeding, gate: Gate, settings: Settings
    ) -> None:
        self._database, self._queue, self._routes, self._seeding = database, queue, routes, seeding
        self._gate, self._settings = gate, settings

    def apply(self, before: Settings, has_new_hits: bool = False) -> None:
        """`before` are the settings of the last run. New hits may earn a bonus for their pages' links."""
        now = self._settings
        is_changed = any(getattr(before, name) != getattr(now, name) for name in _link_options())
        has_retries = retries.mark(self._database, before, now)
        is_older = not self._database.get(_REVISED)
        self._filter_searched_seeds()
        if not (is_changed or has_retries or has_new_hits or is_older or self._filter_differs()):
            return
        self._queue.open()
        starts = self._database.execute(
            "SELECT scope_id, url, role FROM arrivals a JOIN urls ON id = url_id WHERE a.hops = 0 ORDER BY id"
        ).fetchall()
        unlinked = self._unlinked()
        self._forget()
        self._seeding.replant(before, starts)
        self._offer_unlinked(unlinked)
        self._settle(before)
        note_new(self._database)

    def _filter_searched_seeds(self) -> None:
        """The filter has a say in what a search engine found."""
        searched = "SELECT url_id FROM seeds GROUP BY url_id HAVING max(origin) = ?"
        sql = f"SELECT url FROM urls WHERE id IN ({searched}) AND ({_WAITING} OR reason = 'filter')"
        for (url,) in self._database.execute(sql, (Origin.SEARCH,)).fetchall():
            set_ruling(self._database, url, FILTERED if self._gate.filters(url) else None)
        never_planted = f"SELECT url FROM urls WHERE rule = ? AND hops = 0 AND NOT ({_LINKED})"
        rows = self._database.execute(never_planted, (FILTERED.rule,)).fetchall()
        self._seeding.plant(Seed(url, Origin.SEARCH) for (url,) in rows)

    def _filter_differs(self) -> bool:
        """A function cannot be compared with the last one, but its answers can."""
        asked = f"({_WAITING} OR state = 'unread' OR reason = 'repeat' OR rule = 'filter')"
        sql = f"SELECT url, rule FROM urls WHERE {asked} AND {_LINKED} AND coalesce(role, '') NOT IN (?, ?)"
        rows = self._database.execute(sql, _SITEMAPS).fetchall()
        return any(self._gate.filters(url) != (rule == FILTERED.rule) for url, rule in rows)

    def _forget(self) -> None:
        """Each unread URL is out of reach, until a route leads to it."""
        execute = self._database.execute
        rows = execute(
            "SELECT id, url, state, reason, ended_at, hops, seed_id, role FROM urls "
            f"WHERE {_LINKED} AND (state = 'queued' OR reason IS NOT NULL) AND state != 'partial'"
        ).fetchall()
        for url_id, url, state, reason, ended_at, *way in rows:
            if self._is_open(url, state, reason, was_visited=ended_at is not None):
                self._put_out_of_reach(url_id, url, *way)
        execute("DELETE FROM arrivals WHERE picked = 0")
        execute("UPDATE arrivals SET links_left = ?", (_SPENT,))
        self._count_variants()

    def _is_open(self, url: str, state: str, reason: Reason | None, was_visited: bool) -> bool:
        """What a visit has shown stands, and so does any sign that a link acts, unless the user now asks for it."""
        if state == State.QUEUED or self._gate.is_asked_for(url, reason):
            return True
        if was_visited:
            return reason in (Reason.SCOPE, Reason.DEPTH, Reason.FILTER)
        return reason not in _ACTING

    def _put_out_of_reach(self, url_id: int, url: str, hops: int, seed_id: int, role: str | None) -> None:
        if role in _SITEMAPS:
            ruling = Ruling("sitemap", State.EXCLUDED)
        else:
            left = 0 if self._settings.depth is None else -1
            scope = self._queue.scopes.get(self._seeding.scope_id(seed_id))
            ruling = (scope and self._gate.route_refusal(url, scope, left, hops, embedded=False)) or _CUT_OFF
        set_ruling(self._database, url, ruling)
        self._database.execute("UPDATE urls SET admitted = 0, held = 0 WHERE id = ?", (url_id,))
        self._database.execute("DELETE FROM arrivals WHERE url_id = ?", (url_id,))

    def _count_variants(self) -> None:
        """Those that were visited. The others are counted as they are queued again."""
        visited = "SELECT url, seed_id, role FROM urls WHERE ended_at IS NOT NULL AND admitted = 1"
        counts = Counter[str]()
        for url, seed_id, role in self._database.execute(f"{visited} AND (url LIKE '%?%' OR role = 'sitemap')"):
            parts = urls.split(url)
            counts[f"{seed_id} sitemaps" if role == Role.SITEMAP else parts.site + parts.path] += 1
        self._database.execute("DELETE FROM variants")
        self._database.execute_many("INSERT INTO variants VALUES (?, ?)", counts.items())

    def _unlinked(self) -> list[tuple[Outlink, Route]]:
        """What the table `links` does not hold: the fragments that may be pages, and the links of a recipe."""
        is_a_scrape = bool(self._database.get("recipe"))
        rows = self._database.execute(
            "SELECT url, reason, detail, rule, evidence, flag, hops, depth, parent_id, seed_id FROM urls "
            "WHERE parent_id IS NOT NULL AND (? OR url LIKE '%#%') ORDER BY id",
            (is_a_scrape,),
        )
        found = []
        for url, reason, detail, rule, evidence, flag, *route in rows.fetchall():
            is_a_fragment = "#" in url and not urls.split(url).fragment.startswith(("/", "!"))
            if reason == Reason.REPEAT and is_a_fragment:
                ruling = Ruling(rule, State.EXCLUDED, Reason.REPEAT, evidence, flag, detail)
                found.append((Outlink(LinkKind.REPEAT, url, ruling=ruling), Route(*route)))
            elif (is_a_scrape or is_a_fragment) and (reason not in _ACTING or self._gate.follows(url)):
                found.append((Outlink(LinkKind.GIVEN, url), Route(*route)))
        return found

    def _offer_unlinked(self, unlinked: list[tuple[Outlink, Route]]) -> None:
        is_a_scrape = bool(self._database.get("recipe"))
        for link, route in unlinked:
            if is_a_scrape:
                arrivals = [Arrival(self._seeding.scope_id(route.seed_id), UNLIMITED, route.hops)]
            else:  # a fragment is as near as its page
                arrivals = self._routes.arrivals(self._queue.id_of(link.url.partition("#")[0]) or 0)
            for arrival in arrivals:
                self._routes.arrive(link, arrival, route)

    def _settle(self, before: Settings) -> None:
        execute = self._database.execute
        # These had been picked for a try, which their links do not show.
        picked = "SELECT u.url FROM urls u JOIN members m ON m.url = u.url WHERE waiting = 0 AND reason = 'repeat'"
        for (url,) in execute(f"{picked} AND ended_at IS NULL").fetchall():
            self._routes.lift(url)
        # A page that could not be read is no gap any more, if the hunt would not now ask for it.
        is_reached = f"EXISTS (SELECT 1 FROM arrivals WHERE url_id = id AND links_left > {_SPENT})"
        failed = f"FROM urls WHERE state = 'unread' AND ended_at IS NOT NULL AND {_LINKED}"
        for url_id, url, reached, *way in execute(
            f"SELECT id, url, {is_reached}, hops, seed_id, role {failed}"
        ).fetchall():
            if not reached:
                self._put_out_of_reach(url_id, url, *way)
            elif way[-1] not in _SITEMAPS and (refusal := self._gate.url_refusal(url)):
                set_ruling(self._database, url, refusal)
        if before.strategy != self._settings.strategy:
            self._note_who_is_inside()

    def _note_who_is_inside(self) -> None:
        in_use = self._database.execute("SELECT DISTINCT scope_id FROM seeds WHERE scope_id IS NOT NULL").fetchall()
        scopes = {scope_id: self._queue.scopes[scope_id] for (scope_id,) in in_use}
        arrived = self._database.execute("SELECT id, url, scope_id FROM urls JOIN arrivals ON url_id = id").fetchall()
        inside = dict.fromkeys((url_id for url_id, _, _ in arrived), False)
        for url_id, url, scope_id in arrived:
            inside[url_id] |= scope_id in scopes and self._gate.in_scope(url, scopes[scope_id])
        self._database.execute_many("UPDATE urls SET inside = ? WHERE id = ?", (each[::-1] for each in inside.items()))


def _link_options() -> list[str]:
    return [name for name, option in OPTIONS.items() if option.life == "links"]
