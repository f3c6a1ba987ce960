"""--order best beside breadth, with 300 pages for three manuals: python -m benchmarks.order [hits [WORD...] | cost]"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import longinus
from benchmarks.sites import THREE_MANUALS, WORD, Absent, Server
from longinus.frontier.learning import LearningOrder

BUDGET = 300
# None of these was used in tuning. They were chosen before any hunt for them, and none was dropped.
WORDS = (
    "asyncio,autovacuum,bytecode,callback,cipher,covering index,daemon,encryption,fsync,full-text,generator,isolation,"
    "journal,kerberos,lambda,malloc,metaclass,pickle,planner,stored procedure,tablespace,tokenizer,virtual table,xml"
).split(",")
STATIC: dict[str, Any] = {"render": "never", "offsite_documents": False, "quiet": True}


def _manuals() -> Server:
    if not all(Path(root, "index.html").exists() for root in THREE_MANUALS.values()):
        raise Absent("On Debian 12: apt install python3-doc postgresql-doc sqlite3-doc")
    return Server("manuals", 0)


def _seeds(server: Server) -> list[str]:
    return [f"http://{host}:{server.port}/index.html" for host in THREE_MANUALS]


def hits(*given: str) -> None:
    """The share that each order finds of the pages with a word, or of 300 if there are more."""
    words = list(given) or WORDS
    with _manuals() as server:
        seeds = _seeds(server)

        def found(keywords: list[str], **options: Any) -> list[str]:
            return [hit.keyword for hit in longinus.hunt(keywords, seeds, **STATIC, **options)]

        whole = found(words, order="breadth")
        nearest = found(words, order="breadth", max_pages=BUDGET)  # its pages do not depend on the word
        print("| Word | Pages with it | `best` | `breadth` |\n|---|---|---|---|")
        shares = []
        for word in words:
            most = min(whole.count(word), BUDGET)
            shares.append((len(found([word], max_pages=BUDGET)) / most, nearest.count(word) / most))
            print(f"| {word} | {whole.count(word)} | {shares[-1][0]:.0%} | {shares[-1][1]:.0%} |", flush=True)
    best, breadth = map(statistics.mean, zip(*shares, strict=True))
    print(f"| **Mean** | | **{best:.0%}** | **{breadth:.0%}** |")


def cost() -> None:
    """The CPU time that is spent in ordering, as a share of the hunting process's. Its helpers' is left out."""
    spent = [0.0]

    def timed(name: str) -> Callable[..., Any]:
        method = getattr(LearningOrder, name)

        def call(*arguments: Any) -> Any:
            started = time.thread_time()
            result = method(*arguments)
            spent[0] += time.thread_time() - started
            return result

        return call

    print("| Hunt | CPU seconds | Of those, ordering |\n|---|---|---|")
    methods = {name: timed(name) for name in ("open", "rank", "learn", "hosts")}
    with _manuals() as manuals, Server("static", 3000) as small, patch.multiple(LearningOrder, **methods):
        for name, word, seeds, most in (
            ("The manuals, 300 pages", "journal", _seeds(manuals), BUDGET),
            ("The manuals, whole", "journal", _seeds(manuals), None),
            ("3,000 small generated pages", WORD, [small.url], None),
        ):
            spent[0], started = 0.0, time.process_time()
            list(longinus.hunt(word, seeds, max_pages=most, **STATIC))
            seconds = time.process_time() - started
            print(f"| {name} | {seconds:.1f} | {spent[0] / seconds:.1%} |", flush=True)


if __name__ == "__main__":
    {"hits": hits, "cost": cost}[sys.argv[1] if sys.argv[1:] else "hits"](*sys.argv[2:])
