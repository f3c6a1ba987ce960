"""Undo what typesetting does to running text: words and sentences broken over lines and pages."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from longinus.extract.documents.blocks import one_line

# Ends a line whose last word goes on in the next. The matcher reads it, with the newline, as a hyphen or as nothing.
BROKEN = "\xad"

_MARGIN_LINES = 3
# PDFium puts one of these for a hyphen and the line break after it, but only between a letter and a letter or digit.
_MARKED_HYPHEN = re.compile("[\x02\ufffe]")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_HYPHENS = ("-", "\xad", "\u2010", "\u2011")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?\W*", re.IGNORECASE)

_ACCENTS = dict(zip("´`ˆ˜¨˚ˇ˘˝¸", "\u0301\u0300\u0302\u0303\u0308\u030a\u030c\u0306\u030b\u0327", strict=True))
_LOOSE_ACCENT = re.compile(r"([´ˆ˜¨˚ˇ˘˝¸]|(?<=[A-Za-z])`)([A-Za-zı])")


class Page(NamedTuple):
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
        return unicodedata.normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])

    return _LOOSE_ACCENT.sub(attach, text)


def find_margins(pages: list[list[str]]) -> list[Page]:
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
        split.append(Page(lines[:start], lines[start:end], lines[end:]))
    return split


def join_pages(pages: list[Page]) -> list[str]:
    """All the lines. Margins that would cut a word or a sentence in two come last."""
    lines: list[str] = []
    aside: list[str] = []
    last = Page([], [], [])
    for page in pages:
        between = last.below + page.above
        if last.body and page.body and (last.body[-1].endswith(BROKEN) or page.body[0][0].islower()):
            aside += between
        else:
            lines += between
        lines += page.body
        aside += _other_readings(last, page)
        last = page
    lines += last.below
    if lines and lines[-1].endswith(BROKEN):
        lines[-1] = lines[-1][:-1] + "-"
    return lines + aside


def _other_readings(last: Page, page: Page) -> list[str]:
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
