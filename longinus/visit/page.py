"""Reads a response that is a page: by itself if it has nothing to run, else in the browser."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from longinus import urls
from longinus.browser.job import Departure, Storage
from longinus.extract import walls
from longinus.extract.decode import decode
from longinus.extract.formats import Format
from longinus.extract.html import Markup, parse_refresh
from longinus.gate import Gate
from longinus.model import Content, Gap, Link, Reason, Unreadable
from longinus.settings import Settings
from longinus.visit.fetch import Fetcher
from longinus.visit.parse import Parser
from longinus.web.client import Response
from longinus.web.cookie_files import SignIn

if TYPE_CHECKING:
    from longinus.visit.render import Renderer

_NOT_RENDERED = Gap(Reason.NOT_RENDERED, "it has scripts or frames, and --render is never")


@dataclass(frozen=True)
class Source:
    """An HTML page as it was fetched."""

    response: Response
    encoding: str
    markup: Markup


@dataclass(frozen=True)
class Shown:
    """A page as a reader would see it."""

    content: Content
    html: str | None = None
    via: str = "http"
    wall: Gap | None = None
    departure: Departure | None = None  # where its script sent it
    refresh: tuple[float, str] | None = None
    storage: Storage | None = None
    retry: bool = False


class PageReader:
    def __init__(self, settings: Settings, fetcher: Fetcher, gate: Gate, sign_in: SignIn) -> None:
        self._settings, self._fetcher, self._gate, self._sign_in = settings, fetcher, gate, sign_in
        self._parser = Parser()
        self._renderer: Renderer | None = None
        self._lock = threading.Lock()
        self._closed = False

    def read(self, response: Response, seconds: float, guarded: bool, storage: Storage | None, alone: bool) -> Shown:
        if response.format not in (Format.HTML, Format.XHTML):
            shown = Shown(self._parser.other(response, seconds))
        else:
            html, encoding = decode(response.body, response.content_type)
            markup = self._parser.markup(html, response.url, seconds, encoding, response.format is Format.XHTML)
            shown = Shown(markup.content, html, wall=markup.wall, refresh=markup.refresh)
            wanted = markup.needs_browser or self._settings.render == "always"
            # To run a bot check's script would be to try to pass it.
            if wanted and markup.wall != walls.BOT_CHECK and not response.cut:
                if self._settings.render == "never":
                    shown = replace(shown, content=replace(markup.content, gap=_NOT_RENDERED))
                else:
                    shown = self._browser().render(Source(response, encoding, markup), seconds, guarded, storage, alone)
        return _with_headers(shown, response)

    def _browser(self) -> Renderer:
        from longinus.visit.render import Renderer  # a hunt of static pages never pays for it

        with self._lock:
            if self._closed:
                raise Unreadable(Reason.CRASH, "the hunt has stopped")
            if not self._renderer:
                self._renderer = Renderer(self._settings, self._fetcher, self._parser, self._gate, self._sign_in)
            return self._renderer

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._parser.close()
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
