import base64
import html
import http.server
import json
import os
import socket
import threading
import time
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from ddgs.engines import ENGINES
from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.results import TextResult

from longinus.model import LonginusError
from longinus.seeds.search import search
from tests.command import hunt


class Engine(http.server.BaseHTTPRequestHandler):
    """SearXNG or DuckDuckGo. `server.pages[keyword]` lists pages: URLs, a status or a body."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        if "pageno" not in query:
            return self.as_duckduckgo(query)
        self.answer(query["q"], int(query["pageno"]), lambda urls: json.dumps({"results": [{"url": u} for u in urls]}))

    def do_POST(self):
        """As ddgs asked before 9.16.3."""
        self.as_duckduckgo(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))

    def as_duckduckgo(self, form):
        def row(url):
            link = self.server.wrapper.format(quote(url, safe="")) if self.server.wrapper else url
            return f'<div class="result__body"><h2>Title</h2><a href="{html.escape(link)}">Text</a></div>'

        page = (int(form["s"]) - 10) // 15 + 2 if "s" in form else 1
        self.answer(form["q"], page, lambda urls: "<html>" + "".join(row(url or "") for url in urls))

    def answer(self, keyword, number, render):
        self.server.asked.append((keyword, number))
        self.server.last = self
        pages = self.server.pages.get(keyword, [])
        page = pages[number - 1] if number <= len(pages) else []
        self.send_response_only(page if isinstance(page, int) else 200)
        self.send_header("Retry-After", "60")
        self.end_headers()
        if callable(page):
            page(self.wfile)
        elif not isinstance(page, int):
            self.wfile.write((page if isinstance(page, str) else render(page)).encode())


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        server.wrapper = None
        server.handle_error = lambda *_: None
        monkeypatch.setitem(ENGINES, "text", {"duckduckgo": Duckduckgo})
        monkeypatch.setattr(Duckduckgo, "search_url", server.url)
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["ddgs", "ddgs with wrapped links", "searxng"])
def engine(request, server):
    if "wrapped" in request.param:
        server.wrapper = "//duckduckgo.com/l/?uddg={}&rut=0a1b"
    return server.url if request.param == "searxng" else "auto"


def find(keywords, engine, results=10, timeout=5, proxy=None):
    return search(keywords, engine, results, timeout=timeout, proxy=proxy, user_agent="Tester")


def urls(*numbers):
    return [f"https://site.test/{number}" for number in numbers]


def test_pages_until_there_are_enough(server, engine):
    server.pages = {"C++ & é": [urls(1, 2), urls(2, 3), urls(4, 5), urls(6)]}
    assert find(["C++ & é"], engine, 4) == urls(1, 2, 3, 4)
    assert server.asked == [("C++ & é", page) for page in (1, 2, 3)]


def test_pages_until_one_adds_nothing(server, engine, caplog):
    server.pages = {"a": [urls(1, 2), urls(2, 1), urls(9)], "b": [urls(3, 1)]}
    assert find(["a", "b", "a"], engine) == urls(1, 2, 3)
    assert server.asked == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]
    assert not [record for record in caplog.records if record.name == "longinus"]


def test_only_web_urls_count_and_they_stay_as_they_are(server, engine):
    exact = ["https://site.test/C%23?q=a%26b%20c%2B", "http://site.test/caf%E9%2F100%25"]
    server.pages = {"a": [[None, "ftp://site.test/", "javascript:1", "/relative", "http://[", *exact]]}
    assert find(["a"], engine, 2) == exact
    assert TextResult(href="a%23").href == "a#"  # ddgs is left as it was found


@pytest.mark.parametrize(
    "wrapper", ["https://duckduckgo.com/l/?uddg={}", "/l/?kh=-1&uddg={}&rut=1", "/url?q={}&sa=U&usg=1"]
)
def test_an_engines_redirect_is_unwrapped_once_and_a_sites_own_is_not(server, wrapper):
    exact = ["https://site.test/url?q=https%3A%2F%2Fother.test%2F", "https://site.test/l/?uddg=a+b%2B"]
    server.pages, server.wrapper = {"a": [["https://duckduckgo.com/y.js?ad=1", *exact]]}, wrapper
    assert find(["a"], "auto") == exact


def test_no_results(engine):
    with pytest.raises(LonginusError, match=r"No search results for 'a', 'b'.*give the URLs"):
        find(["a", "b"], engine)


def test_some_keywords_without_results(server, engine, caplog):
    server.pages = {"b": [urls(1)]}
    assert find(["a", "b"], engine) == urls(1)
    assert ["'a'" in record.getMessage() for record in caplog.records if record.name == "longinus"] == [True]


def test_a_refused_later_page_keeps_the_earlier(server, engine):
    server.pages = {"a": [urls(1), 429]}
    assert find(["a"], engine) == urls(1)


def test_refused(server, engine):
    server.pages = {"a": [429]}
    with pytest.raises(LonginusError, match="limiting"):
        find(["a"], engine)


def test_unreachable(engine, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://me:secret@127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setattr(Duckduckgo, "search_url", url)
        with pytest.raises(LonginusError, match=r"not (be )?reach") as caught:
            find(["a"], "auto" if engine == "auto" else url)
    assert "secret" not in str(caught.value)


def test_through_a_proxy_with_a_password(server, engine):
    server.pages = {"a": [urls(1)]}
    assert find(["a"], engine, 1, proxy=server.url.replace("//", "//me:p%40ss@")) == urls(1)
    assert server.last.path.startswith(server.url)
    assert server.last.headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode()


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (403, "add `json` to `search.formats`"),
        (500, "answered 500"),
        ("<html>Welcome", "did not answer with SearXNG's JSON"),
        ("[1]", "did not answer with SearXNG's JSON"),
        ('{"results": [], "unresponsive_engines": [["brave", "timeout"]]}', "No search results.*brave"),
    ],
)
def test_what_searxng_may_answer(server, page, message):
    server.pages = {"a": [page]}
    with pytest.raises(LonginusError, match=message):
        find(["a"], server.url)


def test_a_dripping_reply_is_given_up(server):
    def drip(out):
        for _ in range(100):
            out.write(b" ")
            time.sleep(0.02)

    server.pages = {"a": [drip]}
    with pytest.raises(LonginusError, match="Could not reach"):
        find(["a"], server.url, timeout=0.2)


@pytest.mark.parametrize(
    ("ending", "start"),
    [
        ("", "/search?"),
        ("/search/", "/search?"),
        ("/sx/", "/sx/search?"),
        ("/search?language=de", "/search?language=de&"),
    ],
)
def test_forms_of_a_searxng_address(server, ending, start):
    server.pages = {"a": [urls(1)]}
    assert find(["a"], server.url.replace("//", "//me:pw@") + ending, 1) == urls(1)
    assert server.last.path == start + "q=a&format=json&pageno=1"
    assert (server.last.headers["User-Agent"], server.last.headers["Authorization"]) == ("Tester", "Basic bWU6cHc=")


def test_an_unknown_engine():
    with pytest.raises(LonginusError, match="`auto`, `brave` or a SearXNG"):
        find(["a"], "google")


ARTICLES = ["https://en.wikipedia.org/wiki/Zebra", "https://grokipedia.com/page/Zebra"]


@pytest.mark.parametrize(
    ("page", "results", "warns"),
    [
        (ARTICLES, 10, True),
        (ARTICLES[:1], 1, True),
        (ARTICLES + urls(1), 1, False),
        ([ARTICLES[0], ARTICLES[0] + "_crossing"], 10, False),
    ],
)
def test_results_from_encyclopedias_alone_mean_that_the_engines_refused(server, engine, caplog, page, results, warns):
    server.pages = {"a": [page]}
    assert find(["a"], engine, results) == page[:results]
    assert ("Only encyclopedias answered the search for 'a'" in caplog.text) == warns


@pytest.mark.parametrize(("second_page", "status"), [([], 1), (429, 3)])
def test_a_search_that_was_cut_short_is_no_complete_no(server, serve, second_page, status):
    server.pages = {"zebra": [[serve({"/": "Only horses"}).url], second_page]}
    result = hunt("zebra", "--search", server.url, "--allow-private")
    assert (result.status, "stopped after 1 results" in result.err) == (status, status == 3)
    # What SearXNG's limiter asks of a client that is no browser.
    headers = server.last.headers
    assert "text/html" in headers["Accept"] and headers["Accept-Language"] and "gzip" in headers["Accept-Encoding"]
    assert headers["User-Agent"].startswith("Longinus/")
