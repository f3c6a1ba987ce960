"""`longinus report` and `longinus grep`, which read a save, also one that a hunt is writing."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from longinus.cli.arguments import Arguments
from longinus.cli.ending import conclude, pipe_closed
from longinus.model import Hit, UsageError
from longinus.query.keywords import Keyword
from longinus.report.formats import check_outputs
from longinus.report.relevance import listed_hits
from longinus.run.files import check_files
from longinus.run.grep import regrep
from longinus.run.plan import check_clashes, keywords_of
from longinus.run.remembered import recall
from longinus.run.reporter import Reporter
from longinus.run.saved import inherited, retell
from longinus.settings import Settings
from longinus.store import comparison, queries
from longinus.store.database import Database
from longinus.store.location import parse_location
from longinus.store.metadata import Metadata
from longinus.store.open import read_save


def report(arguments: Arguments) -> int:
    path = parse_location(arguments.positionals[0])
    with read_save(path) as database:
        metadata = Metadata.read(database)
        settings = arguments.settings(inherited(metadata.settings, is_a_new_question=False))
        settings = replace(settings, screenshots=settings.screenshots or recall(database).found.get("screenshots"))
        hits = listed_hits(database, metadata.keywords, settings)
        status = _tell(database, settings, metadata.keywords, hits, asked_at=None)
        if not settings.quiet:
            _print_depths(database)
        return status


def grep(arguments: Arguments) -> int:
    *words, state = arguments.positionals
    path = parse_location(state)
    with read_save(path) as database:
        settings = arguments.settings(inherited(Metadata.read(database).settings, is_a_new_question=True))
        if bool(words) == settings.has_keywords:
            raise UsageError(
                "Give one keyword and then the save, or else -e, -f, --query or --phone and only the save."
            )
        keywords = keywords_of(words, settings)
        hits = regrep(database, keywords, settings)
        with closing(hits):
            return _tell(database, settings, keywords, hits, asked_at=time.monotonic())


def _tell(
    database: Database, settings: Settings, keywords: Sequence[Keyword], hits: Iterable[Hit], asked_at: float | None
) -> int:
    check_clashes(settings, keywords)
    remembered = recall(database)
    # The archive is not written here, so it is kept as an input is.
    inputs = (*remembered.inputs, *remembered.found.values())
    check_files(settings, database.location, Metadata.read(database).folders, inputs)
    check_outputs(settings, all_at_end=True)
    with closing(Reporter(settings, database, keywords)) as reporter:
        try:
            changes = None if asked_at else comparison.changes(database, keywords)
            summary = retell(reporter, database, hits, asked_at, changes)
        except BrokenPipeError:
            return pipe_closed(settings, reporter.found)
    return conclude(settings, summary, reporter.verdict, reporter.found)


def _print_depths(database: Database) -> None:
    read = {depth.hops: depth.with_hits + depth.without for depth in queries.depths(database)}
    if depths := [f"{hops}: {pages:,}" for hops, pages in read.items() if pages]:
        print("Pages read, by depth:", ", ".join(depths[:20]) + (", …" if len(depths) > 20 else ""), file=sys.stderr)
