import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from longinus.settings import Settings
from longinus.web.politeness import Pace
from tests.command import hunt, longinus
from tests.web_server import Answer, html, links, moved, scripted

PAGES = [f"/p{n}" for n in range(12)]


def robots(text, status=200):
    return Answer(text, "text/plain", status)


def gaps(site):
    return [b - a for a, b in pairwise(seen.at for seen in site.requests if seen.path != "/robots.txt")]


@pytest.mark.parametrize(
    ("answer", "end"),
    [
        (robots("\ufeffUser-agent: *\nDisallow: /a"), "unread/robots"),
        (robots("User-agent: *\nDisallow: /\n\nUser-agent: longinus\nDisallow: /b"), "read"),
        (robots("User-agent: *\nDisallow: /a".encode("utf-16")), "unread/robots"),
        (robots("User-agent: *\nDisallow: /\nAllow: /a$"), "read"),
        (robots("#" * 500_000 + "\nUser-agent: *\nDisallow: /a"), "unread/robots"),
        (robots("User-agent: Long\nUser-agent: L\nUser-agent: Longinus-Images\nUser-agent: us\nDisallow: /"), "read"),
        (robots("User-agent: Long\rAllow: /\rUser-agent: * # all\rDisallow: /"), "unread/robots"),
        (robots("User-agent: *\nAllow: /\n\n  user-agent : LONGINUS/2.0\r\nDisallow: /a"), "unread/robots"),
        (robots("User-agent: *\nCrawl-delay: 86400"), "unread/robots"),
        (robots("User-agent: *\nDisallow: /", 403), "read"),
        (robots("", 500), "unread/http-error"),
        (robots("", 429), "unread/http-error"),
        (moved("/rules"), "unread/robots"),
        (moved("/robots.txt"), "read"),
    ],
)
def test_robots(serve, answer, end):
    site = serve({"/robots.txt": answer, "/rules": robots("User-agent: *\nDisallow: /"), "/a": "zebra"})
    assert hunt("zebra", site / "a", "--retries", 0).ends == {"/a": end}
    assert bool(site.asked("/a")) == (end == "read")


def test_no_robots_and_the_user_agent(serve):
    page = scripted("fetch('api').then(r => r.text())")
    site = serve({"/robots.txt": robots("User-agent: *\nDisallow: /"), "/": page, "/api": ""})
    hunt("zebra", site.url, "--no-robots", "--no-sitemaps")
    assert [(seen.path, "Longinus/" in seen.headers["User-Agent"]) for seen in site.requests] == [
        ("/", True),
        ("/api", True),
    ]


@pytest.mark.parametrize(("rules", "flags"), [("User-agent: *\nCrawl-delay: 0.4", ()), ("", ("--delay", 0.4))])
def test_delays(serve, rules, flags):
    site = serve({"/robots.txt": robots(rules), "/": links(*PAGES[:4])})
    hunt("zebra", site.url, *flags)
    # The server's clock sees the jitter of a busy machine, which the sum of the gaps has only once.
    assert len(gaps(site)) == 5 and sum(gaps(site)) > 1.8  # with the sitemap


def test_per_host(serve):
    lock, counts, three = threading.Lock(), [0], threading.Event()

    def slow(_):
        with lock:
            counts.append(counts[-1] + 1)
            if counts[-1] == 3:
                three.set()
        three.wait(30)
        time.sleep(0.3)  # in which a fourth could come
        with lock:
            counts.append(counts[-1] - 1)
        return ""

    hunt("zebra", serve({"/": links(*PAGES)} | dict.fromkeys(PAGES, slow)).url, "--per-host", 3)
    assert max(counts) == 3


@pytest.mark.parametrize("form", [lambda: "2", lambda: formatdate(time.time() + 3, usegmt=True)])
def test_retry_after_pauses_the_whole_host(serve, form):
    def limited(_):
        times.append(time.monotonic())
        return Answer(status=429, headers={"Retry-After": form()}) if len(times) == 1 else "zebra"

    times, site = [], serve({"/": links("a", "b"), "/a": limited, "/b": limited})
    assert hunt("zebra", site.url, "--per-host", 1).hits == ["/a", "/b"]
    assert len(times) == 3 and times[1] - times[0] > 1.9


def test_a_host_that_asks_for_hours_is_left_alone(serve):
    site = serve({"/": links(*PAGES)} | dict.fromkeys(PAGES, Answer(status=503, headers={"Retry-After": "7200"})))
    result = hunt("zebra", site.url, "--per-host", 1, "--no-sitemaps")
    assert {result.ends[page] for page in PAGES} == {"unread/http-error"}
    assert len(site.requests) == 3


def test_a_scripts_429_pauses_the_host_too(serve):
    def api(request):
        return Answer(status=429, headers={"Retry-After": "2"}) if len(request.site.asked("/api")) == 1 else "ok"

    site = serve({"/": scripted("fetch('api').then(r => r.ok && show())"), "/api": api})
    assert hunt("zebra", site.url).ends == {"/": "read"}
    assert site.asked("/")[1].at - site.asked("/api")[0].at > 1.9


def test_a_rate_limit_without_a_hint_is_found(serve):
    served = []

    def limited(request):
        now = time.monotonic()
        if sum(at > now - 1 for at in served) >= 5:
            return Answer(status=429)
        served.append(now)
        return Answer(html("zebra" + links(*(f"/p{n}" for n in range(25)))))

    result = hunt("zebra", serve(limited).url, "--no-robots")
    assert (len(result.hits), result.summary["complete"]) == (26, True)


def test_a_host_that_slows_gets_fewer_requests_and_more_when_it_recovers():
    pace = Pace(Settings())
    with pace.turn("host"):
        pass
    rooms = []
    for seconds in (0.05, 3, 0.05):
        for _ in range(20):
            pace.answered("host", seconds)
        rooms.append(pace.room("host")[0])
    assert rooms == [4, 1, 4]


def test_an_origin_can_lift_only_its_own_crawl_delay():
    pace = Pace(Settings())
    with pace.turn("host"):
        pace.obey("host", "https://host", 200)
        pace.obey("host", "http://host", 0)
    assert pace.room("host")[0] == 0
    pace.obey("host", "https://host", 0)
    assert pace.room("host")[0] == 4


@pytest.mark.parametrize("status", [429, 503])
def test_a_site_whose_robots_txt_fails_is_down_until_that_recovers(serve, status):
    failures = iter([robots("", status)] * 2)
    site = serve({"/robots.txt": lambda _: next(failures, robots("")), "/": "zebra" + links("a"), "/a": "zebra"})
    result = hunt("zebra", site.url)
    assert (result.hits, result.summary["complete"]) == (["/", "/a"], True)
    assert [seen.path for seen in site.requests[:3]] == ["/robots.txt"] * 3


def test_resume_tries_a_site_again_whose_robots_txt_failed(serve):
    site = serve({"/robots.txt": robots("", 500), "/": "zebra"})
    result = hunt("zebra", site.url, "--retries", 0, "--state", "s")
    assert result.ends == {"/": "unread/http-error"} and "robots.txt answers 500" in result.err
    site.pages["/robots.txt"] = robots("")
    assert longinus("resume", "s", "--format", "jsonl").hits == ["/"]
