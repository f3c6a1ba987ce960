"""Writes the results of a save, also one that a hunt is writing."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

from longinus.model import Hit, Summary
from longinus.run.reporter import Reporter
from longinus.settings import DEFAULTS, OPTIONS, Settings
from longinus.store import results
from longinus.store.database import Database

QUESTION = [name for name, option in OPTIONS.items() if option.group == "what matches"]


def inherited(saved: Settings, is_a_new_question: bool) -> Settings:
    """A save is asked only what its reader asks, not what its hunt did."""
    reset = ["by", "pages_without", *(QUESTION if is_a_new_question else ())]
    return replace(saved, **{name: getattr(DEFAULTS, name) for name in reset})


def retell(
    reporter: Reporter,
    database: Database,
    hits: Iterable[Hit],
    asked_at: float | None = None,
    changes: dict[str, int] | None = None,
) -> Summary:
    """`asked_at` is when a new question was put. Without one, the answer is the saved hunt's."""
    reporter.start_printing(at_end=True)
    # Rows are made from the database, which has the hits already unless the question is new.
    for hit in hits if asked_at or reporter.listing.columns is None else ():
        reporter.add(hit)
    for page in reporter.ended_pages() if reporter.shows_pages else ():
        reporter.add(page)
    seconds = time.monotonic() - asked_at if asked_at else database.get("seconds", 0)
    summary = results.summary(database, reporter.settings.strategy, seconds, all_hits=not asked_at)
    summary = replace(summary, changes=changes)
    reporter.finish(summary)
    return summary
