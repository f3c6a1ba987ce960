"""What becomes of a page's scans and pictures: they are read, or else the verdict names them."""

from __future__ import annotations

import threading
from dataclasses import replace

from longinus.extract.documents.blocks import Blocks, Document, Picture
from longinus.extract.formats import READ_WITH, Format
from longinus.extract.ocr import tesseract
from longinus.extract.pictures import pictures_in
from longinus.model import Content, Link, LonginusError, Omission, Reason, Unreadable
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.visit.ocr import Recogniser
from longinus.visit.read import Reader, Reading

_REMEMBERED = 1_000_000  # pictures that have been counted


class Pictures:
    def __init__(self, settings: Settings, keywords: tuple[Keyword, ...], reader: Reader, archived: bool) -> None:
        """The pictures that an `archived` page names by their addresses cannot be had."""
        if settings.ocr == "images" and (lack := tesseract.lack()):
            raise LonginusError(f"--ocr images cannot be used yet. {lack}.")
        self._mode, self._reader, self._is_hunt = settings.ocr, reader, bool(keywords)
        self._archived = archived
        letters = {letter for each in keywords for letter in each.text.lower() if letter.isalpha()}
        self.recogniser = Recogniser("".join(letter for letter in letters if not letter.isascii()))
        self._counted: set[int] = set()
        self._lock = threading.Lock()

    def added_to(self, reading: Reading, seconds: float) -> Reading:
        if not (reading.traits.pictures or reading.others or self._mode == "images"):
            return reading
        documents = [each for each in reading.others if isinstance(each, Document)]
        inner = [picture for each in documents for picture in each.pictures]
        if self._mode == "images":
            reading, inline = self._with_links(reading, seconds)
            reading, wanted = self._counting(reading, 0) if self._archived else reading, inner + inline
        else:
            wanted = [each for each in inner if each.is_scan]
            reading = self._counting(reading, len(inner) - len(wanted))
        if wanted:
            reading = self._recognised(reading, documents, wanted, seconds)
        # Their files need not travel any further.
        content = reading.content
        if isinstance(content, Document):
            content = Content(content.title, content.text, content.links, content.gap, content.sections)
        others = tuple(replace(each, pictures=()) if isinstance(each, Document) else each for each in reading.others)
        return replace(reading, content=content, others=others, traits=reading.traits._replace(pictures=()))

    def _counting(self, reading: Reading, in_documents: int) -> Reading:
        """A picture that many pages show counts once."""
        with self._lock:
            fresh = set(map(hash, reading.traits.pictures)) - self._counted
            self._counted |= fresh if len(self._counted) < _REMEMBERED else set()
        counts = {"pictures in pages": len(fresh), "pictures in documents": in_documents} if self._is_hunt else {}
        flag = None if self._mode == "images" else READ_WITH[Format.PICTURE]
        omissions = (Omission(Reason.MEDIA, kind, count, flag) for kind, count in counts.items() if count)
        return replace(reading, omissions=(*reading.omissions, *omissions))

    def _with_links(self, reading: Reading, seconds: float) -> tuple[Reading, list[Picture]]:
        """A picture with an address is a page of its own, so that it is read once. The others are given back."""
        if not reading.pieces:
            return reading, []
        source = "".join(piece.html for piece in reading.pieces)
        addresses, files = self._reader.bounded(source, seconds, pictures_in, reading.pieces)
        links = {link.url: link for link in reading.content.links}
        # An address that the page shows to act is not made safe by being a picture's too.
        links |= {url: Link(url, embedded=True) for url in addresses if not (url in links and links[url].sign)}
        content = replace(reading.content, links=tuple(links.values()))
        return replace(reading, content=content), list(map(Picture, files))

    def _recognised(
        self, reading: Reading, documents: list[Document], wanted: list[Picture], seconds: float
    ) -> Reading:
        content = reading.content
        owner = next((each for each in documents if each.gap == content.gap), None)
        gap = owner.gap_besides_scans if owner else content.gap
        if lack := "--ocr is never" if self._mode == "never" else tesseract.lack():
            told = gap or (content.gap and content.gap._replace(detail=f"{content.gap.detail}; {lack}"))
            return replace(reading, content=replace(content, gap=told))
        found = self.recogniser.read(wanted, seconds)
        if found is None and not (content.text or content.gap or reading.pieces):
            raise Unreadable(Reason.MEDIA, "")
        if found is None:
            return reading
        blocks = Blocks()
        blocks.include(Content(text=content.text, sections=content.sections))
        blocks.include(found)
        whole = blocks.content()
        content = replace(content, text=whole.text, sections=whole.sections, gap=gap or found.gap)
        return replace(reading, content=content, others=(*reading.others, found))
