"""Bare Chromium under DevTools commands, with none of Longinus's code between."""

from __future__ import annotations

import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import websocket

_ARGUMENTS = (
    "--headless --disable-gpu --disable-dev-shm-usage --window-size=1280,800 --remote-debugging-port=0 "
    "--disable-background-timer-throttling --disable-renderer-backgrounding --disable-site-isolation-trials "
    "--proxy-server=127.0.0.1:0"  # nothing but loopback goes round a proxy
).split()
_SECONDS = 120


@contextmanager
def chromium(program: str, *arguments: str) -> Iterator[str]:
    """Gives the browser's DevTools address."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *_ARGUMENTS, *arguments, f"--user-data-dir={profile}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        process = psutil.Popen([*command, "about:blank"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            file, deadline = Path(profile, "DevToolsActivePort"), time.monotonic() + _SECONDS
            while not file.exists() or len(lines := file.read_text().split()) < 2:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{program} did not start. Run `longinus doctor`.")
                time.sleep(0.01)
            yield f"ws://127.0.0.1:{lines[0]}{lines[1]}"
        finally:
            with suppress(psutil.Error):
                for each in (*process.children(recursive=True), process):
                    with suppress(psutil.Error):
                        each.kill()
            process.wait()


class PlainTab:
    """A tab with cookies, storage and a cache of its own, for one thread."""

    def __init__(self, address: str) -> None:
        self._socket = websocket.create_connection(address, _SECONDS, suppress_origin=True, skip_utf8_validation=True)
        self._ids, self._session, self._is_loaded = itertools.count(1), {}, False
        context = self.call("Target.createBrowserContext", disposeOnDetach=True)
        target = self.call("Target.createTarget", url="about:blank", **context)
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")

    def call(self, method: str, **params: object) -> dict[str, Any]:
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params, **self._session}))
        while (message := self._receive()).get("id") != number:
            pass
        if "error" in message:
            raise ConnectionError(f"{method}: {message['error']}")
        return message["result"]

    def load(self, url: str) -> bool:
        """Waits for the load event. It is false for what is no page, such as a download."""
        self._is_loaded = False
        if self.call("Page.navigate", url=url).get("errorText"):
            return False
        while not self._is_loaded:
            self._receive()
        return True

    def close(self) -> None:
        self._socket.close()

    def _receive(self) -> dict[str, Any]:
        message = json.loads(self._socket.recv())
        self._is_loaded |= message.get("method") == "Page.loadEventFired"
        return message
