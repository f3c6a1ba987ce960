"""Bad pages end with their reason, and never end the hunt."""

import gzip
import re

import pytest

import longinus
from tests.command import hunt
from tests.extract.documents import lines, pdf
from tests.web_server import Answer, Site, html, links, moved

REFRESH = Answer("<meta http-equiv=refresh content=0>Loading", headers={"Set-Cookie": "a=1; Path=/unlocked"})
SIGN_IN = html('<h1>Sign in</h1><form><input type="password"></form> zebra')


def dripping(start, drop):
    def answer(request):
        request.close_connection = True
        request.wfile.write(start)
        while not request.site.closed.wait(0.1):
            request.wfile.write(drop)

    return answer


def cut_short(request):
    request.close_connection = True
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<p>zebra")


def with_hints(request):
    request.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n")
    return Answer("zebra", after=0.1)


PACKED, GZIP = gzip.compress(f"{list(range(3000))}".encode()), {"Content-Encoding": "gzip"}
CASES = {
    "hinted": (with_hints, "read"),
    "gzip": (Answer(PACKED + b"\n", headers=GZIP), "read"),
    "half-gzip": (Answer(PACKED[:3000], headers=GZIP), "partial/truncated"),
    "File:Logo.png": (Answer(status=500), "unread/http-error"),
    "to-buttons": (moved("/login?next=/"), "unread/login"),
    "unlocked": (lambda request: "zebra" if "a=1" in request.headers.get("Cookie", "") else REFRESH, "read"),
    "silent": (lambda request: request.hang(), "unread/timeout"),
    "slow-headers": (dripping(b"HTTP/1.1 200 OK\r\nX-Slow: ", b"x"), "unread/timeout"),
    "dripping": (dripping(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\nzebra", b" more"), "partial/timeout"),
    "cut-short": (cut_short, "partial/truncated"),
    "reset": (lambda request: request.reset(), "unread/network"),
    "not-http": (
        lambda request: setattr(request, "close_connection", request.wfile.write(b"hi\r\n")),
        "unread/network",
    ),
    "large": (Answer("x " * 2**21), "unread/too-large"),
    "inflating": (Answer(gzip.compress(b" " * 2**26), headers={"Content-Encoding": "gzip"}), "unread/too-large"),
    "not-gzip": (Answer("zebra", headers={"Content-Encoding": "gzip"}), "unread/network"),
    "nested": (Answer("<div>" * 400_000), "unread/timeout"),
    "error": (Answer(html("zebra"), status=500), "unread/http-error"),
    "gone": (Answer(html("zebra"), status=410), "missing"),
    "nowhere": (Answer(status=302), "unread/http-error"),
    "password": (Answer(status=401), "unread/login"),
    "forbidden": (Answer(status=403), "unread/blocked"),
    "challenge": (Answer(html("Checking your browser", "Just a moment..."), status=503), "unread/blocked"),
    "wall": (Answer(SIGN_IN), "unread/login"),
    "to-wall": (moved("/wall"), "unread/login"),
    "to-wall-elsewhere": (moved("http://127.0.0.2:9/sso/login?next=x"), "unread/login"),
    "binary": (Answer(bytes(range(2, 30)), "application/octet-stream"), "unread/unsupported"),
    "broken.pdf": (Answer(b"%PDF-1.4 no", "application/pdf"), "unread/unsupported"),
    "empty": (Answer(status=204), "read"),
    "page.png": ("zebra", "read"),
    "notes": (Answer("a\nzebra", "text/plain"), "read"),
    "data": (Answer('["zebr\\u0061"]', "application/json"), "read"),
    "feed": (Answer("<rss><title>&#122;ebra</title></rss>", "application/rss+xml"), "read"),
    "picture": (Answer(b"\x89PNG zebra", "image/png"), None),
    "lost.jpg": (Answer(status=500), None),
}


@pytest.fixture(scope="module")
def result():
    site = Site(
        {"/": links(*(f"/{name}" for name in CASES)), "/login": "Continue with Globex"}
        | {f"/{name}": answer for name, (answer, _) in CASES.items()}
    )
    yield hunt("zebra", site.url, "--timeout", 3, "--max-size", 3, "--retries", 1, "--per-host", 16)
    site.close()


def test_each_ends_with_its_reason(result):
    assert {name: result.ends.get(f"/{name}") for name in CASES} == {name: end for name, (_, end) in CASES.items()}
    assert result.hits == ["/cut-short", "/data", "/dripping", "/feed", "/hinted", "/notes", "/page.png", "/unlocked"]
    assert (result.status, result.summary["complete"], result.summary["reasons"]["media"]) == (0, False, 2)
    assert result.page("/error")["detail"] == "500 after 2 tries"


def test_a_page_that_recovers_is_read_and_tries_back_off(serve):
    site = serve({"/": lambda request: "zebra" if len(request.site.asked("/")) == 3 else Answer(status=502)})
    assert hunt("zebra", site.url).ends == {"/": "read"}
    first, second, third = (seen.at for seen in site.asked("/"))
    assert second - first >= 0.5 and third - second >= 1


def test_a_closed_keep_alive_connection_costs_no_try(serve):
    def answer(request):
        request.close_connection = True
        number = int(request.path[1:] or 0)
        return links(number + 1) if number < 40 else "zebra"

    assert hunt("zebra", serve(answer).url, "--retries", 0, "--no-robots").hits == ["/40"]


def test_a_regular_expression_that_backtracks(serve):
    site = serve({"/": "a" * 60 + "!" + links("next"), "/next": "aa"})
    with longinus.hunt(re.compile(r"^(a|aa)+$", re.M), site.url, timeout=1) as hits:
        assert [hit.url for hit in hits] == [site / "next"]
    assert [(page.state, page.reason) for page in hits.summary.problems] == [("partial", "timeout")]


def test_documents_here_and_elsewhere(serve):
    paper = Answer(pdf(lines("A zeb-", "ra crossed.")), "application/octet-stream")
    other = serve({"/a.pdf": paper, "/get?id=1": paper, "/embedded.pdf": paper, "/page": "zebra"}, "127.0.0.2")
    elsewhere = links(*(other / path for path in ("a.pdf", "get?id=1", "page", "page.html", "dead")))
    site = serve({"/": links("paper") + elsewhere + f'<embed src="{other / "embedded.pdf"}">', "/paper": paper})
    assert hunt("zebra", site.url, "--depth", 0).hits == ["/embedded.pdf"]
    assert hunt("zebra", site.url, "--no-offsite-documents").hits == ["/embedded.pdf", "/paper"]
    result = hunt("zebra", site.url, "--offsite-documents")
    assert result.hits == ["/a.pdf", "/embedded.pdf", "/get?id=1", "/paper"]
    assert result.summary["complete"] and not other.asked("/page.html")


def test_static_pages_need_no_browser_and_others_say_what_they_lack(serve):
    site = serve({"/": "zebra", "/app": "zebra<script></script>"})
    assert hunt("zebra", site.url, "--browser", "/no/such").lines("page")[0]["via"] == "http"
    assert hunt("zebra", site / "app", "--render", "never").ends == {"/app": "partial/not-rendered"}
    assert hunt("zebra", site.url, "--render", "always").lines("page")[0]["via"] == "browser"
    result = hunt("zebra", site / "app", "--browser", "/no/such")
    assert result.status == 2 and "/no/such" in result.err


def test_max_seconds_leaves_the_rest_queued(serve):
    site = serve({"/": links("silent"), "/silent": lambda request: request.hang()})
    result = hunt("zebra", site.url, "--max-seconds", 3, "--timeout", 1000)  # the command would be killed before that
    assert (result.summary["pages"]["queued"], result.status) == (1, 3)


def test_a_shell_that_is_denied_its_text_is_not_a_quiet_no(serve):
    pages = {"/shell": "Loading…<script>fetch('api')</script>", "/whole": "Rivers<script>fetch('api')</script>"}
    pages |= {"/framed": '<iframe src="wall"></iframe>', "/box": 'Rivers<iframe src="wall"></iframe>'}
    site = serve({"/": links(*pages), "/api": Answer(status=401), "/wall": Answer(SIGN_IN)} | pages)
    ends = hunt("okapi", site.url).ends
    assert [ends[path] for path in pages] == ["partial/resource", "read", "unread/login", "read"]
