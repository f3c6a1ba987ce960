"""Near misses: the keywords that a page would have had with another flag.

A hint must cost a hunt next to nothing. So a keyword is dropped once it has a hit anywhere, or has been nearly found on
a few pages, and a page is parsed again only if a word of the keyword stands in one of its attributes.
"""

from __future__ import annotations

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any
from urllib.parse import quote

from ahocorasick_rs import BytesAhoCorasick

from longinus.model import Match
from longinus.query.fold import fold, has_accents
from longinus.query.keywords import Keyword, tree_of
from longinus.query.matcher import Matcher
from longinus.query.syntax import terms
from longinus.settings import DEFAULTS, Settings

_ENOUGH = 5  # pages with a near miss. One would do, but it may prove to be no page of the hunt.
_COSTLY_LOOKS = 30  # for one keyword: pages parsed again for it, or pages in all if it has a regular expression
_SECONDS = 0.1  # for a regular expression
_LONGEST_TAG = 2000  # bytes
_MOST_MENTIONS, _MOST_MARKUP = 2000, 2**22  # of one page; the second in characters
_PLACE_OF = dict.fromkeys([b"alt", b"title", b"aria-label", b"placeholder", b"content"], "attrs")
_PLACE_OF |= dict.fromkeys([b"href", b"xlink:href", b"data", b"onclick"], "links")
_ATTRIBUTE = re.compile(rb"""\s([\w:-]+)\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*)""")

Select = Callable[[tuple[str, ...]], str | None]  # a page's text in these places of --look-in


class NearMisses:
    """For all threads. Where two race, a page more is looked at."""

    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._keywords, self._settings = keywords, settings
        changes: dict[str, dict[str, Any]] = {
            "--ignore-accents": {"ignore_accents": True},
            "without -s": {"case_sensitive": False},
            "without -w": {"word": False},
        }
        self._changes = {flag: change for flag, change in changes.items() if replace(settings, **change) != settings}
        self._places = [place for place in ("attrs", "links") if not {place, "html"} & {*settings.look_in}]
        self._matchers: dict[tuple[tuple[str, ...], bool], tuple[Matcher, list[int]]] = {}
        self._open, self._building = set(range(len(keywords))), threading.Lock()
        self._pages, self._misses, self._looks = 0, Counter[int](), Counter[int]()
        self._regexes: set[int] = set()
        owners: dict[bytes, set[int]] = defaultdict(set)
        for index, keyword in enumerate(keywords):
            for term in terms(tree_of(keyword, settings)):
                if term.regex:
                    self._regexes.add(index)
                for sign in () if term.regex else _signs(term.text):
                    owners[sign].add(index)
        self._owners, self._signs = list(owners.values()), BytesAhoCorasick(list(owners))
        self._accented = any(has_accents(keyword.text) for keyword in keywords)

    def on_page(
        self, matches: Iterable[Match], text: str, title: str, markup: Callable[[], str], select: Select
    ) -> tuple[tuple[int, str], ...]:
        """Each keyword that is not among the `matches` of `text`, with each flag that would find it."""
        self._open.difference_update([match.keyword for match in matches])
        self._pages += 1
        if self._pages > _COSTLY_LOOKS:
            self._open -= self._regexes
        if not self._open:
            return ()
        near = [*self._in_text(text, title), *self._in_markup(title, markup() if self._places else "", select)]
        for index in {index for index, _ in near}:
            self._misses[index] += 1
            if self._misses[index] >= _ENOUGH:
                self._open.discard(index)
        return tuple(sorted(near))

    def _in_text(self, text: str, title: str) -> list[tuple[int, str]]:
        plain = not (self._accented or has_accents(text))
        flags = tuple(flag for flag in self._changes if not (plain and flag == "--ignore-accents"))
        loosest = left = self._holding(flags, text, title) if flags else set()
        near = []
        for count in range(1, len(flags) + 1):  # the fewest flags that do
            found = {
                some: left & (loosest if some == flags else self._holding(some, text, title))
                for some in (combinations(flags, count) if left else ())
            }
            near += [(index, ", ".join(some)) for some in found for index in found[some]]
            left = left.difference(*found.values())
        return near

    def _in_markup(self, title: str, markup: str, select: Select) -> list[tuple[int, str]]:
        near = []
        for place, suspects in self._suspects(markup).items() if markup else ():
            if suspects := {index for index in suspects if self._looks[index] < _COSTLY_LOOKS}:
                self._looks.update(suspects)
                look_in = (*self._settings.look_in, place)
                if (text := select(look_in)) is not None:
                    near += [(index, f"--look-in {','.join(look_in)}") for index in self._holding((), text, title)]
        return near

    def _suspects(self, markup: str) -> dict[str, set[int]]:
        """For each place, the keywords that may be there."""
        lowered = markup[:_MOST_MARKUP].encode(errors="replace").lower()
        suspects = dict.fromkeys(self._places, self._regexes & self._open)
        mentions = self._signs.find_matches_as_indexes(lowered, overlapping=True) if self._owners else []
        # Thousands of keywords may share a sign, so its owners are gone through once, however often it stands there.
        sought = {sign for sign in {sign for sign, _, _ in mentions} if not self._owners[sign].isdisjoint(self._open)}
        wanted = ((sign, at) for sign, at, _ in mentions if sign in sought)
        for sign, place in {(sign, _place_at(lowered, at)) for sign, at in islice(wanted, _MOST_MENTIONS)}:
            if place in suspects:
                suspects[place] = suspects[place] | self._owners[sign] & self._open
        return suspects

    def _holding(self, flags: tuple[str, ...], text: str, title: str) -> set[int]:
        """The keywords, of those still sought, that `text` has with these flags."""
        key = flags, not self._open.isdisjoint(self._regexes)
        with self._building:
            if key not in self._matchers:
                changes = {name: value for flag in flags for name, value in self._changes[flag].items()}
                indexes = [index for index in self._open.copy() if _means_something(self._keywords[index])]
                keywords = [self._keywords[index] for index in indexes]
                self._matchers[key] = Matcher(keywords, replace(self._settings, **changes)), indexes
        matcher, indexes = self._matchers[key]
        return {indexes[each] for each in matcher.holding(text, _SECONDS, title)} & self._open


def _means_something(keyword: Keyword) -> bool:
    """A lone accent is nothing once accents are ignored."""
    if keyword.text.isascii():
        return True
    return all(fold(term.text, ignore_accents=True).strip() for term in terms(tree_of(keyword, DEFAULTS)))


def _signs(phrase: str) -> set[bytes]:
    """Markup that has `phrase` has one of these, once its ASCII is in lower case."""
    word = max(re.findall(r"[^\W_]+", phrase), key=len, default=phrase.strip())
    if len(plain := max(re.findall("[0-9A-Za-z]*", word), key=len)) >= 4:
        return {plain.lower().encode()}  # the rest may be written as entities
    cases = {word, word.lower(), word.upper(), word.title()}
    return {form.encode().lower() for each in cases for form in (each, quote(each))}


def _place_at(lowered: bytes, at: int) -> str:
    """The place of --look-in that has the attribute in which this byte stands, if any does."""
    start = lowered.rfind(b"<", max(at - _LONGEST_TAG, 0), at)
    if start < 0 or lowered.startswith((b"<link", b"<script"), start):
        return ""
    for attribute in _ATTRIBUTE.finditer(lowered, start, at + 1):
        if attribute.end() > at:
            return _PLACE_OF.get(attribute[1], "")
    return ""
