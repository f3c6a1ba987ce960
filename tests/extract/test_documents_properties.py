"""What a document has beside its text."""

import io
from pathlib import Path

import olefile
import pytest

from longinus.extract.documents.read import DocumentLimits, read_document
from tests.extract.documents import docx, lines, opendocument, paragraph, pdf, stream, zipped

XMP = """<x:xmpmeta><dc:rights><rdf:Alt><rdf:li xml:lang="x-default">Acme &amp; Co</rdf:li></rdf:Alt></dc:rights>
<xmpMM:DocumentID>uuid:1</xmpMM:DocumentID></x:xmpmeta>"""
OFFICE = {
    "docProps/core.xml": "<p><title>Plan</title><creator>Ann</creator><created>2024-01-01T10:00:00Z</created></p>",
    "docProps/app.xml": "<p><Pages>12</Pages><Company>Acme &amp; Co</Company><SharedDoc>false</SharedDoc></p>",
}
BOOK = {
    "META-INF/container.xml": '<c><rootfile full-path="book.opf"/></c>',
    "book.opf": '<p><creator>Ann</creator><meta name="imprint" content="Acme &amp; Co"/></p>',
}
DOCUMENTS = {
    "docx": docx(paragraph("Text"), parts=OFFICE),
    "custom": docx(paragraph("Text"), parts={"docProps/custom.xml": "<p><v>Ann</v><v>Acme &amp; Co</v></p>"}),
    "odt": opendocument("<text:p>Text</text:p>", parts={"meta.xml": "<m><a>Ann</a><b>Acme &amp; Co</b></m>"}),
    "pdf": pdf(lines("Text"), info="/Title (Plan) /Author (Ann) /Company (Acme & Co)"),
    "xmp": pdf(lines("Text"), info="/Author (Ann)", catalog="/Metadata 4 0 R", objects=[stream(XMP)]),
    "rtf": rb"{\rtf1{\info{\title Plan}{\author Ann}{\*\company Acme & Co}}Text}",
    "epub": zipped(BOOK),
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_properties_are_read_and_are_no_text(kind):
    document = read_document(DOCUMENTS[kind])
    assert document.asides.properties == ("Ann", "Acme & Co")
    assert "Acme" not in document.text


def test_the_properties_of_an_old_office_file():
    body = (Path(__file__).parent / "files/birds.doc").read_bytes()
    title = olefile.OleFileIO(io.BytesIO(body)).get_metadata().title.decode()
    # A property is its number, and then its offset. Number 2 is the title, and 4 the author.
    start = body.index(bytes.fromhex("e0859ff2f94f6810ab9108002b27b3d9")) + 28
    at = next(at for at in range(start, start + 200, 8) if body[at : at + 4] == b"\2\0\0\0")
    assert read_document(body[:at] + b"\4" + body[at + 1 :]).asides.properties == (title,)


def test_packed_files_give_their_names_properties_and_links_that_dial():
    calling = pdf(lines("Text"), annotations="<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (tel:+123456) >> >>")
    archive = zipped({"old/acme.docx": DOCUMENTS["docx"], "b.pdf": calling})
    asides = read_document(archive, DocumentLimits(unpack=True)).asides
    assert asides.properties == ("Ann", "Acme & Co")
    assert asides.addresses == ("old/acme.docx", "b.pdf", "tel:+123456")
