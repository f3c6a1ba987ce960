"""Notices that stand in place of a page: an outage, an age gate, a parked domain, an app that did not start.

Words only raise the doubt. `record/notices.py` settles it, by how much else the page says that its site does not.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from ahocorasick_rs import AhoCorasick

from longinus import urls
from longinus.extract.body import Body, body_of
from longinus.extract.walls import is_not_found
from longinus.model import PASSING, Content, Notice, Reason, State, Traits
from longinus.rules.words import joined, literals

PARKED = Notice(State.UNREAD, Reason.PARKED, "the domain is parked or for sale, or shows its host's placeholder")
_AGE = Notice(
    State.UNREAD, Reason.BLOCKED, "the site asks for the reader's age; answer in a browser and pass --cookies"
)
_MISSING = Notice(State.MISSING, None, "")
_KINDS = ("parked", "age", "outage")
_SHORT = 5000  # characters. Of a longer text, only the title and the headings can be a notice.
_LONGEST_NOTICE = 400  # characters of one line
# The characters of other text that make a page, beside a notice in a heading and beside one elsewhere.
_BESIDE_A_HEADING, _BESIDE_A_LINE, _BESIDE_AN_OFFER = 400, 120, 700
_PARKING_CODE = re.compile(r"data-adblockkey=|sedoparking\.com|parkingcrew\.net|/parking-lander/|window\.park ?=")
_TRACE = re.compile(
    r"^(?:#\d+ |at [\w.$<>]+ ?\(|stack trace|thrown in )|\.(?:php|py|java|rb|js|cs|aspx)\b.{0,12}\d", re.I
)
_MAY_STAND_IN = re.compile(r"<canvas|progressbar|aria-busy|pinner|keleton|oad(?:er|ing)")
_TRAILS_OFF = re.compile(r".{0,40}(?:…|\.\.\.)|[\W\d]*%|\W*")


@cache
def _phrases() -> tuple[AhoCorasick, list[tuple[str, str]]]:
    listed = [(kind, phrase) for kind in _KINDS for phrase in literals("notices", kind)]
    return AhoCorasick([phrase for _, phrase in listed], store_patterns=False), listed


def _said(text: str) -> list[tuple[str, str]]:
    """The kind and the phrase of each notice that `text` has."""
    finder, listed = _phrases()
    return [listed[found[0]] for found in finder.find_matches_as_indexes(text.lower().replace("’", "'"))]


def outage(line: str) -> Notice:
    return Notice(State.UNREAD, Reason.HTTP_ERROR, f"200, but it says only “{line[:80].replace(';', ',')}”", retry=True)


def by_its_words(html: str, content: Content, traits: Traits, asked: str, is_front_page: bool) -> Notice | None:
    """`asked` is the address that led here. `html` is empty for plain text."""
    text, top = content.text, [content.title, *traits.headings[:2]]
    if is_front_page and _is_placeholder(html, content):
        return PARKED
    if not _said(text if len(text) < _SHORT else "\n".join(top)) or len(text) > 4 * _SHORT:
        return None
    body, address = body_of(html, content), joined(unquote(urls.split(asked).target))
    lines = [line for line in (*top, *body.lines, *body.dialogs) if len(line) < _LONGEST_NOTICE]
    for kind in _KINDS[not is_front_page :]:
        # A page at /errors/too-many-requests is about them.
        says = [line for line in lines if any(k == kind and joined(p) not in address for k, p in _said(line))]
        says = [line for line in says if kind == "parked" or line not in body.labels or line in top]
        if kind == "outage":  # a dialog or a hidden line that is there in case of need is no outage
            says = [line for line in says if (line in top or line in body.lines) and line not in body.hidden]
        if not says or (kind != "parked" and body.has_form and (kind == "age" or says[0] not in top)):
            continue
        is_heading = says[0] in top or says[0] in body.headings
        if body.shows_media and not is_heading and kind != "parked":
            continue
        notice = {"parked": PARKED, "age": _AGE}.get(kind) or outage(says[0])
        others = [line for line in body.lines if line not in says and not _TRACE.search(line)]
        allowance = _BESIDE_AN_OFFER if kind == "parked" else _BESIDE_A_HEADING if is_heading else _BESIDE_A_LINE
        return notice._replace(line=says[0], others=_weighed(others, body), allowance=allowance)
    return None


def _is_placeholder(html: str, content: Content) -> bool:
    if content.title.lower().startswith(literals("notices", "default_titles")):
        return True
    return len(content.text) < 1500 and bool(_PARKING_CODE.search(html))


def by_its_gaps(html: str, content: Content, failed: str | None, threw: str | None) -> Notice | None:
    """For a rendered page that shows only its frame, a loading sign or a canvas."""
    text = content.text.partition(PASSING)[0]
    if len(text) > _SHORT:
        return None
    if not (failed or threw or _MAY_STAND_IN.search(html) or any(map(_is_loading_sign, text.split("\n")))):
        return None
    body = body_of(html, content)
    signs = [line for line in body.lines if _is_loading_sign(line) and line not in body.labels]
    others = [line for line in body.lines if line not in signs]
    is_loading = body.has_spinner or any(re.search(r"\w", line) for line in signs)
    if failed or threw:
        if failed:
            notice = Notice(State.PARTIAL, Reason.RESOURCE, f"it shows next to nothing, and {failed}", retry=True)
        else:
            notice = Notice(State.PARTIAL, Reason.NO_TEXT, f"it shows next to nothing, and its script threw {threw}")
        if body.has_empty_mount or (is_loading and not body.shows_media):
            prose = [line for line in others if line not in body.headings]
            return notice._replace(others=_weighed(prose, body), allowance=200 if body.has_empty_mount else 40)
        if not (others or body.shows_media or body.has_form):
            return notice
    if body.shows_media or any(line not in body.headings for line in others):
        return None
    if body.has_canvas:
        return Notice(State.PARTIAL, Reason.NO_TEXT, "it is drawn on a canvas, which has no text")
    if is_loading and not others:
        return Notice(State.PARTIAL, Reason.NO_TEXT, "it shows only a loading sign; --wait gives it longer")
    return None


def is_app_shell(html: str, content: Content) -> bool:
    """Whether a page's source leaves all its text to its scripts."""
    if len(content.text) > _SHORT or "<script" not in html.lower():
        return False
    return all(map(_is_loading_sign, body_of(html, content).lines)) and not is_not_found(content.title)


def by_its_status(html: str, content: Content) -> Notice:
    """For an app's shell that came with a 404: it is missing, unless the app showed a page of its own."""
    body = body_of(html, content)
    lines = [line for line in body.lines if not _is_loading_sign(line)]
    sentences = [each for line in lines for each in re.split(r"(?<=[.!。])\s*", line)]
    is_little = sum(map(len, lines)) < _BESIDE_A_HEADING
    if any(map(is_not_found, [content.title, *body.headings, *(sentences if is_little else ())])):
        return _MISSING
    return _MISSING._replace(others=tuple((line, len(line)) for line in lines))


def _is_loading_sign(line: str) -> bool:
    starts = len(line) < 60 and line.lower().startswith(literals("notices", "loading"))
    return starts or bool(_TRAILS_OFF.fullmatch(line))


def _weighed(lines: Iterable[str], body: Body) -> tuple[tuple[str, int], ...]:
    """Links count for little, since markup does not always show that they are a menu."""
    return tuple((line, len(line) // (4 if line in body.labels else 1)) for line in lines)
