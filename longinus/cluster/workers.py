"""The workers of a Dask cluster, as they join, leave and die.

A visit is no Dask task: it must ask the coordinator for its turn at a host as it goes, and a worker's few task slots
would idle on the network. So each worker gets a plugin, with which we talk over one of Dask's connections.
"""

from __future__ import annotations

import asyncio
import logging
import pickle
import pkgutil
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client
from distributed.comm.core import connect

from longinus.cluster import plugin
from longinus.cluster.messages import SILENT_SECONDS, Call, Cookies, Leave, Message, Setup, WorkerFailed
from longinus.cluster.remote_worker import RemoteWorker
from longinus.crawl import Inbox
from longinus.evidence import Failure
from longinus.model import VERSION, LonginusError, Reason
from longinus.task import Fetched, Step, Task, Visit
from longinus.threads import Threads
from longinus.web.cookies import Jar

_CONNECT_SECONDS = 5
# How long a hunt waits with no worker, at its start and later on. Then it saves and stops.
_FIRST_WORKER_SECONDS, _NEXT_WORKER_SECONDS = 10, 60
_MOST_DEATHS = 4  # of workers that had one page, before it is taken to be what kills them

log = logging.getLogger("longinus")


class _UnfitError(Exception):
    """Says why a worker cannot be used."""


class ClusterWorkers:
    """`method` gives what a worker may call, by name. All but `size`, `start` and `close` run on one event loop."""

    def __init__(
        self, address: str, setup: Setup, jar: Jar, method: Callable[[str], Callable[..., Any]], inbox: Inbox
    ) -> None:
        self._address, self._jar, self._method, self._inbox = address, jar, method, inbox
        self._setup, self._each = pickle.dumps(setup, 5), setup.config.settings.threads
        self._remotes: dict[str, RemoteWorker] = {}  # by the worker's address
        self._sessions: dict[str, asyncio.Task[None]] = {}
        self._unfit: dict[str, str] = {}
        self._deaths = Counter[int]()  # by task
        self._lock, self._threads = threading.Lock(), Threads("longinus-calls")
        self._closed = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._run(),), name="longinus-cluster", daemon=True)
        self._thread.start()

    @property
    def size(self) -> int:
        return len(self._remotes) * self._each

    def start(self, task: Task) -> None:
        with self._lock:
            if remote := min(self._remotes.values(), key=lambda remote: len(remote.tasks), default=None):
                remote.tasks[task.id] = task
                remote.connection.put(task)
            else:
                self._inbox.put(Visit(task, task.url, (), False))

    def finish(self, page: Fetched) -> None:
        raise AssertionError("no page waits on a cluster, whose workers cannot hand each other what they hold")

    def close(self) -> None:
        self._closed.set()
        self._thread.join(1.5)
        self._threads.close()

    async def _run(self) -> None:
        try:
            self._client = await self._connect()
            try:
                await self._follow_the_workers()
            finally:
                for session in self._sessions.values():
                    session.cancel()
                await asyncio.gather(*self._sessions.values(), return_exceptions=True)
                await self._client.close(timeout=1)
        except BaseException as error:
            self._inbox.put(error)

    async def _connect(self) -> Any:
        client: Any = None
        try:
            options = {"asynchronous": True, "set_as_default": False, "timeout": _CONNECT_SECONDS, "name": "longinus"}
            client = Client(self._address, **options)  # type: ignore[no-untyped-call]
            return await asyncio.wait_for(client, 2 * _CONNECT_SECONDS)
        except Exception as error:
            with suppress(Exception):  # left open, it would print warnings when the program ends
                await client.close(timeout=1)
            why = "nothing answers there" if isinstance(error, OSError | asyncio.TimeoutError) else str(error)
            raise LonginusError(
                f"There is no Dask scheduler at {self._address}: {why}. Check the address, or start one with "
                "`dask scheduler`."
            ) from None

    async def _follow_the_workers(self) -> None:
        idle, looked_at, patience, told = 0.0, time.monotonic(), _FIRST_WORKER_SECONDS, False
        while not self._closed.is_set():
            present = await self._present()
            self._unfit = {worker: why for worker, why in self._unfit.items() if worker in present}
            self._sessions = {worker: each for worker, each in self._sessions.items() if not each.done()}
            for worker in present - self._sessions.keys() - self._unfit.keys():
                self._sessions[worker] = asyncio.create_task(self._serve(worker))
            if present and present <= self._unfit.keys():
                worker, why = next(iter(self._unfit.items()))
                raise LonginusError(f"No worker of {self._address} can read pages. {worker}: {why}")
            # The time that this process was suspended, as by Ctrl-Z, was not spent waiting for a worker.
            idle, looked_at = idle + min(time.monotonic() - looked_at, 2), time.monotonic()
            if self._remotes:
                idle, patience, told = 0, _NEXT_WORKER_SECONDS, False
            elif idle > (patience + SILENT_SECONDS if present else patience):
                raise LonginusError(f"The cluster has no workers. Start one with `dask worker {self._address}`.")
            elif idle > 1 and not present and not told:
                log.warning("The cluster has no workers. Waiting %d s for one to join.", patience)
                told = True
            for _ in range(10):
                if not self._closed.is_set():
                    await asyncio.sleep(0.05)

    async def _present(self) -> set[str]:
        try:
            return set(await asyncio.wait_for(self._client.nthreads(), SILENT_SECONDS))
        except Exception:
            raise LonginusError(
                f"The Dask scheduler at {self._address} is gone. Start it again; a hunt with --state can be resumed."
            ) from None

    async def _on(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        answers = await asyncio.wait_for(self._client.run(function, *arguments, workers=[worker]), SILENT_SECONDS)
        return answers[worker]

    async def _serve(self, worker: str) -> None:
        name = f"longinus-{uuid.uuid4().hex}"
        try:
            await self._check_version(worker)
            if why := await self._on(worker, plugin.install, name, self._setup):
                raise _UnfitError(why)
            await self._work_with(worker, await self._dial(worker, name))
        except (OSError, asyncio.TimeoutError, KeyError):  # it is gone
            pass
        except Exception as error:
            self._unfit[worker] = str(error) if isinstance(error, _UnfitError) else f"It failed with {error!r}."
            if self._sessions.keys() - self._unfit.keys():  # else it is said in the error
                log.warning("Going on without the worker %s. %s", worker, self._unfit[worker])

    async def _check_version(self, worker: str) -> None:
        """Asked with a function of the standard library, which any worker has."""
        advice = f"Install Longinus {VERSION} there, and restart it."
        try:
            version = await self._on(worker, pkgutil.resolve_name, "longinus:VERSION")
        except (ImportError, AttributeError) as error:
            raise _UnfitError(f"It cannot import Longinus ({error}). {advice}") from None
        if version != VERSION:
            raise _UnfitError(f"It has Longinus {version}, and this is {VERSION}. {advice}")

    async def _dial(self, worker: str, name: str) -> Any:
        try:
            comm = await connect(worker, _CONNECT_SECONDS, **self._client.connection_args)  # type: ignore[no-untyped-call]
        except OSError:
            await self._check_version(worker)  # this raises if it has died meanwhile
            advice = "Run the hunt inside the cluster's network, or open the worker's port to it"
            raise _UnfitError(f"The scheduler reaches it, but this machine does not. {advice}.") from None
        await comm.write({"op": name, "reply": False})
        return comm

    async def _work_with(self, worker: str, comm: Any) -> None:
        remote, died = RemoteWorker(self._method, self._threads, self._inbox), False
        remote.connection.put(Cookies({cookie.key: cookie for cookie in self._jar.all()}))
        with self._lock:
            self._remotes[worker] = remote
        self._inbox.put(None)
        try:
            await remote.connection.talk(comm, partial(self._hear, remote))
        except OSError:
            died = True
            log.warning("The worker %s is gone. Its pages are handed out again.", worker)
        finally:
            with self._lock:
                del self._remotes[worker]
            remote.close()
            for task in remote.tasks.values():
                self._inbox.put(self._unvisited(task, died))

    def _hear(self, remote: RemoteWorker, message: Message) -> None:
        if isinstance(message, Call | Leave):
            remote.serve(message)
        elif isinstance(message, Visit):
            del remote.tasks[message.task.id]
            self._inbox.put(message)
        elif isinstance(message, Cookies):
            message.apply(self._jar)
            for each in self._remotes.values():
                each.connection.put(message)
        elif isinstance(message, WorkerFailed):
            raise _UnfitError(message.why)

    def _unvisited(self, task: Task, died: bool) -> Visit:
        """A visit without steps leaves its page in the queue."""
        self._deaths[task.id] += died
        crash = Step(task.url, failure=Failure(Reason.CRASH, f"{_MOST_DEATHS} workers died while they had it"))
        # Guarded, since a seed takes its scope from this, and nobody has found its host to be private.
        return Visit(task, task.url, (crash,) if self._deaths[task.id] >= _MOST_DEATHS else (), public_only=True)
