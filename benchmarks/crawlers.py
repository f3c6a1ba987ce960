"""Runs any of the crawlers on a site, and reads what it found."""

from __future__ import annotations

import math
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import psutil

from benchmarks.measure import Run, longinus, run
from longinus.browser.setup.find import find_browser

PEERS_PYTHON = Path(".cache/peers/bin/python")
OURS, NO_PRESS, LIGHTPANDA = "Longinus", "Longinus --no-press", "Lightpanda"
IN_CHROMIUM = ("Scrapy", "Crawlee")
VERSION_1, BARE_LOOP = "1.1's design", "Bare loop"
SAMPLE, ADAPTIVE, FLOOR = "Longinus --render sample", "Crawlee adaptive", "Floor"
OUR_MODES = (OURS, NO_PRESS, SAMPLE)
# What the command line calls each crawler that runs beside ours.
RIVALS = {
    "no-press": NO_PRESS,
    "sample": SAMPLE,
    "lightpanda": LIGHTPANDA,
    "scrapy": "Scrapy",
    "crawlee": "Crawlee",
    "adaptive": ADAPTIVE,
    "floor": FLOOR,
    "version-1": VERSION_1,
    "bare-loop": BARE_LOOP,
}
_TRIAL_SECONDS = 5
_LIMIT = 900
_TABS = (4, 8, 16, 32, 64, 128)


class Course(NamedTuple):
    """A site that is being served, and what is hunted there."""

    url: str
    words: Sequence[str]
    rendered: bool = True  # by the peers: Longinus decides for itself
    addresses: Sequence[str] = ()  # of its pages, for the floor, which follows no links
    has_router: bool = False  # which the floor then uses


def crawl(name: str, course: Course, tabs: int = 16, cap: float = math.inf) -> Run:
    """`tabs` is for Lightpanda, and `cap` for any peer."""
    _check_alone()
    urlopen(course.url, timeout=_LIMIT).close()  # waits out any requests that a stopped crawler left in the queue
    if name in OUR_MODES:
        words = [part for word in course.words for part in ("-e", word)]
        return longinus("hunt", *words, course.url, "--no-offsite-documents", *name.split()[1:], limit=_LIMIT)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:  # a stopped peer leaves its profile
        python, module, more = _peer(name, course, tabs, Path(scratch))
        command = [python, "-m", f"benchmarks.peers.{module}", ",".join(course.words), course.url, *more]
        return run("env", f"TMPDIR={scratch}", *command, cap=min(cap, _LIMIT))


def _peer(name: str, course: Course, tabs: int, scratch: Path) -> tuple[Path | str, str, list[object]]:
    """Its Python, its module, and its own arguments."""
    if name == LIGHTPANDA:
        return PEERS_PYTHON, "in_lightpanda", [tabs]
    if name in IN_CHROMIUM:
        return PEERS_PYTHON, f"in_{name.lower()}", [find_browser().browser] if course.rendered else []
    if name == ADAPTIVE:
        return PEERS_PYTHON, "in_crawlee_adaptive", [find_browser().browser]
    if name == FLOOR:
        (file := scratch / "addresses").write_text("\n".join(course.addresses))
        return sys.executable, "floor", [find_browser().browser, file, *(["routed"] if course.has_router else [])]
    return sys.executable, {VERSION_1: "version_1", BARE_LOOP: "bare_loop"}[name], []


def try_tabs(course: Course) -> dict[int, float]:
    """Lightpanda's pages a second in short trials, which go on until the best number of tabs beats both beside it."""
    rates, best = dict[int, float](), 32
    while untried := [tabs for tabs in _TABS if best / 2 <= tabs <= best * 2 and tabs not in rates]:
        for tabs in untried:
            one = crawl(LIGHTPANDA, course, tabs, _TRIAL_SECONDS)
            rates[tabs] = pages(one) / one.seconds
        best = max(rates, key=rates.__getitem__)
    return rates


def addresses(one: Run) -> list[str]:
    return [page["url"] for page in one.lines("page") if page.get("state", "read") in ("read", "partial")]


def pages(one: Run) -> int:
    return len(addresses(one))


def rate(one: Run) -> float:
    """Pages a second. Of a run that we stopped, the first third does not count: the start would weigh too much."""
    if not one.stopped:
        return pages(one) / one.seconds
    start = max((each.seconds for each in one.samples if each.seconds <= one.seconds / 3), default=0)
    return sum(seconds > start for seconds, _ in one.timed("page")) / (one.seconds - start)


def hits(one: Run) -> set[tuple[str, str]]:
    return {(hit["url"], hit["keyword"]) for hit in one.lines("hit")}


def words(one: Run) -> set[str]:
    return {hit["keyword"] for hit in one.lines("hit")}


def seconds_to(one: Run, count: int) -> float:
    """Until that many pages with a hit were out. It is infinite if they never were."""
    seen = set()
    for seconds, hit in one.timed("hit"):
        seen.add(hit["url"])
        if len(seen) >= count:
            return seconds
    return math.inf


def _check_alone() -> None:
    """A browser that is left over would share the libraries' memory with the next one, and so lower its figure."""
    for _ in range(50):
        running = psutil.process_iter(["name", "status"])
        if not any("chrom" in each.info["name"] and each.info["status"] != psutil.STATUS_ZOMBIE for each in running):
            return
        time.sleep(0.1)
    print("Another Chromium is running, which spoils these figures. Close it and measure again.", file=sys.stderr)
