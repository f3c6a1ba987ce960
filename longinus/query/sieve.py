"""A test on bytes that says which keywords a source may hold, however it is escaped. Most sources hold none."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from html.entities import codepoint2name
from urllib.parse import quote

from ahocorasick_rs import BytesAhoCorasick

from longinus.query.keywords import Keyword, tree_of
from longinus.query.syntax import terms
from longinus.settings import Settings

_PLAIN_RUN = re.compile("[0-9A-Za-z]{3,}")
_WINDOW = 2**20  # bounds the list of matches that the automaton builds
_MOST_KEYWORDS = 500  # nearly any page has the words of one of more, so the test would only add its own cost
_LONGEST_CLUE = 12  # characters
_LONGEST_SPELLING = 16 * _LONGEST_CLUE  # bytes


class Sieve:
    """A clue is a piece of a term. A source may hold the term if it has each of its clues, in any spelling."""

    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        has_other_forms = settings.ignore_accents or settings.loose or settings.stem or settings.fuzzy
        passes_all = has_other_forms or len(keywords) > _MOST_KEYWORDS
        self._always: set[int] = set()  # no clue tells of these
        self._by_first_clue: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        spelled: dict[bytes, set[str]] = defaultdict(set)
        for index, keyword in enumerate(keywords):
            for term in terms(tree_of(keyword, settings)):
                if term.regex or term.phone or passes_all or not (clues := _clues(term.text)):
                    self._always.add(index)
                    continue
                self._by_first_clue[clues[0]].append((index, clues))
                for clue in clues:
                    for spelling in _spellings(clue):
                        spelled[spelling].add(clue)
        self._clues, self._automaton = list(spelled.values()), BytesAhoCorasick(list(spelled))

    def suspects(self, source: str) -> set[int]:
        """Not to be changed."""
        if not self._clues:
            return self._always
        lowered, present = source.encode(errors="replace").lower(), set[str]()
        for start in range(0, len(lowered), _WINDOW):
            window = lowered[start : start + _WINDOW + _LONGEST_SPELLING]
            spellings = {each for each, _, _ in self._automaton.find_matches_as_indexes(window, overlapping=True)}
            present.update(*(self._clues[each] for each in spellings))
        candidates = (each for clue in present for each in self._by_first_clue.get(clue, ()))
        return self._always | {index for index, clues in candidates if present.issuperset(clues)}


def _clues(phrase: str) -> list[str]:
    """The longest first. Letters and digits of ASCII make the best, since nobody escapes them."""
    pieces = _PLAIN_RUN.findall(phrase) or re.findall(r"[^\W_]+", phrase)
    return sorted((piece[:_LONGEST_CLUE].lower() for piece in pieces), key=len, reverse=True)


def _spellings(clue: str) -> set[bytes]:
    """As they are once their ASCII is in lower case."""
    if clue.isascii():
        return {clue.encode()}
    spellings = set()
    for case in {clue, clue.upper(), clue.title()}:
        as_json = json.dumps(case)[1:-1]
        in_strings = (as_json, as_json.replace("\\", "\\\\"), as_json.replace("\\u00", "\\x"))
        spellings |= {case, quote(case), *in_strings}
        for entity in (_by_name, "&#{};".format, "&#x{:x};".format, "&#x{:04x};".format):
            spellings.add("".join(char if char.isascii() else entity(ord(char)) for char in case))
    return {each.encode().lower() for each in spellings}


def _by_name(code: int) -> str:
    return f"&{codepoint2name[code]};" if code in codepoint2name else chr(code)
