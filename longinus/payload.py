"""The arguments that a request carries, in its address and in its body, however they are nested."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from longinus import urls

Path = tuple[str | int, ...]  # the names and the places in lists that lead to a value

_MULTIPART = re.compile(r'name="([^"]*)"\r\n\r\n(.*)\r\n')
_FORM = re.compile(r"[\w.%\[\]$:-]+=[^&\s]*(?:&[^&\s]*)*")
_DEEPEST = 12


def arguments(url: str, body: bytes | None = None) -> dict[Path, str]:
    """A body that is neither a form nor JSON is one argument, whose name is empty."""
    text = (body or b"").decode(errors="replace")
    found = dict(_flattened(list(urls.parameters(url)), ()))
    if text:
        found.update(_flattened(_MULTIPART.findall(text) or _decoded(text, is_whole=True), ()))
    return found


def name_of(path: Path) -> str:
    """The innermost name, as "page" is in `{"filter": {"page": 2}}` and in `filter[page]=2`."""
    name = next((each for each in reversed(path) if isinstance(each, str)), "")
    return name.removesuffix("[]").removesuffix("]").rpartition("[")[2]


def _decoded(text: str, is_whole: bool = False) -> Any:
    """JSON and forms may stand inside each other. A value with one "=" is more often a cursor than a form."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    if (is_whole or "&" in text) and _FORM.fullmatch(text):
        return parse_qsl(text, keep_blank_values=True)
    return text


def _flattened(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        value = _decoded(value)
    if not isinstance(value, dict | list) or len(path) > _DEEPEST:
        yield path, "" if value is None else str(value)
        return
    seen: dict[str, int] = {}
    for place, item in enumerate(value.items() if isinstance(value, dict) else value):
        if isinstance(item, tuple):
            seen[item[0]] = seen.get(item[0], -1) + 1  # a form may repeat a name
            yield from _flattened(item[1], (*path, item[0], seen[item[0]]))
        else:
            yield from _flattened(item, (*path, place))
