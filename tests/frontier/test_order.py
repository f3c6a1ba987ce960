"""Which pages a hunt reads first: what --order best learns, and the user's own priority."""

import math
import time
from collections import Counter
from urllib.parse import urlsplit

import pytest

import longinus
from longinus.frontier import learning
from tests.web_server import Answer, links

HOSTS = ("127.0.0.1", "127.0.0.2", "127.0.0.3")


def listing(paths, has_hit):
    """A site whose front page links to all its others."""
    return {"/": links(*paths)} | {path: f"{'zebra' if has_hit(path) else 'horse'} {path}" for path in paths}


def found(seeds, **options):
    return [hit.url for hit in longinus.hunt("zebra", seeds, **{"threads": 1} | options)]


def three_hosts(serve):
    """Only the last has hits."""
    paths = [f"/{number}" for number in range(60)]
    return [serve(listing(paths, lambda _, host=host: host == HOSTS[-1]), host) for host in HOSTS]


@pytest.mark.parametrize("threads", [1, 16])
def test_the_budget_goes_to_the_host_that_pays(serve, threads):
    seeds = [site.url for site in three_hosts(serve)]
    assert len(found(seeds, max_pages=60, threads=threads, per_host=2)) >= 38
    assert len(found(seeds, max_pages=60, order="breadth")) == 19


def test_the_other_hosts_are_still_tried_and_each_run_is_alike(serve):
    sites = three_hosts(serve)
    runs = []
    for _ in range(2):
        found([site.url for site in sites], max_pages=70)
        runs.append([[seen.path for seen in site.requests] for site in sites])
        for site in sites:
            site.requests.clear()
    assert runs[0] == runs[1]
    assert all(sum(path[1:].isdigit() for path in asked) >= 2 for asked in runs[0])


def test_sites_that_are_screened_get_equal_turns(serve):
    sites = three_hosts(serve)
    assert len(found([site.url for site in sites], max_pages=60, by="site")) == 19


def test_a_good_host_that_hangs_does_not_hold_up_the_others(serve, monkeypatch):
    monkeypatch.setattr("longinus.crawl._HOST_PATIENCE", 0.1)
    other = serve(listing([f"/{number}" for number in range(40)], lambda _: False), HOSTS[1])
    seen_meanwhile = []

    def hangs(request):
        if request.path == "/":
            return links(*(f"/zebra-{number}" for number in range(40)))
        deadline = time.monotonic() + 10
        while "zebra" in request.path and len(other.requests) < 12 and time.monotonic() < deadline:
            time.sleep(0.02)
        seen_meanwhile.extend([len(other.requests)] if "zebra" in request.path else [])
        return "zebra" if "zebra" in request.path else Answer(status=404)

    found([serve(hangs).url, other.url], max_pages=30, threads=4, per_host=1)
    assert seen_meanwhile[0] >= 12


@pytest.mark.parametrize("pattern", ["/{kind}/{number}", "/{kind}-{number}.html"])
def test_it_learns_folders_and_words_and_remembers_them(serve, pattern):
    kinds = ("shop", "help", "blog", "news")
    paths = [pattern.format(kind=kind, number=number) for kind in kinds for number in range(50)]
    site = serve(listing(paths, lambda path: "news" in path))
    assert len(found(site.url, max_pages=40, state="save.longinus")) >= 20
    bot, later = longinus.load_bot_from_save("save.longinus"), []
    bot.setup(max_pages=8)
    bot.set_callback(later.append)
    bot.start()
    assert len(later) == 8


def test_it_learns_the_words_of_labels(serve):
    labels = ["Minutes" if number % 4 == 3 else "Recipe" for number in range(160)]
    site = serve({f"/{number}": f"{label.replace('Minutes', 'zebra')} {number}" for number, label in enumerate(labels)})
    site.pages["/"] = "".join(f'<a href="/{number}">{label} {number}</a> ' for number, label in enumerate(labels))
    assert len(found(site.url, max_pages=40)) >= 30


def test_links_beyond_its_memory_are_all_read(serve, monkeypatch):
    monkeypatch.setattr(learning, "_MOST_CANDIDATES", 10)
    paths = [f"/{number % 3}/{number}" for number in range(90)]
    assert len(found(serve(listing(paths, lambda _: True)).url)) == 90


def by_number(url, text, parent):
    return int(url.rpartition("/")[2])


def numbers(urls):
    return [int(urlsplit(url).path[1:]) for url in urls]


def test_the_highest_priority_is_read_first_across_hosts(serve):
    parts = ([1, 9, 8, 2], [7, 3, 10, 4], [5, 6])
    sites = [serve(listing([f"/{n}" for n in part], bool), host) for part, host in zip(parts, HOSTS, strict=True)]
    seeds = [site.url for site in sites]
    assert numbers(found(seeds, priority=by_number)) == list(range(10, 0, -1))
    assert numbers(found(seeds, priority=lambda *link: -by_number(*link), order="breadth")) == list(range(1, 11))


def test_a_priority_gets_each_link_and_the_highest_counts(serve):
    front = '<a href="/a">first</a> <a href="/b">second</a> <a href="/c">last</a> <a href="http://127.0.0.9/">out</a>'
    site = serve({"/": front, "/a": 'zebra <a href="/c">urgent</a>', "/b": "zebra b", "/c": "zebra c"})
    asked = Counter()

    def priority(url, text, parent):
        asked[url, text, parent] += 1
        return {"urgent": math.inf, "first": 2.5, "second": True, "last": -(10**400)}[text]

    assert found(site.url, priority=priority) == [site / "a", site / "c", site / "b"]
    on_front = [(site / path, text, site.url) for path, text in (("a", "first"), ("b", "second"), ("c", "last"))]
    assert asked == Counter([*on_front, (site / "c", "urgent", site / "a")])


def test_a_priority_is_saved_and_can_be_changed(serve):
    site, seen = serve(listing([f"/{number}" for number in (3, 1, 4, 7, 5, 9, 2, 6, 8)], bool)), []
    bot = longinus.Longinus("scout", threads=1, when_find=print, save_bot=True)
    bot.setup(max_pages=3)
    bot.set_url(site.url)
    bot.set_priority(by_number)
    bot.start("zebra")
    for change in ((), (lambda *link: -by_number(*link),), (None,)):
        bot = longinus.load_bot_from_save("scout")
        bot.setup(max_pages=2, order="breadth")
        bot.set_callback(print)
        for function in change:
            bot.set_priority(function)
        site.requests.clear()
        bot.start()
        seen.append([each.path for each in site.requests if each.path[1:].isdigit()])
    assert seen == [["/7", "/6"], ["/1", "/2"], ["/3", "/4"]]


@pytest.mark.parametrize("value", [None, "5", math.nan, 1j])
def test_a_priority_must_give_a_number(serve, value):
    site = serve(listing(["/1"], bool))
    with pytest.raises(TypeError, match=r"priority gave .* must return a number"):
        found(site.url, priority=lambda *_: value)


def test_what_a_priority_raises_comes_out_and_loses_nothing(serve):
    site = serve(listing(["/1", "/2"], bool))
    with pytest.raises(TypeError, match=r"takes \(url, text, parent\)"):
        found(site.url, priority=lambda url: 1)
    with pytest.raises(ZeroDivisionError):
        found(site.url, priority=lambda *_: 1 / 0, state="save.longinus")
    bot = longinus.load_bot_from_save("save.longinus")
    bot.set_priority(by_number)
    summary = bot.start()
    assert (summary.hits, summary.complete) == (2, True)
