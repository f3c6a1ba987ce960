"""Finds where the terms stand in one text."""

from __future__ import annotations

import re
import time
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from ahocorasick_rs import AhoCorasick

from longinus.model import PASSING, Section
from longinus.query import patterns
from longinus.query.fold import Folded, folding, is_word, unaccented
from longinus.query.loose import Loose
from longinus.query.near import SHIFT, Neighbours
from longinus.query.sections import SectionedText
from longinus.query.slips import Slips
from longinus.query.syntax import Proximity, Term, terms
from longinus.settings import Settings

if TYPE_CHECKING:
    from longinus.query.phones import Phone

MOST_PLACES = 100_000  # on one page. Further matches are counted, but are in no passage.
_WINDOW = 2**20  # bounds the list of matches that the automaton builds
_LINE_END_HYPHEN = "\u00ad\n"  # how a PDF's text marks a hyphen that may or may not belong to the word

Sought = Term | Proximity


class Found(NamedTuple):
    """The matches of one term in one text."""

    times: int
    source: SectionedText
    places: Sequence[int]  # each is start * SHIFT + end
    folded: Folded | None = None  # if the places are in that, not in the source

    def spans(self, most: int) -> list[tuple[int, int]]:
        spans = [divmod(place, SHIFT) for place in self.places[:most]]
        return [self.folded.span(*span) for span in spans] if self.folded else spans


class _MatchCounter:
    """Counts matches that do not overlap. Only for NEAR is `every` place kept."""

    __slots__ = ("end", "every", "places", "times")

    def __init__(self, every: bool = False) -> None:
        self.every, self.places = every, array("q")
        self.times = self.end = 0

    def add(self, start: int, end: int) -> None:
        if start >= self.end:
            self.times, self.end = self.times + 1, end
            if self.times <= MOST_PLACES or self.every:
                self.places.append(start * SHIFT + end)


class _Exclusions:
    """The folded phrases of --unless in one text. `hyphen` is what its line-end hyphens were read as, if any."""

    def __init__(self, phrases: Sequence[str], folded: Folded, word: bool, hyphen: str | None) -> None:
        self._phrases, self._folded, self._word, self._hyphen = phrases, folded, word, hyphen

    @cached_property
    def present(self) -> list[str]:
        return [form for phrase in self._phrases for form in self._forms(phrase) if form in self._folded.text]

    def cover(self, start: int, end: int) -> bool:
        """Whether this span of the folded text lies wholly inside a phrase."""
        text = self._folded.text
        for phrase in self.present:
            at = max(end - len(phrase), 0) - 1
            while (at := text.find(phrase, at + 1, start + len(phrase))) >= 0:
                if not self._word or is_word(text, at, at + len(phrase)):
                    return True
        return False

    def _forms(self, phrase: str) -> Iterator[str]:
        """A match counts if any reading has it, so each must know the phrase however a line's end broke it."""
        yield phrase
        if self._hyphen is not None:
            for at in range(1, len(phrase)):
                rest = phrase[at:].removeprefix("-")
                if phrase[at - 1].isalnum() and rest[:1].isalnum():
                    yield phrase[:at] + self._hyphen + rest


class Finder:
    """Finds terms, and terms near one another, in a text: the literal ones in one pass."""

    def __init__(self, sought: Iterable[Sought], settings: Settings) -> None:
        sought = dict.fromkeys(sought)
        self._word, self._ignore_accents = settings.word, settings.ignore_accents
        self._fold = folding(settings.case_sensitive, settings.ignore_accents)
        self._unless = [phrase for given in settings.unless if (phrase := self._fold(given).strip())]
        self._nears = [each for each in sought if isinstance(each, Proximity)]
        self._in_near = {term for near in self._nears for term in terms(near)}
        self._patterns: dict[Term, tuple[Any, Any]] = {}  # as given, and for a text without accents
        self._phones: dict[Term, Phone] = {}
        literals: dict[str, list[Term]] = {}
        for term in dict.fromkeys(
            term for each in sought for term in ([each] if isinstance(each, Term) else terms(each))
        ):
            if term.regex:
                self._patterns[term] = _compiled(term, settings)
            elif term.phone:
                from longinus.query.phones import Phone

                self._phones[term] = Phone(term.text)
            else:
                literals.setdefault(self._fold(term.text).strip(), []).append(term)
        self._owners = list(literals.values())
        self._kept = {index for index, owners in enumerate(self._owners) if self._in_near.intersection(owners)}
        self._longest = max(map(len, literals), default=0)
        self._automaton = AhoCorasick(literals, store_patterns=False)
        self._loose = Loose(list(literals), settings.word) if settings.loose else None
        self._settings, self._forms = settings, None
        if settings.stem or settings.fuzzy:
            from longinus.query.forms import Forms

            self._forms = Forms([owners[0].text for owners in self._owners], settings)

    @cached_property
    def _slips(self) -> Slips:
        return Slips([owners[0].text for owners in self._owners], self._settings)

    def find(self, source: SectionedText, deadline: float, slow: list[Term]) -> dict[Sought, Found]:
        """What is in `source`. The regular expressions that were stopped at the deadline are added to `slow`."""
        lasting, _, passing = source.text.partition(PASSING)
        best: dict[Sought, Found] = {}
        for hyphen in ("", "-", "- ") if _LINE_END_HYPHEN in lasting else (None,):
            reading = (
                SectionedText(lasting, source.sections) if hyphen is None else _joined(lasting, source.sections, hyphen)
            )
            for sought, found in self._read(reading, hyphen, deadline, slow):
                if found.times > best.setdefault(sought, found).times:
                    best[sought] = found
        # What came and went is seen in many states, such as each tick of a clock: it counts once.
        for sought, found in self._read(source.after(len(lasting) + 1), None, deadline, slow) if passing else ():
            best.setdefault(sought, found._replace(times=1, places=found.places[:1]))
        return best

    def _read(
        self, source: SectionedText, hyphen: str | None, deadline: float, slow: list[Term]
    ) -> Iterator[tuple[Sought, Found]]:
        text = source.text
        folded = Folded(text, self._fold)
        exclusions = _Exclusions(self._unless, folded, self._word, hyphen) if self._unless else None
        places = {}
        for literal, tally in self._phrases(source, folded, exclusions).items() if self._owners else ():
            for term in self._owners[literal]:
                yield term, Found(tally.times, source, tally.places, folded)
                if tally.every:
                    places[term] = tally.places
        plain = Folded(text, unaccented) if self._ignore_accents else None
        for term in self._patterns:
            spans = self._regex_spans(term, text, plain, deadline)
            tally, every = _MatchCounter(), array("q") if term in self._in_near else None
            try:
                _count_regex_matches(spans, folded, exclusions, tally, every)
            except (TimeoutError, MemoryError):
                slow.append(term)
            if tally.times:
                yield term, Found(tally.times, source, tally.places)
            if every:
                places[term] = every
        if places:
            yield from self._near_one_another(source, folded, places)
        if self._phones:
            yield from self._numbers(source, folded, exclusions)

    def _numbers(
        self, source: SectionedText, folded: Folded, exclusions: _Exclusions | None
    ) -> Iterator[tuple[Sought, Found]]:
        from longinus.query.phones import keyed

        text, keys = keyed(folded.text)
        for term, phone in self._phones.items():
            tally = _MatchCounter()
            for span in phone.spans(text, keys):
                if not (exclusions and exclusions.cover(*span)):
                    tally.add(*span)
            if tally.times:
                yield term, Found(tally.times, source, tally.places, folded)

    def _near_one_another(
        self, source: SectionedText, folded: Folded, places: dict[Term, array[int]]
    ) -> Iterator[tuple[Sought, Found]]:
        neighbours = Neighbours(folded.text, places)
        for near in self._nears:
            tally = _MatchCounter()
            for span in neighbours.spans(near):
                tally.add(*span)
            if tally.times:
                yield near, Found(tally.times, source, tally.places, folded)

    def _phrases(
        self, source: SectionedText, folded: Folded, exclusions: _Exclusions | None
    ) -> dict[int, _MatchCounter]:
        """The literal terms as they are spelled, and in the other ways that count."""
        others = self._forms.find(source.text, folded.text) if self._forms else {}
        parted = self._loose.find(folded) if self._loose else ()
        for literal, start, end in chain(self._misread(source, folded), parted):
            others.setdefault(literal, []).append((start, end))
        tallies = self._literals(folded.text, exclusions, self._kept | others.keys() if others else self._kept)
        for literal, spans in others.items():
            spans = [span for span in spans if not (exclusions and exclusions.cover(*span))]
            spans += (divmod(place, SHIFT) for place in (tallies[literal].places if literal in tallies else ()))
            if spans:
                tallies[literal] = _MatchCounter(literal in self._kept)
                for span in sorted(spans, key=lambda span: (span[0], -span[1])):
                    tallies[literal].add(*span)
        return tallies

    def _misread(self, source: SectionedText, folded: Folded) -> Iterator[tuple[int, int, int]]:
        for offset, recognised in source.recognised():
            plain = Folded(recognised, folding(case_sensitive=True, ignore_accents=False))
            for literal, first, last in self._slips.find(plain.text):
                start, end = (folded.position(offset + at) for at in plain.span(first, last))
                yield literal, start, end

    def _literals(self, text: str, exclusions: _Exclusions | None, kept: set[int]) -> dict[int, _MatchCounter]:
        tallies: dict[int, _MatchCounter] = {}
        for offset in range(0, len(text), _WINDOW):
            window = text[offset : offset + _WINDOW + self._longest]
            for literal, start, end in self._automaton.find_matches_as_indexes(window, overlapping=True):
                start, end = start + offset, end + offset
                if (not self._word or is_word(text, start, end)) and not (exclusions and exclusions.cover(start, end)):
                    if literal not in tallies:
                        tallies[literal] = _MatchCounter(literal in kept)
                    tallies[literal].add(start, end)
        return tallies

    def _regex_spans(self, term: Term, text: str, plain: Folded | None, deadline: float) -> Iterable[tuple[int, int]]:
        pattern, plain_pattern = self._patterns[term]
        spans = _spans(pattern, text, deadline)
        if not plain or (plain_pattern is pattern and plain.text == text):
            return spans
        # Both, since a pattern can name accents in ways that cannot be taken out of it, such as \xe9.
        return merge(spans, (plain.span(*span) for span in _spans(plain_pattern, plain.text, deadline)))


def _compiled(term: Term, settings: Settings) -> tuple[Any, Any]:
    pattern = patterns.compiled(term.text, term.flags, settings)
    plain = patterns.without_accents(term.text) if settings.ignore_accents else term.text
    return pattern, pattern if plain == term.text else patterns.compiled(plain, term.flags, settings)


def _count_regex_matches(
    spans: Iterable[tuple[int, int]],
    folded: Folded,
    exclusions: _Exclusions | None,
    tally: _MatchCounter,
    every: array[int] | None,
) -> None:
    """`every` gains their places in the folded text, which NEAR needs."""
    for start, end in spans:
        if every is not None or (exclusions and exclusions.present):
            first, last = folded.position(start), folded.position(end)
            if exclusions and exclusions.cover(first, last):
                continue
            if every is not None and start >= tally.end:
                every.append(first * SHIFT + last)
        tally.add(start, end)


def _spans(pattern: Any, text: str, deadline: float) -> Iterator[tuple[int, int]]:
    # Each pattern gets a moment, so that a slow one does not hide the hits of the others.
    seconds = max(deadline - time.monotonic(), 0.1)
    for found in pattern.finditer(text, concurrent=True, timeout=seconds):
        yield found.span()


def _joined(text: str, sections: Sequence[Section], hyphen: str) -> SectionedText:
    """With each hyphen at a line's end read as `hyphen`."""
    ends = [found.end() - 1 for found in re.finditer(_LINE_END_HYPHEN, text)] if sections else []
    lost = len(_LINE_END_HYPHEN) - len(hyphen)
    moved = [each._replace(start=each.start - lost * bisect_left(ends, each.start)) for each in sections]
    return SectionedText(text.replace(_LINE_END_HYPHEN, hyphen), moved)
