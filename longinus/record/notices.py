"""Settles whether a reply with status 200 is the page, or only a notice in its place."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from longinus import urls
from longinus.extract.notices import outage
from longinus.frontier.own_text import PLENTY, OwnText
from longinus.model import Content, Notice, State
from longinus.task import Step, Visit

_FRAME = 40  # characters that a site's pages share, before one that has none of them stands out
_FREE_DOUBTS = 2  # for each site. After them, a reply must come from two addresses to be doubted.
_REMEMBERED = 10_000


class Notices:
    def __init__(self, own_text: OwnText) -> None:
        self._own_text = own_text
        self._odd: dict[tuple[str, str], bool | None] = {}  # by site and text: whether it proved to be an outage
        self._cleared = Counter[str]()

    def settled(self, visit: Visit) -> Visit:
        """The visit, with its last step ending as a notice if it is one."""
        last = visit.steps[-1] if visit.steps else None
        if not (last and last.was_read and last.content):
            return visit
        site, content = urls.split(last.url).site, last.content
        if last.notice and self._holds(last.notice, site, content):
            return _ended(visit, last, last.notice)
        if content.links or last.format != "html" or not self._is_odd(site, content.text):
            return visit
        return self._by_witness(visit, last, site, content.text)

    def _holds(self, notice: Notice, site: str, content: Content) -> bool:
        lines = [line for line, _ in notice.others]
        if notice.state is State.PARTIAL:
            known = self._own_text.shared_of(site, lines)
        else:
            known = self._own_text.known_of(site, [notice.line, *lines]) - {""}
        if notice.line in known:  # on a real page too: it is a banner, or this is the same article again
            return not content.links and sum(weight for _, weight in notice.others) < notice.allowance
        return sum(weight for line, weight in notice.others if line not in known) < notice.allowance

    def _is_odd(self, site: str, text: str) -> bool:
        """Whether a page with no link also says little, and has none of its site's menus."""
        if not 0 < len(text) < PLENTY or self._own_text.frame_size(site) < _FRAME:
            return False
        return not self._own_text.shared_of(site, text.split("\n"))

    def _by_witness(self, visit: Visit, last: Step, site: str, text: str) -> Visit:
        """This needs no words. It is an outage if a page that the site gave before now gives the same reply."""
        if len(self._odd) > _REMEMBERED:
            self._odd.clear()
        key = (site, text)
        is_repeated = key in self._odd
        if self._odd.setdefault(key) is None and visit.task.witness:
            self._odd[key] = visit.host_is_down
            self._cleared[site] += not visit.host_is_down
        if self._odd[key]:
            return _ended(visit, last, outage(text.replace("\n", " ")))
        is_open = self._odd[key] is None and (is_repeated or self._cleared[site] < _FREE_DOUBTS)
        return replace(visit, is_doubted=is_open)


def _ended(visit: Visit, last: Step, notice: Notice) -> Visit:
    state, reason, detail, retry, *_ = notice
    if state is State.PARTIAL:
        step = replace(last, state=state, reason=reason, detail=detail, retry=retry, validators=None)
        return replace(visit, steps=(*visit.steps[:-1], step))
    step = Step(last.url, state, reason, detail or None, last.http_status, via=last.via, title=last.title, retry=retry)
    if state is State.MISSING:
        return replace(visit, steps=(*visit.steps[:-1], step))
    return replace(visit, steps=(replace(step, walled=True).in_place_of(visit.steps[0].url),))
