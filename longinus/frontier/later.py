"""The pages whose visit failed for a passing reason, until they are due another try."""

from __future__ import annotations

import heapq
import math
import time
from dataclasses import replace

from longinus.model import Reason, State
from longinus.task import Task, Visit

_CRASH_RETRIES = 2  # whatever --retries says, since a browser that dies takes innocent pages with it


class Later:
    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._tasks: list[tuple[float, int, Task]] = []  # a heap, by when they are due
        self._best: dict[int, Visit] = {}  # of each, the last try that read something

    def __bool__(self) -> bool:
        return bool(self._tasks)

    def seconds_to_next(self) -> float:
        return self._tasks[0][0] - time.monotonic() if self._tasks else math.inf

    def pop(self) -> Task:
        return heapq.heappop(self._tasks)[-1]

    def put(self, task: Task, seconds: float) -> None:
        heapq.heappush(self._tasks, (time.monotonic() + seconds, task.id, task))

    def settle(self, visit: Visit) -> Visit | None:
        """The try that is to be recorded. None if the page gets another."""
        if not visit.retry:
            best = self._best.pop(visit.task.id, visit)
            return visit if not visit.steps or visit.steps[-1].state != State.UNREAD else best
        task, last = visit.task, visit.steps[-1]
        crashed = last.reason == Reason.CRASH
        if last.was_read:
            self._best[task.id] = visit
        if task.tries < max(self._retries, _CRASH_RETRIES * crashed):
            self.put(replace(task, tries=task.tries + 1, crashed=crashed), min(0.5 * 2 ** min(task.tries, 6), 30))
            return None
        if task.tries:
            what, semicolon, advice = (last.detail or "").partition(";")
            last = replace(last, detail=f"{what} after {task.tries + 1} tries{semicolon}{advice}")
        best = self._best.pop(task.id, visit)
        return replace(visit, steps=(*visit.steps[:-1], last)) if best is visit else best
