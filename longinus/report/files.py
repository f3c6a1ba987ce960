"""Files of results that hold only whole lines, or a whole report, whenever a hunt fails."""

from __future__ import annotations

import csv
import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

_LONGEST_LINE = 2**20


class LineFile:
    def __init__(self, path: str, append: bool) -> None:
        self._file = open(path, "ab+" if append else "wb", buffering=0)  # noqa: SIM115
        self._unsynced = False

    def write(self, lines: bytes) -> None:
        """If the disk is full, what fitted of them is taken back."""
        written, self._unsynced = 0, True
        try:
            while written < len(lines):
                written += self._file.write(lines[written:])
        except OSError:
            with suppress(OSError):  # it is a pipe or a device
                self._file.truncate(self._file.seek(-written, os.SEEK_CUR))
            raise

    def sync(self) -> None:
        """What has been written then survives a loss of power."""
        if self._unsynced:
            sync(self._file.fileno())
            self._unsynced = False

    def header(self) -> list[str]:
        self._file.seek(0)
        first = self._file.read(_LONGEST_LINE).partition(b"\n")[0].decode("utf-8-sig", "replace")
        with suppress(csv.Error):
            return next(csv.reader([first]), [])
        return []

    def end_last_line(self, format: str) -> None:
        """A crash may have cut it short. Its result then counts as not delivered, and is written again."""
        size, cut = self._file.seek(0, os.SEEK_END), b""
        while len(cut) < size and b"\n" not in cut:
            start = self._file.seek(max(size - len(cut) - _LONGEST_LINE, 0))
            cut = self._file.read(size - len(cut) - start) + cut
        if not (cut := cut.rpartition(b"\n")[2]):
            return
        if self._is_half(cut, format):
            self._file.truncate(size - len(cut))
        else:
            self.write(b"\r\n" if format == "csv" else b"\n")

    def close(self) -> None:
        self._file.close()

    def _is_half(self, line: bytes, format: str) -> bool:
        """A whole line that only lacks its end, as an editor may leave it, is not."""
        try:
            if format == "jsonl" and line.startswith(b"{"):
                json.loads(line)
            elif format == "csv":
                return len(next(csv.reader([line.decode("utf-8-sig")], strict=True), ())) < len(self.header())
        except (ValueError, csv.Error):
            return True
        return False


def sync(descriptor: int) -> None:
    if stat.S_ISREG(os.fstat(descriptor).st_mode):  # a pipe or a terminal has no disk
        os.fsync(descriptor)


@contextmanager
def replacing(path: Path, is_private: bool = False) -> Iterator[BinaryIO]:
    """A reader sees the old file or the new one, and a failure leaves the old. A private one is its owner's alone."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    stem = f".longinus-draft-{sha256(os.fsencode(path.name)).hexdigest()[:12]}"
    for leftover in path.parent.glob(f"{stem}-*"):  # of a run that was killed while it wrote this file
        with suppress(OSError):
            leftover.unlink()
    draft = path.with_name(f"{stem}-{os.urandom(6).hex()}")
    try:
        draft.touch(0o600 if is_private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            if not is_private:
                with suppress(OSError):
                    shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Until then, a loss of power could bring the old file back."""
    with suppress(OSError):  # Windows and some network drives cannot do it
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
