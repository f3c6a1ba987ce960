"""When a page that failed gets another try, and how a hunt sits out a host's outage."""

from __future__ import annotations

import heapq
import math
import time
from dataclasses import dataclass, replace

from longinus import urls
from longinus.model import Reason, State
from longinus.settings import Settings
from longinus.task import Step, Task, Visit
from longinus.web.politeness import Pace

_CRASH_RETRIES = 2  # whatever --retries says, since a browser that dies takes innocent pages with it
# Failures that may be no fault of the page. A sitemap that we only guessed fails for no reason.
_OF_A_HOST = (Reason.HTTP_ERROR, Reason.NETWORK, Reason.RESOURCE, None)
_LONGEST_PAUSE = 4.0  # seconds between tries at a host that is down
_MOST_POSTPONED = 50  # pages of one host


@dataclass
class _Host:
    """One that has given a page."""

    canary: str  # the latest
    seen_up: float
    down_since: float | None = None
    came_back: float = -math.inf
    postponed: int = 0

    def note_up(self, now: float) -> None:
        if self.down_since:
            self.came_back = now
        self.seen_up, self.down_since = now, None


class RetryQueue:
    """The pages whose visit failed for a passing reason, until they are due another try."""

    def __init__(self, settings: Settings, pace: Pace) -> None:
        self._most, self._pace = settings.retries, pace
        self._patience = 2 * settings.timeout  # with a host that is down
        self._tasks: list[tuple[float, int, Task]] = []  # a heap, by when they are due
        self._best: dict[int, Visit] = {}  # of each, the last try that read something
        self._failed_at: dict[int, float] = {}
        self._postponed: list[Task] = []  # to the end of the hunt
        self._hosts: dict[str, _Host] = {}

    def __bool__(self) -> bool:
        return bool(self._tasks or self._postponed)

    def seconds_to_next(self) -> float:
        return self._tasks[0][0] - time.monotonic() if self._tasks else math.inf

    def pop(self) -> Task:
        """A last try brings a canary, unless its host has shown meanwhile that it is up."""
        task = heapq.heappop(self._tasks)[-1]
        host, failed_at = self._hosts.get(urls.split(task.url).host), self._failed_at.get(task.id, 0)
        if host and host.seen_up < failed_at and task.tries == self._most and not self._has_given_up(host):
            return replace(task, canary=host.canary)
        return task

    def put(self, task: Task, seconds: float) -> None:
        heapq.heappush(self._tasks, (time.monotonic() + seconds, task.id, task))

    def release_postponed(self) -> None:
        """Once all else is done."""
        while self._postponed:
            self.put(self._postponed.pop(), 0)

    def settle(self, visit: Visit, has_more: bool) -> Visit | None:
        """The try that is to be recorded. None if the page gets another. `has_more`: its host has pages waiting."""
        task, host = visit.task, self._note(visit)
        if visit.needs_canary and host and self._most and not task.canary:
            self.put(replace(_anew(task), canary=host.canary), 0)
            return None
        failed_before = self._failed_at.pop(task.id, math.inf)
        if host and visit.steps and visit.steps[-1].canary and failed_before < host.came_back:
            self.put(_anew(task), 0)  # the outage has ended between the page and its canary
            return None
        if not visit.retry:
            best = self._best.pop(task.id, visit)
            return visit if not visit.steps or visit.steps[-1].state != State.UNREAD else best
        last = visit.steps[-1]
        if last.was_read:
            self._best[task.id] = visit
        if self._tries_again(visit, host if last.reason in _OF_A_HOST else None, has_more, failed_before):
            return None
        if task.tries:
            what, semicolon, advice = last.ruling.evidence.partition(";")
            evidence = f"{what} after {task.tries + 1} tries{semicolon}{advice}"
            last = replace(last, ruling=last.ruling._replace(evidence=evidence))
        best = self._best.pop(task.id, visit)
        return replace(visit, steps=(*visit.steps[:-1], last)) if best is visit else best

    def _note(self, visit: Visit) -> _Host | None:
        """Learns from a visit whether its host is up."""
        name, now = urls.split(visit.task.url).host, time.monotonic()
        host = self._hosts.get(name)
        if not visit.steps:
            return host
        last = visit.steps[-1]
        if _may_be_a_canary(last, name) and not visit.needs_canary:
            host = host or self._hosts.setdefault(name, _Host(last.url, now))
            host.canary = last.url
            host.note_up(now)
        elif host and visit.host_is_down:
            host.down_since = host.down_since or now
        elif host and visit.task.canary:
            host.note_up(now)
        if last.ruling.retry and last.ruling.is_wall:  # a notice of an outage asks for patience as a 503 does
            self._pace.refused(name, None)
        return host

    def _tries_again(self, visit: Visit, host: _Host | None, has_more: bool, failed_before: float) -> bool:
        task, crashed = _anew(visit.task), visit.steps[-1].reason == Reason.CRASH
        if host and host.down_since and not self._has_given_up(host):  # such a try does not count
            pause = min(0.5 + (time.monotonic() - host.down_since) / 3, _LONGEST_PAUSE)
            self._pace.pause(urls.split(task.url).host, pause)
            self.put(replace(task, tries=min(task.tries, self._most)), pause)
        elif host and failed_before < host.came_back:  # nor does one that the outage's last moment may have met
            self.put(task, 0)
        elif task.tries < (max(self._most, _CRASH_RETRIES) if crashed else self._most):
            self.put(replace(task, tries=task.tries + 1, crashed=crashed), min(0.5 * 2 ** min(task.tries, 6), 30))
        elif host and has_more and 0 < task.tries == self._most and host.postponed < _MOST_POSTPONED:
            host.postponed += 1
            self._postponed.append(replace(task, tries=task.tries + 1))
        else:
            return False
        if host:
            self._failed_at[task.id] = time.monotonic()
        return True

    def _has_given_up(self, host: _Host) -> bool:
        return bool(host.down_since and time.monotonic() - host.down_since > self._patience)


def _may_be_a_canary(step: Step, host: str) -> bool:
    is_plain_page = step.ruling.rule == "page" and step.format == "html" and step.http_status != 404
    return (
        is_plain_page
        and not (step.notice or step.canary)
        and step.via != "archive"
        and urls.split(step.url).host == host
    )


def _anew(task: Task) -> Task:
    return replace(task, canary=None, may_wait=False)
