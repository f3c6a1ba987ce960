"""--render sample: which pages need the browser, by what it has added to others of their kind.

A probe is a page that is rendered to learn of its kind. It is quiet if the browser added nothing to it but the site's
own blocks. Among the pages with the same scripts, a sort of markup is cleared once three quiet probes have it, and a
page is read from its source if all its sorts are cleared. A probe that gained something stands for the pages that have
all its other sorts. If it has no other, nothing in a source shows which pages gain, and all need the browser.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from longinus.evidence import Kind, Probe
from longinus.rules.measures import SHARED

PROBES = 3  # of each kind
CHECK_EVERY = 50  # pages of a kind that needs no browser. One of them is rendered all the same.
SURVEYED = 12  # pages of a default hunt, by which it tells whether sampling would pay
_MOST_TRIES = 10  # probes with one sort. If these have not cleared it, no more will.
_MOST_LINES = 1000  # that are compared. A page that gains more has plainly gained.
_A_CLASS = re.compile(r"\w+\.[\w-]+")
_NO_LETTERS = re.compile(r"[\W_]+")


class Way(Enum):
    SOURCE = "source"
    PROBE = "probe"
    CHECK = "check"  # a probe of a kind that is cleared
    BROWSER = "browser"
    WAIT = "wait"  # for the probes that are being rendered


class Choice(NamedTuple):
    way: Way
    evidence: str = ""  # for `longinus why`


@dataclass
class Lessons:
    """What the probes with the same scripts have shown."""

    tried: Counter[str] = field(default_factory=Counter)  # for each sort, the probes that have it
    quiet: Counter[str] = field(default_factory=Counter)  # and those of them that are quiet
    gainers: list[Probe] = field(default_factory=list)

    def open_sorts(self, kind: Kind) -> frozenset[str]:
        return frozenset(sort for sort in kind.sorts if self.quiet[sort] < _needed(sort))

    @property
    def refuted_by(self) -> str | None:
        """The address of a page that gained, though nothing in its source tells it from the quiet ones."""
        return next((each.url for each in self.gainers if not self.open_sorts(each.kind)), None)


def _needed(sort: str) -> int:
    """A class that styles a text needs one probe. A place that a script may fill has finer sorts as well."""
    return 1 if _A_CLASS.fullmatch(sort) else PROBES


def lessons_of(probes: Sequence[Probe]) -> defaultdict[str, Lessons]:
    """Of one site's probes, by their scripts."""
    lessons, blocks = defaultdict[str, Lessons](Lessons), _blocks(probes)
    for probe in probes:
        of_its_scripts = lessons[probe.kind.scripts]
        of_its_scripts.tried.update(probe.kind.sorts)
        if _is_quiet(probe, blocks):
            of_its_scripts.quiet.update(probe.kind.sorts)
        else:
            of_its_scripts.gainers.append(probe)
    return lessons


def _blocks(probes: Iterable[Probe]) -> set[int]:
    """What belongs to the site, as a banner does. One page under several addresses counts once."""
    different = {probe.digest: probe for probe in probes}.values()
    pages = Counter(item for probe in different for item in probe.added | probe.others)
    return {item for item, count in pages.items() if count >= SHARED}


def is_quiet_among(probe: Probe, others: Sequence[Probe]) -> bool:
    return _is_quiet(probe, _blocks([*others, probe]))


def _is_quiet(probe: Probe, blocks: Set[int]) -> bool:
    return not probe.has_gained and probe.added <= blocks


def choose(kind: Kind, lessons: Lessons, under_way: Iterable[Kind] = ()) -> Choice:
    """`under_way` are the kinds of the site's probes that are being rendered."""
    if url := lessons.refuted_by:
        return like(url)
    if not (open_sorts := lessons.open_sorts(kind)):
        return Choice(Way.SOURCE, f"the browser added nothing to {PROBES} pages with its scripts and sorts of markup")
    tried = [lessons.tried[sort] for sort in open_sorts]
    for gainer in lessons.gainers:
        signs = lessons.open_sorts(gainer.kind)
        if min(tried) >= PROBES and signs <= open_sorts:
            return like(gainer.url)
        if any(lessons.tried[sort] >= _MOST_TRIES for sort in signs & open_sorts):
            return like(gainer.url)
    coming = Counter(sort for each in under_way if each.scripts == kind.scripts for sort in each.sorts & open_sorts)
    if not (lacking := [sort for sort in open_sorts if coming[sort] < _lacking(sort, lessons)]):
        return Choice(Way.WAIT)
    if len(lacking) == len(kind.sorts):
        return Choice(Way.PROBE, "it is among the first pages with its scripts")
    return Choice(Way.PROBE, f"it is among the first pages with its scripts and `{min(lacking, key=_plainness)}`")


def _lacking(sort: str, lessons: Lessons) -> int:
    """How many more probes it needs. Before the third, what one has gained may prove to be the site's own."""
    if not (tried := lessons.tried[sort]):
        return _needed(sort)
    return PROBES - (tried if tried < PROBES else lessons.quiet[sort])


def _plainness(sort: str) -> tuple[int, str]:
    return len(sort), sort


def like(url: str) -> Choice:
    return Choice(Way.BROWSER, f"the browser added something to {url}, which is of its kind")


def would_spare_most(probes: Sequence[Probe]) -> bool:
    """Whether most of these pages are quiet, and have the scripts of enough others that are."""
    if len(probes) < SURVEYED:
        return False
    blocks = _blocks(probes)
    quiet = Counter(probe.kind.scripts for probe in probes if _is_quiet(probe, blocks))
    return 3 * sum(count for count in quiet.values() if count > PROBES) > 2 * len(probes)


def new_lines(source: Sequence[str], shown: Sequence[str]) -> tuple[set[str], set[str]] | None:
    """What the browser added, and what it only said again or broke into other lines. None if that is a great deal.

    A line that has grown, as code does by a button's label, gives only its new part.
    """
    before, after = Counter(source), Counter(shown)
    if len(more := after - before) > _MOST_LINES:
        return None
    whole = letters("".join(source)) if more else ""
    gone = sorted(filter(None, map(letters, before - after)), key=len, reverse=True)[:_MOST_LINES]
    added, repeated = set(), set()
    for line in filter(None, map(letters, more)):
        if line in whole:
            repeated.add(line)
        else:
            old = next((each for each in gone if line.startswith(each) or line.endswith(each)), "")
            added.add(line.replace(old, "", 1))
    return added, repeated


def letters(text: str) -> str:
    return _NO_LETTERS.sub("", text).casefold()
