"""The scripts and frames of a page's source, which a router that only swaps markup may fail to run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

LITERAL = re.compile(r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|\d+""", re.S)
_MOST_CHARS = 2000


class Runnable(NamedTuple):
    """Two scripts are the same if they stand in the same place, and differ only in their strings and numbers."""

    place: str  # its tag, and those around it
    url: str = ""
    code: str = ""


def runnables_in(html: str, url: str) -> tuple[frozenset[Runnable], str]:
    """With all the code that stands in the page itself."""
    found, codes = set(), []
    for node in LexborHTMLParser(html).css("script, iframe, frame, object, embed, body[onload]"):
        place, named = " ".join(_tags_from(node)), node.attributes
        code = named.get("srcdoc") or named.get("onload") or (node.text() if node.tag == "script" else "")
        codes.append(code)
        if address := named.get("src") or named.get("data"):
            found.add(Runnable(place, _absolute(address, url)))
        elif "json" in (named.get("type") or ""):
            found.add(Runnable(place, code=named.get("id") or ""))
        else:
            found.add(Runnable(place, code=LITERAL.sub("", code)[:_MOST_CHARS]))
    return frozenset(found), "\n".join(codes)


def _tags_from(node: LexborNode | None) -> Iterator[str]:
    while node:
        yield node.tag or ""
        node = node.parent


def _absolute(address: str, url: str) -> str:
    try:
        return urljoin(url, address.strip())
    except ValueError:
        return address
