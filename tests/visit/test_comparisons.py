"""Pages that only a comparison with another reply can tell, each beside a look-alike."""

# ruff: noqa: E501

import random
import shlex
from pathlib import Path

import pytest

from longinus.extract.account import offer_in
from tests.browser.cases import Case, js, run
from tests.command import hunt, longinus
from tests.web_server import Answer, html, links, moved, scripted

TREES = ["oak", "ash", "elm", "yew", "fir", "box", "may", "bay", "fig", "gum"]
UUID = "3f2a7c1e-9b4d-4e6f-8a20-5c7d9e1f3b6a"
PROSE = "".join(f"<p>The {tree} is felled in winter, and dries for a year for each inch.</p>" for tree in TREES)


def app(fragment):
    return js(f"if (decodeURIComponent(location.hash) == '{fragment}') show()", "<p>Reports</p>")


def back(cookie):
    return moved("./", Set_Cookie=f"{cookie}; Path=/")


def by_cookie(cookie, body):
    return lambda request: body + "<p>@WORD@</p>" * (cookie in request.headers.get("Cookie", ""))


def refreshed(cookie, body='<meta http-equiv="refresh" content="0; url=./">', **headers):
    return Answer(html(body), headers={"Set-Cookie": f"{cookie}; Path=/", **headers})


def unless(cookie, page, otherwise):
    return lambda request: otherwise if cookie in request.headers.get("Cookie", "") else page


def teaser(request):
    return f"<p>@WORD@</p><p>{''.join(random.choices('abcdefgh', k=20))}</p>"


def only_after(storage):
    return js(f"{storage}.seen ? show() : location.replace('./')", "<p>Oak</p>")


PAGES = {
    "fragment-from-a-plain-page": Case(links("app#report=9"), {"app": app("#report=9")}, at="app#report=9"),
    "fragment-of-one-word": Case(js("", links("app#équipe")), {"app": app("#équipe")}, at="app#équipe"),
    "fragment-behind-a-redirect": Case(links("old#a7"), {"old": moved("app"), "app": app("#a7")}, at="app#a7"),
    "fragment-of-a-page-read-before": Case(app("#late") + links("two"), {"two": links("./#late")}, at="#late"),
    "fragment-that-only-data-names": Case(app("#p7") + '<a data-id="p7" href="#p7">Seven</a><input name="p7">', at="#p7"),
    "broken-fragment-beside-a-teaser": Case(js("show(); show(String(Math.random()).replace(/\\d/g, d => TREES[d]))".replace("TREES", str(TREES)), links("#menu"))),
    "fragment-that-is-a-command": Case('<a href="app#x">Add to basket</a>', {"app": app("#x")}, at=None),
    "broken-fragment-beside-a-clock": Case(js("show(); show('At ' + Date.now())", links("#nowhere"))),
    "branch": Case(by_cookie("shop=north", links("north", "next")), {"north": back("shop=north"), "next": by_cookie("shop=north", "Oak")}, at="north"),
    "branch-by-script": Case(by_cookie("town=oulu", links("oulu")), {"oulu": js("document.cookie = 'town=oulu'; location = './'")}, at="oulu"),
    "branch-that-a-script-shows": Case(js("document.cookie.includes('pier=7') && show()", links("seven")), {"seven": back("pier=7")}, at="seven"),
    "branch-by-refresh": Case(by_cookie("quay=2", links("two", "next")), {"two": refreshed("quay=2"), "next": by_cookie("quay=2", "Oak")}, at="two"),
    "branch-by-refresh-header": Case(by_cookie("dock=2", links("two")), {"two": refreshed("dock=2", "Danke", Refresh="1; url=./")}, at="two"),
    "branch-by-header-and-script": Case(by_cookie("mole=2", links("two")), {"two": refreshed("mole=2", "<script>location = './'</script>")}, at="two"),
    "branch-with-a-long-id": Case(by_cookie(f"depot={UUID}", links(UUID)), {UUID: back(f"depot={UUID}")}, at=UUID),
    "branch-with-a-page-of-its-own": Case(unless("yard=2", links("two"), moved("yard")), {"two": back("yard=2"), "yard": "@WORD@"}, at="yard"),
    "splash-page": Case(unless("in=1", links("enter"), links("news")), {"enter": back("in=1"), "news": unless("in=1", moved("./"), "@WORD@")}, at="news"),
    "cookie-that-shows-less": Case(links("lite", "next"), {"lite": back("lite=1"), "next": Answer(html(links("last")), after=0.5), "last": unless("lite=1", "@WORD@", "Oak")}, at="last"),
    "cookie-beside-a-teaser": Case(lambda request: teaser(request) + links("big"), {"big": back("font=big")}),
    "cookie-that-changes-nothing": Case("@WORD@" + links("dark"), {"dark": back("theme=dark")}),
    "session-storage": Case(js("sessionStorage.seen = 1", links("two")), {"two": only_after("sessionStorage")}, at="two"),
    "local-storage-two-pages-on": Case(js("localStorage.seen = 1", links("two")), {"two": js("localStorage.seen || location.replace('./')", links("three")), "three": only_after("localStorage")}, at="three"),
    "sent-away-whatever-it-has": Case(js("localStorage.seen = 1", links("two")), {"two": js("location.replace('three')"), "three": "@WORD@"}, at="three"),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcome():
    return run(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_read_as_a_reader_gets_it(outcome, name):
    outcome.check(name)


def test_seeds_keep_their_fragments_and_a_heading_is_no_page(serve):
    page = scripted("location.hash.startsWith('#r=') && show(WORD + location.hash.replace(/\\d/, d => 'abc'[d]))", '<h2 id="part">Oak</h2>')  # fmt: skip
    site = serve({"/": page})
    assert hunt("zebra", site / "#r=1", site / "#r=2", site / "#part").hits == ["/#r=1", "/#r=2"]
    assert len(site.asked("/")) <= 5


def test_a_broken_link_in_every_menu_is_tried_on_few_pages_unless_it_proves_to_be_a_page(serve):
    def pages(code):
        return {f"/{n}": scripted(code, f"<p>{tree}</p>" + links("#skip", min(n + 1, 7))) for n, tree in enumerate(TREES[:8])}  # fmt: skip

    broken = hunt("zebra", serve(pages("")) / "0")
    assert broken.summary["complete"] and broken.summary["reasons"] == {"repeat": 5}
    assert len(hunt("zebra", serve(pages("location.hash && show()")) / "0").hits) == 8


def test_an_article_that_comes_with_404_is_read_and_the_site_s_own_404_is_not(serve):
    def answer(request):
        if request.path == "/":
            return links("/article", "/broken", "/gone")
        suggestions = "".join(f"<p>Lue myös: zebra {len(request.site.requests)} {tree * 12}</p>" for tree in TREES)
        body = (
            f"<h1>Puut</h1>{PROSE}<h2>Not found</h2>zebra"
            if request.path == "/article"
            else f"<h1>Hups, {request.path}!</h1>{suggestions}"
        )
        return Answer(html(body), status=410 if request.path == "/gone" else 404)

    site = serve(answer)
    result = hunt("zebra", site.url, "--threads", 1)
    assert (result.hits, result.ends["/broken"], result.ends["/gone"]) == (["/article"], "missing", "missing")
    assert sum("no-such-page" in seen.path for seen in site.requests) == 1


def test_a_sitemap_is_known_by_its_content(serve):
    site = serve({"/": links("/all.php", "/list", "/news"), "/a": "zebra", "/b": "zebra", "/c": "zebra"})
    site.pages["/news"] = Answer(f"<b>Warning</b>: no zone<br><rss><item><link>{site / 'c'}</link></item></rss>")
    site.pages["/all.php"] = Answer(f'<?xml version="1.0"?><urlset><url><loc>{site / "a"}</loc></url></urlset>')
    site.pages["/list"] = Answer(f"{site / 'b'}\n{site / 'a'}", "text/plain")
    assert hunt("zebra", site.url).hits == ["/a", "/b", "/c"]


def test_reading_an_index_of_sitemaps_reads_no_other_page(serve):
    site = serve({"/map": "zebra"})
    site.pages["/"] = Answer(f"<sitemapindex><sitemap><loc>{site / 'map'}</loc></sitemap></sitemapindex>", "text/xml")
    assert longinus("read", site.url).status == 0 and not site.asked("/map")


def test_a_form_for_signing_in_is_a_wall_in_each_language_that_we_know(serve):
    form = '<form method="post"><input name="u"><input type="password"></form>'
    site = serve({"/": links("/a", "/b"), "/a": f"<h1>Kirjaudu sisään</h1>{form}", "/b": f"<h1>Puut</h1>{PROSE}{form}"})
    ends = hunt("zebra", site.url).ends
    assert (ends["/a"], ends["/b"]) == ("unread/login", "read")


def test_the_click_that_is_advised_for_buttons_that_would_post_reads_their_page_whole(serve):
    forms = "".join(f'<form method="post"><button name="{tree}">Show {tree}</button></form>' for tree in TREES[:2])
    site = serve({"/": lambda request: forms + f"<p>zebra {request.body.decode()}</p>" * bool(request.body)})
    advice = hunt("zebra", site.url).page("/")["detail"].partition("pass ")[2]
    result = hunt("zebra", site.url, *shlex.split(advice))
    assert (result.lines("hit")[0]["count"], result.summary["complete"]) == (2, True)


def club(is_member, leave='<form method="post" action="/ulos"><button>Kirjaudu ulos</button></form>'):
    """Six articles in a row, of which only a member sees the word."""

    def answer(request):
        if not (request.path[1:] or "0").isdigit():
            return Answer(status=404)
        number = int(request.path[1:] or 0)
        rest = f"{leave}<p>zebra</p>" if is_member(request, number) else "<button>Kirjaudu sisään</button>"
        return f"<h1>{TREES[number]}</h1>{rest}{links(min(number + 1, 5))}"

    return answer


def cookies(value):
    Path("cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{value}\n")
    return "--cookies", "cookies.txt"


def has(value):
    return lambda request, _: request.headers.get("Cookie") == f"sid={value}"


def test_a_session_that_ends_stops_the_hunt_and_new_cookies_read_the_rest(serve):
    site = serve(club(lambda request, n: has("new")(request, n) or not request.site.asked("/3")))
    stopped = hunt("zebra", site.url, *cookies("old"), "--state", "s")
    assert (stopped.hits, stopped.ends["/3"]) == (["/", "/1", "/2"], "partial/login")
    assert not site.asked("/4") and "expired" in stopped.err
    resumed = longinus("resume", "s", *cookies("new"), "--format", "jsonl")
    assert (resumed.hits, resumed.summary["complete"]) == (["/3", "/4", "/5"], True)


def test_a_public_page_of_a_site_that_still_knows_us_is_read(serve):
    result = hunt("zebra", serve(club(lambda _, number: number != 3)).url, *cookies("old"))
    assert (result.ends["/3"], len(result.hits), result.summary["complete"]) == ("read", 5, True)


def test_a_site_with_no_link_to_sign_out_shows_that_it_knows_us_by_offering_none_to_sign_in(serve):
    avatar = '<img src="data:," alt="Aino">'
    public = hunt("zebra", serve(club(lambda request, n: n != 3 and has("old")(request, n), avatar)).url, *cookies("old"))  # fmt: skip
    assert (len(public.hits), public.summary["complete"]) == (5, True)
    ending = serve(club(lambda request, n: has("old")(request, n) and not request.site.asked("/3"), avatar))
    assert hunt("zebra", ending.url, *cookies("old")).ends["/3"] == "partial/login"


def test_a_teaser_that_changes_by_itself_does_not_pass_for_the_work_of_the_cookies(serve):
    site = serve({"/": lambda request: teaser(request) + '<a href="/account">Kunden-Login</a>'})
    assert hunt("zebra", site.url, *cookies("old")).ends["/"] == "partial/login"


def test_each_round_of_a_watch_doubts_cookies_that_make_no_difference(serve):
    def answer(request):
        status = 304 if "If-None-Match" in request.headers else 200
        return Answer(html("<button>Log in</button>") if status == 200 else "", status=status, headers={"ETag": "1"})

    site = serve({"/": answer})
    for _ in range(2):
        assert hunt("zebra", site.url, *cookies("old"), "--watch", "w").ends["/"] == "partial/login"


@pytest.mark.parametrize(
    ("markup", "offer"),
    [
        ('<a href="/index.php?route=account/logout"><i></i></a>', "sign-out"),
        ('<a href="/?logout=1">Bye</a>', "sign-out"),
        ('<a href="/x"><img alt="Abmelden"></a>', "sign-out"),
        ('<a href="/login">Log in</a><ul hidden><li><a href="/x">Log out</a></ul><a href="/y">Log out</a>', "sign-out"),
        ('<a href="/login">Log in</a><ul hidden><li><a href="/x">Log out</a></ul>', "sign-in"),
        ('<a href="/x">Hello, sign in</a>', "sign-in"),
        ('<a href="/x">会員ログイン</a>', "sign-in"),
        ('<a href="/login?next=/logout">Members</a>', "sign-in"),
        ('<a href="/search?q=logout">How to log out on a shared computer</a><a href="/x">Our plugin</a>', None),
    ],
)
def test_what_a_page_offers(markup, offer):
    assert offer_in(html(markup)) == offer


def test_cookies_that_make_no_difference_put_the_seed_in_doubt(serve, state):
    site = serve(club(has("new")))
    result = hunt("zebra", site.url, *cookies("old"), "--state", state)
    assert (result.ends["/"], result.ends["/1"], result.status) == ("partial/login", "read", 3)
    assert "the cookies made no difference" in result.err
    resumed = longinus("resume", state, *cookies("new"), "--format", "jsonl")
    assert (len(resumed.hits), resumed.summary["complete"]) == (6, True)


def test_cookies_that_show_more_on_one_page_leave_no_doubt(serve):
    site = serve(club(lambda request, n: n == 2 and has("old")(request, n), leave='<a href="/login">Log in</a>'))
    result = hunt("zebra", site.url, *cookies("old"))
    assert (result.hits, result.ends["/"], result.summary["complete"]) == (["/2"], "read", True)
