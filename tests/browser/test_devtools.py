import base64
import hashlib
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from longinus.browser.devtools import DevTools, Gone


@pytest.fixture
def connection():
    """A `DevTools`, and the browser's end of its socket, which reads only when a test does."""
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as thread:
        opening = thread.submit(DevTools, f"ws://127.0.0.1:{server.getsockname()[1]}/", 60)
        with server.accept()[0] as browser:
            key = re.search(rb"Sec-WebSocket-Key: (\S+)", browser.recv(4096))[1]
            accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
            headers = b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + accept
            browser.sendall(b"HTTP/1.1 101 Switching\r\n" + headers + b"\r\n\r\n")
            with closing(opening.result()) as devtools:
                yield devtools, browser


def test_a_readers_deadline_does_not_cut_another_threads_command_short(connection):
    devtools, browser = connection
    size = 30_000_000  # more than the socket holds
    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(devtools.send, "Fetch.fulfillRequest", {"body": "x" * size})
        received = len(browser.recv(1))
        browser.settimeout(10)
        while received < size:
            assert not devtools.until(lambda: False, time.monotonic() + 0.02)
            received += len(browser.recv(2**22))
        sending.result()


def test_a_closed_connection_is_gone(connection):
    devtools, _ = connection
    devtools.close()
    with pytest.raises(Gone):
        devtools.send("Page.enable")
