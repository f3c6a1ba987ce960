"""Replies that break HTTP's rules in ways that a browser forgives."""

import gzip
import json

import pytest

import longinus
from longinus.web import transport
from tests.command import hunt, path_of
from tests.web_server import Answer, Site, links, scripted

BODY = b"<p>A <b>zeb</b>ra</p>"
PACKED = gzip.compress(BODY)
OK, HTML = b"HTTP/1.1 200 OK\r\n", b"Content-Type: text/html\r\n"


def packed(more=b"", status=OK, coding=b"gzip"):
    """It cannot be read without the headers that come after `more`."""
    return b"%s%s%sContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n%s" % (
        status, more, HTML, coding, len(PACKED), PACKED
    )  # fmt: skip


def chunked(header=b"Transfer-Encoding: chunked\r\n", end=b"\r\n"):
    chunks = (b"<p>", b" " * 0x100, BODY, b"")
    return OK + HTML + header + b"\r\n" + b"".join(b"%x%s%s%s" % (len(each), end, each, end) for each in chunks)


FORGIVEN = {
    "space-in-a-name": packed(b"X-Powered By: Shop 2\r\n"),
    "no-colon": packed(b"Warning from PHP on line 3\r\n"),
    "no-name": packed(b": x\r\n"),
    "foreign-name": packed("Größe: 1\r\n".encode()),
    "space-before-the-colon": packed().replace(b"Encoding:", b"Encoding :"),
    "folded": packed(coding=b"\r\n\tgzip"),
    "lone-return": packed(b"X-A: 1\r"),
    "many-returns": packed(b"X-A: 1" + b"\r" * 200_000 + b"X-B: 1\r\n"),
    "line-feeds": packed().removesuffix(PACKED).replace(b"\r\n", b"\n") + PACKED,
    "many": packed(b"".join(b"X-%d: 1\r\n" % n for n in range(500))),
    "long": packed(b"X-Policy: " + b"a" * 100_000 + b"\r\n"),
    "blank-line-first": b"\r\n" + packed(),
    "byte-order-mark": b"\xef\xbb\xbf" + packed(),
    "lower-case": packed(status=b"http/1.1 200 ok\r\n"),
    "version-2": packed(status=b"HTTP/2 200\r\n"),
    "no-status": packed(status=b"HTTP/1.1\r\n"),
    "glued-reason": packed(status=b"HTTP/1.1 200OK\r\n"),
    "hints-first": b"HTTP/1.1 103 Early Hints\r\nbad line\r\n\r\n" + packed(),
    "length-twice": packed(b"Content-Length: %d\r\n" % len(PACKED)),
    "type-twice": packed(b"Content-Type: image/png\r\n"),
    "charset-as-coding": OK + HTML + b"Content-Encoding: UTF-8\r\n\r\n" + BODY,
    "chunked-twice": chunked(b"Transfer-Encoding: chunked\r\n" * 2),
    "chunked-with-a-length": chunked(b"Content-Length: 3\r\nTransfer-Encoding: Chunked \r\n"),
    "chunks-with-line-feeds": chunked(end=b"\n"),
}
REFUSED = {
    "endless-headers": packed(b"X-A: 1\r\n" * 40_000),
    "two-lengths": packed(b"Content-Length: 3\r\n"),
    "another-protocol": b"SSH-2.0-OpenSSH_9.2\r\n",
}


def answer(request):
    if reply := (FORGIVEN | REFUSED).get(request.path[1:]):
        request.close_connection = True
        request.wfile.write(reply)
        return None
    if request.path == "/in-the-browser":
        ask = "fetch(name).then(r => r.text()).then(t => t.includes('zeb</b>') && show(`${WORD}-${name}.`), () => 0)"
        return scripted(f"for (const name of {json.dumps([*FORGIVEN, *REFUSED])}) {ask}")
    return links(*FORGIVEN, *REFUSED) if request.path == "/" else Answer(status=404)


@pytest.fixture(scope="module")
def site():
    yield (site := Site(answer))
    site.close()


def test_our_client_reads_them(site):
    result = hunt("zebra", site.url, "--retries", 0)
    assert result.ends == {"/": "read"} | {f"/{name}": "read" for name in FORGIVEN} | {
        f"/{name}": "unread/network" for name in REFUSED
    }
    assert result.hits == sorted(f"/{name}" for name in FORGIVEN)


@pytest.mark.parametrize("relayed", [False, True])
def test_the_browser_reads_just_the_same(site, monkeypatch, relayed):
    monkeypatch.setattr(transport, "is_private", lambda _: not relayed)
    words = [f"zebra-{name}." for name in FORGIVEN | REFUSED]
    found = {hit.keyword for hit in longinus.hunt(words, site / "in-the-browser", retries=0)}
    assert found == {f"zebra-{name}." for name in FORGIVEN}


def test_cookies_after_a_malformed_line_are_kept(serve):
    def first(request):
        request.close_connection = True
        cookies = b"".join(b"Set-Cookie: c%d=1\r\n" % n for n in range(120))
        request.wfile.write(b"HTTP/1.1 302 Found\r\nbad line\r\n" + cookies + b"Location: /next\r\n\r\n")

    site = serve({"/": first, "/next": lambda request: request.headers["Cookie"]})
    assert hunt("c119=1", site.url).hits == ["/next"]


@pytest.mark.parametrize("by_proxy", [False, True])
def test_an_address_is_sent_as_a_browser_spells_it(serve, by_proxy):
    targets = ["/a?q=x%20y&off=50%", "/b?tag[]=1|2&j={}", "/caf%c3%a9", "/100%/a%20b", "//c"]
    site = serve(lambda request: "zebra" + links(*(request.site.origin + each for each in targets)))
    hunt("zebra", site.url, "--no-robots", "--no-sitemaps", *["--proxy", site.url] * by_proxy)
    asked = {path_of(seen.path) if by_proxy else seen.path for seen in site.requests}
    assert asked >= set(targets[:-1]) and len(asked) == len(targets) + 1
