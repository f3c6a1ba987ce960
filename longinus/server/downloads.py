"""A job's results as one file: a spreadsheet, JSON Lines or the report. They are what `longinus report` writes."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import quote

from longinus.extract.recipe import column, flat, parse_recipe
from longinus.model import LonginusError, Row, Summary, UsageError
from longinus.report.document import document
from longinus.report.findings import Handout, ReportContent
from longinus.report.passages import COLUMNS
from longinus.report.relevance import listed_hits
from longinus.report.verdict import counted
from longinus.run.listings import ByPassage, BySite, Listing
from longinus.run.reporter import Reporter
from longinus.run.saved import retell
from longinus.server import saves
from longinus.server.places import checklist_of, place_id
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.store.jobs import Job, Jobs
from longinus.store.metadata import Metadata
from longinus.store.spool import Spool

LARGEST_REPORT = 50_000  # hits, items and pages with a problem
_LARGEST_TABLE = 20_000_000  # characters
_STATUSES = {"done": "done", "kept": "can stay", "new": "to do (new)", "ticked": "to do (ticked, but still there)"}
_writing = threading.Lock()  # a file is held whole in memory

By = Literal["passage", "site"]


class _Ticked(ByPassage):
    """With a column for what the page's to-do list says of each."""

    def __init__(self, database: Database, saved: Metadata, settings: Settings, statuses: dict[str, str]) -> None:
        super().__init__(database, saved.keywords, settings)
        self.columns, self._statuses = (*COLUMNS, "status"), statuses

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        for row in super().last_rows(summary):
            status = _STATUSES.get(self._statuses.get(place_id(row.values), ""), "to do")
            yield replace(row, values=row.values | {"status": status})


class _ItemRows(Listing):
    def __init__(self, database: Database, saved: Metadata, items: list[Row]) -> None:
        super().__init__(database, (), saved.settings)
        self.columns, self._items = _item_columns(saved), items

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        return self._items

    def found(self, summary: Summary) -> str:
        return counted(len(self._items), "item")


def results(jobs: Jobs, job: Job, format: str, by: By | None, sort: str | None = None) -> bytes:
    _check(job, by, sort)
    with _writing, saves.reading(jobs.save_of(job.id)) as (database, saved), TemporaryDirectory() as folder:
        path = Path(folder, "results")
        settings = replace(saved.settings, output=(str(path),), format=format, by=by, sort=sort)
        with closing(Reporter(settings, database, saved.keywords)) as reporter:
            if saved.recipe:
                reporter.listing = _ItemRows(database, saved, saves.items(jobs, job))
            elif by == "passage" and (statuses := _statuses(jobs, job)):
                reporter.listing = _Ticked(database, saved, settings, statuses)
            retell(reporter, database, listed_hits(database, saved.keywords, settings))
        return path.read_bytes()


def report(
    jobs: Jobs,
    job: Job,
    by: By | None,
    sort: str | None = None,
    handout: Handout | None = None,
    table: Sequence[Row] = (),
) -> bytes:
    """A `table` takes the place of the usual one of sites."""
    _check(job, by, sort)
    with _writing, saves.reading(jobs.save_of(job.id)) as (database, saved):
        summary = saves.summary_of(database, saved, job.state)
        settings, columns, rows = replace(saved.settings, by=None if by == "passage" else by, sort=sort), None, []
        if saved.recipe:
            columns, rows = _item_columns(saved), [Row("item", flat(each.values)) for each in saves.items(jobs, job)]
        elif table:
            columns, rows = list(table[0].values), list(table)
        elif settings.by:
            sites = BySite(database, saved.keywords, settings)
            columns, rows = list(sites.columns or ()), list(sites.last_rows(summary))
        too_long = sum(len(str(row.values)) for row in rows) > _LARGEST_TABLE
        if too_long or summary.hits + len(summary.problems) + len(rows) > LARGEST_REPORT:
            raise LonginusError("This job has too many results for one page. Fetch them as a spreadsheet.")
        with closing(Spool()) as spool:
            shown = (settings, columns, rows)
            content = ReportContent(database, saved.keywords, summary, *shown, spool, not job.ended, handout)
            return "".join(document(content)).encode(errors="replace")


def disposition(job: Job, by: str | None, extension: str) -> str:
    """The header that names the file, for the job's words and day."""
    words = re.findall(r"\w+", job.title.partition("” on ")[0])[:5]
    subject = "-".join(words)[:50] or "longinus"
    if by:
        subject += f"-{by}s"
    name = f"{subject}-{job.created[:10]}.{extension}"
    return f"{'inline' if extension == 'html' else 'attachment'}; filename*=UTF-8''{quote(name)}"


def _check(job: Job, by: By | None, sort: str | None) -> None:
    if sort and (by == "site" or job.kind == "scrape"):
        raise UsageError("Only a hunt's hits and passages can be sorted. Leave out sort.")
    if by and job.kind != "hunt":
        raise UsageError("A scrape has items, and no passages or sites. Leave out `by`.")


def _item_columns(saved: Metadata) -> list[str]:
    assert saved.recipe
    return [*map(column, parse_recipe(saved.recipe).names), "url"]


def _statuses(jobs: Jobs, job: Job) -> dict[str, str]:
    with checklist_of(jobs, job) as checklist:
        return checklist.statuses()
