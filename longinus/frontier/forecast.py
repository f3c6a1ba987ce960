"""How much of a hunt is left, by its recent pace and under its limits. It knows only of the pages that it has met."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from longinus.model import Progress

_WINDOW = 60  # seconds over which the pace is taken
_LEAST_SECONDS = 1  # before a pace is known
_INTERVAL = 0.25  # seconds between two forecasts, at the least
_SHARE_OF_TIME = 0.02  # that counting the pages may take


class Done(NamedTuple):
    """The visits of this run so far."""

    seconds: float
    fetched: int  # also those that still wait for the browser, or are in it
    ended: int
    rendered: int


def forecast(then: Done, now: Done, pages: int, most_seconds: float = math.inf) -> Progress:
    """`pages` have not ended, and the hunt may go on for `most_seconds`."""
    seconds, ended, in_hand = now.seconds - then.seconds, now.ended - then.ended, now.fetched - now.ended
    is_known = seconds >= _LEAST_SECONDS and ended > 0
    if is_known and most_seconds < math.inf:
        pages = min(pages, round(most_seconds * ended / seconds))
    share = (now.rendered - then.rendered) / ended if ended else now.rendered / max(now.ended, 1)
    to_fetch, to_render = max(pages - in_hand, 0), round(pages * share)
    if not is_known:
        return Progress(pages, None, to_fetch, None, to_render, None)
    left = round(min(pages * seconds / ended, most_seconds), 1)
    fetching = min(round(to_fetch * seconds / max(now.fetched - then.fetched, ended), 1), left)
    return Progress(pages, left, to_fetch, fetching, to_render, left if to_render else 0)


class Forecaster:
    def __init__(self, pages_left: Callable[[], int], max_seconds: float | None) -> None:
        self._pages_left, self._max_seconds = pages_left, max_seconds or math.inf
        self._started, self._due = time.monotonic(), 0.0
        self._past: deque[Done] = deque()
        self.progress = Progress()  # for any thread
        self.seconds_of_work = 0.0  # that are left, whatever --max-seconds says

    def note(self, fetched: int, ended: int, rendered: int) -> bool:
        """Call it often. True if it has made a new forecast."""
        if (at := time.monotonic()) < self._due:
            return False
        now, past = Done(at - self._started, fetched, ended, rendered), self._past
        if past and not past[-1].ended:  # the wait for the first page, which starts the browser, is not the pace
            past.clear()
        past.append(now)
        while len(past) > 1 and past[1].seconds < now.seconds - _WINDOW and past[1].ended < ended:
            past.popleft()
        pages = self._pages_left()
        self.progress = forecast(past[0], now, pages, max(self._max_seconds - now.seconds, 0))
        self.seconds_of_work = forecast(past[0], now, pages).seconds_left or 0
        self._due = at + max(_INTERVAL, (time.monotonic() - at) / _SHARE_OF_TIME)
        return True
