"""Reads the head of a reply as leniently as a browser does.

http.client drops every header after a malformed line, and refuses more than 100 of them, a very long one, or a status
line that is a little off.
"""

from __future__ import annotations

import http.client
import io
import re
from typing import NamedTuple

LONGEST = 2**18  # bytes, as in Chromium

_STATUS = re.compile(r".{0,4}?HTTP\S*?(?:/(\d)\.(\d)\S*)?(?:\s+(\d*)\s*(.*))?", re.I)
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.ASCII)
_CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")


class Head(NamedTuple):
    version: str
    status: int
    reason: str
    headers: list[tuple[str, str]]

    def encode(self) -> bytes:
        lines = [f"HTTP/{self.version} {self.status} {self.reason}", *(f"{k}: {v}" for k, v in self.headers), "", ""]
        return "\r\n".join(lines).encode("latin-1")


def read_head(stream: io.BufferedIOBase) -> Head:
    """That of the final reply, after any such as 103."""
    while (head := _read_one(stream)).status // 100 == 1:
        pass
    return head


def _read_one(stream: io.BufferedIOBase) -> Head:
    first = stream.readline(LONGEST)
    while len(first) <= 4 and first.isspace() and (line := stream.readline(LONGEST)):  # left over from the last reply
        first += line
    if not first:
        raise http.client.RemoteDisconnected("Remote end closed connection without response")
    lines, size = [first.lstrip()], len(first)
    if not (status := _STATUS.fullmatch(re.split("[\r\n]", lines[0].decode("latin-1"))[0])):
        raise http.client.BadStatusLine(f"its answer is not HTTP: {first[:40]!r}")
    while (line := stream.readline(LONGEST)) not in (b"\r\n", b"\n", b""):
        lines.append(line)
        if (size := size + len(line)) >= LONGEST:
            raise http.client.HTTPException(f"its headers take more than {LONGEST >> 10} KB")
    text = re.sub(r"(?<![\r\n])[\r\n]+[ \t]+", " ", b"".join(lines).decode("latin-1"))
    found = filter(None, map(_HEADER.fullmatch, re.split("[\r\n]+", text)[1:]))
    headers = [(each[1], each[2].strip(" \t")) for each in found]
    version = "1.1" if status[1] and (status[1], status[2]) >= ("1", "1") else "1.0"
    return Head(version, int((status[3] or "200")[:9]), (status[4] or "")[:200], headers)


def _settled(headers: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Where a header that tells how to read the body has several values, those that a browser goes by."""

    kind, others = "", []
    values: dict[str, list[str]] = {"content-encoding": [], "content-length": [], "transfer-encoding": []}
    for name, value in headers:
        if (key := name.lower()) in values:
            values[key] += map(str.strip, value.lower().split(","))
        elif key != "content-type":
            others.append((name, value))
        elif "/" in value and not kind.lower().startswith(f"{value.lower()};"):
            kind = value
    chunked = "chunked" in values["transfer-encoding"]
    settled = {
        "Content-Type": kind,
        "Content-Encoding": ", ".join(each for each in values["content-encoding"] if each in _CODINGS),
        "Content-Length": "" if chunked else ", ".join(dict.fromkeys(values["content-length"])),
        "Transfer-Encoding": "chunked" if chunked else "",
    }
    return others + [(name, value) for name, value in settled.items() if value]


def _length(value: str) -> int | None:
    try:
        return length if (length := int(value)) >= 0 else None
    except ValueError:
        return None


def _stays_open(version: str, headers: dict[str, str]) -> bool:
    connection = headers.get("connection", "")
    if version == "1.1":
        return "close" not in connection
    return bool(headers.get("keep-alive")) or "keep-alive" in f"{connection} {headers.get('proxy-connection')}"


class LenientResponse(http.client.HTTPResponse):
    _method: str

    def begin(self) -> None:
        """In place of http.client's own, which leaves in these attributes how the end of the body is found."""
        head = read_head(self.fp)
        if not 100 <= head.status <= 999:
            raise http.client.BadStatusLine(f"its answer is not HTTP: it has the status {head.status}")
        self.code = self.status = head.status
        self.reason, self.version = head.reason.strip(), 11 if head.version == "1.1" else 10
        self.headers = self.msg = http.client.HTTPMessage()
        self.headers.set_payload("")
        first: dict[str, str] = {}
        for name, value in _settled(head.headers):
            self.headers.set_raw(name, value)
            first.setdefault(name.lower(), value.lower())
        self.chunked, self.chunk_left = "transfer-encoding" in first, None
        has_no_body = head.status in (204, 304) or self._method == "HEAD"
        self.length = 0 if has_no_body else _length(first.get("content-length", ""))
        self.will_close = not _stays_open(head.version, first) or (self.length is None and not self.chunked)

    def read1(self, n: int = -1) -> bytes:
        # A chunk may end with a bare line feed, where http.client would also skip a digit of the next one's size.
        if self.fp and self.chunked and self.chunk_left == 0:
            self.fp.readline(2)
            self.chunk_left = None
        return super().read1(n)
