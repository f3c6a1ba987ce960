"""Spares a page the steps that have brought nothing on pages like it: scrolling, and showing it at a phone's width.

A page's *outline* has its sorts of element, its scripts, and the code that listens to scrolling or to its width.
"""

from __future__ import annotations

import threading
from collections import Counter
from dataclasses import dataclass, field

from longinus.browser.presses.shared_controls import SharedControls
from longinus.task import Shortcut

_PAGES = 3  # with each part of an outline, on which the step must have brought nothing
_CHECK_EVERY = 20  # of the pages that could be spared, one in so many is not
_MOST_PARTS, _MOST_SUSPECTS = 20_000, 100  # of one site

Outline = frozenset[str]


class IdleStep:
    """What one step has brought on the pages of one site. For all threads."""

    def __init__(self, name: Shortcut) -> None:
        self.name = name
        self._lock = threading.Lock()
        self._idle_pages: Counter[str] = Counter()  # for each part
        self._suspects: set[Outline] = set()  # for each page where it brought something, the parts that may be why
        self._asked = 0
        self._is_given_up = False
        self.is_refuted = False  # it has brought something on a page like those that were spared

    def spares(self, outline: Outline) -> bool:
        """Ask once for each page."""
        with self._lock:
            if self._is_given_up or self._unproven(outline):
                return False
            self._asked += 1
            return self._asked % _CHECK_EVERY != 0

    def learn(self, outline: Outline, is_idle: bool) -> None:
        """From a page that was not spared."""
        with self._lock:
            if is_idle:
                # A feed's last page has all the parts of its first. So one suspect always stays.
                self._suspects = {each - outline or each for each in self._suspects}
                self._idle_pages.update(outline.difference(*self._suspects))
            elif suspects := self._unproven(outline):
                self._suspects.add(suspects)
            else:
                self._is_given_up = True
                self.is_refuted |= self._asked > 0
            self._is_given_up |= len(self._idle_pages) > _MOST_PARTS or len(self._suspects) > _MOST_SUSPECTS

    def _unproven(self, outline: Outline) -> Outline:
        return frozenset(part for part in outline if self._idle_pages[part] < _PAGES)


@dataclass(frozen=True)
class SiteSparing:
    """All that the pages of one site may be spared."""

    scrolling: IdleStep = field(default_factory=lambda: IdleStep("scrolling"))
    phone: IdleStep = field(default_factory=lambda: IdleStep("phone"))
    controls: SharedControls = field(default_factory=SharedControls)

    @property
    def refuted(self) -> frozenset[Shortcut]:
        return frozenset(each.name for each in (self.scrolling, self.phone, self.controls) if each.is_refuted)
