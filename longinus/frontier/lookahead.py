"""Hits first: pages are fetched ahead of the browser, and one whose source has a keyword is rendered first."""

from __future__ import annotations

import heapq
import itertools
from collections import Counter

from longinus import urls
from longinus.task import Fetched

# How far fetching may run ahead. These pages are held in memory, and a hunt that is stopped has fetched them in vain.
_MOST_PAGES, _MOST_BYTES = 800, 64 * 2**20


class Lookahead:
    """The queue between fetching and rendering."""

    def __init__(self) -> None:
        self._waiting: list[tuple[bool, int, int, Fetched]] = []  # a heap
        self._serials = itertools.count()
        self._bytes = 0
        self.by_host = Counter[str]()
        self.rendering: set[int] = set()  # the tasks that have left it, and are not done

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def has_room(self) -> bool:
        return len(self._waiting) < _MOST_PAGES and self._bytes < _MOST_BYTES

    def put(self, page: Fetched) -> None:
        """Of those that promise a hit, the small ones go first, since they give the most hits in a second."""
        heapq.heappush(self._waiting, (not page.promises, page.size if page.promises else 0, next(self._serials), page))
        self._bytes += page.size
        self.by_host[urls.split(page.task.url).host] += 1

    def pop(self) -> Fetched:
        page = heapq.heappop(self._waiting)[-1]
        self._bytes -= page.size
        self.by_host[urls.split(page.task.url).host] -= 1
        self.rendering.add(page.task.id)
        return page
