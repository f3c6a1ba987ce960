"""300 client-rendered pages, beside the design of Longinus 1.1. Then 500 sites, of which every row must be right."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Run, longinus, run
from benchmarks.sites import WORD, Server, firm_fate, firm_host

PAGES = 300
FIRMS = 500


def rendered(kind: str, repeats: int) -> None:
    runs: dict[str, list[Run]] = {"1.1's design": [], "Longinus": []}
    with Server(kind, PAGES) as server:
        for _ in range(repeats):
            runs["1.1's design"].append(run(sys.executable, "-m", "benchmarks.baseline", WORD, server.url, limit=600))
            runs["Longinus"].append(longinus("hunt", WORD, server.url))
    expected = {server.url[:-1] + str(number) for number in range(0, PAGES, 10)}
    print(f"| `{kind}`, {PAGES} pages | Seconds | Pages a second | Peak memory, MB | Hits |\n|---|---|---|---|---|")
    rates = []
    for name, each in runs.items():
        rates.append(statistics.median(len(one.lines("page")) / one.seconds for one in each))
        right = all({hit["url"] for hit in one.lines("hit")} == expected for one in each)
        seconds, memory = (
            ", ".join(f"{one.seconds:.1f}" for one in each),
            statistics.median(one.peak_mb for one in each),
        )
        print(
            f"| {name} | {seconds} | {rates[-1]:.1f} | {memory:.0f} | {f'all {len(expected)}' if right else 'WRONG'} |"
        )
        if name == "Longinus" and not right:
            sys.exit("Longinus did not find the hits that the site has.")
    print(f"\nRatio: {rates[1] / rates[0]:.1f}\n", flush=True)


def screening() -> None:
    with Server("firms", FIRMS) as server, tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "firms.csv")
        sheet.write_text("firm,url\n" + "".join(f"{n},http://{firm_host(n)}:{server.port}/\n" for n in range(FIRMS)))
        result = longinus("hunt", WORD, "--seeds", sheet, "--by", "seed")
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["app", "firms"], help="app, modern, firms")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts:
        screening() if part == "firms" else rendered(part, arguments.repeats)


if __name__ == "__main__":
    main()
