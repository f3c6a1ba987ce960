"""Turns a hunt's events into the kind of result that its user asked for, and prints and sends those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from longinus.extract.recipe import flat
from longinus.model import Hit, Page, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.lines import GONE, Event
from longinus.report.output import Output, format_of
from longinus.settings import Settings
from longinus.store import queries
from longinus.store.database import Database

if TYPE_CHECKING:
    from longinus.sinks.outbox import Outbox


class Listing:
    """The results as the crawl gives them: hits, or a scrape's items, which have `columns`."""

    needs_pages = False

    def __init__(self, columns: list[str] | None) -> None:
        self.columns = columns

    def result_of(self, event: Event) -> Hit | Row | None:
        return None if isinstance(event, Page) else event

    def last_rows(self) -> Iterable[Row]:
        return ()


class SiteMap(Listing):
    needs_pages = True

    def result_of(self, event: Event) -> Row | None:
        if isinstance(event, Page) and event.state in (State.READ, State.PARTIAL):
            return Row("map", {"Title": event.title or "", "URL": event.url})
        return None


class PagesWithout(Listing):
    needs_pages = True

    def __init__(self, database: Database) -> None:
        self._database, self.columns = database, ["url"]

    def result_of(self, event: Event) -> Row | None:
        # A page that was read only in part is not known to be without.
        if isinstance(event, Page) and event.state == State.READ and not queries.has_hit(self._database, event.url):
            return Row("without", {"url": event.url})
        return event if isinstance(event, Row) else None


class BySeed(Listing):
    """Its rows come only at the end. The hits go to the sinks as they are found."""

    def __init__(self, database: Database, keywords: Sequence[Keyword], settings: Settings) -> None:
        self.columns = queries.seed_columns(database, keywords)
        self._rows = queries.seed_rows(database, keywords, settings.strategy)  # read only when they are asked for

    def last_rows(self) -> Iterable[Row]:
        return (Row("seed", values) for values in self._rows)


class Reporter:
    """It prints and sends only once it is told to start, and keeps rows only if `rows` is set to a list."""

    def __init__(
        self, settings: Settings, database: Database, keywords: Sequence[Keyword], item_columns: list[str] | None = None
    ) -> None:
        self.listing = Listing(item_columns)
        if settings.by:
            self.listing = BySeed(database, keywords, settings)
        elif not keywords and not item_columns:
            self.listing = SiteMap(["Title", "URL"])
        elif settings.pages_without:
            self.listing = PagesWithout(database)
        if (settings.by or not keywords) and not (settings.format or Path(settings.output or "").suffix):
            settings = replace(settings, format="jsonl" if item_columns else "csv")
        self._settings, self._database, self._keywords = settings, database, keywords
        self.format = format_of(settings)
        self._output: Output | None = None
        self._outbox: Outbox | None = None
        self.rows: list[dict[str, Any]] | None = None
        self.found = False

    def start_printing(self, append: bool) -> None:
        # Each seed's row covers the whole hunt, and takes the place of its earlier one.
        append &= not (self._settings.by and self.format == "csv")
        self._output = Output(self._settings, append, self.listing.columns)

    def start_sending(self, stopped: Callable[[], bool]) -> None:
        from longinus.sinks import outbox

        self._outbox = outbox.Outbox(self._settings.to, self._database, stopped)

    def tick(self, last: bool = False) -> None:
        if self._outbox:
            self._outbox.deliver(force=last)

    def add(self, event: Event) -> None:
        if isinstance(event, Page) and self._output:
            self._output.write(event)
        if result := self.listing.result_of(event):
            self.found |= isinstance(result, Hit) or result.kind != GONE
            self._tell(result)

    def _tell(self, result: Hit | Row) -> None:
        if self._outbox:
            self._outbox.add(result)
        if isinstance(result, Row) and self.rows is not None:
            self.rows.append(result.values)
        if isinstance(result, Row) and result.kind == "item" and self.format != "jsonl":
            result = Row("item", flat(result.values))
        if self._output and (isinstance(result, Row) or self.listing.columns is None):
            self._output.write(result)

    def finish(self, summary: Summary) -> None:
        for row in self.listing.last_rows():
            self._tell(row)
        self.tick(last=True)
        if self._output:
            self._output.finish(self._database, self._keywords, summary)

    def close(self) -> None:
        if self._outbox:
            self._outbox.close()
        if self._output:
            self._output.close()
