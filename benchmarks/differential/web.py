"""Serves the generated pages. Each site has an address in 127.0.0.x, as Linux and Windows allow."""

from __future__ import annotations

import base64
import hashlib
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qsl, urlsplit

from benchmarks.differential.page import OTHER_ORIGIN, Page

FILES = {
    "/add.js": "const add = (tag, more) => document.body.appendChild(Object.assign(document.createElement(tag), more))",
    "/worker.js": "const serve = port => port.onmessage = e => fetch(e.data).then(r => r.text())"
    ".then(t => port.postMessage(t)); serve(self); self.onconnect = e => serve(e.ports[0])",
    "/ticking-worker.js": "setInterval(() => postMessage(0), 400)",
    "/router.js": Path(__file__).with_name("router.js").read_text(),
}
_TYPES = {".js": "text/javascript", ".json": "application/json"}
_WEBSOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"  # of RFC 6455


class Web:
    """Serves every page at every origin, and knows which pages have a request open."""

    def __init__(self, pages: list[Page]) -> None:
        self.open, self.routed, self._lock = Counter[int](), set[int](), threading.Lock()
        sites = dict.fromkeys(["other", *(page.site for page in pages)])
        self._hosts = {site: self._listen(f"127.0.0.{index % 250 + 2}") for index, site in enumerate(sites)}
        other = f"//{self._hosts['other']}"
        self.documents = FILES | {
            path: text.replace(OTHER_ORIGIN, other) for page in pages for path, text in page.documents.items()
        }

    def url(self, page: Page) -> str:
        return f"http://{self._hosts[page.site]}{page.path}"

    def delay(self, url: str) -> None:
        number = page_number(url)
        with self._lock:
            self.open[number] += 1
        time.sleep(int(dict(parse_qsl(urlsplit(url).query))["ms"]) / 1000)
        with self._lock:
            self.open[number] -= 1

    def _listen(self, address: str) -> str:
        server = _Server((address, 0), _Handler)
        server.web = self
        threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
        return "{}:{}".format(*server.server_address)


def page_number(url: str) -> int:
    """Of a page, or of anything that it loads for itself."""
    return int(urlsplit(url).path.split("/")[1])


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # without the base class's reverse look-up
        self.server_address = self.socket.getsockname()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        web, path = self.server.web, PurePosixPath(urlsplit(self.path).path)
        if self.headers["X-Routed"]:
            web.routed.add(page_number(self.path))
        if key := self.headers["Sec-WebSocket-Key"]:
            accept = base64.b64encode(hashlib.sha1((key + _WEBSOCKET_SALT).encode()).digest()).decode()
            self._head(101, {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept})
            self._push(b"\x81\x010")  # a text frame that holds "0"
        elif self.headers["Accept"] == "text/event-stream":
            self._head(200, {"Content-Type": "text/event-stream"})
            self._push(b"data: 0\n\n")
        elif path.name == "slow":
            web.delay(self.path)
            self._reply(200, "text/javascript", "0")
        elif str(path) in web.documents:
            self._reply(200, _TYPES.get(path.suffix, "text/html"), web.documents[str(path)])
        else:
            self._reply(404, "text/html", "")

    def _head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _reply(self, status: int, kind: str, body: str) -> None:
        self._head(status, {"Content-Type": kind, "Content-Length": str(len(body)), "Access-Control-Allow-Origin": "*"})
        self.wfile.write(body.encode())

    def _push(self, message: bytes) -> None:
        """Sends one message, and then keeps the connection open until the browser ends it."""
        self.server.web.delay(self.path)
        self.wfile.write(message)
        self.rfile.read(1)
        self.close_connection = True
