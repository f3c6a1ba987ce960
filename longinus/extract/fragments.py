"""The fragments of a page's links, and the names of its elements. A fragment that names no element may be a page."""

from __future__ import annotations

import re
from html import unescape
from urllib.parse import unquote

from longinus import urls

_NAME = re.compile(r"""(?:id|name)=(?:"([^"]+)"|'([^']+)'|([^\s"'>]+))""")
_PREFIX = "user-content-"  # which sites put before the names in their users' text, and take off again by script


def anchors_in(html: str) -> frozenset[str]:
    names = (unescape("".join(forms)).lower() for forms in _NAME.findall(html))
    return frozenset(name.removeprefix(_PREFIX) for name in names if "\n" not in name)


def names_an_element(fragment: str, anchors: frozenset[str]) -> bool:
    return not anchors.isdisjoint(form.lower().removeprefix(_PREFIX) for form in (fragment, unquote(fragment)))


def may_be_a_page(fragment: str) -> bool:
    """A route is a page in any case. The browser itself answers #top and #:~:text=, and some are for tracking."""
    if fragment.lower() in ("", "top") or fragment.startswith(("/", "!", ":~:")):
        return False
    return not urls.is_for_tracking(fragment)
