"""DevTools: one connection to the browser, which all tabs share. WebDriver itself serves only one tab at a time."""

from __future__ import annotations

import itertools
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from longinus.browser.wires import Wire

Message = dict[str, Any]
Inbox = SimpleQueue[Message | None]  # None says that the browser has died


class Gone(Exception):
    """The tab or the browser has died."""


class Overdue(Exception):
    """The deadline has passed."""


class Refused(Exception):
    """A command was answered with an error, such as for a frame that has just been removed."""


class Switchboard:
    """Reads all that the browser says, and puts each message into the inbox of the session that it is for."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self.numbers = itertools.count(10**6)  # above those of the driver, which has spoken on this wire before us
        self._sending, self._sorting = threading.Lock(), threading.Lock()
        self._is_dead = False
        self._inboxes: dict[str | int, Inbox] = {}  # by session, or by the number of a command that is awaited
        threading.Thread(target=self._read, name="longinus-devtools", daemon=True).start()

    def expect(self, inbox: Inbox) -> int:
        """The number for a command whose answer is wanted. The answer from a session that has gone names none."""
        number = next(self.numbers)
        with self._sorting:
            self._inboxes[number] = inbox
        return number

    def forget(self, inbox: Inbox) -> None:
        with self._sorting:
            self._inboxes = {key: each for key, each in self._inboxes.items() if each is not inbox}

    def send(self, number: int, method: str, params: Message | None = None, session: str | None = None) -> None:
        message = {"id": number, "method": method, "params": params or {}} | ({"sessionId": session} if session else {})
        data = json.dumps(message).encode()
        with self._sending:
            try:
                if not self._is_dead:
                    return self._wire.send(data)
            except OSError:
                self._hang_up()  # half a message may have been sent
        raise Gone("the browser died")

    def _read(self) -> None:
        try:
            with suppress(OSError):
                for data in self._wire.messages():
                    # The driver may have read the start of the first one.
                    with suppress(ValueError, RecursionError):
                        self._sort(json.loads(data.decode(errors="replace")))
        finally:
            with self._sending:
                self._hang_up()
                self._wire.close()

    def _sort(self, message: Message) -> None:
        with self._sorting:
            if "id" in message:
                inbox = self._inboxes.pop(message["id"], None)
                opened = message.get("result", {}).get("sessionId")
            else:
                inbox = self._inboxes.get(message.get("sessionId", ""))
                opened = message.get("method") == "Target.attachedToTarget" and message["params"]["sessionId"]
            if not inbox:
                return
            if opened:
                self._inboxes[opened] = inbox
        inbox.put(message)

    def _hang_up(self) -> None:
        self._is_dead = True
        with self._sorting:
            for inbox in set(self._inboxes.values()):
                inbox.put(None)


class DevTools:
    """A session with the browser, and all that are opened through it. One thread uses it at a time."""

    def __init__(self, switchboard: Switchboard, seconds: float) -> None:
        self._switchboard = switchboard
        self._inbox: Inbox = SimpleQueue()
        self._is_closed = False
        self.on_event: Callable[[Message], None] = lambda _: None
        self._replies: dict[int, Message | None] = {}
        self._session: str | None = None
        try:
            self._session = self.answer(self.ask("Target.attachToBrowserTarget"), time.monotonic() + seconds)[
                "sessionId"
            ]
        except (Overdue, Refused) as error:
            switchboard.forget(self._inbox)
            raise Gone(f"the browser does not answer ({str(error) or 'timed out'})") from None

    def send(self, method: str, params: Message | None = None, session: str | None = None) -> None:
        """A command whose answer does not matter. This alone may be called from any thread."""
        self._send(next(self._switchboard.numbers), method, params, session)

    def ask(self, method: str, params: Message | None = None, session: str | None = None) -> int:
        """A command whose `answer` is fetched later."""
        number = self._switchboard.expect(self._inbox)
        self._replies[number] = None
        self._send(number, method, params, session)
        return number

    def answered(self, number: int) -> bool:
        return self._replies[number] is not None

    def answer(self, number: int, deadline: float) -> Message:
        if not self.until(lambda: self.answered(number), deadline):
            raise Overdue
        reply = self._replies.pop(number) or {}
        if "error" in reply:
            raise Refused(reply["error"].get("message"))
        result: Message = reply["result"]
        return result

    def until(self, done: Callable[[], object], deadline: float) -> bool:
        """Handles events until `done()`. False if the deadline came first."""
        while not done():
            if (seconds := deadline - time.monotonic()) <= 0:
                return False
            try:
                message = self._inbox.get(timeout=min(seconds, threading.TIMEOUT_MAX))
            except Empty:
                continue
            if message is None:
                self._inbox.put(None)
                raise Gone("the browser died")
            if "id" not in message:
                self.on_event(message)
            elif message["id"] in self._replies:
                self._replies[message["id"]] = message
        return True

    def _send(self, number: int, method: str, params: Message | None, session: str | None) -> None:
        if self._is_closed:
            raise Gone("the tab was closed")
        self._switchboard.send(number, method, params, session or self._session)

    def close(self) -> None:
        self._is_closed = True
        self._switchboard.forget(self._inbox)
        self._inbox.put(None)
        with suppress(Gone):
            number = next(self._switchboard.numbers)
            self._switchboard.send(number, "Target.detachFromTarget", {"sessionId": self._session})
