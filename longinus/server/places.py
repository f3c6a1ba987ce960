"""Keeps a job's to-do list in step with its save, and sets it against that of the run before."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from longinus.model import LonginusError
from longinus.query.fold import fold
from longinus.server import saves
from longinus.server.place_changes import PlaceChanges
from longinus.store import sqlite
from longinus.store.checklist import Checklist, Place, open_checklist
from longinus.store.comparison import Comparison
from longinus.store.earlier import Earlier
from longinus.store.jobs import Job, Jobs

_REST = 5  # times as long as folding took, before a running job's hits are folded again
_folding = threading.RLock()


def searchable(*texts: object) -> str:
    """A filter takes no notice of letter case, accents or the kind of apostrophe."""
    return fold(" ".join(str(text) for text in texts if text), ignore_accents=True)


@contextmanager
def checklist_of(jobs: Jobs, job: Job) -> Iterator[Checklist]:
    path = jobs.save_of(job.id).with_name("places.sqlite")
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with _folding, open_checklist(path) as checklist:
        if job.earlier and not checklist.get("compared") and (earlier := jobs.get(job.earlier)):
            with suppress(LonginusError), checklist_of(jobs, earlier) as before:  # its save may be damaged
                knowledge = _known_after(jobs, earlier, before)
                checklist.inherit(before)
                checklist.set("earlier", knowledge.as_json())
        if job.ended and checklist.get("lines") != job.results:
            _fill(checklist, jobs, job)
            checklist.set("lines", job.results)
        elif not job.ended and time.time() > (checklist.get("rests until") or 0):
            start = time.time()
            _fill(checklist, jobs, job)
            checklist.set("rests until", time.time() + (time.time() - start) * _REST)
        yield checklist


def start_checklist(jobs: Jobs, job: Job) -> None:
    """Takes over the list of the run before, which may be deleted before this one is first asked for."""
    with suppress(LonginusError), checklist_of(jobs, job):
        pass


def has_places(jobs: Jobs, job: Job) -> bool:
    """Whether it has any that may still be there."""
    if job.kind != "hunt":
        return False
    with checklist_of(jobs, job) as checklist:
        return any(place.fate != "gone" for place, _ in checklist.places())


def earlier_of(jobs: Jobs, job: Job) -> Earlier | None:
    """What the job's hunt is compared with, and which pages it must ask for."""
    if not job.earlier:
        return None
    with checklist_of(jobs, job) as checklist:
        return _known_before(checklist) if checklist.get("compared") else None


def _known_before(checklist: Checklist) -> Earlier:
    saved = checklist.get("earlier")
    return Earlier.from_json(saved) if saved else _with_places(Earlier(), checklist.earlier())


def _known_after(jobs: Jobs, job: Job, checklist: Checklist) -> Earlier:
    if not jobs.save_of(job.id).exists():
        return _known_before(checklist)
    with saves.reading(jobs.save_of(job.id)) as (database, metadata):
        knowledge = Comparison(database, metadata.keywords).for_the_next()
    if job.rechecks:  # it has not looked for pages, so it knows of no more than the run before did
        before = _known_before(checklist)
        knowledge = replace(knowledge, pages=before.pages | knowledge.pages, came_to_an_end=before.came_to_an_end)
    # The save of an older server does not have what it had left unchecked.
    return _with_places(knowledge, (place for place, _ in checklist.places() if place.fate == "unchecked"))


def _with_places(knowledge: Earlier, places: Iterator[Place]) -> Earlier:
    for place in places:
        for url, wording in place.wordings.items():
            knowledge.add(url, place.shown["keyword"], [wording])
    return knowledge


def _fill(checklist: Checklist, jobs: Jobs, job: Job) -> None:
    before = list(checklist.earlier()) if checklist.get("compared") else None
    if jobs.save_of(job.id).exists():
        with saves.reading(jobs.save_of(job.id)) as (database, metadata):
            checklist.fill(map(_with_words, PlaceChanges(database, metadata.keywords, before).places(job.ended)))
    elif job.ended:
        with closing(sqlite.temporary()) as nothing:
            checklist.fill(map(_with_words, PlaceChanges(nothing, (), before).places(job.ended)))


def _with_words(place: Place) -> tuple[Place, str]:
    shown = place.shown
    return place, searchable(
        shown["keyword"], "".join(shown["pieces"]), shown["title"], shown["where"], *place.wordings
    )
