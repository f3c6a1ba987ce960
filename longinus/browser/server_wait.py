"""Gives real time to a page that has a socket or a stream to its own site: no jump of its clock hurries the server."""

from __future__ import annotations

import time

from longinus.browser.load import Load
from longinus.model import Gap, Reason

_LOOK_SECONDS = 0.05
_LAST_SECONDS = 2.0  # of a page's time, which are kept for reading it
_STILL_BUSY = Gap(Reason.PENDING, "it still showed that it was waiting for its server; --patience allows more")


class ServerWait:
    def __init__(self, load: Load, patience: float) -> None:
        self._load, self._patience = load, patience

    def __call__(self, since: float, least_seconds: float) -> bool:
        """Waits that long from `since`, and on while the page shows that it is busy. False if there was no need."""
        load, has_waited = self._load, False
        while load.traffic.has_own_stream and load.seconds_left > _LAST_SECONDS:
            waited = time.monotonic() - since
            if waited >= least_seconds and not self._is_still_busy(waited):
                break
            load.tab.devtools.until(lambda: False, time.monotonic() + _LOOK_SECONDS)
            has_waited = True
        return has_waited

    def _is_still_busy(self, waited: float) -> bool:
        """A page that has outlasted our patience once is not asked again."""
        load = self._load
        is_in_vain = load.is_guarded and load.observers.guard.has_cut_it_off
        if is_in_vain or not (self._patience and any(load.realms.run_everywhere("showsBusy"))):
            return False
        if waited > self._patience or load.seconds_left < _LAST_SECONDS + 1:
            load.result.gap, self._patience = load.result.gap or _STILL_BUSY, 0
        return bool(self._patience)
