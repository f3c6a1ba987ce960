"""Results as lines: text, JSON Lines, or URLs alone. What comes from a page can never steer a terminal."""

from __future__ import annotations

import json
import re

from longinus.model import Hit, Page, Summary

Event = Hit | Page | Summary

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_URL, _MATCH, _DIM, _PLAIN = "\x1b[35m", "\x1b[1;31m", "\x1b[2m", "\x1b[0m"


def printable(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def json_line(event: Event) -> str:
    line = json.dumps(
        {"type": type(event).__name__.lower()} | event.as_dict(), ensure_ascii=False, separators=(",", ":")
    )
    return _UNSAFE.sub(lambda char: f"\\u{ord(char[0]):04x}", line) + "\n"


def text_line(event: Event) -> str:
    """For a pipe or a file: URL, keyword, count and first snippet, with tabs between."""
    if not isinstance(event, Hit):
        return ""
    return "\t".join(map(printable, (event.url, event.keyword, str(event.count), *event.snippets[:1]))) + "\n"


def coloured_lines(event: Event) -> str:
    if not isinstance(event, Hit):
        return ""
    about = f"{event.keyword} ×{event.count}" + (f" · {event.title[:100]}" if event.title else "")
    lines = [f"{_URL}{printable(event.url)}{_PLAIN}  {_DIM}{printable(about)}{_PLAIN}"]
    for snippet, (start, end) in zip(map(printable, event.snippets), event._marks, strict=True):
        lines.append(f"    {snippet[:start]}{_MATCH}{snippet[start:end]}{_PLAIN}{snippet[end:]}")
    return "\n".join(lines) + "\n"


class UrlLines:
    """A page's hits come one after another."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, event: Event) -> str:
        if not isinstance(event, Hit) or event.url == self._last:
            return ""
        self._last = event.url
        return printable(event.url) + "\n"
