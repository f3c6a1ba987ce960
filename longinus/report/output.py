"""Where results go: standard output or a file. Lines are flushed as they come, and a report is written at the end."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from longinus.model import Hit, LonginusError, Row, Summary, UsageError
from longinus.report import lines
from longinus.settings import Settings
from longinus.store.location import Location, PostgresUrl

if TYPE_CHECKING:
    from longinus.query.keywords import Keyword
    from longinus.store.database import Database

_BY_EXTENSION = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
}
_LONGEST_LINE = 2**20


def format_of(settings: Settings) -> str:
    return settings.format or _BY_EXTENSION.get(Path(settings.output or "").suffix.lower(), "text")


def check_output(settings: Settings, save: Location | None) -> None:
    """Refuses an output file that would destroy one of the user's inputs, or that cannot be written."""
    if not settings.output:
        return
    path = Path(settings.output)
    named = (settings.keywords_file, settings.cookies, settings.seeds, settings.from_warc, settings.warc)
    inputs = [Path(each) for each in (save, *named) if each and not isinstance(each, PostgresUrl)]
    if any(_same_file(path, each) for each in inputs) or _is_database(path):
        raise UsageError(f"The output {path} would overwrite a save or an input. Pick another name.")
    needed = [path] if path.exists() else []
    if not path.exists() or (path.is_file() and format_of(settings) == "html"):  # a report is drafted beside it
        needed.append(path.resolve().parent)
    has_folder = path.exists() or path.resolve().parent.is_dir()
    if path.is_dir() or not has_folder or not all(os.access(each, os.W_OK) for each in needed):
        raise UsageError(f"Cannot write the output {path}. Name a file in a folder that exists and may be written.")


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
        self._format = "urls" if settings.urls_only else format_of(settings)
        self._line = _line_maker(self._format, columns, colour=not self._path and wants_colour())
        self._kept: list[Hit | Row] = []  # what a report cannot learn from the database
        self._file: BinaryIO | None = None
        # Windows adds its own carriage return. On a terminal, the progress display takes one to erase the line.
        self._line_end = "\n" if os.linesep != "\n" or _on_terminal() else "\r\n"
        with self._explained():
            continues = append and _holds_something(self._path)
            if self._path and self._format != "html":
                self._file = _reopen(self._path, self._format) if continues else open(self._path, "wb")  # noqa: SIM115
        # It goes out with the first result or at the end, where the caller is ready for a closed pipe.
        self._header = ""
        if self._format == "csv" and not continues:
            self._header = lines.BOM * bool(self._path) + lines.csv_header(columns)
        if self._file:
            self._emit("")

    def write(self, event: lines.Event) -> None:
        if self._format != "html":
            self._emit(self._line(event))
        elif isinstance(event, Row):
            self._kept.append(event)
        elif isinstance(event, Hit) and self._settings.watch:
            self._kept.append(replace(event, text="", _html=None))

    def finish(self, database: Database, keywords: Sequence[Keyword], summary: Summary) -> None:
        """Writes the summary line of JSON Lines, or the whole report."""
        if self._format != "html":
            self._emit(lines.json_line(summary) if self._format == "jsonl" else "")
            return
        from longinus.report.document import document
        from longinus.report.findings import Findings

        report = document(Findings(database, keywords, summary, self._settings, self._columns, self._kept))
        if self._path:
            with self._explained():
                _replace(Path(self._path), report.encode())
        else:
            self._emit(report)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # `write` has told of it
                self._file.close()
        else:
            with suppress(OSError, LonginusError):
                self._emit("")

    def _emit(self, text: str) -> None:
        text, self._header = self._header + text, ""
        if not text:
            return
        with self._explained():
            if self._file:
                self._file.write(text.encode())
                self._file.flush()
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
            where = self._path or "standard output"
            raise LonginusError(
                f"Could not write results to {where}: {error.strerror}. Free some space or name another file."
            ) from None


def _line_maker(format: str, columns: Sequence[str] | None, colour: bool) -> Callable[[lines.Event], str]:
    if format == "urls":
        return lines.UrlLines()
    if format == "jsonl":
        return lines.json_line
    if format == "csv":
        return partial(lines.csv_line, columns=columns)
    return lines.coloured_lines if colour and columns is None else partial(lines.text_line, columns=columns)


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


def _reopen(path: str, format: str) -> BinaryIO:
    file = open(path, "ab+")  # noqa: SIM115
    file.seek(max(file.tell() - _LONGEST_LINE, 0))
    if cut := file.read().rpartition(b"\n")[2]:  # by a crash or a full disk
        # A quote left open would swallow the rows that follow.
        file.write(b'"' * (cut.count(b'"') % 2) + b"\r\n" if format == "csv" else b"\n")
    return file


def _replace(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, and a failure leaves the old."""
    if path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(content)
        return
    path = path.resolve()
    draft = path.with_name(f".longinus-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
