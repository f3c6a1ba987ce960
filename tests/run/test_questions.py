"""Common questions, each asked from start to end."""

import csv
import io
import struct
from pathlib import Path

import pytest

import longinus as api
from tests.command import hunt, longinus
from tests.web_server import Answer, html, links, scripted

FOOTER = '<footer>© Acme <a href="https://acme.example/">x</a></footer>'
PAGES = {
    "/": links("text", "alt", "link", "formerly", "accent", "app", "clean"),
    "/text": "<main>Buy from Acme. The merger is done.</main>",
    "/alt": '<main><img alt="Acme logo"></main>',
    "/link": '<main><a href="mailto:help@acme.example">Write</a></main>',
    "/formerly": "<main>Globex, formerly Acme. Privacy notice.</main>",
    "/accent": "<main>Acmé café</main>",
    "/app": scripted(
        "document.querySelector('main').attachShadow({mode: 'closed'}).innerHTML = `<i title=${WORD}>`",
        "<main></main>",
        "Acme",
    ),
    "/clean": "<main>Privacy notice.</main>",
}
REBRAND = ["--look-in", "text,attrs,links", "--unless", "formerly Acme", "--without", "footer", "--ignore-accents"]


@pytest.fixture
def site(serve):
    return serve({path: page + FOOTER for path, page in PAGES.items()})


def test_after_a_rebrand_and_again_without_the_network(site, state):
    expected = ["/accent", "/alt", "/app", "/link", "/text"]
    assert hunt("Acme", site.url, *REBRAND, "--state", state, "--keep-html").hits == expected
    site.close()
    assert longinus("grep", "Acme", state, *REBRAND, "--format", "jsonl").hits == expected
    assert len(longinus("grep", "Acme", state, "--format", "jsonl").hits) == 8  # the hunt's lens is not the save's
    assert longinus("grep", "Acme", state, "--within", "main", "--format", "jsonl").hits == ["/formerly", "/text"]


def test_a_selector_that_matches_nowhere_is_not_a_quiet_no(site):
    assert "No page has an element article" in hunt("Acme", site / "text", "--within", "article").err


def test_where_two_ideas_meet(site):
    query = "(Acme NEAR/2 merger) OR (Globex NOT title:Home)"
    result = hunt("--query", query, site.url, "--render", "never")
    assert (result.hits, result.lines("hit")[0]["keyword"]) == (["/formerly", "/text"], query)


def test_pages_that_lack_a_notice(site, state):
    flags = ("privacy notice", site.url, "-L", "--render", "never")
    result = longinus("hunt", *flags, "--state", state)
    # /app was not read whole, and so is not known to lack it.
    assert sorted(result.out.split()) == [site / path for path in ("", "accent", "alt", "link", "text")]
    assert result.status == 0 and "partial/not-rendered" in result.err
    assert sorted(longinus("grep", "privacy notice", state, "-L").out.split()) == sorted(result.out.split())
    assert longinus("hunt", "Acme", site / "clean", "-L").status == 1
    assert longinus("hunt", *flags, "--expect-none").status == 1


def test_failing_a_build(site):
    def status(*arguments):
        return longinus("hunt", *arguments, "--expect-none").status

    assert status("Initech", site / "clean") == 0
    assert status("Acme", site / "clean") == 1
    assert status("Initech", site.url, "--render", "never") == 1
    assert status("Initech", site / "gone") == 1


def test_a_watch_cannot_vouch_for_a_build(site):
    assert "do not go together" in hunt("Acme", site.url, "--watch", "w", "--expect-none").err


def test_a_report_for_a_colleague(site, state):
    hunt("merger", site.url, "--state", state, "--screenshots", "shots", "-o", "live.jsonl")
    table = longinus("report", state, "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(table.out))
    assert row["url"] == site / "text" and "by depth: 0: 1, 1: 7" in table.err
    picture = Path("shots", row["id"] + ".png").read_bytes()
    assert picture.startswith(b"\x89PNG") and struct.unpack(">I", picture[16:20]) == (1280,)
    longinus("report", state, "-o", "report.html", "--screenshots", "shots")
    assert f"shots/{row['id']}.png" in Path("report.html").read_text()


def test_pictures_of_rendered_pages_and_documents(serve):
    site = serve({"/": scripted("show()", links("notes")), "/notes": Answer("a <b> zebra", "text/plain")})
    ids = [hit.id for hit in api.hunt("zebra", site.url, screenshots="shots")]
    assert sorted(path.stem for path in Path("shots").iterdir()) == sorted(ids) and len(ids) == 2
    assert len(site.asked("/")) == 1


class TestWatch:
    @pytest.fixture
    def site(self, serve, state):
        self.watch = state
        return serve({"/": "Updated on Monday. A zebra was seen." + links("a", "b"), "/a": "zebra", "/b": "none"})

    def morning(self, site, *flags):
        result = hunt("zebra", site.url, "--watch", self.watch, "--retries", 0, *flags)
        news = {hit["url"].removeprefix(site.origin): hit["snippets"] for hit in result.lines("hit")}
        return news, [gone["url"].removeprefix(site.origin) for gone in result.lines("gone")], result.status

    def test_only_news(self, site):
        assert set(self.morning(site)[0]) == {"/", "/a"}
        site.pages["/"] = site.pages["/"].replace("Monday", "Tuesday")
        assert self.morning(site) == ({}, [], 1)
        site.pages |= {"/a": "<p>zebra</p>" * 9 + "<p>Two zebras</p>", "/b": "zebra"}
        assert self.morning(site) == ({"/a": ["Two zebras"], "/b": ["zebra"]}, [], 0)
        site.pages["/b"] = "none"
        assert self.morning(site) == ({}, ["/b"], 1)
        assert self.morning(site) == ({}, [], 1)
        assert longinus("report", self.watch, "--format", "jsonl").hits == ["/", "/a"]

    def test_an_outage_is_no_news(self, site):
        self.morning(site)
        pages, site.pages = site.pages, {"/": Answer(status=500)}
        assert self.morning(site) == ({}, [], 2)
        site.pages = pages
        assert self.morning(site) == ({}, [], 1)

    def test_what_a_stopped_round_did_not_tell_is_told_by_the_next(self, site):
        assert list(self.morning(site, "-m", 1)[0]) == ["/"]
        assert list(self.morning(site)[0]) == ["/a"]

    def test_a_304_stands_for_a_static_page_but_not_for_a_shell(self, site):
        def tagged(body):
            same = Answer(status=304, headers={"Content-Length": None})
            return lambda request: (
                same if request.headers["If-None-Match"] else Answer(html(body), headers={"ETag": '"1"'})
            )

        shell = scripted("fetch('api').then(r => r.text()).then(show)")
        site.pages = {"/": tagged("zebra" + links("app")), "/app": tagged(shell), "/api": Answer("none", "text/plain")}
        self.morning(site)
        site.pages["/api"] = Answer("zebra", "text/plain")
        result = hunt("zebra", site.url, "--watch", self.watch)
        assert (result.hits, result.page("/")["via"], result.page("/app")["via"]) == (["/app"], "cache", "browser")
        assert longinus("grep", "zebra", self.watch, "--format", "jsonl").hits == ["/", "/app"]

    def test_it_refuses_another_hunts_file(self, site):
        self.morning(site)
        hunt("zebra", site.url, "--state", "other")
        assert "watch for 'zebra'" in hunt("okapi", site.url, "--watch", self.watch).err
        assert "not a watch" in hunt("zebra", site.url, "--watch", "other").err
