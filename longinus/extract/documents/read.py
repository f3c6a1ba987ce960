"""Tell which kind of document some bytes are, and read it, with the files that it holds."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from longinus.extract import plain
from longinus.extract.documents import epub, packed
from longinus.extract.documents.blocks import Blocks, Document, InnerFile, one_line
from longinus.extract.documents.captions import read_captions
from longinus.extract.documents.cards import read_cards
from longinus.extract.documents.legacy import read_compound_file
from longinus.extract.documents.mail import read_mail
from longinus.extract.documents.office import read_office
from longinus.extract.documents.opendocument import read_opendocument
from longinus.extract.documents.pdf import read_pdf
from longinus.extract.documents.rtf import read_rtf
from longinus.extract.documents.zipped import Package
from longinus.extract.formats import READ_WITH, SNIFF_BYTES, Format, decode, is_tar, sniff, text_document
from longinus.extract.html import from_xhtml, read_html
from longinus.model import Content, Gap, Reason, Unreadable
from longinus.rules.extensions import ARCHIVE_EXTENSIONS, MEDIA_EXTENSIONS, PICTURE_EXTENSIONS

_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_HEADING = 100  # characters: a document with fewer says little more than what its pictures are
_LOGO = 20_000  # bytes: a scan is larger
_SHUT = {"7z", "rar", "zst"}  # archives that are never opened
_NO_TEXT = MEDIA_EXTENSIONS - ARCHIVE_EXTENSIONS - PICTURE_EXTENSIONS - _SHUT
_TEXT_READERS = {"captions": read_captions, "cards": read_cards, "mail": read_mail}
_DEEPEST = 3  # files within files: a workbook in an object, in a report, in a zip

# A zip with one of these parts is a document, so it must not pass for an archive that nobody needs to read.
_UNREAD_PARTS = {
    "Index/Document.iwa": "Pages, Numbers and Keynote files",
    "Index.zip": "Pages, Numbers and Keynote files",
    "index.apxl": "Keynote files",
    "QuickLook/Thumbnail.jpg": "Pages, Numbers and Keynote files",
    "OFD.xml": "OFD documents",
    "Contents/content.hpf": "Hangul documents",
}


class DocumentLimits(NamedTuple):
    """How far to go into a file."""

    unpack: bool = False
    pictures: bool = False  # those beside text are wanted too
    most: int = 50 * 2**20  # bytes, of what a packed file holds
    depth: int = 0  # of this file within others
    in_archive: bool = False


def read_document(body: bytes, limits: DocumentLimits = DocumentLimits()) -> Document:  # noqa: B008
    """The text and links of a document or a packed file. Anything else is `Unreadable`.

    PDFium is not thread-safe, and a bad file can crash it: call this in a process of its own.
    """
    blocks = Blocks()
    # Containers come first, since one may hold an uncompressed PDF near its start.
    if packed.is_compressed(body):
        inside = _read_file(InnerFile("", packed.inflated(body, limits.most)), limits)
        if isinstance(inside, Document):
            return inside
        blocks.include(inside)
    elif is_tar(body):
        _unpack(body, blocks, limits)
    elif _read_office_file(body, blocks):
        _note_scans_under_a_heading(blocks)
    elif body.startswith(_ZIP):
        _unpack(body, blocks, limits)
    elif kind := text_document(decode(body[:SNIFF_BYTES])[0]):
        _TEXT_READERS[kind](body, blocks)
    elif b"%PDF-" in body[:1024]:
        read_pdf(body, blocks)
    else:
        raise Unreadable(Reason.UNSUPPORTED, "the file is not a PDF, Office or OpenDocument file")
    _add_files(blocks.parts, blocks, limits)
    blocks.pictures = [
        each._replace(source=each.file if each.is_scan or limits.pictures else b"") for each in blocks.pictures
    ]
    return blocks.content()


def _read_office_file(body: bytes, blocks: Blocks) -> bool:
    """False if it is none."""
    if body.startswith(_ZIP):
        return _read_zip(body, blocks)
    if body.startswith(_OLE):
        read_compound_file(body, blocks)
    elif body[:1024].lstrip().startswith(b"{\\rtf"):
        read_rtf(body, blocks)
    else:
        return False
    return True


def _note_scans_under_a_heading(blocks: Blocks) -> None:
    if blocks.size < _HEADING:
        blocks.pictures = [each._replace(is_scan=each.is_scan or len(each.file) > _LOGO) for each in blocks.pictures]


def _read_zip(body: bytes, blocks: Blocks) -> bool:
    """False if it is no document."""
    package = Package(body)
    for part, kind in _UNREAD_PARTS.items():
        if part in package:
            raise Unreadable(Reason.UNSUPPORTED, f"{kind} are not read")
    has_manifest = "content.xml" in package and ("mimetype" in package or "META-INF/manifest.xml" in package)
    if epub.CONTAINER in package:
        epub.read_epub(package, blocks)
    elif has_manifest or package.head("mimetype").startswith(b"application/vnd.oasis.opendocument."):
        read_opendocument(package, blocks)
    else:
        return read_office(package, blocks)
    return True


def _unpack(body: bytes, blocks: Blocks, limits: DocumentLimits) -> None:
    if limits.in_archive:
        raise Unreadable(Reason.TOO_LARGE, "an archive inside an archive is not opened")
    if not limits.unpack:
        raise Unreadable(Reason.MEDIA, READ_WITH[Format.ARCHIVE])
    files = packed.files_in(body, limits.most, lambda name: _extension(name) not in _NO_TEXT)
    _add_files(files, blocks, limits._replace(in_archive=True))


def _add_files(files: Iterable[InnerFile], blocks: Blocks, limits: DocumentLimits) -> None:
    """One that cannot be read is a gap, and the others are still read. One that inflates too far ends it all."""
    inflated = 0
    for file in files:
        name = one_line(file.name)
        blocks.names.append(name)
        try:
            if limits.depth >= _DEEPEST:
                raise Unreadable(Reason.TOO_LARGE, "it lies too deep within other files")
            # All that is packed once more shares one limit, or many small files could each take the whole of it.
            if packed.is_compressed(file.body):
                file = InnerFile(posixpath.splitext(name)[0], packed.inflated(file.body, limits.most, inflated))
                inflated += len(file.body)
            content = _read_file(file, limits._replace(depth=limits.depth + 1))
        except Unreadable as error:
            if error.reason is Reason.TOO_LARGE and packed.is_compressed(file.body):
                raise
            if error.reason is Reason.MEDIA and not error.detail and _extension(name) not in _SHUT:
                continue
            why = error.detail if error.reason is not Reason.MEDIA else "it is an archive, which is not opened"
            content = Content(gap=Gap(Reason.NO_TEXT, why))
        blocks.include(content, name)


def _read_file(file: InnerFile, limits: DocumentLimits) -> Content:
    """With no address of its own, a page keeps only its links to other sites."""
    kind = sniff(file.body[:SNIFF_BYTES], "", _extension(file.name))
    if kind in (Format.DOCUMENT, Format.ARCHIVE):
        return read_document(file.body, limits)
    if kind is Format.PICTURE:
        blocks = Blocks()
        blocks.add_picture(file.body if limits.pictures else b"")
        return blocks.content()
    if kind is Format.MEDIA:
        raise Unreadable(Reason.MEDIA, "")
    if kind is Format.UNKNOWN:
        raise Unreadable(Reason.UNSUPPORTED, "it is in a format that Longinus does not know")
    source = decode(file.body, markup=kind not in (Format.TEXT, Format.JSON))[0]
    if kind in plain.READERS:
        return plain.READERS[kind](source)
    page = read_html(source if kind is Format.HTML else from_xhtml(source), "")
    unrun = Gap(Reason.NOT_RENDERED, "it has scripts or frames, which are not run in a packed file")
    return replace(page.content, gap=unrun if page.needs_browser else None)


def _extension(name: str) -> str:
    return posixpath.splitext(name)[1][1:].lower()
