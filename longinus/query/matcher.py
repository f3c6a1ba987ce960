"""Says which keywords and queries a page's text answers."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from longinus.model import PASSING, Gap, Match, Reason
from longinus.query.finder import Finder, Sought
from longinus.query.keywords import Keyword
from longinus.query.snippets import Found, match_of, most_snippets
from longinus.query.syntax import And, Near, Node, Not, Term, Title, parse, terms
from longinus.settings import Settings

_Key = tuple[Sought, bool]  # and whether it is sought in the title


class Matcher:
    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._keywords: dict[Sought, list[int]] = {}
        self._queries: dict[int, Node] = {}
        self._most = most_snippets(settings)
        for index, keyword in enumerate(keywords):
            if keyword.query:
                self._queries[index] = parse(keyword.text, settings.ignore_accents)
            else:
                term = Term(keyword.text, keyword.flags is not None or settings.regex, keyword.flags)
                self._keywords.setdefault(term, []).append(index)
        keys = [key for query in self._queries.values() for key in _keys(query)]
        self._text = Finder([*self._keywords, *(sought for sought, in_title in keys if not in_title)], settings)
        titled = [sought for sought, in_title in keys if in_title]
        self._title = Finder(titled, settings) if titled else None

    def search(self, text: str, seconds: float = 30, title: str = "") -> tuple[tuple[Match, ...], Gap | None]:
        """The keywords in `text`, and a gap if a regular expression used up its `seconds`."""
        slow: list[Term] = []
        deadline = time.monotonic() + seconds
        in_text = self._text.find(text, deadline, slow)
        matches = [
            match_of(index, [in_text[each]], self._most) for each in in_text for index in self._keywords.get(each, ())
        ]
        if self._queries:
            page = _Page(in_text, self._title.find(title, deadline, slow) if self._title else {}, slow)
            for index, query in self._queries.items():
                if (evidence := page.evidence(query)) is not None:
                    # A query that holds by what is absent has nothing to mark: it shows how the page begins.
                    matches.append(match_of(index, list(evidence.values()) or [_opening(text)], self._most))
        if not slow:
            return tuple(sorted(matches)), None
        why = f"the regular expression {slow[0].text!r} ran out of time; simplify it"
        return tuple(sorted(matches)), Gap(Reason.TIMEOUT, why)


@dataclass(frozen=True)
class _Page:
    in_text: dict[Sought, Found]
    in_title: dict[Sought, Found]
    slow: list[Term]

    def evidence(self, node: Node, titled: bool = False, negated: bool = False) -> dict[_Key, Found] | None:
        """The matches that make `node` hold, or None if it does not."""
        if isinstance(node, Term | Near):
            if found := (self.in_title if titled else self.in_text).get(node):
                return {(node, titled): found}
            # What we had no time to look for is not known to be absent.
            return {} if negated and self.slow and any(term in self.slow for term in terms(node)) else None
        if isinstance(node, Title):
            return self.evidence(node.part, True, negated)
        if isinstance(node, Not):
            return {} if self.evidence(node.part, titled, not negated) is None else None
        parts = [self.evidence(part, titled, negated) for part in node.parts]
        held = [part for part in parts if part is not None]
        if len(held) < (len(parts) if isinstance(node, And) else 1):
            return None
        return {key: found for part in held for key, found in part.items()}


def _keys(node: Node, titled: bool = False) -> Iterator[_Key]:
    if isinstance(node, Term | Near):
        yield node, titled
    else:
        for part in (node.part,) if isinstance(node, Not | Title) else node.parts:
            yield from _keys(part, titled or isinstance(node, Title))


def _opening(text: str) -> Found:
    return Found(1, text[:200].replace(PASSING, "").lstrip(), [(0, 0)])


def search_words(keyword: Keyword) -> str:
    """What to ask a search engine, which knows nothing of our operators."""

    def wanted(node: Node) -> Iterator[str]:
        if isinstance(node, Term | Near):
            yield from (term.text for term in terms(node))
        elif not isinstance(node, Not):
            for part in (node.part,) if isinstance(node, Title) else node.parts:
                yield from wanted(part)

    return " ".join(wanted(parse(keyword.text, False))) or keyword.text if keyword.query else keyword.text
