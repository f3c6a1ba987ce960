"""Visits to sitemaps, and the entries of a sitemap or a feed that is given as a seed."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from longinus import urls
from longinus.extract.formats import Format, decode
from longinus.extract.html import read_html
from longinus.extract.sitemap import Sitemap, read_sitemap
from longinus.frontier.own_text import PLENTY
from longinus.gate import Gate
from longinus.model import Content, Link, Reason, Sign, State, Unreadable
from longinus.task import Role, Step, Task
from longinus.visit import outcome
from longinus.visit.fetch import Fetcher
from longinus.web.client import Request, Response

_LARGEST_MESSAGE = 20_000  # bytes


def visit_sitemap(task: Task, request: Request, seconds: float, fetcher: Fetcher, gate: Gate) -> Step:
    """A sitemap is no page. One that was read is `excluded` for no reason, and so is counted nowhere."""

    def may_follow(url: str) -> bool:
        # Many sites answer a guess by sending it to their home page.
        is_astray = task.role is Role.USUAL_SITEMAP and not re.search("sitemap|xml", urls.split(url).path, re.I)
        return not is_astray and not gate.harm_refusal(url)

    try:
        response = fetcher.file(request, seconds, may_follow, task.id)
        if response.status in outcome.MISSING:
            return Step(task.url, State.MISSING, detail="a sitemap", http_status=response.status, via="http")
        outcome.check_status(response)
        if response.cut:
            raise response.cut
    except Unreadable as failure:
        return _failed(task, failure)
    try:
        sitemap = read_sitemap(response.body, response.url)
    except Unreadable as failure:
        return replace(_failed(task, failure), content=_message_in(response))
    content = Content(links=_links(sitemap))
    if sitemap.cut:
        return Step(task.url, State.UNREAD, Reason.TOO_LARGE, "a sitemap: only its start was read", content=content)
    return Step(task.url, State.EXCLUDED, content=content)


def _failed(task: Task, failure: Unreadable) -> Step:
    return Step(task.url, State.UNREAD, failure.reason, f"a sitemap: {failure}", via="http", retry=failure.retry)


def _message_in(response: Response) -> Content | None:
    """The text of a reply that has only a few words, as a notice of an outage does."""
    if response.format not in (Format.HTML, Format.TEXT) or len(response.body) > _LARGEST_MESSAGE:
        return None
    page = read_html(decode(response.body, response.content_type)[0], response.url)
    is_bare = 0 < len(page.content.text) < PLENTY and not (page.content.links or page.needs_browser)
    return page.content if is_bare else None


def entries(response: Response) -> tuple[Link, ...]:
    """What a seed lists, if it is a sitemap or a feed. A plain list of addresses must be named as a sitemap."""
    is_named = "sitemap" in urls.split(response.url).path.lower()
    if response.format is Format.XML or response.body[:100].lstrip().startswith(b"<") or is_named:
        with suppress(Unreadable):
            return _links(read_sitemap(response.body, response.url))
    return ()


def _links(sitemap: Sitemap) -> tuple[Link, ...]:
    return (*map(Link, sitemap.pages), *(Link(each, sign=Sign.SITEMAP) for each in sitemap.sitemaps))
