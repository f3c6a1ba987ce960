"""Gives each step of a visit its ruling, by the rules on pages and what its site has shown, and settles its chain."""

from __future__ import annotations

from functools import partial

from longinus import urls
from longinus.evidence import Background
from longinus.frontier.own_text import OwnText
from longinus.frozen import replace
from longinus.gate import Gate
from longinus.model import Content, Ruling, State
from longinus.query.misses import as_misses
from longinus.rules.measures import new_lines
from longinus.rules.pages import host_is_down, is_bare, judge
from longinus.settings import Settings
from longinus.store.facts import SiteFacts
from longinus.task import Step, Visit

_FREE_DOUBTS = 2  # bare replies of a site that may prove to be pages. After them, one must come twice to be doubted.


class Judge:
    def __init__(self, own_text: OwnText, facts: SiteFacts, gate: Gate, settings: Settings) -> None:
        self._own_text, self._facts, self._gate, self._settings = own_text, facts, gate, settings

    def judged(self, visit: Visit, is_listed: bool) -> Visit:
        """This changes nothing, so a visit may be judged and then tried again."""
        if not visit.steps:
            return visit
        sites = [self._background(step, is_listed) for step in visit.steps]
        steps = [_ruled(step, site) for step, site in zip(visit.steps, sites, strict=True)]
        needs_canary = not visit.task.canary and self._may_be_an_outage(visit.steps[-1], steps[-1].ruling, sites[-1])
        return replace(
            visit, steps=settled(steps), host_is_down=host_is_down(visit.steps[-1]), needs_canary=needs_canary
        )

    def learn(self, step: Step) -> None:
        """From a page that is recorded."""
        site = urls.split(step.url).site
        if not step.traits.noindex:
            self._facts.set(site, "is indexed", True)
        if step.canary and step.was_read:
            self._facts.set(site, "bare pages", self._facts.get(site, "bare pages", 0) + 1)

    def _background(self, step: Step, is_listed: bool) -> Background:
        site = urls.split(step.url).site
        return Background(
            partial(self._own_text.pages_with, site),
            menu_size=self._facts.get(site, "menu size", 0),
            is_indexed=self._facts.get(site, "is indexed", False),
            wants_views=self._settings.views or self._gate.follows(step.url),
            is_listed=is_listed,
            wants_sitemaps=bool(self._settings.sitemaps),
        )

    def _may_be_an_outage(self, step: Step, ruling: Ruling, site: Background) -> bool:
        if ruling.retry or not (step.is_sitemap or ruling.state is State.READ) or not is_bare(step, site):
            return False
        is_usual = self._facts.get(urls.split(step.url).site, "bare pages", 0) >= _FREE_DOUBTS
        return step.is_sitemap or not (is_usual and new_lines(step.lines, site))


def _ruled(step: Step, site: Background) -> Step:
    """Of what is no page only the links may be kept, and its matches are near misses."""
    step = replace(step, ruling=step.ruling if step.ruling.rule else judge(step, site))
    if step.was_read:
        return step
    content = step.content if step.ruling.keeps_links else None
    near = as_misses(step.matches) + step.near
    return replace(step, content=content, matches=(), near=near, omissions=() if step.content else step.omissions)


def settled(steps: list[Step]) -> tuple[Step, ...]:
    """The steps as they are recorded, now that the end of the chain is known."""
    first, last = steps[0], steps[-1]
    if last.ruling.is_wall:
        return (replace(last, url=first.url, redirect_to=last.url if last.url != first.url else None),)
    was_shown = last.was_read or last.ruling.keeps_links
    if was_shown and last.format == "html" and last.http_status != 204 and not last.redirect_to:
        # Otherwise a page that a script sent on stays a page: nothing took its place on the screen.
        steps = [*(step if step.matches else _as_redirect(step) for step in steps[:-1]), last]
    return (*{step.url: step for step in steps if step.url != last.url}.values(), last)


def _as_redirect(step: Step) -> Step:
    """It keeps the links that it showed meanwhile."""
    content = step.content and Content(links=step.content.links)
    return replace(step, ruling=Ruling("redirect", State.REDIRECT), content=content, title=None, format=None)
