"""Runs jobs, a few at a time, each as one saved hunt. REST and MCP share it."""

from __future__ import annotations

import hashlib
import json
import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from longinus.model import Hit, LonginusError, Page, Row, UsageError
from longinus.report.lines import json_line, printable
from longinus.run.hunt import Run
from longinus.run.plan import HuntPlan, keywords_of, resumed_settings, saved_plan, with_keywords
from longinus.server import saves
from longinus.server.capped import clipped
from longinus.server.heard import hearing
from longinus.server.options import SITE_FRAME
from longinus.server.orders import ORDERS, Order, as_recheck, plan_of, title_of
from longinus.server.places import earlier_of, has_places, start_checklist
from longinus.settings import Settings
from longinus.store.jobs import Job, Jobs, JobState

_LONGEST_LINE = 1_000_000  # characters
_MOST_WARNINGS = 10
_CLOSING_SECONDS = 3  # a hunt that takes longer is left as if it had been killed, which its save survives

log = logging.getLogger("longinus")


class Busy(LonginusError):
    """The queue is full."""


class Conflict(LonginusError):
    """The job's state does not allow it."""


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
        for _ in range(limits.running):
            threading.Thread(target=self._work, name="longinus-job", daemon=True).start()

    def submit(self, order: Order, key: str | None = None, earlier: str | None = None, rechecks: bool = False) -> Job:
        """An order that comes a second time with the same `key` gives the job of the first."""
        asked = order.model_dump(exclude_unset=True)
        job_id = hashlib.sha256(json.dumps([key, asked]).encode()).hexdigest()[:16] if key else None
        plan_of(order, self._operator, self.jobs)
        with self._changed:
            if job_id and (job := self.jobs.get(job_id)):
                return job
            if earlier and (job := next((each for each in self.jobs.unfinished() if each.earlier == earlier), None)):
                return job
            self._need_room()
            job = self.jobs.add(order.kind, printable(title_of(order, self.jobs)), asked, job_id, earlier, rechecks)
            self._queue.append(job.id)
            self._changed.notify_all()
        self.jobs.forget_all_but(self._limits.kept)
        return job

    def again(self, job: Job, rechecks: bool = False) -> Job:
        """A new job with the same order. While that is under way, asking once more gives the same one."""
        if not job.ended:
            raise Conflict("This job has not ended. Wait for it, or stop it first.")
        if rechecks and not has_places(self.jobs, job):
            raise Conflict("This job has no places to check. Run it again instead.")
        later = self.submit(self.order(job.id), earlier=job.id, rechecks=rechecks)
        if later.kind == "hunt":
            start_checklist(self.jobs, later)
        return later

    def resume(self, job: Job, options: dict[str, Any], keywords: Sequence[str] = ()) -> Job:
        """Queues a job that has ended once more. A limit that it has used up is lifted, unless `options` raise it."""
        if not job.ended:
            if options or keywords:
                raise Conflict("This job has not ended. To change its options or keywords, stop it first.")
            return job
        if job.summary and job.summary.complete and not (options or keywords):
            raise Conflict("This job is complete, so nothing is left to go on with. Run it again instead.")
        asked, save = self.jobs.asked(job.id), self.jobs.save_of(job.id)
        before = plan_of(self.order(job.id), self._operator, self.jobs).settings
        wanted = resumed_settings(before, options)
        try:
            spent = [name for name, amount in saves.what_is_left(save, wanted).items() if amount <= 0]
        except LonginusError as error:  # its save is damaged
            raise Conflict(str(error)) from None
        if too_low := [name for name in spent if name in options]:
            raise UsageError(f"The job has used up a {too_low[0]} of {options[too_low[0]]} already. Give a higher one.")
        asked["options"] = asked.get("options", {}) | dict.fromkeys(spent) | options
        if keywords:
            _add_keywords(asked, keywords, wanted)
        ORDERS.validate_python(asked)
        with self._changed:
            now = self._settled(job.id)
            if now.ended:
                self._need_room()
                now.state, now.error, now.to_do = "queued", None, None
                self.jobs.reopen(now, asked)
                self._queue.append(job.id)
                self._changed.notify_all()
            return now

    def forget(self, job_id: str) -> None:
        with self._changed:
            if not self._settled(job_id).ended:
                raise Conflict("This job has not stopped yet. Try again in a moment.")
            self.jobs.forget(job_id)

    def order(self, job_id: str) -> Order:
        return ORDERS.validate_python(self.jobs.asked(job_id))

    def _settled(self, job_id: str) -> Job:
        """The job as it is now. A worker lets go of a job a moment after it has written its end."""
        while (job := self.jobs.get(job_id)) and job.ended and job_id in self._running:
            self._changed.wait()
        if not job:
            raise Conflict("This job has just been deleted.")
        return job

    def _need_room(self) -> None:
        if len(self._queue) + len(self._running) >= self._limits.queued + self._limits.running:
            raise Busy(f"{self._limits.queued} jobs are waiting already. Try again when some have ended.")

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
            with hearing(partial(self._warn, job)):
                self._hunt(job)
        except (LonginusError, UsageError) as error:
            job.error = _short(str(error))
        except Exception as error:
            job.error = _short(f"The job failed with {error!r}.")
        if self.jobs.is_cancelled(job_id):
            self._end(job, "cancelled")
        elif not self._closing:
            self._end(job, "failed" if job.error else "done")

    def _warn(self, job: Job, message: str) -> None:
        if (message := _short(message)) not in job.warnings and len(job.warnings) < _MOST_WARNINGS:
            job.warnings.append(message)
            self.jobs.update(job)

    def _hunt(self, job: Job) -> None:
        if not (plan := self._plan(job)):
            return
        run = Run(plan, warns=not job.rechecks)
        with self._changed:
            if self._closing or self.jobs.is_cancelled(job.id):
                return
            self._running[job.id] = run
        with closing(run.events()) as events:
            for event in events:
                self.jobs.add_line(job.id, *_line(event))

    def _plan(self, job: Job) -> HuntPlan | None:
        """Made anew from the order, so that a resumed job obeys the flags of this server and not those of the last."""
        plan = plan_of(self.order(job.id), self._operator, self.jobs)
        save = self.jobs.save_of(job.id)
        if job.kind == "hunt" and not save.exists():
            plan = replace(plan, earlier=earlier_of(self.jobs, job))
        if job.rechecks:
            plan = as_recheck(plan)
        # The status and the report of a running job are read from its save.
        settings = replace(plan.settings, saving_frequency=1, progress=False)
        if not save.exists():
            save.parent.mkdir(mode=0o700, exist_ok=True)
            if job.earlier and job.rechecks and settings.without == SITE_FRAME:
                saves.hand_down_site_wide(self.jobs.save_of(job.earlier), save)
            return replace(plan, settings=settings, save=save)
        left = saves.what_is_left(save, settings)
        if any(amount <= 0 for amount in left.values()):
            return None
        saved = with_keywords(saved_plan(save)[0], plan.keywords)
        return replace(saved, settings=settings.changed(left), public_only=plan.public_only, needs=())

    def _end(self, job: Job, state: JobState) -> None:
        job.state = state
        job = job.model_copy(update=dict(saves.status(self.jobs, job)))
        assert job.summary
        rows = [*saves.last_rows(self.jobs, job), Row("summary", job.summary.model_dump())]
        self.jobs.update(job, [(row.kind, str(number), json_line(row)) for number, row in enumerate(rows)])


def _add_keywords(asked: dict[str, Any], keywords: Sequence[str], settings: Settings) -> None:
    """What would fail the job is refused now, or its order would keep the keywords and fail at each resume."""
    if asked["kind"] != "hunt":
        raise UsageError("A scrape has no keywords. Leave them out.")
    if not settings.searches_whole_text:
        raise UsageError("This job looks only in parts of its pages, and has not kept their HTML. Start a new one.")
    keywords_of(keywords, settings)
    asked["keywords"] = list(dict.fromkeys([*asked.get("keywords", ()), *keywords]))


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
