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
_PARTS = re.compile(r"[^\W_][\W_]+[^\W_]|[a-z][A-Z]")
_COMPOUND = 8  # letters
_NO_LETTERS = bytes(code for code in range(256) if not bytes([code]).isalnum())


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
        spellings = _present(self._automaton, source.encode(errors="replace").lower())
        present = set[str]().union(*(self._clues[each] for each in spellings))
        candidates = (each for clue in present for each in self._by_first_clue.get(clue, ()))
        return self._always | {index for index, clues in candidates if present.issuperset(clues)}


class LooseSieve:
    """Says which keywords a text may hold under --loose, of those for which that is worth suggesting."""

    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        owners: dict[bytes, set[int]] = defaultdict(set)
        for index, keyword in enumerate(() if settings.loose else keywords):
            for term in terms(tree_of(keyword, settings)):
                if not (term.regex or term.phone) and _may_be_parted(term.text):
                    owners[_letters(term.text)].add(index)
        self.keywords = set[int]().union(*owners.values())
        self._always = owners.pop(b"", set())
        self._owners, self._automaton = list(owners.values()), BytesAhoCorasick(list(owners))

    def suspects(self, text: str) -> set[int]:
        present = _present(self._automaton, _letters(text)) if self._owners else ()
        return self._always.union(*(self._owners[each] for each in present))


def _present(automaton: BytesAhoCorasick, source: bytes) -> set[int]:
    windows = (source[start : start + _WINDOW + _LONGEST_SPELLING] for start in range(0, len(source), _WINDOW))
    return {each for window in windows for each, _, _ in automaton.find_matches_as_indexes(window, overlapping=True)}


def _may_be_parted(phrase: str) -> bool:
    """A short word is parted only by chance, as Shell is in "she'll", and a number is then another."""
    is_a_name = _PARTS.search(phrase) or len(phrase) >= _COMPOUND or (phrase.isupper() and len(phrase) > 2)
    return bool(is_a_name) and any(map(str.isalpha, phrase))


def _letters(text: str) -> bytes:
    """Only those of ASCII, and its digits."""
    return text.encode(errors="replace").lower().translate(None, _NO_LETTERS)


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
