"""A fragment that names no element of its page may be a page of its own, as #report=9 is in an app.

Only a script can make it one. So each fragment waits until its page is read, and is queued if that page was rendered
and lacks the element. Its visit then shows whether it adds anything.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from longinus import urls
from longinus.extract.fragments import may_be_a_page, names_an_element
from longinus.frontier.queue import Entry, LinkKind, Outlink, Queue
from longinus.frontier.routes import Routes
from longinus.gate import Gate
from longinus.model import Link, Reason, Ruling, State
from longinus.rules.controls import says_it_acts
from longinus.store.database import Database
from longinus.store.facts import SiteFacts
from longinus.task import Step

# A broken link in a site's menu stands on every page. So of the fragments that are spelled alike, a few are tried, and
# then a share. Once one of them proves to be a page, all are.
_FIRST_TRIES, _ONE_IN = 3, 20
_PROVEN = -1


def remember(database: Database, seed: str) -> None:
    """A seed's own fragment has no label."""
    if may_be_a_page(fragment := urls.split(seed).fragment):
        database.add("fragments", urls.canonical(seed), fragment, None)


class Fragments:
    def __init__(self, database: Database, queue: Queue, routes: Routes, facts: SiteFacts, gate: Gate) -> None:
        self._database, self._queue, self._routes, self._facts, self._gate = database, queue, routes, facts, gate
        self._anchors = lru_cache(500)(self._saved_anchors)

    def note(self, page: Entry, step: Step, asked_as: str) -> None:
        """Of each URL that has ended. `asked_as` is the start of its chain."""
        if step.anchors is not None and step.adds_to_plain_page is None:
            self._database.put("anchors", page.id, "\n".join(step.anchors))
        if step.adds_to_plain_page:
            self._prove(step.url)
        waiting = "FROM fragments WHERE url = ? OR url = ?"
        found = self._database.execute(f"SELECT fragment, label {waiting}", (step.url, asked_as)).fetchall()
        if found and step.was_read:
            self._database.execute(f"DELETE {waiting}", (step.url, asked_as))
            self._try(step.url, step.anchors, found)
        elif found and step.redirect_to:
            self._offer({step.redirect_to: found})
        self._offer(_by_page(step.fragment_links))

    def _offer(self, by_page: dict[str, list[tuple[str, str]]]) -> None:
        known = (
            "SELECT url, id, state, via = 'browser' OR rule = 'sample', redirect_to FROM urls "
            "WHERE url IN (SELECT value FROM json_each(?))"
        )
        rows = self._database.execute(known, (json.dumps(list(by_page)),)).fetchall() if by_page else ()
        for url, url_id, state, has_scripts, redirect_to in rows:
            if state == "redirect" and (target := self._queue.row(redirect_to)):
                self._wait_or_try(target.url, target.id, target.state, by_page[url])
            elif state == "queued" or has_scripts or (state == "excluded" and self._routes.arrivals(url_id)):
                self._wait_or_try(url, url_id, state, by_page[url])

    def _wait_or_try(self, url: str, url_id: int, state: str, found: list[tuple[str, str]]) -> None:
        if state in ("read", "partial"):
            self._try(url, self._anchors(url_id), found)
        else:
            self._database.execute_many(
                "INSERT OR IGNORE INTO fragments VALUES (?, ?, ?)", ((url, *each) for each in found)
            )

    def _saved_anchors(self, url_id: int) -> frozenset[str] | None:
        names = self._database.one("SELECT names FROM anchors WHERE url_id = ?", url_id)
        return None if names is None else frozenset(names.split("\n"))

    def _try(self, page: str, anchors: frozenset[str] | None, found: Iterable[tuple[str, str | None]]) -> None:
        loose = [each for each in found if not names_an_element(each[0], anchors)] if anchors is not None else []
        if not (loose and (row := self._queue.row(page))):
            return
        for fragment, label in loose:
            url = f"{page}#{fragment}"
            acts = label and says_it_acts(label) and not self._gate.follows(url)
            if not (acts or self._queue.id_of(url)):
                link = self._link(url, is_typed=label is None)
                for arrival in self._routes.arrivals(row.id):
                    self._routes.arrive(link, arrival, row.route._replace(parent_id=row.id))

    def _link(self, url: str, is_typed: bool) -> Outlink:
        site, kind = urls.split(url).site, _kind(url)
        tries = self._facts.get(site, kind, 0)
        self._facts.set(site, kind, tries if tries == _PROVEN else tries + 1)
        if tries < _FIRST_TRIES or tries % _ONE_IN == 0 or is_typed or self._gate.repeats(url):
            return Outlink(LinkKind.GIVEN, url)
        return Outlink(LinkKind.REPEAT, url, ruling=_untried(kind))

    def _prove(self, url: str) -> None:
        site, kind = urls.split(url).site, _kind(url)
        if self._facts.get(site, kind) != _PROVEN:
            self._facts.set(site, kind, _PROVEN)
            alike = "SELECT url FROM urls WHERE host = ? AND reason = 'repeat' AND detail = ?"
            for (each,) in self._database.execute(alike, (urls.split(url).host, kind)).fetchall():
                self._routes.lift(each)


def _by_page(links: Iterable[Link]) -> dict[str, list[tuple[str, str]]]:
    by_page = defaultdict(list)
    for link in links:
        page, _, fragment = link.url.partition("#")
        by_page[page].append((fragment, link.label))
    return by_page


def _untried(kind: str) -> Ruling:
    evidence = "its fragment names no element, as in a broken link, and others that are spelled so have shown nothing"
    return Ruling("broken-fragment", State.EXCLUDED, Reason.REPEAT, evidence, "--repeats", kind)


def _kind(url: str) -> str:
    """A regular expression for the fragments that are spelled like this one."""
    return "#" + re.sub(r"\d+", r"\\d+", re.escape(urls.split(url).fragment[:100])) + "$"
