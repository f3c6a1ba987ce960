"""Whether the machine has time to spare. If it has none, whatever we wait for in real time comes late."""

from __future__ import annotations

import time

import psutil

_SECONDS = 0.5  # between looks


class IdleMeter:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._since, self._times = time.monotonic(), psutil.cpu_times()

    def read(self) -> float | None:
        """The share of their time for which the cores were idle since the last reading. None if that was just now."""
        if time.monotonic() - self._since < _SECONDS:
            return None
        before = self._times
        self.restart()
        return (self._times.idle - before.idle) / max(sum(self._times) - sum(before), 0.01)


_meter, _were_busy = IdleMeter(), False


def are_busy() -> bool:
    global _were_busy
    if (idle := _meter.read()) is not None:
        _were_busy = idle < 0.1
    return _were_busy
