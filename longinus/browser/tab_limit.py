"""How many tabs may work at once. A new tab starts cold, and costs several pages' time, so there are only as many as
keep the cores busy."""

from __future__ import annotations

from longinus.browser.cores import IdleMeter
from longinus.settings import CORES

_LEAST = CORES + 1
_MUCH_IDLE, _NEVER_IDLE = 0.15, 0.02  # shares of the cores' time


class TabLimit:
    def __init__(self, most: int) -> None:
        self._most = most
        self._meter = IdleMeter()
        self.tabs = min(_LEAST, most)

    def ignore_the_past(self) -> None:
        """More tabs would not have helped until now: no page was waiting, or the browser was starting."""
        self._meter.restart()

    def adjust(self) -> None:
        if (idle := self._meter.read()) is not None:
            self.tabs = min(next_limit(self.tabs, idle), self._most)


def next_limit(tabs: int, idle: float) -> int:
    """`idle` is the share of time for which so many tabs have left the cores idle. The limit doubles at most."""
    if idle > _MUCH_IDLE:
        return round(tabs / max(1 - idle, 0.5))
    return max(tabs - 1, _LEAST) if idle < _NEVER_IDLE else tabs
