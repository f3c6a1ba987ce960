"""A server's jobs and their numbered results, in one SQLite file that only one server can have open."""

from __future__ import annotations

import hashlib
import json
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from longinus.model import LonginusError
from longinus.store.database import sqlite_fault
from longinus.store.sqlite import connect

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS jobs (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, job TEXT NOT NULL, asked TEXT NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS lines (
    job TEXT NOT NULL, number INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, line TEXT NOT NULL,
    PRIMARY KEY (job, number), UNIQUE (job, kind, key));
CREATE TABLE IF NOT EXISTS lists (id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, content BLOB NOT NULL);
-- An older server took a second name for the rows of sites.
UPDATE jobs SET asked = json_set(asked, '$.options.by', 'site') WHERE json_extract(asked, '$.options.by') = 'seed';
-- And it had an option that is gone.
UPDATE jobs SET asked = json_remove(asked, '$.options.extra_links') WHERE asked LIKE '%"extra_links"%';
COMMIT;
"""
_ADD_LINE = """INSERT OR IGNORE INTO lines
VALUES (?1, (SELECT coalesce(max(number), 0) + 1 FROM lines WHERE job = ?1), ?2, ?3, ?4)"""
_SUPERSEDE = """UPDATE lines SET kind = 'superseded', key = number, line = '{"type":"superseded"}' || char(10)
WHERE job = ? AND kind NOT IN ('page', 'hit', 'item')"""
_UNUSED_LISTS = 20  # the newest are kept, for the jobs that are about to name them

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


class LeftOut(BaseModel):
    reason: str
    pattern: str = Field(description="a regular expression for these addresses")
    count: int
    example: str
    flag: str | None = Field(description="it names the option that reads them")


class JobSummary(BaseModel):
    hits: int
    pages: dict[str, int] = Field(description="how many URLs ended in each state")
    reasons: dict[str, int]
    complete: bool = Field(description="only if this is true does no hit mean that the words are not there")
    seconds: float
    left_out: list[LeftOut] = Field(default=[], description="on purpose; it does not spoil `complete`")
    near: list[dict[str, Any]] = Field(
        default=[], description="keywords with no hit on a site that sent them elsewhere"
    )
    notes: list[dict[str, Any]] = Field(
        default=[], description="keywords with no hit that stand in what `without` removed"
    )
    offsite: int = Field(default=0, description="how many of the hits are in documents on other sites")
    changes: dict[str, int] | None = Field(
        default=None,
        description="once a job that runs another again has ended: how many passages, each on one page, are "
        "`new`, `gone`, `still_there`, `not_checked`, and `first_seen` on pages that were not read before",
    )


class Problem(BaseModel):
    url: str
    state: str
    reason: str | None
    detail: str | None


class Status(BaseModel):
    """How far a hunt has come."""

    summary: JobSummary | None = None
    verdict: str = Field(
        default="Not started: nothing has been read yet.", description="whether it is complete, in words"
    )
    problems: list[Problem] = Field(default=[], description="the first pages that could not be read in full")
    seconds_left: float | None = Field(default=None, description="while it runs: a forecast for the pages known so far")


class Job(Status):
    id: str
    kind: str
    title: str
    created: str
    state: JobState = "queued"
    results: int = Field(default=0, description="how many lines its results have so far")
    warnings: list[str] = []
    error: str | None = None
    earlier: str | None = Field(default=None, description="the job that this one runs again")
    rechecks: bool = Field(default=False, description="whether it reads only the pages on which that one had hits")
    to_do: int | None = Field(default=None, description="its open places, once it has ended and they were asked for")
    ticked: float | None = Field(default=None, description="when a place was last ticked, in seconds since 1970")

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Jobs:
    """Safe from any thread. Every change is committed at once, so that `kill -9` loses none."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder.absolute(), threading.RLock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / "jobs.sqlite").touch(mode=0o600)  # the folder may be one that others can read
            self._connection = connect(folder / "jobs.sqlite", _SCHEMA, seconds=1, isolation_level="DEFERRED")
        except (OSError, sqlite3.Error) as error:
            if sqlite_fault(error) == "BUSY":
                raise LonginusError(f"Another server is using {folder}. Stop it, or name another --data.") from None
            why = getattr(error, "strerror", error)
            raise LonginusError(f"Cannot keep jobs in {folder}: {why}. Name another --data.") from None

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection:
                yield self._connection
        except sqlite3.OperationalError as error:
            raise LonginusError(f"The server cannot keep its jobs: {error}. Free some disk space.") from None

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._transaction() as connection:
            return connection.execute(sql, parameters).fetchall()

    def save_of(self, job_id: str) -> Path:
        return self._folder / job_id / "hunt.longinus"

    def add(
        self,
        kind: str,
        title: str,
        asked: dict[str, Any],
        job_id: str | None,
        earlier: str | None,
        rechecks: bool = False,
    ) -> Job:
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        job_id = job_id or secrets.token_hex(8)
        job = Job(id=job_id, kind=kind, title=title, created=now, earlier=earlier, rechecks=rechecks)
        row = job.id, job.state, job.model_dump_json(), json.dumps(asked)
        self._rows("INSERT INTO jobs (id, state, job, asked) VALUES (?, ?, ?, ?)", *row)
        return job

    def update(self, job: Job, last_lines: Iterable[tuple[str, str, str]] = ()) -> None:
        """Each of `last_lines` is a kind, a key and a line."""
        with self._transaction() as connection:
            connection.execute(
                "UPDATE jobs SET state = ?, job = ? WHERE id = ?", (job.state, job.model_dump_json(), job.id)
            )
            connection.executemany(_ADD_LINE, ((job.id, *each) for each in last_lines))

    def reopen(self, job: Job, asked: dict[str, Any]) -> None:
        """The lines that summed it up are blanked, not removed, so that all keep their numbers."""
        row = job.state, job.model_dump_json(), json.dumps(asked), job.id
        with self._transaction() as connection:
            connection.execute("UPDATE jobs SET state = ?, job = ?, asked = ?, cancelled = 0 WHERE id = ?", row)
            connection.execute(_SUPERSEDE, (job.id,))

    def _select(self, rest: str, *parameters: object) -> list[Job]:
        count = "SELECT coalesce(max(number), 0) FROM lines WHERE lines.job = jobs.id"
        rows = self._rows(f"SELECT job, ({count}) FROM jobs {rest}", *parameters)
        return [Job.model_validate_json(job).model_copy(update={"results": lines}) for job, lines in rows]

    def get(self, job_id: str) -> Job | None:
        return next(iter(self._select("WHERE id = ?", job_id)), None)

    def newest(self, most: int, offset: int) -> list[Job]:
        return self._select("ORDER BY number DESC LIMIT ? OFFSET ?", most, offset)

    def unfinished(self) -> list[Job]:
        return self._select("WHERE state IN ('queued', 'running') ORDER BY number")

    def run_after(self, job_id: str) -> str | None:
        """The newest job that runs this one again."""
        later = self._select("WHERE json_extract(job, '$.earlier') = ? ORDER BY number DESC LIMIT 1", job_id)
        return later[0].id if later else None

    def note_to_do(self, job: Job, places: int) -> None:
        if job.ended and job.to_do != places:  # the state is asked again, since it may have been resumed meanwhile
            sql = "UPDATE jobs SET job = json_set(job, '$.to_do', ?) WHERE id = ? AND state = ?"
            self._rows(sql, places, job.id, job.state)

    def note_tick(self, job_id: str) -> None:
        self._rows("UPDATE jobs SET job = json_set(job, '$.ticked', ?) WHERE id = ?", time.time(), job_id)

    def asked(self, job_id: str) -> Any:
        return json.loads(self._rows("SELECT asked FROM jobs WHERE id = ?", job_id)[0][0])

    def mark_cancelled(self, job_id: str) -> None:
        self._rows("UPDATE jobs SET cancelled = 1 WHERE id = ?", job_id)

    def is_cancelled(self, job_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM jobs WHERE id = ? AND cancelled", job_id))

    def add_line(self, job_id: str, kind: str, key: str, line: str) -> None:
        """A resumed hunt repeats what came after its last save. Such a line has the same `key`, and is dropped."""
        self._rows(_ADD_LINE, job_id, kind, key, line)

    def lines(self, job_id: str, after: int, most: int, most_bytes: int) -> list[bytes]:
        sql = "SELECT CAST(line AS BLOB) FROM lines WHERE job = ? AND number > ? ORDER BY number LIMIT ?"
        lines: list[bytes] = []
        with self._transaction() as connection:
            for (line,) in connection.execute(sql, (job_id, after, most)):
                if (most_bytes := most_bytes - len(line)) < 0 and lines:
                    break
                lines.append(line)
        return lines

    def count(self, job_id: str, kind: str) -> int:
        return int(self._rows("SELECT count(*) FROM lines WHERE job = ? AND kind = ?", job_id, kind)[0][0])

    def items(self, job_id: str) -> int:
        """One that has several lines counts once."""
        sql = "SELECT count(DISTINCT json_extract(line, '$.id')) FROM lines WHERE job = ? AND kind = 'item'"
        return int(self._rows(sql, job_id)[0][0])

    def of_kind(self, job_id: str, kind: str, after: int = 0) -> Iterator[dict[str, Any]]:
        """Here `after` counts only the lines of that kind."""
        sql = "SELECT number, line FROM lines WHERE job = ? AND +kind = ? AND number > ? ORDER BY 1 LIMIT 50 OFFSET ?"
        number = 0
        while rows := self._rows(sql, job_id, kind, number, after):
            number, after = rows[-1][0], 0
            yield from (json.loads(line) for _, line in rows)

    def forget_all_but(self, kept: int) -> None:
        """Removes the oldest of the jobs that have ended."""
        ended = "SELECT id FROM jobs WHERE state NOT IN ('queued', 'running') ORDER BY number DESC LIMIT -1 OFFSET ?"
        for (job_id,) in self._rows(ended, kept):
            self.forget(job_id)

    def forget(self, job_id: str) -> None:
        shutil.rmtree(self.save_of(job_id).parent, ignore_errors=True)
        with self._transaction() as connection:
            connection.execute("DELETE FROM lines WHERE job = ?", (job_id,))
            connection.execute("DELETE FROM jobs WHERE id = ?", (job_id,))

    def add_list(self, name: str, content: bytes) -> str:
        """Keeps a user's file of sites, and gives its id."""
        list_id = hashlib.sha256(b"%s\0%s" % (name.encode(), content)).hexdigest()[:16]
        named = "SELECT coalesce(json_extract(asked, '$.site_list'), '') FROM jobs"
        unused = f"SELECT id FROM lists WHERE id NOT IN ({named}) ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        with self._transaction() as connection:
            connection.execute("INSERT OR REPLACE INTO lists VALUES (?, ?, ?)", (list_id, name, content))
            connection.execute(f"DELETE FROM lists WHERE id IN ({unused})", (_UNUSED_LISTS,))
        return list_id

    def get_list(self, list_id: str) -> tuple[str, bytes] | None:
        """Its name and its content."""
        return next(iter(self._rows("SELECT name, content FROM lists WHERE id = ?", list_id)), None)
