"""Hands a fetched page to the browser, with the hunt's cookies, and turns what it showed into content."""

from __future__ import annotations

import re
import threading
from dataclasses import replace
from typing import Any

from longinus import urls
from longinus.browser.job import Job, Mark, Rendered, Reply, Storage, View
from longinus.browser.pool import Pool
from longinus.extract.combine import combine
from longinus.extract.formats import Format
from longinus.extract.html import from_xhtml
from longinus.extract.links import resolved
from longinus.gate import Gate
from longinus.model import Content, Gap, Link, Piece, Reason, Unreadable
from longinus.settings import Settings
from longinus.visit.fetch import Fetcher
from longinus.visit.frames import Errands, page_reply
from longinus.visit.parse import Parser
from longinus.visit.shown import Shown, Source
from longinus.web import failures
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, from_devtools, to_devtools
from longinus.web.relay import Relay


class Renderer:
    def __init__(self, settings: Settings, fetcher: Fetcher, parser: Parser, gate: Gate, sign_in: SignIn) -> None:
        self._settings, self._fetcher, self._parser, self._gate = settings, fetcher, parser, gate
        self._client = fetcher.client
        self._pool = Pool(settings)
        self._relays: dict[bool, Relay] = {}
        self._lock = threading.Lock()
        self._storage: Storage = {
            origin: {"local": sign_in.storage.get(origin, {}), "session": sign_in.session_storage.get(origin, {})}
            for origin in (*sign_in.storage, *sign_in.session_storage)
        }
        # A page may call on another host of the sign-in. A whole browser's export is more than a sign-in.
        hosts = {cookie.domain for cookie in sign_in.cookies}
        self._signed_in_hosts = hosts if len(hosts) <= 20 else set()

    def _way_out(self, guarded: bool) -> str | None:
        """The proxy that the browser must use, if any."""
        if not guarded and not self._client.proxies:
            return None
        with self._lock:
            if guarded not in self._relays:
                self._relays[guarded] = Relay(self._client, guarded)
            return self._relays[guarded].url

    def render(self, source: Source, seconds: float, guarded: bool, storage: Storage | None, alone: bool) -> Shown:
        embedded = frozenset(link.url for link in source.markup.content.links if link.embedded)
        errands = Errands(self._fetcher, self._parser, self._gate, seconds, guarded, embedded)
        cookies = self._cookies(source.response.url)
        job = self._job(source.response.url, page_reply(source.response, source.encoding), errands, cookies)
        rendered = self._pool.render(replace(job, storage=storage or job.storage, alone=alone))
        if rendered.cookies is not None:
            self._take_cookies(cookies, rendered.cookies)
        for refused, headers in rendered.refusals:
            self._fetcher.commons.refused(urls.split(refused).host, failures.retry_after(headers))
        rendered.links += errands.refused
        return self._shown(source, rendered, tuple(errands.documents.values()), seconds)

    def pictures(self, url: str, reply: Reply, marks: tuple[Mark, ...], guarded: bool) -> list[bytes]:
        errands = Errands(self._fetcher, self._parser, self._gate, self._settings.timeout, guarded, frozenset())
        rendered = self._pool.render(replace(self._job(url, reply, errands, self._cookies(url)), marks=marks))
        if len(rendered.pictures) != len(marks):
            raise Unreadable(Reason.TIMEOUT, "it was not drawn in time")
        return rendered.pictures

    def _cookies(self, url: str) -> list[Cookie]:
        hosts = (urls.split(url).host, *self._signed_in_hosts)
        return list({cookie.key: cookie for host in hosts for cookie in self._client.jar.for_host(host)}.values())

    def _job(self, url: str, reply: Reply, errands: Errands, cookies: list[Cookie]) -> Job:
        return Job(
            url,
            reply,
            errands.seconds,
            errands.frame,
            errands.resource,
            ours=frozenset(urls.split(folder.address).origin for folder in self._fetcher.folders.all),
            cookies=[to_devtools(cookie) for cookie in cookies],
            storage=self._storage,
            credentials=self._client.credentials,
            proxy=self._way_out(errands.guarded),
        )

    def _take_cookies(self, given: list[Cookie], found: list[dict[str, Any]]) -> None:
        """Only what this page changed: other pages have been changing the jar meanwhile."""
        before = {cookie.key: cookie.value for cookie in given}
        for cookie in map(from_devtools, found):
            if before.pop(cookie.key, None) != cookie.value and "\ufffd" not in cookie.value:
                self._client.jar.put(cookie)
        for key in before:
            self._client.jar.drop(key)

    def _shown(self, source: Source, rendered: Rendered, documents: tuple[Content, ...], seconds: float) -> Shown:
        url = source.response.url
        pieces = [piece for view in rendered.views for piece in _pieces(view, url)]
        pieces += [piece._replace(role="passing") for view in rendered.gone for piece in _pieces(view, url)]
        if not rendered.views:
            pieces.insert(0, source.piece)
        elif not rendered.parsed or source.response.format is Format.XHTML:  # a browser stops at XHTML's first error
            pieces.append(source.piece._replace(role="scrolled"))
        markups = [self._parser.markup(piece.html, piece.url, seconds, source.encoding) for piece in pieces]
        shown, scrolled, passing = (
            [markup.content for piece, markup in zip(pieces, markups, strict=True) if piece.role == role]
            for role in ("shown", "scrolled", "passing")
        )
        tried = Content(links=resolved([Link(each) for each in rendered.links], url))
        content = combine([*shown, *documents], scrolled, [*passing, tried])
        departure, refresh = rendered.departure, markups[0].refresh
        if departure and refresh and refresh[1] == departure.url and refresh[0] * 1000 <= self._settings.wait:
            departure = None  # a refresh is a link
        gap, wall = rendered.gap or content.gap, markups[0].wall
        if rendered.denied and _is_blank(content):
            gap = gap or Gap(Reason.RESOURCE, f"it shows nothing, and {rendered.denied}")
        if len(shown) == 2 and _is_blank(shown[0]):  # all that it shows is its one frame
            wall = wall or next(each.wall for each in markups if each.content is shown[1])
        return Shown(
            replace(content, gap=gap),
            tuple(pieces),
            documents,
            rendered=True,
            wall=wall,
            departure=departure,
            refresh=refresh,
            storage=rendered.storage,
            retry=rendered.retry,
            traits=markups[0].traits,
        )

    def close(self) -> None:
        self._pool.close()
        for relay in list(self._relays.values()):
            relay.close()


def _is_blank(content: Content) -> bool:
    return bool(re.fullmatch(r"\W*(loading\W*)?", content.text.removeprefix(content.title), re.I))


def _pieces(view: View, page_url: str) -> list[Piece]:
    url = view.url if view.url.startswith("http") else page_url
    shown = Piece("shown", url, from_xhtml(view.html) if view.xml else view.html)
    gone = (Piece("scrolled", url, "<br>".join(view.scrolled)), Piece("passing", url, "<br>".join(view.passing)))
    return [shown, *(piece for piece in gone if piece.html)]
