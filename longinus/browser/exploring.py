"""Scrolls and clicks through a page and its frames, and lets each step's requests answer."""

from __future__ import annotations

from collections.abc import Callable

from longinus.browser.job import Shown
from longinus.browser.load import Load, snapshot_of
from longinus.browser.presses.guard import CLICK, SCROLL
from longinus.settings import Settings

_LEAST_STEP_MS = 100  # that a page gets after each move


class Endless(Exception):
    """Scrolling or clicking reached a limit before it reached an end."""


class Explorer:
    def __init__(self, load: Load, calm: Callable[[], None], settings: Settings) -> None:
        self._load, self._traffic, self._calm, self._settings = load, load.traffic, calm, settings
        self._step_ms = max(settings.wait, _LEAST_STEP_MS)

    def explore(self, for_frames: bool, clicks: bool = True) -> None:
        """`for_frames`: the page is scrolled for the sake of its frames, even if it does not care itself."""
        self._load.guard()
        done: set[int] = set()
        # Scrolling can bring new frames.
        while todo := [context for context in self._load.frames() if context not in done]:
            done.add(todo[0])
            self._scroll(todo[0], for_frames and len(done) == 1)
            if clicks and self._settings.click:
                self._click(todo[0], self._settings.click)

    def skims_in_vain(self, effects: Callable[[], object]) -> bool:
        """Shows a page its end, and each place that it has measured. True if its `effects` stay as they were.

        Pages that look alike may differ in whether their list goes on, so even a spared one gets this much.
        """
        page, before = self._load.frames()[0], effects()
        self._load.run(page, "skim", self._step_ms)
        self._calm()
        while effects() == before:
            if not self._load.run(page, "skimOn", self._step_ms):
                return True
            self._calm()
        return False

    def _click(self, context: int, selector: str) -> None:
        load, labels = self._load, list[str]()
        if not load.result.unclicked and load.run(context, "has", selector):
            load.result.unclicked = [snapshot_of(each) for frame in load.frames() if (each := load.run(frame, "look"))]
        while label := self._click_once(context, selector):
            self._scroll(context, False)
            if (brought := load.run(context, "takeMarkup")) and brought["markup"]:
                load.extend()
                labels.append(str(label))
                markup = "<br>".join(map(str, brought["markup"]))
                load.result.findings.shown.append(Shown(str(brought["url"]), markup, tuple(labels)))
            self._check_time()

    def _click_once(self, context: int, selector: str) -> str | None:
        """The user has named it, so it may send anything, and the cookies that it gets are the hunt's."""
        load = self._load
        if not load.run(context, "has", selector):
            return None
        load.guard(CLICK)
        if label := load.run(context, "clickStep", selector):
            self._calm()
            load.keep_state()
        load.guard(SCROLL)
        return str(label) if label else None

    def _scroll(self, context: int, for_frames: bool) -> None:
        texts = 0
        while limit := self._settings.scroll:
            requests = self._traffic.requests
            step = self._load.run(context, "scrollStep", for_frames, self._step_ms)
            if not step or not step["moved"]:
                return
            if step["texts"] > texts:
                texts = step["texts"]
                self._load.extend()
            if step["growths"] >= limit:
                raise Endless(f"it was still growing after {limit} times; --scroll allows more")
            if step["atEnd"] or not step["isCalm"] or self._traffic.requests > requests:
                self._calm()
            self._check_time()

    def _check_time(self) -> None:
        if self._load.seconds_left < 1 + self._settings.wait / 1000:
            raise Endless("there was more to scroll or click when its time ran out; --timeout allows more")
