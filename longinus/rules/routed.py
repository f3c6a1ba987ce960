"""Whether a page that was reached by its site's router is the page that a load would show."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence, Set

from longinus.model import PASSING, Content, Match

_WORD = re.compile(r"\w+")
_WORD_WITHOUT_DIGITS = re.compile(r"\b[^\W\d]+\b")


def lines_of(content: Content) -> set[str]:
    return set(content.text.replace(PASSING, "").split("\n")) - {""}


def lacking(wanted: set[str], shown: Content, counts_numbers: bool = True) -> set[str]:
    """The lines with a word that is not shown. Styles and scripts may break the same letters into other lines."""
    if not (others := wanted - lines_of(shown)):
        return others
    letters = "".join(shown.text.split())
    if not (others := {line for line in others if "".join(line.split()) not in letters}):
        return others
    word = _WORD if counts_numbers else _WORD_WITHOUT_DIGITS
    words = set(_WORD.findall(shown.text))
    return {line for line in others if not words.issuperset(word.findall(line))}


def shows_more(loaded: Content, routed: Content, common: Set[str] = frozenset()) -> bool:
    """Numbers and queries do not count, since clocks, counters and tokens differ between any two loads. Nor do the
    site's `common` lines, such as a sign that it is starting: those matter only for their hits."""
    has_more_links = _paths(loaded) - _paths(routed)
    return bool(has_more_links or lacking(lines_of(loaded) - common, routed, counts_numbers=False))


def _paths(content: Content) -> set[str]:
    return {link.url.partition("?")[0] for link in content.links}


def has_more_hits(these: Sequence[Match], those: Sequence[Match]) -> bool:
    times = {match.keyword: match.times for match in those}
    return any(match.times > times.get(match.keyword, 0) for match in these)


def repeats_earlier_page(
    matches: Sequence[Match], unsourced: set[str], earlier: Iterable[set[str]], common: Container[str]
) -> bool:
    """Whether a hit may be in text that an earlier page of the document has left behind.

    `unsourced` are the page's lines that its source lacks, and `common` those that the site shows on many pages.
    """
    found = {word for match in matches for word in _marked_words(match)}

    def with_a_hit(lines: set[str]) -> list[str]:
        return [line for line in lines if any(word in line for word in found) and line not in common]

    if not (doubted := with_a_hit(unsourced) if found else []):
        return False
    return any(old in new or new in old for page in earlier for old in with_a_hit(page) for new in doubted)


def _marked_words(match: Match) -> Iterable[str]:
    for snippet, marks in zip(match.snippets, match.marks, strict=True):
        for start, end in zip(marks[::2], marks[1::2], strict=True):
            yield from snippet[start:end].split()
