"""Starts the REST server, and stops it."""

from __future__ import annotations

import ipaddress
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import ExitStack, closing
from pathlib import Path

import uvicorn

from longinus.model import LonginusError, UsageError
from longinus.server.guard import Access
from longinus.server.rest import make_app
from longinus.server.runner import Limits, Runner
from longinus.settings import Settings
from longinus.store.jobs import Jobs


def access_for(host: str, token: str | None, names: list[str]) -> Access:
    try:
        public = not ipaddress.ip_address(host).is_loopback
    except ValueError:
        public = host != "localhost"
    if public and not token:
        raise UsageError(f"Other machines could reach --host {host}. Set LONGINUS_TOKEN to a long secret first.")
    if token and not (token.isascii() and token.isprintable()):
        raise UsageError("LONGINUS_TOKEN must be printable ASCII, or a header could not carry it.")
    own = [host, socket.gethostname()] if public else []
    return Access(token, frozenset(name.lower() for name in (*names, *own)), public)


def listen(host: str, port: int, folder: Path, operator: Settings, access: Access, open_page: bool) -> None:
    """Until SIGTERM or Ctrl-C."""
    # Uvicorn ends by raising the signal again, which by default would not let the hunts save.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(host, port))
        jobs = stack.enter_context(closing(Jobs(folder)))
        runner = stack.enter_context(closing(Runner(jobs, operator, Limits())))
        config = uvicorn.Config(
            make_app(runner, access),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=256,
            timeout_graceful_shutdown=1,
        )
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        print(f"Longinus is at {url} and keeps its jobs in {folder}. Ctrl-C stops it.", file=sys.stderr, flush=True)
        if open_page:  # a browser's command may not return until the browser is closed
            threading.Thread(target=_open, args=(url,), name="longinus-open", daemon=True).start()
        uvicorn.Server(config).run([listener])


def _open(url: str) -> None:
    if not webbrowser.open(url):
        print(f"No browser could be opened from here. Open {url} in yours.", file=sys.stderr, flush=True)


def _bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        why = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise LonginusError(f"Cannot listen on {host}, port {port}: {why}. Name another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
