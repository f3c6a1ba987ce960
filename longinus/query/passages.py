"""Cuts the passages that show a keyword's matches.

A passage is one line, with the matches that stand close together in one block and some words on each side. It depends
on nothing outside that block, so a footer gives the same passage on every page.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from longinus.model import IN_TEXT, Match, Section
from longinus.query.finder import Found
from longinus.query.fold import fold
from longinus.query.sections import SectionedText, places_of

CONTEXT = 70  # characters on each side of a match
_LONG, _LONGEST = 200, 500  # characters of close matches: they are parted at a sentence's end, or else anywhere
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_SENTENCE_END = re.compile(r"[.!?|·•]\s|[。！？]")

_Span = tuple[int, int, int]  # a match's start and end, and the number of its term


class _Excerpt(NamedTuple):
    text: str
    marks: tuple[int, ...]
    section: Section


def match_of(keyword: int, evidence: Sequence[Found], most: int) -> Match:
    """The passages of the `most` first matches of each term. Those that take the fewest presses come first, and among
    them each term has one in each place before any has a second."""
    ranks: dict[_Excerpt, tuple[int, int, int]] = {}
    seen_in: dict[_Excerpt, list[Section]] = defaultdict(list)
    shown = Counter[tuple[int, tuple[str, ...]]]()
    for source, spans in _by_source(evidence, most):
        for (text, marks, section), terms in _passages(source, spans):
            # The same words in a heading and in a picture's description are one passage.
            passage = _Excerpt(text, marks, section._replace(found_in=IN_TEXT))
            seen_in[passage].append(section)
            if passage not in ranks:
                ranks[passage] = len(section.after), *min((shown[term, section.found_in], term) for term in terms)
                shown.update((term, section.found_in) for term in terms)
    ranked, times = sorted(ranks, key=ranks.__getitem__), sum(found.times for found in evidence)
    match = Match(keyword, times, tuple(each.text for each in ranked), tuple(each.marks for each in ranked))
    if not any(found.source.sections for found in evidence):
        return match
    sections = tuple(each.section._replace(found_in=places_of(seen_in[each])) for each in ranked)
    return match._replace(sections=sections, found_in=places_of(sections))


def _by_source(evidence: Sequence[Found], most: int) -> list[tuple[SectionedText, list[_Span]]]:
    """The title is a text of its own, and also the start of the page's."""
    groups: list[tuple[SectionedText, list[_Span]]] = []
    for term, found in sorted(enumerate(evidence), key=lambda each: -len(each[1].source.text)):
        text, spans = found.source.text, [(start, end, term) for start, end in found.spans(most)]
        for source, others in groups:
            if source.text == text or (source.text.startswith(text) and source.text[len(text)] == "\n"):
                others += spans
                break
        else:
            groups.append((found.source, spans))
    return groups


def _passages(source: SectionedText, spans: list[_Span]) -> Iterator[tuple[_Excerpt, set[int]]]:
    text, groups = source.text, list(_groups(source.text, spans))
    for index, (edges, terms) in enumerate(groups):
        # The words around a passage stop short of its neighbours' matches, which it does not mark.
        first = groups[index - 1][0][-1] if index else 0
        last = groups[index + 1][0][0] if index + 1 < len(groups) else len(text)
        edges[-1] = min(edges[-1], edges[-2] + _LONGEST)
        line, marks = _printable(_before(text, edges[0], first)), []
        for start, end in pairwise(edges):
            marks.append(len(line))
            line += _printable(text[start:end])
        passage = line + _printable(_after(text, edges[-1], last))
        yield _Excerpt(passage, (*marks, len(line)), source.section_at(edges[0])), terms


def _groups(text: str, spans: list[_Span]) -> Iterator[tuple[list[int], set[int]]]:
    """The starts and ends of the matches that share a passage, and their terms. Two that overlap are one."""
    edges: list[int] = []
    terms: set[int] = set()
    for start, end, term in sorted(spans):
        if edges and start < edges[-1]:
            edges[-1] = max(end, edges[-1])
        elif not edges or _goes_on(text, edges[0], edges[-1], start):
            edges += start, end
        else:
            yield edges, terms
            edges, terms = [start, end], set()
        terms.add(term)
    yield edges, terms


def _goes_on(text: str, first: int, last: int, start: int) -> bool:
    """Whether a match at `start` joins those from `first` to `last`."""
    if start - last >= CONTEXT or last - first > _LONGEST or "\n" in text[last:start]:
        return False
    return last - first < _LONG or not _SENTENCE_END.search(text, last, start)


def _before(text: str, start: int, limit: int = 0) -> str:
    before = text[max(start - CONTEXT, limit) : start]
    if "\n" in before:
        return before.rpartition("\n")[2].lstrip()
    return "…" + before.split(" ", 1)[-1] if limit or len(before) == CONTEXT else before.lstrip()


def _after(text: str, end: int, limit: int) -> str:
    after = text[end : min(end + CONTEXT, limit)]
    if "\n" in after:
        return after.partition("\n")[0].rstrip()
    return after.rsplit(" ", 1)[0] + "…" if limit < len(text) or len(after) == CONTEXT else after.rstrip()


def _printable(text: str) -> str:
    return text if text.isprintable() and "  " not in text else _UNPRINTABLE.sub(" ", text)


def sentence(passage: str, marks: Sequence[int]) -> str:
    """The part of a passage that its marks' sentences fill, folded. A date in the next sentence does not change it."""
    return _sentence(passage[: marks[0]], passage[marks[0] : marks[-1]], passage[marks[-1] :])


def sentences(passage: str, marks: Sequence[int]) -> list[str]:
    """For each match by itself, as much of its sentence as would be shown if it had no neighbours."""
    found = []
    for start, end in zip(marks[::2], marks[1::2], strict=True):
        is_cut = start <= CONTEXT and passage.startswith("…"), len(passage) - end <= CONTEXT and passage.endswith("…")
        before = passage[:start] if is_cut[0] else _before(passage, start)
        after = passage[end:] if is_cut[1] else _after(passage, end, len(passage))
        found.append(_sentence(before, passage[start:end], after) if start < end else "")  # a query held by absence
    return found


def _sentence(before: str, marked: str, after: str) -> str:
    return fold(_SENTENCE_END.split(before)[-1] + marked + _SENTENCE_END.split(after + " ")[0]).strip()
