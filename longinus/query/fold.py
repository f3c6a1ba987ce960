"""Removes the differences that a reader would not call a different word."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial

from longinus.late_pattern import late_pattern

_QUOTES = "\"'`´ʹʺʻʼ‘’‚‛“”„‟′″‵‶«»‹›「」『』〝〞〟"
_INVISIBLE = re.compile("[\u034f\u0640\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # with Arabic's tatweel
# Full NFKC would also turn 10² into 102, and Acme™ into AcmeTM.
_SAME_LETTERS = ("<wide>", "<narrow>", "<font>", "<small>", "<isolated>", "<initial>", "<medial>", "<final>",
                 "<square>", "<vertical>")  # fmt: skip
# Dots, degrees, Roman numerals, radicals, and the units and words that East Asian fonts set in one square.
_SAME_SIGNS = re.compile(
    "[\u2024-\u2026\u203c\u2047-\u2049\u2103\u2109\u2116\u2160-\u217f\u2e80-\u2fdf\u3038-\u303a\u3200-\u33ff]"
)
# These are no compatibility characters, but Unicode lists each one's equivalent ideograph, and PDFs have them for it.
_RADICALS = dict(
    zip(
        "⺁⺂⺃⺅⺉⺊⺋⺎⺏⺐⺒⺓⺔⺖⺘⺙⺛⺞⺠⺡⺢⺣⺤⺦⺨⺩⺫⺬⺭⺮⺯⺰⺱⺲⺹⺺⺼⺾⺿⻀⻁⻂⻃⻄⻅⻆⻈⻉⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻖⻗⻘⻙⻚⻛⻜⻝⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
        "厂乛乚亻刂卜㔾兀尣尢巳幺彑忄扌攵旡歺民氵氺灬爫丬犭王目示礻竹糹纟罓罒耂肀肉艹艹艹虎衤覀西见角讠贝车辶辶辶邑钅長镸长门阝雨青韦页风飞食飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
        strict=True,
    )
)
_UNCOMMON = re.compile(r"[^\x00-\x7f\xc0-\u0131\u0391-\u03c9\u0400-\u0486]+")  # the rest needs no look-up
_ASCII = bytes(range(128))
_SPACES = re.compile("  +")
_ASCII_CHANGES = [(space, " ") for space in "\n\t\r\v\f\x1c\x1d\x1e\x1f"] + [('"', "'"), ("`", "'")]
# Where text can be cut so that its halves fold as they do in the whole.
_SAFE_CUT = late_pattern("[0-9A-Za-z\u0391-\u03c9\u0410-\u044f\u05d0-\u05ea\u0621-\u063f\u0641-\u064a\u0905-\u0939"
                         "\u0e01-\u0e2e\u3041-\u3096\u4e00-\u9fff\uac00-\ud7a3]"
                         "|(?<=\\s)[^\\W\u037a\u0640\ufb50-\ufeff]")  # fmt: skip
# Scripts that put no spaces between words, so that any place may be a word's edge.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_UNSPACED = late_pattern(f"[{UNSPACED}]")
# With the optional vowel points of Hebrew and Arabic. The marks of kana and of Indic scripts spell other words.
_ACCENTS = re.compile("[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f"
                      "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u065f\u0670]")  # fmt: skip
_LATIN_WITH = re.compile(r"LATIN (SMALL|CAPITAL) LETTER ([A-Z]) WITH (?!SMALL)")  # ø, ł and đ do not decompose
_PLAIN_LETTERS = {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ð": "d", "Ð": "D", "ı": "i", "й": "й", "Й": "Й"}
_PIECE = 250  # characters from one cut to the next


class _CharacterMap(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        plain = self[code] = self._rule(chr(code))
        return plain

    def apply(self, text: str, in_bulk: Callable[[str], str] | None = None) -> str:
        """Where few characters change, as in most Latin texts, a pass for each is faster than a look-up for all."""
        if text.isascii():
            return text
        others = text[:1000].encode(errors="surrogatepass").translate(None, _ASCII)
        if len(others) < 300:
            others = text.encode(errors="surrogatepass").translate(None, _ASCII)
            changing = [char for char in set(others.decode(errors="surrogatepass")) if self[ord(char)] != char]
            if len(changing) < 40:
                for char in changing:
                    text = text.replace(char, self[ord(char)])
                return text
        return in_bulk(text) if in_bulk else text.translate(self)


def _spelled_out(char: str, form: str) -> str:
    # NFKC would go on from the square metre's sign to m2.
    same = "".join(chr(int(code, 16)) for code in form.split()[1:])
    return same if "²" in same or "³" in same else unicodedata.normalize("NFKC", char)


def _plain(char: str) -> str:
    kind, form = unicodedata.category(char), unicodedata.decomposition(char)
    if char in _RADICALS:
        return _RADICALS[char]
    if form.startswith(_SAME_LETTERS) or (form.startswith("<compat>") and (kind[0] == "L" or _SAME_SIGNS.match(char))):
        return _spelled_out(char, form).translate(_PLAIN)
    if kind == "Cf" or _INVISIBLE.match(char):
        return ""
    if kind == "Pd" or char in "−⁃":
        return "-"
    return "'" if char in _QUOTES else " " if char.isspace() else "\ufffd" if kind == "Cs" else char


def _bare(char: str) -> str:
    if char in _PLAIN_LETTERS:
        return _PLAIN_LETTERS[char]
    if _ACCENTS.match(char):
        return ""
    if not char.isalpha():
        return char
    base = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", char)))
    if base != char:
        return base.translate(_BARE)
    if latin := _LATIN_WITH.match(unicodedata.name(char, "")):
        return latin[2].lower() if latin[1] == "SMALL" else latin[2]
    return char


def _digit(char: str) -> str:
    return str(int(char)) if char.isdecimal() else char


def _in_runs(changes: _CharacterMap, text: str) -> str:
    return _UNCOMMON.sub(lambda run: run[0].translate(changes), text)


def _caseless(text: str) -> str:
    return text.replace("İ", "i").replace("ı", "i").casefold()  # Turkish has its own pairs of capital and small i


_PLAIN, _BARE, _DIGITS = _CharacterMap(_plain), _CharacterMap(_bare), _CharacterMap(_digit)
_WORDS = _CharacterMap(lambda char: char if unicodedata.category(char)[0] in "LMN" else " ")
_ASCII_WORDS = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))


def fold(text: str, case_sensitive: bool = False, ignore_accents: bool = False) -> str:
    text = _PLAIN.apply(text, partial(_in_runs, _PLAIN))
    text = unaccented(text) if ignore_accents else unicodedata.normalize("NFC", text)
    if not case_sensitive:
        text = text.lower() if text.isascii() else unicodedata.normalize("NFC", _caseless(text))
    for old, new in _ASCII_CHANGES:
        text = text.replace(old, new)
    return _SPACES.sub(" ", text) if "  " in text else text


def folding(case_sensitive: bool, ignore_accents: bool) -> Callable[[str], str]:
    return partial(fold, case_sensitive=case_sensitive, ignore_accents=ignore_accents)


def unaccented(text: str) -> str:
    return _BARE.apply(unicodedata.normalize("NFC", text))


def has_accents(text: str) -> bool:
    """Quicker than taking them off."""
    others = text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")
    return any(_BARE[ord(char)] != char for char in set(others))


def only_words(folded: str) -> str:
    """With a space for each character that is no part of a word, so that all keep their places."""
    text = folded.encode(errors="replace").translate(_ASCII_WORDS).decode()
    return _WORDS.apply(text, partial(_in_runs, _WORDS))


def plain_digits(folded: str) -> str:
    """With 0 to 9 for the digits of other scripts."""
    return _DIGITS.apply(folded, partial(_in_runs, _DIGITS))


def is_word(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is more than a part of a longer word."""
    return not (start and _goes_on(text[start], text[start - 1])) and not _goes_on(text[end - 1], text[end : end + 1])


def _goes_on(edge: str, beyond: str) -> bool:
    if not beyond or beyond == " " or _UNSPACED.match(beyond) or _UNSPACED.match(edge):
        return False
    return beyond.isalpha() or beyond.isdecimal() or beyond == "_" or unicodedata.category(beyond)[0] == "M"


class Folded:
    """A folded text that can tell where its characters stood."""

    def __init__(self, source: str, fold: Callable[[str], str]) -> None:
        self.source, self._fold = source, fold
        self._text: str | None = None
        self._cuts, self._folded_cuts = [0], [0]
        self._even: dict[tuple[int, int], bool] = {}

    @property
    def text(self) -> str:
        if self._text is None:  # not `cached_property`, which before Python 3.12 has one lock for all threads
            self._text = self._fold(self.source)
        return self._text

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The part of the source that became `text[start:end]`."""
        if self._unmoved():
            return start, end
        last = self._shortest_prefix(end) if end else 0
        if start == end:
            return last, last
        first = self._shortest_prefix(start + 1) - 1
        while last < len(self.source) and self._joins_previous(last):
            last += 1
        return first, last

    def position(self, at: int) -> int:
        """Where in `text` this place of the source is."""
        if self._unmoved():
            return at
        while self._cuts[-1] < at:
            self._cut()
        piece = bisect_right(self._cuts, at) - 1
        return self._folded_cuts[piece] + self._length(self._cuts[piece], at)

    def _unmoved(self) -> bool:
        return self.source.isascii() and len(self.text) == len(self.source)

    def _is_even(self, start: int, end: int, length: int) -> bool:
        """Whether each character of this part, which folds to `length`, keeps its place."""
        if (start, end) not in self._even:
            chars = set(self.source[start:end]) if end - start == length else None
            self._even[start, end] = chars is not None and all(c.isascii() or len(self._fold(c)) == 1 for c in chars)
        return self._even[start, end]

    def _joins_previous(self, at: int) -> bool:
        """As an accent does, or the vowel of a Hangul syllable that is spelled out."""
        char, start = self.source[at], max(at - 3, 0)
        if char.isascii() or unicodedata.category(char)[0] not in "LM":
            return False
        return bool(unicodedata.combining(char)) or self._length(start, at + 1) == self._length(start, at)

    def _length(self, start: int, end: int) -> int:
        return len(self._fold(self.source[start:end]))

    def _cut(self) -> None:
        cuts = self._cuts
        safe = _SAFE_CUT.search(self.source, cuts[-1] + _PIECE)
        cuts.append(safe.start() if safe else len(self.source))
        self._folded_cuts.append(self._folded_cuts[-1] + self._length(cuts[-2], cuts[-1]))

    def _shortest_prefix(self, length: int) -> int:
        if length > 4 * _PIECE and self._is_even(0, len(self.source), len(self.text)):
            return length
        cuts, folded = self._cuts, self._folded_cuts
        while folded[-1] < length and cuts[-1] < len(self.source):
            self._cut()
        piece = min(bisect_right(folded, length - 1), len(cuts) - 1) - 1
        start, wanted = cuts[piece], length - folded[piece]
        guess = start + wanted  # right unless something on the way folds to another length
        if self._is_even(start, cuts[piece + 1], folded[piece + 1] - folded[piece]):
            return guess
        if guess <= cuts[piece + 1] and self._length(start, guess - 1) < wanted <= self._length(start, guess):
            return guess
        return start + bisect_left(range(start, cuts[piece + 1]), wanted, key=lambda end: self._length(start, end))
