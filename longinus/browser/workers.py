"""Listens in on a page's workers, whose requests hold the page as its own do."""

from __future__ import annotations

from longinus.browser import memory
from longinus.browser.devtools import Message
from longinus.browser.modules import script
from longinus.browser.tab import ATTACH, BINDING, Tab

# A page's own workers get a clock, and their requests are paused with the page's. Neither holds for a service worker.
# There are no others: see scripts/shared-workers.js.
DEDICATED, SERVICE = "worker", "service_worker"
FUNCTIONS = ("step", "letGo")  # of those that a page has too. See scripts/worker.js.
_FIRST_STATEMENT = {"instrumentation": "beforeScriptExecution"}
_NO_REQUEST = [{"urlPattern": "longinus:*"}]
_MUTE = """if (self.RTCDataChannel) RTCDataChannel.prototype.send = () => {};
self.WebTransport = self.WebSocketStream = undefined"""
_HALT = """self.fetch = () => new Promise(() => {}); self.XMLHttpRequest = undefined;
if (self.__longinus) __longinus.halt();
else for (let id = setTimeout(() => {}), last = Math.max(id - 1e5, 0); id > last; id--) clearTimeout(id)"""


def follow(tab: Tab, session: str, target: Message, guarded: bool) -> None:
    """Lets a worker start, up to its first statement."""
    if target["type"] == SERVICE:
        memory.bypass(tab)
        # To pause its requests later, that must be set up before it starts.
        tab.devtools.send("Fetch.enable", {"patterns": _NO_REQUEST}, session)
    if guarded:
        pause_requests(tab, session, target)
    if target["type"].endswith("worker"):  # until then it lacks most of what our scripts wrap
        tab.devtools.send("Debugger.enable", None, session)
        tab.devtools.send("Debugger.setInstrumentationBreakpoint", _FIRST_STATEMENT, session)
    tab.devtools.send("Network.enable", None, session)
    tab.devtools.send("Target.setAutoAttach", ATTACH, session)
    tab.devtools.send("Runtime.runIfWaitingForDebugger", None, session)


def prepare(tab: Tab, session: str, target: Message, guarded: bool, muted: bool) -> None:
    """Gives our scripts to a worker that stands at its first statement, and lets it go on."""
    if target["type"] == DEDICATED:
        tab.devtools.send("Runtime.evaluate", {"expression": script("worker")}, session)
    if guarded:
        watch_answers(tab, session)
    if muted:
        mute(tab, session)
    tab.devtools.send("Debugger.disable", None, session)


def watch_answers(tab: Tab, session: str) -> None:
    tab.devtools.send("Runtime.enable", None, session)
    tab.devtools.send("Runtime.addBinding", {"name": BINDING}, session)
    source = script("guarded-worker", "self.__longinus?.provoke();", BINDING=BINDING)
    tab.devtools.send("Runtime.evaluate", {"expression": source}, session)


def pause_requests(tab: Tab, session: str, target: Message) -> list[tuple[str, int]]:
    """Gives the commands whose answers say that all of a worker's requests are paused."""
    if target["type"] != SERVICE:
        return []
    return [(session, tab.devtools.ask("Fetch.enable", {"patterns": [{"urlPattern": "*"}]}, session))]


def mute(tab: Tab, session: str) -> tuple[str, int]:
    """Silences a worker's sockets."""
    return session, tab.devtools.ask("Runtime.evaluate", {"expression": _MUTE}, session)


def halt(tab: Tab, session: str) -> tuple[str, int]:
    return session, tab.devtools.ask("Runtime.evaluate", {"expression": _HALT}, session)


def end(tab: Tab, target: Message) -> None:
    """Any other ends with its page."""
    if target["type"] == SERVICE:
        tab.devtools.send("Target.closeTarget", {"targetId": target["targetId"]})
