"""A save as Python asks it, the time of a hit, and the order of relevance."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

import longinus
from longinus import LonginusError, open_save
from tests.command import longinus as command
from tests.command import path_of
from tests.web_server import Answer, html, links, moved, tree

RELEASED = Path(__file__).parents[1] / "store" / "released"
SENTENCE = "A zebra is a horse with stripes, which lives on the plains."
MANUAL = {
    "/": '<a href="index">Index</a> <a href="news">News</a> <a href="c">Zebras</a> <a href="z#top">Zebra</a>',
    "/index": Answer(html("".join(f"<p>zebra {each}</p>" for each in "abcdefgh") + "<p>other</p>" * 300, "Index")),
    "/news": Answer(html("<p>We saw a zebra.</p>" + "<p>And much else.</p>" * 20 + '<a href="z">zebra</a>', "News")),
    "/c": Answer(html("<p>One zebra.</p>", "Counting zebras and other animals - Manual")),
    "/z": Answer(html(f"<h1>The zebra</h1><h2>Zebra food</h2><h2>Zebra foes</h2><p>{SENTENCE}</p>", "Zebra - Manual")),
}


def paths(hits):
    return [path_of(hit.url) for hit in hits]


def test_all_that_a_save_holds(serve, state):
    pages = {"/": '<p>A zebra.</p><a href="a">On okapis</a> <a href="old">Old</a> <a href="skip">Skip</a>'}
    site = serve(pages | {"/a": "An okapi, a zebra and a café.", "/old": moved("/a")})
    hits = list(longinus.hunt("zebra", site.url, state=state, exclude="skip"))
    site.requests.clear()
    save = open_save(state)
    assert (save.keywords, save.summary.hits, save.summary.complete) == (["zebra"], 2, True)
    assert [(hit, hit.text, hit.fetched) for hit in save.hits()] == [(hit, hit.text, hit.fetched) for hit in hits]
    ends = {path_of(page.url): page.state for page in save.pages()}
    assert ends == {"/": "read", "/a": "read", "/old": "redirect", "/skip": "excluded"}
    assert {link.source for link in save.links()} == {site.url}
    assert {link.target: link.text for link in save.links()} == {
        site / "a": "On okapis",
        site / "old": "Old",
        site / "skip": "Skip",
    }
    assert [row["passage"] for row in save.passages()] == ["A zebra.", "An okapi, a zebra and a café."]
    assert save.text(site / "a") == "Test\nAn okapi, a zebra and a café."
    assert paths(save.grep("okapi")) == ["/", "/a"]
    (hit,) = save.grep("okapi", word=True, sort="relevance")
    assert (hit.text, hit.fetched) == (hits[1].text, hits[1].fetched)
    assert paths(save.grep(query="zebra NOT café")) == ["/"]
    assert [each["flag"] for each in save.grep("cafe").summary.near] == ["--ignore-accents"]
    assert (save.summary.hits, site.requests) == (2, [])


def test_a_dataframe_has_times(serve):
    list(longinus.hunt("zebra", serve(tree(3)) / "0", state="s"))
    frames = open_save("s").to_dataframe(), open_save("s").grep("giraffe").to_dataframe()
    assert [(len(frame), str(frame["fetched"].dt.tz)) for frame in frames] == [(2, "UTC")] * 2


def test_it_follows_a_hunt_that_is_writing(serve, state, caplog):
    with longinus.hunt("zebra", serve(tree()) / "0", state=state, saving_frequency=1) as hits:
        next(hits), next(hits)
        save = open_save(state)
        assert "/0" in paths(save.grep("giraffe")) and not save.summary.complete
        assert not save.grep("okapi") and "not complete" in caplog.text
        list(hits)
    assert (len(save.hits()), save.summary.complete) == (20, True)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_save_is_read_and_stays_as_it_is(version):
    shutil.copy(RELEASED / f"format-{version}.longinus", "s")
    before, save = Path("s").read_bytes(), open_save("s")
    assert paths(save.hits()) == paths(save.grep("giraffe")) == sorted(paths(save.hits(sort="relevance")))
    assert (len(save.hits()), len(save.links()), len(save.pages()), len(save.passages())) == (2, 9, 10, 1)
    assert all(hit.fetched for hit in save.hits())
    assert Path("s").read_bytes() == before


def test_no_code_of_the_save_runs(serve):
    list(longinus.hunt("zebra", serve(tree(3)) / "0", state="s", filter=lambda url: False))
    with closing(sqlite3.connect("s")) as save, save:
        assert save.execute("UPDATE code SET pickle = ?", (b"any\ncos\nmkdir\n(Vran\ntR.",)).rowcount
    save = open_save("s")
    assert all((save.summary, save.hits(), save.pages(), save.links(), save.passages(), save.grep("giraffe")))
    assert not Path("ran").exists()


def test_mistakes_are_named(serve):
    with pytest.raises(LonginusError, match="no saved hunt"):
        open_save("s")
    list(longinus.hunt("zebra", serve(tree(1)) / "0", state="s"))
    with pytest.raises(TypeError, match="takes no 'depth'"):
        open_save("s").grep("zebra", depth=2)
    with pytest.raises(ValueError, match="--keep-html"):
        open_save("s").grep("zebra", within="main")
    with pytest.raises(ValueError, match="relevance"):
        open_save("s").hits(sort="best")
    with pytest.raises(ValueError, match="open_save"):
        longinus.hunt("zebra", "http://127.0.0.1:9/", sort="relevance")


def test_a_hit_says_when_it_was_fetched_in_each_output(serve, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    outputs = [word for name in ("a.jsonl", "a.csv", "a.html") for word in ("-o", name)]
    command("hunt", "zebra", serve({"/": "zebra" + links()}).url, *outputs)
    (hit,) = (line for line in map(json.loads, Path("a.jsonl").read_text().splitlines()) if line["type"] == "hit")
    fetched = datetime.fromisoformat(hit["fetched"])
    assert fetched.utcoffset() == timedelta(0)
    assert timedelta(0) <= datetime.now(timezone.utc) - fetched < timedelta(minutes=10)
    assert [row["fetched"] for row in csv.DictReader(Path("a.csv").read_text().splitlines())] == [hit["fetched"]]
    assert hit["fetched"] in Path("a.html").read_text()


def test_the_main_page_on_a_word_comes_first_with_a_sentence(serve):
    site = serve(MANUAL)
    list(longinus.hunt("zebra", site.url, state="s", order="breadth"))
    assert paths(open_save("s").hits())[-1] == "/z"
    best = open_save("s").hits(sort="relevance")
    assert (paths(best)[:2], best[0].snippets[0], len(best)) == (["/z", "/c"], SENTENCE, 5)
    assert open_save("s").passages(sort="relevance")[0]["url"] == site / "z"
    for arguments in (["report"], ["grep", "zebra"]):
        result = command(*arguments, "s", "--sort", "relevance", "--format", "jsonl")
        assert [(hit["url"], hit["snippets"]) for hit in result.lines("hit")] == [(h.url, h.snippets) for h in best]
    first = command("grep", "zebra", "s", "--sort", "relevance", "-m", 1, "--format", "jsonl")
    assert (first.hits, first.summary["hits"]) == (["/z"], 1)
    page = command("report", "s", "--sort", "relevance", "--format", "html").out
    assert page.index(f'"url">{site / "z"}') < page.index(f'"url">{site / "news"}')
