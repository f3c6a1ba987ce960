"""The browser's tabs, shared by the workers. The browser starts when a page first needs it, and again if it dies."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import IntEnum

from longinus import machine, urls
from longinus.browser.devtools import Gone, Refused
from longinus.browser.job import Job, Mode, Rendered
from longinus.browser.launch import Browser
from longinus.browser.load import Load
from longinus.browser.observers import Observers
from longinus.browser.page import PageReader
from longinus.browser.route import KeptDocument, SiteMap
from longinus.browser.site_profile import SiteProfile
from longinus.browser.sparing import SiteSparing
from longinus.browser.tab import Tab, TabKind
from longinus.browser.tab_limit import TabLimit
from longinus.browser.wait import Reload
from longinus.model import Gap, LonginusError, Reason, Unreadable
from longinus.settings import Settings

_GIVING_WAY_SECONDS = 2.0

log = logging.getLogger("longinus")


class _Outgrown(Exception):
    """A page's tab was ended for the memory that it took."""


class _Fitness(IntEnum):
    """Of a tab for a page, by the document that it holds."""

    WANTED_BY_OTHERS = 0
    EMPTY = 1
    HAS_A_ROUTER = 2
    HAS_A_LINK = 3


class Pool:
    def __init__(self, settings: Settings, signed_in: bool) -> None:
        self._settings, self._signed_in = settings, signed_in
        self._limit = TabLimit(settings.threads)
        self._most_open = min(max(settings.threads, 2), machine.room_for_tabs())
        self._profiles: dict[str, SiteProfile] = {}
        self._sparing: dict[str, SiteSparing] = {}
        self._idle: list[Tab] = []
        self._documents: dict[Tab, KeptDocument] = {}
        self._site_map = SiteMap()
        self._waiting: list[Job] = []
        self._working = 0
        self._wanted_alone = 0
        self._alone = self._closed = False
        self._changed = threading.Condition()
        self._launching = threading.Lock()
        self._browser: Browser | None = None
        self._failure: LonginusError | None = None

    def render(self, job: Job) -> Rendered:
        """Raises `Unreadable` for a bad page, and `LonginusError` if there is no browser."""
        lapse = machine.last_lapse()
        try:
            rendered = self._render(job, laid_out=True)
        except _Outgrown:
            rendered = self._render_heavy(job)
        if machine.last_lapse() != lapse:
            rendered.gap = Gap(Reason.RESOURCE, f"some of its requests may have failed: {machine.last_lapse().why}")
            rendered.retry = True
        return rendered

    def _render_heavy(self, job: Job) -> Rendered:
        """Most of the memory of a very long page goes to its layout, which its text does not need."""
        try:
            rendered, less = self._render(job, laid_out=False), "it was not laid out or scrolled"
        except _Outgrown:
            rendered, less = Rendered(), "only its source was read"
        detail = f"it takes over {self._settings.max_memory:g} MB in the browser, so {less}; --max-memory allows more"
        return replace(rendered, gap=Gap(Reason.TOO_LARGE, detail), retry=False)

    def _render(self, job: Job, laid_out: bool) -> Rendered:
        fresh = job.alone or not laid_out
        site = urls.split(job.url).site
        profile = self._profiles.setdefault(site, SiteProfile())
        sparing = self._sparing.setdefault(site, SiteSparing())
        seconds, kind = job.seconds, TabKind(site, job.proxy, bool(job.marks))
        careful = Mode(images=bool(job.marks), distrusted=profile.distrusted)
        try:
            while True:
                with self._tab(kind, job, fresh) as tab:
                    outgrown, fresh_tab = tab.browser.outgrown_tabs, tab.is_new
                    mode = replace(careful, images=careful.images or profile.images)
                    deadline = time.monotonic() + seconds  # the wait for a tab is not the page's doing
                    try:
                        if not laid_out:
                            tab.do_without_layout()
                        job = replace(job, shortcuts=job.shortcuts - sparing.refuted)
                        if job.route and not job.route.is_still_wanted():
                            job = replace(job, route=None)
                        load = Load(tab, job, mode, deadline, Observers(job, self._settings.max_bytes))
                        rendered = self._read(load, sparing)
                        # It may have been spared the very thing that has just proved to bring something.
                        if rendered.spared.isdisjoint(rendered.refuted):
                            return rendered
                        log.debug("Reading %s again, since what it was spared has brought text", job.url)
                    except Reload as reload:
                        log.debug("Loading %s again: %s", job.url, reload.mode)
                        careful, seconds = reload.mode, deadline - time.monotonic()
                    except Gone:  # nor is the wait for a dead one, so the page keeps its seconds
                        if tab.browser.outgrown_tabs > outgrown:
                            if fresh_tab:
                                raise _Outgrown from None
                            fresh = True  # earlier pages may have filled it
                            continue
                        if fresh_tab or fresh:
                            raise
                        fresh = True  # an earlier page may have left it dead
                    profile.fell_short(careful)
        except (Gone, Refused) as error:
            why = machine.shortage(browser_runs=True)
            raise Unreadable(Reason.CRASH, f"{error}; {why}" if why else str(error), retry=True) from None

    def _read(self, load: Load, sparing: SiteSparing) -> Rendered:
        reader = PageReader(load, self._settings, sparing, self._site_map, self._documents.pop(load.tab, None))
        rendered = reader.read()
        if reader.kept:
            self._documents[load.tab] = reader.kept
        return rendered

    @contextmanager
    def _tab(self, kind: TabKind, job: Job, fresh: bool) -> Iterator[Tab]:
        with self._changed:
            self._await_turn(job)
            self._working += 1
            self._alone = job.alone
            alike = (tab for tab in reversed(self._idle) if tab.kind == kind and not fresh)
            if tab := max(alike, key=lambda tab: self._fitness(tab, job), default=None):
                self._idle.remove(tab)
            surplus = [self._idle.pop(0) for _ in self._idle[max(int(self._most_open) - self._working, 0) :]]
            self._changed.notify_all()
        try:
            for each in surplus:
                self._close(each)
            tab = tab or self._new_tab(kind)
            yield tab
        finally:
            if tab and not tab.reusable:
                self._close(tab)
            with self._changed:
                self._working -= 1
                self._alone = False
                if tab and tab.reusable and not self._closed:
                    self._idle.append(tab)
                self._changed.notify_all()

    def _await_turn(self, job: Job) -> None:
        self._wanted_alone += job.alone
        if not self._waiting:
            self._limit.ignore_the_past()
        self._waiting.append(job)
        patience = time.monotonic() + _GIVING_WAY_SECONDS
        while not self._closed:
            if self._has_room(job.alone) and not (time.monotonic() < patience and self._gives_way(job)):
                break
            self._changed.wait(0.25)
        self._waiting = [each for each in self._waiting if each is not job]
        self._wanted_alone -= job.alone

    def _gives_way(self, job: Job) -> bool:
        """To a page that an idle document has a link to, if none has a link to this one."""

        def is_linked(page: Job) -> bool:
            return any(self._fitness(tab, page) == _Fitness.HAS_A_LINK for tab in self._idle)

        return bool(job.route and job.route.ways) and not is_linked(job) and any(map(is_linked, self._waiting))

    def _fitness(self, tab: Tab, job: Job) -> _Fitness:
        if not (document := self._documents.get(tab)) or not document.is_wanted:
            return _Fitness.EMPTY
        if not document.may_lead_to(job):
            return _Fitness.WANTED_BY_OTHERS
        return _Fitness.HAS_A_LINK if document.has_a_link_to(job.url) else _Fitness.HAS_A_ROUTER

    def _close(self, tab: Tab) -> None:
        if document := self._documents.pop(tab, None):
            document.load.dispose()
        tab.close()

    def _has_room(self, alone: bool) -> bool:
        if alone:
            return not self._working
        if self._alone or self._wanted_alone or self._working + 1 > self._most_open:
            return False
        if self._launching.locked():
            self._limit.ignore_the_past()
        self._limit.adjust()
        return self._working < self._limit.tabs

    def _new_tab(self, kind: TabKind) -> Tab:
        browser = self._running()
        try:
            return Tab(browser, kind, self._settings)
        except Gone:
            return Tab(self._running(instead_of=browser), kind, self._settings)

    def _running(self, instead_of: Browser | None = None) -> Browser:
        with self._launching:
            if self._failure:
                raise self._failure
            if self._browser and self._browser is not instead_of:
                return self._browser
            for last_try in (instead_of is None, True):
                self._end_browser()
                with self._changed:
                    if self._closed:
                        raise Gone("the hunt has stopped")
                    self._browser = browser = Browser(self._settings.max_memory, self._signed_in)
                try:
                    browser.launch_for_tabs(self._settings)
                    break
                except LonginusError as error:
                    if last_try:
                        self._failure = error
                        raise
            return browser

    def _end_browser(self) -> None:
        with self._changed:
            browser, self._browser = self._browser, None
            # To let go of a tab would send the requests that it holds, so these end with their browser.
            for tab in self._idle:
                self._documents.pop(tab, None)
            self._idle.clear()
        if browser:
            browser.close()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._end_browser()
