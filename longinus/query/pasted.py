"""What a keyword may have been meant as, if it was pasted from a list or typed as for a search engine."""

from __future__ import annotations

import re

_QUOTES = "\"'“”„‘’‚«»‹›「」『』`"
_LIST_MARK = re.compile(r"^\s*(?:[•·▪◦‣]\s*|[-–—*+>]\s+|\(?(?:\d{1,3}|[A-Za-z])[.)]\s+|\d{1,3}\)\s*)")
# Not the comma of 1,000, nor the apostrophe of O'Brien.
_SEPARATOR = re.compile(rf"(?<!\d),|,(?!\d)|[，、;]|(?<!\w)['’]|['’](?!\w)|(?!['’])[{_QUOTES}]|(?<!\S)(?:AND|OR)(?!\S)")


def meanings(keyword: str) -> list[tuple[str, ...]]:
    """Each is the keywords that would take its place: itself with bare ends, or else its parts."""
    ends = f"{_QUOTES},; \t"
    bare = _LIST_MARK.sub("", keyword.strip(ends)).strip(ends)
    parts = tuple(dict.fromkeys(part.strip() for part in _SEPARATOR.split(bare) if _has_a_word(part)))
    found = dict.fromkeys([(bare,), parts]) if parts else {}
    return [each for each in found if each != (keyword.strip(),)]


def _has_a_word(text: str) -> bool:
    return any(map(str.isalnum, text))
