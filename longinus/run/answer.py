"""What the user asked to be told: hits, or the pages without one, or a row for each seed, or a map."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from longinus.extract.recipe import flat
from longinus.model import Hit, Page, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.output import Output, format_of
from longinus.settings import Settings
from longinus.store import queries
from longinus.store.by_seed import seed_columns, seed_rows
from longinus.store.database import Database

if TYPE_CHECKING:
    from longinus.sinks.outbox import Outbox


class Answer:
    """Unless it is `printed`, it only gathers its `rows`."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        keywords: Sequence[Keyword],
        append: bool,
        printed: bool,
        item_columns: list[str] | None = None,
    ) -> None:
        self._settings, self._database, self._keywords = settings, database, keywords
        self._columns, self._is_map = item_columns, not keywords and not item_columns
        if settings.by:
            self._columns = seed_columns(database, keywords)
        elif self._is_map:
            self._columns = ["Title", "URL"]
        elif settings.pages_without:
            self._columns = ["url"]
        if (settings.by or not keywords) and not (settings.format or Path(settings.output or "").suffix):
            settings = replace(settings, format="jsonl" if item_columns else "csv")
        self._flat = format_of(settings) != "jsonl"
        self.wants_pages = not self._flat or self._is_map or settings.pages_without
        self._outbox: Outbox | None = None
        # Each seed's row covers the whole hunt, and takes the place of its earlier one.
        append &= not (settings.by and format_of(settings) == "csv")
        self._output = Output(settings, append, self._columns) if printed else None
        self.rows: list[Row] = []
        self.found = False  # a hit, or a row of a map or of -L

    def send_to(self, sinks: Sequence[str], stopped: Callable[[], bool]) -> None:
        if sinks:
            from longinus.sinks import outbox

            self._outbox = outbox.Outbox(sinks, self._database, stopped)

    def tick(self, last: bool = False) -> None:
        if self._outbox:
            self._outbox.deliver(force=last)

    def add(self, event: Hit | Page | Row) -> None:
        if isinstance(event, Hit):
            self.found |= not self._settings.pages_without
            if self._settings.by:  # its rows come only at the end
                self._send(event)
            elif self._columns is None:
                self._write(event)
            return
        self.found |= isinstance(event, Row) and event.kind == "item"
        self._write(event)
        if isinstance(event, Page) and not self._settings.by and (row := self._row(event)):
            self.found = True
            self._write(row)

    def _row(self, page: Page) -> Row | None:
        if self._is_map and page.state in (State.READ, State.PARTIAL):
            return Row("map", {"Title": page.title or "", "URL": page.url})
        # A page that was read only in part is not known to be without.
        if self._settings.pages_without and page.state == State.READ and not queries.has_hit(self._database, page.url):
            return Row("without", {"url": page.url})
        return None

    def _send(self, event: Hit | Row) -> None:
        if self._outbox:
            self._outbox.add(event)

    def _write(self, event: Hit | Page | Row) -> None:
        if not isinstance(event, Page):
            self._send(event)
        if isinstance(event, Row) and event.kind != "item":
            self.rows.append(event)
        elif isinstance(event, Row) and self._flat:
            event = Row("item", flat(event.values))
        if self._output:
            self._output.write(event)

    def finish(self, summary: Summary) -> None:
        for values in seed_rows(self._database, self._keywords, self._settings.strategy) if self._settings.by else ():
            self._write(Row("seed", values))
        self.tick(last=True)
        if self._output:
            self._output.finish(self._database, self._keywords, summary)

    def close(self) -> None:
        if self._outbox:
            self._outbox.close()
        if self._output:
            self._output.close()
