"""The addresses that a sitemap or a feed lists."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from longinus import urls
from longinus.evidence import Failure, Role
from longinus.extract.formats import Format, decode
from longinus.extract.html import read_html
from longinus.extract.sitemap import Sitemap, is_sitemap, read_sitemap
from longinus.gate import Gate
from longinus.model import Content, Gap, Link, Reason, Sign, Unreadable
from longinus.task import Step, Task
from longinus.visit.config import Hop
from longinus.visit.fetch import Fetcher
from longinus.web.client import Response

_LARGEST_MESSAGE = 20_000  # bytes
# As one pattern, which would start with no fixed letter, they take several times as long.
_ROOTS = (re.compile(rb"<(?:urlset|sitemapindex|rss|feed|rdf:RDF)[\s>]"), re.compile(rb"jsonfeed\.org\\?/version"))


def fetch(task: Task, hop: Hop, fetcher: Fetcher, gate: Gate) -> Response:
    """A sitemap may be on any host."""

    def may_follow(url: str) -> bool:
        # Many sites answer a guess by sending it to their home page.
        is_sent_home = task.role is Role.USUAL_SITEMAP and not re.search("sitemap|xml", urls.split(url).path, re.I)
        return not is_sent_home and not gate.harm_refusal(url)

    return fetcher.file(hop.request, hop.seconds, may_follow, task.id)


def read(step: Step, response: Response) -> Step:
    try:
        sitemap = read_sitemap(response.body, response.url)
    except Unreadable as error:
        return replace(step, failure=Failure(error.reason, error.detail), content=_message_in(response))
    gap = Gap(Reason.TOO_LARGE, "only its start was read") if sitemap.cut else None
    return replace(step, format="sitemap", content=Content(links=_links(sitemap), gap=gap))


def _message_in(response: Response) -> Content | None:
    """The text of a short reply, which may be a notice of an outage."""
    if response.format not in (Format.HTML, Format.TEXT) or len(response.body) > _LARGEST_MESSAGE:
        return None
    page = read_html(decode(response.body, response.content_type)[0], response.url)
    return None if page.needs_browser or page.content.links else page.content


def entries(response: Response) -> tuple[Link, ...]:
    """What a page lists if it proves to be a sitemap or a feed, whatever its name and its type."""
    if is_sitemap(response.body) or any(root.search(response.body, 0, 4096) for root in _ROOTS):
        with suppress(Unreadable):
            return _links(read_sitemap(response.body, response.url))
    return ()


def _links(sitemap: Sitemap) -> tuple[Link, ...]:
    return (*map(Link, sitemap.pages), *(Link(each, sign=Sign.SITEMAP) for each in sitemap.sitemaps))
