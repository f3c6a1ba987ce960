"""The text of plain text, JSON and XML."""

from __future__ import annotations

import html
import json
import re

from longinus.extract.formats import Format
from longinus.extract.html import read_html
from longinus.extract.text import BREAK, lines, tidy
from longinus.late_pattern import late_pattern
from longinus.model import PASSING, Content

_JSON_STRING = late_pattern(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?')
_XML_TOKEN = late_pattern(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<[?!][^<>]*>"
    r"""|<(?P<end>/?)(?P<name>[^\s<>/]+)(?:"[^"<]*"|'[^'<]*'|[^<>"'])*>|(?P<text>[^<]+|<)""",
    re.S,
)
_XML_ENTITY = late_pattern(r"""<!ENTITY\s+([\w.-]+)\s+(["'])([^<>]{0,200}?)\2\s*>""")
_XML_BLOCKS = late_pattern(r"(?:.*:)?(?:p|para|br|div|li|td|th|entry|item|title|cell|row)", re.I)
_ESCAPED_HTML = late_pattern(r"</(?:p|a|b|i|em|strong|div|span|li|h\d)>|<br\s*/?>|<img\s[^<>]*>", re.I)


def read_text(source: str) -> Content:
    return Content(text=tidy(source))


def read_json(source: str) -> Content:
    """The source with its escapes spelled out, which also works for JSON Lines and for broken JSON."""

    def unescaped(string: re.Match[str]) -> str:
        try:
            return f'"{json.loads(string[0], strict=False)}"' if "\\" in string[0] else string[0]
        except ValueError:
            return string[0]

    return read_text(_JSON_STRING.sub(unescaped, source) if "\\" in source else source)


def read_xml(source: str) -> Content:
    """An element is a line of its own, unless it stands in running text. XML need not be well formed."""
    if entities := {name: value for name, _, value in _XML_ENTITY.findall(source)}:
        # One level only, and short values only, or a small file could grow without bound.
        source = re.sub(r"&([\w.-]+);", lambda use: entities.get(use[1], use[0]), source)
    parts: list[str] = []
    running = [False]  # for each open element: has text been seen directly in it
    for token in _XML_TOKEN.finditer(source):
        if not token["name"]:
            text = token["cdata"] or html.unescape(token["text"] or "")
            running[-1] = running[-1] or bool(text.strip())
            parts.append(_without_html(text))
            continue
        if token["end"] and len(running) > 1:
            running.pop()
        if _XML_BLOCKS.fullmatch(token["name"]) or not (running[-1] or _text_follows(source, token)):
            parts.append(BREAK)
        if not token["end"] and not token[0].endswith("/>"):
            running.append(False)
    return read_text(lines("".join(parts)))


READERS = {Format.TEXT: read_text, Format.JSON: read_json, Format.XML: read_xml}


def _text_follows(source: str, tag: re.Match[str]) -> bool:
    return bool(tag["end"]) and source[tag.end() : tag.end() + 1].isalnum()


def _without_html(text: str) -> str:
    """Feeds carry their articles as escaped HTML."""
    if not _ESCAPED_HTML.search(text):
        return text
    return read_html(text, "").content.text.partition(PASSING)[0].replace("\n", BREAK)
