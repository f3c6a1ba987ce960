"""The two ways in which DevTools messages travel: over pipes that only we hold, or over the browser's port."""

from __future__ import annotations

import json
import os
import select
import socket
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import websocket

_SEND_SECONDS, _CONNECT_SECONDS = 10, 30
_CHUNK = 2**16  # what a pipe holds


class Wire(Protocol):
    def send(self, message: bytes) -> None:
        """Raises `OSError` if the browser does not take it."""

    def messages(self) -> Iterator[bytes]:
        """All that the browser sends, until it has ended."""

    def close(self) -> None: ...


class Pipes:
    """Each message ends with a zero byte."""

    def __init__(self, commands: int, replies: int) -> None:
        self._commands, self._replies = commands, replies
        os.set_blocking(commands, False)
        os.set_blocking(replies, True)

    def send(self, message: bytes) -> None:
        rest = memoryview(message + b"\0")
        while rest:
            try:
                rest = rest[os.write(self._commands, rest) :]
            except BlockingIOError:
                room = select.poll()
                room.register(self._commands, select.POLLOUT)
                if not room.poll(_SEND_SECONDS * 1000):
                    raise

    def messages(self) -> Iterator[bytes]:
        parts: list[bytes] = []
        while chunk := os.read(self._replies, _CHUNK):
            *ends, start = chunk.split(b"\0")
            for end in ends:
                yield b"".join((*parts, end))
                parts.clear()
            parts.append(start)

    def close(self) -> None:
        os.close(self._commands)
        os.close(self._replies)


class Port:
    def __init__(self, address: str) -> None:
        # Our own opener and socket, or the libraries would go through the environment's proxy.
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/json/version", timeout=_CONNECT_SECONDS) as reply:
            url = json.load(reply)["webSocketDebuggerUrl"]
        host, _, port = address.rpartition(":")
        connection = self._connection = socket.create_connection((host, int(port)), _SEND_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            self._socket = websocket.create_connection(
                url, _SEND_SECONDS, socket=connection, suppress_origin=True, skip_utf8_validation=True
            )
        except websocket.WebSocketException as error:
            raise OSError(str(error)) from None

    def send(self, message: bytes) -> None:
        try:
            self._socket.send(message)
        except websocket.WebSocketException as error:
            raise OSError(str(error)) from None

    def messages(self) -> Iterator[bytes]:
        with suppress(websocket.WebSocketException):
            while True:
                with suppress(TimeoutError, websocket.WebSocketTimeoutException):
                    yield self._socket.recv_data()[1]

    def close(self) -> None:
        self._connection.close()
