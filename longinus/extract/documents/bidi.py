"""Turn a line's letters, as they stand from left to right, into the order in which they are read."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# One letter for each of Unicode's bidirectional classes that matters here. All others are neutral.
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "N", "AN": "N", "CS": "c", "ES": "s", "ET": "t"}
# Among Arabic letters, a sign such as % or - is no part of the number beside it.
_NUMBER, _ARABIC_NUMBER = r"t*N+(?:[cs]N+)*t*", r"N+(?:cN+)*"
_LEFT_TO_RIGHT_RUN = r"L(?:[^RA]*[LN])?"
_RIGHT_TO_LEFT_RUN = re.compile(r"[RA](?:[^L]*[RA])?")
_WITH_NUMBER_ON_ITS_LEFT = re.compile(rf"(?:{_NUMBER} )?{_RIGHT_TO_LEFT_RUN.pattern}")
_OPENS = re.compile(r"(?<!\S)[)\]}»](?=\w)")
_CLOSES = re.compile(r"(?<=\S)[(\[{«](?![\w(\[])")
_MIRRORED = dict(zip("()[]{}«»", ")(][}{»«", strict=True))


def is_mostly_right_to_left(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def in_reading_order(glyphs: Sequence[str], right_to_left: bool) -> str:
    """Each glyph is a letter with its marks, or a ligature. `right_to_left` is the direction of the paragraph."""
    if not RIGHT_TO_LEFT.search(drawn := "".join(glyphs)) and not right_to_left:
        return drawn
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(glyph[0]), " ") for glyph in glyphs)
    keeps_its_order = re.compile(f"{_LEFT_TO_RIGHT_RUN}|{_ARABIC_NUMBER if 'A' in classes else _NUMBER}")
    ordered = list(glyphs)
    runs = [(0, len(glyphs))] if right_to_left else [run.span() for run in _WITH_NUMBER_ON_ITS_LEFT.finditer(classes)]
    for start, end in runs:
        for inner in keeps_its_order.finditer(classes, start, end):
            ordered[inner.start() : inner.end()] = ordered[inner.start() : inner.end()][::-1]
        ordered[start:end] = ordered[start:end][::-1]
    # Programs differ in whether they name a mirrored bracket by its shape or by its meaning. Its place tells.
    text = _OPENS.sub(lambda bracket: _MIRRORED[bracket[0]], "".join(ordered))
    return _CLOSES.sub(lambda bracket: _MIRRORED[bracket[0]], text)
