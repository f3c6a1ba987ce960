"""Which place of --look-in holds each part of a page's markup."""

from __future__ import annotations

import re

VALUE_NOT_SHOWN = frozenset("hidden password checkbox radio file image range color".split())  # types of <input>
GENERATED = "data-longinus-"  # with "before" or "after": an attribute that holds the words of CSS `content`
DESCRIBING = ("alt", "title", "aria-label", "placeholder")
# With those in which a picture's address waits until it is scrolled to.
ADDRESSES = tuple(
    "href xlink:href src action formaction poster cite data background data-src data-lazy-src data-original".split()
)
ADDRESS_LISTS = ("srcset", "imagesrcset", "data-srcset", "data-lazy-srcset")
JSON_LD = "application/ld+json"
IN_CSS = re.compile(r"""url\(\s*["']?\s*([^"'()]+)""", re.I)
NO_ADDRESS = re.compile(r"\s*(?:javascript|data|blob|about):", re.I)
DIALS = "(?:tel|callto|sms|fax):"  # the start of a link to a telephone number
_ABSOLUTE = re.compile(r"(?:https?:)?//\S+\s*$")


def places_of_attribute(tag: str, name: str, value: str) -> tuple[str, ...]:
    if name in (f"{GENERATED}before", f"{GENERATED}after"):
        return ("text",)
    if name in DESCRIBING:
        return ("attrs",)
    if name == "content" and tag == "meta":
        return ("attrs", "links") if _ABSOLUTE.match(value) else ("attrs",)
    if name in ADDRESSES or name in ADDRESS_LISTS:
        return () if NO_ADDRESS.match(value) else ("links",)
    return ()
