"""The parts of an address that could be a session id. Only what a site does with them shows whether they are."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from longinus import urls
from longinus.rules.words import listed, split

_RANDOM = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12,}|[\da-f]{8}(?:-[\da-f]{4}){3}-")
_ASP_NET = re.compile(r"\((?:[A-Z]\([\w-]+\))+\)")


class Slot(NamedTuple):
    """A place in an address that holds a random-looking value."""

    name: str  # a parameter's, or for a segment the path before it
    value: str
    rest: str  # the address without it

    @property
    def is_named_as_one(self) -> bool:
        name = "".join(split(self.name))
        return bool(_ASP_NET.fullmatch(self.value)) or (
            not self.name.endswith("/") and name in listed("sessions", "names")
        )


def slots(url: str) -> tuple[Slot, ...]:
    target = urls.split(url).target
    return _slots(url) if len(target) > 12 and _RANDOM.search(target) else ()


@lru_cache(4096)
def _slots(url: str) -> tuple[Slot, ...]:
    parts, found = urls.split(url), []
    route = parts.fragment and f"#{parts.fragment}"
    pairs = re.split("(?=[&;])", parts.query)
    for place, pair in enumerate(pairs):
        name, _, value = pair.lstrip("&;").partition("=")
        if name and len(value) <= 200 and _RANDOM.search(value) and not re.search(r"/|%2F", value):
            query = "".join(pairs[:place] + pairs[place + 1 :]).lstrip("&;")
            found.append(Slot(name, value, parts.origin + parts.path + (query and f"?{query}") + route))
    for segment in re.finditer(r"/([^/;]*)(;[^/]*)?", parts.path):
        value, (start, end) = (segment[2], segment.span(2)) if segment[2] else (segment[1], segment.span())
        if _RANDOM.search(value) and "." not in value:
            path = parts.path[:start] + parts.path[end:] or "/"
            name = f"/{value.partition('=')[0]}" if segment[2] else f"{parts.path[:start]}/"
            found.append(Slot(name, value, parts.origin + path + (parts.query and f"?{parts.query}") + route))
    return tuple(found)


def without(url: str, names: Container[str]) -> str:
    """The address less its slots of these names."""
    while slot := next((each for each in slots(url) if each.name in names), None):
        url = slot.rest
    return url
