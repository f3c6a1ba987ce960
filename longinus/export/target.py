"""The folder that an export writes to. It overwrites only the files that an earlier export wrote."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from longinus.export.names import folded
from longinus.model import LonginusError
from longinus.store.manifest import Manifest

RECORD = ".longinus-export"


@contextmanager
def open_target(path: Path) -> Iterator[Target]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        root = path.resolve()
        _refuse_link(root / RECORD)
        with closing(Target(root)) as target:
            yield target
    except OSError as error:
        why = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise LonginusError(f"Cannot write {error.filename or path}: {why}. Export to another folder.") from None


class Target(Manifest):
    def __init__(self, root: Path) -> None:
        super().__init__(root / RECORD)
        self._root = root

    def claim(self, owner: str, paths: Sequence[str]) -> str:
        """The path that `owner` has had before, else the first of `paths` that is neither taken nor a foreign file."""
        holders = [self.holder(folded(path)) for path in paths]
        for path, holder in zip(paths, holders, strict=True):
            if holder == (path, owner):
                return path
        for path, holder in zip(paths, holders, strict=True):
            if not holder and not os.path.lexists(self._root / path):
                self.add(folded(path), path, owner)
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


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _refuse_link(path: Path) -> None:
    # A junction on Windows is no symlink, but it resolves to somewhere else too.
    if path.is_symlink() or folded(str(path.resolve())) != folded(str(path)):
        raise LonginusError(f"{path} is a link, and an export writes through none. Export to another folder.")
