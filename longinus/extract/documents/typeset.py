"""Undo what typesetting does to running text: words and sentences broken over lines and pages."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from longinus.extract.documents.blocks import RUNS_ON, Blocks, one_line

# Ends a line whose last word goes on in the next. The matcher reads it, with the newline, as a hyphen or as nothing.
BROKEN = "\xad"

# Scripts with no spaces between their words, and their punctuation.
CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\u2e80-\u2fdf\uff01-\uff9f\U00020000-\U0003ffff"
UNSPACED = re.compile(f"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{CJK}]")

_GAP = re.compile(rf"\s(?={UNSPACED.pattern})|(?<={UNSPACED.pattern})\s")
_MARGIN_LINES = 3
_SEAM = 30  # characters on each side of a line's end, which are enough for a phrase in those scripts
# PDFium puts one of these for a hyphen and the line break after it, but only between a letter and a letter or digit.
_MARKED_HYPHEN = re.compile("[\x02\ufffe]")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_HYPHENS = ("-", "\xad", "\u2010", "\u2011")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?\W*", re.IGNORECASE)

# Each accent that can stand alone, and the same as a mark on a letter.
ACCENTS = dict(
    zip(
        "´`ˆ˜¨˚ˇ˘˝¸˛˙¯΄",
        "\u0301\u0300\u0302\u0303\u0308\u030a\u030c\u0306\u030b\u0327\u0328\u0307\u0304\u0301",
        strict=True,
    )
)
_LOOSE_ACCENT = re.compile(r"([´ˆ˜¨˚ˇ˘˝¸]|(?<=[A-Za-z])`)([A-Za-zı])")


class TypesetPage(NamedTuple):
    """A page's lines: running heads and page numbers above, the text, and the same below."""

    above: list[str]
    body: list[str]
    below: list[str]


def split_lines(text: str) -> list[str]:
    """The lines of one page as PDFium gives it, with `BROKEN` for each hyphen that ends one."""
    lines = []
    for raw in _LINE_BREAK.split(_MARKED_HYPHEN.sub("-\n", text)):
        raw = raw.rstrip()
        if raw.endswith(_HYPHENS) and raw[-2:-1].strip() and raw[-2] not in _HYPHENS and one_line(raw[:-1]):
            lines.append(one_line(raw[:-1]) + BROKEN)
        elif line := one_line(raw):
            lines.append(line)
    return lines


def attach_accents(text: str) -> str:
    """TeX's default fonts draw an accent and then its letter, which reads as `Schr¨odinger`."""

    def attach(found: re.Match[str]) -> str:
        return unicodedata.normalize("NFC", found[2].replace("ı", "i") + ACCENTS[found[1]])

    return _LOOSE_ACCENT.sub(attach, text)


def find_margins(pages: list[list[str]]) -> list[TypesetPage]:
    """Tell apart the lines at each end of a page that are its number, or that recur but for their digits."""
    seen = Counter(
        shape for lines in pages for shape in {_shape(line) for line in lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]}
    )

    def count_margin(lines: list[str]) -> int:
        for n, line in enumerate(lines[:_MARGIN_LINES]):
            if line.endswith(BROKEN) or not (seen[_shape(line)] > 1 or _PAGE_NUMBER.fullmatch(line)):
                return n
        return min(len(lines), _MARGIN_LINES)

    split = []
    for lines in pages:
        start = count_margin(lines)
        end = len(lines) - count_margin(lines[start:][::-1])
        split.append(TypesetPage(lines[:start], lines[start:end], lines[end:]))
    return split


def join_pages(pages: list[TypesetPage]) -> list[tuple[int, str]]:
    """All the lines, each with its page's index. Margins that would cut a word or a sentence in two come last."""
    lines: list[tuple[int, str]] = []
    aside: list[tuple[int, str]] = []
    last = TypesetPage([], [], [])
    for n, page in enumerate(pages):
        between = [*((n - 1, line) for line in last.below), *((n, line) for line in page.above)]
        if last.body and page.body and (last.body[-1].endswith(BROKEN) or _may_go_on(page.body[0][0])):
            aside += between
        else:
            lines += between
        lines += [(n, line) for line in page.body]
        aside += [(n - 1, line) for line in _other_readings(last, page)]
        last = page
    lines += [(len(pages) - 1, line) for line in last.below]
    if lines and lines[-1][1].endswith(BROKEN):
        lines[-1] = lines[-1][0], lines[-1][1][:-1] + "-"
    return lines + aside


def _may_go_on(letter: str) -> bool:
    """Many scripts have no capitals to start a sentence with."""
    return letter.isalpha() and not letter.isupper()


def add_lines(blocks: Blocks, lines: Sequence[tuple[str | None, str]], ocr: bool = False) -> None:
    """Add printed lines, each with its place.

    In a script without spaces, a line's end is most often no space, and a space may be only a gap in the print.
    """
    for (where, line), (_, following) in zip(lines, [*lines[1:], (None, "")], strict=False):
        blocks.enter(where, ocr)
        runs_on = UNSPACED.match(line[-1:]) and UNSPACED.match(following)
        blocks.lines.append(line + RUNS_ON if runs_on else line)
        if runs_on and len(line) > 1:
            blocks.add_other_reading(f"{line[-_SEAM:]} {following[:_SEAM]}")
    for where, group in groupby(lines, itemgetter(0)):
        if UNSPACED.search(text := "\n".join(line for _, line in group)):
            text = as_readings(text.split("\n"))[0]
            blocks.enter(where, ocr)
            blocks.add_other_reading(closed if (closed := _GAP.sub("", text)) != text else "")


def as_readings(lines: Sequence[str]) -> list[str]:
    """Lines as running text: once for each thing that a hyphen at a line's end can mean."""
    text = "".join(
        line + ("" if UNSPACED.match(line[-1:]) and UNSPACED.match(following) else "\n")
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    )
    return list(dict.fromkeys(text.replace(f"{BROKEN}\n", hyphen).strip() for hyphen in ("", "-")))


def _other_readings(last: TypesetPage, page: TypesetPage) -> list[str]:
    """A word broken at the end of `last`, joined in the ways that `join_pages` may have missed.

    Footnotes, or a running head that never recurs, can stand between its halves; and what looks
    like a page number can be its second half.
    """
    broken = [n for n, line in enumerate(last.body) if line.endswith(BROKEN)]
    unfinished = [n for n in broken if n + 1 == len(last.body) or not last.body[n + 1][0].islower()]
    if not unfinished:
        return []
    head = last.body[unfinished[-1]].split()[-1]
    tails = [line for line in page.body[:_MARGIN_LINES] if line[0].islower()][:1]
    if unfinished[-1] + 1 == len(last.body):
        tails = [line for line in tails if line is not page.body[0]]
        tails += [line for line in (last.below + page.above)[:1] if page.body and line[0].isdigit()]
    return [line for tail in tails for line in (head, tail.split()[0].rstrip(BROKEN))]


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line)
