"""A Python process of our own, and messages to and from it."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

_GREETING = b"longinus helper ready\n"


def start(main: Callable[..., object], *numbers: int) -> subprocess.Popen[bytes]:
    """A process that runs `main(*numbers)`."""
    # `sys` is built in, so nothing is looked up before the path is ours.
    boot = f"import sys; sys.path[:] = sys.argv[1:]; from {main.__module__} import {main.__name__} as m; m(*{numbers})"
    return subprocess.Popen(
        [sys.executable, "-c", boot, *_import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=Path(sys.executable).parent,
        env={name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONINSPECT")},
        # Out of the terminal's reach, or Ctrl-C would kill it before it can choose to ignore that.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _import_path() -> list[str]:
    """Our own path without the current directory, unless that is where this very package lives."""
    home = str(Path(__file__).parents[2])
    here = ""
    with contextlib.suppress(OSError):  # it may have been deleted
        here = os.path.realpath(os.getcwd())
    path = [entry for entry in map(str, sys.path) if os.path.isabs(entry) and os.path.realpath(entry) != here]
    if home in path:
        return path
    # Ahead of any other installed copy, but behind the standard library.
    place = next((n for n, entry in enumerate(path) if entry.endswith("-packages")), len(path))
    return [*path[:place], home, *path[place:]]


def greet() -> tuple[IO[bytes], IO[bytes]]:
    """In the child: its pipes for requests and replies."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)  # or a stray print would garble a reply
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies.write(_GREETING)
    replies.flush()
    return requests, replies


def greeted(replies: IO[bytes]) -> bool:
    """Waits for the child to be ready. A sitecustomize may have printed something first."""
    return any(line.endswith(_GREETING) for line in replies)


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big") + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """None once the other end has gone."""
    header = pipe.read(8)
    size = int.from_bytes(header, "big")
    message = pipe.read(size)
    return message if len(header) == 8 and len(message) == size else None
