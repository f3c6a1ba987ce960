"""Hands a fetched page to the browser, with the hunt's cookies, and turns what it showed into content."""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import partial

from longinus import urls
from longinus.browser.job import Arrival, Job, Mark, Rendered, RouteRequest, Served, Storage
from longinus.browser.pool import Pool
from longinus.gate import Gate
from longinus.model import Reason, SearchedFile, Unreadable
from longinus.rules import choices
from longinus.settings import Settings
from longinus.task import Shortcut, Task
from longinus.visit.config import Hop
from longinus.visit.fetch import Fetcher
from longinus.visit.frames import Subrequests, page_reply
from longinus.visit.match import Searcher
from longinus.visit.read import Reader, Reading
from longinus.visit.routing import Routing
from longinus.visit.shown import as_shown
from longinus.web import failures
from longinus.web.client import Request, Response
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, Jar, from_devtools, to_devtools
from longinus.web.relay import Relay


class Renderer:
    def __init__(
        self, settings: Settings, fetcher: Fetcher, reader: Reader, gate: Gate, sign_in: SignIn, searcher: Searcher
    ) -> None:
        self._settings, self._fetcher, self._reader, self._gate = settings, fetcher, reader, gate
        self._client, self._searcher = fetcher.client, searcher
        self._pool = Pool(settings, gate.signed_in)
        self._routing = Routing(settings, reader, searcher)
        self._relays: dict[bool, Relay] = {}
        self._lock = threading.Lock()
        self._storage: Storage = {
            origin: {"local": sign_in.storage.get(origin, {}), "session": sign_in.session_storage.get(origin, {})}
            for origin in (*sign_in.storage, *sign_in.session_storage)
        }
        # A page may call on another host of the sign-in. A whole browser's export is more than a sign-in.
        hosts = {cookie.domain for cookie in sign_in.cookies}
        self._signed_in_hosts = hosts if len(hosts) <= 20 else set()

    def _way_out(self, public_only: bool) -> str | None:
        """The proxy that the browser must use, if any."""
        if not public_only and not self._client.proxies:
            return None
        with self._lock:
            if public_only not in self._relays:
                self._relays[public_only] = Relay(self._client, public_only)
            return self._relays[public_only].url

    def render(self, source: Reading, response: Response, hop: Hop, task: Task) -> Reading:
        shortcuts = self._shortcuts(source, hop, task)
        show = partial(self._show, source, response, hop, task.crashed, shortcuts)
        return self._routing.read(source, response, hop, show) if "router" in shortcuts else show(None)[0]

    def _shortcuts(self, source: Reading, hop: Hop, task: Task) -> frozenset[Shortcut]:
        allowed = task.shortcuts
        if hop.needs_every_step or task.crashed or _needs_every_step(self._settings):
            allowed &= {"controls"}
        if allowed - {"router"} and self._searcher.has_a_keyword_only_in_markup(source):
            allowed &= {"router"}  # which has checks of its own for this
        return allowed

    def _show(
        self,
        source: Reading,
        response: Response,
        hop: Hop,
        alone: bool,
        shortcuts: frozenset[Shortcut],
        route: RouteRequest | None,
    ) -> tuple[Reading, Arrival | None]:
        request, seconds = hop.request, hop.seconds
        embedded = frozenset(link.url for link in source.content.links if link.embedded)
        subrequests = Subrequests(self._fetcher, self._reader, self._gate, seconds, request, embedded)
        cookies = self._cookies(request)
        job = self._job(response.url, page_reply(response, source.encoding), subrequests, cookies)
        storage = {} if request.is_anonymous else hop.storage or job.storage
        referer = request.referer and urls.referer(request.referer, request.url)
        known: list[SearchedFile] = []
        wants_file = partial(self._searcher.wants_file, known)
        job = replace(job, storage=storage, alone=alone, referer=referer, wants_file=wants_file, route=route)
        rendered = self._pool.render(replace(job, shortcuts=shortcuts))
        held = self._take_cookies(cookies, rendered, request) if request.keeps_cookies else ()
        for refused, headers in rendered.refusals:
            self._fetcher.pace.refused(urls.split(refused).host, failures.retry_after(headers))
        rendered.links += subrequests.refused
        parse = partial(self._reader.markup, seconds=seconds, encoding=source.encoding)
        reading = as_shown(
            source, response, rendered, tuple(subrequests.documents.values()), parse, self._settings.wait
        )
        if self._fetcher.warc:  # now, since the browser gives a script only with the first page that loads it
            self._fetcher.warc.keep_loaded(response.url, reading, self._fetcher.name)
        files = (*known, *map(self._searcher.searched, rendered.activity.loaded))
        reading = replace(reading, held=held, files=files, shortcuts=rendered.spared, refuted=rendered.refuted)
        return reading, rendered.arrival

    def pictures(self, request: Request, reply: Served, marks: tuple[Mark, ...]) -> list[bytes]:
        subrequests = Subrequests(self._fetcher, self._reader, self._gate, self._settings.timeout, request, frozenset())
        job = self._job(request.url, reply, subrequests, self._cookies(request))
        rendered = self._pool.render(replace(job, marks=marks))
        if len(rendered.pictures) != len(marks):
            raise Unreadable(Reason.TIMEOUT, "it was not drawn in time")
        return rendered.pictures

    def _cookies(self, request: Request) -> list[Cookie]:
        hosts = () if request.is_anonymous else (urls.split(request.url).host, *self._signed_in_hosts)
        chosen = Jar()
        chosen.receive(request.url, [f"{name}={value}; Path=/" for name, value in request.cookies])
        others = {each.key: each for host in hosts for each in self._client.jar.for_host(host)}.values()
        return [*(each for each in others if each.name not in dict(request.cookies)), *chosen.all()]

    def _job(self, url: str, reply: Served, subrequests: Subrequests, cookies: list[Cookie]) -> Job:
        folders = self._fetcher.folders.all if self._fetcher.folders else ()
        return Job(
            url,
            reply,
            subrequests.seconds,
            subrequests.frame,
            subrequests.resource,
            subrequests.postback,
            self._gate.harm_refusal,
            paced=subrequests.paced,
            trackers=self._settings.trackers,
            presses=self._settings.press,
            signed_in=self._gate.signed_in,
            ours=frozenset(urls.split(folder.address).origin for folder in folders),
            cookies=[to_devtools(cookie) for cookie in cookies],
            storage=self._storage,
            credentials=self._client.credentials,
            cookie_origins=frozenset(origin for cookie in cookies for origin in cookie.origins or ()),
            proxy=self._way_out(subrequests.page.public_only),
        )

    def _take_cookies(self, given: list[Cookie], rendered: Rendered, request: Request) -> tuple[str, ...]:
        """Only what this page changed, since other pages have been changing the jar. Gives those that are held."""
        if rendered.cookies is None:
            return ()
        before, held = {cookie.key: cookie.value for cookie in given}, []
        for cookie in map(from_devtools, rendered.cookies):
            if before.pop(cookie.key, None) == cookie.value or "\ufffd" in cookie.value:
                continue
            is_ours = cookie.domain == urls.split(request.url).host
            sends_on = bool(rendered.navigation) and is_ours
            if not request.is_seed and choices.is_held(cookie.name, cookie.value, request.url, sends_on):
                held.append(f"{cookie.name}={cookie.value}; Path={cookie.path}")
            else:
                self._client.jar.put(cookie)
        for key in before:
            self._client.jar.drop(key)
        return tuple(held)

    def close(self) -> None:
        self._pool.close()
        for relay in list(self._relays.values()):
            relay.close()


def _needs_every_step(settings: Settings) -> bool:
    """A router leaves the head of an earlier page, and does not fetch again the data that it has."""
    return bool(settings.wants_more_than_text or settings.click or settings.wait_for or not settings.press)
