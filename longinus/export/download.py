"""Fetches one picture, style sheet or font, as politely and as guardedly as the hunt fetched its pages."""

from __future__ import annotations

import logging
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from longinus import urls
from longinus.model import LonginusError, Reason, Unreadable, UsageError
from longinus.rules.extensions import STATIC_EXTENSIONS
from longinus.rules.harm import Harm
from longinus.settings import Settings, flag
from longinus.store import queries
from longinus.store.database import Database
from longinus.store.metadata import Metadata, read_cookies
from longinus.visit.fetch import Fetcher, check_whole
from longinus.web.access import credentials
from longinus.web.client import Client, Request, Response
from longinus.web.cookie_files import load_cookies
from longinus.web.cookies import Cookie, Jar
from longinus.web.folder import Folders
from longinus.web.politeness import Pace, Robots

_FAILURES_IN_A_ROW = 12  # after which a host is taken for dead, or each of its thousand pictures would be waited for

log = logging.getLogger("longinus")


@contextmanager
def open_downloader(database: Database, saved: Metadata, settings: Settings, folders: Folders) -> Iterator[Downloader]:
    if settings.from_common_crawl:
        raise UsageError("This hunt was in Common Crawl, which keeps no pictures or styles. Leave --assets out.")
    if "proxy" in saved.needs and not settings.proxy:
        raise LonginusError("This hunt was started with --proxy, which a save does not keep. Give that again.")
    if not settings.auth and (auth := os.environ.get("LONGINUS_AUTH")):
        settings = settings.changed({"auth": auth}, lambda _: "LONGINUS_AUTH")
    signed_in = {"cookies" if name == "login" else name for name in saved.needs} & {"auth", "header", "cookies"}
    if lacking := sorted(flag(name) for name in signed_in if not getattr(settings, name)):
        log.warning("The hunt was signed in. Without %s, some assets may be refused.", ", ".join(lacking))
    typed = queries.typed_seeds(database)
    with ExitStack() as stack:
        archive = None
        if settings.from_warc:
            from longinus.archive.warc_read import WarcArchive

            archive = stack.enter_context(closing(WarcArchive(settings.from_warc, settings)))
        pace = stack.enter_context(closing(Pace(settings)))
        client = stack.enter_context(closing(Client(settings, Jar(), credentials(settings, typed))))
        given = load_cookies(settings.cookies).cookies if settings.cookies else []
        for cookie in (*(Cookie(**each) for each in read_cookies(database)), *client.pasted_cookies, *given):
            client.jar.put(cookie)
        fetcher = Fetcher(client, pace, Robots(client, pace, settings), folders, archive)
        yield Downloader(fetcher, settings, Harm.of(client.signed_in, typed))


class Downloader:
    def __init__(self, fetcher: Fetcher, settings: Settings, harm: Harm) -> None:
        self._fetcher, self.settings, self._harm = fetcher, settings, harm
        self._failures = Counter[str]()

    def get(self, url: str, public_only: bool) -> Response | Unreadable:
        """The whole body at the end of any redirects, or why there is none. From any thread."""
        origin, tries = urls.split(url).origin, 0
        while self._failures[origin] < _FAILURES_IN_A_ROW:
            try:
                response = self._follow(url, public_only)
            except Unreadable as failure:
                self._failures[origin] = self._failures[origin] + 1 if failure.retry else 0
                if not failure.retry or tries >= self.settings.retries:
                    return failure
                time.sleep(min(0.5 * 2**tries, 30))
                tries += 1
            else:
                del self._failures[origin]
                return response
        return Unreadable(Reason.NETWORK, f"{origin} keeps failing")

    def _follow(self, url: str, public_only: bool) -> Response:
        if not self._is_harmless(url):
            raise Unreadable(Reason.ACTION, "its address looks like one that changes the site")
        request = Request(url, public_only, headers={"Accept": "*/*"})
        response = self._fetcher.file(request, self.settings.timeout, self._is_harmless)
        check_whole(response)
        return response

    def _is_harmless(self, url: str) -> bool:
        """A file such as /icons/delete.png or /admin/style.css does nothing."""
        return urls.extension(url) in STATIC_EXTENSIONS or not self._harm.ruling(url)
