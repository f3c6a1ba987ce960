"""An archive of a hunt with a browser holds what its pages loaded and showed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from longinus.archive.redaction import Redaction
from tests.command import hunt, longinus
from tests.web_server import Answer, html, javascript, links, scripted

FETCH = "fetch('/api').then(r => r.json()).then(d => show(d.news))"
PRESS = "<button onclick='show()' aria-expanded=false>Show more</button>"
APP = {
    "/": links("fetched", "framed", "pressed", "styled", "app#/stock", "sent", "failing"),
    "/fetched": scripted(FETCH, '<script src="/lib.js"></script>'),
    "/lib.js": javascript("var animal = 'okapi'"),
    "/api": Answer(json.dumps({"news": "A zebra was born", "unshown": "okapi"}), "application/json"),
    "/framed": '<p>Look:</p><iframe src="/frame" width=600 height=400></iframe>',
    "/frame": "A framed zebra",
    "/pressed": scripted("", f"<p>Animals</p>{PRESS}"),
    "/styled": Answer(html("<p class=a>A </p>", head='<link rel=stylesheet href="/s.css">')),
    "/s.css": Answer(".a::after { content: 'zebra' }", "text/css"),
    "/app": scripted("show(location.hash == '#/stock' ? WORD + ' in stock' : 'Home')"),
    "/sent": scripted("location.replace('/fetched')"),
    "/failing": scripted("fetch('/down').then(r => r.json()).then(show)", "<p>Prices follow.</p>"),
    "/down": Answer(status=500),
}


def records(path):
    with open(path, "rb") as file:
        return [
            (each.rec_type, each.rec_headers["WARC-Target-URI"], each.content_stream().read())
            for each in ArchiveIterator(file)
        ]


def evidence(result):
    fields = ("url", "keyword", "title", "count", "snippets", "after")
    return sorted([hit[name] for name in fields] for hit in result.lines("hit"))


def test_the_same_hits_come_from_the_archive_with_no_request(serve):
    site, question = serve(APP), ("-e", "zebra", "-e", "okapi", "--look-in", "text,data")
    live = hunt(*question, site.url, "--warc", "w.warc.gz", "--retries", 0)
    assert live.hits == "/api /api /app#/stock /fetched /framed /lib.js /pressed /s.css /styled".split()
    subprocess.run([Path(sys.executable).with_name("warcio"), "check", "w.warc.gz"], check=True)
    with_the_words = {(kind, url) for kind, url, body in records("w.warc.gz") if b"A zebra was born" in body}
    assert {("resource", site / "api"), ("conversion", site / "fetched")} <= with_the_words
    site.requests.clear()
    again = hunt(*question, "--from-warc", "w.warc.gz")
    assert (evidence(again), again.ends, site.requests) == (evidence(live), live.ends, [])
    assert again.ends["/failing"] == "partial/resource"
    other = hunt("-e", "born", "-e", "okapi", "--from-warc", "w.warc.gz")
    assert (other.hits, [each["place"] for each in other.summary["near"]]) == (["/fetched"], ["data"])
    assert hunt("born", "--from-warc", "w.warc.gz", "--render", "never").ends["/fetched"] == "partial/not-rendered"


def test_a_hit_from_an_archive_was_fetched_when_it_was_captured():
    reply = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>zebra</p>"
    head = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://a.example/\r\nWARC-Date: 2019-03-04T05:06:07.5Z"
    Path("w.warc").write_bytes(f"{head}\r\nContent-Length: {len(reply)}\r\n\r\n{reply}\r\n\r\n".encode())
    (hit,) = hunt("zebra", "--from-warc", "w.warc").lines("hit")
    assert hit["fetched"] == "2019-03-04T05:06:07+00:00"


def test_a_sign_in_stays_out_of_the_archive(serve):
    secrets = ["c00kie-4f9a7b21", "st0red-77d1e0aa", "he4der-90b3c5d2", "fr3sh-5a6b7c8d9e"]
    code = "fetch('/me?k=' + localStorage.key1).then(r => r.json()).then(d => show(d.news + ' ' + document.cookie))"

    def me(request):
        told = {"news": "A zebra", "echo": request.headers["X-Key"], "accessToken": secrets[3]}
        return Answer(json.dumps(told), "application/json")

    site = serve({"/": lambda request: scripted(code, f"<!-- {request.headers['Cookie']} -->"), "/me": me})
    cookie = {"name": "sid", "value": secrets[0], "domain": "127.0.0.1", "path": "/"}
    origin = {"origin": site.origin, "localStorage": [{"name": "key1", "value": secrets[1]}]}
    Path("state.json").write_text(json.dumps({"cookies": [cookie], "origins": [origin]}))
    longinus("map", site.url, "--cookies", "state.json", "-H", f"X-Key: {secrets[2]}", "--warc", "w.warc")
    assert site.asked(f"/me?k={secrets[1]}")
    assert [each for each in secrets if each in Path("w.warc").read_text()] == []
    assert hunt("zebra", "--from-warc", "w.warc").hits == ["/"]


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Bearer abc/def+123456", False),
        ("?a=abc%2Fdef%2B123456", False),
        ("hunter2-pass", False),
        ("eyJhbGciOi.e30.c2ln", False),
        ('{"refresh_token": "0a1b2c3d4e5f"}', False),
        ('<meta name="csrf-token" content="0a1b2c3d4e5f">', False),
        ("/feed?api_key=0a1b2c3d4e5f", False),
        ("Margaret has read A long article, in english, on 2024-01-01", True),
        ('{"tokens": "lexical", "secretary": "Alexander", "token": "a word or two"}', True),
    ],
)
def test_what_is_a_secret(text, is_kept):
    stored = json.dumps({"user": "Margaret", "jwt": ["eyJhbGciOi.e30.c2ln"], "title": "A long article"})
    redaction = Redaction(["Bearer abc/def+123456", "Basic bWU6aHVudGVyMi1wYXNz"], [stored, "english", "2024-01-01"])
    assert (redaction.of_text(text) == text, len(redaction.of_text(text))) == (is_kept, len(text))
