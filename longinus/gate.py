"""May this URL be requested, and if not, why. robots.txt and addresses need the network, and are asked in `web`."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from longinus import urls
from longinus.model import Gap, LonginusError, Reason, Strategy
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS, PAGE_EXTENSIONS
from longinus.rules.harm import Harm
from longinus.rules.views import opens_editor
from longinus.settings import Settings
from longinus.task import Scope, Task

MOST_REPEATS = 3
LONGEST_URL = 8192
_LONGEST_HOST = 255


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
        self._include, self._exclude = _compiled(settings.include), _compiled(settings.exclude)
        self._follow = _compiled(settings.follow)
        self._one_at_a_time = threading.Lock()
        self.filters = lru_cache(4096)(self._ask_filter)
        self.failure: BaseException | None = None  # from a filter, on whichever thread; it ends the hunt

    def in_scope(self, url: str, scope: Scope) -> bool:
        """Whether the page's links are followed."""
        strategy, parts = self._settings.strategy, urls.split(url)
        if strategy == Strategy.FOLLOW_ALL_LINKS:
            return True
        if parts.site == scope.site:
            return scope.folder == "/" or unquote(f"{parts.path}/").startswith(unquote(scope.folder))
        return strategy == Strategy.ONLY_SUBDOMAINS and parts.site.endswith(f".{scope.site}")

    def wants_page(self, url: str, scope: Scope, embedded: bool) -> bool:
        """Whether the URL is read, whatever it proves to be."""
        return embedded or self._settings.strategy == Strategy.SHALLOW_LINKS or self.in_scope(url, scope)

    def may_request(self, url: str, scope: Scope, embedded: bool) -> bool:
        """Whether the URL is read at least if it proves to be a document, which its name need not show."""
        if self.wants_page(url, scope, embedded):
            return True
        if not self._settings.offsite_documents:
            return False
        extension, parts = urls.extension(url), urls.split(url)
        folder = parts.path.endswith("/") and not parts.query
        return extension in DOCUMENT_EXTENSIONS or not (folder or extension in PAGE_EXTENSIONS | MEDIA_EXTENSIONS)

    def wants_page_of(self, task: Task, url: str) -> bool:
        return task.seed is not None or any(self.wants_page(url, scope, task.embedded) for scope in task.scopes)

    def allows_redirect(self, task: Task, url: str) -> bool:
        if task.seed is None:
            return any(self.may_request(url, scope, task.embedded) for scope in task.scopes) and not self.url_refusal(
                url
            )
        same_page = urls.split(url).target.rstrip("/") == urls.split(task.url).target.rstrip("/")
        return same_page or not self.url_refusal(url, need_include=False)

    def route_refusal(self, url: str, scope: Scope, left: int, hops: int, embedded: bool) -> Gap | None:
        """A refusal that a better route to the URL would lift."""
        if not self.may_request(url, scope, embedded):
            return Gap(Reason.SCOPE, "")
        if left < 0 and not embedded:
            return Gap(Reason.DEPTH, "")
        if hops > self._settings.max_hops:
            return Gap(
                Reason.TRAP, f"more than {self._settings.max_hops} links from every seed; --max-hops allows more"
            )
        return None

    def url_refusal(self, url: str, need_include: bool = True) -> Gap | None:
        """A refusal that holds however the URL is reached."""
        unwanted = need_include and self._include and not self._matches(self._include, url)
        if unwanted or self._matches(self._exclude, url) or self.filters(url):
            return Gap(Reason.FILTER, "")
        if len(url) > LONGEST_URL:
            return Gap(Reason.TRAP, f"the URL is longer than {LONGEST_URL} characters")
        if refusal := self.harm_refusal(url):
            return refusal
        if len(urls.split(url).host) > _LONGEST_HOST:
            return Gap(Reason.TRAP, "its host's name is longer than any can be")
        if _repeats(urls.split(url).path):
            return Gap(Reason.TRAP, f"its path repeats itself more than {MOST_REPEATS} times")
        return None

    def harm_refusal(self, url: str, shown: Reason | None = None) -> Gap | None:
        """Whether following a link could change the site. `shown` is what its label or its markup says."""
        shown = shown or (Reason.ACTION if self.signed_in and opens_editor(url) else None)
        refusal = self.harm.by_address(url) or (shown and Gap(shown, urls.pattern(url)))
        return refusal if refusal and not self.follows(url) else None

    def follows(self, url: str) -> bool:
        """Whether the user has asked for a link that would be left out as an action, a view or a repeat."""
        return self._matches(self._follow, url)

    def _ask_filter(self, url: str) -> bool:
        with self._one_at_a_time:
            try:
                return bool(self._refuses(url))
            except BaseException as error:
                self.failure = self.failure or FilterFailed(error)
                raise self.failure from None

    def _matches(self, patterns: list[Any], url: str) -> bool:
        for pattern in patterns:
            try:
                # People write a pattern as they see the URL, which may be with or without its escapes.
                if any(pattern.search(form, timeout=2) for form in {url, unquote(url)}):
                    return True
            except TimeoutError:
                self.failure = LonginusError(f"The pattern {pattern.pattern} takes too long on {url}. Simplify it.")
                raise self.failure from None
        return False


def _compiled(patterns: tuple[str, ...]) -> list[Any]:
    if not patterns:
        return []
    import regex  # unlike `re`, it can be given a time limit

    return [regex.compile(pattern) for pattern in patterns]


def _repeats(path: str) -> bool:
    if path.count("/") <= MOST_REPEATS:
        return False
    segments = path.removesuffix("/").split("/")[1:]
    for length in range(1, len(segments) // (MOST_REPEATS + 1) + 1):
        same = 0
        for this, later in zip(segments, segments[length:], strict=False):
            same = same + 1 if this == later else 0
            if same >= length * MOST_REPEATS:
                return True
    return False
