"""Which links come first. It changes when a hit is found, never whether."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from ahocorasick_rs import AhoCorasick

from longinus import urls
from longinus.frontier.queue import Route
from longinus.frontier.targets import Kind, Target
from longinus.query.fold import fold
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Step

_WORDS = re.compile(r"\\.|\b(?:AND|OR|NOT|NEAR|title:)|(\w{3,}|[^\W\x00-\u2e7f]{2})")
_STEM = 7  # letters, so that "deprecation" is a sign of "deprecated"
# A rank is in links from the seed: this is how many a sign is worth.
_NAMED = 20.0  # a word of a keyword in the link's text or URL
_LAST = 1e6
_FROM_HIT = 10.0  # shared among the links of a page with a hit


class Order:
    def __init__(self, database: Database, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._database, self._best = database, settings.order == "best"
        words = {fold(word)[:_STEM] for keyword in keywords for word in _WORDS.findall(keyword.text)} - {""}
        self._words = AhoCorasick(words, store_patterns=False)
        self._names_one = lru_cache(4096)(lambda text: bool(self._words.find_matches_as_indexes(fold(text))))

    def rank(self, target: Target, route: Route) -> float:
        """Of a URL that is new. The lowest is visited first."""
        if target.kind is Kind.SITEMAP:  # a site may have a thousand, and its links lead to most of what they list
            return _LAST if route.hops else 0
        named = self._best and self._names_one(f"{unquote(urls.split(target.url).target)} {target.label}")
        return (_LAST / 2 if target.kind is Kind.LISTED and self._best and not named else route.depth) - _NAMED * named

    def promote(self, step: Step) -> None:
        """A page with a hit speaks for its links: the more matches and the fewer links, the more for each."""
        if not (self._best and step.matches and step.content and (links := step.content.links)):
            return
        share = _FROM_HIT * math.log2(1 + sum(match.times for match in step.matches)) / math.sqrt(len(links))
        self._database.execute_many(
            "UPDATE urls SET rank = rank - ? WHERE url = ? AND state = 'queued'",
            ((share + _NAMED * self._names_one(link.label), link.url) for link in links),
        )
