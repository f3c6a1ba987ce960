"""The save says why each link was left out, and a link that is replayed is judged as its page judged it."""

import shlex
import sqlite3
from contextlib import closing

import pytest

from tests.command import hunt, longinus, path_of
from tests.web_server import links

VIEW = '<a href="/wiki?action=history">History</a>'
PAGE = VIEW + '<a href="/ad" rel="nofollow">Ad</a> <a href="/go" data-method="post">Go</a>' + links("/draft", "/deep")
FLAGS = ("--nofollow", "--exclude", "draft", "--depth", 1)


def rulings():
    with closing(sqlite3.connect("s")) as save:
        rows = save.execute("SELECT url, state, rule, evidence, flag FROM urls").fetchall()
    return {path_of(url): tuple(rest) for url, *rest in rows}


@pytest.fixture
def site(serve):
    return serve(lambda request: {"/wiki": PAGE, "/deep": links("/deeper")}.get(request.path, f"zebra {request.path}"))


@pytest.mark.parametrize("path", ["/wiki?action=history", "/go", "/deeper"])
def test_the_flag_that_a_ruling_names_reads_the_link(site, path):
    hunt("zebra", site / "wiki", *FLAGS, "--state", "s")
    assert {path: found[1] for path, found in rulings().items() if found[3]} == {
        "/wiki?action=history": "view",
        "/ad": "nofollow",
        "/go": "posts",
        "/draft": "excluded",
        "/deeper": "depth",
    }
    assert hunt("zebra", site / "wiki", *FLAGS, *shlex.split(rulings()[path][3])).hits == [path]


def test_a_ruling_is_cleared_when_its_link_is_queued_again(serve):
    site = serve(lambda _: VIEW + '<a href="/wiki?action=edit">Edit</a>')
    hunt("zebra", site / "wiki", "--state", "s")
    longinus("resume", "s", "--views", "--max-pages", 1)
    assert ("queued", None, None, None) in rulings().values()


def test_links_that_are_first_offered_from_the_save_are_judged_alike(serve):
    """The save is changed so that the seed gives the page a shorter route, which replays its links."""
    site = serve(lambda request: links("/wiki") if request.path == "/" else VIEW)
    hunt("zebra", site.url, "--state", "s")
    unbroken = rulings()["/wiki?action=history"]
    with closing(sqlite3.connect("s")) as save, save:
        save.execute("DELETE FROM urls WHERE rule = 'view'")
        save.execute("UPDATE arrivals SET hops = 9 WHERE hops = 1")
        save.execute("UPDATE urls SET again = 1 WHERE url = ?", (site.url,))
    longinus("resume", "s")
    assert rulings()["/wiki?action=history"] == unbroken and "its label says the same" in unbroken[2]
