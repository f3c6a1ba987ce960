"""--order best: learns from hits and misses where to look next.

A few thousand of the waiting links are candidates, and are kept in memory. Each has a score: what the classifier
expects of it, and what the pages that link to it have shown. Every few pages all are scored anew, and the best are
shortlisted, with ranks before all other links. Nothing of this is saved: a resumed hunt learns it again from its pages.
"""

from __future__ import annotations

import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import add, itemgetter
from typing import Any
from urllib.parse import unquote

from ahocorasick_rs import AhoCorasick

from longinus import urls
from longinus.frontier.classifier import Features, LinkClassifier, features_of
from longinus.frontier.order import IS_A_LINK, LAST, MOST_HOSTS, LinkOrder
from longinus.frontier.queue import LinkKind, Outlink, Queue, Route, outlinks_in
from longinus.query.fold import fold
from longinus.query.keywords import Keyword, stems_of
from longinus.store.database import Database

_STEM = 7  # letters, so that "deprecation" is a sign of "deprecated"
_MOST_CANDIDATES = 3000
_PAGES_RECALLED = 2000  # by a resumed hunt
_EXPLORES_EVERY = 16  # one page in so many goes to the host that has waited longest
_SHORTLISTED = -1000.0  # a rank, from which the score is taken
_NAMED_RANK = 20  # links from the seed, for a URL that is not shortlisted

# What a sign adds to a score. These were tuned with the classifier's numbers.
_NAMED = 2.9  # a word of a keyword in the link's text or URL
_FROM_HITS = 1.5
_INDEX = 0.6  # an index names what the other pages are about
_DEPTH = -0.05
_MOST_DEPTH = 5
_DISCOVERY = 0.07  # of a hit's reward, for a page that leads to new ones

_IS_AN_INDEX = re.compile(r"index(?!\.php)|contents|toc\b|sitemap")
_WAITING = f"SELECT id, url, host, depth FROM urls WHERE +state = 'queued' AND held = 0 AND {IS_A_LINK}"


@dataclass(slots=True)
class _Candidate:
    id: int
    url: str
    host: str
    depth: int
    features: Features = ()  # none until its first link is known
    is_named: bool = False
    votes: float = 0  # of the pages with hits that link to it
    prior: float = 0  # what its address and its depth add to its score
    signs: float = 0  # all of these, as a part of its score


class LearningOrder(LinkOrder):
    name = "best"

    def __init__(self, database: Database, queue: Queue, keywords: Sequence[Keyword]) -> None:
        super().__init__(database, queue)
        words = AhoCorasick({stem for each in keywords for stem in stems_of(each, _STEM)}, store_patterns=False)
        self._names_one = lru_cache(4096)(lambda text: bool(words.find_matches_as_indexes(fold(text))))
        self._classifier = LinkClassifier()
        self._candidates: dict[str, _Candidate] = {}
        self._shortlist: dict[str, _Candidate] = {}
        self._bar = -math.inf  # the score that the shortlist takes
        self._last_id = 0  # of the URLs that have had their chance to become candidates
        self._pages = self._next_review = 0
        self._random = random.Random(0)
        self._is_screening = False

    def open(self) -> None:
        super().open()
        database = self._database
        self._is_screening = bool(database.get("apart"))
        database.execute(f"UPDATE urls SET rank = depth WHERE state = 'queued' AND rank < -100 AND {IS_A_LINK}")
        recalled = database.execute(
            "SELECT id, url, host, depth FROM urls WHERE state IN ('read', 'partial', 'missing') "
            "ORDER BY ended_at DESC LIMIT ?",
            (_PAGES_RECALLED,),
        ).fetchall()[::-1]
        self._admit(recalled)
        self._admit_new()
        for url_id, url, _, _ in recalled:
            times = database.one("SELECT sum(count) FROM hits WHERE url_id = ?", url_id) or 0
            self._observe(
                url, times, outlinks_in(database.one("SELECT targets FROM links WHERE url_id = ?", url_id) or "")
            )
        self._review()

    def _rank_link(self, target: Outlink, route: Route) -> float:
        if self._is_named(target.url, target.label):
            return route.depth - _NAMED_RANK
        return LAST / 2 if target.kind is LinkKind.LISTED else route.depth

    def _is_named(self, url: str, label: str) -> bool:
        return self._names_one(f"{unquote(urls.split(url).target)} {label}")

    def hosts(self) -> list[str]:
        """Where each site is to have its own answer, a hit on one is worth no more than a miss on another."""
        is_a_turn_to_explore = self._queue.handed_out % _EXPLORES_EVERY == _EXPLORES_EVERY - 1
        if self._is_screening or is_a_turn_to_explore or not 1 < len(self._queue.hosts) <= MOST_HOSTS:
            return super().hosts()
        return self._queue.hosts_by_rank()

    def is_strict(self, budget_is_short: bool) -> bool:
        return budget_is_short and not self._is_screening

    def learn(self, url_id: int, url: str, times: int, targets: Sequence[Outlink]) -> None:
        if targets:
            self._admit_new()
        risen = self._observe(url, times, targets)
        if self._pages >= self._next_review:
            self._review()
        elif risen:
            self._add_to_shortlist([each for each in self._scored(risen)[: self._period] if each[0] > self._bar])

    def _admit_new(self) -> None:
        newest = self._database.last_id("urls")
        if newest > self._last_id:
            best = f"{_WAITING} AND id > ? ORDER BY rank, id LIMIT {_MOST_CANDIDATES}"
            self._admit(self._database.execute(best, (self._last_id,)))
            self._last_id = newest
        if len(self._candidates) > 2 * _MOST_CANDIDATES:
            self._next_review = 0

    def _admit(self, rows: Iterable[Any]) -> None:
        for row in rows:
            if row[1] not in self._candidates:
                self._candidates[row[1]] = _Candidate(*row)

    def _observe(self, url: str, times: int, targets: Sequence[Outlink]) -> list[_Candidate]:
        """Learns from a page with so many matches. Gives the candidates for which it speaks."""
        self._pages += 1
        # The more matches and the fewer links, the more a page says of each.
        vote = 7 * math.log2(1 + times) / max(len(targets), 1) ** 1.3
        risen, discovered = [], 0
        for target in targets:
            if not (linked := self._candidates.get(target.url)):
                continue
            if not linked.features:
                self._describe(linked, target.label)
                discovered += 1
            elif not linked.is_named and self._names_one(target.label):
                linked.is_named = True
            elif not vote:
                continue
            linked.votes += vote
            linked.signs = _signs(linked)
            risen.append(linked)
        self._shortlist.pop(url, None)
        if page := self._candidates.pop(url, None):
            reward = 1 if times else min(_DISCOVERY * math.log1p(discovered), 1)
            self._classifier.learn(page.features or features_of(url), reward)
        return [each for each in risen if each is not page]

    def _describe(self, candidate: _Candidate, label: str) -> None:
        candidate.features = features_of(candidate.url, label)
        candidate.is_named = self._is_named(candidate.url, label)
        candidate.prior = _DEPTH * min(candidate.depth, _MOST_DEPTH)
        if _IS_AN_INDEX.search(candidate.url.rpartition("/")[2]):
            candidate.prior += _INDEX
        candidate.signs = _signs(candidate)

    @property
    def _period(self) -> int:
        """In pages, between two reviews. It grows with their cost, and as each page has less to teach."""
        by_cost = max(len(self._candidates) // 150, min(len(self._queue.hosts), MOST_HOSTS))
        return max(4, by_cost, min(self._pages // 10, 200))

    def _review(self) -> None:
        """Scores all candidates, and makes the shortlist anew."""
        period = self._period
        self._next_review = self._pages + period
        if self._queue.waiting > len(self._candidates):
            self._admit_some_others(2 * period)
        for each in self._candidates.values():
            if not each.features:
                self._describe(each, "")
        scored = self._scored(list(self._candidates.values()))
        for _, each in scored[_MOST_CANDIDATES:]:
            del self._candidates[each.url]
        best = self._best_of(scored[:_MOST_CANDIDATES], period)
        earlier, self._shortlist = self._shortlist, {}
        self._add_to_shortlist(best)
        self._queue.set_ranks({each.id: each.depth for url, each in earlier.items() if url not in self._shortlist})

    def _admit_some_others(self, count: int) -> None:
        """What found no room among the candidates, or was queued late, gets another chance."""
        ids = {self._random.randint(0, self._last_id) for _ in range(min(count, 500))}
        self._admit(self._database.execute(f"{_WAITING} AND id IN ({', '.join(map(str, ids))})"))

    def _best_of(self, scored: list[tuple[float, _Candidate]], period: int) -> list[tuple[float, _Candidate]]:
        """Enough to last until the next review: the best of all, and the best of each host."""
        size, per_host = period + 8, 2 + period // max(len(self._queue.hosts), 1)
        best: list[tuple[float, _Candidate]] = []
        counts = Counter[str]()
        for score, each in scored:
            if (len(best) < size or counts[each.host] < per_host) and not self._queue.is_taken(each.host, each.id):
                best.append((score, each))
                counts[each.host] += 1
        self._bar = best[size - 1][0] if len(best) >= size else -math.inf
        return best

    def _add_to_shortlist(self, scored: list[tuple[float, _Candidate]]) -> None:
        if not scored:
            return
        ids = ", ".join(str(each.id) for _, each in scored)
        waiting = {row[0] for row in self._database.execute(f"{_WAITING} AND id IN ({ids})")}
        for _, each in scored:
            if each.id in waiting:
                self._shortlist[each.url] = each
            else:  # a later link or a redirect has settled it
                self._candidates.pop(each.url, None)
        self._queue.set_ranks({each.id: _SHORTLISTED - score for score, each in scored if each.id in waiting})

    def _scored(self, candidates: list[_Candidate]) -> list[tuple[float, _Candidate]]:
        """The best first."""
        expected = self._classifier.scores(each.features for each in candidates)
        scores = map(add, expected, (each.signs for each in candidates))
        return sorted(zip(scores, candidates, strict=True), key=itemgetter(0), reverse=True)


def _signs(candidate: _Candidate) -> float:
    named = _NAMED if candidate.is_named else 0
    return candidate.prior + named + _FROM_HITS * math.log1p(candidate.votes)
