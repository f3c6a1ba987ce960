"""Read downwards what was drawn across: columns that were drawn row by row, and the wrapped cells of a table."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

# In ems.
_GUTTER = 0.9
_SURE_GUTTER = 2.5
_LEADING = 2.2
_INDENT = 3.5
_REACH = 2  # lines that a phrase may run over
_MOST_OPEN = 60  # columns that may still go on


class Span(NamedTuple):
    """Text on one line, with no wide gap in it."""

    text: str
    left: float
    right: float
    y: float
    size: float


def gutters(gaps: Sequence[float], size: float) -> list[int]:
    """Which of a line's gaps between words part it into spans. In justified text, all are wide alike."""
    if not gaps or max(gaps) < _GUTTER * size:
        return []
    least = max(_GUTTER * size, min(_SURE_GUTTER * size, 1.8 * median_low(gaps)))
    return [n for n, gap in enumerate(gaps) if gap >= least]


def columns(spans: Sequence[Span]) -> list[list[str]]:
    """The runs of spans that stand under one another, if they were not all drawn in that order."""
    chains: list[list[int]] = []
    unfinished: list[list[int]] = []
    for n in sorted(range(len(spans)), key=lambda n: -spans[n].y):
        span = spans[n]
        unfinished = [each for each in unfinished[-_MOST_OPEN:] if spans[each[-1]].y - span.y < _LEADING * span.size]
        above = [each for each in unfinished if _is_under(span, spans[each[-1]])]
        if above:
            min(above, key=lambda each: abs(spans[each[-1]].left - span.left)).append(n)
        else:
            chains.append([n])
            unfinished.append(chains[-1])
    return [[spans[n].text for n in run] for chain in sorted(chains) for run in _around_jumps(chain)]


def _around_jumps(chain: list[int]) -> list[list[int]]:
    """The rest of a column is in its order already."""
    jumps = [at for at, (upper, lower) in enumerate(pairwise(chain)) if lower != upper + 1]
    near = {at + step for at in jumps for step in range(1 - _REACH, _REACH + 1)}
    return [[chain[at] for at in run] for is_near, run in groupby(range(len(chain)), near.__contains__) if is_near]


def _is_under(lower: Span, upper: Span) -> bool:
    if upper.y - lower.y < lower.size / 2 or lower.left >= upper.right or lower.right <= upper.left:
        return False
    left, right = lower.left - upper.left, lower.right - upper.right
    return min(abs(left), abs(right), abs(left + right) / 2) < _INDENT * lower.size
