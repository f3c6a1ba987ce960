"""Regular expressions: written as for `re`, and run by `regex`, which can be given a time limit."""

from __future__ import annotations

import re
import warnings
from typing import Any

from longinus.query.fold import UNSPACED, unaccented
from longinus.settings import Settings

_WORD_START = rf"(?:(?<![^\W{UNSPACED}])|(?=[{UNSPACED}]))"
_WORD_END = rf"(?:(?![^\W{UNSPACED}])|(?<=[{UNSPACED}]))"
_CLASS_OR_REST = re.compile(r"(\[\^?\]?(?:\\.|[^\]\\])*\])|\\?([^\x00-\x7f]+)|\\.", re.S)
_RANGE_OR_REST = re.compile(r"\\?.-[^\]]|\\?([^\x00-\x7f])|\\.", re.S)


def fault(source: str) -> tuple[int, str] | None:
    """Where and why `source` is no regular expression."""
    import regex

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about what `re` may one day do with it
            re.compile(source)
        regex.compile(source)
    except re.error as error:
        return error.pos or 0, error.msg
    except RecursionError:
        return 0, "it is nested too deeply"
    except (regex.error, OverflowError, ValueError, MemoryError) as error:
        return 0, str(error) or "it is too large"
    return None


def compiled(source: str, own_flags: int | None, settings: Settings) -> Any:
    import regex

    if own_flags is None:
        flags: int = regex.MULTILINE | (0 if settings.case_sensitive else regex.IGNORECASE)
    else:
        flags = sum(getattr(regex, name) for name in "AIMSX" if own_flags & getattr(re, name))
    pattern = regex.compile(source, flags)
    if not settings.word:
        return pattern
    close = "\n)" if pattern.flags & regex.VERBOSE else ")"
    return regex.compile(f"{_WORD_START}(?:{source}{close}{_WORD_END}", pattern.flags)


def without_accents(source: str) -> str:
    """The pattern for a text that has lost its accents. A range such as `[à-ÿ]` stays, or it would become `[a-y]`."""

    def letters(found: re.Match[str]) -> str:
        if not found[2]:
            return _RANGE_OR_REST.sub(member, found[0]) if found[1] else found[0]
        plain = unaccented(found[2])
        return plain[:-2] + f"(?:{plain[-2:]})" if len(unaccented(found[2][-1])) == 2 else plain  # as in œ?

    def member(found: re.Match[str]) -> str:
        return unaccented(found[1]) if found[1] and len(unaccented(found[1])) == 1 else found[0]

    plain = _CLASS_OR_REST.sub(letters, source)
    return plain if plain != source and plain and not fault(plain) else source
