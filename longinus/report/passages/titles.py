"""A title such as "New prices | Acme" is no passage of its own, but two: the page's heading, and the site's name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from longinus.report.passages.homes import Sites
from longinus.store.passages import Folding, Showing, Source

_SEPARATOR = re.compile(r" (?:[-–—|·•»«›‹/~]|::?) |[｜|]")
_LONGEST = 1000  # characters of a title in which parts are looked for
COMMON = 3  # titles that have a part in the same place, which is then the site's or a section's name
_REMEMBERED = 10_000  # parts

_Span = tuple[int, int]


class _Part(NamedTuple):
    key: tuple[int, int, str]  # its keyword, its place and its words. The first place is 0, and the others count back.
    showing: Showing


class Titles:
    def __init__(self, folding: Folding) -> None:
        self._folding = folding
        self._put_aside = Counter[object]()  # recent parts. Once one is common, its titles need not wait.

    def taken_apart(self, page: Source, showings: Sequence[Showing]) -> list[Showing]:
        """A page's passages, with its names marked. A title with a part that may be its own waits for `fold`."""
        own, parts = [], []
        breaks = _breaks(page.title[:_LONGEST])
        for showing in showings:
            text, whole = showing.text, showing.text.strip("…")
            if whole not in page.title:
                own.append(showing)
            elif text != page.title and whole == text:
                is_name = any(text in (page.title[:start], page.title[end:]) for start, end in breaks)
                own.append(showing._replace(is_name=int(is_name)))
            elif breaks:
                is_whole = text == page.title and len(text) <= _LONGEST
                parts += self._common_parts(page.site, showing, breaks if is_whole else _breaks(text))
            else:
                own.append(showing._replace(is_name=1))
        return own + parts

    def _common_parts(self, site: str, title: Showing, breaks: list[_Span]) -> list[Showing]:
        parts = _parts(title, breaks)
        common = [part.showing for part in parts if self._put_aside[site, part.key] >= COMMON]
        if common and len(common) == len(parts):
            return common
        if len(self._put_aside) > _REMEMBERED:
            self._put_aside.clear()
        self._put_aside.update((site, part.key) for part in parts)
        self._folding.put_title_aside(site, title._replace(place=0, is_name=1), [part.key for part in parts])
        return []

    def fold(self, sites: Sites) -> None:
        """Once all titles are known, and with them the common parts."""
        folding = self._folding

        @lru_cache(256)
        def is_site_wide(site: str, keyword: int, text: str) -> bool:
            return sites.is_most_of(site, folding.count_pages(site, keyword, text))

        for site, title in folding.titles():
            left = len(title.marks)
            own = []
            for key, part in _parts(title, _breaks(title.text)):
                if folding.titles_with(site, key) >= COMMON:
                    folding.add(site, part)
                    left -= len(part.marks)
                else:
                    own.append(part)
            # A logo that says "Acme" is not the heading of a page called "Acme - a history".
            headings = [
                name.text
                for name in (folding.names_on(title.page) if own else ())
                if name.keyword == title.keyword
                and (other_words(name) or not is_site_wide(site, name.keyword, name.text))
            ]
            left -= sum(len(part.marks) for part in own if any(part.text in heading for heading in headings))
            if left or not title.marks:
                folding.add(site, title)


def other_words(showing: Showing) -> int:
    """How many it has beside its first match."""
    start, end = showing.marks[:2] or (0, 0)
    return len(re.findall(r"\w+", f"{showing.text[:start]} {showing.text[end:]}"))


def _breaks(title: str) -> list[_Span]:
    return [each.span() for each in _SEPARATOR.finditer(title)]


def _parts(title: Showing, breaks: list[_Span]) -> list[_Part]:
    """Those that have a match."""
    page, keyword, text, _, _, section, _ = title
    parts = []
    for place, first, last, marks in _layout(title.marks, tuple(breaks), len(text)):
        words = text[first:last]
        parts.append(_Part((keyword, place, words), Showing(page, keyword, words, marks, 0, section, 1)))
    return parts


@lru_cache(4096)
def _layout(marks: tuple[int, ...], breaks: tuple[_Span, ...], length: int) -> list[tuple[int, int, int, str]]:
    """The place, start, end and marks of each part with a match. Titles of one length from one template share it."""
    spans = list(zip(marks[::2], marks[1::2], strict=True))
    outside = [each for each in breaks if not any(start < each[1] and each[0] < end for start, end in spans)]
    edges = [0, *(edge for each in outside for edge in each), length]
    layout = []
    for number, (first, last) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
        if its := [edge - first for span in spans if first <= span[0] < last for edge in span]:
            layout.append((number and number - len(outside) - 1, first, last, str(its)))
    return layout
