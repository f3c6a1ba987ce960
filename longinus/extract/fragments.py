"""The fragments of a page's links, and the names of its elements. A fragment that names no element may be a page."""

from __future__ import annotations

import re
from html import unescape
from urllib.parse import unquote

from longinus import urls

# One pattern for each attribute, since a pattern that starts with a plain word is searched many times faster.
_NAMES = [re.compile(rf"""{attribute}=["']?((?<=")[^"\n]+|(?<=')[^'\n]+|[^\s"'>]+)""") for attribute in ("id", "name")]
_PREFIX = "user-content-"  # which sites put before the names in their users' text, and take off again by script


def anchors_in(html: str) -> frozenset[str]:
    names = (name for pattern in _NAMES for name in pattern.findall(html))
    return frozenset(unescape(name).lower().removeprefix(_PREFIX) for name in names)


def names_an_element(fragment: str, anchors: frozenset[str]) -> bool:
    return fragment in anchors or unquote(fragment).lower().removeprefix(_PREFIX) in anchors


def may_be_a_page(fragment: str) -> bool:
    """A route is a page in any case. The browser itself answers #top and #:~:text=, and some are for tracking."""
    if fragment.lower() in ("", "top") or fragment.startswith(("/", "!", ":~:")):
        return False
    return not urls.is_for_tracking(fragment)
