"""What is searched of one page, in a hunt and in a save alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from longinus.model import Content, Gap, Match, Section
from longinus.query.matcher import Matcher
from longinus.query.sections import SectionedText, joined
from longinus.rules.places import DIALS
from longinus.settings import Settings

# For each place, a page's text under this --look-in and this --within. None if that selects nothing.
Select = Callable[[tuple[str, ...], str | None], Mapping[str, str] | None]
IN_DATA = (Section(found_in=("data",)),)  # the sections of a file that a page loads


class SearchedPage(NamedTuple):
    text: str | None = None  # None if --within selects nothing of it
    matches: tuple[Match, ...] = ()
    gap: Gap | None = None


def searched_text(content: Content, select: Select, settings: Settings) -> SectionedText | None:
    whole = SectionedText(content.text, content.sections)
    if settings.searches_whole_text:
        return whole
    by_place = select(settings.look_in, settings.within)
    return None if by_place is None else joined(by_place, whole)


def search_page(matcher: Matcher, content: Content, select: Select, settings: Settings, seconds: float) -> SearchedPage:
    if (source := searched_text(content, select, settings)) is None:
        return SearchedPage()
    links = phone_links(content, select, settings) if matcher.seeks_phones else ""
    return SearchedPage(source.text, *matcher.search(source.text, seconds, content.title, source.sections, links))


def phone_links(content: Content, select: Select, settings: Settings) -> str:
    """Those that --look-in does not bring."""
    links = content.asides.phone_links
    if not links or "links" in settings.look_in:
        return ""
    if settings.within or settings.without:
        selected = (select(("links",), settings.within) or {}).get("links", "")
        links = tuple(line for line in selected.split("\n") if re.match(DIALS, line, re.I))
    return "\n".join(dict.fromkeys(" ".join(unquote(link).split()) for link in links))
