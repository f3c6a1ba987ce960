"""Which matches stand within so many words of one another."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import merge
from itertools import groupby

from longinus.late_pattern import late_pattern
from longinus.query.fold import UNSPACED
from longinus.query.syntax import Node, Or, Proximity, Term

# A word runs from the first letter or digit after a space to the last before the next, so "don't" is one.
_WORD = late_pattern(rf"[^\W{UNSPACED}](?:[^ {UNSPACED}]*[^\W{UNSPACED}])?|\w")

# A text can have millions of matches, so each is one number in an array: start * SHIFT + end.
SHIFT = 2**32
Places = Mapping[Term, Sequence[int]]  # in order, and those of one term do not overlap


class Neighbours:
    """Answers NEAR for one folded text."""

    def __init__(self, text: str, places: Places) -> None:
        self._text, self._places = text, places
        self._word_starts, self._word_ends = array("I"), array("I")
        self._indexed = False

    def spans(self, near: Proximity) -> Iterator[tuple[int, int]]:
        """The matches that take part in `near`, in order."""
        return (divmod(place, SHIFT) for place in merge(*self._of(near).values()))

    def _of(self, node: Node) -> Places:
        if isinstance(node, Term):
            return {node: self._places[node]} if self._places.get(node) else {}
        assert isinstance(node, Proximity | Or)
        parts = [self._of(part) for part in node.parts]
        if isinstance(node, Proximity):
            # There and back, so that what is left of each part belongs to a whole chain.
            for index, distance in enumerate(node.distances):
                parts[index + 1] = self._beside(parts[index + 1], parts[index], distance)
            for index, distance in reversed(list(enumerate(node.distances))):
                parts[index] = self._beside(parts[index], parts[index + 1], distance)
        return _union(parts)

    def _beside(self, these: Places, others: Places, distance: int) -> Places:
        kept = {
            term: array("q", (at for at in places if any(self._close(at, each, distance) for each in others.values())))
            for term, places in (these.items() if others else ())
        }
        return {term: places for term, places in kept.items() if places}

    def _close(self, place: int, others: Sequence[int], distance: int) -> bool:
        start, end = divmod(place, SHIFT)
        after = bisect_left(others, end * SHIFT)
        if after < len(others) and self._between(end, others[after] // SHIFT) <= distance:
            return True
        before = bisect_right(others, start, hi=after, key=lambda other: other % SHIFT)
        return before > 0 and self._between(others[before - 1] % SHIFT, start) <= distance

    def _between(self, start: int, end: int) -> int:
        """The rest of a word that matched in part does not count."""
        if not self._indexed:
            self._indexed = True
            for word in _WORD.finditer(self._text):
                self._word_starts.append(word.start())
                self._word_ends.append(word.end())
        return bisect_right(self._word_ends, end) - bisect_left(self._word_starts, start)


def _union(parts: Iterable[Places]) -> Places:
    union: dict[Term, Sequence[int]] = {}
    for part in parts:
        for term, places in part.items():
            union[term] = array("q", (at for at, _ in groupby(merge(union[term], places)))) if term in union else places
    return union
