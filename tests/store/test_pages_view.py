"""The public view, and the queries that the docs give for it."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from longinus.store.database import FORMAT
from tests.command import hunt, longinus, path_of
from tests.web_server import Answer, html, links, moved

COLUMNS = "id, parent_id, url, tag, depth, content, plaintext, queued, fetched, failed, error"
RELEASED = Path(__file__).parent / "released"


def in_file(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@pytest.fixture
def ask(serve, state, request):
    other = serve({"/far": "zebra"}, "127.0.0.2")
    home = links("a", "old", "gone", "bad", "no", other / "far")
    site = serve({"/": home, "/a": "zebra", "/old": moved("/a"), "/bad": Answer(status=500)})
    Path("seeds.csv").write_text(f"url,tag\n{site.url},zoo\n")
    flags = ("--strategy", "all", "--exclude", "/no$", "--retries", 0, "--keep-html")
    hunt("zebra", "--seeds", "seeds.csv", "--state", state, *flags)
    if state == "s":
        return lambda sql: in_file(state, sql)
    return lambda sql: request.getfixturevalue("postgres").sql(sql, state)


def test_its_rows(ask):
    rows = ask(f"SELECT {COLUMNS} FROM pages ORDER BY id")
    assert ask("SELECT * FROM pages ORDER BY id") == rows
    pages = {path_of(row[2]): dict(zip(COLUMNS.split(", "), row, strict=True)) for row in rows}
    assert {
        path: (each["depth"], bool(each["fetched"]), bool(each["failed"]), each["error"])
        for path, each in pages.items()
    } == {
        "/": (0, True, False, None),
        "/a": (1, True, False, None),
        "/old": (1, True, False, None),
        "/gone": (1, False, True, "missing: 404"),
        "/bad": (1, False, True, "http-error: 500"),
        "/far": (100, True, False, None),
    }
    page = pages["/a"]
    assert (page["parent_id"], page["tag"], page["content"]) == (pages["/"]["id"], "zoo", html("zebra"))
    assert page["plaintext"].split() == ["Test", "zebra"] and page["queued"] <= page["fetched"]


def test_the_queries_of_the_docs(ask):
    manual = (Path(__file__).parents[2] / "docs" / "saves.md").read_text("utf-8")
    by_depth, by_tag, failures = map(ask, re.findall(r"^SELECT .*?;", manual, re.S | re.M))
    assert by_depth == [(0, 1), (1, 2), (100, 1)]
    assert by_tag == [("zoo", 6, 4, 2)]
    assert [(path_of(url), error, path_of(parent)) for url, error, parent in failures] == [
        ("/bad", "http-error: 500", "/"),
        ("/gone", "missing: 404", "/"),
    ]


def test_a_save_of_format_1_gains_it_and_loses_nothing():
    shutil.copy(RELEASED / "format-1.longinus", "s")
    tables = [name for (name,) in in_file("s", "SELECT name FROM sqlite_master WHERE type = 'table'")]
    before = {table: in_file("s", f"SELECT * FROM {table}") for table in tables if table != "meta"}
    assert before.pop("passages") == []  # only a watch had any, and those move to another table
    longinus("resume", "s", "--max-seconds", 1e-9)
    for table, rows in before.items():  # later formats add columns
        after = in_file("s", f"SELECT * FROM {table}")
        assert [new[: len(old)] for new, old in zip(after, rows, strict=True)] == rows
    assert in_file("s", "PRAGMA user_version") == [(FORMAT,)]
    assert in_file("s", "SELECT count(fetched), count(plaintext), max(depth) FROM pages") == [(4, 4, 2)]
