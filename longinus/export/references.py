"""A document on its way into a mirror: text, with the places where it refers to something else."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import Literal, NamedTuple

from longinus import urls

Role = Literal["link", "frame", "style", "file"]  # a file is a picture or a font


class Reference(NamedTuple):
    role: Role
    url: str
    escapes: int = 0  # how many attributes it is inside


Part = str | Reference


def reference(role: Role, written: str, base: str, encoding: str = "utf-8") -> Part:
    """What leads to no web address, such as `#top`, `data:` or `mailto:`, stays as it is written."""
    url = urls.resolve(written, base, encoding) if written.strip() else None
    local = written.strip().startswith("#") and (role != "link" or not written.strip().startswith(("#/", "#!")))
    return Reference(role, url) if url and not local else written


def in_attribute(parts: Iterable[Part]) -> Iterator[Part]:
    return (escape(part) if isinstance(part, str) else part._replace(escapes=part.escapes + 1) for part in parts)


def filled(parts: Iterable[Part], locate: Callable[[Reference], str]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, str):
            yield part
            continue
        # A resolved URL has no quote or angle bracket. A backslash in its query would be an escape in CSS.
        text = locate(part).replace("\\", "%5C")
        for _ in range(part.escapes):
            text = escape(text)
        yield text
