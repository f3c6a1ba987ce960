"""The coordinator: hands out visits, records what they bring, and yields it. It alone writes the database."""

from __future__ import annotations

import logging
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol

from longinus import urls
from longinus.evidence import Probe
from longinus.frontier.backoff import RetryQueue
from longinus.frontier.forecast import Forecaster
from longinus.frontier.lookahead import Lookahead
from longinus.frozen import replace
from longinus.gate import Gate
from longinus.model import Hit, Page, Row, State
from longinus.record.recorder import Recorder
from longinus.rules import sampling
from longinus.settings import Settings
from longinus.task import Fetched, Task, Visit
from longinus.threads import Threads
from longinus.visit.shared import LocalClaims
from longinus.web.politeness import Pace

_SAVE_SECONDS = 10  # a slow hunt is saved this often, however few pages it has read
_MOST_FAILING = 100  # pages of one host that wait for another try, before no more of its pages are started
_HOST_PATIENCE = 2  # seconds. A good host that takes no page for so long holds up the others no more.
_PAGES_TO_A_HOST = 300  # of a budget, so that a large one is spent on several hosts at once
# Visits that have ended are recorded before more are handed out, which then takes one query for several pages.
_MOST_IN_A_ROW = 8
_LONG_HUNT = 120  # seconds to go, from which it is worth telling of a faster way

log = logging.getLogger("longinus")

Inbox = SimpleQueue[Visit | Fetched | BaseException | None]  # None only wakes the coordinator


class Workers(Protocol):
    """Whatever runs the visits: threads, or a cluster. Each task that is started comes back by the inbox."""

    @property
    def size(self) -> int: ...
    def start(self, task: Task) -> None: ...
    def finish(self, page: Fetched) -> None: ...
    def close(self) -> None: ...


class Crawl:
    def __init__(
        self,
        settings: Settings,
        recorder: Recorder,
        gate: Gate,
        pace: Pace,
        claims: LocalClaims,
        workers: Workers,
        inbox: Inbox,
        save: Callable[[], None],
    ) -> None:
        self._settings, self._recorder, self._queue, self._gate = settings, recorder, recorder.queue, gate
        self._pace, self._claims, self._workers, self._inbox, self._save = pace, claims, workers, inbox, save
        self._order = recorder.order
        self._busy = 0
        self._ended = 0  # visits, since the last were handed out
        self._retries = RetryQueue(settings, pace)
        self._ahead = Lookahead()
        # A cluster's workers cannot give each other the pages that they hold.
        looks_ahead = recorder.order.name == "best" and settings.render != "never" and not settings.cluster
        self._fetchers = settings.threads // 4 if looks_ahead else 0
        self._served: dict[str, float] = {}  # the hosts that were lately given a page as the best, and when
        self._results = deque(recorder.results.undelivered())
        self.within_matched: bool | None = None  # on any HTML page so far; None before the first
        # Of this run: each state, "hits", "visits", and "rendered" for those in the browser.
        self.counts = Counter[str]()
        self.forecaster = Forecaster(lambda: int(min(recorder.pages_left(), self._pages_left)), settings.max_seconds)
        self._surveyed: deque[Probe] | None = deque(maxlen=sampling.SURVEYED)  # None once the user has been told

    def events(self, stopped: Callable[[], bool]) -> Iterator[Page | Hit | Row | None]:
        """A hit or row counts as delivered when the next event is asked for, or by `delivered`. None is only a tick."""
        self._recorder.open()
        unsaved, saved_at = 0, time.monotonic()
        while not stopped() and self.counts["hits"] != self._settings.max_hits:
            is_due = unsaved >= self._settings.saving_frequency
            is_due |= unsaved > 0 and time.monotonic() - saved_at > _SAVE_SECONDS
            is_signed_out = bool(self._recorder.sign_in and self._recorder.sign_in.has_ended)
            if self._results and self._recorder.results.may_be_told(is_due or is_signed_out or not self._has_work):
                yield self._results[0].value
                self.delivered()
                continue
            if is_signed_out:
                break
            yield None
            if is_due:
                self._save()
                unsaved, saved_at = 0, time.monotonic()
            pause = 0.0
            if self._inbox.empty() or self._ended >= _MOST_IN_A_ROW:
                pause, self._ended = self._hand_out(), 0
                self._forecast()
            if self._has_work:
                if visit := self._next_visit(min(pause, 0.1)):
                    unsaved += 1
                    yield from self._record(visit)
                continue
            self._results += self._recorder.last_results()
            if not self._results:
                break
        yield from self._recorder.last_pages()

    def delivered(self) -> None:
        result = self._results.popleft()
        self._recorder.results.delivered(result)
        self.counts["hits"] += isinstance(result.value, Hit)

    @property
    def _has_work(self) -> bool:
        return bool(self._busy or (self._pages_left > 0 and (self._queue.hosts or self._retries or self._ahead)))

    @property
    def _pages_left(self) -> float:
        return (self._settings.max_pages or math.inf) - self.counts[State.READ] - self.counts[State.PARTIAL]

    def _forecast(self) -> None:
        ended, in_hand = self.counts["visits"], len(self._ahead) + len(self._ahead.rendering)
        is_new = self.forecaster.note(ended + in_hand, ended, self.counts["rendered"])
        waits_for_browser = self._ahead or self._busy >= self._workers.size  # and not for its hosts' pace
        is_long = is_new and waits_for_browser and self.forecaster.seconds_of_work > _LONG_HUNT
        if is_long and self._surveyed and sampling.would_spare_most(self._surveyed):
            self._surveyed = None
            log.warning(
                "This hunt has some %d minutes to go, and the browser adds nothing to most of its pages. "
                "--render sample would save most of that time, but can miss text that only a script brings.",
                round(self.forecaster.seconds_of_work / 60),
            )

    def _hand_out(self) -> float:
        """Starts the visits that there is room for. Gives the seconds until time alone may make more."""
        pace, pause, ahead, threads = self._pace, math.inf, self._ahead, self._workers.size
        while ahead and len(ahead.rendering) < threads and self._busy < min(threads + self._fetchers, self._pages_left):
            self._render(ahead.pop())
        # A few more threads fetch ahead while the others render.
        most_busy = threads + min(len(ahead.rendering), self._fetchers if ahead.has_room else 0)
        free = int(min(most_busy, self._pages_left - len(ahead))) - self._busy
        if not (self._busy or self._queue.hosts) and self._retries.seconds_to_next() == math.inf:
            self._retries.release_postponed()
        hosts = self._queue.hosts
        while free > 0 and (pause := self._retries.seconds_to_next()) <= 0:
            task = self._retries.pop()
            room, wait = pace.room(urls.split(task.url).host, standing_by=len(hosts) == 1)
            if room:
                free -= self._start([task])
            else:
                self._retries.put(task, min(wait, 0.05))
        if not threads and self._queue.is_empty():  # a finished hunt waits for no worker
            hosts.clear()
        if self._order.is_strict(self._budget_is_short):
            return self._give_to_the_best(free, pause)
        return self._share_out(free, pause)

    def _render(self, page: Fetched) -> None:
        if self._queue.is_held(page.task.id):  # its seed has got its hits meanwhile
            self._ahead.rendering.discard(page.task.id)
            self._release(page.task)
            self._queue.give_back(page.task, still_queued=False)
        else:
            self._busy += 1
            self._workers.finish(page)

    @property
    def _budget_is_short(self) -> bool:
        """Whether the hunt will stop before it has read the pages that it knows of."""
        return self._pages_left < self._queue.waiting

    def _give_to_the_best(self, free: int, pause: float) -> float:
        """On a short budget, a thread would rather wait for a good host than spend a page on a poor one.

        Nothing is fetched ahead, which would use up the budget before any page had shown where to look.
        """
        while free > 0:
            now, hosts = time.monotonic(), self._order.hosts()
            self._served = {host: when for host, when in self._served.items() if now - when < _HOST_PATIENCE}
            may_pass = self._pages_left // _PAGES_TO_A_HOST if self._budget_is_short else math.inf
            for host in hosts:
                room, wait = self._pace.room(host, standing_by=len(hosts) == 1)
                pause = min(pause, wait)
                if room and self._queue.out(host) < self._workers.size + _MOST_FAILING:
                    free -= self._start(self._queue.take(host, 1))
                    self._served[host] = now
                    break
                if host in self._served and (may_pass := may_pass - 1) < 0:
                    return max(pause, 0)
            else:
                return max(pause, 0)
        return math.inf

    def _share_out(self, free: int, pause: float) -> float:
        """First each host gets its share of the threads, so that slow ones cannot end up holding them all."""
        pace, ahead, threads, hosts = self._pace, self._ahead, self._workers.size, self._queue.hosts
        for most in (max(threads // max(len(hosts), 1), 1), threads + _MOST_FAILING):
            for host in self._order.hosts() if free > 0 else ():
                room, wait = pace.room(host, standing_by=len(hosts) == 1)
                pause = min(pause, wait)
                if (room := min(room, free, most - self._queue.out(host) + ahead.by_host[host])) > 0:
                    free -= self._start([self._to_fetch_ahead(task) for task in self._queue.take(host, room)])
                if free <= 0:
                    return math.inf
        return max(pause, 0)

    def _to_fetch_ahead(self, task: Task) -> Task:
        may_wait = self._fetchers and self._ahead.has_room and task.seed is None
        return replace(task, may_wait=True) if may_wait else task

    def _start(self, tasks: list[Task]) -> int:
        for task in tasks:
            self._busy += 1
            self._pace.book(urls.split(task.url).host, task.id)
            self._workers.start(self._recorder.prepared(task))
        return len(tasks)

    def _next_visit(self, seconds: float) -> Visit | None:
        """A visit that is to be recorded, if one ends in time."""
        try:
            visit = self._inbox.get(timeout=seconds)
        except Empty:
            return None
        if self._gate.failure:
            raise self._gate.failure
        if visit is None:
            return None
        if isinstance(visit, BaseException):
            raise visit
        self._busy -= 1
        self._ended += 1
        self._ahead.rendering.discard(visit.task.id)
        if isinstance(visit, Fetched):
            self._ahead.put(visit)
            return None
        has_more = urls.split(visit.task.url).host in self._queue.hosts
        if not (final := self._retries.settle(self._recorder.judged(visit), has_more)):
            self._release(visit.task)
        return final

    def _release(self, task: Task) -> None:
        self._pace.unbook(task.id)
        self._claims.forget(task.id)

    def _record(self, visit: Visit) -> list[Page]:
        read = [index for index, step in enumerate(visit.steps) if step.was_read]
        kept = (
            visit if len(read) <= self._pages_left else replace(visit, steps=visit.steps[: read[int(self._pages_left)]])
        )
        news = self._recorder.record(kept)
        self._results += news.results
        self._release(visit.task)
        self.counts["visits"] += 1
        self.counts["rendered"] += any(step.via == "browser" for step in kept.steps)
        for step in kept.steps:
            if step.probe and self._surveyed is not None:
                self._surveyed.append(step.probe)
            if step.within_matched is not None:
                self.within_matched = self.within_matched or step.within_matched
        self.counts.update(page.state for page in (*news.pages, *news.untold))
        self.counts.subtract(news.withdrawn)
        return news.pages

    def hold_over(self) -> None:
        for result in self._results:
            self._recorder.results.hold_over(result)


class LocalWorkers:
    def __init__(
        self, visit: Callable[[Task], Visit | Fetched], size: int, inbox: Inbox, aside: Callable[[], int] = int
    ) -> None:
        """`aside` gives the number of visits that only wait for OCR or for a probe, in whose place others may start."""
        self._visit, self._size, self._inbox, self._aside = visit, size, inbox, aside
        self._threads = Threads("longinus-worker")

    @property
    def size(self) -> int:
        return self._size + self._aside()

    def start(self, task: Task) -> None:
        self._threads.run(partial(self._work, partial(self._visit, task)))

    def finish(self, page: Fetched) -> None:
        self._threads.run(partial(self._work, page.rest))

    def _work(self, visit: Callable[[], Visit | Fetched]) -> None:
        try:
            self._inbox.put(visit())
        except BaseException as error:
            self._inbox.put(error)

    def close(self) -> None:
        self._threads.close()
