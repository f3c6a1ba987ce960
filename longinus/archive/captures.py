"""What a WARC file and Common Crawl share: which captures are pages, and the response that a record holds.

The response is unpacked here, since warcio's `content_stream` passes off a cut or corrupt body as a whole one.
"""

from __future__ import annotations

import base64
import hashlib
import io
import re
from contextlib import suppress
from datetime import datetime, timezone
from typing import NamedTuple

import urllib3
from warcio.recordloader import ArcWarcRecord

from longinus import urls
from longinus.archive.warc_records import Damaged, RecordReader
from longinus.extract.formats import SNIFF_BYTES, Format, media_type, sniff
from longinus.model import Reason, Unreadable
from longinus.settings import Settings
from longinus.web.client import Request, Response

HEAD_BYTES = 2**17

_ASSET_TYPE = re.compile(r"image/|font/|text/css|(text|application)/(x-)?(javascript|ecmascript|font|vnd\.ms-font)")
_ASSET_EXTENSIONS = frozenset("js mjs css png jpg jpeg gif webp avif bmp ico svg woff woff2 ttf otf eot".split())
_HEAD = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})[^\n]*\n((?:[^\r\n][^\n]*\n)*)(?:\r?\n|\Z)")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([\da-fA-F]{1,15})[ \t]*(?:;[^\r\n]*)?\r?\n")


class CapturedHead(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    size: int  # where in the block the payload starts


def url_key(url: str) -> str | None:
    """The URL under which a capture is kept. No request has a fragment."""
    resolved = urls.resolve(url)
    return resolved and urls.canonical(resolved).partition("#")[0]


def is_page(url: str, status: int, content_type: str) -> bool:
    kind = media_type(content_type)
    if urls.split(url).path == "/robots.txt" or _ASSET_TYPE.match(kind):
        return False
    return urls.extension(url) not in _ASSET_EXTENSIONS or (status == 200 and "html" in kind)  # /wiki/Node.js


def status_rank(status: int) -> int:
    """Of several captures, the latest of the highest rank is read."""
    if 200 <= status < 300:
        return 3 if status == 206 else 4
    return 0 if status == 304 else 2 if 300 <= status < 400 else 1


def missing() -> Unreadable:
    return Unreadable(Reason.NETWORK, "the archive has no capture of it")


def damaged() -> Unreadable:
    return Unreadable(Reason.NETWORK, "its record in the archive is cut or damaged")


def max_block_bytes(settings: Settings) -> int:
    """Of a block: the largest body, its headers, and the sizes between its chunks."""
    return settings.max_bytes * 5 // 4 + HEAD_BYTES


def read_head(record: ArcWarcRecord, block: bytes) -> CapturedHead | None:
    if record.rec_type in ("resource", "conversion", "metadata"):
        return CapturedHead(
            200, urllib3.HTTPHeaderDict({"Content-Type": record.rec_headers.get("Content-Type", "")}), 0
        )
    found = _HEAD.match(block, 0, HEAD_BYTES)
    while found and found[1] < b"200" and (final := _HEAD.match(block, found.end(), HEAD_BYTES)):
        found = final
    if not found:
        return None
    headers = urllib3.HTTPHeaderDict()
    for line in re.sub(r"\r?\n[ \t]+", " ", found[2].decode("latin-1")).split("\n")[:-1]:
        name, _, value = line.partition(":")
        headers.add(name.strip(), value.strip(" \t\r"))
    return CapturedHead(int(found[1]), headers, found.end())


def read_block(reader: RecordReader, settings: Settings) -> tuple[ArcWarcRecord, bytes]:
    """The first record, and as much of its block as could be needed."""
    try:
        return next(iter(reader)), reader.read(max_block_bytes(settings))
    except (Damaged, StopIteration):
        raise damaged() from None


def to_response(record: ArcWarcRecord, block: bytes, request: Request, settings: Settings) -> Response:
    head, whole = read_head(record, block), len(block) == record.length
    if not head or (whole and not _digest_matches(record, block, head)):
        raise damaged()
    if record.rec_type == "revisit" and not (head.status in range(300, 600) and head.status != 304):
        raise Unreadable(Reason.NETWORK, "the archive only says that it is the same as in an earlier archive")
    payload, ended = _dechunked(block[head.size :], head)
    limit = request.first_bytes or settings.max_bytes
    content_type, extension = head.headers.get("Content-Type", ""), urls.extension(request.url)
    body = _decompressed(payload, head.headers.get("Content-Encoding", ""), limit)
    kind = sniff(body[:SNIFF_BYTES], content_type, extension)
    if (len(body) > limit or not whole) and kind in request.wanted and not request.first_bytes:
        raise Unreadable(Reason.TOO_LARGE, f"over {settings.max_size:g} MB; --max-size allows more")
    why = _truncation(record, head, ended or not whole or record.rec_type == "revisit")
    cut = Unreadable(Reason.TRUNCATED, f"the archive has only part of it ({why})") if why else None
    return Response(request.url, head.status, head.headers, body, kind, cut, captured_at=_captured_at(record))


def _captured_at(record: ArcWarcRecord) -> float | None:
    with suppress(ValueError):
        seconds = datetime.fromisoformat(record.rec_headers.get("WARC-Date", "")[:19])
        return seconds.replace(tzinfo=timezone.utc).timestamp()
    return None


def _digest_matches(record: ArcWarcRecord, block: bytes, head: CapturedHead) -> bool:
    """Writers disagree on what a digest covers, so one that fits is enough. So is having none for the block."""

    def fits(name: str, data: bytes) -> bool | None:
        algorithm, _, given = record.rec_headers.get(name, "").partition(":")
        if algorithm not in ("sha1", "sha256"):
            return None
        digest = hashlib.new(algorithm, data).digest()
        forms = (digest.hex(), base64.b32encode(digest).decode(), base64.b64encode(digest).decode())
        return given.lower().rstrip("=") in (form.lower().rstrip("=") for form in forms)

    if record.rec_type == "revisit" or fits("WARC-Block-Digest", block) is not False:
        return True
    return bool(fits("WARC-Payload-Digest", block[head.size :]))


def _dechunked(payload: bytes, head: CapturedHead) -> tuple[bytes, bool]:
    """The payload, and whether it has its end. Some writers join the chunks and leave the header."""
    if "chunked" not in head.headers.get("Transfer-Encoding", "").lower() or not _CHUNK_SIZE.match(payload):
        length = head.headers.get("Content-Length", "")
        return payload, not (re.fullmatch(r"[0-9]{1,18}", length) and int(length) > len(payload))
    chunks, at = [], 0
    while (found := _CHUNK_SIZE.match(payload, at)) and (size := int(found[1], 16)):
        at = found.end() + size
        chunks.append(payload[found.end() : at])
    return b"".join(chunks), bool(found)


def _decompressed(payload: bytes, encoding: str, limit: int) -> bytes:
    """At most a little over `limit` bytes."""
    reply = urllib3.HTTPResponse(io.BytesIO(payload), {"Content-Encoding": encoding}, preload_content=False)
    body = bytearray()
    try:
        while len(body) <= limit and (chunk := reply.read1(2**16, decode_content=True)):
            body += chunk
    except urllib3.exceptions.DecodeError:
        # Some writers decompress the body and leave the header.
        if body or payload.startswith(b"\x1f\x8b") or sniff(payload[:SNIFF_BYTES], "", "") is Format.UNKNOWN:
            raise damaged() from None
        return payload
    return bytes(body)


def _truncation(record: ArcWarcRecord, head: CapturedHead, ended: bool) -> str | None:
    if record.rec_type != "revisit" and (said := record.rec_headers.get("WARC-Truncated")) is not None:
        return f"WARC-Truncated: {said[:40]}"
    if record.rec_headers.get("WARC-Segment-Number"):
        return "its first segment"
    span = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", head.headers.get("Content-Range", ""))
    if head.status == 206 and not (span and int(span[1]) + 1 == int(span[2])):
        return "a range"
    return None if ended else "the download broke off"
