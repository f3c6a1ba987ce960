"""Daemon threads, unlike an executor's, so that one stuck in a name look-up cannot keep the program from ending."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2


class Threads:
    """Each job starts at once, on an idle thread or a new one. A job must not raise."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._started = self._busy = 0

    def run(self, job: Callable[[], object]) -> None:
        with self._lock:
            self._busy += 1
            self._jobs.put(job)
            if self._busy > self._started:
                self._started += 1
                threading.Thread(target=self._work, name=self._name, daemon=True).start()

    def _work(self) -> None:
        while job := self._jobs.get():
            job()
            with self._lock:
                self._busy -= 1

    def close(self) -> None:
        """Jobs under way are not waited for."""
        for _ in range(self._started):
            self._jobs.put(None)
