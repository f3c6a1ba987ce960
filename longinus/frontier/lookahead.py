"""Hits first: pages are fetched ahead of the browser, and one whose source has a keyword is rendered first."""

from __future__ import annotations

import heapq
import itertools
from collections import Counter
from dataclasses import replace

from longinus import urls
from longinus.task import Task, Visit

_MOST_PAGES, _MOST_BYTES = 800, 64 * 2**20


class Lookahead:
    """The pages whose source a worker holds, until they are handed out again to be rendered."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, int, int, int, Task]] = []  # a heap
        self._serials = itertools.count()
        self._bytes = 0
        self.by_host = Counter[str]()
        self.rendering = 0

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def has_room(self) -> bool:
        return len(self._waiting) < _MOST_PAGES and self._bytes < _MOST_BYTES

    def put(self, visit: Visit) -> None:
        """Of those that promise a hit, the small ones go first, since they give the most hits in a second."""
        assert visit.fetched
        size, promises = visit.fetched
        heapq.heappush(self._waiting, (not promises, size * promises, next(self._serials), size, visit.task))
        self._bytes += size
        self.by_host[urls.split(visit.task.url).host] += 1

    def pop(self) -> Task:
        *_, size, task = heapq.heappop(self._waiting)
        self._bytes -= size
        self.by_host[urls.split(task.url).host] -= 1
        self.rendering += 1
        return replace(task, may_wait=False, is_fetched=True)
