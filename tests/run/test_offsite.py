"""Documents on other sites are read if their links show them, and may be strangers'."""

import pytest

from longinus.rules.documents import shown_by_address, shown_by_markup
from tests.command import hunt, longinus
from tests.extract.documents import lines, pdf
from tests.web_server import Answer, links, moved

PAPER = Answer(pdf(lines("A zebra crossed.")), "application/octet-stream")


@pytest.mark.parametrize(
    ("path", "shows"),
    [
        ("/a.PDF?v=2", True),
        ("/get?file=report.docx", True),
        ("/x?response-content-disposition=attachment%3B%20filename%3D%22a.pdf%22", True),
        ("/x?response-content-type=application%2Fpdf", True),
        ("/share?u=https://a.test/a.pdf", False),
        ("/viewer.html?file=a.pdf", False),
        ("/pdf", False),
        ("/a.zip", False),
    ],
)
def test_what_an_address_shows(path, shows):
    assert shown_by_address(f"https://files.test{path}") == shows


@pytest.mark.parametrize(
    ("attributes", "shows"),
    [
        ({"type": "application/pdf"}, True),
        ({"download": None}, True),
        ({"download": "logo.png"}, False),
        ({"download": None, "href": "/a.zip?v=1"}, False),
        ({"type": "text/html"}, False),
    ],
)
def test_what_markup_shows(attributes, shows):
    assert shown_by_markup({"href": "/x"} | attributes) == shows


@pytest.mark.addresses
def test_only_links_that_show_a_document_are_requested(serve, state):
    shown = ["/a.pdf", "/by-download", "/by-own-name", "/by-own-type", "/by-type", "/moved.pdf"]
    pages = {"/robots.txt": Answer("User-agent: *\nDisallow: /private", "text/plain"), "/page.pdf": "zebra"}
    pages |= {"/closed.pdf": moved("/login"), "/login": '<h1>Sign in</h1><form><input type="password"></form>'}
    other = serve(dict.fromkeys([*shown, "/plain", "/private.pdf"], PAPER) | pages, "127.0.0.2")
    front = links(*(other / path for path in "a.pdf plain by-type dead.pdf private.pdf page.pdf closed.pdf".split()))
    front += links("get", "own.pdf", "go") + '<a type="application/pdf" href="typed">x</a>'
    front += (
        f'<a type="application/pdf" href="{other / "by-type"}">x</a><a download href="{other / "by-download"}">x</a>'
    )
    targets = {"/get": "moved.pdf", "/own.pdf": "by-own-name", "/typed": "by-own-type", "/go": "news"}
    site = serve({"/": front, **{path: moved(other / target) for path, target in targets.items()}})
    result = hunt("zebra", site.url, "--expect-none", "--state", state, "-H", "X-Secret: 1")
    assert (result.hits, result.status, result.summary["complete"], result.summary["offsite"]) == (shown, 0, True, 6)
    assert not any(map(other.asked, ("/plain", "/news", "/private.pdf")))
    assert not any("X-Secret" in request.headers for request in other.asked("/a.pdf"))
    told = [
        result,
        longinus("report", state, "--format", "jsonl"),
        longinus("grep", "crossed", state, "--format", "jsonl"),
    ]
    assert [[hit["offsite"] for hit in each.lines("hit")] for each in told] == [[True] * 6] * 3
    (row,) = longinus("report", state, "--by", "site", "--format", "jsonl").lines("seed")
    assert (row["zebra"], row["reason"]) == (None, "offsite")


@pytest.mark.addresses
def test_the_flags_and_a_host_that_is_down(serve, tmp_path):
    other = serve({"/a.pdf": PAPER, "/down.pdf": Answer("", status=500)}, "127.0.0.2")
    site = serve({"/": links(other / "a.pdf"), "/more": links(other / "down.pdf")})
    (tmp_path / "built").mkdir()
    (tmp_path / "built" / "index.html").write_text(links(other / "a.pdf"))
    assert hunt("zebra", "./built").hits == hunt("zebra", site.url, "--no-offsite-documents", "--watch", "w").hits == []
    assert hunt("zebra", site.url, "--watch", "w").hits == [] and not other.asked("/a.pdf")
    alike = hunt("zebra", site.url, "--offsite-documents", "--expect-none")
    assert alike.status == 1 and [hit["offsite"] for hit in alike.lines("hit")] == [False]
    assert hunt("zebra", site / "more", "--retries", 0).ends["/down.pdf"] == "unread/http-error"


@pytest.mark.addresses
def test_a_listed_sites_document_does_not_answer_for_another_that_links_to_it(serve):
    owner = serve({"/": links("a.pdf"), "/a.pdf": PAPER}, "127.0.0.2")
    rows = hunt("zebra", serve({"/": links(owner / "a.pdf")}).url, owner.url, "--by", "site").lines("seed")
    assert [(row["zebra"], row["reason"]) for row in rows] == [(None, "offsite"), (1, None)]
