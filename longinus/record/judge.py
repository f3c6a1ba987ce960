"""Judges a page by its site, and sorts its links: which act, which are views, and which only repeat."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from longinus import urls
from longinus.extract.walls import says_not_found
from longinus.frontier.own_text import OwnText, PageText
from longinus.frontier.queue import Kind, Target
from longinus.frontier.repeats import Crowds, Repeats, Sorted, is_variant
from longinus.frontier.routes import Routes
from longinus.frontier.sessions import Sessions
from longinus.gate import Gate
from longinus.model import Content, Link, Reason, Sign, State
from longinus.record.notices import Notices
from longinus.rules import views
from longinus.rules.harm import says_it_buys
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Role, Step, Task

_LONGEST_FORM = 1200  # characters of its own, on a page that is only there to sign in or register


class Judged(NamedTuple):
    step: Step
    targets: list[Target]


class Judge:
    def __init__(self, database: Database, gate: Gate, routes: Routes, settings: Settings) -> None:
        self._gate, self._settings = gate, settings
        self._own_text, self._settled = OwnText(database), routes.settled
        self.notices = Notices(self._own_text)
        self._indexed: set[str] = set()  # the sites that do not say noindex on every page
        self._crowds = Crowds(database)
        self.sessions = Sessions(database)
        self.repeats = Repeats(database, self._own_text, routes.is_settled)

    def as_given(self, step: Step) -> Judged:
        """For a page of a scrape, a folder or an archive, which choose their own pages."""
        return Judged(step, [self.target(link) for link in step.content.links] if step.content else [])

    def by_its_site(self, step: Step, task: Task) -> Judged:
        if not (step.content and step.was_read):
            return self.as_given(self._without_text(step, task))
        site, content = urls.split(step.url).site, step.content
        self.sessions.learn(step, task.address if step.url == task.url else None, self._settled)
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
        return Judged(step, self._sorted(links, step, task, said))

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

    def _sorted(self, links: Sequence[Link], step: Step, task: Task, said: PageText) -> list[Target]:
        settings, is_view = self._settings, step.reason is Reason.VIEW
        general = not (settings.views or step.traits.views_are_marked)
        suspects = self._suspects(links, step.url, is_view) if general else {}
        targets = list(map(self.target, links))
        if suspects or self.sessions.are_known or any(link.sign for link in links):
            targets = [
                self._told(each, link, suspects.get(link.url)) for each, link in zip(targets, links, strict=True)
            ]
        fruitful, waiting = (False, set[str]()) if settings.repeats else self._repeats_among(targets, step, task, said)
        if "?" in step.url:
            self._crowds.note(step.url, fruitful)
        if not waiting:
            return targets
        return [
            each._replace(kind=Kind.REPEAT, pattern=urls.pattern(each.url))
            if each.url in waiting and each.kind is Kind.LINK and not self._gate.follows(each.url)
            else each
            for each in targets
        ]

    def _repeats_among(self, targets: list[Target], step: Step, task: Task, said: PageText) -> Sorted:
        site = urls.split(step.url).site
        plain = (each for each in targets if each.kind is Kind.LINK and not each.role)
        own = (each for each in plain if each.url in self._settled or self._is_in_scope(each.url, site, task))
        return self.repeats.sort(task.url, step.url, said, own, has_queries=any("?" in each.url for each in targets))

    def _suspects(self, links: Sequence[Link], url: str, is_view: bool) -> dict[str, views.Suspect]:
        """What the page shows of its links, and what the site has shown of others that are spelled like them."""
        site, own_text = urls.split(url).site, self._own_text
        if not (found := views.suspects(links, url, is_view, self._settled)):
            return found
        own_text.new_of(f"{site} views", {each.text for each in found.values() if each.weight >= views.ENOUGH})
        known = own_text.known_of(f"{site} views", {each.text for each in found.values() if "=" in each.text})
        for link, each in found.items():
            found[link] = each._replace(weight=each.weight + (each.text in known and each.kind != views.SIGN_IN))
        own_text.new_of("repositories", views.repositories(links))
        roots = {link.url: root for link in links if (root := views.code_view_in(link.url))}
        known = own_text.known_of("repositories", roots.values())
        return found | {link: views.Suspect("revision", views.ENOUGH, "") for link in roots if roots[link] in known}

    def _is_in_scope(self, url: str, site: str, task: Task) -> bool:
        return urls.split(url).site == site or any(self._gate.may_request(url, scope, False) for scope in task.scopes)

    def _told(self, target: Target, link: Link, suspect: views.Suspect | None) -> Target:
        """With its name, and with what is known or suspected of its being a view."""
        if target.kind in (Kind.LINK, Kind.NOFOLLOW) and (name := self.sessions.name(link.url)) != link.url:
            target = target._replace(url=name, address=link.url)
        if target.kind is not Kind.LINK or not (link.sign or suspect):
            return target
        if link.sign is Sign.GUESS:
            return target._replace(role=Role.GUESS)
        if self._settings.views or self._gate.follows(link.url):
            return target
        if link.sign is Sign.VIEW or (suspect and suspect.weight >= views.ENOUGH):
            return target._replace(kind=Kind.VIEW, pattern=_view_pattern(link.url))
        if not suspect:
            return target
        return target._replace(role=Role.SIGN_IN if suspect.kind == views.SIGN_IN else Role.VIEW, signs=suspect.weight)

    def target(self, link: Link) -> Target:
        """A link with what its own words and markup show."""
        if link.sign is Sign.SITEMAP:
            return Target(Kind.SITEMAP, link.url, role=Role.SITEMAP)
        if not (link.sign or link.embedded or link.nofollow or self._gate.signed_in or "?" in link.url):
            kind = Kind.LINK
        elif link.embedded:
            kind = Kind.EMBEDDED
        elif link.sign is Sign.POSTS:
            kind = Kind.POSTS
        elif reason := self._gate.harm.by_label(link.label) or (link.sign is Sign.ACTS and Reason.ACTION):
            kind = Kind.SIGNS_OUT if reason == Reason.LOGOUT else Kind.ACTS
        elif says_it_buys(link.url, link.label):
            kind = Kind.POSTS
        else:
            kind = Kind.NOFOLLOW if link.nofollow and self._settings.nofollow else Kind.LINK
        return Target(kind, link.url, link.label)


def _as_view(step: Step) -> Step:
    return _ended(step, State.EXCLUDED, Reason.VIEW, _view_pattern(step.url))


def _ended(step: Step, state: State, reason: Reason | None, detail: str) -> Step:
    """The page is not searched, and nothing of it is kept."""
    return replace(step, state=state, reason=reason, detail=detail, content=Content(), matches=(), retry=False)


def _view_pattern(url: str) -> str:
    if found := views.hint(url):
        return re.escape(found.text)
    names = [name for name, _ in urls.parameters(url)]
    return f"{re.escape(names[-1])}=" if names else urls.pattern(url)
