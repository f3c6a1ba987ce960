"""The keywords of a hunt, checked, in the form that a save keeps."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from longinus.query.fold import fold
from longinus.settings import Settings

_LOOKS_LIKE_REGEX = re.compile(r"\\[bdswDSW.]|\.[*+?]|\[.+\]|\w\|\w|\(\?|^\^|\w\$$|\{\d+,?\d*\}|[\w)]\?\w")


class Keyword(NamedTuple):
    text: str  # as the user gave it
    flags: int | None = None  # those of a compiled pattern


def keywords_from(given: Iterable[Any], settings: Settings) -> tuple[Keyword, ...]:
    keywords = tuple(dict.fromkeys(_keyword(each, settings) for each in given))
    if not keywords:
        raise ValueError("There is no keyword to look for. Give at least one.")
    return keywords


def _keyword(given: Any, settings: Settings) -> Keyword:
    if isinstance(given, re.Pattern) and isinstance(given.pattern, str):
        return Keyword(given.pattern, given.flags)
    if not isinstance(given, str):
        raise ValueError(f"A keyword must be a string or a compiled pattern, not {given!r}.")
    if not fold(given).strip():
        raise ValueError("A keyword is empty, and would match every page. Leave it out.")
    if re.search("[\ud800-\udfff]", given):
        raise ValueError(f"The keyword {given!r} is not valid Unicode. Set your terminal to UTF-8.")
    if settings.regex:
        try:
            re.compile(given)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(
                f"{given!r} is not a regular expression ({error}). Mend it, or turn regex off to find it as it is."
            ) from None
    return Keyword(str(given))


def looks_like_regex(keyword: Keyword, settings: Settings) -> bool:
    """Whether a literal keyword may have been meant as a regular expression."""
    return keyword.flags is None and not settings.regex and bool(_LOOKS_LIKE_REGEX.search(keyword.text))
