"""A DevTools connection, used by one thread at a time. WebDriver itself serves only one tab at a time."""

from __future__ import annotations

import io
import itertools
import json
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import websocket

Message = dict[str, Any]

_SEND_SECONDS = 10


class Gone(Exception):
    """The tab or the browser has died."""


class Overdue(Exception):
    """The deadline has passed."""


class Refused(Exception):
    """A command was answered with an error, such as for a frame that has just been removed."""


class _Frame(websocket.ABNF):
    def _get_masked(self, mask_key: str | bytes) -> bytes:
        """A mask of zeros, which costs nothing. Masks are there to protect proxies, and this connection has none."""
        return bytes(4) + cast(bytes, self.data)


class _Buffered(socket.socket):
    """The library asks for each frame in three parts, and each call of the system lets another thread in."""

    _received = io.BytesIO()

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        if not (part := self._received.read(size)):
            self._received = io.BytesIO(super().recv(2**18))
            part = self._received.read(size)
        return part


class DevTools:
    def __init__(self, url: str, seconds: float) -> None:
        host, _, port = url.split("/")[2].rpartition(":")
        try:
            # Our own socket, or the library would go through the environment's proxy.
            self._sock = _Buffered(fileno=socket.create_connection((host, int(port)), seconds).detach())
            self._sock.settimeout(seconds)
            self._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket = websocket.create_connection(
                url, seconds, socket=self._sock, suppress_origin=True, skip_utf8_validation=True
            )
            # A timeout belongs to a socket object, and one thread sends while another waits for its deadline.
            self._sender = self._sock.dup()
            self._sender.settimeout(_SEND_SECONDS)
        except (OSError, websocket.WebSocketException) as error:
            raise Gone(f"the browser does not answer ({error})") from None
        self._ids = itertools.count(1)
        self._replies: dict[int, Message | None] = {}
        self.on_event: Callable[[Message], None] = lambda _: None

    def send(self, method: str, params: Message | None = None, session: str | None = None) -> None:
        """A command whose answer does not matter. This alone may be called from any thread."""
        self._send(next(self._ids), method, params, session)

    def ask(self, method: str, params: Message | None = None, session: str | None = None) -> int:
        """A command whose `answer` is fetched later."""
        number = next(self._ids)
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
                self._sock.settimeout(max(seconds, 0.005))
                _, data = self._socket.recv_data()
                message = json.loads(data.decode(errors="replace"))
            except (TimeoutError, websocket.WebSocketTimeoutException):
                continue
            except (OSError, ValueError, websocket.WebSocketException):
                raise Gone("the browser died") from None
            if "id" not in message:
                self.on_event(message)
            elif message["id"] in self._replies:
                self._replies[message["id"]] = message
        return True

    def _send(self, number: int, method: str, params: Message | None, session: str | None) -> None:
        message = {"id": number, "method": method, "params": params or {}} | ({"sessionId": session} if session else {})
        frame = _Frame(fin=1, opcode=_Frame.OPCODE_TEXT, data=json.dumps(message).encode()).format()
        try:
            with self._socket.lock:
                self._sender.sendall(frame)
        except OSError:
            raise Gone("the browser died") from None

    def close(self) -> None:
        with suppress(OSError):
            self._sock.shutdown(socket.SHUT_RDWR)
        self._sock.close()
        self._sender.close()
