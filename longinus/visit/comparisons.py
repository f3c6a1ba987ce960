"""Where a page leaves a doubt that its address cannot settle, a visit looks at another reply of its site."""

from __future__ import annotations

import secrets
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from longinus import urls
from longinus.browser.job import Storage
from longinus.evidence import Outline
from longinus.model import Content
from longinus.rules.measures import adds_to
from longinus.rules.pages import MISSING_STATUSES, judge
from longinus.task import Step, Task
from longinus.visit.config import Hop
from longinus.visit.stages import Draft, Stages
from longinus.web.client import Request

_REMEMBERED = 200  # pages, and as many folders
_REDIRECTS = 5


class _PlainPage(NamedTuple):
    content: Content | None
    storage: Storage | None


class Comparisons:
    """For all threads. Where two race, a page is read once more."""

    def __init__(
        self, stages: Stages, address: Callable[[str], str], may_follow: Callable[[Task, str], bool], seconds: float
    ) -> None:
        self._stages, self._address, self._may_follow, self._seconds = stages, address, may_follow, seconds
        self._plain_pages = OrderedDict[str, _PlainPage]()
        self._missing_pages = OrderedDict[str, Outline | None]()

    def added_to(self, draft: Draft) -> Step:
        """For the last step of a chain."""
        task, step = draft.task, draft.step
        if task.canary and (judge(step).retry or step.notice or (step.content and not step.content.links)):
            step = replace(step, canary=replace(self._look(draft, task.canary).step, html=None, pieces=None))
        if step.offer == "sign-in" and task.member_page:
            step = replace(step, member_page_offer=self._look(draft, task.member_page).step.offer)
        if not step.content or draft.next_hop:
            return step
        if step.offer == "sign-in" and task.compares_cookies:
            anonymous = self._look(draft, step.url, is_anonymous=True).step.content
            step = replace(step, cookies_matter=not anonymous or adds_to(anonymous, step.content))
        if step.http_status in MISSING_STATUSES and not step.is_app_shell:
            step = replace(step, missing_page=self._missing_page(draft))
        if (
            page := urls.canonical(step.url) if step.url.startswith("http") else step.url.partition("#")[0]
        ) != step.url:
            step = replace(step, adds_to_plain_page=self._adds_to(page, draft))
        return step

    def with_its_choice(self, draft: Draft) -> Draft | None:
        """A page that was read already, as the cookie of a link that leads back to it turns it. None if it does not."""
        chosen = self._stages.run(replace(draft, is_extra=True), self._whole_visit())
        is_a_page = chosen.step.content and not chosen.next_hop and chosen.step.http_status == 200
        return chosen if is_a_page and self._adds_to(draft.step.url, chosen) else None

    def with_storage_of_referer(self, draft: Draft) -> Draft:
        """A page whose script sends us away may only lack what the page before it leaves in a reader's browser."""
        referer, stages = draft.task.referer, self._stages
        if not referer or urls.split(self._address(referer)).origin != urls.split(draft.response.url).origin:
            return draft
        storage = self._plain_page(referer, draft).storage or {}
        if not any(items for origin in storage.values() for items in origin.values()):
            return draft
        step = replace(stages.begin(draft.task, draft.step.url, draft.hop).step, http_status=draft.step.http_status)
        fetched = Draft(draft.task, Hop(draft.hop.request, self._seconds, storage), step, response=draft.response)
        again = stages.run(fetched, (*stages.reading, *stages.matching))
        if again.next_hop or not again.step.content:
            return draft
        self._plain_pages[again.step.url] = _PlainPage(again.step.content, again.reading.storage)
        return again

    def _adds_to(self, page: str, draft: Draft) -> bool:
        plain = self._plain_page(page, draft).content
        return not (plain and draft.step.content) or adds_to(plain, draft.step.content)

    def _plain_page(self, url: str, draft: Draft) -> _PlainPage:
        if not (page := self._plain_pages.get(url)):
            seen = self._look(draft, url)
            page = _PlainPage(seen.step.content, seen.reading.storage)
            if page.content:
                self._plain_pages[url] = page
                _trim(self._plain_pages)
        return page

    def _missing_page(self, draft: Draft) -> Outline | None:
        """Each part of a site may be served by another program."""
        parts = urls.split(draft.response.url)
        folder = parts.origin + "/".join(parts.path.split("/")[:-1][:2])
        if not (outline := self._missing_pages.get(folder)):
            seen = self._look(draft, f"{folder}/longinus-no-such-page-{secrets.token_hex(4)}").step
            outline = self._missing_pages[folder] = None if seen.failure else seen.outline or Outline(tuple(seen.lines))
            _trim(self._missing_pages)
        return outline

    def _look(self, draft: Draft, url: str, is_anonymous: bool = False) -> Draft:
        """The end of any redirects from another address. Nothing of it is searched or recorded."""
        task = replace(draft.task, role=None)
        request = Request(self._address(url), draft.hop.request.public_only)
        hop = Hop(request._replace(is_anonymous=is_anonymous, keeps_cookies=not is_anonymous), self._seconds)
        for _ in range(_REDIRECTS):
            seen = replace(self._stages.begin(task, urls.canonical(hop.request.url), hop, url), is_extra=True)
            seen = self._stages.run(seen, (*self._stages.fetching, *self._stages.reading))
            if not (seen.next_hop and self._may_follow(task, seen.step.redirect_to or "")):
                break
            hop = seen.next_hop
        return seen

    def _whole_visit(self) -> tuple[Callable[[Draft], Draft], ...]:
        return (*self._stages.fetching, *self._stages.reading, *self._stages.matching)


def _trim(remembered: OrderedDict[str, Outline | None] | OrderedDict[str, _PlainPage]) -> None:
    with suppress(KeyError):
        while len(remembered) > _REMEMBERED:
            remembered.popitem(last=False)
