import gzip
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import brotli
import pytest

from longinus.archive.warc_read import WarcArchive
from longinus.extract.formats import Format
from longinus.model import Reason, Unreadable
from longinus.settings import Settings
from longinus.web.client import Request
from tests.archive.records import SITE, http, record
from tests.web_server import Answer, javascript, links, moved

BODY = b"<p>zebra</p>"
ZIPPED = gzip.compress(BODY)
PACKINGS = {
    "plain": b"".join,
    "each": lambda records: b"".join(map(gzip.compress, records)),
    "whole": lambda records: gzip.compress(b"".join(records)),
}
packings = pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)


@pytest.fixture
def load():
    def load(data, **settings):
        Path("a.warc").write_bytes(data)
        return stack.enter_context(closing(WarcArchive("a.warc", Settings(**settings))))

    with ExitStack() as stack:
        yield load


def get(archive, path, site=SITE):
    return archive.send(Request(site + path, False), 0)


def noise(n):
    return random.Random(n).randbytes(20_000).hex().encode()


@packings
def test_lists_pages_once_and_no_assets(load, pack):
    pages = [
        record("/?utm_source=x", http()),
        record("/", http()),
        record("/old", http(b"", 301, Location="/é")),
        record("/gone", http(b"", 404)),
        record("/Node.js", http()),
        record("/saved", BODY, "resource"),
    ]
    others = [
        record("/robots.txt", http()),
        record("/favicon.ico", http(b"", 404)),
        record("/style", http(Content_Type="text/css")),
        record("/asked", b"GET /asked HTTP/1.1\r\n\r\n", "request"),
    ]
    archive = load(pack(pages + others))
    assert list(archive.urls()) == [SITE + path for path in ("/", "/old", "/gone", "/Node.js", "/saved")]
    assert archive.problem is None
    assert archive.has(f"{SITE}/style") and archive.has(f"{SITE}/#/route") and not archive.has(f"{SITE}/asked")
    assert get(archive, "/old").location == f"{SITE}/%C3%A9"
    assert (get(archive, "/saved").body, get(archive, "/saved").format) == (BODY, Format.HTML)
    with pytest.raises(Unreadable, match="no capture"):
        get(archive, "/asked")


@packings
def test_many_threads(load, pack):
    archive = load(pack([record(f"/{n}", http(noise(n))) for n in range(20)]))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: get(archive, f"/{n}").body, range(20))) == list(map(noise, range(20)))


@pytest.mark.parametrize(
    "block",
    [
        http(b"5;x\r\n<p>ze\r\n7\r\nbra</p>\r\n0\r\n\r\n", Transfer_Encoding="Chunked"),
        http(b"%x\r\n%s\r\n0\r\n\r\n" % (len(ZIPPED), ZIPPED), Transfer_Encoding="chunked", Content_Encoding="gzip"),
        http(brotli.compress(BODY), Content_Encoding="br"),
        http(BODY, Transfer_Encoding="chunked", Content_Encoding="gzip", Content_Length=5),
        b"HTTP/1.1 100 Continue\r\n\r\n" + http(),
        b"HTTP/2 200\nServer: a\n b\n\n" + BODY,
    ],
)
def test_bodies_are_decoded(load, block):
    response = get(load(record("/", block)), "/")
    assert (response.status, response.body, response.cut) == (200, BODY, None)


@pytest.mark.parametrize(
    "data",
    [
        record("/", http(), Truncated="length"),
        record("/", http(Content_Length=99)),
        record("/", http(b"63\r\n" + BODY, Transfer_Encoding="chunked")),
        record("/", http(BODY, 206, Content_Range="bytes 0-11/99")),
    ],
)
def test_part_of_a_body_is_cut(load, data):
    response = get(load(data), "/")
    assert (response.body, response.cut.reason) == (BODY, Reason.TRUNCATED)


@packings
def test_the_size_cap(load, pack):
    big = b"a" * 10**6
    blocks = [http(big), http(gzip.compress(big), Content_Encoding="gzip"), http(b"\x89PNG" + big)]
    archive = load(pack([record(f"/{n}", block) for n, block in enumerate(blocks)]), max_size=0.1)
    for path in ("/0", "/1"):
        with pytest.raises(Unreadable) as raised:
            get(archive, path)
        assert raised.value.reason == Reason.TOO_LARGE
    assert get(archive, "/2").format == Format.PICTURE


def test_the_latest_success_wins(load):
    captures = [(2, http(b"new")), (1, http(b"old")), (3, http(b"down", 503)), (4, http(b"", 302)), (5, http(b""))]
    assert get(load(b"".join(record("/", block, day=day) for day, block in captures)), "/").body == b"new"


def test_revisits(load):
    archive = load(
        record("/digest", http(b""), "revisit", Payload_Digest="md5:A")
        + record("/", http(ZIPPED, Content_Encoding="gzip"), Record_ID="<urn:1>", Payload_Digest="md5:A")
        + record("/id", b"", "revisit", Refers_To="<urn:1>")
        + record("/uri", http(b"", 304), "revisit", Refers_To_Target_URI=SITE, Refers_To_Date="2024-01-01T00:00:00Z")
        + record("/", http(b""), "revisit", day=9, Payload_Digest="md5:B")
        + record("/elsewhere", http(b""), "revisit", Payload_Digest="md5:B")
    )
    for path in ("/", "/digest", "/id", "/uri"):
        assert (get(archive, path).status, get(archive, path).body) == (200, BODY)
    with pytest.raises(Unreadable, match="earlier archive"):
        get(archive, "/elsewhere")


@packings
def test_a_cut_file_gives_what_it_has(load, pack):
    archive = load(pack([record(f"/{n}", http(noise(n))) for n in range(3)])[:-5000])
    assert "cut short" in archive.problem
    assert list(archive.urls()) == [f"{SITE}/{n}" for n in range(3)]
    assert get(archive, "/1").body == noise(1)
    with pytest.raises(Unreadable, match="damaged"):
        get(archive, "/2")


@pytest.mark.parametrize("packing", ["plain", "each"])
def test_reading_goes_on_after_damage(load, packing):
    data = PACKINGS[packing]([record(f"/{n}", http(noise(n))) for n in range(3)])
    archive = load(data[: len(data) // 2] + b"\xff" * 99 + data[len(data) // 2 :])
    assert "is damaged" in archive.problem
    assert [get(archive, f"/{n}").body for n in (0, 2)] == [noise(0), noise(2)]
    with pytest.raises(Unreadable, match="damaged"):
        get(archive, "/1")


@pytest.mark.parametrize(
    "data",
    [
        record("/", http(), Block_Digest="sha1:" + "A" * 32),
        record("/", b"no status line"),
        record("/", http(ZIPPED[:10] + b"\xff" * 9, Content_Encoding="gzip")),
    ],
)
def test_a_damaged_record_is_unreadable(load, data):
    with pytest.raises(Unreadable, match="damaged"):
        get(load(data), "/")


@pytest.mark.parametrize("data", [b"", b"<html>", ZIPPED, b"PK\3\4", record("/", b"text", "conversion")])
def test_what_is_no_archive(load, data):
    with pytest.raises(ValueError, match=r"Give a \.warc"):
        load(data)


@pytest.mark.parametrize("length", [b"", b"-5", b"many", b"9" * 5000], ids=len)
def test_a_record_with_no_length_is_reported(load, length):
    bad = record("/bad", b"").replace(b"Length: 0", b"Length: " + length)
    archive = load(record("/", http()) + bad + record("/last", http()))
    assert "is damaged" in archive.problem
    assert get(archive, "/last").body == BODY


@pytest.mark.parametrize(("start", "is_damage"), [(b"\0\0 https:", True), (b"", True), (b"dns:", False)])
def test_a_record_with_no_url_is_reported(load, start, is_damage):
    archive = load(record("/bad", http()).replace(b"https:", start) + record("/", http()))
    assert (list(archive.urls()), bool(archive.problem)) == ([f"{SITE}/"], is_damage)


@pytest.mark.parametrize("flags", [[], ["--no-warc-compression"]])
def test_what_wget_wrote(load, serve, program, flags):
    def chunked(request):
        request.wfile.write(http(b"c\r\n" + BODY + b"\r\n0\r\n\r\n", Transfer_Encoding="chunked"))

    site = serve(
        {
            "/": links("chunked", "old", "gone", "zipped") + '<script src="a.js"></script><img src="a.png">',
            "/chunked": chunked,
            "/old": moved("/new"),
            "/new": Answer(BODY),
            "/zipped": Answer(ZIPPED, headers={"Content-Encoding": "gzip"}),
            "/a.js": javascript(""),
        }
    )
    subprocess.run([program("wget"), "--no-config", "-qrp", "--warc-file=made", *flags, site.url], timeout=60)
    archive = load(next(Path().glob("made.warc*")).read_bytes())
    responses = {url.removeprefix(site.url): get(archive, url, "") for url in archive.urls()}
    statuses = {"": 200, "chunked": 200, "old": 302, "new": 200, "gone": 404, "zipped": 200}
    assert {path: response.status for path, response in responses.items()} == statuses
    assert {responses[path].body for path in ("chunked", "new", "zipped")} == {BODY}
    assert not archive.problem and not any(response.cut for response in responses.values())
