import csv
import gzip
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import longinus as api
from tests.command import hunt, longinus
from tests.web_server import Answer, html, links, moved, scripted


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.addresses
def test_one_row_for_each_firm(serve, state):
    yes = serve({"/": "zebra" + links("a"), "/a": "zebra"}, "127.0.0.2")
    no = serve({"/": "none"}, "127.0.0.3")
    blocked = serve({"/": Answer(status=403)}, "127.0.0.4")
    patchy = serve({"/": links("a"), "/a": Answer(status=500)}, "127.0.0.5")
    gone_over = serve({"/": moved(yes.url)}, "127.0.0.6")
    firms = [
        yes.url,
        f" 127.0.0.3:{no.port} ",
        blocked.url,
        patchy.url,
        gone_over.url,
        "http://127.0.0.7:9",
        "n/a",
        yes.url,
    ]
    rows = "".join(f"Firm {n};Ohio;{url};t{n}\r\n" for n, url in enumerate(firms))
    Path("firms.csv").write_text(f"Our list\r\n\r\nName;state;Website;tag\r\n{rows}", "utf-16")
    result = longinus("hunt", "zebra", "--seeds", "firms.csv", "--by", "site", "--retries", 0, "--state", state)
    found = table(result.out)
    assert list(found[0]) == [
        "Name",
        "seed_state",
        "Website",
        "tag",
        "answer",
        "quote",
        "found_at",
        "outcome",
        "final_url",
        "state",
        "reason",
        "pages",
        "complete",
        "zebra",
    ]
    assert [(row["state"], row["pages"], row["complete"].lower(), row["zebra"]) for row in found] == [
        ("read", "2", "true", "2"),
        ("read", "1", "true", "0"),
        ("unread", "0", "false", ""),
        ("read", "1", "false", "0"),
        ("read", "2", "true", "2"),
        ("unread", "0", "false", ""),
        ("unread", "0", "false", ""),
        ("read", "2", "true", "2"),
    ]
    assert [found[n]["final_url"] for n in (1, 4)] == [no.url, yes.url]
    assert [found[n]["reason"] for n in (2, 5)] == ["blocked", "network"]
    assert table(longinus("report", state, "--by", "site").out) == found
    assert [row["none"] for row in table(longinus("grep", "none", state, "--by", "site").out)][:3] == ["0", "1", ""]
    assert longinus("report", state, "--format", "jsonl").page("/a")["tag"] in ("t0", "t3", "t4")


def test_seeds_on_one_site_answer_for_their_own_pages(serve, state):
    site = serve({"/a": "zebra", "/b": "none"})
    with api.hunt("zebra", [site / "a", site / "b"], by="site", depth=0) as hits:
        list(hits)
    assert [(row["url"], row["zebra"]) for row in hits.rows] == [(site / "a", 1), (site / "b", 0)]


def test_a_stuck_site_does_not_starve_the_others(serve):
    stuck = serve(lambda request: links(*range(99)) if request.path == "/" else request.hang(), "127.0.0.2")
    others = [serve({"/": links("a"), "/a": "zebra"}, f"127.0.0.{n}").url for n in range(3, 9)]
    flags = ("--no-robots", "--threads", 8, "--timeout", 150, "-m", 6)
    assert len(hunt("zebra", stuck.url, *others, *flags).hits) == 6


def test_max_pages_per_seed_picks_the_same_pages(serve, state):
    def answer(request):
        number = int(request.path[1:] or 0)
        if number in (2, 3):
            return Answer(status=404) if number == 2 else moved("/99")
        return Answer(html("zebra" + links(*range(number * 4 + 1, number * 4 + 5))), after=random.random() / 20)

    seeds = [serve(answer, host).url for host in ("127.0.0.2", "127.0.0.3")]
    for threads in (1, 16, 16):
        result = hunt("zebra", *seeds, "--max-pages-per-seed", 7, "--no-robots", "--threads", threads)
        assert result.hits == sorted(["/", "/1", "/99", "/4", "/17", "/18", "/19"] * 2)
        assert not result.summary["complete"]


def urlset(site, *paths, tag="url"):
    entries = "".join(f"<{tag}><loc>{site / path}</loc></{tag}>" for path in paths)
    return f"<urlset>{entries}</urlset>" if tag == "url" else f"<sitemapindex>{entries}</sitemapindex>"


def test_sitemaps(serve, state):
    site = serve({"/": "", "/a": "zebra", "/b": "zebra" + links("d"), "/c": "zebra", "/d": "zebra"})
    site.pages |= {
        "/robots.txt": Answer(f"Sitemap: {site / 'index.xml'}", "text/plain"),
        "/index.xml": Answer(urlset(site, "one.gz", "two.txt", "index.xml", tag="sitemap"), "text/xml"),
        "/one.gz": Answer(gzip.compress(urlset(site, "a").encode()), "application/gzip"),
        "/two.txt": Answer(f"{site / 'b'}\nhttp://127.0.0.2:9/\n", "text/plain"),
        "/sitemap.xml": Answer(urlset(site, "c"), "text/xml"),
    }
    assert hunt("zebra", site.url, "--no-sitemaps").hits == hunt("zebra", site.url, "--depth", 9).hits == []
    assert hunt("zebra", site.url, "--sitemaps", "--depth", 0).hits == ["/a", "/b", "/c"]
    result = hunt("zebra", site.url)
    assert (result.hits, result.summary["complete"]) == (["/a", "/b", "/c", "/d"], True)
    assert (len(result.ends), sum(result.summary["pages"].values()), result.page("/a")["parent"]) == (5, 5, site.url)
    site.pages["/one.gz"] = Answer(status=500)
    result = hunt("zebra", site.url, "--retries", 0, "--state", state)
    assert (result.ends["/one.gz"], result.summary["complete"]) == ("unread/http-error", False)
    site.pages["/one.gz"] = Answer(urlset(site, "a"), "text/xml")
    resumed = longinus("resume", state, "--format", "jsonl")
    assert (resumed.ends, resumed.summary["complete"]) == ({"/a": "read"}, True)


@pytest.mark.parametrize("absent", [Answer(status=404), Answer(status=500), Answer(status=403), moved("/"), "A page"])
def test_a_sitemap_that_nothing_names_costs_nothing_if_it_is_absent(serve, absent):
    site = serve({"/": "", "/sitemap.xml": absent})
    result = hunt("zebra", site.url, "--retries", 0)
    assert (result.ends, result.summary["complete"], result.summary["reasons"]) == ({"/": "read"}, True, {})
    assert len(site.asked("/")) == 1


def test_a_sitemap_that_a_page_names_is_read_as_the_others_are(serve):
    site = serve({"/": '<link rel="sitemap" href="all.xml">Welcome', "/a": "zebra", "/b": "zebra"})
    site.pages["/all.xml"] = Answer(urlset(site, "a"), "text/xml")
    site.pages["/sitemap.xml"] = Answer(urlset(site, "b"), "text/xml")
    assert hunt("zebra", site.url).hits == ["/a", "/b"]
    assert hunt("zebra", site.url, "--no-sitemaps").hits == []


def test_a_style_sheet_on_another_site_is_fetched_only_for_words_that_touch(serve):
    other = serve({"/a.css": Answer("b { display: block }", "text/css")})
    sheet = f'<link rel="stylesheet" href="http://localhost:{other.port}/a.css">'
    site = serve({"/": f"{sheet}<b>A</b> <b>zebra</b>", "/glued": f"{sheet}<b>A</b><b>zebra</b>"})
    assert (hunt("zebra", site.url, "-w").hits, other.asked("/a.css")) == (["/"], [])
    assert hunt("zebra", site / "glued", "-w").hits == ["/glued"]


def test_many_seeds_read_a_sitemap_once_and_each_gets_its_part(serve):
    site = serve(lambda _: Answer(urlset(site, "a/x", "b/x", "c/x"), "text/xml") if "xml" in _.path else "zebra")
    result = hunt("zebra", site / "a/", site / "b/", "--strategy", "folder")
    assert (result.hits, len(site.asked("/sitemap.xml"))) == (["/a/", "/a/x", "/b/", "/b/x"], 1)


def test_a_seed_with_a_quota_picks_linked_pages_before_listed_ones(serve):
    site = serve({"/": links("y"), "/y": "zebra" + links("z"), "/z": "zebra", "/a": "zebra", "/b": "zebra"})
    site.pages["/sitemap.xml"] = Answer(urlset(site, "a", "b"), "text/xml")
    assert hunt("zebra", site.url, "--max-pages-per-seed", 4).hits == ["/a", "/y", "/z"]


def test_sitemaps_that_nest_without_end(serve):
    site = serve(lambda request: Answer(urlset(site, f"{len(site.requests)}.xml", tag="sitemap"), "text/xml"))
    result = hunt("zebra", site.url, "--sitemaps")
    assert result.summary["reasons"] == {"too-large": 1} and len(site.requests) < 10


@pytest.fixture
def folder():
    files = {
        "index.html": html(links("docs/", "docs/guide", "/app.html", "lost.html", "../outside.html")),
        "docs/index.html": html("zebra"),
        "docs/guide.html": html("zebra"),
        "un linked é.txt": "zebra",
        "app.html": html(scripted("", '<script type="module" src="app.js"></script>')),
        "app.js": "for (const name of ['data.css', '.env', '%2e%2e%2foutside.html'])"
        " fetch(name).then(r => r.text()).then(show)",
        "data.css": "zebra",
        ".env": "giraffe",
        "../outside.html": html("giraffe"),
    }
    for name, text in files.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_text(text)
    return Path("site").absolute()


NAMES = ["app.html", "docs/guide.html", "docs/index.html", "un%20linked%20%C3%A9.txt"]


def test_a_folder(folder):
    result = hunt("-e", "zebra", "-e", "giraffe", "site")
    assert sorted(hit["url"] for hit in result.lines("hit")) == [f"{folder.as_uri()}/{name}" for name in NAMES]
    assert (result.ends[f"{folder}/lost.html"], result.summary["complete"]) == ("missing", True)
    assert [hit.url for hit in api.hunt("zebra", folder / "docs/guide.html")] == [f"{folder.as_uri()}/docs/guide.html"]


def test_a_folder_under_its_future_address_and_resumed(folder, serve, state):
    live = serve(lambda _: "giraffe")
    (folder / "index.html").write_text(html(links(live / "v2/docs/guide.html", live / "blog")))
    first = hunt("-e", "zebra", "-e", "giraffe", "site", "--base", live / "v2", "--state", state, "--max-pages", 1)
    rest = longinus("resume", state, "--format", "jsonl")
    assert sorted(first.hits + rest.hits) == [f"/v2/{name}" for name in NAMES]
    assert rest.summary["complete"] and not live.requests


def test_a_map(serve):
    home = links("p?id=1&sort=a", "p?id=1&sort=b", "p?id=2", "gone") + '<a rel="nofollow" href="ads">x</a>'
    site = serve({"/": Answer(html(home, "Home, sweet")), "/p": "", "/ads": ""})

    def paths(*flags):
        return sorted(row["URL"].removeprefix(site.url) for row in table(longinus("map", site.url, *flags).out))

    result = longinus("map", site.url, "--max-pages", 1)
    assert (result.out.splitlines(), result.status) == (["Title,URL", f'"Home, sweet",{site.url}'], 0)
    assert paths() == ["", "ads", "p?id=1&sort=a", "p?id=1&sort=b", "p?id=2"]
    assert paths("--drop-param", "sort") == ["", "ads", "p?id=1", "p?id=2"]
    assert paths("--strip-query", "--nofollow") == ["", "p"]


ARCHIVED = {
    "/": links("old", "docs/a", "app"),
    "/old": moved("/new"),
    "/new": "zebra",
    "/docs/a": "a zebra",
    "/app": "none",
}


def test_a_warc_as_a_cache(serve):
    site = serve(ARCHIVED | {"/app": scripted("show()")})
    assert hunt("zebra", site.url, "--warc", "w.warc.gz").hits == ["/app", "/docs/a", "/new"]
    subprocess.run([Path(sys.executable).with_name("warcio"), "check", "w.warc.gz"], check=True)
    assert "exists already" in hunt("zebra", site.url, "--warc", "w.warc.gz").err
    site.requests.clear()
    result = hunt("zebra", "--from-warc", "w.warc.gz")
    assert (result.hits, result.ends["/app"]) == (["/app", "/docs/a", "/new"], "read")
    assert {page["via"] for page in result.lines("page")} == {"archive"}
    assert hunt("zebra", site / "docs/", "--from-warc", "w.warc.gz", "--strategy", "folder").hits == ["/docs/a"]
    absent = hunt("zebra", "http://127.0.0.2:9/", "--from-warc", "w.warc.gz")
    assert absent.status == 2 and "has no page of" in absent.err
    assert not site.requests


def test_a_warc_by_wget_gives_the_hits_of_the_live_hunt(serve, program):
    site = serve(ARCHIVED)
    subprocess.run([program("wget"), "-q", "-r", "--no-config", "--warc-file=w", site.url])
    live, archived = hunt("zebra", site.url), hunt("zebra", "--from-warc", "w.warc.gz")
    assert {hit["id"] for hit in archived.lines("hit")} == {hit["id"] for hit in live.lines("hit")}
    assert len(live.hits) == 2 and archived.summary["complete"]
    data = gzip.decompress(Path("w.warc.gz").read_bytes())
    Path("cut.warc").write_bytes(data[: data.index(b"a zebra") - 300])
    assert hunt("okapi", "--from-warc", "cut.warc").status == 3


def test_common_crawl(serve, monkeypatch):
    http = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>zebra"
    head = (
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://www.firm.example/a\r\nContent-Length: %d\r\n\r\n"
    )
    record = gzip.compress((head % len(http)).encode() + http + b"\r\n\r\n")
    line = {
        "url": "https://www.firm.example/a",
        "status": "200",
        "timestamp": "2024",
        "mime": "text/html",
        "filename": "f",
    }

    def index(request):
        if "firm.example" not in request.path:
            return Answer("{}", "application/json", 404)
        listed = {"pages": 1} if "showNumPages" in request.path else line | {"offset": "0", "length": str(len(record))}
        return Answer(json.dumps(listed), "application/json")

    data = Answer(record, "application/octet-stream", 206, {"Content-Range": f"bytes 0-{len(record) - 1}/9999"})
    crawl = serve({"/CC-MAIN-2024-22-index": index, "/f": data})
    crawls = [{"id": "CC-MAIN-2024-22", "cdx-api": crawl / "CC-MAIN-2024-22-index"}]
    crawl.pages["/collinfo.json"] = Answer(json.dumps(crawls), "application/json")
    for name in ("INDEX", "DATA"):
        monkeypatch.setenv(f"LONGINUS_COMMON_CRAWL_{name}", crawl.url)
    rows = table(
        longinus("hunt", "zebra", "firm.example", "other.example", "--from-common-crawl", "latest", "--by", "site").out
    )
    assert [(row["state"], row["zebra"]) for row in rows] == [("read", "1"), ("missing", "")]


@pytest.mark.parametrize(("line", "status"), [("http://127.0.0.1:9/ (main site)", 3), ("n/a", 3), ("# ask Ann", 1)])
def test_a_row_that_is_not_hunted_spoils_the_answer(serve, line, status):
    Path("seeds.txt").write_text(f"{serve({'/': 'nothing'}).url}\n{line}\n")
    assert hunt("zebra", "--seeds", "seeds.txt").status == status
