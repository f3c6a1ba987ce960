"""The form that all extracted text has."""

from __future__ import annotations

import re

from longinus.model import PASSING

BREAK = "\x1e"  # marks the edge of a block, while a newline is still mere white space
_SURROGATE = re.compile("[\ud800-\udfff]")


def tidy(text: str) -> str:
    """`text` without the characters that mean something to the matcher, or that no database can store."""
    text = text.replace("\r\n", "\n").replace(PASSING, "\n").replace("\u00ad\n", "\n").replace("\0", "")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def lines(text: str) -> str:
    """One line for each part between `BREAK`s, with white space collapsed."""
    return "\n".join(map(" ".join, filter(None, map(str.split, text.split(BREAK)))))
