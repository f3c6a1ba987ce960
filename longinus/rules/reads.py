"""Tells the requests of a page's scripts that only read from those that may change something."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from longinus import urls
from longinus.rules.extensions import PAGE_EXTENSIONS, STATIC_EXTENSIONS
from longinus.rules.harm import is_a_command
from longinus.rules.words import listed, split

_STRING_OR_COMMENT = re.compile(r'"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|#.*')
_QUERY = re.compile(r"\s*(?:\{|query\b|fragment\s)")
_OTHER_OPERATION = re.compile(r"(?:^|\})[\s,]*(?:mutation|subscription)\b")
_TRACKING_HOST = re.compile(r"analytics|telemetry|doubleclick|sentry|hotjar|clarity\.ms|segment\.io")
_TRACKING_PATH = re.compile(
    r"/(?:collect|analytics|track|beacon|telemetry|matomo|piwik|rum|log|event|pageview)(?:\.php)?/?$"
)
_ID = re.compile(r"\d+|[\da-f-]{16,}", re.I)
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")


def graphql(url: str, body: bytes | None) -> bool | None:
    """True for a query, False for a mutation, and None for what is not GraphQL."""
    texts = [value for name, value in _fields(url, body) if name == "query"]
    bare = [_text(body)] * bool(re.search("graphql|gql", url, re.I))
    texts = [_STRING_OR_COMMENT.sub("", text) for text in texts or bare if "{" in text and _json(text) is None]
    if any(map(_OTHER_OPERATION.search, texts)):
        return False
    return True if texts and all(map(_QUERY.match, texts)) else None


def may_load(url: str, headers: Mapping[str, str], body: bytes | None) -> bool:
    """Whether a POST may be how a tab or a pager fetches its text. What it says of itself must not be a command."""
    if is_tracking(url) or is_a_command(url) or any(name.lower() in _OVERRIDES for name in headers):
        return False
    if not listed("controls", "of_the_reader").isdisjoint(urls.segments(url.lower())):
        return False
    return not any(_is_a_write(split(each)) for each in (_called(url), *_commands(url, body)))


def names_a_change(url: str) -> bool:
    """Whether a GET calls something like /like/12. A file of that name, such as buy.html, is only text."""
    if urls.extension(url) in (*PAGE_EXTENSIONS, *STATIC_EXTENSIONS, "json"):
        return False
    names = [split(each) for each in (_called(url), *_commands(url, None))]
    return any(0 < len(words) <= 3 and words[0] in listed("controls", "changes") for words in names)


def leads_to_a_change(url: str) -> bool:
    """For the address that a button goes to. Without a thing to act on, it is a page that explains the act."""
    names_a_thing = bool(urls.parameters(url)) or any(map(_ID.fullmatch, urls.segments(url)))
    return names_a_thing and (is_a_command(url) or names_a_change(url))


def endpoint(url: str, body: bytes | None) -> str:
    """What a request calls, whatever its arguments."""
    return " ".join([urls.split(url).origin, urls.pattern(url), *_commands(url, body)])


def is_tracking(url: str) -> bool:
    parts = urls.split(url)
    return bool(_TRACKING_HOST.search(parts.host) or _TRACKING_PATH.search(parts.path.lower()))


def _called(url: str) -> str:
    """The last part of its path that is no id."""
    return next((each for each in reversed(urls.segments(url)) if not _ID.fullmatch(each)), "")


def _is_a_write(words: list[str]) -> bool:
    singular = [word.removesuffix("s") for word in words]
    return not listed("controls", "writes").isdisjoint([*words, *singular])


def _commands(url: str, body: bytes | None) -> list[str]:
    names = listed("commands", "parameters") | {"operationname"}
    return sorted(value for name, value in _fields(url, body) if name.lower() in names)


def _fields(url: str, body: bytes | None) -> Iterator[tuple[str, str]]:
    """The arguments in its address, and those of a form or of JSON in its body."""
    yield from urls.parameters(url)
    text = _text(body)
    if (sent := _json(text)) is None:
        yield from re.findall(r'name="([^"]*)"\r\n\r\n(.*)\r\n', text) or parse_qsl(text)
    for each in sent if isinstance(sent, list) else [sent]:
        if isinstance(each, dict):
            yield from ((name, value) for name, value in each.items() if isinstance(value, str))


def _text(body: bytes | None) -> str:
    return (body or b"").decode(errors="replace")


def _json(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
