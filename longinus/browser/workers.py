"""Listens in on a page's workers, whose requests hold the page as its own do."""

from __future__ import annotations

from longinus.browser import memory
from longinus.browser.devtools import Message
from longinus.browser.tab import Tab

_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


def watch_shared(tab: Tab, watch: bool) -> None:
    """A shared worker belongs to no page, so only the browser as a whole tells of it."""
    params = _ATTACH | {"filter": [{"type": "shared_worker"}]} if watch else dict.fromkeys(_ATTACH, False)
    tab.devtools.send("Target.setAutoAttach", params | {"flatten": True})


def follow(tab: Tab, session: str, target: Message) -> bool:
    """Lets a worker start. False if it is another tab's."""
    if target["type"] == "shared_worker" and target.get("browserContextId") != tab.context:
        tab.devtools.send("Target.detachFromTarget", {"sessionId": session})
        return False
    if target["type"] == "service_worker":
        memory.bypass(tab)
    tab.devtools.send("Network.enable", None, session)
    tab.devtools.send("Target.setAutoAttach", _ATTACH, session)
    tab.devtools.send("Runtime.runIfWaitingForDebugger", None, session)
    return True
