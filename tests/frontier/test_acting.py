"""Only --follow lets a hunt request a link that acts."""

import sqlite3
from contextlib import closing

import pytest

from tests.command import hunt, longinus
from tests.web_server import links

SIGNED_IN = ("--auth", "a:b", "--no-robots", "--no-sitemaps")
ACTING = (
    links("/blog/7?do=delete&_wpnonce=a1b2c3d4e5", "/blog/?add-to-cart=1")
    + '<a href="/blog/go" data-method="post">Go</a> <a href="/blog/8" onclick="return confirm(1)">x</a>'
    + '<a href="/blog/9">Delete</a> <a href="/blog/bye">Log out</a>'
)


def paths(site):
    return {seen.path for seen in site.requests}


def test_include_narrows_and_does_nothing_else(serve):
    site = serve(lambda _: ACTING + links("/blog/post", "/shop"))
    result = hunt("zebra", site.url, "--include", "/blog/", *SIGNED_IN)
    assert (paths(site), result.summary["reasons"]) == ({"/", "/blog/post"}, {"filter": 1, "logout": 1, "action": 5})


def test_what_include_has_queued_in_an_older_save_is_not_requested(serve):
    site = serve({"/": ACTING + '<a href="/blog/post" data-method="delete">x</a>' + links("/blog/post")})
    hunt("zebra", site.url, "--include", "/blog/", "--state", "s", "--max-pages", 1, *SIGNED_IN)
    with closing(sqlite3.connect("s")) as save, save:
        assert save.execute("UPDATE urls SET state = 'queued', reason = NULL WHERE state = 'excluded'").rowcount == 6
        save.execute("DELETE FROM meta WHERE key = 'revised'")
    assert longinus("resume", "s", *SIGNED_IN[:2], "--format", "jsonl").summary["pages"]["queued"] == 0
    assert paths(site) == {"/", "/blog/post"}


@pytest.mark.parametrize("editor", ["/w?do=edit", "/w?action=formedit", "/w?title=New&redlink=1", "/w?do=draft"])
def test_views_opens_no_editor_in_a_signed_in_hunt(serve, editor):
    pages = ["/w?action=history", "/w?action=credits", "/w?mode=edition"]
    site = serve(lambda _: links(editor, *pages))
    hunt("zebra", site.url, "--views", *SIGNED_IN)
    assert paths(site) == {"/", *pages}
