"""A hunt's side of one Dask worker: a plugin with its own threads and browser.

Dask does not promise to keep a worker's `handlers`, `plugin_add` and `plugin_remove`, so its version is bounded.
"""

from __future__ import annotations

import asyncio
import itertools
import pickle
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any

from distributed import WorkerPlugin

from longinus import machine
from longinus.archive.entries import ArchiveEntry
from longinus.cluster.messages import (
    SILENT_SECONDS,
    Call,
    CallResult,
    Connection,
    Cookies,
    Leave,
    Message,
    Setup,
    WorkerFailed,
)
from longinus.evidence import Kind, Probe
from longinus.gate import Gate
from longinus.model import LonginusError, UsageError
from longinus.rules.sampling import Choice
from longinus.task import Task, Visit
from longinus.threads import Threads
from longinus.visit.shared import Shared
from longinus.visit.visit import Visitor
from longinus.web.client import Client
from longinus.web.cookies import Jar


async def install(name: str, setup: bytes, dask_worker: Any) -> str | None:
    """Gives why the worker is unfit, if it is. The scheduler is not given the plugin: it would keep the passwords."""
    machine.raise_file_limit()
    try:
        plugin = Plugin(name, pickle.loads(setup))
    except (LonginusError, UsageError) as error:
        return str(error)
    await dask_worker.plugin_add(plugin, name, catch_errors=False)
    return None


class _Ended(BaseException):
    """Unwinds a visit whose hunt has left this worker."""


class Plugin(WorkerPlugin):
    def __init__(self, name: str, setup: Setup) -> None:
        self.name, self._connection = name, Connection()
        self._jar, self._sending = Jar(), threading.Lock()
        self._numbers, self._waiting = itertools.count(), dict[int, SimpleQueue[CallResult | None]]()
        self._threads, self._ended = Threads("longinus-worker"), False
        settings, remote = setup.config.settings, _RemoteShared(self)
        client = Client(settings, self._jar, setup.credentials)
        gate = self._gate = Gate(settings, partial(self.call, "filters"), setup.harm)
        self._visitor = Visitor(setup.config, client, gate, Shared(remote, remote, remote, remote, remote))

    def setup(self, worker: Any) -> None:
        """It lasts as long as the coordinator's one connection, so a hunt that is killed leaves nothing behind."""
        connection: asyncio.Future[Any] = asyncio.Future()

        async def take_over(comm: Any) -> None:
            connection.set_result(comm)
            await self._serving

        async def serve() -> None:
            try:
                with suppress(OSError, asyncio.TimeoutError):
                    await self._connection.talk(await asyncio.wait_for(connection, SILENT_SECONDS), self._hear)
            finally:
                del worker.handlers[self.name]
                await worker.plugin_remove(self.name)

        worker.handlers[self.name], self._serving = take_over, asyncio.create_task(serve())

    async def teardown(self, worker: Any) -> None:
        self._ended = True
        for waiting in list(self._waiting.values()):
            waiting.put(None)
        self._threads.close()
        await asyncio.to_thread(self._visitor.close)

    def _hear(self, message: Message) -> None:
        if isinstance(message, Task):
            self._threads.run(partial(self._visit, message))
        elif isinstance(message, CallResult):
            self._waiting.pop(message.number).put(message)
        elif isinstance(message, Cookies):
            with self._sending, self._jar.lock:
                self._send_cookies()
                message.apply(self._jar)
                self._jar.take_changes()  # they are no news to the coordinator

    def _visit(self, task: Task) -> None:
        try:
            visit = self._visitor.visit(task)
            assert isinstance(visit, Visit)  # no task on a cluster may wait
            if self._gate.failure:
                raise self._gate.failure
            self._send(visit)
        except BaseException as error:
            self._send(WorkerFailed(str(error) if isinstance(error, LonginusError) else f"It failed with {error!r}."))

    def _send(self, message: Message) -> None:
        with self._sending:
            # A visit that the worker's own end cut short would blame its page.
            if not self._ended:
                self._send_cookies()
                self._connection.put(message)

    def _send_cookies(self) -> None:
        if changes := self._jar.take_changes():
            self._connection.put(Cookies(changes))

    def tell(self, name: str, *arguments: object) -> None:
        """Nobody waits for it."""
        self._send(Call(None, name, arguments))

    def call(self, name: str, *arguments: object) -> Any:
        return self._ask(Call(next(self._numbers), name, arguments))

    @contextmanager
    def hold(self, name: str, *arguments: object) -> Iterator[Any]:
        value = self._ask(Call(number := next(self._numbers), name, arguments))
        try:
            yield value
        finally:
            self._send(Leave(number))

    def _ask(self, call: Call) -> Any:
        assert call.number is not None
        waiting = self._waiting[call.number] = SimpleQueue()
        self._send(call)
        if self._ended or not (answer := waiting.get()):
            raise _Ended
        if answer.error:
            raise answer.error
        return answer.value


@dataclass
class _RemoteShared:
    """Stands in for each part of the coordinator's `Shared`."""

    plugin: Plugin

    def turn(self, host: str, task_id: int) -> AbstractContextManager[None]:
        return self.plugin.hold("pace.turn", host, task_id)

    def unbook(self, task_id: int) -> None:
        self.plugin.tell("pace.unbook", task_id)

    def answered(self, host: str, seconds: float) -> None:
        self.plugin.tell("pace.answered", host, seconds)

    def refused(self, host: str, retry_after: float | None) -> None:
        self.plugin.tell("pace.refused", host, retry_after)

    def check(self, url: str, public_only: bool) -> None:
        self.plugin.call("robots.check", url, public_only)

    def sitemaps(self, url: str, public_only: bool) -> list[str]:
        return list(self.plugin.call("robots.sitemaps", url, public_only))

    def claim(self, url: str, by_redirect: bool) -> AbstractContextManager[bool]:
        return self.plugin.hold("claims.claim", url, by_redirect)

    def note_read(self, url: str, task_id: int) -> None:
        self.plugin.tell("claims.note_read", url, task_id)

    def validators(self, url: str) -> dict[str, str]:
        return dict(self.plugin.call("claims.validators", url))

    def choice(self, url: str, kind: Kind) -> AbstractContextManager[Choice]:
        return self.plugin.hold("samples.choice", url, kind)

    def note(self, probe: Probe, is_a_check: bool) -> None:
        self.plugin.tell("samples.note", probe, is_a_check)

    def archive(self, entry: ArchiveEntry) -> None:
        self.plugin.call("files.archive", entry)

    def keep_picture(self, name: str, picture: bytes) -> None:
        self.plugin.call("files.keep_picture", name, picture)

    def warn(self, message: str) -> None:
        self.plugin.tell("files.warn", message)
