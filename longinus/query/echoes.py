"""A page's markup has its text, its attributes and its addresses once more. A match there counts in its own place."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection

from longinus.query.finder import MOST_PLACES, Found
from longinus.query.near import SHIFT
from longinus.query.sections import SectionedText, places_of
from longinus.rules.places import IN_CSS, JSON_LD, NO_ADDRESS, VALUE_NOT_SHOWN, places_of_attribute

_IN_HTML = ("html",)
_INSIDE = r"""(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*"""
_TOKEN = re.compile(
    rf"<(?:(?P<raw>script|style|noscript|template)\b(?P<attributes>{_INSIDE})>?(?P<code>.*?)(?:</(?P=raw)\s*>|\Z)"
    rf"|/?(?P<tag>[a-z][^\s/>]*){_INSIDE}>?|!--.*?(?:-->|\Z)|[!?][^>]*>?)",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(r"""\s([^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_LONGEST_ADDRESS = 2000

_Attributes = tuple[dict[str, tuple[int, int]], dict[str, str]]  # by name: where each value stands, and what it is


class Echoes:
    """For the matches of one page."""

    def __init__(self) -> None:
        self._markups: dict[tuple[int, int], _Markup] = {}

    def removed(self, found: Found) -> Found:
        """Without those in the markup that another place has too."""
        source = found.source
        if not any(each.found_in == _IN_HTML for each in source.sections):
            return found
        spans = found.spans(MOST_PLACES)
        sections = [source.section_at(start) for start, _ in spans]
        others = set(places_of(sections)) - {"html"}
        kept = [
            start * SHIFT + end
            for (start, end), section in zip(spans, sections, strict=True)
            if not (others and section.found_in == _IN_HTML and self._is_echo(source, (start, end), others))
        ]
        return Found(found.times - len(spans) + len(kept), source, kept)

    def _is_echo(self, source: SectionedText, span: tuple[int, int], others: set[str]) -> bool:
        first, last = source.stretch_at(span[0])
        if (key := (hash(source.text), first)) not in self._markups:
            self._markups[key] = _Markup(source.text, first, last)
        return not others.isdisjoint(self._markups[key].places_at(*span))


class _Markup:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._tokens = text, list(_TOKEN.finditer(text, start, end))
        self._starts = [token.start() for token in self._tokens]
        self._tags: dict[int, _Attributes] = {}

    def places_at(self, start: int, end: int) -> Collection[str]:
        """Those that have all of this span."""
        count = bisect_right(self._starts, start)
        token = self._tokens[count - 1] if count else None
        if not token or token.end() <= start:
            return ("text",)
        tag = (token["tag"] or token["raw"] or "").lower()
        if token["raw"] and start >= token.start("code"):
            if JSON_LD in token["attributes"].lower():
                return ("attrs",)
            return self._in_css(*token.span("code"), start, end) if tag == "style" else ()
        return self._in_tag(tag, token.span(), start, end) if tag else ()

    def _in_tag(self, tag: str, whole: tuple[int, int], start: int, end: int) -> Collection[str]:
        spans, values = self._attributes(*whole)
        name = next((name for name, (first, last) in spans.items() if first <= start and end <= last), None)
        if name == "style":
            return self._in_css(*spans[name], start, end)
        if (tag, name) == ("input", "value"):
            return () if values.get("type", "").lower() in VALUE_NOT_SHOWN else ("text",)
        return places_of_attribute(tag, name, values[name]) if name else ()

    def _attributes(self, start: int, end: int) -> _Attributes:
        """Kept, since one attribute may hold all of a page's data, with a thousand matches."""
        if start not in self._tags:
            found = _ATTRIBUTE.finditer(self._text, start, end)
            spans = {each[1].lower(): each.span(each.lastindex or 0) for each in found}
            self._tags[start] = spans, {name: self._text[first:last] for name, (first, last) in spans.items()}
        return self._tags[start]

    def _in_css(self, first: int, last: int, start: int, end: int) -> Collection[str]:
        opening = self._text.rfind("url(", max(first, start - _LONGEST_ADDRESS), start)
        found = IN_CSS.match(self._text, opening, last) if opening >= 0 else None
        return ("links",) if found and end <= found.end() and not NO_ADDRESS.match(found[1]) else ()
