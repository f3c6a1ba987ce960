"""The net: where a keyword that has no hit on a site stands in what that site sent, and which flag would find it.

It must cost a hunt next to nothing. So a source is decoded only if it passes `sieve.py`, and parsed again only if it
then holds a keyword. On each site, a keyword is sought no more once it has a hit, or a few near misses of one sort.
"""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from longinus.model import Match, NearMiss, SearchedFile
from longinus.query.fold import fold, has_accents
from longinus.query.keywords import Keyword, tree_of
from longinus.query.matcher import Matcher
from longinus.query.pasted import meanings, meanings_of_query
from longinus.query.sieve import Sieve
from longinus.query.syntax import terms
from longinus.settings import DEFAULTS, PLACES, Settings

_ENOUGH = 3  # pages with a near miss of one sort. One would do, but its visit may be thrown away and tried again.
_SECONDS = 0.1  # for a regular expression
_SITES = 5000  # that are remembered
_ALL_OF_A_PAGE = ("text", "links", "html")
_LOOSER: dict[str, dict[str, Any]] = {
    "--ignore-accents": {"ignore_accents": True},
    "without -s": {"case_sensitive": False},
    "without -w": {"word": False},
}

Select = Callable[[tuple[str, ...], str | None], str | None]  # a page's text under this --look-in and this --within


class Received(NamedTuple):
    """One reply of a site, whether or not it proves to be a page."""

    text: str | None  # that was searched for hits, if any was
    title: str
    markup: str  # all that `select` picks from, as it is written
    select: Select
    source: str = ""  # as it was sent, if the markup is not that
    files: Sequence[SearchedFile] = ()  # that it loaded


@dataclass
class _SiteTally:
    """What needs no more looking on one site. The sorts are "text", "source", "removed", "data" and "part"."""

    found: set[int] = field(default_factory=set)
    misses: Counter[tuple[str, int, str]] = field(default_factory=Counter)
    enough: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def sought(self, sort: str, keywords: set[int]) -> set[int]:
        return keywords - self.found - self.enough[sort]

    def counted(self, sort: str, misses: Iterable[NearMiss]) -> list[NearMiss]:
        """Those that are still worth telling."""
        told = [each for each in misses if self.misses[sort, each.keyword, each.part] < _ENOUGH]
        for keyword, part in {(each.keyword, each.part) for each in told}:
            self.misses[sort, keyword, part] += 1
            if self.misses[sort, keyword, part] == _ENOUGH:
                self.enough[sort].add(keyword)
        return told


class NearMisses:
    """For all threads. Where two race, a page more is looked at. `unescaped` spells out the escapes of a source."""

    def __init__(
        self, keywords: Sequence[Keyword], settings: Settings, matcher: Matcher, unescaped: Callable[[str], str]
    ) -> None:
        self._keywords, self._settings, self._matcher, self._unescaped = keywords, settings, matcher, unescaped
        self._tally: Callable[[Hashable], _SiteTally] = lru_cache(_SITES)(lambda site: _SiteTally())
        self._sieve = Sieve(keywords, settings)
        self._by_absence = set(matcher.holding("", _SECONDS, ""))  # as `NOT x` holds, which any script would answer
        self._flags = [flag for flag, change in _LOOSER.items() if replace(settings, **change) != settings]
        self._looser: dict[tuple[str, ...], tuple[Matcher, list[int]]] = {}
        self._building = threading.Lock()
        self._accented = any(has_accents(keyword.text) for keyword in keywords)
        self._parts = _parts_of(keywords, settings)
        self._part_matcher = Matcher([Keyword(part) for _, part in self._parts], settings)

    def in_reply(self, site: Hashable, matches: Iterable[Match], reply: Received) -> tuple[NearMiss, ...]:
        """Those of the keywords that are not among the `matches` of its text."""
        tally, matched = self._tally(site), {match.keyword for match in matches}
        if not self._settings.watch:  # its next round may find the hit gone, and this page unchanged
            tally.found |= matched
        if len(tally.found) == len(self._keywords):
            return ()
        near = [*self._in_source(tally, reply, matched), *self._in_files(tally, reply.files)]
        if reply.text is not None:
            near += self._in_text(tally, reply.text, reply.title, matched)
            near += self._in_parts(tally, reply.text)
        return tuple(near)

    def in_code(self, source: str, unescaped: Callable[[str], str]) -> frozenset[int]:
        """The keywords that a script, a style sheet or a data reply holds."""
        return frozenset(self._holding(unescaped(source)) if self._sieve.suspects(source) else ())

    def _in_files(self, tally: _SiteTally, files: Iterable[SearchedFile]) -> list[NearMiss]:
        held = ((file.url, index) for file in files for index in tally.sought("data", set(file.holds)))
        return tally.counted("data", (NearMiss(index, "data", self._look_in("data")[1], url) for url, index in held))

    def _in_parts(self, tally: _SiteTally, text: str) -> list[NearMiss]:
        held = (self._parts[each] for each in self._part_matcher.holding(text, _SECONDS, "")) if self._parts else ()
        parts = (NearMiss(index, "part", part=part) for index, part in held if index not in tally.found)
        return tally.counted("part", parts)

    def _in_text(self, tally: _SiteTally, text: str, title: str, matched: set[int]) -> list[NearMiss]:
        plain = not (self._accented or has_accents(text))
        flags = tuple(flag for flag in self._flags if not (plain and flag == "--ignore-accents"))
        loosest = left = tally.sought("text", self._loosely(flags, text, title) - matched) if flags else set()
        near = []
        for count in range(1, len(flags) + 1):  # the fewest flags that do
            found = {
                some: left & (loosest if some == flags else self._loosely(some, text, title))
                for some in (combinations(flags, count) if left else ())
            }
            near += [NearMiss(index, "text", ", ".join(some)) for some in found for index in found[some]]
            left = left.difference(*found.values())
        return tally.counted("text", near)

    def _in_source(self, tally: _SiteTally, reply: Received, matched: set[int]) -> list[NearMiss]:
        settings, title = self._settings, reply.title
        suspects = self._sieve.suspects(f"{reply.markup}\n{reply.source}")
        if not any(tally.sought("source", {index} - matched) for index in suspects):
            return []

        def sought_in(source: str) -> set[int]:
            return tally.sought("source", self._holding(source, title) - matched)

        # The text goes with each source, since a query may ask for both, and tags may part a phrase.
        text = reply.text if reply.text is not None else reply.select(settings.look_in, settings.within) or ""
        in_text = sought_in(text) if reply.text is None else set()
        held = sought_in(f"{self._unescaped(reply.markup)}\n{text}") - in_text
        sent = sought_in(f"{self._unescaped(reply.source)}\n{text}") - in_text if reply.source else set()
        removed = held - self._selected(reply, _ALL_OF_A_PAGE, None) if held and settings.without else set()
        near = [NearMiss(index, "text") for index in in_text] + [NearMiss(index, "source") for index in sent - held]
        near += self._placed(held - removed, reply)
        notes = tally.counted("removed", (NearMiss(index, "removed") for index in removed))
        return tally.counted("source", near) + notes

    def _placed(self, held: set[int], reply: Received) -> list[NearMiss]:
        """For keywords that stand in the markup. `html` is named only if no other place has them."""
        within, near = self._settings.within, []
        if held and within:
            outside = held - self._selected(reply, _ALL_OF_A_PAGE, within)
            near, held = [NearMiss(index, "outside", "without --within") for index in outside], held - outside
        for places in (("text", "attrs", "links"), ("html",)):
            for place in (each for each in places if held and each not in self._settings.look_in):
                look_in, flag = self._look_in(place)
                found = held & self._holding(reply.select(look_in, within) or "", reply.title)
                near += [NearMiss(index, place, flag) for index in found]
            held = held - {each.keyword for each in near}
        return near + [NearMiss(index, "source") for index in held]

    def _selected(self, reply: Received, look_in: tuple[str, ...], within: str | None) -> set[int]:
        return self._holding(self._unescaped(reply.select(look_in, within) or ""), reply.title)

    def _look_in(self, place: str) -> tuple[tuple[str, ...], str]:
        """The hunt's places and this one, and the flag for them."""
        places = tuple(each for each in PLACES if each == place or each in self._settings.look_in)
        return places, f"--look-in {','.join(places)}"

    def _holding(self, text: str, title: str = "") -> set[int]:
        return set(self._matcher.holding(text, _SECONDS, title)) - self._by_absence

    def _loosely(self, flags: tuple[str, ...], text: str, title: str) -> set[int]:
        """The keywords that `text` has with these flags."""
        with self._building:
            if flags not in self._looser:
                changes = {name: value for flag in flags for name, value in _LOOSER[flag].items()}
                indexes = [index for index, keyword in enumerate(self._keywords) if _means_something(keyword)]
                keywords = [self._keywords[index] for index in indexes]
                self._looser[flags] = Matcher(keywords, replace(self._settings, **changes)), indexes
        matcher, indexes = self._looser[flags]
        return {indexes[each] for each in matcher.holding(text, _SECONDS, title)}


def as_misses(matches: Iterable[Match]) -> tuple[NearMiss, ...]:
    """For a reply that was searched, and then proved to be no page."""
    return tuple(NearMiss(match.keyword, "text") for match in matches)


def _parts_of(keywords: Sequence[Keyword], settings: Settings) -> list[tuple[int, str]]:
    def meant(keyword: Keyword) -> list[tuple[str, ...]]:
        return meanings_of_query(keyword.text) if keyword.query else meanings(keyword.text)

    literal = (pair for pair in enumerate(keywords) if pair[1].flags is None and not settings.regex)
    parts = ((index, part) for index, keyword in literal for meaning in meant(keyword) for part in meaning)
    return list(dict.fromkeys(parts))


def _means_something(keyword: Keyword) -> bool:
    """A lone accent is nothing once accents are ignored."""
    if keyword.text.isascii():
        return True
    return all(fold(term.text, ignore_accents=True).strip() for term in terms(tree_of(keyword, DEFAULTS)))
