"""Which controls of a site's header, menu and footer have proved to bring nothing, and need no press on each page."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterable

from longinus.browser.presses.control import CHECK_EVERY, Control, Key
from longinus.rules.controls import PAGERS, Purpose
from longinus.task import Shortcut

_PAGES = 3  # on which a control must have brought nothing
_LIKES = 8  # controls of one sort that must have brought nothing, as the sections of a menu do, to spare all of it
_MOST = 2000  # controls of one site

_Name = tuple[str, ...]


class SharedControls:
    name: Shortcut = "controls"

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle_on: dict[_Name, set[str]] = {}  # pages
        self._fruitful: set[_Name] = set()
        self._idle_likes: dict[_Name, set[_Name]] = {}  # by sort
        self._spared: set[_Name] = set()
        self._pages = 0
        self.is_refuted = False  # a control has brought news, which was spared on other pages

    def checks_among(self, controls: Iterable[Control]) -> set[Key]:
        """Those of a page's controls that are not to be spared. Ask once for each page.

        One page in ten has some: all that were only spared for their sort, and in turn one of each sort of the rest.
        """
        with self._lock:
            self._pages += 1
            turn, is_between_checks = divmod(self._pages, CHECK_EVERY)
        checks, proven = set[Key](), defaultdict[_Name, list[Key]](list)
        for control in () if is_between_checks else controls:
            if len(self._idle_on.get(_name(control), ())) >= _PAGES:
                proven[_sort(control)].append(control.key)
            else:
                checks.add(control.key)
        return checks | {keys[turn % len(keys)] for keys in proven.values()}

    def spares(self, control: Control) -> bool:
        name, sort = _name(control), _sort(control)
        if not _may_be_shared(control) or name in self._fruitful:
            return False
        is_of_an_idle_sort = sort not in self._fruitful and len(self._idle_likes.get(sort, ())) >= _LIKES
        is_spared = is_of_an_idle_sort or len(self._idle_on.get(name, ())) >= _PAGES
        if is_spared and len(self._spared) < _MOST:
            self._spared.add(name)
        return is_spared

    def note_news(self, control: Control) -> None:
        """It, or what lies behind it, has brought text or a link."""
        self.is_refuted |= _name(control) in self._spared

    def learn(self, url: str, control: Control, is_idle: bool) -> None:
        """`is_idle`: neither it nor what lies behind it has made a request, or added text or a link."""
        self.learn_of_its_sort(control, is_idle)
        name = _name(control)
        with self._lock:
            has_room = len(self._idle_on) < _MOST or name in self._idle_on
            if is_idle and has_room and _may_be_shared(control) and len(self._idle_on.get(name, ())) < _PAGES:
                self._idle_on.setdefault(name, set()).add(url)

    def learn_of_its_sort(self, control: Control, is_idle: bool) -> None:
        name, sort = _name(control), _sort(control)
        if not _may_be_shared(control):
            return
        with self._lock:
            if not is_idle:
                self._fruitful.update((name, sort))
            elif len(self._idle_likes) < _MOST and len(self._idle_likes.get(sort, ())) < _LIKES:
                self._idle_likes.setdefault(sort, set()).add(name)


def _sort(control: Control) -> _Name:
    """Without a class, that controls look alike says nothing."""
    return _name(control) if control.facts.kind.endswith(".") else (control.facts.kind, control.purpose.name)


def _name(control: Control) -> _Name:
    facts = control.facts
    labels = ("", "") if facts.role == "combobox" else (facts.label, facts.spoken)  # it shows the page's own choice
    return facts.kind, *labels, control.purpose.name, facts.selector, str(control.key[-1])


def _may_be_shared(control: Control) -> bool:
    """Pagers and tabs often stand in a `nav`, and a banner may have to be closed on each page."""
    return control.facts.shared and control.purpose not in (*PAGERS, Purpose.TAB, Purpose.DISMISS)
