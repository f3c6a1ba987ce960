"""--look-in, --loose and --phone in whole hunts, and in their saves."""

import csv
import io
import shlex

import pytest

import longinus as api
from tests.command import hunt, longinus, path_of
from tests.extract.documents import docx, lines, paragraph, pdf
from tests.web_server import Answer, html, links

NUMBER = "+44 20 7946 0958"
REPORT = docx(paragraph("Figures"), parts={"docProps/app.xml": "<Properties><Company>Acme Corp</Company></Properties>"})
DOWNLOAD = Answer(pdf(lines("Prices")), headers={"Content-Disposition": "attachment; filename*=UTF-8''Acme%20Corp.pdf"})
PAGES = {
    "/text": html("<p>About Acme Corp</p>"),
    "/picture": html('<p>Team</p><img src="/img/acme-corp.png">'),
    "/schema": html('<p>Shop</p><script type="application/ld+json">{"name": "Acme Corp"}</script>'),
    "/comment": html("<p>Jobs</p><!-- AcmeCorp -->"),
    "/styled": html('<link rel="stylesheet" href="/a.css"><p>Press</p>'),
    "/report.docx": Answer(REPORT),
    "/download": DOWNLOAD,
    "/acme_corp.txt": Answer("Notes", "text/plain"),
    "/call": html('<p>Contact</p><footer><a href="tel:+442079460958">Ring us</a></footer>'),
    "/fax": html("<p>Dial (020) 7946-0958</p>"),
}
EXPECTED = {
    "/": ["links"],
    "/text": ["text"],
    "/picture": ["links"],
    "/schema": ["attrs"],
    "/comment": ["html"],
    "/a.css": ["data"],
    "/report.docx": ["attrs"],
    "/download": ["links"],
    "/acme_corp.txt": ["links"],
}
CALLS = {"/call": ["links"], "/fax": ["text"]}


@pytest.fixture
def site(serve):
    index = "".join(f'<a href="{path}">Page</a>' for path in PAGES)
    return serve({"/": html(index), "/a.css": Answer(".acme-corp {}", "text/css"), **PAGES})


def places(found):
    rows = found if isinstance(found, list) else found.lines("hit")
    return {path_of(row["url"]): row["found_in"] for row in rows}


def test_every_place_is_searched_and_named_in_a_hunt_and_in_its_save(site, state):
    asked = ("Acme Corp", "--loose", "--look-in", "all")
    result = hunt(*asked[:1], site.url, *asked[1:], "--state", state, "--keep-html")
    assert places(result) == EXPECTED and result.summary["complete"]
    assert {hit["count"] for hit in result.lines("hit")} == {1}
    assert places(longinus("report", state, "--format", "jsonl")) == EXPECTED
    assert places(longinus("grep", *asked[1:], asked[0], state, "--format", "jsonl")) == EXPECTED

    saved = api.open_save(state)
    assert places([hit.as_dict() for hit in saved.grep("Acme Corp", loose=True, look_in="all")]) == EXPECTED
    assert {place for row in saved.passages() for place in row["found_in"]} == {
        "text",
        "attrs",
        "html",
        "links",
        "data",
    }
    rows = csv.DictReader(io.StringIO(longinus("report", state, "--format", "csv").out.lstrip("\ufeff")))
    assert {path_of(row["url"]): [row["found_in"]] for row in rows} == EXPECTED
    assert f"{site.url}schema\tAcme Corp\t1\tAcme Corp\tin attrs\n" in longinus("report", state).out
    assert "in attrs" in longinus("report", state, "--format", "html").out


def test_a_number_is_found_in_links_that_dial_also_in_a_save_without_html(site, state):
    result = hunt("--phone", NUMBER, "-e", "tel:", site.url)
    assert places(result) == CALLS and {hit["keyword"] for hit in result.lines("hit")} == {NUMBER}
    assert places(hunt("--phone", NUMBER, site.url, "--without", "footer")) == {"/fax": ["text"]}
    assert [hit.count for hit in api.hunt(None, site.url, phone=NUMBER, look_in="text,links")] == [1, 1]

    hunt("Team", site.url, "--state", state)
    assert places(longinus("grep", "--phone", NUMBER, state, "--format", "jsonl")) == CALLS
    assert places(longinus("resume", state, "--phone", NUMBER, "--format", "jsonl")) == CALLS
    assert api.open_save(state).keywords == ["Team", NUMBER]


def test_a_watch_keeps_what_stands_beside_an_unchanged_document(serve, state):
    def report(request):
        return Answer(status=304) if "If-None-Match" in request.headers else Answer(REPORT, headers={"ETag": '"1"'})

    site = serve({"/report.docx": report})
    for _ in range(2):
        result = hunt("Acme", site / "report.docx", "--look-in", "attrs", "--watch", state)
    assert result.page("/report.docx")["via"] == "cache"
    assert [hit.found_in for hit in api.open_save(state).grep("Corp", look_in="attrs")] == [["attrs"]]


@pytest.mark.parametrize("path", ["/picture", "/schema", "/comment", "/report.docx", "/download", "/call", "/fax"])
def test_the_flags_of_a_near_miss_find_it(path, site):
    asked = ("-e", NUMBER if path in CALLS else "Acme Corp", site.origin + path)
    result = hunt(*asked)
    (near,) = result.summary["near"]
    assert not result.hits
    assert places(hunt(*asked, *shlex.split(near["flag"].replace(", ", " ")))) == {path: (EXPECTED | CALLS)[path]}


def test_mistyped_lists_are_near_misses_unless_a_part_is_not_there(serve):
    site = serve({"/": html("<p>Acme Corp of Springfield</p>" + links("b")), "/b": html("<p>Globex and Initech</p>")})
    mistyped = [
        '"Acme Corp, Initech',
        "'Acme' 'Globex'",
        "Acme OR",
        "1. Acme",
        "1. Acme 2. Globex",
        "1) Acme, 2) Globex",
    ]
    queries = ["Acme, Globex AND Springfield", '"Acme, Globex" AND Springfield', "(Acme, Globex) AND Springfield"]
    right = {"keyword": ["Acme, Umbrella", "1. Umbrella 2. Acme", "Acme 2. Globex"], "query": ["Acme AND Globex"]}
    hits = api.hunt([*mistyped, *right["keyword"]], site.url, query=[*queries, *right["query"]])
    assert not list(hits)
    assert [each["keyword"] for each in hits.summary.near] == [*mistyped, *queries]
