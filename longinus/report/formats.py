"""Which format each output has, and whether it can be written."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from pathlib import Path

from longinus.model import UsageError
from longinus.settings import Settings

FOR_A_BUILD = ("sarif", "junit")
WHOLE = ("html", "xlsx", *FOR_A_BUILD)  # the formats that are written at the end, and cover every run of a hunt

_BY_EXTENSION = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".xlsx": "xlsx",
    ".sarif": "sarif",
    ".xml": "junit",
}
_NOT_WRITTEN = ".doc .docx .odt .rtf .pdf .xls .xlsm .xlsb .ods .numbers .ppt .pptx .odp .parquet".split()
_FOR_A_SPREADSHEET = (".tsv", ".tab", ".csv", ".xls")


def each_output(settings: Settings) -> list[Settings]:
    """The settings of each output by itself. Among several, --format is for those whose extension names none."""
    if len(settings.output) < 2:
        return [settings]
    alone = [replace(settings, output=(path,)) for path in settings.output]
    return [replace(each, format=_BY_EXTENSION.get(extension(each), each.format)) for each in alone]


def path_of(settings: Settings) -> str | None:
    """For the settings of one output. Standard output has no path."""
    return settings.output[0] if settings.output else None


def extension(settings: Settings) -> str:
    name = (path_of(settings) or "").lower()
    return ".sarif" if name.endswith(".sarif.json") else Path(name).suffix


def format_of(settings: Settings) -> str:
    if settings.urls_only:
        return "urls"
    return settings.format or _BY_EXTENSION.get(extension(settings), "text")


def comes_at_end(settings: Settings) -> bool:
    """Such an output covers every run of its hunt, and takes the place of the earlier file in one step."""
    return format_of(settings) in WHOLE or bool(settings.by and settings.output)


def shows_hits(settings: Settings) -> bool:
    """Whether an output has the hits although --by asks for rows. A report opens on its passages anyway."""
    format = format_of(settings)
    return (format == "html" and settings.by == "passage") or (format in FOR_A_BUILD and bool(settings.by))


def opens_in_a_spreadsheet(settings: Settings) -> bool:
    return extension(settings) in _FOR_A_SPREADSHEET


def on_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())


def check_outputs(settings: Settings, all_at_end: bool = False) -> None:
    """Refuses an output that cannot be written, before a hunt has spent its time."""
    for each in each_output(settings):
        if path := path_of(each):
            _check_name(each)
            _check_writable(Path(path), drafted=all_at_end or comes_at_end(each))
        elif format_of(each) == "xlsx" and (on_terminal() or not hasattr(sys.stdout, "buffer")):
            raise UsageError("A workbook cannot be shown here. Name a file for it: -o results.xlsx.")


def check_without_keywords(settings: Settings) -> None:
    if any(format_of(each) in FOR_A_BUILD for each in each_output(settings)):
        raise UsageError("SARIF and JUnit (.xml) tell of keywords, and there are none. Name the output .csv or .jsonl.")


def _check_name(settings: Settings) -> None:
    named = extension(settings)
    if named in _NOT_WRITTEN and not settings.format:
        raise UsageError(f"Longinus does not write {named} files. Name the output .xlsx, .csv, .html, .jsonl or .txt.")
    if settings.urls_only and named in (".xlsx", ".sarif", ".xml"):
        kind = "workbook" if named == ".xlsx" else f"{named} file"
        raise UsageError(f"-l writes plain lines, which are no {kind}. Leave it out, or name the output .txt.")


def _check_writable(path: Path, drafted: bool) -> None:
    """A file that is `drafted` is first written beside its place."""
    folder = os.path.dirname(os.path.realpath(path))
    may_add = os.path.isdir(folder) and os.access(folder, os.W_OK)
    try:
        may_write = os.access(path, os.W_OK) if path.exists() else may_add
        if path.is_dir() or not may_write or (drafted and path.is_file() and not may_add):
            raise UsageError(f"Cannot write the output {path}. Name a file in a folder that exists and may be written.")
        if path.is_file():
            path.open("ab").close()
    except OSError as error:  # Excel locks a file that it shows, which would otherwise fail the hunt at its end
        raise UsageError(f"Cannot write the output {path}: {error.strerror}. Close it, or name another.") from None
