"""Tell a scanned page of a PDF from one that has a photo, a backdrop or a text layer. It needs no recogniser."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from longinus.extract.documents.glyphs import Box, around
from longinus.rules.pictures import may_hold_words

_LITTLE_TEXT = 400  # characters: a typed heading, a caption or a stamp is shorter
_OUTLINED = 20  # path segments: more than this, where there is no text, may be letters drawn as shapes
_ROWS = 200  # of a picture, that are looked at
_STROKE = re.compile(b"\1+")


class Look(NamedTuple):
    """What is drawn on a page."""

    drawn: bool = False  # it has a picture, or shapes enough to spell words
    covered: bool = False  # pictures take up half of it
    layered: bool = False  # its picture comes with hidden text
    printed: bool = False  # a large picture looks like print, and the page's own text cannot be all of that
    pictures: frozenset[int] = frozenset()  # a checksum of each that is large enough to hold words


def look_at(page: Any, letters: Any, characters: int, seen: set[int]) -> Look:
    """`seen` are the pictures of earlier pages. One that comes again is a backdrop."""
    if characters >= _LITTLE_TEXT and not _may_have_pictures(page):
        return Look()
    pictures, texts, segments, layered = [], [], 0, False
    for thing in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH]):
        if thing.type == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(thing)
        elif thing.type == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(thing)
            layered |= raw.FPDFTextObj_GetTextRenderMode(thing) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        else:
            pictures.append((thing, box := _bounds(thing)))
            layered |= bool(texts) and around([box, _bounds(texts[-1])]) == box
    if not pictures:
        return Look(segments > _OUTLINED)
    width, height = page.get_size()
    share = sum((right - left) * (top - bottom) for _, (left, bottom, right, top) in pictures) / (width * height or 1)
    large = {zlib.crc32(each.get_data()): each for each, _ in pictures if may_hold_words(*each.get_px_size())}
    fresh = sorted((each for key, each in large.items() if key not in seen), key=lambda each: -each.get_px_size()[1])
    printed = (
        not layered
        and share >= (0.1 if characters < _LITTLE_TEXT else 0.4)
        and len(letters.get_text_bounded(*around([box for _, box in pictures]))) < _LITTLE_TEXT
        and any(map(_is_print, fresh[:3]))
    )
    return Look(True, share >= 0.5, layered, printed, frozenset(large))


def _may_have_pictures(page: Any) -> bool:
    """Most pages of prose have none, which is quicker to learn without the wrappers of `get_objects`."""
    handle, kinds = page.raw, (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)
    count = raw.FPDFPage_CountObjects(handle)
    return any(raw.FPDFPageObj_GetType(raw.FPDFPage_GetObject(handle, n)) in kinds for n in range(count))


def _bounds(thing: Any) -> Box:
    """In the page's units."""
    box: Box = thing.get_bounds()
    while thing := thing.container:
        box = thing.get_matrix().on_rect(*box)
    return box


def _is_print(picture: Any) -> bool:
    try:
        bitmap = picture.get_bitmap()
    except pdfium.PdfiumError:
        return True  # we cannot tell
    with closing(bitmap):
        pixels, step = memoryview(bitmap.buffer).cast("B"), bitmap.n_channels
        starts = range(0, bitmap.height * bitmap.stride, (bitmap.height // _ROWS + 1) * bitmap.stride)
        rows = [bytes(pixels[start + (step > 1) : start + bitmap.width * step : step]) for start in starts]
    return looks_like_print(rows)


def looks_like_print(rows: list[bytes]) -> bool:
    """Of a grey picture: most of it has one shade, and some of its rows cross many strokes of another."""
    shades = Counter(b"".join(row[::8] for row in rows))
    paper = sorted(shades.elements())[shades.total() // 2]
    if sum(count for shade, count in shades.items() if abs(shade - paper) < 40) < 0.6 * shades.total():
        return False
    ink = bytes(abs(shade - paper) > 60 for shade in range(256))
    return sum(len(_STROKE.findall(row.translate(ink))) >= 15 for row in rows) >= max(len(rows) // 100, 1)
