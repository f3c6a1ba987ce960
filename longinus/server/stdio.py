"""Starts the MCP server, whose jobs last only as long as it does."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.resources import files
from pathlib import Path

from longinus.model import LonginusError
from longinus.server.runner import Limits, Runner
from longinus.server.tools import make_server
from longinus.settings import Settings
from longinus.store.jobs import Jobs

_LIMITS = {"hunts": Limits(running=4, queued=10, kept=100), "pages": Limits(running=4, queued=20, kept=100)}


def converse(operator: Settings) -> None:
    """Until stdin closes."""
    # An exception would have to wait for the thread that reads stdin. The janitors clean up after any end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with ExitStack() as stack:
        folder, runners = stack.enter_context(_temporary_folder()), []
        for name, limits in _LIMITS.items():
            jobs = stack.enter_context(closing(Jobs(folder / name)))
            runners.append(stack.enter_context(closing(Runner(jobs, operator, limits))))
        make_server(runners[0], runners[1]).run("stdio")


@contextmanager
def _temporary_folder() -> Iterator[Path]:
    """The browser's janitor removes it even if the client kills us, as many do."""
    command = [sys.executable, "-I", "-S", str(files("longinus.browser") / "janitor.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as janitor:
        assert janitor.stdout
        if not (folder := os.fsdecode(janitor.stdout.readline().strip())):
            raise LonginusError("The server needs a temporary folder, and none could be made. Set TMPDIR.")
        yield Path(folder)
