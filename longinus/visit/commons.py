"""What holds for a whole hunt, wherever its visits run. It stays with the coordinator; a cluster calls on it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from longinus import urls
from longinus.model import LonginusError
from longinus.settings import Settings
from longinus.task import Task
from longinus.visit.ledger import Ledger
from longinus.web.client import Client, Response
from longinus.web.pace import Pace
from longinus.web.robots import Robots

log = logging.getLogger("longinus")


class Commons:
    def __init__(
        self,
        settings: Settings,
        client: Client,
        pace: Pace,
        ledger: Ledger,
        validators: Callable[[str], Mapping[str, str]],
        write_record: Callable[[str, Response], None] | None,
    ) -> None:
        self.pace, self.validators, self.claim, self.note_read = pace, validators, ledger.claim, ledger.note_read
        self._settings, self._ledger, self._write_record = settings, ledger, write_record
        self._robots = Robots(client, pace, settings)
        self._booked: dict[int, str] = {}  # the host of each task that is handed out and has not asked yet
        self.within_matched: bool | None = None  # on any HTML page so far; None before the first

    def book(self, task: Task) -> None:
        host = self._booked[task.id] = urls.split(task.url).host
        self.pace.book(host, 1)

    def unbook(self, task_id: int) -> None:
        if (host := self._booked.pop(task_id, None)) is not None:
            self.pace.book(host, -1)

    def release(self, task: Task) -> None:
        """Its visit is recorded, or never will be."""
        self.unbook(task.id)
        self._ledger.forget(task.id)

    def check_robots(self, url: str, guarded: bool) -> None:
        if self._settings.robots:
            self._robots.check(url, guarded)

    def sitemaps(self, url: str, guarded: bool) -> list[str]:
        """Those that the site's robots.txt names."""
        return self._robots.sitemaps(url, guarded)

    def turn(self, url: str, guarded: bool, task_id: int) -> AbstractContextManager[None]:
        """Waits until `url` may be requested, and holds one of its host's places. `Unreadable` if it never may."""
        self.check_robots(url, guarded)
        return self.pace.turn(urls.split(url).host, lambda: self.unbook(task_id))

    def answered(self, host: str, seconds: float) -> None:
        self.pace.answered(host, seconds)

    def refused(self, host: str, retry_after: float | None) -> None:
        self.pace.refused(host, retry_after)

    def archive(self, response: Response) -> None:
        if self._write_record:
            self._write_record(response.url, response)

    def keep_picture(self, name: str, picture: bytes) -> None:
        path = Path(self._settings.screenshots or "", name)
        try:
            path.write_bytes(picture)
        except OSError as error:
            raise LonginusError(f"Could not write {path}: {error.strerror}. Free some space, and resume.") from None

    def note_within(self, matched: bool) -> None:
        self.within_matched = self.within_matched or matched

    def warn(self, message: str) -> None:
        log.warning("%s", message)
