"""A Dask cluster and PostgreSQL, on loopback. python -m benchmarks.cluster overhead | scaling | coordinator"""

from __future__ import annotations

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest import mock

import psutil

import longinus as package
from benchmarks.measure import longinus
from benchmarks.sites import SLOW_HOSTS, WORD, Server, firm_host, numbered
from longinus.crawl import Inbox
from longinus.extract.html import read_html
from longinus.model import Match
from longinus.task import Step, Task, Visit
from tests.servers import Dask, Postgres

REPEATS = 3


def _rate(pages: int, *arguments: object) -> float:
    result = longinus("hunt", WORD, *arguments)
    assert result.lines("summary")[0]["pages"]["read"] == pages and len(result.lines("hit")) == pages // 10
    return pages / result.seconds


def _slow_seeds(server: Server) -> list[str]:
    return [f"http://{firm_host(number)}:{server.port}/0" for number in range(SLOW_HOSTS)]


def overhead() -> None:
    """One worker beside a local hunt."""
    print("| Site | Local, pages a second | One worker | More time |\n|---|---|---|---|")
    with closing(Dask()) as dask:
        dask.add_worker()
        for kind, size, pages in (("app", 600, 600), ("slow-hosts", 30, 30 * SLOW_HOSTS), ("static", 5000, 5000)):
            with Server(kind, size) as server:
                seeds = _slow_seeds(server) if kind == "slow-hosts" else [server.url]
                rates = [
                    [_rate(pages, *seeds, *more) for more in ((), ("--cluster", dask.address))] for _ in range(REPEATS)
                ]
            local, remote = map(median, zip(*rates, strict=True))
            print(f"| `{kind}`, {pages:,} pages | {local:.1f} | {remote:.1f} | {local / remote - 1:.0%} |", flush=True)


def scaling() -> None:
    """16 hosts that answer after 500 ms, at --threads 4."""
    rates, pages = {}, 40 * SLOW_HOSTS
    with closing(Dask()) as dask, Server("slow-hosts", 40) as server:
        for workers in (1, 4):
            while len(dask.workers) < workers:
                dask.add_worker()
            flags = (*_slow_seeds(server), "--cluster", dask.address, "--threads", 4)
            before = sum(psutil.Process(dask.scheduler.pid).cpu_times()[:2])
            rates[workers] = median(_rate(pages, *flags) for _ in range(REPEATS))
            scheduler = (sum(psutil.Process(dask.scheduler.pid).cpu_times()[:2]) - before) / pages / REPEATS
            print(
                f"{workers} workers: {rates[workers]:.1f} pages a second; scheduler: {scheduler * 1000:.1f} ms a page"
            )
    print(f"Ratio: {rates[4] / rates[1]:.2f}", flush=True)


def coordinator() -> None:
    """The real loop and frontier, with workers that answer at once: 5 KB of text and 20 links a page."""
    pages, origin = 20_000, "http://127.0.0.1:9"
    site, steps = numbered("static", pages), {}
    for number in range(pages):
        url = f"{origin}/{number}"
        content = read_html(str(site("", f"/{number}").body), url).content
        matches = (Match(0, 1, (WORD,), ((0, len(WORD)),)),) * (number % 10 == 0)
        steps[url] = Step(url, http_status=200, via="http", content=content, matches=matches)

    class Instant:
        size = 64

        def __init__(self, _visit: object, _size: int, inbox: Inbox, _aside: object) -> None:
            self._inbox = inbox

        def start(self, task: Task) -> None:
            self._inbox.put(Visit(task, task.url, (steps[task.url],), False))

        def close(self) -> None:
            pass

    def rate(state: object) -> float:
        started = time.monotonic()
        assert len(list(package.hunt(WORD, f"{origin}/0", state=state, progress=False))) == pages // 10
        return pages / (time.monotonic() - started)

    with mock.patch("longinus.run.parts.LocalWorkers", Instant), tempfile.TemporaryDirectory() as folder:
        in_file = median(rate(Path(folder, str(each))) for each in range(REPEATS))
        print(f"SQLite: {in_file:.0f} pages a second, {Path(folder, '0').stat().st_size / pages:.0f} bytes a page")
        with closing(Postgres()) as server:
            on_server = median(rate(server.new_save()) for _ in range(REPEATS))
            size = server.sql("SELECT pg_database_size('postgres')")[0][0] / pages / REPEATS
        print(f"PostgreSQL: {on_server:.0f} pages a second, {size:.0f} bytes a page")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"overhead": overhead, "scaling": scaling, "coordinator": coordinator}[name]()
