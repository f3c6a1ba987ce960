"""Decides where a call runs, and starts and replaces the helpers."""

from __future__ import annotations

import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

from longinus.model import Reason, Unreadable
from longinus.settings import CORES

if TYPE_CHECKING:
    from longinus.processes.helper import Helper

T = TypeVar("T")

MAX_HELPERS = 4
MAX_MEMORY = 2 << 30

_WINDOW_SECONDS = 0.1
_BUSY = 0.3  # the share of one core that short calls take here, from which this process wants help
_BACKLOG = 2  # the calls that may be under way in every helper before one more is wanted


class HelperPool:
    """Helper processes, started when first needed. Any thread may use it."""

    def __init__(self, size: int = min(CORES, MAX_HELPERS), memory: int = MAX_MEMORY, background: bool = False) -> None:
        """The helpers of a pool in the `background` give way to other processes."""
        self._size, self._memory, self._background = size, memory, background
        self._spare_cores = size - 1  # this process keeps one busy
        self._changed = threading.Condition()
        self._helpers: list[Helper] = []
        self._since, self._spent = time.monotonic(), 0.0  # the CPU seconds of the short calls made here since then
        self._closed = False
        weakref.finalize(self, _kill_all, self._helpers, os.getpid())

    def run(self, function: Callable[..., T], *args: object, seconds: float) -> T:
        """What `function(*args)` returns, given a helper and `seconds` of its own. Every failure is an `Unreadable`."""
        helper = self._reserve()
        try:
            return cast(T, helper.call_within(seconds, function, args))
        except Unreadable:
            self._check_open()
            raise
        finally:
            with self._changed:
                helper.reserved = False
                self._changed.notify_all()

    def run_anywhere(self, function: Callable[..., T], *args: object) -> T:
        """For a call that is known to be short. If a helper fails it, it is simply made here."""
        if helper := self._least_loaded(function):
            try:
                if (reply := helper.call(function, args)) and not reply.error:
                    return cast(T, reply.result)
            finally:
                self._count_done(helper)
        started = time.thread_time()
        try:
            return function(*args)
        finally:
            with self._changed:
                self._spent += time.thread_time() - started

    def close(self) -> None:
        """Ends the helpers at once. Calls of `run` that are running, waiting or yet to come raise `Unreadable`."""
        with self._changed:
            self._closed, self._spare_cores = True, 0
            self._changed.notify_all()
        _kill_all(self._helpers, os.getpid())

    def _check_open(self) -> None:
        if self._closed:
            raise Unreadable(Reason.CRASH, "the hunt stopped before the document was read") from None

    def _reserve(self) -> Helper:
        """A helper that has no other call, and gets none until it is given back."""
        with self._changed:
            while True:
                self._check_open()
                self._forget_dead()
                free = [each for each in self._helpers if not each.reserved]
                if not (helper := self._unshared() or min(free, key=lambda each: each.calls, default=None)):
                    self._changed.wait()
                    continue
                helper.reserved = True
                while helper.calls:
                    self._changed.wait()
                if helper.is_alive():
                    return helper

    def _least_loaded(self, function: Callable[..., object]) -> Helper | None:
        """The helper for a short call. Those queue up in its pipe, so that it never waits for us."""
        with self._changed:
            self._forget_dead()
            shared = [each for each in self._helpers if each.shared]
            ready = (each for each in shared if each.warm and not each.reserved)
            helper = min(ready, key=lambda each: each.calls, default=None)
            wants_more = len(shared) < self._spare_cores and (not helper or helper.calls > _BACKLOG)
            if wants_more and self._is_busy() and all(each.warm for each in shared):
                self._share_another(function)
            if helper:
                helper.calls += 1
            return helper

    def _is_busy(self) -> bool:
        """Whether short calls hold the hunt back. Only the end of a window can say yes."""
        if (seconds := time.monotonic() - self._since) < _WINDOW_SECONDS:
            return False
        self._since, self._spent = self._since + seconds / 2, self._spent / 2  # so that one burst is not enough
        return self._spent >= _BUSY * seconds / 2

    def _share_another(self, function: Callable[..., object]) -> None:
        try:
            helper = self._unshared()
        except Unreadable:
            helper, self._spare_cores = None, 0
        if helper:
            helper.shared, helper.calls = True, 1
            threading.Thread(target=self._warm_up, args=(helper, function), name="longinus-helper", daemon=True).start()

    def _warm_up(self, helper: Helper, function: Callable[..., object]) -> None:
        """No page waits while a helper starts and imports."""
        reply = helper.call(bool, (function,))
        helper.warm = reply is not None and not reply.error
        if not helper.warm:
            self._spare_cores = 0  # the next would fail in the same way
        self._count_done(helper)

    def _count_done(self, helper: Helper) -> None:
        with self._changed:
            helper.calls -= 1
            self._changed.notify_all()

    def _unshared(self) -> Helper | None:
        """An idle helper that takes no short calls, or a new one if there is room."""
        helper = next((each for each in self._helpers if not each.shared and not each.reserved), None)
        if not helper and len(self._helpers) < self._size:
            from longinus.processes.helper import Helper

            self._helpers.append(helper := Helper(self._memory, self._background))
        return helper

    def _forget_dead(self) -> None:
        self._helpers[:] = [each for each in self._helpers if each.is_alive()]


def _kill_all(helpers: list[Helper], owner: int) -> None:
    if os.getpid() == owner:  # a fork that exits must leave its parent's helpers alone
        for helper in list(helpers):
            helper.kill()
