"""--loose: finds a phrase whatever spaces and punctuation stand inside it, in the keyword or in the text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ahocorasick_rs import AhoCorasick

from longinus.query.fold import Folded, is_word, only_words

_WINDOW = 2**20  # bounds the list of a text's words
_WIDEST_GAP = 5  # characters, as in "Acme --- Corp". More than that is a ruler or a row of dots between two things.
_TOO_WIDE = " " * (_WIDEST_GAP + 1)


class Loose:
    """`phrases` are folded. The signs at the ends of one stay a part of it, or `C++` would find any C."""

    def __init__(self, phrases: Sequence[str], whole_words: bool) -> None:
        self._whole_words = whole_words
        owners: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for number, phrase in enumerate(phrases):
            words = only_words(phrase)
            if letters := words.replace(" ", ""):
                before, after = phrase[: words.index(letters[0])], phrase[len(words.rstrip()) :]
                owners[letters].append((number, before, after.rstrip(".!")))  # as Acme Inc. and Yahoo! end
        self._owners, self._automaton = list(owners.values()), AhoCorasick(owners, store_patterns=False)
        self._longest = max(map(len, owners), default=0) * len(_TOO_WIDE)

    def find(self, folded: Folded) -> Iterator[tuple[int, int, int]]:
        """Each phrase's number, and its start and end in the folded text."""
        text = folded.text
        words = only_words(text) if self._owners else ""
        for found, first, last in self._runs_of_letters(words):
            for number, before, after in self._owners[found]:
                start, end = first - len(before), last + len(after)
                has_signs = text.endswith(before, 0, first) and text.startswith(after, last)
                if has_signs and self._has_edges(folded, words, start, end):
                    yield number, start, end

    def _runs_of_letters(self, words: str) -> Iterator[tuple[int, int, int]]:
        for offset in range(0, len(words), _WINDOW):
            window = words[offset : offset + _WINDOW + self._longest]
            found = self._automaton.find_matches_as_indexes(window.replace(" ", ""), overlapping=True)
            # For each space, how many letters stand before it.
            spaces = list(accumulate(map(len, window.split(" ")))) if found else []
            for number, first, last in found:
                start, end = first + bisect_right(spaces, first), last + bisect_left(spaces, last)
                if _TOO_WIDE not in window[start:end]:
                    yield number, offset + start, offset + end

    def _has_edges(self, folded: Folded, words: str, start: int, end: int) -> bool:
        if self._whole_words:
            return is_word(folded.text, start, end)
        return _is_edge(folded, words, start) and _is_edge(folded, words, end)


def _is_edge(folded: Folded, words: str, at: int) -> bool:
    """Of a word, or of a part of a name such as `myAcmeLogo2` or `HTMLAcme`."""
    if at in (0, len(words)) or " " in words[at - 1 : at + 1] or is_word(words[at - 1 : at + 1], 0, 1):
        return True
    if words[at - 1].isdecimal() != words[at].isdecimal():
        return True
    place = folded.span(at, at + 1)[0]
    before, letter, after = (folded.source[each : each + 1] for each in (place - 1, place, place + 1))
    return letter.isupper() and (not before.isupper() or after.islower())
