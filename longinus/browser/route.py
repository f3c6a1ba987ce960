"""A document that stays in its tab once its page is read, so that its site's router can lead it to the next page.

It stays under guard, and its timers stand still while it waits.
"""

from __future__ import annotations

from collections import deque
from concurrent.futures import Future

from longinus import urls
from longinus.browser.devtools import Message
from longinus.browser.job import Arrival, Job, Mode, RouteRequest, Way
from longinus.browser.load import Load
from longinus.browser.observers import Observers
from longinus.browser.presses.guard import Trigger
from longinus.browser.wait import PageWait
from longinus.rules.controls import Purpose

_MAPPED_PAGES = 100
# A link may hide any deed, so its press may only read. A page that needs more than that is loaded.
_ROUTE = Trigger(Purpose.OPENER)


def is_fit_to_keep(load: Load) -> bool:
    """Nothing may come late and pass for the next page's. A socket that we have silenced could not bring that page."""
    traffic, result = load.traffic, load.result
    is_at_rest = not (traffic.holding() or traffic.abandoned or traffic.has_own_stream)
    return is_at_rest and load.loaded and not (result.gap or result.navigation or load.posted)


def _leads_to(links: frozenset[str], url: str) -> bool:
    """Many hosts send /page on to /page/."""
    return url in links or url.removesuffix("/") in links


class SiteMap:
    """The links and the lines of the latest pages whose documents were kept. For all threads."""

    def __init__(self) -> None:
        self._pages: deque[tuple[str, frozenset[str], Future[set[str]]]] = deque(maxlen=_MAPPED_PAGES)

    def note(self, url: str, links: frozenset[str], lines: Future[set[str]]) -> None:
        self._pages.append((url, links, lines))

    def page_between(self, linked: frozenset[str], target: str) -> tuple[str, Future[set[str]]] | None:
        pages = self._pages.copy()
        between = ((url, lines) for url, links, lines in pages if _leads_to(linked, url) and _leads_to(links, target))
        return next(between, None)


class KeptDocument:
    def __init__(self, load: Load, site_map: SiteMap) -> None:
        self.load, self._site_map = load, site_map
        self._links: frozenset[str] = frozenset()
        self._origin = urls.split(load.job.url).origin
        self._storage = load.result.storage.get(self._origin, {})  # as its load left it, before any press
        self._given_storage = load.job.storage
        self._earlier: list[Future[set[str]]] = []
        self._fetched: set[str] = set()
        self._is_given_up = False

    def park(self, request: RouteRequest) -> None:
        load = self.load
        load.guard()
        load.mute()
        load.tab.forget_cookies()
        self._links = frozenset(link for links in load.realms.run_everywhere("park") for link in links)
        self._earlier.append(request.lines)
        self._site_map.note(load.job.url, self._links, request.lines)

    def has_a_link_to(self, url: str) -> bool:
        return _leads_to(self._links, url)

    def stopover_for(self, job: Job) -> str | None:
        """A page that the document has a link to, and that has one to this page, if no cheaper way is left."""
        ways = job.route.ways if job.route else ()
        if self.has_a_link_to(job.url) or Way.DETOUR not in ways or Way.HISTORY in ways or Way.NEW_LINK in ways:
            return None
        if not (page := self._site_map.page_between(self._links, job.url)):
            return None
        self._earlier.append(page[1])
        return page[0]

    @property
    def is_wanted(self) -> bool:
        return not self._is_given_up

    def give_up(self) -> None:
        """From any thread."""
        self._is_given_up = True

    def may_lead_to(self, job: Job) -> bool:
        is_alike = urls.split(job.url).origin == self._origin and job.storage == self._given_storage
        return bool(job.route and job.route.ways and is_alike and self.is_wanted and job.url != self.load.job.url)

    def suits(self, mode: Mode) -> bool:
        return mode == self.load.mode

    def turn_to(self, job: Job, observers: Observers) -> None:
        # What the last page has left open is judged meanwhile, and as its own.
        self.load.prepare(job)
        self.load.realms.run_everywhere("turnPage", self._storage)
        self.load.turn_to(job, observers)

    def lead(self, page: PageWait, ways: tuple[Way, ...]) -> Arrival:
        """Leads the router to the page, and gives the page its wait."""
        load, url = self.load, self.load.job.url
        load.guard(_ROUTE)
        told = self._ask("follow", url, [way.value for way in ways])
        way = Way(told.get("way", Way.LINK))
        if not told.get("isTaken"):
            return Arrival(way)
        page.wait_at_first()
        if not (told := self._ask("arrival", url)) or self._differs_from_a_load():
            return Arrival(way)
        load.observers.guard.loaded(load.traffic.asked)
        load.end_route()
        self._fetched |= load.traffic.fetched
        facts = frozenset(self._fetched), frozenset(told["pressed"]), tuple(self._earlier)
        return Arrival(way, True, *facts, self.give_up)

    def _differs_from_a_load(self) -> bool:
        """A load would have sent what we held back, and given the hunt its new cookies."""
        load = self.load
        if load.result.navigation or any(hold.asks_to_show for hold in load.observers.guard.holds):
            return True
        given = {cookie["name"] for cookie in load.job.cookies}
        host = f".{urls.split(load.job.url).host}"
        own = (each for each in load.tab.cookies(load.deadline) if host.endswith(f".{each['domain'].lstrip('.')}"))
        return any(cookie["name"] not in given for cookie in own)

    def _ask(self, function: str, *arguments: object) -> Message:
        return next((self.load.run(each, function, *arguments) for each in self.load.frames()), None) or {}
