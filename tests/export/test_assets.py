import sqlite3
from contextlib import closing
from pathlib import Path

from tests.command import hunt
from tests.export.exporting import PICTURE, PIXEL, export, files, save, sheet
from tests.web_server import Answer, links, moved


def pictures(*sources):
    return "".join(f'<img src="{source}">' for source in sources)


def test_each_asset_is_fetched_once_and_sheets_are_followed(serve):
    looks = '<link rel="stylesheet" href="/old.css"><img src="/p.gif" srcset="/p.gif#x 1x, /big 2x">'
    site = serve(
        {
            "/": looks + links("a"),
            "/a": looks,
            "/old.css": moved("/css/one.css"),
            "/css/one.css": sheet("@import 'two.css'; a { background: url(../p.gif) }"),
            "/css/two.css": sheet("@import '/old.css'; @font-face { src: url(f.woff2#a) }"),
            "/css/f.woff2": Answer(b"wOF2" + bytes(5000), "application/octet-stream"),
            "/p.gif": PICTURE,
            "/big": PICTURE,
        }
    )
    save(site.url, "--keep-html")
    site.requests.clear()
    assert export("--assets").err == "Wrote 2 pages and 5 assets to out. Open out/index.html\n"
    found = files()
    assert '<img src="p.gif" srcset="p.gif#x 1x, big.gif 2x">' in found["a.html"]
    assert found["old.css"].endswith('@import url("css/two.css"); a { background: url("p.gif") }')
    assert found["css/two.css"].endswith('@import url("../old.css"); @font-face { src: url("f.woff2#a") }')
    assert len(found["css/f.woff2"]) == 5004
    assert sorted(seen.path for seen in site.requests) == sorted({*site.pages, "/robots.txt"} - {"/", "/a"})


def test_one_that_fails_stays_absolute_and_is_counted(serve):
    failing = ["missing", "forbidden", "huge", "page", "loop"]
    site = serve(
        {
            "/robots.txt": Answer("User-agent: *\nDisallow: /forbidden", "text/plain"),
            "/": pictures(*failing),
            "/huge": Answer(PIXEL + bytes(50_000), "image/gif"),
            "/page": "home",
            "/loop": moved("/loop"),
        }
    )
    save(site.url, "--keep-html")
    result = export("--assets", "--max-size", 0.01)
    assert "5 could not be fetched (1 http-error, 1 robots, 1 too-large, 1 unsupported, 1 redirect-loop)" in result.err
    assert (result.status, list(files()), site.asked("/forbidden")) == (0, ["index.html"], [])
    assert pictures(*(site / path for path in failing)) in files()["index.html"]


def test_a_passing_error_is_tried_again_and_the_delay_of_the_hunt_is_kept(serve):
    answers = iter([Answer(status=500), PICTURE])
    site = serve({"/": pictures("a", "b", "c"), "/a": lambda _: next(answers), "/b": PICTURE, "/c": PICTURE})
    save(site.url, "--keep-html", "--delay", 0.4)
    site.requests.clear()
    assert "3 assets" in export("--assets").err
    times = [seen.at for seen in site.requests]
    assert times[-1] - times[0] > 1.1


def test_credentials_go_only_to_the_typed_origin(serve):
    other = serve({"/p": PICTURE}, host="127.0.0.2")
    site = serve({"/": pictures("p", "away"), "/p": PICTURE, "/away": moved(other / "p")})
    save(site.url, "--keep-html", "--auth", "a:b")
    assert "Without --auth, some assets may be refused" in export("--assets").err
    assert "2 assets" in export("--assets", "--auth", "a:b").err
    assert site.asked("/p")[-1].headers["Authorization"] == "Basic YTpi"
    assert not any("Authorization" in seen.headers for seen in other.requests)


def test_a_public_hunt_stays_away_from_private_addresses(serve):
    site = serve({"/": pictures("p"), "/p": PICTURE})
    save(site.url, "--keep-html")
    with closing(sqlite3.connect("s")) as database, database:
        database.execute("UPDATE scopes SET guarded = 1")  # as after a public seed
    site.requests.clear()
    assert "1 private-address" in export("--assets").err
    assert site.requests == []
    assert "1 asset to" in export("--assets", "--allow-private").err


def test_a_folder_hunt_takes_them_from_disk():
    Path("site").mkdir()
    Path("site/index.html").write_text(pictures("/a%20b.gif", "/.hidden.gif", "/%2e%2e%2foutside.gif"))
    for name in ("site/a b.gif", "site/.hidden.gif", "outside.gif"):
        Path(name).write_bytes(PIXEL)
    save("./site", "--keep-html")
    assert "2 could not be fetched" in export("--assets").err
    assert [path.read_bytes() for path in Path("out/site").glob("*.gif")] == [PIXEL]


def test_an_archive_hunt_takes_them_from_the_archive_alone(serve):
    page = '<link rel="stylesheet" href="s.css">' + pictures("p.gif")
    site = serve({"/": page, "/s.css": sheet("a { color: red }"), "/p.gif": PICTURE})
    hunt("zebra", site.url, site / "s.css", "--warc", "site.warc.gz")
    site.requests.clear()
    save(site.url, "--keep-html", "--from-warc", "site.warc.gz")
    assert "1 could not be fetched" in export("--assets").err
    assert ("color: red" in files()["s.css"], site.requests) == (True, [])
