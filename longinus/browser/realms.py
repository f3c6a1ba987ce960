"""The documents and workers of one load of a page, in whichever process they run, and our calls into them."""

from __future__ import annotations

import itertools
import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from longinus.browser import workers
from longinus.browser.devtools import Message, Refused
from longinus.browser.tab import Tab

# A sandbox can keep our script out of a frame, and then also the frame's own.
_WITHOUT_SCRIPT = dict.fromkeys(("look", "finish"), "({url: document.URL, html: document.documentElement.outerHTML})")
_WORKER_SECONDS, _IN_TRANSIT_SECONDS = 5.0, 0.1


class Realms:
    def __init__(self, tab: Tab, deadline: Callable[[], float]) -> None:
        self._tab, self._devtools, self._deadline = tab, tab.devtools, deadline
        self.contexts: dict[int, str] = {}  # the frame of each document, by a number of ours
        self.workers: dict[str, Message] = {}  # the target of each, by its session
        self.made = self.workers_started = 0
        self._numbers = itertools.count(1)
        self._places: dict[int, tuple[str, int]] = {}  # a document's session, and its id there
        self._starting: set[str] = set()  # the workers that have not come to their first statement
        self._clocked: set[str] = set()  # the workers that have a clock, and answer
        self._is_guarded = self._is_muted = False

    def frames(self) -> list[int]:
        """The number of each document, the page's own first."""
        return sorted(self.contexts, key=lambda context: self.contexts[context] != self._tab.frame)

    def run(self, context: int, function: str, *arguments: Any) -> Any:
        """Calls one of our page script's functions. None if the frame has gone."""
        if context not in self.contexts:
            return None
        return self._value(self._ask(context, _call(function, arguments)), partial(self.contexts.__contains__, context))

    def run_everywhere(
        self, function: str, *arguments: Any, awaits_workers: Callable[[], bool] | None = None
    ) -> list[Message]:
        """Calls a function at once in all documents and workers that have it, and gives the answers that are not empty.

        Workers are waited for while `awaits_workers`. One that is still busy then is asked no more.
        """
        call = _call(function, arguments)
        with_it = self._clocked if function in workers.FUNCTIONS else ()
        frames = {each: self._ask(each, call) for each in self.frames()}
        asked = {each: self._devtools.ask("Runtime.evaluate", call, each) for each in with_it}
        told = [self._value(number, partial(self.contexts.__contains__, each)) for each, number in frames.items()]
        if awaits_workers:
            told += [self._workers_value(session, number, awaits_workers) for session, number in asked.items()]
        return list(filter(None, told))

    def _ask(self, context: int, call: Message) -> int:
        session, number = self._places[context]
        return self._devtools.ask("Runtime.evaluate", call | {"contextId": number}, session)

    def _value(self, asked: int, is_there: Callable[[], bool]) -> Any:
        self._devtools.until(lambda: self._devtools.answered(asked) or not is_there(), self._deadline())
        try:
            answer = self._devtools.answer(asked, self._deadline()) if is_there() else {}
        except Refused:
            return None
        if problem := answer.get("exceptionDetails"):
            raise Refused(f"the page broke our script: {described(problem)}")
        return answer.get("result", {}).get("value")

    def _workers_value(self, session: str, asked: int, has_time: Callable[[], bool]) -> Any:
        def is_over() -> bool:
            return self._devtools.answered(asked) or session not in self.workers

        while not is_over() and has_time():
            self._devtools.until(is_over, time.monotonic() + 0.05)
        if self._devtools.answered(asked):
            with suppress(Refused):
                return self._value(asked, lambda: True)
        self._clocked.discard(session)
        return None

    def guard(self) -> None:
        """Pauses the requests of those workers whose page does not."""
        self._is_guarded = True
        for session in self._running():
            workers.watch_answers(self._tab, session)
        self._await(
            [asked for each in list(self.workers.items()) for asked in workers.pause_requests(self._tab, *each)]
        )

    def mute(self) -> None:
        """From now on no worker and no new frame can send on a socket."""
        if not self._is_muted:
            self._is_muted = True
            self._await([workers.mute(self._tab, session) for session in self._running()])

    def end_workers(self) -> None:
        """A worker may outlive its page, and send later what a press has given it."""
        if not self.workers:
            return
        self._await([workers.halt(self._tab, session) for session in self._running()])
        # A request that is still paused when we let go of its worker is sent.
        self._devtools.until(lambda: False, time.monotonic() + _IN_TRANSIT_SECONDS)
        for target in list(self.workers.values()):
            workers.end(self._tab, target)

    def _running(self) -> list[str]:
        return [session for session in self.workers if session not in self._starting]

    def _await(self, asked: list[tuple[str, int]]) -> None:
        def are_done() -> bool:
            return all(session not in self.workers or self._devtools.answered(each) for session, each in asked)

        if not self._devtools.until(are_done, min(self._deadline(), time.monotonic() + _WORKER_SECONDS)):
            raise Refused("one of its workers does not answer")

    def add_worker(self, session: str, target: Message) -> bool:
        """False for what is no worker, such as a worklet."""
        workers.follow(self._tab, session, target, self._is_guarded)
        if not target["type"].endswith("worker"):
            return False
        self.workers[session] = target
        self._starting.add(session)
        self.workers_started += target["type"] == workers.DEDICATED
        return True

    def start_worker(self, session: str) -> Message | None:
        """For one that has paused. Gives its target if that was at its first statement."""
        if session not in self._starting:
            return None
        self._starting.remove(session)
        target = self.workers[session]
        workers.prepare(self._tab, session, target, self._is_guarded, self._is_muted)
        if target["type"] == workers.DEDICATED:
            self._clocked.add(session)
            self.made += 1
        return target

    def forget(self, session: str) -> None:
        """A worker has ended, or the frames of one process."""
        self.workers.pop(session, None)
        self._starting.discard(session)
        self._clocked.discard(session)
        self._drop(session)

    def on_script_event(self, method: str, params: Message, session: str) -> None:
        if method == "Runtime.executionContextCreated" and params["context"].get("auxData", {}).get("isDefault"):
            number = next(self._numbers)
            self.contexts[number] = params["context"]["auxData"]["frameId"]
            self._places[number] = (session, params["context"]["id"])
            self.made += 1
            if self._is_muted:
                self._ask(number, _call("mute", ()))
        elif method == "Runtime.executionContextDestroyed":
            self._drop(session, params["executionContextId"])
        elif method == "Runtime.executionContextsCleared":
            self._drop(session)

    def _drop(self, session: str, only: int | None = None) -> None:
        for number, place in list(self._places.items()):
            if place[0] == session and only in (None, place[1]):
                del self._places[number], self.contexts[number]


def _call(function: str, arguments: tuple[Any, ...]) -> Message:
    call = f"__longinus.{function}(...{json.dumps(arguments)})"
    expression = f"globalThis.__longinus?.{function} ? {call} : {_WITHOUT_SCRIPT.get(function, 'null')}"
    return {"expression": expression, "returnByValue": True, "awaitPromise": True}


def described(problem: Message) -> str:
    why = str(problem.get("exception", {}).get("description") or problem["text"])
    return why.partition("\n")[0][:200]
