"""Parses on the machine's other cores, once the interpreter lock is what holds a hunt back.

Unlike `isolate`, this is for calls that are known to be short. They queue up in a helper's pipe, so that it never
waits for us, and any call that a helper fails is simply made here.
"""

from __future__ import annotations

import os
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn, TypeVar, cast

from longinus.processes import child
from longinus.settings import CORES

T = TypeVar("T")

_MOST_HELPERS = 3  # more than one coordinator can feed
_WINDOW_SECONDS = 0.1
_BUSY = 0.6  # the share of one core from which this process wants help


class SpareCores:
    """Any thread may use it."""

    def __init__(self, helpers: int = min(CORES - 1, _MOST_HELPERS)) -> None:
        self._most = helpers
        self._helpers: list[_Helper] = []
        self._lock = threading.Lock()
        self._window: tuple[float, float] | None = None  # since when we have measured: on the clock, and in CPU time

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        with self._lock:
            helper = min((each for each in self._helpers if each.ready), key=lambda each: each.calls, default=None)
            if len(self._helpers) < self._most and (helper.calls > 2 if helper else not self._helpers):
                self._start_if_busy(function)
        if helper and (reply := helper.call(pickle.dumps((function, arguments)))):
            return cast(T, pickle.loads(reply))
        return function(*arguments)

    def _start_if_busy(self, function: Callable[..., object]) -> None:
        now, cpu = time.monotonic(), time.process_time()
        since, cpu_then = self._window = self._window or (now, cpu)
        if now - since >= _WINDOW_SECONDS:
            self._window = now, cpu
            if cpu - cpu_then >= _BUSY * (now - since) and all(each.ready for each in self._helpers):
                try:
                    self._helpers.append(_Helper(function))
                except OSError:
                    self._most = 0

    def close(self) -> None:
        with self._lock:
            self._most = 0
        for helper in self._helpers:
            helper.end()


class _Helper:
    def __init__(self, function: Callable[..., object]) -> None:
        self.ready = False
        self.calls = 0  # under way
        self._process = child.start(_serve)
        self._requests, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._sending, self._counting = threading.Lock(), threading.Lock()
        self._last_call = threading.Lock()  # held until that call has its reply, which comes before the next one's
        threading.Thread(target=self._warm_up, args=(function,), name="longinus-helper", daemon=True).start()

    def _warm_up(self, function: Callable[..., object]) -> None:
        """No page waits while it starts and imports."""
        with suppress(OSError, ValueError):
            self.ready = child.greeted(self._replies) and bool(self.call(pickle.dumps((bool, (function,)))))

    def call(self, request: bytes) -> bytes | None:
        """Nothing, if the call raised or the helper has gone."""
        reply, this_call = None, threading.Lock()
        with this_call, suppress(OSError, ValueError):
            self._count(1)
            with self._sending:
                child.send(self._requests, request)
                call_before, self._last_call = self._last_call, this_call
            with call_before:
                reply = child.receive(self._replies)
        self._count(-1)
        self.ready &= reply is not None
        return reply

    def _count(self, change: int) -> None:
        with self._counting:
            self.calls += change

    def end(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def _serve() -> NoReturn:
    """Runs in the helper, until the pipe closes, as it does however the parent ends."""
    requests, replies = child.greet()
    try:
        while (request := child.receive(requests)) is not None:
            reply = b""
            with suppress(Exception):
                function, arguments = pickle.loads(request)
                reply = pickle.dumps(function(*arguments))
            child.send(replies, reply)
    finally:
        os._exit(0)
