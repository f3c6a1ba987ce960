"""The table `urls`: which addresses wait for a visit, in what order, and what became of the others."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from longinus import urls
from longinus.evidence import Role
from longinus.model import Page, Reason, Ruling, State
from longinus.store import results
from longinus.store.database import Database
from longinus.task import Origin, Scope, Step, Task

UNLIMITED = 2**31 - 1  # links left, when there is no depth

_RULED = "state = ?, reason = ?, detail = ?, rule = ?, evidence = ?, flag = ?"


class LinkKind(str, Enum):
    """Each value is the letter by which the table `links` has it."""

    LINK = "l"
    NOFOLLOW = "n"
    EMBEDDED = "e"
    DOCUMENT = "f"  # as its markup shows
    REDIRECT = "r"
    ACTS = "a"
    SIGNS_OUT = "o"  # before format 4. Since then its ruling says so.
    POSTS = "p"  # a plain link to the same address may still lead to a page
    VIEW = "v"
    REPEAT = "d"
    SITEMAP = "x"
    LISTED = "s"  # by a sitemap
    GIVEN = "g"  # by no page: a seed, a folder's file, or the pick of a seed that has a quota


# Before format 4, a link's letter was all that was saved of its ruling.
_REASONS = dict(zip("naopvd", map(Reason, "nofollow action logout action view repeat".split()), strict=True))


class Outlink(NamedTuple):
    """A page's link, with all that the page showed of it. It is saved whole, so it is judged alike when replayed."""

    kind: LinkKind
    url: str
    label: str = ""
    address: str | None = None  # to request, if its name lacks a session id
    role: Role | None = None
    signs: int = 0  # the weight of those that it is a view
    ruling: Ruling | None = None  # why it is left out, unless another link speaks for it

    @property
    def line(self) -> str:
        """As the table `links` has it."""
        notes = f"\t{json.dumps(self[3:])}" if self.ruling or self.role or self.address else ""
        return self.kind + self.url + "\t" + self.label.replace("\t", " ").replace("\n", "\r") + notes


def outlinks_in(lines: str) -> list[Outlink]:
    return [_outlink_in(LinkKind(line[0]), *line[1:].split("\t")) for line in lines.split("\n") if line]


def _outlink_in(kind: LinkKind, url: str, label: str = "", notes: str = "") -> Outlink:
    address, role, signs, ruling = json.loads(notes) if notes else (None, None, 0, None)
    if ruling:
        ruling = Ruling(ruling[0], State(ruling[1]), Reason(ruling[2]), *ruling[3:])
    elif reason := _REASONS.get(kind):
        ruling = Ruling(reason.value, State.EXCLUDED, reason, "an older Longinus judged its link so")
    return Outlink(kind, url, label.replace("\r", "\n"), address, role and Role(role), signs, ruling)


class Route(NamedTuple):
    """How a URL was reached."""

    hops: int
    depth: int
    parent_id: int | None
    seed_id: int


class Admission(NamedTuple):
    """What the gate said of a URL."""

    refusal: Ruling | None = None
    admitted: bool = True  # False while a better route could lift the refusal
    inside: bool = True
    held: bool = False


class Entry(NamedTuple):
    """A row of `urls`, with what its page will be reported with."""

    id: int
    url: str
    state: str
    route: Route
    parent: str | None
    seed: str
    tag: str | None
    fresh_seed: bool  # a seed that has no scope yet


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.scopes = {
            number: Scope(site, folder, bool(public_only), seed_id)
            for number, site, folder, public_only, seed_id in database.execute("SELECT * FROM scopes")
        }
        self._scope_ids = {scope: number for number, scope in self.scopes.items()}
        self._taken: dict[str, set[int]] = {}  # they stay `queued` in the database, which is right after a crash
        self.hosts: dict[str, None] = {}  # that may have URLs to take, in the order of their turns
        self._heads: dict[str, float] = {}  # of some hosts, the rank of the URL that is next
        self.waiting = 0  # an estimate
        self.handed_out = 0  # in this run

    def open(self) -> None:
        """Takes up what the database holds, and the pages that deserve another try."""
        self._database.execute(f"UPDATE urls SET {_RULED}, again = 0 WHERE again = 1", _columns(None))
        by_host = "SELECT host, count(*) FROM urls WHERE state = 'queued' AND held = 0 GROUP BY host ORDER BY min(id)"
        counts = dict(self._database.execute(by_host))
        self.hosts, self.waiting = dict.fromkeys(counts), sum(counts.values())

    def is_empty(self) -> bool:
        return not self._database.one("SELECT 1 FROM urls WHERE state = 'queued' AND held = 0 LIMIT 1")

    def id_of(self, url: str) -> int | None:
        number: int | None = self._database.one("SELECT id FROM urls WHERE url = ?", url)
        return number

    def row(self, url: str) -> Entry | None:
        found = self._database.execute(
            "SELECT u.id, u.state, u.hops, u.depth, u.parent_id, u.seed_id, "
            "(SELECT url FROM urls WHERE id = u.parent_id), s.url, s.tag, "
            "EXISTS (SELECT 1 FROM seeds WHERE url_id = u.id AND final_id IS NULL) "
            "FROM urls u JOIN seeds s ON s.id = u.seed_id WHERE u.url = ?",
            (url,),
        ).fetchone()
        return Entry(found[0], url, found[1], Route(*found[2:6]), *found[6:]) if found else None

    def end(self, row: Entry, step: Step, again: bool, reported: bool = True) -> Page:
        """Writes what became of a URL. With `again`, a resumed hunt tries it again."""
        self.waiting -= row.state == State.QUEUED
        ruling = step.ruling
        how = (ruling.state, ruling.reason, ruling.detail, step.http_status, step.redirect_to, step.via, step.title)
        why, ended_at = (ruling.rule, ruling.evidence or None, ruling.flag), step.captured_at or time.time()
        self._database.execute(
            "UPDATE urls SET state = ?, reason = ?, detail = ?, http_status = ?, redirect_to = ?, via = ?, title = ?, "
            "rule = ?, evidence = ?, flag = ?, format = ?, admitted = ?, again = ?, reported = ?, held = 0, "
            "ended_at = ? WHERE id = ?",
            (*how, *why, step.format, step.reason != Reason.SCOPE, again, reported, ended_at, row.id),
        )
        return Page(step.url, *how, row.route.hops, row.parent, row.seed, row.tag)

    def unreported(self) -> list[Page]:
        """These come last: a shorter route may yet clear a trap, and a site's other pages may put a seed in doubt."""
        last = "state IN ('unread', 'read', 'partial') AND reported = 0"
        found = list(results.pages(self._database, f"u.id IN (SELECT id FROM urls WHERE {last})"))
        self._database.execute(f"UPDATE urls SET reported = 1 WHERE {last}")
        return found

    def add(self, url: str, route: Route, rank: float, admission: Admission, link: Outlink | None = None) -> int:
        url_id, notes = self._database.next_id("urls"), link[3:6] if link else (None, None, 0)
        found = (url_id, url, urls.split(url).host, *route, rank, time.time())
        self._database.execute(
            "INSERT INTO urls (id, url, host, hops, depth, parent_id, seed_id, rank, found_at, state, reason, detail, "
            f"rule, evidence, flag, admitted, inside, held, address, role, signs) VALUES (?{', ?' * 20})",
            (*found, *_columns(admission.refusal), *admission[1:], *notes),
        )
        self._count_in(url, admission.refusal)
        return url_id

    def reopen(self, url_id: int, url: str, route: Route, admission: Admission) -> None:
        """Gives a URL a new admission, and the route that earned it."""
        self._database.execute(
            f"UPDATE urls SET hops = ?, depth = ?, parent_id = ?, seed_id = ?, {_RULED}, "
            "admitted = ?, inside = inside | ?, held = ? WHERE id = ?",
            (*route, *_columns(admission.refusal), *admission[1:], url_id),
        )
        self._count_in(url, admission.refusal)

    def requeue(self, url: str, refusal: Ruling | None = None) -> None:
        """Queues a URL that was left out, and ends any doubt that it is a page."""
        set_ruling(self._database, url, refusal)
        self._database.execute("UPDATE urls SET role = NULL, signs = 0 WHERE url = ?", (url,))
        self._count_in(url, refusal)

    def vouch_for(self, url_id: int) -> None:
        """A sitemap lists it, so it is a page."""
        self._database.execute("UPDATE urls SET role = NULL WHERE id = ? AND role IN ('view', 'sign-in')", (url_id,))

    def has_role(self, url_id: int) -> bool:
        return bool(self._database.one("SELECT role FROM urls WHERE id = ?", url_id))

    def is_dry(self, host: str) -> bool:
        """Whether the host has no URL that waits or is being read."""
        return not self._database.one(
            "SELECT 1 FROM urls WHERE state = 'queued' AND held = 0 AND host = ? LIMIT 1", host
        )

    def is_held(self, url_id: int) -> bool:
        return bool(self._database.one("SELECT held FROM urls WHERE id = ?", url_id))

    def release(self, url_id: int, url: str) -> None:
        self._database.execute("UPDATE urls SET held = 0 WHERE id = ?", (url_id,))
        self._offer_host(urls.split(url).host)

    def _offer_host(self, host: str) -> None:
        self.hosts.setdefault(host)
        self._heads.pop(host, None)

    def _count_in(self, url: str, refusal: Ruling | None) -> None:
        if not refusal:
            self._offer_host(urls.split(url).host)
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

    def is_taken(self, host: str, url_id: int) -> bool:
        return url_id in self._taken.get(host, ())

    def set_ranks(self, ranks: Mapping[int, float]) -> None:
        """By the ids of URLs."""
        for url_id, rank in ranks.items():
            self._database.execute("UPDATE urls SET rank = ? WHERE id = ?", (rank, url_id))
            if self._heads:
                self._heads.pop(self._database.one("SELECT host FROM urls WHERE id = ?", url_id), None)

    def hosts_by_rank(self) -> list[str]:
        """By the rank of each one's next URL. Those that are level keep their turns."""
        for host in self.hosts.keys() - self._heads.keys():
            taken = self._taken.get(host, ())
            rank = self._database.one(f"SELECT rank {_next_of_host(len(taken))} LIMIT 1", host, *taken)
            self._heads[host] = math.inf if rank is None else rank
        return sorted(self.hosts, key=self._heads.__getitem__)

    def take(self, host: str, most: int) -> list[Task]:
        taken = self._taken.setdefault(host, set())
        rows = self._database.execute(
            "SELECT id, url, (SELECT max(origin) FROM seeds WHERE url_id = urls.id), "
            "(SELECT group_concat(scope_id) FROM arrivals WHERE url_id = urls.id), "
            "(SELECT max(embedded) FROM arrivals WHERE url_id = urls.id), address, role, signs, "
            "(SELECT url FROM urls AS parent WHERE parent.id = urls.parent_id), "
            "(SELECT url_id IS NULL FROM seeds WHERE seeds.id = urls.seed_id) "
            f"{_next_of_host(len(taken))} LIMIT ?",
            (host, *taken, most),
        ).fetchall()
        del self.hosts[host]
        self._heads.pop(host, None)
        self.handed_out += len(rows)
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
                bool(is_listed),
                address=address,
                role=role and Role(role),
                signs=signs,
                referer=parent if origin is None else None,
            )
            for number, url, origin, scopes, embedded, address, role, signs, parent, is_listed in rows
        ]

    def give_back(self, task: Task, still_queued: bool) -> None:
        host = urls.split(task.url).host
        self._taken[host].discard(task.id)
        if not self._taken[host]:
            del self._taken[host]
        if still_queued:
            self._offer_host(host)


def _next_of_host(taken: int) -> str:
    """SQL whose parameters are a host, and the ids of its URLs that are taken."""
    return (
        f"FROM urls WHERE state = 'queued' AND held = 0 AND host = ? AND id NOT IN (0{', ?' * taken}) ORDER BY rank, id"
    )


def set_ruling(database: Database, url: str, ruling: Ruling | None) -> None:
    database.execute(f"UPDATE urls SET {_RULED}, again = 0 WHERE url = ?", (*_columns(ruling), url))


def _columns(ruling: Ruling | None) -> tuple[str | None, ...]:
    """Those of `_RULED`. A URL that nothing refuses is queued."""
    if not ruling:
        return State.QUEUED, None, None, None, None, None
    return ruling.state, ruling.reason, ruling.detail, ruling.rule, ruling.evidence, ruling.flag
