"""Turns a hunt's events into the kind of result that its user asked for, and prints and sends those."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from longinus.model import Hit, Page, Row, Summary
from longinus.query.keywords import Keyword
from longinus.report.lines import GONE, Event
from longinus.report.output import WHOLE, Output, format_of, wants_colour
from longinus.report.verdict import verdict
from longinus.run.listings import listing_for
from longinus.settings import Settings
from longinus.store import results
from longinus.store.database import Database

if TYPE_CHECKING:
    from longinus.report.notify import Notifier
    from longinus.sinks.outbox import Outbox
    from longinus.store.items import Items


class Reporter:
    """It prints and sends only once it is told to start, and keeps rows only if `rows` is set to a list."""

    def __init__(
        self, settings: Settings, database: Database, keywords: Sequence[Keyword], items: Items | None = None
    ) -> None:
        self.listing = listing_for(settings, database, keywords, items)
        if (settings.by or not keywords) and not (settings.format or Path(settings.output or "").suffix):
            to_read = settings.by == "passage" and not settings.output and wants_colour()
            settings = replace(settings, format="jsonl" if items else "text" if to_read else "csv")
        self.settings, self._database, self._keywords = settings, database, keywords
        self.format = format_of(settings)
        self._output: Output | None = None
        self._outbox: Outbox | None = None
        self.notifier: Notifier | None = None
        self.rows: list[dict[str, Any]] | None = None
        self.found = False
        self.running: bool | None = None  # whether the hunt goes on, if that is known
        self.verdict: list[str] = []  # once it has finished

    def start_printing(self, append: bool) -> None:
        # The rows of --by cover the whole hunt, and take the place of the earlier ones.
        append &= not (self.settings.by and self.format in ("csv", "text"))
        # A report opens on its passages anyway.
        is_report = self.format == "html" and self.settings.by == "passage"
        self._output = Output(self.settings, append, None if is_report else self.listing.columns)

    def start_sending(self, stopped: Callable[[], bool]) -> None:
        from longinus.sinks import outbox

        self._outbox = outbox.Outbox(self.settings.to, self._database, stopped)

    def tick(self, last: bool = False) -> None:
        if self._outbox:
            self._outbox.deliver(force=last)

    def add(self, event: Event) -> None:
        if isinstance(event, Page) and self._output:
            self._output.write(event)
        if result := self.listing.result_of(event):
            self.found |= isinstance(result, Hit) or result.kind != GONE
            self._tell(result)
            if self.format not in WHOLE or self.settings.watch:
                self._print(result)
            if self.notifier:
                self.notifier.add(result)

    def _tell(self, result: Hit | Row) -> None:
        if self._outbox:
            self._outbox.add(result)
        if isinstance(result, Row) and self.rows is not None:
            self.rows.append(result.values)

    def _print(self, result: Hit | Row) -> None:
        if isinstance(result, Row) and result.kind == "item" and self.format != "jsonl":
            from longinus.extract.recipe import flat

            result = Row("item", flat(result.values))
        if self._output and (isinstance(result, Row) or self.listing.columns is None):
            self._output.write(result)

    def finish(self, summary: Summary) -> None:
        for result in self.listing.rows_of_all_runs() if self.format in WHOLE else ():
            self._print(result)
        for row in self.listing.last_rows(summary):
            self._tell(row)
            self._print(row)
        self.tick(last=True)
        lost_seeds = results.lost_seeds(self._database)
        self.verdict = verdict(summary, lost_seeds, self.listing.found(summary), self.listing.remarks())
        if self._output:
            self._output.finish(self._database, self._keywords, summary, self.verdict, self.running)

    def close(self) -> None:
        if self._outbox:
            self._outbox.close()
        if self._output:
            self._output.close()
