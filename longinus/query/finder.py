"""Finds terms, and terms near one another, in a text: the literal ones in one pass."""

from __future__ import annotations

import time
from array import array
from collections.abc import Iterable, Iterator
from heapq import merge
from typing import Any

from ahocorasick_rs import AhoCorasick

from longinus.model import PASSING
from longinus.query import patterns
from longinus.query.fold import Folded, folding, is_word, unaccented
from longinus.query.near import SHIFT, Neighbours
from longinus.query.snippets import CONTEXT, SNIPPETS, Found, most_snippets
from longinus.query.syntax import Near, Term, terms
from longinus.query.unless import Exceptions
from longinus.settings import Settings

_WINDOW = 2**20  # bounds the list of matches that the automaton builds
_LINE_END_HYPHEN = "\u00ad\n"  # how a PDF's text marks a hyphen that may or may not belong to the word

Sought = Term | Near


class _Tally:
    """Counts matches that do not overlap. Only for NEAR is `every` one of them kept."""

    __slots__ = ("end", "every", "most", "spans", "times")

    def __init__(self, most: int, keep: bool = False) -> None:
        self.most = most  # spans
        self.times = self.end = 0
        self.spans: list[tuple[int, int]] = []
        self.every = array("q") if keep else None

    def add(self, start: int, end: int) -> None:
        if start >= self.end:
            self.times, self.end = self.times + 1, end
            apart = not self.spans or start > self.spans[-1][1] + CONTEXT or self.most > SNIPPETS
            if len(self.spans) < self.most and apart:
                self.spans.append((start, end))
            if self.every is not None:
                self.every.append(start * SHIFT + end)


class Finder:
    def __init__(self, sought: Iterable[Sought], settings: Settings) -> None:
        sought = dict.fromkeys(sought)
        self._most = most_snippets(settings)
        self._word, self._ignore_accents = settings.word, settings.ignore_accents
        self._fold = folding(settings.case_sensitive, settings.ignore_accents)
        self._unless = [phrase for given in settings.unless if (phrase := self._fold(given).strip())]
        self._nears = [each for each in sought if isinstance(each, Near)]
        self._in_near = {term for near in self._nears for term in terms(near)}
        self._patterns: dict[Term, tuple[Any, Any]] = {}  # as given, and for a text without accents
        literals: dict[str, list[Term]] = {}
        for term in dict.fromkeys(term for each in sought for term in terms(each)):
            if term.regex:
                pattern = patterns.compiled(term.text, term.flags, settings)
                plain = patterns.without_accents(term.text) if settings.ignore_accents else term.text
                other = pattern if plain == term.text else patterns.compiled(plain, term.flags, settings)
                self._patterns[term] = pattern, other
            else:
                literals.setdefault(self._fold(term.text).strip(), []).append(term)
        self._owners = list(literals.values())
        self._kept = {index for index, owners in enumerate(self._owners) if self._in_near.intersection(owners)}
        self._longest = max(map(len, literals), default=0)
        self._automaton = AhoCorasick(literals, store_patterns=False)

    def find(self, text: str, deadline: float, slow: list[Term]) -> dict[Sought, Found]:
        """What is in `text`. The regular expressions that were stopped at the deadline are added to `slow`."""
        lasting, _, passing = text.partition(PASSING)
        best: dict[Sought, Found] = {}
        for hyphen in ("", "-", "- ") if _LINE_END_HYPHEN in lasting else (None,):
            reading = lasting if hyphen is None else lasting.replace(_LINE_END_HYPHEN, hyphen)
            for sought, found in self._read(reading, hyphen, deadline, slow):
                if found.times > best.setdefault(sought, found).times:
                    best[sought] = found
        # What came and went is seen in many states, such as each tick of a clock: it counts once.
        for sought, found in self._read(passing, None, deadline, slow) if passing else ():
            best.setdefault(sought, found._replace(times=1, spans=found.spans[:1]))
        return best

    def _read(self, text: str, hyphen: str | None, deadline: float, slow: list[Term]) -> Iterator[tuple[Sought, Found]]:
        folded = Folded(text, self._fold)
        exceptions = Exceptions(self._unless, folded, self._word, hyphen) if self._unless else None
        places = {}
        for literal, tally in self._literals(folded.text, exceptions).items() if self._owners else ():
            for term in self._owners[literal]:
                yield term, Found(tally.times, text, tally.spans, folded)
                if tally.every:
                    places[term] = tally.every
        plain = Folded(text, unaccented) if self._ignore_accents else None
        for term in self._patterns:
            tally, every = _Tally(self._most), array("q") if term in self._in_near else None
            try:
                for start, end in self._regex_spans(term, text, plain, deadline):
                    if every is not None or (exceptions and exceptions.present):
                        first, last = folded.position(start), folded.position(end)
                        if exceptions and exceptions.cover(first, last):
                            continue
                        if every is not None and start >= tally.end:
                            every.append(first * SHIFT + last)
                    tally.add(start, end)
            except (TimeoutError, MemoryError):
                slow.append(term)
            if tally.times:
                yield term, Found(tally.times, text, tally.spans)
            if every:
                places[term] = every
        if places:
            neighbours = Neighbours(folded.text, places)
            for near in self._nears:
                tally = _Tally(self._most)
                for span in neighbours.spans(near):
                    tally.add(*span)
                if tally.times:
                    yield near, Found(tally.times, text, tally.spans, folded)

    def _literals(self, text: str, exceptions: Exceptions | None) -> dict[int, _Tally]:
        tallies: dict[int, _Tally] = {}
        for offset in range(0, len(text), _WINDOW):
            window = text[offset : offset + _WINDOW + self._longest]
            for literal, start, end in self._automaton.find_matches_as_indexes(window, overlapping=True):
                start, end = start + offset, end + offset
                if (not self._word or is_word(text, start, end)) and not (exceptions and exceptions.cover(start, end)):
                    (
                        tallies.get(literal) or tallies.setdefault(literal, _Tally(self._most, literal in self._kept))
                    ).add(start, end)
        return tallies

    def _regex_spans(self, term: Term, text: str, plain: Folded | None, deadline: float) -> Iterable[tuple[int, int]]:
        pattern, plain_pattern = self._patterns[term]
        spans = _spans(pattern, text, deadline)
        if not plain or (plain_pattern is pattern and plain.text == text):
            return spans
        # Both, since a pattern can name accents in ways that cannot be taken out of it, such as \xe9.
        return merge(spans, (plain.span(*span) for span in _spans(plain_pattern, plain.text, deadline)))


def _spans(pattern: Any, text: str, deadline: float) -> Iterator[tuple[int, int]]:
    # Each pattern gets a moment, so that a slow one does not hide the hits of the others.
    seconds = max(deadline - time.monotonic(), 0.1)
    return (found.span() for found in pattern.finditer(text, concurrent=True, timeout=seconds))
