"""How fast each host is asked: by the user's limits, by its own wishes, and slower when it struggles."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from longinus.model import Reason, Unreadable
from longinus.settings import Settings

LONGEST_PAUSE = 300  # seconds. A host that asks for more is left alone and reported, so that the hunt ends.
_LONGEST_BRAKE = 2.0


@dataclass
class _Host:
    room: float  # requests that may be in flight
    active: int = 0
    booked: int = 0  # visits that were handed out and have not asked yet
    known: bool = False  # its robots.txt has been seen, and with it any Crawl-delay
    crawl_delays: dict[str, float] = field(default_factory=dict)  # by origin, since each has its own robots.txt
    brake: float = 0  # our own delay, after a 429 or 503
    last_start: float = -math.inf
    last_slowed: float = -math.inf
    paused_until: float = 0
    usual: float = math.inf  # its quickest answers, forgotten slowly
    lately: float = 0


class Pace:
    """Shared by the coordinator, which books visits where there is room, and the workers, which take turns."""

    def __init__(self, settings: Settings, on_room: Callable[[], None] = lambda: None) -> None:
        self._settings, self._on_room = settings, on_room
        self._hosts: dict[str, _Host] = {}
        self._booked: dict[int, _Host] = {}  # by task
        self._changed = threading.Condition()
        self._closed = False

    def _host(self, name: str) -> _Host:
        return self._hosts.get(name) or self._hosts.setdefault(name, _Host(self._settings.per_host))

    def _delay(self, host: _Host) -> float:
        return max(self._settings.delay, host.brake, *host.crawl_delays.values())

    def _wait(self, host: _Host) -> float:
        now = time.monotonic()
        if host.paused_until - now > LONGEST_PAUSE:
            return 0  # its turns fail at once
        return max(host.paused_until - now, host.last_start + self._delay(host) - now, 0)

    def room(self, name: str, standing_by: bool = False) -> tuple[int, float]:
        """How many more visits to `name` could start now; if none, in how many seconds to ask again."""
        with self._changed:
            host = self._host(name)
            if wait := self._wait(host):
                return 0, wait
            if self._delay(host) or not host.known:
                return int(not host.booked and host.active < int(host.room)), math.inf
            # With visits standing by, a free place never waits for the coordinator.
            return max((1 + standing_by) * int(host.room) - host.active - host.booked, 0), math.inf

    def book(self, name: str, task_id: int) -> None:
        """Keeps a place for a visit that is handed out, until it takes its turn."""
        with self._changed:
            self._booked[task_id] = host = self._host(name)
            host.booked += 1

    def unbook(self, task_id: int) -> None:
        with self._changed:
            if host := self._booked.pop(task_id, None):
                host.booked -= 1

    @contextmanager
    def turn(self, name: str, task_id: int = 0) -> Iterator[None]:
        """Waits until `name` may be asked, and holds one of its places."""
        with self._changed:
            host = self._host(name)
            while not self._closed and ((wait := self._wait(host)) or host.active >= int(host.room)):
                self._changed.wait(wait or None)
            if (pause := host.paused_until - time.monotonic()) > 0:
                raise Unreadable(Reason.HTTP_ERROR, f"the host asked us to stay away for {pause:.0f} s; resume later")
            host.active += 1
            host.known = True
            host.last_start = time.monotonic()
            self.unbook(task_id)
        try:
            if self._delay(host):
                self._on_room()
            yield
        finally:
            with self._changed:
                host.active -= 1
                self._changed.notify_all()
            self._on_room()

    def obey(self, name: str, origin: str, crawl_delay: float) -> None:
        """The longest delay that any origin of a host asks for holds for them all."""
        with self._changed:
            self._host(name).crawl_delays[origin] = crawl_delay

    def refused(self, name: str, retry_after: float | None) -> None:
        """The host answered 429 or 503, to us or to a page's script."""
        with self._changed:
            host, now = self._host(name), time.monotonic()
            # Requests that were in flight together are one complaint.
            if now - host.last_slowed > 0.3:
                host.room, host.last_slowed = max(host.room / 2, 1), now
                host.brake = min(max(host.brake * 2, 0.1), _LONGEST_BRAKE)
            host.paused_until = max(host.paused_until, now + (host.brake if retry_after is None else retry_after))

    def answered(self, name: str, seconds: float) -> None:
        with self._changed:
            host = self._host(name)
            host.usual = min(seconds, host.usual * 1.02 + 0.002)
            host.lately += (seconds - host.lately) / 4
            host.brake = host.brake * 0.9 if host.brake > 0.01 else 0
            if min(host.lately, seconds) > 3 * host.usual + 0.5:
                host.room = max(host.room - 0.5, 1)
            else:
                host.room = min(host.room + 0.2, self._settings.per_host)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
