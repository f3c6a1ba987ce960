"""Reads a page by its site's router where that can be trusted, and by a load where it cannot."""

from __future__ import annotations

import logging
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import replace

from longinus import urls
from longinus.browser.job import Arrival, RouteRequest, Way
from longinus.extract.formats import Format
from longinus.extract.links import merged
from longinus.extract.runnables import Runnable, runnables_in
from longinus.model import Match
from longinus.rules import routed as rules
from longinus.settings import Settings
from longinus.visit.config import Hop
from longinus.visit.match import Searcher
from longinus.visit.read import Reader, Reading
from longinus.visit.site_router import Risk, SiteRouter
from longinus.web.client import Response

_MOST_SITES = 200

log = logging.getLogger("longinus")

# Has the browser show the page. With a request, it keeps the document, and may come to the page by a route.
Show = Callable[[RouteRequest | None], tuple[Reading, Arrival | None]]


class Routing:
    def __init__(self, settings: Settings, reader: Reader, searcher: Searcher) -> None:
        self._reader, self._searcher, self._seconds = reader, searcher, settings.timeout
        self._sites: dict[str, SiteRouter] = {}

    def read(self, source: Reading, response: Response, hop: Hop, show: Show) -> Reading:
        if not is_ordinary(source, response, hop):
            return show(None)[0]
        site = self._site(urls.split(response.url).site)
        return self._tried(site, source, hop, show) if site.wants_a_try() else _of_a_load(site, show(None)[0])

    def _site(self, name: str) -> SiteRouter:
        if name not in self._sites and len(self._sites) >= _MOST_SITES:
            self._sites = {key: each for key, each in list(self._sites.items()) if each.is_refuted}
        return self._sites.setdefault(name, SiteRouter())

    def _tried(self, site: SiteRouter, source: Reading, hop: Hop, show: Show) -> Reading:
        url = source.pieces[0].url
        runnables, code = self._reader.bounded(source.html, hop.seconds, runnables_in, source.html, url)
        reading, arrival = _noted(site, source, show, site.ways(runnables))
        if not arrival:
            return _of_a_load(site, reading)
        if not arrival.has_come:
            log.debug("Loaded %s, since its %s led nowhere", url, arrival.way.value)
            site.note_try(arrival.way, has_worked=False)
            return _of_a_load(site, reading)
        routed = _completed_by(source, reading)
        matches = self._searcher.hits_in(routed.content)
        risks = _risks(runnables, arrival) | self._searcher.passages_beyond(code, matches)
        flaw = self._flaw(site, source, reading) or (site.is_harmful(risks) and "a load has shown more of its like")
        is_doubted = not flaw and bool(matches) and self._repeats(site, source, routed, matches, arrival)
        if flaw or is_doubted:
            arrival.give_up_document()
        with nullcontext(True) if flaw or is_doubted else site.check(risks, self._seconds) as needs_a_load:
            if not needs_a_load:
                log.debug("Reached %s by its %s", url, arrival.way.value)
                site.note_try(arrival.way, has_worked=True)
                return replace(routed, shortcuts=routed.shortcuts | {"router"})
            why = flaw or ("it repeats an earlier page" if is_doubted else "a check")
            log.debug("Loading %s as well: %s", url, why)
            loaded, _ = _noted(site, source, show, ())
            site.note_try(arrival.way, not flaw and self._compare(site, risks, routed, loaded, is_doubted))
        return _of_a_load(site, loaded)

    def _flaw(self, site: SiteRouter, source: Reading, routed: Reading) -> str | None:
        """Whatever is unusual about a page is judged by a load."""
        activity = routed.activity
        if routed.content.gap or routed.navigation or routed.wall or routed.refresh or routed.retry or activity.threw:
            return "it did not end as an ordinary page"
        if any(each.own_site for each in activity.failures):
            return "one of its requests failed"
        if routed.traits.noindex != source.traits.noindex:
            return "its head is not that of its source"
        lacking = rules.lacking(rules.lines_of(source.content), routed.content)
        # Scripts remove some of every source, such as a placeholder.
        if lacking - site.seen or (
            lacking and self._searcher.hits_in(replace(routed.content, text="\n".join(lacking)))
        ):
            return f"it lacks the text {min(lacking - site.seen or lacking)[:80]!r} of its source"
        return None

    def _repeats(
        self, site: SiteRouter, source: Reading, routed: Reading, matches: tuple[Match, ...], arrival: Arrival
    ) -> bool:
        if wait(arrival.earlier, self._seconds).not_done:
            return True
        unsourced = rules.lines_of(routed.content) - rules.lines_of(source.content)
        return rules.repeats_earlier_page(matches, unsourced, (each.result() for each in arrival.earlier), site.common)

    def _compare(
        self, site: SiteRouter, risks: frozenset[Risk], routed: Reading, loaded: Reading, is_doubted: bool
    ) -> bool:
        """Whether the two are the same. The site learns from it."""
        by_route, by_load = self._searcher.hits_in(routed.content), self._searcher.hits_in(loaded.content)
        has_extra_hits = rules.has_more_hits(by_route, by_load)
        shows_more = rules.shows_more(loaded.content, routed.content, site.common)
        has_missed = rules.has_more_hits(by_load, by_route) or shows_more
        if has_missed or (has_extra_hits and not is_doubted):
            log.debug("The router's %s is not the page that a load shows", loaded.pieces[0].url)
            site.blame(risks)
        elif not (has_extra_hits or loaded.content.gap or loaded.navigation):
            site.confirm(risks)
            return True
        return False


def is_ordinary(source: Reading, response: Response, hop: Hop) -> bool:
    request = hop.request
    has_the_hunts_state = request.keeps_cookies and not (request.cookies or hop.storage or hop.held)
    is_a_page = response.status == 200 and response.format is Format.HTML and not (source.wall or source.refresh)
    return has_the_hunts_state and is_a_page


def _of_a_load(site: SiteRouter, loaded: Reading) -> Reading:
    return replace(loaded, refuted=loaded.refuted | {"router"}) if site.is_refuted else loaded


def _noted(site: SiteRouter, source: Reading, show: Show, ways: tuple[Way, ...]) -> tuple[Reading, Arrival | None]:
    """Shows the page, and leaves its lines for those that follow it in its document."""
    request, lines = RouteRequest(ways, Future(), site.is_worth_a_try), set[str]()
    try:
        reading, arrival = show(request)
        lines = rules.lines_of(reading.content)
    finally:
        request.lines.set_result(lines)
    if not (arrival and arrival.has_come):
        site.note_loaded(lines | rules.lines_of(source.content))
    return reading, arrival


def _risks(runnables: frozenset[Runnable], arrival: Arrival) -> frozenset[Risk]:
    """A script or a frame that the router has fetched is none."""
    unrun = (each for each in runnables if each.url not in arrival.fetched)
    return frozenset((arrival.way, *unrun, *(("pressed", each) for each in arrival.pressed)))


def _completed_by(source: Reading, routed: Reading) -> Reading:
    """A load has the source's head, and its links if only for a moment."""
    traits = routed.traits._replace(canonical=source.traits.canonical)
    content = replace(routed.content, links=tuple(merged((*routed.content.links, *source.content.links)).values()))
    return replace(routed, content=content, traits=traits, head_links=source.head_links)
