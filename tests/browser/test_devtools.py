import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from longinus.browser.devtools import DevTools, Gone, Refused, Switchboard
from longinus.browser.wires import Pipes

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes that can be polled")


class PlayedBrowser:
    """The far ends of the pipes, which read and answer only when a test does."""

    def __init__(self):
        (self._commands, ours), (theirs, self._replies) = os.pipe(), os.pipe()
        self.switchboard = Switchboard(Pipes(ours, theirs))
        self._unread = b""

    def hear(self):
        parts = [self._unread]
        while b"\0" not in parts[-1]:
            parts.append(os.read(self._commands, 2**16))
        message, _, self._unread = b"".join(parts).partition(b"\0")
        return json.loads(message)

    def say(self, **message):
        self.write(json.dumps(message).encode() + b"\0")

    def write(self, data):
        os.write(self._replies, data)

    def connect(self, session):
        with ThreadPoolExecutor(1) as thread:
            opening = thread.submit(DevTools, self.switchboard, 60)
            self.say(id=self.hear()["id"], result={"sessionId": session})
            return opening.result()

    def die(self):
        if self._replies:
            os.close(self._commands)
            os.close(self._replies)
            self._replies = None


@pytest.fixture
def browser():
    played = PlayedBrowser()
    yield played
    played.die()


def soon():
    return time.monotonic() + 10


def test_each_tab_hears_only_its_own_sessions(browser):
    browser.write(b'end of a reply to the driver"}\0')
    first, second, heard = browser.connect("A"), browser.connect("B"), []
    first.on_event = second.on_event = lambda event: heard.append(event["method"])
    browser.say(method="Target.attachedToTarget", params={"sessionId": "worker"}, sessionId="B")
    browser.say(method="of.worker", params={}, sessionId="worker")
    browser.say(method="of.nobody", params={}, sessionId="C")
    browser.say(method="of.first", params={}, sessionId="A")
    assert first.until(lambda: heard, soon())
    assert second.until(lambda: len(heard) == 3, soon())
    assert heard == ["of.first", "Target.attachedToTarget", "of.worker"]


def test_a_command_to_a_session_that_has_gone_is_refused(browser):
    devtools = browser.connect("A")
    asked = devtools.ask("Runtime.enable", session="gone")
    browser.say(id=browser.hear()["id"], error={"message": "Session with given id not found."})
    with pytest.raises(Refused, match="not found"):
        devtools.answer(asked, soon())


def test_a_command_may_be_larger_than_the_pipe(browser):
    devtools, body = browser.connect("A"), "x" * 3_000_000
    with ThreadPoolExecutor(1) as thread:
        thread.submit(devtools.send, "Fetch.fulfillRequest", {"body": body})
        assert browser.hear()["params"] == {"body": body}


def test_every_tab_learns_that_the_browser_died(browser):
    tabs = browser.connect("A"), browser.connect("B")
    browser.die()
    for devtools in tabs:
        with pytest.raises(Gone):
            devtools.until(lambda: False, soon())
    with pytest.raises(Gone):
        DevTools(browser.switchboard, 10)


def test_a_closed_connection_is_gone(browser):
    devtools = browser.connect("A")
    devtools.close()
    assert browser.hear()["params"] == {"sessionId": "A"}
    with pytest.raises(Gone):
        devtools.send("Page.enable")
