"""Finds what a style sheet refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tinycss2

from longinus.export.references import Part, Reference, Role, reference
from longinus.extract.formats import decode

_CHARSET_RULE = re.compile(r'@charset "([\w-]+)";', re.A)


def sheet_text(body: bytes, content_type: str) -> str:
    """The sheet as it is to be written in UTF-8."""
    if rule := _CHARSET_RULE.match(body[:100].decode("latin-1")):
        content_type += f"; charset={rule[1]}"  # behind the header's own, which counts first
    text = decode(body, content_type, markup=False)[0]
    return '@charset "utf-8";' + text[rule.end() if (rule := _CHARSET_RULE.match(text)) else 0 :]


def css_parts(css: str, base: str) -> Iterator[Part]:
    """All but the URLs stays as it is written: tinycss2 would write an escaped `</style>` back without its escape."""
    done = 0
    with suppress(ValueError):  # tinycss2 fails on a number of thousands of digits
        for start, end, role, url in sorted(_urls(css)):
            if isinstance(found := reference(role, url, base), Reference):
                yield from (css[done:start] + 'url("', found, '")')
                done = end
    yield css[done:]


def _urls(css: str) -> Iterator[tuple[int, int, Role, str]]:
    """Each with its start and end in `css`. A token ends where the next starts, or before its block's bracket."""
    lines = [0, *(newline.end() for newline in re.finditer(r"\r\n|[\r\n\f]", css))]
    # The space is the last token of any block that is left open.
    blocks = [(tinycss2.parse_component_value_list(css + " "), len(css), False)]
    while blocks:
        tokens, block_end, in_image_set = blocks.pop()
        starts = [lines[token.source_line - 1] + token.source_column - 1 for token in tokens]
        rule = ""
        for token, start, end in zip(tokens, starts, [*starts[1:], block_end], strict=False):
            if token.type == "at-keyword":
                rule = token.lower_value
            elif url := _url(token, in_image_set or rule == "import"):
                if rule != "namespace" and start < end:
                    yield start, end, "style" if rule == "import" else "file", url
                rule = ""
            elif token.type == "function":
                blocks.append((token.arguments, end - 1, token.lower_name.endswith("image-set")))
            elif token.type.endswith("block"):
                blocks.append((token.content, end - 1, False))
            elif token == ";":
                rule = ""


def _url(token: Any, strings_count: bool) -> str | None:
    if token.type == "function" and token.lower_name == "url":  # one with quotes
        return next((each.value for each in token.arguments if each.type == "string"), None)
    return token.value if token.type == "url" or (token.type == "string" and strings_count) else None
