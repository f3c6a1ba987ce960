"""A PDF page's lines in the order of reading.

PDFium's own text is right for most pages in Latin, Greek or Cyrillic letters, and is quick. Any other page is set
again from its glyphs. Where the order is in doubt, the page gets other readings too.
"""

from __future__ import annotations

import re
import unicodedata
from itertools import groupby, pairwise
from statistics import median_low
from typing import Any, NamedTuple

from longinus.extract.documents import bidi, typeset
from longinus.extract.documents.columns import Span, columns, gutters
from longinus.extract.documents.glyphs import Glyph, glyphs_of, spans_of

# In ems.
_SPACE = 0.14
_LOOSE = 0.08
_WIDEST_SPACING = 1.3

_ACCENTS = "".join(typeset.ACCENTS)
_SPACED_LETTERS = r"(?<!\S)(?:[^\W\d_]\s{1,2}){3}"
_DOUBTFUL = re.compile(
    rf"[\u0300-\u036f\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc{_ACCENTS.replace('`', '')}]"
    rf"|(?<=[^\W\d])`[^\W\d]| [{typeset.CJK}]|[{typeset.CJK}] |{_SPACED_LETTERS}"
)
_CJK = re.compile(f"[{typeset.CJK}]")
# These vowels are drawn before the consonants that they follow, and no word starts with one.
_EARLY_VOWELS = "\u093f\u09bf\u09c7\u09c8\u0a3f\u0abf\u0bc6-\u0bc8\u0d46-\u0d48"
_STARTS_WITH_VOWEL = re.compile(rf"(?<!\S)[{_EARLY_VOWELS}]")
_BEFORE_ITS_CONSONANTS = re.compile(rf"([{_EARLY_VOWELS}])((?:\w[\u094d\u09cd\u0acd\u0d4d])*\w)")


class Layout(NamedTuple):
    lines: list[str]
    others: list[str]  # readings


def lay_out(page: Any, letters: Any, text: str, lines: list[str]) -> Layout:
    """`text` is the page's as PDFium gives it, and `lines` are those of that text."""
    others: list[list[str]] = []
    if _DOUBTFUL.search(text) or (spans := spans_of(letters, text)) is None:
        rows = [row for glyphs in _rows(glyphs_of(page, letters)) if (row := _parted(glyphs))]
        right_to_left = bidi.is_mostly_right_to_left(text)
        read, turned = ([_read(row, way) for row in rows] for way in (right_to_left, not right_to_left))
        given, lines = lines, _lines(read)
        spans = [span for row in read for span in row]
        if bidi.RIGHT_TO_LEFT.search(text):
            others += _differing(_lines(turned), lines)
        # Whether a gap is a space is a guess, and PDFium's may be the better one.
        others += _differing([line for line in given if len(line) > 1 and not bidi.RIGHT_TO_LEFT.search(line)], lines)
        if any(map(_STARTS_WITH_VOWEL.search, lines)):
            others.append([_BEFORE_ITS_CONSONANTS.sub(r"\2\1", line) for line in lines])
    others += [typeset.split_lines("\n".join(column)) for column in columns(spans)]
    return Layout(lines, [reading for other in others for reading in typeset.as_readings(other)])


def _lines(rows: list[list[Span]]) -> list[str]:
    return typeset.split_lines("\n".join(" ".join(span.text for span in row) for row in rows))


def _differing(other: list[str], lines: list[str]) -> list[list[str]]:
    """The stretches of `other` that `lines` do not have, each with the line before and the line after it."""
    known = set(lines)
    near = groupby(range(len(other)), lambda n: not known.issuperset(other[max(n - 1, 0) : n + 2]))
    return [[other[n] for n in stretch] for differs, stretch in near if differs]


def _rows(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Glyphs that were drawn one after another on one baseline."""
    rows: list[list[Glyph]] = []
    last = None
    for glyph in glyphs:
        is_mark = _is_mark(glyph)
        if not last or abs(glyph.y - last.y) > max(glyph.size, last.size) * (0.8 if is_mark else 0.55):
            rows.append([])
        rows[-1].append(glyph)
        last = last if is_mark and len(rows[-1]) > 1 else glyph
    return rows


def _is_mark(glyph: Glyph) -> bool:
    return glyph.text in typeset.ACCENTS or all(unicodedata.category(each) == "Mn" for each in glyph.text)


def _with_marks(row: list[Glyph]) -> list[Glyph]:
    """From left to right, with each accent joined to the letter that it stands over."""
    bases = [glyph for glyph in row if not _is_mark(glyph) and not glyph.text.isspace()]
    alone = []
    for mark in filter(_is_mark, row):
        middle = (mark.left + mark.right) / 2
        base = min(bases, key=lambda each: max(each.left - middle, middle - each.right), default=None)
        if base and mark.text not in typeset.ACCENTS:
            base.text += mark.text
        elif base and base.text[0].isalpha() and base.left < middle < base.right:
            base.text = base.text.replace("ı", "i") + typeset.ACCENTS[mark.text]
        else:
            alone.append(mark)
    return sorted(bases + alone, key=lambda glyph: glyph.left + glyph.right)


def _parted(row: list[Glyph]) -> list[list[Glyph]]:
    """A row's spans from left to right, with a glyph for each space."""
    glyphs = _with_marks(row)
    if not glyphs:
        return []
    size = median_low([glyph.size for glyph in glyphs])
    gaps = [after.left - before.right for before, after in pairwise(glyphs)]
    spaces = _spaces(glyphs, [gap / size for gap in gaps], [each for each in row if each.text.isspace()])
    wide = {spaces[n] for n in gutters([gaps[n] for n in spaces], size)}
    parts, spaced = [[glyphs[0]]], set(spaces)
    for n, glyph in enumerate(glyphs[1:]):
        if n in wide:
            parts.append([])
        elif n in spaced:
            parts[-1].append(Glyph(" ", glyph.left, glyph.left, glyph.y, size))
        parts[-1].append(glyph)
    return parts


def _spaces(glyphs: list[Glyph], gaps: list[float], drawn: list[Glyph]) -> list[int]:
    """Which of the gaps, in ems, are between words. `drawn` are the spaces that the row itself has."""
    spacing = _letter_spacing(glyphs, gaps)
    middles = [(space.left + space.right) / 2 for space in drawn]
    spaces = []
    for n, (before, after) in enumerate(pairwise(glyphs)):
        if n in spacing:
            is_space = gaps[n] > spacing[n] + _SPACE
        elif gaps[n] > _LOOSE and any(before.right <= middle <= after.left for middle in middles):
            is_space = True
        elif _CJK.match(before.text) or _CJK.match(after.text):
            is_space = gaps[n] > 0.9
        else:
            is_footnote_mark = after.text.isdigit() and before.text.isalpha() and after.y - before.y > 1
            is_space = gaps[n] > _SPACE or is_footnote_mark
        if is_space:
            spaces.append(n)
    return spaces


def _letter_spacing(glyphs: list[Glyph], gaps: list[float]) -> dict[int, float]:
    """For each gap among letters that are set apart, how far apart they usually are."""
    spacing: dict[int, float] = {}
    for is_loose, stretch in groupby(range(len(gaps)), lambda n: gaps[n] > _LOOSE):
        run = list(stretch)
        # The glyph at each end may belong to a word that is set close.
        run = run[run[0] > 0 : len(run) - (run[-1] < len(gaps) - 1)]
        if is_loose and len(run) >= 2 and 2 * sum(glyphs[n].text[0].isalpha() for n in run) > len(run):
            usual = median_low([gaps[n] for n in run])
            spacing |= dict.fromkeys(run, usual) if usual < _WIDEST_SPACING else {}
    return spacing


def _read(parts: list[list[Glyph]], right_to_left: bool) -> list[Span]:
    spans = []
    for glyphs in reversed(parts) if right_to_left else parts:
        text = bidi.in_reading_order([glyph.text for glyph in glyphs], right_to_left)
        first = glyphs[0]
        spans.append(Span(unicodedata.normalize("NFC", text), first.left, glyphs[-1].right, first.y, first.size))
    return spans
