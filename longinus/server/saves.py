"""What is read from a job's save, also while its hunt is writing it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from longinus.model import PASSING, LonginusError, Page, PageLink, Row, State, Summary
from longinus.report.lines import printable
from longinus.report.passages.homes import Sites
from longinus.report.relevance import listed_hits
from longinus.report.verdict import (
    changes_in_words,
    counted,
    examples,
    near_lines,
    time_in_words,
    what_was_left_out,
    why_incomplete,
)
from longinus.rules.harm import Harm
from longinus.rules.links import acts_by_address
from longinus.run.grep import regrep
from longinus.run.listings import listing_for
from longinus.run.plan import keywords_of
from longinus.server.options import SITE_FRAME
from longinus.server.wording import ONLY_A_RECHECK
from longinus.settings import Settings
from longinus.store import comparison, queries, results, site_wide
from longinus.store.database import Database
from longinus.store.jobs import Job, Jobs, Problem, Status
from longinus.store.links import page_links
from longinus.store.metadata import Metadata
from longinus.store.open import read_save

T = TypeVar("T")

_PROBLEMS_SHOWN, _NEAR_SHOWN = 10, 3
_SITE_WIDE = "site-wide.json"  # beside a save
_NOTHING = Summary(0, {state.value: 0 for state in State}, {}, complete=False, seconds=0)
_WHY_NOT = {"queued": "it is waiting to go on", "running": "it is still running", "failed": "it failed"}


@contextmanager
def reading(save: Path) -> Iterator[tuple[Database, Metadata]]:
    if not save.exists():
        raise LonginusError("This job has not read a page. See its state, and if it has not ended, ask again soon.")
    with read_save(save) as database:
        metadata = Metadata.read(database)
        if metadata.settings.without == SITE_FRAME:
            site_wide.hide(database, [each.text for each in metadata.keywords], _site_wide(database, save))
        yield database, metadata


def _site_wide(database: Database, save: Path) -> list[site_wide.SiteWide]:
    return site_wide.passages(database, Sites(database).is_most_of, _handed_down(save))


def _handed_down(save: Path) -> set[str]:
    with suppress(OSError, ValueError):
        return set(json.loads(save.with_name(_SITE_WIDE).read_bytes()))
    return set()


def hand_down_site_wide(earlier: Path, save: Path) -> None:
    """A recheck reads too few pages to tell a footer, so it goes by what the run before has skipped."""
    with suppress(LonginusError), read_save(earlier) as database:  # that run may have been deleted
        texts = _handed_down(earlier) | {each.text for each in _site_wide(database, earlier)}
        save.with_name(_SITE_WIDE).write_text(json.dumps(sorted(texts)))


def summary_of(database: Database, metadata: Metadata, state: str = "done") -> Summary:
    summary = results.summary(database, metadata.settings.strategy, database.get("seconds", 0))
    return replace(summary, complete=False) if state in _WHY_NOT else summary


def status(jobs: Jobs, job: Job) -> Status:
    summary, lost, seconds_left = _NOTHING, [], None
    try:
        with reading(jobs.save_of(job.id)) as (database, metadata):
            summary, lost = summary_of(database, metadata, job.state), results.lost_seeds(database)
            if job.ended:
                summary = replace(summary, changes=comparison.changes(database, metadata.keywords))
            elif job.state == "running":
                seconds_left = (database.get("progress") or {}).get("seconds_left")
    except LonginusError:
        pass  # it ended before it had a save, or its error says what is wrong with that
    found = counted(jobs.items(job.id), "item") if job.kind == "scrape" else counted(summary.hits, "hit")
    if job.rechecks:  # it follows no link, so none is too deep
        summary = replace(summary, left_out=[], near=[], notes=[])
    told = _status(found, summary, lost, job.state)
    if job.rechecks:
        told.verdict += f" {ONLY_A_RECHECK}"
    if seconds_left:
        told.seconds_left = round(seconds_left, 1)
        told.verdict += f" The pages known so far will take {time_in_words(seconds_left)}."
    return told


def _status(found: str, summary: Summary, lost: Sequence[Page], state: str) -> Status:
    read = counted(summary.pages["read"] + summary.pages["partial"], "page")
    if summary.complete:
        verdict = "Complete: every page in scope was read."
    else:
        gaps = summary.problems or lost or summary.pages["queued"] or state not in _WHY_NOT
        reasons = filter(None, (_WHY_NOT.get(state), why_incomplete(summary, lost) if gaps else None))
        verdict = f"NOT complete: {', '.join(reasons)}. There may be more."
    problems = list(map(_problem, examples([*lost, *summary.problems])[:_PROBLEMS_SHOWN]))
    lead = f"{changes_in_words(summary.changes)}." if summary.changes else f"{found} in"
    verdict = f"{lead} {read} read. {verdict} {what_was_left_out(summary)}".rstrip()
    verdict += "".join(f" {line}" for line in near_lines(summary, _NEAR_SHOWN))
    return Status.model_validate({"summary": summary.as_dict(), "verdict": verdict, "problems": problems})


def _problem(page: Page) -> Problem:
    detail = page.detail and printable(page.detail[:200])
    return Problem(url=page.url[:300], state=page.state.value, reason=page.reason and page.reason.value, detail=detail)


def what_is_left(save: Path, settings: Settings) -> dict[str, float]:
    """Of each limit that is set. A hunt's limits are for one run, and a job's for all of them."""
    summary = _NOTHING
    if save.exists():
        with reading(save) as (database, metadata):
            summary = summary_of(database, metadata)
    read = summary.pages["read"] + summary.pages["partial"]
    used = {"max_pages": read, "max_hits": summary.hits, "max_seconds": summary.seconds}
    return {name: getattr(settings, name) - amount for name, amount in used.items() if getattr(settings, name)}


def items(jobs: Jobs, job: Job) -> list[Row]:
    """A scrape's. Of one that has several lines, the last holds."""
    return list({line["id"]: Row("item", line) for line in jobs.of_kind(job.id, "item")}.values())


def last_rows(jobs: Jobs, job: Job) -> list[Row]:
    """Those of the option `by`."""
    with suppress(LonginusError), reading(jobs.save_of(job.id)) as (database, metadata):
        if metadata.settings.by:
            listing = listing_for(metadata.settings, database, metadata.keywords, None)
            return list(listing.last_rows(summary_of(database, metadata)))
    return []


def grep(
    jobs: Jobs, job: Job, words: list[str], settings: Settings, take: Callable[[Iterator[dict[str, Any]]], T]
) -> tuple[T, Status]:
    """`take` gets the hits, and need not take them all."""
    keywords = keywords_of(words, settings)
    with reading(jobs.save_of(job.id)) as (database, metadata):
        with closing(regrep(database, keywords, settings)) as hits:
            taken = take(hit.as_dict() for hit in hits)
            for _ in hits:
                pass
        summary = summary_of(database, metadata, job.state)
        return taken, _status(counted(summary.hits, "hit"), summary, results.lost_seeds(database), job.state)


def by_relevance(save: Path) -> list[dict[str, Any]]:
    """A hunt's hits so far."""
    with reading(save) as (database, metadata):
        settings = replace(metadata.settings, sort="relevance")
        return [hit.as_dict() for hit in listed_hits(database, metadata.keywords, settings)]


def page_text(save: Path) -> tuple[Page, str, list[PageLink]] | None:
    """The page at which the one seed ended and, if it was read, its text and its links.

    Links that act are left out, since whoever asked for one of them next would be given it, as for any seed.
    """
    with reading(save) as (database, _):
        if not (page := queries.seed_page(database)):
            return None
        harm = Harm.of(False, [])
        own = (link for link in page_links(database, with_acting=False) if link.source == page.url)
        harmless = [link for link in own if not acts_by_address(link.target, harm)]
        return page, queries.stored_text(database, page.url)[0].replace(PASSING, "\n"), harmless
