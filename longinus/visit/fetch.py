"""A polite request for a page, and what its status means."""

from __future__ import annotations

import time
from typing import Protocol

from urllib3 import HTTPHeaderDict

from longinus import urls
from longinus.extract import walls
from longinus.extract.formats import Format, decode
from longinus.extract.html import read_html
from longinus.model import Reason, Unreadable
from longinus.settings import Settings
from longinus.visit.commons import Commons
from longinus.web import failures
from longinus.web.client import Client, Request, Response
from longinus.web.folder import Folders

MISSING = (404, 410)


class Archive(Protocol):
    def has(self, url: str) -> bool: ...
    def send(self, request: Request, deadline: float) -> Response: ...


class Fetcher:
    """Gets a page from the live site, or else from the user's folder or archive."""

    def __init__(
        self, client: Client, commons: Commons, settings: Settings, folders: Folders, archive: Archive | None
    ) -> None:
        self.client, self.commons, self.folders = client, commons, folders
        self.via = "archive" if archive else "http"
        self._archive, self._archives = archive, bool(settings.warc)

    def page(self, request: Request, seconds: float, task_id: int = 0) -> tuple[Response, float]:
        """The response, and how many of `seconds` are left. The wait for the host's turn takes none."""
        if not self._is_live(request.url):
            self.commons.unbook(task_id)
            return self._kept(self.send(request, seconds)), seconds
        host = urls.split(request.url).host
        with self.commons.turn(request.url, request.guarded, task_id):
            started = time.monotonic()
            response = self.send(request, seconds)
            took = time.monotonic() - started
            if response.status not in (429, 503):
                self.commons.answered(host, took)
            elif not _is_challenge(response):
                self.commons.refused(host, failures.retry_after(response.headers))
        return self._kept(response), seconds - took

    def frame(self, request: Request, seconds: float) -> Response:
        """A frame is part of a page that has had its turn."""
        if self._is_live(request.url):
            self.commons.check_robots(request.url, request.guarded)
        return self._kept(self.send(request, seconds))

    def send(self, request: Request, seconds: float) -> Response:
        if self._archive and not self._archive.has(request.url):
            return Response(request.url, 404, HTTPHeaderDict(), b"", Format.TEXT)
        source = self._archive or (self.folders if self.folders.has(request.url) else self.client)
        return source.send(request, time.monotonic() + seconds)

    def _is_live(self, url: str) -> bool:
        return not self._archive and not self.folders.has(url)

    def _kept(self, response: Response) -> Response:
        if self._archives and response.format is not Format.MEDIA and response.status != 304:
            self.commons.archive(response)
        return response


def check_status(response: Response) -> None:
    """Raises `Unreadable` unless the response is the page itself. For one that is no redirect and not missing."""
    status, line = response.status, failures.status_line(response.status)
    if _is_challenge(response):
        raise Unreadable(*walls.BOT_CHECK)
    if status == 401:
        raise Unreadable(Reason.LOGIN, f"{line}: {walls.SIGN_IN.detail}")
    if status == 407:
        raise Unreadable(Reason.NETWORK, f"{line}: check the proxy's user and password")
    if status in (403, 451):
        if _wall(response) == walls.SIGN_IN:
            raise Unreadable(*walls.SIGN_IN)
        raise Unreadable(Reason.BLOCKED, f"{line}: the site refuses us this page")
    if not 200 <= status < 300:
        raise Unreadable(Reason.HTTP_ERROR, str(status), retry=failures.is_passing_error(status))
    if response.cut and (response.format is Format.DOCUMENT or not response.body):
        raise response.cut


def _is_challenge(response: Response) -> bool:
    headers = response.headers
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return True
    return response.status >= 400 and _wall(response) == walls.BOT_CHECK


def _wall(response: Response) -> object:
    if response.format is not Format.HTML:
        return None
    return read_html(decode(response.body[:40_000], response.content_type)[0], response.url).wall
