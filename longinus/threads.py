"""The threads that visits run on, and a clean exit while some are still at work.

They are daemons, unlike an executor's, so that one stuck in a name look-up cannot keep the program from ending. But
Python ends a daemon by unwinding its stack, which aborts the whole program if there is a call into Rust on it. So the
exit waits for the jobs under way, which end soon once their hunt is closed, but not for those that wait on the network.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

_EXIT_SECONDS = 5

_at_work: set[threading.Thread] = set()


class Threads:
    """Each job starts at once, on an idle thread or a new one. A job must not raise."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._started = self._busy = 0
        self._closed = False

    def run(self, job: Callable[[], object]) -> None:
        with self._lock:
            self._busy += 1
            self._jobs.put(job)
            if self._busy > self._started:
                self._started += 1
                threading.Thread(target=self._work, name=self._name, daemon=True).start()

    def _work(self) -> None:
        _work_in_batches()
        while job := self._jobs.get():
            _at_work.add(threading.current_thread())
            try:
                if not self._closed:
                    job()
            finally:
                _at_work.discard(threading.current_thread())
            with self._lock:
                self._busy -= 1

    def close(self) -> None:
        """Jobs under way are not waited for, and no other is begun."""
        self._closed = True
        for _ in range(self._started):
            self._jobs.put(None)


def _work_in_batches() -> None:
    """Linux then lets a thread finish its turn before one that it woke starts, which saves about a tenth of the CPU.

    This holds for the calling thread and all that it starts, such as the browser. Their share of the CPU stays.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:  # any other was the user's choice
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


@contextmanager
def on_the_network() -> Iterator[None]:
    """Around a wait that closing the hunt cannot break off."""
    was_at_work = (thread := threading.current_thread()) in _at_work
    _at_work.discard(thread)
    try:
        yield
    finally:
        if was_at_work:
            _at_work.add(thread)


@atexit.register
def _await_jobs() -> None:
    deadline = time.monotonic() + _EXIT_SECONDS
    while any(thread.is_alive() for thread in list(_at_work)) and time.monotonic() < deadline:  # none is, in a fork
        time.sleep(0.005)
