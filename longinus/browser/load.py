"""One load of a page in a tab: starts it, and keeps track of what the browser tells of it."""

from __future__ import annotations

import json
import threading
import time
from typing import Any

from longinus import urls
from longinus.browser import frames, memory, workers
from longinus.browser.devtools import Gone, Message, Refused
from longinus.browser.intercept import Interceptor
from longinus.browser.job import Job, Mode, Navigation, Rendered, Snapshot
from longinus.browser.observers import Observers
from longinus.browser.presses.guard import Trigger
from longinus.browser.tab import Tab
from longinus.browser.traffic import Traffic
from longinus.model import Gap, Reason

_RESTORE_STORAGE = """try { const kept = %s[location.origin] ?? {};
for (const [storage, items] of [[localStorage, kept.local], [sessionStorage, kept.session]])
  for (const key in items ?? {}) if (storage.getItem(key) === null) storage.setItem(key, items[key]); } catch {}"""
# A sandbox can keep our script out of a frame, and then also the frame's own.
_WITHOUT_SCRIPT = dict.fromkeys(("look", "finish"), "({url: document.URL, html: document.documentElement.outerHTML})")
_WORKER_SECONDS, _IN_TRANSIT_SECONDS = 5.0, 0.1


class NeedsRealTime(Exception):
    """The page does something that virtual time does not wait for."""


class Load:
    def __init__(self, tab: Tab, job: Job, mode: Mode, deadline: float, observers: Observers) -> None:
        self.observers = observers
        self.tab, self.job, self.mode, self.deadline = tab, job, mode, deadline
        self.result = Rendered()
        self.traffic = Traffic(observers.is_own, mode.images)
        self.result.refusals = self.traffic.refusals
        self.memory = memory.Memory()
        self.contexts: dict[int, str] = {}  # script context -> its frame
        self.committed = self.parsed = self.loaded = self.budget_spent = False
        self.exploring = False
        self.posted: Navigation | None = None  # a form that the page tried to send as we explored it
        self.workers: dict[str, Message] = {}  # the target of each, by its session
        self.requests_at_load = 0
        self._interceptor = Interceptor(tab, job, mode, self.traffic, observers, self._on_leaving)
        self._is_muted = False
        self._stuck: set[str] = set()  # requests that the failure log has heard of
        self._storage_script: str | None = None

    @property
    def stood_in(self) -> bool:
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
        running = list(self.workers.items())
        self._await_workers([each for session, target in running for each in workers.guard(self.tab, session, target)])

    def mute(self) -> None:
        """From now on no worker and no new frame can send on a socket."""
        self._is_muted = True
        self._await_workers([workers.mute(self.tab, session) for session in list(self.workers)])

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

    def start(self) -> None:
        tab, job = self.tab, self.job
        tab.prepare(job.cookies, self._interceptor.patterns())
        if not self.mode.memory:
            memory.bypass(tab)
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
        came_from = {"referrer": job.referer, "referrerPolicy": "unsafeUrl"} if job.referer else {}
        answer = tab.call("Page.navigate", self.deadline, url=job.url, **came_from)
        # After either, the tab would still show the page before.
        if answer.get("errorText") or answer.get("isDownload"):
            raise Refused(f"the browser would not show it ({answer.get('errorText') or 'a download'})")

    def _catch_up(self) -> None:
        spent = threading.Event()

        def on_event(event: Message) -> None:
            spent.set() if event["method"].endswith("BudgetExpired") else self._wave_through(event)

        self.tab.devtools.on_event = on_event
        self.tab.grant(-self.tab.seconds_ahead * 1000)
        self.tab.devtools.until(spent.is_set, self.deadline)

    def leave(self) -> None:
        """Ends all that the page in the tab has running."""
        self.tab.devtools.on_event = self._wave_through
        self.tab.call("Page.navigate", self.deadline, url="about:blank")
        self.tab.url = "about:blank"

    def end_workers(self) -> None:
        """A worker may outlive its page, and send later what a press has given it."""
        if not self.workers:
            return
        devtools = self.tab.devtools
        self._await_workers([workers.halt(self.tab, session) for session in list(self.workers)])
        # A request that is still paused when we let go of its worker is sent.
        devtools.until(lambda: False, time.monotonic() + _IN_TRANSIT_SECONDS)
        for target in list(self.workers.values()):
            workers.end(self.tab, target)

    def _await_workers(self, asked: list[tuple[str, int]]) -> None:
        def are_done() -> bool:
            return all(session not in self.workers or self.tab.devtools.answered(each) for session, each in asked)

        if not self.tab.devtools.until(are_done, min(self.deadline, time.monotonic() + _WORKER_SECONDS)):
            raise Refused("one of its workers does not answer")

    def dispose(self) -> None:
        self.tab.devtools.on_event = self._wave_through
        self.tab.dispose()

    def end(self) -> None:
        self.tab.devtools.on_event = self._wave_through
        if not self.mode.virtual:
            workers.watch_shared(self.tab, False)
        self.memory.leave_nothing_wrong(self.tab)
        if self._storage_script:
            self.tab.send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._storage_script)

    def _wave_through(self, event: Message) -> None:
        if event["method"] == "Fetch.requestPaused":
            refusal = {"requestId": event["params"]["requestId"], "errorReason": "Aborted"}
            self.tab.devtools.send("Fetch.failRequest", refusal, event.get("sessionId"))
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
            raise Refused(f"the page broke our script: {_described(problem)}")
        return answer.get("result", {}).get("value")

    def _on_event(self, event: Message) -> None:
        method, params = event["method"], event["params"]
        if method == "Fetch.requestPaused" and event.get("sessionId") != self.tab.session:
            self._interceptor.on_paused_in_worker(params, event["sessionId"])
        elif method == "Fetch.requestPaused":
            self._interceptor.on_paused(params)
        elif method == "Inspector.targetCrashed" and event.get("sessionId") == self.tab.session:
            raise Gone("the tab crashed")
        elif method == "Target.detachedFromTarget" and params["sessionId"] == self.tab.session:
            raise Gone("the tab was closed")
        elif method in ("Target.detachedFromTarget", "Inspector.targetCrashed"):
            self.workers.pop(params.get("sessionId") or event.get("sessionId", ""), None)
        elif method == "Target.attachedToTarget":
            self._on_attached(params["sessionId"], params["targetInfo"])
        elif method == "Page.javascriptDialogOpening":
            self.tab.send("Page.handleJavaScriptDialog", accept=params["type"] == "beforeunload")
        elif method == "Page.frameNavigated" and params["frame"]["id"] == self.tab.frame:
            # The blank page by which the last one left may be told of late.
            self.committed = self._interceptor.handed_over and params["frame"]["url"] != "about:blank"
        elif self.committed:  # all else before that is about the tab's last page
            self._on_page_event(method, params, event.get("sessionId", ""))

    def _on_page_event(self, method: str, params: Message, session: str) -> None:
        if method.startswith("Network.") or method == "Page.frameDetached":
            if params.get("type") != "Document" or params.get("frameId") != self.tab.frame:
                self.traffic.on_event(method, params)
                self.memory.on_event(method, params)
                self.observers.failures.on_event(method, params, self.mode.blocked)
                self.observers.bodies.on_event(method, params, session)
        elif method == "Runtime.bindingCalled":
            self._on_news(json.loads(params["payload"]))
        elif session == self.tab.session and method.startswith("Runtime."):
            self._on_script_event(method, params)
        elif session == self.tab.session:
            self._on_progress(method, params)

    def _on_script_event(self, method: str, params: Message) -> None:
        if method == "Runtime.executionContextCreated":
            about = params["context"].get("auxData", {})
            if about.get("isDefault"):
                self.contexts[params["context"]["id"]] = about["frameId"]
                if self._is_muted:
                    self.tab.send("Runtime.evaluate", expression="__longinus.mute()", contextId=params["context"]["id"])
        elif method == "Runtime.executionContextDestroyed":
            self.contexts.pop(params["executionContextId"], None)
        elif method == "Runtime.executionContextsCleared":
            self.contexts.clear()
        elif method == "Runtime.exceptionThrown" and not self.exploring:
            self.observers.threw = self.observers.threw or _described(params["exceptionDetails"])

    def _on_progress(self, method: str, params: Message) -> None:
        if method == "Page.windowOpen" and self.exploring:
            self.result.links.append(params["url"])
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
            detail = f"its frame {target['url']} runs in a process that we cannot read"
            self.traffic.limit = Gap(Reason.FRAME, detail)
        if workers.follow(self.tab, session, target, self.is_guarded, self._is_muted):
            self.workers |= {session: target} if target["type"].endswith("worker") else {}
            self.traffic.worker_started(target["targetId"])

    def _on_news(self, news: Message) -> None:
        if "trip" in news:
            raise NeedsRealTime(news["trip"])
        if "standIn" in news:
            self.observers.guard.note_stand_in(int(news["standIn"]), news["read"])
        elif "failed" in news:
            self.observers.failures.note_answer(news["failed"], news["read"])
        elif "gone" in news:
            self.result.gone.append(snapshot_of(news["gone"]))
        elif news["download"]:
            self.result.links.append(news["leaves"])
        else:
            self._navigate(Navigation(news["leaves"]), news["overrides"])

    def _on_leaving(self, navigation: Navigation) -> None:
        if self.committed:
            self._navigate(navigation, overrides=False)

    def _navigate(self, navigation: Navigation, overrides: bool) -> None:
        if not navigation.url.startswith("http"):
            return
        if self.exploring or (self.result.navigation and not overrides):
            self.result.links += [navigation.url] if navigation.method == "GET" else []
            self.posted = navigation._replace(pressed=True) if navigation.method == "POST" else self.posted
        else:
            self.result.navigation = navigation


def _described(problem: Message) -> str:
    why = str(problem.get("exception", {}).get("description") or problem["text"])
    return why.partition("\n")[0][:200]


def snapshot_of(told: Message) -> Snapshot:
    lists = (list(map(str, told.get(name, ()))) for name in ("scrolled", "passing"))
    return Snapshot(str(told["url"]), str(told["html"]), bool(told.get("xml")), *lists)
