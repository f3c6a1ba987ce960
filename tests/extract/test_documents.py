"""Telling documents apart, refusing bad ones, and reading what a real office suite writes."""

import contextlib
import random
import zipfile
from pathlib import Path

import pytest

from longinus.extract.documents import blocks, zipped
from longinus.extract.documents.read import read_document
from longinus.model import PASSING, Link, Reason, Unreadable
from tests.extract import documents as build

FILES = Path(__file__).parent / "files"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)

EVERYWHERE = ["Field guide", "An albatross über Łódź", "Linked lark", "Left loon", "Right rook", "Comment crane"]
MARGINS = ["Header heron", "Footer finch"]
TEXT = [*MARGINS, "One two three", "Noted twice", "Kingfisher", "Boxed bittern", "Footnote falcon", "Endnote egret"]
SHEET = [*MARGINS, "Waders", "Formula fulmar", "Shy", "Hidden hoopoe"]
SLIDES = ["Spoken swift", "Second stork"]


def refusal(body):
    with pytest.raises(Unreadable) as caught:
        read_document(body)
    return caught.value


@pytest.mark.parametrize(
    ("suffix", "lines"),
    [
        ("docx", TEXT),
        ("odt", TEXT),
        ("xlsx", [*SHEET, *MARGINS, "15.5% 0.155", "1 March 2024 2024-03-01"]),
        ("ods", [*SHEET, "15.5%", "1 March 2024"]),
        ("pptx", SLIDES),
        ("odp", SLIDES),
        ("doc", TEXT),
        ("xls", [*SHEET, *MARGINS, "15.5%", "2024-03-01"]),
        ("ppt.gz", SLIDES),
    ],
)
def test_a_libreoffice_file_gives_each_line_once_and_nothing_else(suffix, lines):
    content = read_document((FILES / f"birds.{suffix}").read_bytes())
    assert sorted(content.text.split("\n")) == sorted(EVERYWHERE + lines)
    assert content.title == "Field guide"
    assert content.text.startswith("Field guide\n")
    assert content.gap is None
    formula = {Link("https://example.org/formula")} if suffix in ("xlsx", "ods") else set()
    assert set(content.links) == {Link("https://example.org/birds?a=1")} | formula


@pytest.mark.parametrize("name", ["birds.pdf", "owner-password.pdf"])
def test_a_libreoffice_pdf(name):
    content = read_document((FILES / name).read_bytes())
    assert content.text.startswith("Field guide\nHeader heron\nAn albatross über Łódź\nLinked lark\nLeft loon Right")
    assert "Noted 1" in content.text
    assert "Footnote falcon" in content.text
    assert content.links == (Link("https://example.org/birds?a=1"),)
    assert content.gap is None


@pytest.mark.parametrize(
    "body",
    [
        build.zipped({}),
        build.zipped({"notes.txt": "hello", "content.xml": "<a/>"}),
        build.zipped({"META-INF/MANIFEST.MF": "", "Main.class": ""}),
        build.zipped({"a.pdf": build.pdf(build.lines("inside"))}, zipfile.ZIP_STORED),
        build.zipped({"[Content_Types].xml": "<Types/>"} | build.related("", ("manifest", "tool.nuspec"))),
        OLE + bytes.fromhex("84100c0000000000c000000000000046"),
    ],
    ids=["empty", "archive", "jar", "holds a pdf", "nuget", "installer"],
)
def test_archives_and_programs_are_media(body):
    assert refusal(body).reason is Reason.MEDIA


UNSUPPORTED = [
    ("not a PDF", b""),
    ("cut short", OLE + b"%PDF-1.4"),
    ("password", OLE + "EncryptedPackage\0".encode("utf-16-le")),
    ("password", (FILES / "locked.pdf").read_bytes()),
    ("password", build.opendocument("", parts={"META-INF/manifest.xml": "<m><encryption-data/></m>"})),
    ("password", build.zipped({"mimetype": "application/vnd.oasis.opendocument.text", "encrypted-package": "x"})),
    ("broken", b"%PDF-1.7 and no more"),
    ("cut short", build.docx(build.paragraph("word"))[:-30]),
    ("broken", build.docx("<w:p>")),
    ("broken", build.office("word/document.xml", "")),
    ("missing", build.zipped(build.related("", ("officeDocument", "word/document.xml")))),
    ("broken", build.zipped({"mimetype": "application/epub+zip", "META-INF/container.xml": ""})),
    ("broken", build.office("xl/workbook.bin", "x")),
    ("Visio", build.zipped(build.related("", ("document", "visio/document.xml")))),
    ("Keynote", build.zipped({"Index/Document.iwa": ""})),
    ("compressed", build.zipped({"word/document.xml": "<document/>"}, zipfile.ZIP_BZIP2)),
    ("entities", build.office("d.xml", '<!DOCTYPE document [<!ENTITY a "aa">]><document>&a;</document>')),
    ("entities", build.office("d.xml", '<!DOCTYPE document [<!ENTITY a SYSTEM "a.txt">]><document>&a;</document>')),
]


@pytest.mark.parametrize(("detail", "body"), UNSUPPORTED, ids=[detail for detail, _ in UNSUPPORTED])
def test_a_document_that_cannot_be_read_says_why(detail, body):
    error = refusal(body)
    assert error.reason is Reason.UNSUPPORTED
    assert detail in error.detail


def test_inflation_is_counted_over_all_parts_that_are_read(monkeypatch):
    monkeypatch.setattr(zipped, "MAX_INFLATED", 100_000)
    parts = {f"word/{name}": build.xml("w:hdr", " " * 60_000) for name in "ab"}
    text = "ok" * 100
    assert read_document(build.docx(build.paragraph(text), ("header", "a"), ("image", "b"), parts=parts)).text == text
    assert refusal(build.docx("", ("header", "a"), ("header", "b"), parts=parts)).reason is Reason.TOO_LARGE


def test_a_shared_string_counts_each_time_it_is_used(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_CHARACTERS", 10_000)
    body = build.xlsx('<c t="s"><v>0</v></c>' * 11, f"<si><t>{'x' * 1000}</t></si>")
    assert refusal(body).reason is Reason.TOO_LARGE


def test_endless_nesting_is_refused():
    assert refusal(build.docx("<w:p>" * 3000 + "</w:p>" * 3000)).reason is Reason.TOO_LARGE


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "odt", "pdf", "doc", "xls", "rtf", "epub"])
def test_damage_raises_nothing_but_unreadable(suffix):
    chance = random.Random(suffix)
    whole = (FILES / f"birds.{suffix}").read_bytes()
    for _ in range(60):
        body = bytearray(whole)
        for _ in range(4):
            body[chance.randrange(len(body))] = chance.randrange(256)
        with contextlib.suppress(Unreadable):
            text = read_document(bytes(body)).text
            assert "\0" not in text
            assert text.count(PASSING) <= 1
