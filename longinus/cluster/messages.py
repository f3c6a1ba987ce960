"""What the coordinator and a worker say to each other. It passes in order, in batches, on one connection."""

from __future__ import annotations

import asyncio
import pickle
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from longinus.rules.harm import Harm
from longinus.task import Task, Visit
from longinus.visit.config import Config
from longinus.web.cookies import Cookie, Jar, Key

SILENT_SECONDS = 30  # after which the other side is taken to be dead
_BEAT_SECONDS = 2


class Setup(NamedTuple):
    """What a worker is hired with."""

    config: Config
    credentials: Mapping[str, Mapping[str, str]]
    harm: Harm


class Cookies(NamedTuple):
    """Each worker has a copy of the jar. Its changes go to the coordinator, and from there to all, in one order."""

    changes: Mapping[Key, Cookie | None]

    def apply(self, jar: Jar) -> None:
        for key, cookie in self.changes.items():
            jar.put(cookie) if cookie else jar.drop(key)


class Call(NamedTuple):
    """Of a method in `Shared`, such as "pace.turn", or of the user's filter. Without a number, nobody waits for it."""

    number: int | None
    name: str
    arguments: tuple[Any, ...]


class CallResult(NamedTuple):
    number: int
    value: Any = None
    error: Exception | None = None


class Leave(NamedTuple):
    """Gives back the turn or the claim that a call got."""

    number: int


class WorkerFailed(NamedTuple):
    """The worker cannot go on, as when it has no browser."""

    why: str


Message = Task | Visit | Cookies | Call | CallResult | Leave | WorkerFailed


class Connection:
    """One end of the connection. `put` is for any thread, and the rest for the event loop that made it."""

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

    async def talk(self, comm: Any, hear: Callable[[Message], None]) -> None:
        """Over one of Dask's connections, until `hear` raises, or it breaks or falls silent: an `OSError`."""
        self._heard_at = time.monotonic()
        jobs = [asyncio.create_task(job) for job in (self._send(comm), self._receive(comm, hear), self._beat())]
        try:
            await next(iter(asyncio.as_completed(jobs)))
        finally:
            comm.abort()
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)

    async def _send(self, comm: Any) -> None:
        while await self._filled.wait():
            self._filled.clear()
            with self._lock:
                messages, self._messages = self._messages, []
            await comm.write(pickle.dumps(messages, 5))

    async def _receive(self, comm: Any, hear: Callable[[Message], None]) -> None:
        while True:
            batch, self._heard_at = await comm.read(), time.monotonic()
            for message in pickle.loads(batch):
                hear(message)

    async def _beat(self) -> None:
        while time.monotonic() - self._heard_at < SILENT_SECONDS:
            self._filled.set()
            await asyncio.sleep(_BEAT_SECONDS)
        raise ConnectionAbortedError
