"""A bot that is stopped, changed and started again."""

import functools
import random
import shutil
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from longinus import ONLY_ORIGIN_DOMAIN, Longinus, LonginusError, hunt, load_bot_from_save
from tests.command import hunt as hunt_command
from tests.command import longinus as command
from tests.command import path_of
from tests.web_server import Answer, html, links, moved, tree

RELEASED = Path(__file__).parent / "store" / "released"


def bot_on(url, hits, **options):
    bot = Longinus("scout", threads=2, when_find=hits.append, save_bot=True)
    bot.setup(**{"depth": 9, "strategy": ONLY_ORIGIN_DOMAIN, "bonus_when_match": 0, "robots": False} | options)
    bot.set_url(url)
    return bot


def loaded(hits, save="scout.longinus", **options):
    bot = load_bot_from_save(save)
    bot.set_callback(hits.append)
    bot.setup(**options)
    return bot


def found(hits):
    return sorted((path_of(hit.url), hit.keyword) for hit in hits)


def paths(site):
    return sorted(seen.path for seen in site.requests if seen.path not in ("/robots.txt", "/sitemap.xml"))


def saves():
    return sorted(path.name for path in Path().glob("*.longinus"))


def is_large(url):
    return int(url.rpartition("/")[2]) > 8


def test_a_stricter_filter_holds_for_the_queue(serve):
    site, hits = serve(tree()), []
    assert bot_on(site / "0", hits, max_pages=5, order="breadth").start("zebra").pages["queued"] > 8
    bot = loaded(hits)
    bot.set_filter(is_large)
    assert bot.start().complete
    assert paths(site) == [f"/{number}" for number in range(9)]
    assert [path for path, _ in found(hits)] == ["/0", "/2", "/4", "/6", "/8"]


@pytest.mark.parametrize("keywords", [None, "zebra"])
def test_a_looser_filter_lets_a_finished_bot_read_on(serve, keywords):
    site, hits = serve(tree()), []
    bot = bot_on(site / "0", hits)
    bot.set_filter(is_large)
    assert bot.start("zebra").hits == 5
    bot.set_filter(lambda url: False)
    summary = bot.start(keywords)
    assert (summary.hits, len(hits), summary.complete, summary.left_out) == (20, 20, True, [])
    assert (len(paths(site)), saves()) == (40, ["scout.longinus"])


def test_the_depth_that_left_out_advises_reads_on(serve, state):
    site = serve(tree())
    first = hunt_command("zebra", site / "0", "--depth", 1, "--state", state)
    assert [each["flag"] for each in first.summary["left_out"]] == ["--depth"]
    more = command("resume", state, "--depth", 3, "--format", "jsonl")
    assert (len(more.hits), more.summary["hits"], more.summary["left_out"], len(paths(site))) == (18, 20, [], 40)


def test_a_lower_depth_holds_for_the_queue_and_can_be_raised_again(serve):
    site, hits = serve(tree()), []
    bot_on(site / "0", hits, max_pages=5, order="breadth").start("zebra")
    assert loaded(hits, depth=1).start().complete
    assert len(paths(site)) == 5
    assert (loaded(hits, depth=3).start().hits, len(paths(site))) == (20, 40)


def test_setup_on_a_finished_bot_keeps_what_it_is_not_given(serve):
    elsewhere = serve({"/": "zebra"}, "127.0.0.2")
    site, hits = serve({"/": links("a", elsewhere.url), "/a": links("b"), "/b": "zebra"}), []
    bot = bot_on(site.url, hits, depth=1)
    bot.start("zebra")
    bot.setup(depth=2)
    bot.start()
    bot.start("okapi")
    assert (found(hits), elsewhere.requests) == ([("/b", "zebra")], [])


@pytest.mark.addresses
def test_another_strategy(serve):
    elsewhere = serve({"/x": "zebra" + links("y"), "/y": "zebra"}, "127.0.0.2")
    pages = {"/d/": links("a", "/b", elsewhere / "x"), "/d/a": "zebra", "/b": "zebra" + links("c"), "/c": "zebra"}
    site, hits = serve(pages), []
    bot_on(site / "d/", hits, strategy="all", max_pages=1).start("zebra")
    for strategy, gained in (("folder", ["/d/a"]), ("site", ["/b", "/c"]), ("shallow", ["/x"]), ("all", ["/y"])):
        hits.clear()
        assert loaded(hits, strategy=strategy).start().complete
        assert [path for path, _ in found(hits)] == gained


def test_include_and_exclude_hold_for_redirects_and_for_pages_that_failed(serve):
    pages = {"/": links("old", "broken", "locked"), "/old": moved("/new"), "/new": "zebra"}
    site, hits = serve(pages | {"/broken": Answer(status=500), "/locked": Answer(status=403)}), []
    assert not bot_on(site.url, hits, exclude="new", retries=0).start("zebra").complete
    site.requests.clear()
    assert loaded(hits, exclude=[], include="old|new").start().complete
    assert (paths(site), found(hits)) == (["/new"], [("/new", "zebra")])


def test_no_depth_at_all_brings_the_sitemaps(serve):
    site, hits = serve({"/": links("a"), "/a": "none", "/listed": "zebra"}), []
    site.pages["/sitemap.xml"] = Answer(site / "listed", "text/plain")
    bot_on(site.url, hits).start("zebra")
    assert (loaded(hits, depth=None).start().complete, found(hits)) == (True, [("/listed", "zebra")])


def test_new_rules_request_no_link_that_acts_until_it_is_followed(serve):
    acting = '<a href="/go" data-method="post">Go</a> <a href="/8" onclick="return confirm(1)">x</a>'
    site, hits = serve({"/": links("a"), "/a": acting + links("/b", "/c?_wpnonce=a1b2c3d4e5")}), []
    bot_on(site.url, hits, depth=1).start("zebra")
    loaded(hits, depth=5).start()
    assert paths(site) == ["/", "/a", "/b"]
    loaded(hits, follow="/go|/8").start()
    assert paths(site) == ["/", "/8", "/a", "/b", "/go"]


def test_another_order_holds_for_the_queue(serve):
    site, hits = serve(lambda request: links("a", "b", "zebras", "c") * (request.path == "/") + "text"), []
    bot_on(site.url, hits, order="breadth", max_pages=1).start("zebra")
    loaded(hits, order="best", max_pages=1).start()
    assert paths(site) == ["/", "/zebras"]


def test_more_keywords_are_found_in_the_saved_texts(serve, state):
    site = serve({"/": "A zebra, a giraffe, a café." + links("a"), "/a": "An okapi."})
    hunt_command("zebra", site.url, "--state", state)
    site.requests.clear()
    more = command("resume", state, "-e", "giraffe", "-e", "cafe", "--query", "okapi NOT zebra", "--format", "jsonl")
    assert sorted(hit["keyword"] for hit in more.lines("hit")) == ["giraffe", "okapi NOT zebra"]
    assert [(each["keyword"], each["flag"]) for each in more.summary["near"]] == [("cafe", "--ignore-accents")]
    assert (more.summary["hits"], more.summary["complete"], site.requests) == (3, True, [])
    assert command("resume", state, "-e", "giraffe", "--format", "jsonl").hits == []


def test_a_new_keywords_hit_earns_its_bonus(serve):
    site, hits = serve({"/": "A giraffe." + links("a"), "/a": "A zebra and a giraffe."}), []
    bot = bot_on(site.url, hits, depth=0, bonus_when_match=1)
    bot.start("zebra")
    bot.start(["zebra", "giraffe"])
    assert (found(hits), paths(site)) == ([("/", "giraffe"), ("/a", "giraffe"), ("/a", "zebra")], ["/", "/a"])
    assert hits[0].text == "Test\nA giraffe.link"


def test_a_save_that_lacks_the_html_for_a_new_keyword_says_so_and_stays_as_it_was(serve):
    site, hits = serve({"/": "<main>zebra giraffe</main>"}), []
    bot_on(site.url, hits, within="main").start("zebra")
    with pytest.raises(ValueError, match="--keep-html"):
        loaded(hits).start(["zebra", "giraffe"])
    assert loaded(hits).start("zebra").hits == 1


@pytest.mark.addresses
@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_save_takes_new_keywords_and_rules(serve, version):
    site, hits = serve(tree(10), ("127.0.0.77", "127.0.0.78", "127.0.0.80")[version - 1], 18431), []
    shutil.copy(RELEASED / f"format-{version}.longinus", "s")
    assert loaded(hits, "s", exclude="/6$").start(["zebra", "giraffe"]).complete
    assert paths(site) == ["/4", "/5", "/7", "/8", "/9"]
    assert Counter(keyword for _, keyword in found(hits)) == {"zebra": 2, "giraffe": 4}


@pytest.mark.parametrize("same_bot", [True, False])
def test_an_interrupted_cell_goes_on_when_it_is_run_again(serve, same_bot):
    site, hits = serve(tree()), []

    def interrupting(hit):
        if len(hits) == 7:
            raise KeyboardInterrupt
        hits.append(hit)

    bot = bot_on(site / "0", hits)
    bot.set_callback(interrupting)
    with pytest.raises(KeyboardInterrupt):
        bot.start("zebra")
    bot = bot if same_bot else bot_on(site / "0", hits)
    bot.set_callback(hits.append)
    assert bot.start("zebra").complete
    assert (len(hits), len(set(found(hits))), saves(), bot.save_path.name) == (
        20,
        20,
        ["scout.longinus"],
        "scout.longinus",
    )
    assert (bot.start("zebra").hits, len(hits), bot.save_path.name) == (20, 40, "scout-2.longinus")


@pytest.mark.parametrize("other", [{"seed": "1"}, {"keyword": "giraffe"}, {"word": True}])
def test_another_question_leaves_an_interrupted_hunt_alone(serve, other):
    site, other = serve(tree(7)), dict(other)
    bot_on(site / "0", [], max_pages=1).start("zebra")
    before, seed, keyword = Path("scout.longinus").read_bytes(), other.pop("seed", "0"), other.pop("keyword", "zebra")
    bot_on(site / seed, [], **other).start(keyword)
    assert (len(saves()), Path("scout.longinus").read_bytes()) == (2, before)


def test_bots_of_one_name_that_start_at_once_each_get_a_save(serve):
    site, together, counts = serve(tree(7)), threading.Barrier(3, timeout=30), []

    def run(bot):
        bot.set_callback(lambda hit: hit.url.endswith("/0") and together.wait())
        together.wait()
        counts.append(bot.start("zebra").hits)

    threads = [threading.Thread(target=run, args=[bot_on(site / "0", [])]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (counts, saves()) == ([4, 4, 4], ["scout-2.longinus", "scout-3.longinus", "scout.longinus"])


def test_the_scripts_own_functions_take_the_place_of_the_saved_copies(serve):
    script = """
from longinus import *
SEEN = []
def note(hit):
    with open("{week}.txt", "a") as file:
        print(hit.url, file=file)
def skip(url):
    SEEN.append(url)
    return url.endswith("/{skipped}")
"""
    first = script.format(week=1, skipped=2) + (
        "bot = Longinus('scout', when_find=note, save_bot=True); bot.setup(max_pages=1); bot.set_filter(skip)\n"
        f"bot.set_url('{serve(tree(5)) / '0'}'); bot.start('zebra')"
    )
    for code in (first, script.format(week=2, skipped=4) + "load_bot_from_save('scout').start()"):
        subprocess.run([sys.executable, "-c", code], check=True)
    assert [list(map(path_of, Path(f"{week}.txt").read_text().split())) for week in (1, 2)] == [["/0"], ["/2"]]
    with pytest.raises(LonginusError, match="set_filter"):
        load_bot_from_save("scout").start()


def generator(hit):
    yield hit


async def async_generator(hit):
    yield hit


class CallableGenerator:
    def __call__(self, hit):
        yield hit


@pytest.mark.parametrize("role", ["callback", "filter"])
@pytest.mark.parametrize("function", [generator, async_generator, functools.partial(generator), CallableGenerator()])
def test_a_generator_is_refused(role, function):
    with pytest.raises(TypeError, match=f"A {role} cannot be"):
        getattr(Longinus("scout"), f"set_{role}")(function)


def test_a_generator_behind_a_wrapper_uses_up_no_hit(serve):
    bot, hits = bot_on(serve(tree(3)) / "0", []), []
    bot.set_callback(lambda hit: generator(hit))
    with pytest.raises(TypeError, match="generator"):
        bot.start("zebra")
    assert (loaded(hits).start().hits, len(hits)) == (2, 2)


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(each, marks=pytest.mark.long) for each in range(3, 40))])
def test_any_changes_between_stops_end_with_the_hits_of_a_new_hunt(serve, seed):
    """A change never refuses a page that has been read: the depth stays above it, and the filter spares it."""
    chance, words = random.Random(seed), ["zebra", "giraffe", "okapi", "tapir", "lemur"]
    graph = {page: chance.sample(range(60), chance.randint(1, 4)) for page in range(60)}
    pages = {f"/{page}": html(" ".join(chance.sample(words, 2)) + f" {page} " + links(*graph[page])) for page in graph}
    site, hits, keywords, refused = serve({path: Answer(page) for path, page in pages.items()}), [], words[:1], set()
    depth, bonus = 2, seed % 2

    def is_refused(url):
        return path_of(url) in refused

    def new_hunt():
        twin = serve(site.pages)
        options = {"depth": depth, "bonus": bonus, "robots": False, "filter": is_refused}
        return found(hunt(keywords, twin / "0", **options)), paths(twin)

    bot_on(site / "0", hits, depth=depth, bonus_when_match=bonus, max_pages=3).start(keywords)
    for stop in [*(chance.randint(1, 6) for _ in range(5)), None]:
        keywords = words[: len(keywords) + chance.randint(0, 1)]
        refused = set(chance.sample(sorted(pages), 12)) - set(paths(site))
        depth = chance.randint(0, 4)
        while not set(paths(site)) <= set((expected := new_hunt())[1]):
            depth += 1
        bot = loaded(hits, depth=depth, max_pages=stop)
        bot.set_filter(is_refused)
        summary = bot.start(keywords)
        assert set(paths(site)) <= set(expected[1])
    assert (found(hits), paths(site), summary.complete) == (*expected, True)
