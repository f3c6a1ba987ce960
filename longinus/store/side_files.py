"""The files that stand beside a save while it is in use.

SQLite writes over and removes whatever has such a name. So a save is not opened while another file has one.
"""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from pathlib import Path

from longinus.model import LonginusError

_SUFFIXES = ("-wal", "-shm", "-journal", "-lock")
# How SQLite starts each. A journal starts with zeros until it is synced, and a lock stays empty.
_STARTS = {
    "-wal": (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83"),
    "-shm": (b"\x18\xe2\x2d\x00", b"\x00\x2d\xe2\x18", bytes(3)),
    "-journal": (b"\xd9\xd5\x05\xf9", bytes(8)),
}


def side_files(save: Path) -> list[Path]:
    return [Path(os.path.realpath(save) + suffix) for suffix in _SUFFIXES]


def is_database(path: str | Path) -> bool:
    return _start(path).startswith(b"SQLite format 3")


def database_beside(path: str | Path) -> str | None:
    """The database that needs this name for a side file, if there is one."""
    name = os.path.realpath(path)
    owners = (name.removesuffix(suffix) for suffix in _SUFFIXES if name.endswith(suffix))
    return next(filter(is_database, owners), None)


def check_side_files(save: Path) -> None:
    name = os.path.realpath(save)
    for suffix in _SUFFIXES:
        with suppress(OSError):  # there is none, or SQLite cannot use it either and will say so
            if _is_foreign(name, suffix):
                raise LonginusError(
                    f"The save {save} needs the name {name}{suffix} while it is in use, and another file has it. "
                    "Rename one of the two."
                )


def _is_foreign(save: str, suffix: str) -> bool:
    path = Path(save + suffix)
    if not stat.S_ISREG((status := path.lstat()).st_mode):
        return True
    if status.st_size == 0:
        return False
    # To open and close one of these two would drop the locks that a hunt in this process has on it.
    if suffix == "-lock":
        return True
    if suffix == "-shm" and os.path.exists(f"{save}-wal"):
        return False
    with path.open("rb") as file:
        start = file.read(8)
    return bool(start) and not start.startswith(_STARTS[suffix])


def _start(path: str | Path) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(16)
    return b""
