"""Each page that had a passage in an earlier hunt is asked for, whether a link still leads to it or not.

They come once all else is read, so that a page that is linked keeps the route by which a reader finds it.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from longinus import urls
from longinus.evidence import Role
from longinus.frontier.queue import UNLIMITED, LinkKind, Outlink, Queue, Route
from longinus.frontier.routes import Arrival, Routes
from longinus.gate import Gate
from longinus.model import Reason, State
from longinus.store import earlier
from longinus.store.database import Database
from longinus.store.earlier import EarlierPage
from longinus.task import Origin, Scope

MOVED = "moved_seeds"  # in the table `meta`: by seed, the folder in which a baseline has its pages


class _Planted(NamedTuple):
    seed_id: int
    url: str
    scope_id: int
    links_left: int
    origin: int


def folder_of(seed: str, final: str) -> str:
    """Where the pages of a seed lie, whose redirects ended at `final`."""
    path = urls.split(seed).path
    folder = path.rpartition("/")[0] if urls.extension(seed) else path.rstrip("/")
    return f"{urls.split(final).origin}{folder}/"


def _moves(old: str, new: str) -> list[tuple[str, str]]:
    """The starts of addresses that have changed. What lies outside the seed's folder has moved with its host."""
    before, after = urls.split(old), urls.split(new)
    paths = before.path.split("/")[:-1], after.path.split("/")[:-1]
    while min(map(len, paths)) > 1 and paths[0][-1] == paths[1][-1]:
        paths = paths[0][:-1], paths[1][:-1]
    moves = [(f"{before.origin}{'/'.join(paths[0])}/", f"{after.origin}{'/'.join(paths[1])}/")]
    if before.host and after.host:
        moves.append((f"{before.origin}/", f"{after.origin}/"))
    return [move for move in dict.fromkeys(moves) if move[0] != move[1]]


class EarlierPages:
    def __init__(self, database: Database, queue: Queue, routes: Routes, gate: Gate, asks: bool) -> None:
        self._database, self._queue, self._routes, self._gate = database, queue, routes, gate
        self._is_due = asks

    def follow_seed(self, seed: str, final: str) -> None:
        """A baseline's pages move to where their seed is now, which only its visit shows."""
        moved = self._database.get(MOVED, {})
        if old := moved.pop(seed, None):
            self._database.set(MOVED, moved)
            for before, after in _moves(old, folder_of(seed, final)):
                earlier.move(self._database, before, after)

    def ask_at_the_end(self) -> None:
        """In the transaction of the last page, so that no save has an empty queue and pages to ask for."""
        if not (self._is_due and self._queue.is_empty()):
            return
        self._is_due = False
        sql = "SELECT id, url, scope_id, links_left, origin FROM seeds WHERE scope_id IS NOT NULL ORDER BY id"
        seeds = {row[1]: _Planted(*row) for row in self._database.execute(sql)}
        by_site = defaultdict(list)
        for seed in seeds.values():
            by_site[self._queue.scopes[seed.scope_id].site].append(seed)
        for url, page in earlier.to_ask_for(self._database).items() if seeds else ():
            if not self._is_met(url):
                own = [seeds[page.seed]] if page.seed in seeds else []
                self._ask(url, page, own, [*own, *by_site[urls.split(url).site], next(iter(seeds.values()))])

    def _is_met(self, url: str) -> bool:
        sql = "SELECT state, reason, held FROM urls WHERE url = ?"
        state, reason, held = self._database.execute(sql, (url,)).fetchone() or (State.EXCLUDED, None, 0)
        if reason == Reason.REPEAT:
            self._routes.lift(url)
        return state != State.EXCLUDED and not held

    def _ask(self, url: str, page: EarlierPage, own: list[_Planted], likely: list[_Planted]) -> None:
        """What is in no seed's scope is asked for only if its own seed could still lead to it."""
        scopes = self._queue.scopes
        inside = [seed for seed in likely if self._gate.in_scope(url, scopes[seed.scope_id])]
        seed = (inside or own or likely)[0]
        arrival = Arrival(seed.scope_id, UNLIMITED if seed.links_left == UNLIMITED else 0, 1, page.is_embedded)
        if not (inside or own):
            if seed.origin != Origin.SEARCH:
                return
            # The search that once found its site has not done so this time.
            arrival = Arrival(self._queue.scope_id(Scope(urls.split(url).site, "/", public_only=True)), 0, 1)
        link = Outlink(LinkKind.GIVEN, url, role=Role.DOCUMENT if page.is_document and not inside else None)
        self._routes.arrive(link, arrival, Route(1, 1, None, seed.seed_id))
