"""--stem and --fuzzy: the other forms in which a text has the words of a phrase.

Each different word of a text is compared once with the words that are sought. A phrase is then found wherever forms of
its words follow one another, with the same things between them.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

import regex
import Stemmer
from ahocorasick_rs import AhoCorasick
from jellyfish import damerau_levenshtein_distance as distance

from longinus.model import UsageError
from longinus.query.fold import UNSPACED, fold, folding, is_word
from longinus.settings import Settings

FUZZY_FROM = 6  # letters
_LONGEST = 100  # letters. A longer run is no word of any language.
_REMEMBERED = 100_000  # words
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{Nd}}_]--[{UNSPACED}]]+"
_SPACED_WORD = regex.compile(_SPACED, regex.V1)
_WORD = regex.compile(f"({_SPACED}|[{UNSPACED}]+)", regex.V1)

_Ends = Mapping[int, int]  # for each place at which a form of one word starts, where it ends


def stemmer(language: str) -> Callable[[str], str]:
    """Gives a word's stem, in lower case. `language` is an English name or an ISO 639 code."""
    name = language.strip().lower()
    try:
        snowball, lock = Stemmer.Stemmer(name, 0), threading.Lock()
    except (KeyError, UnicodeError):
        known = ", ".join(each for each in Stemmer.algorithms() if "porter" not in each)
        raise UsageError(f"--stem does not know the language {language!r}. Name one of: {known}.") from None
    capitals = str.maketrans("Iİ", "ıi" if name in ("turkish", "tr", "tur") else "ii")

    def stem(word: str) -> str:
        with lock:
            return str(snowball.stemWord(word.translate(capitals).lower()))

    return stem


class _Typos:
    """Which of some words a text's word is a misspelling of."""

    def __init__(self, words: Iterable[str], most: int) -> None:
        long = [word for word in words if len(word) <= _LONGEST and _letters(word) >= FUZZY_FROM]
        self._allowed = {word: min(most, (_letters(word) - 1) // 2) for word in long}  # more than half must be right
        self._most = most
        # A word is cut into one piece more than it may have errors, so one piece is whole. A swap spoils only one, too,
        # since a letter is left out between them.
        owners: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for word in self._allowed:
            pieces = self._allowed[word] + 1
            for piece in range(pieces):
                start, end = ((len(word) + 1) * each // pieces for each in (piece, piece + 1))
                owners[word[start : end - 1]].append((word, start))
        self._owners, self._pieces = list(owners.values()), AhoCorasick(owners, store_patterns=False)

    def _suspects(self, text: str) -> set[tuple[str, int]]:
        """Each word that has a piece in `text`, with the place where it would start."""
        found = self._pieces.find_matches_as_indexes(text, overlapping=True) if self._owners else ()
        return {(word, at - start) for piece, at, _ in found for word, start in self._owners[piece]}

    def of(self, written: str) -> set[str]:
        suspects = {word for word, _ in self._suspects(written) if abs(len(word) - len(written)) <= self._most}
        return {word for word in suspects if self._errors(word, written) <= self._allowed[word]}

    def inside(self, text: str) -> Iterator[tuple[str, str]]:
        """Each word with a spelling that `text` has, where no space tells how far that goes."""
        reach = self._allowed
        for word, around, at in {
            (word, text[max(at - reach[word], 0) : at + len(word) + reach[word]], min(at, reach[word]))
            for word, at in self._suspects(text)
        }:
            shifts = range(-reach[word], reach[word] + 1)
            cuts = {around[max(at + first, 0) : max(at + len(word) + last, 0)] for first in shifts for last in shifts}
            ranked = ((self._errors(word, cut), -len(cut), cut) for cut in cuts if _WORD.fullmatch(cut))
            if (best := min(ranked, default=None)) and best[0] <= self._allowed[word]:
                yield word, best[2]

    def _errors(self, word: str, written: str) -> int:
        """Only letters may be wrong: another digit makes another name."""
        digits = [char for char in word if char.isdecimal()]
        if digits and digits != [char for char in written if char.isdecimal()]:
            return len(word)
        return distance(word, written)


def _letters(word: str) -> int:
    return sum(not char.isdecimal() and char != "_" for char in word)


class Forms:
    def __init__(self, phrases: Sequence[str], settings: Settings) -> None:
        self._fold, self._cased = folding(settings.case_sensitive, settings.ignore_accents), settings.case_sensitive
        self._fold_stem = folding(False, settings.ignore_accents)
        self._stem = stemmer(settings.stem) if settings.stem else None
        # Each phrase is what stands around its words, and the words, in turn.
        self._phrases: list[list[str]] = []
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        for phrase in phrases:
            parts = _WORD.split(fold(phrase, case_sensitive=True).strip())
            self._phrases.append(list(map(self._fold, parts)))
            for word in parts[1::2]:
                for stem in self._stems(word):
                    self._by_stem[stem].add(self._fold(word))
        self._words = {word for parts in self._phrases for word in parts[1::2] if word}
        self._unspaced = {word for word in self._words if not _SPACED_WORD.match(word)}
        self._typos, self._stem_typos, self._unspaced_typos = (
            _Typos(words if settings.fuzzy else (), settings.fuzzy)
            for words in (self._words - self._unspaced, self._by_stem, self._unspaced)
        )
        self._words_like = lru_cache(_REMEMBERED)(self._compared)

    def _stems(self, word: str) -> set[str]:
        """A stemmer needs the accents that the word was written with, but the other side may have none."""
        if not self._stem or len(word) > _LONGEST:
            return set()
        return {self._fold_stem(self._stem(each)) for each in {word, self._fold(word)}} - {""}

    def _compared(self, written: str) -> frozenset[str] | None:
        """The words that this is a form of."""
        folded, stems = self._fold(written), self._stems(written)
        stems.update(*map(self._stem_typos.of, list(stems)))
        words = {word for stem in stems for word in self._by_stem.get(stem, ())}
        if self._cased:
            words = {word for word in words if _same_case(word, folded)}
        typos = self._typos.of(folded) if len(folded) <= 2 * _LONGEST else set()
        typos = {word for word in typos if not self._cased or _same_case(word, folded)}
        return frozenset(words | typos | {folded} & self._words) or None

    def find(self, source: str, folded: str) -> dict[int, list[tuple[int, int]]]:
        """For each phrase that is there, by its number, its places in `folded`, which is `source` folded."""
        forms: dict[str, set[str]] = defaultdict(set, {word: {word} for word in self._unspaced})
        for written in set(_SPACED_WORD.findall(fold(source, case_sensitive=True), concurrent=True)):
            if words := self._words_like(written):
                forms[self._fold(written)] |= words
        for word, written in self._unspaced_typos.inside(folded):
            forms[written].add(word)
        forms.pop("", None)
        ends: dict[str, dict[int, int]] = defaultdict(dict)
        owners = list(forms.values())
        for form, start, end in AhoCorasick(forms).find_matches_as_indexes(folded, overlapping=True) if forms else ():
            for word in owners[form] if is_word(folded, start, end) else ():
                ends[word][start] = end
        found = ((number, parts) for number, parts in enumerate(self._phrases) if parts[1:] and parts[1] in ends)
        return {number: spans for number, parts in found if (spans := list(_spans(parts, ends, folded)))}


def _same_case(word: str, form: str) -> bool:
    """Wherever the two have the same letters."""
    return all(one == other for one, other in zip(word, form, strict=False) if one.lower() == other.lower())


def _spans(parts: Sequence[str], ends: Mapping[str, _Ends], text: str) -> Iterator[tuple[int, int]]:
    for first in ends[parts[1]]:
        if not text.endswith(parts[0], 0, first):
            continue
        at = first
        for word, gap in zip(parts[1::2], parts[2::2], strict=True):
            end = ends.get(word, {}).get(at)
            if end is None or not text.startswith(gap, end):
                break
            at = end + len(gap)
        else:
            yield first - len(parts[0]), at
