"""Says which keywords and queries a page's text answers."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from longinus.model import PASSING, SNIPPETS, Gap, Match, Reason, Section
from longinus.query.echoes import Echoes
from longinus.query.finder import MOST_PLACES, Finder, Found, Sought
from longinus.query.keywords import Keyword, tree_of
from longinus.query.passages import match_of
from longinus.query.sections import SectionedText
from longinus.query.syntax import And, Node, Not, Proximity, Term, Title, leaves, terms
from longinus.settings import Settings

_Key = tuple[Sought, bool]  # and whether it is sought in the title


class Matcher:
    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._keywords: dict[Sought, list[int]] = {}
        self._queries: dict[int, Node] = {}
        for index, keyword in enumerate(keywords):
            if isinstance(tree := tree_of(keyword, settings), Term):
                self._keywords.setdefault(tree, []).append(index)
            else:
                self._queries[index] = tree
        asked = [leaf for query in self._queries.values() for leaf in leaves(query)]
        untitled = [sought for sought, above in asked if Title not in above]
        titled = [sought for sought, above in asked if Title in above]
        self._text = Finder([*self._keywords, *untitled], settings)
        self._title = Finder(titled, settings) if titled else None
        phones = [each for each in self._keywords if isinstance(each, Term) and each.phone]
        self._phones = Finder(phones, settings) if phones else None

    @property
    def seeks_phones(self) -> bool:
        return self._phones is not None

    def search(
        self, text: str, seconds: float = 30, title: str = "", sections: Sequence[Section] = (), phone_links: str = ""
    ) -> tuple[tuple[Match, ...], Gap | None]:
        """The keywords in `text`, and a gap if a regular expression used up its `seconds`.

        Only telephone numbers are sought in `phone_links`.
        """
        slow: list[Term] = []
        echoes = Echoes()
        evidence = self._evidence(SectionedText(text, sections), title, seconds, slow)
        held = {index: list(map(echoes.removed, each)) for index, each in evidence.items()}
        if self._phones and phone_links:
            links = SectionedText(phone_links, [Section(found_in=("links",))])
            for term, found in self._phones.find(links, 0, slow).items():
                for index in self._keywords[term]:
                    held.setdefault(index, []).append(found)
        most = _share([len(found.places) for evidence in held.values() for found in evidence])
        matches = tuple(match_of(index, held[index], most) for index in sorted(held))
        if not slow:
            return matches, None
        return matches, Gap(Reason.TIMEOUT, f"the regular expression {slow[0].text!r} ran out of time; simplify it")

    def holding(self, text: str, seconds: float, title: str) -> Iterable[int]:
        """Only which keywords `text` has."""
        return self._evidence(SectionedText(text), title, seconds, [])

    def _evidence(self, source: SectionedText, title: str, seconds: float, slow: list[Term]) -> dict[int, list[Found]]:
        deadline = time.monotonic() + seconds
        in_text = self._text.find(source, deadline, slow)
        held = {index: [found] for each, found in in_text.items() for index in self._keywords.get(each, ())}
        if self._queries:
            in_title = self._title.find(SectionedText(title), deadline, slow) if self._title else {}
            evaluator = _Evaluator(in_text, in_title, slow)
            for index, query in self._queries.items():
                if (evidence := evaluator.evidence(query)) is not None:
                    # A query that holds by what is absent has nothing to mark: it shows how the page begins.
                    held[index] = list(evidence.values()) or [_opening(source.text)]
        return held


@dataclass(frozen=True)
class _Evaluator:
    in_text: dict[Sought, Found]
    in_title: dict[Sought, Found]
    slow: list[Term]

    def evidence(self, node: Node, titled: bool = False, negated: bool = False) -> dict[_Key, Found] | None:
        """The matches that make `node` hold, or None if it does not."""
        if isinstance(node, Term | Proximity):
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


def _opening(text: str) -> Found:
    return Found(1, SectionedText(text[:200].replace(PASSING, "").lstrip()), [0])


def _share(counts: list[int]) -> int:
    """How many matches of each term the page has room for. The rare terms keep all of theirs."""
    room = MOST_PLACES
    for index, count in enumerate(sorted(counts)):
        if count > (share := room // (len(counts) - index)):
            return max(share, SNIPPETS)
        room -= count
    return MOST_PLACES
