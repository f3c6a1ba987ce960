"""What a site's router has proved so far, and whether it is worth another try."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from longinus.browser.job import Way

_CHECK_EVERY = 20  # routed pages. One of them is loaded as well.
_EARLY_CHECK = 5  # so that a small site has one too
# A try that fails costs about a third of a load, and one that succeeds saves two thirds.
_FIRST_CREDIT, _MOST_CREDIT, _EARNED = 3, 12, 2
_FREE_TRIES = 8  # with no link at hand. They say little of a site whose menu is folded.
_FIRST_PAUSE = 25  # pages that are only loaded, once the credit is spent. Each pause is twice the last.
_MOST_LINES = 20_000

# Whatever may keep a routed page from being whole: a script or a frame of its source, the way by which it was
# reached, a control that was pressed on an earlier page, or a keyword in its code.
Risk = Hashable


class SiteRouter:
    """For all threads."""

    def __init__(self) -> None:
        self._lock = threading.Condition()
        self.is_refuted = False
        self.common: set[str] = set()  # lines that more than one loaded page had
        self.seen: set[str] = set()  # lines that any had
        self._everywhere: frozenset[Risk] | None = None  # in every source so far
        self._harmless: set[Risk] = set()
        self._harmful: set[Risk] = set()
        self._on_trial: set[Risk] = set()  # a page with these is being loaded
        self._way_credit = Counter({Way.DETOUR: _FIRST_CREDIT})
        self._credit, self._pause, self._paused = _FIRST_CREDIT, _FIRST_PAUSE, 0
        self._routed = 0
        self._owes_a_check = False

    def wants_a_try(self) -> bool:
        """Ask once for each page."""
        with self._lock:
            if self._credit <= 0:
                self._paused += 1
                if self._paused > self._pause:
                    self._credit, self._pause, self._paused = 1, self._pause * 2, 0
            return self.is_worth_a_try()

    def is_worth_a_try(self) -> bool:
        return self._credit > 0 and not self.is_refuted

    def ways(self, in_source: frozenset[Risk]) -> tuple[Way, ...]:
        """Those to try for a page, in order. The last two are safe only where links have shown a router."""
        with self._lock:
            self._everywhere = in_source if self._everywhere is None else self._everywhere & in_source
            if in_source & self._harmful:
                return ()
            ways = list(Way) if Way.LINK in self._harmless else [Way.LINK, Way.NEW_LINK]
            usable = (way for way in ways if way is Way.LINK or self._way_credit[way] >= 0)
            return tuple(way for way in usable if way not in self._harmful)

    def note_loaded(self, lines: set[str]) -> None:
        with self._lock:
            self.common |= lines & self.seen
            if len(self.seen) < _MOST_LINES:
                self.seen |= lines

    def note_try(self, way: Way, has_worked: bool) -> None:
        change = _EARNED if has_worked else -1
        with self._lock:
            self._way_credit[way] = min(self._way_credit[way] + change, _MOST_CREDIT)
            if way is Way.HISTORY:  # it is tried only when a new link has not been taken
                self._way_credit[Way.NEW_LINK] -= 1
            is_free = Way.LINK in self._harmless or self._way_credit[way] >= -_FREE_TRIES
            if has_worked or way is Way.LINK or not is_free:
                self._credit = min(self._credit + change, _MOST_CREDIT)

    def is_harmful(self, risks: frozenset[Risk]) -> bool:
        return not risks.isdisjoint(self._harmful)

    @contextmanager
    def check(self, risks: frozenset[Risk], seconds: float) -> Iterator[bool]:
        """Whether a routed page must be loaded too, which is to be done meanwhile. Ask once for each.

        If another page is being loaded for the same risks, its outcome is awaited.
        """
        with self._lock:
            self._lock.wait_for(lambda: risks.isdisjoint(self._on_trial), seconds)
            unproven = risks - self._harmless
            self._on_trial |= unproven
            is_needed = bool(unproven) or self.is_refuted or self._is_due_a_check()
        try:
            yield is_needed
        finally:
            with self._lock:
                self._on_trial -= unproven
                self._lock.notify_all()

    def _is_due_a_check(self) -> bool:
        self._routed += 1
        is_due = self._owes_a_check or self._routed == _EARLY_CHECK or self._routed % _CHECK_EVERY == 0
        self._owes_a_check = False
        return is_due

    def confirm(self, risks: frozenset[Risk]) -> None:
        """A page with these risks was the same when it was loaded."""
        with self._lock:
            self._harmless |= risks - self._harmful

    def blame(self, risks: frozenset[Risk]) -> None:
        """A page with these risks was not the same. If none of them is new, no routed page can be trusted."""
        with self._lock:
            new = risks - self._harmless - (self._everywhere or frozenset())
            suspects = {each for each in new if not isinstance(each, Way)} or new
            self._harmful |= suspects
            self._owes_a_check = True
            self.is_refuted |= not suspects or Way.LINK in suspects
