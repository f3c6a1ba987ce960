"""Where a page leaves a doubt that its address cannot settle, a visit looks at another reply of its site."""

from __future__ import annotations

import secrets
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from longinus import urls
from longinus.browser.job import Storage
from longinus.evidence import Outline
from longinus.extract import walls
from longinus.model import Content
from longinus.rules import choices
from longinus.rules.measures import additions
from longinus.rules.pages import MISSING_STATUSES, judge
from longinus.task import Step, Task
from longinus.visit.config import Hop
from longinus.visit.stages import Draft, Stages
from longinus.web.client import Request

T = TypeVar("T")

_REMEMBERED = 200  # pages, and as many folders
_REDIRECTS = 5
_NO_PAGE = f"longinus-no-such-page-{secrets.token_hex(4)}"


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
        self._missing_pages = OrderedDict[str, Outline]()
        self._choices = OrderedDict[str, Hop]()  # by each page that a link has led back to with a cookie

    def added_to(self, draft: Draft) -> Step:
        task, step = draft.task, draft.step
        if task.canary and (judge(step).retry or step.notice or (step.content and not step.content.links)):
            step = replace(step, canary=_bare(self._look(draft, task.canary).step))
        is_a_page = step.content and not draft.next_hop
        is_doubted = step.offer in task.doubted_offers and (step.offer or (is_a_page and step.format == "html"))
        if is_doubted and task.member_page:
            member = _with_offer(self._look(draft, task.member_page).step)
            step = replace(step, member_page=_bare(member), member_offer=task.member_offer)
        elif is_doubted and is_a_page:
            step = self._with_anonymous_reading(step, draft)
        if not is_a_page:
            return step
        if step.http_status in MISSING_STATUSES and not step.is_app_shell:
            step = replace(step, missing_page=self._missing_page(draft))
        page = urls.canonical(step.url) if step.url.startswith("http") else step.url.partition("#")[0]
        if page != step.url:
            step = replace(step, adds_to_plain_page=self._adds_to(self._plain_page(page, draft).content, draft))
        return step

    def with_its_choice(self, draft: Draft) -> Draft:
        """A page that was read already, with the cookies of a link that leads back to it, for this reading alone."""
        _remember(self._choices, draft.step.url, draft.hop)
        return self._again(draft, _with_choice(draft.hop, draft.hop, keeps_cookies=False))

    def is_turned(self, chosen: Draft) -> bool:
        """Whether it shows more with its choice, or may do so at another try."""
        if chosen.next_hop or not (chosen.step.content and chosen.step.http_status == 200):
            return judge(chosen.step).retry
        return self._adds_to(self._plain_page(chosen.step.url, chosen).content, chosen)

    def as_a_reader_comes(self, draft: Draft) -> Draft:
        """A page that sends us away may only lack what the pages before it leave in a reader's browser."""
        if choice := self._choices.get(draft.step.redirect_to or ""):
            again = self._again(draft, _with_choice(draft.hop, choice, keeps_cookies=True), is_extra=False)
            if (again.step.content or again.step.via == "cache") and not again.next_hop:
                return again
        if draft.reading.navigation and (storage := self._storage_of_referer(draft)):
            again = self._again(draft, draft.hop._replace(storage=storage), is_extra=False)
            if again.step.content and not again.next_hop:
                _remember(self._plain_pages, again.step.url, _PlainPage(again.step.content, again.reading.storage))
                return again
        return draft

    def _storage_of_referer(self, draft: Draft) -> Storage | None:
        referer = draft.task.referer
        if not referer or urls.split(self._address(referer)).origin != urls.split(draft.response.url).origin:
            return None
        storage = self._plain_page(referer, draft).storage or {}
        return storage if any(items for origin in storage.values() for items in origin.values()) else None

    def _with_anonymous_reading(self, step: Step, draft: Draft) -> Step:
        anonymous = _with_offer(self._look(draft, step.url, is_anonymous=True).step)
        if judge(anonymous).retry:
            return step
        return replace(step, cookies_matter=self._adds_to(anonymous.content, draft), anonymous_offer=anonymous.offer)

    def _adds_to(self, plain: Content | None, draft: Draft) -> bool:
        if not (plain and (content := draft.step.content)):
            return True
        added = additions(plain, content)
        # What has taken the place of something else may be a teaser that changes with each request.
        may_be_chance = added and additions(content, plain) and draft.hop.request.method == "GET"
        if may_be_chance and (again := self._again(draft, draft.hop).step.content):
            added &= additions(plain, again)
        return bool(added)

    def _plain_page(self, url: str, draft: Draft) -> _PlainPage:
        if not (page := self._plain_pages.get(url)):
            seen = self._look(draft, url)
            page = _PlainPage(seen.step.content, seen.reading.storage)
            if page.content:
                _remember(self._plain_pages, url, page)
        return page

    def _missing_page(self, draft: Draft) -> Outline | None:
        """With this page's address where it names its own. Each part of a site may be served by another program."""
        parts = urls.split(draft.response.url)
        folder = "/".join(parts.path.split("/")[:-1][:2])
        if not (outline := self._missing_pages.get(parts.origin + folder)):
            seen = self._look(draft, f"{parts.origin}{folder}/{_NO_PAGE}").step
            if seen.failure or judge(seen).retry:
                return None
            outline = seen.outline or Outline(tuple(seen.lines))
            _remember(self._missing_pages, parts.origin + folder, outline)
        return replace(outline, lines=tuple(line.replace(f"{folder}/{_NO_PAGE}", parts.path) for line in outline.lines))

    def _look(self, draft: Draft, url: str, is_anonymous: bool = False) -> Draft:
        """The end of any redirects from another address. Nothing of it is searched or recorded."""
        task = replace(draft.task, role=None)
        request = Request(self._address(url), draft.hop.request.public_only, follows_redirects=True)
        hop = Hop(request._replace(is_anonymous=is_anonymous, keeps_cookies=not is_anonymous), self._seconds)
        for _ in range(_REDIRECTS):
            seen = replace(self._stages.begin(task, urls.canonical(hop.request.url), hop, url), is_extra=True)
            seen = self._stages.run(seen, (*self._stages.fetching, *self._stages.reading))
            if not (seen.next_hop and self._may_follow(task, seen.step.redirect_to or "")):
                break
            hop = seen.next_hop
        return seen

    def _again(self, draft: Draft, hop: Hop, is_extra: bool = True) -> Draft:
        """Another whole reading of the same URL."""
        stages = self._stages
        again = stages.begin(
            draft.task, draft.step.url, hop._replace(seconds=self._seconds), draft.step.redirected_from
        )
        return stages.run(replace(again, is_extra=is_extra), (*stages.fetching, *stages.reading, *stages.matching))


def _with_choice(hop: Hop, choice: Hop, keeps_cookies: bool) -> Hop:
    site = urls.split(hop.request.url).site
    cookies = tuple(choices.pair(header) for url, header in choice.held if urls.split(url).site == site)
    return hop._replace(request=hop.request._replace(cookies=cookies, keeps_cookies=keeps_cookies), held=choice.held)


def _with_offer(seen: Step) -> Step:
    """Where we may not go and look, the address alone may show a demand to sign in."""
    target = seen.redirect_to or (seen.redirected_from and seen.failure and seen.url)
    return replace(seen, offer="sign-in") if target and walls.wall_at(target) == walls.SIGN_IN else seen


def _bare(seen: Step) -> Step:
    return replace(seen, html=None, pieces=None)


def _remember(remembered: OrderedDict[str, T], key: str, value: T) -> None:
    remembered[key] = value
    with suppress(KeyError):
        while len(remembered) > _REMEMBERED:
            remembered.popitem(last=False)
