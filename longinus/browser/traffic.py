"""Follows a page's requests, to know which hold it."""

from __future__ import annotations

import base64
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from longinus import urls
from longinus.browser.devtools import Message
from longinus.browser.job import Navigation
from longinus.model import Gap, Reason

_NEVER_HOLD = frozenset(("Media", "Ping", "CSPViolationReport", "Prefetch", "Manifest", "TextTrack", "Preflight"))
_BRING_TEXT = frozenset(("Script", "XHR", "Fetch", "Document", "EventSource", "WebSocket", "Worker"))
_AWAITED = _BRING_TEXT | {"Stylesheet"}  # an app shows a lazy route once its styles have come
_STREAM = re.compile(r"text/event-stream|multipart/x-mixed-replace|.*(?:ndjson|stream\+json|json-seq)|(?:audio|video)/")
_FORWARDED = ("Content-Type", "Cookie", "Origin", "Referer")
_MOST_ASKED = 200
# These say nothing of the other site, which may have had the page's text.
_OUR_FAULT = ("net::ERR_INSUFFICIENT_RESOURCES", "net::ERR_OUT_OF_MEMORY", "net::ERR_FILE_NO_SPACE")
_CONNECT_SECONDS = 1.0  # a stream is given this long to open, and is then never waited for


@dataclass
class _Request:
    url: str
    kind: str
    frame: str | None
    started: float


class Traffic:
    def __init__(self, is_own: Callable[[str], bool], images: bool) -> None:
        """`images`: the page reacts to them, so that they too can bring text."""
        self._awaited = _AWAITED | {"Image"} if images else _AWAITED
        self.is_own = is_own
        self._open: dict[str, _Request] = {}
        self._asked: set[str] = set()
        self._busy_since = self._busy = 0.0
        self.requests = 0  # that could bring text
        self.new_requests = 0  # of those, the ones that are no repeat, as polling is
        self.last_answer = 0.0
        self.asked: list[Navigation] = []  # for data
        self.abandoned: dict[str, str] = {}  # the URL of each that we no longer wait for, by its id
        self.limit: Gap | None = None  # one of our own, which kept a request from its answer
        self.distrusted: set[str] = set()
        self.refusals: list[tuple[str, dict[str, str]]] = []

    @property
    def busy_seconds(self) -> float:
        """How long some request has been open."""
        return self._busy + (time.monotonic() - self._busy_since if self._open else 0)

    def holding(self, for_seconds: float = 0) -> list[str]:
        """The URLs of the requests that the page is waiting for, and has been for so long."""
        for key, request in list(self._open.items()):
            if request.kind in ("EventSource", "WebSocket") and time.monotonic() - request.started > _CONNECT_SECONDS:
                self._end(key)
        latest = time.monotonic() - for_seconds
        return [request.url for request in self._open.values() if request.started <= latest]

    def abandon(self) -> None:
        """What is open now has had its time, and must not use up that of the requests to come."""
        self.holding()
        for key, request in list(self._open.items()):
            self.abandoned[key] = request.url
            self._end(key)

    def on_event(self, method: str, params: Message) -> None:
        key = params.get("requestId", "")
        if method == "Network.requestWillBeSent":
            kind = params.get("type", "Other")
            if kind != "Other" or params["initiator"]["type"] != "other":  # the browser's own, such as for an icon
                self._begin(key, params["request"]["url"], kind, params.get("frameId"))
            if kind in ("XHR", "Fetch") and len(self.asked) < _MOST_ASKED:
                self.asked.append(navigation(params["request"]))
        elif method == "Network.webSocketCreated":
            self._begin(key, params["url"].replace("ws", "http", 1), "WebSocket", None)
        elif method == "Page.frameDetached":
            for key in [key for key, request in self._open.items() if request.frame == params["frameId"]]:
                self._end(key)
        elif key in self._open:
            self._progress(method, key, params)

    def worker_started(self, target: str) -> None:
        """The request for a worker's script has the worker's id, and its end may be told to nobody."""
        self.requests += 1
        self.new_requests += 1
        self.last_answer = time.monotonic()
        if target in self._open:
            self._open[target].kind = "Worker"

    def _progress(self, method: str, key: str, params: Message) -> None:
        request = self._open[key]
        if method == "Network.responseReceived":
            response = params["response"]
            status = response["status"]
            if status in (429, 503) and request.kind != "Document":
                self.refusals.append((request.url, {k.title(): v for k, v in response["headers"].items()}))
            if request.kind == "EventSource" or _STREAM.match(response["mimeType"]) or status >= 400:
                self._end(key)
        elif method == "Network.loadingFailed":
            if params["errorText"] == "net::ERR_CERT_AUTHORITY_INVALID":
                self.distrusted.add(urls.split(request.url).origin)
            if params["errorText"] in _OUR_FAULT and request.kind in _BRING_TEXT:
                detail = f"the browser ran short of resources for its request for {request.url}"
                self.limit = Gap(Reason.RESOURCE, detail)
            self._end(key)
        elif method in (
            "Network.loadingFinished",
            "Network.webSocketHandshakeResponseReceived",
            "Network.webSocketClosed",
        ):
            self._end(key)

    def _begin(self, key: str, url: str, kind: str, frame: str | None) -> None:
        if kind in _NEVER_HOLD or not url.startswith("http"):
            return
        if not self._open:
            self._busy_since = time.monotonic()
        self._open[key] = _Request(url, kind, frame, time.monotonic())
        if kind in self._awaited:
            self.requests += 1
            # Long numbers are the clocks and dice with which polls get past caches.
            name = re.sub(r"\d{6,}", "", url)
            self.new_requests += name not in self._asked
            self._asked.add(name)

    def _end(self, key: str) -> None:
        if self._open.pop(key).kind in self._awaited:
            self.last_answer = time.monotonic()
        if not self._open:
            self._busy += time.monotonic() - self._busy_since


def navigation(request: Message, all_headers: bool = False) -> Navigation:
    body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    headers = {name.title(): value for name, value in request["headers"].items()}
    kept = {name: value for name, value in headers.items() if all_headers or name in _FORWARDED}
    return Navigation(request["url"] + request.get("urlFragment", ""), request["method"], body or None, kept)
