"""Runs jobs, a few at a time, each as one saved hunt. REST and MCP share it."""

from __future__ import annotations

import hashlib
import json
import logging
import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass, replace

from longinus.model import Hit, LonginusError, Page, Row, UsageError
from longinus.report.lines import json_line, printable
from longinus.run.hunt import Run
from longinus.run.plan import Plan, saved_plan
from longinus.server import saves
from longinus.server.capped import clipped
from longinus.server.orders import ORDERS, Order, plan_of, title_of
from longinus.settings import Settings
from longinus.store.jobs import Job, Jobs, JobState

_LONGEST_LINE = 1_000_000  # characters
_MOST_WARNINGS = 10
_CLOSING_SECONDS = 3  # a hunt that takes longer is left as if it had been killed, which its save survives

log = logging.getLogger("longinus")


class Busy(LonginusError):
    """The queue is full."""


@dataclass(frozen=True)
class Limits:
    running: int = 2
    queued: int = 100
    kept: int = 1000  # of the jobs that have ended


class Runner:
    """`operator` has the flags that the server was started with."""

    def __init__(self, jobs: Jobs, operator: Settings, limits: Limits) -> None:
        self.jobs, self._operator, self._limits = jobs, operator, limits
        self._changed = threading.Condition()
        self._queue: deque[str] = deque()
        self._running: dict[str, Run | None] = {}  # None until its run is made
        self._closing = False
        for job in jobs.unfinished():
            if jobs.is_cancelled(job.id):
                self._end(job, "cancelled")
            else:
                jobs.update(job.model_copy(update={"state": "queued"}))
                self._queue.append(job.id)
        self._warnings = _Warnings(jobs)
        log.addHandler(self._warnings)
        for _ in range(limits.running):
            threading.Thread(target=self._work, name="longinus-job", daemon=True).start()

    def submit(self, order: Order) -> Job:
        plan_of(order, self._operator)
        with self._changed:
            if len(self._queue) + len(self._running) >= self._limits.queued + self._limits.running:
                raise Busy(f"{self._limits.queued} jobs are waiting already. Try again when some have ended.")
            job = self.jobs.add(order.kind, printable(title_of(order)), order.model_dump(exclude_unset=True))
            self._queue.append(job.id)
            self._changed.notify_all()
        self.jobs.forget_all_but(self._limits.kept)
        return job

    def status(self, job: Job) -> Job:
        """The job, with the status of its last save if it is still under way."""
        save = self.jobs.save_of(job.id)
        return job if job.ended or not save.exists() else job.model_copy(update=dict(saves.status(self.jobs, job)))

    def cancel(self, job_id: str) -> None:
        """A running job is `cancelled` once its hunt has stopped, so that no result follows that state."""
        with self._changed:
            self.jobs.mark_cancelled(job_id)
            if job_id in self._queue and (job := self.jobs.get(job_id)):
                self._queue.remove(job_id)
                self._end(job, "cancelled")
            elif run := self._running.get(job_id):
                run.stop()

    def wait(self, job_id: str, seconds: float) -> bool:
        """Whether the job has ended in that time."""
        with self._changed:
            return self._changed.wait_for(lambda: job_id not in self._running and job_id not in self._queue, seconds)

    def close(self) -> None:
        """Stops the hunts. Their jobs go on at the next start."""
        with self._changed:
            self._closing = True
            for run in filter(None, self._running.values()):
                run.stop()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._running, _CLOSING_SECONDS)
        log.removeHandler(self._warnings)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._closing)
                if self._closing:
                    return
                self._running[job_id := self._queue.popleft()] = None
            try:
                self._run(job_id)
            except Exception as error:  # the job's state could not be written, as on a full disk
                if not self._closing:
                    log.error("Job %s goes on at the next start. %s", job_id, error)
                    time.sleep(1)
            with self._changed:
                del self._running[job_id]
                self._changed.notify_all()

    def _run(self, job_id: str) -> None:
        job = self.jobs.get(job_id)
        assert job
        job.state = "running"
        self.jobs.update(job)
        try:
            self._warnings.mine.job = job
            self._hunt(job_id)
        except (LonginusError, UsageError) as error:
            job.error = _short(str(error))
        except Exception as error:
            job.error = _short(f"The job failed with {error!r}.")
        finally:
            self._warnings.mine.job = None
        if self.jobs.is_cancelled(job_id):
            self._end(job, "cancelled")
        elif not self._closing:
            self._end(job, "failed" if job.error else "done")

    def _hunt(self, job_id: str) -> None:
        if not (plan := self._plan(job_id)):
            return
        run = Run(plan)
        with self._changed:
            if self._closing or self.jobs.is_cancelled(job_id):
                return
            self._running[job_id] = run
        with closing(run.events()) as events:
            for event in events:
                self.jobs.add_line(job_id, *_line(event))

    def _plan(self, job_id: str) -> Plan | None:
        """Made anew from the order, so that a resumed job obeys the flags of this server and not those of the last."""
        plan = plan_of(ORDERS.validate_python(self.jobs.asked(job_id)), self._operator)
        save = self.jobs.save_of(job_id)
        # The status and the report of a running job are read from its save.
        settings = replace(plan.settings, saving_frequency=1, progress=False)
        if not save.exists():
            save.parent.mkdir(exist_ok=True)
            return replace(plan, settings=settings, save=save)
        left = saves.what_is_left(save, settings)
        return replace(saved_plan(save)[0], settings=left, public_only=plan.public_only, needs=()) if left else None

    def _end(self, job: Job, state: JobState) -> None:
        job.state = state
        job = job.model_copy(update=dict(saves.status(self.jobs, job)))
        assert job.summary
        self.jobs.update(job, json_line(Row("summary", job.summary.model_dump())))


def _line(event: Hit | Page | Row) -> tuple[str, str, str]:
    """Its kind, what tells it from others of that kind, and its line."""
    line = json_line(event)
    fields = json.loads(line)
    kind = fields.pop("type")
    if isinstance(event, Page):
        key = f"{event.state} {event.reason} {event.url}"
    elif isinstance(event, Hit):
        key = event.id
    else:  # an item comes again if a page that is tried again adds to it
        key = hashlib.sha256(line.encode()).hexdigest()[:24]
    if len(line) > _LONGEST_LINE:
        line = json_line(Row(kind, clipped(fields, _LONGEST_LINE)))
    return kind, key, line


def _short(message: str) -> str:
    return printable(message[:600])


class _Warnings(logging.Handler):
    """Gives a job the warnings that its own thread logs, such as that a selector matched nothing."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(logging.WARNING)
        self._jobs, self.mine = jobs, threading.local()

    def emit(self, record: logging.LogRecord) -> None:
        job, message = getattr(self.mine, "job", None), _short(record.getMessage())
        said_by_the_verdict = getattr(record, "is_verdict", False)
        if job and not said_by_the_verdict and message not in job.warnings and len(job.warnings) < _MOST_WARNINGS:
            job.warnings.append(message)
            self._jobs.update(job)
