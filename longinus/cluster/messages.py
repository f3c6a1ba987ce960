"""What the coordinator and a worker say to each other. They pass in pickled batches, in order, by the scheduler."""

from __future__ import annotations

import asyncio
import pickle
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from longinus.task import Task, Visit
from longinus.visit.brief import Brief
from longinus.web.cookies import Cookie, Jar, Key

POLL_SECONDS = 2.0  # a worker answers at least this often


class Orders(NamedTuple):
    """The first message to a worker."""

    brief: Brief
    credentials: Mapping[str, Mapping[str, str]]
    signed_in: bool


class Cookies(NamedTuple):
    """Each worker has a copy of the jar. Its changes go to the coordinator, and from there to all, in one order."""

    changes: Mapping[Key, Cookie | None]

    def apply(self, jar: Jar) -> None:
        for key, cookie in self.changes.items():
            jar.put(cookie) if cookie else jar.drop(key)


class Call(NamedTuple):
    """Of a method of `Commons`, or of the user's filter. Without a number, nobody waits for it."""

    number: int | None
    name: str
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    number: int
    value: Any = None
    error: Exception | None = None


class Leave(NamedTuple):
    """Gives back the turn or the claim that a call got."""

    number: int


class Unfit(NamedTuple):
    """The worker cannot go on, as when it has no browser."""

    why: str


Message = Task | Visit | Cookies | Call | Answer | Leave | Unfit


class Mailbag:
    """Filled from any thread, and emptied on the event loop that made it."""

    def __init__(self) -> None:
        self._loop, self._filled = asyncio.get_running_loop(), asyncio.Event()
        self._messages: list[Message] = []
        self._lock = threading.Lock()

    def put(self, message: Message) -> None:
        with self._lock:
            self._messages.append(message)
            first = len(self._messages) == 1
        if first:
            with suppress(RuntimeError):  # the loop has ended
                self._loop.call_soon_threadsafe(self._filled.set)

    async def take(self, seconds: float | None = None) -> bytes:
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._filled.wait(), seconds)
        self._filled.clear()
        with self._lock:
            messages, self._messages = self._messages, []
        return pickle.dumps(messages, 5)
