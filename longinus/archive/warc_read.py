"""A WARC file as the source of a hunt's pages."""

from __future__ import annotations

import json
import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import IO, NamedTuple

from warcio.recordloader import ArcWarcRecord

from longinus.archive import captures, entries
from longinus.archive.entries import ArchivedFile, ShownPage
from longinus.archive.warc_records import GZIP, Damaged, RecordReader
from longinus.extract.formats import Format
from longinus.model import LonginusError, Reason, Unreadable, UsageError
from longinus.settings import Settings
from longinus.web.client import Request, Response

_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.I)


class _Location(NamedTuple):
    file: IO[bytes]
    offset: int


class _StoredCapture(NamedTuple):
    rank: tuple[int, bool, str]  # by its status, whether it has a whole body, and its date
    is_page: bool
    location: _Location | None  # None if it is damaged
    refers_to: tuple[str, ...] = ()  # the names by which a revisit knows its original


class WarcArchive:
    """Reads the file through once, and keeps only where each record is."""

    def __init__(self, path: str, settings: Settings) -> None:
        self.problem: str | None = None  # why pages may be missing
        self._path, self._settings = path, settings
        self._captures: dict[str, _StoredCapture] = {}
        # These four are only in an archive that Longinus wrote.
        self._parts: dict[str, _StoredCapture] = {}
        self._with_fragments: dict[str, None] = {}  # the pages whose source is one of the parts
        self._files_by_id: dict[str, _Location] = {}
        self._shown: dict[str, list[_Location]] = {}  # each page's HTML, and then its notes
        self._originals: dict[str, _Location] = {}
        self._revisits: list[tuple[str, _StoredCapture]] = []
        self._lock = threading.Lock()
        self._spool: IO[bytes] | None = None
        with ExitStack() as files:
            self._files = files
            try:
                self._file = self._files.enter_context(open(path, "rb"))
                self._index()
            except OSError as error:
                why = error.strerror or error
                raise UsageError(f"Cannot read the archive {path}: {why}. Check the path, and the disk.") from None
            self._files = files.pop_all()

    def urls(self) -> Iterator[str]:
        yield from (url for url, capture in self._captures.items() if capture.is_page)
        yield from self._with_fragments

    def has_shown(self, url: str) -> bool:
        """Whether it has the page as a browser showed it. Here a fragment counts."""
        return len(self._shown.get(_shown_key(url), ())) == 2

    def shown(self, url: str) -> ShownPage:
        html, notes = (self._whole(url, location).body for location in self._shown[_shown_key(url)])
        return ShownPage(url, html.decode(errors="replace"), json.loads(notes))

    def file(self, file_id: str) -> ArchivedFile | None:
        if not (location := self._files_by_id.get(file_id)):
            return None
        response = self._whole("", location)
        return ArchivedFile(file_id, "", response.content_type, response.body)

    def _whole(self, url: str, location: _Location) -> Response:
        request = Request(url, False, wanted=frozenset(Format))
        return captures.to_response(*self._read(location), request, self._settings)

    def has(self, url: str) -> bool:
        return self._capture_of(url) is not None

    def _capture_of(self, url: str) -> _StoredCapture | None:
        key = captures.url_key(url) or ""
        return self._captures.get(key) or self._parts.get(key)

    def send(self, request: Request, deadline: float) -> Response:
        capture = self._capture_of(request.url)
        if not capture:
            raise captures.missing()
        record, block = self._read(capture.location)
        if not (original := self._original(capture)):
            return captures.to_response(record, block, request, self._settings)
        response = captures.to_response(*self._read(original), request, self._settings)
        # Two redirects, or a page and an error, may share a body.
        if (head := captures.read_head(record, block)) and head.status != 304:
            return replace(response, status=head.status, headers=head.headers)
        return response

    def close(self) -> None:
        with self._lock:
            self._files.close()

    def _read(self, location: _Location | None) -> tuple[ArcWarcRecord, bytes]:
        with self._lock:
            if not location or location.file.closed:
                raise captures.damaged()
            try:
                location.file.seek(location.offset)
                return captures.read_block(RecordReader(location.file), self._settings)
            except OSError as error:
                raise Unreadable(Reason.NETWORK, f"cannot read the archive: {error.strerror}") from None

    def _original(self, revisit: _StoredCapture) -> _Location | None:
        return next((self._originals[name] for name in revisit.refers_to if name in self._originals), None)

    def _index(self) -> None:
        mark = GZIP if self._file.read(2) == GZIP[:2] else b"WARC/1."
        start: int | None = 0
        seen = 0
        while start is not None:
            self._file.seek(start)
            reader, last = RecordReader(self._file), start
            try:
                for record in reader:
                    seen, last = seen + 1, reader.offset or last
                    self._add(record, reader)
                break
            except Damaged as damage:
                if not seen:
                    break
                at = last if damage.offset is None else damage.offset
                fault, lost = ("is cut short", "its end") if damage.truncated else ("is damaged", "some records")
                self.problem = self.problem or f"The archive {self._path} {fault} after byte {at}, and has lost {lost}."
                # A length that is too great hides the records that follow, so look again from the last good start.
                start = _find(self._file, mark, last + 1)
        if not seen:
            raise UsageError(
                f"{self._path} is not a WARC archive, or its start is damaged. "
                "Give a .warc or .warc.gz file; a .wacz is a zip that holds them."
            )
        for url, revisit in self._revisits:
            self._keep_best(url, revisit if self._original(revisit) else revisit._replace(rank=_orphan_rank(revisit)))
        self._revisits.clear()
        if not (self._captures or self._with_fragments or self.problem):
            raise UsageError(f"The archive {self._path} holds no web pages. Give a .warc file, not a .wet or .wat.")

    def _add(self, record: ArcWarcRecord, reader: RecordReader) -> None:
        if record.rec_headers.get(entries.ROLE):
            self._add_marked(record, reader)
        elif record.rec_type in ("response", "resource", "revisit"):
            self._add_capture(record, reader)

    def _add_marked(self, record: ArcWarcRecord, reader: RecordReader) -> None:
        """One that Longinus wrote, and that is no page of its own. The latest holds."""
        header, (_, location) = record.rec_headers.get, self._start_and_location(record, reader)
        role, target = header(entries.ROLE), header("WARC-Target-URI", "")
        if role == entries.FILE:
            self._files_by_id[header(entries.FILE_ID, "")] = location
        elif role == entries.SHOWN and record.rec_type == "conversion":
            self._shown[_shown_key(target)] = [location]
        elif role == entries.SHOWN:
            self._shown.get(_shown_key(target), []).append(location)
        elif url := captures.url_key(target):
            self._parts[url] = _StoredCapture((0, False, ""), False, location)
            if fragment := header(entries.FRAGMENT):
                self._with_fragments[f"{url}#{fragment}"] = None

    def _start_and_location(self, record: ArcWarcRecord, reader: RecordReader) -> tuple[bytes, _Location]:
        if reader.offset is None:
            block = reader.read(captures.max_block_bytes(self._settings))
            location = self._spool_record(record, block)
        else:
            block, location = reader.read(captures.HEAD_BYTES), _Location(self._file, reader.offset)
        reader.skip()
        return block, location

    def _add_capture(self, record: ArcWarcRecord, reader: RecordReader) -> None:
        target = record.rec_headers.get("WARC-Target-URI", "")
        if not (url := captures.url_key(target)):
            if not _SCHEME.match(target):  # crawlers also record such things as dns:
                self.problem = self.problem or f"The archive {self._path} is damaged, and has lost a record's URL."
            return
        # Noted first, so that a record which proves damaged is reported and not just absent.
        self._keep_best(url, _StoredCapture((-1, False, ""), captures.is_page(url, 0, ""), None))
        block, location = self._start_and_location(record, reader)
        head, header = captures.read_head(record, block), record.rec_headers.get
        revisit, date = record.rec_type == "revisit", header("WARC-Date", "").rstrip("Z")
        status = head.status if head and not (revisit and head.status == 304) else 200 if revisit else 0
        is_page = captures.is_page(url, status, head.headers.get("Content-Type", "") if head else "")
        if revisit:
            refers_to = captures.url_key(header("WARC-Refers-To-Target-URI", "").strip("<>"))
            when = header("WARC-Refers-To-Date", "").rstrip("Z")
            names = (header("WARC-Refers-To", ""), header("WARC-Payload-Digest", ""), f"{refers_to} {when}")
            self._revisits.append(
                (url, _StoredCapture((captures.status_rank(status), True, date), is_page, location, names))
            )
        elif head:
            whole = record.length > head.size and header("WARC-Truncated") is None
            self._keep_best(url, _StoredCapture((captures.status_rank(status), whole, date), is_page, location))
            for name in filter(None, (header("WARC-Record-ID"), header("WARC-Payload-Digest"), f"{url} {date}")):
                self._originals.setdefault(name, location)

    def _keep_best(self, url: str, capture: _StoredCapture) -> None:
        if url not in self._captures or capture.rank >= self._captures[url].rank:
            self._captures[url] = capture
            self._shown.pop(url, None)  # that was of an earlier capture

    def _spool_record(self, record: ArcWarcRecord, block: bytes) -> _Location:
        """One cannot seek inside a gzip member, so a file that is gzipped as a whole is unpacked."""
        try:
            self._spool = self._spool or self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            location = _Location(self._spool, self._spool.seek(0, os.SEEK_END))
            self._spool.writelines((record.rec_headers.to_bytes(), block))
            self._spool.flush()
        except OSError as error:
            raise LonginusError(
                f"Cannot unpack {self._path} into {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space, or set TMPDIR to another folder."
            ) from None
        return location


def _shown_key(url: str) -> str:
    fragment = url.partition("#")[2]
    return f"{captures.url_key(url)}#{fragment}" if fragment else captures.url_key(url) or ""


def _orphan_rank(revisit: _StoredCapture) -> tuple[int, bool, str]:
    """The rank of a revisit whose original is elsewhere: below any capture that has the page."""
    return min(revisit.rank[0], captures.status_rank(206)), False, revisit.rank[2]


def _find(file: IO[bytes], mark: bytes, start: int) -> int | None:
    file.seek(start)
    while len(data := file.read(2**16)) >= len(mark):
        if (at := data.find(mark)) >= 0:
            return start + at
        start = file.seek(start + len(data) - len(mark) + 1)
    return None
