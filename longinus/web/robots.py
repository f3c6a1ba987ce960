"""robots.txt, as RFC 9309 has it."""

from __future__ import annotations

import re
import threading
import time
from copy import copy
from dataclasses import dataclass, field

from protego import Protego

from longinus import urls
from longinus.extract.formats import Format, decode
from longinus.model import Reason, Unreadable
from longinus.settings import Settings
from longinus.web import failures
from longinus.web.client import Client, Request
from longinus.web.pace import LONGEST_PAUSE, Pace

_BYTES = 2**20
_KEPT_SECONDS = 24 * 3600
_FAILURE_KEPT_SECONDS = 0.4  # less than the pause before a retry
_REDIRECTS = 5
_ORIGINS_KEPT = 5000


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    expires: float = 0
    rules: Protego | Unreadable | None = None


class Robots:
    def __init__(self, client: Client, pace: Pace, settings: Settings) -> None:
        self._client, self._pace, self._settings = client, pace, settings
        self._entries: dict[tuple[str, bool], _Entry] = {}
        self._lock = threading.Lock()
        product = re.match(r"(?!Mozilla)[A-Za-z_-]+", settings.user_agent)
        self._token = product[0] if product else "Longinus"
        # What robots.txt forbids is often what acts, and with a sign-in it would act in the user's name.
        self._advice = "" if client.signed_in else "; on a site of your own, pass --no-robots"

    def check(self, url: str, public_only: bool) -> None:
        """Raises `Unreadable` unless the site lets us request `url`."""
        parts = urls.split(url)
        rules = self._rules(parts.origin, public_only) if self._settings.robots else None
        if isinstance(rules, Unreadable):
            raise copy(rules)  # or its traceback would grow with each page
        if rules and not rules.can_fetch(parts.origin + parts.target, self._token):
            raise Unreadable(Reason.ROBOTS, f"robots.txt forbids it{self._advice}")

    def sitemaps(self, url: str, public_only: bool) -> list[str]:
        rules = self._rules(urls.split(url).origin, public_only)
        named = (urls.resolve(each, url) for each in rules.sitemaps) if isinstance(rules, Protego) else ()
        return [urls.canonical(each) for each in named if each]

    def _rules(self, origin: str, public_only: bool) -> Protego | Unreadable | None:
        with self._lock:
            entry = self._entries.pop((origin, public_only), _Entry())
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
        if status == 429 or status >= 500:
            if status in (429, 503):
                self._pace.refused(host, failures.retry_after(response.headers))
            detail = f"robots.txt answers {failures.status_line(status)}, which forbids everything"
            raise Unreadable(Reason.ROBOTS, detail, retry=True)
        if status >= 300:
            return None
        if response.cut:
            raise Unreadable(Reason.ROBOTS, f"robots.txt could not be read: {response.cut}", retry=True)
        # RFC 9309 has it in UTF-8, whatever the header says.
        rules = Protego.parse(decode(response.body, "text/plain; charset=utf-8")[0])
        delay = (rules.crawl_delay(self._token) or 0) if self._settings.robots else 0
        if delay > LONGEST_PAUSE:
            raise Unreadable(Reason.ROBOTS, f"robots.txt asks for {delay:g} s between requests{self._advice}")
        self._pace.obey(host, origin, delay)
        return rules
