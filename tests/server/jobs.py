"""A server's jobs, run in the tests' own process."""

import sys
from contextlib import closing, contextmanager
from pathlib import Path

from longinus.server.orders import HuntOrder
from longinus.server.places import checklist_of
from longinus.server.runner import Limits, Runner
from longinus.settings import Settings
from longinus.store.jobs import Jobs
from tests.command import path_of


@contextmanager
def running(allow_private=True, **limits):
    operator = Settings(allow_private=allow_private)
    with closing(Jobs(Path("data"))) as jobs, closing(Runner(jobs, operator, Limits(**limits))) as runner:
        yield runner


class Chain:
    """Jobs for "zebra", each of which runs the last one again."""

    def __init__(self, runner):
        self.runner, self.job, self._url = runner, None, None

    def run(self, url=None, **options):
        self._url = url or self._url
        order = HuntOrder(kind="hunt", keywords=["zebra"], urls=[self._url], options={"retries": 0} | options)
        return self._ended(self.runner.submit(order, earlier=self.job and self.job.id))

    def recheck(self):
        return self._ended(self.runner.again(self.job, rechecks=True))

    def _ended(self, job):
        assert self.runner.wait(job.id, 120)
        self.job = self.runner.jobs.get(job.id)
        assert self.job.state == "done", self.job.error
        return self.job

    def rows(self):
        with checklist_of(self.runner.jobs, self.job) as checklist:
            return checklist.rows(None, [], 0, sys.maxsize)[0]

    def tick(self, path, tick):
        [place] = (row for row in self.rows() if path_of(row["url"]) == path)
        self.tick_id(place["id"], tick)

    def tick_id(self, place_id, tick):
        with checklist_of(self.runner.jobs, self.job) as checklist:
            assert checklist.tick(place_id, tick)
