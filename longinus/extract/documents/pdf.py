"""Read a PDF with PDFium, which is not thread-safe."""

from __future__ import annotations

import ctypes
import html
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from longinus.extract.documents import typeset
from longinus.extract.documents.blocks import Blocks, InnerFile, Picture, one_line
from longinus.extract.documents.layout import lay_out
from longinus.extract.documents.scans import Look, look_at
from longinus.model import Gap, Reason, Unreadable
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, PAGE_EXTENSIONS

_STAMP = 80  # characters: a scanner's or a court's stamp on a picture is shorter
_SAMPLE = 50  # characters of a page that are checked for having a meaning
_DIGIT_AFTER_WORD = re.compile(r"\d(?<=[^\W\d_]{3}\d)")
_PROPERTIES = ("Author", "Subject", "Keywords", "Creator", "Producer", "Company", "Manager", "Category", "Comments")
_XMP_VALUE = re.compile(rb">([^<>]{1,2000})</(?:rdf:li|pdfx?:|photoshop:|xmpRights:|xmp:CreatorTool)")
_FOR_READERS = DOCUMENT_EXTENSIONS.union(PAGE_EXTENSIONS, "txt md csv tsv xml json msg ics vcf zip".split())


class _PdfPage(NamedTuple):
    lines: list[str]
    notes: list[str]  # comments and form fields
    others: list[str]  # readings of its lines
    look: Look = Look()
    garbled: bool = False  # its fonts don't say which letters they draw
    broken: bool = False


def read_pdf(body: bytes, blocks: Blocks) -> None:
    try:
        document = pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        detail = "the PDF is locked with a password" if locked else "the PDF is broken or cut short"
        raise Unreadable(Reason.UNSUPPORTED, detail) from None

    with closing(document):
        if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        by_tex = "TeX" in _metadata(document, "Producer") + _metadata(document, "Creator")
        seen: set[int] = set()
        pages = [_read_page(document, n, blocks, by_tex, seen) for n in range(len(document))]
        if all(page.broken for page in pages):
            raise Unreadable(Reason.UNSUPPORTED, "the PDF is broken: none of its pages can be opened")

        laid_out = typeset.find_margins([page.lines for page in pages])
        typeset.add_lines(blocks, [(_place(n), line) for n, line in typeset.join_pages(laid_out)])
        for n, page in enumerate(pages):
            blocks.enter(_place(n))
            blocks.lines += map(one_line, page.notes)
            for reading in page.others:
                blocks.add_other_reading(reading)
        blocks.enter(None)
        _add_bookmarks(document, blocks)
        _add_pictures(body, pages, laid_out, blocks)
        blocks.parts = list(dict.fromkeys([*blocks.parts, *_attachments(document)]))
        blocks.title = _metadata(document, "Title")
        blocks.properties = [*(_metadata(document, key) for key in _PROPERTIES), *_in_xmp(body)]
        blocks.gap = _damage(body, pages) or _lacks_text(document, blocks)


def _place(index: int) -> str:
    return f"page {index + 1}"


def _read_page(document: Any, number: int, blocks: Blocks, by_tex: bool, seen: set[int]) -> _PdfPage:
    """`seen` gains the page's pictures, of which its look keeps only the new ones."""
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as letters:
            text = letters.get_text_range(errors="replace")
            notes = _read_annotations(document, page, blocks)
            for piece in (text, *notes):
                blocks.count(piece)
            lines, others = lay_out(page, letters, text, typeset.split_lines(_footnote_marks_apart(text, letters)))
            lines = list(map(typeset.attach_accents, lines)) if by_tex else lines
            look = look_at(page, letters, len(text), seen)
            look = look._replace(pictures=look.pictures - seen)
            seen |= look.pictures
            return _PdfPage(lines, notes, others, look, _is_garbled(letters))
    except pdfium.PdfiumError:
        return _PdfPage([], [], [], broken=True)


def _footnote_marks_apart(text: str, letters: Any) -> str:
    """PDFium glues a footnote's raised number to the word before it, which then is no longer a whole word."""

    def baseline(index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(letters, index, x, y)
        return x.value, y.value

    def part(digit: re.Match[str]) -> str:
        units = len(text[: digit.start()].encode("utf-16-le")) // 2  # as PDFium counts
        index = raw.FPDFText_GetCharIndexFromTextIndex(letters, units)
        (x0, y0), (x1, y1), (_, y2) = baseline(index - 2), baseline(index - 1), baseline(index)
        is_level = abs(y1 - y0) < 0.1 < x1 - x0
        return f" {digit[0]}" if is_level and y2 - y1 > 1 else digit[0]

    return _DIGIT_AFTER_WORD.sub(part, text)


def _read_annotations(document: Any, page: Any, blocks: Blocks) -> list[str]:
    """A page's comments and form values. Its links and attached files are added to `blocks`."""
    notes = []
    for n in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (annotation := raw.FPDFPage_GetAnnot(page, n)):
            continue
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            if action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation)):
                blocks.links.append(_address(document, action))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            notes.append(_field_value(document.formenv, annotation))
        elif kind != raw.FPDF_ANNOT_POPUP:  # a popup shows its parent's comment
            notes.append(_wide_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        if kind == raw.FPDF_ANNOT_FILEATTACHMENT and (attachment := raw.FPDFAnnot_GetFileAttachment(annotation)):
            blocks.parts.append(InnerFile(_attachment_name(attachment), _attached_file(attachment)))
        raw.FPDFPage_CloseAnnot(annotation)
    return notes


def _field_value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return ""  # its value is a name, such as Off, that is not shown
    if kind < 0:
        return _wide_string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    # A list shows labels, which need not be its values.
    count = raw.FPDFAnnot_GetOptionCount(form, widget)
    labels = [_wide_string(raw.FPDFAnnot_GetOptionLabel, form, widget, n) for n in range(count)]
    return " ".join(dict.fromkeys([_wide_string(raw.FPDFAnnot_GetFormFieldValue, form, widget), *labels]))


def _address(document: Any, action: Any) -> str:
    kind = raw.FPDFAction_GetType(action)
    if kind == raw.PDFACTION_URI:
        found = _bytes(raw.FPDFAction_GetURIPath, document, action)
    elif kind == raw.PDFACTION_REMOTEGOTO:
        found = _bytes(raw.FPDFAction_GetFilePath, action)
    else:
        return ""
    return found.decode("utf-16" if found.startswith(b"\xfe\xff") else "utf-8", "replace").rstrip("\0\ufffd")


def _is_garbled(letters: Any) -> bool:
    count = letters.count_chars()
    sample = [n for n in range(0, count, count // _SAMPLE + 1) if raw.FPDFText_IsGenerated(letters, n) != 1]
    unknown = sum(
        raw.FPDFText_HasUnicodeMapError(letters, n) == 1 or 0xE000 <= raw.FPDFText_GetUnicode(letters, n) <= 0xF8FF
        for n in sample
    )
    return unknown > len(sample) / 2


def _damage(body: bytes, pages: list[_PdfPage]) -> Gap | None:
    if broken := [n for n, page in enumerate(pages, 1) if page.broken]:
        return Gap(Reason.TRUNCATED, f"the PDF is damaged: {_name_pages(broken, len(pages))} cannot be opened")
    # PDFium repairs a file that has lost its end, and does not say so.
    if body.rfind(b"%%EOF") < body.rfind(b"endobj"):
        return Gap(Reason.TRUNCATED, "the PDF is cut short")
    return None


def _add_pictures(body: bytes, pages: list[_PdfPage], laid_out: list[typeset.TypesetPage], blocks: Blocks) -> None:
    # A title on a cover photo is text. As few words on every picture of the file are a stamp on a scan.
    only_stamps = all(len(" ".join(page.body)) < _STAMP for page in laid_out)
    scans = []
    for n, (page, parts) in enumerate(zip(pages, laid_out, strict=True)):
        look = page.look
        is_stamped = look.covered and not look.layered and (only_stamps or not parts.body)
        if is_scan := (look.drawn and not page.lines) or is_stamped or look.printed:
            scans.append(n + 1)
        if is_scan or page.garbled or (look.pictures and not look.layered):
            blocks.pictures.append(Picture(body, _place(n), is_scan or page.garbled, n, page.garbled))
    if scans:
        blocks.scans = f"a picture and no text, as in a scan, on {_name_pages(scans, len(pages))}"
    elif garbled := [n for n, page in enumerate(pages, 1) if page.garbled]:
        blocks.scans = f"the fonts don't say which letters they draw on {_name_pages(garbled, len(pages))}"


def _lacks_text(document: Any, blocks: Blocks) -> Gap | None:
    if document.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        return Gap(Reason.NO_TEXT, "the PDF is an XFA form, whose fields are not read")
    if not (any(blocks.lines) or blocks.pictures or blocks.parts):
        return Gap(Reason.NO_TEXT, "the PDF has no text")
    return None


def _add_bookmarks(document: Any, blocks: Blocks) -> None:
    """Most of them repeat a heading."""
    titles = (_wide_string(raw.FPDFBookmark_GetTitle, bookmark) for bookmark in document.get_toc())
    blocks.add_other_reading("\n".join(filter(None, map(one_line, titles))))


def _attachments(document: Any) -> Iterator[InnerFile]:
    """Those that a reader would open, which a printer's settings are not."""
    for n in range(document.count_attachments()):
        attachment = raw.FPDFDoc_GetAttachment(document, n)
        name = _attachment_name(attachment)
        if name.rpartition(".")[2].lower() in _FOR_READERS:
            yield InnerFile(name, _attached_file(attachment))


def _attachment_name(attachment: Any) -> str:
    return _wide_string(raw.FPDFAttachment_GetName, attachment)


def _attached_file(attachment: Any) -> bytes:
    size = ctypes.c_ulong()
    raw.FPDFAttachment_GetFile(attachment, None, 0, size)
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDFAttachment_GetFile(attachment, buffer, size.value, size)
    return buffer.raw


def _name_pages(numbers: list[int], total: int) -> str:
    listed = ", ".join(map(str, numbers[:5])) + (f" and {len(numbers) - 5} more" if len(numbers) > 5 else "")
    return f"{'page' if len(numbers) == 1 else 'pages'} {listed} of {total}"


def _in_xmp(body: bytes) -> list[str]:
    """PDFium does not read this form of the properties. It is seldom compressed, and the last is the newest."""
    start = body.rfind(b"<x:xmpmeta")
    packet = body[start : body.find(b"</x:xmpmeta>", start)] if start >= 0 else b""
    return [html.unescape(value.decode(errors="replace")) for value in _XMP_VALUE.findall(packet)]


def _metadata(document: Any, key: str) -> str:
    return _wide_string(raw.FPDF_GetMetaText, document, key.encode())


def _wide_string(function: Callable[..., int], *arguments: Any) -> str:
    """Ask PDFium for a string's size, then for the string."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _bytes(function: Callable[..., int], *arguments: Any) -> bytes:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, buffer, size)
    return buffer.raw
