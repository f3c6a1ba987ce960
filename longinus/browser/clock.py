"""Leads the clocks of a page's documents and workers. They jump together, and only while nothing is under way."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from longinus.browser.load import Load
from longinus.browser.request_wait import RequestWait
from longinus.browser.server_wait import ServerWait

# "wait" runs every timer, "calm" those that a press or a scroll has set, and "ahead" all but the fruitless polls.
Purpose = Literal["wait", "calm", "ahead"]

_STRIDE_MS = 250  # as in clock.js: a jump this short is harmless even if a request has just begun
_NEW_REQUESTS, _REPEATS = 10, 2  # that start a wait again. A page that polls asks for the same again and again.
_LAST_SECONDS = 0.3  # of a page's time, in which no step is begun


@dataclass(frozen=True)
class _Step:
    """What all the clocks tell of one step. Times are in ms."""

    moved: float
    next_timer: float
    next_event: float  # as `next_timer`, without the loops that have been doing nothing
    is_quiet: bool
    has_new_words: bool


class Clock:
    def __init__(self, load: Load, await_requests: RequestWait, await_server: ServerWait) -> None:
        self._load, self._traffic, self._await_requests = load, load.traffic, await_requests
        self._await_server = await_server
        self.next_timer = math.inf  # ms, as of the last step
        self.unspent = 0.0  # of the last run, which ends when no timer is left in it

    def run(
        self, ms: float, purpose: Purpose, after_answers: float, after_words: Callable[[float], float] | None = None
    ) -> bool:
        """Lets `ms` pass, and at least `after_answers` from each answer. False if the page's time ran out first.

        `after_words` is given the ms that have passed when new words come, and says how many are then left.
        """
        self._await_requests.renew()
        left, passed, reach = ms, 0.0, 0.0
        restarts, started = _Restarts(self._load), time.monotonic()
        while True:
            self._await_requests()
            if restarts.is_due():
                left = max(left, after_answers)
            step = self._step(min(left, reach + _STRIDE_MS), purpose)
            left, passed = max(left - step.moved, 0), passed + step.moved
            self.next_timer, self.unspent = step.next_timer, left
            if step.has_new_words and after_words:
                left = self.unspent = after_words(passed)
            is_over = step.next_timer > left or not left
            if is_over and (step.is_quiet or not self._await_requests.has_time()):
                self._await_requests.give_up()
                if not self._await_server(started, ms / 1000 if purpose == "wait" else 0):
                    return True
                left = max(left, after_answers)
            if self._load.seconds_left < _LAST_SECONDS:
                return False
            reach = step.next_event if step.is_quiet or not self._await_requests.has_time() else 0

    def _step(self, ms: float, purpose: Purpose) -> _Step:
        load, traffic, patience = self._load, self._traffic, self._await_requests
        started, before = time.monotonic(), (traffic.requests, load.realms.made)
        told = load.realms.run_everywhere("step", ms, purpose, patience.has_time(), awaits_workers=patience.has_time)
        load.observers.guard.polled.update(url for each in told for url in each["polled"])
        is_busy = any(each["busy"] for each in told)
        # A message from one document or worker may still be on its way to another.
        is_stirred = len(told) > 1 and any(each["stirred"] for each in told)
        lacks_workers = sum(each["workers"] for each in told) > load.realms.workers_started
        if lacks_workers and patience.has_time():
            load.tab.devtools.until(traffic.holding, time.monotonic() + 0.05)
        moved = min((each["moved"] for each in told), default=ms)
        if is_busy or lacks_workers or not moved:
            patience.spend(time.monotonic() - started)
        has_asked = before != (traffic.requests, load.realms.made) or bool(traffic.holding())
        return _Step(
            moved,
            _least([each["next"] for each in told]),
            _least([each["nextEvent"] for each in told]),
            not (is_busy or is_stirred or lacks_workers or has_asked),
            any(each["words"] for each in told),
        )


def _least(times: list[float | None]) -> float:
    return min((each for each in times if each is not None), default=math.inf)


class _Restarts:
    """Whether the page has asked for something, or gained a frame, that is owed a wait of its own."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self._new, self._all = self._counts()
        self._new_left, self._repeats_left = _NEW_REQUESTS, _REPEATS

    def _counts(self) -> tuple[int, int]:
        return self._load.traffic.new_requests + self._load.realms.made, self._load.traffic.requests

    def is_due(self) -> bool:
        new, every = self._new, self._all
        self._new, self._all = self._counts()
        if self._new > new:
            self._new_left -= 1
            return self._new_left >= 0
        if self._all > every:
            self._repeats_left -= 1
            return self._repeats_left >= 0
        return False
