"""The files that the page hands on. They say what it shows, in its words. Programs get `downloads.py`."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from longinus.model import Row
from longinus.report.findings import Handout
from longinus.report.lines import BOM, csv_record
from longinus.report.links import at_page
from longinus.report.relevance import listed_hits
from longinus.report.verdict import without_advice
from longinus.report.workbook import LinkCell, Marked, WorkbookWriter
from longinus.server import downloads, saves, views, wording
from longinus.server.places import checklist_of
from longinus.store import screening
from longinus.store.jobs import Job, Jobs

_ANSWERS = {"yes": "found", "no": "not there", "unknown": "not known"}


class _Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


def spreadsheet(jobs: Jobs, job: Job, rows: str, format: str, asked: str) -> bytes:
    """A workbook also has the verdict, and the pages that could not be read."""
    table = {"places": _places, "pages": _pages, "sites": _sites}[rows](jobs, job)
    if format == "csv":
        records = (csv_record(map(_as_text, row)) for row in table.rows)
        return (BOM + csv_record(table.columns) + "".join(records)).encode(errors="replace")
    gaps = [(gap["url"], gap["why"], gap["detail"], gap["parent"]) for gap in views.gaps(jobs, job)]
    sheets = {"Verdict": _Table(["verdict"], ([Marked([line])] for line in _verdict(jobs, job, asked)))}
    if gaps:
        sheets["Not read"] = _Table(["url", "why", "detail", "linked from"], gaps)
    return _workbook({rows.title(): table, **sheets})


def report(jobs: Jobs, job: Job, by_site: bool, sort: str | None, asked: str) -> bytes:
    handout = Handout(f"{wording.ONLY_A_RECHECK} {asked}" if job.rechecks else asked, wording.note)
    if not by_site:
        return downloads.report(jobs, job, None, sort, handout)
    columns, rows = _sites(jobs, job)
    table = [Row("seed", dict(zip(columns, row, strict=True))) for row in rows]
    return downloads.report(jobs, job, "site", sort, handout, table)


def _workbook(sheets: dict[str, _Table]) -> bytes:
    file, first = io.BytesIO(), next(iter(sheets))
    with closing(WorkbookWriter(sheets[first].columns, first)) as book:
        for name, table in sheets.items():
            if name != first:
                book.start_sheet(name, table.columns)
            for row in table.rows:
                book.add(row)
        book.save(file)
    return file.getvalue()


def _as_text(value: object) -> object:
    if isinstance(value, Marked):
        return "".join(value.pieces)
    return value.text if isinstance(value, LinkCell) else value


def _places(jobs: Jobs, job: Job) -> _Table:
    with checklist_of(jobs, job) as checklist:
        places, _ = checklist.rows(None, [], 0, sys.maxsize)
    columns = ["status", "keyword", "passage", "url", "title", "note", "pages", "other pages"]
    return _Table(columns, map(_place_row, places))


def _place_row(place: dict[str, Any]) -> Sequence[object]:
    said = wording.status(place), place["keyword"], Marked(place["pieces"])
    page = LinkCell(place["url"], at_page(place["url"], place["where"]))
    return *said, page, place["title"], wording.note(place), place["pages"], place["others"]


def _pages(jobs: Jobs, job: Job) -> _Table:
    with saves.reading(jobs.save_of(job.id)) as (database, saved):
        hits = listed_hits(database, saved.keywords, saved.settings)
        rows = [(hit.url, hit.title, hit.keyword, hit.count, hit.snippets) for hit in hits]
    return _Table(["url", "title", "keyword", "times", "first passages"], rows)


def _sites(jobs: Jobs, job: Job) -> _Table:
    with saves.reading(jobs.save_of(job.id)) as (database, _):
        theirs = screening.own_columns(database)
    keywords, answers = views.site_answers(jobs, job)
    ours = ["answer", "quote", "found at", "note", "pages read", *(f"pages with “{each}”" for each in keywords)]
    columns = [*(f"your {name}" if name in ours else name for name in theirs), *ours]
    return _Table(columns, map(_site_row, answers))


def _site_row(site: screening.SiteAnswer) -> Sequence[object]:
    note = wording.why_not_whole(site.reason, site.pages)
    return *site.cells, _ANSWERS[site.answer], site.quote, site.found_at, note, site.pages, *site.counts


def _verdict(jobs: Jobs, job: Job, asked: str) -> Iterator[str]:
    view = views.overview(jobs, job)
    is_whole = job.summary and job.summary.complete and not (view.places or {}).get("unchecked")
    yield f"{job.title}, {job.created[:10]}"
    yield f"{'Complete' if is_whole else 'Not complete'}. {view.verdict.removesuffix(wording.CLOSE)}".rstrip()
    yield from filter(None, (view.spread, view.since, asked))
    yield from (f"{each.words}, at {each.example}." for each in (*view.near, *view.notes))
    yield from (f"Left out on purpose: {each['words']}, such as {each['example']}." for each in views.omitted(job))
    yield from map(without_advice, filter(None, (job.error, *job.warnings)))
