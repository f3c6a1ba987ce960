"""What a save remembers of its hunt's files: those that it read, its archive, and its folder of screenshots.

A save may come from somebody else, so no path in it is taken on trust. An input is only ever refused as an output. An
archive is added to only if it has the random id that the save knows, and a folder only if it is one of screenshots.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from longinus.run.files import SCREENSHOT
from longinus.settings import Settings
from longinus.store.database import Database, damaged
from longinus.store.location import Location


@dataclass(frozen=True)
class RememberedFiles:
    inputs: tuple[str, ...] = ()
    found: dict[str, str] = field(default_factory=dict)  # by option, the paths that the hunt may go on writing to
    lost: dict[str, str] = field(default_factory=dict)  # by option, those that are gone or are not the hunt's


def remember(database: Database, settings: Settings, inputs: Iterable[str]) -> None:
    """The archive must have been begun."""
    save = database.location
    written = {name: _names(path, save) for name in ("warc", "screenshots") if (path := getattr(settings, name))}
    read = {*_saved_names(database, "inputs"), *(name for path in inputs for name in _names(path, save))}
    database.set("files", written | {"inputs": sorted(read)})
    database.set("archive_id", _archive_id(settings.warc) if settings.warc else None)


def recall(database: Database) -> RememberedFiles:
    found, lost, known_id = {}, {}, database.get("archive_id")
    checks = {"warc": lambda path: known_id and _archive_id(path) == known_id, "screenshots": _is_for_screenshots}
    for name, is_its_own in checks.items():
        paths = _paths(database, name)
        if own := next(filter(is_its_own, paths), None):
            found[name] = own
        elif paths:
            lost[name] = paths[-1]
    return RememberedFiles(tuple(filter(os.path.exists, _paths(database, "inputs"))), found, lost)


def seen_from(save: Location | None, path: str) -> str:
    """A name for a file that stays the same if it is moved together with the save."""
    with suppress(ValueError):  # it is on another drive
        if isinstance(save, Path):
            return os.path.relpath(os.path.realpath(path), os.path.dirname(os.path.realpath(save)))
    return os.path.realpath(path)


def _names(path: str, save: Location | None) -> list[str]:
    """The save may be moved with its files, or without them."""
    return [seen_from(save, path), os.path.realpath(path)]


def _saved_names(database: Database, key: str) -> list[str]:
    files = database.get("files", {})
    names = files.get(key, []) if isinstance(files, dict) else None
    if not isinstance(names, list) or not all(isinstance(name, str) and "\0" not in name for name in names):
        raise damaged(database.location, "the names of its files cannot be read")
    return names


def _paths(database: Database, key: str) -> list[str]:
    save = database.location
    folder = os.path.dirname(os.path.realpath(save)) if isinstance(save, Path) else ""
    return [os.path.realpath(os.path.join(folder, name)) for name in _saved_names(database, key)]


def _archive_id(path: str) -> str | None:
    from longinus.archive.warc_write import archive_id

    return archive_id(path)


def _is_for_screenshots(path: str) -> bool:
    """It has some already, or nothing else, or it is the folder in which the user works."""
    with suppress(OSError):
        names = os.listdir(path)
        return not names or any(map(SCREENSHOT.fullmatch, names)) or os.path.samefile(path, os.curdir)
    return False
