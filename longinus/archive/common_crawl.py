"""Common Crawl as the source of a hunt's pages: its index lists them, and a range request fetches each."""

from __future__ import annotations

import io
import itertools
import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from longinus.archive import captures
from longinus.archive.warc_records import RecordReader
from longinus.extract.formats import Format
from longinus.model import LonginusError, Reason, Unreadable
from longinus.rules.pages import is_passing_error
from longinus.settings import Settings
from longinus.web import failures
from longinus.web.client import Client, Request, Response

INDEX_SPACING, DATA_SPACING = 1.0, 0.55  # seconds between requests, as its usual client keeps them
# Common Crawl answers 403, 429 or 503 to an address that asks too fast, so each try waits longer than the last.
LONGEST_WAIT = 60
TRIES = 8

_INDEX_BYTES = 2**28
_BARRED = "Common Crawl answers 403, as it does for up to a day to an address that has asked too fast"
_T = TypeVar("_T")


class _IndexedCapture(NamedTuple):
    rank: tuple[int, bool, str]
    is_page: bool
    filename: str
    offset: int
    length: int


class _Server:
    """One of its two hosts. All threads take turns, and all wait when it refuses one."""

    def __init__(self, url: str, spacing: float, client: Client, stopped: Callable[[], bool]) -> None:
        self.url, self._spacing, self._client, self._stopped = url.rstrip("/"), spacing, client, stopped
        self._lock = threading.Lock()
        self._next = 0.0
        self._barred = False

    def get(self, path: str, seconds: float, most: int, headers: dict[str, str]) -> Response:
        """Each try has `seconds`, from when its turn comes."""
        request = Request(f"{self.url}/{path}", False, headers=headers, wanted=frozenset(Format), first_bytes=most)
        for tries in range(1, TRIES + 1):
            self._wait_for_turn()
            response = self._client.send(request, time.monotonic() + seconds)
            # 403 is its answer to an address that has asked too fast.
            if not is_passing_error(response.status) and response.status != 403:
                return response
            wait = max(self._spacing * 2**tries, failures.retry_after(response.headers) or 0)
            with self._lock:
                self._next = max(self._next, time.monotonic() + min(wait, LONGEST_WAIT))
        if response.status == 403:
            self._barred = True  # to go on asking would only make it last longer
            raise Unreadable(Reason.HTTP_ERROR, _BARRED)
        raise Unreadable(Reason.HTTP_ERROR, f"{_answers(response)} after {TRIES} tries")

    def _wait_for_turn(self) -> None:
        while not self._stopped():
            if self._barred:
                raise Unreadable(Reason.HTTP_ERROR, _BARRED)
            with self._lock:
                if (wait := self._next - time.monotonic()) <= 0:
                    self._next = time.monotonic() + self._spacing
                    return
            time.sleep(min(wait, 0.1))
        raise Unreadable(Reason.NETWORK, "the hunt has stopped", retry=True)


class CommonCrawl:
    """Reads the index when it is made. A scope is a URL and `exact`, `prefix`, `host` or `domain`."""

    def __init__(
        self, crawl: str, scopes: list[tuple[str, str]], client: Client, settings: Settings, stopped: Callable[[], bool]
    ) -> None:
        index = os.environ.get("LONGINUS_COMMON_CRAWL_INDEX") or "https://index.commoncrawl.org"
        data = os.environ.get("LONGINUS_COMMON_CRAWL_DATA") or "https://data.commoncrawl.org"
        self._index = _Server(index, INDEX_SPACING, client, stopped)
        self._data = _Server(data, DATA_SPACING, client, stopped)
        self._settings = settings
        self._captures: dict[str, _IndexedCapture] = {}
        self.name = crawl
        self.empty: list[str] = []  # the scopes of which the crawl has no page
        self.unlisted: list[str] = []  # the scopes whose index could not be read to its end
        self.problem: str | None = None  # why pages may be missing
        try:
            self.name = self._resolve(crawl)
            for url, match in dict.fromkeys(scopes):
                self._list(url, match)
        except Unreadable as failure:
            if not stopped():
                raise LonginusError(
                    f"Cannot read Common Crawl's index at {self._index.url}: {failure}. "
                    "It is often busy: try again later."
                ) from None
            self.problem = "The hunt stopped before Common Crawl's index was read."

    def urls(self) -> Iterator[str]:
        return (url for url, capture in self._captures.items() if capture.is_page)

    def has(self, url: str) -> bool:
        return captures.url_key(url) in self._captures

    def send(self, request: Request, deadline: float) -> Response:
        url = captures.url_key(request.url) or ""
        if not (capture := self._captures.get(url)):
            raise captures.missing()
        if capture.length > captures.max_block_bytes(self._settings):
            raise Unreadable(Reason.TOO_LARGE, f"over {self._settings.max_size:g} MB; --max-size allows more")
        headers = {"Range": f"bytes={capture.offset}-{capture.offset + capture.length - 1}"}
        headers["Accept-Encoding"] = "identity"
        reply = self._data.get(quote(capture.filename), deadline - time.monotonic(), capture.length, headers)
        if reply.status == 200:
            raise Unreadable(Reason.HTTP_ERROR, "Common Crawl, or a proxy, ignored the Range and sent a whole archive")
        if reply.status != 206:
            raise Unreadable(Reason.HTTP_ERROR, _answers(reply))
        if reply.cut:
            raise reply.cut
        record, block = captures.read_block(RecordReader(io.BytesIO(reply.body)), self._settings)
        if captures.url_key(record.rec_headers.get("WARC-Target-URI", "")) != url:
            raise Unreadable(Reason.HTTP_ERROR, "Common Crawl sent the record of another page")
        return captures.to_response(record, block, request, self._settings)

    def close(self) -> None:
        """The connections are the client's."""

    def _resolve(self, crawl: str) -> str:
        """A name is checked, since the index answers 404 both for an unknown crawl and for no captures."""
        names = self._ask("collinfo.json", lambda body: [str(each["id"]) for each in json.loads(body)])
        if not names:
            raise Unreadable(Reason.HTTP_ERROR, "it lists no crawls")
        if crawl != "latest" and crawl not in names:
            raise LonginusError(f"Common Crawl has no crawl {crawl}. Give latest, or a name such as {names[0]}.")
        return names[0] if crawl == "latest" else crawl

    def _list(self, url: str, match: str) -> None:
        path = f"{quote(self.name)}-index?{urlencode({'url': url, 'matchType': match, 'output': 'json'})}"
        found = False
        try:
            for page in range(self._ask(f"{path}&showNumPages=true", lambda body: int(json.loads(body)["pages"])) or 0):
                for key, capture in self._ask(f"{path}&page={page}", _read_page) or ():
                    found |= capture.is_page
                    if key not in self._captures or capture.rank >= self._captures[key].rank:
                        self._captures[key] = capture
        except Unreadable as failure:
            if not self._captures:
                raise
            self.unlisted.append(url)
            self.problem = self.problem or f"Common Crawl's index of {url} could not all be read: {failure}."
        else:
            if not found:
                self.empty.append(url)

    def _ask(self, path: str, read: Callable[[bytes], _T]) -> _T | None:
        """None if the index has nothing there."""
        for tries in itertools.count():
            try:
                reply = self._index.get(path, self._settings.timeout, _INDEX_BYTES, {"Accept": "application/json"})
                if reply.status == 404 or (reply.status == 400 and b"Last Page" in reply.body):
                    break
                if reply.status != 200:
                    raise Unreadable(Reason.HTTP_ERROR, _answers(reply))
                if reply.cut:
                    raise reply.cut
                try:
                    return read(reply.body)
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    raise Unreadable(Reason.HTTP_ERROR, "the answer is cut, or not its JSON", retry=True) from None
            except Unreadable as failure:
                if not failure.retry or tries >= self._settings.retries:
                    raise
        return None


def _read_page(body: bytes) -> list[tuple[str, _IndexedCapture]]:
    rows: list[dict[str, Any]] = [json.loads(line) for line in body.splitlines() if line.strip()]
    listed = []
    for row in rows:
        if url := captures.url_key(row["url"]):
            status = int(row["status"]) if row.get("status", "").isdecimal() else 304  # a revisit has none
            rank = (captures.status_rank(status), "truncated" not in row, row["timestamp"])
            is_page = captures.is_page(url, status, row.get("mime", ""))
            listed.append(
                (url, _IndexedCapture(rank, is_page, row["filename"], int(row["offset"]), int(row["length"])))
            )
    return listed


def _answers(response: Response) -> str:
    return f"Common Crawl answers {failures.status_line(response.status)}"
