"""Passes or holds back each request that a page makes once we have begun to press."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from longinus import urls
from longinus.browser.job import Navigation
from longinus.rules import reads
from longinus.rules.controls import LOADERS, PAGERS, Purpose
from longinus.rules.harm import guarded_by_token, is_a_command, plain_token

_FILES = ("Script", "Stylesheet", "Font", "Media")


class RequestGuard:
    """A request cannot be traced to the press that caused it: a timer or a worker may send it much later.

    So a POST passes only while nothing but loading controls have been pressed in this load of the page, or if its
    endpoint has passed in such a load before.
    """

    def __init__(self, url: str, harms: Callable[[str], object], signed_in: bool, asked: Iterable[Navigation]) -> None:
        """`asked` is what the page requested by itself."""
        self._url, self._harms, self._loaders = url, harms, PAGERS if signed_in else LOADERS
        asked = list(asked)
        self._tokens = {plain_token(each.url) for each in asked}
        self._own_posts = {reads.endpoint(each.url, each.body) for each in asked if each.method == "POST"}
        self._passed: set[str] = set()  # endpoints
        self._refused: set[tuple[str, bytes | None]] = set()
        self._purpose: Purpose | None = None
        self._tainted = False
        self._trusted = False
        self.scales: set[str] = set()  # widgets of numbers that did not look like a pager until one was pressed
        self.held = 0
        self.wants_fresh_load = False  # a POST was held back that would have passed in one

    def begin(self, purpose: Purpose | None, trusted: bool = False) -> bool:
        """The next requests may come of a press with this purpose. Gives whether it may POST.

        `trusted`: only what leads to this control has been pressed in this load, so no load could be any fresher.
        """
        self._trusted = trusted
        self._tainted |= self._purpose not in (None, *self._loaders)
        self._purpose, self.held, self.wants_fresh_load = purpose, 0, False
        return purpose in self._loaders

    def loaded_afresh(self) -> None:
        self._purpose, self._tainted = None, False

    def allows(self, request: Navigation, kind: str) -> bool:
        allowed = self._purpose is Purpose.NAMED or self._allows(request, kind)
        self.held += not allowed and kind != "Ping" and not reads.is_tracking(request.url)
        return allowed

    def allows_link(self, url: str) -> bool:
        """For an address that the last press would go to. As a link, it would be requested."""
        allowed = self._purpose in (*LOADERS, Purpose.NAMED) or not reads.leads_to_a_change(url)
        self.held += not allowed
        return allowed

    def allows_postback(self, request: Navigation) -> bool:
        """Whether the page may post itself back to its own address."""
        here, there = urls.split(self._url), urls.split(request.url)
        may_post = self._purpose is Purpose.NAMED or self._purpose in (*PAGERS, Purpose.TAB)
        if may_post and (here.origin, here.path) == (there.origin, there.path):
            return self.allows(request, "Document")
        self.held += 1
        return False

    def _allows(self, request: Navigation, kind: str) -> bool:
        url, is_query = request.url, reads.graphql(request.url, request.body)
        if kind == "Ping" or is_query is False or self._harms(url):
            return False
        if guarded_by_token([url], self._url) and not (self._purpose in LOADERS and plain_token(url) in self._tokens):
            return False
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return self._purpose in LOADERS or kind in _FILES or not (is_a_command(url) or reads.names_a_change(url))
        return request.method == "POST" and (is_query or self._allows_post(request))

    def _allows_post(self, request: Navigation) -> bool:
        endpoint = reads.endpoint(request.url, request.body)
        # A lone "Next" is a pager if it asks where the page got its first part.
        turns_a_page = self._purpose is Purpose.STEP and endpoint in self._own_posts and self._loaders is LOADERS
        if not (self._purpose in self._loaders or turns_a_page):
            self._refused.add((request.url, request.body))
            return False
        # A page may try again what we held back.
        if (request.url, request.body) in self._refused or not reads.may_load(
            request.url, request.headers, request.body
        ):
            return False
        if self._tainted and not (self._trusted or endpoint in self._passed):
            self.wants_fresh_load = True
            return False
        self._passed.add(endpoint)
        return True
