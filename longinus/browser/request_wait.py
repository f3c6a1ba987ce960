"""How long a page's open requests, and its other work, may keep us waiting."""

from __future__ import annotations

import time

from longinus.browser import cores
from longinus.browser.load import Load

_SECONDS = 5.0  # in all, for one wait
_MORE_SECONDS = 10.0  # on a machine with no time to spare, where it is we who are slow and not the server
_YOUNG_SECONDS = 3.0  # a request older than this does not get those
_LAST_SECONDS = 1.0  # of a page's time, which are kept for reading it


class RequestWait:
    def __init__(self, load: Load) -> None:
        self._load, self._traffic = load, load.traffic
        self._left = _SECONDS

    def renew(self) -> None:
        """What is set off now has its own time to answer, unless something is stuck already."""
        self._traffic.begin_wait()
        if self._left > 0 or not self._traffic.holding():
            self._left = _SECONDS

    def spend(self, seconds: float) -> None:
        self._left -= seconds

    def give_up(self) -> None:
        """What is still open when its time is up must not use up that of the requests to come."""
        if not self.has_time():
            self._traffic.abandon()

    def __call__(self) -> bool:
        """Lets open requests answer. False if one is still open when they have had their time."""
        while self._traffic.holding() and self.has_time():
            started = time.monotonic()
            self._load.tab.devtools.until(lambda: not self._traffic.holding(), started + 0.05)
            self.spend(time.monotonic() - started)
        return not self._traffic.holding()

    def has_time(self) -> bool:
        if self._load.seconds_left < _LAST_SECONDS:
            return False
        if self._left > 0:
            return True
        old = self._traffic.holding(_YOUNG_SECONDS)
        is_stuck = old and len(old) == len(self._traffic.holding())
        return not is_stuck and self._left > -_MORE_SECONDS and cores.are_busy()
