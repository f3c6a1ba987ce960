"""Which controls of a site's header, menu and footer have proved to bring nothing, and need no press on each page."""

from __future__ import annotations

import threading
from collections import Counter

from longinus.browser.presses.control import CHECK_EVERY, Control
from longinus.rules.controls import PAGERS, Purpose

_PAGES = 3  # on which a control must have brought nothing
_MOST = 2000  # controls of one site

_Name = tuple[str, ...]


class SharedControls:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle_on: dict[_Name, set[str]] = {}  # pages
        self._fruitful: set[_Name] = set()
        self._spared = Counter[_Name]()

    def spares(self, control: Control) -> bool:
        """Whether this page may go without a press of it. Ask once for each page."""
        name = _name(control)
        with self._lock:
            if not _may_be_shared(control) or name in self._fruitful or len(self._idle_on.get(name, ())) < _PAGES:
                return False
            self._spared[name] += 1
            return self._spared[name] % CHECK_EVERY != 0

    def learn(self, url: str, control: Control, is_idle: bool) -> None:
        """`is_idle`: neither it nor what lies behind it has made a request, or added text or a link."""
        name = _name(control)
        with self._lock:
            if not _may_be_shared(control) or (len(self._idle_on) >= _MOST and name not in self._idle_on):
                return
            pages = self._idle_on.setdefault(name, set())
            if not is_idle:
                self._fruitful.add(name)
            elif len(pages) < _PAGES:
                pages.add(url)


def _name(control: Control) -> _Name:
    facts = control.facts
    labels = ("", "") if facts.role == "combobox" else (facts.label, facts.spoken)  # it shows the page's own choice
    return facts.kind, *labels, control.purpose.name, facts.selector, str(control.key[-1])


def _may_be_shared(control: Control) -> bool:
    """Pagers and tabs often stand in a `nav`, and a banner may have to be closed on each page."""
    return control.facts.shared and control.purpose not in (*PAGERS, Purpose.TAB, Purpose.DISMISS)
