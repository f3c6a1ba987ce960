"""What watches one page through all of its loads, since its presses may need several."""

from __future__ import annotations

import time

from longinus import urls
from longinus.activity import Activity
from longinus.browser.bodies import Bodies
from longinus.browser.failures import FailureLog
from longinus.browser.job import Job
from longinus.browser.presses.guard import RequestGuard

_MOST_TIMEOUTS = 10  # for a page whose presses or scrolls go on bringing new text


class Observers:
    def __init__(self, job: Job, max_bytes: int) -> None:
        self._site = urls.split(job.url).site
        self.failures = FailureLog(self.is_own)
        self.bodies = Bodies(self.is_own, job.wants_file, max_bytes)
        self.guard = RequestGuard(job.url, job.harms, job.signed_in)
        self.last_deadline = time.monotonic() + _MOST_TIMEOUTS * job.seconds
        self.threw: str | None = None

    def is_own(self, url: str) -> bool:
        """Hosts under the page's site count too: that is where sites keep their API."""
        return f".{urls.split(url).site}".endswith(f".{self._site}")

    def activity(self) -> Activity:
        return Activity(self.failures.report(), self.guard.report(self.is_own), self.bodies.report(), self.threw)
