import os
import re
import shutil
from pathlib import Path

import pytest

import longinus
from longinus.export.names import folded
from tests.command import hunt
from tests.export.exporting import export, files, save
from tests.web_server import Answer, links, moved, scripted


def hrefs(page):
    return re.findall(r'href="([^"]*)"', page)


def test_text_is_one_clean_file_a_page(serve):
    brief = scripted("show('brief'); setTimeout(() => document.querySelector('p').remove(), 50)")
    site = serve({"/": f"café {links('a/b', 'c', 'gone')}", "/a/b": Answer("x\x1b[2J\x9by", "text/plain"), "/c": brief})
    save(site.url)
    result = export()
    assert (result.status, result.out, result.err) == (0, "", "Wrote 3 pages as text to out.\n")
    found = files()
    assert (found.pop("index.txt"), found.pop("c.txt")) == ("Test\ncafé link link link\n", "Test\nbrief\n")
    assert re.fullmatch(r"x ?\[2J ?y\n", found.pop("a/b.txt")) and not found


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--as", "html"], "s has no HTML. Hunt again with --keep-html"),
        (["--assets"], "s has no HTML"),
        (["--as", "pdf"], "--as must be one of html, text"),
        (["--as", "text", "--assets"], "does not go with --as text"),
    ],
)
def test_what_cannot_be_exported_leaves_no_folder(serve, flags, message):
    save(serve({"/": "x"}).url)
    result = export(*flags)
    assert (result.status, message in result.err, os.path.exists("out")) == (2, True, False)


def test_a_save_without_pages(serve):
    hunt("zebra", serve({}).url, "--state", "s")
    result = export()
    assert (result.status, "s holds no page" in result.err) == (2, True)


def test_links_between_stored_pages_are_relative_and_others_absolute(serve):
    targets = ["/old#part", "/?utm_source=x", "notes.txt", "/missing#a", "/?sort=up", "//127.0.0.2:9/", "/loop"]
    site = serve(
        {
            "/": links("a/b"),
            "/a/b": links(*targets),
            "/old": moved("/older"),
            "/older": moved("/new"),
            "/new": "x",
            "/loop": moved("/loop"),
            "/a/notes.txt": Answer("1 <b> 2", "text/plain"),
        }
    )
    save(site.url, "--keep-html", "--drop-param", "sort")
    asked = len(site.requests)
    assert export().err.endswith("Wrote 4 pages to out. Open out/index.html\n")
    assert hrefs(files()["a/b.html"]) == [
        *("../new.html#part", "../index.html", "notes.txt.html", site / "missing#a", "../index.html"),
        *("http://127.0.0.2:9/", site / "loop"),
    ]
    assert "1 &lt;b&gt; 2" in files()["a/notes.txt.html"]
    assert {href.partition("/")[2] for href in hrefs(Path("out/index.html").read_text())} == set(files())
    assert len(site.requests) == asked


def test_pages_that_want_one_name_get_one_each_and_keep_it(serve):
    paths = ["a", "A", "a.html", "a/", "a/index.html", "a/b", "a.txt/b", "a?x", "%C3%A9", "e%CC%81", "con", "x" * 400]
    site = serve(lambda request: links(*paths) if request.path == "/" else f"page {request.path}")
    save(site.url)
    export(), export(to="other")
    first = files()
    assert len({folded(name) for name in first}) == len(paths) + 1
    assert {f"Test\npage /{path}\n" for path in paths} < set(first.values())
    assert export().status == 0
    assert files() == files("other") == first


def test_a_running_hunt_is_exported_and_later_pages_take_no_name_from_earlier_ones(serve):
    site = serve({"/": links("a"), "/a": "zebra " + links("A"), "/A": "zebra too"})
    with longinus.hunt("zebra", site.url, state="s", saving_frequency=1) as hits:
        next(hits), next(hits)
        assert export().status == 0
        assert "zebra link" in files()["a.txt"]
        list(hits)
    export()
    assert (len(files()), "zebra link" in files()["a.txt"]) == (3, True)


def test_an_unfinished_hunt_is_said_to_be(serve):
    save(serve({"/": links("a"), "/a": "x"}).url, "--max-pages", 1)
    assert "The hunt is not complete, so neither is the export" in export().err


@pytest.mark.unix
def test_files_of_others_are_left_alone(serve):
    site = serve({"/": links("a"), "/a": "x"})
    save(site.url, "--keep-html")
    host = Path(f"out/127.0.0.1_{site.port}")
    host.mkdir(parents=True)
    for path in (Path("out/index.html"), host / "a.html", Path("outside")):
        path.write_text("mine")
    assert export().err.endswith("Open out/index~longinus.html\n")
    assert re.fullmatch(r"a~\w+\.html", *hrefs(files()["index.html"]))
    (host / "index.html").unlink()
    (host / "index.html").symlink_to(Path("outside").absolute())
    assert export().status == 0
    assert {path.read_text() for path in (Path("out/index.html"), host / "a.html", Path("outside"))} == {"mine"}


@pytest.mark.unix
@pytest.mark.parametrize("name", ["127.0.0.1_{port}", ".longinus-export"])
def test_nothing_is_written_through_a_link(serve, name):
    site = serve({"/": "x"})
    save(site.url)
    os.mkdir("out"), os.mkdir("outside")
    Path("out", name.format(port=site.port)).symlink_to(Path("outside").absolute())
    result = export()
    assert (result.status, "is a link" in result.err, os.listdir("outside")) == (2, True, [])


def test_the_folder_is_a_file(serve):
    save(serve({"/": "x"}).url)
    assert "Cannot write s: it is a file, not a folder." in export(to="s").err


def test_a_local_folder_that_is_gone(tmp_path):
    Path("site/a").mkdir(parents=True)
    Path("site/index.html").write_text("<p>x")
    Path("site/a/b.html").write_text(links("/", "/missing.html#x"))
    save("./site", "--keep-html")
    shutil.rmtree("site")
    export()
    assert hrefs(Path("out/site/a/b.html").read_text()) == ["../index.html", f"file://{tmp_path}/site/missing.html#x"]
