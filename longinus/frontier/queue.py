"""The URLs that wait for a visit, by host."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import NamedTuple

from longinus import urls
from longinus.model import Gap, Reason, State
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Origin, Scope, Seed, Task

UNLIMITED = 2**31 - 1  # links left, when there is no depth


class Route(NamedTuple):
    """How a URL was reached."""

    hops: int
    parent_id: int | None
    seed_id: int


def refused_state(refusal: Gap | None) -> State:
    return State.QUEUED if refusal is None else State.UNREAD if refusal.reason == Reason.TRAP else State.EXCLUDED


class Queue:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self.scopes = {
            number: Scope(site, folder, bool(guarded))
            for number, site, folder, guarded in database.execute("SELECT id, site, folder, guarded FROM scopes")
        }
        self._scope_ids = {scope: number for number, scope in self.scopes.items()}
        self._taken: dict[str, set[int]] = {}  # they stay `queued` in the database, which is right after a crash
        self.hosts: dict[str, None] = {}  # that may have URLs to take, in the order of their turns
        self.waiting = 0  # an estimate, for the progress display

    def open(self) -> None:
        """Takes up what the database holds, and the pages that deserve another try."""
        self._database.execute("UPDATE urls SET state = 'queued', reason = NULL, detail = NULL, again = 0 WHERE again")
        by_host = "SELECT host, count(*) FROM urls WHERE state = 'queued' GROUP BY host ORDER BY min(id)"
        counts = dict(self._database.execute(by_host))
        self.hosts, self.waiting = dict.fromkeys(counts), sum(counts.values())

    def add_seeds(self, seeds: Iterable[Seed]) -> None:
        database, depth = self._database, self._settings.depth
        for seed in seeds:
            url_id = self.id_of(seed.url)
            if url_id and database.one("SELECT 1 FROM seeds WHERE url_id = ?", url_id):
                continue
            seed_id = database.one("SELECT coalesce(max(id), 0) + 1 FROM seeds")
            if url_id:
                self.reopen(url_id, seed.url, None, Route(0, None, seed_id))
            url_id = url_id or self.add(seed.url, Route(0, None, seed_id), rank=-UNLIMITED)
            left = next(each for each in (seed.depth, depth, UNLIMITED) if each is not None)
            database.execute(
                "INSERT INTO seeds (id, url, url_id, origin, links_left, tag) VALUES (?, ?, ?, ?, ?, ?)",
                (seed_id, seed.url, url_id, seed.origin, left, seed.tag),
            )

    def id_of(self, url: str) -> int | None:
        number: int | None = self._database.one("SELECT id FROM urls WHERE url = ?", url)
        return number

    def add(
        self,
        url: str,
        route: Route,
        rank: float,
        refusal: Gap | None = None,
        admitted: bool = True,
        inside: bool = True,
    ) -> int:
        host = urls.split(url).host
        cursor = self._database.execute(
            "INSERT INTO urls (url, host, state, reason, detail, hops, parent_id, seed_id, rank, admitted, inside, "
            "found_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                url,
                host,
                refused_state(refusal),
                *(refusal or (None, None)),
                *route,
                rank,
                admitted,
                inside,
                time.time(),
            ),
        )
        if not refusal:
            self._now_queued(host)
        return cursor.lastrowid or 0

    def reopen(self, url_id: int, url: str, refusal: Gap | None, route: Route, admitted: bool = True) -> None:
        """Gives a refused URL a new verdict, and the route that earned it."""
        self._database.execute(
            "UPDATE urls SET state = ?, reason = ?, detail = ?, hops = ?, parent_id = ?, seed_id = ?, admitted = ? "
            "WHERE id = ?",
            (refused_state(refusal), *(refusal or (None, None)), *route, admitted, url_id),
        )
        if not refusal:
            self._now_queued(urls.split(url).host)

    def _now_queued(self, host: str) -> None:
        self.hosts.setdefault(host)
        self.waiting += 1

    def scope_id(self, scope: Scope) -> int:
        if scope not in self._scope_ids:
            number = self._scope_ids[scope] = len(self.scopes) + 1
            self.scopes[number] = scope
            self._database.execute("INSERT INTO scopes VALUES (?, ?, ?, ?)", (number, *scope))
        return int(self._scope_ids[scope])

    def out(self, host: str) -> int:
        """How many of the host's URLs are taken and not given back."""
        return len(self._taken.get(host, ()))

    def take(self, host: str, most: int) -> list[Task]:
        taken = self._taken.setdefault(host, set())
        rows = self._database.execute(
            "SELECT id, url, (SELECT max(origin) FROM seeds WHERE url_id = urls.id), "
            "(SELECT group_concat(scope_id) FROM arrivals WHERE url_id = urls.id), "
            "(SELECT max(embedded) FROM arrivals WHERE url_id = urls.id) "
            f"FROM urls WHERE state = 'queued' AND host = ? AND id NOT IN ({','.join('?' * len(taken))}) "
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
            )
            for number, url, origin, scopes, embedded in rows
        ]

    def give_back(self, task: Task, still_queued: bool) -> None:
        host = urls.split(task.url).host
        self._taken[host].discard(task.id)
        if not self._taken[host]:
            del self._taken[host]
        if still_queued:
            self.hosts.setdefault(host)
