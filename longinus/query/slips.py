"""Finds phrases in text that was recognised in a picture, where `Marlow` may have been read as `Mar1ow`.

Each slip has a price, which is the higher the more often it turns one real word into another. A phrase may spend half
as much as it has letters. So `IBM` finds `1BM`, and `mail` does not find `mall`.
"""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, permutations

from ahocorasick_rs import AhoCorasick

from longinus.query.fold import fold, is_word, unaccented
from longinus.settings import Settings

# By price, what is taken for one another. A pair in lower case holds in any case.
_ALIKE = {
    1: ["I l", "1 l", "1 i", "| l", "| i", "! l", "! i", "0 o", "5 s", "8 B", "2 z", "9 g"],
    2: ["rn m", "rn rm", "vv w"],
    3: ["i l", "cl d", "c e", "u v", "t f", "t l", "h b", "g q", "O Q D", "G C"],
}
_PRICES = {pair: price for price in _ALIKE for each in _ALIKE[price] for pair in permutations(each.split(), 2)}
_SPACE, _ACCENT, _UNDER_ACCENT, _ANY_LETTER = 2, 1, 3, 4
_OPEN_EDGE = 1  # the match is a part of a longer word
_LONG_WORD = re.compile(r"[^\W\d_]{9,}")  # in which any letter may be wrong
_SHAPES = str.maketrans("1i|!05829eu", "llllosbzgcv") | str.maketrans({"m": "rn", "w": "vv", "d": "cl", " ": ""})
_REACH = 4  # characters by which a phrase may start before or after the place that a half of it points to


@lru_cache(4096)
def _shape(char: str) -> str:
    """The same for most characters that are taken for one another."""
    return fold(char, ignore_accents=True).translate(_SHAPES)


class Slips:
    def __init__(self, phrases: Sequence[str], settings: Settings) -> None:
        self._settings = settings
        self._phrases = [fold(phrase, case_sensitive=True).strip() for phrase in phrases]
        # Only where one half of a phrase has its right shape do we look closely.
        halves: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for number, phrase in enumerate(self._phrases):
            middle = len(phrase) // 2 if len(phrase) >= 6 else 0
            for start, half in ((0, phrase[:middle]), (middle, phrase[middle:])):
                if shape := "".join(map(_shape, half)):
                    halves[shape].append((number, start))
        self._owners, self._halves = list(halves.values()), AhoCorasick(halves, store_patterns=False)
        self._price = lru_cache(2**16)(self._price_of)

    def find(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each phrase's number, start and end. `text` is folded, but has its case and its accents."""
        shapes = list(map(_shape, text))
        ends = list(accumulate(map(len, shapes)))
        found = self._halves.find_matches_as_indexes("".join(shapes), overlapping=True) if self._owners else ()
        starts = {
            (number, bisect_right(ends, at) - start) for half, at, _ in found for number, start in self._owners[half]
        }
        for number, start in starts:
            if span := self._cheapest(self._phrases[number], text, start):
                yield number, *span

    def _cheapest(self, phrase: str, text: str, about: int) -> tuple[int, int] | None:
        budget = sum(map(str.isalnum, phrase)) // 2
        # Not in a word's first letter or its ending, where another letter often makes another word.
        free = {at for word in _LONG_WORD.finditer(phrase) for at in range(word.start() + 1, word.end() - 2)}
        # For each place in the phrase: the places of the text that it can be at, with the least price and its start.
        ways: list[dict[int, tuple[int, int]]] = [{} for _ in range(len(phrase) + 1)]
        for start in range(max(about - _REACH, 0), min(about + _REACH + 1, len(text))):
            if text[start] != " ":
                ways[0][start] = self._edge(text, start), start
        for place in range(len(phrase)):
            for at, (spent, start) in ways[place].items():
                for taken, read, price in self._steps(
                    phrase[place : place + 2], text[at : at + 3], place, place in free
                ):
                    if spent + price <= budget:
                        way = spent + price, start
                        ways[place + taken][at + read] = min(way, ways[place + taken].get(at + read, way))
        for price, start, end in sorted(
            (spent + self._edge(text, at), start, at) for at, (spent, start) in ways[-1].items()
        ):
            # Or any letters would do that stand on both sides of a space, as `mac menu` has `Acme`.
            if price <= budget and (is_word(text, start, end) or text.count(" ", start, end) <= phrase.count(" ")):
                return start, end
        return None

    def _edge(self, text: str, at: int) -> int:
        """The price of starting or ending here."""
        if not 0 < at < len(text) or is_word(text, at, len(text)) or is_word(text, 0, at):
            return 0
        if not self._settings.word:
            return _OPEN_EDGE
        return _SPACE if text[at - 1].islower() and text[at].isupper() else sys.maxsize

    def _steps(self, meant: str, text: str, place: int, is_free: bool) -> Iterator[tuple[int, int, int]]:
        """The ways to read the start of `meant` at the start of `text`: how much each takes of both, and its price."""
        for gap in (0, 1) if place and text[:1] == " " else (0,):
            for taken, read in ((1, 1), (1, 2), (2, 1), (2, 2), (1, 0)):
                if taken <= len(meant) and gap + read <= len(text):
                    price = self._price(meant[:taken], text[gap : gap + read], is_free)
                    if price is not None:
                        yield taken, gap + read, price + gap * _SPACE

    def _price_of(self, meant: str, read: str, is_free: bool) -> int | None:
        cased = self._settings.case_sensitive
        if fold(meant, cased, self._settings.ignore_accents) == fold(read, cased, self._settings.ignore_accents):
            return 0
        if meant.lower() == read.lower():
            return None
        if price := _PRICES.get((meant, read)) or _PRICES.get((meant.lower(), read.lower())):
            return price
        if fold(meant, cased, ignore_accents=True) == fold(read, cased, ignore_accents=True):
            return _ACCENT
        if (meant, read) == (" ", ""):
            return _SPACE
        if len(meant) > 1 or " " in read:
            return None
        if unaccented(meant) != meant and read and not any(map(str.isdecimal, read)):  # ü as ii, ł as t
            return _UNDER_ACCENT
        return _ANY_LETTER if is_free and (len(read) < 2 or meant.lower() in read.lower()) else None
