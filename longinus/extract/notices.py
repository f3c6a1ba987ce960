"""Finds the words of a notice that may stand in place of a page: an outage, an age gate, a parked domain.

Words only raise the doubt. A rule in `rules/pages.py` settles it, by how much else the page says of its own.
"""

from __future__ import annotations

import re
from functools import cache
from urllib.parse import unquote

from ahocorasick_rs import BytesAhoCorasick

from longinus import urls
from longinus.evidence import Notice, NoticeKind, Outline
from longinus.model import Content
from longinus.rules.measures import LONGEST_FORM, LONGEST_WALL
from longinus.rules.words import joined, literals

_KINDS: tuple[NoticeKind, ...] = ("parked", "age", "old-browser", "outage")
_LONGEST_LINE = 400  # characters
_PARKING_CODE = re.compile(r"data-adblockkey=|sedoparking\.com|parkingcrew\.net|/parking-lander/|window\.park ?=")
_TRACE = re.compile(
    r"^(?:#\d+ |at [\w.$<>]+ ?\(|stack trace|thrown in )|\.(?:php|py|java|rb|js|cs|aspx)\b.{0,12}\d", re.I
)


@cache
def _phrases() -> tuple[BytesAhoCorasick, list[tuple[str, str]]]:
    listed = [(str(kind), phrase) for kind in _KINDS for phrase in literals("notices", kind)]
    return BytesAhoCorasick([phrase.encode() for _, phrase in listed]), listed


def _said(text: str) -> list[tuple[str, str]]:
    """The kind and the phrase of each notice that `text` has."""
    finder, listed = _phrases()
    lowered = text.lower().replace("’", "'").encode(errors="replace")
    return [listed[found[0]] for found in finder.find_matches_as_indexes(lowered)]


def has_words_of_one(text: str, top: list[str]) -> bool:
    """Of a long text, only the title and the first headings, its `top`, can be a notice."""
    return len(text) <= 4 * LONGEST_WALL and bool(_said(text if len(text) < LONGEST_WALL else "\n".join(top)))


def is_placeholder(html: str, content: Content) -> bool:
    """Whether a front page is a web server's own, or has the code of a parking service."""
    if content.title.lower().startswith(literals("notices", "default_titles")):
        return True
    return len(content.text) < LONGEST_FORM and bool(_PARKING_CODE.search(html))


def notice_in(outline: Outline, top: list[str], asked: str, is_front_page: bool) -> Notice | None:
    """`asked` is the address that led here. A page at /errors/too-many-requests is about them."""
    address = joined(unquote(urls.split(asked).target))
    lines = [line for line in (*top, *outline.lines, *outline.dialogs) if len(line) < _LONGEST_LINE]
    said = [(kind, line) for line in lines for kind, phrase in _said(line) if joined(phrase) not in address]
    for kind in _KINDS if is_front_page else _KINDS[1:]:
        says = [line for its_kind, line in said if its_kind == kind and _is_shown(kind, line, outline, top)]
        if says and not _is_beside_the_point(kind, says[0], outline, top):
            others = tuple(line for line in outline.lines if line not in says and not _TRACE.search(line))
            return Notice(kind, says[0], says[0] in top or says[0] in outline.headings, others)
    return None


def _is_shown(kind: NoticeKind, line: str, outline: Outline, top: list[str]) -> bool:
    """A link to an article is no notice, nor is a dialog or a hidden line that is there in case of need."""
    if kind == "parked":
        return True
    if line in outline.labels and line not in top:
        return False
    return kind == "age" or ((line in top or line in outline.lines) and line not in outline.hidden)


def _is_beside_the_point(kind: NoticeKind, line: str, outline: Outline, top: list[str]) -> bool:
    """Whether the page is there for its form or its pictures."""
    if kind == "parked":
        return False
    if outline.has_form and (kind == "age" or line not in top):
        return True
    return outline.shows_media and kind != "old-browser" and line not in top and line not in outline.headings
