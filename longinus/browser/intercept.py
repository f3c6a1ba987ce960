"""Answers the requests that a tab pauses for us: with what we fetched, with stand-ins, or by letting them go."""

from __future__ import annotations

import base64
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from longinus import urls
from longinus.browser.devtools import Gone, Message
from longinus.browser.job import BLANK, Job, Mode, Navigation, Served
from longinus.browser.observers import Observers
from longinus.browser.stand_ins import stand_in
from longinus.browser.tab import Tab
from longinus.browser.traffic import Traffic, navigation
from longinus.model import Gap, Reason
from longinus.rules import trackers

_PIXEL = Served(200, [("Content-Type", "image/gif"), ("Access-Control-Allow-Origin", "*")],
               base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="))  # fmt: skip
_NOTHING = Served(200, [("Content-Type", "text/javascript"), ("Access-Control-Allow-Origin", "*")], b"")
_ON_CACHING = frozenset(("cache-control", "expires", "pragma", "last-modified", "etag", "vary"))
# Any other header may tell a server to send only a part of the page, or its data.
_PLAIN_HEADER = re.compile(r"accept.*|cookie|origin|referer|user-agent|sec-.*|cache-control|pragma|.*request-id")
_MOST_FRAMES = 200


class Interceptor:
    """For one load of a page. `on_leaving` hears of each request for another page, which is refused."""

    def __init__(
        self,
        tab: Tab,
        job: Job,
        mode: Mode,
        traffic: Traffic,
        observers: Observers,
        on_leaving: Callable[[Navigation], None],
    ):
        self._guard, self._failures = observers.guard, observers.failures
        self._tab, self._job, self._mode, self._traffic, self._on_leaving = tab, job, mode, traffic, on_leaving
        self._ours = job.ours | mode.distrusted
        self._cookie_hosts = {urls.split(origin).host for origin in job.cookie_origins}
        self._frames = 0
        self._sessions: dict[str, str] = {}  # in which each request is paused
        self.handed_over = False
        self.is_routed = False  # the page is being brought by its site's router
        self.stood_in = 0  # images
        self.is_guarded = False  # once we scroll or press, the guard is asked of every request

    def patterns(self) -> list[Message]:
        """The requests that the tab is to pause."""
        origins = {*self._job.credentials, *self._ours, *(urls.split(url).origin for url in self._mode.blocked)}
        return [
            {"urlPattern": "*"} if self.is_guarded else {"resourceType": "Document"},
            *([] if self._mode.images else [{"resourceType": "Image"}]),
            *({"urlPattern": f"{origin}/*"} for origin in sorted(origins)),
            *({"urlPattern": f"*://{host}{end}"} for host in sorted(self._cookie_hosts) for end in ("/*", ":*")),
            *({"urlPattern": each} for each in ([] if self._job.trackers else trackers.patterns(self._job.url))),
            {"resourceType": "Stylesheet", "requestStage": "Response"},
        ]

    def on_paused(self, params: Message, session: str) -> None:
        self._sessions[params["requestId"]] = session
        key, request, kind = params["requestId"], params["request"], params["resourceType"]
        url = request["url"]
        if "responseStatusCode" in params or "responseErrorReason" in params:
            self._keep_style_sheet(key, params.get("responseStatusCode"), params.get("responseHeaders", []))
        elif not (self.handed_over or self._is_leaving(params)):
            self.abort(key)  # the tab's last page sent it as it ended
        elif url in self._mode.blocked or _is_speculative(request):
            self.abort(key)
        elif not self._job.trackers and trackers.is_tracker(url, self._job.url) and not self._is_leaving(params):
            self._fulfil(key, BLANK if kind == "Document" else _NOTHING)  # a refusal would be taken for an ad blocker
        elif kind == "Image" and not self._mode.images:
            self.stood_in += 1
            self._fulfil(key, _PIXEL)
        elif self._is_leaving(params):
            self._on_page_request(key, request)
        elif self.is_routed and self._is_for_the_page(request, kind):
            self._answer_router(key, request)
        elif self._holds_back(params):
            return
        elif kind == "Document":
            _in_background(self._fetch_frame, key, params)
        elif self._is_ours_to_fetch(url):
            _in_background(partial(self._fetch_resource, self._job.resource), key, request)
        else:
            self._continue(key, request)

    def _on_page_request(self, key: str, request: Message) -> None:
        # Only the origins are compared, since the browser may escape a URL a little differently from us.
        if not self.handed_over and urls.split(request["url"]).origin == urls.split(self._job.url).origin:
            self.handed_over = True
            self._fulfil(key, self._job.reply)
        else:
            self.abort(key)
            self._on_leaving(navigation(request))

    def _is_for_the_page(self, request: Message, kind: str) -> bool:
        """A router may add a parameter of its own to the page's address."""
        page, url = self._job.url.partition("#")[0], request["url"]
        is_the_page = url == page or url.startswith(page + ("&" if "?" in page else "?"))
        is_a_get = request["method"] == "GET" and kind in ("XHR", "Fetch")
        return is_the_page and is_a_get and not self._job.harms(url)

    def _answer_router(self, key: str, request: Message) -> None:
        """With the source that we have, unless the request asks for another form of it."""
        headers = {name.lower(): value for name, value in request["headers"].items()}
        accepts_html = bool(re.search(r"^\*/\*|text/html", headers.get("accept", "*/*")))
        is_plain = accepts_html and all(map(_PLAIN_HEADER.fullmatch, headers))
        if is_plain and self._job.reply.body and request["url"] == self._job.url.partition("#")[0]:
            self._fulfil(key, self._job.reply)
        else:
            _in_background(partial(self._fetch_resource, self._job.paced), key, request)

    def _is_ours_to_fetch(self, url: str) -> bool:
        """The browser would send pasted cookies to every port of their host."""
        parts = urls.split(url)
        is_other_port = parts.host in self._cookie_hosts and parts.origin not in self._job.cookie_origins
        return is_other_port or parts.origin in self._ours

    def _is_leaving(self, params: Message) -> bool:
        return bool(params["resourceType"] == "Document" and params["frameId"] == self._tab.frame)

    def on_paused_in_worker(self, params: Message, session: str) -> None:
        self._sessions[params["requestId"]] = session
        if not self._holds_back(params):
            self._answer("Fetch.continueRequest", params["requestId"])

    def _holds_back(self, params: Message) -> bool:
        """Answers a request that the guard does not let out."""
        if not self.is_guarded:
            return False
        key, request = params["requestId"], navigation(params["request"], all_headers=True)
        hold = self._guard.check(request, params["resourceType"])
        if hold and hold.stand_in is not None:
            self._fulfil(key, stand_in(request, hold.stand_in))
        elif hold:
            self.abort(key)
        return bool(hold)

    def _keep_style_sheet(self, key: str, status: int | None, headers: list[Message]) -> None:
        """If its server says nothing of caching. A script is never kept so, since it may bring each page's text."""
        said = {each["name"].lower(): each["value"].lower() for each in headers}
        if status != 200 or not said.get("content-type", "").startswith("text/css") or _ON_CACHING & said.keys():
            self._answer("Fetch.continueRequest", key)
        else:
            headers.append({"name": "Cache-Control", "value": "max-age=600"})
            self._answer("Fetch.continueResponse", key, responseCode=200, responseHeaders=headers)

    def _continue(self, key: str, request: Message) -> None:
        """A redirect does not inherit these headers, and is paused again if its origin may have them."""
        extra = self._job.credentials.get(urls.split(request["url"]).origin, {})
        headers = {name.title(): value for name, value in request["headers"].items()}
        entries = [{"name": name, "value": value} for name, value in (headers | dict(extra)).items()]
        self._answer("Fetch.continueRequest", key, **({"headers": entries} if extra else {}))

    def _fetch_resource(self, fetch: Callable[[Navigation], Served | None], key: str, request: Message) -> None:
        with suppress(Gone):
            try:
                reply = fetch(navigation(request, all_headers=True)._replace(pressed=self.is_guarded))
            except Exception:  # whatever it is, the browser is waiting for an answer
                self._answer("Fetch.failRequest", key, errorReason="Failed")
                return
            if reply:
                self._fulfil(key, reply)
            else:
                self._continue(key, request)

    def _fetch_frame(self, key: str, params: Message) -> None:
        request = params["request"]
        self._frames += 1
        reply = BLANK
        try:
            if self._frames <= _MOST_FRAMES:
                reply = self._job.frame(navigation(request)._replace(pressed=self.is_guarded))
                self._failures.frame_came(request["url"])
            elif self._traffic.is_own(request["url"]):
                self._traffic.limit = Gap(
                    Reason.FRAME, f"its frame {request['url']} is one of more than {_MOST_FRAMES}"
                )
        except Exception as failure:  # whatever it is, the browser is waiting for an answer
            self._failures.failed(request["url"], "frame", failure, params["frameId"])
        with suppress(Gone):
            self._fulfil(key, reply)

    def abort(self, key: str) -> None:
        self._answer("Fetch.failRequest", key, errorReason="Aborted")

    def _fulfil(self, key: str, reply: Served) -> None:
        head = b"\0".join(f"{name}: {value}".encode("latin-1", "replace") for name, value in reply.headers)
        answer = {
            "responseCode": reply.status,
            "responsePhrase": "OK",
            "binaryResponseHeaders": base64.b64encode(head).decode(),
            "body": base64.b64encode(reply.body).decode(),
        }
        self._answer("Fetch.fulfillRequest", key, **answer)

    def _answer(self, method: str, key: str, **params: object) -> None:
        self._tab.devtools.send(method, {"requestId": key, **params}, self._sessions.pop(key))


def _is_speculative(request: Message) -> bool:
    """The browser's own fetching ahead, for a hint in the page. No script waits for it."""
    return any(name.lower() == "sec-purpose" and "prefetch" in value for name, value in request["headers"].items())


def _in_background(fetch: Callable[[str, Message], None], key: str, request: Message) -> None:
    threading.Thread(target=fetch, args=(key, request), name="longinus-subrequest", daemon=True).start()
