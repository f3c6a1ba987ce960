"""What a keyword may have been meant as, if it was pasted from a list or typed as for a search engine."""

from __future__ import annotations

from longinus.late_pattern import late_pattern
from longinus.model import UsageError
from longinus.query.syntax import Not, leaves, parse, terms

_QUOTES = "\"'“”„‘’‚«»‹›「」『』`"
_NUMBER = (
    r"[(\[]?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})[.)\]]\s+"  # 1. (a) iv) [2]
    r"|#\d{1,3}\s+|\d{1,3}(?::| [-–])\s+"  # #3 4: 5 -
    r"|\d{1,3}(?:[)、]|\.(?=[^\W\da-z]))"  # 6)Acme 7.Acme, but not 1.5 or 123.com
)
_LIST_MARK = late_pattern(rf"^\s*(?:[•·▪◦‣]\s*|[-–—*+>]\s+|{_NUMBER})")
_LATER_MARK = late_pattern(r"\s(?:[•·▪◦‣]|\(?\d{1,3}[.)]\s)")
# Not the comma of 1,000, nor the apostrophe of O'Brien.
_SEPARATOR = late_pattern(
    rf"(?<!\d),|,(?!\d)|[，、;]|(?<!\w)['’]|['’](?!\w)|(?!['’])[{_QUOTES}]|(?<!\S)(?:AND|OR)(?!\S)"
)


def meanings(keyword: str) -> list[tuple[str, ...]]:
    """Each is the keywords that would take its place: itself with bare ends, or else its parts."""
    ends = f"{_QUOTES},; \t"
    bare = _LIST_MARK.sub("", keyword.strip(ends)).strip(ends)
    # Only in what starts as a list is a number a mark, and not that of "Apollo 11. Then".
    items = _LATER_MARK.split(bare) if _LIST_MARK.match(keyword.strip(ends)) else [bare]
    parts = tuple(dict.fromkeys(part.strip() for item in items for part in _SEPARATOR.split(item) if _has_a_word(part)))
    found = dict.fromkeys([(bare,), parts]) if parts else {}
    return [each for each in found if each != (keyword.strip(),)]


def meanings_of_query(query: str) -> list[tuple[str, ...]]:
    """The parts of all that it asks for, if one of its phrases may have been meant otherwise."""
    try:
        wanted = [leaf for leaf, above in leaves(parse(query)) if Not not in above]
    except UsageError:  # it is a plain keyword
        return []
    phrases = [term.text for leaf in wanted for term in terms(leaf) if not term.regex]
    if not any(map(meanings, phrases)):
        return []
    parts = (part for phrase in phrases for part in [(phrase,), *meanings(phrase)][-1])
    return [tuple(dict.fromkeys(parts))]


def _has_a_word(text: str) -> bool:
    return any(map(str.isalnum, text))
