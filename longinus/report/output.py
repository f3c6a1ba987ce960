"""One place where results go: standard output or a file.

Lines are flushed as they come, and a report is written at the end. A file that holds earlier results is left alone
until the hunt has something to put in their place.
"""

from __future__ import annotations

import errno
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, BinaryIO

from longinus.model import Hit, LonginusError, Page, Row, State, Summary
from longinus.report import files, lines
from longinus.report.formats import (
    FOR_A_BUILD,
    WHOLE,
    comes_at_end,
    format_of,
    on_terminal,
    opens_in_a_spreadsheet,
    path_of,
)
from longinus.report.relevance import listed_hits
from longinus.settings import Settings
from longinus.store import results
from longinus.store.spool import Spool

if TYPE_CHECKING:
    from longinus.query.keywords import Keyword
    from longinus.store.database import Database

_HELD_IN_MEMORY = 2**20  # bytes
_ADVICE: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space"),
    **dict.fromkeys((errno.EACCES, errno.EPERM), "Close it"),
}

log = logging.getLogger("longinus")


class Output:
    """With `columns`, the results are rows that have those keys. Without, they are hits, and rows for lost ones."""

    def __init__(
        self, settings: Settings, append: bool, columns: Sequence[str] | None = None, at_end: bool = False
    ) -> None:
        """`settings` name at most one file. It is written `at_end` if that is asked for, or if its kind needs it."""
        self._settings, self._columns, self.path = settings, columns, path_of(settings)
        self.format = format_of(settings)
        self.at_end = comes_at_end(settings) or (at_end and bool(self.path))
        self._line = _line_maker(settings, columns)
        # Windows adds its own carriage return. On a terminal, the progress display takes one to erase the line.
        self._line_end = "\n" if os.linesep != "\n" or on_terminal() else "\r\n"
        self._file: files.LineFile | None = None
        self._held = SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
        self._has_news = False
        self.failed = False
        was_filled = _holds_something(self.path)
        self.continues = append and was_filled and not self.at_end
        self._has_earlier = bool(self.path) and was_filled and not self.continues
        # It goes out with the first result or at the end, where the caller is ready for a closed pipe.
        self._header = ""
        if self.format == "csv" and not self.continues:
            self._header = (lines.BOM if self.path else "") + lines.csv_header(columns)
        if self.path and not (self.at_end or self._has_earlier):
            self._open(self.path)

    @property
    def shows_hits(self) -> bool:
        return self._columns is None

    @property
    def is_waiting(self) -> bool:
        """Whether it is a file of lines that still holds those of an earlier hunt."""
        return self._has_earlier and not self.at_end and not self._file

    def _open(self, path: str) -> None:
        with self._explained():
            file = self._file = files.LineFile(path, self.continues)
            if self.continues:
                file.end_last_line(self.format)
                # The file's own header says what its columns are, if an earlier release began it with fewer.
                if self.format == "csv" and "url" in (header := file.header()) and set(header) < set(lines.HIT_COLUMNS):
                    self._line = partial(lines.csv_line, columns=self._columns, hit_columns=header)
            self._held.seek(0)
            for line in self._held:
                file.write(line)
        self._emit("")

    def write(self, event: lines.Event) -> None:
        """A report or a workbook takes nothing here: `finish` gives it all its results."""
        if self.format in WHOLE:
            return
        self._has_news = self._has_news or _is_news(event)
        line = self._line(event)
        if line and self._has_news and self.path and self.is_waiting:
            self._open(self.path)
        self._emit(line)

    def sync(self) -> None:
        """Once this has returned, the lines so far are on disk."""
        with self._explained():
            if self._file:
                self._file.sync()
            elif not self.path and _holds_something(None):
                files.sync(sys.stdout.fileno())

    def finish(
        self,
        database: Database,
        keywords: Sequence[Keyword],
        summary: Summary,
        verdict: Sequence[str] = (),
        running: bool | None = None,
        rows: Iterable[Hit | Row] = (),
    ) -> None:
        """Writes all that comes at the end. `rows` are for a report or a workbook: its rows, or a watch's news."""
        rows = iter(rows if self.format in WHOLE else ())
        first = list(islice(rows, 1))
        has_news = self._has_news or summary.pages["read"] or summary.pages["partial"] or any(map(_is_news, first))
        if self._has_earlier and not has_news:
            log.warning("No page was read, so %s is left as it was.", self.path)
        elif self.format == "xlsx":
            self._write_workbook(database, summary, verdict, self._all(database, keywords, summary, chain(first, rows)))
        elif self.format in FOR_A_BUILD:
            from longinus.report.ci import alerts, junit, sarif

            told = self._all(database, keywords, summary, chain(first, rows))
            spell = sarif.sarif if self.format == "sarif" else junit.junit
            self._write_whole(spell(alerts.alerts(database, keywords, self._settings, summary, told), summary, verdict))
        elif self.format == "html":
            from longinus.report.document import document
            from longinus.report.findings import ReportContent

            with closing(Spool()) as spool:
                shown = (self._settings, self._columns, chain(first, rows))
                self._write_whole(document(ReportContent(database, keywords, summary, *shown, spool, running)))
        else:
            self._emit(lines.json_line(summary) if self.format == "jsonl" else "")
            self._release()

    def close(self) -> None:
        with suppress(OSError, LonginusError):  # `write` has told of it
            if self._file:
                self._file.close()
            elif not self.path:
                self._emit("")
        with suppress(OSError):
            self._held.close()

    def _all(
        self, database: Database, keywords: Sequence[Keyword], summary: Summary, rows: Iterable[Hit | Row]
    ) -> Iterable[Hit | Row]:
        """The results of every run. A hunt's hits are in the database, but for a watch's news."""
        if self._columns is None and not self._settings.tells_only_news:
            return chain(listed_hits(database, keywords, self._settings, summary.hits), rows)
        return rows

    def _write_whole(self, pieces: Iterable[str]) -> None:
        with self._explained():  # the pieces may come from temporary files
            for piece in pieces:
                self._emit(piece)
        self._release()

    def _write_workbook(
        self, database: Database, summary: Summary, verdict: Sequence[str], rows: Iterable[Hit | Row]
    ) -> None:
        from longinus.report.sheets import Sheets

        with self._explained(), closing(Sheets(self._columns)) as sheets:
            for row in rows:
                sheets.add(row)
            with self._whole_file() as file:
                sheets.save(file, verdict, summary, results.lost_seeds(database))

    def _release(self) -> None:
        """Puts what was held back in the place of the earlier file."""
        if self.path and self.at_end:
            with self._explained(), self._whole_file() as file:
                self._held.seek(0)
                shutil.copyfileobj(self._held, file)
        elif self.path and self.is_waiting:
            self._open(self.path)
        self.sync()

    @contextmanager
    def _whole_file(self) -> Iterator[BinaryIO]:
        if self.path:
            with files.replacing(Path(self.path)) as file:
                yield file
        else:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()

    def _emit(self, text: str) -> None:
        text, self._header = self._header + text, ""
        if not text:
            return
        with self._explained():
            if self._file:
                self._file.write(text.encode())
            elif self.path:
                self._held.write(text.encode())
            else:
                # Looked up each time, since the progress display stands in for it while it runs.
                print(text.replace("\r\n", self._line_end), end="", flush=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            if error.errno == errno.EINVAL and not self.path:  # as Windows tells of a closed pipe
                raise BrokenPipeError from None
            self.failed = True
            where = self.path or "standard output"
            advice = _ADVICE.get(error.errno, "Check the path")
            raise LonginusError(
                f"Could not write results to {where}: {error.strerror}. {advice} or name another file."
            ) from None


def _is_news(event: lines.Event) -> bool:
    """Whether it shows that a site has answered. A list of sites has its rows even if all of them are down."""
    if isinstance(event, Page):
        return event.state in (State.READ, State.PARTIAL)
    is_unchecked = isinstance(event, Row) and event.kind == "passage" and event.values.get("status") == "not checked"
    return isinstance(event, Hit) or (event.kind not in ("seed", lines.NOT_CHECKED) and not is_unchecked)


def _line_maker(settings: Settings, columns: Sequence[str] | None) -> Callable[[lines.Event], str]:
    format = format_of(settings)
    if format == "jsonl":
        return lines.json_line
    if format == "csv":
        return partial(lines.csv_line, columns=columns)
    text = lines.coloured_lines if not settings.output and wants_colour() else lines.text_line
    line: Callable[[lines.Event], str] = lines.UrlLines() if format == "urls" else partial(text, columns=columns)
    return (lambda event: lines.tsv_line(line(event))) if opens_in_a_spreadsheet(settings) else line


def wants_colour() -> bool:
    return on_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _holds_something(path: str | None) -> bool:
    """Without a path, whether standard output is a file with something in it, as after `>>`."""
    with suppress(OSError, ValueError, AttributeError):
        target = path or sys.stdout.fileno()
        return os.path.isfile(target) and os.path.getsize(target) > 0
    return False
