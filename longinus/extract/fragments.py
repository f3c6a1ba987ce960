"""The fragments of a page's links, and the names of its elements. A fragment that names no element may be a page."""

from __future__ import annotations

import re
from html import unescape
from urllib.parse import unquote

from longinus import urls

# One pattern for each attribute, since a pattern that starts with a plain word is searched many times faster.
_ID, _NAME = (
    re.compile(rf"""{name}=(?<=\s{name}=)["']?((?<=")[^"\n]+|(?<=')[^'\n]+|[^\s"'>]+)""") for name in ("id", "name")
)
_PREFIX = "user-content-"  # which sites put before the names in their users' text, and take off again by script


def anchors_in(html: str) -> frozenset[str]:
    """Only a link's `name` makes an anchor, and not that of a form's field."""
    named = (each[1] for each in _NAME.finditer(html) if html.startswith("<a ", html.rfind("<", 0, each.start())))
    names = (*_ID.findall(html), *named)
    return frozenset(unescape(name).lower().removeprefix(_PREFIX) for name in names)


def names_an_element(fragment: str, anchors: frozenset[str]) -> bool:
    return fragment in anchors or unquote(fragment).lower().removeprefix(_PREFIX) in anchors


def may_be_a_page(fragment: str) -> bool:
    """A route is a page in any case. The browser itself answers #top and #:~:text=, and some are for tracking."""
    if fragment.lower() in ("", "top") or fragment.startswith(("/", "!", ":~:")):
        return False
    return not urls.is_for_tracking(fragment)
