"""Finds the records of a WARC file, which warcio then parses.

warcio's own iterator refuses a file that is gzipped as a whole, and takes one that is cut or corrupt for one that has
ended.
"""

from __future__ import annotations

import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader

GZIP = b"\x1f\x8b\x08"
_CHUNK = 2**16
_LOADER = ArcWarcRecordLoader()

logging.getLogger("warcio").addHandler(logging.NullHandler())  # or it prints a line for each URL that has a space


class Damaged(Exception):
    """`truncated`: the file just ends. `offset`: where in the file the bad part starts, if it can be cut off there."""

    def __init__(self, truncated: bool, offset: int | None) -> None:
        super().__init__(truncated, offset)
        self.truncated, self.offset = truncated, offset


class _GzipStream(io.RawIOBase):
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


class RecordReader:
    """The records from where `file` stands. Every method may raise `Damaged`."""

    def __init__(self, file: IO[bytes]) -> None:
        self.offset: int | None = file.tell()  # where a new reader finds this record; None inside a gzip member
        gzipped = file.read(2) == GZIP[:2]
        file.seek(self.offset)
        self._gzip = _GzipStream(file) if gzipped else None
        self._stream: Any = io.BufferedReader(self._gzip) if self._gzip else file
        self._end = 0  # of the current record's block

    def __iter__(self) -> Iterator[ArcWarcRecord]:
        while record := self._next():
            yield record
            self.skip()

    def read(self, most: int) -> bytes:
        """More of the current record's block."""
        with self._reporting_damage():
            data: bytes = self._stream.read(wanted := min(most, self._end - self._stream.tell()))
            if len(data) < wanted:
                raise EOFError
        return data

    def skip(self) -> None:
        while self.read(2**20):
            pass
        with self._reporting_damage():
            # Anything but a blank line or the next record shows that this one's length is wrong.
            if self._stream.peek(1)[:1] not in b"\r\nW":
                raise Damaged(False, self.offset)

    def _next(self) -> ArcWarcRecord | None:
        with self._reporting_damage():
            blanks = 0
            while (line := self._stream.readline(100)) and not line.strip():
                blanks += line.endswith(b"\n")
            if not line:
                if self._end and blanks < 2:  # a record ends in two
                    raise EOFError
                return None
            start = self._stream.tell() - len(line)
            position, offset = self._gzip.member if self._gzip else (start, start)
            self.offset = offset if position == start else None
            try:
                record = _LOADER.parse_record_stream(self._stream, line, known_format="warc", no_record_parse=True)
            except ArchiveLoadFailed:
                raise Damaged(b"WARC/1.".startswith(line), self.offset) from None
            length = record.rec_headers.get("Content-Length", "")
            if not (length.isdecimal() and len(length) < 20):  # warcio takes a bad one for 0
                raise Damaged(not self._stream.read(1), self.offset)
        record.rec_type = (record.rec_type or "").lower()
        self._end = self._stream.tell() + record.length
        return record

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error) as error:
            position, offset = self._gzip.member if self._gzip else (-1, 0)
            raise Damaged(isinstance(error, EOFError), offset if position >= self._end else self.offset) from None
