"""Cookies that hold a choice, such as a language or a branch. One that a link sets would turn the rest of a hunt."""

from __future__ import annotations

import re

from longinus import urls
from longinus.late_pattern import late_pattern
from longinus.model import Omission, Reason
from longinus.rules.words import listed, split

_TAG = late_pattern(r"([a-z]{2})(?:[-_][a-z]{2,4})?", re.I)
_UUID = late_pattern(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)


def pair(header: str) -> tuple[str, str]:
    """The name and the value in a `Set-Cookie` header."""
    name, _, value = header.partition(";")[0].partition("=")
    return name.strip(), value.strip()


def is_held(name: str, value: str, url: str, sends_on: bool) -> bool:
    """Whether a cookie stays out of the hunt's own for now. `sends_on`: the page that sets it may lead elsewhere."""
    is_a_choice = not _is_a_token(value) or bool(_UUID.fullmatch(value) and value in url)
    return is_language(name, value, url) or (sends_on and value not in ("", "deleted") and is_a_choice)


def is_language(name: str, value: str, url: str) -> bool:
    """By its name, or by a value that is a language's code and that the address asked for."""
    if not listed("languages", "cookies").isdisjoint(split(name)):
        return not _is_a_token(value)
    tag = _TAG.fullmatch(value)
    return bool(tag and tag[1].lower() in listed("languages", "codes") and mentions(url, value))


def _is_a_token(value: str) -> bool:
    """As a session's is, which a hunt must take at once."""
    return len(value) > 40 or bool(re.fullmatch(r"(?=.*\d)[\w-]{16,}", value))


def mentions(url: str, language: str) -> bool:
    """Whether the address itself says which language it wants."""
    places = (urls.split(url).host.partition(".")[0], *urls.segments(url), *dict(urls.parameters(url)).values())
    tags = (_TAG.fullmatch(place) for place in places)
    return language in places or any(tag and tag[1].lower() == language[:2].lower() for tag in tags)


def omission(name: str, value: str) -> Omission:
    pair = re.sub(r"[^\w.%=|:/-]", "", f"{name}={value}")[:100]
    return Omission(Reason.LANGUAGE, pair, flag=f'-H "Cookie: {pair}"')
