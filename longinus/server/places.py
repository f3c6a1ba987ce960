"""Keeps a job's to-do list in step with its save, and sets it against that of the run before."""

from __future__ import annotations

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from longinus import urls
from longinus.model import LonginusError
from longinus.query.fold import fold
from longinus.report.lines import pieces
from longinus.report.links import jump
from longinus.report.passages import Passage, passages
from longinus.server import saves
from longinus.store.checklist import Checklist, Fate, Place, open_checklist, was_seen_whole
from longinus.store.database import Database
from longinus.store.jobs import Job, Jobs

_OTHER_PAGES_SHOWN = 20
_REST = 5  # times as long as folding took, before a running job's hits are folded again
_folding = threading.RLock()


def place_id(row: dict[str, Any]) -> str:
    """Of a `passage` row."""
    name = f"{urls.split(row['url']).site}\n{row['keyword']}\n{row['passage']}"
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]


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
                checklist.inherit(before)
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


def _fill(checklist: Checklist, jobs: Jobs, job: Job) -> None:
    checklist.clear()
    if not jobs.save_of(job.id).exists():
        checklist.add((place, "unchecked") for place in checklist.not_found_again() if job.ended)
        return
    with saves.reading(jobs.save_of(job.id)) as (database, metadata):
        checklist.add((_place(each), "there") for each in passages(database, metadata.keywords, most_urls=None))
        if job.ended:
            complete = bool(job.summary and job.summary.complete)
            checklist.add((place, _fate(place, database, complete)) for place in checklist.not_found_again())


def _fate(place: Place, database: Database, complete: bool) -> Fate:
    """A page that nothing links to any more may still be there. An archive that a complete hunt missed is not."""
    return (
        "gone" if all(was_seen_whole(database, url) for url in place.urls[: 1 if complete else None]) else "unchecked"
    )


def _place(passage: Passage) -> Place:
    parts = pieces(passage.text, passage.marks)
    shown = {
        name: getattr(passage, name)
        for name in "keyword url title pages site_wide where after ocr offsite found_in".split()
    }
    shown |= {
        "pieces": parts,
        "link": jump(passage.url, parts, passage.where),
        "others": passage.others[:_OTHER_PAGES_SHOWN],
    }
    addresses = [passage.url, *passage.others]
    words = searchable(passage.keyword, passage.text, passage.title, passage.where, *addresses)
    return Place(place_id(passage.as_dict()), words, shown, addresses)
