"""The small pieces of a report. Every word from a page or a user passes through `text`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from longinus.report.findings import Passage
from longinus.report.lines import cell

_LINKABLE = re.compile(r"https?://|file:///", re.I | re.A)
_WORD = re.compile(r"[^\s、。，！？；：]+")  # what lies between two of these is surely a word boundary to a browser
_CONTEXT = 3  # words on each side, which tell one match of a page from the next


def text(value: object) -> str:
    return escape(cell(value))


def link(url: str, inside: str, css: str = "") -> str:
    """`inside` is markup. An address that could run a script stays text."""
    css = css and f' class="{css}"'
    return f'<a{css} href="{text(url)}">{inside}</a>' if _LINKABLE.match(url) else f"<span{css}>{inside}</span>"


def address(url: str) -> str:
    return link(url, text(url))


def marked(passage: Passage) -> str:
    before, found, after = map(text, passage)
    return f"{before}<mark>{found}</mark>{after}" if found else before + after


def jump(url: str, passage: Passage) -> str:
    """The URL that opens the page at this passage."""
    whole, start, end = "".join(passage), len(passage[0]), len(passage[0]) + len(passage[1])
    # A browser matches whole words, and where a snippet was cut short, the word may have been too.
    words = [word.span() for word in _WORD.finditer(whole) if "…" not in (word[0][0], word[0][-1])]
    if touched := [word for word in words if word[0] < end and word[1] > start]:
        start, end = min(start, touched[0][0]), max(end, touched[-1][1])
    if not passage[1].strip():
        return url
    first = min([word[0] for word in words if word[1] <= start][-_CONTEXT:], default=start)
    last = max([word[1] for word in words if word[0] >= end][:_CONTEXT], default=end)
    before, found, after = map(_term, (whole[first:start], whole[start:end], whole[end:last]))
    exact = f"{before and before + '-,'}{found}{after and ',-' + after}"
    # The second is for when the words beside the match have changed, or are not shown.
    directives = "&".join(f"text={each}" for each in dict.fromkeys((exact, found)))
    page, _, route = url.partition("#")
    return f"{page}#{route.partition(':~:')[0]}:~:{directives}"


def _term(words: str) -> str:
    return quote(words.strip(), safe="").replace("-", "%2D")


def listing(items: Iterable[str], first: int, css: str, about: str = "", tag: str = "ul") -> str:
    """A list of which the script shows the `first` items. The filter takes `about` as part of each."""
    each = list(items)
    # Hidden from the start, so that a browser never lays out what the script is about to hide.
    each[first:] = [item.replace(">", " data-later>", 1) for item in each[first:]]
    inside = "\n".join(each)
    return f'<{tag} class="{css}" data-first="{first}" data-about="{text(about)}">{inside}</{tag}>'
