"""A 200 that is not the page, each beside a look-alike that is."""

# ruff: noqa: E501

import time
from contextlib import closing

import pytest

import longinus
from tests.browser.cases import Case, js, run
from tests.command import hunt
from tests.web_server import Answer, Site, html, javascript, links, moved

MENU = '<div><a href="/">Home</a></div><div>Oak and Ash Limited, makers of chairs since 1904</div>'
PROSE = "".join(
    f"<p>The {tree} is felled in winter, and dries for a year for each inch.</p>" for tree in ["oak", "ash", "elm"] * 4
)
DOWN, NO_TEXT, PARKED = "unread/http-error", "partial/no-text", "unread/parked"
STATIC = {
    "database": ("<h1>Error establishing a database connection</h1>", DOWN),
    "german": (f"<nav>{PROSE}</nav><h1>Wartungsarbeiten</h1><p>Wir sind gleich für Sie da.</p><footer>{PROSE}</footer>", DOWN),
    "japanese": ("<p>ただいまメンテナンス中です。</p>", DOWN),
    "program": ("<b>Fatal error</b>: Uncaught PDOException in /srv/db.php:12<br>" + "#1 /srv/lib/index.php(31): Db->open()<br>" * 30, DOWN),
    "plain": (Answer("Too many requests", "text/plain"), DOWN),
    "sent-to-maintenance": (moved("/notice"), DOWN),
    "article": (f"<h1>Error establishing a database connection</h1>{PROSE}", "read"),
    "banner": (f"<p>Scheduled maintenance on Sunday</p>{PROSE}", "read"),
    "in-case-of-need": ('<p>Open on Mondays</p><p style="display: none">Something went wrong</p>', "read"),
    "short": ("<h1>Maintenance</h1><p>Oil the chain once a month.</p>", "read"),
    "list-of-articles": ('<a href="/article">Internal server error</a>', "read"),
    "bad-gateway": ("<h1>Bad Gateway</h1><p>A proxy got a wrong answer.</p>", "read"),
    "empty": (Answer(""), NO_TEXT),
    "empty.txt": (Answer("", "text/plain"), "read"),
    "pictures": ('<img src="a.png"><img src="b.png">', "read"),
    "age": ("<h1>Êtes-vous majeur ?</h1><button>Oui</button><button>Non</button>", "unread/blocked"),
    "age-overlay": (f'<div role="dialog"><h2>Are you 18 or older?</h2><button>Yes</button></div>{PROSE}', "read"),
    "sign-up": ('<form><input type="email">Enter your date of birth <select><option>1990</select></form>', "read"),
    "for-sale": ("<h1>Diese Domain steht zum Verkauf</h1>" + "<p><a href=/for-sale>Günstige Kredite vergleichen</a>" * 40, PARKED),
    "server-s-own": (Answer(html(PROSE * 3, "Apache2 Debian Default Page: It works")), PARKED),
    "sold-by-a-broker": (moved("https://www.afternic.com/forsale/example.test"), PARKED),
    "about-domains": (f"<h1>How to tell that a domain is for sale</h1>{PROSE * 2}", "read"),
}  # fmt: skip


@pytest.fixture(scope="module")
def ends():
    pages = {f"/{name}": page for name, (page, _) in STATIC.items()} | {"/notice": "<h1>We’ll be back soon!</h1>"}
    with closing(Site(pages)) as site:
        # Each alone, since on one site the article would vouch for the notice.
        found = {}
        for name in STATIC:
            with longinus.hunt("zebra", site / name, retries=0, depth=0, progress=False) as hits:
                list(hits)
            found[name] = next((f"{each.state}/{each.reason}" for each in hits.summary.problems), "read")
        return found


@pytest.mark.parametrize("name", STATIC)
def test_a_notice_and_its_look_alike(ends, name):
    assert ends[name] == STATIC[name][1]


APP = '<nav>Home</nav><div id="root"></div><script src="%s"></script>'
SHELL = Answer(html(APP % "app.js"), status=404)
DRAWS = "document.querySelector('#root').innerHTML = `%s`"
FAILS = {"app.js": Answer(status=503)}
RENDERED = {
    "bundle-gone": Case(APP % "gone.js", at=None, end="partial/resource"),
    "bundle-s-host-down": Case(APP % "@OTHER@app.js", FAILS, at=None, end="partial/resource"),
    "data-s-host-down": Case(js("fetch('@OTHER@app.js')", "<h1>Chairs</h1><p>Ladataan…</p>"), FAILS, at=None, end="partial/resource"),
    "counter-down": Case('<p>Call @WORD@</p><script src="@OTHER@app.js"></script>', FAILS),
    "gallery-whose-counter-is-down": Case('<img src="a.png"><script src="@OTHER@app.js"></script>', FAILS, at=None),
    "throws": Case(APP % "app.js", {"app.js": javascript("null.draw()")}, at=None, end=NO_TEXT),
    "throws-beside-its-text": Case(js("show(); null.draw()")),
    "canvas": Case(js("$('canvas').getContext('2d').fillText(W, 9, 9)", "<canvas></canvas>"), at=None, end=NO_TEXT),
    "chart": Case(js("show()", "<canvas></canvas>")),
    "loads-for-ever": Case(js("", "<p>Loading…</p>"), at=None, end=NO_TEXT),
    "slow-to-start": Case(js("setTimeout(show, 7000)", "<p>Loading…</p>")),
    "timer-beside-text": Case(js("setTimeout(show, 7000)", PROSE)),
    "route-as-404": Case(SHELL, {"app.js": javascript(DRAWS % "<h1>Guide</h1><p>@WORD@")}),
    "app-says-not-found": Case(SHELL, {"app.js": javascript(DRAWS % "<p>Page not found. Try @WORD@")}, at=None),
    "404-with-a-script": Case(Answer(html(js("show()", "<p>Hups!</p>")), status=404), at=None),
}  # fmt: skip


@pytest.fixture(scope="module")
def rendered():
    return run(RENDERED)


@pytest.mark.parametrize("name", RENDERED)
def test_an_app_that_did_not_start_and_its_look_alike(rendered, name):
    rendered.check(name)


def chain(failure, first_bad, seconds):
    """Twelve pages in a row. The site fails for some seconds from when one of them is asked for."""
    began = []

    def answer(request):
        if not request.path[1:].isdigit():
            return Answer(status=404)
        number = int(request.path[1:])
        if number == first_bad and not began:
            began.append(time.monotonic())
        if began and time.monotonic() < began[0] + seconds:
            return failure
        return f"{MENU.replace('/', '/0', 1)}<p>zebra {'abcdefghijkl'[number] * 4}</p>{links(min(number + 1, 11))}"

    return answer


FAILURES = pytest.mark.parametrize("failure", [Answer(status=500), "<h1>Service unavailable</h1>", Answer("<p>Tietokantayhteys ei toimi</p>")], ids=["500", "in words", "in unknown words"])  # fmt: skip


@FAILURES
def test_a_hunt_sits_out_an_outage(serve, failure):
    site = serve(chain(failure, first_bad=8, seconds=4))
    result = hunt("zebra", site / "0")
    assert len(result.hits) == 12 and result.summary["complete"]


@FAILURES
@pytest.mark.parametrize("robots", ["", "Sitemap: {}sitemap.xml"], ids=["guessed", "named"])
def test_a_sitemap_sits_out_an_outage(serve, failure, robots):
    began = []

    def answer(request):
        if request.path == "/robots.txt":
            return Answer(robots.format(request.site.url), headers={"Content-Type": "text/plain"})
        if request.path == "/sitemap.xml" and not began:
            began.append(time.monotonic())
        if began and time.monotonic() < began[0] + 3:
            return failure
        pages = {"/": MENU + PROSE, "/sitemap.xml": Answer(request.site / "lone"), "/lone": f"{MENU}<p>zebra</p>"}
        return pages[request.path]

    result = hunt("zebra", serve(answer).url)
    assert result.hits == ["/lone"] and result.summary["complete"]


def test_an_outage_that_ends_between_a_page_and_its_witness_costs_no_page(serve):
    def answer(request):
        asked = {path: len(request.site.asked(path)) for path in ("/", "/last")}
        if request.path == "/":
            return Answer(status=500) if asked["/"] == 2 else MENU + PROSE + links("/last")
        if request.path == "/last":
            return Answer(status=500) if asked["/"] < 3 else f"{MENU}<p>zebra</p>"
        return Answer(status=404)

    assert hunt("zebra", serve(answer).url).hits == ["/last"]


def test_a_bare_message_for_a_guessed_sitemap_on_a_site_that_is_up_spoils_nothing(serve):
    site = serve({"/": MENU + PROSE, "/sitemap.xml": Answer("<p>Ei sivukarttaa</p>")})
    assert hunt("zebra", site.url).summary["complete"] and len(site.asked("/sitemap.xml")) <= 2


def test_a_bare_page_on_a_site_that_is_up_is_read(serve):
    pages = chain(None, first_bad=None, seconds=0)
    site = serve(lambda request: Answer("<p>zebra, kiitos</p>") if request.path == "/9" else pages(request))
    result = hunt("zebra", site / "0")
    assert result.ends["/9"] == "read" and "/9" in result.hits


def test_an_outage_that_lasts_ends_the_hunt_and_loses_no_watched_hit(serve):
    site = serve(chain(None, first_bad=None, seconds=0))
    assert len(hunt("zebra", site / "0", "--watch", "w").hits) == 12
    site.pages = chain("<h1>Down for maintenance</h1>", first_bad=3, seconds=600)
    result = hunt("zebra", site / "0", "--watch", "w", "--timeout", 1.5)
    assert result.ends["/3"] == DOWN and not result.lines("gone") and not result.summary["complete"]


def test_a_banner_on_a_thin_page_is_no_outage(serve):
    banner = f"{MENU}<p>Scheduled maintenance tonight</p>"
    site = serve({"/": banner + PROSE + links("/thin"), "/thin": banner + "<p>zebra</p>"})
    assert hunt("zebra", site.url).hits == ["/thin"]


def test_a_page_that_was_refused_is_tried_again_at_the_end(serve):
    def answer(request):
        others = sum(seen.path[1:].isdigit() for seen in request.site.requests)
        if request.path == "/busy":
            return "zebra" if len(request.site.asked("/busy")) > 3 else Answer(status=429, headers={"Retry-After": 0})
        if request.path == "/":
            return links("/busy", *range(200))
        # The others last until the page has had all its tries.
        return Answer(html(f"Oak {others}"), after=0.2 * (len(request.site.asked("/busy")) < 3))

    result = hunt("zebra", serve(answer).url, "--per-host", 2)
    assert result.hits == ["/busy"]
