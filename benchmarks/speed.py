"""Longinus beside its peers, one at a time on the same sites. python -m benchmarks.speed [SITE...]"""

from __future__ import annotations

import argparse
import os
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.chart import write_chart
from benchmarks.measure import Run, longinus, run
from benchmarks.sites import MANUALS, WORD, Server
from longinus.browser.setup.find import find_browser

PEERS_PYTHON = Path(".cache/peers/bin/python")
_RIVALS = ("Scrapy", "Crawlee")


class Race(NamedTuple):
    title: str
    site: tuple[str, int | str]
    keyword: str = WORD
    rendered: bool = True
    others: tuple[str, ...] = ()


RACES = {
    "app": Race("App, 300 pages", ("app", 300), others=("1.1's design",)),
    "modern": Race("Modern app, 300 pages", ("modern", 300)),
    "python": Race("Python's manual, rendered", ("folder", MANUALS["deprecated"]), "deprecated"),
    "postgres": Race("PostgreSQL's manual, static", ("folder", MANUALS["vacuum"]), "vacuum", False, ("Bare loop",)),
    "remote": Race("App with 100 ms of latency", ("remote", 300)),
    "narrow": Race("App with 100 ms of latency, served 4 requests at a time", ("narrow", 300)),
}


def _crawl(name: str, race: Race, url: str) -> Run:
    if name == "Longinus":
        return longinus("hunt", race.keyword, url, limit=900)
    if name in _RIVALS:
        browser = [find_browser().browser] * race.rendered
        return run(PEERS_PYTHON, "-m", f"benchmarks.peers.in_{name.lower()}", race.keyword, url, *browser, limit=900)
    module = {"1.1's design": "version_1", "Bare loop": "bare_loop"}[name]
    return run(sys.executable, "-m", f"benchmarks.peers.{module}", race.keyword, url, limit=900)


def _check_alone() -> None:
    """A browser that is left over would share the libraries' memory with the next one, and so lower its figure."""
    for _ in range(50):
        running = psutil.process_iter(["name", "status"])
        if not any("chrom" in each.info["name"] and each.info["status"] != psutil.STATUS_ZOMBIE for each in running):
            return
        time.sleep(0.1)
    print("Another Chromium is running, which spoils these figures. Close it and measure again.\n")


def _pages(one: Run) -> int:
    return sum(page.get("state", "read") == "read" for page in one.lines("page"))


def _hits(one: Run) -> set[str]:
    return {hit["url"] for hit in one.lines("hit")}


def _span(values: list[int]) -> str:
    return " to ".join(f"{value:,}" for value in sorted({min(values), max(values)}))


def measure(race: Race, repeats: int) -> dict[str, float]:
    """Prints the race's table, and gives each crawler's pages a second."""
    runs: dict[str, list[Run]] = {name: [] for name in ("Longinus", *_RIVALS, *race.others)}
    in_flight = dict.fromkeys(runs, 0)
    with Server(*race.site) as server:
        for _ in range(repeats):
            for name, each in runs.items():
                _check_alone()
                each.append(_crawl(name, race, server.url))
                in_flight[name] = max(in_flight[name], server.most_in_flight())
    print(f"### {race.title}\n\n| | Pages a second | Seconds | Pages | Hits | CPU seconds | Peak MB |\n{'|---' * 7}|")
    rates = {name: median(_pages(one) / one.seconds for one in each) for name, each in runs.items()}
    for name, each in runs.items():
        cells = [name, f"{rates[name]:.1f}", ", ".join(f"{one.seconds:.1f}" for one in each)]
        cells += [_span([_pages(one) for one in each]), _span([len(_hits(one)) for one in each])]
        cells += [f"{median(one.cpu for one in each):.1f}", f"{median(one.peak_mb for one in each):.0f}"]
        print(f"| {' | '.join(cells)} |")
    ratios = {"the faster peer": max(rates[name] for name in _RIVALS)} | {name: rates[name] for name in race.others}
    print("\nRatio " + "; ".join(f"to {name}: {rates['Longinus'] / rate:.2f}" for name, rate in ratios.items()) + ".\n")
    if race.site[0] == "remote":
        print("Most requests in flight at once: " + "; ".join(f"{name} {n}" for name, n in in_flight.items()) + ".\n")
    found = set().union(*(_hits(one) for each in runs.values() for one in each))
    if missed := set().union(*(found - _hits(one) for one in runs["Longinus"])):
        sys.exit(f"Longinus missed {sorted(missed)}")
    if isinstance(pages := race.site[1], int):  # a generated site has the word on every tenth page
        expected = {server.url[:-1] + str(number) for number in range(0, pages, 10)}
        if any(_hits(one) != expected for one in runs["Longinus"]):
            sys.exit("Longinus did not find the hits that the site has.")
    sys.stdout.flush()
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=list(RACES), help=", ".join(RACES))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="write an SVG there")
    arguments, rates = parser.parse_args(), {}
    os.environ["no_proxy"] = "*"
    for race in (RACES[name] for name in arguments.sites):
        if race.site[0] == "folder" and not Path(str(race.site[1])).is_dir():
            print(f"Left out: {race.title}. On Debian 12: apt install python3.11-doc postgresql-doc-15\n")
        else:
            measured = measure(race, arguments.repeats)
            rates[race.title] = {name: measured[name] for name in ("Longinus", *_RIVALS)}
    if arguments.chart:
        write_chart(arguments.chart, rates)


if __name__ == "__main__":
    main()
