"""From a response to what it says, in a helper process where that could take too long or too much memory."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from longinus import urls
from longinus.activity import Activity
from longinus.browser.job import Navigation, Storage
from longinus.extract import plain
from longinus.extract.asides import named_by_header
from longinus.extract.documents.blocks import Document, Picture
from longinus.extract.formats import GZIP, NOT_TEXT, READ_WITH, SNIFF_BYTES, Format, decode, media_type, sniff
from longinus.extract.html import Markup, Styles, from_xhtml, parse_refresh, read_html, selects
from longinus.extract.links import in_header, related, resolved
from longinus.frozen import replace
from longinus.model import Content, Gap, Link, Omission, Piece, Reason, SearchedFile, Traits, Unreadable
from longinus.processes.pool import HelperPool
from longinus.settings import Settings
from longinus.task import Shortcut
from longinus.web.client import READABLE, Response

T = TypeVar("T")

HTML = (Format.HTML, Format.XHTML)
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)\b")
_XSLT = re.compile(r"<\?xml-stylesheet[^>]*xsl[^>]*>(?!.{0,2000}<(?:rss|feed|rdf:RDF|urlset|sitemapindex)\b)", re.S)
_STYLED = Gap(Reason.NOT_RENDERED, "its XSLT style sheet may add text, and is not run")
_SCRIPTED = Gap(Reason.NOT_RENDERED, "the script of an SVG file is not run")
_MOST_OPEN = 4000  # tags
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
    head_links: tuple[Link, ...] = ()  # of its <link> elements and its Link header
    fragment_links: tuple[Link, ...] = ()
    styles: Styles = Styles()
    choices: tuple[Link, ...] = ()
    has_handlers: bool = False
    activity: Activity = Activity()
    files: tuple[SearchedFile, ...] = ()  # of its own site, that it loads
    held: tuple[str, ...] = ()  # the cookies that its script chose before it sent us on, as Set-Cookie headers
    omissions: tuple[Omission, ...] = ()
    shortcuts: frozenset[Shortcut] = frozenset()  # as a `Step` has them
    refuted: frozenset[Shortcut] = frozenset()

    @property
    def html(self) -> str:
        """Of its own document."""
        return self.pieces[0].html if self.pieces else ""


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._pool, self._settings = HelperPool(), settings
        asked = {Format.PICTURE: settings.ocr == "images", Format.ARCHIVE: settings.unpack}
        self.formats = READABLE.union(kind for kind in asked if asked[kind])

    def inflated(self, response: Response) -> Response:
        """A gzipped file stands for the file that it holds."""
        if response.format is not Format.DOCUMENT or not response.body.startswith(GZIP):
            return response
        from longinus.extract.documents.packed import inflated

        body = inflated(response.body, self._settings.max_bytes)
        extension = urls.extension(re.sub(r"(?i)\.gz(?=$|[?#])", "", response.url))
        headers = response.headers.copy()
        headers.discard("Content-Type")
        return replace(response, headers=headers, body=body, format=sniff(body[:SNIFF_BYTES], "", extension))

    def read(self, response: Response, seconds: float) -> Reading:
        if response.format not in HTML:
            content = self.other(response, seconds)
            is_feed = response.format is Format.XML and bool(_FEED.search(response.body, 0, 2048))
            return Reading(content, others=(content,), traits=Traits(is_feed=is_feed))
        html, encoding = decode(response.body, response.content_type)
        piece = Piece("shown", response.url, from_xhtml(html) if response.format is Format.XHTML else html)
        return self.page(piece, seconds, encoding)

    def page(self, piece: Piece, seconds: float, encoding: str) -> Reading:
        return Reading(pieces=(piece,), encoding=encoding, **vars(self.markup(piece, seconds, encoding)))

    def markup(self, piece: Piece, seconds: float, encoding: str = "utf-8") -> Markup:
        return self.bounded(piece.html, seconds, read_html, piece.html, piece.url, encoding)

    def selects(self, piece: Piece, selector: str, seconds: float) -> bool:
        return self.bounded(piece.html, seconds, selects, piece.html, selector)

    def bounded(self, source: str, seconds: float, parse: Callable[..., T], *arguments: object) -> T:
        """The HTML parser cannot be interrupted, and its time grows with the square of the tags left open."""
        tags = source.count("<")
        if tags > 30_000 or (tags > _MOST_OPEN and tags - 2 * source.count("</") > _MOST_OPEN):
            return self._pool.run(parse, *arguments, seconds=max(seconds, _LEAST_SECONDS))
        return self._pool.run_anywhere(parse, *arguments)

    def other(self, response: Response, seconds: float) -> Content:
        """The content of anything but HTML. The pictures in it are still to be read."""
        return named_by_header(self._other(response, seconds), response.headers.get("Content-Disposition"))

    def _other(self, response: Response, seconds: float) -> Content:
        kind, seconds, settings = response.format, max(seconds, _LEAST_SECONDS), self._settings
        if kind in NOT_TEXT and kind not in self.formats:
            raise Unreadable(Reason.MEDIA, READ_WITH.get(kind, ""))
        if kind is Format.UNKNOWN:
            named = media_type(response.content_type) or "no type given"
            raise Unreadable(Reason.UNSUPPORTED, f"it is in a format that Longinus does not know ({named})")
        if response.cut and kind in NOT_TEXT:
            raise response.cut
        if kind is Format.PICTURE:
            return Document(pictures=(Picture(response.body),))
        if kind in (Format.DOCUMENT, Format.ARCHIVE):
            from longinus.extract.documents.read import DocumentLimits, read_document

            limits = DocumentLimits(settings.unpack, settings.ocr == "images", settings.max_bytes)
            document = self._pool.run(read_document, response.body, limits, seconds=seconds)
            return replace(document, links=resolved(list(document.links), response.url))
        source = decode(response.body, response.content_type, markup=kind in (Format.XML, Format.SVG))[0]
        if kind is Format.SVG:
            return self._drawing(source, response.url, seconds)
        read, large = plain.READERS[kind], len(source) > 2**20 and kind is not Format.TEXT
        content = self._pool.run(read, source, seconds=seconds) if large else read(source)
        return replace(content, gap=_STYLED) if kind is Format.XML and _XSLT.search(source, 0, 4000) else content

    def _drawing(self, source: str, url: str, seconds: float) -> Content:
        if not any(tag in source for tag in ("<text", "<foreignObject", "<script")):
            raise Unreadable(Reason.MEDIA, "")
        content = self.markup(Piece("shown", url, from_xhtml(source)), seconds).content
        return replace(content, gap=_SCRIPTED) if "<script" in source else content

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
        reading = replace(reading, head_links=reading.head_links + named)
    if cut := response.cut:
        late = cut.reason == Reason.TIMEOUT
        gap = Gap(Reason.TIMEOUT if late else Reason.TRUNCATED, f"only its start arrived: {cut}")
        reading = replace(reading, content=replace(content, gap=gap), retry=not late, wall=None)
    return reading
