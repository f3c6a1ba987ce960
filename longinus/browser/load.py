"""One load of a page in a tab: answers what the browser asks, and keeps track of what it tells."""

from __future__ import annotations

import base64
import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from longinus import urls
from longinus.browser import workers
from longinus.browser.devtools import Gone, Message, Refused
from longinus.browser.job import Departure, Job, Rendered, Reply, View
from longinus.browser.tab import Tab
from longinus.browser.traffic import Traffic

_PIXEL = Reply(200, [("Content-Type", "image/gif"), ("Access-Control-Allow-Origin", "*")],
               base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="))  # fmt: skip
_BLANK = Reply(200, [("Content-Type", "text/html")], b"")
_RESTORE_STORAGE = """try { const kept = %s[location.origin] ?? {};
for (const [storage, items] of [[localStorage, kept.local], [sessionStorage, kept.session]])
  for (const key in items ?? {}) if (storage.getItem(key) === null) storage.setItem(key, items[key]); } catch {}"""
# A sandbox can keep our script out of a frame, and then also the frame's own.
_WITHOUT_SCRIPT = {"finish": "({url: document.URL, html: document.documentElement.outerHTML})"}
_FORWARDED = ("Content-Type", "Cookie", "Origin", "Referer")
_MOST_FRAMES = 200


@dataclass(frozen=True)
class Mode:
    """How a page is loaded. It starts on the cheapest, and moves on when that could miss something."""

    virtual: bool = True
    images: bool = False  # else each is answered with one pixel, which runs its load handler
    blocked: frozenset[str] = frozenset()  # foreign URLs that never answered, and kept the page from loading
    distrusted: frozenset[str] = frozenset()  # origins whose issuer the browser does not know, as we may


class Tripped(Exception):
    """The page does something that virtual time does not wait for."""


class Load:
    def __init__(self, tab: Tab, job: Job, mode: Mode, deadline: float) -> None:
        self.tab, self.job, self.mode, self.deadline = tab, job, mode, deadline
        self.result = Rendered()
        self.traffic = Traffic(job.url, bool(job.credentials))
        self.result.refusals = self.traffic.refusals
        self.contexts: dict[int, str] = {}  # script context -> its frame
        self.committed = self.parsed = self.loaded = self.budget_spent = self.stood_in = False
        self.exploring = False
        self.requests_at_load = 0
        self._handed_over = False
        self._frames = 0
        self._ours = job.ours | mode.distrusted
        self._storage_script: str | None = None

    def start(self) -> None:
        tab, job = self.tab, self.job
        patterns: list[Message] = [{"resourceType": "Document"}]
        patterns += [] if self.mode.images else [{"resourceType": "Image"}]
        patterns += [{"urlPattern": f"{origin}/*"} for origin in sorted({*job.credentials, *self._ours})]
        patterns += [{"urlPattern": urls.split(url).origin + "/*"} for url in self.mode.blocked]
        tab.prepare(job.cookies, patterns)
        if tab.seconds_ahead < -2:
            self._catch_up()
        # To change only the fragment would load nothing.
        if "#" in job.url and tab.url != "about:blank":
            self.leave()
        if job.storage:
            source = _RESTORE_STORAGE % json.dumps(job.storage)
            added = tab.call("Page.addScriptToEvaluateOnNewDocument", self.deadline, source=source)
            self._storage_script = added["identifier"]
        if not self.mode.virtual:
            workers.watch_shared(tab, True)
        tab.devtools.on_event, tab.url = self._on_event, job.url
        answer = tab.call("Page.navigate", self.deadline, url=job.url)
        # After either, the tab would still show the page before.
        if answer.get("errorText") or answer.get("isDownload"):
            raise Refused(f"the browser would not show it ({answer.get('errorText') or 'a download'})")

    def _catch_up(self) -> None:
        spent = threading.Event()
        self.tab.devtools.on_event = lambda event: spent.set() if event["method"].endswith("BudgetExpired") else None
        self.tab.grant(-self.tab.seconds_ahead * 1000)
        self.tab.devtools.until(spent.is_set, self.deadline)

    def leave(self) -> None:
        """Ends all that the page in the tab has running."""
        self.tab.devtools.on_event = self._wave_through
        self.tab.call("Page.navigate", self.deadline, url="about:blank")
        self.tab.url = "about:blank"

    def end(self) -> None:
        self.tab.devtools.on_event = self._wave_through
        if not self.mode.virtual:
            workers.watch_shared(self.tab, False)
        if self._storage_script:
            self.tab.send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._storage_script)

    def _wave_through(self, event: Message) -> None:
        if event["method"] == "Fetch.requestPaused":
            self._abort(event["params"]["requestId"])
        elif event["method"] == "Page.javascriptDialogOpening":
            self.tab.send("Page.handleJavaScriptDialog", accept=True)

    def frames(self) -> list[int]:
        """The script context of each document, the page's own first."""
        return sorted(self.contexts, key=lambda context: self.contexts[context] != self.tab.frame)

    def run(self, context: int, function: str, *arguments: Any) -> Any:
        """Calls one of our page script's functions. None if the frame has gone."""
        call = f"__longinus.{function}(...{json.dumps(arguments)})"
        expression = f"window.__longinus ? {call} : {_WITHOUT_SCRIPT.get(function, 'null')}"
        asked = self.tab.ask(
            "Runtime.evaluate", expression=expression, contextId=context, returnByValue=True, awaitPromise=True
        )
        devtools = self.tab.devtools
        devtools.until(lambda: devtools.answered(asked) or context not in self.contexts, self.deadline)
        try:
            answer = devtools.answer(asked, self.deadline) if context in self.contexts else {}
        except Refused:
            return None
        if problem := answer.get("exceptionDetails"):
            why = problem.get("exception", {}).get("description") or problem["text"]
            raise Refused(f"the page broke our script: {why.splitlines()[0][:200]}")
        return answer.get("result", {}).get("value")

    def _on_event(self, event: Message) -> None:
        method, params = event["method"], event["params"]
        if method == "Fetch.requestPaused":
            self._on_request(params)
        elif method == "Inspector.targetCrashed" and event.get("sessionId") == self.tab.session:
            raise Gone("the tab crashed")
        elif method == "Target.detachedFromTarget" and params["sessionId"] == self.tab.session:
            raise Gone("the tab was closed")
        elif method == "Target.attachedToTarget":
            self._on_attached(params["sessionId"], params["targetInfo"])
        elif method == "Page.javascriptDialogOpening":
            self.tab.send("Page.handleJavaScriptDialog", accept=params["type"] == "beforeunload")
        elif method == "Page.frameNavigated" and params["frame"]["id"] == self.tab.frame:
            self.committed = self._handed_over
        elif self.committed:  # all else before that is about the tab's last page
            self._on_page_event(method, params)

    def _on_page_event(self, method: str, params: Message) -> None:
        if method.startswith("Network.") or method == "Page.frameDetached":
            if params.get("type") != "Document" or params.get("frameId") != self.tab.frame:
                self.traffic.on_event(method, params)
        elif method == "Runtime.executionContextCreated":
            about = params["context"].get("auxData", {})
            if about.get("isDefault"):
                self.contexts[params["context"]["id"]] = about["frameId"]
        elif method == "Runtime.executionContextDestroyed":
            self.contexts.pop(params["executionContextId"], None)
        elif method == "Runtime.executionContextsCleared":
            self.contexts.clear()
        elif method == "Runtime.bindingCalled":
            self._on_news(json.loads(params["payload"]))
        elif method == "Page.domContentEventFired":
            self.parsed = True
        elif method == "Page.loadEventFired" or (method, params.get("frameId")) == (
            "Page.frameStoppedLoading",
            self.tab.frame,
        ):
            if not self.loaded:
                self.loaded, self.requests_at_load = True, self.traffic.requests
        elif method == "Emulation.virtualTimeBudgetExpired":
            self.budget_spent = True

    def _on_attached(self, session: str, target: Message) -> None:
        if target["type"] == "iframe":
            self.traffic.failed_frame = f"its frame {target['url']} runs in a process that we cannot read"
        if workers.follow(self.tab, session, target):
            self.traffic.worker_started(target["targetId"])

    def _on_news(self, news: Message) -> None:
        if "trip" in news:
            raise Tripped(news["trip"])
        if "gone" in news:
            self.result.gone.append(view(news["gone"]))
        elif news["download"]:
            self.result.links.append(news["leaves"])
        else:
            self._depart(Departure(news["leaves"]), news["overrides"])

    def _depart(self, departure: Departure, overrides: bool) -> None:
        if not departure.url.startswith("http"):
            return
        if self.exploring or (self.result.departure and not overrides):
            self.result.links += [departure.url] if departure.method == "GET" else []
        else:
            self.result.departure = departure

    def _on_request(self, params: Message) -> None:
        key, request, kind = params["requestId"], params["request"], params["resourceType"]
        url = request["url"]
        if url in self.mode.blocked:
            self._abort(key)
        elif kind == "Image" and not self.mode.images:
            self.stood_in = True
            self._fulfil(key, _PIXEL)
        elif kind != "Document" and urls.split(url).origin in self._ours:
            threading.Thread(
                target=self._fetch_resource, args=(key, request), name="longinus-resource", daemon=True
            ).start()
        elif kind != "Document":
            self._continue(key, request)
        elif params["frameId"] != self.tab.frame:
            threading.Thread(target=self._fetch_frame, args=(key, request), name="longinus-frame", daemon=True).start()
        elif not self._handed_over and _same_page(url, self.job.url):
            self._handed_over = True
            self._fulfil(key, self.job.reply)
        else:
            self._abort(key)
            if self.committed:
                self._depart(_departure(request), overrides=False)

    def _continue(self, key: str, request: Message) -> None:
        """A redirect does not inherit these headers, and is paused again if its origin may have them."""
        extra = self.job.credentials.get(urls.split(request["url"]).origin, {})
        headers = {name.title(): value for name, value in request["headers"].items()}
        entries = [{"name": name, "value": value} for name, value in (headers | dict(extra)).items()]
        self.tab.send("Fetch.continueRequest", requestId=key, **({"headers": entries} if extra else {}))

    def _fetch_resource(self, key: str, request: Message) -> None:
        with suppress(Gone):
            try:
                reply = self.job.resource(_departure(request, all_headers=True))
            except Exception:  # whatever it is, the browser is waiting for an answer
                self.tab.send("Fetch.failRequest", requestId=key, errorReason="Failed")
                return
            if reply:
                self._fulfil(key, reply)
            else:
                self._continue(key, request)

    def _fetch_frame(self, key: str, request: Message) -> None:
        self._frames += 1
        try:
            reply = self.job.frame(_departure(request)) if self._frames <= _MOST_FRAMES else None
            why = None if reply else f"is one of more than {_MOST_FRAMES}"
        except Exception as failure:  # whatever it is, the browser is waiting for an answer
            reply, why = None, f"could not be read: {failure}"
        if why and self.traffic.is_own(request["url"]):
            self.traffic.failed_frame = f"its frame {request['url']} {why}"
        with suppress(Gone):
            self._fulfil(key, reply or _BLANK)

    def _abort(self, key: str) -> None:
        self.tab.send("Fetch.failRequest", requestId=key, errorReason="Aborted")

    def _fulfil(self, key: str, reply: Reply) -> None:
        head = b"\0".join(f"{name}: {value}".encode("latin-1", "replace") for name, value in reply.headers)
        self.tab.send(
            "Fetch.fulfillRequest",
            requestId=key,
            responseCode=reply.status,
            responsePhrase="OK",
            binaryResponseHeaders=base64.b64encode(head).decode(),
            body=base64.b64encode(reply.body).decode(),
        )


def view(snapshot: Message) -> View:
    lists = (list(map(str, snapshot.get(name, ()))) for name in ("scrolled", "passing"))
    return View(str(snapshot["url"]), str(snapshot["html"]), bool(snapshot.get("xml")), *lists)


def _same_page(one: str, other: str) -> bool:
    """The browser may escape a URL a little differently from us."""
    return urls.split(one).origin == urls.split(other).origin


def _departure(request: Message, all_headers: bool = False) -> Departure:
    body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    headers = {name.title(): value for name, value in request["headers"].items()}
    kept = {name: value for name, value in headers.items() if all_headers or name in _FORWARDED}
    return Departure(request["url"] + request.get("urlFragment", ""), request["method"], body or None, kept)
