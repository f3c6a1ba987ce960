"""Session ids. One that is proved to be such is no part of a page's name, though the page is still requested with it.

Two documents may differ in nothing but a random-looking id too, so a proof is needed: a parameter that is named like
a session's and stands on the links to several pages, or several pages that each read the same under two values.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from longinus import urls
from longinus.model import Link, Sign
from longinus.rules.families import without_clocks
from longinus.rules.words import listed, split
from longinus.store.database import Database
from longinus.task import Step

_PAGES = 3  # that make a proof
_RANDOM = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12,}|[\da-f]{8}(?:-[\da-f]{4}){3}-")
_ASP_NET = re.compile(r"\((?:[A-Z]\([\w-]+\))+\)")


class Slot(NamedTuple):
    """A place in an address that holds a random-looking value."""

    name: str  # a parameter's, or for a segment the path before it
    value: str
    rest: str  # the address without it

    @property
    def is_named_as_one(self) -> bool:
        name = "".join(split(self.name))
        return bool(_ASP_NET.fullmatch(self.value)) or (
            not self.name.endswith("/") and name in listed("sessions", "names")
        )


def slots(url: str) -> tuple[Slot, ...]:
    target = urls.split(url).target
    return _slots(url) if len(target) > 12 and _RANDOM.search(target) else ()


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


def without(url: str, names: Container[str]) -> str:
    """The address less its slots of these names."""
    while slot := next((each for each in slots(url) if each.name in names), None):
        url = slot.rest
    return url


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._proved: dict[str, set[str]] = defaultdict(set)  # the names of slots, by site
        self._refuted: set[tuple[str, str]] = set()
        for site, name, proved in database.execute("SELECT site, name, proved FROM sessions"):
            self._proved[site].add(name) if proved else self._refuted.add((site, name))

    @property
    def are_known(self) -> bool:
        return bool(self._proved)

    def name(self, url: str) -> str:
        if not (self._proved and (names := self._proved.get(urls.split(url).site))):
            return url
        name = without(url, names)
        # Before the proof, the page may have been read under an address that had an id.
        earlier = self._database.one("SELECT url FROM twins WHERE rest = ?", name) if name != url else None
        return earlier or name

    def renamed(self, steps: Sequence[Step], start: str) -> list[Step]:
        """A chain of redirects under its pages' names. One that only hands out an id is no step of its own."""
        if not self._proved:
            return list(steps)
        named = {}
        for step in steps:
            url = step.url if step.url == start else self.name(step.url)
            named[url] = replace(step, url=url, redirect_to=step.redirect_to and self.name(step.redirect_to))
        return list(named.values())

    def learn(self, step: Step, known: Container[str]) -> None:
        """From a page that was read, before its links are named."""
        assert step.content
        site = urls.split(step.url).site
        linked: dict[str, list[Slot]] = defaultdict(list)
        for link in step.content.links:
            for slot in slots(link.url) if link.url not in known and link.sign is not Sign.ACTS else ():
                if urls.split(link.url).site == site and (site, slot.name) not in self._refuted:
                    linked[slot.name].append(slot)
        for name, found in linked.items():
            self._judge_links(site, name, found, step.content.links)
        for slot in slots(step.url):
            if (site, slot.name) not in self._refuted and slot.name not in self._proved.get(site, ()):
                self._judge_page(site, slot, step.url, step.content.text)

    def _judge_links(self, site: str, name: str, found: list[Slot], links: Sequence[Link]) -> None:
        values = defaultdict(set)
        for slot in found:
            values[slot.rest].add(slot.value)
        each_is_fresh = len({slot.value for slot in found}) == len(found) and len(values) >= _PAGES
        # A page that links one address with several values is a list of different things.
        if max(map(len, values.values())) > (2 if each_is_fresh else 1):
            self._settle(site, name, proved=False)
        elif len(values) >= _PAGES and (found[0].is_named_as_one or name.lower() in listed("tokens", "plain")):
            own_links = sum(urls.split(link.url).site == site for link in links)
            if len(found) > own_links / 2:
                self._settle(site, name, proved=True)

    def _judge_page(self, site: str, slot: Slot, url: str, text: str) -> None:
        database = self._database
        digest = crc32(without_clocks(re.sub(re.escape(slot.value), "", text)).encode(errors="replace"))
        if database.add("twins", slot.rest, f"{site} {slot.name}", url, digest, False):
            return
        if database.one("SELECT digest FROM twins WHERE rest = ?", slot.rest) != digest:
            self._settle(site, slot.name, proved=False)
            return
        database.execute("UPDATE twins SET agreed = 1 WHERE rest = ? AND url != ?", (slot.rest, url))
        agreed = "SELECT count(DISTINCT digest) FROM twins WHERE agreed = 1 AND slot = ?"
        if database.one(agreed, f"{site} {slot.name}") >= _PAGES:
            self._settle(site, slot.name, proved=True)
            self._drop_twins(urls.split(url).host, slot.name)

    def _settle(self, site: str, name: str, proved: bool) -> None:
        self._database.put("sessions", site, name, proved)
        if proved:
            self._proved[site].add(name)
        else:
            self._refuted.add((site, name))
            self._proved.get(site, set()).discard(name)

    def _drop_twins(self, host: str, name: str) -> None:
        """Of the addresses that wait, one for each page is enough."""
        waiting = (
            "SELECT id, url FROM urls WHERE host = ? AND (state = 'queued' OR reason = 'repeat') ORDER BY state DESC"
        )
        for url_id, url in self._database.execute(waiting, (host,)).fetchall():
            rest = without(url, {name})
            if rest != url and not self._database.add("twins", rest, "", url, 0, False) and self.name(url) != url:
                leave_out = "UPDATE urls SET state = 'excluded', reason = 'repeat', detail = ? WHERE id = ?"
                self._database.execute(leave_out, (urls.pattern(rest), url_id))
                self._database.execute("DELETE FROM members WHERE url = ?", (url,))
