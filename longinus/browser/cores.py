"""Whether the machine has time to spare. If it has none, whatever we wait for in real time comes late."""

from __future__ import annotations

import time

import psutil

_SECONDS = 0.5  # between looks
_last_look = (time.monotonic(), psutil.cpu_times(), False)


def are_busy() -> bool:
    global _last_look
    at, before, were_busy = _last_look
    if time.monotonic() - at < _SECONDS:
        return were_busy
    times = psutil.cpu_times()
    _last_look = (time.monotonic(), times, times.idle - before.idle < 0.1 * (sum(times) - sum(before)))
    return _last_look[2]
