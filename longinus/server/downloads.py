"""A job's results as one file: a spreadsheet, JSON Lines or the report. They are what `longinus report` writes."""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from urllib.parse import quote

from longinus import urls
from longinus.extract.recipe import column, flat, parse_recipe
from longinus.model import LonginusError, Row, Summary, UsageError, hit_id
from longinus.report.document import document
from longinus.report.findings import Handout, ReportContent
from longinus.report.lines import NOT_CHECKED
from longinus.report.passages import COLUMNS
from longinus.report.relevance import in_order, listed_hits
from longinus.report.verdict import counted
from longinus.run.listings import ByPassage, BySite, Listing
from longinus.run.reporter import Reporter
from longinus.run.saved import retell
from longinus.server import saves, wording
from longinus.server.place_changes import passage_of
from longinus.server.places import checklist_of
from longinus.settings import Settings
from longinus.store.checklist import Place, Status
from longinus.store.comparison import Change
from longinus.store.database import Database
from longinus.store.jobs import Job, Jobs
from longinus.store.metadata import Metadata
from longinus.store.spool import Spool

LARGEST_REPORT = 50_000  # hits, items and pages with a problem
_LARGEST_TABLE = 20_000_000  # characters
_OTHER_URLS = 100
_CHANGES = {"there": "still_there", "gone": "gone", "unchecked": "not_checked"}
_writing = threading.Lock()  # a file is held whole in memory

By = Literal["passage", "site"]
_Places = list[tuple[Place, Status]]


class _Ticked(ByPassage):
    """The places of the to-do list, with a column for what it says of each."""

    columns = (*COLUMNS, "status")

    def __init__(self, database: Database, saved: Metadata, settings: Settings, places: _Places) -> None:
        super().__init__(database, saved.keywords, settings)
        self._places = places

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        listed = [(passage_of(place), _status(place, status)) for place, status in self._places]
        statuses = {(each.keyword, each.text, each.url): status for each, status in listed}
        for passage in in_order([each for each, _ in listed], self._database, self._keywords, self._settings):
            self._count += 1
            row = passage._replace(others=passage.others[:_OTHER_URLS]).as_row()
            yield replace(row, values=row.values | {"status": statuses[passage.keyword, passage.text, passage.url]})


class _WithUnchecked(Listing):
    """The save of an older server does not know what its job has left unchecked, but the list does."""

    def __init__(self, database: Database, saved: Metadata, places: _Places) -> None:
        super().__init__(database, saved.keywords, saved.settings)
        self._places = places

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        return _unchecked_rows(self._places)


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
    places, changes = _listed(jobs, job)
    with _writing, saves.reading(jobs.save_of(job.id)) as (database, saved), TemporaryDirectory() as folder:
        path = Path(folder, "results")
        settings = replace(saved.settings, output=(str(path),), format=format, by=by, sort=sort)
        with closing(Reporter(settings, database, saved.keywords)) as reporter:
            if saved.recipe:
                reporter.listing = _ItemRows(database, saved, saves.items(jobs, job))
            elif by == "passage" and any(status != "open" or place.news for place, status in places):
                reporter.listing = _Ticked(database, saved, settings, places)
            elif not by:
                reporter.listing = _WithUnchecked(database, saved, places)
            retell(reporter, database, listed_hits(database, saved.keywords, settings), changes=changes)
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
    places, changes = _listed(jobs, job)
    with _writing, saves.reading(jobs.save_of(job.id)) as (database, saved):
        summary = replace(saves.summary_of(database, saved, job.state), changes=changes)
        settings, columns, rows = replace(saved.settings, by=None if by == "passage" else by, sort=sort), None, []
        if saved.recipe:
            columns, rows = _item_columns(saved), [Row("item", flat(each.values)) for each in saves.items(jobs, job)]
        elif table:
            columns, rows = list(table[0].values), list(table)
        elif settings.by:
            sites = BySite(database, saved.keywords, settings)
            columns, rows = list(sites.columns or ()), list(sites.last_rows(summary))
        else:
            rows = _unchecked_rows(places)
        too_long = sum(len(str(row.values)) for row in rows) > _LARGEST_TABLE
        if too_long or summary.hits + len(summary.problems) + len(rows) > LARGEST_REPORT:
            raise LonginusError("This job has too many results for one page. Fetch them as a spreadsheet.")
        with closing(Spool()) as spool:
            shown = (settings, columns, rows)
            content = ReportContent(database, saved.keywords, summary, *shown, spool, not job.ended, handout)
            content.statuses = _statuses(places)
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


def _listed(jobs: Jobs, job: Job) -> tuple[_Places, dict[str, int] | None]:
    """The places that are there or were not checked, and what has changed. An older server did not count that."""
    if job.kind != "hunt":
        return [], None
    with checklist_of(jobs, job) as checklist:
        places, is_compared = list(checklist.places()), checklist.get("compared")
    changes = job.summary.changes if job.ended and job.summary else None
    if job.ended and is_compared and not changes:
        changes = {change.value: 0 for change in Change}
        for place, _ in places:
            changes["new" if place.news == "new" else _CHANGES[place.fate]] += len(place.wordings)
    return [(place, status) for place, status in places if place.fate != "gone"], changes


def _status(place: Place, status: Status) -> str:
    return wording.status({"status": status, "news": place.news})


def _statuses(places: _Places) -> dict[tuple[str, str], str]:
    """A report has each passage once. If its pages differ in their status, each status names a page."""
    by_passage = defaultdict(list)
    for place, status in places:
        if place.fate == "there":
            by_passage[place.shown["keyword"], "".join(place.shown["pieces"])].append((place, status))
    said = {}
    for passage, its in by_passage.items():
        pages = {_status(place, status): place.shown["url"] for place, status in its}
        if len(pages) > 1:
            said[passage] = "; ".join(f"{words} at {urls.split(url).target}" for words, url in pages.items())
        elif any(status != "open" or place.news for place, status in its):
            [said[passage]] = pages
    return said


def _unchecked_rows(places: _Places) -> list[Row]:
    """As a watch has them: one for each page and keyword."""
    rows: dict[str, dict[str, Any]] = {}
    for place in (place for place, _ in places if place.fate == "unchecked"):
        keyword = place.shown["keyword"]
        for url, text in place.wordings.items():
            title = place.shown["title"] if url == place.shown["url"] else ""
            values = {"id": hit_id(url, keyword), "url": url, "keyword": keyword, "title": title, "snippets": []}
            rows.setdefault(hit_id(url, keyword), values)["snippets"].append(text)
    return [Row(NOT_CHECKED, values) for values in rows.values()]
