"""Hands a fetched page to the browser, with the hunt's cookies, and turns what it showed into content."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from longinus import urls
from longinus.browser.job import Departure, Job, Rendered, Reply, Storage, View
from longinus.browser.pool import Pool
from longinus.extract.combine import combine
from longinus.extract.decode import decode, label
from longinus.extract.formats import Format
from longinus.extract.html import Markup, resolved
from longinus.gate import Gate
from longinus.model import Content, Link, Reason, Unreadable
from longinus.settings import Settings
from longinus.visit.fetch import MISSING, Fetcher, check_status
from longinus.visit.page import Shown, Source
from longinus.visit.parse import Parser
from longinus.web import failures
from longinus.web.client import Request, Response
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, from_devtools, to_devtools
from longinus.web.relay import Relay

# About the bytes on the wire, or done by us already, or such as would move the tab to another process.
_NOT_HANDED_OVER = re.compile(
    r"content-(type|length|encoding|disposition)|transfer-encoding|connection|set-cookie|refresh|x-frame-options"
    r"|cross-origin-(opener|embedder)-policy.*|document-isolation-policy|origin-agent-cluster|clear-site-data|alt-svc",
    re.I,
)
_CLOSED_ROOT = re.compile(rb"""(<template\s[^>]*shadowrootmode\s*=\s*["']?)closed""", re.I)
_BLANK = Reply(200, [("Content-Type", "text/html")], b"")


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
        url, jar = source.response.url, self._client.jar
        hosts = (urls.split(url).host, *self._signed_in_hosts)
        cookies = list({cookie.key: cookie for host in hosts for cookie in jar.for_host(host)}.values())
        documents: dict[str, Content] = {}
        rendered = self._pool.render(
            Job(
                url,
                _reply(source.response, source.encoding),
                seconds,
                self._frame_fetcher(source, seconds, guarded, documents),
                lambda _: None, frozenset(), (),
                [to_devtools(cookie) for cookie in cookies],
                storage or self._storage,
                self._client.credentials,
                self._way_out(guarded),
                alone,
            )
        )
        if rendered.cookies is not None:
            self._take_cookies(cookies, rendered.cookies)
        for refused, headers in rendered.refusals:
            self._fetcher.pace.refused(urls.split(refused).host, failures.retry_after(headers))
        return self._shown(source, rendered, list(documents.values()), seconds)

    def _take_cookies(self, given: list[Cookie], found: list[dict[str, Any]]) -> None:
        """Only what this page changed: other pages have been changing the jar meanwhile."""
        before = {cookie.key: cookie.value for cookie in given}
        for cookie in map(from_devtools, found):
            if before.pop(cookie.key, None) != cookie.value and "\ufffd" not in cookie.value:
                self._client.jar.put(cookie)
        for key in before:
            self._client.jar.drop(key)

    def _frame_fetcher(
        self, page: Source, seconds: float, guarded: bool, documents: dict[str, Content]
    ) -> Callable[[Departure], Reply]:
        """A frame that is not HTML is read here, into `documents`."""
        embedded = {link.url for link in page.markup.content.links if link.embedded}  # each is a page of its own

        def fetch(frame: Departure) -> Reply:
            url = urls.canonical(frame.url)
            if url in embedded or self._gate.on_url(url):
                return _BLANK
            request = Request(frame.url, guarded, frame.method, frame.body, frame.headers)
            response = self._fetcher.frame(request, seconds)
            cookies = [("Set-Cookie", value) for value in response.headers.getlist("Set-Cookie")]
            if response.location:
                return Reply(response.status, [("Location", response.location), *cookies], b"")
            if response.status in MISSING:
                return _BLANK
            check_status(response)
            if response.cut:
                raise response.cut
            if response.format in (Format.HTML, Format.XHTML):
                reply = _reply(response, decode(response.body, response.content_type)[1])
                return reply._replace(headers=reply.headers + cookies)
            try:
                documents[url] = self._parser.other(response, seconds)
            except Unreadable as failure:
                if failure.reason != Reason.MEDIA:
                    raise
            return _BLANK

        return fetch

    def _shown(self, source: Source, rendered: Rendered, documents: list[Content], seconds: float) -> Shown:
        page_url = source.response.url

        def read(html: str, view: View) -> Markup:
            base = view.url if view.url.startswith("http") else page_url
            return self._parser.markup(html, base, seconds, source.encoding, view.xml)

        views = rendered.views
        markups = [read(view.html, view) for view in views] or [source.markup]
        scrolled = [read(_apart(view.scrolled), view).content for view in views if view.scrolled]
        passing = [read(_apart(view.passing), view).content for view in views if view.passing]
        passing += [read(view.html + _apart(view.scrolled + view.passing), view).content for view in rendered.gone]
        if not rendered.parsed or source.response.format is Format.XHTML:  # a browser stops at XHTML's first error
            scrolled.append(source.markup.content)
        passing.append(Content(links=resolved([Link(url) for url in rendered.links], page_url)))
        content = combine([markup.content for markup in markups] + documents, scrolled, passing)
        departure, refresh = rendered.departure, markups[0].refresh
        if departure and refresh and refresh[1] == departure.url and refresh[0] * 1000 <= self._settings.wait:
            departure = None  # a refresh is a link
        return Shown(
            replace(content, gap=rendered.gap or content.gap),
            views[0].html if views else None,
            "browser",
            markups[0].wall,
            departure,
            refresh,
            rendered.storage,
            rendered.retry,
        )

    def close(self) -> None:
        self._pool.close()
        for relay in list(self._relays.values()):
            relay.close()


def _apart(pieces: list[str]) -> str:
    return "<br>".join(pieces)


def _reply(response: Response, encoding: str) -> Reply:
    """The bytes stay as they are, since the page's scripts and forms take their encoding from it."""
    kind = "application/xhtml+xml" if response.format is Format.XHTML else "text/html"
    headers = [(name, value) for name, value in response.headers.iteritems() if not _NOT_HANDED_OVER.fullmatch(name)]
    # A closed root that the parser makes is out of every script's reach, ours too.
    body = _CLOSED_ROOT.sub(rb"\1open", response.body)
    return Reply(200, [*headers, ("Content-Type", f"{kind}; charset={label(encoding)}")], body)
