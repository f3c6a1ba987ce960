"""Lets a loaded page live through its wait, and runs its clock ahead of that."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from longinus.browser.clock import Clock
from longinus.browser.devtools import Gone, Message, Overdue, Refused
from longinus.browser.exploring import Endless, Explorer
from longinus.browser.job import Mode
from longinus.browser.load import Load
from longinus.browser.presses.guard import SCROLL, TIMER
from longinus.browser.request_wait import RequestWait
from longinus.browser.server_wait import ServerWait
from longinus.browser.sparing import IdleStep, Outline
from longinus.browser.tab import PHONE_WIDTH
from longinus.model import Gap, Reason
from longinus.settings import Settings

_STUCK_SECONDS = 2.0  # a foreign request newer than this is not what kept a page from loading
_CALM_MS = 2000  # for a timer that a press or a scroll has set
_MOST_PATIENCE = 6  # times --patience, while timers bring new words
_START_SECONDS = 10.0
RESCUE_SECONDS = 1.0
_LAST_SECONDS = 0.3  # of a page's time, in which no wait is begun
UNFINISHED = Gap(Reason.TIMEOUT, "its scripts had not finished in time; --timeout allows more")


class Reload(Exception):
    """The page must be loaded again, in a more careful mode."""

    def __init__(self, mode: Mode) -> None:
        self.mode = mode


class PageWait:
    def __init__(self, load: Load, settings: Settings) -> None:
        self.load, self._settings = load, settings
        self._tab, self._traffic, self._result = load.tab, load.traffic, load.result
        self.may_have_controls = self.may_have_a_router = self.hears_width = False
        self._await_requests = RequestWait(load)
        self._clock = Clock(load, self._await_requests, ServerWait(load, settings.patience))
        self._outline: Outline = frozenset()  # empty if the page is like no other
        self._patience = 0.0  # the ms that the clock has yet to be run ahead

    def live_through(self, scrolling: IdleStep | None = None) -> None:
        """Loads the page and lets it do what it does unpressed."""
        self._start()
        self._await_load()
        self.wait_at_first()
        self.look_around(scrolling)

    def wait_at_first(self) -> None:
        """Gives the page its --wait."""
        self._wait()
        self._patience = self._settings.patience and self._settings.patience * 1000 + self._clock.unspent

    def look_around(self, scrolling: IdleStep | None) -> None:
        """Stays until the page shows something, and scrolls it, or only skims it if `scrolling` spares it that."""
        if selector := self._settings.wait_for:
            self._await_element(selector)
        statuses = self._statuses(is_first=True)
        if statuses[0]["bare"] and self.has_late_timers:
            self._await_text()
            statuses = self._statuses(is_first=True)
        self._outline = frozenset(statuses[0]["outline"])
        if self._to_explore(statuses):
            self._explore(any(status["observes"] for status in statuses[1:]), scrolling)
        self.note_traffic()

    def calm(self, context: int | None = None) -> None:
        """Lets the page, its frames and its workers finish what a press or a scroll has set off."""
        ms = max(self._settings.wait, _CALM_MS)
        self._clock.run(ms, "calm", ms)
        if not self._clock.unspent or self._clock.next_timer < 50 + self._clock.unspent:
            self.load.realms.run_everywhere("letGo")

    def await_late_effects(self) -> None:
        """Runs the timers that presses have set, for --patience."""
        self._clock.run(self._settings.patience * 1000, "calm", self._settings.wait)

    def scroll(self) -> None:
        """After a press that has brought more to scroll to."""
        Explorer(self.load, self.calm, self._settings).explore(for_frames=False, clicks=False)

    @property
    def has_late_timers(self) -> bool:
        """False only if it is known to have none within --patience."""
        may_have_one = self._clock.next_timer <= self._patience or self.load.is_guarded  # we may have set one off
        return self._patience > 0 and may_have_one and not self._result.navigation

    def run_ahead(self) -> None:
        """For --patience, and on from each time that its timers bring new words."""
        patience = self._settings.patience * 1000
        self._run_ahead(self._patience, lambda passed: max(min(patience, _MOST_PATIENCE * patience - passed), 0))
        self._patience = 0

    def is_spared(self, step: IdleStep) -> bool:
        """Ask once for each step."""
        if not (self._outline and step.name in self.load.job.shortcuts and step.spares(self._outline)):
            return False
        self._result.spared |= {step.name}
        return True

    def show_on_a_phone(self, phone: IdleStep) -> None:
        self.load.guard(TIMER)
        with self._learning(phone):
            self.load.realms.run_everywhere("setAhead", True)
            self._tab.set_width(is_a_phone=True)
            self.load.run(self.load.frames()[0], "awaitWidth", PHONE_WIDTH)
            self._run_ahead(self._settings.wait)

    @contextmanager
    def _learning(self, step: IdleStep | None) -> Iterator[None]:
        """Tells `step` whether anything comes of what is done meanwhile."""
        if not (step and self._outline):
            yield
            return
        before, is_idle = self._effects(), False
        try:
            yield
            is_idle = self._effects() == before
        finally:
            step.learn(self._outline, is_idle)

    def _effects(self) -> tuple[object, ...]:
        """Counts all by which a page could gain text, a link or a doubt. A request that shows nothing is none."""
        load, observers = self.load, self.load.observers
        holds = sum(hold.asks_to_show for hold in observers.guard.holds)
        failures, waiting = observers.failures.report(), self._traffic.holding()
        return load.gains, load.realms.made, holds, len(self._result.links), load.posted, failures, waiting

    def _await_text(self) -> None:
        """A reader stays on a page that shows nothing yet, and then reads it as one that has just loaded."""
        load, is_bare = self.load, True

        def after_words(passed: float) -> float:
            nonlocal is_bare
            if not is_bare:
                return self._clock.unspent
            is_bare = bool(load.run(load.frames()[0], "isBare"))
            return max(min(self._patience, _MOST_PATIENCE * self._patience - passed), 0) if is_bare else wait

        wait = self._settings.wait
        if not load.is_guarded:
            load.keep_state()
        load.follows_bare_page = True
        self._run_ahead(self._patience, after_words)
        load.realms.run_everywhere("setAhead", False)
        load.follows_bare_page = False
        if is_bare:
            self._patience = 0
        if self._result.navigation:  # as with a redirect, the next page needs the cookies that this one has set
            load.keep_state()

    def _run_ahead(self, ms: float, after_words: Callable[[float], float] | None = None) -> None:
        load = self.load
        load.guard(TIMER)
        load.mute()
        stood_in = load.stood_in
        if not self._clock.run(ms, "ahead", self._settings.wait, after_words):
            self._result.gap = self._result.gap or UNFINISHED
        if load.stood_in > stood_in:
            self._statuses()

    def _start(self) -> None:
        """We hand the page over ourselves, so a tab that is slow to take it is at fault, not the page."""
        load, started, deadline = self.load, time.monotonic(), self.load.deadline
        load.deadline = min(deadline, started + _START_SECONDS)
        try:
            load.start()
            if not self._tab.devtools.until(lambda: load.committed, load.deadline):
                raise Overdue
        except Overdue:
            if time.monotonic() - started > RESCUE_SECONDS:
                raise Gone("the tab does not answer") from None
            raise
        load.deadline = deadline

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

    def _wait(self) -> None:
        """From the load, and again from the answer to anything new that the page asks for meanwhile."""
        wait = self._settings.wait
        if not self._clock.run(wait, "wait", wait):
            self._result.gap = self._result.gap or UNFINISHED

    def _await_element(self, selector: str) -> None:
        if self._has(selector) or self._result.navigation:
            return
        while not self._has(selector):
            if self.load.seconds_left < _LAST_SECONDS:
                self._result.gap = Gap(Reason.TIMEOUT, f"no element matched --wait-for {selector}")
                return
            self._tab.devtools.until(lambda: False, self._soon(0.05))
        self._wait()

    def _to_explore(self, statuses: list[Message]) -> bool:
        lazy_frame = self._settings.scroll and any(status["observes"] for status in statuses[1:])
        return bool(lazy_frame or any(status["scrolls"] or status["clicks"] for status in statuses))

    def _explore(self, for_frames: bool, scrolling: IdleStep | None) -> None:
        load, realms = self.load, self.load.realms.made
        if not load.is_guarded:
            load.keep_state()  # what comes of our scrolling is for this page alone
        load.guard(SCROLL)
        explorer = Explorer(load, self.calm, self._settings)
        if scrolling and self.is_spared(scrolling):
            if explorer.skims_in_vain(self._effects):
                return
            scrolling = None
        try:
            with self._learning(scrolling):
                explorer.explore(for_frames)
            if load.realms.made > realms:
                self._wait()
            load.observers.guard.note_unsent(has_brought_text=True, has_asked=True)
        except Endless as endless:
            self._result.gap = self._result.gap or Gap(Reason.SCROLL_LIMIT, str(endless))
        self._statuses()  # for what it may have come to want of its images

    def _statuses(self, is_first: bool = False) -> list[Message]:
        """Only the first look at a page asks whether it scrolls, and for its outline, which says nothing of frames."""
        may_be_spared = bool(self.load.job.shortcuts & {"scrolling", "phone"})
        compares = is_first and may_be_spared and len(self.load.frames()) == 1
        arguments = (is_first and bool(self._settings.scroll), self._settings.click, compares)
        statuses = list(filter(None, (self.load.run(each, "status", *arguments) for each in self.load.frames())))
        if not statuses:
            raise Refused("the browser showed no document")
        self.may_have_controls = any(status["presses"] for status in statuses)
        self.may_have_a_router = statuses[0]["presses"] or statuses[0]["routesItself"]
        self.hears_width = statuses[0]["width"] and not self._result.navigation
        if self.load.stood_in and any(status["watchesImages"] for status in statuses):
            raise Reload(replace(self.load.mode, images=True))
        return statuses

    def _has(self, selector: str) -> bool:
        return any(self.load.run(context, "has", selector) for context in self.load.frames())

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

    def _soon(self, seconds: float) -> float:
        if self.load.seconds_left <= 0:
            raise Overdue
        return min(time.monotonic() + seconds, self.load.deadline)
