"""Pages that no `<a>` names, and text that is not in the markup."""

# ruff: noqa: E501

import gzip

import pytest

from longinus.extract.html import read_html
from tests.browser.cases import Case, js, run
from tests.command import hunt
from tests.web_server import Answer, html, links, moved, scripted


def css(text):
    return Answer(text, "text/css")


def headed(head, body="Oak"):
    return Answer(html(body, head=head))


SHEET = '<link rel="stylesheet" href="s.css">'
SIGNED = "h1::after { content: ' by @WORD@' }"
PAGES = {
    "next": Case(headed('<link rel="next" href="two">'), {"two": "@WORD@"}, at="two"),
    "other-language": Case(headed('<link rel="alternate" hreflang="fi" href="fi">'), {"fi": "@WORD@"}, at="fi"),
    "link-header": Case(Answer(html("Oak"), headers={"Link": '<a,b>; rel=preload, <two>; title="x, y"; rel="next"'}), {"two": "@WORD@"}, at="two"),
    "other-relations": Case(headed('<link rel="alternate" type="application/json" href="two"><link rel="shortlink" href="two">'), {"two": "@WORD@"}, at=None),
    "state": Case(js("if (location.hash == '#view=team') show()", links("#view=team")), at="#view=team"),
    "fragment-that-changes-nothing": Case(js("show()", links("#view=team", "#a=b") + '<p id="a=b">')),
    "referer": Case(links("two"), {"two": lambda request: "@WORD@" * request.headers["Referer"].endswith("/referer/")}, at="two"),
    "referrer-of-a-script": Case(links("two"), {"two": js("document.referrer.endsWith('script/') && show()")}, at="two"),
    "first-move": Case(js("addEventListener('mousemove', () => setTimeout(show, 300), {once: true})")),
    "first-key-of-a-late-listener": Case(js("setTimeout(() => document.addEventListener('keydown', () => show(), {once: true}), 200)")),
    "css-inline": Case(f"<style>{SIGNED}</style><h1>Chairs</h1>", keyword="Chairs by @WORD@"),
    "css-imported": Case(headed(SHEET, "<h1>Chairs</h1>"), {"s.css": css("@import 'b.css'; a { color: red }"), "b.css": css(f"@media (min-width: 1px) {{ p {{ top: 0 }} {SIGNED} }}")}),
    "css-attribute": Case('<style>td::before { content: attr(data-label) }</style><table><td data-label="@WORD@">7</table>'),
    "css-for-print": Case(f"<style>@media print {{ {SIGNED} }}</style><h1>Chairs</h1>", at=None),
    "css-that-selects-nothing": Case(f"<style>{SIGNED}</style><h2>Chairs</h2>", at=None),
    "css-rendered": Case(headed(SHEET, js("", "<h1>Chairs</h1>")), {"s.css": css(SIGNED)}, keyword="Chairs by @WORD@"),
    "css-of-another-site": Case(headed(SHEET.replace("s.css", "@OTHER@s.css"), js("", "<h1>Chairs</h1>")), {"s.css": css(SIGNED)}),
    "css-by-script": Case(js("document.styleSheets[0].insertRule(`h1::before { content: '${W}' }`)", "<style></style><h1></h1>")),
    "css-overruled": Case(js("", f"<style>{SIGNED} h1::after {{ content: none }}</style><h1>Chairs</h1>"), at=None),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcome():
    return run(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_what_a_reader_would_come_to(outcome, name):
    outcome.check(name)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>東京\n  都庁</p>", "東京都庁"),
        ("<p>東京<br>\n都庁</p>", "東京都庁"),
        ("<p>ภาษา\nไทย</p>", "ภาษาไทย"),
        ("<p>東京</p>\n<p>都庁</p>", "東京\n都庁"),
        ("<p>東京 都庁\nTokyo<br>Hall</p>", "東京 都庁 Tokyo\nHall"),
        ("<p>서울\n시청</p>", "서울 시청"),
    ],
)
def test_a_line_s_end_is_no_space_in_a_script_without_spaces(markup, text):
    assert read_html(markup, "http://example.test/").content.text == text


def test_sitemaps_and_feeds_as_seeds(serve):
    site = serve({f"/{name}": "zebra" for name in "abcd"})
    site.pages |= {
        "/index.xml": Answer(
            f"<sitemapindex><sitemap><loc>{site / 'part.xml'}</loc></sitemap></sitemapindex>", "text/xml"
        ),
        "/part.xml": Answer(f"<urlset><url><loc>{site / 'a'}</loc></url></urlset>", "text/xml"),
        "/map.xml.gz": Answer(
            gzip.compress(f"<urlset><url><loc>{site / 'b'}</loc></url></urlset>".encode()), "application/gzip"
        ),
        "/feed": Answer('<feed><entry><link href="/c"/></entry></feed>', "application/atom+xml"),
        "/first": headed('<link rel="next" href="/d">'),
    }
    seeds = [site / name for name in ("index.xml", "map.xml.gz", "feed", "first")]
    assert hunt("zebra", *seeds).hits == ["/a", "/b", "/c", "/d"]


def test_another_site_learns_only_our_origin(serve):
    other = serve({"/": "Oak"}, host="127.0.0.2")
    site = serve({"/list?secret=1": links(other.url)})
    hunt("zebra", site / "list?secret=1", "--strategy", "shallow")
    assert other.asked("/")[0].headers["Referer"] == site.url
    assert "Referer" not in site.asked("/list?secret=1")[0].headers


def test_a_language_switch_does_not_turn_the_hunt_and_is_named(serve):
    def says(request):
        return "girafe" if "sl=fi" in request.headers.get("Cookie", "") else "zebra"

    def insists(request):
        return (
            "zebra"
            if "locale=de" in request.headers.get("Cookie", "")
            else moved("/de/", Set_Cookie="locale=de; Path=/")
        )

    site = serve(
        {
            "/": links("/switch?to=fi", "/script", "/de/", "/a"),
            "/switch": moved("/b", Set_Cookie="sl=fi; Path=/"),
            "/script": scripted("document.cookie = 'language=fi'", "Oak"),
            "/de/": insists,
            "/a": Answer(html(links("/c")), headers={"Set-Cookie": "cart=7"}),
            "/b": says,
            "/c": says,
        }
    )
    result = hunt("zebra", site.url, "--threads", 1, "--order", "breadth")
    assert result.hits == ["/b", "/c", "/de/"]
    assert site.asked("/c")[0].headers["Cookie"] == "cart=7"
    assert [(each["reason"], each["flag"]) for each in result.summary["left_out"]] == [
        ("language", '-H "Cookie: sl=fi"')
    ]
    assert hunt("girafe", site.url, "-H", "Cookie: sl=fi").hits == ["/b", "/c"]
