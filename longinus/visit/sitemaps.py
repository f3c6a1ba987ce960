"""The pages that a site's sitemaps list."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

from longinus import urls
from longinus.extract.formats import Format
from longinus.extract.sitemap import Sitemap, read_sitemap
from longinus.model import Reason, State, Unreadable
from longinus.settings import Settings
from longinus.task import Step
from longinus.visit.fetch import MISSING, Fetcher, check_status
from longinus.web.client import Request

MOST_SITEMAPS = 1000
MOST_NESTING = 5
MOST_PAGES = 1_000_000
_REDIRECTS = 5


def listed_pages(
    url: str, guarded: bool, fetcher: Fetcher, settings: Settings, wanted: Callable[[str], bool]
) -> tuple[list[str], list[Step]]:
    """The `wanted` pages in the sitemaps of `url`'s site, and the sitemaps that could not be read whole."""
    usual = urls.split(url).origin + "/sitemap.xml"
    named = fetcher.commons.sitemaps(url, guarded)
    waiting = deque((each, 0) for each in dict.fromkeys([*named, usual]))
    seen, pages, failures = {each for each, _ in waiting}, dict[str, None](), []
    while waiting:
        sitemap_url, nesting = waiting.popleft()
        try:
            if nesting > MOST_NESTING or len(seen) - len(waiting) > MOST_SITEMAPS or len(pages) > MOST_PAGES:
                raise Unreadable(Reason.TOO_LARGE, "it is past the limits on a site's sitemaps")
            sitemap = _with_retries(Request(sitemap_url, guarded, wanted=frozenset(Format)), fetcher, settings)
        except Unreadable as failure:
            # The usual place is only a guess, and many sites answer a guess with their home page or a refusal.
            if sitemap_url in named or nesting or failure.retry or failure.reason == Reason.TOO_LARGE:
                failures.append(Step(sitemap_url, State.UNREAD, failure.reason, f"a sitemap: {failure}", via="http"))
            continue
        if sitemap is None:
            if sitemap_url in named or nesting:
                failures.append(Step(sitemap_url, State.MISSING, detail="a sitemap", http_status=404, via="http"))
            continue
        if sitemap.cut:
            failures.append(Step(sitemap_url, State.UNREAD, Reason.TOO_LARGE, "a sitemap: only its start was read"))
        pages |= dict.fromkeys(filter(wanted, sitemap.pages))
        waiting += [(each, nesting + 1) for each in sitemap.sitemaps if each not in seen]
        seen.update(sitemap.sitemaps)
    return list(pages), failures


def _with_retries(request: Request, fetcher: Fetcher, settings: Settings) -> Sitemap | None:
    for tries in range(settings.retries):
        try:
            return _fetch(request, fetcher, settings.timeout)
        except Unreadable as failure:
            if not failure.retry:
                raise
            time.sleep(min(0.5 * 2**tries, 30))
    return _fetch(request, fetcher, settings.timeout)


def _fetch(request: Request, fetcher: Fetcher, seconds: float) -> Sitemap | None:
    for _ in range(_REDIRECTS + 1):
        response, seconds = fetcher.page(request, seconds)
        if response.status in MISSING:
            return None
        if not response.location:
            check_status(response)
            if response.cut:
                raise response.cut
            return read_sitemap(response.body, response.url)
        request = request._replace(url=response.location)
    raise Unreadable(Reason.REDIRECT_LOOP, f"more than {_REDIRECTS} redirects")
