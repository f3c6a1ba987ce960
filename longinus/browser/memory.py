"""The renderer keeps scripts and styles in memory from page to page. Unlike the HTTP cache, it does not heed `Vary`
for the headers that are added below it, so one page or frame could be given another's script."""

from __future__ import annotations

import re

from longinus.browser.devtools import Message
from longinus.browser.tab import Tab

_BY_PAGE = re.compile("referer|cookie", re.I)


class Memory:
    """Watches one load."""

    def __init__(self) -> None:
        self._urls: dict[str, str] = {}  # of each request, before any redirect
        self._varying: set[str] = set()
        self.misled = False  # a response that varies was used twice

    def on_event(self, method: str, params: Message) -> None:
        if method == "Network.requestServedFromCache":
            self.misled |= self._urls.get(params["requestId"]) in self._varying
        elif params.get("type") in ("Script", "Stylesheet"):
            if method == "Network.requestWillBeSent":
                self._urls.setdefault(params["requestId"], params["request"]["url"])
            response = params.get("response") or params.get("redirectResponse")
            if response and any(k.lower() == "vary" and _BY_PAGE.search(v) for k, v in response["headers"].items()):
                self._varying.add(self._urls.get(params["requestId"], response["url"]))

    def leave_nothing_wrong(self, tab: Tab) -> None:
        """Empties it if it holds what varies. The HTTP cache stays as it is."""
        for disabled in (True, False) if self._varying else ():
            tab.send("Network.setCacheDisabled", cacheDisabled=disabled)


def bypass(tab: Tab) -> None:
    """From now on nothing is kept in memory, and no service worker answers the page: the one switch does both."""
    tab.send("Network.setBypassServiceWorker", bypass=True)
