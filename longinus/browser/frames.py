"""Whether a reader would have looked for text in a frame."""

from __future__ import annotations

from longinus.browser.devtools import Message, Refused
from longinus.browser.tab import Tab

_LEAST_WIDTH, _LEAST_HEIGHT = 200, 100  # a few lines of text
_ADVERTISEMENTS = ((300, 250), (336, 280), (300, 600), (320, 100), (970, 250))  # the trade's standard sizes above that
_SIZE = """function () {
  const { right, bottom } = this.getBoundingClientRect();
  const isOnThePage = right + scrollX > 0 && bottom + scrollY > 0 && innerWidth > 1 && innerHeight > 1;
  const shows = isOnThePage && this.checkVisibility({ visibilityProperty: true });
  return shows ? [this.clientWidth, this.clientHeight] : [0, 0];
}"""


def is_readable(tab: Tab, frame: str, deadline: float) -> bool:
    """Only the process that has the frame's element knows of it."""
    return any(_is_readable_in(tab, session, frame, deadline) for session in list(tab.sessions))


def _is_readable_in(tab: Tab, session: str, frame: str, deadline: float) -> bool:
    def call(method: str, **params: object) -> Message:
        return tab.devtools.answer(tab.devtools.ask(method, params, session), deadline)

    try:
        owner = call("DOM.getFrameOwner", frameId=frame)["backendNodeId"]
        element = call("DOM.resolveNode", backendNodeId=owner)["object"]["objectId"]
        told = call("Runtime.callFunctionOn", objectId=element, functionDeclaration=_SIZE, returnByValue=True)
    except Refused:  # it is not there, or the page has taken it away
        return False
    width, height = told["result"].get("value") or (0, 0)
    return width >= _LEAST_WIDTH and height >= _LEAST_HEIGHT and (width, height) not in _ADVERTISEMENTS
