"""Writes a visit into the database, and says what is new in it."""

from __future__ import annotations

import json
import logging
import time
from typing import NamedTuple

from longinus import urls
from longinus.frontier.queue import Queue, Route
from longinus.frontier.routes import EMBEDDED, LINK, REDIRECT, Arrival, Departure, Routes
from longinus.gate import Gate, scope_of
from longinus.model import Hit, Page, Reason, State, Strategy
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.store import results
from longinus.store.database import Database
from longinus.task import Step, Visit

_TRIED_AGAIN = (Reason.NETWORK, Reason.TIMEOUT, Reason.CRASH, Reason.HTTP_ERROR)

log = logging.getLogger("longinus")

HitKey = tuple[int, int]


class News(NamedTuple):
    pages: list[Page]
    hits: list[tuple[HitKey, Hit]]


class _Row(NamedTuple):
    id: int
    state: str
    route: Route
    parent: str | None
    seed: str
    tag: str | None
    fresh_seed: bool  # a seed that has no scope yet


class Recorder:
    def __init__(
        self, database: Database, queue: Queue, gate: Gate, settings: Settings, keywords: tuple[Keyword, ...]
    ) -> None:
        self._database, self._queue, self._gate = database, queue, gate
        self._settings, self._keywords = settings, keywords
        self._routes = Routes(database, queue, gate, settings)

    def record(self, visit: Visit) -> News:
        news, task = News([], []), visit.task
        with self._database.whole_or_nothing():
            if visit.start != task.url:
                self._respell_seed(visit)
            first = self._row(visit.start)
            assert first
            contents = [step.content for step in visit.steps if step.content]
            self._routes.labels = {link.url: link.label for content in contents for link in content.links}
            written = [each for step in visit.steps if (each := self._write(step, visit, first, news))]
            self._routes.spread(*(departure for row in written for departure in row[1]))
            for row, _, step in written:
                if row.fresh_seed and step.url != visit.start:
                    self._anchor(row.id, step.url, visit.guarded)
            if task.seed is not None and visit.steps:
                last = visit.steps[-1]
                self._anchor(first.id, last.redirect_to if last.state == State.REDIRECT else last.url, visit.guarded)
        self._queue.give_back(task, still_queued=not any(row[0].id == first.id for row in written))
        return news

    def _row(self, url: str) -> _Row | None:
        found = self._database.execute(
            "SELECT u.id, u.state, u.hops, u.parent_id, u.seed_id, (SELECT url FROM urls WHERE id = u.parent_id), "
            "s.url, s.tag, EXISTS (SELECT 1 FROM seeds WHERE url_id = u.id AND final_id IS NULL) "
            "FROM urls u JOIN seeds s ON s.id = u.seed_id WHERE u.url = ?",
            (url,),
        ).fetchone()
        return found and _Row(found[0], found[1], Route(*found[2:5]), *found[5:])

    def _respell_seed(self, visit: Visit) -> None:
        """A bare seed answered in another form, which takes the place of our guess."""
        task, execute = visit.task, self._database.execute
        seed_id = self._database.one("SELECT id FROM seeds WHERE url_id = ?", task.id)
        url_id = self._queue.id_of(visit.start) or self._queue.add(visit.start, Route(0, None, seed_id), 0)
        execute("UPDATE seeds SET url = ?, url_id = ? WHERE url_id = ?", (visit.start, url_id, task.id))
        execute("DELETE FROM arrivals WHERE url_id = ? AND hops = 0", (task.id,))
        execute(
            "DELETE FROM urls WHERE id = ? AND id NOT IN (SELECT url_id FROM arrivals WHERE url_id = id)", (task.id,)
        )

    def _write(self, step: Step, visit: Visit, first: _Row, news: News) -> tuple[_Row, list[Departure], Step] | None:
        row = first if step.url == visit.start else self._row(step.url)
        if row is None:
            url_id = self._queue.add(step.url, first.route, first.route.hops, inside=False)
            row = first._replace(id=url_id, state=State.QUEUED, fresh_seed=False)
        if not self._may_write(step, row, row is first):
            return None
        self._queue.waiting -= row.state == State.QUEUED
        self._database.execute(
            "UPDATE urls SET state = ?, reason = ?, detail = ?, http_status = ?, redirect_to = ?, via = ?, title = ?, "
            "admitted = ?, again = ?, reported = 1, ended_at = ? WHERE id = ?",
            (
                *(
                    outcome := (
                        step.state,
                        step.reason,
                        step.detail or None,
                        step.http_status,
                        step.redirect_to,
                        step.via,
                        step.title,
                    )
                ),
                step.reason != Reason.SCOPE,
                step.retry or step.reason in _TRIED_AGAIN or (step.reason == Reason.LOGIN and self._gate.signed_in),
                time.time(),
                row.id,
            ),
        )
        if step.state != State.EXCLUDED:
            news.pages.append(Page(step.url, *outcome, row.route.hops, row.parent, row.seed, row.tag))
        self._write_content(step, row, news)
        targets = _targets(step, visit)
        if not targets:
            return row, [], step
        self._database.execute(
            "INSERT INTO links VALUES (?, ?, ?) ON CONFLICT (url_id) DO UPDATE "
            "SET targets = excluded.targets, has_hit = excluded.has_hit",
            (row.id, "\n".join(targets), bool(step.matches)),
        )
        arrivals = self._routes.arrivals(row.id)
        return (
            row,
            [Departure(row.id, step.url, row.route, each, targets, bool(step.matches)) for each in arrivals],
            step,
        )

    def _may_write(self, step: Step, row: _Row, is_first: bool) -> bool:
        if step.was_read:
            return row.state not in (State.READ, State.PARTIAL)
        if row.fresh_seed and not is_first:
            return False  # its own visit may follow redirects that this one could not
        if step.reason == Reason.SCOPE:  # it was no document, but meanwhile a seed may have come that wants it anyway
            scopes, arrivals = self._queue.scopes, self._routes.arrivals(row.id)
            if any(self._gate.welcomes(step.url, scopes[each.scope_id], each.embedded) for each in arrivals):
                return False
        return row.state in (State.QUEUED, State.EXCLUDED)

    def _write_content(self, step: Step, row: _Row, news: News) -> None:
        if not step.content:
            return
        execute, text = self._database.execute, step.content.text
        if self._database.path:
            sql = (
                "INSERT INTO texts (url_id, text) VALUES (?, ?) ON CONFLICT (url_id) DO UPDATE SET text = excluded.text"
            )
            execute(sql, (row.id, text))
        for keyword, times, snippets, marks in step.matches:
            values = (row.id, keyword, times, json.dumps(snippets), json.dumps(marks))
            # A page that is read again after a resume has had its old hits.
            if execute("INSERT INTO hits VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING", values).rowcount:
                found = (step.url, self._keywords[keyword].text, step.title or "", times, list(snippets))
                hit = Hit(*found, row.route.hops, row.parent, row.seed, row.tag, text, step.html, marks)
                news.hits.append(((row.id, keyword), hit))

    def _anchor(self, url_id: int, final: str | None, guarded: bool) -> None:
        """Gives a seed the scope of where its redirects ended, and sets out from there."""
        assert final
        scope = scope_of(final, guarded)
        if self._settings.strategy != Strategy.ONLY_FOLDER:
            scope = scope._replace(folder="/")  # so that seeds on one site share their work
        scope_id = self._queue.scope_id(scope)
        seeds = self._database.execute("SELECT id, url, links_left FROM seeds WHERE url_id = ?", (url_id,)).fetchall()
        for seed_id, url, left in seeds:
            if urls.split(url).site != scope.site:
                log.warning("%s has moved to another site, so the hunt goes on at %s", url, final)
            self._routes.offer(final, Arrival(scope_id, left, 0, False), Route(0, None, seed_id))
            self._routes.spread()
            ends = (self._queue.id_of(final), scope_id, seed_id)
            self._database.execute("UPDATE seeds SET final_id = ?, scope_id = ? WHERE id = ?", ends)

    def undelivered(self) -> list[tuple[HitKey, Hit]]:
        return list(results.hits(self._database, self._keywords, "NOT delivered"))

    def delivered(self, key: HitKey) -> None:
        self._database.execute("UPDATE hits SET delivered = 1 WHERE url_id = ? AND keyword = ?", key)

    def hold_over(self, key: HitKey, hit: Hit) -> None:
        """Keeps what the hit needs to be whole when a later run delivers it."""
        self._database.execute("UPDATE texts SET html = ? WHERE url_id = ?", (hit._html, key[0]))

    def traps(self) -> list[Page]:
        """They are reported last, since until then a shorter route may clear one."""
        where = "state = 'unread' AND NOT reported"
        found = list(results.pages(self._database, "u.state = 'unread' AND NOT u.reported"))
        self._database.execute(f"UPDATE urls SET reported = 1 WHERE {where}")
        return found


def _targets(step: Step, visit: Visit) -> list[str]:
    links = step.content.links if step.content else ()
    targets = [(EMBEDDED if link.embedded else LINK) + link.url for link in links]
    if step.redirect_to and step.state != State.UNREAD:
        targets.append(REDIRECT + step.redirect_to)
    # A step on the way may be recorded already as leading elsewhere, such as one that only sets a cookie.
    if step.url == visit.start:
        targets += [REDIRECT + other.url for other in visit.steps if other.url not in (step.url, step.redirect_to)]
    return targets
