"""Judges a page by its site, and sorts its links: which act, which are views, and which only repeat."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from longinus import urls
from longinus.extract.walls import says_not_found
from longinus.frontier.own_text import OwnText, PageText
from longinus.frontier.queue import Outlink
from longinus.frontier.repeats import is_variant
from longinus.frontier.routes import Routes
from longinus.gate import Gate
from longinus.model import Content, Reason, State
from longinus.record.links import LinkSorter
from longinus.record.notices import Notices
from longinus.rules import views
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Role, Step, Task

_LONGEST_FORM = 1200  # characters of its own, on a page that is only there to sign in or register


class Judged(NamedTuple):
    step: Step
    targets: list[Outlink]


class Judge:
    def __init__(self, database: Database, gate: Gate, routes: Routes, settings: Settings) -> None:
        self._gate, self._settings = gate, settings
        self._own_text = OwnText(database)
        self.notices = Notices(self._own_text)
        self._indexed: set[str] = set()  # the sites that do not say noindex on every page
        self.links = LinkSorter(database, gate, routes, settings, self._own_text)

    def as_given(self, step: Step) -> Judged:
        """For a page of a scrape, a folder or an archive, which choose their own pages."""
        return Judged(step, [self.links.target(link) for link in step.content.links] if step.content else [])

    def by_its_site(self, step: Step, task: Task) -> Judged:
        if not (step.content and step.was_read):
            return self.as_given(self._without_text(step, task))
        site, content = urls.split(step.url).site, step.content
        self.links.learn(step, task)
        said = self._own_text.add(site, content.text.split("\n"), whole=is_variant(step.url))
        links = content.links
        is_about_it = step.url == task.url and "404" in urls.segments(step.url)
        if (
            step.format == "html"
            and said.is_little
            and not is_about_it
            and says_not_found(content, step.traits, said.new)
        ):
            step = _ended(step, State.MISSING, None, "the page says that it was not found")
            # Its relative links would lead one level deeper each time.
            folder = step.url.partition("?")[0].rpartition("/")[0]
            links = tuple(link for link in links if folder.count("/") == 2 or not link.url.startswith(f"{folder}/"))
        elif self._is_view(step, task, said):
            step = _as_view(step)
        return Judged(step, self.links.sorted(links, step, task, said))

    def _without_text(self, step: Step, task: Task) -> Step:
        """What stands in front of a view spoils nothing."""
        if self._settings.views or task.seed is not None or step.state != State.UNREAD:
            return step
        is_sign_in = task.role is Role.SIGN_IN and (step.reason is Reason.LOGIN or task.signs > 0)
        is_view = task.role is Role.VIEW and task.signs + 1 >= views.ENOUGH and "?" in step.url
        walled = step.reason in (Reason.LOGIN, Reason.ROBOTS)
        return _as_view(step) if walled and (is_sign_in or is_view) else step

    def _is_view(self, step: Step, task: Task, said: PageText) -> bool:
        site, traits = urls.split(step.url).site, step.traits
        if not traits.noindex:
            self._indexed.add(site)
        if self._settings.views or task.seed is not None or self._gate.follows(step.url):
            return False
        if task.role is Role.SIGN_IN:
            return traits.asks_for_password and sum(map(len, said.own)) < _LONGEST_FORM
        if task.role is Role.VIEW and step.url == task.url:
            return views.is_view(step.url, task.signs, traits, site in self._indexed, says_nothing_new=not said.new)
        return traits.is_view


def _as_view(step: Step) -> Step:
    return _ended(step, State.EXCLUDED, Reason.VIEW, views.pattern(step.url))


def _ended(step: Step, state: State, reason: Reason | None, detail: str) -> Step:
    """The page is not searched, and nothing of it is kept."""
    return replace(step, state=state, reason=reason, detail=detail, content=Content(), matches=(), retry=False)
