"""Take the files out of a zip, a tar or a compressed file, within a limit on what they inflate to."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from longinus.extract.documents.blocks import InnerFile
from longinus.extract.documents.zipped import Package
from longinus.extract.formats import GZIP, is_tar
from longinus.model import Reason, Unreadable

MOST_FILES = 10_000
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    GZIP: gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def is_compressed(body: bytes) -> bool:
    return body.startswith(tuple(_COMPRESSIONS))


def inflated(body: bytes, most: int, used: int = 0) -> bytes:
    """The one file that a compressed one holds. Of the `most` bytes, other files have `used` some."""
    opened = next(function for start, function in _COMPRESSIONS.items() if body.startswith(start))
    try:
        inside: bytes = opened(io.BytesIO(body)).read(most - used + 1)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise Unreadable(Reason.UNSUPPORTED, f"the packed file is broken or cut short: {error}") from None
    _check(used + len(inside), 1, most)
    if is_compressed(inside):
        raise Unreadable(Reason.TOO_LARGE, "it is packed twice over")
    return inside


def files_in(body: bytes, most: int, is_wanted: Callable[[str], bool]) -> Iterator[InnerFile]:
    """Those of a zip or a tar file. An archive that is too large is refused before any is taken out."""

    def counts(name: str) -> bool:
        is_litter = name.startswith("__MACOSX/") or posixpath.basename(name) in ("", ".DS_Store", "Thumbs.db")
        return not is_litter and not posixpath.basename(name).startswith("._") and is_wanted(name)

    if not is_tar(body):
        package = Package(body)
        entries = [each for each in package.entries if counts(each.filename)]
        _check(sum(each.file_size for each in entries), len(entries), most)
        yield from (InnerFile(each.filename, package.unpack(each)) for each in entries)
        return
    try:
        with tarfile.open(fileobj=io.BytesIO(body), mode="r:") as archive:
            members = [each for each in archive if each.isfile() and counts(each.name)]
            _check(sum(each.size for each in members), len(members), most)
            for member in members:
                if file := archive.extractfile(member):
                    yield InnerFile(member.name.removeprefix("./"), file.read())
    except tarfile.TarError as error:
        raise Unreadable(Reason.UNSUPPORTED, f"the tar file is broken or cut short: {error}") from None


def _check(size: int, files: int, most: int) -> None:
    if size > most:
        raise Unreadable(Reason.TOO_LARGE, f"it unpacks to over {most / 2**20:g} MB; --max-size allows more")
    if files > MOST_FILES:
        raise Unreadable(Reason.TOO_LARGE, f"it holds more than {MOST_FILES:,} files")
