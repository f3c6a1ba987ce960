"""Lets a loaded page live through its wait, in virtual or real time."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from longinus.browser.devtools import Gone, Message, Overdue, Refused
from longinus.browser.exploring import PATIENCE_MS, Endless, Explorer
from longinus.browser.job import Job, Mode
from longinus.browser.load import Load, NeedsRealTime
from longinus.browser.request_wait import RequestWait
from longinus.model import Gap, Reason
from longinus.settings import Settings

_VIRTUAL_SECONDS = 2.0  # of real time, after which virtual time is taken to be stuck
_BYTES_A_SECOND = 50_000  # a large page takes longer in either time, and is given this much more
_STUCK_SECONDS = 2.0  # a foreign request newer than this is not what kept a page from loading
_ROUNDS = 10  # of waiting again because the page asked for more
_LATE_MS = 200
_BLANK_MS = 10_000  # for a page that shows next to no text while a timer is pending
_START_SECONDS = 10.0
RESCUE_SECONDS = 1.0
_LAST_SECONDS = 0.3  # of a page's time, in which no wait is begun
UNFINISHED = Gap(Reason.TIMEOUT, "its scripts had not finished in time; --timeout allows more")


class Reload(Exception):
    """The page must be loaded again, in a more careful mode."""

    def __init__(self, mode: Mode) -> None:
        self.mode = mode


def virtual_seconds(job: Job, settings: Settings) -> float:
    return min(_VIRTUAL_SECONDS + len(job.reply.body) / _BYTES_A_SECOND, settings.timeout / 3)


class PageWait:
    def __init__(self, load: Load, settings: Settings) -> None:
        self.load, self._settings = load, settings
        self._tab, self._traffic, self._result = load.tab, load.traffic, load.result
        self._deadline = load.deadline
        self.may_have_controls = False
        self._await_requests = RequestWait(load, load.deadline - settings.wait / 1000 - 0.5)

    def live_through(self) -> None:
        """Loads the page and lets it do what it does unpressed."""
        self._start()
        if self.load.mode.virtual:
            self._in_virtual_time()
        else:
            self._in_real_time()
        self.note_traffic()

    def calm(self, context: int, thorough: bool = False) -> None:
        """Lets the page finish what a press has set off."""
        load, patience = self.load, max(self._settings.wait, PATIENCE_MS)
        if load.mode.virtual:
            with self._virtual_deadline():
                self._calm_virtually(context, patience)
            return
        traffic = self._traffic
        for attempt in range(_ROUNDS):
            self._await_requests.afresh()
            requests, new = traffic.requests, traffic.new_requests
            load.run(context, "settle", patience, thorough)
            # A page that polls asks for the same again and again.
            if traffic.new_requests == new and (traffic.requests == requests or attempt >= 2):
                return

    def _calm_virtually(self, context: int, patience: float) -> None:
        load, traffic = self.load, self._traffic
        ms, left, requests = 1.0, patience, traffic.requests
        for _ in range(_ROUNDS * 5):
            self._grant(ms := max(ms + 1, min(patience - left, _LATE_MS)))
            if traffic.holding():  # it began as the time ran out, and the clock will stand still for it now
                self._spend(1)
            asked, requests = traffic.requests > requests, traffic.requests
            left = patience if asked else left - ms
            if not (ms := load.run(context, "msToProvoked", left) or int(asked)):
                return

    def scroll(self) -> None:
        """After a press that has brought more to scroll to."""
        if self.load.mode.virtual:
            raise NeedsRealTime("scrolling")
        Explorer(self.load, self._await_requests, self._settings).explore(for_frames=False, clicks=False)

    @contextmanager
    def _virtual_deadline(self) -> Iterator[None]:
        load = self.load
        load.deadline = min(self._deadline, time.monotonic() + virtual_seconds(load.job, self._settings))
        try:
            yield
        except Overdue:
            raise NeedsRealTime("virtual time is stuck") from None
        load.deadline = self._deadline

    def _start(self) -> None:
        """We hand the page over ourselves, so a tab that is slow to take it is at fault, not the page."""
        load, started = self.load, time.monotonic()
        load.deadline = min(self._deadline, started + _START_SECONDS)
        try:
            load.start()
            self._until(lambda: load.committed)
        except Overdue:
            if time.monotonic() - started > RESCUE_SECONDS:
                raise Gone("the tab does not answer") from None
            raise
        load.deadline = self._deadline

    def _in_virtual_time(self) -> None:
        load, traffic, wait = self.load, self._traffic, self._settings.wait
        with self._virtual_deadline():
            budget, busy, new = wait + 40.0, 0.0, 0  # the load itself takes a moment
            for attempt in range(_ROUNDS):
                self._spend(budget)
                statuses = self._statuses()
                asked = traffic.new_requests > new if attempt else traffic.requests > load.requests_at_load
                # The clock stood still while requests were open, where a real one would have run on.
                owed = (traffic.busy_seconds - busy) * 1000 * (asked or not attempt) + wait * asked
                busy, new = traffic.busy_seconds, traffic.new_requests
                budget = max(wait - min(status["age"] for status in statuses), 0 if load.loaded else 1)
                if any(status["nextTimer"] <= owed for status in statuses):
                    budget = max(budget, owed, 1)
                if budget <= 0:
                    break
            else:
                raise NeedsRealTime("it keeps asking for more")
            statuses = self._while_blank(statuses, self._spend)
            if self._to_explore(statuses) or (self._settings.wait_for and not self._has(self._settings.wait_for)):
                raise NeedsRealTime("scrolling, clicking or --wait-for")

    def _grant(self, ms: float) -> None:
        load = self.load
        load.budget_spent = False
        self._tab.grant(ms)
        self._until(lambda: load.budget_spent)

    def _spend(self, ms: float) -> None:
        self._grant(ms)
        if self._traffic.holding():
            raise NeedsRealTime("a request that the clock did not wait for")

    def _in_real_time(self) -> None:
        self._await_load()
        statuses = self._while_blank(self._wait(), self._spend_really)
        if selector := self._settings.wait_for:
            self._await_element(selector)
            statuses = self._statuses()
        if self._to_explore(statuses):
            self._explore(any(status["observes"] for status in statuses[1:]))

    def _spend_really(self, ms: float) -> None:
        self._on_page("wait", ms)
        self._await_requests.renew()
        self._await_requests()

    def _while_blank(self, statuses: list[Message], spend: Callable[[float], None]) -> list[Message]:
        """A reader stays on a page that has not shown anything yet, as long as it has a timer pending."""
        while (owed := statuses[0]["owed"]) is not None and not self._result.navigation:
            ms = max(owed, 0) + max(self._settings.wait, _LATE_MS)
            if statuses[0]["age"] + owed > _BLANK_MS or not (self.load.mode.virtual or self._has_time(ms + 1000)):
                break
            spend(ms)
            statuses = self._statuses()
        return statuses

    def _await_load(self) -> None:
        load = self.load
        while not load.loaded:
            if self._traffic.holding() and not self._await_requests():
                stuck = self._traffic.holding(min(_STUCK_SECONDS, self._settings.timeout / 4))
                foreign = {url for url in stuck if not self._traffic.is_own(url)}
                if not load.loaded and foreign and not load.mode.blocked:
                    raise Reload(replace(load.mode, blocked=frozenset(foreign)))
                return
            # Media and streams can put off the load event for ever.
            quiet = not self._tab.devtools.until(lambda: load.loaded or self._traffic.holding(), self._soon(1))
            if quiet and load.parsed:
                return

    def _wait(self) -> list[Message]:
        """Waits from the load, and again from the answer to anything new that the page asks for meanwhile."""
        traffic, wait = self._traffic, self._settings.wait
        self._await_requests()
        ms: float = wait
        made_up = 0.0
        for attempt in range(_ROUNDS):
            requests, new = traffic.requests, traffic.new_requests
            self._on_page("wait", ms)
            self._await_requests()
            # A page that wants its real images must say so early, while there is time to load it again.
            may_want_images = attempt == 0 and self.load.stood_in
            if (ms := self._owed(attempt, requests, new)) and self._has_time(ms) and not may_want_images:
                continue
            statuses = self._statuses()
            ms = max((wait - status["age"] for status in statuses[1:] if status["age"]), default=0)
            # What a busy browser kept the page waiting for is made up to it.
            late = max(status["late"] for status in statuses)
            if late > made_up + _LATE_MS or any(status["calls"] for status in statuses):
                ms, made_up = max(ms, min(late - made_up, wait), _LATE_MS), late
            ms = max(ms, self._owed(attempt, requests, new))  # it may have asked meanwhile
            if ms <= 0:
                return statuses
            if not self._has_time(ms):
                self._result.gap = self._result.gap or UNFINISHED
                return statuses
        return self._statuses()

    def _owed(self, attempt: int, requests: int, new: int) -> float:
        """The ms that are left of the wait after the last answer, if the page has asked since it had these counts."""
        traffic = self._traffic
        if traffic.new_requests > new or (attempt == 0 and traffic.requests > requests):
            return max(self._settings.wait - (time.monotonic() - traffic.last_answer) * 1000, 1)
        return 0

    def _has_time(self, ms: float) -> bool:
        return self.load.seconds_left >= _LAST_SECONDS + ms / 1000

    def _await_element(self, selector: str) -> None:
        if self._has(selector) or self._result.navigation:
            return
        while not self._has(selector):
            if not self._has_time(0):
                self._result.gap = Gap(Reason.TIMEOUT, f"no element matched --wait-for {selector}")
                return
            self._tab.devtools.until(lambda: False, self._soon(0.05))
        self._wait()

    def _to_explore(self, statuses: list[Message]) -> bool:
        lazy_frame = self._settings.scroll and any(status["observes"] for status in statuses[1:])
        return bool(lazy_frame or any(status["scrolls"] or status["clicks"] for status in statuses))

    def _explore(self, for_frames: bool) -> None:
        self.load.keep_state()  # what comes of our scrolling is for this page alone
        try:
            Explorer(self.load, self._await_requests, self._settings).explore(for_frames)
            if any(status["age"] < self._settings.wait for status in self._statuses(scroll=False)[1:]):
                self._wait()
        except Endless as endless:
            self._result.gap = self._result.gap or Gap(Reason.SCROLL_LIMIT, str(endless))
            self._statuses(scroll=False)  # for what it may have come to want of its images

    def _statuses(self, scroll: bool = True) -> list[Message]:
        arguments = (scroll and bool(self._settings.scroll), self._settings.click)
        statuses = list(filter(None, (self.load.run(each, "status", *arguments) for each in self.load.frames())))
        if not statuses:
            raise Refused("the browser showed no document")
        self.may_have_controls = any(status["presses"] for status in statuses)
        if self.load.stood_in and any(status["watchesImages"] for status in statuses):
            raise Reload(replace(self.load.mode, images=True))
        return statuses

    def _has(self, selector: str) -> bool:
        return any(self.load.run(context, "has", selector) for context in self.load.frames())

    def _on_page(self, function: str, *arguments: Any) -> None:
        for context in self.load.frames()[:1]:
            self.load.run(context, function, *arguments)

    def note_traffic(self) -> None:
        traffic, result = self._traffic, self._result
        if not self._await_requests():
            traffic.abandon()
        pending = [url for url in traffic.abandoned.values() if traffic.is_own(url) or not self.load.parsed]
        if (mode := self.load.mode).distrusted < mode.distrusted | traffic.distrusted:
            raise Reload(replace(mode, distrusted=mode.distrusted | traffic.distrusted))
        if self.load.memory.misled and mode.memory:
            raise Reload(replace(mode, memory=False))
        self.load.note_failures()
        if traffic.limit:
            result.gap, result.retry = traffic.limit, traffic.limit.reason is Reason.RESOURCE
        elif pending:
            result.gap = Gap(Reason.PENDING, f"its request for {pending[0]} had not ended")

    def _until(self, done: Callable[[], object]) -> None:
        if not self._tab.devtools.until(done, self.load.deadline):
            raise Overdue

    def _soon(self, seconds: float) -> float:
        if time.monotonic() >= self._deadline:
            raise Overdue
        return min(time.monotonic() + seconds, self._deadline)
