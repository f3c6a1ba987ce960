import bz2
import gzip
import tarfile

import pytest

from longinus.extract.formats import Format, decode, label, sniff
from longinus.extract.plain import read_json, read_xml


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("über".encode(), "text/html", "über"),
        ("über größe €".encode("cp1252"), "text/html; charset=ISO-8859-1", "über größe €"),
        ('<meta charset="koi8-r">да'.encode("koi8-r"), "text/html", "да"),
        ('<meta charset="koi8-r">да'.encode(), "text/html; charset=utf-8", "да"),
        ("да".encode("utf-16"), "text/html; charset=utf-8", "да"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>東京'.encode("cp932"), "text/xml", "東京"),
        ("über größe schön süß ".encode() + b"\xc3", "text/html; charset=nonsense", "süß \ufffd"),
        ("да".encode("koi8-r"), 'text/html;Charset="KOI8-R"', "да"),
        ("Привет, это страница без объявленной кодировки".encode("cp1251"), "", "кодировки"),
        (b"\xe9t\xe9 <meta", "text/html", "été <meta"),
        (b"<META", "text/html", "<META"),
    ],
)
def test_decoding(body, content_type, text):
    assert decode(body, content_type)[0].endswith(text)


def test_encodings_have_the_names_that_a_browser_knows():
    assert [label(each) for each in ("cp932", "utf_16_le", "euc_jp", "cp1252")] == [
        "shift_jis",
        "utf-16le",
        "euc-jp",
        "windows-1252",
    ]


def test_text_that_quotes_a_declaration_declares_nothing():
    text = '{"html": "<meta charset=koi8-r>über"}'
    assert decode(text.encode("utf-8"), "application/json", markup=False) == (text, "utf-8")


@pytest.mark.parametrize(
    ("head", "content_type", "extension", "format"),
    [
        (b"<!-- x --><!DOCTYPE html>", "application/octet-stream", "bin", Format.HTML),
        (b"<p>a wiki's page about a file", "text/html", "png", Format.HTML),
        (b"<html>", "image/png", "png", Format.HTML),
        (b'<?xml version="1.0"?><html>', "text/xml", "", Format.XHTML),
        ('<?xml version="1.0"?><html>'.encode("utf-16-le"), "text/xml", "", Format.XHTML),
        (b"<rss>", "application/rss+xml", "", Format.XML),
        (b'{"a": 1}', "text/html", "", Format.JSON),
        (b"plain words", "", "", Format.TEXT),
        ("plain words".encode("utf-16"), "application/octet-stream", "", Format.TEXT),
        (b"%PDF-1.7", "text/html", "html", Format.DOCUMENT),
        (b"PK\3\4....[Content_Types].xml", "application/zip", "zip", Format.DOCUMENT),
        (b"PK\3\4....photo.jpg", "application/zip", "zip", Format.ARCHIVE),
        (b"\x89PNG\r\n", "text/html", "", Format.PICTURE),
        (b"PK\3\4....Main.class", "application/java-archive", "jar", Format.MEDIA),
        (gzip.compress(b"some words"), "application/gzip", "gz", Format.DOCUMENT),
        (gzip.compress(tarfile.TarInfo("a").tobuf()), "application/gzip", "gz", Format.ARCHIVE),
        (gzip.compress(b"\x7fELF\0\0"), "application/gzip", "gz", Format.MEDIA),
        (bytes(range(2, 30)), "application/octet-stream", "dat", Format.UNKNOWN),
    ],
)
def test_a_format_is_known_by_content(head, content_type, extension, format):
    assert sniff(head, content_type, extension) is format


@pytest.mark.parametrize(
    "start",
    [
        *(b"GIF89a", b"RIFF of WAVE", b"BZh91AY", b"!<arch>\n", b"wOFF", b"%PDF-1.7 ", b"{\\rtf1 ", b"<p>%PDF-1.7"),
        *(b'{"cached": true}', b'[{"a": "\\""}]\n', b"<p>".ljust(256) + b"mustar d"),
    ],
)
def test_a_page_that_spells_a_signature_is_a_page(start):
    assert sniff(start + b"<!doctype html><p>words", "text/html", "pdf") is Format.HTML


@pytest.mark.parametrize(
    ("head", "format"),
    [
        (b"GIF89a\1\0\1\0", Format.PICTURE),
        (bz2.compress(b"words"), Format.ARCHIVE),
        (tarfile.TarInfo("<p>").tobuf(tarfile.GNU_FORMAT), Format.ARCHIVE),
        (tarfile.TarInfo("<p>").tobuf(tarfile.USTAR_FORMAT), Format.ARCHIVE),
        (b"<html><b>Warning</b>%PDF-1.7\n1 0 obj", Format.DOCUMENT),
        (rb'{"a": "\"<html>", "cut": "<p>', Format.JSON),
    ],
    ids=lambda each: str(each)[:12],
)
def test_what_only_calls_itself_a_page_is_none(head, format):
    assert sniff(head, "text/html", "pdf") is format


def test_json_escapes_are_spelled_out_even_if_it_is_broken():
    assert (
        read_json(r'{"a": "caf\u00e9\nb\/c", "lone": "\ud83d", oops').text
        == '{"a": "café\nb/c", "lone": "\ufffd", oops'
    )


def test_xml():
    source = (
        '<r k="no"><a>one</a><b>two &amp; <i>th</i>ree</b><!-- no --><c><![CDATA[<p>fo<b>ur</b></p>]]></c><d>&#233;</r>'
    )
    assert read_xml(source).text == "one\ntwo & three\nfour\né"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Tickets cost £25 at the door.", "cp1252"),
        ("It would be naïve to expect more.", "cp1252"),
        ("Książki można wypożyczyć w środę.", "iso8859-2"),
        pytest.param("Nothing but ASCII. " * 20_000 + "Zürich", "utf-8", id="late"),
        ("Nothing but ASCII.", "utf-8"),
        ("Le café de la gare ferme à midi, même en été.", "cp1252"),
        ("Река несёт песок к морю, и берег растёт с каждым годом.", "cp1251"),
        ("川は砂を海へ運び、岸は毎年少しずつ広がっています。", "cp932"),
    ],
)
def test_an_undeclared_encoding_is_guessed(text, encoding):
    assert decode(f"<p>{text}</p>".encode(encoding)) == (f"<p>{text}</p>", encoding)


def test_what_is_spelled_in_a_roundabout_way():
    assert read_xml('<!DOCTYPE a [<!ENTITY co "Acme">]><a>&co; Ltd</a>').text.endswith("Acme Ltd")
    assert read_xml("<a><![CDATA[<img src=x>A &amp; B]]></a>").text == "A & B"
    assert sniff(b"<center><a href=a>", "", "") is Format.HTML
