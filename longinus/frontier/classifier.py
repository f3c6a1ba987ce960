"""How likely a link is to pay, by its host, its folders and its words.

It is a logistic regression that learns from one page at a time. Each weight has a variance, which says how far the next
page may move it. A host or a folder is given the benefit of that doubt, as a bandit's arm is, so it gets its tries.
Features are hashed into a table of a fixed size, so memory does not grow with a hunt.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from longinus import urls
from longinus.late_pattern import late_pattern

Features = tuple[int, ...]  # places in the table


class _FeatureKind(NamedTuple):
    start: int
    size: int
    variance: float  # before any page is read
    optimism: float  # standard deviations


# These were tuned on other words than those by which benchmarks/order.py judges them.
_BIAS = _FeatureKind(0, 1, 0.5, 0)
_HOST = _FeatureKind(1, 2**14, 1.2, 0.05)
_FOLDER = _FeatureKind(_HOST.start + _HOST.size, 2**14, 0.33, 0.05)
_WORD = _FeatureKind(_FOLDER.start + _FOLDER.size, 2**15, 0.4, 0)
_KINDS = (_BIAS, _HOST, _FOLDER, _WORD)
_FIRST_BIAS = -0.2
_LEAST_INFORMATION = 0.08  # of a page, however sure we were of it
_LEAST_VARIANCE = 0.01  # so that a long hunt still notices when a folder has run dry

_MOST_FOLDERS, _MOST_NAME_WORDS, _MOST_WORDS = 2, 4, 6
_WORD_START = late_pattern(r"([^\W\d_]{3,6}|[^\W\x00-\u2e7f]{2})[^\W\d_\u2e80-\uffff]*")


def features_of(url: str, label: str = "") -> Features:
    parts = urls.split(url)
    folder, _, name = parts.path.rpartition("/") if parts.path[-1:] != "/" else parts.path[:-1].rpartition("/")
    named = _WORD_START.findall(unquote(f"{name.rpartition('.')[0] or name} {parts.query}").lower())
    words = dict.fromkeys([*named[:_MOST_NAME_WORDS], *_WORD_START.findall(label[:100].lower())])
    return (*_of_place(parts.host, folder), *map(_of_word, list(words)[:_MOST_WORDS]))


@lru_cache(4096)
def _of_place(host: str, folder: str) -> Features:
    names = folder.split("/")[1 : _MOST_FOLDERS + 1]
    folders = ("/".join([host, *names[: count + 1]]) for count in range(len(names)))
    return (_BIAS.start, _hashed(_HOST, host), *(_hashed(_FOLDER, each) for each in folders))


@lru_cache(16384)
def _of_word(word: str) -> int:
    return _hashed(_WORD, word)


def _hashed(kind: _FeatureKind, text: str) -> int:
    """Not `hash`, which differs from run to run."""
    return kind.start + crc32(text.encode(errors="replace")) % kind.size


class LinkClassifier:
    def __init__(self) -> None:
        self._means: list[float] = []
        self._variances: list[float] = []
        self._optimisms: list[float] = []
        self._hopes: list[float] = []  # each mean, with the benefit of its doubt
        for kind in _KINDS:
            self._means += [0.0] * kind.size
            self._variances += [kind.variance] * kind.size
            self._optimisms += [kind.optimism] * kind.size
            self._hopes += [kind.optimism * math.sqrt(kind.variance)] * kind.size
        self._means[_BIAS.start] = self._hopes[_BIAS.start] = _FIRST_BIAS

    def scores(self, links: Iterable[Features]) -> list[float]:
        """In log-odds."""
        hope = self._hopes.__getitem__
        return [sum(map(hope, features)) for features in links]

    def learn(self, features: Features, reward: float) -> None:
        """`reward` is from 0 to 1."""
        means, variances = self._means, self._variances
        expected = (1 + math.tanh(sum(map(means.__getitem__, features)) / 2)) / 2
        information = max(expected * (1 - expected), _LEAST_INFORMATION)
        spread = 1 + information * sum(map(variances.__getitem__, features))
        for feature in features:
            share = variances[feature] / spread
            means[feature] += share * (reward - expected)
            variances[feature] = max(variances[feature] * (1 - share * information), _LEAST_VARIANCE)
            self._hopes[feature] = means[feature] + self._optimisms[feature] * math.sqrt(variances[feature])
