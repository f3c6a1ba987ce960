"""Cookies that choose a site's language. One that a link sets would turn the rest of a hunt into that language."""

from __future__ import annotations

import re
from collections.abc import Iterable

from longinus import urls
from longinus.model import Omission, Reason
from longinus.rules.words import listed, split

_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})?", re.I)


def is_language_cookie(name: str, value: str, url: str) -> bool:
    """By its name, or by a value that is a language's code and that the address asked for."""
    if not listed("languages", "cookies").isdisjoint(split(name)):
        return len(value) <= 40 and not re.fullmatch(r"(?=.*\d)\w{16,}", value)  # such a one is a session's
    tag = _TAG.fullmatch(value)
    return bool(tag and tag[1].lower() in listed("languages", "codes") and mentions(url, value))


def set_by(headers: Iterable[str], url: str) -> dict[str, tuple[str, str]]:
    """Of some `Set-Cookie` headers, those that choose a language, each with its name and value."""
    pairs = {header: header.partition(";")[0].partition("=") for header in headers}
    named = {header: (name.strip(), value.strip()) for header, (name, _, value) in pairs.items()}
    return {header: pair for header, pair in named.items() if is_language_cookie(*pair, url)}


def mentions(url: str, language: str) -> bool:
    """Whether the address itself says which language it wants."""
    places = (urls.split(url).host.partition(".")[0], *urls.segments(url), *dict(urls.parameters(url)).values())
    tags = (_TAG.fullmatch(place) for place in places)
    return language in places or any(tag and tag[1].lower() == language[:2].lower() for tag in tags)


def omission(name: str, value: str) -> Omission:
    pair = re.sub(r"[^\w.%=|:/-]", "", f"{name}={value}")[:100]
    return Omission(Reason.LANGUAGE, pair, flag=f'-H "Cookie: {pair}"')
