"""Scrolls and clicks through a page and its frames, and lets each step's requests answer."""

from __future__ import annotations

from longinus.browser.load import Load
from longinus.browser.request_wait import RequestWait
from longinus.settings import Settings

_ROUNDS = 10  # of calming down again because the page asked for more
_PATIENCE_MS = 2000  # for a timer that a click or the end of a scroller set off


class Endless(Exception):
    """Scrolling or clicking reached a limit before it reached an end."""


class Explorer:
    def __init__(self, load: Load, await_requests: RequestWait, settings: Settings) -> None:
        self._load, self._traffic, self._await_requests, self._settings = load, load.traffic, await_requests, settings

    def explore(self, for_frames: bool) -> None:
        """`for_frames`: the page is scrolled for the sake of its frames, even if it does not care itself."""
        self._load.exploring = True
        done: set[int] = set()
        # Scrolling can bring new frames.
        while todo := [context for context in self._load.frames() if context not in done]:
            done.add(todo[0])
            self._scroll(todo[0], for_frames and len(done) == 1)
            while self._settings.click and self._load.run(todo[0], "clickStep", self._settings.click):
                self._calm(todo[0], None)
                self._scroll(todo[0], False)
                self._check_time()

    def _scroll(self, context: int, for_frames: bool) -> None:
        while limit := self._settings.scroll:
            requests = self._traffic.requests
            step = self._load.run(context, "scrollStep", for_frames, max(self._settings.wait, 100))
            if not step or not step["moved"]:
                return
            if step["growths"] >= limit:
                raise Endless(f"it was still growing after {limit} times; --scroll allows more")
            self._calm(context, None if step["atEnd"] else requests)
            self._check_time()

    def _calm(self, context: int, requests: int | None) -> None:
        """Lets the page finish what a step set off, if it asked for anything since there were `requests`."""
        for _ in range(_ROUNDS):
            if requests == self._traffic.requests:
                return
            requests = self._traffic.requests
            self._await_requests.renew()
            self._await_requests()
            self._load.run(context, "calm", max(self._settings.wait, _PATIENCE_MS))

    def _check_time(self) -> None:
        if self._load.seconds_left < 1 + self._settings.wait / 1000:
            raise Endless("there was more to scroll or click when its time ran out; --timeout allows more")
