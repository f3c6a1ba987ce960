"""Writes the results of a save, also one that a hunt is writing."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from longinus.model import Hit, State, Summary
from longinus.run.reporter import Reporter
from longinus.store import queries, results
from longinus.store.database import Database
from longinus.store.metadata import Metadata


def write_results(database: Database, path: str | os.PathLike[str], format: str, by: str | None = None) -> Summary:
    """As `longinus report` does."""
    saved = Metadata.read(database)
    settings = replace(saved.settings, output=os.fspath(path), format=format, by=by, pages_without=False)
    with closing(Reporter(settings, database, saved.keywords)) as reporter:
        return retell(reporter, database, queries.hits(database, saved.keywords))


def retell(reporter: Reporter, database: Database, hits: Iterable[Hit], asked_at: float | None = None) -> Summary:
    """`asked_at` is when a new question was put. Without one, the answer is the saved hunt's."""
    reporter.start_printing(append=False)
    # Rows are made from the database, which has the hits already unless the question is new.
    for hit in hits if asked_at or reporter.listing.columns is None else ():
        reporter.add(hit)
    if reporter.listing.needs_pages or reporter.format == "jsonl":
        for page in queries.pages_in(database, *set(State) - {State.EXCLUDED, State.QUEUED}):
            reporter.add(page)
    seconds = time.monotonic() - asked_at if asked_at else database.get("seconds", 0)
    summary = results.summary(database, reporter.settings.strategy, seconds, all_hits=not asked_at)
    reporter.finish(summary)
    return summary
