"""A part of one page's text and links, as the tool `read_page` gives it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from pydantic import BaseModel

from longinus.model import LonginusError, Page, PageLink, State, UsageError
from longinus.query.fold import Folded, fold
from longinus.server.capped import first

MOST_CHARACTERS = 20_000
_BEFORE_A_MATCH = 500  # characters
_MOST_MATCHES = 50
_MOST_LINKS, _LINK_CHARACTERS = 100, 10_000


class TextExcerpt(BaseModel):
    url: str  # after any redirects
    title: str
    text: str
    offset: int
    total_characters: int
    next_offset: int | None
    matches: list[int] | None  # the offsets of what was to be found
    links: list[dict[str, Any]]
    next_links: int | None
    complete: bool  # false if some of the page's text may be missing
    problem: str | None


def excerpt(
    page: Page, text: str, links: Sequence[PageLink], offset: int, find: str | None, links_after: int
) -> TextExcerpt:
    """A call for more links gets no text, and one for more text no links."""
    problem = f"{page.reason or page.state}: {page.detail or page.http_status or 'not requested'}"[:300]
    if page.state not in (State.READ, State.PARTIAL):
        raise LonginusError(f"{page.url[:300]} could not be read ({problem}).")
    shown = _links(links)[links_after:]
    some = first(shown, _MOST_LINKS, _LINK_CHARACTERS) if links_after or not offset else []
    matches = _matches(text, find, offset) if find else None
    if matches:
        offset = max(matches[0] - _BEFORE_A_MATCH, offset)
    end = offset if links_after else offset + MOST_CHARACTERS
    return TextExcerpt(
        url=page.url,
        title=(page.title or "")[:300],
        text=text[offset:end],
        offset=offset,
        total_characters=len(text),
        next_offset=end if end < len(text) and not links_after else None,
        matches=matches,
        links=some,
        next_links=links_after + len(some) if 0 < len(some) < len(shown) else None,
        complete=page.state == State.READ,
        problem=None if page.state == State.READ else problem,
    )


def _links(links: Sequence[PageLink]) -> list[dict[str, Any]]:
    """Each address once, with its first text."""
    texts: dict[str, str] = {}
    for link in links:
        texts.setdefault(link.target, link.text)
    return [{"url": url, "text": text} for url, text in texts.items()]


def _matches(text: str, find: str, offset: int) -> list[int]:
    """As a keyword is found: in any case, and however its spaces and its characters are written."""
    if not (words := fold(find).split()):
        raise UsageError("`find` is empty. Give some words, or leave it out.")
    folded = Folded(text[offset:], fold)
    found = re.finditer(r"\s+".join(map(re.escape, words)), folded.text)
    return [offset + folded.span(*each.span())[0] for each in islice(found, _MOST_MATCHES)]
