"""The long runs: python -m benchmarks.scale NAME, where NAME is one of the functions here."""

from __future__ import annotations

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import LONGINUS, longinus, run
from benchmarks.sites import MANUALS, WORD, Server, firm_fate, firm_host

FIRMS = 500


def memory() -> None:
    """Over 5,000 rendered pages."""
    with Server("app", 5000) as server:
        result = longinus("hunt", WORD, server.url)
    print(result.lines("summary")[0], "\n\n| Pages | Median, MB | Peak, MB |\n|---|---|---|")
    for fifth in range(5):
        seen = [mb for _, size, mb in result.samples if fifth <= 5 * size / len(result.out) < fifth + 1]
        print(f"| {fifth * 1000:,} to {fifth * 1000 + 1000:,} | {statistics.median(seen):.0f} | {max(seen):.0f} |")


def grep() -> None:
    """On a save of 100,000 static pages, beside the hunt that made it."""
    with Server("static", 100_000) as server, tempfile.TemporaryDirectory() as folder:
        save = Path(folder, "save")
        hunt, again = longinus("hunt", WORD, server.url, "--state", save), longinus("grep", WORD, save)
        assert {hit["id"] for hit in hunt.lines("hit")} == {hit["id"] for hit in again.lines("hit")}
        text = run(*LONGINUS, "grep", WORD, save, "--quiet")
        small = longinus("hunt", WORD, server.url, "--state", f"{save}-small", "--max-pages", 10_000)
        print(f"10,000 pages: {small.seconds:.1f} s, {small.peak_mb:.0f} MB")
        print(hunt.lines("summary")[0], f"save: {save.stat().st_size / 2**20:.0f} MB")
    for name, each in (("hunt", hunt), ("grep, JSON Lines", again), ("grep, text", text)):
        print(f"{name}: {each.seconds:.1f} s, {each.peak_mb:.0f} MB, ratio {hunt.seconds / each.seconds:.1f}")


def own_text(pairs: int = 15) -> None:
    """Static hunts as they are, each beside one in which all of a page is taken for news and nothing is counted."""
    program = "import sys; from longinus.cli import main; from longinus.frontier.own_text import *; {}; main()"
    without = "OwnText.add = lambda self, site, blocks, whole: Said(blocks, blocks)"
    for site in (("static", 3000), ("folder", MANUALS["vacuum"])):
        with Server(*site) as server:
            commands = [
                (sys.executable, "-c", program.format(each), "hunt", WORD, server.url, "--no-offsite-documents")
                for each in ("0", without)
            ]
            runs = [[run(*command, "--quiet").seconds for command in commands] for _ in range(pairs)]
        print(f"{site[0]}: own text costs {statistics.median(with_it / bare for with_it, bare in runs) - 1:.1%}")


def million(pages: int = 1_000_000) -> None:
    """One hunt in three runs. Before each resume, the save is dropped from the system's cache."""
    with Server("static", pages) as server, tempfile.TemporaryDirectory() as folder:
        save, hits = Path(folder, "save"), set()
        print("| Run | Pages | Seconds | Peak MB | Seconds to its first result |\n|---|---|---|---|---|")
        for command in (("hunt", WORD, server.url, "--state", save), ("resume", save), ("resume", save)):
            part = longinus(*command, "--max-pages", pages * 99 // 200, limit=7200)
            first = next(sample.seconds for sample in part.samples if sample.written)
            cells = f"{len(part.lines('page')):,} | {part.seconds:.0f} | {part.peak_mb:.0f} | {first:.1f}"
            print(f"| `{command[0]}` | {cells} |", flush=True)
            hits |= {hit["url"] for hit in part.lines("hit")}
            with save.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        print(part.lines("summary")[0], f"save: {save.stat().st_size / 2**20:.0f} MB")
    if hits != {server.url[:-1] + str(number) for number in range(0, pages, 10)}:
        sys.exit("The hits are not those that the site has.")


def sizes() -> None:
    """What the number of keywords and the size of a page cost, and the time to start."""

    def seconds(*command: object) -> float:
        return statistics.median(run(*LONGINUS, *command).seconds for _ in range(3))

    with Server("static", 2000) as server, tempfile.TemporaryDirectory() as folder:
        for count in (1, 10_000):
            Path(folder, "words").write_text("\n".join([WORD, *(f"amber {n:x}" for n in range(count - 1))]))
            took = seconds("hunt", "-f", Path(folder, "words"), server.url, "--quiet")
            print(f"2,000 pages, {count:,} keywords: {took:.1f} s")
        paragraph = "<p>" + "Rivers carry <b>silt</b> to the sea. " * 27 + "</p>"
        for mb in (0, 2, 20):
            Path(folder, "index.html").write_text(paragraph * (mb * 2**20 // len(paragraph)) + WORD)
            with Server("folder", folder) as one_page:
                print(f"A page of {mb} MB: {seconds('hunt', WORD, one_page.url, '--quiet'):.2f} s")
    with Server("app", 1) as server:
        print(f"One rendered page: {seconds('hunt', WORD, server.url, '--quiet'):.2f} s")
    print(f"--help: {seconds('--help'):.2f} s")


def stopping() -> None:
    """From a signal to the end of a saved hunt of rendered pages."""
    with Server("app", 5000) as server, tempfile.TemporaryDirectory() as folder:
        for number, stop in enumerate([signal.SIGINT, signal.SIGTERM] * 3):
            command = [*LONGINUS, "hunt", WORD, server.url, "--state", f"{folder}/{number}", "--quiet"]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                time.sleep(1 + number / 2)
                process.send_signal(stop)
                sent = time.monotonic()
            print(f"{stop.name}: status {process.returncode} after {time.monotonic() - sent:.2f} s")


def screening() -> None:
    """500 sites, a tenth of them dead, slow or moved. Every row must be right."""
    with Server("firms", FIRMS) as server, tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "firms.csv")
        sheet.write_text("firm,url\n" + "".join(f"{n},http://{firm_host(n)}:{server.port}/\n" for n in range(FIRMS)))
        result = longinus("hunt", WORD, "--seeds", sheet, "--by", "site")
    rows = result.lines("seed")
    right = sum(row == row | _expected_row(number, server.port) for number, row in enumerate(rows))
    print(f"{FIRMS} sites: {right} rows right, in {result.seconds:.1f} s and {result.peak_mb:.0f} MB")
    if right != FIRMS:
        sys.exit("Some rows are wrong.")


def _expected_row(number: int, port: int) -> dict[str, object]:
    if firm_fate(number) == "dead":
        return {"firm": str(number), "state": "unread", "reason": "network", "pages": 0, "complete": False, WORD: None}
    final = f"http://{firm_host(number + FIRMS * (firm_fate(number) == 'moved'))}:{port}/"
    return {"firm": str(number), "final_url": final, "pages": 6, "complete": True, WORD: 2 * (number % 3 == 0)}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {each.__name__: each for each in (memory, grep, million, own_text, screening, sizes, stopping)}[name]()
