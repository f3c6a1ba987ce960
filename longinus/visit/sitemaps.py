"""The visit to a sitemap, whose links are the pages and the sitemaps that it lists."""

from __future__ import annotations

import re

from longinus import urls
from longinus.extract.formats import Format
from longinus.extract.sitemap import read_sitemap
from longinus.gate import Gate
from longinus.model import Content, Link, Reason, Sign, State, Unreadable
from longinus.task import Role, Step, Task
from longinus.visit.fetch import MISSING, Fetcher, check_status
from longinus.visit.names import Names
from longinus.web.client import Request, Response

_REDIRECTS = 5


def read(task: Task, guarded: bool, seconds: float, fetcher: Fetcher, gate: Gate, names: Names) -> Step:
    """A sitemap is no page. One that was read is `excluded` for no reason, and so is counted nowhere."""
    try:
        response = _fetch(task, Request(task.url, guarded, wanted=frozenset(Format)), seconds, fetcher, gate)
        if response.status in MISSING:
            return Step(task.url, State.MISSING, detail="a sitemap", http_status=response.status, via="http")
        check_status(response)
        if response.cut:
            raise response.cut
        sitemap = read_sitemap(response.body, response.url)
    except Unreadable as failure:
        return Step(task.url, State.UNREAD, failure.reason, f"a sitemap: {failure}", via="http", retry=failure.retry)
    links = (
        *(Link(names.link(url)) for url in sitemap.pages),
        *(Link(url, sign=Sign.SITEMAP) for url in sitemap.sitemaps),
    )
    if sitemap.cut:
        detail = "a sitemap: only its start was read"
        return Step(task.url, State.UNREAD, Reason.TOO_LARGE, detail, content=Content(links=links))
    return Step(task.url, State.EXCLUDED, content=Content(links=links))


def _fetch(task: Task, request: Request, seconds: float, fetcher: Fetcher, gate: Gate) -> Response:
    for _ in range(_REDIRECTS + 1):
        response, seconds = fetcher.page(request, seconds, task.id)
        if not (target := response.location):
            return response
        # Many sites answer a guess by sending it to their home page.
        is_astray = task.role is Role.USUAL_SITEMAP and not re.search("sitemap|xml", urls.split(target).path, re.I)
        if is_astray or gate.acts(target):
            raise Unreadable(Reason.UNSUPPORTED, f"it redirects to {target[:200]}")
        request = request._replace(url=target)
    raise Unreadable(Reason.REDIRECT_LOOP, f"more than {_REDIRECTS} redirects")
