"""--render sample: what each site's probes have shown. Visits ask it from their threads, and the save keeps it."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from longinus import urls
from longinus.evidence import Kind, Probe
from longinus.rules import sampling as rules
from longinus.rules.sampling import Choice, Way
from longinus.store.database import Database

_MOST_SITES = 100  # in memory. The others are read from the save again.
_MOST_PROBES = 300  # of one site. A site with more kinds than these clear has no templates to speak of.
_STATE, _PROBE = "sampling", "probe {}"  # facts of a site

_CHECK = Choice(Way.CHECK, f"one in {rules.CHECK_EVERY} pages of its kind is, as a check")
_AGAIN = Choice(Way.PROBE, "it is among the first pages of its kind")
_TOO_MANY = Choice(Way.BROWSER, "its site has too many kinds of pages to learn of another")


@dataclass
class _Site:
    probes: list[Probe]  # a later one of the same page takes the earlier one's place
    unchecked: dict[str, int]  # by their scripts, the pages that were read from their source since the last check
    refuted: dict[str, str]  # by their scripts, the page that showed that all need the browser
    saved: int = 0  # how many of the probes
    under_way: list[Kind] = field(default_factory=list)
    askers: int = 0

    def __post_init__(self) -> None:
        self.learn()

    def learn(self) -> None:
        self.by_url = {probe.url: probe for probe in self.probes}
        self.lessons = rules.lessons_of(list(self.by_url.values()))
        for scripts, lessons in self.lessons.items():
            if url := lessons.refuted_by:
                self.refuted.setdefault(scripts, url)

    def choice(self, url: str, kind: Kind) -> Choice:
        if refuter := self.refuted.get(kind.scripts):
            return rules.like(refuter)
        if url in self.by_url:  # it is being tried again, and may have been cut short the first time
            return _AGAIN
        choice = rules.choose(kind, self.lessons.get(kind.scripts) or rules.Lessons(), self.under_way)
        if choice.way is Way.SOURCE:
            self.unchecked[kind.scripts] = (self.unchecked.get(kind.scripts, 0) + 1) % rules.CHECK_EVERY
            return choice if self.unchecked[kind.scripts] else _CHECK
        return _TOO_MANY if choice.way is Way.PROBE and len(self.probes) >= _MOST_PROBES else choice


class Samples:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sites: dict[str, _Site] = {}
        self._unsaved: set[str] = set()
        self._changed = threading.Condition()
        self.waiting = 0  # visits, for the probes of their kinds

    @contextmanager
    def choice(self, url: str, kind: Kind) -> Iterator[Choice]:
        """A page waits here while probes that will decide for it are rendered. A probe's visit calls `note` inside."""
        name = urls.split(url).site
        with self._changed:
            site = self._site(name)
            site.askers += 1
            while (choice := site.choice(url, kind)).way is Way.WAIT:
                self.waiting += 1
                self._changed.wait()
                self.waiting -= 1
            if choice.way is Way.PROBE:
                site.under_way.append(kind)
            self._unsaved.add(name)
        try:
            yield choice
        finally:
            with self._changed:
                site.askers -= 1
                if choice.way is Way.PROBE:
                    site.under_way.remove(kind)
                    self._changed.notify_all()

    def note(self, probe: Probe, is_a_check: bool) -> None:
        name = urls.split(probe.url).site
        with self._changed:
            site = self._site(name)
            if is_a_check and rules.is_quiet_among(probe, site.probes):
                return
            site.probes.append(probe)
            site.learn()
            self._unsaved.add(name)

    @property
    def has_news(self) -> bool:
        return bool(self._unsaved)

    def save(self) -> list[tuple[str, str]]:
        """For the coordinator. Gives the refuted scripts of the sites that have news, each with its site."""
        with self._changed:
            refuted = []
            for name in self._unsaved:
                site = self._sites[name]
                for number in range(site.saved, len(site.probes)):
                    self._put(name, _PROBE.format(number), _as_json(site.probes[number]))
                site.saved = len(site.probes)
                self._put(name, _STATE, [site.saved, site.unchecked, site.refuted])
                refuted += [(name, scripts) for scripts in site.refuted]
            self._unsaved.clear()
        return refuted

    def _site(self, name: str) -> _Site:
        if name not in self._sites:
            idle = [each for each, site in self._sites.items() if not site.askers and each not in self._unsaved]
            for each in idle[:-_MOST_SITES]:
                del self._sites[each]
            count, unchecked, refuted = self._peek(name, _STATE) or (0, {}, {})
            probes = [_from_json(*self._peek(name, _PROBE.format(number))) for number in range(count)]
            self._sites[name] = _Site(probes, unchecked, refuted, saved=count)
        return self._sites[name]

    # `SiteFacts` is for the coordinator's thread alone, and would keep each probe in memory.
    def _peek(self, site: str, name: str) -> Any:
        return json.loads(self._database.peek("SELECT value FROM facts WHERE site = ? AND name = ?", site, name) or "0")

    def _put(self, site: str, name: str, value: object) -> None:
        self._database.put("facts", site, name, json.dumps(value))


def _as_json(probe: Probe) -> list[object]:
    url, (scripts, sorts), digest, added, others, has_gained = probe
    return [url, scripts, sorted(sorts), digest, sorted(added), sorted(others), has_gained]


def _from_json(
    url: str, scripts: str, sorts: list[str], digest: int, added: list[int], others: list[int], has_gained: bool
) -> Probe:
    return Probe(url, Kind(scripts, frozenset(sorts)), digest, frozenset(added), frozenset(others), has_gained)
