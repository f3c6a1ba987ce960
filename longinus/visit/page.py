"""Reads a response that is a page: by itself if it has nothing to run, else in the browser."""

from __future__ import annotations

import re
import threading
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from longinus import urls
from longinus.browser.job import Mark, Reply, Storage
from longinus.extract import walls
from longinus.extract.formats import Format, decode
from longinus.extract.html import from_xhtml, parse_refresh
from longinus.gate import Gate
from longinus.model import PASSING, Content, Gap, Link, Piece, Reason, Traits, Unreadable
from longinus.settings import Settings
from longinus.visit.fetch import Fetcher
from longinus.visit.parse import Parser
from longinus.visit.shown import Shown, Source
from longinus.web.client import Response
from longinus.web.cookie_files import SignIn

if TYPE_CHECKING:
    from longinus.visit.render import Renderer

_HTML = (Format.HTML, Format.XHTML)
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)\b")
_NEVER = Gap(Reason.NOT_RENDERED, "it has scripts or frames, and --render is never")
_ARCHIVED = Gap(Reason.NOT_RENDERED, "it has scripts or frames, which are not run in an archive")


class PageReader:
    def __init__(self, settings: Settings, fetcher: Fetcher, gate: Gate, sign_in: SignIn) -> None:
        self._settings, self._fetcher, self._gate, self._sign_in = settings, fetcher, gate, sign_in
        self.parser = Parser()
        self._renderer: Renderer | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._no_scripts = _ARCHIVED if fetcher.via == "archive" else _NEVER if settings.render == "never" else None

    def read(self, response: Response, seconds: float, guarded: bool, storage: Storage | None, alone: bool) -> Shown:
        if response.format not in _HTML:
            content = self.parser.other(response, seconds)
            is_feed = response.format is Format.XML and bool(_FEED.search(response.body, 0, 2048))
            return _with_headers(Shown(content, others=(content,), traits=Traits(is_feed=is_feed)), response)
        html, encoding = decode(response.body, response.content_type)
        piece = Piece("shown", response.url, from_xhtml(html) if response.format is Format.XHTML else html)
        markup = self.parser.markup(piece.html, piece.url, seconds, encoding)
        shown = Shown(markup.content, (piece,), wall=markup.wall, refresh=markup.refresh, traits=markup.traits)
        # To run a bot check's script would be to try to pass it.
        if markup.wall == walls.BOT_CHECK or response.cut:
            pass
        elif self._no_scripts and markup.needs_browser:
            shown = replace(shown, content=replace(markup.content, gap=self._no_scripts))
        elif not self._no_scripts and (markup.needs_browser or self._settings.render == "always"):
            shown = self._browser().render(Source(response, encoding, piece, markup), seconds, guarded, storage, alone)
        return _with_headers(shown, response)

    def pictures(self, response: Response, content: Content, marks: tuple[Mark, ...], guarded: bool) -> list[bytes]:
        """A document is shown as its text. So is an archived page, which would fetch its looks from the live site."""
        from longinus.visit.frames import page_reply

        if response.format in _HTML and self._fetcher.via != "archive":
            reply = page_reply(response, decode(response.body, response.content_type)[1])
        else:
            text = escape(content.text[:200_000].replace(PASSING, ""))
            body = f'<pre style="white-space: pre-wrap; font: 16px/1.5 sans-serif; margin: 3em">{text}</pre>'
            reply = Reply(200, [("Content-Type", "text/html; charset=utf-8")], body.encode())
        if self._no_scripts:
            reply.headers.append(("Content-Security-Policy", "script-src 'none'"))
        return self._browser().pictures(response.url, reply, marks, guarded)

    def _browser(self) -> Renderer:
        from longinus.visit.render import Renderer  # a hunt of static pages never pays for it

        with self._lock:
            if self._closed:
                raise Unreadable(Reason.CRASH, "the hunt has stopped")
            if not self._renderer:
                self._renderer = Renderer(self._settings, self._fetcher, self.parser, self._gate, self._sign_in)
            return self._renderer

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.parser.close()
        if self._renderer:
            self._renderer.close()


def _with_headers(shown: Shown, response: Response) -> Shown:
    content = shown.content
    if refresh := parse_refresh(response.headers.get("Refresh", ""), response.url):
        content = replace(content, links=(*content.links, Link(urls.canonical(refresh[1]))))
        shown = replace(shown, content=content, refresh=refresh)
    if cut := response.cut:
        late = cut.reason == Reason.TIMEOUT
        gap = Gap(Reason.TIMEOUT if late else Reason.TRUNCATED, f"only its start arrived: {cut}")
        shown = replace(shown, content=replace(content, gap=gap), retry=not late, wall=None)
    return shown
