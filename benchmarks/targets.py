"""What a race is judged by. Each target is a ratio of two medians from the same run."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from benchmarks.crawlers import FLOOR, NO_PRESS, OURS, SAMPLE, hits, pages, rate, seconds_to
from benchmarks.measure import Run


@dataclass(frozen=True)
class Results:
    runs: dict[str, list[Run]]

    def rate(self, name: str) -> float:
        return median(map(rate, self.runs[name]))

    def seconds(self, name: str) -> float:
        return median(one.seconds for one in self.runs[name])

    def cpu_ms(self, name: str) -> float:
        """For each page."""
        return median(1000 * one.cpu / max(pages(one), 1) for one in self.runs[name])

    def peak_mb(self, name: str) -> float:
        return median(one.peak_mb for one in self.runs[name])

    def stopped(self, name: str) -> bool:
        return any(one.stopped for one in self.runs[name])

    def all_hits(self) -> set[tuple[str, str]]:
        """Those of the floor do not count, since it searches the markup and not the text."""
        return set().union(*(hits(one) for name, each in self.runs.items() if name != FLOOR for one in each))

    def most_hits_out(self, name: str) -> float:
        """Seconds until the crawler had told 90% of the hits that any crawler found."""
        count = math.ceil(0.9 * len(self.all_hits()))
        return median(seconds_to(one, count) for one in self.runs[name])


class Target(NamedTuple):
    what: str
    needs: tuple[str, ...]  # the crawlers that must have run, beside ours
    bound: float
    is_floor: bool
    ratio: Callable[[Results], tuple[float, float]]
    is_cut_short: Callable[[Results], bool] = lambda _: False  # the divisor would have grown, given more time

    def cells(self, results: Results) -> list[str]:
        ours, theirs = self.ratio(results)
        ratio, is_cut_short = ours / theirs if theirs else math.inf, self.is_cut_short(results)
        is_met = ratio >= self.bound if self.is_floor else ratio <= self.bound
        verdict = "yes" if is_met and theirs else "not known" if is_cut_short or not theirs else "no"
        wanted = f"at {'least' if self.is_floor else 'most'} {self.bound:g}"
        return [self.what, f"{'under ' * is_cut_short}{ratio:.2f}", wanted, verdict]


def speed(peer: str, least: float) -> Target:
    return Target(f"Pages a second, to {peer}'s", (peer,), least, True, lambda r: (r.rate(OURS), r.rate(peer)))


def sample_speed(peer: str, least: float) -> Target:
    what = f"Pages a second of `--render sample`, to {peer}'s"
    return Target(what, (SAMPLE, peer), least, True, lambda r: (r.rate(SAMPLE), r.rate(peer)))


def cpu_over_floor(most: float) -> Target:
    return Target("CPU a page, to the floor's", (FLOOR,), most, False, lambda r: (r.cpu_ms(OURS), r.cpu_ms(FLOOR)))


def memory(peer: str) -> Target:
    return Target(f"Peak memory, to {peer}'s", (peer,), 1, False, lambda r: (r.peak_mb(OURS), r.peak_mb(peer)))


def time_to_end(peer: str, most: float) -> Target:
    what = f"Seconds to the end, to {peer}'s"
    return Target(what, (peer,), most, False, lambda r: (r.seconds(OURS), r.seconds(peer)), lambda r: r.stopped(peer))


def early_hits(most: float) -> Target:
    what = "Seconds to 90% of the hits, to the whole hunt's"
    return Target(what, (), most, False, lambda r: (r.most_hits_out(OURS), r.seconds(OURS)))


def sooner(peer: str) -> Target:
    return Target(
        f"Seconds to 90% of the hits, to {peer}'s",
        (peer,),
        1,
        False,
        lambda r: (r.most_hits_out(OURS), min(r.most_hits_out(peer), r.seconds(peer))),
        lambda r: r.most_hits_out(peer) == math.inf,
    )


def cost_of_presses(most: float) -> Target:
    what = "Seconds, to those of `--no-press`"
    return Target(what, (NO_PRESS,), most, False, lambda r: (r.seconds(OURS), r.seconds(NO_PRESS)))
