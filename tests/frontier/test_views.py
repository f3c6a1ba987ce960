"""Views are left out by several signs together, and a page that shows one or two of them is read."""

import json
from pathlib import Path

import pytest

from tests.command import hunt, longinus
from tests.web_server import Answer, html, links, moved

NOINDEX = '<meta name="robots" content="noindex">'
FORM = '<h1>Log in</h1><form method="post"><input name="user"><input type="password"><button>Go</button></form>'
PROSE = "".join(f"<p>Paragraph {number} is about stripes, and about how they came to be.</p>" for number in range(30))


def wiki(serve, tools, **pages):
    """/wiki/Horse has the links `tools`, and every other page has the word."""
    pages = {"/": links("/wiki/Horse"), "/wiki/Horse": f"<h1>Horse</h1>{tools}{links(*'#' * 3)}"} | pages
    absent = ("/robots.txt", "/sitemap.xml")
    return serve(lambda r: pages.get(r.path, Answer(status=404) if r.path in absent else f"zebra at {r.path}"))


def a(href, label="", more=""):
    return f'<a href="{href}" {more}>{label}</a>'


@pytest.mark.parametrize(
    "tools",
    [
        a("?action=history", "View history"),
        a("/index.php?title=wiki/Horse&action=edit", "Muokkaa"),
        a("?do=revisions", "Ältere Versionen", 'rel="nofollow"'),
        a("?oldid=7", "12 May"),
        a("?replytocom=4", "Vastaa"),
        a("?print=1", "Print this page"),
        a("?share=twitter", "Twitter"),
        a("Horse/edit", "Edit", 'rel="nofollow"') + a("Horse/history", "History"),
        a("/login?next=/wiki/Horse", "Log in"),
        a("/repo/commit/5f3a9c1d2e", "Fix a typo"),
    ],
)
def test_a_view_is_not_requested(serve, tools):
    site = wiki(serve, tools)
    result = hunt("zebra", site.url)
    assert (set(result.ends), result.summary["complete"]) == ({"/", "/wiki/Horse"}, True)
    assert {(each["reason"], each["flag"]) for each in result.summary["left_out"]} == {("view", "--views")}
    assert len(site.requests) == 4
    assert len(hunt("zebra", site.url, "--views").hits) == tools.count("<a")


@pytest.mark.parametrize(
    "tools",
    [
        a("?action=view", "View", 'rel="nofollow"'),
        a("Horse/history", "History"),
        a("Horse/print", "Print") + a("Horse/export", "Export"),
        a("?tab=history", "History"),
        a("/index.php?action=history", "Our history"),
        a("/history/1950", "History"),
        a("?source=newsletter", "Source"),
        a("?version=2", "Version 2"),
        a("/article?id=3&print=1", "Print", 'rel="nofollow"'),
        a("Horse/feed", "Feed"),
        a("/docs/login", "Login") + a("/register", "Register"),
        a("/log/5f3a9c1d2e", "Day one") + a("/tree/77ab03c9", "Oak"),
        a("?diff=hard", "Hard") + a("?quote=3", "Quote 3"),
    ],
)
def test_a_look_alike_is_read(serve, tools):
    result = hunt("zebra", wiki(serve, tools).url)
    assert (len(result.hits), result.summary["left_out"]) == (tools.count("<a"), [])


def test_a_page_may_show_the_signs_that_its_link_lacked(serve):
    old = Answer(html("zebra" + links("/orphan"), head=NOINDEX))
    feed = Answer("<rss><channel><title>zebra</title></channel></rss>", "application/rss+xml")
    tools = a("?rev=3", "May") + a("Horse/feed", "RSS") + a("Horse/print", "Print")
    pages = {"/wiki/Horse?rev=3": old, "/wiki/Horse/feed": feed, "/wiki/Horse/print": "<h1>Horse</h1>"}
    result = hunt("zebra", wiki(serve, tools, **pages).url)
    assert (result.hits, result.summary["reasons"]) == (["/orphan"], {"view": 3})


def test_noindex_is_no_sign_on_a_site_that_says_it_everywhere(serve):
    site = serve(lambda r: Answer(html(f"zebra {r.path}" + a("/part?rev=3", "B") + links("/part"), head=NOINDEX)))
    assert "/part?rev=3" in hunt("zebra", site / "part").hits


def test_a_seed_and_a_page_in_a_sitemap_are_always_read(serve):
    site = wiki(serve, a("?action=history", "History") + a("?action=edit", "Edit"))
    assert hunt("zebra", site.url, site / "wiki/Horse?action=edit").hits == ["/wiki/Horse?action=edit"]
    listed = f"<urlset><url><loc>{site / 'wiki/Horse?action=history'}</loc></url></urlset>"
    site.pages = (lambda pages: lambda r: Answer(listed, after=0.3) if r.path == "/sitemap.xml" else pages(r))(
        site.pages
    )
    assert hunt("zebra", site.url).hits == ["/wiki/Horse?action=history"]


def test_views_and_follow_can_be_given_on_resuming(serve, state):
    site = wiki(serve, a("?action=history", "History") + a("/go", "Go", 'data-method="post"') + a("/x?csrf=1"))
    assert hunt("zebra", site.url, "--state", state).hits == []
    assert longinus("resume", state, "--views", "--format", "jsonl").hits == ["/wiki/Horse?action=history"]
    assert longinus("resume", state, "--follow", "/go", "--format", "jsonl").hits == ["/go"]


def test_a_map_lists_no_views_and_a_folder_keeps_them(serve):
    tools = a("Horse/edit", "Edit", 'rel="nofollow"') + a("Horse/history", "History")
    assert "history" not in longinus("map", wiki(serve, tools).url).out
    Path("site/Horse").mkdir(parents=True)
    Path("site/Horse.html").write_text(tools)
    Path("site/Horse/edit").write_text("<p>zebra</p>")
    assert hunt("zebra", "site").summary["hits"] == 1


@pytest.mark.parametrize(
    ("link", "pages"),
    [
        (a("/login", "Kirjaudu"), {"/login": FORM}),
        (a("/account", "Sign in"), {"/account": moved("/login"), "/login": FORM}),
        (a("/signup", "Join"), {"/signup": FORM.replace("Log in", "Join us")}),
        (a("/login", "Staff"), {"/robots.txt": Answer("User-agent: *\nDisallow: /login", "text/plain")}),
    ],
)
def test_a_linked_sign_in_page_spoils_nothing(serve, link, pages):
    result = hunt("zebra", serve({"/": link} | pages).url)
    assert (result.ends, result.summary["reasons"], result.status) == ({"/": "read"}, {"view": 1}, 1)


def test_a_page_behind_a_sign_in_does(serve):
    site = serve({"/": links("plans", "minutes", "login"), "/plans": moved("/login"), "/minutes": FORM, "/login": FORM})
    result = hunt("zebra", site.url)
    assert result.ends == {"/": "read", "/plans": "unread/login", "/minutes": "unread/login"}


def test_a_locked_post_does_and_a_password_field_elsewhere_does_not(serve):
    field = '<form method="post"><input type="password" name="p"><input type="submit"></form>'
    pages = {
        "/locked": f"<p>Dieser Inhalt ist passwortgeschützt.</p>{field}<aside>zebra {PROSE}</aside>",
        "/guide": f"<h1>Fields</h1>{field}{PROSE}",
        "/box": f"<p>Our files are password protected.</p>{PROSE}<aside>{field}</aside>",
    }
    result = hunt("zebra", serve({"/": links(*pages)} | pages).url)
    assert result.ends == {"/": "read", "/locked": "partial/login", "/guide": "read", "/box": "read"}
    assert result.hits == ["/locked"]


@pytest.mark.parametrize("heading", ["Page not found", "404", "Seite nicht gefunden", "ページが見つかりません。"])
def test_a_site_that_answers_every_address(serve, heading):
    menu = f"<nav>{PROSE}{links('/', '/a', '/b', '/c')}</nav>"
    pages = {"/": menu, "/a": f"{menu}<h1>A</h1>", "/b": f"{menu}<h1>B</h1>", "/c": menu + links("/d")}
    pages["/d"] = menu + links("/old/", "/gone/")
    site = serve(lambda r: pages.get(r.path, f"{menu}<h1>{heading}</h1><p>No zebra here</p>" + links("news/", "help/")))
    result = hunt("zebra", site.url)
    assert result.ends == dict.fromkeys(pages, "read") | {"/old/": "missing", "/gone/": "missing"}
    assert (result.hits, result.summary["complete"]) == ([], True)


def test_a_site_that_answers_every_address_in_other_words_ends(serve):
    site = serve(lambda r: "zebra" + links("old/") if r.path == "/" else "Hmm, empty" + links("news/", "help/"))
    result = hunt("zebra", site.url)
    assert result.hits == ["/"] and len(site.requests) < 100


def test_pages_that_speak_of_not_found_are_read(serve):
    pages = {
        "/article": f"<h1>Page not found</h1>{PROSE} zebra",
        "/faq": "<h1>Help</h1><h2>File not found</h2> zebra",
        "/status/404": "<h1>404 Not Found</h1> zebra",
        "/note": "<h1>What to do when a page is not found</h1> zebra",
        "/menu": '<a href="/404">Page not found</a><h1>Our themes, and the pages that come with each of them</h1>'
        "<p>This one has a zebra on every page.</p>",
    }
    assert hunt("zebra", serve({"/": links(*pages)} | pages).url).hits == sorted(pages)


def test_the_verdict_names_all_that_was_left_out(serve):
    tools = a("?action=history", "History") + a("/cart?add-to-cart=1") + links("/a.png", "/b.png", "/no", "/deep")
    others = links("http://127.0.0.2:9/")
    png = Answer(b"\x89PNG\r\n", "image/png")
    site = wiki(serve, tools + others, **{"/a.png": png, "/b.png": png, "/deep": links("/deeper")})
    result = hunt("okapi", site.url, "--depth", 2, "--exclude", "/no$", "--state", "s")
    assert (
        "Complete. Left out: 1 history, edit or other view (--views), 1 link that acts (--follow), 1 link that is too "
        "deep (--depth), 1 link that a filter refused, 2 pictures (--ocr images)." in result.err
    )
    assert result.summary["left_out"][0] == {
        "reason": "view",
        "pattern": "action=history",
        "count": 1,
        "example": site / "wiki/Horse?action=history",
        "flag": "--views",
    }
    report = longinus("report", "s", "--format", "html").out
    assert "1 link that acts (--follow)" in report and "add-to-cart" in report and f'href="{site.url}cart' not in report
    assert (
        json.loads(longinus("report", "s", "--format", "jsonl").out.splitlines()[-1])["left_out"]
        == result.summary["left_out"]
    )
