"""Addresses that open a page at a match."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote

_LINKABLE = re.compile(r"https?://|file:///", re.I | re.A)
_WORD = re.compile(r"[^\s、。，！？；：]+")  # what lies between two of these is surely a word boundary to a browser
_CONTEXT = 3  # words on each side, which tell one match of a page from the next


def is_linkable(url: str) -> bool:
    """An address that could run a script is not."""
    return bool(_LINKABLE.match(url))


def at_page(url: str, where: str | None) -> str:
    """A PDF's address with the page that `where` names. Any other stays as it is."""
    page = re.fullmatch(r"page (\d+)", where or "")
    return f"{url.partition('#')[0]}#page={page[1]}" if page else url


def jump(url: str, pieces: Sequence[str], where: str | None = None) -> str:
    """The URL that opens the page at the first match of a passage, which is in `pieces` as `lines.pieces` cuts them."""
    if where or len(pieces) < 2 or not pieces[1].strip():
        return at_page(url, where)
    whole, start, end = "".join(pieces), len(pieces[0]), len(pieces[0]) + len(pieces[1])
    # A browser matches whole words, and where a snippet was cut short, the word may have been too.
    words = [word.span() for word in _WORD.finditer(whole) if "…" not in (word[0][0], word[0][-1])]
    if touched := [word for word in words if word[0] < end and word[1] > start]:
        start, end = min(start, touched[0][0]), max(end, touched[-1][1])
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
