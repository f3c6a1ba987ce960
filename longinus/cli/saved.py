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
from longinus.run.files import check_files
from longinus.run.grep import regrep
from longinus.run.plan import check_clashes, keywords_of
from longinus.run.remembered import recall
from longinus.run.reporter import Reporter
from longinus.run.saved import retell
from longinus.settings import DEFAULTS, OPTIONS, Settings
from longinus.store import queries
from longinus.store.database import Database
from longinus.store.location import parse_location
from longinus.store.metadata import Metadata
from longinus.store.open import read_save

# A save is asked only what the command line asks, not what its hunt did.
_NOT_INHERITED = ("by", "pages_without")
_QUESTION = [name for name, option in OPTIONS.items() if option.group == "what matches"]


def report(arguments: Arguments) -> int:
    path = parse_location(arguments.positionals[0])
    with read_save(path) as database:
        metadata = Metadata.read(database)
        settings = _settings(metadata, _NOT_INHERITED, arguments)
        settings = replace(settings, screenshots=settings.screenshots or recall(database).found.get("screenshots"))
        status = _tell(database, settings, metadata.keywords, queries.hits(database, metadata.keywords), asked_at=None)
        if not settings.quiet:
            _print_depths(database)
        return status


def grep(arguments: Arguments) -> int:
    *words, state = arguments.positionals
    path = parse_location(state)
    with read_save(path) as database:
        settings = _settings(Metadata.read(database), (*_NOT_INHERITED, *_QUESTION), arguments)
        if bool(words) == bool(settings.keyword or settings.keywords_file or settings.query):
            raise UsageError("Give one keyword and then the save, or else -e, -f or --query and only the save.")
        keywords = keywords_of(words, settings)
        hits = regrep(database, keywords, settings)
        with closing(hits):
            return _tell(database, settings, keywords, hits, asked_at=time.monotonic())


def _settings(metadata: Metadata, reset: Sequence[str], arguments: Arguments) -> Settings:
    return arguments.settings(replace(metadata.settings, **{name: getattr(DEFAULTS, name) for name in reset}))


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
            summary = retell(reporter, database, hits, asked_at)
        except BrokenPipeError:
            return pipe_closed(settings, reporter.found)
    return conclude(settings, summary, reporter.verdict, reporter.found)


def _print_depths(database: Database) -> None:
    read = {depth.hops: depth.with_hits + depth.without for depth in queries.depths(database)}
    if depths := [f"{hops}: {pages:,}" for hops, pages in read.items() if pages]:
        print("Pages read, by depth:", ", ".join(depths[:20]) + (", …" if len(depths) > 20 else ""), file=sys.stderr)
