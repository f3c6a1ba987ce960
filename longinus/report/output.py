"""Where results go: standard output or a file, flushed as they come."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from longinus.model import LonginusError
from longinus.report import lines
from longinus.settings import Settings

_BY_EXTENSION = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}


def check_output(settings: Settings, save: Path | None) -> None:
    """Refuses an output file that would destroy one of the user's inputs."""
    if not settings.output:
        return
    path = Path(settings.output)
    inputs = {Path(each).resolve() for each in (save, settings.keywords_file, settings.cookies) if each}
    is_save = False
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                is_save = file.read(15) == b"SQLite format 3"
    if is_save or path.resolve() in inputs:
        raise ValueError(f"The output {path} would overwrite a save or an input. Pick another name.")
    if path.is_dir() or not os.access(path if path.exists() else path.absolute().parent, os.W_OK):
        raise ValueError(f"Cannot write the output {path}. Name a file in a folder that exists and may be written.")


class Output:
    def __init__(self, settings: Settings, append: bool) -> None:
        self._path = settings.output
        self._format = settings.format or _BY_EXTENSION.get(Path(self._path or "").suffix.lower(), "text")
        self._line: Callable[[lines.Event], str] = lines.text_line
        if settings.urls_only:
            self._line = lines.UrlLines()
        elif self._format == "jsonl":
            self._line = lines.json_line
        elif not self._path and wants_colour():
            self._line = lines.coloured_lines
        try:
            self._file = _open(self._path, append) if self._path else None
        except OSError as error:
            raise self._failure(error) from None

    def write(self, event: lines.Event) -> None:
        if not (line := self._line(event)):
            return
        try:
            if self._file:
                self._file.write(line.encode())
                self._file.flush()
            else:
                # Looked up each time, since the progress display stands in for it while it runs.
                sys.stdout.write(line)
                sys.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise self._failure(error) from None

    def _failure(self, error: OSError) -> LonginusError:
        where = self._path or "standard output"
        return LonginusError(
            f"Could not write results to {where}: {error.strerror}. Free some space or name another file."
        )

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # `write` has told of it
                self._file.close()


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _open(path: str, append: bool) -> BinaryIO:
    if not (append and Path(path).is_file()):
        return open(path, "wb")
    file = open(path, "ab+")  # noqa: SIM115
    if file.tell():
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":  # a crash or a full disk cut the last line short
            file.write(b"\n")
    return file
