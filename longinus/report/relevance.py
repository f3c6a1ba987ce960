"""--sort relevance: first the pages that are most about the keywords, each with its most telling passages.

A page is about a word if it says it often for its length, as BM25 has it, and if it is named for it: by its title, by
its address, and by the text of other pages' links to it. A name counts as far as the word fills it, so "VACUUM" is
worth more than "Routine maintenance and vacuum settings".
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote

from longinus import urls
from longinus.late_pattern import late_pattern
from longinus.model import SNIPPETS, Hit, Match
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.report.passages import Passage
from longinus.settings import Settings
from longinus.store import links, matches, queries
from longinus.store.database import Database

_SATURATION, _BY_LENGTH = 4.0, 0.5  # BM25's k1 and b. A manual's main page is long, and repeats its word.
_WEIGHTS = {"text": 3.0, "title": 2.0, "address": 1.0, "links": 1.5}
_TITLE_PARTS = late_pattern(r"\s+[-–—|·»]+\s+|:\s")
_LETTERS = late_pattern(r"[^\W\d_]")
_SENTENCE_END = late_pattern(r"(?<![.\s])[.!?…](\s|$)|[。！？]")
_SENTENCE = 60  # letters, from which a passage says as much as one needs
_SECONDS = 0.1  # for a regular expression on a name


def listed_hits(
    database: Database, keywords: Sequence[Keyword], settings: Settings, most: int | None = None
) -> Iterable[Hit]:
    """The hits of a report, in the order that `settings` ask for."""
    if settings.sort:
        return by_relevance(database, keywords, settings)[:most]
    return queries.hits(database, keywords, most)


def in_order(
    passages: Iterable[Passage], database: Database, keywords: Sequence[Keyword], settings: Settings
) -> Iterable[Passage]:
    """Under --sort, each goes where its page's hit does."""
    if not settings.sort:
        return passages
    places = {(hit.url, hit.keyword): place for place, hit in enumerate(by_relevance(database, keywords, settings))}
    return sorted(passages, key=lambda each: places.get((each.url, each.keyword), len(places)))


def by_relevance(database: Database, keywords: Sequence[Keyword], settings: Settings) -> list[Hit]:
    """The hits that the database has, without their pages' texts. Those of one page stay together.

    After `regrep` has ended, they are those of its question.
    """
    found = list(queries.keyed_hits(database, keywords))
    pages, usual_length, lengths = queries.text_lengths(database)
    names, with_keyword = _Names(keywords, settings), Counter(keyword for (_, keyword), _ in found)
    linked = _linked_as(database, {hit.url for _, hit in found}, names)
    most_linked = {keyword: max(by_url.values()) for keyword, by_url in linked.items()}
    scores, page_scores = {}, defaultdict[int, float](float)
    for (url_id, keyword), hit in found:
        length = 1 - _BY_LENGTH + _BY_LENGTH * lengths.get(url_id, usual_length) / usual_length
        signs = {
            "text": hit.count / (hit.count + _SATURATION * length),
            "title": names.of_title(hit.title, keyword),
            "address": names.of_address(hit.url, keyword),
            "links": math.log1p(linked[keyword][hit.url]) / math.log1p(max(most_linked.get(keyword, 0), 3)),
        }
        rarity = math.log(1 + max(pages, with_keyword[keyword]) / with_keyword[keyword])
        scores[url_id, keyword] = rarity * sum(_WEIGHTS[name] * value for name, value in signs.items())
        page_scores[url_id] += scores[url_id, keyword]
    found.sort(key=lambda each: (-page_scores[each[0][0]], each[1].url, -scores[each[0]]))
    return [_with_best_passages(hit, matches.passages_of(database, *key)) for key, hit in found]


class _Names:
    """How much of a short text each keyword fills, from 0 to 1."""

    def __init__(self, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._matcher = Matcher(keywords, settings)
        self.filled = lru_cache(50_000)(self._filled)

    def _filled(self, name: str) -> dict[int, float]:
        matches, _ = self._matcher.search(name, _SECONDS, name)
        return {match.keyword: min(_marked_letters(match) / max(_letters(name), 1), 1) for match in matches}

    def of_title(self, title: str, keyword: int) -> float:
        """A title names its page first, and then its section and its site."""
        parts = enumerate(_TITLE_PARTS.split(title), 1)
        return max(math.sqrt(self.filled(part).get(keyword, 0)) / place for place, part in parts)

    def of_address(self, url: str, keyword: int) -> float:
        path = re.sub(r"(/index)?\.\w{2,5}$", "", unquote(urls.split(url).path)).rstrip("/")
        return self.filled(re.sub(r"[-_+]", " ", path.rpartition("/")[2])).get(keyword, 0)


def _linked_as(database: Database, wanted: set[str], names: _Names) -> dict[int, defaultdict[str, float]]:
    """For each keyword and URL, how many links call that page by it."""
    linked: dict[int, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for source, target, text in links.page_links(database) if wanted else ():
        if text and target in wanted and target != source:
            for keyword, share in names.filled(text).items():
                linked[keyword][target] += share
    return linked


def _with_best_passages(hit: Hit, match: Match) -> Hit:
    """The first sentences that have the keyword, before headings and the lines of a menu."""

    def worth(place: int) -> tuple[bool, int]:
        passage = match.snippets[place]
        letters = min(_letters(passage), _SENTENCE)
        return letters > _SENTENCE // 2 and bool(_SENTENCE_END.search(passage)), letters // (_SENTENCE // 2)

    if not match.snippets:
        return hit
    best = match.only(sorted(range(len(match.snippets)), key=worth, reverse=True)[:SNIPPETS])
    _, where, after, ocr, _ = best.section
    return replace(hit, snippets=list(best.snippets), _marks=best.marks, where=where, after=list(after), ocr=ocr)


def _letters(text: str) -> int:
    return len(_LETTERS.findall(text))


def _marked_letters(match: Match) -> int:
    spans = ((text, *span) for text, marks in zip(match.snippets, match.marks, strict=True) for span in _pairs(marks))
    return sum(_letters(text[start:end]) for text, start, end in spans)


def _pairs(marks: Sequence[int]) -> Iterable[tuple[int, int]]:
    return zip(marks[::2], marks[1::2], strict=True)
