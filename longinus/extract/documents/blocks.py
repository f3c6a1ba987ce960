"""Gather the text and links of a document, one block to a line."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from longinus.late_pattern import late_pattern
from longinus.model import PASSING, Asides, Content, Gap, Link, Reason, Section, Unreadable

MAX_CHARACTERS = 50_000_000
# Ends a line that goes on in the next with nothing between them.
RUNS_ON = "\0"

_CONTROLS = late_pattern(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ADDRESS = late_pattern(r"""https?://[^\s<>"]*[^\s<>".,;:!?)]""")
_NOT_ON_THE_WEB = late_pattern(r"\s*(?!https?:)[a-z][a-z\d+.-]*:", re.I)
_NO_WORDS = late_pattern(r"[\d.]{0,6}|true|false|\d{4}-\d\d-\d\dT\S+")  # a count, a switch or a time


def one_line(text: str) -> str:
    """`text` with single spaces for its white space and control characters."""
    # A soft hyphen at a line's end would tell the matcher to join that line to the next.
    return " ".join(_CONTROLS.sub(" ", text).split()).rstrip("\xad ")


def addresses_in(text: str) -> list[str]:
    """Those that a mail program or a calendar would make links of."""
    return _ADDRESS.findall(text)


class Picture(NamedTuple):
    """Something drawn that may hold words: a picture's file, or a page of a PDF."""

    source: bytes | Callable[[], bytes]
    where: str | None = None
    is_scan: bool = False  # it stands in place of text, and not beside it
    page: int | None = None  # of a PDF, from 0
    with_type: bool = False  # the page's own type is to be recognised too, since its fonts have no meaning

    @property
    def file(self) -> bytes:
        return self.source() if callable(self.source) else self.source


class InnerFile(NamedTuple):
    """A file inside a document or an archive."""

    name: str
    body: bytes


@dataclass(frozen=True)
class Document(Content):
    """Its `gap` counts its scans as not read."""

    pictures: tuple[Picture, ...] = ()
    gap_besides_scans: Gap | None = None


class Blocks:
    """A document's text so far.

    Blocks nest: a text box or a footnote may start in the middle of a word. The inner block
    gets a line of its own and leaves the outer one whole.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.links: list[str] = []
        self.gap: Gap | None = None
        self.title = ""
        self.properties: list[str] = []  # such as its author
        self.names: list[str] = []  # of the files in it, and the addresses that those have beside their links
        self.pictures: list[Picture] = []
        self.scans = "the document has pictures but next to no text"  # what to say, if some of them are scans
        self.parts: list[InnerFile] = []  # which are still to be read
        self.size = 0
        self._open: list[tuple[int, list[str]]] = []
        self._sections: list[Section] = [Section()]  # these start at a line, not at a character
        self._others: list[tuple[Section, str]] = []

    @property
    def where(self) -> str | None:
        return self._sections[-1].where

    def enter(self, where: str | None, ocr: bool = False, after: tuple[str, ...] = ()) -> None:
        """Say where the blocks that follow stand."""
        section = Section(len(self.lines), where, after, ocr)
        if section[1:] != self._sections[-1][1:]:
            self._sections.append(section)

    def open(self) -> None:
        self._open.append((len(self.lines), []))
        self.lines.append("")

    def write(self, text: str) -> None:
        """Add to the innermost open block. Outside any, text is only the file's own layout."""
        if self._open:
            self.count(text)
            self._open[-1][1].append(text)

    def close(self) -> None:
        place, pieces = self._open.pop()
        if pieces:
            self.lines[place] = one_line("".join(pieces))
        elif place == len(self.lines) - 1:
            self.lines.pop()

    def add(self, text: str) -> None:
        """Add a whole block."""
        if text:
            self.count(text)
            self.lines.append(one_line(text))

    def count(self, text: str) -> None:
        self.size += len(text)
        if self.size > MAX_CHARACTERS:
            raise Unreadable(Reason.TOO_LARGE, f"the document has more than {MAX_CHARACTERS:,} characters of text")

    def add_other_reading(self, text: str) -> None:
        """Add the same words in another order. A match in them counts only if the blocks have none."""
        if text:
            self.count(text)
            self._others.append((self._sections[-1], text))

    def add_picture(self, file: bytes | Callable[[], bytes]) -> None:
        """A picture's file in any format, or a way to get it, since it is seldom needed."""
        self.pictures.append(Picture(file, self.where))

    def mark_scans(self) -> None:
        """Say that the pictures stand in place of text."""
        self.pictures = [each._replace(is_scan=True) for each in self.pictures]

    def include(self, content: Content, name: str | None = None) -> None:
        """Add all that a file says. Its places are named after it."""

        def place(where: str | None) -> str | None:
            return ", ".join(filter(None, [name, where])) or None

        text = content.text
        end = text.index(PASSING) if PASSING in text else len(text)
        sections = [Section(), *content.sections, Section(len(text))]
        for this, following in pairwise(sections):
            self.enter(place(this.where), this.ocr, this.after)
            if lasting := text[this.start : min(following.start, end)]:
                self.count(lasting)
                runs_on = following.start < end and not lasting.endswith("\n")
                self.lines.append(lasting + RUNS_ON if runs_on else lasting.removesuffix("\n"))
            self.add_other_reading(text[max(this.start, end + 1) : following.start].removesuffix("\n"))
        self.links += [link.url for link in content.links]
        self.properties += content.asides.properties
        self.names += content.asides.addresses
        gap = content.gap
        if isinstance(content, Document):
            gap = content.gap_besides_scans
            self.pictures += [each._replace(where=place(each.where)) for each in content.pictures]
        if gap and not self.gap:
            self.gap = gap._replace(detail=f"{name}: {gap.detail}") if name else gap

    def content(self) -> Document:
        title = one_line(self.title)
        stretches = [(Section(), f"{title}\n" if title else "")]
        for this, following in pairwise([*self._sections, Section(len(self.lines))]):
            lines = "".join(f"{line}\n" for line in self.lines[this.start : following.start] if line)
            stretches.append((this, lines.replace(f"{RUNS_ON}\n", "")))
        stretches += [(each, f"{text}\n" if n else f"{PASSING}{text}\n") for n, (each, text) in enumerate(self._others)]
        sections, start = [Section()], 0
        for each, text in stretches:
            if text and each[1:] != sections[-1][1:]:
                sections.append(each._replace(start=start))
            start += len(text)
        links = tuple(Link(url) for url in dict.fromkeys(url.strip() for url in self.links) if url)
        scans = Gap(Reason.NO_TEXT, self.scans) if any(each.is_scan for each in self.pictures) else None
        text = "".join(text for _, text in stretches).removesuffix("\n")
        return Document(
            title,
            text,
            links,
            self.gap or scans,
            tuple(sections[1:]),
            self._asides(title),
            pictures=tuple(self.pictures),
            gap_besides_scans=self.gap,
        )

    def _asides(self, title: str) -> Asides:
        """The title is in the text, and web addresses are among the links."""
        values = map(one_line, self.properties)
        properties = (each for each in values if each != title and not _NO_WORDS.fullmatch(each))
        addresses = map(one_line, [*self.names, *(url for url in self.links if _NOT_ON_THE_WEB.match(url))])
        return Asides(tuple(dict.fromkeys(properties)), tuple(dict.fromkeys(filter(None, addresses))))
