"""Keeps two visits from requesting one page, as when a link and a redirect both lead there."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_REDIRECTS_KEPT = 10_000


class Ledger:
    def __init__(self, recorded_as_read: Callable[[str], bool]) -> None:
        self._recorded_as_read = recorded_as_read
        self._claimed: set[str] = set()
        self._read: set[str] = set()  # by a worker, and not yet recorded
        self._read_by: dict[int, str] = {}  # the same, by task
        # Their own visits may have been handed out before they were recorded.
        self._redirected_to: dict[str, None] = {}
        self._changed = threading.Condition()

    @contextmanager
    def claim(self, url: str, by_redirect: bool) -> Iterator[bool]:
        """Gives whether it has been read. A visit holds one claim at a time, so that none can wait in a ring."""
        with self._changed:
            while url in self._claimed:
                self._changed.wait()
            self._claimed.add(url)
            if by_redirect:
                self._redirected_to[url] = self._redirected_to.pop(url, None)
                if len(self._redirected_to) > _REDIRECTS_KEPT:
                    del self._redirected_to[next(iter(self._redirected_to))]
        try:
            # Of other pages, the coordinator hands out none that it has recorded.
            yield url in self._read or (url in self._redirected_to and self._recorded_as_read(url))
        finally:
            with self._changed:
                self._claimed.discard(url)
                self._changed.notify_all()

    def note_read(self, url: str, task_id: int) -> None:
        self._read_by[task_id] = url
        self._read.add(url)

    def forget(self, task_id: int) -> None:
        self._read.discard(self._read_by.pop(task_id, ""))
