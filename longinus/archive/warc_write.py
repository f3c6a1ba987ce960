"""Writes the responses of a hunt, and what the browser made of them, to a WARC file."""

from __future__ import annotations

import io
import json
import os
import re
import threading
import zlib
from contextlib import suppress
from hashlib import blake2b
from urllib.parse import quote

from warcio.recordbuilder import RecordBuilder
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from longinus.archive import entries
from longinus.archive.entries import ArchivedFile, ArchiveEntry, ReplyEntry, ShownPage
from longinus.archive.warc_records import GZIP, Damaged, RecordReader
from longinus.extract.formats import SNIFF_BYTES
from longinus.model import VERSION, LonginusError, Reason, UsageError
from longinus.web import failures
from longinus.web.client import READABLE, Response

# The first three are no longer true of a decoded body. The others could sign a reader in.
_LEFT_OUT = re.compile(
    r"content-(encoding|length)|transfer-encoding|.*(cookie|authorization|authentication|token|api-?key).*", re.I
)
_USERINFO = re.compile(r"^((?:https?:)?//)[^/?#]*@", re.I)
_ERROR_PAGE_BYTES = 2**18  # where the client stops reading one
_FIRST_RECORD_BYTES = 4096  # more than the record with which we start an archive


def archive_id(path: str) -> str | None:
    """The random id of an archive's first record, by which a save knows its own archive from any other file."""
    found = re.match(rb"WARC/1\.\d\r\n(?:.+\r\n)*?WARC-Record-ID: (<urn:uuid:[\da-f-]{36}>)", _start(path)[0])
    return found[1].decode() if found else None


def is_blank(path: str) -> bool:
    """Whether it holds no more than a run leaves that ended before its first response."""
    start, has_more = _start(path)
    is_ours = start.count(b"WARC-Type: ") == 1 and b"\r\nsoftware: Longinus/" in start
    return (is_ours and not has_more) or (os.path.isfile(path) and not os.path.getsize(path))


def _start(path: str) -> tuple[bytes, bool]:
    """The first bytes, unpacked, and whether the file goes on after them."""
    with suppress(OSError, zlib.error):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = file.read(_FIRST_RECORD_BYTES)
            if not start.startswith(GZIP[:2]):
                return start, len(start) == _FIRST_RECORD_BYTES
            member = zlib.decompressobj(wbits=31)
            return member.decompress(start, _FIRST_RECORD_BYTES), bool(member.unused_data) or not member.eof
    return b"", True


class WarcWriter:
    def __init__(self, path: str, append: bool) -> None:
        self._path, self._lock = os.fspath(path), threading.Lock()
        self._builder = RecordBuilder()
        self._files: dict[str, bytes] = {}  # the digest of each loaded file that this run has written, by its id
        self._gzip = self._path.lower().endswith(".gz")
        try:
            if append and os.path.isfile(path):
                self._drop_truncated_record()
            self._file = open(path, "ab" if append else "wb", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise UsageError(f"Cannot write the archive {path}: {error.strerror}. Check the path.") from None
        name = os.path.basename(os.fsencode(path)).decode(errors="replace")
        about = {"software": f"Longinus/{VERSION}", "format": "WARC File Format 1.0"}
        try:
            self._append(self._builder.create_warcinfo_record(name, about))
        except LonginusError:
            self.close()
            raise

    def add(self, entry: ArchiveEntry) -> None:
        if isinstance(entry, ReplyEntry):
            marks = {entries.ROLE: entries.PART} if entry.is_part or entry.fragment else {}
            marks |= {entries.FRAGMENT: _escaped(entry.fragment)} if entry.fragment else {}
            self.write(entry.response.url, entry.response, marks)
        elif isinstance(entry, ArchivedFile):
            self._write_file(entry)
        else:
            self._write_shown(entry)

    def _write_file(self, file: ArchivedFile) -> None:
        if self._files.get(file.id) != (digest := blake2b(file.body, digest_size=8).digest()):
            marks = {entries.ROLE: entries.FILE, entries.FILE_ID: file.id}
            self._append(self._plain_record("resource", file.url, file.content_type, file.body, marks))
            self._files[file.id] = digest

    def _write_shown(self, page: ShownPage) -> None:
        marks = {entries.ROLE: entries.SHOWN}
        html, notes = page.html.encode(errors="replace"), json.dumps(page.notes, ensure_ascii=False)
        shown = self._plain_record("conversion", page.url, "text/html; charset=utf-8", html, marks)
        marks = marks | {"WARC-Refers-To": shown.rec_headers["WARC-Record-ID"]}
        self._append(
            shown, self._plain_record("metadata", page.url, "application/json", notes.encode(errors="replace"), marks)
        )

    def _plain_record(self, kind: str, url: str, media_type: str, body: bytes, marks: dict[str, str]) -> ArcWarcRecord:
        return self._builder.create_warc_record(
            _escaped(_USERINFO.sub(r"\1", url)),
            kind,
            payload=io.BytesIO(body),
            length=len(body),
            warc_content_type=_escaped(media_type),
            warc_headers_dict=marks,
        )

    def write(self, request_url: str, response: Response, marks: dict[str, str] | None = None) -> None:
        kept = [(name, value) for name, value in response.headers.iteritems() if not _LEFT_OUT.fullmatch(name)]
        headers = [(_escaped(name), _escaped(_USERINFO.sub(r"\1", value))) for name, value in kept]
        headers.append(("Content-Length", str(len(response.body))))
        why = _truncation(response)
        record = self._builder.create_warc_record(
            _USERINFO.sub(r"\1", request_url).partition("#")[0],
            "response",
            payload=io.BytesIO(response.body),
            length=len(response.body),
            http_headers=StatusAndHeaders(failures.status_line(response.status), headers, protocol="HTTP/1.1"),
            warc_headers_dict=(marks or {}) | ({"WARC-Truncated": why} if why else {}),
        )
        self._append(record)

    def sync(self) -> None:
        """Before a save counts a page as read, its response must be on disk."""
        try:
            if os.path.isfile(self._path):  # a pipe or a device has no disk
                os.fsync(self._file.fileno())
        except OSError as error:
            raise self._failure(error) from None

    def close(self) -> None:
        with self._lock:
            try:
                self._file.close()
            except OSError as error:
                raise self._failure(error) from None

    def _append(self, *records: ArcWarcRecord) -> None:
        whole = io.BytesIO()
        for record in records:
            WARCWriter(whole, gzip=self._gzip).write_record(record)
        rest = memoryview(whole.getvalue())
        with self._lock:
            if self._file.closed:
                return  # a visit that outlived its hunt
            start = os.fstat(self._file.fileno()).st_size
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError as error:
                with suppress(OSError):
                    self._file.truncate(self._file.seek(start))
                raise self._failure(error) from None

    def _failure(self, error: OSError) -> LonginusError:
        return LonginusError(f"Cannot write to the archive {self._path}: {error.strerror}. Free some space there.")

    def _drop_truncated_record(self) -> None:
        """Drops a last record that was being written when the hunt was killed."""
        with open(self._path, "r+b") as file:
            start = file.read(2)
            if self._gzip and start == GZIP[:1]:
                file.truncate(0)
            file.seek(0)
            try:
                for _ in RecordReader(file):
                    pass
            except Damaged as damage:
                if not damage.truncated or damage.offset is None:
                    raise UsageError(
                        f"Cannot add to {self._path}: it is damaged, or not a WARC archive. Give --warc another file."
                    ) from None
                file.truncate(damage.offset)
            if file.seek(0, os.SEEK_END):
                self._gzip = start == GZIP[:2]


def _escaped(text: str) -> str:
    """Escapes bytes as a browser does in a Location. warcio would escape the whole value, slashes and all."""
    return re.sub(
        r"[^ -~]", lambda c: quote(c[0], encoding="latin-1", errors="replace"), re.sub(r"[\r\n\t]+", " ", text)
    )


def _truncation(response: Response) -> str | None:
    if response.cut:
        return {Reason.TIMEOUT: "time", Reason.NETWORK: "disconnect"}.get(response.cut.reason, "unspecified")
    # Of a picture or a long error page the client reads only the start, and calls that no fault.
    length, size = response.headers.get("Content-Length", ""), len(response.body)
    if re.fullmatch(r"[0-9]{1,18}", length) and "Content-Encoding" not in response.headers:
        return "length" if 0 < size < int(length) else None
    unwanted = response.format not in READABLE and size >= SNIFF_BYTES
    return "length" if unwanted or (response.status >= 300 and size >= _ERROR_PAGE_BYTES) else None
