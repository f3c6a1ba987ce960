"""What "Run again" calls gone, new and still there, and what becomes of the ticks."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from longinus.server import downloads
from longinus.server.places import checklist_of
from tests.command import path_of
from tests.server.jobs import Chain, running
from tests.web_server import Answer, links


@pytest.fixture
def chain():
    with running() as runner:
        yield Chain(runner)


def listed(chain):
    return sorted(
        ("".join(row["pieces"]), row["status"], row["news"] or "", *sorted(map(path_of, (row["url"], *row["others"]))))
        for row in chain.rows()
    )


def test_a_sentence_that_is_mended_on_one_page_and_unlinked_on_another_is_still_there(chain, serve):
    site = serve({"/": links("a", "b"), "/a": "A zebra", "/b": "A zebra"})
    chain.run(site.url)
    [before] = chain.rows()
    site.pages |= {"/": links("a"), "/a": "Mended"}
    assert chain.run().verdict.startswith("0 new, 1 gone, 1 still there. ")
    [row] = chain.rows()
    assert (row["id"], row["status"], row["url"], row["gone_from"]) == (before["id"], "open", site / "b", [site / "a"])


def test_what_can_stay_on_one_page_is_new_on_another(chain, serve):
    site = serve({"/": links("history", "invoices"), "/history": "<p>zebra</p>", "/invoices": "None"})
    chain.run(site.url)
    chain.tick("/history", "kept")
    site.pages["/invoices"] = "<p>zebra</p>"
    chain.run()
    assert listed(chain) == [("zebra", "kept", "", "/history"), ("zebra", "open", "new", "/invoices")]
    chain.tick("/invoices", "done")
    chain.run()
    assert listed(chain) == [("zebra", "kept", "", "/history"), ("zebra", "open", "ticked", "/invoices")]
    report = downloads.report(chain.runner.jobs, chain.job, None).decode()
    assert "can stay at /history" in report and "(ticked, but still there) at /invoices" in report


@pytest.mark.parametrize("mishap", ["down", "stopped"])
def test_ticks_outlive_a_run_that_checked_nothing(chain, serve, mishap):
    pages = {"/": links("a", "b"), "/a": "Monday. A zebra", "/b": "B zebra"}
    site = serve(pages)
    chain.run(site.url)
    chain.tick("/a", "done")
    chain.tick("/b", "kept")
    site.pages = (lambda _: Answer(status=403)) if mishap == "down" else pages
    chain.run(**({"max_pages": 1} if mishap == "stopped" else {}))
    assert [row[1] for row in listed(chain)] == ["unchecked", "unchecked"]
    site.pages = pages | {"/a": "Friday. A zebra"}
    chain.run()
    assert listed(chain) == [("B zebra", "kept", "", "/b"), ("Friday. A zebra", "open", "ticked", "/a")]


def test_what_a_stopped_first_run_had_not_reached_is_not_new(chain, serve):
    site = serve({"/": "<p>A zebra</p>" + links("a"), "/a": "<p>A zebra</p><p>B zebra</p>"})
    chain.run(site.url, max_pages=1)
    assert "2 on pages not read before" in chain.run().verdict
    assert listed(chain) == [("A zebra", "open", "", "/", "/a"), ("B zebra", "open", "first_seen", "/a")]


def test_a_sites_name_in_its_titles_is_not_new_or_gone_for_being_folded_another_way(chain, serve):
    pages = {f"/{n}": Answer(f"<title>Page {n} - zebra</title>Text {n}{links(n + 1)}") for n in range(5)}
    chain.run(serve(pages) / "0")
    chain.tick("/0", "kept")
    chain.run(max_pages=2)
    assert {row[1:3] for row in listed(chain)} == {("kept", ""), ("unchecked", "")}
    chain.run()
    assert [row[:3] for row in listed(chain)] == [("zebra", "kept", "")]


def assert_every_file_has(chain, words):
    jobs, job = chain.runner.jobs, chain.job
    [row] = csv.DictReader(downloads.results(jobs, job, "csv", "passage").decode("utf-8-sig").splitlines())
    assert (row["passage"], row["status"]) == (words, "not checked")
    assert words in downloads.results(jobs, job, "csv", None).decode()
    report = downloads.report(jobs, job, None).decode()
    assert words in report and "1 not checked" in report and "No hits" not in report


def test_what_was_not_checked_is_in_every_file(chain, serve):
    site = serve({"/": links("a"), "/a": "A hidden zebra"})
    chain.run(site.url)
    site.pages = {"/": "No links", "/a": Answer(status=403)}
    assert "1 not checked" in chain.run().verdict
    assert_every_file_has(chain, "A hidden zebra")


OLDER_LIST = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE ticks (id TEXT PRIMARY KEY, tick TEXT NOT NULL);
CREATE TABLE earlier (id TEXT PRIMARY KEY, words TEXT, shown TEXT, urls TEXT, tick TEXT);
CREATE TABLE places (number INTEGER PRIMARY KEY, id TEXT, words TEXT, shown TEXT, urls TEXT, fate TEXT);
CREATE VIEW listed AS SELECT * FROM places;
INSERT INTO meta VALUES ('compared', 'true'), ('lines', '2');
INSERT INTO ticks VALUES ('old', 'kept');
"""


def test_the_list_of_an_older_server_keeps_its_ticks_and_what_it_had_not_checked(chain, serve):
    site = serve({"/": "No links", "/a": "An old zebra"})
    job = chain.run(site.url)
    shown = {"keyword": "zebra", "url": site / "a", "title": "A", "pages": 1, "site_wide": False, "where": None}
    shown |= {"after": [], "ocr": False, "pieces": ["An old ", "zebra", ""], "link": site / "a", "others": []}
    path = Path("data", job.id, "places.sqlite")
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as older, older:
        older.executescript(OLDER_LIST)
        older.execute(
            "INSERT INTO earlier VALUES ('old', '', ?, ?, 'kept')", [json.dumps(shown), json.dumps([site / "a"])]
        )
    assert_every_file_has(chain, "An old zebra")
    chain.run()
    assert listed(chain) == [("An old zebra", "kept", "", "/a")]
    with checklist_of(chain.runner.jobs, chain.job) as checklist:
        assert checklist.ticks() == {"old": "kept"}
