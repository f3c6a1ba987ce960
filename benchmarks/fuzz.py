"""Coverage-guided fuzzing of our parsers. A target may refuse its input, but only with an error meant for users.

pip install atheris; python -m benchmarks.fuzz html -max_total_time=600
"""

from __future__ import annotations

import gzip
import io
import logging
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["longinus"]):
    from longinus import urls
    from longinus.archive.warc_read import WarcArchive
    from longinus.extract import plain, selection
    from longinus.extract.documents.read import read_document
    from longinus.extract.formats import decode, sniff
    from longinus.extract.html import from_xhtml, read_html
    from longinus.extract.sitemap import read_sitemap
    from longinus.gate import Gate
    from longinus.model import LonginusError, Piece, Unreadable
    from longinus.query.keyword_file import read_keywords
    from longinus.rules.harm import Harm
    from longinus.seeds.sheet import read_sheet
    from longinus.settings import PLACES, Settings
    from longinus.store.legacy import read_legacy
    from longinus.web.client import Request
    from longinus.web.cookie_files import load_cookies
    from longinus.web.cookies import Jar
    from longinus.web.failures import retry_after
    from tests.query.fuzz import fuzz_query

URL = "http://example.com/a/b"
_SCRATCH = tempfile.TemporaryDirectory()
_FILE = Path(_SCRATCH.name, "input.csv")
_GATE = Gate(Settings(), lambda _: False, Harm(signed_in=True))
_DOCUMENTS = sorted(path for path in Path("tests/extract/files").iterdir() if zipfile.is_zipfile(path))
_PACKAGES = [{name: each.read(name) for name in each.namelist()} for each in map(zipfile.ZipFile, _DOCUMENTS)]
_PARTS = [
    (parts, name)
    for parts in _PACKAGES
    for name in parts
    if name.endswith((".xml", ".rels")) and len(parts[name]) < 20_000
]


def html(data: bytes) -> None:
    source = decode(data)[0]
    read_html(from_xhtml(source), URL, "cp1252")
    selection.by_place(URL, [Piece("shown", URL, source)], [], PLACES, "p, a", "b")


def formats(data: bytes) -> None:
    sniff(data, "", "")
    text = decode(data, markup=False)[0]
    plain.read_json(text)
    plain.read_xml(text)
    with suppress(Unreadable):
        read_sitemap(data, URL)


def documents(data: bytes) -> None:
    """A whole file, or else one part of a good one, since a mutated zip rarely gets past its checksums."""
    if data[:1] and not data.startswith((b"%PDF", b"PK")):
        parts, replaced = _PARTS[data[0] % len(_PARTS)]
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
            for name, content in (parts | {replaced: data[1:]}).items():
                file.writestr(name, content)
        data = packed.getvalue()
    with suppress(Unreadable):
        read_document(data)


def headers(data: bytes) -> None:
    line, jar = data.decode("latin-1"), Jar()
    jar.receive(URL, line.split("\n"))
    jar.header(URL)
    retry_after({"Retry-After": line, "Date": line[::-1]})
    if url := urls.resolve(data.decode(errors="replace"), URL):
        _GATE.url_refusal(name := urls.canonical(url))
        assert urls.canonical(name) == name


def user_files(data: bytes) -> None:
    _FILE.write_bytes(data)
    for read in (read_sheet, read_keywords, load_cookies, lambda path: read_legacy(Path(path))):
        try:
            read(str(_FILE))
        except (ValueError, LonginusError) as error:
            assert _FILE.name in str(error), error


def warc(data: bytes) -> None:
    _FILE.write_bytes(data)
    with suppress(ValueError), closing(WarcArchive(str(_FILE), Settings())) as archive:
        for url in archive.urls():
            with suppress(Unreadable):
                archive.send(Request(url, False), time.monotonic() + 5)


_HTTP = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<p>a\r\n0\r\n\r\n"
_RECORD = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <%s>\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n"
_WARC = _RECORD % (URL.encode(), len(_HTTP), _HTTP)
TARGETS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "query": (fuzz_query, [b'a AND (b OR "c d") NOT title:e NEAR/5 /f+/\0a c d f\0c']),
    "html": (html, [
        b'<meta charset=sjis><base href=/x><meta http-equiv=refresh content="1;url=a"><p onclick="location=\'b\'">',
        b'<p><template shadowrootmode=open><slot name=a></slot></template><a slot=a href="#/x" rel=nofollow>b</a>',
        b'<title>Sign in</title><form><input type=password></form>cookies<button>Accept</button><ruby>a<rt>b</ruby>',
        b'<svg><text>a</text></svg><pre style="display:flex"><b>a</b></pre><iframe src=a>b</iframe><embed src=c><td>',
    ]),
    "formats": (formats, [
        b'{"a": "\\u00e9\\n"}', b"<?xml version='1.0'?><urlset><url><loc><![CDATA[/a]]></loc></url></urlset>",
        gzip.compress(b"http://example.com/\n"), b"<rss><item><link>/a</link>&lt;/p&gt;</item></rss>",
    ]),
    "documents": (documents, [
        *(bytes([index]) + parts[name] for index, (parts, name) in enumerate(_PARTS[:256])),
        *(path.read_bytes() for path in Path("tests/extract/files").glob("*.pdf")),
    ]),
    "headers": (headers, [
        b"a=b; Domain=.example.com; Path=/a; Max-Age=9; Expires=Wed, 21 Oct 2065 07:28:00 GMT; Secure; SameSite=Lax",
        b"Wed, 21 Oct 2065 07:28:00 GMT", b"//u:p@[::1]:8/a;jsessionid=1/a/a?utm_a=1&do=delete#!/x",
    ]),
    "user_files": (user_files, [
        b'sep=;\r\nFirms\r\nName;URL;tag\r\n"A;B";example.com;x\r\n', "keyword\n\xe9".encode("utf-16"),
        b"#HttpOnly_.example.com\tTRUE\t/\tFALSE\t0\ta\tb\n",
        b'{"cookies": [{"name": "a", "value": "b", "domain": "example.com", "expires": -1}], "origins": []}',
        b'{"name": "a", "strategy": "0", "depth": 3, "seen_urls": [], "queue": [{"link": "http://a/", "depth": 2}]}',
    ]),
    "warc": (warc, [_WARC * 2, gzip.compress(_WARC) * 2]),
}  # fmt: skip


def main(name: str, *flags: str) -> None:
    logging.disable()
    target, seeds = TARGETS[name]
    corpus = Path(".cache/fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (corpus / f"seed-{index}").write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", "-print_final_stats=1", *flags], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
