"""From a response to its content, in a helper process where that could take too long or too much memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from longinus.extract import plain
from longinus.extract.formats import Format, decode, media_type
from longinus.extract.html import Markup, from_xhtml, read_html
from longinus.extract.links import resolved
from longinus.model import Content, Reason, Unreadable
from longinus.processes.pool import Pool
from longinus.web.client import Response

T = TypeVar("T")

_PLAIN = {Format.TEXT: plain.read_text, Format.JSON: plain.read_json, Format.XML: plain.read_xml}
_LEAST_SECONDS = 2.0  # for a body that came at the last moment


class Parser:
    def __init__(self) -> None:
        self._pool = Pool()

    def markup(self, source: str, url: str, seconds: float, encoding: str = "utf-8") -> Markup:
        return self.bounded(source, seconds, read_html, source, url, encoding)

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
                return self.markup(from_xhtml(source), response.url, seconds).content
        raise Unreadable(Reason.MEDIA, "")

    def close(self) -> None:
        self._pool.close()
