"""Turns a hunt's events into the kind of result that its user asked for, and prints and sends those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from longinus.model import Hit, Page, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.formats import FOR_A_BUILD, WHOLE, each_output, extension, format_of, path_of, shows_hits
from longinus.report.lines import GONE, NOT_CHECKED, Event, printable
from longinus.report.output import Output, wants_colour
from longinus.report.verdict import counted, verdict
from longinus.run import changes
from longinus.run.listings import Listing, Rechecked, listing_for
from longinus.run.remembered import seen_from
from longinus.settings import Settings, flag
from longinus.store import outputs, queries, results, screening
from longinus.store.database import Database
from longinus.store.location import Location
from longinus.store.outputs import OutputState
from longinus.store.spool import Spool, SpooledList

if TYPE_CHECKING:
    from longinus.report.notify import Notifier
    from longinus.sinks.outbox import Outbox
    from longinus.store.items import Items


class Reporter:
    """It prints and sends only once it is told to start, and keeps rows only if `rows` is set to a list."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        keywords: Sequence[Keyword],
        items: Items | None = None,
        rechecks: Location | None = None,
    ) -> None:
        self.listing = (
            Rechecked(database, keywords, settings, rechecks)
            if rechecks
            else listing_for(settings, database, keywords, items)
        )
        self.settings, self._database, self._keywords = settings, database, keywords
        self._has_items = bool(items)
        self._outputs: list[tuple[str, Output]] = []  # each with the name that the save knows it by
        self._outbox: Outbox | None = None
        self.notifier: Notifier | None = None
        self.rows: list[dict[str, Any]] | None = None
        self.found = False
        self.running: bool | None = None  # whether the hunt goes on, if that is known
        self.verdict: list[str] = []  # once it has finished

    def start_printing(self, resuming: bool = False, at_end: bool = False) -> None:
        """A resumed hunt adds to its files. One that would then lack earlier results gets those first."""
        before = outputs.read(self._database) if resuming else {}
        for settings in map(self._with_format, each_output(self.settings)):
            name, format = _name(settings, self._database), format_of(settings)
            is_a_table = format == "html" and isinstance(self.listing, Rechecked)
            columns = None if shows_hits(settings) and not is_a_table else self.listing.columns
            append = resuming and before.get(name) != OutputState.WAITING and not (settings.by and format == "csv")
            self._outputs.append((name, Output(settings, append, columns, at_end)))
        broken_off = OutputState.OPEN in before.values()
        for name, output in self._outputs if resuming else ():
            goes_on = before.get(name) == OutputState.OPEN and (output.continues or not output.path)
            if output.format not in WHOLE and (output.at_end or (broken_off and not goes_on)):
                self._catch_up(output)

    def _with_format(self, settings: Settings) -> Settings:
        """Rows have other default formats than hits."""
        if settings.format or extension(settings) or (self._keywords and not settings.by):
            return settings
        if self._has_items:
            return replace(settings, format="jsonl")
        to_read = settings.by == "passage" and not settings.output and wants_colour()
        return replace(settings, format="text" if to_read else "csv")

    def _catch_up(self, output: Output) -> None:
        for page in self.ended_pages() if output.format == "jsonl" else ():
            output.write(page)
        for result in self.listing.told():
            output.write(_as_shown(result, output))

    def ended_pages(self) -> Iterator[Page]:
        return queries.pages_in(self._database, *set(State) - {State.EXCLUDED, State.QUEUED})

    @property
    def shows_pages(self) -> bool:
        return self.listing.needs_pages or any(output.format == "jsonl" for _, output in self._outputs)

    @property
    def failed(self) -> bool:
        """Whether an output has not taken all that it was given."""
        return any(output.failed for _, output in self._outputs)

    def sync(self) -> None:
        """Before each save: a result counts as told only once it is on disk."""
        for _, output in self._outputs:
            output.sync()
        self.note_outputs(OutputState.OPEN)

    def note_outputs(self, state: OutputState) -> None:
        if states := {name: OutputState.WAITING if output.is_waiting else state for name, output in self._outputs}:
            outputs.write(self._database, states)

    def start_sending(self, stopped: Callable[[], bool]) -> None:
        from longinus.sinks import outbox

        self._outbox = outbox.Outbox(self.settings.to, self._database, stopped)

    def tick(self, last: bool = False) -> None:
        if self._outbox:
            self._outbox.deliver(force=last)

    def add(self, event: Event) -> None:
        for _, output in self._outputs if isinstance(event, Page) else ():
            output.write(event)
        if result := self.listing.result_of(event):
            self.found = True
            self._tell(result)
            self._print(result)
            if self.notifier:
                self.notifier.add(result)

    def _tell(self, result: Hit | Row) -> None:
        if self._outbox and not (isinstance(result, Row) and result.kind == NOT_CHECKED):
            self._outbox.add(result)
        if isinstance(result, Row) and self.rows is not None:
            self.rows.append(result.values)

    def _print(self, result: Hit | Row) -> None:
        for _, output in self._outputs if isinstance(result, Row) or self.listing.columns is None else ():
            output.write(_as_shown(result, output))

    def finish(self, summary: Summary) -> None:
        with closing(Spool()) as spool:
            self._finish(summary, spool.new_list())

    def _finish(self, summary: Summary, last_rows: SpooledList[Row]) -> None:
        # A report or a workbook needs the last rows again, once the verdict has counted them.
        keeps_rows = any(output.format in WHOLE for _, output in self._outputs)
        for row in self.listing.last_rows(summary):
            self._tell(row)
            self._print(row)
            if row.kind == GONE and self.notifier:
                self.notifier.add(row)
            if keeps_rows or row.kind == GONE:
                last_rows.add(row)
        self.tick(last=True)
        unread = printable(screening.unread_of_list(self._database))
        remarks = [each for each in (*self.listing.remarks(), unread, self._remark_on_quota()) if each]
        self.verdict = verdict(summary, results.lost_seeds(self._database), self.listing.found(summary), remarks)
        for _, output in self._outputs:
            rows = self._all_rows(output, last_rows, summary)
            output.finish(self._database, self._keywords, summary, self.verdict, self.running, rows)
        if self.settings.tells_only_news:
            changes.note_told(self._database, last_rows)

    def _all_rows(self, output: Output, last_rows: Iterable[Row], summary: Summary) -> Iterator[Hit | Row]:
        """For a report or a workbook, which finds a hunt's hits in the database by itself, but not a watch's news."""
        told: Iterable[Hit | Row] = ()
        if self.settings.tells_only_news and output.shows_hits:
            told = Listing(self._database, self._keywords, self.settings).told()
        elif self.listing.columns is not None:
            told = self.listing.told()
        if output.format in FOR_A_BUILD and self.settings.by and summary.changes:  # it has no use for --by's rows
            last_rows = changes.absent_rows(self._database, self._keywords)
        yield from (_as_shown(result, output) for result in chain(told, last_rows))

    def _remark_on_quota(self) -> str:
        quotas = [f"{flag(name)} {most}" for name, most in self.settings.quotas.items()]
        if not (quotas and (left := results.only_beyond_quota(self._database))):
            return ""
        cause = " and ".join(quotas) + (" have" if len(quotas) > 1 else " has")
        return f"{cause} left {counted(left, 'page')} unread. A higher number reads more."

    def close(self) -> None:
        if self._outbox:
            self._outbox.close()
        for _, output in self._outputs:
            output.close()


def _name(settings: Settings, database: Database) -> str:
    if path := path_of(settings):
        return seen_from(database.location, path)
    return "standard output, at the end" if format_of(settings) in WHOLE else "standard output"


def _as_shown(result: Hit | Row, output: Output) -> Hit | Row:
    if isinstance(result, Row) and result.kind == "item" and output.format != "jsonl":
        from longinus.extract.recipe import flat

        return Row("item", flat(result.values))
    return result
