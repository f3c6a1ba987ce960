"""One load of a page in a tab: starts it, and keeps track of what the browser tells of it."""

from __future__ import annotations

import json
import math
import re
import time
from typing import Any

from longinus import urls
from longinus.browser import frames, memory
from longinus.browser.devtools import Gone, Message, Overdue, Refused
from longinus.browser.intercept import Interceptor
from longinus.browser.job import Job, Mode, Navigation, Rendered, Snapshot
from longinus.browser.observers import Observers
from longinus.browser.presses.guard import SEND, Trigger
from longinus.browser.realms import Realms, described
from longinus.browser.tab import Tab
from longinus.browser.traffic import Traffic

_QUIET_SECONDS = 0.5  # after a request of a page that is ending. A busy browser may have more of them in its queues.
_RESTORE_STORAGE = """try { const kept = %s[location.origin] ?? {};
for (const [storage, items] of [[localStorage, kept.local], [sessionStorage, kept.session]])
  for (const key in items ?? {}) if (storage.getItem(key) === null) storage.setItem(key, items[key]); } catch {}"""


class Load:
    def __init__(self, tab: Tab, job: Job, mode: Mode, deadline: float, observers: Observers) -> None:
        self.observers = observers
        self.tab, self.job, self.mode, self.deadline = tab, job, mode, deadline
        self.result = Rendered()
        self.traffic = Traffic(observers.is_own, mode.images)
        self.result.refusals = self.traffic.refusals
        self.memory = memory.Memory()
        self.realms = Realms(tab, lambda: self.deadline)
        self.contexts, self.workers = self.realms.contexts, self.realms.workers
        self.committed = self.parsed = self.loaded = False
        self.exploring = False
        self.gains = 0  # changes that may have brought text or a link, to a page whose outline has been taken
        self.posted: Navigation | None = None  # a form that the page tried to send as we explored it
        self.follows_bare_page = False  # one that shows no text is followed to where it goes, even under guard
        self._interceptor = Interceptor(tab, job, mode, self.traffic, observers, self._on_leaving)
        self._stuck: set[str] = set()  # requests that the failure log has heard of
        self._storage_script: str | None = None
        self._has_left, self._last_request = False, -math.inf

    @property
    def stood_in(self) -> int:
        return self._interceptor.stood_in

    @property
    def is_guarded(self) -> bool:
        return self._interceptor.is_guarded

    def guard(self, trigger: Trigger | None = None) -> None:
        """From now on no request leaves the page, its frames or its workers unless the guard lets it."""
        if not self.is_guarded:
            self._start_guarding()
        if trigger:
            self.observers.guard.begin(trigger)

    def _start_guarding(self) -> None:
        self.observers.guard.loaded(self.traffic.asked)
        self.exploring = self._interceptor.is_guarded = True
        self.tab.forget_cookies()
        self.tab.pause_all(self._interceptor.patterns(), self.deadline)
        self.realms.guard()
        self.tab.show()

    def mute(self) -> None:
        self.realms.mute()

    def keep_state(self, storage: Message | None = None) -> None:
        """Takes the cookies and the storage that the hunt goes on with."""
        kept = storage if storage is not None else next((self.run(each, "storage") for each in self.frames()), None)
        self.result.storage = {**self.job.storage, urls.split(self.job.url).origin: kept or {}}
        self.result.cookies = self.tab.cookies(self.deadline)

    def note_failures(self) -> None:
        """Those that no event tells of: the requests that we have stopped waiting for, and how failed frames look."""
        failures = self.observers.failures
        for key in self.traffic.abandoned.keys() - self._stuck:
            self._stuck.add(key)
            failures.timed_out(key)
        failures.look_at_frames(lambda frame: frames.is_readable(self.tab, frame, self.deadline))

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def extend(self) -> None:
        """A page that still brings new text is not stuck, so its time starts again."""
        self.deadline = max(self.deadline, min(time.monotonic() + self.job.seconds, self.observers.last_deadline))

    def prepare(self, job: Job) -> None:
        self.tab.prepare(job.cookies, self._interceptor.patterns())

    def turn_to(self, job: Job, observers: Observers) -> None:
        """All that the document does from now on is the doing of another page, which its router brings."""
        self.job, self.observers, self.tab.url = job, observers, job.url
        self.result, self.traffic = Rendered(), Traffic(observers.is_own, self.mode.images)
        self.result.refusals = self.traffic.refusals
        self.exploring, self.posted = False, None
        self._interceptor = Interceptor(self.tab, job, self.mode, self.traffic, observers, self._on_leaving)
        self._interceptor.handed_over = self._interceptor.is_guarded = self._interceptor.is_routed = True

    def end_route(self) -> None:
        self.exploring, self._interceptor.is_routed = True, False

    def start(self) -> None:
        tab, job = self.tab, self.job
        self.prepare(job)
        tab.hide_unless_it_needed_frames()
        if not self.mode.memory:
            memory.bypass(tab)
        # To change only the fragment would load nothing.
        if "#" in job.url and tab.url != "about:blank":
            self.leave()
        if job.storage:
            source = _RESTORE_STORAGE % json.dumps(job.storage)
            added = tab.call("Page.addScriptToEvaluateOnNewDocument", self.deadline, source=source)
            self._storage_script = added["identifier"]
        tab.devtools.on_event, tab.url = self._on_event, job.url
        came_from = {"referrer": job.referer, "referrerPolicy": "unsafeUrl"} if job.referer else {}
        answer = tab.call("Page.navigate", self.deadline, url=job.url, **came_from)
        # After either, the tab would still show the page before.
        if answer.get("errorText") or answer.get("isDownload"):
            raise Refused(f"the browser would not show it ({answer.get('errorText') or 'a download'})")

    def leave(self) -> None:
        """Ends all that the page in the tab has running, and refuses what it sends until then."""
        devtools, self._has_left = self.tab.devtools, False
        devtools.on_event = self._wave_through
        self.tab.call("Page.navigate", self.deadline, url="about:blank")  # the page still runs when this is answered
        if not devtools.until(lambda: self._has_left, self.deadline):
            raise Overdue
        self.tab.url = "about:blank"
        while (seconds := self._last_request + _QUIET_SECONDS - time.monotonic()) > 0:
            if seconds > self.seconds_left:
                raise Overdue
            devtools.until(lambda: False, time.monotonic() + seconds)

    def dispose(self) -> None:
        self.tab.devtools.on_event = self._wave_through
        self.tab.dispose()

    def end(self) -> None:
        self.tab.devtools.on_event = self._wave_through
        self.memory.leave_nothing_wrong(self.tab)
        if self._storage_script:
            self.tab.send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._storage_script)

    def _wave_through(self, event: Message) -> None:
        if event["method"] in ("Network.requestWillBeSent", "Fetch.requestPaused"):
            self._last_request = time.monotonic()
        if event["method"] == "Fetch.requestPaused":
            refusal = {"requestId": event["params"]["requestId"], "errorReason": "Aborted"}
            self.tab.devtools.send("Fetch.failRequest", refusal, event.get("sessionId"))
        elif event["method"] == "Page.frameNavigated" and event["params"]["frame"]["id"] == self.tab.frame:
            self._has_left = True
        elif event["method"] == "Page.javascriptDialogOpening":
            self.tab.send("Page.handleJavaScriptDialog", accept=True)
        elif event["method"] == "Target.detachedFromTarget" and event["params"]["sessionId"] != self.tab.session:
            self.tab.sessions.discard(event["params"]["sessionId"])

    def frames(self) -> list[int]:
        return self.realms.frames()

    def run(self, context: int, function: str, *arguments: Any) -> Any:
        return self.realms.run(context, function, *arguments)

    def _on_event(self, event: Message) -> None:
        method, params, session = event["method"], event["params"], event.get("sessionId", "")
        if method == "Fetch.requestPaused" and session in self.tab.sessions:
            self._interceptor.on_paused(params, session)
        elif method == "Fetch.requestPaused":
            self._interceptor.on_paused_in_worker(params, session)
        elif method.startswith(("Target.", "Inspector.", "Debugger.")):
            self._on_target_event(method, params, session)
        elif method == "Page.javascriptDialogOpening":
            self.tab.send("Page.handleJavaScriptDialog", accept=params["type"] == "beforeunload")
        elif method == "Page.frameNavigated" and params["frame"]["id"] == self.tab.frame:
            self.committed = self._interceptor.handed_over and params["frame"]["url"] != "about:blank"
        elif self.committed:  # all else before that is about the tab's last page
            self._on_page_event(method, params, session)

    def _on_target_event(self, method: str, params: Message, session: str) -> None:
        if method == "Inspector.targetCrashed" and session in self.tab.sessions:
            raise Gone("the tab crashed")
        if method == "Target.detachedFromTarget" and params["sessionId"] == self.tab.session:
            raise Gone("the tab was closed")
        if method in ("Target.detachedFromTarget", "Inspector.targetCrashed"):
            self.realms.forget(ended := params.get("sessionId") or session)
            self.tab.sessions.discard(ended)
        elif method == "Target.attachedToTarget":
            self._on_attached(params["sessionId"], params["targetInfo"])
        elif method == "Debugger.paused" and (worker := self.realms.start_worker(session)):
            self.traffic.worker_runs(worker["targetId"])

    def _on_attached(self, session: str, target: Message) -> None:
        if target["type"] == "iframe":
            self.tab.add_frame(session, _RESTORE_STORAGE % json.dumps(self.job.storage))
            self.traffic.on_event("Page.frameStartedLoading", {"frameId": target["targetId"]})
        elif self.realms.add_worker(session, target):
            self.traffic.worker_started(target["targetId"])

    def _on_page_event(self, method: str, params: Message, session: str) -> None:
        if method == "Page.frameDetached" and params["reason"] == "swap":
            return  # it goes on in another process
        if method.startswith("Network.") or method == "Page.frameDetached":
            if params.get("type") != "Document" or params.get("frameId") != self.tab.frame:
                self.traffic.on_event(method, params)
                self.memory.on_event(method, params)
                self.observers.failures.on_event(method, params, self.mode.blocked)
                self.observers.bodies.on_event(method, params, session)
        elif method == "Runtime.bindingCalled":
            self._on_news(json.loads(params["payload"]), session, params["executionContextId"])
        elif session not in self.tab.sessions:
            return
        elif method == "Runtime.exceptionThrown" and not self.exploring:
            self.observers.threw = self.observers.threw or described(params["exceptionDetails"])
        elif method.startswith("Runtime."):
            self.realms.on_script_event(method, params, session)
        elif params.get("frameId", self.tab.frame) != self.tab.frame:
            self.traffic.on_event(method, params)
        elif session == self.tab.session or method == "Page.windowOpen":
            self._on_progress(method, params)

    def _on_progress(self, method: str, params: Message) -> None:
        if method == "Page.windowOpen" and self.exploring:
            self.result.links.append(params["url"])
        elif method == "Page.domContentEventFired":
            self.parsed = True
        elif method in ("Page.loadEventFired", "Page.frameStoppedLoading"):
            self.loaded = True

    def _on_news(self, news: Message, session: str, context: int) -> None:
        if "message" in news:
            self._on_socket_message(news, session, context)
        elif "lostSocket" in news:
            if self.observers.is_own(url := _as_http(news["lostSocket"])):
                self.observers.guard.lost_socket = url
        elif "gained" in news:
            self.gains += 1
        elif "needsFrames" in news:
            self.tab.needs_frames = True
            self.tab.show()
        elif "standIn" in news:
            self.observers.guard.note_stand_in(int(news["standIn"]), news["read"])
        elif "failed" in news:
            self.observers.failures.note_answer(news["failed"], news["read"])
        elif "gone" in news:
            self.result.gone.append(snapshot_of(news["gone"]))
        elif news["download"]:
            self.result.links.append(news["leaves"])
        else:
            self._navigate(Navigation(news["leaves"]), news["overrides"], news["bare"])

    def _on_socket_message(self, news: Message, session: str, context: int) -> None:
        url, number = _as_http(news["url"]), news["message"]
        may_pass = number is not None and self.observers.is_own(url)
        message = Navigation(url, SEND, str(news["text"]).encode(errors="replace"))
        passes = self.observers.guard.passes_message(message, may_pass, bool(news["provoked"]))
        if passes and news["provoked"]:
            self.traffic.requests += 1
        elif passes:
            self.traffic.heartbeats += 1
        release = {"expression": f"__longinusRelease(...{json.dumps([number, passes])})", "contextId": context}
        self.tab.devtools.send("Runtime.evaluate", release, session)

    def _on_leaving(self, navigation: Navigation) -> None:
        if self.committed:
            self._navigate(navigation, overrides=False, is_bare=True)

    def _navigate(self, navigation: Navigation, overrides: bool, is_bare: bool) -> None:
        if not navigation.url.startswith("http"):
            return
        is_followed = not self.exploring or (self.follows_bare_page and is_bare and navigation.method == "GET")
        if not is_followed or (self.result.navigation and not overrides):
            self.result.links += [navigation.url] if navigation.method == "GET" else []
            self.posted = navigation._replace(pressed=True) if navigation.method == "POST" else self.posted
        else:
            self.result.navigation = navigation


def _as_http(socket_url: object) -> str:
    return re.sub("^ws", "http", str(socket_url))


def snapshot_of(told: Message) -> Snapshot:
    lists = (list(map(str, told.get(name, ()))) for name in ("scrolled", "passing"))
    return Snapshot(str(told["url"]), str(told["html"]), bool(told.get("xml")), *lists)
