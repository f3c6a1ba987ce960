"""Recognises the site software that `software.toml` describes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

from ahocorasick_rs import BytesAhoCorasick, Implementation

from longinus import urls
from longinus.rules.words import data

_SEARCHED = 20_000  # characters at the start of a page, and a tenth as many at its end


@dataclass(frozen=True)
class Software:
    """One entry of the table, which says what each field is."""

    marks: tuple[str, ...]
    views: str
    learn: str = ""
    view_links: str = ""
    page_links: str = ""
    view_page: str = ""
    index: tuple[tuple[str, str], ...] = ()
    sitemap: tuple[tuple[str, str], ...] = ()
    choices: str = ""
    same: tuple[tuple[str, str], ...] = ()
    whole: bool = False

    def views_in(self, source: str) -> str:
        """The pattern of the views, for the site that has this page."""
        found = re.search(self.learn, source) if self.learn else None
        return self.views.replace("{learnt}", re.escape(unquote(found[1])) if found else "(?!)")

    def index_in(self, source: str) -> str | None:
        return _address_in(source, self.index)

    def sitemap_in(self, source: str) -> str | None:
        return _address_in(source, self.sitemap)

    def usual_form(self, url: str) -> str:
        for pattern, replacement in self.same:
            url = _compiled(pattern).sub(replacement, url)
        return url


def _address_in(source: str, recipes: tuple[tuple[str, str], ...]) -> str | None:
    head = source[: 5 * _SEARCHED]
    return next((found.expand(address) for pattern, address in recipes if (found := re.search(pattern, head))), None)


def software_of(lowered: str) -> Software | None:
    """`lowered` is a page's source in lower case."""
    entries, finder = _table()
    ends = lowered if len(lowered) < _SEARCHED else lowered[:_SEARCHED] + lowered[-_SEARCHED // 10 :]
    ends = ends.replace("'", '"')  # as the browser writes an attribute
    found = [place for place, _, _ in finder.find_matches_as_indexes(ends.encode(errors="replace"))]
    return entries[min(found)] if found else None


@lru_cache(4096)
def is_view(pattern: str, url: str) -> bool:
    return bool(_compiled(pattern).search(unquote(urls.split(url).target)[:2000]))


@cache
def _table() -> tuple[list[Software], BytesAhoCorasick]:
    marks = {mark: Software(**entry) for entry in data("software").values() for mark in entry["marks"]}
    return list(marks.values()), BytesAhoCorasick([mark.encode() for mark in marks], implementation=Implementation.DFA)


@lru_cache(64)
def _compiled(pattern: str) -> Any:
    import regex  # it can look behind by any length

    return regex.compile(pattern)
