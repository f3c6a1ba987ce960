"""One tab, with a browser context of its own: its own process, connections, cache and cookies."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any, NamedTuple

from longinus.browser.devtools import DevTools, Gone, Message, Overdue, Refused
from longinus.browser.launch import Browser
from longinus.browser.modules import script
from longinus.settings import Settings

BINDING = "__longinusTell"
ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
_VIEWPORT = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
PHONE_WIDTH = 360
_NO_LAYOUT = """{ const sheet = new CSSStyleSheet(); sheet.replaceSync(":root { display: none !important }");
document.adoptedStyleSheets = [sheet] }"""
_OPEN_SECONDS = 20
_MOST_BUFFERED = 2**29
_PAGES = 100  # before a tab is replaced, which bounds its memory
_SWEEP_PAGES = 30  # between collections of garbage: left alone, the browser keeps most of a megabyte for each past page


class TabKind(NamedTuple):
    """A tab is used again only for a page of its own kind."""

    site: str
    proxy: str | None
    drawn: bool  # for pictures


def _page_script(settings: Settings) -> str:
    # The blank page by which we leave another has no need of it.
    once = """if (window.__longinus) return __longinus.adopt();
    if (window === top && location.href === "about:blank") return;"""
    return script("page", once, MAX_CHARS=settings.max_bytes, SCROLLS=bool(settings.scroll), BINDING=BINDING)


class Tab:
    def __init__(self, browser: Browser, kind: TabKind, settings: Settings) -> None:
        self.browser, self.kind, self._settings = browser, kind, settings
        # The page is laid out and observed at full size, but only one pixel is painted. A full browser would have no
        # room left in such a window, and would draw no frames.
        self._one_pixel = browser.is_shell and not kind.drawn
        self.url = "about:blank"
        self.spoiled = False  # in a state that the next page must not meet
        self._pages = 0
        self._cookies: list[dict[str, Any]] | None = []
        self._patterns: list[Message] = []
        self.is_a_phone = self._is_shown = False
        self.needs_frames = True  # its latest page has shown that it does. See scripts/undrawn.js.
        self.devtools = DevTools(browser.switchboard, _OPEN_SECONDS)
        try:
            self._open(time.monotonic() + _OPEN_SECONDS)
        except (Gone, Overdue, Refused) as error:
            self.close()
            raise Gone(f"the browser could not open a tab ({str(error) or 'no answer'})") from None

    def _open(self, deadline: float) -> None:
        def call(method: str, **params: Any) -> Message:
            return self.devtools.answer(self.devtools.ask(method, params), deadline)

        way_out = {"proxyServer": self.kind.proxy or "direct://", "proxyBypassList": "<-loopback>"}
        self.context = call("Target.createBrowserContext", disposeOnDetach=True, **way_out)["browserContextId"]
        self.devtools.send("Browser.setDownloadBehavior", {"behavior": "deny", "browserContextId": self.context})
        target = {"url": "about:blank", "browserContextId": self.context}
        if self._one_pixel:
            target |= {"width": 1, "height": 1, "newWindow": True, "windowState": "minimized"}
        self.frame = call("Target.createTarget", **target)["targetId"]
        self.session = call("Target.attachToTarget", targetId=self.frame, flatten=True)["sessionId"]
        self.set_width(is_a_phone=False)
        self.sessions = {self.session}  # also one for each frame that has a process of its own
        self.show()
        self.devtools.answer(self._set_up(self.session), deadline)

    def _set_up(self, session: str) -> int:
        """Gives the command whose answer says that it is done."""
        room = min(self._settings.max_bytes, _MOST_BUFFERED)  # for the bodies of one page's requests
        for domain in ("Page", "Runtime", "Inspector"):
            self.devtools.send(f"{domain}.enable", None, session)
        self.devtools.send("Network.enable", {"maxTotalBufferSize": 2 * room, "maxResourceBufferSize": room}, session)
        self.devtools.send("Target.setAutoAttach", ATTACH, session)
        self.devtools.send("Runtime.addBinding", {"name": BINDING}, session)
        source = _page_script(self._settings)
        return self.devtools.ask("Page.addScriptToEvaluateOnNewDocument", {"source": source}, session)

    def add_frame(self, session: str, source: str) -> None:
        """Lets a frame start in a process of its own, with all that the page has, and `source` to run first."""
        self.sessions.add(session)
        if self._one_pixel:  # such a frame is hardly drawn unless it is painted
            self._one_pixel = False
            self.set_width(self.is_a_phone)
            self.show()
        self._set_up(session)
        self.devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": source}, session)
        self.devtools.send("Fetch.enable", {"patterns": self._patterns}, session)
        self.devtools.send("Network.setBypassServiceWorker", {"bypass": True}, session)
        self.devtools.send("Runtime.runIfWaitingForDebugger", None, session)

    def send(self, method: str, **params: Any) -> None:
        self.devtools.send(method, params, self.session)

    def ask(self, method: str, **params: Any) -> int:
        return self.devtools.ask(method, params, self.session)

    def call(self, method: str, deadline: float, **params: Any) -> Message:
        return self.devtools.answer(self.ask(method, **params), deadline)

    def set_width(self, is_a_phone: bool) -> None:
        self.is_a_phone = is_a_phone
        viewport = _VIEWPORT | {"width": PHONE_WIDTH} if is_a_phone else _VIEWPORT
        self.send("Emulation.setDeviceMetricsOverride", **viewport, dontSetVisibleSize=self._one_pixel)

    def show(self, is_shown: bool = True) -> None:
        """A tab whose window is minimized draws frames only while it is told that it has the focus."""
        if is_shown != self._is_shown:
            self._is_shown = is_shown
            self.send("Emulation.setFocusEmulationEnabled", enabled=is_shown)

    def hide_unless_it_needed_frames(self) -> None:
        """Before a load."""
        self.show(self.needs_frames or not self._one_pixel)
        self.needs_frames = False

    @property
    def is_new(self) -> bool:
        return not self._pages

    def do_without_layout(self) -> None:
        """For the next page, which is then its last."""
        self._pages = _PAGES
        self.send("Page.addScriptToEvaluateOnNewDocument", source=_NO_LAYOUT)

    @property
    def reusable(self) -> bool:
        return not self.spoiled and self._pages < _PAGES

    def prepare(self, cookies: list[dict[str, Any]], patterns: list[Message]) -> None:
        if self._pages and self._pages % _SWEEP_PAGES == 0:
            self.send("HeapProfiler.collectGarbage")
        self._pages += 1
        if self.is_a_phone:
            self.set_width(is_a_phone=False)
        if patterns != self._patterns:
            self._patterns = patterns
            self.send("Fetch.enable", patterns=patterns)
        if cookies != self._cookies:
            deadline, context = time.monotonic() + _OPEN_SECONDS, {"browserContextId": self.context}
            self.devtools.answer(self.devtools.ask("Storage.clearCookies", context), deadline)
            if cookies:
                self.devtools.answer(self.devtools.ask("Storage.setCookies", context | {"cookies": cookies}), deadline)
        self._cookies = None

    def pause_all(self, patterns: list[Message], deadline: float) -> None:
        """As `prepare` does for a new page, but it holds by the time that this returns."""
        self._patterns = patterns
        asked = {each: self.devtools.ask("Fetch.enable", {"patterns": patterns}, each) for each in self.sessions}

        def is_done() -> bool:
            return all(self.devtools.answered(number) or each not in self.sessions for each, number in asked.items())

        if not self.devtools.until(is_done, deadline):
            raise Overdue

    def dispose(self) -> None:
        """Ends the page while its requests are still ours to answer. Once we have let go, they would all be sent."""
        self.spoiled = True
        with suppress(Gone, Overdue, Refused):
            asked = self.devtools.ask("Target.disposeBrowserContext", {"browserContextId": self.context})
            self.devtools.answer(asked, time.monotonic() + _OPEN_SECONDS / 4)

    def cookies(self, deadline: float) -> list[dict[str, Any]]:
        asked = self.devtools.ask("Storage.getCookies", {"browserContextId": self.context})
        found: list[dict[str, Any]] = self.devtools.answer(asked, deadline)["cookies"]
        self._cookies = None if found else []
        return found

    def forget_cookies(self) -> None:
        """The page may have set more since they were read."""
        self._cookies = None

    def browser_answers(self) -> bool:
        asked = self.devtools.ask("Browser.getVersion")
        self.devtools.on_event = lambda _: None
        return self.devtools.until(lambda: self.devtools.answered(asked), time.monotonic() + _OPEN_SECONDS / 4)

    def close(self) -> None:
        """The browser disposes of the context, and ends its process, when the connection goes."""
        self.devtools.close()
