"""May this URL be requested, and if not, why. robots.txt and addresses need the network, and are asked in `web`."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from longinus import urls
from longinus.evidence import Role
from longinus.model import Link, LonginusError, Reason, Ruling, State, Strategy
from longinus.rules import documents, links
from longinus.rules.harm import Harm
from longinus.settings import Settings
from longinus.task import Scope, Task

T = TypeVar("T")
FILTERED = Ruling("filter", State.EXCLUDED, Reason.FILTER, "the hunt's filter function refused it")


class FilterFailed(Exception):
    """Carries the filter's own exception to its user, past whatever would catch or change it on the way."""


def default_filter(url: str) -> bool:
    """Refuses Google's cached copies of pages."""
    return "webcache.googleusercontent.com" in url


def scope_of(url: str, public_only: bool, strategy: Strategy) -> Scope:
    parts = urls.split(url)
    folder = parts.path[: parts.path.rfind("/") + 1] if strategy == Strategy.ONLY_FOLDER else "/"
    return Scope(parts.site, folder, public_only)


class Gate:
    def __init__(self, settings: Settings, refuses: Callable[[str], object], harm: Harm) -> None:
        self._settings, self._refuses, self.harm, self.signed_in = settings, refuses, harm, harm.signed_in
        self._without_include = replace(settings, include=())
        self._one_at_a_time = threading.Lock()
        self.filters = lru_cache(4096)(self._ask_filter)
        self.failure: BaseException | None = None  # from a filter, on whichever thread; it ends the hunt

    def in_scope(self, url: str, scope: Scope) -> bool:
        """Whether the page's links are followed."""
        strategy, parts = self._settings.strategy, urls.split(url)
        if strategy == Strategy.FOLLOW_ALL_LINKS:
            return True
        if parts.site == scope.site:
            return urls.lies_in(url, scope.folder)
        return strategy == Strategy.ONLY_SUBDOMAINS and parts.site.endswith(f".{scope.site}")

    def wants_page(self, url: str, scope: Scope, embedded: bool) -> bool:
        """Whether the URL is read, whatever it proves to be."""
        return embedded or self._settings.strategy == Strategy.SHALLOW_LINKS or self.in_scope(url, scope)

    def may_request(self, url: str, scope: Scope, embedded: bool, role: Role | None = None) -> bool:
        """Whether the URL is read at least if it proves to be a document, which its name need not show."""
        if self.wants_page(url, scope, embedded):
            return True
        if (tries_any := self._settings.offsite_documents) is False:
            return False
        has_chosen_a_folder = self._settings.strategy == Strategy.ONLY_FOLDER and urls.split(url).site == scope.site
        if has_chosen_a_folder and not tries_any:
            return False
        return role is Role.DOCUMENT or documents.shown_by_address(url) or bool(tries_any and documents.may_be_one(url))

    def wants_page_of(self, task: Task, url: str) -> bool:
        return task.seed is not None or any(self.wants_page(url, scope, task.embedded) for scope in task.scopes)

    def allows_redirect(self, task: Task, url: str) -> bool:
        if task.seed is None:
            is_a_document = task.role is Role.DOCUMENT or documents.shown_by_address(task.url)
            role = Role.DOCUMENT if is_a_document and documents.may_be_one(url) else None
            is_in_scope = any(self.may_request(url, scope, task.embedded, role) for scope in task.scopes)
            return is_in_scope and not self.url_refusal(url)
        same_page = urls.split(url).target.rstrip("/") == urls.split(task.url).target.rstrip("/")
        return same_page or not self.url_refusal(url, need_include=False)

    def route_refusal(
        self, url: str, scope: Scope, left: int, hops: int, embedded: bool, role: Role | None = None
    ) -> Ruling | None:
        """A refusal that a better route to the URL would lift."""
        if not self.may_request(url, scope, embedded, role):
            site = urls.split(url).site
            wider = "site" if site == scope.site else "subdomains" if site.endswith(f".{scope.site}") else "shallow"
            evidence = f"it is outside {scope.site}{scope.folder}"
            return Ruling("scope", State.EXCLUDED, Reason.SCOPE, evidence, f"--strategy {wider}")
        if left < 0 and not embedded:
            evidence = f"no depth was left for link {hops} from its seed"
            return Ruling("depth", State.EXCLUDED, Reason.DEPTH, evidence, f"--depth {hops}")
        if hops > self._settings.max_hops:
            evidence = f"more than {self._settings.max_hops} links from every seed; --max-hops allows more"
            return links.trap("hops", evidence, f"--max-hops {hops}")
        return None

    def url_refusal(self, url: str, need_include: bool = True, label: str = "") -> Ruling | None:
        """A refusal that holds however the URL is reached."""
        settings = self._settings if need_include else self._without_include
        ruling = self._with_patterns(links.refusal, Link(url, label=label), settings)
        if (not ruling or ruling.reason is not Reason.FILTER) and self.filters(url):
            return FILTERED
        return ruling or self.harm_refusal(url)

    def harm_refusal(self, url: str, shown: Ruling | None = None) -> Ruling | None:
        """Whether following a link could change the site. `shown` is what its label or its markup says."""
        ruling = links.acts_by_address(url, self.harm) or shown
        return ruling if ruling and not self.follows(url) else None

    def follows(self, url: str) -> bool:
        """Whether the user has asked for a link that would be left out as an action, a view or a repeat."""
        return bool(self._with_patterns(links.matching, self._settings.follow, url))

    def repeats(self, url: str) -> bool:
        """Whether the user has asked for a link that would be left out as a repeat."""
        return self._settings.repeats or self.follows(url)

    def is_asked_for(self, url: str, left_out_as: Reason | None) -> bool:
        """Whether the user wants a link all the same that was left out for this reason."""
        if left_out_as == Reason.REPEAT:
            return self.repeats(url)
        if left_out_as == Reason.VIEW and self._settings.views:
            return True
        return left_out_as in (Reason.VIEW, Reason.ACTION, Reason.LOGOUT) and self.follows(url)

    def _ask_filter(self, url: str) -> bool:
        with self._one_at_a_time:
            try:
                return bool(self._refuses(url))
            except BaseException as error:
                self.failure = self.failure or FilterFailed(error)
                raise self.failure from None

    def _with_patterns(self, ask: Callable[..., T], *arguments: Any) -> T:
        """A pattern that is too slow ends the hunt, and not only the visit that met it."""
        try:
            return ask(*arguments)
        except LonginusError as error:
            self.failure = error
            raise
