"""Whether and how fast a host is asked: by its robots.txt, by the user's limits, and slower when it struggles."""

from __future__ import annotations

import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field

from protego import Protego

from longinus import urls
from longinus.extract.formats import Format, decode
from longinus.model import Reason, Unreadable
from longinus.settings import Settings
from longinus.web import failures
from longinus.web.client import Client, Request

LONGEST_PAUSE = 300  # seconds. A host that asks for more is left alone and reported, so that the hunt ends.
_LONGEST_BRAKE = 2.0
# Of robots.txt.
_BYTES = 2**20
_KEPT_SECONDS = 24 * 3600
_FAILURE_KEPT_SECONDS = 0.4  # less than the pause before a retry
_REDIRECTS = 5
_ORIGINS_KEPT = 5000
_GROUP = re.compile(r"(?:^|(?<=\r))([^\S\r\n]*user[- ]?agent(?:[ \t]*:|[ \t]))[ \t]*([^\s#]+)[^\r\n]*", re.I | re.M)
_US, _OTHERS = "us", "others"


@dataclass
class _HostPace:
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
        self._hosts: dict[str, _HostPace] = {}
        self._booked: dict[int, _HostPace] = {}  # by task
        self._changed = threading.Condition()
        self._closed = False

    def _host(self, name: str) -> _HostPace:
        return self._hosts.get(name) or self._hosts.setdefault(name, _HostPace(self._settings.per_host))

    def _delay(self, host: _HostPace) -> float:
        return max(self._settings.delay, host.brake, *host.crawl_delays.values())

    def _wait(self, host: _HostPace) -> float:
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

    def pause(self, name: str, seconds: float) -> None:
        """The host is down. It is asked for one page at a time, and not before `seconds` have passed."""
        with self._changed:
            host = self._host(name)
            host.room, host.paused_until = 1, max(host.paused_until, time.monotonic() + seconds)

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


@dataclass
class _CachedRules:
    lock: threading.Lock = field(default_factory=threading.Lock)
    expires: float = 0
    rules: Protego | Unreadable | None = None


def _groups_renamed(robots_txt: str, token: str) -> str:
    """Protego would give us the rules for `Long`, and not those for `Longinus/2`. It is the whole token that counts."""

    def renamed(line: re.Match[str]) -> str:
        is_ours = re.match(rf"\**{token}(?![\w-])", line[2], re.I)
        return f"{line[1]} {'*' if line[2] == '*' else _US if is_ours else _OTHERS}"

    return _GROUP.sub(renamed, robots_txt)


class Robots:
    """robots.txt, as RFC 9309 has it."""

    def __init__(self, client: Client, pace: Pace, settings: Settings) -> None:
        self._client, self._pace, self._settings = client, pace, settings
        self._entries: dict[tuple[str, bool], _CachedRules] = {}
        self._lock = threading.Lock()
        product = re.match(r"(?!Mozilla)[\w-]+", settings.user_agent)
        self._token = product[0] if product else "Longinus"
        # What robots.txt forbids is often what acts, and with a sign-in it would act in the user's name.
        self._advice = "" if client.signed_in else "; on a site of your own, pass --no-robots"

    def check(self, url: str, public_only: bool) -> None:
        """Raises `Unreadable` unless the site lets us request `url`."""
        parts = urls.split(url)
        rules = self._rules(parts.origin, public_only) if self._settings.robots else None
        if isinstance(rules, Unreadable):
            raise copy(rules)  # or its traceback would grow with each page
        if rules and not rules.can_fetch(parts.origin + parts.target, _US):
            raise Unreadable(Reason.ROBOTS, f"robots.txt forbids it{self._advice}")

    def sitemaps(self, url: str, public_only: bool) -> list[str]:
        rules = self._rules(urls.split(url).origin, public_only)
        named = (urls.resolve(each, url) for each in rules.sitemaps) if isinstance(rules, Protego) else ()
        return [urls.canonical(each) for each in named if each]

    def _rules(self, origin: str, public_only: bool) -> Protego | Unreadable | None:
        with self._lock:
            entry = self._entries.pop((origin, public_only), _CachedRules())
            self._entries[origin, public_only] = entry
            if len(self._entries) > _ORIGINS_KEPT:
                del self._entries[next(iter(self._entries))]
        with entry.lock:
            if time.monotonic() > entry.expires:
                try:
                    entry.rules, kept = self._fetch(origin, public_only), float(_KEPT_SECONDS)
                except Unreadable as failure:
                    entry.rules, kept = failure, _FAILURE_KEPT_SECONDS if failure.retry else _KEPT_SECONDS
                entry.expires = time.monotonic() + kept
            return entry.rules

    def _fetch(self, origin: str, public_only: bool) -> Protego | None:
        url, host = f"{origin}/robots.txt", urls.split(origin).host
        deadline = time.monotonic() + self._settings.timeout
        for _ in range(_REDIRECTS + 1):
            response = self._client.send(
                Request(url, public_only, wanted=frozenset(Format), first_bytes=_BYTES), deadline
            )
            if not response.location:
                break
            url = response.location
        status = response.status
        if status == 429 or status >= 500:  # the site is down, and may be asked for nothing until its rules are known
            if status in (429, 503):
                self._pace.refused(host, failures.retry_after(response.headers))
            detail = f"robots.txt answers {failures.status_line(status)}"
            raise Unreadable(Reason.HTTP_ERROR, detail, retry=True)
        if status >= 300:
            return None
        if response.cut:
            raise Unreadable(response.cut.reason, f"robots.txt could not be read: {response.cut}", retry=True)
        # RFC 9309 has it in UTF-8, whatever the header says.
        rules = Protego.parse(_groups_renamed(decode(response.body, "text/plain; charset=utf-8")[0], self._token))
        delay = (rules.crawl_delay(_US) or 0) if self._settings.robots else 0
        if delay > LONGEST_PAUSE:
            raise Unreadable(Reason.ROBOTS, f"robots.txt asks for {delay:g} s between requests{self._advice}")
        self._pace.obey(host, origin, delay)
        return rules
