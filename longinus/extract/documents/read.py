"""Tell which kind of document some bytes are, and read it."""

from __future__ import annotations

from longinus.extract.documents.office import read_office
from longinus.extract.documents.opendocument import read_opendocument
from longinus.extract.documents.pdf import read_pdf
from longinus.extract.documents.zipped import Package
from longinus.model import Content, Reason, Unreadable

_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# A zip with one of these parts is a document, so it must not pass for an archive that nobody needs to read.
_UNREAD_PARTS = {
    "META-INF/container.xml": "EPUB books",
    "Index/Document.iwa": "Pages, Numbers and Keynote files",
    "Index.zip": "Pages, Numbers and Keynote files",
    "index.apxl": "Keynote files",
    "QuickLook/Thumbnail.jpg": "Pages, Numbers and Keynote files",
    "OFD.xml": "OFD documents",
    "Contents/content.hpf": "Hangul documents",
}


def read_document(body: bytes) -> Content:
    """The text and links of a PDF, Office or OpenDocument file. Anything else is `Unreadable`.

    PDFium is not thread-safe, and a bad file can crash it: call this in a process of its own.
    """
    # Containers come first, since one may hold an uncompressed PDF near its start.
    if body.startswith(_ZIP):
        return _read_zip(Package(body))
    if body.startswith(_OLE):
        raise _refuse_ole(body)
    if b"%PDF-" in body[:1024]:
        return read_pdf(body)
    if body[:1024].lstrip().startswith(b"{\\rtf"):
        raise Unreadable(Reason.UNSUPPORTED, "RTF documents are not read")
    raise Unreadable(Reason.UNSUPPORTED, "the file is not a PDF, Office or OpenDocument file")


def _read_zip(package: Package) -> Content:
    for part, kind in _UNREAD_PARTS.items():
        if part in package:
            raise Unreadable(Reason.UNSUPPORTED, f"{kind} are not read")
    if "content.xml" in package and ("mimetype" in package or "META-INF/manifest.xml" in package):
        return read_opendocument(package)
    if package.head("mimetype").startswith(b"application/vnd.oasis.opendocument."):
        return read_opendocument(package)
    if content := read_office(package):
        return content
    raise Unreadable(Reason.MEDIA, "a zip archive")


def _refuse_ole(body: bytes) -> Unreadable:
    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in body

    if has_stream("EncryptedPackage"):
        return Unreadable(Reason.UNSUPPORTED, "the document is locked with a password")
    # The class of a Windows Installer package, which shares this container.
    if bytes.fromhex("84100c0000000000c000000000000046") in body and not any(
        map(has_stream, ("WordDocument", "Workbook", "PowerPoint Document"))
    ):
        return Unreadable(Reason.MEDIA, "a Windows installer")
    return Unreadable(Reason.UNSUPPORTED, "old binary Office files (.doc, .xls, .ppt) are not read")
