"""The old and the packed formats, and the place of each word in a document."""

import bz2
import gzip
import io
import lzma
import struct
import sys
import tarfile
from pathlib import Path

import pytest

from longinus.extract.documents import packed
from longinus.extract.documents.read import DocumentLimits, read_document
from longinus.model import Gap, Link, Reason, Unreadable
from tests.extract import documents as build
from tests.extract.documents import where

FILES = Path(__file__).parent / "files"
UNPACK = DocumentLimits(unpack=True, most=2**20)


def birds(suffix):
    return (FILES / f"birds.{suffix}").read_bytes()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, body in files.items():
            archive.addfile(sized(name, body), io.BytesIO(body))
    return buffer.getvalue()


def sized(name, body):
    entry = tarfile.TarInfo(name)
    entry.size = len(body)
    return entry


@pytest.mark.parametrize(
    ("suffixes", "places"),
    [
        ("pdf", {"albatross": "page 1", "Field guide": None}),
        ("docx odt doc rtf", {"albatross": None, "Header heron": None, "Footnote falcon": None, "Right rook": None}),
        ("rtf", {"Endnote egret": None, "Comment crane": None, "Boxed bittern": None, "Kingfisher": None}),
        ("epub", {"An albatross über Łódź": None, "Footnote falcon": None, "Right rook": None}),
        ("xlsx ods xls", {"Comment crane": "sheet Waders", "albatross": "sheet Waders", "hoopoe": "sheet Shy"}),
        ("pptx odp ppt.gz", {"albatross": "slide 1", "Spoken swift": "slide 1", "Second stork": "slide 2"}),
    ],
)
def test_each_word_has_its_place(suffixes, places):
    for suffix in suffixes.split():
        content = read_document(birds(suffix))
        assert {phrase: where(content, phrase) for phrase in places} == places, suffix
        assert (content.title, content.gap) == ("Field guide", None)
        assert Link("https://example.org/birds?a=1") in content.links


def test_a_binary_workbook():
    """No free program writes one."""

    def record(kind, data=b""):
        return (bytes([kind & 127 | 128, kind >> 7]) if kind > 127 else bytes([kind])) + bytes([len(data)]) + data

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def sheet(text):
        cells = record(145) + record(0, bytes(25)) + record(6, bytes(8) + wide(text)) + record(146)
        return record(129) + cells + record(479, bytes(2) + wide(f"&COver {text}") + b"\xff" * 20) + record(130)

    listed = b"".join(
        record(156, struct.pack("<II", n, n + 1) + wide(f"r{n}") + wide(name)) for n, name in enumerate(["Open", "Shy"])
    )
    kind = "application/vnd.ms-excel.sheet.binary.macroEnabled.main"
    types = f'<Types><Default Extension="bin" ContentType="{kind}"/></Types>'
    parts = {"xl/a.bin": sheet("loon"), "xl/b.bin": sheet("hoopoe"), "[Content_Types].xml": types}
    workbook = record(131) + record(143) + listed + record(144) + record(132)
    body = build.office("xl/workbook.bin", workbook, ("worksheet", "a.bin"), ("worksheet", "b.bin"), parts=parts)
    content = read_document(body)
    assert (where(content, "loon"), where(content, "hoopoe"), content.gap) == ("sheet Open", "sheet Shy", None)
    assert "Over loon" in content.text


@pytest.mark.parametrize(
    ("source", "text", "reason"),
    [
        (rb"{\rtf1\ansi\ansicpg1251 \'cc\'e8\'f0 " + "мир}".encode("cp1251"), "Мир мир", None),
        (rb"{\rtf1 a \{b\} c\\d\u-10179?\u-8704?}", "a {b} c\\d😀", None),
        (rb"{\rtf1 before{\pict\bin3 }}}} after}", "before after", None),
        (rb"{\rtf1 only the {\b start", "only the start", Reason.TRUNCATED),
        (rb"{\rtf1{\pict{\*\picprop{\sp{\sn a}}}\pngblip 8950}}", "", Reason.NO_TEXT),
        (rb"{\rtf1 see {\object{\*\objdata 0105}}}", "see", Reason.NO_TEXT),
    ],
    ids=["code page", "escapes", "binary data", "cut short", "scan", "object"],
)
def test_rtf(source, text, reason):
    content = read_document(source)
    assert (content.text, content.gap and content.gap.reason) == (text, reason)


def test_a_document_inside_a_document_is_read():
    body = build.docx(build.paragraph("See"), ("package", "costs.xlsx"), parts={"word/costs.xlsx": birds("xlsx")})
    assert where(read_document(body), "hoopoe") == "costs.xlsx, sheet Shy"


@pytest.mark.parametrize(("words", "size", "is_scan"), [(3, 50_000, True), (3, 3000, False), (50, 50_000, False)])
def test_a_large_picture_under_a_heading_is_a_scan(words, size, is_scan):
    body = build.docx(build.paragraph("word " * words), ("image", "a.png"), parts={"word/a.png": bytes(size)})
    assert [each.is_scan for each in read_document(body).pictures] == [is_scan]


@pytest.mark.parametrize(
    "pack",
    [build.zipped, tarred, *(lambda files, kind=kind: kind.compress(tarred(files)) for kind in (gzip, bz2, lzma))],
    ids=["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"],
)
def test_the_files_of_an_archive_are_read_only_when_asked_for(pack):
    files = {
        "2024/notes.html": b"<p>Noted <b>nut</b>hatch <a href=b.html>b</a> <a href=https://example.org/>c</a>",
        "report.pdf": build.pdf(build.lines("One"), build.lines("Paged petrel")),
        "log.txt.gz": gzip.compress(b"Logged linnet"),
        "film.mp4": b"\0\0\0 ftyp",
        "__MACOSX/._report.pdf": b"\0\5\x16\7",
    }
    content = read_document(pack(files), UNPACK)
    places = [where(content, word) for word in ("nuthatch", "petrel", "linnet")]
    assert places == ["2024/notes.html", "report.pdf, page 2", "log.txt.gz"]
    assert (content.links, content.gap) == ((Link("https://example.org/"),), None)
    with pytest.raises(Unreadable) as caught:
        read_document(pack(files))
    assert (caught.value.reason, caught.value.detail) == (Reason.MEDIA, "--unpack")


@pytest.mark.parametrize(
    ("name", "body", "detail"),
    [
        ("b.zip", build.zipped({"c.txt": "deep"}), "an archive inside an archive is not opened"),
        ("b.7z", b"7z\xbc\xaf\x27\x1c", "it is an archive, which is not opened"),
        ("b.pdf", b"%PDF-1.7", "the PDF is broken or cut short"),
    ],
)
def test_a_file_that_is_not_read_is_a_gap_and_the_others_are_read(name, body, detail):
    content = read_document(build.zipped({name: body, "a.txt": "kept"}), UNPACK)
    assert (content.text, content.gap) == ("kept", Gap(Reason.NO_TEXT, f"{name}: {detail}"))


@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(b"a" * (2**20 + 1)),
        gzip.compress(gzip.compress(b"twice")),
        build.zipped({"a.txt": "a" * 2**19, "b.txt": "b" * (2**19 + 1)}),
        build.zipped({f"{n}.txt": "" for n in range(packed.MOST_FILES + 1)}),
        build.zipped({f"{n}.txt.gz": gzip.compress(b" " * 2**19) for n in range(3)}),
    ],
    ids=["gzip", "packed twice", "zip", "many files", "gzips in a zip"],
)
def test_what_inflates_too_far_is_refused(body):
    with pytest.raises(Unreadable) as caught:
        read_document(body, UNPACK)
    assert caught.value.reason is Reason.TOO_LARGE


def test_a_gzipped_file_that_breaks_off_is_not_taken_for_a_whole_one():
    with pytest.raises(Unreadable, match="cut short"):
        read_document(gzip.compress(b"some words")[:-9])


@pytest.mark.parametrize("suffix", ["doc", "xls"])
def test_without_its_library_an_old_format_is_unread_with_what_to_install(suffix, monkeypatch):
    monkeypatch.setitem(sys.modules, "office_oxide", None)
    with pytest.raises(Unreadable, match="office-oxide; run `longinus doctor --install`") as caught:
        read_document(birds(suffix))
    assert caught.value.reason is Reason.UNSUPPORTED
    assert "albatross" in read_document(birds("docx")).text
