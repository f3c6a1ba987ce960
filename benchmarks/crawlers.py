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
_TRIAL_SECONDS = 5
_LIMIT = 900
_TABS = (4, 8, 16, 32, 64, 128)


class Course(NamedTuple):
    """A site that is being served, and what is hunted there."""

    url: str
    words: Sequence[str]
    rendered: bool = True  # by the peers: Longinus decides for itself


def crawl(name: str, course: Course, tabs: int = 16, cap: float = math.inf) -> Run:
    """`tabs` is for Lightpanda, and `cap` for any peer."""
    _check_alone()
    urlopen(course.url, timeout=_LIMIT).close()  # waits out any requests that a stopped crawler left in the queue
    if name in (OURS, NO_PRESS):
        words = [part for word in course.words for part in ("-e", word)]
        return longinus("hunt", *words, course.url, *name.split()[1:], limit=_LIMIT)
    if name == LIGHTPANDA:
        python, module, more = PEERS_PYTHON, "in_lightpanda", [tabs]
    elif name in IN_CHROMIUM:
        python, module, more = PEERS_PYTHON, f"in_{name.lower()}", [find_browser().browser] * course.rendered
    else:
        python, module, more = sys.executable, {VERSION_1: "version_1", BARE_LOOP: "bare_loop"}[name], []
    command = [python, "-m", f"benchmarks.peers.{module}", ",".join(course.words), course.url, *more]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:  # a stopped peer leaves its profile
        return run("env", f"TMPDIR={scratch}", *command, cap=min(cap, _LIMIT))


def try_tabs(course: Course) -> dict[int, float]:
    """Lightpanda's pages a second in short trials, which go on until the best number of tabs beats both beside it."""
    rates, best = dict[int, float](), 32
    while untried := [tabs for tabs in _TABS if best / 2 <= tabs <= best * 2 and tabs not in rates]:
        for tabs in untried:
            one = crawl(LIGHTPANDA, course, tabs, _TRIAL_SECONDS)
            rates[tabs] = pages(one) / one.seconds
        best = max(rates, key=rates.__getitem__)
    return rates


def pages(one: Run) -> int:
    return sum(page.get("state", "read") in ("read", "partial") for page in one.lines("page"))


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
