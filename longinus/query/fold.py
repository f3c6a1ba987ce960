"""Removes the differences that a reader would not call a different word."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property

_QUOTES = "\"'`´ʹʺʻʼ‘’‚‛“”„‟′″‵‶«»‹›「」『』〝〞〟"
_INVISIBLE = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Full NFKC would also turn 10² into 102, and Acme™ into AcmeTM.
_SAME_LETTERS = ("<wide>", "<narrow>", "<font>", "<small>", "<isolated>", "<initial>", "<medial>", "<final>")
_UNCOMMON = re.compile(r"[^\x00-\x7f\xc0-\u0131\u0391-\u03c9\u0400-\u0486]+")  # the rest needs no look-up
_SPACES = re.compile("  +")
_ASCII_CHANGES = [(space, " ") for space in "\n\t\r\v\f\x1c\x1d\x1e\x1f"] + [('"', "'"), ("`", "'")]
# Where text can be cut so that its halves fold as they do in the whole.
_SAFE_CUT = re.compile("[0-9A-Za-z\u0391-\u03c9\u0410-\u044f\u05d0-\u05ea\u0621-\u064a\u0905-\u0939\u0e01-\u0e2e"
                       "\u3041-\u3096\u4e00-\u9fff\uac00-\ud7a3]")  # fmt: skip
# Scripts that put no spaces between words, so that any place may be a word's edge.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")


class _Table(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        kind, form = unicodedata.category(char), unicodedata.decomposition(char)
        if form.startswith(_SAME_LETTERS) or (form.startswith("<compat>") and (kind[0] == "L" or char == "…")):
            plain = unicodedata.normalize("NFKC", char).translate(self)
        elif kind == "Cf" or _INVISIBLE.match(char):
            plain = ""
        elif kind == "Pd" or char in "−⁃":
            plain = "-"
        else:
            plain = "'" if char in _QUOTES else " " if char.isspace() else "\ufffd" if kind == "Cs" else char
        self[code] = plain
        return plain


_TABLE = _Table()


def fold(text: str, case_sensitive: bool = False) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _UNCOMMON.sub(lambda run: run[0].translate(_TABLE), text))
        if not case_sensitive:
            # Turkish has its own pairs of capital and small i.
            text = unicodedata.normalize("NFC", text.replace("İ", "i").replace("ı", "i").casefold())
    elif not case_sensitive:
        text = text.lower()
    for old, new in _ASCII_CHANGES:
        text = text.replace(old, new)
    return _SPACES.sub(" ", text) if "  " in text else text


def in_word(char: str) -> bool:
    """Whether `char`, next to a match, shows that the match is only part of a word."""
    if not char or _UNSPACED.match(char):
        return False
    return char.isalpha() or char.isdecimal() or char == "_" or unicodedata.category(char)[0] == "M"


class Folded:
    """A folded text that can tell where its characters stood."""

    def __init__(self, source: str, case_sensitive: bool) -> None:
        self.source, self._case_sensitive = source, case_sensitive
        self._cuts, self._folded_cuts = [0], [0]

    @cached_property
    def text(self) -> str:
        return fold(self.source, self._case_sensitive)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The part of the source that became `text[start:end]`."""
        first, last = self._shortest_prefix(start + 1) - 1, self._shortest_prefix(end)
        while last < len(self.source) and unicodedata.combining(self.source[last]):
            last += 1
        return first, last

    def _length(self, start: int, end: int) -> int:
        return len(fold(self.source[start:end], self._case_sensitive))

    def _shortest_prefix(self, length: int) -> int:
        cuts, folded = self._cuts, self._folded_cuts
        while folded[-1] < length and cuts[-1] < len(self.source):
            safe = _SAFE_CUT.search(self.source, cuts[-1] + 1000)
            cuts.append(safe.start() if safe else len(self.source))
            folded.append(folded[-1] + self._length(cuts[-2], cuts[-1]))
        piece = min(bisect_right(folded, length - 1), len(cuts) - 1) - 1
        start, wanted = cuts[piece], length - folded[piece]
        return start + bisect_left(range(start, cuts[piece + 1]), wanted, key=lambda end: self._length(start, end))
