"""Joins what a browser showed of one page, in its frames and over time, into one text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import itemgetter

from longinus.extract.links import merged
from longinus.model import PASSING, Content, Section


def combine(shown: Sequence[Content], scrolled: Sequence[Content], passing: Sequence[Content]) -> Content:
    """`shown` is the page and its frames at the end, `scrolled` what left them as we scrolled or clicked, and
    `passing` what left by itself. A text that was seen more than once is kept once."""
    # A document in a frame has its own sections, and other readings that must stay behind all the rest.
    halves = [part.text.partition(f"\n{PASSING}") for part in shown]
    lasting = "\n".join(text for text, _, _ in halves if text)
    seen = set(lasting.split("\n"))
    scrolled_halves = [part.text.partition(f"\n{PASSING}") for part in scrolled]
    left = _unseen((text for text, _, _ in scrolled_halves), seen)
    ordered = sorted(seen) if left else []
    teasers = dict.fromkeys(line for line in left if _goes_on(line, ordered))
    text = "\n".join(filter(None, [lasting, *(line for line in left if line not in teasers)]))
    others = [other for _, _, other in halves if other]
    momentary = _unseen([*(part.text for part in passing), *(other for _, _, other in scrolled_halves)], seen)
    if gone := "\n".join([*teasers, *momentary, *others]):
        text += f"\n{PASSING}{gone}"
    parts = [*shown, *scrolled, *passing]
    links = tuple(merged(link for part in parts for link in part.links).values())
    return Content(shown[0].title, text, links, next((part.gap for part in shown if part.gap), None), _sections(shown))


def _sections(shown: Sequence[Content]) -> tuple[Section, ...]:
    """Those of each part's lasting text, in their places in the joined one."""
    sections, start = [], 0
    for part in shown:
        text = part.text.partition(f"\n{PASSING}")[0]
        if own := [each._replace(start=start + each.start) for each in part.sections if each.start < len(text)]:
            sections += [*own, Section(start + len(text) + 1)]
        start += len(text) + 1 if text else 0
    return tuple(sections)


def with_presses(
    content: Content, at_once: Iterable[Content], pressed: Iterable[tuple[tuple[str, ...], Content]]
) -> Content:
    """Gives each line that a press brought the shortest way to it, as a section."""
    ways: dict[str, tuple[str, ...]] = {line: () for part in at_once for line in _lines(part.text)}
    for after, part in sorted((each for each in pressed if each[0]), key=lambda each: len(each[0])):
        for line in _lines(part.text):
            ways.setdefault(line, after)
    sections, start, given = [Section()], 0, [Section(), *content.sections]
    for line in content.text.split("\n"):
        section = given[bisect_right(given, start, key=itemgetter(0)) - 1]
        section = section._replace(start=start, after=ways.get(line.removeprefix(PASSING), ()))
        if section[1:] != sections[-1][1:]:
            sections.append(section)
        start += len(line) + 1
    return replace(content, sections=tuple(sections[1:]))


def _unseen(texts: Iterable[str], seen: set[str]) -> list[str]:
    fresh = []
    for text in texts:
        for line in _lines(text):
            if line and line not in seen:
                seen.add(line)
                fresh.append(line)
    return fresh


def _lines(text: str) -> list[str]:
    return text.replace(PASSING, "").split("\n")


def _goes_on(line: str, ordered: list[str]) -> bool:
    """Whether `line` is only the opening of another, as before a press on "read more"."""
    stem = line.removesuffix("…").removesuffix("...").rstrip()
    opening = stem if stem != line else f"{line} "
    at = bisect_left(ordered, opening)
    return bool(stem) and any(other != line and other.startswith(opening) for other in ordered[at : at + 2])
