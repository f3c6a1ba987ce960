"""The pictures that an HTML page shows, and that may hold words."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from longinus import urls
from longinus.model import Piece
from longinus.rules.pictures import may_hold_words

# A page that loads its pictures late keeps their addresses in one of the first of these.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_CANDIDATE = re.compile(r"(\S+?)(?:\s+([\d.]{1,9})[wx])?\s*(?:,\s+|,?$)|(\S+)\s+([\d.]{1,9})[wx],")
_BACKGROUND = re.compile(r"""background[\w-]*\s*:[^;{}]{0,200}?url\(\s*["']?([^"')]+)""", re.I)
_LEAST_INLINE = 500  # characters of a data: address; a shorter one only holds a place


def sources_of(tree: LexborHTMLParser, lowered: str) -> Iterator[str]:
    """One address for each picture, as the page spells it. `lowered` is its source in lower case."""
    for node in tree.tags("img") if "<img" in lowered else ():
        attributes = node.attributes
        if not _is_tiny(attributes) and (source := _source(attributes)):
            yield source
    if "url(" in lowered:
        for node in tree.css('[style*="url("]'):
            yield from _BACKGROUND.findall(node.attributes["style"] or "")
    if "poster" in lowered:
        yield from filter(None, (node.attributes["poster"] for node in tree.css("video[poster]")))


def _is_tiny(attributes: Mapping[str, str | None]) -> bool:
    width, height = (attributes.get(name) or "" for name in ("width", "height"))
    return not may_hold_words(*(int(side[:6]) if side.isdecimal() else 1000 for side in (width, height)))


def _source(attributes: Mapping[str, str | None]) -> str | None:
    """The sharpest, if it offers several."""
    if offered := attributes.get("data-srcset") or attributes.get("srcset"):
        found = [(each[1] or each[3], each[2] or each[4] or "1") for each in _CANDIDATE.finditer(offered[:4000])]
        if found := [each for each in found if not each[0].startswith("data:")]:
            return max(found, key=lambda each: int(each[1].partition(".")[0] or 0))[0]
    sources = (attributes.get(name) or "" for name in _SOURCES)
    return next((each for each in sources if each and not (each[:5] == "data:" and len(each) < _LEAST_INLINE)), None)


def pictures_in(pieces: Sequence[Piece]) -> tuple[list[str], list[bytes]]:
    """The addresses of a page's pictures, and the files of those that it holds itself."""
    addresses, files = [], []
    for piece in pieces:
        tree = LexborHTMLParser(piece.html)
        element = tree.css_first("base[href]")
        base = (element and urls.resolve(element.attributes["href"] or "", piece.url)) or piece.url
        sheets = (source for node in tree.tags("style") for source in _BACKGROUND.findall(node.text()))
        for source in (*sources_of(tree, piece.html.lower()), *sheets):
            kind, is_inline, data = source.partition(";base64,")
            if url := urls.resolve(source, base):
                addresses.append(urls.canonical(url))
            elif is_inline and "svg" not in kind:
                with suppress(ValueError):
                    files.append(base64.b64decode(data + "=="))
    return list(dict.fromkeys(addresses)), list(dict.fromkeys(files))
