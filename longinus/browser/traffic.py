"""Follows a page's requests, to know which hold it."""

from __future__ import annotations

import base64
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from longinus import urls
from longinus.browser import cores
from longinus.browser.devtools import Message
from longinus.browser.failures import request_name
from longinus.browser.job import Navigation
from longinus.model import Gap, Reason

_NEVER_HOLD = frozenset(("Media", "Ping", "CSPViolationReport", "Prefetch", "Manifest", "TextTrack", "Preflight"))
_BRING_TEXT = frozenset(("Script", "XHR", "Fetch", "Document", "EventSource", "WebSocket", "Worker"))
_AWAITED = _BRING_TEXT | {"Stylesheet"}  # an app shows a lazy route once its styles have come
_STREAM = re.compile(r"text/event-stream|multipart/x-mixed-replace|.*(?:ndjson|stream\+json|json-seq)|(?:audio|video)/")
_FORWARDED = ("Content-Type", "Cookie", "Origin", "Referer")
_MOST_ASKED = 200
_POLLS = 10  # of the very same request in one wait, after which it holds the page no more
# These say nothing of the other site, which may have had the page's text.
_OUR_FAULT = ("net::ERR_INSUFFICIENT_RESOURCES", "net::ERR_OUT_OF_MEMORY", "net::ERR_FILE_NO_SPACE")
# A stream never says that it has done. These are the real seconds for which it holds the page.
_ANSWER_SECONDS = 1.0  # to open, and to answer a message
_PAUSE_SECONDS = 0.3  # between the messages of one answer
_TALK_SECONDS = 2.0  # for all of one answer, since some streams never pause
_FRAME_SECONDS = 2.0  # for a frame to load, apart from its requests
_ON_A_BUSY_MACHINE = 4  # times as long
_STREAMS = ("EventSource", "WebSocket")
_MESSAGES = ("Network.webSocketFrameReceived", "Network.eventSourceMessageReceived", "Network.dataReceived")


@dataclass
class _Request:
    url: str
    kind: str
    frame: str | None
    started: float


@dataclass
class _Expected:
    """What may well come from a stream or a frame, but need not."""

    asked: float
    heard: float | None = None
    seconds: float = _ANSWER_SECONDS

    def is_over(self) -> bool:
        now, slowness = time.monotonic(), _ON_A_BUSY_MACHINE if cores.are_busy() else 1
        if self.heard is None:
            return now - self.asked > self.seconds * slowness
        return now - self.heard > _PAUSE_SECONDS * slowness or now - self.asked > _TALK_SECONDS * slowness


class Traffic:
    def __init__(self, is_own: Callable[[str], bool], images: bool) -> None:
        """`images`: the page reacts to them, so that they too can bring text."""
        self._awaited = _AWAITED | {"Image"} if images else _AWAITED
        self.is_own = is_own
        self._open: dict[str, _Request] = {}
        self._asked: set[str] = set()
        self._expected: dict[str, _Expected] = {}  # by the id of a stream or a frame
        self._repeats: Counter[tuple[str, str]] = Counter()  # in this wait
        self._answered: set[str] = set()
        self.requests = 0  # that could bring text
        self.heartbeats = 0  # messages about to be sent that are not our doing, and whose answers are not awaited
        self.new_requests = 0  # of those, the ones that are no repeat, as polling is
        self.fetched: set[str] = set()  # scripts and frames
        self.asked: list[Navigation] = []  # for data
        self.abandoned: dict[str, str] = {}  # the URL of each that we no longer wait for, by its id
        self.limit: Gap | None = None  # one of our own, which kept a request from its answer
        self.has_own_stream = False
        self.distrusted: set[str] = set()
        self.refusals: list[tuple[str, dict[str, str]]] = []

    def holding(self, for_seconds: float = 0) -> list[str]:
        """The URLs of the requests that the page is waiting for, and has been for so long.

        With no time given, each stream or frame that may be about to bring something is listed too, as "".
        """
        latest = time.monotonic() - for_seconds
        open_ones = [request.url for request in self._open.values() if request.started <= latest]
        if for_seconds or not self._expected:
            return open_ones
        self._expected = {key: each for key, each in self._expected.items() if not each.is_over()}
        return open_ones + [""] * len(self._expected)

    def begin_wait(self) -> None:
        self._repeats.clear()

    def abandon(self) -> None:
        """What is open now has had its time. A poll that has answered before is not missed."""
        self.abandoned |= {key: each.url for key, each in self._open.items() if _name(each.url) not in self._answered}
        self._open.clear()
        self._expected.clear()

    def on_event(self, method: str, params: Message) -> None:
        key = params.get("requestId", "")
        if method == "Network.requestWillBeSent":
            self._on_request(key, params)
        elif method == "Network.webSocketCreated":
            self._begin(key, params["url"].replace("ws", "http", 1), "WebSocket", None)
        elif method == "Network.webSocketFrameSent" and self.heartbeats:
            self.heartbeats -= 1
        elif method == "Network.webSocketFrameSent":
            self._expected[key] = _Expected(time.monotonic())
        elif method in _MESSAGES and key in self._expected:
            self._expected[key].heard = time.monotonic()
        elif method.startswith("Page.frame"):
            self._on_frame(method, params["frameId"])
        elif key in self._open or key in self._expected:
            self._progress(method, key, params)

    def _on_request(self, key: str, params: Message) -> None:
        request, kind = params["request"], params.get("type", "Other")
        if kind in ("XHR", "Fetch"):
            self._repeats[name := request_name(request["url"], request.get("postData", ""))] += 1
            if self._repeats[name] > _POLLS:
                return
            if len(self.asked) < _MOST_ASKED:
                self.asked.append(navigation(request))
        if kind != "Other" or params["initiator"]["type"] != "other":  # the browser's own, such as for an icon
            self._begin(key, request["url"], kind, params.get("frameId"))

    def _on_frame(self, method: str, frame: str) -> None:
        if method in ("Page.frameStartedLoading", "Page.frameRequestedNavigation"):
            self._expected[frame] = _Expected(time.monotonic(), seconds=_FRAME_SECONDS)
        elif method in ("Page.frameStoppedLoading", "Page.frameDetached"):
            self._expected.pop(frame, None)
        if method == "Page.frameDetached":
            self._open = {key: each for key, each in self._open.items() if each.frame != frame}

    def worker_started(self, target: str) -> None:
        """The request for a worker's script has the worker's id, and its end may be told to nobody."""
        self.requests += 1
        self.new_requests += 1
        if target in self._open:
            self._open[target].kind = "Worker"
        self._expected[f"worker {target}"] = _Expected(time.monotonic())

    def worker_runs(self, target: str) -> None:
        self._expected.pop(f"worker {target}", None)

    def _progress(self, method: str, key: str, params: Message) -> None:
        request = self._open.get(key)
        if request and method == "Network.responseReceived":
            self._on_response(key, request, params["response"])
        elif method in ("Network.responseReceived", "Network.webSocketHandshakeResponseReceived"):
            self._expected[key] = _Expected(time.monotonic())
        elif method in ("Network.loadingFinished", "Network.loadingFailed", "Network.webSocketClosed"):
            self._open.pop(key, None)
            self._expected.pop(key, None)
            if request and "errorText" in params:
                self._on_failure(request, params["errorText"])
            elif request:
                self._answered.add(_name(request.url))

    def _on_response(self, key: str, request: _Request, response: Message) -> None:
        if response["status"] in (429, 503) and request.kind != "Document":
            self.refusals.append((request.url, {k.title(): v for k, v in response["headers"].items()}))
        if response["status"] >= 400:
            del self._open[key]
        elif _STREAM.match(response["mimeType"]):
            del self._open[key]
            self._expected[key] = _Expected(time.monotonic())
            self.has_own_stream |= self.is_own(request.url)

    def _on_failure(self, request: _Request, error: str) -> None:
        if error == "net::ERR_CERT_AUTHORITY_INVALID":
            self.distrusted.add(urls.split(request.url).origin)
        if error in _OUR_FAULT and request.kind in _BRING_TEXT:
            self.limit = Gap(Reason.RESOURCE, f"the browser ran short of resources for its request for {request.url}")

    def _begin(self, key: str, url: str, kind: str, frame: str | None) -> None:
        if kind in _NEVER_HOLD or not url.startswith("http"):
            return
        if kind in ("Script", "Document"):
            self.fetched.add(url)
        if kind in _STREAMS:
            self.has_own_stream |= self.is_own(url)
            self._expected[key] = _Expected(time.monotonic())
        else:
            self._open[key] = _Request(url, kind, frame, time.monotonic())
        if kind in self._awaited:
            self.requests += 1
            self.new_requests += _name(url) not in self._asked
            self._asked.add(_name(url))


def _name(url: str) -> str:
    """Long numbers are the clocks and dice with which polls get past caches."""
    return re.sub(r"\d{6,}", "", url)


def navigation(request: Message, all_headers: bool = False) -> Navigation:
    body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    headers = {name.title(): value for name, value in request["headers"].items()}
    kept = {name: value for name, value in headers.items() if all_headers or name in _FORWARDED}
    return Navigation(request["url"] + request.get("urlFragment", ""), request["method"], body or None, kept)
