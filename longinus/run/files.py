"""The files that a run reads and those that it writes. No file may be both, under any of its names."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from longinus.model import UsageError
from longinus.report.recognise import holds_results
from longinus.settings import Settings
from longinus.store.location import Location
from longinus.store.side_files import database_beside, is_database, side_files
from longinus.web.folder import Folders

SCREENSHOT = re.compile(r"[\da-f]{24}\.png")  # named for its hit's id
_READ = ("keywords_file", "seeds", "cookies", "config", "baseline", "from_warc", "browser", "driver")


class WrittenFile(NamedTuple):
    role: str  # as an error names it
    path: str


def inputs_of(settings: Settings) -> list[str]:
    return [os.path.abspath(path) for name in _READ if (path := getattr(settings, name))]


def check_files(settings: Settings, save: Location | None, folders: Sequence[str], inputs: Sequence[str]) -> None:
    """`inputs` are those that `settings` do not name, such as a recipe, or the seeds file of a saved hunt."""
    used = {key: f"the input {path}" for path in (*inputs_of(settings), *inputs, *folders) for key in _keys(path)}
    for role, path in _written(settings, save):
        if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
            continue  # a pipe or a device holds nothing that could be lost
        if other := next((used[key] for key in _keys(path) if key in used), None):
            raise UsageError(f"The {role} {path} would overwrite {other}. Pick another name.")
        used |= dict.fromkeys(_keys(path), f"the {role} {path}")
    for path in filter(None, (*settings.output, settings.warc)):
        if is_database(path) or database_beside(path):
            raise UsageError(f"{path} would overwrite a save, or a file that a save needs. Pick another name.")
    for path in settings.output if folders else ():
        if os.path.isfile(path) and not holds_results(Path(path), settings.base) and _is_in(folders, path, settings):
            raise UsageError(f"The output {path} would overwrite a file of the hunted folder. Pick another name.")


class OwnFiles:
    """What a run writes, so that a hunt in a folder does not find its own results there."""

    def __init__(self, settings: Settings, save: Location | None, also: Sequence[str] = ()) -> None:
        paths = (*(each.path for each in _written(settings, save)), *also, *filter(None, [settings.baseline]))
        self._keys = {key for path in paths for key in _keys(path)}
        for stream in (sys.stdout, sys.stderr):  # the shell may have sent them to a file
            with suppress(OSError, ValueError, AttributeError):
                status = os.fstat(stream.fileno())
                self._keys.add((status.st_dev, status.st_ino))
        self._screenshots = _keys(settings.screenshots) if settings.screenshots else set()

    def __contains__(self, file: object) -> bool:
        assert isinstance(file, Path)
        if SCREENSHOT.fullmatch(file.name) and self._screenshots & _keys(file.parent):
            return True
        return bool(self._keys & _keys(file))


def _written(settings: Settings, save: Location | None) -> Iterator[WrittenFile]:
    if isinstance(save, Path):
        yield WrittenFile("save", str(save))
        yield from (WrittenFile("save's side file", str(path)) for path in side_files(save))
    if settings.warc:
        yield WrittenFile("archive", settings.warc)
    yield from (WrittenFile("output", path) for path in settings.output)


def _keys(path: str | Path) -> set[object]:
    """Two names of one file have a key in common: through links, or on a disk that ignores letter case."""
    keys: set[object] = {os.path.normcase(os.path.realpath(path))}
    with suppress(OSError):
        if (status := os.stat(path)).st_ino:  # some network drives give 0 for every file
            keys.add((status.st_dev, status.st_ino))
    return keys


def _is_in(folders: Sequence[str], path: str, settings: Settings) -> bool:
    keys = _keys(path)
    return any(keys & _keys(file) for folder in Folders(folders, settings).all for file in folder.files())
