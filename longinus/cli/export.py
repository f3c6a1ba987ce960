"""`longinus export`."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from longinus.cli.arguments import Arguments
from longinus.export.download import open_downloader
from longinus.export.stored import Stored
from longinus.export.write import write_mirror, write_texts
from longinus.model import LonginusError, UsageError
from longinus.report.progress import is_interactive
from longinus.report.verdict import counted, why_incomplete
from longinus.store import queries, results
from longinus.store.location import Location, parse_location
from longinus.store.metadata import Metadata
from longinus.store.open import read_save

log = logging.getLogger("longinus")


def export(arguments: Arguments) -> int:
    path, folder = parse_location(arguments.positionals[0]), Path(arguments.positionals[1])
    with_assets = arguments.own["assets"]
    with read_save(path) as database, ExitStack() as stack:
        metadata = Metadata.read(database)
        settings, stored = arguments.settings(metadata.settings), Stored(database, metadata)
        as_html = _is_html(arguments.own["as"], with_assets, settings.keep_html, path)
        if not (pages := queries.count_stored(database)):
            raise LonginusError(f"{path} holds no page. `longinus report {path}` tells what became of its seeds.")
        opening = open_downloader(database, metadata, settings, stored.folders)
        downloader = stack.enter_context(opening) if with_assets else None
        with _progress(pages, settings.quiet) as on_page:
            if as_html:
                index, assets = write_mirror(stored, folder, downloader, on_page)
                also = f" and {counted(assets, 'asset')}" if with_assets else ""
                told = f"{also} to {folder}. Open {index}"
            else:
                write_texts(stored, folder, on_page)
                told = f" as text to {folder}."
        if not (summary := results.summary(database, settings.strategy, 0, all_hits=True)).complete:
            why = why_incomplete(summary, results.lost_seeds(database))
            log.warning("The hunt is not complete, so neither is the export: %s.", why)
    if not settings.quiet:
        print(f"Wrote {counted(pages, 'page')}{told}", file=sys.stderr)
    return 0


def _is_html(wanted: str | None, with_assets: bool, has_html: bool, path: Location) -> bool:
    if wanted not in (None, "html", "text"):
        raise UsageError(f"--as must be one of html, text, not {wanted!r}.")
    if wanted == "text" and with_assets:
        raise UsageError("--assets is for a mirror, and does not go with --as text. Leave one of them out.")
    if (wanted == "html" or with_assets) and not has_html:
        raise LonginusError(f"{path} has no HTML. Hunt again with --keep-html, or export it with only --as text.")
    return has_html and wanted != "text"


@contextmanager
def _progress(pages: int, quiet: bool) -> Iterator[Callable[[], object]]:
    """Gives what to call after each page."""
    if quiet or not is_interactive():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Writing", total=pages)
        yield lambda: progress.advance(task)
