"""One page in one tab, from its load to the tab's clean-up: wait, take what it shows, press, leave."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from longinus import urls
from longinus.browser.devtools import Gone, Message, Overdue, Refused
from longinus.browser.job import BLANK, Arrival, Job, Mark, Navigation, Rendered, Served, Snapshot, Way
from longinus.browser.load import Load, snapshot_of
from longinus.browser.observers import Observers
from longinus.browser.pictures import take_picture
from longinus.browser.presses.guard import PAGE
from longinus.browser.presses.presser import Presser
from longinus.browser.presses.shared_controls import SharedControls
from longinus.browser.route import KeptDocument, SiteMap, is_fit_to_keep
from longinus.browser.sparing import SiteSparing
from longinus.browser.wait import RESCUE_SECONDS, UNFINISHED, PageWait
from longinus.model import Gap, Reason, Unreadable
from longinus.settings import Settings

_LEAVING_SECONDS = 5.0  # for an earlier page to end, before its tab is given up

log = logging.getLogger("longinus")


class PageReader:
    def __init__(
        self, load: Load, settings: Settings, sparing: SiteSparing, site_map: SiteMap, document: KeptDocument | None
    ) -> None:
        """`document` is what the tab still holds of an earlier page."""
        self._settings, self._sparing = settings, sparing
        self._tab, self._job, self._result = load.tab, load.job, load.result
        self._page = PageWait(load, settings)  # of the latest load: presses may need several
        self._presser: Presser | None = None
        self._site_map, self._document = site_map, document
        self._needs_a_phone = False
        self._may_keep = self._job.route is not None
        self.kept: KeptDocument | None = None  # what the tab holds at the end

    def read(self) -> Rendered:
        self._tab.spoiled = True
        try:
            self._come_to_page()
            self._presser = self._new_presser()
            self._needs_a_phone = self._page.hears_width and not self._page.is_spared(self._sparing.phone)
            if self._may_keep and not (self._page.may_have_a_router or self._page.has_late_timers):
                self._may_keep = False  # no script would hear a click on its links, which is as good as a try
                self._result.arrival = self._result.arrival or Arrival(Way.LINK)
            if self._job.marks:
                self._take_pictures()
            elif self._may_keep or self._presser or self._page.has_late_timers or self._needs_a_phone:
                self._take("look")
                self._go_on()
            else:
                self._clean_up(self._take("finish"))
            if self._presser is not None:
                self._result.findings.add(self._presser.findings)
        except Overdue:
            self._rescue()
        finally:
            if self._page.load.is_guarded and self._tab.spoiled:
                self._page.load.dispose()
        self._result.refuted = self._sparing.refuted
        self._result.activity = self._page.load.observers.activity()
        return self._result

    def _come_to_page(self) -> None:
        """By the router of the tab's document if that works, and else by a load."""
        unstarted, document, arrival = self._page, self._document, None
        if document:
            if (arrival := self._route(document, unstarted.load)) and arrival.has_come:
                return
            document.load.deadline = time.monotonic() + _LEAVING_SECONDS
            with suppress(Overdue, Refused):
                self._finish()
            if self._tab.spoiled:
                raise Gone("the tab's last page would not go")
            self._tab.spoiled = True
            unstarted = PageWait(self._load_anew(unstarted.load), self._settings)
        self._page, self._result, self._document = unstarted, unstarted.load.result, None
        self._result.arrival = arrival
        self._page.live_through(self._sparing.scrolling)

    def _route(self, document: KeptDocument, unstarted: Load) -> Arrival | None:
        self._page = PageWait(document.load, self._settings)
        if not (self._job.route and document.may_lead_to(self._job) and document.suits(unstarted.mode)):
            return None
        document.load.deadline = unstarted.deadline
        try:
            if stopover := document.stopover_for(self._job):
                # Nothing that the page in between does is this page's activity.
                job = replace(self._job, url=stopover, reply=BLANK)
                arrival = self._lead(document, job, Observers(job, self._settings.max_bytes), (Way.LINK,))
                if arrival.has_come:
                    arrival = self._lead(document, self._job, unstarted.observers, (Way.LINK,))
                arrival = arrival._replace(way=Way.DETOUR)
            else:
                arrival = self._lead(document, self._job, unstarted.observers, self._job.route.ways)
        except (Overdue, Refused) as error:
            log.debug("The router did not come to %s: %r", self._job.url, error)
            return Arrival(self._job.route.ways[0])
        if arrival.has_come:
            self._result = document.load.result
            self._result.arrival = arrival
            self._page.look_around(self._sparing.scrolling)
        return arrival

    def _lead(self, document: KeptDocument, job: Job, observers: Observers, ways: tuple[Way, ...]) -> Arrival:
        document.turn_to(job, observers)
        self._page = PageWait(document.load, self._settings)
        return document.lead(self._page, ways)

    def _load_anew(self, load: Load) -> Load:
        """What a failed route did is not the page's activity, nor its time."""
        deadline = time.monotonic() + self._job.seconds
        return Load(self._tab, self._job, load.mode, deadline, Observers(self._job, self._settings.max_bytes))

    def _new_presser(self) -> Presser | None:
        posts_back = bool(self._settings.click and self._page.load.posted)
        if self._page.load.posted and not posts_back:  # it came of a scroll, for which no page is posted
            self._page.load.observers.guard.check(self._page.load.posted, PAGE)
        wanted = self._job.presses and self._page.may_have_controls and not self._job.marks
        if not (wanted or posts_back) or self._result.retry:
            return None
        self._page.load.posted = None
        return Presser(self._page, self._reload, self._sparing.controls, self._settings)

    def _go_on(self) -> None:
        """Whatever goes wrong now, we have the page as it was at first."""
        result = self._result
        try:
            if self._presser:
                self._presser.press_all()
            if self._page.has_late_timers:
                self._page.run_ahead()
                self._take_late_text()
            if self._needs_a_phone:
                self._page.show_on_a_phone(self._sparing.phone)
                self._take_late_text()
            self._end_load(may_keep=self._may_keep)
            gap = None if self._presser is None else self._presser.gap
        except Overdue:
            self._check_browser()
            gap = Gap(Reason.TIMEOUT, "a press or a timer had not ended when its time ran out; --timeout allows more")
        except Refused as error:
            gap = Gap(Reason.PRESS_LIMIT, f"its controls could not be pressed: {error}")
        result.gap = result.gap or gap

    def _take_late_text(self) -> None:
        """It counts once, as any text does that a page shows for a time."""
        told = [each for each in self._page.load.realms.run_everywhere("endRunAhead") if each["markup"]]
        self._result.gone += [Snapshot(str(each["url"]), "<br>".join(each["markup"]), False, [], []) for each in told]
        if told and self._job.presses:
            if self._presser is None:
                self._presser = Presser(self._page, self._reload, self._sparing.controls, self._settings)
            self._presser.press_new()

    def _reload(self, reply: Served | None) -> PageWait:
        """The page starts anew, with the cookies that it had before any press."""
        old, self._may_keep = self._page.load, False
        if reply and not self._job.marks:
            cookies = self._tab.cookies(old.deadline)
        else:
            cookies = self._job.cookies if self._result.cookies is None else self._result.cookies
        self._end_load()
        self._tab.spoiled = True
        guard = old.observers.guard
        if not reply and (guard.has_a_socket or guard.lost_socket):
            reply = self._fetch_anew()
        job = replace(self._job, reply=reply or self._job.reply, cookies=cookies)
        self._page = PageWait(Load(self._tab, job, old.mode, old.deadline, old.observers), self._settings)
        self._page.live_through()
        self._page.load.posted = None
        return self._page

    def _fetch_anew(self) -> Served | None:
        """A server that keeps a page's state may give each reply a session that only one socket can join."""
        with suppress(Unreadable):
            reply = self._job.postback(Navigation(self._job.url, pressed=True))
            return None if isinstance(reply, str) else reply
        return None

    def _end_load(self, may_keep: bool = False) -> None:
        load, result = self._page.load, self._result
        self._page.note_traffic()
        result.gap, result.retry = result.gap or load.result.gap, result.retry or load.result.retry
        result.refusals += load.result.refusals if load.result is not result else []
        if may_keep and self._job.route and is_fit_to_keep(load):
            load.observers.bodies.take(self._tab.devtools, load.deadline)
            document = self._document or KeptDocument(load, self._site_map)
            document.park(self._job.route)
            self.kept, self._tab.spoiled = document, False
        else:
            self._finish()

    def _finish(self) -> None:
        load = self._page.load
        self._clean_up([each for context in load.frames() if (each := load.run(context, "finish", True))])

    def _take_pictures(self) -> None:
        pictures: dict[Mark, bytes] = {}
        for presses, marks in groupby(
            sorted(self._job.marks, key=lambda mark: mark.presses), lambda mark: mark.presses
        ):
            if presses:
                page = self._reload(None) if pictures else self._page
                Presser(page, self._reload, SharedControls(), self._settings).replay(presses)
            pictures |= {mark: take_picture(self._page.load, mark) for mark in marks}
        self._result.pictures = [pictures[mark] for mark in self._job.marks]
        self._end_load()

    def _take(self, function: str) -> list[Message]:
        load = self._page.load
        load.deadline = max(load.deadline, time.monotonic() + RESCUE_SECONDS)
        snapshots = self._snapshots(function)
        if not load.is_guarded:
            load.keep_state(snapshots[0].get("storage") or {})
        return snapshots

    def _snapshots(self, function: str) -> list[Message]:
        load, result = self._page.load, self._result
        frames = load.frames()
        taken = [load.run(context, function) for context in frames]
        if not taken or not taken[0] or load.contexts.get(frames[0]) != self._tab.frame:
            raise Refused("the browser showed no document")
        snapshots = [each for each in taken if each and not str(each["url"]).startswith("chrome-error:")]
        result.snapshots, result.parsed = list(map(snapshot_of, snapshots)), load.parsed
        if any(each.get("cut") for each in snapshots):
            result.gap = result.gap or Gap(Reason.TRUNCATED, "its scripts made it larger than --max-size")
        return snapshots

    def _clean_up(self, finished: list[Message]) -> None:
        load = self._page.load
        load.deadline = max(load.deadline, time.monotonic() + RESCUE_SECONDS)
        load.observers.bodies.take(self._tab.devtools, load.deadline)
        with suppress(Overdue, Refused):
            if load.is_guarded:
                load.realms.end_workers()
            load.end()
            if _may_still_send(load, finished):
                load.leave()
            for each in finished:
                if each.get("usedDatabase"):
                    kinds = "indexeddb,cache_storage,service_workers,file_systems"
                    origin = urls.split(each["url"]).origin
                    self._tab.call("Storage.clearDataForOrigin", load.deadline, origin=origin, storageTypes=kinds)
            self._tab.spoiled = False

    def _rescue(self) -> None:
        """Reads what there is of a stuck page."""
        if self._job.marks:
            return
        self._page.load.deadline = time.monotonic() + RESCUE_SECONDS
        self._tab.send("Page.stopLoading")
        self._tab.send("Emulation.setScriptExecutionDisabled", value=True)
        self._tab.send("Runtime.terminateExecution")
        for _ in range(2):  # with no script running, it is our own call that gets terminated
            with suppress(Overdue, Refused):
                self._snapshots("finish")
                break
        else:
            self._check_browser()
        self._result.parsed, self._result.gap = False, UNFINISHED

    def _check_browser(self) -> None:
        """If it is the browser that is stuck, the page is not to blame, and is read again in a new one."""
        if not self._tab.browser_answers():
            raise Gone("the browser does not answer")


def _may_still_send(load: Load, finished: list[Message]) -> bool:
    """Whether a page must be ended now, while its requests are refused. Any other ends with the tab's next load."""
    is_restless = any(each.get("restless") for each in finished)
    return bool(load.is_guarded or is_restless or load.traffic.abandoned or load.traffic.holding())
