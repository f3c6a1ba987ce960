"""A polite request: to the live site in its host's turn, or else to the user's folder or archive."""

from __future__ import annotations

import time
from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Protocol

from urllib3 import HTTPHeaderDict

from longinus import urls
from longinus.archive.entries import ReplyEntry
from longinus.evidence import Evidence
from longinus.extract.formats import NOT_TEXT, Format
from longinus.extract.walls import BOT_CHECK
from longinus.model import Reason, Unreadable
from longinus.rules.pages import MISSING_STATUSES, NEW_SITE, error_status
from longinus.visit.shared import RobotsRules, Throttle
from longinus.visit.signs import wall_in_head
from longinus.web import failures
from longinus.web.client import Client, Request, Response
from longinus.web.folder import Folders

if TYPE_CHECKING:
    from longinus.visit.archived import Archiver

_REDIRECTS = 10  # on the way to a file that is no page


class Archive(Protocol):
    def has(self, url: str) -> bool: ...
    def send(self, request: Request, deadline: float) -> Response: ...


class Fetcher:
    def __init__(
        self,
        client: Client,
        pace: Throttle,
        robots: RobotsRules,
        folders: Folders | None,
        archive: Archive | None,
        warc: Archiver | None = None,
    ) -> None:
        """With `warc`, each page and each of its parts is also written there."""
        self.client, self.pace, self.folders = client, pace, folders
        self.via = "archive" if archive else "http"
        self._robots, self._archive, self.warc = robots, archive, warc

    def name(self, address: str) -> str:
        """The name under which the hunt knows the page at an address."""
        return self.folders.name(urls.canonical(address)) if self.folders else urls.canonical(address)

    def address(self, name: str) -> str:
        return self.folders.address(name) if self.folders else name

    def page(self, request: Request, seconds: float, task_id: int = 0) -> tuple[Response, float]:
        """The response, and how many of `seconds` are left. The wait for the host's turn takes none."""
        if not self._is_live(request.url):
            self.pace.unbook(task_id)
            return self.send(request, seconds), seconds
        host = urls.split(request.url).host
        self._robots.check(request.url, request.public_only)
        with self.pace.turn(host, task_id):
            started = time.monotonic()
            response = self.send(request, seconds)
            took = time.monotonic() - started
            if response.status not in (429, 503):
                self.pace.answered(host, took)
            elif wall_in_head(response) != BOT_CHECK:
                self.pace.refused(host, failures.retry_after(response.headers))
        return response, seconds - took

    def file(self, request: Request, seconds: float, may_follow: Callable[[str], object], task_id: int = 0) -> Response:
        """The response at the end of any redirects, for what is no page, such as a sitemap."""
        for _ in range(_REDIRECTS + 1):
            response, seconds = self.page(request._replace(wanted=frozenset(Format)), seconds, task_id)
            self.keep(ReplyEntry(response, is_part=True), frozenset(Format))
            if not response.location:
                return response
            if not may_follow(response.location):
                raise Unreadable(Reason.UNSUPPORTED, f"it redirects to {response.location[:200]}")
            request = request._replace(url=response.location)
        raise Unreadable(Reason.REDIRECT_LOOP, f"more than {_REDIRECTS} redirects")

    def asset(self, request: Request, seconds: float) -> Response:
        """It is part of a page that has had its turn."""
        if self._is_live(request.url):
            self._robots.check(request.url, request.public_only)
        response = self.send(request, seconds)
        self.keep(ReplyEntry(response, is_part=True), request.wanted)
        return response

    def send(self, request: Request, seconds: float) -> Response:
        if self._archive and not self._archive.has(request.url):
            return Response(request.url, 404, HTTPHeaderDict(), b"", Format.TEXT)
        source = self._archive or (self.folders if self.folders and self.folders.has(request.url) else self.client)
        return source.send(request, time.monotonic() + seconds)

    def _is_live(self, url: str) -> bool:
        return not self._archive and not (self.folders and self.folders.has(url))

    def keep(self, reply: ReplyEntry, wanted: Container[Format] = ()) -> None:
        """Under --warc. Of a format that is not text and was not `wanted`, only the start has been read."""
        response = reply.response
        if self.warc and (response.format not in NOT_TEXT or response.format in wanted) and response.status != 304:
            self.warc.keep_reply(reply)


def check_whole(response: Response) -> None:
    """Raises `Unreadable` unless a reply that is no page of its own, such as a frame's, is all that was asked for."""
    if wall := wall_in_head(response):
        raise Unreadable(*wall)
    if response.status in MISSING_STATUSES:
        raise Unreadable(Reason.HTTP_ERROR, str(response.status))
    if (ruling := error_status(Evidence(response.url, http_status=response.status), NEW_SITE)) and ruling.reason:
        raise Unreadable(ruling.reason, ruling.evidence, ruling.retry)
    if response.cut:
        raise response.cut
