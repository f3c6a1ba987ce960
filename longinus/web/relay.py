"""The browser's way out, when its requests need guarding or a proxy: a small HTTP proxy on loopback.

DevTools sees too little for this: not WebSockets, and not which address a name stands for.
"""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http.client import HTTPException

from longinus import machine, urls
from longinus.model import Unreadable
from longinus.web import peers, transport
from longinus.web.client import Client
from longinus.web.head import LONGEST, read_head

_CONNECT_SECONDS = 30
_HOP_HEADERS = (b"connection:", b"proxy-connection:", b"proxy-authorization:", b"keep-alive:")


class Relay:
    def __init__(self, client: Client, public_only: bool) -> None:
        self._client, self._public_only = client, public_only
        self._server = socket.create_server(("127.0.0.1", 0), backlog=128)
        self._closed = threading.Event()
        self._knows_users = peers.can_tell_users(self._server)
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, name="longinus-relay", daemon=True).start()

    def _accept(self) -> None:
        while not self._closed.is_set():
            try:
                with ExitStack() as stack:
                    browser = stack.enter_context(self._server.accept()[0])
                    threading.Thread(target=self._serve, args=(browser,), name="longinus-relay", daemon=True).start()
                    stack.pop_all()
            except (OSError, RuntimeError) as error:
                machine.ran_out(error)
                self._closed.wait(0.05)

    def _serve(self, browser: socket.socket) -> None:
        # To close without an answer is a network error to the browser, which is what a refusal should be.
        with browser:
            try:
                self._relay(browser)
            except (OSError, ValueError, RuntimeError, HTTPException, Unreadable) as error:
                machine.ran_out(error)

    def _relay(self, browser: socket.socket) -> None:
        if self._knows_users and not peers.is_our_user(browser):
            return
        browser.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        head, rest = _read_request(browser)
        with self._open(browser, head) as server, server.makefile("rb") as replies:
            server.sendall(rest)
            server.settimeout(None)
            threading.Thread(target=_pump, args=(browser.recv, server), name="longinus-relay", daemon=True).start()
            if not head.startswith(b"CONNECT "):
                # One request to a connection, or the browser would send this server the next, for any host.
                browser.sendall(_head(read_head(replies).encode().rstrip(b"\r\n").split(b"\r\n")))
            _pump(replies.read1, browser)

    def _open(self, browser: socket.socket, head: bytes) -> socket.socket:
        """A connection to the server or the user's proxy, with the request's head dealt with."""
        first, *headers = head.split(b"\r\n")
        method, target, version = first.decode("latin-1").split(" ")
        tunnel = method == "CONNECT"
        parts = urls.split(f"https://{target}/" if tunnel else target)
        if not parts.host:
            raise ValueError(target)
        if proxy := self._client.proxy_for(parts, self._public_only):
            via = urls.split(proxy.url)
            server = transport.connect(via.host, via.port, _CONNECT_SECONDS, public_only=False)
            if via.scheme == "https":
                server = self._client.transport.trust.context().wrap_socket(server, server_hostname=via.host)
            server.sendall(_head([first, *headers], *(f"{k}: {v}".encode() for k, v in proxy.headers.items())))
            return server
        server = transport.connect(parts.host, parts.port, _CONNECT_SECONDS, self._public_only)
        if tunnel:
            browser.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
        else:
            server.sendall(_head([f"{method} {parts.target} {version}".encode("latin-1"), *headers]))
        return server

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()


def _read_request(sock: socket.socket) -> tuple[bytes, bytes]:
    data = b""
    while b"\r\n\r\n" not in data:
        chunk = sock.recv(2**16)
        if not chunk or len(data) > LONGEST:
            raise ConnectionError
        data += chunk
    head, _, rest = data.partition(b"\r\n\r\n")
    return head, rest


def _head(lines: list[bytes], *more: bytes) -> bytes:
    kept = [line for line in lines if not line.lower().startswith(_HOP_HEADERS)]
    last = [] if lines[0].startswith(b"CONNECT ") else [b"Connection: close"]
    return b"\r\n".join([*kept, *more, *last, b"", b""])


def _pump(receive: Callable[[int], bytes], sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := receive(2**16):
            sink.sendall(chunk)
    with suppress(OSError):
        socket.socket.shutdown(sink, socket.SHUT_RDWR)
