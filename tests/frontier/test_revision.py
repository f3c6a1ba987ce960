"""What a revision must keep: a hunt whose rules are changed and changed back reads what an unbroken one does."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest

from longinus import hunt as python_hunt
from longinus import load_bot_from_save
from tests.command import hunt, longinus
from tests.web_server import Answer, links, moved, scripted, tree


def resume(*flags):
    return longinus("resume", "s", *flags, "--format", "jsonl")


def asked(site):
    return sorted(seen.path for seen in site.requests if seen.path != "/robots.txt")


def shop(request):
    """A list with filters that bring nothing new."""
    if request.path == "/":
        return links("/hall")
    if request.path == "/hall":
        return links("/list")
    if request.path.startswith("/list"):
        chosen = dict(parse_qsl(request.path.partition("?")[2]))
        choices = (chosen | {name: value} for name in ("colour", "size", "make") for value in "abcdefg")
        filters = [f"/list?{urlencode(sorted(each.items()))}" for each in choices]
        return "All our goods. " + links(*filters)
    return Answer(status=404)


def test_the_tries_of_a_family_are_those_of_a_new_hunt(serve):
    whole, site = serve(shop), serve(shop)
    in_a_fixed_order = ("--threads", 1, "--order", "breadth")  # `best` learns, and so picks other members to try
    expected = hunt("zebra", whole.url, "--depth", 9, *in_a_fixed_order).summary
    assert expected["reasons"]["repeat"]
    hunt("zebra", site.url, "--depth", 2, *in_a_fixed_order, "--state", "s")
    resume("--depth", 9, "--max-pages", 5)
    resume("--depth", 1)
    summary = resume("--depth", 9).summary
    assert (summary["pages"], summary["reasons"], len(asked(site))) == (
        expected["pages"],
        expected["reasons"],
        len(asked(whole)),
    )


def test_a_fragment_that_is_a_page_stays_queued(serve):
    site = serve({"/": scripted("if (location.hash == '#report=9') show()", "Reports: " + links("#report=9"))})
    assert hunt("zebra", site.url, "--state", "s", "--max-pages", 1, "--depth", 3).summary["pages"]["queued"] == 1
    assert resume("--exclude", "report").summary["reasons"] == {"filter": 1}
    assert resume("--exclude", "other").hits == ["/#report=9"]


def test_a_quota_picks_the_same_pages(serve):
    whole, site = serve(tree()), serve(tree())
    hunt("zebra", whole / "0", "--depth", 5, "--max-pages-per-seed", 20)
    hunt("zebra", site / "0", "--depth", 2, "--max-pages-per-seed", 20, "--state", "s", "--max-pages", 6)
    resume("--depth", 5)
    assert asked(site) == asked(whole)


@pytest.mark.addresses
def test_each_site_of_a_list_keeps_its_hits(serve):
    pages = {"/": moved("/0"), "/0": links("1"), "/1": "zebra" + links("2"), "/2": "zebra"}
    sites = serve(pages), serve(pages, "127.0.0.2")
    hunt("zebra", *(site.url for site in sites), "--depth", 1, "--by", "site", "--state", "s")
    for depth, count in ((0, 1), (2, 2)):
        assert [row["zebra"] for row in resume("--depth", depth).lines("seed")] == [count, count]


def test_the_filter_has_its_say_again_in_what_a_search_found(serve):
    site, hits = serve(lambda request: "zebra"), []
    results = {"results": [{"url": site / name} for name in "abc"]}
    engine = serve({"/search": Answer(json.dumps(results), "application/json")})
    options = {"search": engine.url, "allow_private": True, "max_pages": 1, "state": "s"}
    hits += python_hunt("zebra", filter=lambda url: url.endswith("c"), **options)
    bot = load_bot_from_save("s")
    bot.set_callback(hits.append)
    bot.set_filter(lambda url: url.endswith("b"))
    assert (bot.start().complete, asked(site), len(hits)) == (True, ["/a", "/c"], 2)


def test_what_version_1_had_seen_stays_seen(serve):
    site = serve(tree(13))
    old = {"name": "old", "strategy": "0", "depth": 1, "seen_urls": [site / "2"]}
    Path("old.json").write_text(json.dumps(old | {"queue": [{"link": site / "0", "depth": 1}]}))
    bot = load_bot_from_save("old.json")
    bot.start("zebra")
    bot.setup(depth=2)
    bot.start()
    assert sorted(int(path[1:]) for path in asked(site)) == [0, 1, 3, 4, 5, 6, 10, 11, 12]


def test_a_folder_takes_another_exclude():
    Path("site").mkdir()
    for name in "abc":
        Path(f"site/{name}.html").write_text("<p>zebra</p>")
    assert len(hunt("zebra", "./site", "--exclude", "[ab].html", "--state", "s").hits) == 1
    assert [hit["url"][-6:] for hit in resume("--exclude", "b.html").lines("hit")] == ["a.html"]


def test_a_scrape_keeps_its_queue(serve):
    def page(request):
        number = int(request.path[1:]) if request.path[1:].isdigit() else 9
        return f"<li><b>{number}</b></li>" + f'<a class=next href="/{number + 1}">Next</a>' * (number < 4)

    site = serve(page)
    Path("r.toml").write_text(f'url = "{site / "0"}"\nitem = "li"\nnext = "a.next"\n[fields]\nname = "b"\n')
    assert longinus("scrape", "r.toml", "--state", "s", "--max-pages", 1).status == 0
    assert [item["fields"]["name"] for item in resume("--exclude", "/3").lines("item")] == ["1", "2"]
    assert [item["fields"]["name"] for item in resume("--exclude", "/7").lines("item")] == ["3", "4"]
    assert "map or a scrape" in resume("-e", "zebra").err


def test_a_page_that_was_read_in_part_still_leads_on(serve):
    site = serve({"/": links("a"), "/a": "<script>1</script>" + links("b"), "/b": links("c"), "/c": "zebra"})
    hunt("zebra", site.url, "--render", "never", "--depth", 2, "--state", "s")
    assert resume("--render", "auto", "--exclude", "/a$", "--depth", 3).hits == ["/c"]
    assert len(site.asked("/a")) == 1
