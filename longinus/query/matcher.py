"""Says which keywords and queries a page's text answers, and cuts the few lines that show each hit."""

from __future__ import annotations

import re
import time
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from itertools import zip_longest
from typing import Any, NamedTuple

from ahocorasick_rs import AhoCorasick

from longinus.model import PASSING, Gap, Match, Reason
from longinus.query import patterns
from longinus.query.fold import Folded, folding, is_word, unaccented
from longinus.query.keywords import Keyword
from longinus.query.near import SHIFT, Neighbours
from longinus.query.syntax import And, Near, Node, Not, Term, Title, leaves, parse, terms
from longinus.settings import Settings

SNIPPETS = 3
CONTEXT = 70  # characters on each side of a match
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_WINDOW = 2**20  # bounds the list of matches that the automaton builds
_LINE_END_HYPHEN = "\u00ad\n"  # how a PDF's text marks a hyphen that may or may not belong to the word

Sought = Term | Near
_Key = tuple[Sought, bool]  # and whether it is sought in the title


class Found(NamedTuple):
    """The matches of one term in one text: how many, and a few that lie apart."""

    times: int
    text: str
    spans: list[tuple[int, int]]
    folded: Folded | None = None  # if the spans are of that, not of `text`

    def places(self) -> list[tuple[int, int]]:
        return [self.folded.span(*span) for span in self.spans] if self.folded else self.spans


class Matcher:
    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._keywords: dict[Sought, list[int]] = {}
        self._queries: dict[int, Node] = {}
        self._most = 100_000 if settings.watch else SNIPPETS  # a watch needs every passage, to know a new one
        for index, keyword in enumerate(keywords):
            if keyword.query:
                self._queries[index] = parse(keyword.text, settings.ignore_accents)
            else:
                term = Term(keyword.text, keyword.flags is not None or settings.regex, keyword.flags)
                self._keywords.setdefault(term, []).append(index)
        asked = [leaf for query in self._queries.values() for leaf in leaves(query)]
        untitled = [sought for sought, above in asked if Title not in above]
        titled = [sought for sought, above in asked if Title in above]
        self._text = _Finder([*self._keywords, *untitled], settings, self._most)
        self._title = _Finder(titled, settings, self._most) if titled else None

    def search(self, text: str, seconds: float = 30, title: str = "") -> tuple[tuple[Match, ...], Gap | None]:
        """The keywords in `text`, and a gap if a regular expression used up its `seconds`."""
        slow: list[Term] = []
        deadline = time.monotonic() + seconds
        in_text = self._text.find(text, deadline, slow)
        matches = [
            _match_of(index, [in_text[each]], self._most) for each in in_text for index in self._keywords.get(each, ())
        ]
        if self._queries:
            evaluator = _Evaluator(in_text, self._title.find(title, deadline, slow) if self._title else {}, slow)
            for index, query in self._queries.items():
                if (evidence := evaluator.evidence(query)) is not None:
                    # A query that holds by what is absent has nothing to mark: it shows how the page begins.
                    matches.append(_match_of(index, list(evidence.values()) or [_opening(text)], self._most))
        if not slow:
            return tuple(sorted(matches)), None
        why = f"the regular expression {slow[0].text!r} ran out of time; simplify it"
        return tuple(sorted(matches)), Gap(Reason.TIMEOUT, why)


@dataclass(frozen=True)
class _Evaluator:
    in_text: dict[Sought, Found]
    in_title: dict[Sought, Found]
    slow: list[Term]

    def evidence(self, node: Node, titled: bool = False, negated: bool = False) -> dict[_Key, Found] | None:
        """The matches that make `node` hold, or None if it does not."""
        if isinstance(node, Term | Near):
            if found := (self.in_title if titled else self.in_text).get(node):
                return {(node, titled): found}
            # What we had no time to look for is not known to be absent.
            return {} if negated and self.slow and any(term in self.slow for term in terms(node)) else None
        if isinstance(node, Title):
            return self.evidence(node.part, True, negated)
        if isinstance(node, Not):
            return {} if self.evidence(node.part, titled, not negated) is None else None
        parts = [self.evidence(part, titled, negated) for part in node.parts]
        held = [part for part in parts if part is not None]
        if len(held) < (len(parts) if isinstance(node, And) else 1):
            return None
        return {key: found for part in held for key, found in part.items()}


def _opening(text: str) -> Found:
    return Found(1, text[:200].replace(PASSING, "").lstrip(), [(0, 0)])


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


class _Finder:
    """Finds terms, and terms near one another, in a text: the literal ones in one pass."""

    def __init__(self, sought: Iterable[Sought], settings: Settings, most: int) -> None:
        sought = dict.fromkeys(sought)
        self._most = most
        self._word, self._ignore_accents = settings.word, settings.ignore_accents
        self._fold = folding(settings.case_sensitive, settings.ignore_accents)
        self._unless = [phrase for given in settings.unless if (phrase := self._fold(given).strip())]
        self._nears = [each for each in sought if isinstance(each, Near)]
        self._in_near = {term for near in self._nears for term in terms(near)}
        self._patterns: dict[Term, tuple[Any, Any]] = {}  # as given, and for a text without accents
        literals: dict[str, list[Term]] = {}
        for term in dict.fromkeys(
            term for each in sought for term in ([each] if isinstance(each, Term) else terms(each))
        ):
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
        exclusions = _Exclusions(self._unless, folded, self._word, hyphen) if self._unless else None
        places = {}
        for literal, tally in self._literals(folded.text, exclusions).items() if self._owners else ():
            for term in self._owners[literal]:
                yield term, Found(tally.times, text, tally.spans, folded)
                if tally.every:
                    places[term] = tally.every
        plain = Folded(text, unaccented) if self._ignore_accents else None
        for term in self._patterns:
            tally, every = _Tally(self._most), array("q") if term in self._in_near else None
            try:
                for start, end in self._regex_spans(term, text, plain, deadline):
                    if every is not None or (exclusions and exclusions.present):
                        first, last = folded.position(start), folded.position(end)
                        if exclusions and exclusions.cover(first, last):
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

    def _literals(self, text: str, exclusions: _Exclusions | None) -> dict[int, _Tally]:
        tallies: dict[int, _Tally] = {}
        for offset in range(0, len(text), _WINDOW):
            window = text[offset : offset + _WINDOW + self._longest]
            for literal, start, end in self._automaton.find_matches_as_indexes(window, overlapping=True):
                start, end = start + offset, end + offset
                if (not self._word or is_word(text, start, end)) and not (exclusions and exclusions.cover(start, end)):
                    if literal not in tallies:
                        tallies[literal] = _Tally(self._most, literal in self._kept)
                    tallies[literal].add(start, end)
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


def _match_of(keyword: int, evidence: Sequence[Found], most: int) -> Match:
    """Each term gets a snippet before any gets a second, unless another's shows it already."""
    chosen: list[tuple[str, int, int]] = []
    for turn in zip_longest(*([(found.text, *span) for span in found.places()] for found in evidence)):
        for place in filter(None, turn):
            shown = most == SNIPPETS and evidence[1:] and any(_shows(*other, *place) for other in chosen)
            if len(chosen) < most and not shown:
                chosen.append(place)
    snippets, marks = zip(*(_snippet(*place) for place in chosen), strict=True)
    return Match(keyword, sum(found.times for found in evidence), snippets, marks)


def _shows(text: str, start: int, end: int, other_text: str, other_start: int, other_end: int) -> bool:
    first, last = min(start, other_start), max(end, other_end)
    if first <= start - CONTEXT or last >= end + CONTEXT:
        return False
    # The title is a text of its own, and also the start of the page's.
    return text[first:last] == other_text[first:last] and "\n" not in text[first:start] + text[end:last]


def _snippet(text: str, start: int, end: int) -> tuple[str, tuple[int, int]]:
    """A match in one line, with what surrounds it in its own block, and its place in that line."""
    end = min(end, start + 500)
    before = text[max(start - CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + CONTEXT].partition("\n")[0]
    if len(before) == CONTEXT:
        before = "…" + before.split(" ", 1)[-1]
    if len(after) == CONTEXT:
        after = after.rsplit(" ", 1)[0] + "…"
    before, found, after = _printable(before.lstrip()), _printable(text[start:end]), _printable(after.rstrip())
    return before + found + after, (len(before), len(before) + len(found))


def _printable(text: str) -> str:
    return text if text.isprintable() and "  " not in text else _UNPRINTABLE.sub(" ", text)
