"""Finds what a style sheet refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from longinus.export.references import Part, Reference, reference
from longinus.extract.formats import decode

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
# Comments and strings are matched so that what looks like a URL inside one is passed over.
_TOKEN = re.compile(
    rf"""/\*.*?(?:\*/|\Z) | @namespace[^;]* | (?P<rule>@import) | (?P<set>image-set\() | (?P<string>{_STRING})
    | (?<![\w-])url\(\s*(?P<url>{_STRING}|(?:[^()"'\s\\]|\\[\da-f]{{1,6}}\s|\\.)+)\s*\) | (?P<mark>[();}}])""",
    re.I | re.S | re.X,
)
_ESCAPE = re.compile(r"\\(?:([\da-f]{1,6})\s?|\n|(.))", re.I | re.S)
_CHARSET = re.compile(r'@charset "([\w-]+)";', re.A)


def sheet_text(body: bytes, content_type: str) -> str:
    """The sheet as it is to be written in UTF-8."""
    if "charset" not in content_type.lower() and (declared := _CHARSET.match(body[:100].decode("latin-1"))):
        content_type = f"text/css; charset={declared[1]}"
    text = decode(body, content_type, markup=False)[0]
    return '@charset "utf-8";' + text[declared.end() if (declared := _CHARSET.match(text)) else 0 :]


def css_parts(css: str, base: str) -> Iterator[Part]:
    done, importing, depth = 0, False, 0  # `depth` counts the open brackets of an image-set()
    for token in _TOKEN.finditer(css):
        if token["rule"]:
            importing = True
        elif token["set"] or (token["mark"] == "(" and depth):
            depth += 1
        elif token["mark"]:
            importing, depth = False, max(depth - 1, 0) if token["mark"] == ")" else 0
        elif written := token["url"] or ((importing or depth == 1) and token["string"]):
            found = reference("style" if importing else "file", _value(written), base)
            importing = False
            if isinstance(found, Reference):
                yield from (css[done : token.start()] + 'url("', found, '")')
                done = token.end()
    yield css[done:]


def _value(written: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return chr(min(int(escape[1], 16), 0x10FFFF)) if escape[1] else escape[2] or ""

    return _ESCAPE.sub(character, written[1:-1] if written[0] in "\"'" else written)
