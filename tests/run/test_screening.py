"""--by site."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

import longinus as api
from longinus.cli import main
from tests.command import hunt, longinus, path_of
from tests.guide import job
from tests.run.test_offsite import PAPER
from tests.web_server import Answer, html, links, moved

PARKED = "<h1>This domain is for sale!</h1><p>Buy this domain. It is parked free of charge.</p>"


def test_each_site_says_which_it_was_and_why_it_is_not_complete(serve, state, capsys):
    pages = {
        ("read", "", "true"): {"/": "zebra"},
        ("read", "http-error", "false"): {"/": links("a"), "/a": Answer(status=500)},
        ("read", "max-pages-per-seed", "false"): {"/": links("a", "b", "c"), "/a": "a", "/b": "b", "/c": "c"},
        ("parked", "parked", "false"): {"/": Answer(html(PARKED, "Domain for sale"))},
        ("down", "http-error", "false"): {"/": Answer(status=500)},
        ("blocked", "blocked", "false"): {"/": Answer(status=403)},
        ("blocked", "robots", "false"): {"/robots.txt": Answer("User-agent: *\nDisallow: /", "text/plain")},
        ("missing", "missing", "false"): {},
    }
    urls = [f"http://firm{number}.localhost:{serve(each).port}/" for number, each in enumerate(pages.values())]
    Path("a.csv").write_text("\n".join(["url", *urls, "n/a"]))
    flags = f"--seeds a.csv --by site --retries 0 --max-pages-per-seed 2 --state {state}"
    assert main(["hunt", "zebra", "http://127.0.0.1:9/", *flags.split()]) == 0
    out, err = capsys.readouterr()
    assert [(row["outcome"], row["reason"], row["complete"]) for row in csv.DictReader(io.StringIO(out))] == [
        *pages,
        ("no address", "no address", "false"),
        ("down", "network", "false"),
    ]
    assert "Sites: 3 read, 2 down, 2 blocked, 1 parked, 1 missing, 1 no address." in err


def screened(*rows, flags=(), words=("-e", "zebra")):
    Path("a.csv").write_text("\n".join(["url", *rows]))
    return hunt(*words, "--seeds", "a.csv", "--by", "site", "--retries", 0, *flags)


def answers(result):
    return [(row["answer"], row["found_at"] and path_of(row["found_at"])) for row in result.lines("seed")]


def firm(serve, name, pages):
    return f"http://{name}.localhost:{serve(pages).port}/"


def test_a_no_needs_a_site_that_was_read_whole_and_leaves_no_doubt(serve):
    stranger = firm(serve, "stranger", {"/a.pdf": PAPER})
    sites = {
        "has": {"/": links("b", "a"), "/a": "We keep a zebra." + links("c"), "/b": Answer(status=500), "/c": "zebra"},
        "lacks": {"/": links("a"), "/a": "Horses"},
        "patchy": {"/": links("a"), "/a": Answer(status=500)},
        "near": {"/": 'Horses<img alt="zebra">'},
        "cites": {"/": links(f"{stranger}a.pdf")},
        "lost": {"/": Answer(html(links("/a")), status=404), "/a": "zebra"},
    }
    result = screened(*(firm(serve, *each) for each in sites.items()))
    assert [(row["answer"], row["quote"], row["reason"], row["zebra"]) for row in result.lines("seed")] == [
        ("yes", "We keep a zebra.link", "http-error", 2),
        ("no", None, None, 0),
        ("unknown", None, "http-error", 0),
        ("unknown", None, "near-miss", 0),
        ("unknown", "A zebra crossed.", "offsite", None),
        ("unknown", None, "missing", None),
    ]
    assert [where for _, where in answers(result)] == ["/a", None, None, None, "/a.pdf", None]
    assert "Answers: 1 yes, 1 no, 4 unknown." in result.err


@pytest.mark.parametrize("flags", [("--threads", 1), ("--max-pages-per-seed", 5), ("--max-hits-per-seed", 1)])
def test_rows_that_lead_to_one_address_each_get_its_answer(serve, flags):
    home = firm(serve, "home", {"/": moved("/en/"), "/en/": links("/a"), "/a": "zebra", "/old": moved("/")})
    middle = firm(serve, "middle", {"/": moved(home)})
    rows = [home, firm(serve, "first", {"/": moved(middle)}), middle, home[7:], home, f"{home}en/", f"{home}old"]
    assert answers(screened(*rows, f"{home}?utm_source=x", flags=flags)) == [("yes", "/a")] * 8


PLATFORM = {
    "/": "A zebra runs this platform" + links("/acme/", "/beta", "/unlisted/"),
    "/unlisted/": "zebra",
    "/acme/": links("/", "/beta", "team"),
    "/acme/team": "Our zebra",
    "/beta": links("/", "/acme/", "/beta/team"),
    "/beta/team": "Horses",
    "/filed/": links("/uploads/a.pdf"),
    "/uploads/a.pdf": PAPER,
    "/near/": 'Horses<img alt="zebra">',
    "/patchy/": links("a"),
    "/patchy/a": Answer(status=500),
    "/deep": moved("/deep/en/welcome"),
    "/deep/en/welcome": links("/deep/news"),
    "/deep/news": "zebra",
    "/profile?id=1": links("?id=2", "?id=1&tab=a"),
    "/profile?id=1&tab=a": "Horses",
    "/profile?id=2": "zebra",
    "/list/a.html": "zebra",
    "/list/b.html": links("a.html"),
    "/mixed/a.html": links("news.html"),
    "/mixed/b.html": "Horses",
    "/mixed/news.html": "zebra",
}
ON_THE_PLATFORM = {
    "/acme/": ("yes", "/acme/team"),
    "/beta": ("no", None),
    "/gone/": ("unknown", None),
    "/filed/": ("unknown", "/uploads/a.pdf"),
    "/patchy/": ("unknown", None),
    "/deep": ("yes", "/deep/news"),
    "/profile?id=1": ("no", None),
    "/profile?id=2": ("yes", "/profile?id=2"),
    "/list/a.html": ("yes", "/list/a.html"),
    "/list/b.html": ("no", None),
    "/mixed/a.html": ("unknown", "/mixed/news.html"),
    "/mixed/b.html": ("unknown", "/mixed/news.html"),
}


@pytest.mark.parametrize("flags", [(), ("--max-hits-per-seed", 1)])
def test_firms_on_one_host_answer_for_what_lies_under_their_own_address(serve, flags):
    site = serve(PLATFORM)
    result = screened(*(site / path for path in (*ON_THE_PLATFORM, "/near/")), flags=flags)
    assert answers(result) == [*ON_THE_PLATFORM.values(), ("unknown", None)]
    assert not site.asked("/") and not site.asked("/unlisted/")
    assert "“zebra” has no hit on 127.0.0.1/near" in result.err and "13 rows share their host" in result.err


def test_a_hunt_of_the_whole_host_gives_the_same_answers_afterwards(serve, state):
    site = serve(PLATFORM)
    seeds = [site / path for path in ON_THE_PLATFORM]
    assert "/unlisted/" in hunt("zebra", *seeds, "--state", state, "--retries", 0).hits
    for command in (["report"], ["grep", "zebra"]):
        assert answers(longinus(*command, state, "--by", "site", "--format", "jsonl")) == [*ON_THE_PLATFORM.values()]


def test_firms_that_lead_to_one_platform_keep_their_own_answers(serve):
    site = serve(PLATFORM)
    rows = [firm(serve, name, {"/": moved(site / path)}) for name, path in (("a", "/beta"), ("b", "/acme/"))]
    assert answers(screened(*rows)) == [("no", None), ("yes", "/acme/team")]


def test_each_port_of_a_host_answers_for_itself(serve):
    has = serve({"/": links("a"), "/a": "zebra"})
    lacks = serve({"/": links(has.url)})
    assert answers(screened(has.url, lacks.url, "http://127.0.0.1:9/")) == [
        ("yes", "/a"),
        ("no", None),
        ("unknown", None),
    ]


def test_a_row_that_is_alone_on_its_host_answers_for_all_of_it(serve):
    assert answers(screened(serve(PLATFORM) / "beta")) == [("yes", "/")]


def chain(request):
    """Each page leads to the next. Every second has "zebra", and the seventh "giraffe"."""
    if not (request.path[1:] or "0").isdigit() or (number := int(request.path[1:] or 0)) > 9:
        return Answer(status=404)
    return f"{'zebra' if number % 2 else 'horse'} {'giraffe' if number == 6 else ''} {links(number + 1)}"


@pytest.mark.parametrize("flags", [(), pytest.param(("--max-pages-per-seed", 50), marks=pytest.mark.long)])
def test_a_site_ends_once_each_keyword_has_its_hits(serve, state, flags):
    def resumed(*more):
        (row, _) = longinus("resume", state, "--format", "jsonl", *more).lines("seed")
        return row["pages"], row["zebra"], row["reason"]

    other = firm(serve, "other", {"/": links("a"), "/a": links("b"), "/b": "Horses"})
    result = screened(serve(chain).url, other, flags=(*flags, "--max-hits-per-seed", 1, "--state", state))
    assert [(row["answer"], row["pages"], row["reason"]) for row in result.lines("seed")] == [
        ("yes", 2, "max-hits-per-seed"),
        ("no", 3, None),
    ]
    assert "--max-hits-per-seed 1 ha" in result.err and "--max-hits-per-seed 2" in result.err
    assert resumed() == (2, 1, "max-hits-per-seed")
    assert resumed("-e", "giraffe") == (7, 3, "max-hits-per-seed")
    assert resumed("--max-hits-per-seed", 2) == (10, 5, None)


def test_a_strangers_document_does_not_end_a_site(serve):
    stranger = firm(serve, "stranger", {"/get": PAPER})
    site = serve({"/": f'<a href="{stranger}get" download>Paper</a>' + links("a"), "/a": links("b"), "/b": "zebra"})
    with api.hunt("zebra", site.url, by="site", max_hits_per_seed=1, max_pages_per_seed=9) as hits:
        list(hits)
    assert [(row["answer"], row["found_at"]) for row in hits.rows] == [("yes", site / "b")]


def test_a_list_with_a_row_or_a_sheet_that_was_not_hunted_is_not_complete(serve):
    site = serve({"/": "Horses"})
    assert screened(site.url).status == 1
    result = screened(site.url, "ask Bob")
    assert result.status == 3 and "Not hunted in the list: 1 row with no address" in result.err
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("North").write_column(0, 0, [site.url, site.url])
        book.add_worksheet("South").write_column(0, 0, [site / "other"])
        book.add_worksheet("Notes").write_column(0, 0, ["Made in May"])
    result = hunt("zebra", "--seeds", "a.xlsx")
    assert result.status == 3 and "Not hunted in the list: the sheet 'South'." in result.err


def test_the_job_of_the_guide(serve):
    sites = [serve({"/": links("a"), "/a": words}) for words in ("We sell Acme anvils.", "We sell hammers.")]
    Path("words.txt").write_text("Acme\n")
    Path("firms.csv").write_text(f"Firm;Website\nOne;{sites[0].url}\nTwo;{sites[1].url}\nThree;n/a\n")
    (command,) = job("Screen a list of sites")
    assert longinus(*command).status == 0
    assert [row[:1] + row[2:5] for row in openpyxl.load_workbook("screened.xlsx").active.values] == [
        ("Firm", "answer", "quote", "found_at"),
        ("One", "yes", "We sell Acme anvils.", sites[0] / "a"),
        ("Two", "no", None, None),
        ("Three", "unknown", None, None),
    ]


def test_each_firm_of_a_platform_gets_its_own_part_of_a_long_sitemap(serve):
    site = serve({"/a/": "Horses", "/b/": "Horses", "/a/unlinked": "zebra"})
    listed = [site / "a/unlinked", *(site / f"other/{number}" for number in range(200))]
    site.pages["/sitemap.xml"] = Answer("\n".join(listed), "text/plain")
    assert answers(screened(site / "a/", site / "b/")) == [("yes", "/a/unlinked"), ("no", None)]
    assert not site.asked("/other/0")
