"""Find what office_oxide passes over: a sheet's header, text boxes and links, and a slide's notes.

All these formats are rows of records, each with a type and a length. The numbers are those of Microsoft's
specifications MS-XLS, MS-XLSB and MS-PPT.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from longinus.extract.documents.sheets import margin_text

Texts = list[tuple[str | None, str]]  # each with its sheet or slide

_HEADER, _FOOTER, _CONTINUE, _SHEET, _TEXT_BOX, _CHART_TEXT = 0x14, 0x15, 0x3C, 0x85, 0x1B6, 0x100D
_DRAWINGS, _LINK = 0xEB, 0x1B8
_ADDRESS = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")  # the class of a link to the web
_PICTURE = re.compile(rb"\x89PNG\r\n|(?<=\xff)\xff\xd8\xff[\xdb\xe0-\xef]")
_LISTED_SHEET, _MARGINS, _COMMENT_TEXT = 156, 479, 637
_SLIDE, _NOTES, _NOTES_ATOM, _SLIDE_ENTRY, _MASTER, _OBJECT = 1006, 1008, 1009, 1011, 1016, 4044
_TEXT_KIND, _WIDE_TEXT, _NARROW_TEXT, _STRING, _SLIDE_MARGINS, _SLIDE_LIST = 3999, 4000, 4008, 4026, 4057, 4080
_TAG_DATA, _COMMENT = 5003, 12000
_NO_PLACEHOLDER = 4  # a kind of text
_DEEPEST = 30


class WorkbookExtras(NamedTuple):
    sheets: list[str]
    texts: Texts
    links: list[str]
    pictures: list[bytes]


def in_workbook(stream: bytes) -> WorkbookExtras:
    found = WorkbookExtras([], [], [], [])
    starts: dict[int, str] = {}
    sheet, goes_on, drawings = None, None, bytearray()
    is_old = stream[4:6] != b"\0\6"  # before Excel 97, a text has no byte that gives its width
    for (at, kind, data), (_, next_kind, following) in pairwise(_workbook_records(stream)):
        sheet, goes_on = starts.get(at, sheet), goes_on if kind == _CONTINUE else kind
        if goes_on == _DRAWINGS:
            drawings += data
        elif kind == _SHEET:
            found.sheets.append(_characters(b"\0" * is_old + data[7:]))
            starts[int.from_bytes(data[:4], "little")] = f"sheet {found.sheets[-1]}"
        elif kind == _TEXT_BOX and next_kind == _CONTINUE and any(data[10:12]):
            found.texts.append((sheet, _characters(following)))
        elif kind in (_HEADER, _FOOTER):
            found.texts.append((sheet, margin_text(_characters(b"\0" + data[1:] if is_old else data[2:]))))
        elif kind == _CHART_TEXT:
            found.texts.append((sheet, _characters(b"\0" * is_old + data[3:])))
        elif kind == _LINK and _ADDRESS in data:
            address = data.partition(_ADDRESS)[2][4:]
            found.links.append(address.decode("utf-16-le", "replace").partition("\0")[0])
    # Each is followed by the start of the next record, which no reader of pictures minds.
    places = [each.start() for each in _PICTURE.finditer(drawings)]
    found.pictures.extend(bytes(drawings[start:end]) for start, end in pairwise([*places, len(drawings)]))
    return found


def _workbook_records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0
    while at + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, at)
        yield at, kind, stream[at + 4 : at + 4 + length]
        at += 4 + length


def _characters(data: bytes) -> str:
    """The first byte says how wide they are."""
    return data[1:].decode("utf-16-le" if data[:1] == b"\1" else "latin-1", "replace")


def sheet_names(workbook: bytes) -> list[str]:
    """Of an .xlsb file."""
    listed = (list(_strings(data[8:], 2)) for kind, data in _binary_records(workbook) if kind == _LISTED_SHEET)
    return [strings[-1] for strings in listed if strings]


def in_binary_part(part: bytes) -> Iterator[str]:
    """Of an .xlsb file's sheet, or of its comments."""
    for kind, data in _binary_records(part):
        if kind == _MARGINS:
            yield from map(margin_text, _strings(data[2:], 6))
        elif kind == _COMMENT_TEXT:
            yield from _strings(data[1:], 1)


def _binary_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value, at = value | (part[at] & 127) << shift, at + 1
            if part[at - 1] < 128:
                break
        return value

    with suppress(IndexError):  # the library says so, if the part is cut short
        while at < len(part):
            kind, length = number(), number()
            yield kind, part[at : at + length]
            at += length


def _strings(data: bytes, count: int) -> Iterator[str]:
    for _ in range(count):
        size = 2 * max(int.from_bytes(data[:4], "little", signed=True), 0)
        yield data[4 : 4 + size].decode("utf-16-le", "replace")
        data = data[4 + size :]


def in_presentation(stream: bytes) -> Texts:
    texts: Texts = []
    slides: dict[bytes, str] = {}
    slide, count, text_kind, notes_of = None, 0, 0, b""
    for path, kind, instance, data in _presentation_records(memoryview(stream)):
        top = path[0][0] if path else None
        if kind == _SLIDE and not path:
            slide, count = f"slide {count + 1}", count + 1
        elif kind == _SLIDE_ENTRY and path[-1:] == ((_SLIDE_LIST, 0),):
            slides.setdefault(bytes(data[12:16]), f"slide {len(slides) + 1}")
        elif kind == _NOTES_ATOM:
            notes_of = bytes(data[:4])
        elif kind == _TEXT_KIND:
            text_kind = int.from_bytes(data[:4], "little")
        elif kind in (_WIDE_TEXT, _NARROW_TEXT):
            text = str(data, "utf-16-le" if kind == _WIDE_TEXT else "latin-1", "replace")
            if text.strip() == "*":  # stands for a slide's number, date or footer
                continue
            if top == _NOTES and notes_of in slides:
                texts.append((slides[notes_of], text))
            elif (top == _MASTER and text_kind == _NO_PLACEHOLDER) or (_SLIDE_LIST, 2) in path:
                texts.append((None, text))
        elif kind == _STRING and _is_margin_or_comment(path, instance):
            texts.append((slide if top == _SLIDE else None, str(data, "utf-16-le", "replace")))
    return texts


def _is_margin_or_comment(path: tuple[tuple[int, int], ...], instance: int) -> bool:
    holder = path[-1][0] if path else None
    return holder == _SLIDE_MARGINS or (holder, instance) == (_COMMENT, 1)


def has_objects(presentation: bytes) -> bool:
    return any(kind == _OBJECT for _, kind, _, _ in _presentation_records(memoryview(presentation)))


def _presentation_records(
    data: memoryview, path: tuple[tuple[int, int], ...] = ()
) -> Iterator[tuple[tuple[tuple[int, int], ...], int, int, memoryview]]:
    """Each with the type and the instance of those around it, its own, and its data."""
    at = 0
    while at + 8 <= len(data) and len(path) < _DEEPEST:
        head, kind, length = struct.unpack_from("<HHI", data, at)
        inside, at = data[at + 8 : at + 8 + length], at + 8 + length
        yield path, kind, head >> 4, inside
        if head & 15 == 15 or kind == _TAG_DATA:
            yield from _presentation_records(inside, (*path, (kind, head >> 4)))
