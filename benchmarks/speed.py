"""Longinus beside its peers, one at a time on the same sites. python -m benchmarks.speed [SITE...]"""

from __future__ import annotations

import argparse
import math
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.chart import write_chart
from benchmarks.crawlers import (
    ADAPTIVE,
    IN_CHROMIUM,
    LIGHTPANDA,
    OUR_MODES,
    OURS,
    PEERS_PYTHON,
    RIVALS,
    VERSION_1,
    addresses,
    crawl,
    hits,
    pages,
    try_tabs,
    words,
)
from benchmarks.measure import Run
from benchmarks.races import RACES, Race, Site
from benchmarks.recall import CRAWLERS, Recall
from benchmarks.sites import Absent
from benchmarks.targets import Results

_SLOW = (*IN_CHROMIUM, ADAPTIVE, VERSION_1)
_PATIENCE = 5.5  # on a site without end a peer gets this many times our seconds, which shows whether we take a fifth


class Effort(NamedTuple):
    repeats: int
    slow_repeats: int
    short: bool
    deadline: float
    tabs: int  # Lightpanda's, or 0 to find the best number by trials


def run_race(race: Race, site: Site, effort: Effort) -> tuple[Results, list[str]]:
    """The crawlers take turns, so that a change in the machine's speed falls on all. Gives notes too."""
    results, in_flight, notes, tabs = Results({name: [] for name in race.crawlers}), {}, [], effort.tabs
    rounds = max(effort.repeats, effort.slow_repeats)

    def is_slow(name: str) -> bool:
        return name in _SLOW and site.course.rendered

    def runs_again(name: str, number: int) -> bool:
        wanted = effort.slow_repeats if is_slow(name) else effort.repeats
        return number < wanted and not (race.endless and results.stopped(name))

    def cap(name: str) -> float:
        short = race.short if effort.short else math.inf
        if race.endless and name != OURS:
            return min(_PATIENCE * results.seconds(OURS), short)
        return short if is_slow(name) else math.inf

    for number in range(rounds):
        names = [name for name in race.crawlers if runs_again(name, number)]
        if number and time.monotonic() + sum(map(results.seconds, names)) > effort.deadline:
            break
        for name in names:
            if name == LIGHTPANDA and not tabs:
                trials = try_tabs(site.course)
                tabs = max(trials, key=trials.__getitem__)
                tried = ", ".join(f"{rate:.1f} with {count}" for count, rate in sorted(trials.items()))
                notes.append(f"Lightpanda has {tabs} tabs. Its pages a second in the trials were {tried}.")
            if site.most_in_flight:
                site.most_in_flight()  # the count starts again
            read_by_us = addresses(results.runs[OURS][0]) if results.runs[OURS] else []
            results.runs[name].append(crawl(name, site.course._replace(addresses=read_by_us), tabs, cap(name)))
            if site.most_in_flight:
                in_flight[name] = max(in_flight.get(name, 0), site.most_in_flight())
    if in_flight:
        notes.append(
            "Most requests in flight at once: " + "; ".join(f"{name} {n}" for name, n in in_flight.items()) + "."
        )
    return results, notes


def faults(results: Results, site: Site) -> list[str]:
    """What makes our time worthless: a hit or a word that we missed, or a hunt that did not come to its end."""
    found = []
    for name in (name for name in OUR_MODES if name in results.runs):
        if wrong := {each for one in results.runs[name] for each in _errors(one, results, site)}:
            found.append(f"**{name} was wrong about {', '.join(sorted(wrong))}.**")
        if any([summary["pages"]["queued"] for summary in one.lines("summary")] != [0] for one in results.runs[name]):
            found.append(f"**{name} did not come to its end.**")
    return found


def _errors(one: Run, results: Results, site: Site) -> set[str]:
    if len(site.course.words) == 1:
        return {url for url, _ in (site.hits or results.all_hits()) ^ hits(one)}
    if site.hits:
        return {f"{word} at {url}" for url, word in site.hits ^ hits(one)}
    return set(site.course.words) - words(one)


def _span(values: Iterable[int]) -> str:
    ordered = sorted(values)
    return " to ".join(f"{value:,}" for value in sorted({ordered[0], ordered[-1]}))


def _row(name: str, race: Race, site: Site, results: Results, recall: Recall | None) -> dict[str, str]:
    runs, planted = results.runs[name], len(site.course.words)
    row = {"": name, "Pages a second": f"{results.rate(name):.1f}"}
    if recall:
        row["Recall"] = recall.share(name, site.course.rendered)
    row["Seconds"] = ", ".join(f"{'stopped at ' * one.stopped}{one.seconds:.1f}" for one in runs)
    if race.early_hits:
        seconds = results.most_hits_out(name)
        row["Seconds to 90% of the hits"] = f"{seconds:.1f}" if seconds < math.inf else "not reached"
    row["Pages"] = _span(map(pages, runs))
    if planted > 1:
        counts = [len(words(one)) for one in runs]
        row["Words found"] = f"{_span(counts)} of {planted} ({median(counts) / planted:.0%})"
    else:
        row["Hits"] = _span(len(hits(one)) for one in runs)
    row["CPU ms a page"] = f"{results.cpu_ms(name):.1f}"
    return row | {"Peak MB": f"{results.peak_mb(name):.0f}"}


def _table(head: list[str], rows: Iterable[Iterable[str]]) -> str:
    first, *rest = (f"| {' | '.join(row)} |" for row in (head, *rows))
    return "\n".join([first, "|---" * len(head) + "|", *rest])


def markdown(race: Race, site: Site, results: Results, notes: list[str], recall: Recall | None) -> str:
    rows = [_row(name, race, site, results, recall) for name in race.crawlers]
    parts = [f"### {race.title}", _table(list(rows[0]), (row.values() for row in rows))]
    if race.targets:
        parts.append(_table(["Longinus", "Ratio", "Target", "Met"], (each.cells(results) for each in race.targets)))
    peers = [name for name in race.crawlers if name not in OUR_MODES and results.rate(name)]
    ratios = "; ".join(f"{name} {results.rate(OURS) / results.rate(name):.2f}" for name in peers)
    if peers and not race.endless:
        parts.append(f"Our pages a second, to each peer's: {ratios}.")
    return "\n\n".join([*parts, *notes]) + "\n"


def _overview_row(race: Race, site: Site, results: Results) -> dict[str, str]:
    def cell(name: str) -> str:
        runs, planted = results.runs[name], len(site.course.words)
        if results.stopped(name):
            return f"{_span(map(pages, runs))} pages in {results.seconds(name):.0f} s"
        if planted > 1:
            return f"{results.seconds(name):.1f} s, {_span(len(words(one)) for one in runs)} of {planted} words"
        return f"{results.seconds(name):.1f} s, {_span(len(hits(one)) for one in runs)} hits"

    return {"Site": race.title} | {name: cell(name) for name in race.crawlers}


def _overview(rows: list[dict[str, str]]) -> str:
    head = list(dict.fromkeys(name for row in rows for name in row))
    return "### All sites\n\n" + _table(head, ([row.get(name, "") for name in head] for row in rows))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=list(RACES), help=", ".join(RACES))
    parser.add_argument(
        "--peers", nargs="*", choices=list(RIVALS), default=list(RIVALS), help="run only these beside Longinus"
    )
    parser.add_argument("--tabs", type=int, default=0, help="give Lightpanda this many tabs, with no trials")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each crawler on each site")
    parser.add_argument("--slow-repeats", type=int, help="the same for the peers that drive Chromium")
    parser.add_argument("--short", action="store_true", help="stop a slow peer after 20 to 60 s, by the site")
    parser.add_argument("--minutes", type=float, default=math.inf, help="begin no repeat that would end after this")
    parser.add_argument("--no-recall", action="store_true", help="leave the recall cases out")
    parser.add_argument("--chart", type=Path, help="write an SVG there")
    arguments = parser.parse_args()
    if arguments.slow_repeats is None:
        arguments.slow_repeats = arguments.repeats
    if unknown := set(arguments.sites) - set(RACES):
        parser.error(f"there is no site {min(unknown)!r}: choose from {', '.join(RACES)}")
    if min(arguments.repeats, arguments.slow_repeats) < 1:
        parser.error("each crawler must run at least once")
    has_other_crawlers = any(RIVALS[name] not in OUR_MODES for name in arguments.peers)
    if has_other_crawlers and not PEERS_PYTHON.exists():
        parser.error("the peers are not installed: run `make .cache/peers/.installed` in the project's folder")
    return arguments


def main() -> None:
    arguments, rates, overview, is_wrong = _arguments(), {}, [], False
    os.environ["no_proxy"] = "*"
    deadline = time.monotonic() + 60 * arguments.minutes
    effort = Effort(arguments.repeats, arguments.slow_repeats, arguments.short, deadline, arguments.tabs)
    if recall := None if arguments.no_recall else Recall():
        print(recall.markdown(), flush=True)
    rivals = [RIVALS[name] for name in arguments.peers]
    for race in (RACES[name].among(rivals) for name in arguments.sites):
        try:
            with race.serve() as site:
                results, notes = run_race(race, site, effort)
        except Absent as error:
            print(f"Left out: {race.title}. {error}\n", flush=True)
            continue
        wrong = faults(results, site)
        is_wrong |= bool(wrong)
        print(markdown(race, site, results, notes + wrong, recall), flush=True)
        overview.append(_overview_row(race, site, results))
        if not race.endless:  # where fewer pages are better, pages a second say nothing
            rates[race.title] = {
                name: (results.rate(name), recall.share(name, site.course.rendered) if recall else "")
                for name in race.crawlers
                if name in CRAWLERS
            }
        if arguments.chart:
            write_chart(arguments.chart, rates)
    if len(overview) > 1:
        print(_overview(overview))
    sys.exit(is_wrong)


if __name__ == "__main__":
    main()
