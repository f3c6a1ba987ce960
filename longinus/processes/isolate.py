"""Run a function in a helper process, so that its crash, hang or greed for memory costs one page and not the hunt."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import IO, Any, NoReturn, TypeVar, cast

from longinus.model import Reason, Unreadable
from longinus.processes import child
from longinus.settings import CORES

T = TypeVar("T")

MAX_HELPERS = 4
MAX_MEMORY = 2 << 30

_START_SECONDS = 120.0
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 5.0
_PR_SET_PDEATHSIG = 1


class Isolator:
    """A pool of helper processes, started when first needed. Any thread may use it."""

    def __init__(self, helpers: int | None = None, memory: int = MAX_MEMORY) -> None:
        self._most = helpers or min(CORES, MAX_HELPERS)
        self._memory = memory
        self._changed = threading.Condition()
        self._helpers: set[_Helper] = set()
        self._idle: list[_Helper] = []
        self._closed = False
        weakref.finalize(self, _end_all, self._helpers, os.getpid())

    def run(self, function: Callable[..., T], *args: object, seconds: float) -> T:
        """What `function(*args)` returns, given `seconds` of its own. Every failure is an `Unreadable`."""
        request = pickle.dumps((function, args, seconds))
        helper = self._take()
        reusable = False
        try:
            result, error, reusable = helper.call(request, seconds)
        except Unreadable:
            self._check_open()
            raise
        finally:
            self._give_back(helper, reusable)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        """End the helpers at once. Calls that are running, waiting or yet to come raise `Unreadable`."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        _end_all(self._helpers, os.getpid())

    def _check_open(self) -> None:
        if self._closed:
            raise Unreadable(Reason.CRASH, "the hunt stopped before the document was read") from None

    def _take(self) -> _Helper:
        with self._changed:
            while True:
                self._check_open()
                if self._idle:
                    helper = self._idle.pop()
                    if helper.is_alive():
                        return helper
                    self._helpers.discard(helper)
                elif len(self._helpers) < self._most:
                    helper = _Helper(self._memory)
                    self._helpers.add(helper)
                    return helper
                else:
                    self._changed.wait()

    def _give_back(self, helper: _Helper, reusable: bool) -> None:
        if not reusable:
            helper.end()
        with self._changed:
            if reusable:
                self._idle.append(helper)
            else:
                self._helpers.discard(helper)
            self._changed.notify_all()


class _Helper:
    """One process, and a thread that listens to it, since Windows cannot wait for a pipe with a timeout."""

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._messages: SimpleQueue[bytes | None] = SimpleQueue()
        self._worker: Any = None
        started: SimpleQueue[subprocess.Popen[bytes] | Exception] = SimpleQueue()
        threading.Thread(target=self._listen, args=(started,), name="longinus-helper", daemon=True).start()
        process = started.get()
        if isinstance(process, Exception):
            raise Unreadable(Reason.CRASH, f"no process could be started to read the document: {process}")
        self._process = process

    def call(self, request: bytes, seconds: float) -> tuple[Any, Unreadable | None, bool]:
        """The result or the error, and whether this helper is fit for another call."""
        import psutil

        if self._worker is None:
            # On Windows, a virtual environment's python only launches the process that does the work.
            pid = int(self._wait(_START_SECONDS))
            with contextlib.suppress(psutil.Error):
                self._worker = psutil.Process(pid)
        with contextlib.suppress(OSError, ValueError):  # if it has died, the wait says how
            child.send(cast(IO[bytes], self._process.stdin), request)
        # An empty message says that the function's module is imported, and starts the clock.
        reply = self._wait(_START_SECONDS) or self._wait(seconds)
        return cast(tuple[Any, Unreadable | None, bool], pickle.loads(reply))

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)

    def _listen(self, started: SimpleQueue[subprocess.Popen[bytes] | Exception]) -> None:
        # Linux signals a child when the *thread* that started it ends. This one lasts as long as the helper.
        try:
            process = child.start(_serve, self._memory)
        except Exception as error:
            started.put(error)
            return
        started.put(process)
        try:
            with contextlib.suppress(OSError), process:
                replies = cast(IO[bytes], process.stdout)
                child.greeted(replies)
                while (message := child.receive(replies)) is not None:
                    self._messages.put(message)
        finally:
            self._messages.put(None)

    def _wait(self, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        peak = 0
        while True:
            try:
                message = self._messages.get(timeout=_POLL_SECONDS)
            except Empty:
                # macOS and Windows have no limit that the helper could set for itself.
                peak = max(peak, self._memory_in_use())
                if peak > self._memory:
                    raise _too_large(self._memory) from None
                if time.monotonic() > deadline:
                    raise Unreadable(Reason.TIMEOUT, f"the document was not read in {seconds:.3g} s") from None
                continue
            if message is not None:
                return message
            # C code aborts when it is refused memory, which for a buffer that doubles is well below the limit.
            if peak > self._memory // 4:
                raise _too_large(self._memory)
            raise Unreadable(Reason.CRASH, f"the process that read the document died ({_cause(self._process.poll())})")

    def _memory_in_use(self) -> int:
        import psutil

        try:
            return int(self._worker.memory_info().rss) if self._worker else 0
        except psutil.Error:
            return 0


def _end_all(helpers: set[_Helper], owner: int) -> None:
    if os.getpid() == owner:  # a fork that exits must leave its parent's helpers alone
        for helper in list(helpers):
            helper.end()


def _too_large(memory: int) -> Unreadable:
    return Unreadable(Reason.TOO_LARGE, f"reading the document takes more than {memory >> 20:,} MB of memory")


def _cause(status: int | None) -> str:
    return f"signal {-status}" if status and status < 0 else f"exit status {status}"


# The rest runs in the helper.


def _serve(memory: int) -> NoReturn:
    requests, replies = child.greet()
    _confine(memory)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_take_requests, args=(requests, inbox), daemon=True).start()
    try:
        child.send(replies, str(os.getpid()).encode())
        while True:
            child.send(replies, _answer(inbox.get(), replies, memory))
    finally:
        os._exit(1)


def _take_requests(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> NoReturn:
    """The pipe closes however the parent ends, and this thread sees it even while the other is busy."""
    try:
        while (request := child.receive(requests)) is not None:
            inbox.put(request)
    finally:
        os._exit(0)


def _answer(request: bytes, replies: IO[bytes], memory: int) -> bytes:
    try:
        function, args, seconds = pickle.loads(request)
        child.send(replies, b"")
        # The last resort of an orphan whose C code holds the GIL: this timer needs none.
        faulthandler.dump_traceback_later(min(max(seconds, 0), 86400) + _GRACE_SECONDS, exit=True)
        return pickle.dumps((function(*args), None, True))
    except Unreadable as error:
        return pickle.dumps((None, error, True))
    except MemoryError:
        pass  # leave this block first, which frees what the function held
    except Exception as error:
        return pickle.dumps((None, Unreadable(Reason.CRASH, f"reading the document failed: {error!r}"), False))
    finally:
        faulthandler.cancel_dump_traceback_later()
    return pickle.dumps((None, _too_large(memory), False))


def _confine(memory: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(OSError, AttributeError):
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
            with contextlib.suppress(ValueError, OSError):  # a lower limit is in force, or there is no such limit
                resource.setrlimit(kind, (most, most))
