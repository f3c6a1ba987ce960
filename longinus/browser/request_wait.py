"""How long a page's open requests may keep us waiting."""

from __future__ import annotations

import time

import psutil

from longinus.browser.load import Load

_SECONDS = 5.0  # in all
_MORE_SECONDS = 10.0  # on a machine with no time to spare, where it is we who are slow and not the server
_YOUNG_SECONDS = 3.0  # only a request newer than this gets those


class RequestWait:
    def __init__(self, load: Load, end: float) -> None:
        self._traffic, self._devtools, self._end = load.traffic, load.tab.devtools, end
        self._left = _SECONDS
        self._cpu = None if load.mode.virtual else psutil.cpu_times()

    def renew(self) -> None:
        """What we set off has its own time to answer, unless something is stuck already."""
        if self._left > 0:
            self._left = _SECONDS

    def afresh(self) -> None:
        """As a call, for what a press has set off. A request that does not answer in its time is given up."""
        self._left = _SECONDS
        if not self():
            self._traffic.abandon()

    def __call__(self) -> bool:
        """Lets open requests answer. False if one is still open when they have had their time."""
        while self._traffic.holding() and (started := time.monotonic()) < self._end and self._has_time():
            self._devtools.until(lambda: not self._traffic.holding(), min(self._end, started + 0.1))
            self._left -= time.monotonic() - started
        return not self._traffic.holding()

    def _has_time(self) -> bool:
        if self._left > 0:
            return True
        young = len(self._traffic.holding()) > len(self._traffic.holding(_YOUNG_SECONDS))
        if not young or not self._cpu or self._left < -_MORE_SECONDS:
            return False
        cpu = psutil.cpu_times()
        return cpu.idle - self._cpu.idle < 0.1 * (sum(cpu) - sum(self._cpu))
