"""The folder that an export writes to, and its record of which files there are an export's own."""

from __future__ import annotations

import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from longinus.export.names import folded
from longinus.model import LonginusError
from longinus.store.database import sqlite_fault

RECORD = ".longinus-export"

# With no journal there is no second file, and the lock is held from the first write to the end.
_OPENING = """
PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS files (folded TEXT PRIMARY KEY, path TEXT NOT NULL, owner TEXT NOT NULL);
COMMIT;
CREATE TEMP TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


@contextmanager
def open_target(path: Path) -> Iterator[Target]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        root = path.resolve()
        _refuse_link(root / RECORD)
        with closing(sqlite3.connect(root / RECORD, 0, isolation_level=None)) as record:
            _prepare(record, root)
            yield Target(root, record)
    except OSError as error:
        why = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise LonginusError(f"Cannot write {error.filename or path}: {why}. Export to another folder.") from None


def _prepare(record: sqlite3.Connection, root: Path) -> None:
    try:
        record.executescript(_OPENING)
    except sqlite3.Error as error:
        why = "another export is writing there" if sqlite_fault(error) == "BUSY" else error
        raise LonginusError(f"Cannot use {root / RECORD}: {why}. Export to another folder.") from None


class Target:
    """For one thread."""

    def __init__(self, root: Path, record: sqlite3.Connection) -> None:
        self._root, self._record = root, record

    def claim(self, owner: str, paths: Sequence[str]) -> str:
        """The path that `owner` has had before, else the first of `paths` that is neither taken nor a foreign file."""
        holders = [self._ask("SELECT path, owner FROM files WHERE folded = ?", folded(path)) for path in paths]
        for path, holder in zip(paths, holders, strict=True):
            if holder == (path, owner):
                return path
        for path, holder in zip(paths, holders, strict=True):
            if not holder and not os.path.lexists(self._root / path):
                self._ask("INSERT INTO files VALUES (?, ?, ?)", folded(path), path, owner)
                return path
        raise LonginusError(f"{self._root / paths[-1]} is in the way. Move it, or export to another folder.")

    def write(self, path: str, content: bytes | Iterable[str]) -> None:
        """`path` is one that `claim` gave. The file is replaced, so that no link in its place is written through."""
        folder = self._root
        for name in path.split("/")[:-1]:
            folder /= name
            _refuse_link(folder)
            folder.mkdir(exist_ok=True)
        draft = folder / f".{secrets.token_hex(8)}.tmp"
        try:
            with draft.open("xb") as file:
                file.writelines([content] if isinstance(content, bytes) else map(_encoded, content))
            draft.replace(self._root / path)
        finally:
            draft.unlink(missing_ok=True)

    def note(self, key: str, value: str) -> None:
        """For this export only. On disk, since there may be millions."""
        self._ask("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, value)

    def noted(self, key: str) -> str | None:
        row = self._ask("SELECT value FROM notes WHERE key = ?", key)
        return row[0] if row else None

    def _ask(self, sql: str, *parameters: str) -> tuple[str, ...] | None:
        try:
            row: tuple[str, ...] | None = self._record.execute(sql, parameters).fetchone()
        except sqlite3.Error as error:  # else it would be taken for a fault of the save
            raise LonginusError(f"Cannot use {self._root / RECORD}: {error}. Export to another folder.") from None
        return row


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _refuse_link(path: Path) -> None:
    # A junction on Windows is no symlink, but it resolves to somewhere else too.
    if path.is_symlink() or folded(str(path.resolve())) != folded(str(path)):
        raise LonginusError(f"{path} is a link, and an export writes through none. Export to another folder.")
