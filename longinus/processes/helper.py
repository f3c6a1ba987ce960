"""The parent's handle on one helper process."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, cast

from longinus.model import Reason, Unreadable
from longinus.processes import child
from longinus.processes.child import Returned

_START_SECONDS = 120.0
_POLL_SECONDS = 0.05
_NICENESS = 5


class Helper:
    """Calls from several threads are pipelined: each is sent at once, and the replies come in the same order."""

    def __init__(self, memory: int, background: bool = False) -> None:
        # The pool keeps these four.
        self.reserved = False  # for one call with a deadline
        self.shared = False  # it takes short calls
        self.warm = False  # it has imported what they need
        self.calls = 0  # short ones under way
        self._memory = memory
        self._pid: int | None = None
        self._sending = threading.Lock()
        self._last_call = threading.Lock()  # held until that call has its reply, which comes before the next one's
        started: SimpleQueue[subprocess.Popen[bytes] | Exception] = SimpleQueue()
        threading.Thread(target=_supervise, args=(memory, started), name="longinus-helper", daemon=True).start()
        if isinstance(process := started.get(), Exception):
            raise Unreadable(Reason.CRASH, f"no process could be started to read the document: {process}")
        self._process = process
        if background and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        self._requests, self._replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def call(self, function: Callable[..., object], args: tuple[object, ...]) -> Returned | None:
        """With no deadline. None if the process has gone."""
        reply = self._exchange(pickle.dumps((function, args, None)))
        return pickle.loads(reply) if reply else None

    def call_within(self, seconds: float, function: Callable[..., object], args: tuple[object, ...]) -> object:
        """The result, or `Unreadable`. The clock starts after the imports. A helper that is unfit for more is ended."""
        reusable = False
        try:
            self._watched_call(bool, (function,), _START_SECONDS)  # to unpickle it is to import its module
            result, error, reusable = self._watched_call(function, args, seconds)
        finally:
            if not reusable:
                self.kill()
        if error:
            raise error
        return result

    def is_alive(self) -> bool:
        return self._process.returncode is None

    def kill(self) -> None:
        if self.is_alive() and sys.platform != "win32":
            with suppress(OSError):  # with any program that it runs
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(child.GRACE_SECONDS)

    def _exchange(self, request: bytes) -> bytes | None:
        reply, this_call = None, threading.Lock()
        with this_call, suppress(OSError, ValueError):
            with self._sending:
                child.send(self._requests, request)
                call_before, self._last_call = self._last_call, this_call
            with call_before:
                self._pid = self._pid or child.read_greeting(self._replies)
                reply = child.receive(self._replies)
        if reply is None:
            self.kill()
        return reply

    def _watched_call(self, function: Callable[..., object], args: tuple[object, ...], seconds: float) -> Returned:
        request = pickle.dumps((function, args, seconds))
        # A thread makes the call, since Windows cannot wait for a pipe with a timeout.
        replies: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=lambda: replies.put(self._exchange(request)), daemon=True).start()
        deadline, peak = time.monotonic() + seconds, 0
        while True:
            with suppress(Empty):
                if reply := replies.get(timeout=_POLL_SECONDS):
                    return cast(Returned, pickle.loads(reply))
                raise self._cause_of_death(peak)
            # macOS and Windows have no limit that the helper could set for itself.
            peak = max(peak, self._memory_in_use())
            if peak > self._memory:
                raise child.too_large(self._memory)
            if time.monotonic() > deadline:
                raise Unreadable(Reason.TIMEOUT, f"the document was not read in {seconds:.3g} s")

    def _cause_of_death(self, peak: int) -> Unreadable:
        # C code aborts when it is refused memory, which for a buffer that doubles is well below the limit.
        if peak > self._memory // 4:
            return child.too_large(self._memory)
        status = self._process.returncode
        cause = f"signal {-status}" if status and status < 0 else f"exit status {status}"
        return Unreadable(Reason.CRASH, f"the process that read the document died ({cause})")

    def _memory_in_use(self) -> int:
        import psutil

        try:
            return int(psutil.Process(self._pid).memory_info().rss) if self._pid else 0
        except psutil.Error:
            return 0


def _supervise(memory: int, started: SimpleQueue[subprocess.Popen[bytes] | Exception]) -> None:
    """Starts a helper and waits for its end, since Linux signals a child when the *thread* that started it ends."""
    # `sys` is built in, so nothing is looked up before the path is ours.
    boot = f"import sys; sys.path[:] = sys.argv[1:]; from {child.__name__} import serve; serve({memory})"
    try:
        process = subprocess.Popen(
            [sys.executable, "-c", boot, *_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=Path(sys.executable).parent,
            env={name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONINSPECT")},
            # Out of the terminal's reach, or Ctrl-C would kill it before it can choose to ignore that.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except Exception as error:
        started.put(error)
        return
    started.put(process)
    with suppress(OSError), process:
        process.wait()


def _import_path() -> list[str]:
    """Our own path without the current directory, unless that is where this very package lives."""
    home = str(Path(__file__).parents[2])
    here = ""
    with suppress(OSError):  # it may have been deleted
        here = os.path.realpath(os.getcwd())
    path = [entry for entry in map(str, sys.path) if os.path.isabs(entry) and os.path.realpath(entry) != here]
    if home in path:
        return path
    # Ahead of any other installed copy, but behind the standard library.
    place = next((n for n, entry in enumerate(path) if entry.endswith("-packages")), len(path))
    return [*path[:place], home, *path[place:]]
