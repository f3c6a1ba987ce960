import gzip
import json
import time
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import pytest

from longinus.archive import common_crawl
from longinus.archive.common_crawl import CommonCrawl
from longinus.model import LonginusError, Reason, Unreadable
from longinus.settings import Settings
from longinus.web.client import Client, Request
from longinus.web.cookies import Jar
from tests.archive.records import SITE, http, record
from tests.web_server import Answer

NEWEST, OLDER = "CC-MAIN-2025-33", "CC-MAIN-2025-30"
SCOPE, NOTHING = (f"{SITE}/", "host"), ("https://b.example/docs/", "prefix")
CAPTURES = [
    ("/", 200, record("/", http(b"old"))),
    ("/robots.txt", 200, record("/robots.txt", http())),
    ("/", 200, record("/", http(b"new"))),
    ("/", 503, record("/", http(b"down", 503))),
    ("/old", 301, record("/old", http(b"", 301, Location="/"))),
    ("/long", 200, record("/long", http(), Truncated="length")),
]


class Service:
    """The index, two rows a page, and the data. `faults` maps part of a path to the answers that come first."""

    def __init__(self):
        self.faults, self.rows, self.data, self.stopped = {}, [], b"", False
        for n, (path, status, raw) in enumerate(CAPTURES):
            member = gzip.compress(raw)
            row = {"url": SITE + path, "timestamp": f"2025080{n}", "status": status, "mime": "text/html"}
            row |= {"filename": "crawl-data/a.warc.gz", "offset": len(self.data), "length": len(member)}
            self.rows.append(json.dumps({name: str(value) for name, value in row.items()}))
            self.data += member

    def __call__(self, request):
        for part, answers in self.faults.items():
            if part in request.path and answers:
                answer = answers.pop(0)
                return answer(request) if callable(answer) else answer
        query = dict(parse_qsl(urlsplit(request.path).query))
        if request.path == "/collinfo.json":
            return Answer(json.dumps([{"id": NEWEST}, {"id": OLDER}]))
        if request.path == "/crawl-data/a.warc.gz":
            first, last = map(int, request.headers["Range"].removeprefix("bytes=").split("-"))
            return Answer(self.data[first : last + 1], "application/octet-stream", 206)
        if (query["url"], query["matchType"], query["output"]) != (*SCOPE, "json"):
            return Answer('{"message": "No Captures found"}', status=404)
        if "showNumPages" in query:
            return Answer('{"pages": 3}')
        return Answer("\n".join(self.rows[2 * int(query["page"]) :][:2]))


@pytest.fixture
def service(serve, monkeypatch):
    service = Service()
    service.site = serve(service)
    for name in ("INDEX", "DATA"):
        monkeypatch.setenv(f"LONGINUS_COMMON_CRAWL_{name}", service.site.url)
        monkeypatch.setattr(common_crawl, f"{name}_SPACING", 0.001)
    with closing(Client(Settings(), Jar(), {})) as client:
        service.open = lambda crawl="latest", scopes=(SCOPE,): CommonCrawl(
            crawl, list(scopes), client, Settings(), lambda: service.stopped
        )
        yield service


def get(source, path, seconds=30):
    return source.send(Request(SITE + path, True), time.monotonic() + seconds)


def test_lists_every_index_page_and_fetches_the_latest_success(service):
    source = service.open(scopes=[NOTHING, SCOPE])
    assert (source.name, source.empty, source.problem) == (NEWEST, [NOTHING[0]], None)
    assert list(source.urls()) == [f"{SITE}/", f"{SITE}/old", f"{SITE}/long"]
    assert source.has(f"{SITE}/old") and not source.has(f"{SITE}/other")
    assert get(source, "/").body == b"new"
    assert get(source, "/old").location == f"{SITE}/"
    assert get(source, "/long").cut.reason == Reason.TRUNCATED


def test_a_named_crawl(service):
    assert service.open(OLDER).name == OLDER
    assert service.site.requests[-1].path.startswith(f"/{OLDER}-index?")
    with pytest.raises(LonginusError, match=f"no crawl CC-MAIN-1999-01.*{NEWEST}"):
        service.open("CC-MAIN-1999-01")


def test_waits_double_after_429_and_503(service, monkeypatch):
    monkeypatch.setattr(common_crawl, "DATA_SPACING", 0.02)
    refusals = [Answer(status=status) for status in (429, 503, 503)]
    service.faults = {"page=1": [*refusals, Answer('{"url": "ht')], "warc.gz": refusals}
    assert get(service.open(), "/").body == b"new"
    times = [seen.at for seen in service.site.asked("/crawl-data/a.warc.gz")]
    assert [times[n + 1] - times[n] >= wait for n, wait in enumerate((0.04, 0.08, 0.16))] == [True] * 3


def test_the_wait_for_a_turn_is_not_taken_from_the_deadline(service, monkeypatch):
    monkeypatch.setattr(common_crawl, "DATA_SPACING", 2.5)
    source, started = service.open(), time.monotonic()
    assert [get(source, "/", 2).body for _ in range(2)] == [b"new"] * 2
    assert time.monotonic() - started >= 2.5


def test_an_index_that_stays_down(service):
    service.faults = {"page=0": [Answer(status=503)] * 8, "page=2": [Answer(status=503)] * 8}
    with pytest.raises(LonginusError, match=r"503.*after 8 tries"):
        service.open()
    source = service.open()
    assert (list(source.urls()), source.empty, source.unlisted) == ([f"{SITE}/"], [], [SCOPE[0]])
    assert "503" in source.problem


def test_an_ignored_range_is_refused_unread(service):
    def endless(request):
        request.begin("application/octet-stream")
        request.wfile.write(service.data)
        request.hang()

    service.faults = {"warc.gz": [endless]}
    with pytest.raises(Unreadable, match="ignored the Range"):
        get(service.open(), "/", 600)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(status=404), "404"),
        (Answer(b"junk", status=206), "damaged"),
        (Answer(gzip.compress(CAPTURES[4][2]), status=206), "another page"),
    ],
)
def test_a_bad_reply_is_never_taken_for_the_page(service, answer, message):
    service.faults = {"warc.gz": [answer]}
    with pytest.raises(Unreadable, match=message):
        get(service.open(), "/")


def test_a_stop_ends_the_wait(service):
    def refuse(_):
        service.stopped = True
        return Answer(status=503, headers={"Retry-After": "60"})

    service.faults = {"page=0": [refuse]}
    source = service.open()
    assert "stopped" in source.problem and not source.empty


def test_a_403_is_waited_out_and_one_that_lasts_ends_the_asking(service):
    service.faults = {"page=1": [Answer(status=403)] * 2, "warc.gz": [Answer(status=403)] * 2}
    source = service.open()
    assert (get(source, "/").body, source.problem) == (b"new", None)
    service.faults = {"warc.gz": [Answer(status=403)] * 99}
    for path in ("/old", "/long", "/"):
        with pytest.raises(Unreadable, match=r"403.*asked too fast") as raised:
            get(source, path)
        assert raised.value.reason == Reason.HTTP_ERROR  # which a resumed hunt tries again
    assert len(service.faults["warc.gz"]) == 99 - common_crawl.TRIES
