"""From a response to what it says, in a helper process where that could take too long or too much memory."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from longinus import urls
from longinus.browser.job import Navigation, Storage
from longinus.extract import plain
from longinus.extract.formats import Format, decode, media_type
from longinus.extract.html import Markup, Styles, from_xhtml, parse_refresh, read_html, selects
from longinus.extract.links import in_header, related, resolved
from longinus.model import Content, Gap, Link, Omission, Piece, Reason, Traits, Unreadable
from longinus.processes.pool import Pool
from longinus.web.client import Response

T = TypeVar("T")

HTML = (Format.HTML, Format.XHTML)
_PLAIN = {Format.TEXT: plain.read_text, Format.JSON: plain.read_json, Format.XML: plain.read_xml}
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)\b")
_LEAST_SECONDS = 2.0  # for a body that came at the last moment


@dataclass(frozen=True)
class Reading:
    """A page as a reader would see it. Parsing makes one, and rendering makes a fuller one from that."""

    content: Content
    pieces: tuple[Piece, ...] = ()  # its HTML, if it is HTML
    others: tuple[Content, ...] = ()  # what it has that is not
    encoding: str = "utf-8"
    traits: Traits = Traits()
    wall: Gap | None = None
    refresh: tuple[float, str] | None = None
    needs_browser: bool = False
    rendered: bool = False
    navigation: Navigation | None = None  # where its script sent it
    storage: Storage | None = None
    retry: bool = False
    extra_links: tuple[Link, ...] = ()
    styles: Styles = Styles()
    choices: tuple[Link, ...] = ()
    has_handlers: bool = False
    failed: str | None = None  # a request of its scripts, to any site
    threw: str | None = None
    omissions: tuple[Omission, ...] = ()


class Reader:
    def __init__(self) -> None:
        self._pool = Pool()

    def read(self, response: Response, seconds: float) -> Reading:
        if response.format not in HTML:
            content = self.other(response, seconds)
            is_feed = response.format is Format.XML and bool(_FEED.search(response.body, 0, 2048))
            return Reading(content, others=(content,), traits=Traits(is_feed=is_feed))
        html, encoding = decode(response.body, response.content_type)
        piece = Piece("shown", response.url, from_xhtml(html) if response.format is Format.XHTML else html)
        return self.page(piece, seconds, encoding)

    def page(self, piece: Piece, seconds: float, encoding: str) -> Reading:
        page = self.markup(piece, seconds, encoding)
        reading = Reading(
            page.content, (piece,), (), encoding, page.traits, page.wall, page.refresh, page.needs_browser
        )
        return replace(
            reading,
            extra_links=page.extra_links,
            styles=page.styles,
            choices=page.choices,
            has_handlers=page.has_handlers,
        )

    def markup(self, piece: Piece, seconds: float, encoding: str = "utf-8") -> Markup:
        return self.bounded(piece.html, seconds, read_html, piece.html, piece.url, encoding)

    def selects(self, piece: Piece, selector: str, seconds: float) -> bool:
        return self.bounded(piece.html, seconds, selects, piece.html, selector)

    def bounded(self, source: str, seconds: float, parse: Callable[..., T], *arguments: object) -> T:
        """The HTML parser cannot be interrupted, and its time grows with the square of the tags left open."""
        tags = source.count("<")
        if tags > 30_000 or tags - 2 * source.count("</") > 4000:
            return self._pool.run(parse, *arguments, seconds=max(seconds, _LEAST_SECONDS))
        return self._pool.run_anywhere(parse, *arguments)

    def other(self, response: Response, seconds: float) -> Content:
        """The content of anything but HTML."""
        kind, seconds = response.format, max(seconds, _LEAST_SECONDS)
        if kind is Format.DOCUMENT:
            from longinus.extract.documents.read import read_document

            content = self._pool.run(read_document, response.body, seconds=seconds)
            return replace(content, links=resolved(list(content.links), response.url))
        if kind is Format.UNKNOWN:
            named = media_type(response.content_type) or "no type given"
            raise Unreadable(Reason.UNSUPPORTED, f"it is in a format that Longinus does not know ({named})")
        if kind is not Format.MEDIA:
            source = decode(response.body, response.content_type, markup=kind in (Format.XML, Format.SVG))[0]
            if kind is not Format.SVG:
                large = len(source) > 2**20 and kind is not Format.TEXT
                return self._pool.run(_PLAIN[kind], source, seconds=seconds) if large else _PLAIN[kind](source)
            if "<text" in source or "<foreignObject" in source:
                return self.markup(Piece("shown", response.url, from_xhtml(source)), seconds).content
        raise Unreadable(Reason.MEDIA, "")

    def close(self) -> None:
        self._pool.close()


def with_headers(reading: Reading, response: Response) -> Reading:
    """Adds what the response's head says, and whether its body was whole."""
    content = reading.content
    if "Refresh" in response.headers and (refresh := parse_refresh(response.headers["Refresh"], response.url)):
        content = replace(content, links=(*content.links, Link(urls.canonical(refresh[1]))))
        reading = replace(reading, content=content, refresh=refresh)
    if "Link" in response.headers:
        named = resolved(list(related(in_header(response.headers["Link"]))), response.url)
        reading = replace(reading, extra_links=reading.extra_links + named)
    if cut := response.cut:
        late = cut.reason == Reason.TIMEOUT
        gap = Gap(Reason.TIMEOUT if late else Reason.TRUNCATED, f"only its start arrived: {cut}")
        reading = replace(reading, content=replace(content, gap=gap), retry=not late, wall=None)
    return reading
