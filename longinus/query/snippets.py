"""The few lines that show a hit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from longinus.model import Match
from longinus.query.fold import Folded
from longinus.settings import Settings

SNIPPETS = 3
CONTEXT = 70  # characters on each side of a match
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class Found(NamedTuple):
    """The matches of one term in one text: how many, and a few that lie apart."""

    times: int
    text: str
    spans: list[tuple[int, int]]
    folded: Folded | None = None  # if the spans are of that, not of `text`

    def places(self) -> list[tuple[int, int]]:
        return [self.folded.span(*span) for span in self.spans] if self.folded else self.spans


def most_snippets(settings: Settings) -> int:
    """A watch needs every passage, to know a new one."""
    return 100_000 if settings.watch else SNIPPETS


def match_of(keyword: int, evidence: Sequence[Found], most: int = SNIPPETS) -> Match:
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
