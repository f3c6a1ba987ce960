"""Sorts a page's links by what the page and its site show: which act, which are views, and which only repeat."""

from __future__ import annotations

from collections.abc import Sequence

from longinus import urls
from longinus.evidence import Role
from longinus.frontier.own_text import OwnText, PageText
from longinus.frontier.queue import LinkKind, Outlink
from longinus.frontier.repeats import Repeats
from longinus.frontier.routes import Routes
from longinus.frontier.sessions import Sessions
from longinus.gate import Gate
from longinus.model import Link, Reason, Ruling, Sign, State
from longinus.rules import views
from longinus.rules.links import acts_by_its_page
from longinus.settings import Settings
from longinus.store.database import Database
from longinus.task import Step, Task

_NOFOLLOW = Ruling("nofollow", State.EXCLUDED, Reason.NOFOLLOW, "its links say rel=nofollow", "without --nofollow")


class LinkSorter:
    def __init__(self, database: Database, gate: Gate, routes: Routes, settings: Settings, own_text: OwnText) -> None:
        self._gate, self._routes, self._settings, self._own_text = gate, routes, settings, own_text
        self.sessions = Sessions(database)
        self.repeats = Repeats(database, own_text, routes.is_settled)

    def learn(self, step: Step, task: Task) -> None:
        """From a page that was read, before its links are sorted."""
        self.sessions.learn(step, task.address if step.url == task.url else None, self._routes)

    def sorted(self, links: Sequence[Link], step: Step, task: Task, said: PageText) -> list[Outlink]:
        suspects = {} if self._settings.views or step.traits.views_are_marked else self._suspects(links, step)
        targets = list(map(self.target, links))
        if suspects or self.sessions.are_known or any(link.sign for link in links):
            targets = [self._told(*pair, suspects) for pair in zip(targets, links, strict=True)]
        if self._settings.repeats:
            self.repeats.watch_growth(step.url)
            return targets
        plain = (each for each in targets if each.kind is LinkKind.LINK and not each.role)
        own = (each for each in plain if self._is_in_scope(each.url, step.url, task))
        if not (waiting := self.repeats.sort(task.url, step.url, said, own, any("?" in each.url for each in targets))):
            return targets
        return [
            each._replace(kind=LinkKind.REPEAT, ruling=waiting[each.url])
            if each.url in waiting and each.kind is LinkKind.LINK and not self._gate.follows(each.url)
            else each
            for each in targets
        ]

    def _suspects(self, links: Sequence[Link], page: Step) -> dict[str, views.Suspect]:
        """What the page shows of its links, and what the site has shown of others that are spelled like them."""
        if all(link.url in self._routes.settled or not views.may_be_one(link) for link in links):
            return {}
        subject, is_view = f"{urls.split(page.url).site} views", page.reason is Reason.VIEW

        def weigh() -> dict[str, views.Suspect]:
            return views.suspects(links, page.url, is_view, lambda text: bool(self._own_text.known_of(subject, [text])))

        found = weigh()
        return weigh() if self._own_text.new_of(subject, views.lessons(found)) else found

    def _is_in_scope(self, url: str, page: str, task: Task) -> bool:
        is_own = urls.split(url).site == urls.split(page).site
        return is_own or any(self._gate.may_request(url, scope, False) for scope in task.scopes)

    def _told(self, target: Outlink, link: Link, suspects: dict[str, views.Suspect]) -> Outlink:
        """With its name, and with what is known or suspected of its being a view."""
        if target.kind in (LinkKind.LINK, LinkKind.NOFOLLOW) and (name := self.sessions.name(link.url)) != link.url:
            target = target._replace(url=name, address=link.url)
        suspect = suspects.get(link.url)
        if target.kind is not LinkKind.LINK or not (link.sign or suspect):
            return target
        if link.sign is Sign.GUESS:
            return target._replace(role=Role.GUESS)
        if self._settings.views or self._gate.follows(link.url) or views.is_file_to_read(link.url):
            return target
        if ruling := views.ruling_on(link, suspect):
            return target._replace(kind=LinkKind.VIEW, ruling=ruling)
        if not suspect:
            return target
        return target._replace(
            role=Role.SIGN_IN if suspect.hint.kind == views.SIGN_IN else Role.VIEW, signs=suspect.weight
        )

    def target(self, link: Link) -> Outlink:
        """A link with what its own words and markup show."""
        if not (link.sign or link.embedded or link.nofollow or self._gate.signed_in or "?" in link.url):
            return Outlink(LinkKind.LINK, link.url, link.label)
        if link.sign is Sign.SITEMAP:
            return Outlink(LinkKind.SITEMAP, link.url, role=Role.SITEMAP)
        if link.embedded:
            return Outlink(LinkKind.EMBEDDED, link.url, link.label)
        if ruling := acts_by_its_page(link, self._gate.harm):
            kind = LinkKind.POSTS if ruling.rule in ("posts", "buys") else LinkKind.ACTS
            return Outlink(kind, link.url, link.label, ruling=ruling)
        if link.nofollow and self._settings.nofollow:
            return Outlink(LinkKind.NOFOLLOW, link.url, link.label, ruling=_NOFOLLOW)
        if link.sign is Sign.DOCUMENT:
            return Outlink(LinkKind.DOCUMENT, link.url, link.label, role=Role.DOCUMENT)
        return Outlink(LinkKind.LINK, link.url, link.label)
