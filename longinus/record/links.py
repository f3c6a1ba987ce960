"""Sorts a page's links: which act, which are views, and which only repeat."""

from __future__ import annotations

from collections.abc import Sequence

from longinus import urls
from longinus.frontier.own_text import OwnText, PageText
from longinus.frontier.queue import Kind, Target
from longinus.frontier.repeats import Crowds, Repeats, Sorted
from longinus.frontier.routes import Routes
from longinus.frontier.sessions import Sessions
from longinus.gate import Gate
from longinus.model import Link, Reason, Sign
from longinus.rules import views
from longinus.rules.harm import says_it_buys
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Role, Step, Task


class LinkSorter:
    def __init__(self, database: Database, gate: Gate, routes: Routes, settings: Settings, own_text: OwnText) -> None:
        self._gate, self._settings = gate, settings
        self._own_text, self._settled = own_text, routes.settled
        self._crowds = Crowds(database)
        self.sessions = Sessions(database)
        self.repeats = Repeats(database, own_text, routes.is_settled)

    def learn(self, step: Step, task: Task) -> None:
        """From a page that was read, before its links are sorted."""
        self.sessions.learn(step, task.address if step.url == task.url else None, self._settled)

    def sorted(self, links: Sequence[Link], step: Step, task: Task, said: PageText) -> list[Target]:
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
            return target._replace(kind=Kind.VIEW, pattern=views.pattern(link.url))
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
