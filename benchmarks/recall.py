"""How many of the project's own cases each crawler gets right. python -m benchmarks.recall"""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from benchmarks.crawlers import IN_CHROMIUM, LIGHTPANDA, OURS, Course, crawl, words
from tests.browser import test_exploring, test_hidden, test_presses, test_scripts
from tests.browser.cases import Case, served, word_of
from tests.web_server import links

CRAWLERS = (OURS, LIGHTPANDA, *IN_CHROMIUM)
_CAP = 120


def _chosen(cases: dict[str, Case]) -> dict[str, Case]:
    """Half of those in which a plain word must be found. The name decides, so that a new case moves no other."""
    return {
        name: case
        for name, case in cases.items()
        if case.at is not None and (case.end, case.keyword) == ("read", "@WORD@") and word_of(name)[-1] in "01234567"
    }


KINDS = {
    "Scripts": _chosen(test_scripts.CASES),
    "Shadow roots, frames and passing text": _chosen(test_hidden.CASES),
    "Scrolling": _chosen(test_exploring.SCROLLING),
    "Presses": _chosen(test_presses.SHOWING),
}
CASES = {name: case for cases in KINDS.values() for name, case in cases.items()}


@dataclass
class Recall:
    """Runs each crawler on the cases once, when it is first asked for."""

    _right: dict[tuple[str, bool], set[str]] = field(default_factory=dict)
    _stopped: list[str] = field(default_factory=list)

    def right(self, crawler: str, rendered: bool = True) -> set[str]:
        key = (crawler, rendered or crawler == OURS)
        if key not in self._right:
            index = Case(links(*(f"/{name}/" for name in CASES)))
            with served({"index": index} | CASES) as (site, keywords):
                one = crawl(crawler, Course(site / "index/", keywords[1:], rendered), cap=_CAP)
            found = words(one)
            self._right[key] = {name for name in CASES if word_of(name) in found}
            self._stopped += [crawler] * one.stopped
        return self._right[key]

    def share(self, crawler: str, rendered: bool) -> str:
        return f"{len(self.right(crawler, rendered)) / len(CASES):.0%}" if crawler in CRAWLERS else ""

    def markdown(self) -> str:
        lines = ["### Recall", "", f"| Cases right | Of | {' | '.join(CRAWLERS)} |", "|---" * (len(CRAWLERS) + 2) + "|"]
        for kind, cases in (KINDS | {"All": CASES}).items():
            counts = [len(cases), *(len(self.right(crawler) & set(cases)) for crawler in CRAWLERS)]
            lines.append(f"| {kind} | {' | '.join(map(str, counts))} |")
        notes = [f"{crawler} was stopped after {_CAP} s." for crawler in self._stopped]
        if missed := sorted(set(CASES) - self.right(OURS)):
            notes.append(f"Longinus missed {', '.join(missed)}.")
        return "\n".join([*lines, "", *(f"{note}\n" for note in notes)])


if __name__ == "__main__":
    os.environ["no_proxy"] = "*"
    print(Recall().markdown())
