import gzip
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from urllib3 import HTTPHeaderDict
from warcio import ArchiveIterator

from longinus.archive.warc_read import WarcArchive
from longinus.archive.warc_write import WarcWriter
from longinus.extract.formats import Format
from longinus.model import LonginusError, Reason, Unreadable
from longinus.settings import Settings
from longinus.web.client import Request, Response
from tests.archive.records import SITE

names = pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])


def page(path, body=b"<p>zebra</p>", status=200, kind=Format.HTML, cut=None, **headers):
    fields = HTTPHeaderDict({name.replace("_", "-"): value for name, value in headers.items()})
    return Response(SITE + path, status, fields, body, kind, cut)


def write(name, *responses, append=False):
    with closing(WarcWriter(name, append)) as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda response: writer.write(response.url, response), responses))
    return Path(name).read_bytes()


def read(name):
    with closing(WarcArchive(name, Settings())) as archive:
        assert archive.problem is None
        return {url.removeprefix(SITE): archive.send(Request(url, False), 0) for url in archive.urls()}


@names
def test_what_is_written_is_read_back_and_passes_warcio_check(name):
    data = write(
        name,
        *(page(f"/{n}", b"%d" % n * 5000) for n in range(30)),
        page("/decoded", Content_Encoding="br", Content_Length="99", Transfer_Encoding="chunked"),
        page("/old", b"", 302, Location="/é?a=b".encode().decode("latin-1")),
        page("/slow", cut=Unreadable(Reason.TIMEOUT, "late")),
        page("/film", b"\0" * 5000, kind=Format.MEDIA),
    )
    assert data.startswith(b"\x1f\x8b" if name.endswith(".gz") else b"WARC/1.0")
    pages = read(name)
    assert all(pages[f"/{n}"].body == b"%d" % n * 5000 for n in range(30))
    assert (pages["/decoded"].body, dict(pages["/decoded"].headers)) == (b"<p>zebra</p>", {"Content-Length": "12"})
    assert pages["/old"].location == f"{SITE}/%C3%A9?a=b"
    assert {path for path, response in pages.items() if response.cut} == {"/slow", "/film"}
    with open(name, "rb") as file:
        assert [record.rec_type for record in ArchiveIterator(file)] == ["warcinfo"] + ["response"] * 34
    check = [sys.executable, "-c", "from warcio.cli import main; main()", "check", "-v", name]
    assert subprocess.run(check, capture_output=True, check=True).stdout.count(b"digest pass") == 35


def test_no_secrets_are_written():
    response = page("/", Set_Cookie="s=secret", Authorization="secret", Location="https://me:secret@a.example/")
    with closing(WarcWriter("a.warc", False)) as writer:
        writer.write("https://me:secret@a.example/", response)
        assert b"secret" not in Path("a.warc").read_bytes()
        assert list(read("a.warc")) == ["/"]


@names
def test_appending_drops_a_record_torn_at_any_byte(name):
    kept = write(name, page("/kept"))
    whole = write(name, page("/torn"), append=True)
    for size in sorted(
        {*range(0, len(whole), 13), *range(len(kept), len(kept) + 12), *range(len(whole) - 12, len(whole))}
    ):
        Path(name).write_bytes(whole[:size])
        write(name, page("/new"), append=True)
        assert list(read(name)) == ["/kept"] * (size >= len(kept)) + ["/new"], size


def test_appending_never_cuts_what_is_not_a_torn_record():
    good = write("a.warc", *(page(f"/{n}", os.urandom(999)) for n in range(3)))
    for data in (b"my notes", good + b"junk\r\n" + good, gzip.compress(good)[:-99]):
        Path("a.warc").write_bytes(data)
        with pytest.raises(ValueError, match="another file"):
            WarcWriter("a.warc", True)
        assert Path("a.warc").read_bytes() == data


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk():
    with pytest.raises(LonginusError, match="No space left"):
        WarcWriter("/dev/full", False)


def test_a_missing_folder():
    with pytest.raises(ValueError, match="Cannot write the archive"):
        WarcWriter("nope/a.warc", False)
