"""The keywords of a hunt, checked, in the form that a save keeps."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from longinus.model import UsageError
from longinus.query.fold import fold
from longinus.query.patterns import fault
from longinus.query.syntax import Node, Not, Term, leaves, parse, terms
from longinus.settings import Settings

_LOOKS_LIKE_REGEX = re.compile(r"\\[bdswDSW.]|\.[*+?]|\[.+\]|\w\|\w|\(\?|^\^|\w\$$|\{\d+,?\d*\}|[\w)]\?\w")
_LOOKS_LIKE_PHONE = re.compile(r"[-+\d ./()]+")
_WORDS = re.compile(r"\\.|\b(?:AND|OR|NOT|NEAR|title:)|(\w{3,}|[^\W\x00-\u2e7f]{2})")


class Keyword(NamedTuple):
    text: str  # as the user gave it
    flags: int | None = None  # those of a compiled pattern
    query: bool = False
    phone: bool = False


def keywords_from(given: Iterable[Any], settings: Settings) -> tuple[Keyword, ...]:
    """The keywords `given`, and then the queries and the telephone numbers of `settings`."""
    plain = [_keyword(each, settings) for each in given if each not in settings.phone]
    queries = [_query(each, settings) for each in settings.query]
    keywords = tuple(dict.fromkeys([*plain, *queries, *map(_phone, settings.phone)]))
    if not keywords:
        raise UsageError("There is no keyword to look for. Give at least one.")
    if settings.stem or settings.fuzzy:
        _check_forms(keywords, settings)
    return keywords


def _keyword(given: Any, settings: Settings) -> Keyword:
    if isinstance(given, re.Pattern) and isinstance(given.pattern, str):
        return Keyword(given.pattern, given.flags)
    if not isinstance(given, str):
        raise UsageError(f"A keyword must be a string or a compiled pattern, not {given!r}.")
    if not fold(given, ignore_accents=settings.ignore_accents).strip():
        raise UsageError("A keyword is empty, and would match every page. Leave it out.")
    _check_unicode(given)
    if settings.regex and (wrong := fault(given)):
        raise UsageError(
            f"{given!r} is not a regular expression ({wrong[1]} at position {wrong[0]}). "
            "Mend it, or turn regex off to find it as it is."
        )
    return Keyword(str(given))


def _query(given: str, settings: Settings) -> Keyword:
    _check_unicode(given)
    parse(given, settings.ignore_accents)
    return Keyword(str(given), None, query=True)


def _phone(given: str) -> Keyword:
    from longinus.query.phones import Phone

    _check_unicode(given)
    Phone(given)
    return Keyword(str(given), phone=True)


def as_phone(keyword: Keyword, settings: Settings) -> Keyword | None:
    """What --phone would make of a literal keyword that is written as a telephone number."""
    digits = sum(map(str.isdecimal, keyword.text))
    # Fewer than nine digits are more often a date or a sum, unless they start as only a telephone number does.
    least = 7 if keyword.text.startswith(("+", "(", "0")) else 9
    if digits < least or not _LOOKS_LIKE_PHONE.fullmatch(fold(keyword.text)) or not is_literal(keyword, settings):
        return None
    try:
        return _phone(keyword.text)
    except UsageError:
        return None


def _check_forms(keywords: Iterable[Keyword], settings: Settings) -> None:
    from longinus.query.forms import stemmer

    if settings.stem:
        stemmer(settings.stem)
    if all(term.regex for keyword in keywords for term in terms(tree_of(keyword, settings))):
        flag = "--stem" if settings.stem else "--fuzzy"
        raise UsageError(f"{flag} does not apply to regular expressions. Leave it out, or give plain keywords.")


def tree_of(keyword: Keyword, settings: Settings) -> Node:
    """A keyword that is no query is one term."""
    if keyword.query:
        return parse(keyword.text, settings.ignore_accents)
    if keyword.phone:
        return Term(keyword.text, phone=True)
    return Term(keyword.text, keyword.flags is not None or settings.regex, keyword.flags)


def _check_unicode(given: str) -> None:
    if re.search("[\ud800-\udfff]", given):
        raise UsageError(f"The keyword {given!r} is not valid Unicode. Set your terminal to UTF-8.")


def is_literal(keyword: Keyword, settings: Settings) -> bool:
    return keyword.flags is None and not (keyword.query or keyword.phone or settings.regex)


def looks_like_regex(keyword: Keyword, settings: Settings) -> bool:
    """Whether a literal keyword may have been meant as a regular expression."""
    return is_literal(keyword, settings) and bool(_LOOKS_LIKE_REGEX.search(keyword.text))


def search_words(keyword: Keyword) -> str:
    """What to ask a search engine, which knows nothing of our operators."""
    wanted = [leaf for leaf, above in leaves(parse(keyword.text)) if Not not in above] if keyword.query else []
    return " ".join(term.text for leaf in wanted for term in terms(leaf)) or keyword.text


def stems_of(keyword: Keyword, letters: int) -> list[str]:
    """The start of each of its words, folded, as a rough sign of where it may be."""
    return [stem for word in _WORDS.findall(keyword.text) if (stem := fold(word)[:letters])]
