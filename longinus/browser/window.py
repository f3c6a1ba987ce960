"""A browser that the user sees and drives. We only note the cookies and the storage that its pages leave."""

from __future__ import annotations

import logging
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

import psutil

from longinus.browser.devtools import DevTools, Gone, Message, Overdue, Refused
from longinus.browser.launch import NO_WAY_OUT, Browser
from longinus.browser.setup.find import NEEDS_A_WINDOW, find_with_window
from longinus.model import LonginusError
from longinus.settings import Settings

log = logging.getLogger("longinus")

Items = dict[str, dict[str, str]]  # by origin, the names and values in one kind of storage

_ELSEWHERE = "Run `longinus login` on a machine with a desktop, and copy its file here."
_ANSWER_SECONDS = 60
_LOOK_SECONDS = 0.1  # between two copies of the cookies. The last copy is all that is left after a crash.
# Each new tab and frame waits until we listen to it.
_ATTACH = {
    "autoAttach": True,
    "waitForDebuggerOnStart": True,
    "flatten": True,
    "filter": [{"type": "page"}, {"type": "iframe"}],
}
# A sign-in's popup stores its token and closes itself in one breath, before the browser has told us of the change.
_LINGER = "{ const close = window.close.bind(window); window.close = () => void setTimeout(close, 500) }"


class VisibleBrowser(Browser):
    own_arguments = (
        "--no-first-run --no-default-browser-check --disable-dev-shm-usage "
        "--disable-background-networking --disable-component-update --disable-sync --disable-breakpad "
        "--disable-domain-reliability --ozone-platform-hint=auto"
    )
    # Unless it is to "continue where you left off", it drops its session cookies with its last window.
    preferences: ClassVar[dict[str, object]] = {"session.restore_on_startup": 1}

    def open(self, settings: Settings, way_out: tuple[str, ...]) -> None:
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise LonginusError(f"There is no screen to show a browser on, since DISPLAY is not set. {_ELSEWHERE}")
        self._settings = settings = replace(settings, browser=find_with_window(settings.browser))
        try:
            self.launch_for_tabs(settings, way_out)
        except LonginusError as error:
            raise LonginusError(f"{error}\nIt may have found no screen to open its window on. {_ELSEWHERE}") from None
        if self.is_shell:
            raise LonginusError(f"The browser {settings.browser} is a headless shell. {NEEDS_A_WINDOW}")

    def cookies_left(self) -> list[Message]:
        """Those that it wrote down as it ended. Its profile is opened again for them, unseen and with no way out."""
        capabilities = self.driver.capabilities
        profile = (capabilities.get("chrome") or capabilities["msedge"])["userDataDir"]
        deadline = time.monotonic() + _ANSWER_SECONDS
        while self._is_running() and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
        try:
            self.launch_for_tabs(self._settings, (*NO_WAY_OUT, "--headless", f"--user-data-dir={profile}"))
            devtools = DevTools(self.switchboard, _ANSWER_SECONDS)
            return list(_call(devtools, "Storage.getCookies")["cookies"])
        except (LonginusError, Gone, Overdue, Refused) as error:
            log.debug("The closed browser's cookies could not be read: %s", error)
            return []

    def _is_running(self) -> bool:
        with suppress(psutil.Error):
            return any(
                each.status() != psutil.STATUS_ZOMBIE for each in psutil.Process(self._drivers[-1].pid).children()
            )
        return False


class Window:
    """Storage is noted as it changes: a page that was left or closed can no longer be asked."""

    def __init__(self, browser: VisibleBrowser) -> None:
        self.cookies: list[Message] = []  # of two with one key, the later counts
        self.local_storage: Items = defaultdict(dict)
        self._session_storage: dict[str, Items] = {}  # by tab. The one that changed it last comes last.
        self._tab_of: dict[str, str] = {}  # by the DevTools session of a tab or of its frame
        self._open_tabs: set[str] = set()
        self._browser = browser
        self._devtools = DevTools(browser.switchboard, _ANSWER_SECONDS)
        self._devtools.on_event = self._on_event

    @property
    def session_storage(self) -> Items:
        """A hunt has one for each origin, where a browser has one in each tab."""
        merged: Items = defaultdict(dict)
        for origins in self._session_storage.values():
            for origin, items in origins.items():
                merged[origin] |= items
        return merged

    def show(self, url: str, is_done: Callable[[], bool]) -> None:
        """Returns once `is_done()`, or the user has closed the browser."""
        try:
            self._open(url)
        except (Gone, Overdue, Refused) as error:
            raise LonginusError(f"The browser did not open its window: {str(error) or 'it timed out'}.") from None
        try:
            while self._open_tabs and not is_done():
                self.cookies = _call(self._devtools, "Storage.getCookies")["cookies"]
                self._devtools.until(lambda: not self._open_tabs, time.monotonic() + _LOOK_SECONDS)
            last = _call(self._devtools, "Storage.getCookies")["cookies"]
        except (Gone, Overdue, Refused):  # it has ended with its last window, or the user has made it quit
            self.cookies += self._browser.cookies_left()
        else:
            # A policy may have made it drop some with its last window.
            self.cookies = last if self._open_tabs else self.cookies + last

    def _open(self, url: str) -> None:
        """In a new tab, since the driver's blank page may still be loading, and would take the place of ours."""
        blank = [each for each in _call(self._devtools, "Target.getTargets")["targetInfos"] if each["type"] == "page"]
        _call(self._devtools, "Target.setAutoAttach", _ATTACH)
        _call(self._devtools, "Target.createTarget", {"url": url})
        for tab in blank:
            self._devtools.send("Target.closeTarget", {"targetId": tab["targetId"]})

    def _on_event(self, message: Message) -> None:
        method, params, sender = message["method"], message["params"], message.get("sessionId", "")
        if method == "Target.attachedToTarget":
            self._listen(params["sessionId"], None if params["targetInfo"]["type"] == "page" else sender)
        elif method == "Target.detachedFromTarget":
            self._open_tabs.discard(params["sessionId"])
        elif method.startswith("DOMStorage."):
            self._note_change(self._tab_of[sender], params)

    def _listen(self, session: str, parent: str | None) -> None:
        self._tab_of[session] = self._tab_of.get(parent or "", session)
        if not parent:
            self._open_tabs.add(session)
        self._devtools.send("DOMStorage.enable", session=session)
        self._devtools.send("Page.enable", session=session)
        self._devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": _LINGER}, session)
        self._devtools.send("Target.setAutoAttach", _ATTACH, session)
        self._devtools.send("Runtime.runIfWaitingForDebugger", session=session)

    def _note_change(self, tab: str, change: Message) -> None:
        origins = self.local_storage
        if not change["storageId"]["isLocalStorage"]:
            origins = self._session_storage[tab] = self._session_storage.pop(tab, defaultdict(dict))
        items = origins[change["storageId"]["securityOrigin"]]
        if "newValue" in change:
            items[change["key"]] = change["newValue"]
        elif "key" in change:
            items.pop(change["key"], None)
        else:
            items.clear()


def _call(devtools: DevTools, method: str, params: Message | None = None) -> Message:
    return devtools.answer(devtools.ask(method, params), time.monotonic() + _ANSWER_SECONDS)
