"""A site is edited, moved, unlinked and broken over many runs, some of them stopped.

After each, all four ways to compare must agree with the site. What is expected comes from the site's own pages and its
log of requests alone.
"""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import longinus
from tests.command import path_of
from tests.server.jobs import Chain, running
from tests.web_server import Answer, links, moved

SENTENCES = [f"A zebra of herd {number}." for number in range(5)]
# One request at a time, so that a stopped run has recorded each page that the site gave it.
OPTIONS = {"retries": 0, "threads": 1, "order": "breadth", "sitemaps": False, "render": "never"}


@dataclass
class Page:
    sentences: set = field(default_factory=set)
    links: set = field(default_factory=set)
    status: int = 200
    moved_to: str | None = None


class ChangingSite:
    def __init__(self, chance):
        self.chance, self.pages, self.day = chance, {"/": Page()}, 0
        for _ in range(7):
            self.add()
        self.since_the_start = self.passages()

    def passages(self):
        return {(path, each) for path, page in self.pages.items() if page.status != 404 for each in page.sentences}

    def __call__(self, request):
        page = self.pages.get(request.path) or Page(status=404)
        if page.status != 200:
            return Answer(status=page.status)
        if page.moved_to:
            return moved(page.moved_to, 301)
        said = "".join(f"<p>Day {self.day}. {each}</p>" for each in sorted(page.sentences))
        return f"<p>This is {request.path}</p>{said}{links(*sorted(page.links))}"

    def some(self, *but):
        return self.chance.choice([path for path, page in self.pages.items() if not page.moved_to and path not in but])

    def add(self):
        path = f"/page-{len(self.pages)}"
        self.pages[self.some()].links.add(path)
        self.pages[path] = Page(set(self.chance.sample(SENTENCES, self.chance.randint(0, 3))))

    def edit(self):
        self.pages[self.some()].sentences ^= {self.chance.choice(SENTENCES)}

    def move(self):
        old, new = self.pages[self.some("/")], f"/page-{len(self.pages)}"
        self.pages[new] = Page({each for each in sorted(old.sentences) if self.chance.random() < 0.6}, set(old.links))
        old.moved_to = new

    def unlink(self):
        path = self.some("/")
        for page in self.pages.values():
            page.links.discard(path)
        return path

    def delete(self):
        self.pages[self.unlink()].status = 404

    def block(self):
        self.pages[self.some("/")].status = 403

    def mend(self):
        for page in self.pages.values():
            page.status = 200 if page.status == 403 else page.status

    def change(self):
        self.day += self.chance.random() < 0.3
        for _ in range(self.chance.randint(1, 4)):
            self.chance.choice(
                [self.add, self.move, self.unlink, self.delete, self.block, self.mend, *[self.edit] * 4]
            )()
        self.since_the_start &= self.passages()

    def end_of(self, path):
        page = self.pages[path]
        return self.end_of(page.moved_to) if page.moved_to and page.status == 200 else path

    def shown_at(self, path):
        return self.pages[path].sentences if self.pages[path].status == 200 else set()


@dataclass
class Told:
    """Each is a set of paths with sentences."""

    new: set
    gone: set
    still_there: set
    not_checked: set

    def counts(self):
        return {name: len(its) for name, its in vars(self).items()}


class Observer:
    """What one way to compare can know: only what its runs have asked the site for."""

    def __init__(self, server, site):
        self.server, self.site = server, site
        self.had, self.read_whole, self.has_seen_all = set(), set(), False

    def expected(self, run, is_stopped):
        """Gives what `run` gave, what it should have told, and which of its news is surely new."""
        site = self.site
        self.server.requests.clear()
        result = run()
        asked = {seen.path for seen in self.server.requests} & site.pages.keys()
        assert is_stopped or {path for path, _ in self.had} <= asked
        self.whole = {
            path for path in asked if site.end_of(path) in asked and site.pages[site.end_of(path)].status != 403
        }
        self.now = {(path, each) for path in self.whole if site.end_of(path) == path for each in site.shown_at(path)}
        checked = {(path, each) for path, each in self.had if path in self.whole}
        stay = {(path, each) for path, each in checked if each in site.shown_at(site.end_of(path))}
        self.told = Told(self.now - self.had, checked - stay, stay, self.had - checked)
        self.saw_all = not is_stopped and asked == self.whole
        self.surely_new = {each for each in self.told.new if self.has_seen_all or each[0] in self.read_whole}
        return result, self.told

    def check_counts(self, changes):
        counts = dict(changes)
        first_seen = counts.pop("first_seen")
        assert counts | {"new": counts["new"] + first_seen} == self.told.counts()
        assert len(self.surely_new) <= counts["new"] <= len(self.told.new - self.site.since_the_start)

    def move_on(self):
        self.had = self.now | self.told.not_checked
        self.read_whole |= self.whole
        self.has_seen_all |= self.saw_all


def sentence(text):
    return text.partition(". ")[2]


def in_lines(lines, kind, key):
    return {(path_of(line["url"]), sentence(text)) for line in lines if line["type"] == kind for text in line[key]}


def on_pages(row, text, others):
    return {(path_of(url), sentence(text)) for url in (row["url"], *others)}


def hunt(url, output, **options):
    list(longinus.hunt("zebra", url, output=output, **OPTIONS, **options))
    return [json.loads(line) for line in Path(output).read_text("utf-8").splitlines()]


def check_lines(observer, limit, **options):
    lines, told = observer.expected(lambda: hunt(observer.server.url, "out.jsonl", **limit, **options), bool(limit))
    assert in_lines(lines, "hit", "passages") == told.new
    assert in_lines(lines, "gone", "snippets") == told.gone
    assert in_lines(lines, "unchecked", "snippets") == told.not_checked
    observer.check_counts(lines[-1]["changes"])


def check_recheck(observer, limit):
    rows, told = observer.expected(lambda: longinus.recheck("first", **limit), bool(limit))
    found = {"mended": set(), "still there": set(), "not checked": set(), "new": set()}
    for row in rows:
        found[row["status"]] |= on_pages(row, row["passage"], row["other_urls"])
        found["mended"] |= {(path_of(url), sentence(row["passage"])) for url in row["mended_on"]}
    assert Told(found["new"], found["mended"], found["still there"], found["not checked"]) == told
    assert rows.all_mended == (not (told.new or told.still_there or told.not_checked))
    observer.check_counts(rows.summary.changes)


def check_again(observer, limit, chain, ticks):
    job, told = observer.expected(lambda: chain.run(**OPTIONS, **limit), bool(limit))
    observer.check_counts(job.summary.changes)
    found = {"there": set(), "gone": set(), "unchecked": set(), "new": set()}
    rows = chain.rows()
    for row in rows:
        its = on_pages(row, "".join(row["pieces"]), row["others"])
        found[row["fate"]] |= its
        found["gone"] |= {(path_of(url), sentence("".join(row["pieces"]))) for url in row["gone_from"]}
        found["new"] |= its if row["news"] == "new" else set()
        if row["fate"] == "there":
            assert {ticks.get(each, "open") for each in its} == {"done" if row["news"] == "ticked" else row["status"]}
    assert (found["there"], found["gone"], found["unchecked"]) == (observer.now, told.gone, told.not_checked)
    assert observer.surely_new <= found["new"] <= told.new and len({row["id"] for row in rows}) == len(rows)
    for each in set(ticks) - observer.now - told.not_checked:
        del ticks[each]


def tick_one(chain, chance, ticks):
    if rows := [row for row in chain.rows() if row["fate"] == "there"]:
        row, tick = chance.choice(rows), chance.choice(["done", "kept", "open"])
        chain.tick_id(row["id"], tick)
        ticks |= dict.fromkeys(on_pages(row, "".join(row["pieces"]), row["others"]), tick)


def play(serve, seed, runs):
    chance = random.Random(seed)
    site = ChangingSite(chance)
    server = serve(site)
    watch, baseline, recheck, again = observers = [Observer(server, site) for _ in range(4)]

    def some_limit():
        return {"max_pages": chance.randint(1, 4)} if chance.random() < 0.3 else {}

    with running() as runner:
        chain, ticks, limit = Chain(runner), {}, some_limit()
        watch.expected(lambda: hunt(server.url, "out.jsonl", watch="watch", **limit), bool(limit))
        baseline.expected(lambda: hunt(server.url, "baseline.jsonl", **limit), bool(limit))
        recheck.expected(lambda: hunt(server.url, "out.jsonl", state="first", **limit), bool(limit))
        again.expected(lambda: chain.run(server.url, **OPTIONS, **limit), bool(limit))
        for observer in observers:
            observer.move_on()
        for _ in range(runs):
            tick_one(chain, chance, ticks)
            site.change()
            limit = some_limit()
            check_lines(watch, limit, watch="watch")
            check_lines(baseline, limit, baseline="baseline.jsonl")
            check_recheck(recheck, limit)
            check_again(again, limit, chain, ticks)
            watch.move_on()
            again.move_on()


@pytest.mark.parametrize("seed", range(3))
def test_all_four_ways_agree_with_the_site(serve, seed):
    play(serve, seed, runs=6)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3, 43))
def test_all_four_ways_agree_with_the_site_for_long(serve, seed):
    play(serve, seed, runs=15)
