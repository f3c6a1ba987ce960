"""Ask PDFium where the words and glyphs of a page stand."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pypdfium2 import raw

from longinus.extract.documents.bidi import RIGHT_TO_LEFT
from longinus.extract.documents.columns import Span, gutters

Box = tuple[float, float, float, float]  # left, bottom, right, top

_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_WORD = re.compile(r"\S+")
_HYPHENS = {2: "-", 0xFFFE: "-"}
_IN_ORDER = re.compile("ل[اأإآ]|الله")  # ligatures that PDFium gives either way round


@dataclass(slots=True)
class Glyph:
    """Its place is along and across its own baseline, however the page or the text is turned."""

    text: str
    left: float
    right: float
    y: float
    size: float


def spans_of(letters: Any, text: str) -> list[Span] | None:
    """The spans of a page's `text` as PDFium gives it. None if that has words or letters out of their places."""
    box, one_to_one, handle = raw.FS_RECTF(), len(text) == letters.count_chars(), letters.raw

    def edges(at: int) -> Box:
        if not one_to_one:
            at = raw.FPDFText_GetCharIndexFromTextIndex(handle, len(text[:at].encode("utf-16-le")) // 2)
        raw.FPDFText_GetLooseCharBox(handle, at, box)
        return box.left, box.bottom, box.right, box.top

    spans: list[Span] = []
    for line in _LINE.finditer(text):
        words = [word.span() for word in _WORD.finditer(text, *line.span())]
        if not words:
            continue
        firsts, rights = [edges(start) for start, _ in words], [edges(end - 1)[2] for _, end in words]
        y, size = firsts[0][1], max((firsts[0][3] - firsts[0][1]) / 1.15, 1)
        gaps = [first[0] - right for first, right in zip(firsts[1:], rights, strict=False)]
        is_level = abs(firsts[-1][1] - y) < size / 2
        goes_on = spans and abs(spans[-1].y - y) < size / 10 and -size < firsts[0][0] - spans[-1].right < size / 10
        if goes_on or (is_level and gaps and min(gaps) < -size):
            return None
        for start, end in pairwise([0, *(n + 1 for n in gutters(gaps, size)), len(words)]):
            _, bottom, _, top = firsts[start]
            said = text[words[start][0] : words[end - 1][1]].translate(_HYPHENS)
            spans.append(Span(said, firsts[start][0], rights[end - 1], bottom, max((top - bottom) / 1.15, 1)))
    return spans


def glyphs_of(page: Any, letters: Any) -> list[Glyph]:
    """In about the order of their drawing, and without the spaces and line breaks that PDFium has guessed."""
    handle, stated = letters.raw, _stated_texts(page)
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    glyphs: list[Glyph] = []
    done: set[int] = set()
    last_owner, last_place, up, size = 0, None, (0, 1), 1.0
    for n in range(letters.count_chars()):
        code, thing = raw.FPDFText_GetUnicode(handle, n), raw.FPDFText_GetTextObject(handle, n)
        if not thing or not 0 < code <= 0x10FFFF or raw.FPDFText_IsGenerated(handle, n) == 1:
            continue
        if (owner := _address(thing)) != last_owner:
            raw.FPDFText_GetMatrix(handle, n, matrix)
            c, d = matrix.c, matrix.d
            up = (0, 1 if d > 0 else -1) if abs(d) >= abs(c) else (1 if c > 0 else -1, 0)
            last_owner, size = owner, max(abs(raw.FPDFText_GetFontSize(handle, n)) * math.hypot(c, d), 1)
        raw.FPDFText_GetCharOrigin(handle, n, x, y)
        raw.FPDFText_GetLooseCharBox(handle, n, box)
        text, bounds = _HYPHENS.get(code) or chr(code), (box.left, box.bottom, box.right, box.top)
        if owner in stated:
            key, text, whole = stated[owner]
            if key in done:
                continue
            done.add(key)
            left, bottom, right, top = whole or bounds
            bounds = min(left, x.value), min(bottom, y.value), max(right, x.value), max(top, y.value)
        elif (owner, bounds) == last_place:
            glyphs[-1].text = _ligature(glyphs[-1].text, text)
            continue
        elif unicodedata.category(text) == "Mn":
            bounds = letters.get_charbox(n)
        along = sorted((bounds[0] * up[1] - bounds[1] * up[0], bounds[2] * up[1] - bounds[3] * up[0]))
        if text and not (text.isspace() and along[1] - along[0] < size / 20):
            glyphs.append(Glyph(text, along[0], along[1], x.value * up[0] + y.value * up[1], size))
            last_place = owner, bounds
    return glyphs


def _ligature(letters: str, letter: str) -> str:
    """PDFium turns a right-to-left run around, and with it the letters that one glyph stands for."""
    if "\udc00" <= letter <= "\udfff":
        return (letters + letter).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if not RIGHT_TO_LEFT.match(letter) or _IN_ORDER.fullmatch(letters + letter) or not letter.isalpha():
        return letters + letter
    return "الله" if (letters, letter) == ("للا", "ه") else letter + letters


def _stated_texts(page: Any) -> dict[int, tuple[int, str, Box | None]]:
    """For each text object that is marked with an ActualText: the mark, that text, and the bounds of all it marks.

    PDFium repeats such a text, turns it around and puts spaces into it.
    """
    marks: dict[int, int] = {}
    texts: dict[int, str] = {}
    boxes: dict[int, list[Box]] = {}
    buffer, length = (ctypes.c_ubyte * 4096)(), ctypes.c_ulong()
    for thing in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        for n in range(raw.FPDFPageObj_CountMarks(thing)):
            mark = raw.FPDFPageObj_GetMark(thing, n)
            found = raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", buffer, len(buffer), length)
            if found and length.value <= len(buffer):
                key = marks[_address(thing.raw)] = _address(mark)
                said = ctypes.string_at(buffer, length.value)
                texts[key] = said.decode("utf-16" if said.startswith(b"\xfe\xff") else "latin-1", "replace")
                # Only the bounds of an outermost object are in the page's units.
                boxes.setdefault(key, []).extend([] if thing.container else [thing.get_bounds()])
    return {owner: (key, texts[key], around(boxes[key]) if boxes[key] else None) for owner, key in marks.items()}


def around(boxes: list[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents)
