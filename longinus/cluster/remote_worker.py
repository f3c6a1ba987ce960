"""The coordinator's side of one worker: the visits that it has, and the turns and claims that they hold."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any

from longinus.cluster.messages import Call, CallResult, Connection, Leave
from longinus.crawl import Inbox
from longinus.model import Unreadable
from longinus.task import Task
from longinus.threads import Threads


class RemoteWorker:
    def __init__(self, method: Callable[[str], Callable[..., Any]], threads: Threads, inbox: Inbox) -> None:
        self.connection = Connection()
        self.tasks: dict[int, Task] = {}
        self._method, self._threads, self._inbox = method, threads, inbox
        self._held: dict[int, ExitStack] = {}
        self._lock = threading.Lock()
        self._closed = False

    def serve(self, message: Call | Leave) -> None:
        """It never blocks: a call that may is run on a thread."""
        if isinstance(message, Leave):
            self._held.pop(message.number).close()
        elif message.number is None:
            self._method(message.name)(*message.arguments)
        else:
            self._threads.run(partial(self._answer, message.number, message))

    def _answer(self, number: int, call: Call) -> None:
        try:
            value = self._method(call.name)(*call.arguments)
            if isinstance(value, AbstractContextManager):
                value = self._await_requests(number, value)
            self.connection.put(CallResult(number, value))
        except Unreadable as error:
            self.connection.put(CallResult(number, error=error))
        except BaseException as error:  # such as the user's filter's, which ends the hunt
            self._inbox.put(error)

    def _await_requests(self, number: int, place: AbstractContextManager[Any]) -> Any:
        with ExitStack() as stack:
            value = stack.enter_context(place)
            with self._lock:
                if not self._closed:
                    self._held[number] = stack.pop_all()
        return value

    def close(self) -> None:
        with self._lock:
            self._closed = True
        while self._held:
            self._held.popitem()[1].close()
