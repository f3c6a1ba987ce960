"""What all the visits of a hunt share. It stays with the coordinator, and a cluster's workers call it from afar."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from longinus.archive.entries import ArchiveEntry
from longinus.evidence import Kind, Probe
from longinus.model import LonginusError
from longinus.rules.sampling import Choice

_REDIRECTS_KEPT = 10_000

log = logging.getLogger("longinus")


class Throttle(Protocol):
    """Keeps each host's pace, as `web.politeness.Pace` does."""

    def turn(self, host: str, task_id: int) -> AbstractContextManager[None]: ...
    def unbook(self, task_id: int) -> None: ...
    def answered(self, host: str, seconds: float) -> None: ...
    def refused(self, host: str, retry_after: float | None) -> None: ...


class RobotsRules(Protocol):
    """Knows each site's robots.txt, as `web.politeness.Robots` does."""

    def check(self, url: str, public_only: bool) -> None: ...
    def sitemaps(self, url: str, public_only: bool) -> list[str]: ...


class Claims(Protocol):
    """Knows which pages have been read."""

    def claim(self, url: str, by_redirect: bool) -> AbstractContextManager[bool]: ...
    def note_read(self, url: str, task_id: int) -> None: ...
    def validators(self, url: str) -> Mapping[str, str]: ...


class Sampler(Protocol):
    """Knows which kinds of pages need the browser, as `frontier.samples.Samples` does."""

    def choice(self, url: str, kind: Kind) -> AbstractContextManager[Choice]: ...
    def note(self, probe: Probe, is_a_check: bool) -> None: ...


class Files(Protocol):
    """Writes what belongs on the user's machine."""

    def archive(self, entry: ArchiveEntry) -> None: ...
    def keep_picture(self, name: str, picture: bytes) -> None: ...
    def warn(self, message: str) -> None: ...


class Shared(NamedTuple):
    pace: Throttle
    robots: RobotsRules
    claims: Claims
    samples: Sampler
    files: Files


class LocalClaims:
    """Keeps two visits from requesting one page, as when a link and a redirect both lead there."""

    def __init__(self, recorded_as_read: Callable[[str], bool], validators: Callable[[str], Mapping[str, str]]) -> None:
        self._recorded_as_read, self._validators = recorded_as_read, validators
        self._claimed: set[str] = set()
        self._read: set[str] = set()  # by a worker, and not yet recorded
        self._read_by: dict[int, str] = {}  # the same, by task
        # Their own visits may have been handed out before they were recorded.
        self._redirected_to: dict[str, None] = {}
        self._changed = threading.Condition()

    @contextmanager
    def claim(self, url: str, by_redirect: bool) -> Iterator[bool]:
        """Gives whether it has been read. A visit holds one claim at a time, so that none can wait in a ring."""
        with self._changed:
            while url in self._claimed:
                self._changed.wait()
            self._claimed.add(url)
            if by_redirect:
                self._redirected_to[url] = self._redirected_to.pop(url, None)
                if len(self._redirected_to) > _REDIRECTS_KEPT:
                    del self._redirected_to[next(iter(self._redirected_to))]
        try:
            # Of other pages, the coordinator hands out none that it has recorded.
            yield url in self._read or (url in self._redirected_to and self._recorded_as_read(url))
        finally:
            with self._changed:
                self._claimed.discard(url)
                self._changed.notify_all()

    def note_read(self, url: str, task_id: int) -> None:
        self._read_by[task_id] = url
        self._read.add(url)

    def forget(self, task_id: int) -> None:
        """Its visit is recorded, or never will be."""
        self._read.discard(self._read_by.pop(task_id, ""))

    def validators(self, url: str) -> Mapping[str, str]:
        """The headers that ask for a page only if it has changed since a watch's last round."""
        return self._validators(url)


@dataclass(frozen=True)
class LocalFiles:
    screenshots: str | None = None
    write_record: Callable[[ArchiveEntry], None] | None = None

    def archive(self, entry: ArchiveEntry) -> None:
        if self.write_record:
            self.write_record(entry)

    def keep_picture(self, name: str, picture: bytes) -> None:
        path = Path(self.screenshots or "", name)
        try:
            path.unlink(missing_ok=True)  # a link in its place would lead the picture into another file
            path.write_bytes(picture)
        except OSError as error:
            raise LonginusError(f"Could not write {path}: {error.strerror}. Free some space, and resume.") from None

    def warn(self, message: str) -> None:
        log.warning("%s", message)
