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

from longinus.model import Match, NearMiss, SearchedFile, shell_word
from longinus.query.fold import fold, has_accents
from longinus.query.keywords import Keyword, as_phone, is_literal, tree_of
from longinus.query.matcher import Matcher
from longinus.query.pasted import meanings, meanings_of_query
from longinus.query.searched import Select
from longinus.query.sections import joined
from longinus.query.sieve import LooseSieve, Sieve
from longinus.query.syntax import terms
from longinus.settings import DEFAULTS, PLACES, Settings

_ENOUGH = 3  # pages with a near miss of one sort. One would do, but its visit may be thrown away and tried again.
_SECONDS = 0.1  # for a regular expression
_SITES = 5000  # that are remembered
_ALL_OF_A_PAGE = ("text", "links", "html")
_LOOSE = ("--loose",)
_LOOSER: dict[str, dict[str, Any]] = {
    "--ignore-accents": {"ignore_accents": True},
    "--loose": {"loose": True},
    "without -s": {"case_sensitive": False},
    "without -w": {"word": False},
}


class Received(NamedTuple):
    """One reply of a site, whether or not it proves to be a page."""

    text: str | None  # that was searched for hits, if any was
    title: str
    markup: str  # all that `select` picks from, as it is written
    select: Select
    source: str = ""  # as it was sent, if the markup is not that
    files: Sequence[SearchedFile] = ()  # that it loaded
    phone_links: Sequence[str] = ()

    def selected(self, look_in: tuple[str, ...], within: str | None) -> str:
        return joined(self.select(look_in, within) or {}).text


@dataclass
class _SiteTally:
    """What needs no more looking on one site. The sorts are "text", "source", "removed", "data", "part" and "phone"."""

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
        self.sieve, self._loose_sieve = Sieve(keywords, settings), LooseSieve(keywords, settings)
        self._by_absence = set(matcher.holding("", _SECONDS, ""))  # as `NOT x` holds, which any script would answer
        self._flags = [flag for flag, change in _LOOSER.items() if replace(settings, **change) != settings]
        self._looser: dict[tuple[str, ...], tuple[Matcher, list[int]]] = {}
        self._building = threading.Lock()
        self._accented = any(has_accents(keyword.text) for keyword in keywords)
        self._phones = [(index, phone) for index, each in enumerate(keywords) if (phone := as_phone(each, settings))]
        self._phone_matcher = Matcher([phone for _, phone in self._phones], settings)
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
            near += self._as_phones(tally, "\n".join([reply.text, *reply.phone_links]), matched) if self._phones else ()
        return tuple(near)

    def in_code(self, source: str, unescaped: Callable[[str], str]) -> frozenset[int]:
        """The keywords that a script, a style sheet or a data reply holds."""
        return frozenset(self._holding(unescaped(source)) if self.sieve.suspects(source) else ())

    def _in_files(self, tally: _SiteTally, files: Iterable[SearchedFile]) -> list[NearMiss]:
        held = ((file.url, index) for file in files for index in tally.sought("data", set(file.holds)))
        return tally.counted("data", (NearMiss(index, "data", self._look_in("data")[1], url) for url, index in held))

    def _in_parts(self, tally: _SiteTally, text: str) -> list[NearMiss]:
        held = (self._parts[each] for each in self._part_matcher.holding(text, _SECONDS, "")) if self._parts else ()
        parts = (NearMiss(index, "part", part=part) for index, part in held if index not in tally.found)
        return tally.counted("part", parts)

    def _as_phones(self, tally: _SiteTally, text: str, matched: set[int]) -> list[NearMiss]:
        held = dict(self._phones[each] for each in self._phone_matcher.holding(text, _SECONDS, ""))
        sought = tally.sought("phone", held.keys() - matched)
        return tally.counted("phone", (NearMiss(at, "text", f"--phone {shell_word(held[at].text)}") for at in sought))

    def _in_text(self, tally: _SiteTally, text: str, title: str, matched: set[int]) -> list[NearMiss]:
        is_accented = self._accented or has_accents(text)
        # The sieve takes a letter with an accent for none.
        parted = self._loose_sieve.keywords if is_accented else self._loose_sieve.suspects(text)
        parted = tally.sought("text", parted - matched)
        is_of_use = {"--ignore-accents": is_accented, "--loose": bool(parted)}
        flags = tuple(flag for flag in self._flags if is_of_use.get(flag, True))
        loosest = left = tally.sought("text", self._loosely(flags, text, title) - matched) if flags else set()
        near = []
        for count in range(1, len(flags) + 1):  # the fewest flags that do
            found = {
                some: left & (loosest if some == flags else self._loosely(some, text, title))
                for some in (combinations(flags, count) if left else ())
            }
            for some, indexes in found.items():
                told = indexes & parted if "--loose" in some else indexes
                near += [NearMiss(index, "text", ", ".join(some)) for index in told]
            left = left.difference(*found.values())
        return tally.counted("text", near)

    def _in_source(self, tally: _SiteTally, reply: Received, matched: set[int]) -> list[NearMiss]:
        settings, title = self._settings, reply.title
        suspects = self.sieve.suspects(f"{reply.markup}\n{reply.source}")
        if not any(tally.sought("source", {index} - matched) for index in suspects):
            return []

        def sought_in(source: str) -> set[int]:
            return tally.sought("source", self._holding(source, title) - matched)

        # The text goes with each source, since a query may ask for both, and tags may part a phrase.
        text = reply.text if reply.text is not None else reply.selected(settings.look_in, settings.within)
        in_text = sought_in(text) if reply.text is None else set()
        markup = f"{self._unescaped(reply.markup)}\n{text}"
        held = sought_in(markup) - in_text
        sent = sought_in(f"{self._unescaped(reply.source)}\n{text}") - in_text if reply.source else set()
        removed = held - self._selected(reply, _ALL_OF_A_PAGE, None) if held and settings.without else set()
        near = [NearMiss(index, "text") for index in in_text] + [NearMiss(index, "source") for index in sent - held]
        near += self._placed(held - removed, reply)
        near += self._placed_loosely(tally.sought("source", suspects - matched - in_text - held), reply, markup, text)
        notes = tally.counted("removed", (NearMiss(index, "removed") for index in removed))
        return tally.counted("source", near) + notes

    def _placed(self, held: set[int], reply: Received) -> list[NearMiss]:
        """For keywords that stand in the markup."""
        within, near = self._settings.within, []
        if held and within:
            outside = held - self._selected(reply, _ALL_OF_A_PAGE, within)
            near, held = [NearMiss(index, "outside", "without --within") for index in outside], held - outside
        near += self._in_other_places(held, reply)
        return near + [NearMiss(index, "source") for index in held - {each.keyword for each in near}]

    def _placed_loosely(self, suspects: set[int], reply: Received, markup: str, text: str) -> list[NearMiss]:
        """As a name stands in that of a picture's file."""
        held = suspects and suspects & self._loose_sieve.suspects(markup)
        held = held and held & self._loosely(_LOOSE, markup, reply.title)
        held = held and held - self._loosely(_LOOSE, text, reply.title)
        return self._in_other_places(held, reply, _LOOSE)

    def _in_other_places(self, held: set[int], reply: Received, flags: tuple[str, ...] = ()) -> list[NearMiss]:
        """`html` is named only if no other place has them."""
        near = []
        for places in (("text", "attrs", "links"), ("html",)):
            for place in (each for each in places if held and each not in self._settings.look_in):
                look_in, flag = self._look_in(place)
                text = reply.selected(look_in, self._settings.within)
                found = self._loosely(flags, text, reply.title) if flags else self._holding(text, reply.title)
                near += [NearMiss(index, place, ", ".join([flag, *flags])) for index in held & found]
            held = held - {each.keyword for each in near}
        return near

    def _selected(self, reply: Received, look_in: tuple[str, ...], within: str | None) -> set[int]:
        return self._holding(self._unescaped(reply.selected(look_in, within)), reply.title)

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

    literal = (pair for pair in enumerate(keywords) if pair[1].query or is_literal(pair[1], settings))
    parts = ((index, part) for index, keyword in literal for meaning in meant(keyword) for part in meaning)
    return list(dict.fromkeys(parts))


def _means_something(keyword: Keyword) -> bool:
    """A lone accent is nothing once accents are ignored."""
    if keyword.text.isascii():
        return True
    return all(fold(term.text, ignore_accents=True).strip() for term in terms(tree_of(keyword, DEFAULTS)))
