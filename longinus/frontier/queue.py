"""The URLs that wait for a visit, by host."""

from __future__ import annotations

import time
from typing import NamedTuple

from longinus import urls
from longinus.frontier.targets import Target
from longinus.model import Gap, Reason, State
from longinus.store.database import Database
from longinus.task import Origin, Role, Scope, Task

UNLIMITED = 2**31 - 1  # links left, when there is no depth


class Route(NamedTuple):
    """How a URL was reached."""

    hops: int
    depth: int
    parent_id: int | None
    seed_id: int


class Verdict(NamedTuple):
    """What the gate said of a URL."""

    refusal: Gap | None = None
    admitted: bool = True  # False while a better route could lift the refusal
    inside: bool = True
    held: bool = False

    @property
    def columns(self) -> tuple[object, ...]:
        if not self.refusal:
            return State.QUEUED, None, None, *self[1:]
        state = State.UNREAD if self.refusal.reason in (Reason.TRAP, Reason.TOO_LARGE) else State.EXCLUDED
        return state, self.refusal.reason, self.refusal.detail or None, *self[1:]


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.scopes = {
            number: Scope(site, folder, bool(guarded), seed_id)
            for number, site, folder, guarded, seed_id in database.execute("SELECT * FROM scopes")
        }
        self._scope_ids = {scope: number for number, scope in self.scopes.items()}
        self._taken: dict[str, set[int]] = {}  # they stay `queued` in the database, which is right after a crash
        self.hosts: dict[str, None] = {}  # that may have URLs to take, in the order of their turns
        self.waiting = 0  # an estimate, for the progress display

    def open(self) -> None:
        """Takes up what the database holds, and the pages that deserve another try."""
        self._database.execute(
            "UPDATE urls SET state = 'queued', reason = NULL, detail = NULL, again = 0 WHERE again = 1"
        )
        by_host = "SELECT host, count(*) FROM urls WHERE state = 'queued' AND held = 0 GROUP BY host ORDER BY min(id)"
        counts = dict(self._database.execute(by_host))
        self.hosts, self.waiting = dict.fromkeys(counts), sum(counts.values())

    def is_empty(self) -> bool:
        return not self._database.one("SELECT 1 FROM urls WHERE state = 'queued' AND held = 0 LIMIT 1")

    def id_of(self, url: str) -> int | None:
        number: int | None = self._database.one("SELECT id FROM urls WHERE url = ?", url)
        return number

    def add(self, url: str, route: Route, rank: float, verdict: Verdict, target: Target | None = None) -> int:
        host, url_id = urls.split(url).host, self._database.next_id("urls")
        notes = (target.address, target.role, target.signs) if target else (None, None, 0)
        self._database.execute(
            "INSERT INTO urls (id, url, host, hops, depth, parent_id, seed_id, rank, found_at, "
            "state, reason, detail, admitted, inside, held, address, role, signs) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (url_id, url, host, *route, rank, time.time(), *verdict.columns, *notes),
        )
        if not verdict.refusal:
            self._now_queued(host)
        return url_id

    def reopen(self, url_id: int, url: str, route: Route, verdict: Verdict) -> None:
        """Gives a URL a new verdict, and the route that earned it."""
        self._database.execute(
            "UPDATE urls SET hops = ?, depth = ?, parent_id = ?, seed_id = ?, "
            "state = ?, reason = ?, detail = ?, admitted = ?, inside = inside | ?, held = ? WHERE id = ?",
            (*route, *verdict.columns, url_id),
        )
        if not verdict.refusal:
            self._now_queued(urls.split(url).host)

    def requeue(self, url: str, refusal: Gap | None = None) -> None:
        """Lifts the verdict on a URL that was left out, and any doubt that it is a page."""
        sql = "UPDATE urls SET state = ?, reason = ?, detail = ?, role = NULL, signs = 0 WHERE url = ?"
        self._database.execute(sql, (*Verdict(refusal).columns[:3], url))
        if not refusal:
            self._now_queued(urls.split(url).host)

    def is_dry(self, host: str) -> bool:
        """Whether the host has no URL that waits or is being read."""
        return not self._database.one(
            "SELECT 1 FROM urls WHERE state = 'queued' AND held = 0 AND host = ? LIMIT 1", host
        )

    def release(self, url_id: int, url: str) -> None:
        self._database.execute("UPDATE urls SET held = 0 WHERE id = ?", (url_id,))
        self.hosts.setdefault(urls.split(url).host)

    def _now_queued(self, host: str) -> None:
        self.hosts.setdefault(host)
        self.waiting += 1

    def scope_id(self, scope: Scope) -> int:
        if scope not in self._scope_ids:
            number = self._scope_ids[scope] = len(self.scopes) + 1
            self.scopes[number] = scope
            self._database.execute("INSERT INTO scopes VALUES (?, ?, ?, ?, ?)", (number, *scope))
        return int(self._scope_ids[scope])

    def out(self, host: str) -> int:
        """How many of the host's URLs are taken and not given back."""
        return len(self._taken.get(host, ()))

    def take(self, host: str, most: int) -> list[Task]:
        taken = self._taken.setdefault(host, set())
        rows = self._database.execute(
            "SELECT id, url, (SELECT max(origin) FROM seeds WHERE url_id = urls.id), "
            "(SELECT group_concat(scope_id) FROM arrivals WHERE url_id = urls.id), "
            "(SELECT max(embedded) FROM arrivals WHERE url_id = urls.id), address, role, signs "
            f"FROM urls WHERE state = 'queued' AND held = 0 AND host = ? AND id NOT IN (0{', ?' * len(taken)}) "
            "ORDER BY rank, id LIMIT ?",
            (host, *taken, most),
        ).fetchall()
        del self.hosts[host]
        if len(rows) == most:
            self.hosts[host] = None  # to the back of the line
        taken.update(row[0] for row in rows)
        if not taken:
            del self._taken[host]
        return [
            Task(
                number,
                url,
                tuple(self.scopes[int(scope)] for scope in str(scopes).split(",")) if scopes else (),
                None if origin is None else Origin(origin),
                bool(embedded),
                address=address,
                role=role and Role(role),
                signs=signs,
            )
            for number, url, origin, scopes, embedded, address, role, signs in rows
        ]

    def give_back(self, task: Task, still_queued: bool) -> None:
        host = urls.split(task.url).host
        self._taken[host].discard(task.id)
        if not self._taken[host]:
            del self._taken[host]
        if still_queued:
            self.hosts.setdefault(host)
