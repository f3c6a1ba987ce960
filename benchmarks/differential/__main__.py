"""Checks that Longinus finds all that a plain browser shows, on the right page and once.

    python -m benchmarks.differential --pages 1000 --seed 1

early   Words pass through chains of short timers, requests, workers and observers, into shadow roots and frames.
late    Banners, rotators, countdowns and chains take up to 10 s, beside workers, observers, IndexedDB and sockets.
routed  Sites have a history router, and their pages may differ when they are loaded afresh.

The plain browser loads each page afresh and really waits. Its answers are kept in the folder LONGINUS_BENCH_CACHE.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter, defaultdict

import longinus
from benchmarks.differential.page import WAIT_MS, Page
from benchmarks.differential.reference import reference
from benchmarks.differential.routed import routed_pages
from benchmarks.differential.timed import timed_pages
from benchmarks.differential.web import Web, page_number
from benchmarks.sites import CACHE

KINDS = ("early", "late", "routed")
BATCH = 100  # pages in one hunt, and so a whole number of routed sites


def generate(seed: int, count: int, kinds: list[str]) -> list[list[Page]]:
    """The pages of each hunt. The kinds have equal shares."""
    batches = []
    for index, kind in enumerate(kinds):
        numbers = range(count * index // len(kinds), count * (index + 1) // len(kinds))
        pages = routed_pages(seed, numbers) if kind == "routed" else timed_pages(seed, numbers, kind)
        batches += [pages[start : start + BATCH] for start in range(0, len(pages), BATCH)]
    return batches


def hunt(web: Web, batches: list[list[Page]]) -> tuple[dict[int, Counter[str]], list[str]]:
    """How often we count each word on each page, and the pages that we call partial or unread."""
    counts, problems = defaultdict(Counter), []
    for batch in batches:
        words = [word for page in batch for word in (*page.words, *page.decoys)]
        seeds = [web.url(page) for page in batch if page.is_seed]
        with longinus.hunt(words, seeds, wait=WAIT_MS, progress=False) as hits:
            for hit in hits:
                counts[page_number(hit.url)][hit.keyword] += hit.count
        problems += [f"{problem.url}: {problem.detail}" for problem in hits.summary.problems]
    return counts, problems


def errors(page: Page, shown: set[str], counts: Counter[str]) -> dict[str, list[str]]:
    """A page's own word that the plain browser did not see is no error: it may have come later, or for a moment."""
    return {
        "counted twice": sorted(word for word in counts if counts[word] > 1),
        "on the wrong page": sorted(set(counts) - shown - set(page.words)),
        "missed": sorted(shown - set(counts)),
    }


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--tabs", type=int, default=24, help="how many the plain browser uses")
    parser.add_argument("--fresh", action="store_true", help="forget the plain browser's answers for this seed")
    parser.add_argument("--sources", action="store_true", help="print the source of each page with an error")
    arguments = parser.parse_args()
    if min(arguments.pages, arguments.tabs) < 1:
        parser.error("--pages and --tabs must be at least 1")
    return arguments


def main() -> int:
    arguments = _arguments()
    os.environ["no_proxy"] = "*"
    cache = CACHE / "differential" / f"{arguments.seed}.json"
    if arguments.fresh:
        cache.unlink(missing_ok=True)
    batches = generate(arguments.seed, arguments.pages, arguments.kinds)
    pages = [page for batch in batches for page in batch]
    web = Web(pages)
    shown = reference(web, pages, arguments.tabs, cache)
    counts, problems = hunt(web, batches)

    totals = Counter[str]()
    for page in pages:
        found = errors(page, shown[page.number], counts[page.number])
        totals.update({name: len(words) for name, words in found.items()})
        if wrong := {name: words for name, words in found.items() if words}:
            print(f"Page {page.number} ({page.kind}: {page.site}): {wrong}", file=sys.stderr)
            if arguments.sources:
                print(json.dumps(page.documents, indent=1), file=sys.stderr)
    for problem in problems:
        print(problem, file=sys.stderr)
    figures = {
        "pages": len(pages),
        "pages that we reached by a router": len(web.routed),
        "pages not read whole": len(problems),
        "words planted": sum(len(page.words) for page in pages),
        "found by the reference": sum(map(len, shown.values())),
        "found by us": sum(map(len, counts.values())),
        **totals,
    }
    print("\n".join(f"{name}: {figure}" for name, figure in figures.items()))
    return int(any(totals.values()) or bool(problems))


if __name__ == "__main__":
    sys.exit(main())
