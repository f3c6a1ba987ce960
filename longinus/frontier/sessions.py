"""Session ids. One that is proved to be such is no part of a page's name, though the page is still requested with it.

Two documents may differ in nothing but a random-looking id too, so a proof is needed: a parameter that is named like
a session's and stands on the links to several pages, or several pages that each read the same under two values.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from longinus import urls
from longinus.frontier.queue import set_ruling
from longinus.frontier.routes import Routes
from longinus.model import Reason, Ruling, Sign, State
from longinus.rules.words import joined, listed
from longinus.store.database import Database
from longinus.task import Step

_PAGES = 3  # that make a proof
_RANDOM = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*\d)[A-Za-z\d]{8,}|[\da-f]{8}(?:-[\da-f]{4}){3}-|\d[\d-]{12}")
_ASP_NET = re.compile(r"\((?:[A-Z]\([\w-]+\))+\)")


class Slot(NamedTuple):
    """A place in an address that holds a random-looking value."""

    name: str  # a parameter's, or for a segment the path before it
    value: str
    rest: str  # the address without it

    @property
    def is_named_as_one(self) -> bool:
        names = listed("sessions", "names") | listed("tokens", "plain")
        return not self.name.endswith("/") and joined(self.name) in names


def slots(url: str) -> tuple[Slot, ...]:
    target = urls.split(url).target
    return _slots(url) if len(target) > 8 and _RANDOM.search(target) else ()


@lru_cache(4096)
def _slots(url: str) -> tuple[Slot, ...]:
    parts, found = urls.split(url), []
    route = parts.fragment and f"#{parts.fragment}"
    pairs = re.split("(?=[&;])", parts.query)
    for place, pair in enumerate(pairs):
        name, _, value = pair.lstrip("&;").partition("=")
        if name and len(value) <= 200 and _RANDOM.search(value) and not re.search(r"/|%2F", value):
            query = "".join(pairs[:place] + pairs[place + 1 :]).lstrip("&;")
            found.append(Slot(name, value, parts.origin + parts.path + (query and f"?{query}") + route))
    for segment in re.finditer(r"/([^/;]*)(;[^/]*)?", parts.path):
        value, (start, end) = (segment[2], segment.span(2)) if segment[2] else (segment[1], segment.span())
        if _RANDOM.search(value) and "." not in value:
            path = parts.path[:start] + parts.path[end:] or "/"
            name = f"/{value.partition('=')[0]}" if segment[2] else f"{parts.path[:start]}/"
            found.append(Slot(name, value, parts.origin + path + (parts.query and f"?{parts.query}") + route))
    return tuple(found)


class Proof(IntEnum):
    REFUTED = 0
    BY_NAME = 1  # it holds for a value that a page has in its own address, or on most of its links
    BY_TWINS = 2


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._proofs: dict[str, dict[str, int]] = defaultdict(dict)  # by site, and then by the name of the slot
        for site, name, proof in database.execute("SELECT site, name, proof FROM sessions"):
            self._proofs[site][name] = proof
        self.are_known = any(proof for site in self._proofs.values() for proof in site.values())
        self._values: set[str] = set()  # of the page in hand, that stand for its session

    def name(self, url: str) -> str:
        name, proofs = url, self._proofs.get(urls.split(url).site, {})

        def is_an_id(slot: Slot) -> bool:
            proof = proofs.get(slot.name)
            return proof == Proof.BY_TWINS or (proof == Proof.BY_NAME and slot.value in self._values)

        while proofs and (slot := next(filter(is_an_id, slots(name)), None)):
            name = slot.rest
        # Before the proof, the page may have been read under an address that had an id.
        earlier = self._database.one("SELECT url FROM twins WHERE rest = ?", name) if name != url else None
        return earlier or name

    def renamed(self, steps: Sequence[Step], start: str) -> list[Step]:
        """A chain of redirects under its pages' names. One that only hands out an id is no step of its own."""
        named = {}
        for step in steps if self.are_known else ():
            url = step.url if step.url == start else self.name(step.url)
            named[url] = replace(step, url=url, redirect_to=step.redirect_to and self.name(step.redirect_to))
        return list(named.values() or steps)

    def learn(self, step: Step, address: str | None, routes: Routes) -> None:
        """From a page that was read, before its links are named. `address` is its own, if that is not its name."""
        assert step.content
        site, links = urls.split(step.url).site, step.content.links
        proofs, self._values = self._proofs.get(site, {}), set()
        for slot in slots(address or step.url):
            self._values.add(slot.value)
            if proofs.get(slot.name) in (None, Proof.BY_NAME):
                self._judge_page(site, slot, step.url, step.content.text)
        linked: dict[str, list[Slot]] = defaultdict(list)
        for link in links:
            for slot in () if link.url in routes.settled or link.sign is Sign.ACTS else slots(link.url):
                if urls.split(link.url).site == site and not routes.is_settled(link.url):
                    linked[slot.name].append(slot)
        for name, found in linked.items():
            if self._proofs[site].get(name) != Proof.REFUTED:
                self._judge_links(site, name, found, sum(urls.split(link.url).site == site for link in links))

    def _judge_links(self, site: str, name: str, found: list[Slot], own_links: int) -> None:
        by_page, by_value = Counter(slot.rest for slot in found), Counter(slot.value for slot in found)
        value, times = by_value.most_common(1)[0]
        proof = self._proofs[site].get(name)
        # A page that links one address with several values is a list of different things. Some sites do make a new id
        # for each link, and may link one page twice.
        if max(by_page.values()) > (2 if times == 1 and len(by_page) >= _PAGES else 1):
            self._settle(site, name, Proof.REFUTED)
        elif _ASP_NET.fullmatch(value):
            self._settle(site, name, Proof.BY_TWINS)  # nothing else is spelled so
        elif times > own_links / 2 and times >= _PAGES and (proof or found[0].is_named_as_one):
            self._values.add(value)
            self._settle(site, name, Proof(proof or Proof.BY_NAME))

    def _judge_page(self, site: str, slot: Slot, url: str, text: str) -> None:
        database = self._database
        # Without its numbers, since counters and clocks change from one load to the next.
        digest = crc32(re.sub(r"\d+", "", text.replace(slot.value, "")).encode(errors="replace"))
        if database.add("twins", slot.rest, f"{site} {slot.name}", url, digest, False):
            return
        if database.one("SELECT digest FROM twins WHERE rest = ?", slot.rest) not in (digest, None):
            self._settle(site, slot.name, Proof.REFUTED)
            return
        database.execute(
            "UPDATE twins SET digest = ?, agreed = 1 WHERE rest = ? AND url != ?", (digest, slot.rest, url)
        )
        agreed = "SELECT count(DISTINCT digest) FROM twins WHERE agreed = 1 AND slot = ?"
        if database.one(agreed, f"{site} {slot.name}") >= _PAGES:
            self._settle(site, slot.name, Proof.BY_TWINS)
            self._drop_twins(urls.split(url).host, slot.name)

    def _settle(self, site: str, name: str, proof: Proof) -> None:
        if self._proofs[site].get(name) != proof:
            self._database.put("sessions", site, name, proof)
            self._proofs[site][name] = proof
            self.are_known |= bool(proof)

    def _drop_twins(self, host: str, name: str) -> None:
        """Of the addresses that wait, one for each page is enough."""
        waiting = "SELECT url FROM urls WHERE host = ? AND (state = 'queued' OR reason = 'repeat') ORDER BY state DESC"
        for (url,) in self._database.execute(waiting, (host,)).fetchall():
            rest = next((slot.rest for slot in slots(url) if slot.name == name), url)
            if rest != url and not self._database.add("twins", rest, "", url, None, False) and self.name(url) != url:
                evidence = f"it differs from {self.name(url)} only in a session id"
                ruling = Ruling("session-id", State.EXCLUDED, Reason.REPEAT, evidence, "--repeats", urls.pattern(rest))
                set_ruling(self._database, url, ruling)
                self._database.execute("DELETE FROM members WHERE url = ?", (url,))
