"""Finds the records of a WARC file.

warcio's own iterator refuses a file that is gzipped as a whole, and takes one that is cut for one that has ended.
"""

from __future__ import annotations

import importlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from longinus.model import LonginusError, how_to_install

GZIP = b"\x1f\x8b\x08"
_CHUNK = 2**16


def warcio(module: str) -> Any:
    try:
        return importlib.import_module(f"warcio.{module}")
    except ImportError:
        raise LonginusError(f"Archives need warcio, which is not installed. {how_to_install('warc')}") from None


class Damaged(Exception):
    """`torn`: the file just ends. `offset`: where in the file the bad part starts, if it can be cut off there."""

    def __init__(self, torn: bool, offset: int | None) -> None:
        super().__init__(torn, offset)
        self.torn, self.offset = torn, offset


@dataclass(frozen=True)
class Record:
    headers: Any  # warcio's, with `get(name, default)`
    length: int
    offset: int | None  # where a new `Reader` finds it; None inside a gzip member

    @property
    def kind(self) -> str:
        return str(self.headers.get("WARC-Type", "")).lower()

    @property
    def target(self) -> str:
        return str(self.headers.get("WARC-Target-URI", "")).strip("<>")  # wget writes brackets


class _Inflater(io.RawIOBase):
    """Gzip members as one stream. It never reads into a member before that is asked for."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._input, self._position = file, b"", 0
        self._zlib = zlib.decompressobj(31)
        self.member = (0, file.tell())  # where the current one starts, in the stream and in the file

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        while True:
            given = self._input = self._input or self._file.read(_CHUNK)
            if self._zlib.eof:
                if not given:
                    return 0
                self._zlib, self.member = zlib.decompressobj(31), (self._position, self._file.tell() - len(given))
            data = self._zlib.decompress(given, len(buffer))
            self._input = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
            if data:
                buffer[: len(data)] = data
                self._position += len(data)
                return len(data)
            if not given:
                raise EOFError


class Reader:
    """The records from where `file` stands. Every method may raise `Damaged`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._parser = warcio("statusandheaders").StatusAndHeadersParser([], verify=False)
        self._offset: int | None = file.tell()
        gzipped = file.read(2) == GZIP[:2]
        file.seek(self._offset)
        self._inflater = _Inflater(file) if gzipped else None
        self._stream: Any = io.BufferedReader(self._inflater) if self._inflater else file
        self._left = 0  # of the current record's block
        self._end = 0  # of the last whole record

    def __iter__(self) -> Iterator[Record]:
        first = True
        while True:
            with self._watch():
                record = self._next(first)
            if not record:
                return
            yield record
            self.skip()
            first = False

    def read(self, most: int) -> bytes:
        """More of the current record's block."""
        with self._watch():
            data: bytes = self._stream.read(wanted := min(most, self._left))
            if len(data) < wanted:
                raise EOFError
        self._left -= len(data)
        return data

    def skip(self) -> None:
        while self.read(2**20):
            pass
        with self._watch():
            # Anything but a blank line or the next record shows that this one's length is wrong.
            if self._stream.peek(1)[:1] not in b"\r\nW":
                raise Damaged(False, self._offset)

    def _next(self, first: bool) -> Record | None:
        blanks = 0
        while (line := self._stream.readline(100)) and not line.strip():
            blanks += line.endswith(b"\n")
        if not line:
            if not first and blanks < 2:
                raise EOFError
            return None
        start = self._stream.tell() - len(line)
        position, offset = self._inflater.member if self._inflater else (start, start)
        self._offset = offset if position == start else None
        if not line.startswith(b"WARC/"):
            raise Damaged(b"WARC/".startswith(line), self._offset)
        headers = self._parser.parse(self._stream, line)
        length = headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            raise Damaged(not self._stream.read(1), self._offset)
        self._left = int(length)
        self._end = self._stream.tell() + self._left
        return Record(headers, self._left, self._offset)

    @contextmanager
    def _watch(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error) as error:
            position, offset = self._inflater.member if self._inflater else (-1, 0)
            raise Damaged(isinstance(error, EOFError), offset if position >= self._end else self._offset) from None
