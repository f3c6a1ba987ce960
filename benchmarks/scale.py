"""The long runs: python -m benchmarks.scale memory | grep | order"""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import LONGINUS, longinus, run
from benchmarks.sites import WORD, Server

MANUALS = {"vacuum": "/usr/share/doc/postgresql-doc-15/html", "deprecated": "/usr/share/doc/python3.11/html"}


def memory() -> None:
    """Over 5,000 rendered pages."""
    with Server("app", 5000) as server:
        result = longinus("hunt", WORD, server.url)
    print(result.lines("summary")[0], "\n\n| Pages | Median, MB | Peak, MB |\n|---|---|---|")
    for fifth in range(5):
        seen = [mb for size, mb in result.samples if fifth <= 5 * size / len(result.out) < fifth + 1]
        print(f"| {fifth * 1000:,} to {fifth * 1000 + 1000:,} | {statistics.median(seen):.0f} | {max(seen):.0f} |")


def grep() -> None:
    """On a save of 100,000 static pages, beside the hunt that made it."""
    with Server("static", 100_000) as server, tempfile.TemporaryDirectory() as folder:
        save = Path(folder, "save")
        hunt, again = longinus("hunt", WORD, server.url, "--state", save), longinus("grep", WORD, save)
        assert {hit["id"] for hit in hunt.lines("hit")} == {hit["id"] for hit in again.lines("hit")}
        text = run(*LONGINUS, "grep", WORD, save, "--quiet")
        print(hunt.lines("summary")[0], f"save: {save.stat().st_size / 2**20:.0f} MB")
    for name, each in (("hunt", hunt), ("grep, JSON Lines", again), ("grep, text", text)):
        print(f"{name}: {each.seconds:.1f} s, {each.peak_mb:.0f} MB, ratio {hunt.seconds / each.seconds:.1f}")


def order() -> None:
    """The hits in the first fifth of a manual's pages. Debian has them as postgresql-doc-15 and python3.11-doc."""
    print("| Keyword | Pages | Hits | In the first 20%: `best` | `breadth` |\n|---|---|---|---|---|")
    for keyword, folder in MANUALS.items():
        with Server("folder", folder) as server:
            # Neither manual's scripts add text or links, and the order does not depend on how a page is read.
            flags = ("hunt", keyword, server.url, "--render", "never")
            whole = longinus(*flags).lines("summary")[0]
            pages = whole["pages"]["read"] + whole["pages"]["partial"]
            early = [
                statistics.median(
                    len(longinus(*flags, "--order", each, "--max-pages", pages // 5).lines("hit")) for _ in range(3)
                )
                for each in ("best", "breadth")
            ]
        print(f"| {keyword} | {pages:,} | {whole['hits']} | {early[0]} | {early[1]} |")


if __name__ == "__main__":
    {"memory": memory, "grep": grep, "order": order}[sys.argv[1]]()
