"""`longinus demo`, and the small site that it hunts."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from longinus.cli import hunts
from longinus.cli.arguments import Arguments
from longinus.cli.ending import INTERRUPTED
from longinus.run.plan import keywords_of, new_plan

OLD_NAME = "Beanstalk"

_OPENING = """Northlight Coffee was once called {word}. Where does its site still say so?
The site is served on this machine, and the name is on six pages: in plain HTML, in what
a script renders, in a shadow root, in a frame, behind a tab, and in what only scrolling loads.

$ longinus hunt {word} {url}{flags}
"""
_WITHOUT_A_BROWSER = "  longinus demo --render never              what a crawler without a browser would miss\n"
_CLOSING = """
Try next:
{comparison}  longinus hunt "your words" example.com    a site of your own
  longinus hunt --help"""


def demo(arguments: Arguments) -> int:
    settings = arguments.settings()
    with demo_site() as url:
        if not settings.quiet:
            flags = "" if settings.render == "auto" else f" --render {settings.render}"
            print(_OPENING.format(word=OLD_NAME, url=url, flags=flags), file=sys.stderr)
        status = hunts.execute(new_plan(keywords_of(OLD_NAME, settings), url, settings))
    if not settings.quiet and status != INTERRUPTED:
        print(_CLOSING.format(comparison="" if settings.render == "never" else _WITHOUT_A_BROWSER), file=sys.stderr)
    return status


@contextmanager
def demo_site() -> Iterator[str]:
    """Serves the site on a free port of this machine, and gives its URL."""
    with _DemoServer(("127.0.0.1", 0), _DemoHandler) as server, _past_any_proxy("127.0.0.1"):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()


@contextmanager
def _past_any_proxy(host: str) -> Iterator[None]:
    """A proxy cannot reach this machine's loopback, but may be needed for all else, as to download a browser."""
    before = os.environ.get("no_proxy")
    os.environ["no_proxy"] = ",".join(filter(None, (before or os.environ.get("NO_PROXY"), host)))
    try:
        yield
    finally:
        del os.environ["no_proxy"]
        os.environ.update({} if before is None else {"no_proxy": before})


class _DemoServer(ThreadingTCPServer):
    """Unlike `HTTPServer` it does not look its own name up, which can take many seconds."""

    daemon_threads = True
    request_queue_size = 64


class _DemoHandler(SimpleHTTPRequestHandler):
    extensions_map = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}  # noqa: RUF012

    def __init__(self, *connection: Any) -> None:
        with suppress(ConnectionError):  # a browser hangs up when it likes
            super().__init__(*connection, directory=str(Path(__file__).with_name("demo_site")))

    def log_message(self, format: str, *args: Any) -> None:
        """stderr is the hunt's."""
