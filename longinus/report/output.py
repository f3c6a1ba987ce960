"""Where results go: standard output or a file. Lines are flushed as they come, and a report is written at the end."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from longinus.model import Hit, LonginusError, Page, Row, Summary, UsageError
from longinus.report import lines
from longinus.report.files import LineFile, replacing
from longinus.settings import Settings
from longinus.store import queries, results
from longinus.store.location import Location, PostgresUrl

if TYPE_CHECKING:
    from longinus.query.keywords import Keyword
    from longinus.report.sheets import Sheets
    from longinus.store.database import Database

WHOLE = ("html", "xlsx")  # the formats that are written at the end, and cover every run of a hunt

_BY_EXTENSION = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".xlsx": "xlsx",
}
_NOT_WRITTEN = ".doc .docx .odt .rtf .pdf .xls .xlsm .xlsb .ods .numbers .ppt .pptx .odp .parquet".split()


def format_of(settings: Settings) -> str:
    if settings.urls_only:
        return "urls"
    return settings.format or _BY_EXTENSION.get(Path(settings.output or "").suffix.lower(), "text")


def check_output(settings: Settings, save: Location | None) -> None:
    """Refuses an output file that would destroy one of the user's inputs, or that cannot be written."""
    if not settings.output:
        if format_of(settings) == "xlsx" and (_on_terminal() or not hasattr(sys.stdout, "buffer")):
            raise UsageError("A workbook cannot be shown here. Name a file for it: -o results.xlsx.")
        return
    path = Path(settings.output)
    if not settings.format and path.suffix.lower() in _NOT_WRITTEN:
        raise UsageError(
            f"Longinus does not write {path.suffix} files. Name the output .xlsx, .csv, .html, .jsonl or .txt."
        )
    named = (settings.keywords_file, settings.cookies, settings.seeds, settings.from_warc, settings.warc)
    inputs = [Path(each) for each in (save, *named) if each and not isinstance(each, PostgresUrl)]
    if any(_same_file(path, each) for each in inputs) or _is_database(path):
        raise UsageError(f"The output {path} would overwrite a save or an input. Pick another name.")
    if settings.urls_only and not settings.format and path.suffix.lower() == ".xlsx":
        raise UsageError("-l writes plain lines, which are no workbook. Leave it out, or name the output .txt.")
    needed = [path] if path.exists() else []
    if not path.exists() or (path.is_file() and format_of(settings) in WHOLE):  # it is drafted beside it
        needed.append(path.resolve().parent)
    has_folder = path.exists() or path.resolve().parent.is_dir()
    if path.is_dir() or not has_folder or not all(os.access(each, os.W_OK) for each in needed):
        raise UsageError(f"Cannot write the output {path}. Name a file in a folder that exists and may be written.")
    try:
        if path.is_file():
            path.open("ab").close()
    except OSError as error:  # Excel locks a file that it shows, which would otherwise fail the hunt at its end
        raise UsageError(f"Cannot write the output {path}: {error.strerror}. Close it, or name another.") from None


def _same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def _is_database(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(15) == b"SQLite format 3"
    return False


class Output:
    """With `columns`, the results are rows that have those keys. Without, they are hits, and rows for lost ones."""

    def __init__(self, settings: Settings, append: bool, columns: Sequence[str] | None = None) -> None:
        self._settings, self._columns, self._path = settings, columns, settings.output
        self._format = format_of(settings)
        self._line = _line_maker(self._format, columns, colour=not self._path and wants_colour())
        self._kept: list[Hit | Row] = []  # what a report cannot learn from the database
        self._file: LineFile | None = None
        self._sheets: Sheets | None = None
        # Windows adds its own carriage return. On a terminal, the progress display takes one to erase the line.
        self._line_end = "\n" if os.linesep != "\n" or _on_terminal() else "\r\n"
        with self._explained():
            continues = append and _holds_something(self._path)
            if self._format == "xlsx":
                from longinus.report import sheets

                self._sheets = sheets.Sheets(columns)
            elif self._path and self._format != "html":
                self._file = LineFile(self._path, continues)
                if continues:
                    self._go_on_in(self._file)
        # It goes out with the first result or at the end, where the caller is ready for a closed pipe.
        self._header = ""
        if self._format == "csv" and not continues:
            self._header = lines.BOM * bool(self._path) + lines.csv_header(columns)
        if self._file:
            self._emit("")

    def _go_on_in(self, file: LineFile) -> None:
        file.end_last_line(self._format)
        # One that an earlier version began has fewer columns.
        if self._format == "csv" and "url" in (header := file.header()) and set(header) < set(lines.HIT_COLUMNS):
            self._line = partial(lines.csv_line, columns=self._columns, hit_columns=header)

    def write(self, event: lines.Event) -> None:
        if self._format not in WHOLE:
            self._emit(self._line(event))
        elif isinstance(event, Page) or (isinstance(event, Hit) and not self._settings.watch):
            return
        elif self._sheets:
            with self._explained():
                self._sheets.add(event)
        elif isinstance(event, Hit):
            self._kept.append(replace(event, text="", _html=None))
        elif event.kind != "passage":
            self._kept.append(event)

    def finish(
        self,
        database: Database,
        keywords: Sequence[Keyword],
        summary: Summary,
        verdict: Sequence[str] = (),
        running: bool | None = None,
    ) -> None:
        """Writes the summary line of JSON Lines, or the whole report or workbook."""
        if self._sheets:
            has_hits = self._columns is None and not self._settings.watch
            with self._explained():
                for hit in queries.hits(database, keywords, summary.hits) if has_hits else ():
                    self._sheets.add(hit)
                with self._whole_file() as file:
                    self._sheets.save(file, verdict, summary, results.lost_seeds(database))
        elif self._format == "html":
            from longinus.report.document import document
            from longinus.report.findings import ReportContent

            report = document(
                ReportContent(database, keywords, summary, self._settings, self._columns, self._kept, running)
            )
            if not self._path:
                return self._emit(report)
            with self._explained(), self._whole_file() as file:
                file.write(report.encode())
        else:
            self._emit(lines.json_line(summary) if self._format == "jsonl" else "")

    def close(self) -> None:
        with suppress(OSError, LonginusError):  # `write` has told of it
            if opened := self._file or self._sheets:
                opened.close()
            else:
                self._emit("")

    @contextmanager
    def _whole_file(self) -> Iterator[BinaryIO]:
        if self._path:
            with replacing(Path(self._path)) as file:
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
            if error.errno == errno.EINVAL and not self._path:  # as Windows tells of a closed pipe
                raise BrokenPipeError from None
            where = self._path or "standard output"
            advice = "Close it" if isinstance(error, PermissionError) else "Free some space"
            raise LonginusError(
                f"Could not write results to {where}: {error.strerror}. {advice} or name another file."
            ) from None


def _line_maker(format: str, columns: Sequence[str] | None, colour: bool) -> Callable[[lines.Event], str]:
    if format == "urls":
        return lines.UrlLines()
    if format == "jsonl":
        return lines.json_line
    if format == "csv":
        return partial(lines.csv_line, columns=columns)
    return partial(lines.coloured_lines if colour else lines.text_line, columns=columns)


def _on_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())


def wants_colour() -> bool:
    return _on_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _holds_something(path: str | None) -> bool:
    """Without a path, whether standard output is a file with something in it, as after `>>`."""
    with suppress(OSError, ValueError, AttributeError):
        target = path or sys.stdout.fileno()
        return os.path.isfile(target) and os.path.getsize(target) > 0
    return False
