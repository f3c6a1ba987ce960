"""No reply is dropped unsearched, and the flag that a near miss names does find it."""

import shlex

import pytest

from tests.command import hunt, longinus, path_of
from tests.web_server import Answer, html, links

SCRIPT, STYLE, JSON = "text/javascript", "text/css", "application/json"
APP = html('<link rel="stylesheet" href="/a.css"><script src="/a.js"></script><p>Chairs and tables</p>')
FILES = {
    "/a.js": Answer(r'fetch("/a.json").then(r => r.json()); const old = "Z\u00e9bra Ltd"', SCRIPT),
    "/a.json": Answer('{"partner": "heron \\u0026 sons"}', JSON),
    "/a.css": Answer("/* by Otter Design */", STYLE),
    "/b.css": Answer("/* by Lynx Design */", STYLE),
}


def near(result):
    return [(each["keyword"], each["place"], each["flag"], path_of(each["example"])) for each in result.summary["near"]]


def each_of(*keywords):
    return [word for keyword in keywords for word in ("-e", keyword)]


def test_replies_that_are_no_pages_are_searched_also_across_a_resume(serve, state):
    site = serve(
        {
            "/": links("gone", "broken", "soft", "closed"),
            "/gone": Answer("Ask <b>Acme</b> Corp <footer>Otter</footer>", status=404),
            "/broken": Answer('{"error": "Glob\\u00e9x is down"}', JSON, status=400),
            "/soft": "<title>Page not found</title><h1>Page not found</h1>Try Initech",
            "/closed": Answer("Staff of Umbrella only", status=403),
        }
    )
    keywords = each_of("Acme Corp", "Globéx", "Initech", "Umbrella", "Otter", "Nowhere")
    hunt(*keywords, site.url, "--without", "footer", "--state", state, "--max-pages", 1)
    result = longinus("resume", state, "--format", "jsonl")
    assert near(result) == [
        ("Acme Corp", "missing", None, "/gone"),
        ("Globéx", "unread", None, "/broken"),
        ("Initech", "missing", None, "/soft"),
        ("Umbrella", "wall", None, "/closed"),
    ]
    assert "“Initech” has no hit, but is there on a page that says it was not found" in result.err
    assert near(longinus("report", state, "--format", "jsonl")) == near(result)


def test_a_view_names_its_flag_but_a_sign_in_form_has_none(serve):
    printed = '<meta name="robots" content="noindex"><link rel="canonical" href="/p">Chairs and a Walrus'
    pages = {"/": '<a href="/p?print=1">Print</a>' + links("p", "login"), "/p": "Chairs", "/p?print=1": printed}
    site = serve(pages | {"/login": '<h1>Sign in</h1><form><input type="password"></form>Badger'})
    result = hunt(*each_of("Walrus", "Badger"), site.url)
    assert near(result) == [("Walrus", "view", "--views", "/p?print=1"), ("Badger", "wall", None, "/login")]
    assert hunt("Walrus", site.url, "--views").hits == ["/p?print=1"]


def test_loaded_files_are_near_misses_and_then_hits(serve, state):
    static = '<link rel="stylesheet" href="/b.css">Stools'
    site = serve({"/": APP + links("two", "static"), "/two": APP, "/static": static, **FILES})
    keywords, flag = each_of("Zébra Ltd", "heron & sons", "Otter", "Lynx"), "--look-in text,data"
    assert [each[1:] for each in near(hunt(*keywords, site.url))] == [("data", flag, path) for path in FILES]
    result = hunt(*keywords, site.url, *flag.split(), "--state", state)
    found = {path_of(hit["url"]): path_of(hit["parent"]) for hit in result.lines("hit")}
    assert result.hits == sorted(FILES) and found == {"/a.js": "/", "/a.json": "/", "/a.css": "/", "/b.css": "/static"}
    assert (result.summary["pages"]["read"], result.summary["complete"], near(result)) == (3, True, [])
    assert longinus("grep", "partner", state, *flag.split(), "--format", "jsonl").hits == ["/a.json"]
    assert longinus("grep", "partner", state, "--format", "jsonl").hits == []


def test_a_page_that_was_first_loaded_as_data_is_still_read(serve):
    first = html('<script>fetch("/far")</script>Chairs') + links("next")
    site = serve({"/": first, "/next": links("far"), "/far": "zebra" + links("last"), "/last": "zebra"})
    assert hunt("zebra", site.url, "--look-in", "text,data").hits == ["/far", "/last"]


def test_a_style_sheet_that_fails_leaves_a_gap_only_where_it_was_to_be_searched(serve):
    site = serve({"/": '<link rel="stylesheet" href="/a.css">Stools', "/a.css": Answer("", STYLE, status=500)})
    assert hunt("zebra", site.url).ends == {"/": "read"}
    assert hunt("zebra", site.url, "--look-in", "text,data").ends == {"/": "partial/resource"}


def test_grep_says_that_a_save_lacks_the_data(serve):
    hunt("zebra", serve({"/": "Chairs"}).url, "--state", "save")
    result = longinus("grep", "zebra", "save", "--look-in", "data")
    assert result.status == 2 and "Hunt again with --look-in text,data" in result.err


def test_a_pasted_keyword_is_a_near_miss_if_each_part_has_a_hit(serve):
    site = serve({"/": "Acme Corp and Zephyr" + links("b"), "/b": "Initech and Globex"})
    pasted = ['"Acme Corp, Initech', "'Acme' 'Globex'", "Acme OR", "1. Acme"]
    entries = hunt(*each_of(*pasted, "Zephyr AND Quasar"), site.url).summary["near"]
    assert [each["keyword"] for each in entries] == pasted
    assert hunt(*shlex.split(entries[0]["flag"]), site.url).hits == ["/", "/b"]


def test_what_without_removed_gets_only_a_note(serve):
    result = hunt("Acme", serve({"/": "Chairs<footer>Acme</footer>"}).url, "--without", "footer")
    assert near(result) == [] and [each["place"] for each in result.summary["notes"]] == ["removed"]
    assert "Note: “Acme” has no hit" in result.err


@pytest.mark.addresses
def test_each_site_of_a_list_has_its_own_near_misses(serve):
    pages = ('Acme<img alt="Acme">', 'Chairs<img alt="Acme">', "Tables")
    sites = [serve({"/": page}, f"127.0.0.{number}") for number, page in enumerate(pages, 1)]
    result = hunt("Acme", *(site.url for site in sites), "--by", "site")
    assert [each["example"] for each in result.summary["near"]] == [sites[1] / ""]
    assert [(row["Acme"], row["reason"]) for row in result.lines("seed")] == [(1, None), (0, "near-miss"), (0, None)]
    assert "“Acme” has no hit on 127.0.0.2" in result.err
