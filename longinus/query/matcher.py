"""Finds all keywords in a text, the literal ones in one pass."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ahocorasick_rs import AhoCorasick

from longinus.model import PASSING, Gap, Match, Reason
from longinus.query.fold import Folded, fold, in_word
from longinus.query.keywords import Keyword
from longinus.settings import Settings

SNIPPETS = 3
CONTEXT = 70  # characters on each side of a match
_WINDOW = 2**20  # bounds the list of matches that the automaton builds
_LINE_END_HYPHEN = "\u00ad\n"  # how a PDF's text marks a hyphen that may or may not belong to the word
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass
class _Tally:
    """The matches of one keyword: how many, and a few that lie apart."""

    times: int = 0
    end: int = 0
    spans: list[tuple[int, int]] = field(default_factory=list)

    def add(self, start: int, end: int) -> None:
        if start >= self.end:
            self.times, self.end = self.times + 1, end
            if len(self.spans) < SNIPPETS and (not self.spans or start > self.spans[-1][1] + CONTEXT):
                self.spans.append((start, end))


class Matcher:
    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._word, self._case_sensitive = settings.word, settings.case_sensitive
        self._patterns: dict[int, Any] = {}
        literals: dict[str, list[int]] = {}
        for index, keyword in enumerate(keywords):
            if keyword.flags is not None or settings.regex:
                self._patterns[index] = _compile(keyword, settings)
            else:
                literals.setdefault(fold(keyword.text, self._case_sensitive).strip(), []).append(index)
        self._owners = list(literals.values())
        self._longest = max(map(len, literals), default=0)
        self._automaton = AhoCorasick(literals, store_patterns=False)

    def search(self, text: str, seconds: float = 30) -> tuple[tuple[Match, ...], Gap | None]:
        """The keywords in `text`, and a gap if a regular expression used up its `seconds`."""
        lasting, _, passing = text.partition(PASSING)
        readings = [lasting]
        if _LINE_END_HYPHEN in lasting:
            readings = [lasting.replace(_LINE_END_HYPHEN, hyphen) for hyphen in ("", "-", "- ")]
        best: dict[int, Match] = {}
        slow: list[str] = []
        deadline = time.monotonic() + seconds
        for reading in readings:
            for match in self._matches(reading, deadline, slow):
                if match.keyword not in best or match.times > best[match.keyword].times:
                    best[match.keyword] = match
        # What came and went is seen in many states, such as each tick of a clock: it counts once.
        for match in self._matches(passing, deadline, slow) if passing else ():
            best.setdefault(match.keyword, Match(match.keyword, 1, match.snippets[:1], match.marks[:1]))
        gap = Gap(Reason.TIMEOUT, f"the regular expression {slow[0]!r} ran out of time; simplify it") if slow else None
        return tuple(best[index] for index in sorted(best)), gap

    def _matches(self, text: str, deadline: float, slow: list[str]) -> Iterator[Match]:
        if self._owners:
            folded = Folded(text, self._case_sensitive)
            for literal, tally in self._tallies(folded.text).items():
                spans = [folded.span(*span) for span in tally.spans]
                yield from (_match(index, tally.times, text, spans) for index in self._owners[literal])
        for index, pattern in self._patterns.items():
            tally = _Tally()
            try:
                # Each pattern gets a moment, so that a slow one does not hide the hits of the others.
                for found in pattern.finditer(text, concurrent=True, timeout=max(deadline - time.monotonic(), 0.1)):
                    tally.add(*found.span())
            except (TimeoutError, MemoryError):
                slow.append(pattern.pattern)
            if tally.times:
                yield _match(index, tally.times, text, tally.spans)

    def _tallies(self, text: str) -> dict[int, _Tally]:
        tallies: dict[int, _Tally] = {}
        for offset in range(0, len(text), _WINDOW):
            window = text[offset : offset + _WINDOW + self._longest]
            for literal, start, end in self._automaton.find_matches_as_indexes(window, overlapping=True):
                start, end = start + offset, end + offset
                if not self._word or _is_word(text, start, end):
                    (tallies.get(literal) or tallies.setdefault(literal, _Tally())).add(start, end)
        return tallies


def _is_word(text: str, start: int, end: int) -> bool:
    return not in_word(text[start - 1 : start] if start else "") and not in_word(text[end : end + 1])


def _compile(keyword: Keyword, settings: Settings) -> Any:
    import regex  # unlike `re`, it can be given a time limit

    if keyword.flags is None:
        flags: int = regex.MULTILINE | (0 if settings.case_sensitive else regex.IGNORECASE)
    else:
        flags = sum(getattr(regex, name) for name in "AIMSX" if keyword.flags & getattr(re, name))
    pattern = regex.compile(keyword.text, flags)
    if not settings.word:
        return pattern
    close = "\n)" if pattern.flags & regex.VERBOSE else ")"
    return regex.compile(rf"(?<!\w)(?:{keyword.text}{close}(?!\w)", pattern.flags)


def _match(keyword: int, times: int, text: str, spans: list[tuple[int, int]]) -> Match:
    snippets, marks = zip(*(_snippet(text, *span) for span in spans), strict=True)
    return Match(keyword, times, snippets, marks)


def _snippet(text: str, start: int, end: int) -> tuple[str, tuple[int, int]]:
    """A match in one line, with what surrounds it in its own block, and its place in that line."""
    end = min(end, start + 500)
    before = text[max(start - CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + CONTEXT].partition("\n")[0]
    if len(before) == CONTEXT:
        before = "…" + before.split(" ", 1)[-1]
    if len(after) == CONTEXT:
        after = after.rsplit(" ", 1)[0] + "…"
    before, found, after = (_UNPRINTABLE.sub(" ", part) for part in (before.lstrip(), text[start:end], after.rstrip()))
    return before + found + after, (len(before), len(before) + len(found))
