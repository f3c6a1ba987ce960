"""Sites on loopback for the tests. A site is a dict of paths, or one function of the request."""

import base64
import contextlib
import socket
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Answer:
    body: str | bytes = ""
    type: str | None = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)
    after: float = 0  # seconds


@dataclass
class Seen:
    """A request that the site received."""

    path: str
    headers: dict
    at: float


def html(body, title="Test", head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def links(*targets):
    return " ".join(f'<a href="{target}">link</a>' for target in targets)


def moved(to, status=302, **headers):
    return Answer(status=status, headers={"Location": to, **{k.replace("_", "-"): v for k, v in headers.items()}})


def javascript(code, **more):
    return Answer(code, "text/javascript", **more)


def scripted(code, body="", word="zebra"):
    """A page whose source does not hold `word`. Its script has it as WORD, and `show(text)` adds a paragraph."""
    hidden = base64.b64encode(word.encode()).decode()
    show = "function show(t = WORD) { document.body.appendChild(document.createElement('p')).textContent = t }"
    return f"{body}<script>var WORD = atob('{hidden}'); {show}; {code}</script>"


def tree(pages=40):
    """From /0, three links a page. The even pages have "zebra giraffe"."""

    def answer(request):
        if not request.path[1:].isdigit():
            return Answer(status=404)
        number = int(request.path[1:])
        return "zebra giraffe " * (number % 2 == 0) + links(*range(number * 3 + 1, min(number * 3 + 4, pages)))

    return answer


def wiki(request):
    """Every page has "zebra". Two of its links act, one is a view, and one page is only in the sitemap."""
    if request.path == "/robots.txt":
        return Answer(f"Sitemap: {request.site / 'map.xml'}", "text/plain")
    if request.path in ("/map.xml", "/sitemap.xml"):
        return Answer(request.site / "listed", "text/plain", 200 if request.path == "/map.xml" else 404)
    history = '<a href="/horse?action=history">History</a>' * (request.path == "/horse")
    return Answer(html(f"<p>zebra</p>{links('/horse', '/x?_wpnonce=1', '/y?token=2')}{history}"), headers={"ETag": "1"})


class Request(BaseHTTPRequestHandler):
    """What a route function is given. It returns an answer, or writes its own after `begin` and returns None."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        site = self.site = self.server.site
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append(Seen(self.path, dict(self.headers), time.monotonic()))
        answer = site.pages
        if isinstance(answer, dict):
            answer = answer.get(self.path) or answer.get(
                unquote(self.path.partition("?")[0]), Answer("Gone", status=404)
            )
        answer = answer(self) if callable(answer) else answer
        if answer is not None:
            self._send(Answer(html(answer)) if isinstance(answer, str) else answer)

    do_POST = do_GET

    def _send(self, answer):
        self.site.closed.wait(answer.after)
        body = answer.body if isinstance(answer.body, bytes) else answer.body.encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": answer.type, "Content-Length": len(body), **answer.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def begin(self, type="text/html"):
        """Starts a body that ends with the connection."""
        self.close_connection = True
        self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {type}\r\nConnection: close\r\n\r\n".encode())

    def hang(self):
        self.close_connection = True
        self.site.closed.wait(120)

    def reset(self):
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)  # without the base class's reverse look-up
        self.server_address = self.socket.getsockname()

    def handle_error(self, *_):
        pass


def is_loopback(address):
    with contextlib.suppress(OSError), socket.create_server((address, 0)):
        return True
    return False


class Site:
    """`site / "path"` is a URL. Each address of 127.0.0.0/8 is a site of its own.

    macOS has only the first, so there a name stands for each of the others.
    """

    def __init__(self, pages, host="127.0.0.1", port=0, tls=None):
        self.pages, self.requests, self.closed = pages, [], threading.Event()
        address = host if is_loopback(host) else "127.0.0.1"
        host = host if host == address else f"site-{host.rpartition('.')[2]}.localhost"
        self._server = _Server((address, port), Request)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self._server.server_address[1]
        self.origin = f"http{'s' * bool(tls)}://{host}:{self.port}"
        self.url = self.origin + "/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __truediv__(self, path):
        return self.url + path.removeprefix("/")

    def asked(self, path):
        return [seen for seen in self.requests if seen.path == path]

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()
