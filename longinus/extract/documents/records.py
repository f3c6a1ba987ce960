"""Find the text that office_oxide passes over: a sheet's header, comments and text boxes, and a slide's notes.

All these formats are rows of records, each with a type and a length. The numbers are those of Microsoft's
specifications MS-XLS, MS-XLSB and MS-PPT.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from longinus.extract.documents.sheets import margin_text

Texts = list[tuple[int | None, str]]  # each with the index of its sheet or slide

_HEADER, _FOOTER, _CONTINUE, _SHEET, _TEXT_BOX, _CHART_TEXT = 0x14, 0x15, 0x3C, 0x85, 0x1B6, 0x100D
_MARGINS, _COMMENT_TEXT = 479, 637
_SLIDE, _NOTES, _NOTES_ATOM, _SLIDE_ENTRY, _MASTER, _OBJECT = 1006, 1008, 1009, 1011, 1016, 4044
_TEXT_KIND, _WIDE_TEXT, _NARROW_TEXT, _STRING, _SLIDE_MARGINS, _SLIDE_LIST = 3999, 4000, 4008, 4026, 4057, 4080
_TAG_DATA, _COMMENT = 5003, 12000
_NO_PLACEHOLDER = 4  # a kind of text
_DEEPEST = 30


def _in_workbook(stream: bytes) -> Texts:
    texts: Texts = []
    starts: dict[int, int] = {}
    sheet, kinds = None, (_HEADER, _FOOTER, _CHART_TEXT)
    for (at, kind, data), (_, next_kind, following) in pairwise(_workbook_records(stream)):
        sheet = starts.get(at, sheet)
        if kind == _SHEET:
            starts[int.from_bytes(data[:4], "little")] = len(starts)
        elif kind == _TEXT_BOX and next_kind == _CONTINUE and any(data[10:12]):
            texts.append((sheet, _characters(following)))
        elif kind in kinds and data:
            texts.append((sheet, _characters(data[3:]) if kind == _CHART_TEXT else margin_text(_characters(data[2:]))))
    return texts


def _workbook_records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0
    while at + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, at)
        yield at, kind, stream[at + 4 : at + 4 + length]
        at += 4 + length


def _characters(data: bytes) -> str:
    """The first byte says how wide they are."""
    return data[1:].decode("utf-16-le" if data[:1] == b"\1" else "latin-1", "replace")


def in_binary_part(part: bytes) -> Iterator[str]:
    """Of an .xlsb file's sheet, or of its comments."""
    at = 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value, at = value | (part[at] & 127) << shift, at + 1
            if part[at - 1] < 128:
                break
        return value

    with suppress(IndexError, struct.error):  # the library has said so already, if the part is cut short
        while at < len(part):
            kind, length = number(), number()
            start, at = at + (2 if kind == _MARGINS else 1), at + length
            for _ in range(6 if kind == _MARGINS else kind == _COMMENT_TEXT):
                size = 2 * max(struct.unpack_from("<i", part, start)[0], 0)
                text, start = part[start + 4 : start + 4 + size].decode("utf-16-le", "replace"), start + 4 + size
                yield margin_text(text) if kind == _MARGINS else text


def _in_presentation(stream: bytes) -> Texts:
    texts: Texts = []
    slides: dict[bytes, int] = {}
    slide, count, text_kind, notes_of = None, 0, 0, b""
    for path, kind, instance, data in _presentation_records(memoryview(stream)):
        top = path[0][0] if path else None
        if kind == _SLIDE and not path:
            slide, count = count, count + 1
        elif kind == _SLIDE_ENTRY and path[-1:] == ((_SLIDE_LIST, 0),):
            slides.setdefault(bytes(data[12:16]), len(slides))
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
        elif kind == _STRING and path and (path[-1][0] == _SLIDE_MARGINS or (path[-1][0], instance) == (_COMMENT, 1)):
            texts.append((slide if top == _SLIDE else None, str(data, "utf-16-le", "replace")))
    return texts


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


MORE_TEXT = {"xls": _in_workbook, "ppt": _in_presentation}
